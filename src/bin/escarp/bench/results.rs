//! The runs that are complete, which are reported however the program ends.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::report::Report;
use super::write::{ReportArgs, table};
use crate::{ending, note};

pub struct Results {
    files: ReportArgs,
    unreported: Mutex<Vec<Report>>,
}

impl Results {
    pub fn new(files: ReportArgs) -> Arc<Self> {
        let results = Arc::new(Self { files, unreported: Mutex::default() });
        let kept = results.clone();
        ending::set_last_act(move || {
            if let Err(error) = kept.report() {
                note!("escarp: {error:#}");
            }
        });
        results
    }

    pub fn add(&self, run: Report) {
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner).push(run);
    }

    /// Writes the files and prints the table. Returns how the printing went, since a reader that
    /// has left is the least of all failures.
    pub fn report(&self) -> Result<io::Result<()>> {
        // Held throughout, so that an early end waits for this.
        let mut unreported = self.unreported.lock().unwrap_or_else(PoisonError::into_inner);
        let runs = std::mem::take(&mut *unreported);
        if runs.is_empty() {
            return Ok(Ok(()));
        }
        let written = self.files.write(&runs);
        let mut out = io::stdout().lock();
        let printed = table::runs(&mut out, &runs).and_then(|()| out.flush());
        written.map(|()| printed)
    }
}
