//! A node's square of samples: what its meshes and its lighting are made from.

use std::sync::Arc;

use glam::{I64Vec2, UVec2, Vec2};

use super::grid::{Grid, range_of};
use super::ground::Ground;
use super::node::{Node, PAGE_STEPS};
use super::roughness::Roughness;
use super::sheet::{FULL_SHARE, Sheet};
use super::survey::Findings;
use super::tile::to_level;
use crate::heights::{Reading, Region, Shortfall, Water};

/// Samples kept beyond each edge, so that normals and their mip levels agree across pages.
pub const APRON: usize = 5;
pub const PITCH: usize = PAGE_STEPS + 2 * APRON;
/// Slopes allow for a projection that is out of scale by more than this.
const TRUE_ENOUGH: f64 = 0.02;
/// Columns are taken to be no closer than this share of their usual spacing, or a pole would be all cliffs.
const LEAST_STRETCH: f32 = 0.08;

pub struct Page {
    pub node: Node,
    /// How far the true surface may lie from these samples' surface, in metres.
    pub error: f32,
    pub roughness: Roughness,
    /// No triangle of its samples has more rise over run than this.
    pub steepest: f32,
    /// Its rivers and lakes, and the most metres that they stand over the ground.
    pub sheet: Option<Arc<Sheet>>,
    pub deepest: f32,
    /// Each sample's [`Water::nearness`], and the share of it that a narrow stream covers, up to 255. Empty if there is none.
    pub wetness: Vec<[u8; 2]>,
    heights: Vec<f32>,
    holes: Option<Vec<bool>>,
    /// For each row, the true metres in one of the map's. Empty where that is nearly 1.
    stretches: Vec<Vec2>,
}

impl Page {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.heights)
            + size_of_val(&*self.wetness)
            + self.sheet.as_deref().map_or(0, Sheet::bytes)
    }

    pub fn region(node: Node) -> Region {
        let level = node.sample_level();
        Region {
            level,
            origin: (node.origin() >> level) - APRON as i64,
            size: UVec2::splat(PITCH as u32),
        }
    }

    pub fn load(
        ground: &Ground,
        node: Node,
        findings: Findings,
        wait: bool,
    ) -> (Self, Option<Shortfall>) {
        let level = node.sample_level();
        let Reading { heights, holes, water, shortfall } = ground.read(Self::region(node), wait);
        let Findings { error, roughness } = findings;
        let step = (ground.cell * f64::from(1 << level)).as_vec2();
        let steepest =
            (Vec2::new(largest_rise(&heights, 1), largest_rise(&heights, PITCH)) / step).length();
        let sheet =
            water.as_ref().and_then(|water| Sheet::new(&heights, water, (1 << level) as f32));
        let water = water.unwrap_or_default();
        let depths = water.iter().zip(&heights).map(|(water, height)| water.surface - height);
        let mut page = Self {
            sheet: sheet.map(Arc::new),
            deepest: depths.fold(0.0, f32::max),
            wetness: water.iter().zip(&heights).map(wetness).collect(),
            node,
            error,
            roughness,
            steepest,
            heights,
            holes,
            stretches: stretches(ground, node),
        };
        if !ground.is_surveyed() {
            let halving = page.halving(ground);
            page.roughness = halving.roughness;
            // Natural ground has about half as much left to show as the last halving revealed.
            page.error = if level > 0 { error.max(0.5 * halving.error) } else { 0.0 };
        }
        (page, shortfall)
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

    /// A sample that stands out by less than this many metres is not counted as rough. It needs no
    /// vertex until its step spans so many pixels that every sample can have one.
    pub fn least_roughness(ground: &Ground, node: Node) -> f32 {
        0.5 * ground.cell.min_element() as f32 * (1u64 << node.sample_level()) as f32
    }

    /// What would be lost if every other row and column were dropped.
    pub fn halving(&self, ground: &Ground) -> Findings {
        /// It is odd, so that it takes both kinds of row.
        const COUNTED_ROW_STEP: u32 = 3;
        let grid = self.grid(ground, self.node);
        let mut lost = Findings::default();
        let keep_worst =
            |error: f32| lost.error = if error > lost.error { error } else { lost.error };
        visit_halving_errors(&grid, 1, keep_worst);

        let (least, cell) = (Self::least_roughness(ground, self.node), ground.cell.min_element());
        if lost.error > least {
            visit_halving_errors(&grid, COUNTED_ROW_STEP as usize, |error| {
                if error > least {
                    lost.roughness.count(error / cell as f32, COUNTED_ROW_STEP);
                }
            });
        }
        lost
    }

    pub fn has_holes(&self) -> bool {
        self.holes.is_some()
    }

    /// One over the metres between the samples on either side of a sample, for central
    /// differences. At the map's edge there is only one side.
    pub fn difference_scale(&self, ground: &Ground, cell: I64Vec2) -> Vec2 {
        let step = 1 << self.node.sample_level();
        let mut cells = (ground.clamp(cell + step) - ground.clamp(cell - step)).max(I64Vec2::ONE);
        if ground.turn.is_some() {
            cells.x = 2 * step;
        }
        (cells.as_dvec2() * ground.cell).recip().as_vec2()
    }

    /// The true metres in one of the map's, in the row of a cell.
    pub fn stretch(&self, cell: I64Vec2) -> Vec2 {
        let row = ((cell.y - self.node.origin().y) >> self.node.sample_level()) + APRON as i64;
        self.stretches.get(row as usize).copied().unwrap_or(Vec2::ONE)
    }
}

