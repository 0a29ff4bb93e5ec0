//! The frame, top to bottom. The window, `render` and `bench` all record it with this code.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec3;

use super::basic::{self, Basic};
use super::chunks::{Chunks, Eye, Variant};
use super::full::{self, Full, SUN_RADIUS};
use super::models::Models;
use super::rim::Rim;
use super::{Digits, Feature, Flare, Look, RenderError, RenderOptions, Scene};
use crate::gpu::{self, Canvas, Frame};
use crate::heights::{Placement, Terrain};
use crate::terrain::{Ground, Quadtree, TileStyle};

/// The largest map that a pixel error of 0 is allowed on. Its vertices alone take 3 GB.
const MOST_SAMPLES_DRAWN: u64 = 8193 * 8193;

/// Where the CPU's time for one frame went. Waiting for an earlier frame is in none of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCost {
    /// Choosing and culling chunks, and waiting for them if the scene asks for that.
    pub select: Duration,
    /// Staging new chunks and lighting.
    pub upload: Duration,
    /// Recording the passes.
    pub record: Duration,
}

enum Shading {
    Basic(Basic),
    Full(Box<Full>),
}

/// Draws one terrain.
pub struct Renderer {
    ground: Arc<Ground>,
    placement: Placement,
    options: RenderOptions,
    tree: Quadtree,
    chunks: Chunks,
    variant: Variant,
    shading: Shading,
    rim: Rim,
    models: Models,
    flare: Option<Flare>,
    /// Made when there is first something to write.
    digits: Option<Digits>,
    seconds: f64,
}

impl Renderer {
    /// Prepares to draw to this canvas, or to any on its GPU with as many samples.
    pub fn new(
        canvas: &Canvas,
        terrain: &Terrain,
        options: &RenderOptions,
    ) -> Result<Self, RenderError> {
        check_placement(terrain.placement())?;
        require(
            (0.0..f32::INFINITY).contains(&options.pixel_error),
            "the pixel error must be 0 or more",
        )?;
        let samples = terrain.source().size().map(|size| size.as_u64vec2().element_product());
        require(
            options.pixel_error > 0.0 || samples.is_some_and(|count| count <= MOST_SAMPLES_DRAWN),
            "this ground has too many samples to draw them all; give a pixel error above 0",
        )?;
        require(
            options.drape.is_none() || terrain.source().size().is_some(),
            "a drape needs a map with edges",
        )?;
        require(
            options.water_level.is_none_or(f32::is_finite),
            "the water's level must be finite",
        )?;
        let ground = Arc::new(Ground::new(terrain));
        let is_full = options.look == Look::Full;
        let mip_levels = if is_full { full::ATLAS_MIP_LEVELS } else { TileStyle::PLAIN.mip_levels };
        let chunks = Chunks::new(canvas.gpu(), &ground, mip_levels)?;
        let (style, shading) = if is_full {
            let full = Full::new(canvas, &ground, &chunks, options)?;
            (full.tile_style(), Shading::Full(Box::new(full)))
        } else {
            (TileStyle::PLAIN, Shading::Basic(Basic::new(canvas, &chunks, options)?))
        };
        let has_flare = is_full && options.has(Feature::Flare);
        Ok(Self {
            tree: Quadtree::new(ground.clone(), options.detail(), style, chunks.tile_slots())?,
            shading,
            rim: Rim::new(canvas, Variant::default())?,
            models: Models::new(canvas)?,
            flare: has_flare.then(|| Flare::new(canvas)).transpose()?,
            digits: None,
            options: options.without_pictures(),
            placement: terrain.placement(),
            variant: Variant::default(),
            seconds: 0.0,
            ground,
            chunks,
        })
    }

    /// Moves, turns or mirrors the terrain, which costs nothing. Another size needs a new renderer.
    pub fn set_placement(&mut self, placement: Placement) -> Result<(), RenderError> {
        check_placement(placement)?;
        require(
            placement.scale.abs() == self.placement.scale.abs(),
            "a terrain of another size needs a new renderer",
        )?;
        self.placement = placement;
        Ok(())
    }

    /// Whether finer terrain is on its way.
    pub fn is_streaming(&self) -> bool {
        self.tree.is_streaming()
            || matches!(&self.shading, Shading::Full(full) if full.is_streaming())
    }

    /// Draws a frame.
    pub fn draw(&mut self, canvas: &mut Canvas, scene: &Scene) -> Result<FrameCost, RenderError> {
        self.draw_with(canvas, scene, |_| Ok(()))
    }

