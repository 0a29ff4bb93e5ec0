//! The numbers that every pass of the world reads, worked out once a frame.

use bytemuck::Zeroable;
use glam::{DMat3, DVec2, DVec3, IVec4, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::caches::scenery::Scenery;
use super::caches::shadow_map::MOST_CASCADES;
use super::eye::Eye;
use super::floor::Floor;
use super::frame::Shot;
use super::passes::{clouds, sky};
use super::{Feature, RenderOptions, atmosphere};
use crate::gpu::Filter;
use crate::landscape::{Climates, Layer, Zone};
use crate::terrain::{Ground, LEAF_CELLS, Side, VIEW_CELLS};

/// These are in true-scale metres. Every texture's repeat divides the first, and the finest
/// ones' the second.
const TEXTURE_PERIOD: f64 = 98_304.0;
const FINE_PERIOD: f64 = 768.0;
/// A map with cells this wide, at true scale, holds none of the gullies that the shaders can add.
const COARSE_CELL: f32 = 30.0;
/// Out to this many of a map's cells, invented relief takes their place.
const INVENTED_CELLS: f32 = 30.0;
/// The clock wraps, so that `f32` keeps its precision. Waves and clouds repeat within it.
const CLOCK_PERIOD: f64 = 8192.0;
/// As near 0 as a shader can safely divide by.
const NO_DISTANCE: f32 = 1e-9;
/// The sine of the most that the sky's horizon is lowered. From higher up, a small map floats in the sky.
const DEEPEST_DIP: f32 = 0.07;
/// Seen from space, the air is this share of what it is, as in a picture that has been cleared of haze.
const SPACE_CLARITY: f32 = 0.38;

crate::block! {
    /// `shaders/include/uniforms.glsl` says what each member is.
    pub struct FrameUniforms {
        to_clip: Mat4,
        clip_to_direction: Mat4,
        cells_to_clip: Mat4,
        from_cells: Mat4,
        ground_to_world: Mat4,
        to_light: Mat4,
        cascades: [Vec4; MOST_CASCADES],
        to_ball: Mat4,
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
        true_eye: Vec3,
        true_scale: f32,
        wall_light: Vec3,
        zoom: f32,
        up_light: Vec3,
        water_level: f32,
        clipmap_place: Vec4,
        clipmap_layout: Vec4,
        imagery_texels: IVec4,
        imagery_place: Vec4,
        world_end: f32,
        fine_end: f32,
        fine_eye: Vec2,
        scale_heights: Vec2,
        sun_radius: f32,
        floor_shade: f32,
        unmapped: f32,
        trees_end: f32,
        slant_bias: f32,
        eye_in_sun: f32,
        cloud_shade: f32,
        eye_in_water: f32,
        leaves_from: f32,
        floor_strength: f32,
        clipmap_centre: Vec4,
        stretch: Vec4,
        body_centre: Vec3,
        drop: f32,
        poles: [Vec4; 2],
        space_air: Vec3,
        aloft: f32,
        dip: f32,
        imagery_top: i32,
        imagery_turns: i32,
        stars: f32,
        contours: Vec4,
        cloud_layer: Vec4,
        floor_size: Vec4,
        to_floor: Mat4,
        side_light: Vec3,
        mirror_level: f32,
        cloud_light: Vec4,
        noise_shift: Vec2,
        focal_length: f32,
        invented_until: f32,
    }
}

impl FrameUniforms {
    /// With clip space moved.
    pub fn shifted(&self, shift: Mat4) -> Self {
        Self {
            to_clip: shift * self.to_clip,
            cells_to_clip: shift * self.cells_to_clip,
            clip_to_direction: self.clip_to_direction * shift.inverse(),
            ..*self
        }
    }
}

/// Distances from the eye, in metres.
#[derive(Clone, Copy, Default)]
pub struct Bands {
    /// Where the near band ends, and where the finest textures have faded.
    pub near_end: f32,
    pub fine_end: f32,
}

impl Bands {
    pub fn new(
        scenery: &Scenery,
        ground: &Ground,
        eye: &Eye,
        options: &RenderOptions,
        has_casters: bool,
    ) -> Self {
        // The distance at which one true-scale metre spans a pixel.
        let metre = scenery.scale * eye.view.focal_length;
        let smallest_chunk = LEAF_CELLS as f32 * ground.cell.max_element() as f32;
        let (near_end, fine_end) = match scenery.baked {
            // Beyond its width, the smallest chunk's largest square is fine enough by itself.
            Some(_) => (0.1 * metre, smallest_chunk.clamp(0.4 * metre, 1.5 * metre)),
            None => (2.5 * metre, 2.5 * metre),
        };
        // Baked terrain reads the shadow map only in its near band.
        let casts_on_near = has_casters && scenery.baked.is_some();
        let near_end = near_end.max(f32::from(casts_on_near) * scenery.shadow_map.reach(0));
        Self {
            near_end: if options.has(Feature::FarShading) { near_end } else { f32::INFINITY },
            fine_end,
        }
    }
}

impl Shot<'_> {
    pub fn uniforms(&self) -> FrameUniforms {
        let view = self.on_body(self.view_uniforms());
        self.scenery.map_or(view, |scenery| self.with_scenery(view, scenery))
    }

    /// Those that any look needs.
    fn view_uniforms(&self) -> FrameUniforms {
        let (eye, ground, bend) = (self.eye, &self.geometry.ground, self.eye.frame.bend());
        let imagery =
            self.geometry.imagery.as_ref().map(|it| it.uniforms(ground, eye.view.eye.xz()));
        let (imagery_texels, imagery_place, imagery_top) = imagery.unwrap_or_default();
        FrameUniforms {
            to_clip: eye.relative_to_clip,
            cells_to_clip: eye.cells_to_clip(),
            from_cells: eye.from_cells,
            ground_to_world: Mat4::from_mat3(eye.ground_to_world),
            to_sun: self.to_sun,
            sun_in_ground: eye.in_ground(self.to_sun),
            stretch: bend.stretch.to_cols_array().into(),
            drop: bend.drop,
            imagery_texels,
            imagery_place,
            imagery_top,
            imagery_turns: ground.turn.is_some().into(),
            ..Zeroable::zeroed()
        }
    }

    fn on_body(&self, view: FrameUniforms) -> FrameUniforms {
        let (frame, ground) = (&self.eye.frame, &self.geometry.ground);
        let Some((tangent, chart)) = frame.tangent().zip(ground.terrain.curve()) else {
            return view;
        };
        let pole = |side| {
            ground.pole(side).map_or(Vec4::ZERO, |(foot, height)| {
                tangent.seen_foot(foot).as_vec3().extend(height)
            })
        };
        let to_ball = DMat3::from_diagonal(tangent.radius() / chart.body.radii / 1000.0);
        let level = tangent.seeming_radius() / (tangent.seeming_radius() + tangent.height.max(0.0));
        FrameUniforms {
            to_ball: Mat4::from_mat3_translation(
                (to_ball * tangent.to_view.transpose()).as_mat3(),
                (to_ball * tangent.eye_on_body()).as_vec3(),
            ),
            body_centre: tangent.centre.as_vec3(),
            poles: [Side::North, Side::South].map(pole),
            aloft: atmosphere::aloft(ground, frame),
            dip: ((1.0 - level * level).sqrt() as f32).min(DEEPEST_DIP),
            ..view
        }
    }

    /// `sea` is in ground space.
    fn is_under_water(&self, sea: f32) -> bool {
        let (ground, eye) = (&self.geometry.ground, self.eye);
        let is_in_lake = || {
            let pages = self.geometry.chunks.selection().map(|selection| &selection.pages);
            let place = self.scene.camera.position;
            // Asking the terrain itself is costly.
            pages.is_some_and(|pages| pages.may_be_under_water(eye.view.eye))
                && ground
                    .terrain
                    .clone()
                    .placed(self.geometry.placement)
                    .water_at(place.x, place.z, f32::MIN)
                    .is_some_and(|it| it > place.y)
        };
        eye.view.eye.y <= sea.into() && ground.clamp(eye.cell) == eye.cell || is_in_lake()
    }

    fn with_scenery(&self, view: FrameUniforms, scenery: &Scenery) -> FrameUniforms {
        let (scene, eye) = (self.scene, self.eye);
        let (ground, atmosphere) = (&*self.geometry.ground, &scenery.lighting.atmosphere);
        let scale = scenery.scale;
        let strength = |feature| f32::from(self.options.has(feature));
        let true_eye = eye.view.eye / f64::from(scale);
        let wrapped_eye = true_eye.rem_euclid(DVec3::splat(TEXTURE_PERIOD)).with_y(true_eye.y);
        let (clipmap_place, clipmap_layout) = scenery.clipmap.uniforms(eye);
        let (above, below) = atmosphere.ambient;
        let overview = overview(ground, eye, scale);
        let has_air = !self.options.cover.is_airless(&ground.terrain);
        let (air, floor) =
            (strength(Feature::Haze) * f32::from(has_air), Floor::under(ground, eye));
        let Climates { frost, snow, .. } = scenery.landscape.climates;
        let haze = air / 1000.0 / (1.0 + 1.5 * overview);
        let water_level = self.geometry.water_level(self.options);
        // Trees thin out by the source's own metres, which a placement may stretch.
        let stretch = (ground.cell / ground.terrain.source().cell_size()).min_element() as f32;
        let trees = scenery.props.iter().find(|props| props.layer == Layer::Trees);
        let trees_end = trees.map_or(NO_DISTANCE, |trees| trees.reach());
        let measured_cell = ground.terrain.without_relief().source().cell_size().max_element()
            as f32
            / scenery.landscape.scale;
        let world_end = VIEW_CELLS * ground.cell.min_element();
        FrameUniforms {
            clip_to_direction: eye.relative_to_clip.inverse(),
            to_light: scenery.shadow_map.to_light,
            cascades: scenery.shadow_map.cascades,
            stars: atmosphere.stars,
            side_light: atmosphere.side_light.clamp(-0.6 * below, 1.2 * below),
            mirror_level: self.geometry.mirror_level(self.options).unwrap_or(0.0),
            cloud_light: atmosphere.cloud_light.extend(0.0),
            noise_shift: (Vec2::new(0.618_034, 0.414_213_6) * self.take.phase as f32).fract(),
            focal_length: eye.view.focal_length,
            seconds: (scene.seconds % CLOCK_PERIOD) as f32,

            shadow_texel: f32::from(self.has_casters) * scenery.shadow_map.texel(),
            sun_light: atmosphere.sun_light,
            least_sun: 1.0 - strength(Feature::Shadows),
            sky_light: atmosphere.sky_light,
            hollow_strength: strength(Feature::SkyLight),
            air: atmosphere::RAYLEIGH * haze,
            dust: atmosphere::MIE * haze,
            true_eye: wrapped_eye.as_vec3(),
            true_scale: scale.recip(),
            wall_light: (above + below) / 2.0,
            zoom: eye.view.zoom(),
            up_light: (above - below) / 2.0,
            water_level: water_level.unwrap_or(0.0),
            clipmap_place,
            clipmap_layout,

            world_end: if ground.last.is_some() { 1e30 } else { world_end as f32 },
            fine_end: self.bands.fine_end,
            fine_eye: true_eye.xz().rem_euclid(DVec2::splat(FINE_PERIOD)).as_vec2(),
            scale_heights: Vec2::new(atmosphere::RAYLEIGH_HEIGHT, atmosphere::MIE_HEIGHT) * 1000.0,
            sun_radius: sky::SUN_RADIUS,
            contours: Vec4::from((frost.0, snow.0))
                * Vec4::new(Zone::WARMEST, 1.0, Zone::WARMEST, 1.0)
                * ground.height_scale,
            cloud_layer: Vec4::new(
                self.cloud_base(scenery) - true_eye.y as f32,
                1.0 - overview,
                clouds::DROP,
                0.0,
            ),
            floor_strength: floor.as_ref().map_or(0.0, |_| overview * f32::from(has_air)),
            floor_shade: floor.as_ref().map_or(0.0, |floor| floor.shade),
            floor_size: floor.as_ref().map_or(Vec4::ONE, |floor| floor.size.extend(0.0)),
            to_floor: floor.map_or(Mat4::IDENTITY, |floor| floor.from_world),
            unmapped: (measured_cell / COARSE_CELL).min(1.0),
            invented_until: if ground.terrain.has_relief() {
                INVENTED_CELLS * measured_cell
            } else {
                NO_DISTANCE
            },
            trees_end: trees_end * scenery.landscape.scale * stretch,
            slant_bias: if scenery.lighting.filter == Filter::Anisotropic { 0.0 } else { 0.6 },
            eye_in_sun: scenery.eye_in_sun,
            cloud_shade: 0.8 * strength(Feature::Shadows) * (1.0 - overview),
            eye_in_water: water_level.is_some_and(|sea| self.is_under_water(sea)).into(),
            leaves_from: scene.leaves_from.max(NO_DISTANCE),
            space_air: atmosphere::RAYLEIGH * air * SPACE_CLARITY,
            clipmap_centre: scenery.clipmap.centre.extend(0.0),
            ..view
        }
    }
}

/// From 0 to 1: how far the eye has drawn back, up or off the map. A map that is seen whole should be
/// seen clearly, so haze thins and clouds stop shading it.
fn overview(ground: &Ground, eye: &Eye, scale: f32) -> f32 {
    let off_map = ground.terrain.source().data_bounds().map_or(0.0, |bounds| {
        let [first, last] = <[UVec2; 2]>::from(bounds).map(|cell| cell.as_dvec2() * ground.cell);
        let place = eye.view.eye.xz();
        place.distance(place.clamp(first, last))
            / (0.15 * (last - first).max(ground.cell).max_element())
    });
    let aloft = (eye.view.eye.y as f32 / scale - 6000.0) / 12_000.0;
    aloft.max(off_map as f32).clamp(0.0, 1.0)
}
