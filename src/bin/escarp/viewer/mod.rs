//! `escarp [MAP...]`: the window. docs/controls.md lists what it answers to.

mod commands;
mod daylight;
mod governor;
mod keys;
mod landing;
mod launch;
mod loading;
mod maps;
mod mouse;
mod navigation;
mod notices;
mod pointer;
mod recording;
mod saving;
mod status;
mod stream;
mod visit;
mod watch;

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::glam::{DVec2, UVec2};
use escarp::gpu::{Canvas, FrameTimings};
use escarp::physics::Mode;
use escarp::render::{Digits, History, Text};
use escarp::window::{App, Flow};
use winit::event::{DeviceEvent, ElementState, WindowEvent};
use winit::window::Window;

use self::governor::Governor;
use self::keys::Keys;
pub use self::launch::{ViewerArgs, run};
use self::loading::{Loaded, Loading};
use self::mouse::Mouse;
use self::notices::Notices;
use self::pointer::Pointer;
use self::recording::Recording;
use self::stream::StreamWatch;
use self::visit::Visit;
use crate::hud::Hud;
use crate::settings::Settings;

/// The world moves on by no more than this in a frame, so that a pause makes no jump.
const LONGEST_STEP: f64 = 0.25;
/// Until there is a map to show, frames are this far apart, which leaves the cores to loading.
const WAITING_PAUSE: Duration = Duration::from_millis(30);
/// For a display that doesn't give its rate.
const USUAL_HERTZ: f64 = 60.0;
const WAITING_BACKGROUND: [f32; 3] = [0.09, 0.11, 0.14];

struct Viewer<'a> {
    /// What the command line asked for.
    given: Settings,
    /// `None` until the first map is ready.
    visit: Option<Visit>,
    loading: Option<Loading>,
    /// Threads that were building maps which are no longer wanted.
    cancelled: &'a mut Vec<JoinHandle<Result<Loaded>>>,
    dropped: Vec<PathBuf>,
    recording: Option<Recording>,
    keys: Keys,
    mouse: Mouse,
    pointer: Pointer,
    /// In pixels. Asking the window would take a message to the display.
    window_size: UVec2,
    governor: Governor,
    hud: Hud,
    notices: Notices,
    stream_watch: StreamWatch,
    /// Writes the progress while there is no renderer to do it.
    digits: Digits,
    last_frame: Instant,
    has_vsync: bool,
    has_wireframe: bool,
    shows_hud: bool,
    shows_timings: bool,
    shows_help: bool,
    wants_screenshot: bool,
    /// What the user was last told of how they get about.
    announced_mode: Mode,
}

impl<'a> Viewer<'a> {
    fn new(
        canvas: &Canvas,
        given: Settings,
        loading: Loading,
        (mouse, governor): (Mouse, Governor),
        has_vsync: bool,
        cancelled: &'a mut Vec<JoinHandle<Result<Loaded>>>,
    ) -> Result<Self> {
        Ok(Self {
            given,
            visit: None,
            loading: Some(loading),
            cancelled,
            dropped: Vec::new(),
            recording: None,
            keys: Keys::default(),
            mouse,
            governor,
            hud: Hud::default(),
            notices: Notices::default(),
            stream_watch: StreamWatch::default(),
            digits: Digits::new(canvas)?,
            last_frame: Instant::now(),
            has_vsync,
            has_wireframe: canvas.gpu().info().has_wireframe,
            shows_hud: true,
            shows_timings: false,
            pointer: Pointer::default(),
            window_size: canvas.size(),
            shows_help: false,
            wants_screenshot: false,
            announced_mode: Mode::Fly,
        })
    }

    /// Lets a frame's time pass, unless the world is standing still for its terrain to be built.
    fn advance(&mut self, seconds: f64) {
        let Some(visit) = self.visit.as_mut().filter(|visit| !visit.needs_full_detail) else {
            return;
        };
        visit.advance(seconds, &self.keys.take_wishes(), self.mouse.take_movement());
        visit.needs_full_detail |= self.wants_screenshot;
        if let Some(recording) = &mut self.recording {
            recording.add(seconds, visit.map.scene.camera);
            if recording.has_failed() {
                self.stop_recording();
            }
        }
    }

