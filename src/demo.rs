//! The shortest way to a picture: a window to fly in, or a PNG if the command line names one.
//!
//! ```text
//! PROGRAM [OUT.png] [--validate]
//! ```
//!
//! W, A, S and D or the arrows move the camera, Q and Z raise and lower it, dragging turns it, and
//! Esc closes the window. For input of your own, use [`window::run`].

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use glam::{DVec2, Mat4};
use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use crate::Camera;
use crate::gpu::{Canvas, CanvasOptions, DeviceInfo, DeviceKind, Gpu, GpuOptions, ValidationLog};
use crate::window::{self, App, Flow, NoDisplay, WindowOptions};

type Failure = Box<dyn Error>;

/// What one frame is drawn for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct View {
    /// Where the user has flown to.
    pub camera: Camera,
    /// The camera's projection times its view.
    pub world_to_clip: Mat4,
    /// Seconds since the start; 0 in a PNG.
    pub seconds: f32,
    /// Seconds since the last frame; 0 in a PNG.
    pub elapsed: f32,
    /// Whether the picture goes to a PNG, and so is worth waiting for.
    pub is_still: bool,
}

/// Calls `create` once, and then what it returns for each frame. An error is printed, and so is any
/// message of the validation layer under `--validate`; either gives a failing exit code.
pub fn run<D, E>(
    title: &str,
    camera: Camera,
    create: impl FnOnce(&Canvas) -> Result<D, Failure>,
) -> ExitCode
where
    D: FnMut(&mut Canvas, View) -> Result<(), E>,
    E: Into<Failure>,
{
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--validate");
    let log = ValidationLog::default();
    let gpu = GpuOptions { validation: flags.first().map(|_| log.clone()), ..Default::default() };
    let options = CanvasOptions { samples: 4, ..Default::default() };
    // Multisampling is too slow for a window on a software rasteriser.
    let suited = |device: &DeviceInfo| match device.kind {
        DeviceKind::Software => CanvasOptions::default(),
        _ => options,
    };
    let start = |canvas: &mut Canvas| create(canvas).map(|draw| Demo::new(draw, camera));
    let is_png =
        |path| Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));

    let outcome = match paths.as_slice() {
        [] => window::run(WindowOptions { title, size: None, gpu, canvas: &suited }, start)
            .map_err(|error| match error.downcast_ref() {
                Some(NoDisplay::Missing(_)) => format!("{error}, or name a PNG to write").into(),
                _ => error,
            }),
        [path] if is_png(path) => (|| {
            let mut canvas = Canvas::new(&Gpu::new(&gpu)?, options)?;
            let mut demo = start(&mut canvas)?;
            // Twice, so that the picture can show the first frame's timings.
            for _ in 0..2 {
                demo.draw(&mut canvas, 0.0, true)?;
                canvas.finish()?;
            }
            Ok(canvas.save_png(path)?)
        })(),
        _ => Err("the arguments are [OUT.png] [--validate]".into()),
    };
    let mut complaints = log.take();
    complaints.extend(outcome.err().map(|error| error.to_string()));
    complaints.iter().for_each(|complaint| eprintln!("{title}: {complaint}"));
    if complaints.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Demo<D> {
    draw: D,
    camera: Camera,
    seconds: f32,
    last_frame: Instant,
    held: HashSet<KeyCode>,
    is_dragging: bool,
    cursor: DVec2,
}

impl<D: FnMut(&mut Canvas, View) -> Result<(), E>, E: Into<Failure>> Demo<D> {
    fn new(draw: D, camera: Camera) -> Self {
        let (last_frame, held) = (Instant::now(), HashSet::new());
        Self {
            draw,
            camera,
            seconds: 0.0,
            last_frame,
            held,
            is_dragging: false,
            cursor: DVec2::ZERO,
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, elapsed: f32, is_still: bool) -> Result<(), Failure> {
        self.seconds += elapsed;
        let Self { camera, seconds, .. } = *self;
        let world_to_clip = camera.projection(canvas.size()) * camera.view();
        let view = View { camera, world_to_clip, seconds, elapsed, is_still };
        (self.draw)(canvas, view).map_err(Into::into)
    }
}

impl<D: FnMut(&mut Canvas, View) -> Result<(), E>, E: Into<Failure>> App<Failure> for Demo<D> {
    fn frame(&mut self, canvas: &mut Canvas, _: &Window) -> Result<Flow, Failure> {
        use KeyCode::*;
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let held = |keys: &[KeyCode]| f64::from(keys.iter().any(|key| self.held.contains(key)));
        let forward = held(&[KeyW, ArrowUp]) - held(&[KeyS, ArrowDown]);
        let side = held(&[KeyD, ArrowRight]) - held(&[KeyA, ArrowLeft]);
        self.camera.fly(forward, side, held(&[KeyQ]) - held(&[KeyZ]), elapsed.as_secs_f64());
        self.draw(canvas, elapsed.as_secs_f32(), false).map(|()| Flow::Continue)
    }

    fn event(&mut self, event: &WindowEvent, window: &Window) -> Result<Flow, Failure> {
        match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => match key {
                KeyCode::Escape => return Ok(Flow::Exit),
                _ if state.is_pressed() => _ = self.held.insert(key),
                _ => _ = self.held.remove(&key),
            },
            WindowEvent::MouseInput { state, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = DVec2::new(position.x, position.y) / window.scale_factor();
                let moved = cursor - std::mem::replace(&mut self.cursor, cursor);
                if self.is_dragging {
                    self.camera.turn(moved);
                }
            }
            WindowEvent::Focused(false) => (self.held, self.is_dragging) = Default::default(),
            _ => {}
        }
        Ok(Flow::Continue)
    }
}
