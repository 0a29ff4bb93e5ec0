//! Notices a command that is misspelt or out of place, which would otherwise be taken for a MAP.

use std::path::PathBuf;

use clap::Command;
use clap::error::{ContextKind, ContextValue, ErrorKind};

/// Fails if a MAP on this process's command line is no file, and is or resembles a command.
pub fn check(mut cli: Command) -> Result<(), clap::Error> {
    // The command's own options are unknown to the window, so errors are expected.
    let Ok(given) = cli.clone().ignore_errors(true).try_get_matches() else { return Ok(()) };
    let maps = given.get_many::<PathBuf>("paths").into_iter().flatten();
    let words = maps.filter(|path| !path.exists()).filter_map(|path| path.to_str());
    let mut words = words.filter(|word| word.chars().all(char::is_alphabetic));
    let advice = words.find_map(|word| {
        Some(match nearest_command(&cli, word)? {
            name if name == word => format!("a command goes first, as in `escarp {name} ...`"),
            name => format!("'{word}' is no file and no command; did you mean `escarp {name}`?"),
        })
    });
    advice.map_or(Ok(()), |advice| Err(cli.error(ErrorKind::InvalidSubcommand, advice)))
}

/// Clap suggests a command only where no MAP could be meant, so it is asked without them.
fn nearest_command(cli: &Command, word: &str) -> Option<String> {
    let commands = cli.get_subcommands().cloned();
    let parser = Command::new("escarp").no_binary_name(true).subcommands(commands);
    if parser.find_subcommand(word).is_some() {
        return Some(word.into());
    }
    match parser.try_get_matches_from([word]).err()?.get(ContextKind::SuggestedSubcommand)? {
        // The likeliest is last.
        ContextValue::Strings(names) => names.last().cloned(),
        _ => None,
    }
}
