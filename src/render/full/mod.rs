//! The full look. Everything is shaded in linear light, in one go, and tone-mapped as it is written,
//! so there is no pass over the finished picture and anti-aliasing averages what is seen.

mod atmosphere;
mod baked;
mod grass;
mod lighting;
mod lit_models;
mod reflection;
mod shade;
mod shadow_map;
mod sky;
mod slots;
mod surface;
mod trees;
mod uniforms;
mod water;
mod workshop;

use std::sync::Arc;

use glam::Vec3;

use super::chunks::{Chunks, Eye, Variant, guard_band};
use super::models::Models;
use super::{Feature, Quality, RenderError, RenderOptions, Scene};
use crate::gpu::{self, Canvas, Frame, Pass};
use crate::heights::{Landscape, Placement};
use crate::terrain::{Ground, LEAF_CELLS, Quadtree, TileStyle};
use baked::{Baked, Circumstances};
use grass::Grass;
use lighting::Lighting;
use lit_models::ModelPipelines;
use reflection::Reflection;
use shade::Shade;
use shadow_map::ShadowMap;
pub use sky::SUN_RADIUS;
use sky::Sky;
pub use surface::ChunkPush;
use surface::Surface;
use trees::Trees;
use water::Water;
use workshop::{Switches, Workshop};
#[cfg(test)]
pub use {baked::BakePush, grass::GrassPush, sky::SkyPush, uniforms::FrameUniforms};

pub const ATLAS_MIP_LEVELS: usize = 3;

/// The two ways to draw the terrain.
enum GroundPass {
    Live(Surface),
    Baked(Box<Baked>),
}

pub struct Full {
    ground: Arc<Ground>,
    landscape: Landscape,
    /// Metres of the world to one of life.
    scale: f32,
    options: RenderOptions,
    switches: Switches,
    lighting: Lighting,
    shade: Shade,
    shadow_map: ShadowMap,
    casters: ModelPipelines,
    lit_models: ModelPipelines,
    ground_pass: GroundPass,
    trees: Option<Trees>,
    grass: Option<Grass>,
    water: Option<Water>,
    sky: Option<Sky>,
    has_casters: bool,
    /// The distances at which the finest textures have faded, and the near band ends.
    fine_end: f32,
    near_end: f32,
}

impl Full {
    pub fn new(
        canvas: &Canvas,
        ground: &Arc<Ground>,
        chunks: &Chunks,
        options: &RenderOptions,
    ) -> Result<Self, RenderError> {
        let (gpu, is_high) = (canvas.gpu(), options.quality == Quality::High);
        let landscape = Landscape::new(&ground.terrain, options.water_level);
        let scale = landscape.scale * ground.height_scale;
        let shade = Shade::new(gpu, ground, &landscape, options.quality)?;
        let shadow_map = ShadowMap::new(gpu, options.quality, scale)?;
        let lighting =
            Lighting::new(gpu, options, &chunks.atlas, &shade.texture, &shadow_map.target.texture)?;
        let (switches, variant) = (Switches::new(options), Variant::default());
        let workshop = Workshop { canvas, target: None, bindings: &lighting.bindings, switches };
        let has_grass =
            is_high && options.grows(Feature::Grass) && Grass::can_grow_on(ground, scale);
        Ok(Self {
            casters: ModelPipelines::casting(Workshop {
                target: Some(&shadow_map.target),
                ..workshop
            })?,
            lit_models: ModelPipelines::lit(workshop)?,
            ground_pass: match !is_high && options.has(Feature::Baking) {
                true => GroundPass::Baked(Box::new(Baked::new(workshop, &lighting, variant)?)),
                false => GroundPass::Live(Surface::new(workshop, variant)?),
            },
            trees: (options.grows(Feature::Trees))
                .then(|| Trees::new(gpu, &landscape, options.quality))
                .transpose()?,
            grass: has_grass.then(|| Grass::new(workshop, scale)).transpose()?,
            water: water(workshop, &lighting, ground, options, variant)?,
            sky: options.has(Feature::Sky).then(|| Sky::new(workshop)).transpose()?,
            ground: ground.clone(),
            options: options.without_pictures(),
            landscape,
            scale,
            switches,
            lighting,
            shade,
            shadow_map,
            has_casters: false,
            fine_end: 0.0,
            near_end: 0.0,
        })
    }

