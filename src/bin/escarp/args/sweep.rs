//! `--sweep SETTING=V1,V2,...`: one run for each value of a drawing option.

use clap::error::ErrorKind;
use clap::{Args, Command, FromArgMatches};

use super::draw::DrawArgs;
use crate::settings::{MapChoice, Settings};

/// Takes one option's value from the second, and gives it to the first.
type Take = fn(&mut Settings, &Settings);

const SETTINGS: &[(&str, Take)] = &[
    ("size", |run, given| run.size = given.size),
    ("pixel-error", |run, given| run.pixel_error = given.pixel_error),
    ("msaa", |run, given| run.msaa = given.msaa),
    ("bodies", |run, given| run.bodies = given.bodies),
    // What `--without` has turned off stays off.
    ("without", |run, given| run.without = [&given.without[..], &run.without].concat()),
    ("look", |run, given| run.look = given.look),
    ("quality", |run, given| run.quality = given.quality),
    ("fov", |run, given| run.fov = given.fov),
    ("seed", |run, given| run.seed = given.seed),
    ("chunk-budget", |run, given| run.chunk_budget = given.chunk_budget),
];

#[derive(Clone, Debug)]
pub struct Sweep(pub Vec<Step>);

#[derive(Clone, Debug)]
pub struct Step {
    /// Such as `msaa=4`.
    pub name: String,
    given: Settings,
    take: Take,
}

impl Sweep {
    /// Reads each value as its own option would.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (setting, values) = text.split_once('=').unwrap_or_default();
        let &(_, take) = SETTINGS.iter().find(|(name, _)| *name == setting).ok_or_else(|| {
            let names: Vec<_> = SETTINGS.iter().map(|(name, _)| *name).collect();
            format!("expected SETTING=V1,V2,... where SETTING is one of {}", names.join(", "))
        })?;
        let parser = DrawArgs::augment_args(Command::new("sweep")).no_binary_name(true);
        let mut steps: Vec<Step> = Vec::new();
        for value in values.split(',') {
            let name = format!("{setting}={value}");
            if steps.iter().any(|step| step.name == name) {
                return Err(format!("{value} is given twice"));
            }
            let word = (name != "without=none").then(|| format!("--{name}"));
            let matches = parser.clone().try_get_matches_from(word);
            let args = matches.and_then(|it| DrawArgs::from_arg_matches(&it)).map_err(|error| {
                match (error.kind(), std::error::Error::source(&error)) {
                    (ErrorKind::ValueValidation, Some(cause)) => format!("{name}: {cause}"),
                    _ => format!("'{value}' is not a value of --{setting}; see --help"),
                }
            })?;
            steps.push(Step { name, given: args.settings(MapChoice::default()), take });
        }
        Ok(Self(steps))
    }
}

impl Step {
    pub fn apply(&self, settings: &mut Settings) {
        (self.take)(settings, &self.given);
    }
}
