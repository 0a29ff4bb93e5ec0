//! The map that is up, and getting about in it.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use escarp::Model;
use escarp::geo::Time;
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::gpu::Canvas;
use escarp::heights::Placement;
use escarp::landscape::Landscape;
use escarp::physics::{BodyShape, Controls, Mode, World};
use escarp::render::Sun;

use super::daylight::Day;
use super::keys::Wishes;
use super::landing::Landing;
use super::loading::Loaded;
use super::navigation::Approach;
use super::stream;
use crate::stage;

/// How much faster Shift flies, and one notch of the wheel.
const HURRY: f64 = 4.0;
const NOTCH: f64 = 1.25;
/// Metres a second.
const SPEEDS: RangeInclusive<f64> = 0.01..=1e7;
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

/// While a frame needs all of its terrain, the window still answers this often.
const BUILDING_SLICE: Duration = Duration::from_millis(200);
/// Within this many cells over a streamed map's coarse ground, the true ground is fetched.
const NEAR_GROUND_CELLS: f64 = 300.0;

/// Seconds that the clock moves, for each that its key is held.
const CLOCK_RATE: f64 = 3600.0;
/// Physics starts afresh at the true scale of the place, once a projection has it out by this much.
const MOST_STRETCH: f64 = 0.02;
/// In radians: a sun that has shifted by this much, as the camera went, starts on a new path across the sky.
const NEW_DAY: f32 = 0.01;

pub struct Visit {
    pub map: Loaded,
    /// Metres a second.
    pub speed: f64,
    /// Whether the next frame waits for all of its terrain.
    pub needs_full_detail: bool,
    /// The flying speed before the wheel changed it.
    opening_speed: f64,
    world: World,
    /// The metres of physics in one of the map's.
    stretch: DVec3,
    pub approach: Option<Approach>,
    day: Day,
    /// If it runs, it places the sun.
    pub clock: Option<Time>,
}

impl Visit {
    pub fn new(map: Loaded) -> anyhow::Result<Self> {
        let world = map.stage.physics(&map.settings, &map.scene.camera)?;
        let (day, opening_speed) = (Day::through(map.scene.sun), map.scene.camera.speed);
        Ok(Self {
            clock: map.settings.time,
            map,
            speed: 0.0,
            needs_full_detail: false,
            opening_speed,
            world,
            stretch: DVec3::ONE,
            approach: None,
            day,
        })
    }

    /// Changes the ground, and keeps the camera, the sun and the bodies.
    pub fn reload(&mut self, map: Loaded) {
        self.world.set_terrain(map.stage.terrain.clone().placed(self.placement()));
        map.stage.furnish(&mut self.world, &map.settings);
        self.map = Loaded { scene: self.map.scene.clone(), ..map };
    }

    fn placement(&self) -> Placement {
        Placement { scale: self.stretch, ..Placement::default() }
    }

    /// Makes the metres of physics true at a point.
    fn settle_physics_at(&mut self, point: DVec3) {
        let terrain = &self.map.stage.terrain;
        let stretch = terrain.frame_at(point).stretch().extend(1.0).xzy();
        if (stretch / self.stretch - 1.0).abs().max_element() > MOST_STRETCH {
            self.stretch = stretch;
            self.world = World::new(terrain.clone().placed(self.placement()));
            self.map.stage.furnish(&mut self.world, &self.map.settings);
        }
    }

    /// Whether a frame that waited for all that it shows could be kept waiting by a disk or a server.
    pub fn is_streamed(&self) -> bool {
        self.map.stage.stream.is_some() || !self.map.settings.drape.is_empty()
    }

    /// Works on the terrain that the next frame needs in full, if it does. Returns the share that is
    /// built while the world stands still for it, and whether all is there.
    pub fn complete_view(&mut self, canvas: &Canvas) -> anyhow::Result<(Option<f32>, bool)> {
        let Loaded { scene, renderer, stage, settings, .. } = &mut self.map;
        let needs_full_detail = std::mem::take(&mut self.needs_full_detail);
        Ok(match &stage.stream {
            _ if !needs_full_detail => (None, false),
            // Nothing stands still for a server.
            Some(map) => (None, !renderer.is_streaming() || stream::is_held_up(map)),
            None if !settings.drape.is_empty() => (None, !renderer.is_streaming()),
            None => {
                let share = renderer.build_view(canvas, &scene.camera, BUILDING_SLICE)?;
                self.needs_full_detail = share < 1.0;
                (self.needs_full_detail.then_some(share), share == 1.0)
            }
        })
    }

    pub fn mode(&self) -> Mode {
        self.world.mode()
    }

