//! A node's shape in a few numbers: boxes that contain the ground, and walls that it contains.

use glam::IVec2;

use super::grid::{Grid, range_of};

/// Blocks along each side.
pub const BLOCKS: usize = 8;

pub struct Outline {
    pub lowest: f32,
    pub highest: f32,
    /// The highest sample of each block, by row and column.
    pub tops: [[f32; BLOCKS]; BLOCKS],
    /// The lowest sample along each block's edge: `[0][line][column]` for the lines that run along
    /// x, and `[1][line][row]` for those along z. Where there are holes, nothing is solid.
    pub walls: Option<[[[f32; BLOCKS]; BLOCKS + 1]; 2]>,
    /// Where the lines between blocks lie, in steps.
    pub lines: [IVec2; BLOCKS + 1],
}

impl Outline {
    pub fn of(grid: Grid) -> Self {
        use std::array::from_fn;
        let lines: [IVec2; BLOCKS + 1] = from_fn(|line| grid.last * line as i32 / BLOCKS as i32);
        let across =
            |row: i32, block: usize| range_of(grid.row(row, lines[block].x..=lines[block + 1].x));
        let rows = |block: usize| lines[block].y..=lines[block + 1].y;

        let mut lowest = f32::INFINITY;
        let tops: [[f32; BLOCKS]; BLOCKS] = from_fn(|down| {
            from_fn(|block| {
                rows(down).map(|row| across(row, block)).fold(
                    f32::NEG_INFINITY,
                    |top, (low, high)| {
                        lowest = lowest.min(low);
                        top.max(high)
                    },
                )
            })
        });
        let along_z = |column: i32, block: usize| {
            rows(block)
                .map(|row| grid.height(IVec2::new(column, row)))
                .fold(f32::INFINITY, f32::min)
        };
        let walls = grid.holes.is_none().then(|| {
            [
                lines.map(|line| from_fn(|block| across(line.y, block).0)),
                lines.map(|line| from_fn(|block| along_z(line.x, block))),
            ]
        });
        Self { lowest, highest: range_of(tops.as_flattened()).1, tops, walls, lines }
    }
}
