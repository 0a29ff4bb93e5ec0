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

    viewer.take_mouse();
    viewer.input("click --repeat 5 --delay 1 4 key Escape");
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
    let mut viewer = Viewer::open(&format!("{ON_THE_RAMP} --mouse-speed 6"), &[]);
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
fn the_free_cursor_zooms_pans_orbits_and_flies_by_the_ground_under_it() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let start = viewer.settled_view();
    // The middle of the picture shows this point.
    let point = DVec3::new(320.0, 32.0, 80.0);
    let assert_seen = |view: View, distance: f64| {
        let (way, away) = (point - view.eye).normalize_and_length();
        assert!(way.dot(view.forward) > 0.9999 && (away / distance - 1.0).abs() < 0.02, "{view:?}");
    };
    let (width, height) = viewer.screenshot().dimensions();
    let middle = format!("mousemove --window %w {} {}", width / 2, height / 2);

    viewer.input(&format!("{middle} click 4"));
    // winit takes both the press and the release of xdotool's wheel for a notch.
    let distance = 0.64 * start.eye.distance(point);
    assert_seen(viewer.settled_view(), distance);

    viewer.input("mousedown 3 mousemove_relative 30 30 mouseup 3");
    let turned = viewer.settled_view();
    assert_seen(turned, distance);
    assert!(turned.forward.x > 0.3 && turned.forward.y < start.forward.y - 0.3, "{turned:?}");

    viewer.input(&format!("{middle} mousedown 1 mousemove_relative 20 0 mouseup 1"));
    let panned = viewer.settled_view();
    let leftward = (panned.eye - turned.eye).dot(DVec3::Y.cross(turned.forward).normalize());
    let pixel = distance * 2.0 * 22.5_f64.to_radians().tan() / f64::from(height);
    assert!((leftward / pixel - 20.0).abs() < 0.5 && panned.eye.y == turned.eye.y, "{panned:?}");

    viewer.input("click --repeat 2 --delay 20 1");
    viewer.wait_for_view(|view| view.eye.distance(point) < 0.125 * distance);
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
    // The camera was looking at the ramp 320 m ahead.
    assert!(standing.eye.with_y(0.0).distance(DVec3::new(320.0, 0.0, 80.0)) < 1.0, "{standing:?}");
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
fn a_walker_lands_on_the_shore_and_swims_and_a_flooded_car_is_put_back_there() {
    // The ramp comes out of the water at x = 400.
    let args = "ramp.asc --water 40 --size 96x64 --eye 320,80,400 --target 0,50,400";
    let mut viewer = Viewer::open(args, &[]);
    viewer.input("key Tab");
    let landed = viewer.wait_for_view(|view| over_the_ground(view) < 2.0);
    assert!((410.0..440.0).contains(&landed.eye.x) && landed.forward.x > 0.9, "{landed:?}");

    viewer.input("keydown shift keydown s");
    let afloat = viewer.wait_for_view(|view| view.eye.x < 380.0);
    assert!((40.1..40.6).contains(&afloat.eye.y), "{afloat:?}");

    // The car starts on the shore, and backs into the water.
    viewer.input("key Tab");
    viewer.wait_for_view(|view| view.eye.x > 392.0);
    viewer.wait_for_view(|view| view.eye.x < 386.0);
    viewer.wait_for_view(|view| view.eye.x > 392.0);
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

#[test]
fn a_drowned_map_says_that_there_is_nowhere_to_stand() {
    let mut viewer = Viewer::open("ramp.asc --water 100 --size 96x64", &[]);
    let flying = viewer.settled_view();
    viewer.input("key Tab");
    viewer.program.hear("There is nowhere to stand");
    assert_eq!(viewer.settled_view(), flying);
    viewer.quit();
}

#[test]
fn the_printed_view_gives_the_same_picture_of_a_tiny_map_through_any_lens() {
    let map = "ramp.asc --cell-size 0.0001 --exaggeration 0.00001 --look basic --size 96x64";
    let mut viewer = Viewer::open(&format!("{map} --fov 20"), &[]);
    viewer.input("key 1");
    let shown = viewer.screenshot();
    viewer.input("key v");
    let view = viewer.program.hear("--eye ");
    let program = viewer.quit();

    let mut render = std::process::Command::new(env!("CARGO_BIN_EXE_escarp"));
    render.args(format!("render {map} -o again.png --eye {view}").split(' '));
    assert!(render.current_dir(program.path("")).output().unwrap().status.success());
    let again = escarp::image::open(program.path("again.png")).unwrap().into_rgb8();
    assert!(sky_share(&shown) < 0.8 && (sky_share(&again) - sky_share(&shown)).abs() < 0.005);
}

#[test]
fn quality_changes_with_a_key_and_a_screenshot_has_every_pixel_at_any_render_scale() {
    let mut viewer = Viewer::open("ramp.asc --size 240x160 --quality fast --render-scale 0.5", &[]);
    viewer.input("key 1");
    let fast = viewer.screenshot();
    assert_eq!(fast.dimensions(), (240, 160));
    viewer.input("key 5");
    viewer.program.hear("High quality");
    assert_ne!(viewer.screenshot(), fast);
    viewer.input("key 5");
    viewer.program.hear("Fast quality");
    viewer.quit();
}
