//! Summaries of frame times, and how sure their mean is.
//!
//! A machine's speed drifts, so frames are not independent and their mean is far less sure than
//! the usual standard error says. Such drift shows over any span of time (1/f noise), so the
//! drift between the stretches of one run foretells that between runs.

use std::time::Duration;

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::report::{Report, Stop, Timer};

/// How often an interval may miss the truth.
pub const RISK: f64 = 0.05;
/// When a run stops, if its noise is not low before.
pub const TIME_LIMIT: Duration = Duration::from_secs(10);
/// A shorter run can look steady by luck.
const LEAST_TIME: Duration = Duration::from_secs(2);
/// Fewer rounds tell a slow moment from a heavy view only poorly.
const LEAST_ROUNDS: usize = 4;
/// Noise is low when the mean's interval reaches no further than this share of it.
const LOW_NOISE: f64 = 0.01;
/// How many stretches a run is cut into, to see its drift.
const STRETCHES: usize = 8;
/// Variance between stretches counts as drift beyond this many times what jitter explains.
const JITTER_ALLOWANCE: f64 = 4.0;
/// Shared machines change speed in steps, most of which fall between runs, so drift that a run
/// does show counts this many times over.
const UNSEEN_DRIFT: f64 = 3.0;
/// A burst says that the machine is disturbed, but not by how much. Alone, it raises a run's noise
/// to no more than this, or one stall would hide any slowdown. Being given, it is well known.
const DISTURBED: Noise = Noise { variance: 0.07 * 0.07, degrees_of_freedom: 100.0 };
/// Beyond that, the standard deviation is at most this many times the spread without bursts.
const STEADY_ALLOWANCE: f64 = 1.25;

/// The figures of one timer, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub median: f64,
    pub mean: f64,
    pub p95: f64,
    pub p99: f64,
    /// The mean of the slowest hundredth of the frames, rounded up to a whole frame.
    pub low_1_percent: f64,
    /// Where the mean lies with 95% confidence; absent for a single frame.
    pub interval: Option<[f64; 2]>,
}

/// A timer's value in every frame of a run. Each round flies the same poses.
#[derive(Clone, Debug)]
pub struct Series {
    times: Vec<f64>,
    poses: usize,
}

/// The variance of a mean's logarithm, and how well that is itself known.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    pub variance: f64,
    pub degrees_of_freedom: f64,
}

impl Series {
    /// `times` must not be empty. Rounds of unequal length count as one round.
    pub fn new(times: Vec<f64>, rounds: usize) -> Self {
        let rounds = if times.len().is_multiple_of(rounds) { rounds } else { 1 };
        Self { poses: times.len() / rounds, times }
    }

    pub fn times(&self) -> &[f64] {
        &self.times
    }

    pub fn mean(&self) -> f64 {
        mean(&self.times)
    }

    fn rounds(&self) -> usize {
        self.times.len() / self.poses
    }

    pub fn summary(&self) -> Summary {
        let sorted = sorted(self.times.iter().copied());
        let slowest = &sorted[sorted.len() - sorted.len().div_ceil(100)..];
        Summary {
            median: quantile(&sorted, 0.5),
            mean: self.mean(),
            p95: quantile(&sorted, 0.95),
            p99: quantile(&sorted, 0.99),
            low_1_percent: mean(slowest),
            interval: self.noise(&[]).map(|noise| noise.interval(self.mean(), RISK)),
        }
    }

