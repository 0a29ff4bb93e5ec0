//! The tables and notes that people read, in a terminal or on a page.

use std::io::{self, Write};

use crate::bench::comparison::{Comparison, Pair};
use crate::bench::report::{self, Frame, PipelineStatistics, Report, Timer, show_setting};
use crate::bench::statistics::{Summary, mean};
use crate::bench::verdict::{Change, Verdict};

/// A frame's time speaks for the GPU only if its passes take this share of it.
const BUSY: f64 = 0.75;

/// Rows of cells. The first row is the heading, and the first column names the rest.
pub(super) type Table = Vec<Vec<String>>;

/// Each run's facts and figures, and then all side by side if there are several.
pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    for (index, run) in runs.iter().enumerate() {
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, run.title())?;
        for (name, fact) in facts(run) {
            writeln!(out, "  {name:9} {fact}")?;
        }
        print(out, &times(run))?;
        print(out, &counters(run))?;
        notes(run).iter().try_for_each(|note| writeln!(out, "{note}"))?;
    }
    print(out, &overview(runs))
}

pub(in crate::bench) fn comparison(
    out: &mut dyn Write,
    comparison: &Comparison,
    names: &[String; 2],
) -> io::Result<()> {
    for pair in &comparison.pairs {
        writeln!(out, "{}", pair.title)?;
        for ((side, name), runs) in ["A", "B"].iter().zip(names).zip(&pair.sides) {
            writeln!(out, "  {side}  {name}: {}", describe_side(runs))?;
        }
        print(out, &changes(pair))?;
        warnings(pair).iter().try_for_each(|warning| writeln!(out, "{warning}"))?;
        writeln!(out)?;
    }
    comparison.unmatched.iter().try_for_each(|run| writeln!(out, "Not compared: {run}."))?;
    writeln!(out, "{}: {}", comparison.verdict(), conclusion(comparison))
}

fn print(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    let Some(heading) = table.first() else { return Ok(()) };
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..heading.len()).filter_map(width).collect();
    writeln!(out)?;
    for row in table {
        write!(out, "  {:1$}", row[0], widths[0])?;
        row.iter()
            .zip(&widths)
            .skip(1)
            .try_for_each(|(cell, width)| write!(out, "  {cell:>width$}"))?;
        writeln!(out)?;
    }
    Ok(())
}

/// A heading and its rows; nothing if there are no rows.
fn table(heading: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
    let heading = heading.iter().map(|name| name.replace('_', " ")).collect();
    let table: Table = std::iter::once(heading).chain(rows).collect();
    if table.len() > 1 { table } else { Table::new() }
}

pub(super) fn facts(run: &Report) -> Vec<(&'static str, String)> {
    let (facts, frames) = (&run.run, run.frames.len());
    let settings =
        run.settings.iter().map(|(name, value)| format!("{name} {}", show_setting(value)));
    let average =
        |noun, count: fn(&Frame) -> u64| counted(per_frame(run.frames.iter().map(count)), noun);
    let memory = run.peak_rss_mb.map(|mb| format!(", {mb:.0} MB at most")).unwrap_or_default();
    let timed = format!(
        "{} in {} over {:.2} s, after {} to warm up; {}",
        counted(frames, "frame"),
        counted(facts.rounds as usize, "round"),
        facts.wall_s,
        facts.warmup,
        facts.stopped
    );
    let mut list = vec![
        ("device", format!("{}, {}", device(run), counted(facts.cores, "core"))),
        ("workload", settings.collect::<Vec<_>>().join(", ")),
        ("timed", timed),
        (
            "a frame",
            format!("{}, {}", average("triangle", |f| f.triangles), average("draw", |f| f.draws)),
        ),
        (
            "process",
            format!("escarp {}, first frame in {:.2} s{memory}", run.version, run.startup_s),
        ),
    ];
    if let bodies @ 1.. = run.physics.bodies {
        list.push(("bodies", format!("{bodies}, {} below ground", run.physics.below_ground)));
    }
    list
}

pub(super) fn notes(run: &Report) -> Vec<String> {
    let fault = run.picture_fault().map(|fault| format!("These times do not count: {fault}."));
    let untimed = match run.run.timestamps_off {
        true => "Timestamps were turned off, so there are no times by pass.",
        false => "The device has no timestamps, so there are no times by pass.",
    };
    let [gpu, frame] = [Timer::Gpu, Timer::Frame].map(|timer| run.series(timer).mean());
    let about_gpu = match run.passes().is_empty() {
        true => Some(untimed.into()),
        false => (gpu < BUSY * frame).then(|| {
            format!(
                "The passes took only {:.0}% of the time, and the CPU or waiting the rest. To judge \
                 the GPU alone, read 'gpu total'.",
                100.0 * gpu / frame
            )
        }),
    };
    fault.into_iter().chain(about_gpu).collect()
}

