//! Times a workload, a frame at a step, so that a window's event loop can drive it too.
//!
//! A frame's time runs from the end of the frame before to its own pixels being finished, so the
//! times add up to the time that passed, however many frames are in flight.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::gpu::{Canvas, FrameTimings};

use super::report::{Frame, Report, Stop};
use super::statistics::{TIME_LIMIT, reason_to_stop};
use super::workload::{Purpose, Stages, Workload};
use crate::progress::Progress;

/// Judging the noise reads every frame so far, so it is done no more often than this.
const JUDGING_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Timing")]
pub struct TimingArgs {
    /// Untimed passes over the flight
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub warmup: u32,

    /// Timed passes over the flight [default: until the noise is low, or for 10 s]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: Option<u32>,

    /// How many frames may be unfinished; with 1, the CPU and the GPU take turns
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=16))]
    pub frames_in_flight: u8,

    /// Leaves out the GPU's times by pass
    #[arg(long)]
    pub no_timestamps: bool,

    /// Also shows the frames in a window, and reports their pacing
    #[arg(long)]
    pub window: bool,

    /// The window does not wait for the display's refresh
    #[arg(long, requires = "window")]
    pub no_vsync: bool,
}

/// A frame whose pixels are not known to be finished.
struct Submitted {
    /// `None` while warming up.
    round: Option<u32>,
    stages: Stages,
    since_last: Option<Duration>,
}

/// One run, under way.
pub struct Runner {
    pub workload: Box<dyn Workload>,
    pub report: Report,
    /// When the first frame was finished.
    pub first_picture: Option<Instant>,
    pub progress: Progress,
    timing: TimingArgs,
    /// Frames submitted, those of the warm-up too.
    drawn: u64,
    in_flight: VecDeque<Submitted>,
    /// Where the time of the next frame to finish runs from.
    mark: Instant,
    timed_from: Option<Instant>,
    last_submitted: Option<Instant>,
    judged_at: Duration,
}

impl Runner {
    pub fn new(
        workload: Box<dyn Workload>,
        report: Report,
        timing: TimingArgs,
        progress: Progress,
    ) -> Self {
        Self {
            workload,
            report,
            first_picture: None,
            timing,
            drawn: 0,
            in_flight: VecDeque::new(),
            mark: Instant::now(),
            timed_from: None,
            last_submitted: None,
            judged_at: Duration::ZERO,
            progress,
        }
    }

    /// Draws a frame. Returns whether the run is over.
    pub fn step(&mut self, canvas: &mut Canvas) -> Result<bool> {
        let length = self.workload.frames() as u64;
        let (lap, frame) = (self.drawn / length, self.drawn % length);
        let round = lap.checked_sub(self.timing.warmup.into()).map(|round| round as u32);
        if frame == 0 {
            if lap == 0 || self.workload.rewinds_slowly() {
                self.untimed(canvas, |runner, canvas| {
                    runner.workload.rewind(canvas, Purpose::Timing)
                })?;
            } else {
                self.workload.rewind(canvas, Purpose::Timing)?;
            }
        }

        let stages = self.workload.draw(canvas, frame as usize)?;
        let now = Instant::now();
        let since_last = self.last_submitted.replace(now).map(|last| now - last);
        self.in_flight.push_back(Submitted { round, stages, since_last });
        let ahead = if self.drawn == 0 { 0 } else { self.timing.frames_in_flight - 1 };
        self.collect(canvas, ahead.into())?;
        self.drawn += 1;
        self.show_progress(length);

        match round {
            Some(round) if frame == length - 1 => self.end_round(canvas, round + 1),
            _ => Ok(false),
        }
    }

    fn end_round(&mut self, canvas: &mut Canvas, rounds: u32) -> Result<bool> {
        let stop = match self.timing.rounds {
            Some(wanted) => (rounds == wanted).then_some(Stop::Rounds),
            None if self.timed() < self.judged_at + JUDGING_INTERVAL => None,
            None => self.untimed(canvas, |runner, _| {
                runner.judged_at = runner.timed();
                Ok(reason_to_stop(&runner.report, runner.judged_at))
            })?,
        };
        let Some(stop) = stop else { return Ok(false) };
        self.collect(canvas, 0)?;
        let wall_s = self.timed().as_secs_f64();
        let run = &mut self.report.run;
        (run.warmup, run.rounds, run.stopped) = (self.timing.warmup, rounds, stop);
        run.wall_s = wall_s;
        Ok(true)
    }

    /// Does work that belongs to no frame. The GPU is idle meanwhile, or it would get ahead unseen.
    fn untimed<T>(
        &mut self,
        canvas: &mut Canvas,
        work: impl FnOnce(&mut Self, &mut Canvas) -> Result<T>,
    ) -> Result<T> {
        self.collect(canvas, 0)?;
        let outcome = work(self, canvas)?;
        canvas.finish()?;
        canvas.take_timings();
        (self.mark, self.last_submitted) = (Instant::now(), None);
        Ok(outcome)
    }

    /// Waits for frames, one at a time, until only so many are left in flight.
    fn collect(&mut self, canvas: &mut Canvas, left: usize) -> Result<()> {
        while self.in_flight.len() > left
            && let Some(submitted) = self.in_flight.pop_front()
            && let Some(timings) = canvas.finish_oldest()?
        {
            let end = Instant::now();
            let start = std::mem::replace(&mut self.mark, end);
            self.first_picture.get_or_insert(end);
            self.workload.finished(&timings);
            if let Some(round) = submitted.round {
                let present = submitted.since_last.filter(|_| self.timing.window);
                self.report.frames.push(Frame {
                    round,
                    start_ms: ms(start - *self.timed_from.get_or_insert(start)),
                    // A coarse clock may see no time pass, which no report can hold.
                    ms: ms((end - start).max(Duration::from_nanos(1))),
                    present_ms: present.map(ms),
                    ..parts(submitted.stages, &timings)
                });
            }
        }
        Ok(())
    }

    fn timed(&self) -> Duration {
        self.timed_from.map_or(Duration::ZERO, |start| self.mark - start)
    }

    fn show_progress(&self, length: u64) {
        let (laps, warmup) = (self.drawn as f64 / length as f64, f64::from(self.timing.warmup));
        let share = match self.timing.rounds {
            Some(rounds) => laps / (warmup + f64::from(rounds)),
            None if laps <= warmup => 0.2 * laps / warmup,
            None => 0.2 + 0.8 * self.timed().div_duration_f64(TIME_LIMIT),
        };
        self.progress.set_share(share.min(1.0) as f32);
    }
}

fn parts(Stages { physics, drawing }: Stages, timings: &FrameTimings) -> Frame {
    let stages = [
        ("physics", physics),
        ("select", drawing.select),
        ("upload", drawing.upload),
        ("record", drawing.record),
    ];
    let passes = || timings.passes.iter();
    Frame {
        triangles: passes().map(|pass| pass.triangles).sum(),
        draws: passes().map(|pass| u64::from(pass.draws)).sum(),
        cpu_ms: stages.map(|(name, time)| (name.into(), ms(time))).into(),
        gpu_ms: passes().filter_map(|pass| Some((pass.name.into(), pass.gpu_ms?))).collect(),
        ..Frame::default()
    }
}

fn ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
