//! Noise whose stripes run in a direction chosen at each sample.
//!
//! Every cell of 4 by 4 samples holds one pivot, at a random place and with a random phase. A sample
//! blends the plane waves through the pivots near it. Where the waves disagree, stripes fork and end.

use glam::I64Vec2;
use wide::f32x4;

use super::grid::{LANES, Window};
use super::noise::{hash, signed_units};

/// The distance between stripes, in samples. Any less would look blocky.
const WAVELENGTH: f32 = 5.6;
const CELL: f32 = LANES as f32;
/// How far a pivot may lie from its cell's centre along each axis, in samples.
const JITTER: f32 = 1.2;
/// A pivot's reach, which ends short of the samples two cells away.
const REACH: f32 = 1.5 * CELL + 0.5 - JITTER;
const PEAK_WEIGHT: f32 = (REACH * REACH) * (REACH * REACH) * (REACH * REACH);

/// Each field is the same in all lanes, so that it needs no shuffling where it is used.
struct Pivot {
    x: f32x4,
    y: f32x4,
    phase: f32x4,
    bump: f32x4,
}

/// The noise at four samples side by side.
pub struct Pattern {
    /// From -1 in a furrow to 1 on a crest.
    pub stripe: f32x4,
    /// Noise of the same scale that has no direction, within about -1 to 1.
    pub bump: f32x4,
}

/// The pivots that reach an aligned window.
pub struct Stripes {
    pivots: Vec<Pivot>,
    columns: usize,
    /// Which row of its cell the window's first row is.
    first_row: usize,
}

impl Stripes {
    pub fn new(seed: u64, window: Window) -> Self {
        let first_cell = window.origin.div_euclid(I64Vec2::splat(LANES as i64)) - 1;
        let first_row = window.origin.y.rem_euclid(LANES as i64) as usize;
        let columns = window.width / LANES + 2;
        let rows = (first_row + window.height).div_ceil(LANES) + 2;
        let mut pivots = Vec::with_capacity(columns * rows);
        for row in 0..rows as i64 {
            pivots.extend((0..columns as i64).map(|column| {
                let [x, y, phase, bump] =
                    signed_units(hash(seed, first_cell + I64Vec2::new(column, row)));
                let [x, y, phase, bump] = [x * JITTER, y * JITTER, phase, bump].map(f32x4::splat);
                Pivot { x, y, phase, bump }
            }));
        }
        Self { pivots, columns, first_row }
    }

    /// A row's `group`th four samples. `across` is the unit direction across the stripes.
    #[inline]
    pub fn at(&self, group: usize, row: usize, across: [f32x4; 2]) -> Pattern {
        let wave = across.map(|part| part * (1.0 / WAVELENGTH));
        let row = row + self.first_row;
        let from_centre_x = f32x4::from_array([-1.5, -0.5, 0.5, 1.5]);
        let from_centre_y = f32x4::splat((row % LANES) as f32 - 1.5);
        let [mut cosine, mut sine, mut bump, mut total] = [f32x4::ZERO; 4];
        for (cell_y, shift_y) in [CELL, 0.0, -CELL].into_iter().enumerate() {
            let pivots = &self.pivots[(row / LANES + cell_y) * self.columns + group..][..3];
            for (pivot, shift_x) in pivots.iter().zip([CELL, 0.0, -CELL]) {
                let x = from_centre_x + shift_x - pivot.x;
                let y = from_centre_y + shift_y - pivot.y;
                let nearness = (REACH * REACH - (x * x + y * y)).fast_max(f32x4::ZERO);
                let weight = nearness * nearness * nearness;
                let (angle, arch) = arch(x * wave[0] + y * wave[1] + pivot.phase);
                cosine += (weight * arch) * arch;
                sine += (weight * arch) * angle;
                bump += weight * pivot.bump;
                total += weight;
            }
        }
        let (cosine, sine) = (cosine * COSINE_SCALE - total * COSINE_MEAN, sine * SINE_SCALE);
        // Evening out the strength keeps a stripe going where the waves nearly cancel.
        let strength = (cosine * cosine + sine * sine + total * total * 0.1).sqrt();
        Pattern { stripe: cosine / strength, bump: bump * (1.0 / PEAK_WEIGHT) }
    }
}

/// Roughly the cosine of an angle in turns.
#[inline]
pub fn cosine(turns: f32x4) -> f32x4 {
    let (_, arch) = arch(turns);
    arch * arch * COSINE_SCALE - COSINE_MEAN
}

const COSINE_SCALE: f32 = 32.0;
const COSINE_MEAN: f32 = 16.0 / 15.0;
const SINE_SCALE: f32 = 20.8;

/// An angle brought within half a turn of zero, and a parabola that is zero at both ends. The parabola's
/// square has the shape of the cosine, and its product with the angle that of the sine. These are
/// faster than the real ones, and the same on every platform.
#[inline]
fn arch(turns: f32x4) -> (f32x4, f32x4) {
    /// Adding this pushes the fraction out of an `f32`.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let angle = turns - ((turns + ROUNDER) - ROUNDER);
    (angle, 0.25 - angle * angle)
}
