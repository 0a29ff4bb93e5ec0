//! `escarp [MAP...]`: the window. docs/controls.md lists what it answers to.

mod commands;
mod daylight;
mod governor;
mod keys;
mod landing;
mod loading;
mod mouse;
mod navigation;
mod notices;
mod pointer;
mod recording;
mod saving;
mod stream;
mod visit;
mod watch;

use std::path::PathBuf;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::glam::{DVec2, DVec3, UVec2};
use escarp::gpu::{Canvas, CanvasOptions, DeviceInfo, DeviceKind, FrameTimings};
use escarp::physics::Mode;
use escarp::render::{Digits, History, Look, Text};
use escarp::window::{App, Flow, WindowOptions};
use winit::event::{DeviceEvent, ElementState, WindowEvent};
use winit::window::Window;

use self::governor::Governor;
use self::keys::Keys;
use self::loading::{Loaded, Loading};
use self::mouse::Mouse;
use self::notices::Notices;
use self::pointer::Pointer;
use self::recording::Recording;
use self::stream::StreamWatch;
use self::visit::Visit;
use crate::args::draw::DrawArgs;
use crate::args::map::{MapArgs, positive};
use crate::ending;
use crate::hud::{Hud, Readings};
use crate::settings::{self, Settings};
use crate::stage;

/// The window waits this long for its map, so that a bad one is refused before anything shows.
const PATIENCE: Duration = Duration::from_millis(300);
/// The world moves on by no more than this in a frame, so that a pause makes no jump.
const LONGEST_STEP: f64 = 0.25;
/// Until there is a map to show, frames are this far apart, which leaves the cores to loading.
const WAITING_PAUSE: Duration = Duration::from_millis(30);

/// On closing, a map that is being built gets this long to stop.
const CLOSING_PATIENCE: Duration = Duration::from_millis(300);
/// For a display that doesn't give its rate.
const USUAL_HERTZ: f64 = 60.0;
const WAITING_BACKGROUND: [f32; 3] = [0.09, 0.11, 0.14];

#[derive(Debug, clap::Args)]
pub struct ViewerArgs {
    /// Draws as fast as it can, without waiting for the display
    #[arg(long)]
    no_vsync: bool,

    /// The share of the window's pixels to draw along each side [default: what holds the display's rate]
    #[arg(long, value_name = "K", value_parser = render_scale)]
    render_scale: Option<f32>,

    /// Multiplies how fast the mouse turns the camera
    #[arg(long, value_name = "K", default_value_t = 1.0, value_parser = positive)]
    mouse_speed: f64,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    draw: DrawArgs,
}

fn render_scale(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|scale| (0.1..=1.0).contains(scale)).ok_or("expected 0.1 to 1")
}

