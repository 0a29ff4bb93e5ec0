//! The forms in which runs and comparisons are written.

mod chart;
mod csv;
pub(super) mod html;
pub(super) mod json;
pub mod table;
#[cfg(test)]
mod tests;
mod trace;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::report::Report;
use crate::files;
use crate::outputs::Kind;

type Writer = fn(&mut dyn Write, &[Report]) -> io::Result<()>;

/// The report files to write.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Writes everything measured, for `compare` and for scripts
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Writes a row for each frame, for a spreadsheet
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Writes a trace with CPU and GPU tracks, for Perfetto
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Writes a self-contained page with plots and a picture
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl ReportArgs {
    /// The files that [`ReportArgs::write`] will replace, so that they can be checked before a run.
    pub fn outputs(&self) -> impl Iterator<Item = (&Path, Kind)> {
        self.wanted().map(|(path, kind, _)| (path, kind))
    }

    /// Writes every file that it can, each whole or not at all, and gives the first failure.
    /// Each run must have a frame.
    pub fn write(&self, runs: &[Report]) -> Result<()> {
        let mut outcome = Ok(());
        for (path, _, writer) in self.wanted() {
            outcome = outcome.and(files::save(path, |out| writer(out, runs)));
        }
        outcome
    }

    fn wanted(&self) -> impl Iterator<Item = (&Path, Kind, Writer)> {
        let all: [(_, _, Writer); 4] = [
            (&self.json, json::RUNS, json::runs),
            (&self.csv, csv::RUNS, csv::runs),
            (&self.trace, trace::RUNS, trace::runs),
            (&self.html, html::RUNS, html::runs),
        ];
        all.into_iter().filter_map(|(path, kind, writer)| Some((path.as_deref()?, kind, writer)))
    }
}

fn contains(bytes: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(bytes).contains(text)
}