    pub fn tile_style(&self) -> TileStyle {
        TileStyle {
            mip_levels: ATLAS_MIP_LEVELS,
            water_level: water_level(&self.ground, &self.options)
                .unwrap_or(TileStyle::PLAIN.water_level),
            depth_range: water::DEPTH_RANGE * self.scale,
        }
    }

    pub fn set_variant(&mut self, canvas: &Canvas, variant: Variant) -> gpu::Result<()> {
        let (lighting, switches) = (&self.lighting, self.switches);
        let workshop = Workshop { canvas, target: None, bindings: &lighting.bindings, switches };
        match &mut self.ground_pass {
            GroundPass::Live(surface) => *surface = Surface::new(workshop, variant)?,
            GroundPass::Baked(baked) => baked.set_variant(workshop, variant)?,
        }
        self.water = water(workshop, lighting, &self.ground, &self.options, variant)?;
        Ok(())
    }

    fn is_baked(&self) -> bool {
        matches!(self.ground_pass, GroundPass::Baked(_))
    }

    fn reflection(&self) -> Option<&Reflection> {
        self.water.as_ref().and_then(Water::reflection)
    }

    pub fn is_streaming(&self) -> bool {
        self.shade.is_streaming()
            || self.trees.as_ref().is_some_and(Trees::is_streaming)
            || matches!(&self.ground_pass, GroundPass::Baked(baked) if baked.is_streaming())
    }

    /// The sun's colour, with its brightest channel at most 1.
    pub fn sun_colour(&self) -> Vec3 {
        let light = self.lighting.atmosphere.sun_light;
        (light / light.max_element().max(1.0)).sqrt()
    }

    /// The light on an upright wall, as a stored colour's factor.
    pub fn wall_light(&self) -> Vec3 {
        let atmosphere = &self.lighting.atmosphere;
        (atmosphere.sky_light * 0.6 + atmosphere.sun_light * 0.12).sqrt()
    }

    /// Brings the light, and all that stands near the eye, up to date.
    pub fn prepare(
        &mut self,
        canvas: &Canvas,
        scene: &Scene,
        eye: &Eye,
        placement: Placement,
        chunks: &Chunks,
        tree: &Quadtree,
    ) -> Result<(), RenderError> {
        let (gpu, to_sun, wait) = (canvas.gpu(), scene.sun.direction(), scene.wait_for_terrain);
        let nearest =
            chunks.visible.iter().map(|chunk| chunk.distance).fold(f32::INFINITY, f32::min);
        self.lighting.set_sun(gpu, to_sun)?;
        self.shade.update(gpu, eye, nearest, eye.in_ground(to_sun), wait)?;
        self.shadow_map.aim(scene, tree.altitude(eye.view.eye).unwrap_or(nearest));
        if let Some(water) = &mut self.water {
            water.update(canvas, &self.lighting, chunks)?;
        }
        let mirror = self.reflection().and(self.options.water_level);
        if let Some(trees) = &mut self.trees {
            trees.update(eye, placement.to_world(), &self.shadow_map, mirror, wait)?;
        }
        if let Some(grass) = &mut self.grass {
            grass.update(tree, &self.ground, chunks, eye);
        }
        self.has_casters = self.options.has(Feature::Shadows)
            && to_sun.y > 0.0
            && (!scene.models.is_empty() || self.trees.as_ref().is_some_and(Trees::casts_shadows));
        self.measure_bands(eye.view.focal_length);
        self.lighting.uniforms.write(&self.uniforms(scene, eye, tree))?;

        if let GroundPass::Baked(baked) = &mut self.ground_pass {
            let circumstances = Circumstances {
                ground: &self.ground,
                shade: &self.shade,
                to_sun: eye.in_ground(to_sun),
                focal_length: eye.view.focal_length,
                scale: self.scale,
                wait,
            };
            if !baked.plan(&chunks.visible, &circumstances) {
                let remedy = "too many chunks are in view to bake; raise the pixel error";
                return Err(RenderError::Invalid(remedy));
            }
        }
        Ok(())
    }

