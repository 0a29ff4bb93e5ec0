//! Keys, the mouse and the wheel.

use std::fs;

use escarp::glam::DVec3;

use crate::viewer::{ON_THE_RAMP, View, Viewer, sky_share};

fn over_the_ground(view: View) -> f64 {
    view.eye.y - view.eye.x / 10.0
}

/// Of a recorded flight, in metres a second.
fn top_speed(eyes: &[DVec3]) -> f64 {
    eyes.windows(2).map(|pair| pair[0].distance(pair[1]) * 60.0).fold(0.0, f64::max)
}

#[test]
fn keys_fly_along_the_cameras_own_axes_and_never_under_the_ground() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let mut from = viewer.view();
    let (forward, up) = (from.forward, DVec3::X.cross(from.forward));
    let ways =
        [("w", forward), ("Down", -forward), ("d", DVec3::X), ("Left", -DVec3::X), ("q", up)];
    for (key, way) in ways {
        let to = viewer.hold_until(key, |view| view.eye.distance(from.eye) > 2.0);
        assert!((to.eye - from.eye).normalize().dot(way) > 0.999, "{key}: {from:?} {to:?}");
        from = to;
    }

    viewer.input("mousemove --window %w 100 80 click --repeat 5 --delay 1 4");
    let landed = viewer.hold_until("z", |view| over_the_ground(view) < 2.0);
    let pressed_on = viewer.hold_until("z", |view| view.eye.z > landed.eye.z + 2.0);
    assert!((over_the_ground(pressed_on) - 1.5).abs() < 0.02, "{pressed_on:?}");
    viewer.quit();
}

#[test]
fn a_large_map_is_flown_fast_from_high_up_and_slowly_near_the_ground() {
    // It is 64 km wide, and 32 m high along this line.
    for (height, speed) in [(50, 150.0), (532, 500.0), (9000, 1600.0)] {
        let view = format!("--eye 32000,{height},60000 --target 32000,{height},0");
        let args = format!("ramp.asc --cell-size 1000 --look basic --size 96x64 {view}");
        let mut viewer = Viewer::open(&args, &[]);
        viewer.input("key r");
        viewer.hold_until("w", |view| view.eye.z < 60_000.0 - speed / 4.0);
        let flown = top_speed(&viewer.quit().flight("flight-0001.json"));
        assert!((flown / speed - 1.0).abs() < 0.03, "{flown} at {height} m");
    }
}

#[test]
fn a_held_mouse_turns_the_picture_and_esc_frees_it() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let start = viewer.view();
    viewer.input("key 1 mousemove --window %w 50 50 mousemove_relative 20 20");
    assert_eq!(viewer.settled_view(), start);
    let sky = sky_share(&viewer.screenshot());
    assert!((0.2..0.7).contains(&sky), "{sky}");

    viewer.take_mouse();
    viewer.input("mousemove_relative 60 0");
    let turned = viewer.settled_view();
    let yaw = turned.forward.x.atan2(-turned.forward.z);
    assert!((yaw - 60.0 * 0.005).abs() < 1e-3, "{yaw}");
    viewer.input("mousemove_relative -- 0 -60");
    viewer.wait_for_picture(|picture| sky_share(picture) > sky + 0.2);

    viewer.input("key Escape");
    let freed = viewer.settled_view();
    viewer.input("mousemove_relative 20 20");
    assert_eq!(viewer.settled_view(), freed);
    viewer.quit();
}

#[test]
fn switches_change_the_picture_and_a_click_throws() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let with_hud = viewer.screenshot();
    viewer.input("key 1");
    let plain = viewer.screenshot();
    assert!(plain != with_hud);
    for key in ["key 2", "key 3"] {
        viewer.input(key);
        assert!(viewer.screenshot() != plain, "{key}");
        viewer.input(key);
        assert!(viewer.screenshot() == plain, "{key}");
    }
    viewer.input("key h");
    viewer.wait_for_picture(|shown| shown.get_pixel(230, 10)[2] < plain.get_pixel(230, 10)[2] / 2);
    viewer.input("key h");

    viewer.take_mouse();
    assert!(viewer.screenshot() == plain);
    viewer.input("click 1 click 3 key Escape");
    assert!(viewer.screenshot() != plain);
    viewer.quit();
}

