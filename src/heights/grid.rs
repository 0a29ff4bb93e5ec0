//! How a finite map's samples are stored.

use bytemuck::Pod;
use glam::UVec2;

use super::Region;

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
}

const EMPTY_RANGE: (f32, f32) = (f32::INFINITY, f32::NEG_INFINITY);

pub(super) fn widest(first: (f32, f32), second: (f32, f32)) -> (f32, f32) {
    (first.0.min(second.0), first.1.max(second.1))
}

/// Independent accumulators let the compiler use vector instructions on floats.
const LANES: usize = 16;

/// A type that samples are stored as.
pub(super) trait Sample: Pod + Into<f32> + PartialOrd + Send + Sync {
    /// The value that no height has, if the type has one.
    const VOID: Option<Self>;

    fn nearest(value: f32) -> Self;

    /// NaN is passed over.
    fn range(values: &[Self]) -> (f32, f32) {
        let (groups, rest) = values.as_chunks::<LANES>();
        let first = values.iter().copied().find(|&it| !it.into().is_nan()).unwrap_or(values[0]);
        let (mut low, mut high) = ([first; LANES], [first; LANES]);
        for group in groups {
            for lane in 0..LANES {
                low[lane] = if group[lane] < low[lane] { group[lane] } else { low[lane] };
                high[lane] = if group[lane] > high[lane] { group[lane] } else { high[lane] };
            }
        }
        let candidates = low.iter().chain(&high).chain(rest);
        candidates.map(|&value| (value.into(), value.into())).fold(EMPTY_RANGE, widest)
    }

    fn position(values: &[Self], wanted: f32) -> Option<usize> {
        // A test without an early exit is vectorised.
        let has_it =
            |group: &[Self]| group.iter().fold(false, |any, &it| any | (it.into() == wanted));
        let first = values.chunks(16 * LANES).position(has_it)? * 16 * LANES;
        Some(first + values[first..].iter().position(|&it| it.into() == wanted)?)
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
    const VOID: Option<Self> = None;

    fn nearest(value: f32) -> Self {
        (value + 0.5) as u16
    }
}

impl Sample for f32 {
    const VOID: Option<Self> = Some(f32::NAN);

    fn nearest(value: f32) -> Self {
        value
    }
}

impl Region {
    /// The column (axis 0) or row (axis 1) of a map that is nearest to the region's `step`th.
    pub(super) fn clamped(self, axis: usize, map_size: UVec2, step: u32) -> u32 {
        let place = (self.origin[axis] + i64::from(step)).saturating_mul(1 << self.level.min(31));
        place.clamp(0, i64::from(map_size[axis]) - 1) as u32
    }
}
