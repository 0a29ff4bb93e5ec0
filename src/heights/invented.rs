//! Relief between a map's samples, made as the endless world's is and pinned to the samples at every level.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec2};

use super::erosion::grid::Window;
use super::erosion::layer::Layer;
use super::erosion::noise::{hash, signed_units};
use super::erosion::octave::{FIRST_LEVEL, Octave, erode};
use super::source::{by_reading, pass_on};
use super::{HeightSource, Reading, Region, Terrain};

/// In true-scale metres: cells are halved until they are under this wide...
const WIDEST_CELL: f64 = 1.5;
/// ...on a map whose own are at least this wide. A finer one shows its own rocks.
const FINEST_MAP: f64 = 4.0;
/// Erosion takes slopes to the fourth power, so a map's relief may be at most this many cells.
const STEEPEST_MAP: f64 = 1e5;
/// Ground is rounded up to the first of these slopes, and all crags from the second.
const RUGGED_SLOPES: (f32, f32) = (0.3, 0.9);
/// The ruggedness of rounded ground, which fades away below a slope, so that lakes stay level.
const ROUNDED: (f32, f32) = (0.22, 0.1);
/// On an airless body, a square of this many samples holds at most one crater.
const CRATER_SQUARE: i64 = 16;

impl Terrain {
    /// The same terrain, with gullies, crags and ledges (or craters, with no air) down to about a metre. They are
    /// invented: every sample keeps its height, and level ground stays level. Queries and physics follow them.
    /// Endless ground, and a map with cells under 4 m wide, gain nothing.
    #[must_use]
    pub fn with_relief(self) -> Self {
        let (source, scale) = (self.source(), self.true_scale());
        let Some(size) = source.size().filter(|_| !self.has_relief()) else { return self };
        let cell = source.cell_size().element_product().sqrt() / f64::from(scale);
        let most = size.max_element().leading_zeros().saturating_sub(2).min(FIRST_LEVEL);
        let halvings = ((cell / WIDEST_CELL).log2().ceil() as u32).min(most);
        let relief = f64::from(source.range().1 - source.range().0) / f64::from(scale);
        if cell < FINEST_MAP || halvings == 0 || relief > STEEPEST_MAP * cell {
            return self;
        }
        let (has_craters, turn) = (self.is_airless(), self.is_globe().then_some(size.x - 1));
        let measured = Some(self.waiting().source);
        let invent = |source| Arc::new(Invented { source, halvings, has_craters, turn }) as _;
        Self { measured, ..self.wrapped(invent) }
    }

    /// Whether some of its ground is [invented](Self::with_relief).
    pub fn has_relief(&self) -> bool {
        self.measured.is_some()
    }

    /// The same terrain with nothing invented, for measuring.
    #[must_use]
    pub fn without_relief(&self) -> Self {
        let Some(source) = self.measured.clone() else { return self.clone() };
        let measured = Self { source, patient: None, measured: None, ..self.clone() };
        if self.patient.is_some() { measured.without_waiting() } else { measured }
    }
}

struct Invented {
    source: Arc<dyn HeightSource>,
    /// The level at which its samples are the source's finest.
    halvings: u32,
    has_craters: bool,
    /// The source's columns in one turn of a globe. Nothing is invented where its ends meet.
    turn: Option<u32>,
}

/// The source's samples that a region is made from.
struct Samples {
    window: Window,
    reading: Reading,
}

impl Samples {
    fn index(&self, sample: I64Vec2) -> usize {
        let within = (sample - self.window.origin).as_usizevec2();
        within.y * self.window.width + within.x
    }

    fn height(&self, sample: I64Vec2) -> f32 {
        self.reading.heights[self.index(sample)]
    }
}

/// What is eroded to finish a window. Pinning a sample moves its neighbours, so it is one wider.
fn eroded_for(window: Window) -> Window {
    window.bordered().aligned()
}

impl Invented {
    /// The source's samples that a region's depend on.
    fn origin_of(&self, region: Region) -> Region {
        if let Some(level) = region.level.checked_sub(self.halvings) {
            return Region { level, ..region };
        }
        let coarser = |window, _| eroded_for(window).parent().aligned();
        let window = (region.level..self.halvings).fold(Window::of(region), coarser).bordered();
        let size = UVec2::new(window.width as u32, window.height as u32);
        Region { level: 0, origin: window.origin, size }
    }

