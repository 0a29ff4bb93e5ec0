mod bench;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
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
