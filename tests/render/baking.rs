//! Fast quality's baked ground, held against the same ground shaded in every pixel.

use escarp::glam::{DQuat, dvec2, dvec3};
use escarp::heights::{Placement, Terrain};
use escarp::render::{Feature, Quality, RenderOptions, Scene, Sun};

use crate::full::{EAST_45, brightness, grey, lit, options};
use crate::rig::{Rig, looking_down, on_gpu, standing};
use crate::streaming::PATIENCE;
use crate::{map_of, rough};

const EVENING: Sun = Sun { azimuth: 250.0, elevation: 14.0 };

fn mountains() -> Terrain {
    rough(3, (700, 500), (30.0, 40.0))
}

fn fast(without: &[Feature]) -> RenderOptions {
    options(Quality::Fast, &[without, &[Feature::Trees]].concat())
}

#[test]
fn baked_ground_looks_like_ground_that_is_shaded_afresh() {
    let turned = Placement {
        rotation: DQuat::from_rotation_y(0.7),
        scale: dvec3(-1.0, 1.0, 1.0),
        ..Default::default()
    };
    on_gpu(|gpu| {
        for placement in [Placement::default(), turned] {
            let terrain = mountains().placed(placement);
            let place = placement.to_world().transform_point3(dvec3(9000.0, 0.0, 11_000.0));
            let camera = standing(&terrain, dvec2(place.x, place.z), 900.0, 40.0);
            let mut baked = Rig::new(gpu, &terrain, &fast(&[]));
            let mut live = Rig::new(gpu, &terrain, &fast(&[Feature::Baking]));
            let [morning, evening] = [EAST_45, EVENING].map(|sun| {
                let (baked, live) = (baked.draw(&lit(camera, sun)), live.draw(&lit(camera, sun)));
                let unlike = baked.share_unlike(&live, 24);
                assert!(unlike < 0.06 && baked.depths == live.depths, "{unlike}");
                baked
            });
            assert!(morning.share_unlike(&evening, 24) > 0.3);
        }
    });
}

#[test]
fn baked_ground_is_as_bright_at_the_edge_of_a_hole() {
    let terrain = map_of((300, 200), (10.0, 10.0), |column, row| {
        if dvec2(column.into(), row.into()).distance(dvec2(130.0, 120.0)) < 40.0 {
            f64::NAN
        } else {
            100.0
        }
    });
    let scene = lit(looking_down(dvec3(1400.0, 1200.0, 1100.0)), EAST_45);
    on_gpu(|gpu| {
        let shot = Rig::new(gpu, &terrain, &grey(Quality::Fast)).draw(&scene);
        let usual = brightness(&shot, dvec3(1900.0, 100.0, 1100.0));
        let darkest = shot.points().map(|at| brightness(&shot, at)).fold(f32::MAX, f32::min);
        assert!(
            shot.depths.contains(&f64::INFINITY) && darkest > 0.93 * usual,
            "{darkest} {usual}"
        );
    });
}

#[test]
fn ground_is_baked_once_and_a_window_catches_up_with_the_sun() {
    let terrain = mountains();
    let camera = standing(&terrain, dvec2(9000.0, 11_000.0), 300.0, 40.0);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &fast(&[]));
        assert!(rig.draw(&lit(camera, EAST_45)).passes.contains(&"bake"));
        assert!(!rig.draw(&lit(camera, EAST_45)).passes.contains(&"bake"));

        let evening = Scene { wait_for_terrain: false, ..lit(camera, EVENING) };
        let caught_up = (0..PATIENCE).find_map(|_| {
            let shot = rig.draw(&evening);
            (!rig.renderer.is_streaming()).then_some(shot)
        });
        let fresh = Rig::new(gpu, &terrain, &fast(&[])).draw(&lit(camera, EVENING));
        assert_eq!(caught_up.unwrap().share_unlike(&fresh, 2), 0.0);
    });
}

#[test]
fn a_frame_that_fails_leaves_its_baking_to_the_next() {
    let terrain = mountains();
    let scene = lit(standing(&terrain, dvec2(9000.0, 11_000.0), 300.0, 40.0), EAST_45);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &fast(&[]));
        let failure = rig.renderer.draw_with(&mut rig.canvas, &scene, |frame| {
            frame.pass("no pipeline", |pass| pass.draw(0..3, 0..1))
        });
        assert!(failure.is_err());
        let fresh = Rig::new(gpu, &terrain, &fast(&[])).draw(&scene);
        assert_eq!(rig.draw(&scene).share_unlike(&fresh, 0), 0.0);
    });
}
