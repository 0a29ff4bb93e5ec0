//! The world that the settings describe: its terrain, its opening scene and its physics.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use escarp::Camera;
use escarp::glam::{DVec3, Vec3Swizzles};
use escarp::gpu::Canvas;
use escarp::heights::{Endless, Map, StreamedMap, Terrain};
use escarp::imagery::Imagery;
use escarp::landscape::{Landscape, Prop};
use escarp::overlay::Overlay;
use escarp::physics::{BodyError, Obstacle, World};
use escarp::render::{Feature, Look, RenderOptions, Renderer, Scene, Sun};

use crate::settings::{FURTHEST, MapChoice, Settings};
use crate::{framing, note, place};

/// The flying camera crosses a map in about this long.
const CROSSING_SECONDS: f64 = 40.0;
const ENDLESS_SPEED: f64 = 150.0;
/// Metres out to which its first picture needs rivers, about.
const FAR_GROUND: f64 = 70_000.0;
/// No land is this low, in metres, so a map of the Earth that is has the sea floor.
const SEA_FLOOR: f32 = -500.0;

pub const BOUNDED_DETAIL: &str = "some ground has more bumps than the picture has pixels, so the \
    bound on its cost, not the pixel error, decided its shape; a smaller --pixel-error raises that bound";

pub struct Stage {
    pub terrain: Terrain,
    /// The same map, if it is read as it is needed.
    pub stream: Option<StreamedMap>,
    credit: Option<String>,
    /// The map's files; none for the endless world.
    pub files: Vec<PathBuf>,
    /// What was assumed in reading them.
    pub assumed: Vec<String>,
    pub water_level: Option<f32>,
    /// Whether the heights are coarse steps, which one look smooths and the other keeps.
    pub is_terraced: bool,
    /// The opening eye and target.
    pub view: (DVec3, DVec3),
    /// The way that the sun is placed by.
    ahead: DVec3,
}

impl Stage {
    /// Opens the map, or else the endless world, and prints what the user should know.
    pub fn open(settings: &Settings) -> anyhow::Result<Self> {
        let stage = Self::read(settings, MapChoice::open)?;
        stage.assumed.iter().for_each(|assumption| note!("assumed: {assumption}"));
        if let Some(eye) = settings.eye.filter(|_| settings.standpoint.above.is_none())
            && let Some(ground) = stage.terrain.without_relief().height_at(eye.x, eye.z)
            && ground > eye.y
        {
            note!("the eye is under the ground, which is at {ground:.1} m there; raise --eye");
        }
        Ok(stage)
    }

    /// The map as `open` reads it, or else the endless world.
    pub fn read(
        settings: &Settings,
        open: impl FnOnce(&MapChoice) -> anyhow::Result<Map>,
    ) -> anyhow::Result<Self> {
        let map = &settings.map;
        if !map.paths.is_empty() {
            return Self::of_map(open(map)?, settings).aimed(settings);
        }
        let mut stage = Self::endless(settings)?;
        if map.options != map.without_map().options {
            let ignored =
                "the endless world, which ignores the map options; name a MAP to use them";
            stage.assumed.push(ignored.into());
        }
        Ok(stage)
    }

    pub fn endless(settings: &Settings) -> anyhow::Result<Self> {
        let world = Endless::new(settings.seed);
        let water_level = Some(settings.water.map_or(Endless::WATER_LEVEL, |level| level as f32));
        let view = world.viewpoint();
        // A core is idle while the device and its pipelines are made.
        let (ahead, copy) = ((view.1 - view.0).xz().normalize() * FAR_GROUND, world.clone());
        let places = [0.0, 0.8, -0.8].map(|aside| view.0.xz() + ahead + ahead.perp() * aside);
        if settings.eye.is_none() {
            std::thread::spawn(move || places.map(|place| copy.prepare(place)));
        }
        Self { water_level, ..Self::new(Terrain::new(world), view) }.aimed(settings)
    }

