//! The `escarp` command.

mod app {
    pub mod info;
    pub mod map_args;
}

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Prints what was read from a map
    Info(app::info::InfoArgs),
}

fn main() -> ExitCode {
    let Command::Info(args) = Command::parse();
    match app::info::run(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("escarp: {error:#}");
            ExitCode::FAILURE
        }
    }
}
