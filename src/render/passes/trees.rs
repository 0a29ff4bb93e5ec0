//! Trees and rocks, drawn as instances of three meshes each, from fine to coarse. The CPU lists the
//! plots that may show, and `trees.comp` does all that there is to do for each prop.

use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::compaction::{Compaction, LANES, Phase, Placer};
use super::cull::CullView;
use super::model_pipelines::ModelPipelines;
use super::models::{ModelInstance, upload};
use crate::gpu::{Binding, ComputePass, Gpu, Pass, Result};
use crate::landscape::plots::MOST_PROPS;
use crate::landscape::{Prop, PropKind};
use crate::render::Quality;
use crate::render::caches::props::{Candidate, Props};
use crate::render::frame::Shot;
use crate::render::shapes::{self, ShapeMesh};

/// In the order of `PropKind`. Each takes a level of detail.
const KINDS: [fn(usize) -> ShapeMesh; 3] = [shapes::conifer, shapes::broadleaf, shapes::boulder];
const COARSEST: usize = 2;
/// Those in view are drawn in rings, the nearest first, so that the depth test spares most leaves.
const RINGS: usize = 5;

crate::block! {
    /// `shaders/trees.comp` says what the members of these two are.
    struct PropRun {
        corner: Vec2,
        first: u32,
        count: u32,
    }
}

crate::block! {
    pub struct TreesPush {
        to_world: Mat4,
        upright: Quat,
        ring_ends: Vec4,
        eye: Vec3,
        size: f32,
        finest_until: f32,
        unused: [f32; 3],
    }
}

/// A bin for each kind.
#[derive(Clone, Copy)]
struct Row {
    from: CullView,
    lod: usize,
    /// Nothing in it is further off than this many of its own heights.
    until: f32,
}

pub struct Trees {
    bins: Compaction<PropRun, ModelInstance>,
    rows: [Row; RINGS + 4],
    /// The survey that is loaded, and its eye.
    survey: (u64, DVec3),
}

impl Trees {
    pub fn new(gpu: &Gpu, props: &Props, quality: Quality) -> Result<Self> {
        let rings: [_; RINGS] = match quality {
            Quality::Fast => [(0, 1.0), (1, 2.5), (1, 5.0), (1, 10.0), (2, f32::INFINITY)],
            Quality::High => [(0, 4.0), (0, 10.0), (1, 25.0), (1, 60.0), (2, f32::INFINITY)],
        };
        let finest_until =
            rings.iter().rfind(|(lod, _)| *lod == 0).map_or(0.0, |(_, until)| *until);
        // Ripples and soft shadows hide that the water and the sun get the next coarser mesh.
        let coarser = [(1, finest_until), (COARSEST, f32::INFINITY)];
        let rows = std::array::from_fn(|row| {
            let (from, (lod, until)) = match row.checked_sub(RINGS) {
                None => (CullView::Eye, rings[row]),
                Some(other) => ([CullView::Water, CullView::Sun][other / 2], coarser[other % 2]),
            };
            Row { from, lod, until }
        });
        let lods: Vec<Vec<_>> = (0..=COARSEST)
            .map(|lod| KINDS.iter().map(|kind| upload(gpu, &kind(lod))).collect())
            .collect::<Result<_>>()?;
        let placer = Placer {
            name: "trees",
            shader: spirv!("trees.comp"),
            specialization: vec![
                ("KINDS", (KINDS.len() as u32).into()),
                ("RINGS", (RINGS as u32).into()),
                ("BOULDER", (PropKind::Boulder as u32).into()),
            ],
            bindings: vec![("Props", Binding::storage(&props.buffer))],
            usual_candidates: 1 << 12,
            usual_instances: if quality == Quality::High { 1 << 19 } else { 1 << 16 },
        };
        let meshes = rows.iter().flat_map(|row: &Row| lods[row.lod].clone()).collect();
        Ok(Self { bins: Compaction::new(gpu, placer, meshes)?, rows, survey: (0, DVec3::ZERO) })
    }

    /// `scale` is the source's metres to one true-scale metre.
    pub fn update(&mut self, props: &Props, scale: f32) -> Result<()> {
        if self.survey.0 == props.surveys {
            return Ok(());
        }
        let (mut runs, mut bounds) = (Vec::new(), [[0; KINDS.len()]; RINGS + 4]);
        for Candidate { plot, views } in &props.candidates {
            let corner = (plot.corner - props.eye.xz()).as_vec2();
            runs.extend((0..plot.in_range).step_by(LANES as usize).map(|done| PropRun {
                corner,
                first: plot.slot * MOST_PROPS as u32 + done,
                count: LANES.min(plot.in_range - done),
            }));
            let (heights, counts) = (plot.distance / (Prop::TALLEST * scale), plot.counts);
            for (row, bounds) in self.rows.iter().zip(&mut bounds) {
                if views[row.from as usize] && heights <= row.until {
                    *bounds =
                        std::array::from_fn(|kind| bounds[kind] + counts[kind].min(plot.in_range));
                }
            }
        }
        self.bins.load(&runs, runs.len() as u32, bounds.as_flattened())?;
        self.survey = (props.surveys, props.eye);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    pub fn may_cast(&self) -> bool {
        self.bins_from(CullView::Sun).next().is_some()
    }

    pub fn cull(&self, pass: &mut ComputePass, phase: Phase, shot: &Shot) -> Result<()> {
        let placement = shot.geometry.placement;
        let turn = placement.to_world().matrix3.as_mat3();
        let eye = shot.eye.view.eye / placement.scale.abs() - self.survey.1.with_y(0.0);
        let push = TreesPush {
            to_world: Mat4::from_mat3(turn),
            upright: Quat::from_rotation_arc(Vec3::Y, turn.y_axis.normalize()),
            ring_ends: Vec4::from(std::array::from_fn(|ring| self.rows[ring].until)),
            eye: eye.as_vec3(),
            size: turn.determinant().abs().cbrt(),
            finest_until: self.rows[RINGS].until,
            unused: [0.0; 3],
        };
        self.bins.dispatch(pass, phase, &push)
    }

    pub fn draw(&self, pass: &mut Pass, from: CullView, pipelines: &ModelPipelines) -> Result<()> {
        self.bins_from(from).try_for_each(|bin| {
            let (lod, kind) = (self.rows[bin / KINDS.len()].lod, bin % KINDS.len());
            let is_solid = lod == COARSEST && kind != PropKind::Broadleaf as usize;
            pass.pipeline(if is_solid { &pipelines.solid } else { &pipelines.cut_out })?;
            self.bins.draw(pass, bin)
        })
    }

    /// Those of a viewpoint's that may hold something.
    fn bins_from(&self, from: CullView) -> impl Iterator<Item = usize> {
        (0..self.rows.len() * KINDS.len()).filter(move |&bin| {
            self.rows[bin / KINDS.len()].from == from && self.bins.may_fill(bin)
        })
    }
}
