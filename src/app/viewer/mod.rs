//! `escarp [MAP...]`: the window. docs/controls.md lists what it answers to.

mod commands;
mod daylight;
mod keys;
mod landing;
mod loading;
mod mouse;
mod notices;
mod recording;
mod saving;
mod visit;
mod watch;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::gpu::{Canvas, CanvasOptions, DeviceInfo, DeviceKind};
use escarp::physics::Mode;
use escarp::render::{Digits, Text};
use escarp::window::{self, App, Flow, WindowOptions};
use winit::event::{DeviceEvent, ElementState, WindowEvent};
use winit::window::Window;

use self::keys::Keys;
use self::loading::{Loaded, Loading, Request};
use self::mouse::Mouse;
use self::notices::Notices;
use self::recording::Recording;
use self::visit::Visit;
use super::draw_args::DrawArgs;
use super::hud::{Hud, Readings};
use super::map_args::MapArgs;

/// The window waits this long for its map, so that a bad one is refused before anything shows.
const PATIENCE: Duration = Duration::from_millis(300);
/// The world moves on by no more than this in a frame, so that a pause makes no jump.
const LONGEST_STEP: f64 = 0.25;
/// Until there is a map to show, frames are this far apart, which leaves the cores to loading.
const WAITING_PAUSE: Duration = Duration::from_millis(30);
const WAITING_BACKGROUND: [f32; 3] = [0.09, 0.11, 0.14];

#[derive(Debug, clap::Args)]
pub struct ViewerArgs {
    /// Draws as fast as it can, without waiting for the display
    #[arg(long)]
    no_vsync: bool,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    draw: DrawArgs,
}

pub fn run(args: ViewerArgs) -> Result<()> {
    let ViewerArgs { no_vsync, map, draw } = args;
    let given = Request { map, draw: draw.clone() };
    let (mut loading, start) = (Loading::start(given.clone(), false), Instant::now());
    while loading.is_reading()? && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
    draw.validated(|gpu| {
        let canvas = &|device: &DeviceInfo| CanvasOptions {
            samples: draw.samples(is_affordable(device)),
            vsync: !no_vsync,
            ..Default::default()
        };
        let options = WindowOptions { size: draw.size, gpu, canvas, ..Default::default() };
        window::run(options, |canvas| Viewer::new(canvas, given, loading, !no_vsync))
    })
}

/// Whether the costlier defaults suit a device.
fn is_affordable(device: &DeviceInfo) -> bool {
    device.kind != DeviceKind::Software
}

struct Viewer {
    /// What the command line asked for.
    given: Request,
    /// `None` until the first map is ready.
    visit: Option<Visit>,
    loading: Option<Loading>,
    dropped: Vec<PathBuf>,
    recording: Option<Recording>,
    keys: Keys,
    mouse: Mouse,
    hud: Hud,
    notices: Notices,
    /// Writes the progress while there is no renderer to do it.
    digits: Digits,
    last_frame: Instant,
    has_vsync: bool,
    has_wireframe: bool,
    shows_hud: bool,
    shows_help: bool,
    wants_screenshot: bool,
}

impl Viewer {
    fn new(canvas: &Canvas, given: Request, loading: Loading, has_vsync: bool) -> Result<Self> {
        Ok(Self {
            given,
            visit: None,
            loading: Some(loading),
            dropped: Vec::new(),
            recording: None,
            keys: Keys::default(),
            mouse: Mouse::default(),
            hud: Hud::default(),
            notices: Notices::default(),
            digits: Digits::new(canvas)?,
            last_frame: Instant::now(),
            has_vsync,
            has_wireframe: canvas.gpu().info().has_wireframe,
            shows_hud: true,
            shows_help: false,
            wants_screenshot: false,
        })
    }

    /// Starts on a map that was dropped or saved again, and puts up one that is ready.
    fn change_map(&mut self, canvas: &Canvas, window: &Window) -> Result<()> {
        if !self.dropped.is_empty() {
            let request = self.given.for_dropped(std::mem::take(&mut self.dropped));
            self.loading = Some(Loading::start(request, false));
        } else if let (None, Some(visit)) = (&self.loading, &mut self.visit)
            && visit.map.watch.has_changed()
        {
            self.loading = Some(Loading::start(visit.map.request.clone(), true));
        }
        let Some(mut loading) = self.loading.take() else { return Ok(()) };
        match loading.poll(canvas, self.visit.as_ref().map(|visit| &visit.map.scene))? {
            Some(map) => self.put_up(map, loading.is_reload, window)?,
            None => self.loading = Some(loading),
        }
        Ok(())
    }

