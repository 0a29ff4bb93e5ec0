//! One layer of plants and rocks, drawn as instances of meshes and of impostors. The CPU lists the plots that may
//! show, and `trees.comp` does all that there is to do for each prop. At high quality one level of detail
//! dissolves into the next: Giegl and Wimmer, "Unpopping" (2007), with a dither in place of their blend.

use glam::{DVec3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::compaction::{Compaction, LANES, Phase, Placer};
use super::cull::CullView;
use super::impostors::Impostors;
use super::model_pipelines::{ModelPipelines, Style};
use super::models::{ModelInstance, upload};
use super::tree_rows::{MOST_ROWS, Row, rows};
use crate::gpu::{Binding, ComputePass, Gpu, Pass, Result, UniformBuffer};
use crate::landscape::plots::MOST_PROPS;
use crate::landscape::{KINDS, Layer, Species};
use crate::render::Quality;
use crate::render::caches::props::{Candidate, Props};
use crate::render::frame::Shot;
use crate::render::shapes;

/// Two levels of detail overlap by this share of the distance, to each side. `plant.glsl` has it too.
const DISSOLVE: f32 = 0.15;
/// The rows' distances are for this focal length in pixels, and follow it between these factors.
const USUAL_FOCAL_LENGTH: f32 = 1300.0;
const REACHES: (f32, f32) = (0.3, 4.0);
/// Groves start to show at this many heights, and are so many times as wide as a tree.
const GROVES: (f32, f32) = (105.0, 1.7);

crate::block! {
    /// `shaders/trees.comp` says what the members of these three are.
    struct PropRun {
        corner: Vec2,
        first: u32,
        count: u32,
    }
}

crate::block! {
    pub struct TreeRows {
        rows: [Vec4; MOST_ROWS],
        kinds: [Vec4; KINDS],
    }
}

crate::block! {
    pub struct TreesPush {
        to_world: Mat4,
        upright: Quat,
        eye: Vec3,
        size: f32,
        reach: f32,
        shown_from: f32,
        widening: f32,
        unused: f32,
    }
}

struct Bin {
    row: Row,
    /// `None` for impostors, which are of every kind.
    kind: Option<usize>,
    style: Style,
}

pub struct Trees {
    pub layer: Layer,
    compaction: Compaction<PropRun, ModelInstance>,
    bins: Vec<Bin>,
    quality: Quality,
    /// The factor for the rows' distances.
    reach: f32,
    /// The survey that is loaded, and its eye.
    survey: (u64, DVec3),
}

impl Trees {
    pub fn new(gpu: &Gpu, props: &Props, quality: Quality) -> Result<Self> {
        let (rows, species, is_high) =
            (rows(props.layer, quality), props.layer.species(), quality == Quality::High);
        let (mut bins, mut meshes) = (Vec::<Bin>::new(), Vec::new());
        for &row in rows {
            let Some(detail) = row.detail else {
                bins.push(Bin { row, kind: None, style: Style::Impostor });
                meshes.push(Impostors::card(gpu)?);
                continue;
            };
            for (kind, &species) in species[..kinds(quality)].iter().enumerate() {
                let made = bins
                    .iter()
                    .position(|bin| (bin.row.detail, bin.kind) == (row.detail, Some(kind)));
                let make = if is_high { shapes::lifelike } else { shapes::simple };
                meshes.push(made.map_or_else(
                    || upload(gpu, &make(species, detail)),
                    |it| Ok(meshes[it].clone()),
                )?);
                let is_solid = detail == 2 && species != Species::Oak;
                bins.push(Bin {
                    row,
                    kind: Some(kind),
                    style: if is_solid { Style::Solid } else { Style::CutOut },
                });
            }
        }

        let radii = if is_high { Impostors::radii() } else { [0.0; KINDS] };
        let describe = |row: &Row| span(row, quality).extend(row.view.number() as f32).extend(0.0);
        let uniforms = TreeRows {
            rows: std::array::from_fn(|row| rows.get(row).map_or(Vec4::ZERO, describe)),
            kinds: std::array::from_fn(|kind| {
                Vec4::new(radii[kind], species[kind].is_lying().into(), 0.0, 0.0)
            }),
        };
        let mesh_rows = rows.iter().filter(|row| row.detail.is_some()).count();
        let placer = Placer {
            name: "trees",
            shader: spirv!("trees.comp"),
            specialization: [
                ("KINDS", kinds(quality)),
                ("ROWS", rows.len()),
                ("MESH_ROWS", mesh_rows),
            ]
            .map(|(name, count)| (name, (count as u32).into()))
            .into(),
            bindings: vec![
                ("Props", Binding::storage(&props.buffer)),
                ("TreeRows", Binding::uniforms(&UniformBuffer::new(gpu, &uniforms)?)),
            ],
            usual_candidates: 1 << 12,
            usual_instances: if is_high && props.layer == Layer::Trees { 1 << 20 } else { 1 << 17 },
        };
        let compaction = Compaction::new(gpu, placer, meshes)?;
        Ok(Self {
            layer: props.layer,
            compaction,
            bins,
            quality,
            reach: 1.0,
            survey: (0, DVec3::ZERO),
        })
    }

    /// `scale` is the source's metres to one true-scale metre.
    pub fn update(&mut self, props: &Props, scale: f32, focal_length: f32) -> Result<()> {
        let reach = match self.quality {
            Quality::High => (focal_length / USUAL_FOCAL_LENGTH).clamp(REACHES.0, REACHES.1),
            Quality::Fast => 1.0,
        };
        if (self.survey.0, self.reach) == (props.surveys, reach) {
            return Ok(());
        }
        let (mut runs, mut bounds) = (Vec::new(), vec![0; self.bins.len()]);
        let ends = Vec::from_iter(
            self.bins
                .iter()
                .map(|bin| span(&bin.row, self.quality).y * reach * self.layer.tallest() * scale),
        );
        for Candidate { plot, views } in &props.candidates {
            let corner = (plot.corner - props.eye.xz()).as_vec2();
            runs.extend((0..plot.in_range).step_by(LANES as usize).map(|done| PropRun {
                corner,
                first: plot.slot * MOST_PROPS as u32 + done,
                count: LANES.min(plot.in_range - done),
            }));
            for ((bin, bound), end) in self.bins.iter().zip(&mut bounds).zip(&ends) {
                if views[bin.row.view.number().min(2)] && plot.distance <= *end {
                    let of_kind =
                        |kind| plot.counts[kind..].iter().step_by(kinds(self.quality)).sum();
                    *bound += bin.kind.map_or(u32::MAX, of_kind).min(plot.in_range);
                }
            }
        }
        self.compaction.load(&runs, runs.len() as u32, &bounds)?;
        (self.survey, self.reach) = ((props.surveys, props.eye), reach);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.compaction.is_empty()
    }

    pub fn may_cast(&self) -> bool {
        self.filled().any(|(_, bin)| matches!(bin.row.view, CullView::Sun(_)))
    }

    pub fn cull(&self, pass: &mut ComputePass, phase: Phase, shot: &Shot) -> Result<()> {
        let placement = shot.geometry.placement;
        let turn = placement.to_world().matrix3.as_mat3();
        let eye = shot.eye.view.eye / placement.scale.abs() - self.survey.1.with_y(0.0);
        let (shown_from, widening) = if self.layer == Layer::Groves { GROVES } else { (0.0, 1.0) };
        let push = TreesPush {
            to_world: Mat4::from_mat3(turn),
            upright: Quat::from_rotation_arc(Vec3::Y, turn.y_axis.normalize()),
            eye: eye.as_vec3(),
            size: turn.determinant().abs().cbrt(),
            reach: self.reach,
            shown_from,
            widening,
            unused: 0.0,
        };
        self.compaction.dispatch(pass, phase, &push)
    }

    pub fn draw(&self, pass: &mut Pass, from: CullView, pipelines: &ModelPipelines) -> Result<()> {
        let mut set = None;
        self.filled().filter(|(_, bin)| bin.row.view == from).try_for_each(|(number, bin)| {
            let shown = Vec2::new(bin.row.from, bin.row.until) * self.reach;
            if set.replace((bin.style, shown)) != Some((bin.style, shown)) {
                pipelines.set(pass, bin.style, from, shown)?;
            }
            self.compaction.draw(pass, number)
        })
    }

    /// The bins that may hold something, with their numbers.
    fn filled(&self) -> impl Iterator<Item = (usize, &Bin)> {
        self.bins.iter().enumerate().filter(|(number, _)| self.compaction.may_fill(*number))
    }
}

fn kinds(quality: Quality) -> usize {
    if quality == Quality::High { KINDS } else { 3 }
}

/// A row's distances, with its overlaps.
fn span(row: &Row, quality: Quality) -> Vec2 {
    let overlap =
        if (quality, row.view) == (Quality::High, CullView::Eye) { DISSOLVE } else { 0.0 };
    Vec2::new(row.from * (1.0 - overlap), row.until * (1.0 + overlap))
}
