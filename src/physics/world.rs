//! The simulation as its user sees it.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::car;
use super::landing::floor;
use super::player::{Avatar, Player};
use super::props::{self, Fixture, Launch};
use super::space::Space;
use super::walker::Walker;
use super::{BodyError, BodyShape, Controls, Mode, Obstacle, STEP, Viewpoint};
use crate::Model;
use crate::heights::Terrain;

/// A slow frame takes no more steps than this: time slows down, and the work stays bounded.
const MOST_STEPS_A_FRAME: f64 = 4.0;
/// A frame this share of a step short still takes the step, so that rounding never skips one.
const ROUNDING: f64 = 1e-4;
/// Metres under the lowest ground at which a falling body is removed.
const FALL: f64 = 50.0;

/// Rigid bodies, a walker and a car on one terrain. The same calls give the same result.
pub struct World {
    space: Space,
    props: Vec<Fixture>,
    props_made: usize,
    player: Option<Player>,
    /// Time not yet simulated, in steps.
    backlog: f64,
    /// A jump asked for in a frame too short to take a step.
    is_jump_waiting: bool,
}

impl World {
    /// An empty world, in [`Mode::Fly`]. Nothing of the terrain is read until a body needs it.
    pub fn new(terrain: Terrain) -> Self {
        Self {
            space: Space::new(terrain, None),
            props: Vec::new(),
            props_made: 0,
            player: None,
            backlog: 0.0,
            is_jump_waiting: false,
        }
    }

