//! Versioned JSON. One run's keys stand at the top level; several go in `runs`.

use std::io::{self, Write};

use serde::Serialize;

use crate::bench::comparison::{Comparison, Pair};
use crate::bench::report::{FORMAT, Named, Report};
use crate::bench::statistics::Summary;
use crate::bench::verdict::Verdict;
use crate::outputs::Kind;

pub const RUNS: Kind = Kind {
    name: "a report",
    is_own: |_, start| {
        start.starts_with(br#"{"format":"#) && super::contains(start, r#""summary":{"frame":{"#)
    },
};

#[derive(Serialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

/// The summary is for scripts. Reading a report ignores it, and starts again from the frames.
#[derive(Serialize)]
struct Summarised<'a> {
    #[serde(with = "tuple_vec_map")]
    summary: Named<Summary>,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn runs(out: &mut dyn Write, runs: &[Report]) -> io::Result<()> {
    #[derive(Serialize)]
    struct Several<'a> {
        runs: Vec<Summarised<'a>>,
    }

    let summarise = |report| {
        let timers = Report::timers(report).into_iter();
        Summarised { summary: timers.map(|t| (t.to_string(), report.summary(t))).collect(), report }
    };
    match runs {
        [run] => write(out, summarise(run)),
        _ => write(out, Several { runs: runs.iter().map(summarise).collect() }),
    }
}

pub fn comparison(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    #[derive(Serialize)]
    struct Several<'a> {
        verdict: Verdict,
        ratio: f64,
        runs: &'a [Pair<'a>],
        unmatched: &'a [String],
    }

    let (verdict, ratio) = (comparison.verdict(), comparison.ratio());
    match (&comparison.pairs[..], &comparison.unmatched[..]) {
        ([pair], []) => write(out, pair),
        (runs, unmatched) => write(out, Several { verdict, ratio, runs, unmatched }),
    }
}

fn write(out: &mut dyn Write, content: impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &Versioned { format: FORMAT, content })?;
    writeln!(out)
}
