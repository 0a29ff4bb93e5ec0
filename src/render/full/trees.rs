//! Trees and rocks, drawn as instances of three meshes each, from fine to coarse.

use std::f32::consts::TAU;

use glam::{DAffine3, Mat4, Quat, Vec3};

use super::lit_models::ModelPipelines;
use super::shadow_map::ShadowMap;
use crate::gpu::{Gpu, Pass, Result};
use crate::heights::{Landscape, Prop, PropKind};
use crate::render::Quality;
use crate::render::chunks::Eye;
use crate::render::models::{ModelInstance, ShapeBuffers};
use crate::render::shapes::{self, ShapeMesh};
use crate::terrain::{Frustum, Plots, Thinning, WorkerPanic};

const DETAILS: usize = 3;
const COARSEST: usize = DETAILS - 1;
/// In the order of `PropKind`.
const KINDS: [fn(usize) -> ShapeMesh; 3] = [shapes::conifer, shapes::broadleaf, shapes::boulder];

/// By detail and by kind.
type Instances = [[Vec<ModelInstance>; KINDS.len()]; DETAILS];

pub struct Trees {
    plots: Plots,
    thinning: Thinning,
    /// Where the second and third meshes take over, in heights of the thing seen.
    coarser_from: [f32; COARSEST],
    /// By detail and by kind.
    meshes: Vec<Vec<ShapeBuffers>>,
    /// This frame's: those in view, those in the water, and those on the shadow map. The last two
    /// take the next coarser mesh, which ripples and soft shadows hide.
    seen: Instances,
    reflected: Instances,
    casters: Instances,
}

impl Trees {
    pub fn new(gpu: &Gpu, landscape: &Landscape, quality: Quality) -> Result<Self> {
        let upload =
            |detail| KINDS.iter().map(|kind| ShapeBuffers::new(gpu, &kind(detail))).collect();
        let (coarser_from, thinning) = match quality {
            Quality::Fast => ([1.0, 10.0], Thinning { from: 24.0, until: 64.0 }),
            Quality::High => ([10.0, 60.0], Thinning { from: 90.0, until: 190.0 }),
        };
        Ok(Self {
            plots: Plots::new(landscape, thinning),
            thinning,
            coarser_from,
            meshes: (0..DETAILS).map(upload).collect::<Result<_>>()?,
            seen: Default::default(),
            reflected: Default::default(),
            casters: Default::default(),
        })
    }

    /// Where the last tall tree is gone, in life-size metres.
    pub fn reach(&self) -> f32 {
        self.thinning.until * Prop::TALLEST
    }

    pub fn is_streaming(&self) -> bool {
        self.plots.is_streaming()
    }

    pub fn casts_shadows(&self) -> bool {
        self.casters.iter().flatten().any(|instances| !instances.is_empty())
    }

    /// `to_world` places the terrain's source, and `mirror` is the height there of water that reflects.
    pub fn update(
        &mut self,
        eye: &Eye,
        to_world: DAffine3,
        shadow_map: &ShadowMap,
        mirror: Option<f32>,
        wait: bool,
    ) -> Result<(), WorkerPanic> {
        let turn = to_world.matrix3.as_mat3();
        let (size, upright) = (
            turn.determinant().abs().cbrt(),
            Quat::from_rotation_arc(Vec3::Y, turn.y_axis.normalize()),
        );
        let frustum = Frustum::of(eye.relative_to_clip * Mat4::from_mat3(turn));
        let may_cast = |low: Vec3, high: Vec3| {
            Vec3::ZERO.clamp(low, high).length() * size < 2.0 * shadow_map.radius
        };
        let from = to_world.inverse().transform_point3(eye.position);
        let may_reflect = |low, high| {
            mirror.is_some_and(|level| frustum.may_see_reflected(low, high, level - from.y as f32))
        };

        let lists = [&mut self.seen, &mut self.reflected, &mut self.casters];
        lists.into_iter().flatten().flatten().for_each(Vec::clear);
        self.plots.visit(
            from,
            wait,
            |low, high| frustum.may_see(low, high) || may_reflect(low, high) || may_cast(low, high),
            |prop, place, grown| {
                let centre = turn * place;
                let (low, high) = (place - prop.height, place + prop.height);
                let (is_seen, reflects) = (frustum.may_see(low, high), may_reflect(low, high));
                let casts = may_cast(place, place) && shadow_map.covers(centre, prop.height * size);
                if is_seen || reflects || casts {
                    let instance = instance(prop, centre, upright, grown * size);
                    let detail = self
                        .coarser_from
                        .iter()
                        .filter(|&&from| place.length() > from * prop.height)
                        .count();
                    let (kind, coarser) = (prop.kind as usize, (detail + 1).min(COARSEST));
                    self.seen[detail][kind].extend(is_seen.then_some(instance));
                    self.reflected[coarser][kind].extend(reflects.then_some(instance));
                    self.casters[coarser][kind].extend(casts.then_some(instance));
                }
            },
        )?;
        // Nearest first, so that the depth test spares most of the leaves behind them.
        for instances in self.seen[..COARSEST].iter_mut().flatten() {
            instances.sort_unstable_by_key(|instance| instance.centre.length_squared().to_bits());
        }
        Ok(())
    }

    pub fn draw(&self, pass: &mut Pass, pipelines: &ModelPipelines) -> Result<()> {
        self.draw_all(pass, pipelines, &self.seen)
    }

    pub fn draw_reflected(&self, pass: &mut Pass, pipelines: &ModelPipelines) -> Result<()> {
        self.draw_all(pass, pipelines, &self.reflected)
    }

    pub fn draw_casters(&self, pass: &mut Pass, pipelines: &ModelPipelines) -> Result<()> {
        self.draw_all(pass, pipelines, &self.casters)
    }

    fn draw_all(
        &self,
        pass: &mut Pass,
        pipelines: &ModelPipelines,
        instances: &Instances,
    ) -> Result<()> {
        for (detail, instances) in instances.iter().enumerate() {
            for (kind, (mesh, instances)) in self.meshes[detail].iter().zip(instances).enumerate() {
                let is_solid = detail == COARSEST && kind != PropKind::Broadleaf as usize;
                pass.pipeline(if is_solid { &pipelines.solid } else { &pipelines.cut_out })?;
                mesh.draw(pass, instances)?;
            }
        }
        Ok(())
    }
}

fn instance(prop: &Prop, centre: Vec3, upright: Quat, scale: f32) -> ModelInstance {
    let [_, bearing, shade, girth] = prop.traits;
    let width = 0.95 + 0.4 * girth;
    let tint = match prop.kind {
        PropKind::Boulder => Vec3::splat(0.8 + 0.2 * shade),
        // Most are a deep green, and a few turn toward yellow.
        _ => Vec3::new(0.66 + 0.34 * shade * shade, 0.76 + 0.2 * shade, 0.72 + 0.26 * girth),
    };
    ModelInstance {
        centre,
        rotation: (upright * Quat::from_rotation_y(bearing * TAU)).to_array(),
        half_size: Vec3::new(width, 1.0, width) * prop.height * scale,
        tint: (tint.extend(1.0) * 255.0).as_u8vec4().to_array(),
    }
}
