//! The endless world: heights made from a seed.
//!
//! The world is built as a pyramid. [`relief`] lays out ranges, valleys and basins on a grid of 2 km.
//! Each finer level is the one above, interpolated, plus one octave of [`erosion`](super::erosion):
//! gullies that run down the slopes which the coarser octaves made, and so branch off their gullies.
//! A sample therefore costs the same at every level, and reads only a few samples round it.

mod relief;

#[cfg(test)]
mod tests;
mod viewpoint;

use std::cmp::Ordering;

use glam::{DVec2, DVec3, I64Vec2, UVec2};

use self::relief::Relief;
use super::erosion::grid::Window;
use super::erosion::layer::{self, Layer};
use super::erosion::noise;
use super::erosion::octave::{FIRST_LEVEL, Octave, erode};
use super::{HeightSource, Region};

/// Ground without end, with a sample every metre: mountain ranges, valleys, plains and lakes.
///
/// Heights depend only on the seed, the level and the place.
#[derive(Clone, Debug)]
pub struct Endless {
    seed: u64,
    relief: Relief,
}

impl Endless {
    /// The height of every lake's surface, in metres. Lakes are dry unless this is given as
    /// [`RenderOptions::water_level`](crate::render::RenderOptions::water_level).
    pub const WATER_LEVEL: f32 = 0.0;

    /// The world that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        Self { seed, relief: Relief::new(seed) }
    }

    /// A scenic opening view, as the eye and the point that it looks at. The eye is 220 m above dry, gentle
    /// ground, and faces high mountains, across a lake where there is one.
    pub fn viewpoint(&self) -> (DVec3, DVec3) {
        viewpoint::find(self)
    }

    /// The fields over an aligned window.
    fn layer(&self, level: u32, window: Window) -> Layer {
        let smooth = match level.cmp(&FIRST_LEVEL) {
            Ordering::Greater => return self.relief.layer(level, window),
            Ordering::Equal => self.relief.layer(level, window.bordered()),
            Ordering::Less => self.layer(level + 1, window.parent().aligned()).upsampled(window),
        };
        let seed = noise::hash(self.seed, I64Vec2::new(level.into(), 0));
        erode(seed, &Octave::of(level), layer::spacing(level), window, &smooth)
    }
}

impl HeightSource for Endless {
    fn cell_size(&self) -> DVec2 {
        DVec2::ONE
    }

    fn size(&self) -> Option<UVec2> {
        None
    }

    fn range(&self) -> (f32, f32) {
        (layer::BOTTOM, layer::CEILING)
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        let (level, asked) = (region.level, Window::of(region));
        let window = asked.aligned();
        let layer = self.layer(level, window);
        let skipped = (asked.origin.x - window.origin.x) as usize;
        let mut heights = Vec::with_capacity(asked.area());
        for row in 0..asked.height {
            heights.extend(layer.surface(
                row * window.width + skipped,
                asked.width,
                layer::spacing(level),
            ));
        }
        heights
    }
}
