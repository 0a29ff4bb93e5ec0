//! The fields that pass from level to level, and the surface that they make.

use std::ops::Range;

use wide::f32x4;

use super::grid::{LANES, Window, upsample};

/// No ground reaches this height.
pub const CEILING: f32 = 3490.0;
/// No sea bed is deeper.
pub const BOTTOM: f32 = -500.0;
/// Above this height, peaks are squeezed to stay under [`CEILING`].
const SQUEEZE_FROM: f32 = 3200.0;
/// Rock and sediment are blended where they are within this many metres of each other.
const FOOT: f32 = 30.0;

/// One level's fields over a window, each row by row.
#[derive(Default)]
pub struct Layer {
    /// The height of the bedrock.
    pub rock: Vec<f32>,
    /// The height to which sediment buries it: plains, valley floors and lake beds.
    pub sediment: Vec<f32>,
    /// From about 0 for rounded hills to 1 for crags.
    pub ruggedness: Vec<f32>,
}

impl Layer {
    pub fn with_capacity(samples: usize) -> Self {
        let field = || Vec::with_capacity(samples);
        Self { rock: field(), sediment: field(), ruggedness: field() }
    }

    /// Every field, [`upsample`]d.
    pub fn upsampled(&self, fine: Window) -> Self {
        Self {
            rock: upsample(&self.rock, fine),
            sediment: upsample(&self.sediment, fine),
            ruggedness: upsample(&self.ruggedness, fine),
        }
    }

    /// The fields over a part of the `whole` window that they cover.
    pub fn cropped(&self, whole: Window, part: Window) -> Self {
        let skipped = (part.origin - whole.origin).as_usizevec2();
        let crop = |field: &[f32]| {
            let rows = field.chunks(whole.width).skip(skipped.y).take(part.height);
            Vec::from_iter(rows.map(|row| &row[skipped.x..][..part.width])).concat()
        };
        Self {
            rock: crop(&self.rock),
            sediment: crop(&self.sediment),
            ruggedness: crop(&self.ruggedness),
        }
    }

    /// The heights of the ground at a run of samples, which starts and ends as an aligned window's rows do.
    pub fn surface(&self, run: Range<usize>) -> impl Iterator<Item = [f32; LANES]> {
        let [rock, sediment] = [&self.rock, &self.sediment].map(|it| it[run.clone()].as_chunks().0);
        rock.iter().zip(sediment).map(|(&rock, &sediment)| {
            let height = grounds(f32x4::from_array(rock), f32x4::from_array(sediment));
            let excess =
                (height - SQUEEZE_FROM).fast_max(f32x4::ZERO) * (1.0 / (CEILING - SQUEEZE_FROM));
            let squeezed = excess / (1.0 + excess * excess).sqrt() * (CEILING - SQUEEZE_FROM);
            (height.fast_min(SQUEEZE_FROM.into()) + squeezed).fast_max(BOTTOM.into()).to_array()
        })
    }
}

impl FromIterator<[f32; 3]> for Layer {
    fn from_iter<I: IntoIterator<Item = [f32; 3]>>(samples: I) -> Self {
        let (rock, sediment, ruggedness) = samples.into_iter().map(<(_, _, _)>::from).collect();
        Self { rock, sediment, ruggedness }
    }
}

/// The higher of the two, with the foot of the slope rounded.
#[inline]
pub fn grounds(rock: f32x4, sediment: f32x4) -> f32x4 {
    let overlap = (1.0 - (rock - sediment).abs() * (1.0 / FOOT)).fast_max(f32x4::ZERO);
    rock.fast_max(sediment) + overlap * overlap * overlap * (FOOT / 6.0)
}

/// The same for one sample.
#[inline]
pub fn ground(rock: f32, sediment: f32) -> f32 {
    grounds(rock.into(), sediment.into()).as_array()[0]
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// `value` while it is small, bending smoothly so that it never reaches `limit`.
pub fn soft_limit(value: f32, limit: f32) -> f32 {
    value / (1.0 + value * value * (1.0 / (limit * limit))).sqrt()
}

/// The metres between a level's samples.
pub fn spacing(level: u32) -> f32 {
    (1u64 << level.min(63)) as f32
}
