//! The world that the arguments describe: its terrain, its opening scene and its physics.

use std::path::PathBuf;

use anyhow::ensure;
use escarp::Camera;
use escarp::glam::{DVec3, UVec2};
use escarp::gpu::Canvas;
use escarp::heights::{
    Endless, HeightSource, Heightmap, Landscape, MapOptions, Prop, Smoothed, Terrain,
};
use escarp::physics::{Obstacle, World};
use escarp::render::{Look, RenderOptions, Renderer, Scene, Sun};

use super::draw_args::DrawArgs;
use super::map_args::MapArgs;
use super::{framing, note};

/// The flying camera crosses a map in about this long.
const CROSSING_SECONDS: f64 = 40.0;
const ENDLESS_SPEED: f64 = 150.0;

pub struct Stage {
    pub terrain: Terrain,
    /// The map's files; none for the endless world.
    pub files: Vec<PathBuf>,
    /// What was assumed in reading them.
    pub assumed: Vec<String>,
    pub water_level: Option<f32>,
    /// Whether the heights are coarse steps, which one look smooths and the other keeps.
    pub is_terraced: bool,
    /// An eye and a target.
    view: (DVec3, DVec3),
}

impl Stage {
    /// Opens the map, or else the endless world, and prints what the user should know.
    pub fn open(map: &MapArgs, draw: &DrawArgs) -> anyhow::Result<Self> {
        let stage = Self::read(map, draw, MapArgs::open)?;
        stage.assumed.iter().for_each(|assumption| note!("assumed: {assumption}"));
        if let Some(eye) = draw.eye
            && let Some(ground) = stage.terrain.height_at(eye.x, eye.z)
            && ground > eye.y
        {
            note!("the eye is under the ground, which is at {ground:.1} m there; raise --eye");
        }
        Ok(stage)
    }

    /// The map as `open` reads it, or else the endless world.
    pub fn read(
        map: &MapArgs,
        draw: &DrawArgs,
        open: impl FnOnce(&MapArgs) -> anyhow::Result<Heightmap>,
    ) -> anyhow::Result<Self> {
        if !map.paths.is_empty() {
            return Ok(Self::of_map(open(map)?, draw));
        }
        let mut stage = Self::endless(draw);
        if map.options() != MapOptions::default() {
            let ignored =
                "the endless world, which ignores the map options; name a MAP to use them";
            stage.assumed.push(ignored.into());
        }
        Ok(stage)
    }

    pub fn endless(draw: &DrawArgs) -> Self {
        let world = Endless::new(draw.seed);
        let water_level = Some(draw.water.map_or(Endless::WATER_LEVEL, |level| level as f32));
        Self {
            view: world.viewpoint(),
            terrain: Terrain::new(world),
            files: Vec::new(),
            assumed: Vec::new(),
            water_level,
            is_terraced: false,
        }
    }

    fn of_map(map: Heightmap, draw: &DrawArgs) -> Self {
        let (files, mut assumed) = (map.files().to_vec(), map.assumed().to_vec());
        let view = framing::whole_map(&map, draw.fov, draw.size_or_default());
        let is_terraced = map.terrace_height().is_some();
        let terrain = if is_terraced && draw.look == Look::Full {
            assumed.push(
                "the 8-bit steps are rounding, and are smoothed; --look basic keeps them".into(),
            );
            Terrain::new(Smoothed(map))
        } else {
            Terrain::new(map)
        };
        let water_level = draw.water.map(|level| level as f32);
        Self { terrain, files, assumed, water_level, is_terraced, view }
    }

    /// The opening camera and sun.
    pub fn scene(&self, draw: &DrawArgs) -> anyhow::Result<Scene> {
        let source = self.terrain.source();
        let eye = draw.eye.unwrap_or(self.view.0);
        let target = draw.target.unwrap_or(match source.size() {
            Some(_) => self.view.1,
            None => eye + (self.view.1 - self.view.0),
        });
        ensure!(
            eye != target,
            "the eye and the target are the same point; change --eye or --target"
        );
        let mut camera = Camera::looking_at(eye, target);
        camera.fov = draw.fov;
        camera.near = camera.near.min(source.cell_size().min_element() as f32 / 10.0);
        let extent = |size: UVec2| (size.as_dvec2() * source.cell_size()).max_element();
        camera.speed = source.size().map_or(ENDLESS_SPEED, |size| extent(size) / CROSSING_SECONDS);

        let mut scene = Scene::new(camera);
        scene.sun = draw.sun.unwrap_or(match draw.look {
            Look::Basic => Sun::CLASSIC,
            // Low and from the left of the opening view, which shows relief best.
            Look::Full => {
                let ahead = self.view.1 - self.view.0;
                let heading = ahead.x.atan2(-ahead.z).to_degrees() as f32;
                Sun { azimuth: (heading - 95.0).rem_euclid(360.0).round(), elevation: 24.0 }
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

    /// Physics on this terrain, with `--bodies` dropped in front of the camera.
    pub fn physics(&self, draw: &DrawArgs, camera: &Camera) -> anyhow::Result<World> {
        let mut world = World::new(self.terrain.clone());
        self.furnish(&mut world, draw);
        world.drop_bodies(draw.bodies as usize, camera.position, camera.forward())?;
        Ok(world)
    }

    /// Makes this stage's trees and rocks solid, if they are drawn.
    pub fn furnish(&self, world: &mut World, draw: &DrawArgs) {
        if draw.has_trees() {
            let landscape = Landscape::new(&self.terrain, self.water_level);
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
