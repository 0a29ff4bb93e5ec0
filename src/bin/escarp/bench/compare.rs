//! The `compare` command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::comparison::Comparison;
use super::report::{self, Report};
use super::statistics::RISK;
use super::verdict::{Standard, Verdict};
use super::write::{html, json, table};
use crate::outputs::Overwrite;
use crate::progress::Progress;
use crate::{files, note};

#[derive(clap::Args, Debug)]
pub struct CompareArgs {
    /// The baseline: a report from `bench --json`, or a folder of repeated ones
    pub a: PathBuf,
    /// The report, or folder of reports, to judge
    pub b: PathBuf,
    /// Prints the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Writes a page that plots both
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Exits with 1 if B is slower by more than this, or its workload or picture differs
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    pub fail_if_slower: Option<f64>,
    /// With no difference shown, says "same" if the interval lies within this, else "inconclusive"
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, default_value = "5")]
    pub same_within: f64,
    #[command(flatten)]
    pub overwrite: Overwrite,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|n| (0.0..f64::INFINITY).contains(n)).ok_or("give 0 or more, such as 5 or 2.5")
}

pub fn run(args: &CompareArgs) -> Result<()> {
    let (a_files, b_files) = (report_files(&args.a)?, report_files(&args.b)?);
    let page = args.html.as_deref().map(|path| (path, html::COMPARISON));
    args.overwrite.check(page, a_files.iter().chain(&b_files).map(PathBuf::as_path))?;
    let progress = Progress::start("Comparing");
    let (a, b) = (read_all(&a_files)?, read_all(&b_files)?);
    let standard = Standard { risk: RISK, same_within: args.same_within / 100.0 };
    let comparison = Comparison::new(&a, &b, standard)?;
    let names = [&args.a, &args.b].map(|path| path.display().to_string());

    if let Some(path) = &args.html {
        files::save(path, |out| html::comparison(out, &comparison, &names))?;
    }
    drop(progress);
    let mut out = io::stdout().lock();
    let printed = match args.json {
        true => json::comparison(&mut out, &comparison),
        false => table::comparison(&mut out, &comparison, &names),
    };
    match printed.and_then(|()| out.flush()) {
        // A reader such as `head` has seen enough, and the exit status must still be the verdict's.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        printed => printed.context("can't print the result")?,
    }
    args.fail_if_slower.map_or(Ok(()), |percent| gate(&comparison, percent))
}

/// The file itself, or the JSON files in a folder.
fn report_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut paths: Vec<PathBuf> = path
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
        .with_context(|| format!("can't read {}", path.display()))?;
    paths.retain(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")));
    paths.sort();
    ensure!(
        !paths.is_empty(),
        "{} holds no .json file; put reports from `escarp bench --json` there",
        path.display()
    );
    Ok(paths)
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<Report>> {
    let files = paths.iter().map(|path| report::read(path)).collect::<Result<Vec<_>>>()?;
    Ok(files.into_iter().flatten().collect())
}

fn gate(comparison: &Comparison, percent: f64) -> Result<()> {
    let differences = comparison.pairs.iter().map(|pair| &pair.workload_differences);
    let differences = report::merge(differences.chain([&comparison.unmatched]).cloned());
    ensure!(
        differences.is_empty(),
        "--fail-if-slower can't judge different workloads ({}); run the same `escarp bench` \
         command for both",
        differences.join("; ")
    );
    for pair in &comparison.pairs {
        ensure!(
            pair.picture_faults.is_empty(),
            "--fail-if-slower can't judge {}: {}; see the pictures with --html",
            pair.title,
            pair.picture_faults.join("; ")
        );
        let slower = (pair.frame.b_ms / pair.frame.a_ms - 1.0) * 100.0;
        if slower > percent {
            ensure!(
                pair.frame.verdict != Verdict::Slower,
                "{} is {slower:.1}% slower, and --fail-if-slower allows {percent}%",
                pair.title
            );
            note!(
                "{} took {slower:.1}% longer, which noise could explain; compare folders of \
                 repeated runs to be sure",
                pair.title
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::simulation::Machine;
    use super::*;

    #[test]
    fn the_gate_fails_only_a_proven_slowdown_or_an_unfair_pair() {
        let judge = |mut machine: Machine, work, percent, change: fn(&mut Report)| {
            let (a, mut b) = ([machine.run(5, 1.0)], [machine.run(5, work)]);
            change(&mut b[0]);
            let standard = Standard { risk: RISK, same_within: 0.05 };
            let outcome = gate(&Comparison::new(&a, &b, standard).unwrap(), percent);
            outcome.map_or_else(|error| error.to_string(), |()| "passed".into())
        };
        assert!(judge(Machine::quiet(), 1.1, 5.0, |_| ()).contains("% slower"));
        assert_eq!(judge(Machine::quiet(), 1.1, 15.0, |_| ()), "passed");
        assert_eq!(judge(Machine::noisy(), 1.03, 0.0, |_| ()), "passed");
        assert!(judge(Machine::quiet(), 1.0, 5.0, |b| b.settings.clear()).contains("workloads"));
        let unlike = |b: &mut Report| b.unlike_variant = Some("lists".into());
        assert!(judge(Machine::quiet(), 1.0, 5.0, unlike).contains("picture"));
    }
}
