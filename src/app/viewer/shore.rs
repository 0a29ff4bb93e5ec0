//! Finds dry land, since water is only drawn and nobody can stand on it.

use std::f64::consts::TAU;

use escarp::glam::{DVec2, DVec3};
use escarp::heights::Terrain;

/// Rings are searched from 4 cells out to 25,000, each this much wider than the last.
const FIRST_RING_CELLS: f64 = 4.0;
const GROWTH: f64 = 1.2;
const RINGS: i32 = 49;
const SPOKES: u32 = 16;
/// Metres above the water at which a shore begins.
const FREEBOARD: f64 = 1.0;

/// `place` itself unless it is over water, else about the nearest place, as high, that is not.
pub fn nearest_dry(terrain: &Terrain, water_level: f64, place: DVec3) -> Option<DVec3> {
    let ground = |place: DVec3| terrain.height_at(place.x, place.z);
    if ground(place).is_none_or(|height| height > water_level) {
        return Some(place);
    }
    let first_radius = FIRST_RING_CELLS * terrain.source().cell_size().min_element();
    let ring = |ring: i32| {
        (0..SPOKES).map(move |spoke| {
            let way = DVec2::from_angle(TAU * f64::from(spoke) / f64::from(SPOKES));
            place + DVec3::new(way.x, 0.0, way.y) * first_radius * GROWTH.powi(ring)
        })
    };
    let is_dry = |place| ground(place).is_some_and(|height| height > water_level + FREEBOARD);
    (0..RINGS).flat_map(ring).find(|&place| is_dry(place))
}