    fn new(terrain: Terrain, view: (DVec3, DVec3)) -> Self {
        let (stream, credit, files, assumed, water_level, is_terraced) = Default::default();
        let ahead = terrain.frame_at(view.0).offset_of(view.1);
        Self { terrain, stream, credit, files, assumed, water_level, is_terraced, view, ahead }
    }

    fn of_map(map: Map, settings: &Settings) -> Self {
        let (files, mut assumed, credit) =
            (map.files().to_vec(), map.assumed(), map.credit().map(Into::into));
        let is_terraced = map.source().terrace_height().is_some();
        let smooths = is_terraced && settings.look == Look::Full;
        if smooths {
            assumed.push(
                "the 8-bit steps are rounding, and are smoothed; --look basic keeps them".into(),
            );
        }
        let stream = if let Map::Streamed(stream) = &map { Some(stream.clone()) } else { None };
        let mut terrain = map.into_terrain(smooths);
        // A map at another size than its own is a model, and no part of a planet.
        if !settings.flat && settings.map.options.cell_size.is_none() {
            terrain = terrain.curved();
        }
        let has_seas = terrain.is_globe()
            && !settings.cover.is_airless(&terrain)
            && terrain.source().range().0 < SEA_FLOOR;
        let water_level = settings.water.map(|level| level as f32).or(has_seas.then_some(0.0));
        let view = framing::whole_map(&terrain, settings.fov, settings.size_or_default());
        if settings.has_relief() {
            terrain = terrain.with_relief();
        }
        Self {
            stream,
            credit,
            files,
            assumed,
            water_level,
            is_terraced,
            ..Self::new(terrain, view)
        }
    }

    /// Moves the opening view as the options say. It may have to wait for the ground there.
    fn aimed(mut self, settings: &Settings) -> anyhow::Result<Self> {
        let eye = settings.eye.unwrap_or(self.view.0);
        let target =
            if self.terrain.source().size().is_some() { self.view.1 } else { eye + self.ahead };
        let aimed = settings.standpoint.view(
            &self.terrain,
            self.water_level.filter(|_| settings.look == Look::Full),
            (eye, target),
        );
        if let Some(fault) = self.stream.as_ref().and_then(|stream| stream.status().fault) {
            return Err(fault.into());
        }
        let aimed = aimed?;
        // One that was placed by its height over the ground is where it should be.
        let placed =
            if aimed.0 == eye { place::clear_of_relief(&self.terrain, eye) } else { aimed.0 };
        self.view = (placed, settings.target.unwrap_or(aimed.1));
        if aimed != (eye, target) {
            self.ahead = self.terrain.frame_at(self.view.0).offset_of(self.view.1);
        }
        Ok(self)
    }

    /// The opening camera and sun.
    pub fn scene(&self, settings: &Settings) -> anyhow::Result<Scene> {
        self.scene_from(settings, self.view.0)
    }

    /// The same, with the sun's angles taken at a point.
    pub fn scene_from(&self, settings: &Settings, sun_seen_from: DVec3) -> anyhow::Result<Scene> {
        let (source, (eye, target)) = (self.terrain.source(), self.view);
        ensure!(
            eye != target,
            "the eye and the target are the same point; change --eye or --target"
        );
        ensure!(
            eye.abs().max_element() <= FURTHEST,
            "a view of this whole map is over {FURTHEST:e} m out; check --cell-size, \
             --height-scale, --height-offset and --exaggeration, or give --eye"
        );
        let mut camera = Camera::looking_at(eye, eye);
        self.terrain.aim(&mut camera, target);
        camera.fov = settings.fov;
        camera.near = camera.near.min(source.cell_size().min_element() as f32 / 10.0);
        camera.speed = source.data_bounds().map_or(ENDLESS_SPEED, |(first, last)| {
            ((last - first + 1).as_dvec2() * source.cell_size()).max_element() / CROSSING_SECONDS
        });

        let mut scene = Scene { sun_seen_from: Some(sun_seen_from), ..Scene::new(camera) };
        let needs = "--time needs a map that says where on the Earth it lies (and a year before 6000); give --sun";
        let timed =
            settings.time.map(|time| Sun::at(&self.terrain, sun_seen_from, time).context(needs));
        let timed = timed.transpose()?;
        scene.sun = timed.or(settings.sun).unwrap_or(match settings.look {
            Look::Basic => Sun::CLASSIC,
            // Low and from the left of the opening view, which shows relief best.
            Look::Full => {
                let is_from_above = self.ahead.with_y(0.0) == DVec3::ZERO;
                let heading = if is_from_above { 0.0 } else { Sun::toward(self.ahead).azimuth };
                // A map that wraps round its body needs a higher one, or half of it would be dark.
                let elevation = if is_from_above { 40.0 } else { 24.0 };
                Sun { azimuth: (heading - 95.0).rem_euclid(360.0).round(), elevation }
            }
        });
        Ok(scene)
    }