fn wetness((water, &height): (&Water, &f32)) -> [u8; 2] {
    [
        water.nearness,
        if water.surface > height && water.share < FULL_SHARE { water.share } else { 0.0 },
    ]
    .map(|it| to_level(it) as u8)
}

fn stretches(ground: &Ground, node: Node) -> Vec<Vec2> {
    let (least, most) = ground.stretches;
    let is_true = (1.0 - least).max(most - 1.0).max_element() < TRUE_ENOUGH;
    let Some(chart) = ground.terrain.curve().filter(|_| !is_true) else { return Vec::new() };
    let (region, column) = (Page::region(node), node.origin().x + ground.extent(node).x / 2);
    let stretch = |row: i64| {
        let cell = ground.clamp(I64Vec2::new(column, (region.origin.y + row) << region.level));
        let found = chart.stretch_at(cell.as_dvec2() * ground.cell);
        found.map_or(Vec2::Y, |it| it.as_vec2()).max(Vec2::splat(LEAST_STRETCH))
    };
    (0..PITCH as i64).map(stretch).collect()
}

/// Visits how far each sample of every so many rows lies from the surface of the even ones.
#[inline]
fn visit_halving_errors(grid: &Grid, row_step: usize, mut visit: impl FnMut(f32)) {
    let columns = 0..=(grid.last.x + 1) & !1;
    for row in (0..=grid.last.y).step_by(row_step) {
        let [above, here, below] =
            [row & !1, row, (row + 1) & !1].map(|row| grid.row(row, columns.clone()));
        let kept = |column: usize| (above[column] + below[column]) / 2.0;
        for column in (0..here.len() - 1).step_by(2) {
            visit((here[column] - kept(column)).abs());
            visit((here[column + 1] - (kept(column) + kept(column + 2)) / 2.0).abs());
        }
        visit((here[here.len() - 1] - kept(here.len() - 1)).abs());
    }
}

/// The greatest difference between samples that are a column apart, or else a row.
fn largest_rise(heights: &[f32], stride: usize) -> f32 {
    let mut rises = [0.0; PITCH - 1];
    for start in (0..heights.len() - PITCH).step_by(PITCH) {
        let pairs = heights[start..].iter().zip(&heights[start + stride..]);
        for (largest, (from, to)) in rises.iter_mut().zip(pairs) {
            let rise = (to - from).abs();
            *largest = if rise > *largest { rise } else { *largest };
        }
    }
    range_of(&rises).1
}
