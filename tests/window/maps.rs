//! Maps that change under the window.

use std::fs;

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
