//! The fields that pass from level to level, and the surface that they make.

use super::grid::{Window, upsample};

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

    /// The heights of the ground, from the sample at `start` on.
    pub fn surface(&self, start: usize, count: usize) -> impl Iterator<Item = f32> {
        let fields = self.rock[start..][..count].iter().zip(&self.sediment[start..][..count]);
        fields.map(|(&rock, &sediment)| {
            let height = ground(rock, sediment);
            let excess = soft_limit((height - SQUEEZE_FROM).max(0.0), CEILING - SQUEEZE_FROM);
            (height.min(SQUEEZE_FROM) + excess).clamp(BOTTOM, CEILING)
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
pub fn ground(rock: f32, sediment: f32) -> f32 {
    let overlap = (1.0 - (rock - sediment).abs() / FOOT).max(0.0);
    rock.max(sediment) + overlap * overlap * overlap * (FOOT / 6.0)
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