#[test]
fn tab_walks_then_drives_then_flies() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    viewer.input("key Tab");
    let standing = viewer.wait_for_view(|view| over_the_ground(view) < 2.0);
    let walked = viewer.hold_until("w", |view| view.eye.z < standing.eye.z - 2.0);
    assert!((over_the_ground(walked) - 1.7).abs() < 0.1, "{walked:?}");
    viewer.hold_until("space", |view| over_the_ground(view) > 2.2);

    viewer.input("key Tab keydown w");
    viewer.wait_for_view(|view| view.eye.z < walked.eye.z - 5.0);
    let driven = viewer.hold_until("d", |view| view.forward.x > 0.3);
    assert!((1.5..6.0).contains(&over_the_ground(driven)), "{driven:?}");

    viewer.input("keyup w key Tab");
    viewer.hold_until("q", |view| over_the_ground(view) > 10.0);
    viewer.quit();
}

#[test]
fn a_walker_lands_on_the_shore_and_is_put_back_there() {
    // The ramp comes out of the water at x = 400.
    let args = "ramp.asc --water 40 --size 96x64 --eye 320,80,400 --target 0,50,400";
    let mut viewer = Viewer::open(args, &[]);
    viewer.input("key Tab");
    let landed = viewer.wait_for_view(|view| over_the_ground(view) < 2.0);
    assert!((410.0..440.0).contains(&landed.eye.x) && landed.forward.x > 0.9, "{landed:?}");

    viewer.input("keydown shift keydown s");
    viewer.wait_for_view(|view| view.eye.x < 400.0);
    viewer.wait_for_view(|view| view.eye.x > 400.0);
    viewer.quit();
}

#[test]
fn the_sun_moves_over_the_endless_world_in_the_full_look() {
    let mut viewer = Viewer::open("--size 96x64 --sun 100,20 --bodies 4 --no-vsync", &[]);
    viewer.input("key 1 key 4");
    let morning = viewer.screenshot();
    viewer.hold_until("bracketleft", |view| view.sun_elevation < 12.0);
    let light = |bytes: &[u8]| bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>();
    assert_ne!(light(&viewer.screenshot()), light(&morning));
    viewer.quit();
}

#[test]
fn a_recorded_flight_replays_and_nothing_is_overwritten() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let precious = ["escarp-0001.png", "flight-0001.json"].map(|name| viewer.program.path(name));
    precious.iter().for_each(|path| fs::write(path, "mine").unwrap());
    let start = viewer.view();
    viewer.input("key r");
    let end = viewer.hold_until("w", |view| view.eye.distance(start.eye) > 2.0);
    viewer.screenshot();
    viewer.input("key r");
    assert_eq!(viewer.program.hear("Saved "), "flight-0002.json");

    // Quitting keeps a flight too.
    viewer.input("key r");
    let program = viewer.quit();
    assert!(precious.iter().all(|path| fs::read(path).unwrap() == b"mine"));
    let eyes = program.flight("flight-0002.json");
    assert!(eyes[0].distance(start.eye) < 0.02);
    // The ramp is flown at 16 m/s.
    assert!(eyes[eyes.len() - 1].distance(end.eye) < 0.02 + 16.0 / 60.0);
    assert!((top_speed(&eyes) - 16.0).abs() < 0.5, "{}", top_speed(&eyes));

    let mut replay = std::process::Command::new(env!("CARGO_BIN_EXE_escarp"));
    let args = "render ramp.asc --flight flight-0003.json --look basic --size 16x16 -o replay.png";
    replay.args(args.split(' ')).arg("--validate").current_dir(program.path(""));
    let output = replay.output().unwrap();
    assert!(output.status.success() && program.path("replay-0000.png").exists(), "{output:?}");
}