pub(super) fn times(run: &Report) -> Table {
    summaries(run.timers().into_iter().map(|timer| (timer.to_string(), run.summary(timer))))
}

/// The runs' frame times side by side; nothing for a single run.
pub(super) fn overview(runs: &[Report]) -> Table {
    let row = |run: &Report| {
        let mark = if run.picture_fault().is_some() { ", wrong picture" } else { "" };
        (run.title() + mark, run.summary(Timer::Frame))
    };
    if runs.len() > 1 { summaries(runs.iter().map(row)) } else { Table::new() }
}

fn summaries(rows: impl Iterator<Item = (String, Summary)>) -> Table {
    let row = |(name, summary): (String, Summary)| {
        let Summary { median, mean, p95, p99, low_1_percent, interval } = summary;
        let figures = [median, mean, p95, p99, low_1_percent].map(milliseconds);
        [name].into_iter().chain(figures).chain([range(interval, milliseconds)]).collect()
    };
    table(&["ms", "median", "mean", "p95", "p99", "1% low", "mean, 95% sure"], rows.map(row))
}

pub(super) fn counters(run: &Report) -> Table {
    let names = PipelineStatistics::default().counters().map(|(name, _)| name);
    let row = |pass: &str| {
        let frames = run.frames.iter().filter_map(|frame| report::find(&frame.pipeline, pass));
        let average =
            |index: usize| per_frame(frames.clone().map(|f| f.counters()[index].1)).to_string();
        [pass.to_owned()].into_iter().chain((0..names.len()).map(average)).collect()
    };
    let passes = report::names(run.frames.iter().map(|frame| &frame.pipeline));
    table(&[&["a frame"], &names[..]].concat(), passes.into_iter().map(row))
}

pub(super) fn changes(pair: &Pair) -> Table {
    let row = |name: &str, change: &Change| {
        vec![
            name.to_owned(),
            milliseconds(change.a_ms),
            milliseconds(change.b_ms),
            change.ratio.map_or("-".into(), percent),
            range(change.interval, percent),
            change.verdict.to_string(),
        ]
    };
    let parts = pair.parts.iter().map(|(name, change)| row(name, change));
    let rows = std::iter::once(row("frame", &pair.frame)).chain(parts);
    table(&["mean ms", "A", "B", "change", "interval", "verdict"], rows)
}

pub(super) fn warnings(pair: &Pair) -> Vec<String> {
    let workload =
        pair.workload_differences.iter().map(|d| format!("The workload differs in {d}."));
    let faults = pair.picture_faults.iter().map(|fault| format!("No verdict: {fault}."));
    let brief = "Under a second was timed, so drift may pass for a difference; time more rounds.";
    let noisy = "The noise is too high to tell; compare folders of repeated runs, or more of them.";
    let is_noisy = pair.frame.verdict == Verdict::Inconclusive && pair.picture_faults.is_empty();
    let advice = pair.brief.then_some(brief).or(is_noisy.then_some(noisy));
    workload.chain(faults).chain(advice.map(String::from)).collect()
}

pub(super) fn conclusion(comparison: &Comparison) -> String {
    let detail = match &comparison.pairs[..] {
        [pair] => range(pair.frame.interval, |ratio| format!("{ratio:.3}")),
        pairs => format!("the geometric mean of {} runs", pairs.len()),
    };
    format!("B's frames take {:.3} times as long as A's ({detail})", comparison.ratio())
}

pub(super) fn describe_side(runs: &[&Report]) -> String {
    let devices = report::merge([runs.iter().map(|run| device(run))]).join(" and ");
    let frames = runs.iter().map(|run| run.frames.len()).sum();
    format!("{devices}, {} in {}", counted(frames, "frame"), counted(runs.len(), "run"))
}

fn device(run: &Report) -> String {
    format!("{}, driver {}", run.device.name, run.device.driver)
}

fn per_frame(counts: impl Iterator<Item = u64>) -> usize {
    mean(&counts.map(|count| count as f64).collect::<Vec<_>>()).round() as usize
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn milliseconds(ms: f64) -> String {
    format!("{ms:.3}")
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", (ratio - 1.0) * 100.0)
}

fn range(interval: Option<[f64; 2]>, show: fn(f64) -> String) -> String {
    interval.map_or("unknown".into(), |[low, high]| format!("{} to {}", show(low), show(high)))
}
