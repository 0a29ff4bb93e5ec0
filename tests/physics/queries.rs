use escarp::glam::{DQuat, DVec3, I64Vec2, dvec3};
use escarp::heights::{Placement, Region, Terrain};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::assert_near;
use crate::grounds::{endless, hills, map};

fn spikes() -> Terrain {
    map((41, 7), (2.0, 3.0), |x, z| (x * 12.9 + z * 7.3).sin() * 4.0)
}

/// Every triangle of a map, in the world.
fn triangles(terrain: &Terrain) -> Vec<[DVec3; 3]> {
    let source = terrain.source();
    let size = source.size().unwrap();
    let heights = source.heights(Region { level: 0, origin: I64Vec2::ZERO, size });
    let corner = |column: u32, row: u32| {
        let height = heights[(row * size.x + column) as usize];
        let (x, z) = (f64::from(column), f64::from(row));
        let point = dvec3(x * source.cell_size().x, height.into(), z * source.cell_size().y);
        terrain.placement().to_world().transform_point3(point)
    };
    let cells = (1..size.y).flat_map(|z| (1..size.x).map(move |x| (x, z)));
    let halves = |(x, z)| {
        [corner(x - 1, z - 1), corner(x, z)].map(|tip| [tip, corner(x - 1, z), corner(x, z - 1)])
    };
    cells.flat_map(halves).collect()
}

/// The distance to a triangle and its normal, from its plane and its three edges.
fn meet(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
    let normal = (b - a).cross(c - a).normalize();
    let distance = (a - origin).dot(normal) / direction.dot(normal);
    let point = origin + direction * distance;
    let within = |&(p, q): &(DVec3, DVec3)| (q - p).cross(point - p).dot(normal) >= 0.0;
    (distance >= 0.0 && [(a, b), (b, c), (c, a)].iter().all(within)).then_some((distance, normal))
}

fn vector(limit: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-limit..limit).prop_map(DVec3::from_array)
}

fn placement() -> impl Strategy<Value = Placement> {
    (vector(1e4), vector(2.0), vector(2.0)).prop_map(|(position, turn, scale)| Placement {
        position,
        rotation: DQuat::from_scaled_axis(turn),
        scale: scale + scale.signum() * 0.2,
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn rays_agree_with_testing_every_triangle(
        placement in placement(), from in vector(60.0), to in vector(1.2),
    ) {
        let terrain = spikes().placed(placement);
        let place = |point| placement.to_world().transform_point3(dvec3(40.0, 0.0, 9.0) + point);
        let origin = place(from * dvec3(1.0, 0.15, 0.3));
        let direction = (place(to * dvec3(40.0, 5.0, 9.0)) - origin).normalize();
        let hits = triangles(&terrain).into_iter().filter_map(|t| meet(origin, direction, t));
        let expected = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        let found = terrain.cast_ray(origin, direction * 3.0, f64::INFINITY);
        prop_assert_eq!(found.is_some(), expected.is_some());
        if let (Some(hit), Some((distance, normal))) = (found, expected) {
            assert_near(hit.distance, distance, 1e-6);
            assert_near(hit.normal.dot(normal).abs(), 1.0, 1e-9);
            prop_assert!(hit.normal.dot(direction) < 0.0);
            prop_assert_eq!(terrain.cast_ray(origin, direction, distance * 0.999), None);
        }
    }

    #[test]
    fn the_bounding_box_touches_the_outermost_samples(
        mut placement in placement(), is_upright: bool,
    ) {
        if is_upright {
            placement.rotation = DQuat::from_rotation_y(placement.rotation.x * 3.0);
        }
        let terrain = spikes().placed(placement);
        let corners = triangles(&terrain).concat();
        let (min, max) = terrain.bounding_box().unwrap();
        prop_assert!(min.abs_diff_eq(corners.iter().fold(DVec3::MAX, |a, b| a.min(*b)), 1e-6));
        prop_assert!(max.abs_diff_eq(corners.iter().fold(DVec3::MIN, |a, b| a.max(*b)), 1e-6));
    }
}

#[test]
fn every_sample_and_edge_has_its_height_under_a_mirrored_placement() {
    let (position, rotation) = (dvec3(1e7, 20.0, -3e6), DQuat::from_rotation_y(0.7));
    let terrain = spikes().placed(Placement { position, rotation, scale: dvec3(2.0, 3.0, -1.5) });
    for [a, b, c] in triangles(&terrain) {
        for point in [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a)] {
            assert_near(terrain.height_at(point.x, point.z).unwrap(), point.y, 1e-6);
            assert!(terrain.normal_at(point.x, point.z).unwrap().y > 0.0);
        }
    }
}

#[test]
fn rays_along_grid_lines_and_diagonals_hit() {
    let ramp = endless(|x, _| x / 4.0);
    for direction in [DVec3::X, dvec3(1.0, 0.0, -1.0), dvec3(1.0, 0.0, 1.0)] {
        let hit = ramp.cast_ray(dvec3(-300.0, 25.0, 7.0), direction, 1e4).unwrap();
        assert_near(hit.position.x, 100.0, 1e-9);
        assert!(hit.normal.abs_diff_eq(dvec3(-1.0, 4.0, 0.0).normalize(), 1e-12));
    }
}

#[test]
fn one_wild_sample_spoils_no_height_elsewhere() {
    for wild in [1e20, -1e20] {
        let terrain = map((9, 9), (1.0, 1.0), move |x, z| if x + z == 0.0 { wild } else { x });
        assert_near(terrain.height_at(5.25, 3.5).unwrap(), 5.25, 1e-9);
        let hit = terrain.cast_ray(dvec3(5.25, 8.0, 3.5), DVec3::NEG_Y, f64::INFINITY).unwrap();
        assert_near(hit.distance, 2.75, 1e-9);
    }
}

#[test]
fn holes_and_the_outside_are_no_ground() {
    let terrain = map((9, 9), (1.0, 1.0), |x, z| if (x, z) == (4.0, 4.0) { f64::NAN } else { 2.0 });
    for (x, z) in [(4.0, 4.0), (4.4, 4.4), (3.2, 4.5), (-0.01, 3.0), (3.0, 8.01)] {
        assert_eq!(terrain.height_at(x, z), None);
    }
    for (x, z) in [(5.0, 4.0), (3.0, 4.0), (4.6, 4.6), (3.4, 3.4), (8.0, 8.0)] {
        assert_eq!(terrain.height_at(x, z), Some(2.0));
    }
    assert_eq!(terrain.cast_ray(dvec3(2.0, 4.0, 4.0), dvec3(1.0, -1.0, 0.0), 99.0), None);
}

#[test]
fn senseless_and_endless_rays_miss() {
    let terrain = endless(hills);
    assert_eq!(terrain.bounding_box(), None);
    assert_eq!(terrain.height_at(f64::NAN, 0.0), None);
    assert_eq!(terrain.height_at(1e300, 0.0), None);
    assert_eq!(terrain.cast_ray(DVec3::Y * 99.0, DVec3::ZERO, 1e3), None);
    assert_eq!(terrain.cast_ray(DVec3::Y * 99.0, DVec3::NEG_Y, f64::NAN), None);
    assert_eq!(terrain.cast_ray(DVec3::Y * 99.0, DVec3::X, f64::INFINITY), None);
    let flattened = terrain.placed(Placement { scale: DVec3::ZERO, ..Placement::default() });
    assert_eq!(flattened.height_at(0.0, 0.0), None);
}
