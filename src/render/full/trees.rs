//! Trees and rocks: made in plots as the eye comes near, and drawn as instances.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec2, I64Vec2, Quat, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::shadow_map::ShadowMap;
use crate::gpu::{Gpu, Pass, Result};
use crate::heights::{Landscape, Prop, PropKind};
use crate::render::chunks::Eye;
use crate::render::models::{ModelInstance, ShapeBuffers};
use crate::render::{Quality, shapes};
use crate::terrain::{Frustum, WorkerPanic, Workers};

/// In life-size metres.
const PLOT_SIDE: f64 = 160.0;
/// Plots being made at once in a window.
const STREAMING_PLOTS: usize = 16;
const DETAILS: usize = 3;

/// Distances are in heights of the thing seen, so that rocks go sooner than trees.
struct Ranges {
    /// Where the second and third meshes take over.
    coarser: [f32; 2],
    /// Where thinning starts, and where the last is gone.
    all: f32,
    none: f32,
}

/// A prop, relative to its plot's corner, and the distance at which it is gone.
struct Planted {
    base: Vec3,
    height: f32,
    range: f32,
    mesh: usize,
    instance: ModelInstance,
}

#[derive(Default)]
struct Plot {
    /// The furthest seen first.
    planted: Vec<Planted>,
    heights: (f32, f32),
}

pub struct Trees {
    landscape: Landscape,
    ranges: &'static Ranges,
    /// `None` while it is being made.
    plots: FxHashMap<I64Vec2, Option<Plot>>,
    workers: Workers<(I64Vec2, Plot)>,
    meshes: Vec<ShapeBuffers>,
    /// This frame's instances of each mesh: those in view, and those on the shadow map.
    seen: Vec<Vec<ModelInstance>>,
    casters: Vec<Vec<ModelInstance>>,
}

impl Trees {
    pub fn new(gpu: &Gpu, landscape: &Landscape, quality: Quality) -> Result<Self> {
        let kinds = [shapes::conifer, shapes::broadleaf, shapes::boulder];
        let meshes = kinds
            .iter()
            .flat_map(|kind| (0..DETAILS).map(|detail| ShapeBuffers::new(gpu, &kind(detail))));
        let meshes: Vec<_> = meshes.collect::<Result<_>>()?;
        Ok(Self {
            landscape: landscape.clone(),
            ranges: match quality {
                Quality::Fast => &Ranges { coarser: [6.0, 20.0], all: 26.0, none: 70.0 },
                Quality::High => &Ranges { coarser: [15.0, 45.0], all: 80.0, none: 170.0 },
            },
            plots: FxHashMap::default(),
            workers: Workers::new(),
            seen: vec![Vec::new(); meshes.len()],
            casters: vec![Vec::new(); meshes.len()],
            meshes,
        })
    }

    pub fn is_streaming(&self) -> bool {
        self.workers.busy() > 0
    }

    pub fn casts_shadows(&self) -> bool {
        self.casters.iter().any(|instances| !instances.is_empty())
    }

