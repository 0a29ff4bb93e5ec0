//! The renderer's pictures, held against geometry and known values, under validation.

mod accuracy;
mod baking;
mod changes;
mod climate;
mod commands;
mod curvature;
mod digits;
mod endless;
mod eye_level;
#[path = "../formats/fixtures.rs"]
mod fixtures;
mod flare;
mod full;
#[path = "../formats/gdal.rs"]
mod gdal;
mod globe;
mod golden;
#[path = "../physics/grounds.rs"]
mod grounds;
mod hard_maps;
mod limits;
mod located;
mod look;
mod moving;
mod overlays;
mod placement;
mod places;
mod referee;
mod relief;
mod rig;
mod rivers;
mod streaming;
mod temporal;
#[path = "../gpu/validation.rs"]
mod validation;
mod water;

use escarp::glam::{DVec2, I64Vec2, UVec2};
use escarp::heights::{Heightmap, Terrain};

/// From -1 to 1, and unrelated from one place or seed to the next.
fn scatter(seed: u64, place: I64Vec2) -> f64 {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(mix(mix(mix(seed) ^ place.x as u64) ^ place.y as u64));
    (bits >> 11) as f64 / (1u64 << 52) as f64 - 1.0
}

/// Mountains with detail at every scale from 2 to 128 cells.
fn mountains(seed: u64, column: u32, row: u32) -> f64 {
    let octave = |level: u64| {
        let width = f64::from(1 << level);
        let place = UVec2::new(column, row).as_dvec2() / width;
        let (corner, part) = (place.floor().as_i64vec2(), place.fract());
        let at = |x, z| scatter(seed * 8 + level, corner + I64Vec2::new(x, z));
        let along = |z| at(0, z) + (at(1, z) - at(0, z)) * part.x;
        (along(0) + (along(1) - along(0)) * part.y) * width * 0.3
    };
    (1..8).map(octave).sum()
}

fn map_of(size: (u32, u32), cell: (f64, f64), height: impl Fn(u32, u32) -> f64 + Sync) -> Terrain {
    let height = |column, row| height(column, row) as f32;
    Terrain::new(Heightmap::from_fn(size.into(), DVec2::from(cell), height).unwrap())
}

fn rough(seed: u64, size: (u32, u32), cell: (f64, f64)) -> Terrain {
    map_of(size, cell, |column, row| mountains(seed, column, row) * cell.0)
}
