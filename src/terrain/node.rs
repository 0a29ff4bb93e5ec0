//! The quadtree's squares.

use glam::I64Vec2;

/// The side of the smallest node, in cells. Small nodes near the eye hide and cull better.
pub const LEAF_CELLS: i64 = 16;
/// The side of a page, in its own samples' steps.
pub const PAGE_STEPS: usize = 128;
/// Nodes of this level and above have a page of their own; smaller ones use a part of one.
pub const PAGE_LEVEL: u32 = (PAGE_STEPS as i64 / LEAF_CELLS).ilog2();

/// A square of `LEAF_CELLS << level` cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub level: u32,
    /// Its column and row among the nodes of its level.
    pub index: I64Vec2,
}

impl Node {
    pub fn containing(cell: I64Vec2, level: u32) -> Self {
        Self { level, index: cell >> (LEAF_CELLS.ilog2() + level) }
    }

    /// Its side, in cells.
    pub fn cells(self) -> i64 {
        LEAF_CELLS << self.level
    }

    /// Its north-west corner, in cells.
    pub fn origin(self) -> I64Vec2 {
        self.index * self.cells()
    }

    /// How far a cell is outside it, along the axis on which that is furthest.
    pub fn cells_from(self, cell: I64Vec2) -> i64 {
        cell.clamp(self.origin(), self.origin() + self.cells()).chebyshev_distance(cell) as i64
    }

    /// Its samples are `2^sample_level` cells apart.
    pub fn sample_level(self) -> u32 {
        self.level.saturating_sub(PAGE_LEVEL)
    }

    pub fn has_page(self) -> bool {
        self.level >= PAGE_LEVEL
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, index: self.index >> 1 }
    }

    /// Bit 0 of the quadrant is east, and bit 1 south.
    pub fn child(self, quadrant: usize) -> Self {
        let offset = I64Vec2::new(quadrant as i64 & 1, quadrant as i64 >> 1);
        Self { level: self.level - 1, index: self.index * 2 + offset }
    }

    pub fn children(self) -> [Self; 4] {
        std::array::from_fn(|quadrant| self.child(quadrant))
    }

    pub fn neighbour(self, side: Side) -> Self {
        Self { index: self.index + side.outward(), ..self }
    }
}

/// A node's edges, clockwise as seen from above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    pub fn outward(self) -> I64Vec2 {
        [I64Vec2::NEG_Y, I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X][self as usize]
    }
}
