//! Ends that the program didn't choose: Ctrl-C, SIGTERM, a closed terminal and a lost display.
//!
//! No loop has to look out for them. Another thread saves what is finished, lets any file that is
//! being written reach its end, and stops the process where it stands.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use escarp::gpu::Canvas;
use escarp::window::{self, App, WindowOptions};

use crate::note;

static IS_ON_DISPLAY: AtomicBool = AtomicBool::new(false);
static WRITING: Mutex<()> = Mutex::new(());
static LAST_ACT: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does brief work that an end must not cut in two. Calls can't be nested.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _writing = lock(&WRITING);
    work()
}

/// Sets what to save if the program is ended early.
pub fn set_last_act(act: impl FnOnce() + Send + 'static) {
    *lock(&LAST_ACT) = Some(Box::new(act));
}

/// Leaves the process safe to stop: nothing is written after this.
fn wind_up() {
    let mut last_act = lock(&LAST_ACT);
    if let Some(act) = last_act.take() {
        act();
    }
    std::mem::forget((last_act, lock(&WRITING)));
}

/// Runs a window as [`window::run`] does. Xlib calls `exit` when its display goes, and meanwhile
/// that counts as an early end.
pub fn run_window<A: App<anyhow::Error>>(
    options: WindowOptions,
    create: impl FnOnce(&mut Canvas) -> anyhow::Result<A>,
) -> anyhow::Result<()> {
    let outcome = window::run(options, |canvas| {
        // Only now that the driver is loaded: the handler that is registered last runs first.
        system::catch_exit();
        IS_ON_DISPLAY.store(true, Relaxed);
        create(canvas)
    });
    IS_ON_DISPLAY.store(false, Relaxed);
    outcome
}

/// Whether a panic is only winit's way to say that the X server has gone, which it takes when
/// one of its own requests fails before Xlib has noticed.
pub fn is_from_lost_display(file: &str, message: &str) -> bool {
    file.contains("winit") && file.contains("x11") && message.contains("Connection")
}

pub fn for_lost_display() -> ! {
    note!("escarp: {}", window::NoDisplay::Lost);
    now(1)
}

pub use system::{listen, now};

#[cfg(unix)]
mod system {
    use libc::{SIGHUP, SIGINT, SIGTERM, c_int};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, exit};

    use super::{IS_ON_DISPLAY, Relaxed, for_lost_display, io, wind_up};

    /// Starts the thread that hears signals. A second one stops the process at once.
    pub fn listen() -> io::Result<()> {
        let wanted = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
        let mut signals = Signals::new(wanted)?;
        std::thread::spawn(move || {
            for (count, signal) in signals.forever().enumerate() {
                std::thread::spawn(move || {
                    if count == 0 {
                        wind_up();
                    }
                    // Dying of the signal, not exiting, is what makes a shell leave its loop too.
                    emulate_default_handler(signal)
                });
            }
        });
        Ok(())
    }

    /// As SIGHUP is under `nohup`.
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: with no new action, this only fills in the plain struct that it is given.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }

    /// Stops without the exit handlers, which would pull the driver from under a busy thread.
    pub fn now(status: i32) -> ! {
        wind_up();
        exit(status)
    }

    pub fn catch_exit() {
        extern "C" fn on_exit() {
            if IS_ON_DISPLAY.load(Relaxed) {
                for_lost_display();
            }
        }
        // SAFETY: the function lives as long as the process.
        unsafe { libc::atexit(on_exit) };
    }
}

#[cfg(windows)]
mod system {
    use super::{io, wind_up};

    /// Starts the thread that hears Ctrl-C.
    pub fn listen() -> io::Result<()> {
        ctrlc::set_handler(|| now(1)).map_err(io::Error::other)
    }

    /// Windows stops the other threads before it unloads the driver.
    pub fn now(status: i32) -> ! {
        wind_up();
        std::process::exit(status)
    }

    /// A lost display is an ordinary error here.
    pub fn catch_exit() {}
}

#[test]
fn only_winits_failed_requests_count_as_a_lost_display() {
    let file = "winit-0.30.13/src/platform_impl/linux/x11/mod.rs";
    let message = "Failed to update device event filter: Connection(IoError(UnknownError))";
    assert!(is_from_lost_display(file, message));
    assert!(!is_from_lost_display(file, "index out of bounds"));
    assert!(!is_from_lost_display("src/raster/http.rs", message));
}
