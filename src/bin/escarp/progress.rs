//! Progress on standard error: one changing line in a terminal, and else a line now and then.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::note;

/// Work that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(700);
const REFRESH: Duration = Duration::from_millis(250);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(3);

/// What is being done, and the share of it that is finished, if that is known.
type Status = Arc<Mutex<(String, Option<f32>)>>;

/// Work under way. A thread of its own shows it, so one long call needn't report anything.
pub struct Progress {
    status: Status,
    /// Dropping the sender stops the thread.
    shower: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn start(activity: impl Into<String>) -> Self {
        let status = Status::new(Mutex::new((activity.into(), None)));
        let (sender, receiver) = channel();
        let thread = std::thread::spawn({
            let status = status.clone();
            move || show(&status, &receiver)
        });
        Self { status, shower: Some((sender, thread)) }
    }

    pub fn set_activity(&self, activity: impl Into<String>) {
        *self.status.lock().unwrap_or_else(PoisonError::into_inner) = (activity.into(), None);
    }

    /// From 0 to 1.
    pub fn set_share(&self, share: f32) {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).1 = Some(share);
    }
}

impl Drop for Progress {
    /// Waits for the line to be cleared, so that what is printed next isn't mixed with it.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.shower.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn show(status: &Status, stop: &Receiver<()>) {
    let (start, spinner) = (Instant::now(), ProgressBar::new_spinner());
    let (mut wait, mut next_log_line) = (PATIENCE, start);
    while stop.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        wait = REFRESH;
        let line = match &*status.lock().unwrap_or_else(PoisonError::into_inner) {
            (activity, Some(share)) => format!("{activity}: {:.0}%", share * 100.0),
            (activity, None) => format!("{activity}: {:.0} s", start.elapsed().as_secs_f32()),
        };
        if !spinner.is_hidden() {
            spinner.set_message(line);
            spinner.tick();
        } else if Instant::now() >= next_log_line {
            note!("{line}");
            next_log_line = Instant::now() + BETWEEN_LOG_LINES.max(start.elapsed() / 4);
        }
    }
    spinner.finish_and_clear();
}
