//! Terrains made from formulas.

use escarp::glam::{DVec2, I64Vec2, UVec2, Vec2};
use escarp::heights::{HeightSource, Reading, Region, Terrain, Water};

/// Heights as a function of x and z in metres. NaN is a hole.
pub struct Formula<F> {
    pub cell: DVec2,
    pub size: Option<UVec2>,
    pub range: (f32, f32),
    pub height: F,
}

impl<F: Fn(f64, f64) -> f64> Formula<F> {
    fn sample(&self, cell: I64Vec2) -> f32 {
        let cell = self.size.map_or(cell, |size| cell.clamp(I64Vec2::ZERO, size.as_i64vec2() - 1));
        let place = cell.as_dvec2() * self.cell;
        (self.height)(place.x, place.y) as f32
    }
}

impl<F: Fn(f64, f64) -> f64 + Send + Sync> HeightSource for Formula<F> {
    fn cell_size(&self) -> DVec2 {
        self.cell
    }

    fn size(&self) -> Option<UVec2> {
        self.size
    }

    fn range(&self) -> (f32, f32) {
        self.range
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        let samples = region.cells().map(|cell| self.sample(cell));
        samples.map(|height| if height.is_nan() { 0.0 } else { height }).collect()
    }

    fn holes(&self, region: Region) -> Option<Vec<bool>> {
        // Only maps have holes, which spares endless ground a second pass.
        self.size.map(|_| region.cells().map(|cell| self.sample(cell).is_nan()).collect())
    }
}

/// Endless ground with cells of a metre.
pub fn endless(height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Terrain {
    Terrain::new(Formula { cell: DVec2::ONE, size: None, range: (-500.0, 500.0), height })
}

/// Endless ground with water of its own: a function of x and z gives the ground, the surface and the flow.
pub fn watered(land: impl Fn(f64, f64) -> (f64, f64, Vec2) + Send + Sync + 'static) -> Terrain {
    struct Watered<F>(F);

    impl<F: Fn(f64, f64) -> (f64, f64, Vec2) + Send + Sync> HeightSource for Watered<F> {
        fn cell_size(&self) -> DVec2 {
            DVec2::ONE
        }

        fn size(&self) -> Option<UVec2> {
            None
        }

        fn range(&self) -> (f32, f32) {
            (-500.0, 1500.0)
        }

        fn heights(&self, region: Region) -> Vec<f32> {
            self.read(region, true).heights
        }

        fn has_water(&self) -> bool {
            true
        }

        fn read(&self, region: Region, _wait: bool) -> Reading {
            let sample = |cell: I64Vec2| {
                let (ground, surface, flow) = self.0(cell.x as f64, cell.y as f64);
                (ground as f32, Water { surface: surface as f32, flow, share: 1.0, nearness: 0.0 })
            };
            let (heights, water) = region.cells().map(sample).unzip();
            Reading { heights, holes: None, water: Some(water), shortfall: None }
        }
    }
    Terrain::new(Watered(land))
}

/// A map whose range is that of its samples.
pub fn map(
    size: (u32, u32),
    cell: (f64, f64),
    height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
) -> Terrain {
    let size = UVec2::from(size);
    let mut formula = Formula { cell: cell.into(), size: Some(size), range: (0.0, 0.0), height };
    let samples = Region { level: 0, origin: I64Vec2::ZERO, size }.cells();
    formula.range = samples
        .map(|cell| formula.sample(cell))
        .fold((f32::MAX, f32::MIN), |(low, high), height| (low.min(height), high.max(height)));
    Terrain::new(formula)
}

/// Hills with slopes of up to about 25 degrees, and bumps down to a few metres long.
pub fn hills(x: f64, z: f64) -> f64 {
    18.0 * (x / 110.0).sin() * (z / 130.0).cos()
        + 2.5 * (x / 23.0 + z / 31.0).sin()
        + 0.3 * (x / 4.1).sin() * (z / 3.7).sin()
        + 0.05 * (x * 1.3).sin() * (z * 1.7).cos()
}
