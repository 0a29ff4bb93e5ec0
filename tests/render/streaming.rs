//! Frames that don't wait for the terrain, as in a window.

use std::sync::{Arc, RwLock};

use escarp::Camera;
use escarp::glam::{dvec2, dvec3};
use escarp::render::RenderOptions;

use crate::referee::Referee;
use crate::rig::{Rig, Shot, basic, looking_down, on_gpu, standing};
use crate::{grounds, rough};

/// Far more frames than any view here takes to finish.
pub const PATIENCE: usize = 2000;

/// Streams until nothing more is on its way, and checks each frame.
fn settle(rig: &mut Rig, camera: Camera, mut check: impl FnMut(&Shot)) -> Shot {
    let finished = (0..PATIENCE).find_map(|_| {
        let shot = rig.stream(camera);
        check(&shot);
        (!rig.renderer.is_streaming()).then_some(shot)
    });
    finished.expect("it never stops building")
}

#[track_caller]
fn assert_no_sky(shot: &Shot) {
    let sky = shot.depths.iter().filter(|depth| depth.is_infinite()).count();
    assert_eq!(sky, 0, "sky shows through the ground from {}", shot.camera.position);
}

#[test]
fn there_are_no_cracks_after_a_cut_or_in_flight() {
    let terrain = rough(9, (1100, 1100), (1.0, 1.0));
    let (referee, top) = (Referee::of_map(&terrain), f64::from(terrain.source().range().1));
    let looking_in = |turn: f64| {
        let way = dvec3(turn.cos(), 0.0, turn.sin());
        let eye = dvec3(550.0, top + 2.0, 550.0) + way * 300.0;
        Camera::looking_at(eye, eye - way.with_y(0.8))
    };
    on_gpu(|gpu| {
        for chunk_budget in [basic().chunk_budget, 0] {
            let mut rig = Rig::new(gpu, &terrain, &RenderOptions { chunk_budget, ..basic() });
            rig.shoot(looking_down(dvec3(550.0, 5000.0, 550.0)));
            for cut in [0.3, 2.5, 4.4] {
                let finished = settle(&mut rig, looking_in(cut), assert_no_sky);
                referee.assert_accurate(&[finished], "streamed");
            }
            (0..30)
                .for_each(|frame| assert_no_sky(&rig.stream(looking_in(f64::from(frame) / 12.0))));
        }
    });
}

#[test]
fn turning_round_shows_ground_before_any_more_is_read() {
    let gate = Arc::new(RwLock::new(()));
    let terrain = grounds::endless({
        let gate = gate.clone();
        move |x, z| gate.read().map_or(0.0, |_| (x / 90.0).sin() + (z / 70.0).sin())
    });
    // The largest nodes meet at the origin, so those behind the camera have never been in view.
    let facing = |way: f64| {
        let eye = dvec3(-300.0, 100.0, -300.0);
        Camera::looking_at(eye, eye + dvec3(way, -0.7, way))
    };
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        settle(&mut rig, facing(-1.0), |_| {});
        let _closed = gate.write().unwrap();
        assert_no_sky(&rig.stream(facing(1.0)));
    });
}

#[test]
fn nothing_is_built_while_the_camera_is_still() {
    let terrain = rough(10, (600, 500), (2.0, 2.0));
    let camera = standing(&terrain, dvec2(200.0, 800.0), 30.0, 50.0);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions { chunk_budget: 0, ..basic() });
        let finished = settle(&mut rig, camera, |_| {});
        for _ in 0..5 {
            assert!(rig.stream(camera).depths == finished.depths && !rig.renderer.is_streaming());
        }
        assert!(rig.shoot(camera).depths == finished.depths, "waiting gives another surface");
    });
}