    fn put_up(&mut self, map: Loaded, is_reload: bool, window: &Window) -> Result<()> {
        let (name, mut assumed) = (map.request.name(), map.stage.assumed.clone());
        if let Some(visit) = self.visit.as_mut().filter(|_| is_reload) {
            assumed.retain(|assumption| !visit.map.stage.assumed.contains(assumption));
            visit.reload(map);
            self.notices.tell(format!("Reloaded {name}"));
        } else {
            self.visit = Some(Visit::new(map)?);
            self.stop_recording();
            window.set_title(&format!("escarp - {name}"));
            self.notices.tell(format!("Opened {name}"));
        }
        assumed.iter().for_each(|assumption| self.notices.tell(format!("assumed: {assumption}")));
        Ok(())
    }

    fn write_words(&mut self, text: &mut Text, canvas: &Canvas) {
        let recording = self.recording.as_ref().map(Recording::progress);
        let ongoing: Vec<_> = self.loading.iter().map(Loading::progress).chain(recording).collect();
        self.notices.write(text, canvas.size(), &ongoing);
        if self.shows_help {
            notices::write_help(text);
        } else if self.shows_hud {
            notices::write_hint(text);
        }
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

impl App<anyhow::Error> for Viewer {
    fn frame(&mut self, canvas: &mut Canvas, window: &Window) -> Result<Flow> {
        match self.change_map(canvas, window) {
            Err(error) if self.visit.is_some() => self.notices.complain(&error),
            outcome => outcome?,
        }
        let last_frame = std::mem::replace(&mut self.last_frame, Instant::now());
        let frame_seconds = (self.last_frame - last_frame).as_secs_f64();
        let (wishes, turn) = (self.keys.take_wishes(), self.mouse.take_movement());
        let timings = canvas.take_timings();
        let is_screenshot = std::mem::take(&mut self.wants_screenshot);

        if self.has_vsync {
            // Else a hidden window on Wayland would wait inside the driver, deaf to all events.
            window.pre_present_notify();
        }

        let mut text = Text::default();
        if !is_screenshot {
            self.write_words(&mut text, canvas);
        }
        let Some(visit) = &mut self.visit else {
            return self.draw_waiting(canvas, &text).map(|()| Flow::Continue);
        };

        let seconds = frame_seconds.min(LONGEST_STEP);
        visit.advance(seconds, &wishes, turn);
        let camera = visit.map.scene.camera;
        if let Some(recording) = &mut self.recording {
            recording.add(seconds, camera);
        }
        if self.shows_hud {
            let (speed, is_driving) = (visit.speed, visit.mode() == Mode::Drive);
            let readings = Readings { frame_seconds, speed, height: camera.position.y, is_driving };
            timings.iter().for_each(|timings| self.hud.record(timings));
            self.hud.write(&mut text, &readings);
        }

        let Loaded { scene, renderer, .. } = &mut visit.map;
        scene.text = text;
        scene.wait_for_terrain |= is_screenshot;
        renderer.draw(canvas, scene)?;
        scene.wait_for_terrain = false;
        if is_screenshot {
            self.save("escarp", "png", |path| Ok(canvas.save_png(path)?));
        }
        Ok(Flow::Continue)
    }

    fn event(&mut self, event: &WindowEvent, window: &Window) -> Result<Flow> {
        match *event {
            // A synthetic press is of a key that was already down when the focus came.
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => {
                if let Some(command) = self.keys.hear(event) {
                    return Ok(self.obey(command, window));
                }
            }
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.click(button, window);
            }
            WindowEvent::MouseWheel { delta, .. } => self.scroll(mouse::notches(delta)),
            // The keys' releases will go to another window.
            WindowEvent::Focused(false) => {
                self.keys = Keys::default();
                self.mouse.let_go(window);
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

impl Drop for Viewer {
    /// However the window closes, a flight that is being recorded is kept.
    fn drop(&mut self) {
        self.stop_recording();
    }
}
