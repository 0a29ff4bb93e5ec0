//! How a finite map's samples are stored.

use bytemuck::Pod;
use glam::UVec2;
use rayon::prelude::*;

use super::{MapFault, Region};

/// The most samples in one map. Any index into it fits a `u32`.
pub(super) const MAX_SAMPLES: u64 = 1 << 30;

/// Enough samples to be worth handing to another thread.
pub(super) const BATCH: usize = 1 << 18;

/// Samples, row by row. Integers of up to 16 bits stay integers, which halves their memory.
pub(super) enum Samples {
    Integers(Vec<u16>),
    Floats(Vec<f32>),
}

/// Evaluates an expression that is generic over [`Sample`] on whichever type is stored.
macro_rules! with_samples {
    ($samples:expr, |$values:ident| $body:expr) => {
        match $samples {
            Samples::Integers($values) => $body,
            Samples::Floats($values) => $body,
        }
    };
}
pub(super) use with_samples;

impl Samples {
    pub fn get(&self, index: usize) -> f32 {
        match self {
            Self::Integers(values) => values[index].into(),
            Self::Floats(values) => values[index],
        }
    }

    /// The lowest and highest sample.
    pub fn range(&self) -> (f32, f32) {
        with_samples!(self, |values| {
            values.par_chunks(BATCH).map(Sample::range).reduce(|| EMPTY_RANGE, widest)
        })
    }
}

const EMPTY_RANGE: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

fn widest(first: (f32, f32), second: (f32, f32)) -> (f32, f32) {
    (first.0.min(second.0), first.1.max(second.1))
}

/// Independent accumulators let the compiler use vector instructions on floats.
const LANES: usize = 16;

/// A type that samples are stored as.
pub(super) trait Sample: Pod + Into<f32> + PartialOrd + Send + Sync {
    fn nearest(value: f32) -> Self;

    fn range(values: &[Self]) -> (f32, f32) {
        let (groups, rest) = values.as_chunks::<LANES>();
        let (mut low, mut high) = ([values[0]; LANES], [values[0]; LANES]);
        for group in groups {
            for lane in 0..LANES {
                low[lane] = if group[lane] < low[lane] { group[lane] } else { low[lane] };
                high[lane] = if group[lane] > high[lane] { group[lane] } else { high[lane] };
            }
        }
        let candidates = low.iter().chain(&high).chain(rest);
        candidates.map(|&value| (value.into(), value.into())).fold(EMPTY_RANGE, widest)
    }

    fn sum(values: &[Self]) -> f64 {
        let (groups, rest) = values.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for group in groups {
            for lane in 0..LANES {
                sums[lane] += f64::from(group[lane].into());
            }
        }
        sums.into_iter().chain(rest.iter().map(|&value| f64::from(value.into()))).sum()
    }
}

impl Sample for u16 {
    fn nearest(value: f32) -> Self {
        (value + 0.5) as u16
    }
}

impl Sample for f32 {
    fn nearest(value: f32) -> Self {
        value
    }
}

/// The number of samples in a map, if a map can have that size.
pub(super) fn sample_count(size: UVec2) -> Result<usize, MapFault> {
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
pub(super) fn zeroed<T: Pod>(count: usize) -> Result<Vec<T>, MapFault> {
    bytemuck::try_zeroed_vec(count).map_err(|()| MapFault::OutOfMemory)
}

impl Region {
    /// The column (axis 0) or row (axis 1) of a map that is nearest to the region's `step`th.
    pub(super) fn clamped(self, axis: usize, map_size: UVec2, step: u32) -> u32 {
        let place = (self.origin[axis] + i64::from(step)).saturating_mul(1 << self.level.min(31));
        place.clamp(0, i64::from(map_size[axis]) - 1) as u32
    }
}