    /// The mean is taken to be no surer than that of one stretch, since drift does not average out.
    ///
    /// A run of few rounds takes the flight's shape from `others` as well. With one round and no
    /// other of its length, all its variation counts as noise.
    pub fn noise(&self, others: &[&Series]) -> Option<Noise> {
        let mut sources = vec![self];
        if self.rounds() < LEAST_ROUNDS {
            sources.extend(others.iter().filter(|other| other.poses == self.poses));
        }
        sources.retain(|source| source.mean() > 0.0);
        let rounds: usize = sources.iter().map(|source| source.rounds()).sum();
        // A shape fitted to few rounds has soaked up some of their noise.
        let (shape, noise_left) = match rounds {
            0 | 1 => (vec![1.0; self.poses], 1.0),
            _ => (shape_of(&sources), 1.0 - 1.0 / rounds as f64),
        };

        // Stretches are whole rounds if there are enough, so that each has the same views.
        let unit = if self.rounds() >= STRETCHES { self.poses } else { 1 };
        let units = self.times.len() / unit;
        let count = STRETCHES.min(units);
        let levels: Vec<f64> = (0..count)
            .filter_map(|index| {
                let frames = index * units / count * unit..(index + 1) * units / count * unit;
                let expected: f64 = frames.clone().map(|frame| shape[frame % self.poses]).sum();
                let taken: f64 = self.times[frames].iter().sum();
                (expected > 0.0).then_some(taken / expected)
            })
            .collect();
        let scatter = Noise::of(&levels)?;

        let from_jitter =
            jitter(&self.times, &shape).powi(2) * count as f64 / self.times.len() as f64;
        let drift = (scatter.variance - JITTER_ALLOWANCE * from_jitter).max(0.0);
        let variance = scatter.variance + UNSEEN_DRIFT.powi(2) * drift;
        let steady = spread_without_bursts(&levels).powi(2).min(scatter.variance);
        let estimated = |variance: f64| Noise {
            variance: variance / noise_left,
            degrees_of_freedom: scatter.degrees_of_freedom * noise_left,
        };
        let (full, steady) = (estimated(variance), estimated(STEADY_ALLOWANCE.powi(2) * steady));
        let ceiling = if steady.variance > DISTURBED.variance { steady } else { DISTURBED };
        Some(if full.variance < ceiling.variance { full } else { ceiling })
    }
}

/// A standard deviation from the median absolute deviation, as a share of the mean.
fn spread_without_bursts(levels: &[f64]) -> f64 {
    /// The median deviation of a normal sample, in standard deviations.
    const MEDIAN_DEVIATION: f64 = 0.6745;
    let (scale, middle) = (mean(levels), median(levels.iter().copied()));
    median(levels.iter().map(|level| (level - middle).abs())) / MEDIAN_DEVIATION / scale
}

/// The noise from one frame to the next as a share of their time, whatever the drift and spikes.
fn jitter(times: &[f64], shape: &[f64]) -> f64 {
    /// The median gap between two normal samples, in standard deviations.
    const MEDIAN_GAP: f64 = 0.954;
    let frames = times.iter().zip(shape.iter().cycle()).filter(|(time, _)| **time > 0.0);
    let logarithms: Vec<f64> = frames.map(|(time, expected)| (time / expected).ln()).collect();
    let gaps = logarithms.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    if logarithms.len() < 2 { 0.0 } else { median(gaps) / MEDIAN_GAP }
}

/// Each pose's share of the time, to an arbitrary scale.
fn shape_of(sources: &[&Series]) -> Vec<f64> {
    let mut shape = vec![0.0; sources[0].poses];
    for source in sources {
        let mean = source.mean();
        for (frame, time) in source.times.iter().enumerate() {
            shape[frame % source.poses] += time / mean;
        }
    }
    shape
}

impl Noise {
    /// The scatter of several measurements of one time, as a share of their mean.
    pub fn of(levels: &[f64]) -> Option<Self> {
        let (centre, degrees_of_freedom) = (mean(levels), levels.len() as f64 - 1.0);
        let squares: f64 = levels.iter().map(|level| (level / centre - 1.0).powi(2)).sum();
        (levels.len() > 1 && centre > 0.0)
            .then_some(Self { variance: squares / degrees_of_freedom, degrees_of_freedom })
    }

