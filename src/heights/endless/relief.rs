//! The lie of the land before it is drained: where seas, ranges, main valleys, plains and basins are.

use std::cmp::Ordering;

use glam::{I64Vec2, Vec2};

use super::coasts::Coasts;
use crate::heights::erosion::grid::Window;
use crate::heights::erosion::layer::{Layer, smoothstep, soft_limit, spacing};
use crate::heights::erosion::noise::{Noise, hash};
use crate::heights::erosion::octave::{FIRST_LEVEL, Octave, erode};

/// No massif is lifted higher than this above its valleys.
const HIGHEST: f32 = 2950.0;
/// What valleys and their flanks average out to, at levels too coarse to show them.
const MEAN_FLANK: f32 = 0.6;
/// In metres: the sea is this deep between continents, out to the first distance from their border,
/// and the land is whole from the second on.
const SEA_BED: f32 = -140.0;
const OPEN_WATER: f32 = 7000.0;
const SHELF_END: f32 = 22_000.0;
/// How much deeper it is on the border itself, and how far a bay may reach inland.
const TRENCH: f32 = 90.0;
const DEEPEST_BAY: f32 = 17_000.0;
/// The low ground's slope up from the coast, which rivers run down.
const INLAND_RISE: f32 = 0.0016;

/// The noises that lay out one world.
#[derive(Clone, Debug)]
pub struct Relief {
    pub seed: u64,
    pub coasts: Coasts,
    /// Bends the others, along x and z.
    bends: [Noise; 2],
    /// High where the land is lifted into ranges.
    uplift: [Noise; 2],
    /// Main valleys follow the lines where this is zero, so they wind on without dead ends.
    valleys: Noise,
    /// Raises summits and lowers passes.
    summits: Noise,
    /// The rise and fall of the low ground.
    basins: [Noise; 2],
    bays: Noise,
}

impl Relief {
    pub fn new(seed: u64) -> Self {
        let noise = |kilometres: f32| Noise::new(seed, kilometres * 1000.0);
        Self {
            seed,
            coasts: Coasts::new(seed),
            bends: [noise(21.0), noise(23.0)],
            uplift: [noise(110.0), noise(47.0)],
            valleys: noise(34.0),
            summits: noise(11.0),
            basins: [noise(31.0), noise(12.0)],
            bays: noise(52.0),
        }
    }

    /// The eroded fields over an aligned window.
    pub fn layer(&self, level: u32, window: Window) -> Layer {
        match level.cmp(&FIRST_LEVEL) {
            Ordering::Greater => self.smooth(level, window),
            Ordering::Equal => self.eroded(level, window, &self.smooth(level, window.bordered())),
            Ordering::Less => {
                self.finer(level, window, &self.layer(level + 1, window.parent().aligned()))
            }
        }
    }

    /// One level, from the one above.
    pub fn finer(&self, level: u32, window: Window, coarse: &Layer) -> Layer {
        self.eroded(level, window, &coarse.upsampled(window))
    }

    fn eroded(&self, level: u32, window: Window, smooth: &Layer) -> Layer {
        let seed = hash(self.seed, I64Vec2::new(level.into(), 0));
        erode(seed, &Octave::of(level), spacing(level), window, smooth)
    }

    /// The fields over a window, without what is too small for the level.
    fn smooth(&self, level: u32, window: Window) -> Layer {
        window
            .samples()
            .map(|sample| self.fields(sample << level.min(63), spacing(level)))
            .collect()
    }

    /// The fields of a [`Layer`] at a place given in metres.
    fn fields(&self, place: I64Vec2, spacing: f32) -> [f32; 3] {
        let sample = |noise: &Noise, place| noise.at(place) * noise.visibility(spacing);
        let bend = Vec2::from(self.bends.each_ref().map(|noise| sample(noise, place)));
        let bent = place.wrapping_add((bend * 3500.0).as_i64vec2());

        // From 0 on the plains to 1 in the heart of a range.
        let uplift = sample(&self.uplift[0], bent) + 0.5 * sample(&self.uplift[1], bent);
        let inland = self.coasts.locate(place).1;
        let range = smoothstep(-0.68, 0.32, uplift + 0.5 * smoothstep(30e3, 90e3, inland) - 0.12);

        // From 0 on a main valley's floor to about 1 between valleys. Under a summit the floor is a pass.
        let (across, summit) = (self.valleys.at(bent), sample(&self.summits, place));
        let pass = (summit - 0.1).max(0.0);
        let away = (across * across + 0.003 + 0.1 * pass * pass).sqrt() - 0.055;
        let flank = 2.1 * away / (away + 0.6);
        let flank = MEAN_FLANK + (flank - MEAN_FLANK) * self.valleys.visibility(2.0 * spacing);
        let massif = flank * (1.0 + 0.65 * summit);

        let basin = sample(&self.basins[0], bent) + 0.5 * sample(&self.basins[1], place);
        let lowland = 30.0 + inland * INLAND_RISE + basin * (55.0 + 100.0 * range);
        // Erosion raises peaks by up to another kilometre.
        let lift = (240.0 + 1600.0 * range * range) * (massif - 0.1);
        let lift = soft_limit(lift, HIGHEST);
        // Nothing may reach a continent's border but the sea bed.
        let bay = smoothstep(-0.3, 0.9, sample(&self.bays, bent) - 0.4 * basin);
        let ashore = smoothstep(OPEN_WATER, SHELF_END, inland - DEEPEST_BAY * bay);
        let bed = SEA_BED - TRENCH * smoothstep(OPEN_WATER, 0.0, inland);
        let on_shelf = |low: f32, high: f32| bed + (low - bed + high * ashore) * ashore.sqrt();
        [
            on_shelf(lowland - 20.0, lift),
            on_shelf(lowland, (40.0 + 300.0 * range * range) * massif),
            0.15 + 0.8 * ashore * range * range.sqrt() * (0.3 + 0.7 * massif.min(1.0)),
        ]
    }
}
