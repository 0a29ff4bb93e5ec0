//! Trees and rocks, drawn as instances of three meshes each, from fine to coarse.

use std::f32::consts::TAU;

use glam::{DAffine3, Mat4, Quat, Vec3};

use super::shadow_map::ShadowMap;
use crate::gpu::{Gpu, Pass, Result};
use crate::heights::{Landscape, Prop, PropKind};
use crate::render::chunks::Eye;
use crate::render::models::{ModelInstance, ShapeBuffers};
use crate::render::{Quality, shapes};
use crate::terrain::{Frustum, Plots, Thinning, WorkerPanic};

const DETAILS: usize = 3;

pub struct Trees {
    plots: Plots,
    /// Where the second and third meshes take over, in heights of the thing seen.
    coarser_from: [f32; DETAILS - 1],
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
        let (coarser_from, thinning) = match quality {
            Quality::Fast => ([6.0, 20.0], Thinning { from: 26.0, until: 70.0 }),
            Quality::High => ([15.0, 45.0], Thinning { from: 80.0, until: 170.0 }),
        };
        let (seen, casters) = (vec![Vec::new(); meshes.len()], vec![Vec::new(); meshes.len()]);
        Ok(Self { plots: Plots::new(landscape, thinning), coarser_from, meshes, seen, casters })
    }

    pub fn is_streaming(&self) -> bool {
        self.plots.is_streaming()
    }

    pub fn casts_shadows(&self) -> bool {
        self.casters.iter().any(|instances| !instances.is_empty())
    }

    /// `to_world` places the terrain's source.
    pub fn update(
        &mut self,
        eye: &Eye,
        to_world: DAffine3,
        shadow_map: &ShadowMap,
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

        self.seen.iter_mut().chain(&mut self.casters).for_each(Vec::clear);
        let from = to_world.inverse().transform_point3(eye.position);
        self.plots.visit(
            from,
            wait,
            |low, high| frustum.may_see(low, high) || may_cast(low, high),
            |prop, place, grown| {
                let centre = turn * place;
                let is_seen = frustum.may_see(place - prop.height, place + prop.height);
                let casts = may_cast(place, place) && shadow_map.covers(centre, prop.height * size);
                if is_seen || casts {
                    let instance = instance(prop, centre, upright, grown * size);
                    let detail = self
                        .coarser_from
                        .iter()
                        .filter(|&&from| place.length() > from * prop.height)
                        .count();
                    let mesh =
                        |detail: usize| prop.kind as usize * DETAILS + detail.min(DETAILS - 1);
                    self.seen[mesh(detail)].extend(is_seen.then_some(instance));
                    self.casters[mesh(detail + 1)].extend(casts.then_some(instance));
                }
            },
        )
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

fn instance(prop: &Prop, centre: Vec3, upright: Quat, scale: f32) -> ModelInstance {
    let [_, bearing, shade, girth] = prop.traits;
    let width = 0.95 + 0.4 * girth;
    let tint = match prop.kind {
        PropKind::Boulder => Vec3::splat(0.8 + 0.2 * shade),
        _ => Vec3::new(0.72 + 0.28 * shade, 0.8 + 0.2 * shade, 0.7 + 0.2 * girth),
    };
    ModelInstance {
        centre,
        rotation: (upright * Quat::from_rotation_y(bearing * TAU)).to_array(),
        half_size: Vec3::new(width, 1.0, width) * prop.height * scale,
        tint: (tint.extend(1.0) * 255.0).as_u8vec4().to_array(),
    }
}