    /// Goes from flying to walking to driving, or says why it can't.
    pub fn next_mode(&mut self) -> Result<(), &'static str> {
        let camera = self.map.scene.camera;
        match self.mode() {
            Mode::Fly => self.land(Mode::Walk, self.landing().aim(&camera)),
            Mode::Walk => self.land(Mode::Drive, Some((camera.position, 0.0))),
            Mode::Drive => {
                self.world.set_mode(Mode::Fly, camera.position, camera.forward());
                return Ok(());
            }
        }
        match self.mode() {
            Mode::Fly => Err("There is nowhere to stand: this map is too small, or under water"),
            _ => Ok(()),
        }
    }

    fn landing(&self) -> Landing<'_> {
        let stage = &self.map.stage;
        let has_trees = self.map.settings.has_trees();
        Landing {
            terrain: &stage.terrain,
            water_level: self.water_level(),
            landscape: has_trees.then(|| {
                Landscape::with_cover(&stage.terrain, stage.water_level, self.map.settings.cover)
            }),
        }
    }

    /// Starts a mode at the best site within a reach of a place, or else flies.
    fn land(&mut self, mode: Mode, aim: Option<(DVec3, f64)>) {
        let camera = self.map.scene.camera;
        let Some(site) = aim.and_then(|(place, reach)| self.landing().site(place, reach)) else {
            return self.world.set_mode(Mode::Fly, camera.position, camera.forward());
        };
        // Level, since a flyer would land looking at their feet.
        let ahead = camera.side().cross(DVec3::NEG_Y);
        let heading = site.away_from_water.unwrap_or(ahead);
        self.settle_physics_at(site.ground);
        self.world.set_mode(mode, site.ground * self.stretch, heading);
        if let Some(viewpoint) = self.world.viewpoint() {
            let camera = &mut self.map.scene.camera;
            (camera.position, self.approach) = (viewpoint.eye / self.stretch, None);
            camera.look_along(viewpoint.target.map_or(heading, |target| target - viewpoint.eye));
            // The coarse ground that is ready there could be over the camera's head.
            self.needs_full_detail = true;
        }
    }

    fn water_level(&self) -> Option<f32> {
        self.map.stage.drawn_water_level(&self.map.settings)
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
        let camera = self.map.scene.camera;
        if self.mode() == Mode::Fly {
            self.settle_physics_at(camera.position);
        }
        self.world
            .throw(shape, camera.position * self.stretch, camera.forward())
            .map_err(stage::explain)
    }

    /// Lets a frame's time pass.
    pub fn advance(&mut self, seconds: f64, wishes: &Wishes, turn: DVec2) {
        self.map.scene.camera.turn(turn);
        self.simulate(seconds, wishes);
        match self.world.viewpoint() {
            Some(viewpoint) => {
                let camera = &mut self.map.scene.camera;
                camera.position = viewpoint.eye / self.stretch;
                viewpoint
                    .target
                    .into_iter()
                    .for_each(|target| camera.look_along(target - viewpoint.eye));
                self.speed = self.world.speed();
                if self.world.is_flooded() {
                    let car = viewpoint.target.unwrap_or(viewpoint.eye);
                    self.land(Mode::Drive, Some((car / self.stretch, 0.0)));
                }
            }
            None => self.fly(seconds, wishes),
        }
        if wishes.later != 0.0 {
            self.move_sun(f64::from(wishes.later) * seconds);
        }
        let is_driving = self.mode() == Mode::Drive;
        let scene = &mut self.map.scene;
        scene.leaves_from = if is_driving { CLEAR_VIEW_OF_CAR } else { 0.0 };

        self.world.forget_far_bodies(scene.camera.position * self.stretch);
        let on_map = |model: Model| Model { position: model.position / self.stretch, ..model };
        scene.models = self.world.models().map(on_map).collect();
        scene.seconds += seconds;
    }

    /// For as long as its key was held, which is below 0 for earlier.
    fn move_sun(&mut self, seconds: f64) {
        let (terrain, scene) = (&self.map.stage.terrain, &mut self.map.scene);
        let (here, eye) = (scene.sun_at_camera(terrain), scene.camera.position);
        // Far round a globe it is another time of day.
        if here.direction().angle_between(scene.sun.direction()) > NEW_DAY {
            self.day = Day::through(here);
        }
        scene.sun_seen_from = Some(eye);
        scene.sun = match &mut self.clock {
            Some(clock) => {
                let step = Duration::from_secs_f64(seconds.abs() * CLOCK_RATE);
                *clock = if seconds < 0.0 { *clock - step } else { *clock + step };
                Sun::at(terrain, eye, *clock).unwrap_or(here)
            }
            None => self.day.advance(seconds as f32),
        };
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
        let (terrain, from) = (&self.map.stage.terrain, camera.position);
        let [forward, right, up] = [wishes.forward, wishes.right, wishes.up].map(f64::from);
        terrain.fly(camera, forward, right, up, seconds * hurry);
        let is_steered = camera.position != from;
        self.approach.take_if(|approach| is_steered || !approach.advance(terrain, camera, seconds));
        self.speed = terrain.frame_at(from).offset_of(camera.position).length()
            / seconds.max(f64::MIN_POSITIVE);

        let eye = &mut camera.position;
        if let Some(ground) = terrain.height_at(eye.x, eye.z)
            && (eye.y - ground < NEAR_GROUND_CELLS * terrain.source().cell_size().max_element()
                || water.is_some())
            && terrain.request_ground(eye.x, eye.z)
        {
            let surface =
                water.and_then(|sea| terrain.water_at(eye.x, eye.z, sea)).unwrap_or(ground);
            eye.y = eye.y.max(surface + CLEARANCE * f64::from(camera.near));
        }
    }
}
