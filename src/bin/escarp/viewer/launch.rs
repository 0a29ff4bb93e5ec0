//! The window's options, and how it opens and closes.

use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::gpu::{CanvasOptions, DeviceInfo, DeviceKind};
use escarp::render::Look;
use escarp::window::WindowOptions;

use super::Viewer;
use super::governor::Governor;
use super::loading::Loading;
use super::mouse::Mouse;
use crate::args::draw::DrawArgs;
use crate::args::map::{MapArgs, positive};
use crate::{ending, settings};

/// The window waits this long for its map, so that a bad one is refused before anything shows.
const PATIENCE: Duration = Duration::from_millis(300);
/// On closing, a map that is being built gets this long to stop.
const CLOSING_PATIENCE: Duration = Duration::from_millis(300);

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
