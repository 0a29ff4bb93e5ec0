//! The planned runs, one after another, each ending in a report.

use std::num::NonZero;
use std::time::Instant;

use anyhow::{Result, ensure};
use escarp::glam::UVec2;
use escarp::gpu::{Canvas, CanvasOptions};
use serde_json::json;

use super::replay::{self, Shot};
use super::report::{Device, Report};
use super::results::Results;
use super::runner::{Runner, TimingArgs};
use super::scenes::Plan;
use super::{memory, picture};
use crate::progress::Progress;

pub struct Session<'a> {
    plans: &'a [Plan],
    timing: TimingArgs,
    shots: &'a [Shot],
    results: &'a Results,
    started: Instant,
    first_picture: Option<Instant>,
    /// The run under way, and the size that it began with.
    running: Option<(Runner, UVec2)>,
    reports: Vec<Report>,
}

impl<'a> Session<'a> {
    pub fn new(
        plans: &'a [Plan],
        timing: TimingArgs,
        shots: &'a [Shot],
        results: &'a Results,
        started: Instant,
    ) -> Self {
        let (first_picture, running, reports) = Default::default();
        Self { plans, timing, shots, results, started, first_picture, running, reports }
    }

    /// What the next step must draw to; `None` once every run is over.
    pub fn next_canvas(&self) -> Option<CanvasOptions> {
        self.plans.get(self.reports.len()).map(|plan| plan.canvas(self.timing))
    }

    /// Draws a frame. Returns whether it was the last of its run.
    pub fn step(&mut self, canvas: &mut Canvas) -> Result<bool> {
        let plan = &self.plans[self.reports.len()];
        let (runner, size) = match &mut self.running {
            Some(running) => running,
            none => {
                let report = Report { variant: plan.variant(), ..Report::new(plan.scene) };
                let progress = Progress::start(report.title());
                let runner = Runner::new(plan.prepare(canvas)?, report, self.timing, progress);
                none.insert((runner, canvas.size()))
            }
        };
        ensure!(*size == canvas.size(), "the window was resized; leave it be, and run again");
        if !runner.step(canvas)? {
            return Ok(false);
        }
        if let Some((runner, _)) = self.running.take() {
            self.conclude(plan, runner, canvas)?;
        }
        Ok(true)
    }

    /// Frees all that the run under way holds on the GPU.
    pub fn abandon_run(&mut self) {
        self.running = None;
    }

    /// The runs that ended.
    pub fn into_reports(self) -> Vec<Report> {
        self.reports
    }

    fn conclude(&mut self, plan: &Plan, runner: Runner, timed: &Canvas) -> Result<()> {
        let Runner { mut workload, mut report, first_picture, progress, .. } = runner;
        progress.set_activity(format!("Replaying {}", report.title()));
        self.first_picture = self.first_picture.or(first_picture);
        report.startup_s = self.first_picture.map_or(0.0, |at| (at - self.started).as_secs_f64());
        report.peak_rss_mb = memory::peak_resident_mb();
        report.physics = workload.physics();
        report.run.cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        report.run.timestamps_off = self.timing.no_timestamps;
        let (info, size) = (timed.gpu().info(), timed.size());
        report.device = Device { name: info.name.clone(), driver: info.driver.clone() };

        let mut listed = workload.settings()?;
        listed.extend([
            ("size", json!(format!("{}x{}", size.x, size.y))),
            ("msaa", json!(timed.samples())),
            ("frames_in_flight", json!(self.timing.frames_in_flight)),
        ]);
        let window = if self.timing.no_vsync { "no vsync" } else { "vsync" };
        listed.extend(self.timing.window.then(|| ("window", json!(window))));
        listed.extend(plan.settings.validate.then_some(("validate", json!(true))));
        report.settings = listed.into_iter().map(|(name, value)| (name.into(), value)).collect();

        // A canvas of their own, so that the timed frames need not keep their depth.
        let keep_depth = !self.shots.is_empty();
        let options = CanvasOptions { size, keep_depth, ..plan.canvas(self.timing) };
        let mut canvas = Canvas::new(timed.gpu(), options)?;
        // Pictures that can't be saved must not cost the run its timings.
        let captured = replay::capture(&mut *workload, &mut canvas, self.shots);
        replay::inspect(&mut *workload, &mut canvas, &mut report)?;
        report.unlike_variant = self.unlike_variant(plan, &report);
        self.results.add(report.clone());
        self.reports.push(report);
        captured
    }

    /// Holds a run's picture against that of the first variant which should look like it.
    fn unlike_variant(&self, plan: &Plan, report: &Report) -> Option<String> {
        let mut earlier = self.plans.iter().zip(&self.reports);
        let (_, sister) = earlier.find(|(other, _)| other.should_look_like(plan))?;
        let (own, other) = (report.picture.as_ref()?, sister.picture.as_ref()?);
        sister.variant.clone().filter(|_| !picture::look_alike(own.image(), other.image()))
    }
}
