//! Screenshots and flights, saved in the working folder under names that are not taken.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Has `write` fill `STEM-0001.EXTENSION`, or the next number that is free.
pub fn under_new_name(
    stem: &str,
    extension: &str,
    write: impl FnOnce(&Path) -> anyhow::Result<()>,
) -> anyhow::Result<PathBuf> {
    let mut number = 1;
    let path = loop {
        let path = PathBuf::from(format!("{stem}-{number:04}.{extension}"));
        // Making the file claims its name, even against another window.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            claim => break claim.map(|_| path).context("can't save in the working folder")?,
        }
    };
    write(&path).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}
