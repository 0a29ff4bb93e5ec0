//! Who is on the ground: nobody, the walker or the car.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::STEP;
use super::car::Car;
use super::landing::{clearing, level, nearest_ground};
use super::props::widest_body;
use super::space::{Body, Space};
use super::walker::Walker;

/// Metres from the map's edge at which a player is put back.
const INSET: f64 = 12.0;
/// Metres of open ground that a car lands with ahead of it, where the trees allow.
const RUN_UP: f64 = 30.0;
/// Seconds upside down or off the map before a player is put back.
const PATIENCE: f32 = 1.5;
/// The terrain must take a body of this many metres for anyone to stand on it.
const PLAYER_SIZE: f64 = 2.0;

/// How the user gets about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The camera is free, and physics doesn't move it.
    #[default]
    Fly,
    /// On foot, seen through the walker's eyes.
    Walk,
    /// In a car, seen from behind.
    Drive,
}

/// What the user is asking of the walker or the car.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// From -1 to 1. Against the car's motion it brakes, then reverses.
    pub forward: f32,
    /// From -1 to 1: a step to the side, or the steering.
    pub right: f32,
    /// A jump, or the handbrake.
    pub jump: bool,
    /// A run, or the car's boost.
    pub fast: bool,
    /// Where the camera looks, which is the walker's forward.
    pub heading: DVec3,
}

impl Controls {
    pub(super) fn within_range(self) -> Self {
        let axis = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) };
        Self { forward: axis(self.forward), right: axis(self.right), ..self }
    }
}

/// Where the camera belongs while walking or driving.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's position.
    pub eye: DVec3,
    /// What it looks at; `None` leaves that to the user.
    pub target: Option<DVec3>,
}

pub(super) enum Avatar {
    Walker(Walker),
    Car(Box<Car>),
}

pub(super) struct Player {
    pub body: Body,
    pub avatar: Avatar,
    seconds_lost: f32,
}

impl Player {
    /// A player on the ground nearest to `place`; `None` in flight, or with nowhere to stand.
    pub fn land(space: &mut Space, mode: Mode, place: DVec3, forward: DVec3) -> Option<Self> {
        if mode == Mode::Fly || widest_body(&space.terrain) < PLAYER_SIZE {
            return None;
        }
        let ground = nearest_ground(&space.terrain, place, INSET)?;
        // A car brought back from outside faces inland, or it would drive straight off again.
        let inland = (ground - place).with_y(0.0);
        let forward = if inland.length() > 0.01 { inland } else { forward };
        let run_up = (mode == Mode::Drive).then(|| level(forward).xz() * RUN_UP);
        let mut ways = run_up.into_iter().chain([DVec2::ZERO]);
        let ground = ways.find_map(|way| clearing(space, ground, way)).unwrap_or(ground);
        let normal = space.terrain.normal_at(ground.x, ground.z).unwrap_or(DVec3::Y);
        let (body, avatar) = if mode == Mode::Walk {
            let (body, walker) = Walker::new(space, ground, normal);
            (body, Avatar::Walker(walker))
        } else {
            let (body, car) = Car::new(space, ground, normal, level(forward));
            (body, Avatar::Car(Box::new(car)))
        };
        Some(Self { body, avatar, seconds_lost: 0.0 })
    }

    pub fn mode(&self) -> Mode {
        match self.avatar {
            Avatar::Walker(_) => Mode::Walk,
            Avatar::Car(_) => Mode::Drive,
        }
    }

    /// After a step: sets the motion of the next, or puts a lost player back on the ground.
    pub fn control(&mut self, space: &mut Space, controls: &Controls) {
        let is_stranded = match &mut self.avatar {
            Avatar::Walker(walker) => {
                walker.control(space, &self.body, controls);
                false
            }
            Avatar::Car(car) => {
                car.control(space, &self.body, controls);
                car.is_stranded(&self.body)
            }
        };
        let is_over_ground = space.footing(&self.body).is_some_and(|at| at.clearance >= 0.0);
        self.seconds_lost =
            if is_stranded || !is_over_ground { self.seconds_lost + STEP } else { 0.0 };
        if self.seconds_lost > PATIENCE {
            self.put_back(space);
        }
    }

    /// Stands the player upright on the nearest ground, if there is any.
    pub fn put_back(&mut self, space: &mut Space) {
        self.seconds_lost = 0.0;
        let forward = self.body.now.rotation.as_dquat() * DVec3::NEG_Z;
        if let Some(player) = Self::land(space, self.mode(), self.body.now.position, forward) {
            space.remove(&std::mem::replace(self, player).body);
        }
    }
}
