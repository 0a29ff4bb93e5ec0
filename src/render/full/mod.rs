//! The full look. Everything is shaded in linear light, in one go, and tone-mapped as it is written,
//! so there is no pass over the finished picture and anti-aliasing averages what is seen.

mod atmosphere;
mod lighting;
mod shade;
mod shadow_map;
mod sky;
mod surface;
mod trees;
mod water;

use std::sync::Arc;

use glam::{DVec2, DVec3, Mat4, Vec3, Vec3Swizzles};

use super::basic::drape_mapping;
use super::chunks::{Chunks, Eye, Variant};
use super::models::Models;
use super::{Feature, Quality, RenderError, RenderOptions, Scene};
use crate::gpu::{self, Canvas, Frame, Pipeline, PipelineDesc};
use crate::heights::{Landscape, Placement};
use crate::terrain::{Ground, TileStyle, VIEW_CELLS};
use lighting::FrameUniforms as Uniforms;
use lighting::Lighting;
use shade::Shade;
use shadow_map::ShadowMap;
use sky::Sky;
use surface::{Colouring, Surface};
use trees::Trees;
use water::Water;
#[cfg(test)]
pub use {lighting::FrameUniforms, shadow_map::CasterPush, surface::ChunkPush};

/// These are in life-size metres. Every texture's repeat divides the first, and the finest
/// ones' the second.
const TEXTURE_PERIOD: f64 = 24_576.0;
const FINE_PERIOD: f64 = 768.0;
/// `WATER_DEPTH_RANGE` in `shaders/include/frame.glsl`.
const WATER_DEPTH_RANGE: f32 = 40.0;
const SMALLEST_SHADOW_RADIUS: f32 = 90.0;
/// The clock wraps, so that `f32` keeps its precision. Waves and clouds repeat within it.
const CLOCK_PERIOD: f64 = 8192.0;

pub struct Full {
    ground: Arc<Ground>,
    landscape: Landscape,
    options: RenderOptions,
    colouring: Colouring,
    lighting: Lighting,
    shade: Shade,
    shadow_map: ShadowMap,
    surface: Surface,
    lit_models: Pipeline,
    trees: Option<Trees>,
    water: Option<Water>,
    sky: Option<Sky>,
    has_casters: bool,
    /// Metres out to which the near pipeline is needed.
    near_end: f32,
}

impl Full {
    pub fn tile_style(ground: &Ground, options: &RenderOptions) -> TileStyle {
        let scale = Landscape::new(&ground.terrain, None).scale * ground.height_scale;
        TileStyle {
            mip_levels: 3,
            water_level: water_level(ground, options).unwrap_or(-1e30),
            depth_range: WATER_DEPTH_RANGE * scale,
        }
    }

    pub fn new(
        canvas: &Canvas,
        ground: &Arc<Ground>,
        chunks: &Chunks,
        options: &RenderOptions,
    ) -> Result<Self, RenderError> {
        let (gpu, is_high) = (canvas.gpu(), options.quality == Quality::High);
        let landscape = Landscape::new(&ground.terrain, options.water_level);
        let colouring = match (&options.drape, &options.texture) {
            (Some(_), _) => Colouring::Drape,
            (_, Some(_)) => Colouring::Texture,
            _ => Colouring::Materials,
        };
        let shade = Shade::new(gpu, ground, &landscape, options.quality)?;
        let shadow_map = ShadowMap::new(gpu, if is_high { 4096 } else { 1024 })?;
        let lighting =
            Lighting::new(gpu, options, &chunks.atlas, &shade.texture, &shadow_map.texture)?;
        let bindings = &lighting.bindings;
        let lit_models = PipelineDesc {
            name: "lit models",
            vertex_shader: spirv!("model.vert"),
            fragment_shader: spirv!("model.frag"),
            bindings: Some(bindings),
            ..Models::describe()
        };
        let has_clouds = is_high && options.has(Feature::Clouds);
        Ok(Self {
            surface: Surface::new(canvas, bindings, options, colouring, Variant::default())?,
            lit_models: Pipeline::new(canvas, &lit_models)?,
            trees: (colouring == Colouring::Materials && options.has(Feature::Trees))
                .then(|| Trees::new(gpu, &landscape, options.quality))
                .transpose()?,
            water: water_level(ground, options)
                .map(|level| Water::new(canvas, bindings, level))
                .transpose()?,
            sky: options
                .has(Feature::Sky)
                .then(|| Sky::new(canvas, bindings, has_clouds))
                .transpose()?,
            ground: ground.clone(),
            options: options.without_pictures(),
            landscape,
            colouring,
            lighting,
            shade,
            shadow_map,
            has_casters: false,
            near_end: 0.0,
        })
    }