pub fn run(args: ViewerArgs) -> Result<()> {
    let ViewerArgs { no_vsync, render_scale, mouse_speed, map, draw } = args;
    let settings = draw.settings(map.map());
    let (mut loading, start) = (Loading::start(settings.clone(), false), Instant::now());
    while loading.is_reading()? && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
    let mut cancelled = Vec::new();
    let outcome = settings.validated(|gpu| {
        let canvas = &|device: &DeviceInfo| CanvasOptions {
            samples: settings.samples(is_affordable(device)),
            vsync: !no_vsync,
            ..Default::default()
        };
        let options = WindowOptions { size: settings.size, gpu, canvas, ..Default::default() };
        let mouse = Mouse::new(mouse_speed);
        ending::run_window(options, |canvas| {
            settings::prepare_gpu(canvas.gpu())?;
            let quality = settings.quality_or_default(is_affordable(canvas.gpu().info()));
            // Without vsync the user is timing frames, which must all be alike.
            let is_quality_fixed =
                no_vsync || settings.quality.is_some() || settings.look == Look::Basic;
            let governor =
                Governor::new(quality, is_quality_fixed, render_scale.or(no_vsync.then_some(1.0)));
            Viewer::new(
                canvas,
                settings.clone(),
                loading,
                (mouse, governor),
                !no_vsync,
                &mut cancelled,
            )
        })
    });
    // The process can't end in the usual way while a thread is inside the driver.
    let start = Instant::now();
    while cancelled.iter().any(|thread| !thread.is_finished()) {
        if start.elapsed() > CLOSING_PATIENCE {
            if let Err(error) = &outcome {
                crate::note!("escarp: {error:#}");
            }
            ending::now(outcome.is_err().into());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    outcome
}

/// Whether the costlier defaults suit a device. A built-in GPU often drives a very dense display.
fn is_affordable(device: &DeviceInfo) -> bool {
    device.kind == DeviceKind::Discrete
}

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

    /// Starts on a map that was dropped or saved again, and puts up one that is ready.
    fn change_map(&mut self, canvas: &Canvas, window: &Window) -> Result<()> {
        if !self.dropped.is_empty() {
            let settings = loading::for_dropped(&self.given, std::mem::take(&mut self.dropped));
            self.cancel_loading();
            self.loading = Some(Loading::start(settings, false));
        } else if let (None, Some(visit)) = (&self.loading, &self.visit)
            && visit.map.watch.has_changed()
        {
            self.loading = Some(Loading::start(visit.map.settings.clone(), true));
        }
        let Some(mut loading) = self.loading.take() else { return Ok(()) };
        match loading.poll(
            canvas,
            self.governor.quality,
            self.visit.as_ref().map(|visit| &visit.map.scene),
        )? {
            Some(map) => self.put_up(map, loading.is_reload, window)?,
            None => self.loading = Some(loading),
        }
        Ok(())
    }

    fn cancel_loading(&mut self) {
        self.cancelled.retain(|thread| !thread.is_finished());
        self.cancelled.extend(self.loading.take().and_then(Loading::cancel));
    }

    fn put_up(&mut self, map: Loaded, is_reload: bool, window: &Window) -> Result<()> {
        let (name, mut assumed) = (loading::name(&map.settings), map.stage.assumed.clone());
        let is_bounded = map.renderer.is_detail_bounded();
        if let Some(visit) = self.visit.as_mut().filter(|_| is_reload) {
            assumed.retain(|assumption| !visit.map.stage.assumed.contains(assumption));
            visit.reload(map);
            self.notices.tell(format!("Reloaded {name}"));
        } else {
            (self.visit, self.pointer) = (Some(Visit::new(map)?), Pointer::at(self.pointer.cursor));
            self.stop_recording();
            window.set_title(&format!("escarp - {name}"));
            self.notices.tell(format!("Opened {name}"));
        }
        assumed.iter().for_each(|assumption| self.notices.tell(format!("assumed: {assumption}")));
        if is_bounded {
            self.notices.tell(stage::BOUNDED_DETAIL.into());
        }
        Ok(())
    }

    /// Follows the mode itself and not the key, since water or a new map can change it too.
    fn announce_mode(&mut self) {
        let mode = self.visit.as_ref().map_or(Mode::Fly, Visit::mode);
        if std::mem::replace(&mut self.announced_mode, mode) != mode {
            self.notices.status(match mode {
                Mode::Fly => "Flying",
                Mode::Walk => "Walking: Space jumps, and Shift runs",
                Mode::Drive => "Driving: Space is the handbrake, and Shift the boost",
            });
        }
    }

    /// `built` is the share of the terrain that this frame is waiting for, if it is.
    fn write_words(&mut self, text: &mut Text, canvas: &Canvas, built: Option<f32>) {
        let building = built.map(|share| format!("Building the view: {:.0}%", share * 100.0));
        let recording = self.recording.as_ref().map(Recording::progress);
        let stream = self.visit.as_ref().and_then(|visit| visit.map.stage.stream.as_ref());
        let streaming = stream.and_then(|map| self.stream_watch.describe(map, &mut self.notices));
        let loading = self.loading.as_ref().map(Loading::progress);
        let fault = self.visit.as_ref().and_then(|visit| visit.map.renderer.imagery_fault());
        let imagery = fault.map(|fault| format!("Trying again for some imagery: {fault}"));
        let ongoing: Vec<_> =
            [loading, recording, building, streaming, imagery].into_iter().flatten().collect();
        self.notices.write(text, canvas.size(), &ongoing);
        if self.shows_help {
            notices::write_help(text);
        } else if self.shows_hud {
            notices::write_hint(text);
        }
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

    fn readings(&self, frame_seconds: f64) -> Option<Readings> {
        let visit = self.visit.as_ref()?;
        let (terrain, camera) = (&visit.map.stage.terrain, &visit.map.scene.camera);
        let position = |point| (point, terrain.place_of(point));
        // Looking straight down, it heads for the top of the picture.
        let heading = terrain.frame_at(camera.position).heading_of(DVec3::Y.cross(camera.side()));
        Some(Readings {
            frame_seconds,
            speed: visit.speed,
            height: camera.position.y,
            is_driving: visit.mode() == Mode::Drive,
            quality: (self.given.look == Look::Full).then_some(self.governor.quality),
            render_scale: Some(self.governor.scale),
            shows_timings: self.shows_timings,
            camera: Some((position(camera.position), heading)),
            clock: visit.clock,
            pointed_at: self
                .pointed_at()
                .filter(|_| !self.shows_help)
                .map(|it| (position(it.point), it)),
        })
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
