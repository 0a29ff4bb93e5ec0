//! A running `escarp`, with validation on, and what a user can learn from it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use escarp::glam::DVec3;
use escarp::image::RgbImage;
use tempfile::TempDir;

use crate::desktop::Desktop;
use crate::{Process, wait_for, wait_until};

/// Over the middle of [`ramp`], looking north and a little down.
pub const ON_THE_RAMP: &str =
    "ramp.asc --look basic --size 240x160 --eye 320,80,400 --target 320,50,200";

/// An ASCII grid 640 m square, whose height is `base + x / 10`.
pub fn ramp(base: u32) -> String {
    let row: String = (0..65).map(|column| format!("{} ", base + column)).collect();
    format!(
        "ncols 65\nnrows 65\nxllcorner 500000\nyllcorner 500000\ncellsize 10\n{}",
        row.repeat(65)
    )
}

/// The share of a picture that is the basic look's blue sky.
pub fn sky_share(picture: &RgbImage) -> f64 {
    let sky = picture.pixels().filter(|pixel| pixel[2] > 150 && pixel[2] > pixel[0]).count();
    sky as f64 / picture.pixels().len() as f64
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub forward: DVec3,
    pub sun_elevation: f64,
}

pub struct Program {
    pub process: Process,
    folder: TempDir,
    lines_heard: usize,
}

impl Program {
    /// Runs it in a folder of its own that holds `ramp.asc`, with no display but the one given.
    pub fn start(args: &str, environment: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("ramp.asc"), ramp(0)).unwrap();
        let process = Process::start(
            Command::new(env!("CARGO_BIN_EXE_escarp"))
                .args(args.split(' '))
                .arg("--validate")
                .current_dir(&folder)
                .env_remove("DISPLAY")
                .env_remove("WAYLAND_DISPLAY")
                .env_remove("WAYLAND_SOCKET")
                .env("XDG_RUNTIME_DIR", folder.path())
                .envs(environment.iter().copied())
                .stderr(File::create(folder.path().join("log")).unwrap()),
        );
        Self { process, folder, lines_heard: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    /// Where the eye is in each frame of a saved flight.
    pub fn flight(&self, name: &str) -> Vec<DVec3> {
        let flight: serde_json::Value =
            serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap();
        let eye = |frame: &serde_json::Value| {
            DVec3::from_array(serde_json::from_value(frame["eye"].clone()).unwrap())
        };
        flight["frames"].as_array().unwrap().iter().map(eye).collect()
    }

    fn assert_running(&mut self) {
        assert_eq!(self.process.0.try_wait().unwrap(), None, "it ended early");
    }

    /// Waits for the next line that starts in this way, and returns the rest of it.
    #[track_caller]
    pub fn hear(&mut self, start: &str) -> String {
        wait_for(start, || {
            self.assert_running();
            let log = self.log();
            let mut lines = log.split_inclusive('\n').enumerate().skip(self.lines_heard);
            let (number, line) = lines.find(|(_, line)| line.starts_with(start))?;
            let rest = line[start.len()..].strip_suffix('\n')?;
            self.lines_heard = number + 1;
            Some(rest.into())
        })
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait_for("it to end", || self.process.0.try_wait().unwrap()).code()
    }

    /// Checks that it fails with one message, and returns that.
    pub fn refusal(mut self) -> String {
        assert_eq!(self.exit_code(), Some(1));
        let log = self.log();
        let messages: Vec<_> = log.lines().filter(|line| line.starts_with("escarp: ")).collect();
        assert!(messages.len() == 1 && !log.contains("internal error"));
        messages[0].into()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        eprint!("{}", self.log());
    }
}

pub struct Viewer {
    pub program: Program,
    pub window: u32,
    pub desktop: Desktop,
}

impl Viewer {
    /// Returns once the map is up, and the window has the focus.
    pub fn open(args: &str, environment: &[(&str, &str)]) -> Self {
        let desktop = Desktop::start();
        let environment = [environment, &[("DISPLAY", &desktop.display)]].concat();
        let mut program = Program::start(args, &environment);
        let window = wait_for("the window", || {
            program.assert_running();
            desktop.find("--name ^escarp.-")
        });
        desktop.focus(window);
        Self { program, window, desktop }
    }

    /// Runs `xdotool`, with `%w` standing for the window.
    pub fn input(&self, words: &str) {
        self.desktop.xdotool(&words.replace("%w", &self.window.to_string()));
    }

    pub fn take_mouse(&mut self) {
        self.input("mousemove --window %w 100 80 click 1");
        self.view();
    }

    pub fn view(&mut self) -> View {
        self.input("key v");
        let line = self.program.hear("--eye ");
        let numbers: Vec<f64> = line.split([' ', ',']).flat_map(str::parse).collect();
        let (eye, target) = (DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]));
        View { eye, forward: (target - eye).normalize(), sun_elevation: numbers[7] }
    }

    /// The view after a frame has taken in all the input so far.
    pub fn settled_view(&mut self) -> View {
        self.screenshot();
        self.view()
    }

    #[track_caller]
    pub fn wait_for_view(&mut self, holds: impl Fn(View) -> bool) -> View {
        wait_for("the camera", || Some(self.view()).filter(|&view| holds(view)))
    }

    #[track_caller]
    pub fn hold_until(&mut self, key: &str, holds: impl Fn(View) -> bool) -> View {
        self.input(&format!("keydown {key}"));
        self.wait_for_view(holds);
        self.input(&format!("keyup {key}"));
        self.settled_view()
    }

    pub fn screenshot(&mut self) -> RgbImage {
        self.input("key p");
        let name = self.program.hear("Saved ");
        escarp::image::open(self.program.path(&name)).unwrap().into_rgb8()
    }

    #[track_caller]
    pub fn wait_for_picture(&self, holds: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for("the picture", || Some(self.desktop.picture(self.window)).filter(&holds))
    }

    /// Waits until the screen shows what is drawn, at this size. The HUD must be off.
    #[track_caller]
    pub fn wait_until_shown_at(&mut self, size: (u32, u32)) {
        wait_until("the screen to show what is drawn", || {
            let drawn = self.screenshot();
            let shown = self.desktop.picture(self.window);
            // Messages, and weston's cursor, lie over some of it.
            let alike = drawn.pixels().zip(shown.pixels()).filter(|(a, b)| a == b).count();
            drawn.dimensions() == size && alike > drawn.pixels().len() * 4 / 5
        });
    }

    /// Status 0 also says that validation had no complaint.
    pub fn quit(mut self) -> Program {
        self.input("key Escape");
        assert_eq!(self.program.exit_code(), Some(0));
        self.program
    }
}
