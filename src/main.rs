//! The `escarp` command.

mod app {
    pub mod info;
    pub mod map_args;
}
mod bench;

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
#[command(version, about)]
enum Command {
    /// Say whether B is faster or slower than A
    Compare(bench::compare::CompareArgs),
}

fn main() -> ExitCode {
    let Command::Compare(args) = Command::parse();
    match bench::compare::run(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
