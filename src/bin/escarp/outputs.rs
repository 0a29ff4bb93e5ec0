//! The one rule for every output of every command, applied before the work starts: a file is
//! replaced only if it is escarp's own earlier output of that kind.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// This much of a file's start is enough to tell its kind.
const START_BYTES: u64 = 4096;

/// One sort of output.
#[derive(Clone, Copy)]
pub struct Kind {
    /// With its article, for messages.
    pub name: &'static str,
    /// Whether escarp wrote this file, which starts with these bytes, as this kind.
    pub is_own: fn(&Path, &[u8]) -> bool,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Overwrite {
    /// Also replaces files that are not escarp's own earlier output
    #[arg(long)]
    force: bool,
}

impl Overwrite {
    /// Refuses an output that is an input, is named twice, can't be written, or would replace
    /// something of the user's.
    pub fn check<'a>(
        self,
        outputs: impl IntoIterator<Item = (&'a Path, Kind)>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let mut inputs_by_length: HashMap<_, Vec<_>> = HashMap::new();
        for input in inputs {
            let length = input.metadata().ok().filter(Metadata::is_file).map(|file| file.len());
            inputs_by_length.entry(length).or_default().push(input);
        }
        let (mut folders, mut seen) = (HashMap::new(), HashSet::new());
        for (output, kind) in outputs {
            let name = output.display();
            if let Ok(existing) = output.metadata() {
                ensure!(!existing.is_dir(), "{name} is a folder; name a file");
                if !existing.is_file() {
                    // A pipe or a device holds nothing to lose, and opening it may never end.
                    ensure!(seen.insert(output.to_owned()), "{name} is named for two outputs");
                    continue;
                }
                let mut alike = inputs_by_length.get(&Some(existing.len())).into_iter().flatten();
                let is_same = |input| same_file::is_same_file(input, output).unwrap_or(false);
                ensure!(
                    !alike.any(is_same),
                    "{name} is an input; choose another name for the output"
                );
                self.check_replaceable(output, &existing, kind)?;
            }
            let path =
                escarp::destination(output).with_context(|| format!("can't write '{name}'"))?;
            let file = path.file_name().with_context(|| format!("'{name}' doesn't name a file"))?;
            let folder = match folders.entry(path.with_file_name("")) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let folder = writable_folder(new.key());
                    new.insert(folder.with_context(|| format!("can't write {name}"))?)
                }
            };
            ensure!(seen.insert(folder.join(file)), "{name} is named for two outputs");
        }
        Ok(())
    }

    fn check_replaceable(self, path: &Path, existing: &Metadata, kind: Kind) -> Result<()> {
        let name = path.display();
        ensure!(
            !existing.permissions().readonly(),
            "{name} is read-only; choose another name, or make it writable"
        );
        let file = File::options().read(true).write(true).open(path);
        let mut start = Vec::new();
        file.and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
            .with_context(|| format!("can't write {name}"))?;
        ensure!(
            self.force || start.is_empty() || (kind.is_own)(path, &start),
            "{name} is not {} that escarp wrote, and would be lost; choose another name, or add \
             --force to replace it",
            kind.name
        );
        Ok(())
    }
}

/// The folder's one true name.
fn writable_folder(folder: &Path) -> Result<PathBuf> {
    ensure!(folder.is_dir(), "its folder doesn't exist; make that first");
    tempfile::tempfile_in(folder).context("its folder takes no new file")?;
    Ok(folder.canonicalize()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pictures::COLOUR;

    fn check<const N: usize>(outputs: [&Path; N], inputs: &[&Path]) -> Result<()> {
        Overwrite { force: true }.check(outputs.map(|path| (path, COLOUR)), inputs.iter().copied())
    }

    #[test]
    fn an_input_is_known_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let [map, twin, link] = ["map", "twin", "link"].map(|name| folder.path().join(name));
        [&map, &twin].iter().for_each(|path| std::fs::write(path, "heights").unwrap());
        std::fs::hard_link(&map, &link).unwrap();
        check([&*twin], &[&map]).unwrap();
        assert!(check([&*link], &[&twin, &map]).unwrap_err().to_string().contains("is an input"));
    }

    #[test]
    fn two_names_for_one_new_file_are_refused() {
        let outputs = ["new.png", "src/../new.png"].map(Path::new);
        assert!(check(outputs, &[]).unwrap_err().to_string().contains("two outputs"));
    }
}
