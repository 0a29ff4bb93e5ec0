//! The command line and the window. They use only the library's public API.

pub mod devices;
pub mod draw_args;
pub mod files;
pub mod flight;
pub mod framing;
pub mod hud;
pub mod info;
pub mod map_args;
pub mod outputs;
pub mod playback;
pub mod render;
pub mod stage;
pub mod stray_command;
pub mod viewer;

/// Writes a line to standard error. A note that can't be written is no reason to stop.
macro_rules! note {
    ($($message:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}
pub(crate) use note;
