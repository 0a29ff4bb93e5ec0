//! The `escarp` command. It uses only the library's public API.
//!
//! `args` turns a command line into `Settings`, which the `viewer`, the `commands` and `bench` draw from.

mod args;
mod bench;
mod commands;
mod ending;
mod files;
mod flight;
mod framing;
mod hud;
mod outputs;
mod pictures;
mod place;
mod playback;
mod progress;
mod settings;
mod stage;
mod viewer;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Writes a line to standard error. A note that can't be written is no reason to stop.
macro_rules! note {
    ($($message:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}
pub(crate) use note;

const EXAMPLES: &str = "\
Examples:
  escarp                                     fly over the endless world
  escarp N42E001.hgt                         fly over real elevation data
  escarp map.png --cell-size 30 --height-scale 4000
  escarp render --sun 260,6 -o dusk.png      one picture, with no display
  escarp info dem.tif --json                 what was read
  escarp bench --json before.json            time a flight
  escarp compare before.json after.json      did it get slower, and in which pass?";

/// Fly, walk or drive over a heightmap or an endless world, and time a GPU with it.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    viewer: viewer::ViewerArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Draws a picture, with no display
    Render(Box<commands::render::RenderArgs>),
    /// Prints what was read from a map
    Info(commands::info::InfoArgs),
    /// Writes a region of the endless world as a heightmap
    Export(commands::export::ExportArgs),
    /// Times frames, with no display
    Bench(Box<bench::command::BenchArgs>),
    /// Says whether B is faster or slower than A
    Compare(bench::compare::CompareArgs),
    /// Flies far over the endless world, and fails if memory or objects grow
    Soak(Box<bench::soak::SoakArgs>),
    /// Lists the Vulkan devices
    Devices,
    /// Prints a shell's completion script
    Completions { shell: clap_complete::Shell },
}

fn run(cli: Cli) -> anyhow::Result<()> {
    match cli.command {
        None => viewer::run(cli.viewer).map_err(|error| match error.downcast_ref() {
            Some(escarp::window::NoDisplay::Missing(_)) => {
                anyhow::anyhow!("{error}, or draw to a file with `escarp render -o OUT.png`")
            }
            _ => error,
        }),
        Some(Command::Render(args)) => commands::render::run(&args),
        Some(Command::Info(args)) => commands::info::run(&args),
        Some(Command::Export(args)) => commands::export::run(&args),
        Some(Command::Bench(args)) => bench::command::run(&args),
        Some(Command::Compare(args)) => bench::compare::run(&args),
        Some(Command::Soak(args)) => bench::soak::run(&args),
        Some(Command::Devices) => commands::devices::run(),
        Some(Command::Completions { shell }) => {
            // The generator panics if its writer fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "escarp", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn main() -> ExitCode {
    // With RUST_BACKTRACE set, shader reflection would take a backtrace for each failed lookup.
    // SAFETY: there is no other thread yet.
    unsafe { std::env::set_var("RUST_LIB_BACKTRACE", "0") };
    return_large_blocks();
    std::panic::set_hook(Box::new(|fault| {
        let file = fault.location().map_or("", |location| location.file());
        if ending::is_from_lost_display(file, fault.payload_as_str().unwrap_or_default()) {
            ending::for_lost_display();
        }
        note!("escarp: internal error, please report it: {fault}")
    }));
    let outcome = std::panic::catch_unwind(|| {
        args::stray_command::check(Cli::command()).unwrap_or_else(|error| error.exit());
        ending::listen()?;
        run(Cli::parse())
    });
    match outcome {
        Ok(Ok(())) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Ok(Err(error)) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            note!("escarp: {error:#}");
            ExitCode::FAILURE
        }
        Err(_) => ExitCode::FAILURE,
    }
}

/// glibc raises these limits as large blocks are freed, and each thread then keeps tens of megabytes
/// that it needed once. Fixed ones keep a long flight's memory level.
fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets numbers in the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