    /// `to_world` places the source. `altitude` is the eye's distance from the nearest ground.
    pub fn update(
        &mut self,
        eye: &Eye,
        to_world: DAffine3,
        altitude: f32,
        shadow_map: &ShadowMap,
        wait: bool,
    ) -> Result<(), WorkerPanic> {
        let side = PLOT_SIDE * f64::from(self.landscape.scale);
        let from = to_world.inverse().transform_point3(eye.position);
        let furthest = self.ranges.none * Prop::TALLEST * self.landscape.scale;
        let reach = f64::from(furthest * furthest - altitude * altitude).max(0.0).sqrt();
        let distance = |plot: I64Vec2| {
            from.xz()
                .distance(from.xz().clamp(plot.as_dvec2() * side, (plot + 1).as_dvec2() * side))
        };
        self.plots.retain(|&plot, _| distance(plot) < f64::from(furthest) + 2.0 * side);

        let turn = to_world.matrix3.as_mat3();
        let frustum = Frustum::of(eye.relative_to_clip * glam::Mat4::from_mat3(turn));
        let corner = |plot: I64Vec2| ((plot.as_dvec2() * side).extend(0.0).xzy() - from).as_vec3();
        let is_wanted = |plot: I64Vec2, (low, high): (f32, f32)| {
            let margin = Vec2::splat(Prop::TALLEST * self.landscape.scale);
            let (near, far) =
                ((-margin).extend(low).xzy(), (margin + side as f32).extend(high).xzy());
            frustum.may_see(corner(plot) + near, corner(plot) + far)
                || distance(plot) < f64::from(shadow_map.centre.length() + shadow_map.radius) / 2.0
        };
        let [first, last] =
            [-reach, reach].map(|way| ((from.xz() + way) / side).floor().as_i64vec2());
        let all_heights = self.landscape.heights();
        let mut wanted: Vec<_> = (first.y..=last.y)
            .flat_map(|row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)))
            .filter(|&plot| distance(plot) < reach)
            .filter(|&plot| {
                is_wanted(
                    plot,
                    self.plots
                        .get(&plot)
                        .and_then(Option::as_ref)
                        .map_or(all_heights, |plot| plot.heights),
                )
            })
            .collect();
        wanted.sort_by_cached_key(|&plot| distance(plot).to_bits());
        self.grow(&wanted, side, wait)?;

        self.seen.iter_mut().chain(&mut self.casters).for_each(Vec::clear);
        let (size, rotation, _) = to_world.to_scale_rotation_translation();
        let (size, rotation) = (size.abs().element_product().cbrt() as f32, rotation.as_quat());
        let rotation = if turn.determinant() < 0.0 {
            Quat::from_rotation_arc(Vec3::Y, turn.y_axis.normalize())
        } else {
            rotation
        };
        for key in wanted {
            let Some(Some(plot)) = self.plots.get(&key) else { continue };
            let (corner, nearest) = (corner(key), distance(key) as f32);
            for planted in plot.planted.iter().take_while(|planted| planted.range > nearest) {
                let place = corner + planted.base;
                let away = place.length();
                // It grows out of the ground while it is a few pixels tall, and so never pops.
                let grown = ((1.0 - away / planted.range) * 5.0).min(1.0);
                if grown > 0.0 {
                    let instance = ModelInstance {
                        centre: turn * place,
                        rotation: (rotation * Quat::from_array(planted.instance.rotation))
                            .to_array(),
                        half_size: planted.instance.half_size * (grown * size),
                        ..planted.instance
                    };
                    let detail = self
                        .ranges
                        .coarser
                        .iter()
                        .filter(|&&from| away > from * planted.height)
                        .count();
                    if frustum.may_see(place - planted.height, place + planted.height) {
                        self.seen[planted.mesh + detail].push(instance);
                    }
                    if shadow_map.covers(instance.centre, planted.height)
                        && away < 2.0 * shadow_map.radius
                    {
                        self.casters[planted.mesh + (detail + 1).min(DETAILS - 1)].push(instance);
                    }
                }
            }
        }
        Ok(())
    }

    fn grow(&mut self, wanted: &[I64Vec2], side: f64, wait: bool) -> Result<(), WorkerPanic> {
        for &key in wanted {
            if !self.plots.contains_key(&key) && (wait || self.workers.busy() < STREAMING_PLOTS) {
                self.plots.insert(key, None);
                let (landscape, ranges) = (self.landscape.clone(), self.ranges);
                self.workers.start(move || {
                    (key, Plot::new(&landscape, ranges, key.as_dvec2() * side, side))
                });
            }
        }
        while let Some((key, plot)) = self.workers.collect(wait)? {
            self.plots.insert(key, Some(plot));
        }
        Ok(())
    }

    /// Draws them with the pipeline that is set.
    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        self.meshes
            .iter()
            .zip(&self.seen)
            .try_for_each(|(mesh, instances)| mesh.draw(pass, instances))
    }

    pub fn draw_casters(&self, pass: &mut Pass) -> Result<()> {
        self.meshes
            .iter()
            .zip(&self.casters)
            .try_for_each(|(mesh, instances)| mesh.draw(pass, instances))
    }
}

impl Plot {
    fn new(landscape: &Landscape, ranges: &Ranges, corner: DVec2, side: f64) -> Self {
        let plant = |prop: Prop| {
            let [rank, bearing, shade, girth] = prop.traits;
            let width = prop.height * (0.95 + 0.4 * girth);
            let tint = match prop.kind {
                PropKind::Boulder => Vec3::splat(0.8 + 0.2 * shade),
                _ => Vec3::new(0.72 + 0.28 * shade, 0.8 + 0.2 * shade, 0.7 + 0.2 * girth),
            };
            Planted {
                base: (prop.base - corner.extend(0.0).xzy()).as_vec3(),
                height: prop.height,
                // Their number on the screen then stays level as they thin out.
                range: prop.height
                    * (ranges.all / rank.sqrt()).min(ranges.none * (1.0 - rank)).max(ranges.all),
                mesh: prop.kind as usize * DETAILS,
                instance: ModelInstance {
                    centre: Vec3::ZERO,
                    rotation: Quat::from_rotation_y(bearing * TAU).to_array(),
                    half_size: Vec3::new(width, prop.height, width),
                    tint: (tint.extend(1.0) * 255.0).as_u8vec4().to_array(),
                },
            }
        };
        let mut planted: Vec<_> =
            landscape.props(corner, corner + side).into_iter().map(plant).collect();
        planted.sort_by(|a, b| b.range.total_cmp(&a.range));
        let bases = || planted.iter().map(|planted| planted.base.y);
        let heights = bases().reduce(f32::min).zip(bases().reduce(f32::max));
        let heights =
            heights.map_or((0.0, 0.0), |(low, high)| (low, high + Prop::TALLEST * landscape.scale));
        Self { planted, heights }
    }
}
