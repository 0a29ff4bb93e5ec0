//! A node's square of samples: what its meshes and its lighting are made from.

use glam::{I64Vec2, IVec2, UVec2, Vec2};

use super::grid::Grid;
use super::ground::Ground;
use super::node::{Node, PAGE_STEPS};
use crate::heights::Region;

/// Samples kept beyond each edge, so that normals and their mip levels agree across pages.
pub const APRON: usize = 5;
const PITCH: usize = PAGE_STEPS + 2 * APRON;

pub struct Page {
    pub node: Node,
    /// How far the true surface may lie from these samples' surface, in metres.
    pub error: f32,
    heights: Vec<f32>,
    holes: Option<Vec<bool>>,
}

impl Page {
    pub const BYTES: usize = PITCH * PITCH * size_of::<f32>();

    /// `error` is `None` for endless ground, which can't be surveyed.
    pub fn load(ground: &Ground, node: Node, error: Option<f32>) -> Self {
        let level = node.sample_level();
        let region = Region {
            level,
            origin: (node.origin() >> level) - APRON as i64,
            size: UVec2::splat(PITCH as u32),
        };
        let holes = ground.terrain.source().holes(region);
        let mut page = Self { node, error: 0.0, heights: ground.heights(region), holes };
        if level > 0 {
            // Natural ground has about half as much left to show as the last halving revealed.
            page.error = error.unwrap_or_else(|| 0.5 * page.coarsening_error(ground));
        }
        page
    }

    /// The samples of this page's node, or of a smaller node inside it, as far as the map goes.
    pub fn grid(&self, ground: &Ground, node: Node) -> Grid<'_> {
        let level = self.node.sample_level();
        let corner = ((node.origin() - self.node.origin()) >> level).as_usizevec2() + APRON;
        let steps = (ground.extent(node) + (1 << level) - 1) >> level;
        Grid {
            heights: &self.heights,
            holes: self.holes.as_deref(),
            pitch: PITCH,
            start: corner.y * PITCH + corner.x,
            last: steps.as_ivec2(),
        }
    }

    /// How far the surface would move if every other row and column were dropped.
    pub fn coarsening_error(&self, ground: &Ground) -> f32 {
        let grid = self.grid(ground, self.node);
        let columns = 0..=(grid.last.x + 1) & !1;
        let mut worst = 0.0f32;
        for row in 0..=grid.last.y {
            let [above, here, below] =
                [row & !1, row, (row + 1) & !1].map(|row| grid.row(row, columns.clone()));
            let kept = |column: usize| (above[column] + below[column]) / 2.0;
            for column in (0..here.len() - 1).step_by(2) {
                let between = (kept(column) + kept(column + 2)) / 2.0;
                let error =
                    (here[column] - kept(column)).abs().max((here[column + 1] - between).abs());
                worst = if error > worst { error } else { worst };
            }
            worst = worst.max((here[here.len() - 1] - kept(here.len() - 1)).abs());
        }
        worst
    }

    pub fn has_holes(&self) -> bool {
        self.holes.is_some()
    }

    /// The height at a place on the page or its apron, in cells from `cell`; `None` over a hole.
    pub fn height_at(&self, ground: &Ground, cell: I64Vec2, offset: Vec2) -> Option<f32> {
        let grid = self.grid(ground, self.node);
        let at = ((cell - self.node.origin()).as_vec2() + offset)
            / (1 << self.node.sample_level()) as f32;
        let last_corner = IVec2::splat((PITCH - APRON - 2) as i32);
        let corner = at.floor().as_ivec2().min(last_corner);
        let part = at - corner.as_vec2();
        // The corner with its triangle's right angle, and the way to the other two.
        let (start, way, shares) = if part.element_sum() <= 1.0 {
            (corner, 1, part)
        } else {
            (corner + 1, -1, 1.0 - part)
        };
        let height = grid.height(start);
        let rise =
            Vec2::from([IVec2::X, IVec2::Y].map(|axis| grid.height(start + axis * way))) - height;
        (!grid.is_hole(corner)).then_some(height + rise.dot(shares))
    }

    /// One over the metres between the samples on either side of a sample, for central
    /// differences. At the map's edge there is only one side.
    pub fn difference_scale(&self, ground: &Ground, cell: I64Vec2) -> Vec2 {
        let step = 1 << self.node.sample_level();
        let cells = (ground.clamp(cell + step) - ground.clamp(cell - step)).max(I64Vec2::ONE);
        (cells.as_dvec2() * ground.cell).recip().as_vec2()
    }
}
