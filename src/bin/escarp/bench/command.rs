//! `escarp bench`: plans the runs, times them, and reports.

use std::io;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use escarp::gpu::{Canvas, Gpu, GpuOptions};
use escarp::window::{App, Flow, WindowOptions};
use escarp::winit::window::Window;

use super::replay::CaptureArgs;
use super::report::Report;
use super::results::Results;
use super::runner::TimingArgs;
use super::scenes::{self, Plan, Worlds};
use super::session::Session;
use super::write::ReportArgs;
use crate::args::draw::DrawArgs;
use crate::args::map::MapArgs;
use crate::args::sweep::Sweep;
use crate::ending;
use crate::flight::Flight;
use crate::note;
use crate::outputs::Overwrite;
use crate::settings;

#[derive(Debug, clap::Args)]
pub struct BenchArgs {
    /// Which workloads, with commas between, or all
    #[arg(long, value_name = "NAME", default_value = "flight", value_delimiter = ',', value_parser = scenes::names(), hide_possible_values = true)]
    scene: Vec<String>,

    /// Lists the scenes
    #[arg(long)]
    list: bool,

    /// The camera of each frame, as JSON [default: a built-in flight]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["eye", "target"])]
    flight: Option<PathBuf>,

    /// A run for each value of a drawing option, such as msaa=1,4 or without=none,shadows
    #[arg(long, value_name = "SETTING=V1,V2", value_parser = Sweep::parse)]
    sweep: Option<Sweep>,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    draw: DrawArgs,

    #[command(flatten)]
    timing: TimingArgs,

    #[command(flatten)]
    capture: CaptureArgs,

    #[command(flatten)]
    reports: ReportArgs,

    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let started = Instant::now();
    if args.list {
        return Ok(scenes::list(&mut io::stdout())?);
    }
    let flight = args.flight.as_deref().map(Flight::read).transpose()?;
    let settings = args.draw.settings(args.map.map());
    let tiles = settings.map.files()?;
    let inputs = || tiles.iter().chain(&args.flight).map(PathBuf::as_path).chain(settings.inputs());
    // Once before the map is read, and again when the plans say which frames there are to capture.
    args.overwrite.check(args.reports.outputs(), inputs())?;
    let mut worlds = Worlds::new(&settings.map, flight);
    let plans = scenes::plan(&args.scene, &settings, args.sweep.as_ref(), &mut worlds)?;
    ensure!(
        plans.len() == 1 || !args.capture.is_wanted(),
        "--capture takes one run, and these are {}; choose one with --scene SCENE/VARIANT",
        plans.len()
    );
    if worlds.has_unused_input() {
        note!("these scenes use no MAP and no --flight, so those are ignored");
    }
    let shots = args.capture.shots(plans[0].frames())?;
    let captures = shots.iter().flat_map(|shot| shot.outputs());
    args.overwrite.check(args.reports.outputs().chain(captures), inputs())?;

    let results = Results::new(args.reports.clone());
    let mut session = Session::new(&plans, args.timing, &shots, &results, started);
    let timed = settings.validated(|gpu| match args.timing.window {
        true => in_window(&mut session, &plans, args.timing, gpu),
        false => offscreen(&mut session, &settings::open_gpu(&gpu)?),
    });
    let printed = results.report()?;
    timed?;
    let is_own_view = args.flight.is_some() || settings.eye.or(settings.target).is_some();
    check_pictures(is_own_view, &session.into_reports())?;
    Ok(printed?)
}

fn offscreen(session: &mut Session, gpu: &Gpu) -> Result<()> {
    while let Some(options) = session.next_canvas() {
        let mut canvas = Canvas::new(gpu, options)?;
        while !session.step(&mut canvas)? {}
    }
    Ok(())
}

fn in_window(
    session: &mut Session,
    plans: &[Plan],
    timing: TimingArgs,
    gpu: GpuOptions,
) -> Result<()> {
    let options = plans[0].canvas(timing);
    let mut canvases = plans.iter().map(|plan| plan.canvas(timing));
    ensure!(
        canvases.all(|other| (other.size, other.samples) == (options.size, options.samples)),
        "a window has one size and one number of samples; sweep those without --window"
    );
    let window = WindowOptions {
        title: "escarp bench",
        size: Some(options.size),
        gpu,
        canvas: &|_| options,
    };
    ending::run_window(window, |canvas| {
        settings::prepare_gpu(canvas.gpu())?;
        Ok(Shown { session: &mut *session })
    })?;
    ensure!(session.next_canvas().is_none(), "the window was closed before the benchmark ended");
    Ok(())
}

struct Shown<'a, 'b> {
    session: &'a mut Session<'b>,
}

impl App<anyhow::Error> for Shown<'_, '_> {
    fn frame(&mut self, canvas: &mut Canvas, _: &Window) -> Result<Flow> {
        self.session.step(canvas)?;
        Ok(if self.session.next_canvas().is_some() { Flow::Continue } else { Flow::Exit })
    }
}

impl Drop for Shown<'_, '_> {
    /// The device must go before the display does.
    fn drop(&mut self) {
        self.session.abandon_run();
    }
}

/// A camera that the user placed may rightly see nothing but sky.
fn check_pictures(is_own_view: bool, runs: &[Report]) -> Result<()> {
    for run in runs.iter().filter(|run| !is_own_view || run.unlike_variant.is_some()) {
        if let Some(fault) = run.picture_fault() {
            bail!("in {}, {fault}; look at it with --html or --capture", run.title());
        }
    }
    Ok(())
}