    /// The noise of a sum or difference, by Welch and Satterthwaite.
    pub fn sum(parts: &[Self]) -> Self {
        let variance: f64 = parts.iter().map(|part| part.variance).sum();
        let doubt: f64 =
            parts.iter().map(|part| part.variance.powi(2) / part.degrees_of_freedom).sum();
        let degrees_of_freedom = if doubt > 0.0 { variance.powi(2) / doubt } else { 1.0 };
        Self { variance, degrees_of_freedom }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { variance: self.variance * factor, ..self }
    }

    /// Student's interval around `estimate`, which misses with probability `risk`.
    pub fn interval(self, estimate: f64, risk: f64) -> [f64; 2] {
        let student = StudentsT::new(0.0, 1.0, self.degrees_of_freedom.max(1.0));
        let reach = student.expect("its parameters are positive").inverse_cdf(1.0 - risk / 2.0);
        let factor = (reach * self.variance.sqrt()).exp();
        [estimate / factor, estimate * factor]
    }
}

/// Asked after each round of a run without `--rounds`: why to stop now, if at all.
pub fn reason_to_stop(report: &Report, timed: Duration) -> Option<Stop> {
    if timed < LEAST_TIME {
        return None;
    }
    let series = report.series(Timer::Frame);
    let is_low = |noise: Noise| noise.interval(1.0, RISK)[1] <= 1.0 + LOW_NOISE;
    if series.rounds() >= LEAST_ROUNDS && series.noise(&[]).is_some_and(is_low) {
        return Some(Stop::LowNoise);
    }
    (timed >= TIME_LIMIT).then_some(Stop::TimeLimit)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values
}

/// Linear between the nearest ranks, as in NumPy and spreadsheets.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
    below + (above - below) * rank.fract()
}

#[cfg(test)]
mod tests {
    use super::super::simulation::Machine;
    use super::*;

    fn assert_near(value: f64, expected: f64) {
        assert!((value - expected).abs() < 1e-4, "{value} is not {expected}");
    }

    #[test]
    fn figures_of_known_times() {
        let summary = Series::new((1..=201).rev().map(f64::from).collect(), 1).summary();
        assert_near(summary.median, 101.0);
        assert_near(summary.mean, 101.0);
        assert_near(summary.p95, 191.0);
        assert_near(summary.p99, 199.0);
        assert_near(summary.low_1_percent, 200.0);
        assert_near(quantile(&[1.0, 2.0, 4.0, 8.0], 0.5), 3.0);
    }

    #[test]
    fn interval_agrees_with_students_table() {
        let noise = Noise { variance: 1.0, degrees_of_freedom: 7.0 };
        assert_near(noise.interval(1.0, RISK)[1].ln(), 2.3646);
    }

    #[test]
    fn heavy_views_are_not_noise() {
        let [low, high] = Series::new([1.0, 9.0, 2.0].repeat(3), 3).summary().interval.unwrap();
        assert_near(low, 4.0);
        assert_near(high, 4.0);
    }

    #[test]
    fn a_stall_widens_the_interval_only_so_far() {
        let mut times = vec![10.0; 80];
        times[30] = 400.0;
        let Summary { mean, interval, .. } = Series::new(times, 10).summary();
        let reach = interval.unwrap()[1] / mean;
        assert!((1.1..1.25).contains(&reach), "{reach}");
    }

    #[test]
    fn one_frame_or_no_time_has_no_interval() {
        assert_eq!(Series::new(vec![5.0], 1).summary().interval, None);
        assert_eq!(Series::new(vec![0.0; 20], 2).summary().interval, None);
    }

    #[test]
    fn stops_early_only_on_a_quiet_machine() {
        let after = |mut machine: Machine, rounds, seconds| {
            reason_to_stop(&machine.run(rounds, 1.0), Duration::from_secs(seconds))
        };
        assert_eq!(after(Machine::quiet(), 20, 3), Some(Stop::LowNoise));
        assert_eq!(after(Machine::quiet(), 20, 1), None);
        assert_eq!(after(Machine::quiet(), 2, 3), None);
        assert_eq!(after(Machine::noisy(), 20, 9), None);
        assert_eq!(after(Machine::noisy(), 20, 10), Some(Stop::TimeLimit));
    }
}
