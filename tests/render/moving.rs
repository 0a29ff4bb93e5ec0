//! Chunks that are chosen once for several frames, and instances that the GPU culls.

use escarp::glam::{DVec2, DVec3, Quat, Vec3, dvec3};
use escarp::heights::{Endless, Terrain};
use escarp::render::{Feature, RenderOptions, Scene};
use escarp::{Camera, Model, Shape};

use crate::rig::{Rig, basic, exact, on_gpu, standing};
use crate::{map_of, rough};

#[test]
fn a_camera_that_moves_steadily_misses_no_ground() {
    on_gpu(|gpu| {
        for (seed, over, step, turn) in
            [(1, 2.0, 0.1, 0.2), (2, 12.0, 0.7, -0.9), (3, 40.0, 2.0, 0.0)]
        {
            let terrain = rough(seed, (400, 400), (2.0, 2.0));
            let mut rig = Rig::new(gpu, &terrain, &exact());
            let without = vec![Feature::OcclusionCulling, Feature::FrustumCulling];
            let mut unculled = Rig::new(gpu, &terrain, &RenderOptions { without, ..exact() });
            let mut counts = Vec::new();
            for frame in (0..30).map(f64::from) {
                let place = DVec2::new(300.0 + frame * step, 400.0);
                let shot =
                    rig.shoot(standing(&terrain, place, over, 70.0 * seed as f64 + frame * turn));
                let whole = unculled.shoot(shot.camera);
                let depths = shot.depths.iter().zip(&whole.depths);
                let wrong =
                    depths.filter(|(own, all)| (own.recip() - all.recip()).abs() > 1e-3 / **all);
                assert!(wrong.count() < 5, "seed {seed}, frame {frame}");
                counts.push(shot.triangles);
            }
            counts.dedup();
            assert!(counts.len() < 20, "the chunks changed in {} frames", counts.len());
        }
    });
}

#[test]
fn a_window_that_chooses_ahead_draws_what_a_still_camera_would() {
    let terrain = rough(4, (400, 400), (2.0, 2.0));
    let at = |frame: u32| {
        standing(
            &terrain,
            DVec2::new(300.0, 400.0) + f64::from(frame) * 0.5,
            30.0,
            f64::from(frame) * 0.5,
        )
    };
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &exact());
        // The second time, all that it needs has been built.
        for frame in 0..40 {
            rig.shoot(at(frame));
        }
        for frame in 0..40 {
            let sky = |shot: crate::rig::Shot| {
                shot.rays()
                    .step_by(7)
                    .filter(|(way, drawn)| {
                        drawn.is_infinite()
                            && terrain.cast_ray(shot.camera.position, *way, f64::INFINITY).is_some()
                    })
                    .count()
            };
            assert!(sky(rig.stream(at(frame))) < 30, "frame {frame}");
        }
        let rested = [39; 2].map(|frame| rig.shoot(at(frame)));
        assert_eq!(rested[1].depths, Rig::new(gpu, &terrain, &exact()).shoot(at(39)).depths);
    });
}

#[test]
fn only_the_models_in_view_are_drawn_and_each_in_its_place() {
    let terrain = map_of((9, 9), (1.0, 1.0), |_, _| -1000.0);
    let crate_at = |position: DVec3| Model {
        shape: Shape::Box,
        position,
        rotation: Quat::IDENTITY,
        half_size: Vec3::splat(0.5),
        colour: [255; 4],
    };
    // A wall of 200, shuffled with 9,800 that are behind the camera.
    let places = (0..10_000).map(|number| match number % 50 {
        7 => dvec3(f64::from(number / 50 % 20) - 9.5, f64::from(number / 1000) - 4.5, -20.0),
        _ => dvec3(0.0, 0.0, 5.0 + f64::from(number)),
    });
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        let mut draw = |models| {
            rig.draw(&Scene { models, ..Scene::new(Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z)) })
        };
        let (one, all) =
            (draw(vec![crate_at(DVec3::NEG_Z * 20.0)]), draw(places.map(crate_at).collect()));
        assert!(one.triangles > 0 && all.triangles == 200 * one.triangles);
        for (way, distance) in all.rays() {
            let on_wall = way * (19.5 / -way.z);
            if on_wall.x.abs() < 9.9 && on_wall.y.abs() < 4.9 {
                assert!((distance - on_wall.length()).abs() < 0.7);
            }
        }
    });
}

#[test]
fn a_frame_takes_few_commands_however_much_is_in_view() {
    let terrain = Terrain::new(Endless::new(0));
    let without = vec![Feature::OcclusionCulling, Feature::SkirtCulling];
    let options =
        RenderOptions { water_level: Some(Endless::WATER_LEVEL), without, ..Default::default() };
    on_gpu(|gpu| {
        let mut scene = Scene::new(standing(&terrain, DVec2::new(-34_890.0, 64_561.0), 1.7, 198.0));
        scene.camera.fov = 100.0;
        let (position, half_size) =
            (scene.camera.position + scene.camera.forward() * 9.0, Vec3::ONE);
        let model = |shape| Model {
            shape,
            position,
            rotation: Quat::IDENTITY,
            half_size,
            colour: [255; 4],
        };
        scene.models =
            [Shape::Ball, Shape::Box, Shape::Chassis, Shape::Wheel].map(model).repeat(50);
        let shot = Rig::new(gpu, &terrain, &options).draw(&scene);
        for pass in ["cull", "shadows", "reflection", "trees", "grass", "water", "tone-map"] {
            assert!(shot.passes.contains(&pass), "{pass}");
        }
        assert!(shot.commands < 100, "{}", shot.commands);
    });
}