    fn measure_bands(&mut self, focal_length: f32) {
        // The distance at which one metre of life spans a pixel.
        let metre = self.scale * focal_length;
        let smallest_chunk = LEAF_CELLS as f32 * self.ground.cell.max_element() as f32;
        (self.near_end, self.fine_end) = match self.is_baked() {
            // Beyond its width, the smallest chunk's largest square is fine enough by itself.
            true => (0.1 * metre, smallest_chunk.clamp(0.4 * metre, 1.5 * metre)),
            false => (2.5 * metre, 2.5 * metre),
        };
        if self.has_casters {
            self.near_end = self.near_end.max(self.shadow_map.reach());
        }
        if !self.options.has(Feature::FarShading) {
            self.near_end = f32::INFINITY;
        }
    }

    /// To be called once the frame that was prepared has been submitted.
    pub fn confirm_frame(&mut self) {
        if let GroundPass::Baked(baked) = &mut self.ground_pass {
            baked.confirm();
        }
    }

    /// The passes that draw to textures, which come before any that draws to the canvas.
    pub fn draw_textures(
        &self,
        frame: &mut Frame,
        chunks: &Chunks,
        eye: &Eye,
        models: &Models,
    ) -> gpu::Result<()> {
        if let GroundPass::Baked(baked) = &self.ground_pass {
            baked.bake(frame, chunks)?;
        }
        if self.has_casters {
            frame.pass_into("shadows", &self.shadow_map.target, |pass| {
                pass.pipeline(&self.casters.bodies)?;
                models.draw(pass)?;
                self.trees.iter().try_for_each(|trees| trees.draw_casters(pass, &self.casters))
            })?;
        }
        if let Some(reflection) = self.reflection() {
            let push = ChunkPush { cells_to_clip: eye.cells_to_clip() };
            reflection.draw(frame, chunks, &push, models, self.trees.as_ref())?;
        }
        Ok(())
    }

    /// The solid world. What stands on the ground comes first, so that what it hides is never shaded.
    pub fn draw_solids(
        &self,
        frame: &mut Frame,
        chunks: &Chunks,
        eye: &Eye,
        models: &Models,
    ) -> gpu::Result<()> {
        if self.sky.is_some() {
            frame.begin_uncleared()?;
        }
        if let Some(trees) = &self.trees {
            frame.pass("trees", |pass| trees.draw(pass, &self.lit_models))?;
        }
        if let Some(grass) = &self.grass {
            frame.pass("grass", |pass| grass.draw(pass))?;
        }
        frame.pass("models", |pass| {
            pass.pipeline(&self.lit_models.bodies).and_then(|()| models.draw(pass))
        })?;
        frame.pass("terrain", |pass| self.draw_ground(pass, chunks, eye))
    }

    fn draw_ground(&self, pass: &mut Pass, chunks: &Chunks, eye: &Eye) -> gpu::Result<()> {
        let band = guard_band(pass, self.options.has(Feature::GuardBand));
        let push = ChunkPush { cells_to_clip: band * eye.cells_to_clip() };
        match &self.ground_pass {
            GroundPass::Live(surface) => surface.draw(pass, chunks, &push, self.near_end),
            GroundPass::Baked(baked) => {
                baked.draw(pass, chunks, &push, [self.near_end, self.fine_end])
            }
        }
    }

    /// What lies behind the solid world, and what is blended over it.
    pub fn draw_sky_and_water(&self, frame: &mut Frame, eye: &Eye) -> gpu::Result<()> {
        if let Some(sky) = &self.sky {
            frame.pass("sky", |pass| sky.draw(pass))?;
        }
        if let Some(water) = &self.water {
            let push = ChunkPush { cells_to_clip: eye.cells_to_clip() };
            frame.pass("water", |pass| water.draw(pass, &push))?;
        }
        Ok(())
    }
}

fn water(
    workshop: Workshop,
    lighting: &Lighting,
    ground: &Ground,
    options: &RenderOptions,
    variant: Variant,
) -> gpu::Result<Option<Water>> {
    let create =
        |level| Water::new(workshop, lighting, level, options.draws_reflections(), variant);
    water_level(ground, options).map(create).transpose()
}

/// In ground space.
fn water_level(ground: &Ground, options: &RenderOptions) -> Option<f32> {
    options.drawn_water_level().map(|level| level * ground.height_scale)
}
