//! Ground that is rough, very wide, very small or seen from very far.

use std::time::Duration;

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, I64Vec2, dvec3};
use escarp::heights::{Landscape, PropKind, Terrain};
use escarp::render::{Feature, Quality, RenderOptions};

use crate::rig::{Rig, SIZE, Shot, basic, exact, looking_down, on_gpu};
use crate::{map_of, mountains, rough, scatter};

fn chance(column: u32, row: u32) -> f64 {
    scatter(3, I64Vec2::new(column.into(), row.into()))
}

fn canopy(column: u32, row: u32) -> f64 {
    let tree = if chance(column, row) > -0.4 { 23.0 + 5.0 * chance(row, column) } else { 0.0 };
    mountains(1, column / 4, row / 4) + tree
}

fn from_outside(terrain: &Terrain) -> Camera {
    let (low, high) = terrain.bounding_box().unwrap();
    let centre = low.midpoint(high);
    Camera::looking_at(centre + dvec3(-0.2, 0.7, 0.9) * (high.x - low.x), centre)
}

fn mean_colour(shot: &Shot) -> DVec3 {
    let colours = shot.colour.pixels().map(|pixel| DVec3::from([0, 1, 2].map(|n| pixel[n].into())));
    colours.sum::<DVec3>() / shot.depths.len() as f64
}

#[test]
fn the_cost_of_any_ground_is_bounded_by_the_pixels() {
    let grounds: [fn(u32, u32) -> f64; 4] = [
        canopy,
        |column, row| 50.0 * chance(column, row),
        |column, row| f64::from((column + row) % 2 * 50),
        |column, row| if chance(column, row) > 0.9 { 60.0 } else { 0.0 },
    ];
    on_gpu(|gpu| {
        for height in grounds {
            let terrain = map_of((1500, 1500), (1.0, 1.0), height);
            let mut rig = Rig::new(gpu, &terrain, &basic());
            let triangles = rig.shoot(from_outside(&terrain)).triangles;
            assert!(triangles < u64::from(SIZE.element_product()), "{triangles}");
            assert!(rig.renderer.is_detail_bounded());
        }
    });
}

#[test]
fn a_canopy_that_is_bounded_looks_like_the_exact_one() {
    let terrain = map_of((700, 700), (1.0, 1.0), canopy);
    let camera = from_outside(&terrain);
    on_gpu(|gpu| {
        let [bounded, exact] =
            [basic(), exact()].map(|options| Rig::new(gpu, &terrain, &options).shoot(camera));
        assert!(bounded.triangles * 20 < exact.triangles);
        assert!(mean_colour(&bounded).abs_diff_eq(mean_colour(&exact), 3.0));
        // Within the pixel error of 2.2, as it is along the view.
        let pairs = || bounded.depths.iter().zip(&exact.depths);
        let is_near =
            |(a, b): &(&f64, &f64)| a == b || (*a / *b - 1.0).abs() < 2.2 / exact.focal_length();
        assert!(pairs().filter(is_near).count() * 10 > pairs().count() * 9);
    });
}

#[test]
fn mountains_are_not_bounded_and_building_ahead_gives_the_same_frame() {
    let terrain = rough(4, (1100, 771), (10.0, 13.0));
    let camera = from_outside(&terrain);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        let mut step = || rig.renderer.build_view(&rig.canvas, &camera, Duration::ZERO).unwrap();
        assert!(step() < 1.0);
        while step() < 1.0 {}
        assert!(!rig.renderer.is_streaming());
        let whole = Rig::new(gpu, &terrain, &basic()).shoot(camera);
        assert!(rig.shoot(camera).colour == whole.colour && !rig.renderer.is_detail_bounded());
    });
}

#[test]
fn snow_on_a_continent_lies_by_the_true_heights() {
    // No hill is a pixel high, so the mesh is nearly flat.
    let height = |column: u32, row: u32| {
        2500.0 + 2500.0 * (f64::from(column) / 9.0).sin() * (f64::from(row) / 11.0).cos()
    };
    let terrain = map_of((129, 129), (16_000.0, 16_000.0), height);
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let options =
                RenderOptions { quality, without: vec![Feature::Haze], ..Default::default() };
            let shot = Rig::new(gpu, &terrain, &options)
                .shoot(looking_down(dvec3(1024e3, 2600e3, 1024e3)));
            for (column, row) in (1..32).flat_map(|x| (1..32).map(move |z| (4 * x, 4 * z))) {
                let metres = height(column, row);
                let place = dvec3(f64::from(column) * 16e3, metres, f64::from(row) * 16e3);
                let is_white = shot.colour_at(place)[2] > 150;
                assert!(if is_white { metres > 2000.0 } else { metres < 4200.0 }, "{place}");
            }
        }
    });
}

#[test]
fn a_long_lens_shows_what_a_near_one_does() {
    let terrain = rough(5, (600, 600), (30.0, 30.0));
    let seen_with = |fov: f32| {
        let height = 4000.0 / f64::from(fov / 2.0).to_radians().tan();
        let mut camera = looking_down(dvec3(9000.0, height, 9000.0));
        camera.fov = fov;
        camera
    };
    let without = vec![Feature::Haze, Feature::Clouds];
    on_gpu(|gpu| {
        for options in [basic(), RenderOptions { without, ..Default::default() }] {
            let mut rig = Rig::new(gpu, &terrain, &options);
            let unlike = rig.shoot(seen_with(0.5)).share_unlike(&rig.shoot(seen_with(5.0)), 24);
            assert!(unlike < 0.05, "{unlike}");
        }
    });
}

#[test]
fn no_tree_stands_on_a_map_that_is_smaller_than_it() {
    let trees_on = |cell: f64| {
        let terrain = map_of((513, 513), (cell, cell), |column, _| f64::from(column) * cell * 0.3);
        let props = Landscape::new(&terrain, None).props(DVec2::ZERO, DVec2::splat(500.0));
        props.iter().filter(|prop| prop.kind != PropKind::Boulder).count()
    };
    assert!(trees_on(1.0) > 0);
    assert_eq!([0.01, 0.05, 0.1].map(trees_on), [0; 3]);
}