    /// Draws a frame with passes of your own, which come after the world and before the flare.
    pub fn draw_with(
        &mut self,
        canvas: &mut Canvas,
        scene: &Scene,
        own_passes: impl FnOnce(&mut Frame) -> gpu::Result<()>,
    ) -> Result<FrameCost, RenderError> {
        let camera = &scene.camera;
        require(
            camera.position.abs().max_element() < 1e15 && camera.forward().is_finite(),
            "the camera is nowhere",
        )?;
        require(
            camera.fov > 0.0 && camera.fov < 180.0,
            "the field of view must be between 0 and 180 degrees",
        )?;
        require(
            scene.sun.direction().is_finite() && scene.seconds.is_finite(),
            "the sun's angles and the clock must be finite",
        )?;
        let eye = Eye::new(camera, canvas.size(), &self.ground, self.placement);

        let start = Instant::now();
        let mut visible = self.tree.select(&eye.view, scene.wait_for_terrain)?;
        if !self.options.has(Feature::FrontToBack) {
            visible.reverse();
        }
        let mut cost = FrameCost { select: start.elapsed(), ..Default::default() };

        let start = Instant::now();
        self.chunks.upload(canvas.gpu(), self.tree.changes())?;
        self.chunks.show(visible, &self.ground, &eye);
        self.prepare(canvas, scene, &eye)?;
        cost.upload = start.elapsed();

        canvas.draw(basic::SKY, |frame| {
            let start = Instant::now();
            self.draw_world(frame, scene, &eye)?;
            own_passes(frame)?;
            self.draw_overlays(frame, scene)?;
            cost.record = start.elapsed();
            Ok(())
        })?;
        if let Shading::Full(full) = &mut self.shading {
            full.confirm_frame();
        }
        Ok(cost)
    }

    fn prepare(&mut self, canvas: &Canvas, scene: &Scene, eye: &Eye) -> Result<(), RenderError> {
        let variant = Variant {
            mirrored: self.placement.is_mirrored(),
            wireframe: scene.wireframe && canvas.gpu().info().has_wireframe,
            chunk_colours: scene.chunk_colours,
        };
        if variant != self.variant {
            match &mut self.shading {
                Shading::Basic(basic) => basic.set_variant(canvas, variant)?,
                Shading::Full(full) => full.set_variant(canvas, variant)?,
            }
            self.rim = Rim::new(canvas, variant)?;
            self.variant = variant;
        }
        self.models.show(&scene.models, eye.position);
        if let Shading::Full(full) = &mut self.shading {
            full.prepare(canvas, scene, eye, self.placement, &self.chunks, &self.tree)?;
        }

        let elapsed = scene.seconds - std::mem::replace(&mut self.seconds, scene.seconds);
        if let Some(flare) = &mut self.flare {
            let to_sun = scene.sun.direction();
            let visible_share =
                || self.tree.visible_share(eye.view.eye, eye.in_ground(to_sun), SUN_RADIUS);
            flare.update(&scene.camera, canvas.size(), to_sun, elapsed as f32, visible_share);
        }
        if self.digits.is_none() && !scene.text.is_empty() && self.options.has(Feature::Digits) {
            self.digits = Some(Digits::new(canvas)?);
        }
        Ok(())
    }

    fn draw_world(&self, frame: &mut Frame, scene: &Scene, eye: &Eye) -> gpu::Result<()> {
        let (chunks, ground, to_sun) = (&self.chunks, &*self.ground, scene.sun.direction());
        let draw_rim = |frame: &mut Frame, light| match chunks
            .visible
            .iter()
            .any(|chunk| chunk.rims.contains(&true))
        {
            true => frame.pass("rim", |pass| self.rim.draw(pass, chunks, ground, eye, light)),
            false => Ok(()),
        };
        match &self.shading {
            Shading::Basic(basic) => {
                frame.pass("terrain", |pass| basic.draw(pass, chunks, ground, eye, to_sun))?;
                frame.pass("models", |pass| {
                    self.models.draw_plain(pass, eye.relative_to_clip, to_sun)
                })?;
                draw_rim(frame, Vec3::ONE)
            }
            Shading::Full(full) => {
                full.draw_textures(frame, chunks, eye, &self.models)?;
                full.draw_solids(frame, chunks, eye, &self.models)?;
                draw_rim(frame, full.wall_light())?;
                full.draw_sky_and_water(frame, eye)
            }
        }
    }

    fn draw_overlays(&self, frame: &mut Frame, scene: &Scene) -> gpu::Result<()> {
        if let (Some(flare), Shading::Full(full)) = (&self.flare, &self.shading) {
            frame.pass("flare", |pass| flare.draw(pass, full.sun_colour(), scene.flare_blend))?;
        }
        if let Some(digits) = &self.digits {
            frame.pass("digits", |pass| digits.draw(pass, &scene.text))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Renderer").field("options", &self.options).finish_non_exhaustive()
    }
}

fn require(condition: bool, otherwise: &'static str) -> Result<(), RenderError> {
    condition.then_some(()).ok_or(RenderError::Invalid(otherwise))
}

fn check_placement(placement: Placement) -> Result<(), RenderError> {
    let is_sound = placement.to_world().inverse().is_finite() && placement.rotation.is_normalized();
    require(is_sound, "a placement needs finite numbers, a unit rotation and no scale of 0")
}