    fn layer(&self, level: u32, window: Window, samples: &Samples) -> Layer {
        if level == self.halvings {
            return self.first_layer(window, samples);
        }
        let wider = eroded_for(window);
        let smooth = self.layer(level + 1, wider.parent().aligned(), samples).upsampled(wider);
        let spacing = self.cell_size().element_product().sqrt() as f32 * (1 << level) as f32;
        let seed = hash(0, I64Vec2::new(level.into(), 0));
        let mut layer = match self.has_craters {
            true => cratered(seed, spacing, wider, smooth.cropped(wider.bordered(), wider)),
            false => erode(seed, &Octave::for_map(level), spacing, wider, &smooth),
        };
        pin(&mut layer.rock, wider, self.halvings - level, samples);
        layer.cropped(wider, window)
    }

    fn first_layer(&self, window: Window, samples: &Samples) -> Layer {
        let run = 2.0 * self.source.cell_size().as_vec2();
        let ruggedness = |sample: I64Vec2| {
            let rise = |way| samples.height(sample + way) - samples.height(sample - way);
            let slope = (Vec2::new(rise(I64Vec2::X), rise(I64Vec2::Y)) / run).length();
            let steep =
                ((slope - RUGGED_SLOPES.0) / (RUGGED_SLOPES.1 - RUGGED_SLOPES.0)).clamp(0.0, 1.0);
            match self.turn.is_some_and(|turn| (sample.x + 3).rem_euclid(turn.into()) <= 6) {
                true => 0.0,
                false if self.has_craters => 1.0,
                false => ROUNDED.0 * (slope / ROUNDED.1).min(1.0) + (1.0 - ROUNDED.0) * steep,
            }
        };
        Layer {
            rock: window.samples().map(|sample| samples.height(sample)).collect(),
            sediment: vec![0.0; window.area()],
            ruggedness: window.samples().map(ruggedness).collect(),
        }
    }
}

/// Brings each of the source's samples back to its height, and its neighbours a share of the way with it.
fn pin(rock: &mut [f32], window: Window, halvings: u32, samples: &Samples) {
    let size = I64Vec2::new(window.width as i64, window.height as i64);
    let first = (window.origin + (1 << halvings) - 1) >> halvings;
    let count = ((window.origin + size - 1) >> halvings) + 1 - first;
    let pinned = Window { origin: first, width: count.x as usize, height: count.y as usize };
    for sample in pinned.samples() {
        let (at, height) = ((sample << halvings) - window.origin, samples.height(sample));
        let index = |at: I64Vec2| (at.y * size.x + at.x) as usize;
        let lack = height - rock[index(at)];
        for y in (at.y - 1).max(0)..(at.y + 2).min(size.y) {
            for x in (at.x - 1).max(0)..(at.x + 2).min(size.x) {
                let steps = i32::from(x != at.x) + i32::from(y != at.y);
                rock[index(I64Vec2::new(x, y))] += lack * 0.6_f32.powi(steps);
            }
        }
        rock[index(at)] = height;
    }
}

/// Adds bowls with raised rims, most of them old and shallow.
fn cratered(seed: u64, spacing: f32, window: Window, mut layer: Layer) -> Layer {
    let fields = layer.rock.iter_mut().zip(&layer.ruggedness);
    for (sample, (rock, ruggedness)) in window.samples().zip(fields) {
        // Each row of squares is shifted, so that craters don't line up.
        let shift = hash(seed, I64Vec2::new(0, sample.y.div_euclid(CRATER_SQUARE))) as i64 >> 40;
        let (sample, side) = (sample + I64Vec2::X * shift, I64Vec2::splat(CRATER_SQUARE));
        let [x, y, size, freshness] = signed_units(hash(!seed, sample.div_euclid(side)));
        let (radius, half) = (3.4 + 1.2 * size, CRATER_SQUARE as f32 / 2.0);
        let middle = half + Vec2::new(x, y) * (half - 1.7 * radius);
        let radii = sample.rem_euclid(side).as_vec2().distance(middle) / radius;
        let bowl = -(1.0 - radii * radii).max(0.0).powf(1.5);
        let rim = (1.0 - ((radii - 1.0) / 0.7).powi(2)).max(0.0).powi(2);
        *rock += (bowl + 0.18 * rim)
            * 0.32
            * (0.3 + 0.7 * freshness).max(0.0).powi(2)
            * radius
            * spacing
            * ruggedness;
    }
    layer
}

