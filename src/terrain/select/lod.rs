//! How fine a node must be at its distance: when it splits, and which mesh it gets.

use glam::Vec3;

use super::Located;
use crate::terrain::Detail;
use crate::terrain::cache::{ENVELOPE, EVERY_SAMPLE, Lod};
use crate::terrain::ground::Ground;
use crate::terrain::mesh::Recipe;
use crate::terrain::node::{Node, PAGE_STEPS};
use crate::terrain::roughness::Roughness;
use crate::terrain::view::View;

/// The most pixels that one texel of lighting may span.
const PIXELS_PER_TEXEL: f32 = 2.0;
/// A node is split when it is nearer than this many of its sides. The upper end bounds the number
/// of pages in view on very large screens, and grows with the zoom, since a narrow view holds few.
const SPLIT_DISTANCES: (f32, f32) = (2.0, 7.0);
/// In a view 90 degrees wide, endless or streamed ground is never split further off than this many sides.
/// Otherwise a tiny pixel error would ask for billions of samples.
const FURTHEST_UNSURVEYED_SPLIT: f32 = 12.0;
/// A coarse page serves while it lies within this share of the tolerance of the true surface.
const PAGE_SHARE: f32 = 0.7;
/// Seen from above, all of a chunk is as near as its nearest point, so it gets less tolerance.
const OVERHEAD_SHARE: f32 = 0.88;
/// Tolerances are powers of two to this fineness. More means fewer triangles but more meshing.
const LODS_PER_DOUBLING: f32 = 2.0;
/// In cells. Below the first, only rounding is left to chase. The second keeps a LOD finite.
const TOLERANCES: (f32, f32) = (1.0 / 2048.0, 1e9);
/// A node may have a vertex for each square of this many tolerances that it covers in the picture...
const VERTEX_SPACING: f32 = 2.0;
/// ...and never fewer than for this share of its samples, which leaves room for a few far spires.
const LEAST_VERTEX_SHARE: f32 = 1.0 / 16.0;

pub struct LodRule {
    /// Metres of tolerance for each metre of distance.
    angle: f32,
    /// Metres for each cell of a node's side: it is near within the first, and may split within
    /// the second.
    near: f32,
    furthest_split: f32,
    /// The shorter side of a cell, in metres.
    cell: f32,
    zoom: f32,
    is_adaptive: bool,
    thinned: bool,
}

impl LodRule {
    pub fn new(ground: &Ground, view: &View, detail: &Detail) -> Self {
        let zoom = if detail.frustum_culling { view.zoom() } else { 1.0 };
        let near = (view.focal_length / (PAGE_STEPS as f32 * PIXELS_PER_TEXEL))
            .clamp(SPLIT_DISTANCES.0, SPLIT_DISTANCES.1 * zoom);
        // The nodes in view grow with the square of the reach, and shrink with the zoom.
        let [across, down] = [0, 1].map(|axis| view.to_clip.row(axis).truncate().length());
        let narrowness = if detail.frustum_culling { across.min(down).max(1.0) } else { 1.0 };
        let furthest_split = if ground.is_surveyed() {
            f32::INFINITY
        } else {
            FURTHEST_UNSURVEYED_SPLIT * narrowness.sqrt()
        };
        let longer_side = ground.cell.max_element() as f32;
        Self {
            angle: (detail.pixel_error / view.focal_length).min(1.0),
            near: near * longer_side,
            furthest_split: furthest_split * longer_side,
            cell: ground.cell.min_element() as f32,
            zoom,
            is_adaptive: detail.adaptive_meshes && detail.pixel_error > 0.0,
            thinned: detail.thinning,
        }
    }

    /// For a node whose nearest point is this far from the eye.
    pub fn tolerance_at(&self, offset: Vec3) -> f32 {
        self.angle * offset.with_y(offset.y * OVERHEAD_SHARE).length()
    }

    /// Whether a node's own lighting would look blurred.
    pub fn is_near(&self, at: &Located) -> bool {
        self.is_near_at(at.node, at.seeming_distance())
    }

    pub fn is_near_at(&self, node: Node, distance: f32) -> bool {
        distance < self.near * node.cells() as f32
    }

    pub fn is_page_too_coarse(&self, at: &Located) -> bool {
        at.page.error > at.tolerance * PAGE_SHARE
            && at.seeming_distance() < self.furthest_split * at.node.cells() as f32
    }

    /// What a node gets in place of a true mesh, if that would cost more than its pixels are worth.
    pub fn envelope(&self, at: &Located) -> Option<(Lod, Recipe)> {
        if !self.is_adaptive || at.page.roughness == Roughness::default() {
            return None;
        }
        // A long lens packs many nodes into each row of pixels, unless it looks down on them.
        let slope = Vec3::ZERO.clamp(at.low, at.high).y.abs() / at.distance;
        let foreshortening = slope.max(self.zoom.recip());
        let spacing = VERTEX_SPACING * at.tolerance / self.cell / foreshortening.sqrt();
        let (cells, step) = (at.node.cells() as f32, (1u64 << at.node.sample_level()) as f32);
        let allowed = (cells / spacing).powi(2).max((cells / step).powi(2) * LEAST_VERTEX_SHARE);

        // Meshing starts by going well within the tolerance.
        let on_page = at.page.roughness.samples_beyond(at.tolerance / self.cell / 2.0);
        let needed = on_page * (cells / at.page.node.cells() as f32).powi(2);
        (needed > allowed).then(|| {
            let power = (spacing / step).log2().round().clamp(0.0, 3.0) as i32;
            (ENVELOPE + power, Recipe::Envelope { spacing: 1 << power })
        })
    }

    pub fn recipe(&self, at: &Located) -> (Lod, Recipe) {
        if !self.is_adaptive {
            return (EVERY_SAMPLE, Recipe::Regular { spacing: 1 });
        }
        // A mesh gains nothing by being truer to its page than the page is to the ground.
        let wanted =
            (at.tolerance.max(at.page.error) / self.cell).clamp(TOLERANCES.0, TOLERANCES.1);
        let lod = (wanted.log2() * LODS_PER_DOUBLING).floor();
        let tolerance = (lod / LODS_PER_DOUBLING).exp2() * self.cell;
        (lod as Lod, Recipe::Adaptive { tolerance, thinned: self.thinned })
    }
}