    /// Changes the ground. Bodies that it buries come up, and a player lands on it anew.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        self.move_to(Space::new(terrain, self.space.obstacles.clone()));
        if let Some(player) = &mut self.player {
            player.put_back(&mut self.space);
        }
    }

    /// Makes trees and rocks solid. For each collider tile and landing, the function is given the
    /// least and greatest x and z of a rectangle in the source's own metres, and lists what
    /// stands in it.
    pub fn set_obstacles(
        &mut self,
        obstacles: impl Fn(DVec2, DVec2) -> Vec<Obstacle> + Send + Sync + 'static,
    ) {
        self.move_to(Space::new(self.space.terrain.clone(), Some(Arc::new(obstacles))));
    }

    /// Fills the terrain's own rivers and lakes, and pours a sea to a height in the source's own metres, as
    /// `RenderOptions::water_level` does. Balls and boxes then float and drift, the walker wades and
    /// swims, and the car is slowed. With `None`, as at first, all is dry.
    pub fn set_water_level(&mut self, level: Option<f32>) {
        if std::mem::replace(&mut self.space.sea_level, level) != level {
            // That wakes every body.
            self.move_to(Space::new(self.space.terrain.clone(), self.space.obstacles.clone()));
        }
    }

    /// Whether the car is in water over its bonnet, where its engine stops.
    pub fn is_flooded(&self) -> bool {
        let is_flooded = |player: &Player| car::is_flooded(self.space.stream(&player.body));
        self.mode() == Mode::Drive && self.player.as_ref().is_some_and(is_flooded)
    }

    /// Adds a body that is `size` metres across.
    pub fn add_body(
        &mut self,
        shape: BodyShape,
        size: f64,
        position: DVec3,
        velocity: DVec3,
    ) -> Result<(), BodyError> {
        self.launch(Launch { shape, size, position, velocity })
    }

    /// Drops balls and boxes in front of a camera, at a size that it can see.
    pub fn drop_bodies(
        &mut self,
        count: usize,
        eye: DVec3,
        forward: DVec3,
    ) -> Result<(), BodyError> {
        let crowd = props::crowd(&self.space.terrain, count, eye, forward);
        crowd.into_iter().try_for_each(|launch| self.launch(launch))
    }

    /// Throws a body from a camera: the higher the camera, the bigger and faster the body.
    pub fn throw(&mut self, shape: BodyShape, eye: DVec3, forward: DVec3) -> Result<(), BodyError> {
        let mut launch = props::throw(&self.space.terrain, shape, eye, forward);
        launch.velocity += self.player_velocity();
        self.launch(launch)
    }

    /// Puts the walker or the car on the ground under a camera, or else on the nearest ground.
    /// With nowhere to stand, the mode becomes [`Mode::Fly`].
    pub fn set_mode(&mut self, mode: Mode, eye: DVec3, forward: DVec3) {
        if let Some(player) = self.player.take() {
            self.space.remove(&player.body);
        }
        self.player = Player::land(&mut self.space, mode, eye, forward);
    }

    /// How the user is getting about.
    pub fn mode(&self) -> Mode {
        self.player.as_ref().map_or(Mode::Fly, Player::mode)
    }

    /// Lets time pass, in steps of 1/60 s: at most four a call, and the rest is dropped.
    pub fn advance(&mut self, seconds: f64, controls: &Controls) {
        self.backlog += (seconds / f64::from(STEP)).max(0.0);
        self.backlog = self.backlog.min(MOST_STEPS_A_FRAME);
        let jump = controls.jump || self.is_jump_waiting;
        let controls = Controls { jump, ..controls.within_range() };
        self.is_jump_waiting = jump;
        while self.backlog >= 1.0 - ROUNDING {
            self.step(&controls);
            self.backlog = (self.backlog - 1.0).max(0.0);
            self.is_jump_waiting = false;
        }
    }

    /// On endless ground, removes the balls and boxes that have been left far out of sight of a
    /// camera. Without this, they and the ground under them pile up on a long journey.
    pub fn forget_far_bodies(&mut self, eye: DVec3) {
        /// In metres, and in a body's widths.
        const OUT_OF_SIGHT: (f64, f64) = (20_000.0, 1_000.0);
        if self.space.terrain.source().size().is_none() {
            let is_far = |prop: &mut Fixture| {
                prop.body.now.position.distance(eye)
                    > OUT_OF_SIGHT.0.max(OUT_OF_SIGHT.1 * prop.size)
            };
            self.props.extract_if(.., is_far).for_each(|prop| self.space.remove(&prop.body));
        }
    }

    /// Every ball and box, oldest first, then the car's parts. They are placed between the last
    /// two steps, so they move smoothly at any frame rate, one step behind.
    pub fn models(&self) -> impl Iterator<Item = Model> {
        let share = self.backlog as f32;
        let car = self.player.as_ref().and_then(|player| match &player.avatar {
            Avatar::Car(car) => Some(car.models(&player.body, share)),
            Avatar::Walker(_) => None,
        });
        self.props.iter().map(move |prop| prop.model(share)).chain(car.into_iter().flatten())
    }

    /// Where the camera belongs, in time with [`models`](Self::models); `None` in flight.
    pub fn viewpoint(&self) -> Option<Viewpoint> {
        let (Player { body, avatar, .. }, share) = (self.player.as_ref()?, self.backlog as f32);
        Some(match avatar {
            Avatar::Walker(_) => Walker::viewpoint(body, share),
            Avatar::Car(car) => {
                car.chase.viewpoint(&self.space.terrain, body.at(share).position, share)
            }
        })
    }

    /// The walker's or the car's speed in metres a second; 0 in flight.
    pub fn speed(&self) -> f64 {
        self.player_velocity().length()
    }

    /// The number of balls and boxes.
    pub fn body_count(&self) -> usize {
        self.props.len()
    }

    /// The number of balls and boxes whose centre is under the terrain.
    pub fn below_ground(&self) -> usize {
        let centres = self.props.iter().map(|prop| prop.body.now.position);
        let terrain = &self.space.terrain;
        centres.filter(|at| terrain.height_at(at.x, at.z).is_some_and(|y| at.y < y)).count()
    }

    /// The number of collider tiles in memory.
    pub fn tile_count(&self) -> usize {
        self.space.tile_count()
    }

    fn player_velocity(&self) -> DVec3 {
        self.player.as_ref().map_or(DVec3::ZERO, |player| player.body.velocity())
    }

    fn launch(&mut self, launch: Launch) -> Result<(), BodyError> {
        self.props.push(Fixture::new(&mut self.space, launch, self.props_made)?);
        self.props_made += 1;
        Ok(())
    }

    fn move_to(&mut self, space: Space) {
        let old = std::mem::replace(&mut self.space, space);
        self.space.sea_level = old.sea_level;
        let player = self.player.iter_mut().map(|player| &mut player.body);
        for body in self.props.iter_mut().map(|prop| &mut prop.body).chain(player) {
            self.space.adopt(body, old.motion(body));
        }
    }

    fn step(&mut self, controls: &Controls) {
        let space = &mut self.space;
        let player = self.player.iter_mut().map(|player| &mut player.body);
        for body in self.props.iter_mut().map(|prop| &mut prop.body).chain(player) {
            space.prepare(body);
        }
        self.props.iter().for_each(|prop| space.immerse(&prop.body, &prop.hull()));
        space.step();

        let floor = floor(&space.terrain) - FALL;
        self.props.retain_mut(|prop| {
            space.follow(&mut prop.body);
            let is_in_reach = prop.body.now.position.y + prop.size > floor;
            if !is_in_reach {
                space.remove(&prop.body);
            }
            is_in_reach
        });
        // After the step, because only then can rapier's queries see new tiles.
        if let Some(player) = &mut self.player {
            space.follow(&mut player.body);
            if !player.body.is_waiting {
                player.control(space, controls);
            }
        }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("World")
            .field("mode", &self.mode())
            .field("bodies", &self.body_count())
            .finish_non_exhaustive()
    }
}
