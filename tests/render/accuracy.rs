//! The drawn surface against the true one, on maps.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, I64Vec2, dvec2, dvec3};
use escarp::heights::{Heightmap, MapOptions, StreamedMap, Terrain};
use escarp::physics::{BodyShape, Controls, World};
use escarp::render::{Feature, RenderOptions};

use crate::gdal::{gdal, write_grid};
use crate::referee::Referee;
use crate::rig::{Rig, basic, exact, looking_down, on_gpu, standing};
use crate::{fixtures, grounds, map_of, mountains, rough, scatter};

/// From the ground in eight directions, straight down, and from outside. Each is a cut.
fn tour(terrain: &Terrain) -> Vec<Camera> {
    let (low, high) = terrain.bounding_box().unwrap();
    let (centre, extent) = ((low + high) / 2.0, high - low);
    let cell = terrain.source().cell_size().min_element();
    let over = (2.0 * cell).min(extent.x.min(extent.z) / 8.0);
    let mut cameras = Vec::new();
    for heading in (0..8).map(|turn| f64::from(turn) * 45.0) {
        let behind = DVec2::from_angle((heading + 90.0).to_radians());
        let place = dvec2(extent.x, extent.z) * (0.5 + 0.37 * behind);
        cameras.push(standing(terrain, place, over, heading));
    }
    cameras.push(looking_down(centre.with_y(high.y + extent.x.min(extent.z))));
    for side in [dvec3(-0.7, 0.0, -0.6), dvec3(0.8, 0.0, 0.1), dvec3(0.05, 0.0, 0.8)] {
        let eye = (centre + side * extent).with_y(high.y + extent.length() / 8.0);
        cameras.push(Camera::looking_at(eye, centre));
    }
    cameras
}

fn assert_accurate_on_tour(terrain: &Terrain, what: &str) {
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, terrain, &basic());
        let shots: Vec<_> = tour(terrain).into_iter().map(|camera| rig.shoot(camera)).collect();
        let referee = Referee::of_map(terrain);
        referee.assert_accurate(&shots[..8], &format!("{what} from the ground"));
        referee.assert_accurate(&shots[8..9], &format!("{what} from above"));
        referee.assert_accurate(&shots[9..], &format!("{what} from outside"));
    });
}

#[test]
fn small_maps_are_drawn_within_a_pixel() {
    assert_accurate_on_tour(&rough(1, (2, 2), (30.0, 20.0)), "2 x 2");
    assert_accurate_on_tour(&rough(2, (37, 18), (1.0, 2.5)), "37 x 18");
    assert_accurate_on_tour(&rough(3, (130, 259), (3.0, 2.0)), "130 x 259");
}

#[test]
fn a_large_map_is_drawn_within_a_pixel() {
    assert_accurate_on_tour(&rough(4, (1100, 771), (10.0, 13.0)), "1100 x 771");
}

#[test]
fn a_spiky_map_is_drawn_within_a_pixel() {
    let terrain = map_of((401, 333), (2.0, 1.5), |column, row| {
        let chance = scatter(5, I64Vec2::new(column.into(), row.into()));
        mountains(5, column, row) + if chance.abs() > 0.99 { 15.0 * chance } else { chance / 2.0 }
    });
    assert_accurate_on_tour(&terrain, "spikes");
}

#[test]
fn the_referee_faults_a_coarse_picture() {
    let terrain = rough(3, (130, 259), (3.0, 2.0));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions { pixel_error: 30.0, ..basic() });
        let errors = Referee::of_map(&terrain).errors([&rig.shoot(tour(&terrain)[9])]);
        assert!(errors[errors.len() * 99 / 100] > 2.0);
    });
}

#[test]
fn a_pixel_error_of_0_is_exact() {
    let terrain = rough(6, (150, 139), (2.0, 3.0));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &exact());
        for camera in tour(&terrain).into_iter().step_by(4) {
            rig.shoot(camera).assert_exact(&terrain);
        }
    });
}

#[test]
fn a_far_spire_of_one_sample_is_not_lost() {
    let terrain =
        map_of(
            (1500, 200),
            (1.0, 1.0),
            |column, row| {
                if (column, row) == (1437, 101) { 200.0 } else { 0.0 }
            },
        );
    // The spire is narrower than a pixel, so it is put on the centres of a column of them.
    let eye = dvec3(37.0, 20.0, 101.0);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        rig.canvas.resize((191, 128).into()).unwrap();
        let shot = rig.shoot(Camera::looking_at(eye, eye + DVec3::X));
        let top = shot.points().map(|point| point.y).fold(0.0, f64::max);
        assert!((175.0..201.0).contains(&top), "it is {top} m high");
    });
}

#[test]
fn holes_are_not_drawn() {
    let from_hole = |x: f64, z: f64| dvec2(x, z).distance(dvec2(130.0, 120.0));
    let terrain = grounds::map((300, 200), (1.0, 1.0), move |x, z| {
        if from_hole(x, z) < 40.0 { f64::NAN } else { grounds::hills(x, z) / 4.0 }
    });
    on_gpu(|gpu| {
        for options in [basic(), exact()] {
            let eye = dvec3(140.0, 180.0, 110.0);
            let shot = Rig::new(gpu, &terrain, &options).shoot(looking_down(eye));
            assert!(shot.points().all(|point| from_hole(point.x, point.z) > 39.0));
            let sky: Vec<_> = shot.rays().filter(|(_, distance)| distance.is_infinite()).collect();
            assert!(sky.len() > 3000);
            let mut places = sky.iter().map(|(way, _)| eye - way * eye.y / way.y);
            assert!(places.all(|place| from_hole(place.x, place.z) < 44.0));
        }
    });
}

