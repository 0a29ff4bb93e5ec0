//! The geometry of the pages' plots. The template turns it into SVG.

use serde::Serialize;

use crate::bench::report::Named;
use crate::bench::statistics::{mean, quantile, sorted};

/// The plotting area in SVG units, without its axes.
const HEIGHT: f64 = 200.0;
const WIDE: f64 = 1000.0;
const NARROW: f64 = 460.0;
/// Longer runs are drawn in groups of frames, to keep the page small.
const MOST_COLUMNS: usize = 500;
const BINS: usize = 40;

#[derive(Serialize)]
pub struct Chart {
    title: &'static str,
    width: f64,
    height: f64,
    x: Axis,
    y: Axis,
    layers: Vec<Layer>,
}

#[derive(Serialize)]
struct Axis {
    label: &'static str,
    /// Each tick's share of the axis, and its text.
    ticks: Vec<(f64, String)>,
    start: f64,
    end: f64,
}

#[derive(Serialize)]
struct Layer {
    name: String,
    /// A class in the style sheet.
    style: &'static str,
    points: String,
}

impl Axis {
    /// Covers `low..high`, with ticks at multiples of 1, 2 or 5 that are at least `finest` apart.
    fn new(label: &'static str, low: f64, high: f64, finest: f64) -> Self {
        let rough = ((high - low) / 6.0).max(finest);
        let decade = 10_f64.powf(rough.log10().floor());
        let step =
            decade * [1.0, 2.0, 5.0].into_iter().find(|m| m * decade >= rough).unwrap_or(10.0);
        let start = (low / step).floor() * step;
        let steps = ((high - start) / step).ceil().max(1.0);
        let decimals = -step.log10().floor().min(0.0) as usize;
        let tick = |i: usize| (i as f64 / steps, format!("{:.decimals$}", start + i as f64 * step));
        let ticks = (0..=steps as usize).map(tick).collect();
        Self { label, ticks, start, end: start + steps * step }
    }

    fn milliseconds(low: f64, high: f64) -> Self {
        Self::new("ms", low, high, 1e-4)
    }

    /// Ends with the last frame rather than at a round number.
    fn frames(count: usize) -> Self {
        let mut axis = Self::new("frame", 0.0, count as f64, 1.0);
        axis.ticks.iter_mut().for_each(|(share, _)| *share *= axis.end / count as f64);
        axis.ticks.retain(|(share, _)| *share < 1.0001);
        Self { end: count as f64, ..axis }
    }

    fn share(&self, value: f64) -> f64 {
        ((value - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }
}

impl Chart {
    /// Each series as a line through every frame; a group of frames shows its fastest and slowest.
    pub fn frame_times(series: &Named<Vec<f64>>) -> Self {
        let frames = series.iter().map(|(_, times)| times.len()).fold(1, usize::max);
        let y = Axis::milliseconds(0.0, largest(series.iter().flat_map(|(_, times)| times)));
        let mut chart = Self::new("Frame time", WIDE, Axis::frames(frames), y);
        let group = frames.div_ceil(MOST_COLUMNS);
        for (name, times) in series {
            let points = times.chunks(group).enumerate().flat_map(|(index, times)| {
                let x = (index * group) as f64 + times.len() as f64 / 2.0;
                [(x, times.iter().copied().fold(f64::MAX, f64::min)), (x, largest(times))]
            });
            chart.add(name, "line", points);
        }
        chart
    }

    /// The series on top of each other; a group of frames shows its mean.
    pub fn stacked(title: &'static str, series: &Named<Vec<f64>>) -> Option<Self> {
        let frames = series.first()?.1.len();
        let group = frames.div_ceil(MOST_COLUMNS);
        let mut tops = vec![vec![0.0; frames.div_ceil(group)]];
        for (index, (_, times)) in series.iter().enumerate() {
            let top = times.chunks(group).zip(&tops[index]).map(|(times, base)| base + mean(times));
            tops.push(top.collect());
        }
        let y = Axis::milliseconds(0.0, largest(tops.iter().flatten()));
        let mut chart = Self::new(title, WIDE, Axis::frames(frames), y);
        for ((name, _), edges) in series.iter().zip(tops.windows(2)) {
            let [base, top] = [0, 1].map(|edge| steps(&edges[edge], 0.0, group as f64));
            chart.add(name, "stack", top.chain(base.rev()));
        }
        Some(chart)
    }

    /// Histograms over common bins. The last bin also holds the rare frames beyond it.
    pub fn distribution(series: &Named<Vec<f64>>) -> Self {
        let all = sorted(series.iter().flat_map(|(_, times)| times).copied());
        let x = Axis::milliseconds(all[0], quantile(&all, 0.995));
        let histogram = |times: &[f64]| {
            let mut percent = [0.0; BINS];
            for &time in times {
                let bin = (x.share(time) * BINS as f64) as usize;
                percent[bin.min(BINS - 1)] += 100.0 / times.len() as f64;
            }
            percent
        };
        let histograms: Vec<_> = series.iter().map(|(_, times)| histogram(times)).collect();
        let y = Axis::new("% of frames", 0.0, largest(histograms.iter().flatten()), 1.0);
        let (start, end) = (x.start, x.end);
        let mut chart = Self::new("Distribution", NARROW, x, y);
        for ((name, _), percent) in series.iter().zip(&histograms) {
            let outline = steps(percent, start, (end - start) / BINS as f64);
            chart.add(name, "bars", outline.chain([(end, 0.0), (start, 0.0)]));
        }
        chart
    }

    fn new(title: &'static str, width: f64, x: Axis, y: Axis) -> Self {
        Self { title, width, height: HEIGHT, x, y, layers: Vec::new() }
    }

    fn add(&mut self, name: &str, style: &'static str, points: impl Iterator<Item = (f64, f64)>) {
        let place = |(x, y)| {
            format!("{:.1},{:.1}", self.x.share(x) * self.width, (1.0 - self.y.share(y)) * HEIGHT)
        };
        let mut points: Vec<String> = points.map(place).collect();
        points.dedup();
        self.layers.push(Layer { name: name.into(), style, points: points.join(" ") });
    }
}

/// The outline of bars that stand side by side.
fn steps(heights: &[f64], start: f64, width: f64) -> impl DoubleEndedIterator<Item = (f64, f64)> {
    let corners =
        move |(bar, &y): (usize, &f64)| [bar, bar + 1].map(|x| (start + x as f64 * width, y));
    heights.iter().enumerate().flat_map(corners)
}

fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().copied().fold(0.0, f64::max)
}
