//! Maps that change under the window.

use std::fs;

use crate::gdal::{gdal, write_grid};
use crate::server::{Mood, Server};
use crate::viewer::{ON_THE_RAMP, Program, Viewer, ramp, sky_share};
use crate::wait_for;

#[test]
fn a_saved_map_is_reloaded_and_a_half_written_one_is_not() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    viewer.input("key 1 key d");
    let (view, before) = (viewer.settled_view(), viewer.screenshot());
    let (path, higher) = (viewer.program.path("ramp.asc"), ramp(40));

    fs::write(&path, &higher[..higher.len() / 2]).unwrap();
    assert!(viewer.program.hear("escarp: ").contains("ramp.asc"));
    assert!(viewer.screenshot() == before);

    fs::write(&path, higher).unwrap();
    assert_eq!(viewer.program.hear("Reloaded "), "ramp.asc");
    assert_eq!(viewer.settled_view(), view);
    assert!(sky_share(&viewer.screenshot()) < sky_share(&before) - 0.05);

    // The collider is new too.
    viewer.input("key Tab");
    viewer.wait_for_view(|view| (view.eye.y - view.eye.x / 10.0 - 41.7).abs() < 0.1);
    assert_eq!(viewer.quit().log().matches("Reloaded").count(), 1);
}

#[test]
fn a_dropped_map_opens_and_a_bad_one_leaves_the_old_one_up() {
    let mut viewer = Viewer::open(&format!("{ON_THE_RAMP} --exaggeration 0.5"), &[]);
    let view = viewer.view();
    let (bad, good) = (viewer.program.path("letter.txt"), viewer.program.path("high.asc"));
    fs::write(&bad, "Dear all,").unwrap();
    fs::write(&good, ramp(5000)).unwrap();

    viewer.desktop.drop_file(&bad, viewer.window);
    assert!(viewer.program.hear("escarp: ").contains("letter.txt"));
    assert_eq!(viewer.settled_view(), view);

    viewer.desktop.drop_file(&good, viewer.window);
    wait_for("the new title", || viewer.desktop.find("--name ^escarp.-.high.asc"));
    // It is framed anew, and the other map's exaggeration is not applied to it.
    assert!(viewer.view().eye.y > 5000.0);
    viewer.quit();
}

#[test]
fn a_bad_map_at_the_start_is_refused() {
    let desktop = crate::desktop::Desktop::start();
    let program = Program::start("absent.png", &[("DISPLAY", &desktop.display)]);
    assert!(program.refusal().contains("absent.png"));
}

#[test]
fn a_folder_is_still_watched_as_it_gains_and_loses_tiles() {
    let folder = tempfile::tempdir().unwrap();
    let write = |number: u32| {
        let tile =
            ramp(0).replace("xllcorner 500000", &format!("xllcorner {}", 500_000 + 650 * number));
        fs::write(folder.path().join(format!("{number}.asc")), tile).unwrap();
    };
    write(0);
    let view = "--look basic --size 96x64 --eye 980,900,320 --target 980,0,319";
    let mut viewer = Viewer::open(&format!("{} {view}", folder.path().display()), &[]);
    viewer.input("key 1");
    let remove = || fs::remove_file(folder.path().join("1.asc")).unwrap();
    let changes: [(&dyn Fn(), bool); 3] =
        [(&|| write(1), true), (&remove, false), (&|| write(1), true)];
    for (change, has_second_tile) in changes {
        change();
        viewer.program.hear("Reloaded ");
        assert_eq!(viewer.screenshot()[(48, 32)][2] < 150, has_second_tile);
    }
    viewer.quit();
}

#[test]
fn a_server_that_stalls_or_fails_never_stops_the_window_and_the_walker_waits_for_its_ground() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (2000, 2000), |column, row| (column + row * row % 7) as f32 / 10.0);
    gdal(
        folder.path(),
        "gdal_translate -of COG -co BLOCKSIZE=128 -co COMPRESS=NONE grid.tif map.tif",
    );
    let (server, cache) = (Server::start(folder.path()), folder.path().display());
    let view = "--eye 10000,40000,10000 --target 10000,0,9000 --look basic --size 320x200";
    let mut viewer =
        Viewer::open(&format!("{} --cache {cache} {view}", server.url("map.tif").display()), &[]);
    viewer.settled_view();

    server.state().mood = Mood::Stalls;
    viewer.input("key Tab");
    let landed = viewer.wait_for_view(|view| view.eye.y < 200.0);
    server.state().mood = Mood::Answers(503);
    assert!(viewer.program.hear("escarp: ").contains("503"));
    assert_eq!(viewer.settled_view(), landed);

    server.state().mood = Mood::Well;
    viewer.program.hear("All of the map");
    let walked = viewer.hold_until("w", |view| view.eye.distance(landed.eye) > 2.0);
    assert!((walked.eye.y - walked.eye.x / 100.0 - 2.0).abs() < 0.6, "{walked:?}");
    viewer.quit();
}

#[test]
fn the_clock_moves_the_sun_westward_through_the_morning() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (50, 50), |_, _| 0.0);
    let map = folder.path().join("grid.tif");
    let mut viewer = Viewer::open(
        &format!("{} --time 2026-06-21T08:00:00+02:00 --look basic --size 320x200", map.display()),
        &[],
    );
    let azimuth = |viewer: &mut Viewer| -> f32 {
        viewer.input("key v");
        let line = viewer.program.hear("--eye ");
        line.split("--sun ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap()
    };
    let early = azimuth(&mut viewer);
    assert!((75.0..85.0).contains(&early), "{early}");
    viewer.input("keydown bracketright");
    wait_for("the sun", || (azimuth(&mut viewer) > early + 5.0).then_some(()));
    viewer.input("keyup bracketright");
    viewer.quit();
}
