//! What a desktop does to a window.

use std::process::Command;
use std::time::{Duration, Instant};

use crate::desktop::{Desktop, SCREEN};
use crate::viewer::{ON_THE_RAMP, Program, Viewer};
use crate::wait_until;

#[test]
fn two_hundred_quick_resizes() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    viewer.input("windowmove %w 0 0");
    for step in 0..200 {
        viewer.input(&format!("windowsize %w {} {}", 1 + step * 37 % 300, 1 + step * 53 % 200));
    }
    viewer.input("key 1 windowsize %w 301 203");
    viewer.wait_until_shown_at((301, 203));
    viewer.quit();
}

#[test]
fn minimising_full_screen_and_the_close_button() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    viewer.input("key 1");
    viewer.view();
    viewer.input("windowminimize %w");
    wait_until("the window to go", || !viewer.desktop.is_shown(viewer.window));
    viewer.desktop.focus(viewer.window);
    viewer.wait_until_shown_at((240, 160));

    for size in [SCREEN, (240, 160)] {
        viewer.input("key f");
        viewer.wait_until_shown_at(size);
    }
    viewer.input("key alt+F4");
    assert_eq!(viewer.program.exit_code(), Some(0));
}

#[test]
fn losing_the_focus_lets_go_of_the_keys_and_the_mouse() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let start = viewer.view();
    viewer.take_mouse();
    viewer.input("keydown s");
    viewer.wait_for_view(|view| view.eye != start.eye);
    viewer.desktop.focus(viewer.desktop.open_other_window());
    viewer.input("keyup s");
    viewer.desktop.focus(viewer.window);

    let stopped = viewer.settled_view();
    viewer.input("mousemove_relative 20 20");
    assert_eq!(viewer.settled_view(), stopped);
    viewer.quit();
}

#[test]
fn a_long_pause_makes_no_jump() {
    const PAUSE: Duration = Duration::from_secs(2);
    let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
    let start = Instant::now();
    viewer.screenshot();
    viewer.input("key r");
    viewer.screenshot();
    viewer.program.process.signal("STOP");
    std::thread::sleep(PAUSE);
    viewer.program.process.signal("CONT");
    viewer.screenshot();

    let program = viewer.quit();
    let lived = Duration::from_secs(program.flight("flight-0001.json").len() as u64) / 60;
    assert!(lived < start.elapsed() - PAUSE / 2, "{lived:?} of {:?}", start.elapsed());
}

#[test]
fn a_high_dpi_display_gets_every_pixel() {
    let mut viewer = Viewer::open(ON_THE_RAMP, &[("WINIT_X11_SCALE_FACTOR", "2")]);
    viewer.input("key 1");
    viewer.wait_until_shown_at((240, 160));
    viewer.input("key f");
    viewer.wait_until_shown_at(SCREEN);
    viewer.quit();
}

#[test]
fn no_display_is_one_clear_message() {
    let message = Program::start(ON_THE_RAMP, &[]).refusal();
    assert!(message.contains("can't open a window") && message.contains("escarp render"));
}

#[test]
fn no_driver_is_one_clear_message() {
    let desktop = Desktop::start();
    let environment = [
        ("DISPLAY", desktop.display.as_str()),
        ("VK_DRIVER_FILES", "absent.json"),
        ("VK_ICD_FILENAMES", "absent.json"),
    ];
    let message = Program::start(ON_THE_RAMP, &environment).refusal();
    assert!(message.contains("no Vulkan driver") && message.contains("install"));
}

#[test]
fn swapchain_failures_that_drivers_recover_from_are_retried() {
    let folder = tempfile::tempdir().unwrap();
    let real = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap().stdout;
    let built = Command::new("cc")
        .args([
            "-shared",
            "-fPIC",
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/faulty_loader.c"),
        ])
        .arg(format!("-DREAL_LOADER=\"{}\"", String::from_utf8(real).unwrap().trim()))
        .arg("-o")
        .arg(folder.path().join("libvulkan.so.1"))
        .status();
    assert!(built.unwrap().success());
    let others = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    let libraries = format!("{}:{others}", folder.path().display());

    let mut viewer = Viewer::open(ON_THE_RAMP, &[("LD_LIBRARY_PATH", &libraries)]);
    for call in ["create", "acquire", "present"] {
        viewer.program.hear(&format!("injected into {call}"));
    }
    viewer.input("key 1 windowsize %w 301 203");
    viewer.wait_until_shown_at((301, 203));
    assert!(!viewer.quit().log().contains("old swapchain"));
}

#[test]
fn a_recording_outlives_signals_and_the_display() {
    for signal in [Some("TERM"), Some("KILL"), None] {
        let mut viewer = Viewer::open(ON_THE_RAMP, &[]);
        let start = viewer.view();
        viewer.input("key r");
        viewer.hold_until("w", |view| view.eye.distance(start.eye) > 4.0);
        let Viewer { mut program, desktop, .. } = viewer;
        match signal {
            Some(signal) => program.process.signal(signal),
            None => drop(desktop),
        }
        assert_eq!(program.exit_code(), signal.is_none().then_some(1));
        let eyes = program.flight("flight-0001.json");
        assert!(eyes[eyes.len() - 1].distance(start.eye) > 3.0);
        assert!(signal.is_some() || program.refusal().contains("display"));
    }
}
