//! The map that is up, and getting about in it.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use escarp::glam::DVec2;
use escarp::physics::{BodyShape, Controls, Mode, World};
use escarp::render::{Feature, Look};

use super::daylight::Day;
use super::keys::Wishes;
use super::landing;
use super::loading::Loaded;

/// How much faster Shift flies, and one notch of the wheel.
const HURRY: f64 = 4.0;
const NOTCH: f64 = 1.25;
/// Metres a second.
const SPEEDS: RangeInclusive<f64> = 0.01..=1e5;
/// The speed that crosses a large map is unflyable near its ground. There it falls to this many
/// times the height a second, but not below this many metres a second.
const HEIGHTS_A_SECOND: f64 = 1.0;
const LOW_SPEED: f64 = 150.0;
/// The flying camera stays this many times its near distance above the ground and the water.
const CLEARANCE: f64 = 15.0;
/// Metres from the camera that are kept free of leaves while driving.
const CLEAR_VIEW_OF_CAR: f32 = 14.0;
/// A slow frame is simulated in slices, which `World::advance` takes whole, for as long as they
/// are cheap. So slow drawing doesn't slow time down, and slow physics can't spiral.
const SLICE_SECONDS: f64 = 1.0 / 20.0;
const PHYSICS_BUDGET: Duration = Duration::from_millis(10);

pub struct Visit {
    pub map: Loaded,
    /// Metres a second.
    pub speed: f64,
    /// The flying speed before the wheel changed it.
    opening_speed: f64,
    world: World,
    day: Day,
}

impl Visit {
    pub fn new(map: Loaded) -> anyhow::Result<Self> {
        let world = map.stage.physics(&map.request.draw, &map.scene.camera)?;
        let (day, opening_speed) = (Day::through(map.scene.sun), map.scene.camera.speed);
        Ok(Self { map, speed: 0.0, opening_speed, world, day })
    }

    /// Changes the ground, and keeps the camera, the sun and the bodies.
    pub fn reload(&mut self, map: Loaded) {
        self.world.set_terrain(map.stage.terrain.clone());
        map.stage.furnish(&mut self.world, &map.request.draw);
        self.map = Loaded { scene: self.map.scene.clone(), ..map };
    }

    pub fn mode(&self) -> Mode {
        self.world.mode()
    }