    pub fn renderer(
        &self,
        canvas: &Canvas,
        mut options: RenderOptions,
    ) -> anyhow::Result<Renderer> {
        options.water_level = self.water_level;
        Ok(Renderer::new(canvas, &self.terrain, &options)?)
    }

    /// The settings' options, with their imagery opened and their overlays read.
    pub fn render_options(
        &self,
        settings: &Settings,
        affordable: bool,
    ) -> anyhow::Result<RenderOptions> {
        let has_edges = self.terrain.source().size().is_some();
        ensure!(has_edges || settings.drape.is_empty(), "--drape needs a map with edges");
        let open = |path: &PathBuf| Imagery::open(path, &settings.map.options);
        let imagery: Vec<_> = settings.drape.iter().map(open).collect::<Result<_, _>>()?;
        if self.terrain.georeference().is_none()
            && imagery.iter().any(|it| it.georeference().is_some())
        {
            note!("assumed: the imagery covers the whole map, which doesn't say where it lies");
        }
        let overlays = settings.overlay.iter().map(|path| Overlay::open(path).map(Arc::new));
        Ok(RenderOptions {
            imagery,
            overlays: overlays.collect::<Result<_, _>>()?,
            credits: self.credit.iter().cloned().collect(),
            ..settings.render_options(affordable)?
        })
    }

    /// Physics on this terrain, with `--bodies` dropped in front of the camera.
    pub fn physics(&self, settings: &Settings, camera: &Camera) -> anyhow::Result<World> {
        let mut world = World::new(self.terrain.clone());
        self.furnish(&mut world, settings);
        world
            .drop_bodies(settings.bodies as usize, camera.position, camera.forward())
            .map_err(|error| explain(error).context("can't drop --bodies"))?;
        Ok(world)
    }

    /// The sea's height, if any water is drawn.
    pub fn drawn_water_level(&self, settings: &Settings) -> Option<f32> {
        let is_drawn = settings.look == Look::Full && !settings.without.contains(&Feature::Water);
        self.water_level.filter(|_| is_drawn)
    }

    /// Makes this stage's trees and rocks solid and its water wet, if they are drawn.
    pub fn furnish(&self, world: &mut World, settings: &Settings) {
        world.set_water_level(self.drawn_water_level(settings));
        if settings.has_trees() {
            let landscape = Landscape::with_cover(&self.terrain, self.water_level, settings.cover);
            let solid = |prop: &Prop| Obstacle {
                base: prop.base,
                radius: prop.radius(),
                height: prop.height,
            };
            world.set_obstacles(move |min, max| {
                landscape.props(min, max).iter().map(solid).collect()
            });
        }
    }
}

/// Bodies are sized to suit the map, so the user's remedy for a bad size is the map's own.
pub fn explain(error: BodyError) -> anyhow::Error {
    match error {
        BodyError::Size { .. } => {
            anyhow!("this map is too small for a body; give it larger cells with --cell-size")
        }
        other => other.into(),
    }
}
