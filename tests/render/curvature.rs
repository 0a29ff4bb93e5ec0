//! The Earth's curve, against closed-form geometry.

use escarp::glam::{DVec3, UVec2};
use escarp::heights::Terrain;
use escarp::render::{Feature, RenderOptions};

use crate::located::{REFRACTION, camera_at, east_north_up, located, place, radii_at};
use crate::mountains;
use crate::rig::{Rig, SIZE, Shot, basic, on_gpu};

/// The row, from the top, at which ground begins in a column.
fn skyline(shot: &Shot, column: u32) -> f64 {
    (0..SIZE.y)
        .position(|row| shot.depths[(row * SIZE.x + column) as usize].is_finite())
        .unwrap_or(usize::MAX) as f64
}

#[test]
fn the_horizon_dips_as_it_does_through_the_air_in_any_projection() {
    let maps = [
        ("EPSG:4326", [4.0, 62.5, 14.0, 57.5]),
        ("EPSG:32632", [2e5, 6.95e6, 8e5, 6.35e6]),
        ("EPSG:3857", [4e5, 9e6, 1.6e6, 7.8e6]),
    ];
    on_gpu(|gpu| {
        for (system, edges) in maps {
            let terrain = located(system, edges, (700, 700), |_, _| 0.0).curved();
            let mut rig = Rig::new(gpu, &terrain, &basic());
            let (along, across) = radii_at(60.0);
            for (height, heading, radius) in
                [(2.0, 0.0, along), (300.0, 90.0, across), (4000.0, 180.0, along)]
            {
                let dip = (2.0 * height * (1.0 - REFRACTION) / radius).sqrt();
                let mut camera =
                    camera_at(&terrain, place(60.0, 9.0), height, heading, -dip.to_degrees());
                // Without refraction it would be 8 pixels lower.
                camera.fov = dip.to_degrees() as f32 * 1.1;
                let row = skyline(&rig.shoot(camera), SIZE.x / 2);
                assert!(
                    (row - f64::from(SIZE.y / 2)).abs() <= 1.0,
                    "{system} from {height} m: {row}"
                );
            }
        }
    });
}

#[test]
fn a_far_peak_stands_at_its_true_bearing_and_elevation_until_it_sinks() {
    // Samples lie at whole hundredths of a degree, and the summit at 61.5 north and 11 east.
    let cone = |column: u32, row: u32| {
        (4000.0 - 1000.0 * f64::from(column.abs_diff(700).max(row.abs_diff(50)))).max(0.0)
    };
    let terrain = located("EPSG:4326", [3.995, 62.005, 12.005, 57.995], (801, 401), cone).curved();
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        for (from, is_seen) in
            [(place(60.4, 9.0), true), (place(61.5, 7.5), true), (place(59.0, 8.0), false)]
        {
            let way = east_north_up((from, 50.0), (place(61.5, 11.0), 4000.0));
            let level = way.truncate().length();
            let elevation = way.z.atan2(level) + REFRACTION * level / (2.0 * radii_at(61.0).1);
            let mut camera = camera_at(
                &terrain,
                from,
                50.0,
                way.x.atan2(way.y).to_degrees(),
                elevation.to_degrees(),
            );
            camera.fov = 1.5;
            let shot = rig.shoot(camera);
            let middle = skyline(&shot, SIZE.x / 2 - 1).min(skyline(&shot, SIZE.x / 2));
            let [left, right] =
                [SIZE.x / 2 - 7, SIZE.x / 2 + 6].map(|column| skyline(&shot, column));
            if is_seen {
                assert!((middle - f64::from(SIZE.y / 2)).abs() <= 1.0, "{middle} from {from}");
                assert!(left > middle + 2.0 && (left - right).abs() <= 2.0, "{left} {right}");
            } else {
                assert!(middle < f64::from(SIZE.y / 2) - 5.0 && left == middle, "{middle}");
            }
        }
    });
}

fn wide_range() -> Terrain {
    located("EPSG:4326", [5.0, 66.0, 13.0, 63.0], (700, 600), |column, row| {
        40.0 * mountains(3, column, row) + 1500.0
    })
    .curved()
}

#[test]
fn rays_picking_and_culling_agree_with_the_picture() {
    let terrain = wide_range();
    on_gpu(|gpu| {
        let fine = RenderOptions { pixel_error: 0.0, ..basic() };
        let without =
            vec![Feature::OcclusionCulling, Feature::FrustumCulling, Feature::SkirtCulling];
        let mut all = Rig::new(gpu, &terrain, &RenderOptions { without, ..fine.clone() });
        let mut rig = Rig::new(gpu, &terrain, &fine);
        for (above, heading, pitch) in
            [(30.0, 70.0, 0.0), (2500.0, 100.0, -3.0), (90_000.0, 60.0, -40.0)]
        {
            let mut camera = camera_at(&terrain, place(64.0, 6.0), above, heading, pitch);
            // Through a wider lens, SwiftShader's vertices, which snap to a sixteenth of a pixel, would count.
            camera.fov = 12.0;
            let (shot, whole) = (rig.shoot(camera), all.shoot(camera));
            shot.assert_exact(&terrain);
            assert!(shot.share_unlike(&whole, 0) < 1e-3 && shot.triangles < whole.triangles);
            let rays = Vec::from_iter((0..).zip(shot.rays()).step_by(37));
            let is_wrong = |&&(index, (_, drawn)): &&(u32, (DVec3, f64))| {
                let pixel = UVec2::new(index % SIZE.x, index / SIZE.x).as_dvec2() + 0.5;
                let pick = rig.renderer.pick(&camera, SIZE, pixel);
                pick.map_or(drawn.is_finite(), |pick| (pick.distance / drawn - 1.0).abs() > 0.005)
            };
            let wrong = rays.iter().filter(is_wrong).count();
            assert!(wrong * 50 < rays.len(), "{wrong} of {} from {above} m", rays.len());
        }
    });
}

#[test]
fn a_pick_gives_the_true_slope_far_from_where_the_map_is_to_scale() {
    // It rises by 2,000 m for each degree eastward.
    let terrain = located("EPSG:4326", [0.0, 80.0, 4.0, 40.0], (300, 2800), |column, _| {
        f64::from(column) * 8000.0 / 300.0
    })
    .curved();
    on_gpu(|gpu| {
        let (mut rig, camera) = (
            Rig::new(gpu, &terrain, &basic()),
            camera_at(&terrain, place(79.0, 2.0), 900.0, 0.0, -90.0),
        );
        rig.shoot(camera);
        let pick = rig.renderer.pick(&camera, SIZE, SIZE.as_dvec2() / 2.0).unwrap();
        let run = east_north_up((place(79.0, 2.0), 0.0), (place(79.0, 3.0), 0.0)).length();
        assert!(
            (f64::from(pick.slope) - (2000.0 / run).atan().to_degrees()).abs() < 0.05,
            "{pick:?}"
        );
        assert!(
            (pick.distance - 900.0).abs() < 0.1 && pick.point.distance(camera.position) < 900.1
        );
    });
}