    /// Goes from flying to walking to driving, and says what happened.
    pub fn next_mode(&mut self) -> &'static str {
        let (mode, message) = match self.mode() {
            Mode::Fly => (Mode::Walk, "Walking: Space jumps, and Shift runs"),
            Mode::Walk => (Mode::Drive, "Driving: Space is the handbrake, and Shift the boost"),
            Mode::Drive => (Mode::Fly, "Flying"),
        };
        self.land(mode);
        if self.mode() == mode { message } else { "There is nowhere to stand on this map" }
    }

    /// Starts a mode under the camera, or as near as water and woods allow.
    fn land(&mut self, mode: Mode) {
        let (stage, camera, water) = (&self.map.stage, self.map.scene.camera, self.water_level());
        let dry = water.map_or(Some(camera.position), |level| {
            landing::nearest_dry(&stage.terrain, level, camera.position)
        });
        let Some(place) = dry else {
            return self.world.set_mode(Mode::Fly, camera.position, camera.forward());
        };
        // Facing away from the water, or it would all happen again.
        let heading = (place - camera.position).normalize_or(camera.forward());
        // A shore is open already.
        let open = (place == camera.position && self.map.request.draw.has_trees())
            .then(|| landing::nearest_open(&stage.terrain, stage.water_level, place));
        self.world.set_mode(mode, open.flatten().unwrap_or(place), heading);
        // The coarse ground that is ready there could be over the camera's head.
        self.map.scene.wait_for_terrain = true;
        if self.mode() == Mode::Walk {
            // Level, since a flyer would land looking at their feet.
            self.map.scene.camera.look_at(camera.position + heading.with_y(0.0));
        }
    }

    /// The height of the water, if any is drawn.
    fn water_level(&self) -> Option<f64> {
        let draw = &self.map.request.draw;
        let is_drawn = draw.look == Look::Full && !draw.without.contains(&Feature::Water);
        self.map.stage.water_level.filter(|_| is_drawn).map(f64::from)
    }

    /// Returns the new flying speed.
    pub fn change_speed(&mut self, notches: f64) -> f64 {
        let speed = &mut self.map.scene.camera.speed;
        *speed = (*speed * NOTCH.powf(notches)).clamp(*SPEEDS.start(), *SPEEDS.end());
        *speed * self.slowing()
    }

    /// The share of its speed that the flying camera has at its present height.
    fn slowing(&self) -> f64 {
        let (terrain, eye) = (&self.map.stage.terrain, self.map.scene.camera.position);
        let ground = terrain.height_at(eye.x, eye.z).unwrap_or(terrain.source().range().0.into());
        let fastest = LOW_SPEED.max(HEIGHTS_A_SECOND * (eye.y - ground));
        (fastest / self.opening_speed).min(1.0)
    }

    pub fn throw(&mut self, shape: BodyShape) -> anyhow::Result<()> {
        let camera = &self.map.scene.camera;
        Ok(self.world.throw(shape, camera.position, camera.forward())?)
    }

    /// Lets a frame's time pass.
    pub fn advance(&mut self, seconds: f64, wishes: &Wishes, turn: DVec2) {
        self.map.scene.camera.turn(turn);
        self.simulate(seconds, wishes);
        match self.world.viewpoint() {
            Some(viewpoint) => {
                let camera = &mut self.map.scene.camera;
                camera.position = viewpoint.eye;
                viewpoint.target.into_iter().for_each(|target| camera.look_at(target));
                self.speed = self.world.speed();
                if self.water_level().is_some_and(|level| viewpoint.eye.y < level) {
                    self.land(self.mode());
                }
            }
            None => self.fly(seconds, wishes),
        }
        let is_driving = self.mode() == Mode::Drive;
        let scene = &mut self.map.scene;
        scene.leaves_from = if is_driving { CLEAR_VIEW_OF_CAR } else { 0.0 };
        if wishes.later != 0.0 {
            scene.sun = self.day.advance(wishes.later * seconds as f32);
        }
        self.world.forget_far_bodies(scene.camera.position);
        scene.models = self.world.models().collect();
        scene.seconds += seconds;
    }

    fn simulate(&mut self, mut seconds: f64, &Wishes { forward, right, jump, fast, .. }: &Wishes) {
        let heading = self.map.scene.camera.forward();
        let start = Instant::now();
        while seconds > 0.0 && start.elapsed() < PHYSICS_BUDGET {
            let controls = Controls { forward, right, jump, fast, heading };
            self.world.advance(seconds.min(SLICE_SECONDS), &controls);
            seconds -= SLICE_SECONDS;
        }
    }

    fn fly(&mut self, seconds: f64, wishes: &Wishes) {
        let hurry = self.slowing() * if wishes.fast { HURRY } else { 1.0 };
        let (water, camera) = (self.water_level(), &mut self.map.scene.camera);
        let from = camera.position;
        camera.fly(wishes.forward.into(), wishes.right.into(), wishes.up.into(), seconds * hurry);
        self.speed = from.distance(camera.position) / seconds.max(f64::MIN_POSITIVE);

        let eye = &mut camera.position;
        if let Some(ground) = self.map.stage.terrain.height_at(eye.x, eye.z) {
            let surface = water.map_or(ground, |level| ground.max(level));
            eye.y = eye.y.max(surface + CLEARANCE * f64::from(camera.near));
        }
    }

    /// The options that give this view again, in the window or in `render`.
    pub fn view_options(&self) -> String {
        let (camera, sun) = (&self.map.scene.camera, self.map.scene.sun);
        // A far target keeps its direction through the rounding.
        let [eye, target] = [camera.position, camera.position + camera.forward() * 1000.0]
            .map(|point| format!("{:.2},{:.2},{:.2}", point.x, point.y, point.z));
        format!("--eye {eye} --target {target} --sun {:.1},{:.1}", sun.azimuth, sun.elevation)
    }
}
