//! The one interface behind which files and the endless world look alike.

use glam::{DVec2, I64Vec2, UVec2};

/// A rectangle of samples at one level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Samples are `2^level` cells apart; level 0 is the true surface.
    pub level: u32,
    /// The first column and row, counted in this level's samples.
    pub origin: I64Vec2,
    /// The number of columns and rows.
    pub size: UVec2,
}

impl Region {
    /// The level-0 column and row of each sample, row by row.
    pub fn cells(self) -> impl Iterator<Item = I64Vec2> {
        let size = self.size.as_i64vec2();
        (0..size.y).flat_map(move |row| {
            (0..size.x).map(move |column| (self.origin + I64Vec2::new(column, row)) << self.level)
        })
    }
}

/// A grid of heights in metres. The sample at column `c`, row `r` lies at `x = c * cell_size.x`,
/// `z = r * cell_size.y`. Each cell is split along its diagonal from (x0, z1) to (x1, z0).
pub trait HeightSource: Send + Sync {
    /// Metres between samples along x and z.
    fn cell_size(&self) -> DVec2;

    /// The number of columns and rows, each at least 2; `None` for ground without end.
    fn size(&self) -> Option<UVec2>;

    /// The lowest and highest height. Endless ground gives bounds that it never passes.
    fn range(&self) -> (f32, f32);

    /// The region's heights, row by row, all finite. A sample's value depends only on its level
    /// and place. Beyond a finite source's edge, the nearest edge sample repeats.
    fn heights(&self, region: Region) -> Vec<f32>;

    /// Which of the region's samples are holes: not drawn and not solid. `None` if there are none.
    fn holes(&self, _region: Region) -> Option<Vec<bool>> {
        None
    }

    /// False if the heights' scale was made up, as for a plain picture. The full look then dresses
    /// the map as a model of a mountain range.
    fn is_to_scale(&self) -> bool {
        true
    }

    /// The size of one step, in metres, if the heights are so coarsely rounded that it would show.
    fn terrace_height(&self) -> Option<f32> {
        None
    }
}
