//! The lie of the land before erosion: where ranges, main valleys, plains and basins are.

use glam::{I64Vec2, Vec2};

use crate::heights::erosion::grid::Window;
use crate::heights::erosion::layer::{Layer, soft_limit, spacing};
use crate::heights::erosion::noise::Noise;

/// No massif is lifted higher than this above its valleys.
const HIGHEST: f32 = 2950.0;
/// What valleys and their flanks average out to, at levels too coarse to show them.
const MEAN_FLANK: f32 = 0.6;

/// The noises that lay out one world.
#[derive(Clone, Debug)]
pub struct Relief {
    /// Bends the others, along x and z.
    bends: [Noise; 2],
    /// High where the land is lifted into ranges.
    uplift: [Noise; 2],
    /// Main valleys follow the lines where this is zero, so they wind on without dead ends.
    valleys: Noise,
    /// Raises summits and lowers passes.
    summits: Noise,
    /// The rise and fall of the low ground; lakes fill its dips.
    basins: [Noise; 2],
}

impl Relief {
    pub fn new(seed: u64) -> Self {
        let noise = |kilometres: f32| Noise::new(seed, kilometres * 1000.0);
        Self {
            bends: [noise(21.0), noise(23.0)],
            uplift: [noise(110.0), noise(47.0)],
            valleys: noise(34.0),
            summits: noise(11.0),
            basins: [noise(31.0), noise(12.0)],
        }
    }

    /// The fields over a window, without what is too small for the level.
    pub fn layer(&self, level: u32, window: Window) -> Layer {
        let mut layer = Layer::with_capacity(window.area());
        for row in 0..window.height as i64 {
            for column in 0..window.width as i64 {
                let place = window.origin.wrapping_add(I64Vec2::new(column, row)) << level.min(63);
                let [rock, sediment, ruggedness] = self.fields(place, spacing(level));
                layer.rock.push(rock);
                layer.sediment.push(sediment);
                layer.ruggedness.push(ruggedness);
            }
        }
        layer
    }

    /// The fields of a [`Layer`] at a place given in metres.
    fn fields(&self, place: I64Vec2, spacing: f32) -> [f32; 3] {
        let sample = |noise: &Noise, place| noise.at(place) * noise.visibility(spacing);
        let bend = Vec2::from(self.bends.each_ref().map(|noise| sample(noise, place)));
        let bent = place.wrapping_add((bend * 3500.0).as_i64vec2());

        // From 0 on the plains to 1 in the heart of a range.
        let range = smoothstep(
            -0.68,
            0.32,
            sample(&self.uplift[0], bent) + 0.5 * sample(&self.uplift[1], bent),
        );

        // From 0 on a main valley's floor to about 1 between valleys. Under a summit the floor is a pass.
        let (across, summit) = (self.valleys.at(bent), sample(&self.summits, place));
        let pass = (summit - 0.1).max(0.0);
        let away = (across * across + 0.003 + 0.1 * pass * pass).sqrt() - 0.055;
        let flank = 2.1 * away / (away + 0.6);
        let flank = MEAN_FLANK + (flank - MEAN_FLANK) * self.valleys.visibility(2.0 * spacing);
        let massif = flank * (1.0 + 0.65 * summit);

        let basin = sample(&self.basins[0], bent) + 0.5 * sample(&self.basins[1], place);
        let lowland = 7.0 + basin * (80.0 + 110.0 * range);
        // Erosion raises peaks by up to another kilometre.
        let lift = (240.0 + 1600.0 * range * range) * (massif - 0.1);
        let lift = soft_limit(lift, HIGHEST);
        [
            lowland - 20.0 + lift,
            lowland + (40.0 + 300.0 * range * range) * massif,
            0.15 + 0.8 * range * range.sqrt() * (0.3 + 0.7 * massif.min(1.0)),
        ]
    }
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
