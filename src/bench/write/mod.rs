//! The forms in which runs and comparisons are written.

mod chart;
mod csv;
pub(super) mod html;
pub(super) mod json;
pub mod table;
#[cfg(test)]
mod tests;
mod trace;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::report::Report;
use crate::app::files;

type Writer = fn(&mut dyn Write, &[Report]) -> io::Result<()>;

/// The report files to write.
#[derive(clap::Args, Debug, Default)]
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
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.wanted().map(|(path, _)| path)
    }

    /// In `info` and `compare`, `--json` stands alone, so `bench --json MAP` is an easy slip.
    pub fn spare_other_files(&self) -> Result<()> {
        self.paths().try_for_each(|path| {
            ensure!(
                may_replace(path),
                "{} is not a report, and would be lost; name a file for the report, as in \
                 `escarp bench MAP --json report.json`",
                path.display()
            );
            Ok(())
        })
    }

    /// Writes every file that it can, each whole or not at all, and gives the first failure.
    /// Each run must have a frame.
    pub fn write(&self, runs: &[Report]) -> Result<()> {
        let mut outcome = Ok(());
        for (path, writer) in self.wanted() {
            outcome = outcome.and(files::save(path, |out| writer(out, runs)));
        }
        outcome
    }

    fn wanted(&self) -> impl Iterator<Item = (&Path, Writer)> {
        let all: [(_, Writer); 4] = [
            (&self.json, json::runs),
            (&self.csv, csv::runs),
            (&self.trace, trace::runs),
            (&self.html, html::runs),
        ];
        all.into_iter().filter_map(|(path, writer)| Some((path.as_deref()?, writer)))
    }
}

/// Whether a file is named as a report, begins as one, or has nothing to lose.
fn may_replace(path: &Path) -> bool {
    const BEGINNINGS: [&[u8]; 3] = [b"{", b"scene,", b"<!doctype"];
    let extension = path.extension().unwrap_or_default();
    let is_named = ["json", "csv", "html"].iter().any(|own| extension.eq_ignore_ascii_case(own));
    if is_named || !path.is_file() {
        return true;
    }
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(16).read_to_end(&mut start)).is_ok()
        && (start.is_empty() || BEGINNINGS.iter().any(|beginning| start.starts_with(beginning)))
}
