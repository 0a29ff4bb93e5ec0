//! `escarp bench`: plans the runs, times them, and reports.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use escarp::gpu::{Canvas, Gpu, GpuOptions};
use escarp::window::{self, App, Flow, WindowOptions};
use escarp::winit::window::Window;

use super::replay::CaptureArgs;
use super::report::Report;
use super::runner::TimingArgs;
use super::scenes::{self, Plan, Worlds};
use super::session::Session;
use super::sweep::Sweep;
use super::write::{ReportArgs, table};
use crate::app::draw_args::DrawArgs;
use crate::app::flight::Flight;
use crate::app::map_args::MapArgs;
use crate::app::{note, outputs};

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
}

pub fn run(args: &BenchArgs) -> Result<()> {
    let started = Instant::now();
    if args.list {
        return Ok(scenes::list(&mut io::stdout())?);
    }
    let flight = args.flight.as_deref().map(Flight::read).transpose()?;
    let mut worlds = Worlds::new(&args.map, flight);
    let plans = scenes::plan(&args.scene, &args.draw, args.sweep.as_ref(), &mut worlds)?;
    ensure!(
        plans.len() == 1 || !args.capture.is_wanted(),
        "--capture takes one run, and these are {}; choose one with --scene SCENE/VARIANT",
        plans.len()
    );
    if worlds.has_unused_input() {
        note!("these scenes use no MAP and no --flight, so those are ignored");
    }
    let shots = args.capture.shots(plans[0].frames())?;
    outputs::check(
        args.reports.paths().chain(shots.iter().flat_map(|shot| shot.paths())),
        worlds.files().chain(args.flight.as_deref()).chain(args.draw.inputs()),
    )?;
    args.reports.spare_other_files()?;

    let mut session = Session::new(&plans, args.timing, &shots, started);
    let timed = args.draw.validated(|gpu| match args.timing.window {
        true => in_window(&mut session, &plans, args.timing, gpu),
        false => offscreen(&mut session, &Gpu::new(&gpu)?),
    });
    let runs = session.into_reports();
    if !runs.is_empty() {
        // Files first, since standard output may be a pipe that has closed.
        let written = args.reports.write(&runs);
        let mut out = io::stdout().lock();
        let printed = table::runs(&mut out, &runs).and_then(|()| out.flush());
        written?;
        timed?;
        check_pictures(args, &runs)?;
        return Ok(printed?);
    }
    timed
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
    window::run(window, |_| anyhow::Ok(Shown(&mut *session)))?;
    ensure!(session.next_canvas().is_none(), "the window was closed before the benchmark ended");
    Ok(())
}

struct Shown<'a, 'b>(&'a mut Session<'b>);

impl App<anyhow::Error> for Shown<'_, '_> {
    fn frame(&mut self, canvas: &mut Canvas, _: &Window) -> Result<Flow> {
        self.0.step(canvas)?;
        Ok(if self.0.next_canvas().is_some() { Flow::Continue } else { Flow::Exit })
    }
}

impl Drop for Shown<'_, '_> {
    /// The device must go before the display does.
    fn drop(&mut self) {
        self.0.abandon_run();
    }
}

/// A camera that the user placed may rightly see nothing but sky.
fn check_pictures(args: &BenchArgs, runs: &[Report]) -> Result<()> {
    let is_own_view = args.flight.is_some() || args.draw.eye.or(args.draw.target).is_some();
    for run in runs.iter().filter(|run| !is_own_view || run.unlike_variant.is_some()) {
        if let Some(fault) = run.picture_fault() {
            bail!("in {}, {fault}; look at it with --html or --capture", run.title());
        }
    }
    Ok(())
}