    pub fn set_variant(&mut self, canvas: &Canvas, variant: Variant) -> gpu::Result<()> {
        self.surface =
            Surface::new(canvas, &self.lighting.bindings, &self.options, self.colouring, variant)?;
        Ok(())
    }

    pub fn is_streaming(&self) -> bool {
        self.shade.is_streaming() || self.trees.as_ref().is_some_and(Trees::is_streaming)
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

    /// Metres of the world to one of life.
    fn scale(&self) -> f32 {
        self.landscape.scale * self.ground.height_scale
    }

    /// `altitude` is the eye's height over the ground below it, if there is any.
    pub fn prepare(
        &mut self,
        canvas: &Canvas,
        scene: &Scene,
        eye: &Eye,
        placement: Placement,
        chunks: &Chunks,
        altitude: Option<f32>,
    ) -> Result<(), RenderError> {
        let (gpu, to_sun, wait) = (canvas.gpu(), scene.sun.direction(), scene.wait_for_terrain);
        let nearest =
            chunks.visible.iter().map(|chunk| chunk.distance).fold(f32::INFINITY, f32::min);
        self.lighting.set_sun(gpu, to_sun)?;
        self.shade.update(gpu, eye, nearest, eye.in_ground(to_sun), wait)?;

        // It doubles as the camera climbs, since what is seen from higher up is further off.
        let smallest = SMALLEST_SHADOW_RADIUS
            * self.scale()
            * if self.options.quality == Quality::High { 2.0 } else { 1.0 };
        let radius = smallest
            * (3.0 * altitude.unwrap_or(nearest).min(1e9) / smallest).max(1.0).log2().ceil().exp2();
        // At fast quality, only what is near casts.
        let radius = if self.options.quality == Quality::Fast && scene.models.is_empty() {
            smallest
        } else {
            radius
        };
        let centre = eye.position + scene.camera.forward() * f64::from(radius) * 0.75;
        let has_shadows = self.options.has(Feature::Shadows) && to_sun.y > 0.0;
        self.shadow_map.aim(eye.position, centre, radius, to_sun);
        if let Some(trees) = &mut self.trees {
            trees.update(eye, placement.to_world(), &self.shadow_map, wait)?;
        }
        self.has_casters = has_shadows
            && (!scene.models.is_empty() || self.trees.as_ref().is_some_and(Trees::casts_shadows));

        // The finest textures have faded to their means by then.
        let fine_end = self.scale()
            * eye.view.focal_length
            * if self.options.quality == Quality::High { 2.5 } else { 0.3 };
        self.near_end = if self.has_casters { fine_end.max(1.75 * radius) } else { fine_end };
        Ok(self.lighting.uniforms.write(&self.uniforms(scene, eye, fine_end))?)
    }

    fn uniforms(&self, scene: &Scene, eye: &Eye, fine_end: f32) -> Uniforms {
        let (ground, atmosphere, to_sun) =
            (&*self.ground, &self.lighting.atmosphere, scene.sun.direction());
        let (scale, strength) = (self.scale(), |feature| f32::from(self.options.has(feature)));
        let life_eye = eye.view.eye / f64::from(scale);
        let (shade_place, shade_layout) = self.shade.uniforms(eye);
        // Sunlight that the ground throws back.
        let bounce =
            atmosphere.sun_light * Vec3::new(0.075, 0.075, 0.05) * (0.15 + to_sun.y.max(0.0));
        let (above, below) =
            (atmosphere.sky_light * 1.45 + bounce * 0.7, atmosphere.sky_light * 0.25 + bounce);
        // It is thinned from high up, where a whole map should be seen clearly.
        let haze = strength(Feature::Haze) / 1000.0 / (life_eye.y as f32 / 9000.0).clamp(1.0, 2.5);
        Uniforms {
            to_clip: eye.relative_to_clip,
            clip_to_direction: eye.relative_to_clip.inverse(),
            from_cells: eye.from_cells,
            ground_to_world: Mat4::from_mat3(eye.ground_to_world),
            to_shadow_map: self.shadow_map.to_clip,
            to_sun,
            seconds: (scene.seconds % CLOCK_PERIOD) as f32,
            sun_in_ground: eye.in_ground(to_sun),
            shadow_texel: f32::from(self.has_casters) * 2.0 * self.shadow_map.radius
                / self.shadow_map.texture.size().x as f32,
            sun_light: atmosphere.sun_light,
            least_sun: 1.0 - strength(Feature::Shadows),
            sky_light: atmosphere.sky_light,
            hollow_strength: strength(Feature::SkyLight),
            air: atmosphere::RAYLEIGH * haze,
            dust: atmosphere::MIE * haze,
            life_eye: life_eye
                .rem_euclid(DVec3::splat(TEXTURE_PERIOD))
                .with_y(life_eye.y)
                .as_vec3(),
            life_scale: scale.recip(),
            wall_light: (above + below) / 2.0,
            up_light: (above - below) / 2.0,
            shade_place,
            shade_layout,
            drape: drape_mapping(ground, eye),
            snow_line: self.landscape.snow_line / self.landscape.scale,
            water_level: water_level(ground, &self.options).unwrap_or(0.0),
            world_end: if ground.last.is_some() {
                1e30
            } else {
                (VIEW_CELLS * ground.cell.min_element()) as f32
            },
            fine_end,
            fine_eye: life_eye.xz().rem_euclid(DVec2::splat(FINE_PERIOD)).as_vec2(),
        }
    }

    /// The passes that come before anything is drawn to the canvas.
    pub fn draw_shadows(&self, frame: &mut Frame, models: &Models) -> gpu::Result<()> {
        if !self.has_casters {
            return Ok(());
        }
        frame.pass_into("shadows", &self.shadow_map.texture, |pass| {
            self.shadow_map.begin(pass)?;
            models.draw(pass)?;
            self.trees.iter().try_for_each(|trees| trees.draw_casters(pass))
        })
    }

    /// The solid world.
    pub fn draw_solids(
        &self,
        frame: &mut Frame,
        chunks: &Chunks,
        eye: &Eye,
        models: &Models,
    ) -> gpu::Result<()> {
        // Trees first: what they hide of the ground is then never shaded.
        if let Some(trees) = &self.trees {
            frame.pass("trees", |pass| {
                pass.pipeline(&self.lit_models).and_then(|()| trees.draw(pass))
            })?;
        }
        frame.pass("models", |pass| {
            pass.pipeline(&self.lit_models).and_then(|()| models.draw(pass))
        })?;
        frame.pass("terrain", |pass| self.surface.draw(pass, chunks, eye, self.near_end))
    }

    /// What lies behind the solid world, and what is blended over it.
    pub fn draw_sky_and_water(
        &self,
        frame: &mut Frame,
        chunks: &Chunks,
        eye: &Eye,
    ) -> gpu::Result<()> {
        if let Some(sky) = &self.sky {
            frame.pass("sky", |pass| sky.draw(pass))?;
        }
        if let Some(water) = &self.water {
            frame.pass("water", |pass| water.draw(pass, chunks, eye))?;
        }
        Ok(())
    }
}

/// In ground space.
fn water_level(ground: &Ground, options: &RenderOptions) -> Option<f32> {
    options.drawn_water_level().map(|level| level * ground.height_scale)
}
