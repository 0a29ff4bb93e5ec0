//! `--sweep SETTING=V1,V2,...`: one run for each value of a drawing option.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::app::draw_args::DrawArgs;

const SETTINGS: &[&str] = &[
    "size",
    "pixel-error",
    "msaa",
    "bodies",
    "without",
    "look",
    "quality",
    "fov",
    "seed",
    "chunk-budget",
];

#[derive(Clone, Debug)]
pub struct Sweep(pub Vec<Step>);

#[derive(Clone, Debug)]
pub struct Step {
    /// Such as `msaa=4`.
    pub name: String,
    option: ArgMatches,
}

impl Sweep {
    /// Reads each value as its own option would.
    pub fn parse(text: &str) -> Result<Self, String> {
        let known = text.split_once('=').filter(|(setting, _)| SETTINGS.contains(setting));
        let (setting, values) = known.ok_or_else(|| {
            format!("expected SETTING=V1,V2,... where SETTING is one of {}", SETTINGS.join(", "))
        })?;
        let parser = DrawArgs::augment_args_for_update(Command::new("sweep"))
            .no_binary_name(true)
            .mut_args(|option| option.default_value(None));
        let mut steps: Vec<Step> = Vec::new();
        for value in values.split(',') {
            let name = format!("{setting}={value}");
            if steps.iter().any(|step| step.name == name) {
                return Err(format!("{value} is given twice"));
            }
            let word = (name != "without=none").then(|| format!("--{name}"));
            let option = parser.clone().try_get_matches_from(word).map_err(|error| {
                match (error.kind(), std::error::Error::source(&error)) {
                    (ErrorKind::ValueValidation, Some(cause)) => format!("{name}: {cause}"),
                    _ => format!("'{value}' is not a value of --{setting}; see --help"),
                }
            })?;
            steps.push(Step { name, option });
        }
        Ok(Self(steps))
    }
}

impl Step {
    /// What `--without` has turned off stays off.
    pub fn apply(&self, draw: &mut DrawArgs) -> anyhow::Result<()> {
        let (without, validate) = (std::mem::take(&mut draw.without), draw.validate);
        draw.update_from_arg_matches(&self.option)?;
        draw.without.extend(without);
        draw.validate = validate;
        Ok(())
    }
}