#[test]
fn turning_an_optimisation_off_costs_triangles_and_keeps_the_picture() {
    let terrain = rough(7, (700, 600), (5.0, 5.0));
    let (referee, camera) = (Referee::of_map(&terrain), tour(&terrain)[3]);
    on_gpu(|gpu| {
        let usual = Rig::new(gpu, &terrain, &basic()).shoot(camera);
        // Whether it saves triangles, and the share of the pixels that it may visibly change.
        for (feature, saves_triangles, may_change) in [
            (Feature::FrustumCulling, true, 0.0),
            (Feature::OcclusionCulling, true, 0.0),
            (Feature::SkirtCulling, true, 0.001),
            (Feature::AdaptiveMeshes, true, 0.03),
            (Feature::Thinning, true, 0.03),
            (Feature::FrontToBack, false, 0.001),
            (Feature::FarShading, false, 0.03),
        ] {
            let options = RenderOptions { without: vec![feature], ..basic() };
            let shot = Rig::new(gpu, &terrain, &options).shoot(camera);
            assert_eq!(
                shot.triangles.cmp(&usual.triangles),
                saves_triangles.cmp(&false),
                "{feature:?}"
            );
            let changed = shot.share_unlike(&usual, 24);
            assert!(changed <= may_change, "{feature:?} changes {changed} of the picture");
            referee.assert_accurate(&[shot], feature.name());
        }
    });
}

#[test]
fn every_format_gives_the_same_picture_height_and_collider() {
    let folder = tempfile::tempdir().unwrap();
    // The heights 10 * row + column lie in the plane through the origin with this normal.
    let normal = dvec3(-1.0, 1.0, -10.0).normalize();
    let mut camera = looking_down(dvec3(2.0, 100.0, 1.0));
    camera.fov = 2.5;
    on_gpu(|gpu| {
        for (path, options) in fixtures::every_format(folder.path()) {
            let map = Heightmap::open(std::slice::from_ref(&path), &options).unwrap();
            let terrain = Terrain::new(map);
            let points: Vec<_> = Rig::new(gpu, &terrain, &basic()).shoot(camera).points().collect();
            assert!(points.iter().all(|point| point.dot(normal).abs() < 0.01), "{path:?}");
            let south_east = points.into_iter().fold(DVec3::ZERO, DVec3::max);
            assert!(south_east.abs_diff_eq(dvec3(4.0, 24.0, 2.0), 0.4), "{path:?}");

            assert!((terrain.height_at(3.5, 0.25).unwrap() - 6.0).abs() < 1e-6, "{path:?}");

            let mut world = World::new(terrain);
            let start = dvec3(2.0, 17.0, 1.5) + normal * 0.3;
            world.add_body(BodyShape::Ball, 0.2, start, -normal).unwrap();
            let clearances = (0..30).map(|_| {
                world.advance(1.0 / 60.0, &Controls::default());
                world.models().next().unwrap().position.dot(normal)
            });
            let nearest = clearances.fold(f64::MAX, f64::min);
            assert!((nearest - 0.1).abs() < 0.03, "{path:?}: {nearest}");
        }
    });
}

#[test]
fn a_streamed_map_is_drawn_within_a_pixel_and_a_window_comes_to_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (900, 700), |column, row| 10.0 * mountains(4, column, row) as f32);
    gdal(
        folder.path(),
        "gdal_translate -of COG -co BLOCKSIZE=128 -co RESAMPLING=AVERAGE grid.tif cog.tif",
    );
    let options = MapOptions { cache: Some(folder.path().into()), ..MapOptions::default() };
    let held = Terrain::new(Heightmap::open(&[folder.path().join("grid.tif")], &options).unwrap());
    let (referee, cameras) = (Referee::of_map(&held), tour(&held));
    on_gpu(|gpu| {
        for name in ["grid.tif", "cog.tif"] {
            let open =
                || Terrain::new(StreamedMap::open(&[folder.path().join(name)], &options).unwrap());
            let mut rig = Rig::new(gpu, &open(), &basic());
            let shots: Vec<_> = cameras.iter().map(|&camera| rig.shoot(camera)).collect();
            referee.assert_accurate(&shots[..8], &format!("{name} from the ground"));
            referee.assert_accurate(&shots[8..], &format!("{name} from afar"));

            let awaited = Rig::new(gpu, &open(), &RenderOptions::default()).shoot(cameras[0]);
            let mut window = Rig::new(gpu, &open(), &RenderOptions::default());
            window.stream(cameras[0]);
            while window.renderer.is_streaming() {
                window.stream(cameras[0]);
            }
            assert!(window.stream(cameras[0]).share_unlike(&awaited, 12) < 0.02);
        }
    });
}
