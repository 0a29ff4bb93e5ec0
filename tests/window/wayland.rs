//! The window under weston.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::desktop::Desktop;
use crate::viewer::{ON_THE_RAMP, Program, Viewer, ramp, sky_share};
use crate::{Process, wait_for, wait_until};

struct Weston {
    _process: Process,
    folder: TempDir,
}

impl Weston {
    fn start(args: &str, display: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let process = Process::start(
            Command::new("weston")
                .args("--no-config --use-pixman --socket=test".split(' '))
                .args(args.split(' '))
                .env("XDG_RUNTIME_DIR", folder.path())
                .env("DISPLAY", display)
                .stderr(Stdio::null()),
        );
        wait_until("weston", || folder.path().join("test").exists());
        Self { _process: process, folder }
    }

    /// Returns once the map is up.
    fn run(&self) -> Program {
        let socket = self.folder.path().join("test");
        let mut program =
            Program::start(ON_THE_RAMP, &[("WAYLAND_DISPLAY", socket.to_str().unwrap())]);
        program.hear("Opened ");
        program
    }
}

#[test]
fn headless_it_keeps_drawing_and_ends_clearly_with_its_compositor() {
    let weston = Weston::start("--backend=headless-backend.so --width=320 --height=256", "");
    let mut program = weston.run();
    // Only a window that is drawing looks at its files.
    fs::write(program.path("ramp.asc"), ramp(10)).unwrap();
    program.hear("Reloaded ");
    drop(weston);
    assert!(program.refusal().contains("display"));
}

/// Headless weston has no keyboard, so this one runs in an X window, which has.
#[test]
fn keys_and_a_scale_of_two_work() {
    let desktop = Desktop::start();
    let args = "--backend=x11-backend.so --shell=kiosk-shell.so --width=160 --height=128 --scale=2";
    let weston = Weston::start(args, &desktop.display);
    let window = wait_for("weston's window", || desktop.find("--class weston"));
    desktop.focus(window);
    let mut viewer = Viewer { program: weston.run(), window, desktop };
    viewer.wait_for_picture(|picture| sky_share(picture) > 0.1);

    viewer.input("key 1");
    let start = viewer.view();
    viewer.hold_until("d", |view| view.eye.x > start.eye.x + 1.0);
    viewer.wait_until_shown_at((320, 256));
    viewer.quit();
}
