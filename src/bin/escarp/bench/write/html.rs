//! Self-contained pages, with no scripts. The template escapes every value.

use std::io::{self, Write};

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::chart::Chart;
use super::table;
use crate::bench::comparison::{Comparison, Pair};
use crate::bench::report::{Named, Report, Timer};
use crate::outputs::Kind;

pub const RUNS: Kind =
    Kind { name: "a report's page", is_own: |_, start| is_titled(start, "escarp bench on ") };
pub const COMPARISON: Kind =
    Kind { name: "a comparison's page", is_own: |_, start| is_titled(start, "escarp compare: ") };

fn is_titled(start: &[u8], title: &str) -> bool {
    start.starts_with(b"<!doctype html>") && super::contains(start, &format!("<title>{title}"))
}

pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    let sections: Vec<Value> = runs.iter().map(run_section).collect();
    let device = runs.first().map(|run| &run.device.name);
    render(out, "runs.html", context! { device, sections, overview => table::overview(runs) })
}

fn run_section(run: &Report) -> Value {
    let (mut passes, mut stages, mut whole) = (Named::new(), Named::new(), Named::new());
    for timer in run.timers() {
        let (list, name) = match timer {
            Timer::Pass(name) => (&mut passes, name.into()),
            Timer::Stage(name) => (&mut stages, name.into()),
            // It is the top of the passes' stack.
            Timer::Gpu => continue,
            Timer::Frame | Timer::Streaming | Timer::Present => (&mut whole, timer.to_string()),
        };
        list.push((name, run.series(timer).times().to_vec()));
    }
    let summary = run.summary(Timer::Frame);
    let headlines = [
        ("median", summary.median),
        ("mean", summary.mean),
        ("p99", summary.p99),
        ("1% low", summary.low_1_percent),
    ]
    .map(|(name, ms)| (name, table::milliseconds(ms), format!("{:.1}", 1e3 / ms)));
    context! {
        title => run.title(),
        notes => table::notes(run),
        headlines,
        picture => Serde(&run.picture),
        facts => table::facts(run),
        distribution => Serde(Chart::distribution(&whole)),
        charts => Serde([
            Some(Chart::frame_times(&whole)),
            Chart::stacked("GPU time by pass", &passes),
            Chart::stacked("CPU time by stage", &stages),
        ]),
        tables => [table::times(run), table::counters(run)],
    }
}

pub fn comparison(
    out: &mut dyn Write,
    comparison: &Comparison,
    names: &[String; 2],
) -> io::Result<()> {
    let sections: Vec<Value> = comparison.pairs.iter().map(pair_section).collect();
    let page = context! {
        names,
        sections,
        verdict => Serde(comparison.verdict()),
        conclusion => table::conclusion(comparison),
        unmatched => Serde(&comparison.unmatched),
    };
    render(out, "comparison.html", page)
}

fn pair_section(pair: &Pair) -> Value {
    let (mut times, mut sides) = (Named::new(), Vec::new());
    for (name, runs) in ["A", "B"].into_iter().zip(&pair.sides) {
        let frames = runs.iter().flat_map(|run| &run.frames);
        times.push((name.into(), frames.map(|frame| frame.ms).collect()));
        sides.push(
            context! { name, about => table::describe_side(runs), picture => Serde(&runs[0].picture) },
        );
    }
    context! {
        sides,
        title => &pair.title,
        notes => table::warnings(pair),
        changes => table::changes(pair),
        frame_times => Serde(Chart::frame_times(&times)),
        distribution => Serde(Chart::distribution(&times)),
    }
}

fn render(out: &mut dyn Write, page: &str, values: Value) -> io::Result<()> {
    let fill = || {
        let mut pages = Environment::new();
        pages.set_undefined_behavior(UndefinedBehavior::Strict);
        pages.add_template("style.css", include_str!("pages/style.css"))?;
        pages.add_template("base.html", include_str!("pages/base.html"))?;
        pages.add_template("parts.html", include_str!("pages/parts.html"))?;
        pages.add_template("runs.html", include_str!("pages/runs.html"))?;
        pages.add_template("comparison.html", include_str!("pages/comparison.html"))?;
        pages.get_template(page)?.render(values)
    };
    writeln!(out, "{}", fill().map_err(io::Error::other)?)
}
