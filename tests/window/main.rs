//! The window, driven as a user would drive it. Each test starts its own display; `scripts/test`
//! installs the programs that they need.

#![cfg(target_os = "linux")]

mod controls;
mod desktop;
#[path = "../formats/gdal.rs"]
mod gdal;
mod maps;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../streaming/server.rs"]
mod server;
mod survival;
mod viewer;
mod wayland;

use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

#[track_caller]
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A program that ends with its test.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| {
            panic!("can't start {:?} ({error}); scripts/test installs it", command.get_program())
        }))
    }

    fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
