//! A few level-0 cells in memory, read as the triangles that they stand for.

use glam::{DVec2, I64Vec2};

use super::{HeightSource, Reading, Region, Shortfall, Water};

/// The true surface over a rectangle of cells. Points are in cells, not metres.
pub(crate) struct Patch {
    /// Why it is only a guess, if it is.
    pub shortfall: Option<Shortfall>,
    first_cell: I64Vec2,
    last_cell: I64Vec2,
    columns: usize,
    heights: Vec<f32>,
    holes: Option<Vec<bool>>,
    water: Option<Vec<Water>>,
}

/// The plane of one triangle, seen from a point on it.
pub(crate) struct Facet {
    pub height: f64,
    /// The rise over one cell, along x and z.
    pub slope: DVec2,
    /// False if a hole at one of the corners has a share in the point.
    pub is_solid: bool,
    /// The river or the lake over it or beside it.
    pub water: Water,
}

impl Patch {
    /// Reads the cells under the rectangle between two points, or the nearest that the source has.
    pub fn read(source: &dyn HeightSource, a: DVec2, b: DVec2) -> Self {
        Self::of(source, Self::region(source, 0, a, b))
    }

    /// The samples that it would read at a level, with the points counted in that level's steps.
    pub fn region(source: &dyn HeightSource, level: u32, a: DVec2, b: DVec2) -> Region {
        let cell = |point: DVec2| {
            let cell = point.floor().as_i64vec2();
            source
                .size()
                .map_or(cell, |size| cell.clamp(I64Vec2::ZERO, (size.as_i64vec2() - 2) >> level))
        };
        let (first_cell, last_cell) = (cell(a.min(b)), cell(a.max(b)));
        Region { level, origin: first_cell, size: (last_cell - first_cell + 2).as_uvec2() }
    }

    pub fn of(source: &dyn HeightSource, region: Region) -> Self {
        let Reading { heights, holes, water, shortfall } = source.read(region, true);
        let (first_cell, last_cell) = (region.origin, region.origin + region.size.as_i64vec2() - 2);
        Self {
            shortfall,
            first_cell,
            last_cell,
            columns: region.size.x as usize,
            heights,
            holes,
            water,
        }
    }

    /// The triangle under a point. Beyond the patch, the nearest cell's planes carry on.
    pub fn facet(&self, point: DVec2) -> Facet {
        let cell = point.floor().as_i64vec2().clamp(self.first_cell, self.last_cell);
        let index = cell - self.first_cell;
        let first = index.y as usize * self.columns + index.x as usize;
        let within = point - cell.as_dvec2();
        // The corner with the right angle, then its neighbours along x and along z.
        let (corners, shares, sign) = if within.element_sum() <= 1.0 {
            ([first, first + 1, first + self.columns], within, 1.0)
        } else {
            ([first + self.columns + 1, first + self.columns, first + 1], 1.0 - within, -1.0)
        };
        let [corner, along_x, along_z] = corners.map(|index| f64::from(self.heights[index]));
        let rise = DVec2::new(along_x, along_z) - corner;
        let weights = [1.0 - shares.element_sum(), shares.x, shares.y];
        let water = self.water.as_ref().map_or(Water::NONE, |water| {
            Water::blend(corners.map(|index| water[index]), weights.map(|it| it as f32))
        });
        let is_solid = self.holes.as_ref().is_none_or(|holes| {
            corners.iter().zip(weights).all(|(&index, share)| !holes[index] || share <= ON_THE_LINE)
        });
        Facet { height: corner + rise.dot(shares), slope: rise * sign, is_solid, water }
    }
}

/// A point this near an edge, in cells, is on it: placing the terrain rounds by less.
pub(super) const ON_THE_LINE: f64 = 1e-7;