    /// Sets the quality and the render scale for this frame. A screenshot has all of its pixels.
    fn govern(
        &mut self,
        canvas: &mut Canvas,
        window: &Window,
        timings: &[FrameTimings],
        seconds: f64,
    ) -> Result<()> {
        let Some(visit) = &mut self.visit else { return Ok(()) };
        let gpu_ms = timings.iter().filter_map(|frame| {
            frame.passes.iter().filter_map(|pass| pass.gpu_ms).reduce(|sum, ms| sum + ms)
        });
        self.governor.observe(gpu_ms, seconds, || {
            let millihertz = window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
            millihertz.filter(|&rate| rate > 0).map_or(USUAL_HERTZ, |rate| f64::from(rate) / 1000.0)
        });
        visit.map.renderer.set_quality(self.governor.quality);
        Ok(canvas.set_render_scale(if self.wants_screenshot {
            1.0
        } else {
            self.governor.scale
        })?)
    }

    fn draw_waiting(&self, canvas: &mut Canvas, text: &Text) -> Result<()> {
        canvas.draw(WAITING_BACKGROUND, |frame| {
            frame.pass("digits", |pass| self.digits.draw(pass, text))
        })?;
        // These frames are none of the HUD's business.
        canvas.finish()?;
        canvas.take_timings();
        std::thread::sleep(WAITING_PAUSE);
        Ok(())
    }
}

impl App<anyhow::Error> for Viewer<'_> {
    fn frame(&mut self, canvas: &mut Canvas, window: &Window) -> Result<Flow> {
        match self.change_map(canvas, window) {
            Err(error) if self.visit.is_some() => self.notices.complain(&error),
            outcome => outcome?,
        }
        let last_frame = std::mem::replace(&mut self.last_frame, Instant::now());
        let frame_seconds = (self.last_frame - last_frame).as_secs_f64();
        self.settle_click(false, window);
        self.advance(frame_seconds.min(LONGEST_STEP));
        self.announce_mode();
        let timings = canvas.take_timings();
        self.govern(canvas, window, &timings, frame_seconds)?;
        let (built, is_complete) = match &mut self.visit {
            Some(visit) => visit.complete_view(canvas)?,
            None => (None, false),
        };
        let is_screenshot = is_complete && std::mem::take(&mut self.wants_screenshot);

        if self.has_vsync {
            // Else a hidden window on Wayland would wait inside the driver, deaf to all events.
            window.pre_present_notify();
        }

        let mut text = Text::default();
        if !is_screenshot {
            self.write_words(&mut text, canvas, built);
        }
        if self.shows_hud
            && let Some(readings) = self.readings(frame_seconds)
        {
            timings.iter().for_each(|timings| self.hud.record(timings));
            self.hud.write(&mut text, &readings);
        }
        let Some(visit) = &mut self.visit else {
            return self.draw_waiting(canvas, &text).map(|()| Flow::Continue);
        };

        let is_streamed = visit.is_streamed();
        let Loaded { scene, renderer, .. } = &mut visit.map;
        (scene.text, scene.wait_for_terrain) = (text, is_complete && !is_streamed);
        scene.history = if is_screenshot { History::Converged } else { History::Running };
        renderer.draw(canvas, scene)?;
        if is_screenshot {
            self.announce(saving::screenshot(canvas));
        }
        Ok(Flow::Continue)
    }

    fn event(&mut self, event: &WindowEvent, window: &Window) -> Result<Flow> {
        match *event {
            // A synthetic press is of a key that was already down when the focus came.
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => {
                self.settle_click(event.state.is_pressed(), window);
                if let Some(command) = self.keys.hear(event) {
                    return Ok(self.obey(command, window));
                }
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.press(button, window);
            }
            WindowEvent::MouseInput { button, .. } => self.release(button, window),
            WindowEvent::CursorMoved { position, .. } => {
                self.move_cursor(DVec2::new(position.x, position.y), window)
            }
            WindowEvent::CursorLeft { .. } => self.pointer.cursor = None,
            WindowEvent::MouseWheel { delta, .. } => self.turn_wheel(mouse::notches(delta)),
            // The keys' releases will go to another window.
            WindowEvent::Focused(false) => {
                (self.keys, self.pointer) = (Keys::default(), Pointer::at(self.pointer.cursor));
                self.mouse.let_go(window);
            }
            WindowEvent::Resized(size) => {
                self.window_size = UVec2::new(size.width, size.height).max(UVec2::ONE);
                self.governor.forget();
            }
            WindowEvent::DroppedFile(ref path) => self.dropped.push(path.clone()),
            _ => {}
        }
        Ok(Flow::Continue)
    }

    fn device_event(&mut self, event: &DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = *event {
            self.mouse.hear(delta.into());
        }
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        self.stop_recording();
        self.cancel_loading();
    }
}