impl HeightSource for Invented {
    pass_on!(source: range, is_to_scale);
    by_reading!();

    fn cell_size(&self) -> DVec2 {
        self.source.cell_size() / f64::from(1 << self.halvings)
    }

    fn size(&self) -> Option<UVec2> {
        self.source.size().map(|size| ((size - 1) << self.halvings) + 1)
    }

    fn data_bounds(&self) -> Option<(UVec2, UVec2)> {
        self.source
            .data_bounds()
            .map(|(first, last)| (first << self.halvings, last << self.halvings))
    }

    /// There are too many samples to read in full.
    fn is_streamed(&self) -> bool {
        true
    }

    fn request(&self, region: Region) -> bool {
        self.source.request(self.origin_of(region))
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        let origin = self.origin_of(region);
        let reading = self.source.read(origin, wait);
        let Some(halvings @ 1..) = self.halvings.checked_sub(region.level) else { return reading };
        let (window, samples) =
            (Window::of(region), Samples { window: Window::of(origin), reading });
        let heights = self.layer(region.level, window, &samples).rock;
        let holes = samples.reading.holes.as_ref().map(|holes| {
            // A cell with a hole at any corner is no ground, and its other heights are only guesses.
            let is_hole = |sample: I64Vec2| {
                let (low, high) = (sample >> halvings, (sample + (1 << halvings) - 1) >> halvings);
                [low, high, low.with_x(high.x), high.with_x(low.x)]
                    .iter()
                    .any(|&it| holes[samples.index(it)])
            };
            Vec::from_iter(window.samples().map(is_hole))
        });
        Reading { heights, holes: holes.filter(|it| it.contains(&true)), ..samples.reading }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::heights::Heightmap;

    /// Mountains in the west, and a lake in the east.
    fn map() -> Terrain {
        let height = |x: u32, z: u32| match x {
            ..40 => 900.0 + 300.0 * (x as f32 / 5.0).sin() * (z as f32 / 7.0).cos(),
            _ => 700.0,
        };
        Terrain::new(Heightmap::from_fn(UVec2::splat(70), DVec2::new(60.0, 90.0), height).unwrap())
    }

    #[test]
    fn samples_keep_their_heights_and_lakes_stay_level_and_slopes_grow_rough() {
        let (map, rough) = (map(), map().with_relief());
        let gap = |column: f64, row: f64| {
            let [was, is] =
                [&map, &rough].map(|it| it.height_at(column * 60.0, row * 90.0).unwrap());
            (is - was).abs()
        };
        let cells = |columns: std::ops::Range<u32>| {
            columns.flat_map(|x| (0..69).step_by(4).map(move |z| (f64::from(x), f64::from(z))))
        };
        assert!(cells(0..70).all(|(x, z)| gap(x, z) < 1e-6));
        assert!(cells(46..69).all(|(x, z)| gap(x + 0.4, z + 0.3) < 1e-3));
        let gaps = Vec::from_iter(cells(0..35).map(|(x, z)| gap(x + 0.5, z + 0.5)));
        let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
        assert!((2.0..15.0).contains(&mean) && gaps.iter().all(|&gap| gap < 50.0), "{mean}");
        assert_eq!(rough.without_relief().height_at(1234.0, 2345.0), map.height_at(1234.0, 2345.0));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..Default::default() })]

        #[test]
        fn a_height_does_not_depend_on_the_region_asked_for(
            level in 0..7u32, x in -20..400i64, z in -20..400i64, column in 0..9u32, row in 0..7u32,
        ) {
            let (terrain, origin) = (map().with_relief(), I64Vec2::new(x, z) >> (level / 2));
            let all = terrain.source().heights(Region { level, origin, size: UVec2::new(9, 7) });
            let origin = origin + UVec2::new(column, row).as_i64vec2();
            let one = terrain.source().heights(Region { level, origin, size: UVec2::ONE });
            prop_assert_eq!(one[0], all[(row * 9 + column) as usize]);
        }
    }
}
