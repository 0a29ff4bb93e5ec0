//! Grids of pixels in files, archives, tile pyramids and at URLs, read a block at a time. Nothing here
//! knows what a pixel means.
//!
//! From the bottom up:
//!
//! | module | gives |
//! | --- | --- |
//! | [`location`] | the bytes of a file, wherever it is: on disk, in an [`archive`], [`remote`], or made by [`gdal`] |
//! | [`layout`], [`tiff`], [`planes`], [`tiles`] | the blocks of one file or tile pyramid |
//! | [`mosaic`] | many of those on one grid, at any level of detail, as [`arrange`] lays them out |
//! | [`overviews`] | its coarse levels, built once where reading them is costly, and kept in the [`store`] |
//! | [`loader`] | finished blocks, made on its own threads in the order that they are wanted |

pub mod archive;
pub mod arrange;
mod codec;
pub mod error;
pub mod gdal;
mod http;
pub mod input;
pub mod layout;
pub mod loader;
pub mod location;
pub mod memo;
pub mod mosaic;
pub mod overviews;
pub mod planes;
mod remote;
mod resample;
pub mod sidecars;
pub mod store;
pub mod threads;
pub mod tiff;
pub mod tiles;
pub mod words;

use std::ops::{Add, Mul};
use std::sync::Arc;

use bytemuck::Pod;
use glam::{DVec2, UVec2, Vec4};

pub use error::{MapError, MapFault};
pub use http::{is_url, without_secrets};
pub use resample::catmull_rom;

/// The most samples that are decoded, or held, in one piece. Any index into them fits a `u32`.
pub const MAX_SAMPLES: u64 = 1 << 30;
/// The most columns or rows in a map that is read a block at a time.
pub const MAX_SIDE: u32 = 1 << 30;

/// What a grid holds. Any sum with a void in it is a void.
pub trait Pixel: Pod + Add<Output = Self> + Mul<f32, Output = Self> + Send + Sync {
    const VOID: Self;

    fn is_void(self) -> bool;
}

impl Pixel for f32 {
    const VOID: Self = f32::NAN;

    fn is_void(self) -> bool {
        self.is_nan()
    }
}

/// A colour that has been multiplied by its opacity.
impl Pixel for Vec4 {
    const VOID: Self = Self::NAN;

    fn is_void(self) -> bool {
        self.w.is_nan()
    }
}

/// One file or pyramid, with the levels of detail that it holds.
pub trait Dataset<P>: Send + Sync {
    /// The finest first.
    fn levels(&self) -> &[Level];

    /// The pixels where these columns and rows of a level cross, row by row. Both lists ascend.
    fn pick(&self, level: usize, columns: &[u32], rows: &[u32]) -> Result<Vec<P>, MapError>;
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub size: UVec2,
    /// Where its first pixel lies among the dataset's own columns and rows, and how far apart they are.
    pub first: DVec2,
    pub step: DVec2,
    /// The pixels that can only be read together; zero if any can be read alone.
    pub block: UVec2,
}

impl Level {
    pub fn finest(size: UVec2, block: UVec2) -> Self {
        Self { size, first: DVec2::ZERO, step: DVec2::ONE, block }
    }
}

/// A rectangle of a grid's samples, of which every `2^level`th is taken. It is counted in those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    pub level: u32,
    pub origin: UVec2,
    pub size: UVec2,
}

impl Window {
    /// All of a level. Its last column and row are the grid's own, wherever those fall.
    pub fn whole(grid_size: UVec2, level: u32) -> Self {
        let size = (grid_size - 1).map(|last| u64::from(last).div_ceil(1 << level) as u32) + 1;
        Self { level, origin: UVec2::ZERO, size }
    }

    pub fn end(self) -> UVec2 {
        self.origin + self.size
    }

    pub fn area(self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (origin, end) = (self.origin.max(other.origin), self.end().min(other.end()));
        origin.cmplt(end).all().then(|| Self { origin, size: end - origin, ..self })
    }

    /// Copies the samples that two windows share.
    pub fn copy<T: Copy>(self, from: &[T], target: Self, to: &mut [T]) {
        let Some(shared) = self.intersection(target) else { return };
        let width = shared.size.x as usize;
        for row in shared.origin.y..shared.end().y {
            let start = shared.origin.with_y(row);
            to[target.index_of(start)..][..width]
                .copy_from_slice(&from[self.index_of(start)..][..width]);
        }
    }

    pub fn index_of(self, sample: UVec2) -> usize {
        let within = (sample - self.origin).as_usizevec2();
        within.y * self.size.x as usize + within.x
    }
}

/// The column and row of each square of a lattice, from `first` to `last`.
pub fn squares(first: UVec2, last: UVec2) -> impl Iterator<Item = UVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
}

/// The pixels where some columns and rows cross, from blocks of one size. An empty block is all void.
pub fn pick_from_blocks<P: Pixel>(
    block_size: UVec2,
    (columns, rows): (&[u32], &[u32]),
    mut block: impl FnMut(UVec2) -> Result<Arc<Vec<P>>, MapFault>,
) -> Result<Vec<P>, MapFault> {
    let (mut pixels, mut top) = (vec![P::VOID; columns.len() * rows.len()], 0);
    for some_rows in rows.chunk_by(|a, b| a / block_size.y == b / block_size.y) {
        let mut left = 0;
        for some_columns in columns.chunk_by(|a, b| a / block_size.x == b / block_size.x) {
            let index = UVec2::new(some_columns[0], some_rows[0]) / block_size;
            let (values, corner) = (block(index)?, index * block_size);
            let lines = pixels[top * columns.len()..].chunks_mut(columns.len());
            for (line, row) in lines.zip(some_rows).filter(|_| !values.is_empty()) {
                let stored = &values[(row - corner.y) as usize * block_size.x as usize..];
                for (pixel, column) in line[left..].iter_mut().zip(some_columns) {
                    *pixel = stored[(column - corner.x) as usize];
                }
            }
            left += some_columns.len();
        }
        top += some_rows.len();
    }
    Ok(pixels)
}

/// The number of samples in a grid, if one of that size can be held.
pub fn sample_count(size: UVec2) -> Result<usize, MapFault> {
    let count = size.as_u64vec2().element_product();
    if count > MAX_SAMPLES {
        Err(MapFault::TooLarge(size.as_u64vec2()))
    } else if size.min_element() < 2 {
        Err(MapFault::TooSmall(size))
    } else {
        Ok(count as usize)
    }
}

/// A buffer that the system backs with memory only as it is written.
pub fn zeroed<T: Pod>(count: usize) -> Result<Vec<T>, MapFault> {
    bytemuck::try_zeroed_vec(count).map_err(|()| MapFault::OutOfMemory)
}
