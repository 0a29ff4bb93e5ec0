//! How fine a node must be at its distance: when it splits, and which mesh it gets.

use glam::Vec3;

use super::Located;
use crate::terrain::Detail;
use crate::terrain::cache::{EVERY_SAMPLE, Grade};
use crate::terrain::ground::Ground;
use crate::terrain::mesh::Recipe;
use crate::terrain::node::PAGE_STEPS;
use crate::terrain::view::View;

/// The most pixels that one texel of lighting may span.
const PIXELS_PER_TEXEL: f32 = 2.0;
/// A node is split when it is nearer than this many of its sides. The upper end bounds the number
/// of pages in view on very large screens.
const SPLIT_DISTANCES: (f32, f32) = (2.0, 7.0);
/// In a view 90 degrees wide, endless ground is never split further off than this many sides.
/// Otherwise a tiny pixel error would ask for billions of samples.
const FURTHEST_ENDLESS_SPLIT: f32 = 12.0;
/// A coarse page serves while it lies within this share of the tolerance of the true surface.
const PAGE_SHARE: f32 = 0.7;
/// Seen from above, all of a chunk is as near as its nearest point, so it gets less tolerance.
const OVERHEAD_SHARE: f32 = 0.88;
/// Tolerances are powers of two to this fineness. More means fewer triangles but more meshing.
const GRADES_PER_DOUBLING: f32 = 2.0;
/// In cells. Below the first, only rounding is left to chase. The second keeps a grade finite.
const TOLERANCES: (f32, f32) = (1.0 / 2048.0, 1e9);

pub struct Fineness {
    /// Metres of tolerance for each metre of distance.
    angle: f32,
    /// Metres for each cell of a node's side: it is near within the first, and may split within
    /// the second.
    near: f32,
    furthest_split: f32,
    /// The shorter side of a cell, in metres.
    cell: f32,
    is_adaptive: bool,
    thinned: bool,
}

impl Fineness {
    pub fn new(ground: &Ground, view: &View, detail: &Detail) -> Self {
        let near = (view.focal_length / (PAGE_STEPS as f32 * PIXELS_PER_TEXEL))
            .clamp(SPLIT_DISTANCES.0, SPLIT_DISTANCES.1);
        // The nodes in view grow with the square of the reach, and shrink with the zoom.
        let [across, down] = [0, 1].map(|axis| view.to_clip.row(axis).truncate().length());
        let zoom = if detail.frustum_culling { across.min(down).max(1.0) } else { 1.0 };
        let furthest_split =
            ground.last.map_or(FURTHEST_ENDLESS_SPLIT * zoom.sqrt(), |_| f32::INFINITY);
        let longer_side = ground.cell.max_element() as f32;
        Self {
            angle: (detail.pixel_error / view.focal_length).min(1.0),
            near: near * longer_side,
            furthest_split: furthest_split * longer_side,
            cell: ground.cell.min_element() as f32,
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
        at.distance < self.near * at.node.cells() as f32
    }

    pub fn is_page_too_coarse(&self, at: &Located) -> bool {
        at.page.error > at.tolerance * PAGE_SHARE
            && at.distance < self.furthest_split * at.node.cells() as f32
    }

    pub fn recipe(&self, at: &Located) -> (Grade, Recipe) {
        if !self.is_adaptive {
            return (EVERY_SAMPLE, Recipe::Regular { spacing: 1 });
        }
        // A mesh gains nothing by being truer to its page than the page is to the ground.
        let wanted =
            (at.tolerance.max(at.page.error) / self.cell).clamp(TOLERANCES.0, TOLERANCES.1);
        let grade = (wanted.log2() * GRADES_PER_DOUBLING).floor();
        let tolerance = (grade / GRADES_PER_DOUBLING).exp2() * self.cell;
        (grade as Grade, Recipe::Adaptive { tolerance, thinned: self.thinned })
    }
}
