//! The fields that pass from level to level, and the surface that they make.

use super::grid::{Window, upsample};

/// No ground reaches this height.
pub const CEILING: f32 = 3490.0;
/// No lake bed is deeper.
pub const BOTTOM: f32 = -500.0;
/// Above this height, peaks are squeezed to stay under [`CEILING`].
const SQUEEZE_FROM: f32 = 3200.0;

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
    pub fn surface(&self, start: usize, count: usize, spacing: f32) -> impl Iterator<Item = f32> {
        let fields = self.rock[start..][..count].iter().zip(&self.sediment[start..][..count]);
        // The foot of a slope is never sharper than the samples can show.
        let foot = 30.0 + 0.25 * spacing.min(512.0);
        fields.map(move |(&rock, &sediment)| {
            let overlap = (1.0 - (rock - sediment).abs() / foot).max(0.0);
            let height = rock.max(sediment) + overlap * overlap * overlap * (foot / 6.0);
            let excess = soft_limit((height - SQUEEZE_FROM).max(0.0), CEILING - SQUEEZE_FROM);
            (height.min(SQUEEZE_FROM) + excess).clamp(BOTTOM, CEILING)
        })
    }
}

/// `value` while it is small, bending smoothly so that it never reaches `limit`.
pub fn soft_limit(value: f32, limit: f32) -> f32 {
    value / (1.0 + value * value * (1.0 / (limit * limit))).sqrt()
}

/// The metres between a level's samples.
pub fn spacing(level: u32) -> f32 {
    (1u64 << level.min(63)) as f32
}
