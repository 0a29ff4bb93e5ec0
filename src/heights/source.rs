//! The one interface behind which files and the endless world look alike.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};

use super::{MapError, Water};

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

/// A region's samples, as far as a source could give them.
#[derive(Clone, Debug)]
pub struct Reading {
    /// As [`HeightSource::heights`] gives them.
    pub heights: Vec<f32>,
    /// As [`HeightSource::holes`] gives them.
    pub holes: Option<Vec<bool>>,
    /// One for each sample, if a river or a lake is near any. The sea is not among them.
    pub water: Option<Vec<Water>>,
    /// Why some are only guessed from coarser ones, if any are.
    pub shortfall: Option<Shortfall>,
}

impl Reading {
    /// With its heights multiplied.
    pub(crate) fn scaled(mut self, factor: f32) -> Self {
        if factor != 1.0 {
            self.heights.iter_mut().for_each(|height| *height *= factor);
            self.water.iter_mut().flatten().for_each(|water| water.surface *= factor);
        }
        self
    }
}

/// Why a streamed source couldn't give some samples.
#[derive(Clone, Debug)]
pub enum Shortfall {
    /// They aren't in memory, and it was told not to wait.
    Pending,
    /// They couldn't be read.
    Failed(Arc<MapError>),
}

impl Shortfall {
    /// The cause, if there is a shortfall and it is a failure.
    pub(crate) fn check(shortfall: &Option<Self>) -> Result<(), Arc<MapError>> {
        match shortfall {
            Some(Self::Failed(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }
}

/// A grid of heights in metres. The sample at column `c`, row `r` lies at `x = c * cell_size.x`,
/// `z = r * cell_size.y`. Each cell is split along its diagonal from (x0, z1) to (x1, z0).
pub trait HeightSource: Send + Sync {
    /// Metres between samples along x and z.
    fn cell_size(&self) -> DVec2;

    /// The number of columns and rows, each at least 2; `None` for ground without end.
    fn size(&self) -> Option<UVec2>;

    /// The lowest and highest height. Endless ground gives bounds that it never passes, and a
    /// streamed source gives an estimate.
    fn range(&self) -> (f32, f32);

    /// The region's heights, row by row, all finite. A sample's value depends only on its level
    /// and place. Beyond a finite source's edge, the nearest edge sample repeats.
    fn heights(&self, region: Region) -> Vec<f32>;

    /// Which of the region's samples are holes: not drawn and not solid. `None` if there are none.
    fn holes(&self, _region: Region) -> Option<Vec<bool>> {
        None
    }

    /// The first and the last column and row that are not all holes; `None` for ground without end.
    fn data_bounds(&self) -> Option<(UVec2, UVec2)> {
        self.size().map(|size| (UVec2::ZERO, size - 1))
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

    /// Whether [`read`](Self::read) gives rivers and lakes.
    fn has_water(&self) -> bool {
        false
    }

    /// Whether samples take time to come, and may fail to. Such a source is never read in full, and
    /// also implements the next two methods. A source that wraps another passes all three on.
    fn is_streamed(&self) -> bool {
        false
    }

    /// Whether a region is in memory. If not, it is fetched for as long as this is called now and then.
    fn request(&self, _region: Region) -> bool {
        true
    }

    /// Heights, holes and water together. Without `wait`, it uses only what is in memory.
    fn read(&self, region: Region, _wait: bool) -> Reading {
        Reading {
            heights: self.heights(region),
            holes: self.holes(region),
            water: None,
            shortfall: None,
        }
    }
}

/// Implements the named methods of [`HeightSource`] by asking the source in a field.
macro_rules! pass_on {
    ($field:tt: $($method:ident),+) => { $(pass_on!($field, $method);)+ };
    ($field:tt, cell_size) => { pass_on!($field, cell_size() -> glam::DVec2); };
    ($field:tt, size) => { pass_on!($field, size() -> Option<glam::UVec2>); };
    ($field:tt, range) => { pass_on!($field, range() -> (f32, f32)); };
    ($field:tt, data_bounds) => { pass_on!($field, data_bounds() -> Option<(glam::UVec2, glam::UVec2)>); };
    ($field:tt, is_to_scale) => { pass_on!($field, is_to_scale() -> bool); };
    ($field:tt, terrace_height) => { pass_on!($field, terrace_height() -> Option<f32>); };
    ($field:tt, has_water) => { pass_on!($field, has_water() -> bool); };
    ($field:tt, is_streamed) => { pass_on!($field, is_streamed() -> bool); };
    ($field:tt, holes) => { pass_on!($field, holes(region) -> Option<Vec<bool>>); };
    ($field:tt, request) => { pass_on!($field, request(region) -> bool); };
    ($field:tt, $method:ident($($region:ident)?) -> $answer:ty) => {
        fn $method(&self $(, $region: Region)?) -> $answer {
            self.$field.$method($($region)?)
        }
    };
}
pub(super) use pass_on;

/// Implements `heights` and `holes` by `read`.
macro_rules! by_reading {
    () => {
        fn heights(&self, region: Region) -> Vec<f32> {
            self.read(region, true).heights
        }

        fn holes(&self, region: Region) -> Option<Vec<bool>> {
            self.read(region, true).holes
        }
    };
}
pub(super) use by_reading;
