//! Chooses where a walker or a car comes down: on dry land, since water is only drawn, and in the open.

use std::f64::consts::TAU;

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::heights::{Landscape, PropKind, Terrain};

/// Rings are searched from 4 cells out to 25,000, each this much wider than the last.
const FIRST_RING_CELLS: f64 = 4.0;
const GROWTH: f64 = 1.2;
const RINGS: i32 = 49;
const SPOKES: u32 = 16;
/// Metres above the water at which a shore begins.
const FREEBOARD: f64 = 1.0;
/// Open ground has no tree within this many metres.
const OPEN: f64 = 40.0;
/// It is sought this many times as far as the camera is high, so a low camera lands where it is.
const GLIDE: f64 = 3.0;

/// `place` itself unless it is over water, else about the nearest place, as high, that is not.
pub fn nearest_dry(terrain: &Terrain, water_level: f64, place: DVec3) -> Option<DVec3> {
    if terrain.height_at(place.x, place.z).is_none_or(|height| height > water_level) {
        return Some(place);
    }
    around(terrain, place).find(|&place| is_dry(terrain, water_level, place))
}

/// About the nearest place, as high as `place`, that has a view from the ground.
pub fn nearest_open(terrain: &Terrain, water_level: Option<f32>, place: DVec3) -> Option<DVec3> {
    let (landscape, shore) =
        (Landscape::new(terrain, water_level), water_level.unwrap_or(f32::MIN).into());
    let is_open = |place: DVec3| {
        let props = landscape.props(place.xz() - OPEN, place.xz() + OPEN);
        props.iter().all(|prop| prop.kind == PropKind::Boulder)
    };
    let reach = GLIDE * (place.y - terrain.height_at(place.x, place.z)?);
    let near = around(terrain, place).take_while(|other| other.distance(place) < reach);
    std::iter::once(place).chain(near).find(|&it| is_dry(terrain, shore, it) && is_open(it))
}

fn is_dry(terrain: &Terrain, water_level: f64, place: DVec3) -> bool {
    terrain.height_at(place.x, place.z).is_some_and(|height| height > water_level + FREEBOARD)
}

/// Places as high as this one, the nearest first.
fn around(terrain: &Terrain, place: DVec3) -> impl Iterator<Item = DVec3> {
    let first_radius = FIRST_RING_CELLS * terrain.source().cell_size().min_element();
    (0..RINGS).flat_map(move |ring| {
        (0..SPOKES).map(move |spoke| {
            let way = DVec2::from_angle(TAU * f64::from(spoke) / f64::from(SPOKES));
            place + DVec3::new(way.x, 0.0, way.y) * first_radius * GROWTH.powi(ring)
        })
    })
}

#[cfg(test)]
mod tests {
    use escarp::glam::UVec2;
    use escarp::heights::Heightmap;

    use super::*;

    #[test]
    fn a_high_camera_glides_clear_of_trees_and_a_low_one_does_not() {
        let plain = Heightmap::from_fn(UVec2::splat(400), DVec2::splat(10.0), |_, _| 100.0);
        let terrain = Terrain::new(plain.unwrap());
        let mut trees =
            Landscape::new(&terrain, None).props([1600.0; 2].into(), [2390.0; 2].into());
        trees.retain(|prop| prop.kind != PropKind::Boulder);
        let from_centre = |base: DVec3| base.xz().distance(DVec2::splat(2000.0)) as u32;
        let tree =
            trees.iter().map(|tree| tree.base).min_by_key(|&base| from_centre(base)).unwrap();

        let open = nearest_open(&terrain, None, tree + DVec3::Y * 300.0).unwrap();
        assert!(trees.iter().all(|tree| tree.base.xz().distance(open.xz()) >= OPEN));
        assert_eq!(nearest_open(&terrain, None, tree + DVec3::Y * 5.0), None);
    }
}
