//! The numbers that every pass of the full look reads, worked out once a frame.

use glam::{DVec2, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::trees::Trees;
use super::{Full, atmosphere, sky, water, water_level};
use crate::gpu::Filter;
use crate::render::basic::drape_mapping;
use crate::render::chunks::Eye;
use crate::render::{Feature, Scene};
use crate::terrain::{Ground, Quadtree, VIEW_CELLS};

/// These are in life-size metres. Every texture's repeat divides the first, and the finest
/// ones' the second.
const TEXTURE_PERIOD: f64 = 98_304.0;
const FINE_PERIOD: f64 = 768.0;
/// A map with cells this wide, in life, holds none of the gullies that the shaders can add.
const COARSE_CELL: f32 = 30.0;
/// Haze loses the sun's glow as a disc of this many radians goes behind the ground.
const GLOW_RADIUS: f32 = 0.05;
/// The clock wraps, so that `f32` keeps its precision. Waves and clouds repeat within it.
const CLOCK_PERIOD: f64 = 8192.0;
/// As near 0 as a shader can safely divide by.
const NO_DISTANCE: f32 = 1e-9;

crate::block! {
    /// `shaders/include/frame.glsl` says what each member is.
    pub struct FrameUniforms {
        to_clip: Mat4,
        clip_to_direction: Mat4,
        from_cells: Mat4,
        ground_to_world: Mat4,
        to_shadow_map: Mat4,
        to_sun: Vec3,
        seconds: f32,
        sun_in_ground: Vec3,
        shadow_texel: f32,
        sun_light: Vec3,
        least_sun: f32,
        sky_light: Vec3,
        hollow_strength: f32,
        air: Vec3,
        dust: f32,
        life_eye: Vec3,
        life_scale: f32,
        wall_light: Vec3,
        snow_line: f32,
        up_light: Vec3,
        water_level: f32,
        shade_place: Vec4,
        shade_layout: Vec4,
        drape: Vec4,
        world_end: f32,
        fine_end: f32,
        fine_eye: Vec2,
        scale_heights: Vec2,
        sun_radius: f32,
        depth_range: f32,
        unmapped: f32,
        trees_end: f32,
        slant_bias: f32,
        eye_in_sun: f32,
        cloud_shade: f32,
        eye_in_water: f32,
        leaves_from: f32,
        unused: f32,
    }
}

impl Full {
    pub(super) fn uniforms(&self, scene: &Scene, eye: &Eye, tree: &Quadtree) -> FrameUniforms {
        let (ground, atmosphere) = (&*self.ground, &self.lighting.atmosphere);
        let (to_sun, scale) = (scene.sun.direction(), self.scale);
        let strength = |feature| f32::from(self.options.has(feature));
        let life_eye = eye.view.eye / f64::from(scale);
        let wrapped_eye = life_eye.rem_euclid(DVec3::splat(TEXTURE_PERIOD)).with_y(life_eye.y);
        let (shade_place, shade_layout) = self.shade.uniforms(eye);
        let (above, below) = atmosphere.ambient;
        let overview = overview(ground, eye, scale);
        let haze = strength(Feature::Haze) / 1000.0 / (1.0 + 1.5 * overview);
        let water_level = water_level(ground, &self.options);
        let is_in_water = water_level.is_some_and(|level| eye.view.eye.y <= level.into())
            && ground.clamp(eye.cell) == eye.cell;
        // Trees thin out by the source's own metres, which a placement may stretch.
        let stretch = (ground.cell / ground.terrain.source().cell_size()).min_element() as f32;
        let trees_end = self.trees.as_ref().map_or(NO_DISTANCE, Trees::reach);
        let world_end = VIEW_CELLS * ground.cell.min_element();
        FrameUniforms {
            to_clip: eye.relative_to_clip,
            clip_to_direction: eye.relative_to_clip.inverse(),
            from_cells: eye.from_cells,
            ground_to_world: Mat4::from_mat3(eye.ground_to_world),
            to_shadow_map: self.shadow_map.to_clip,
            to_sun,
            seconds: (scene.seconds % CLOCK_PERIOD) as f32,
            sun_in_ground: eye.in_ground(to_sun),
            shadow_texel: f32::from(self.has_casters) * self.shadow_map.texel(),
            sun_light: atmosphere.sun_light,
            least_sun: 1.0 - strength(Feature::Shadows),
            sky_light: atmosphere.sky_light,
            hollow_strength: strength(Feature::SkyLight),
            air: atmosphere::RAYLEIGH * haze,
            dust: atmosphere::MIE * haze,
            life_eye: wrapped_eye.as_vec3(),
            life_scale: scale.recip(),
            wall_light: (above + below) / 2.0,
            snow_line: self.landscape.snow_line / self.landscape.scale,
            up_light: (above - below) / 2.0,
            water_level: water_level.unwrap_or(0.0),
            shade_place,
            shade_layout,
            drape: drape_mapping(ground, eye),
            world_end: if ground.last.is_some() { 1e30 } else { world_end as f32 },
            fine_end: self.fine_end,
            fine_eye: life_eye.xz().rem_euclid(DVec2::splat(FINE_PERIOD)).as_vec2(),
            scale_heights: Vec2::new(atmosphere::RAYLEIGH_HEIGHT, atmosphere::MIE_HEIGHT) * 1000.0,
            sun_radius: sky::SUN_RADIUS,
            depth_range: water::DEPTH_RANGE,
            unmapped: (ground.cell.max_element() as f32 / scale / COARSE_CELL).min(1.0),
            trees_end: trees_end * self.landscape.scale * stretch,
            slant_bias: if self.lighting.filter == Filter::Anisotropic { 0.0 } else { 0.6 },
            eye_in_sun: tree.visible_share(eye.view.eye, eye.in_ground(to_sun), GLOW_RADIUS),
            cloud_shade: 0.8 * strength(Feature::Shadows) * (1.0 - overview),
            eye_in_water: f32::from(is_in_water),
            leaves_from: scene.leaves_from.max(NO_DISTANCE),
            unused: 0.0,
        }
    }
}

/// From 0 to 1: how far the eye has drawn back, up or off the map. A map that is seen whole should be
/// seen clearly, so haze thins and clouds stop shading it.
fn overview(ground: &Ground, eye: &Eye, scale: f32) -> f32 {
    let off_map = ground.last.map_or(0.0, |last| {
        let (place, size) = (eye.view.eye.xz(), last.as_dvec2() * ground.cell);
        place.distance(place.clamp(DVec2::ZERO, size)) / (0.15 * size.max_element())
    });
    let aloft = (eye.view.eye.y as f32 / scale - 6000.0) / 12_000.0;
    aloft.max(off_map as f32).clamp(0.0, 1.0)
}
