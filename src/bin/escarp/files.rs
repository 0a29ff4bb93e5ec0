//! Reading and writing whole files, with errors that name them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::ending;

/// The text of a file, in whichever Unicode form an editor saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| DecodeReaderBytesBuilder::new().build(file).read_to_string(&mut text))
        .with_context(|| format!("can't read {}", path.display()))?;
    Ok(text)
}

/// Replaces a file, or leaves it as it was. What can't be written there, as on a full disk, goes
/// to the temporary folder, and the error says so.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let (name, mut bytes) = (path.display(), Vec::new());
    write(&mut bytes).with_context(|| format!("can't write {name}"))?;
    let replace = || escarp::write_whole(path, |out| out.write_all(&bytes));
    // A pipe has no draft to leave behind, and may wait for its reader for ever.
    let is_stream = path.metadata().is_ok_and(|existing| !existing.is_file());
    let Err(cause) = (if is_stream { replace() } else { ending::uninterrupted(replace) }) else {
        return Ok(());
    };
    if cause.kind() != io::ErrorKind::BrokenPipe
        && let Ok(copy) = ending::uninterrupted(|| rescue(path, &bytes))
    {
        bail!("can't write {name}: {cause}; it was saved as {} instead", copy.display());
    }
    Err(cause).with_context(|| format!("can't write {name}"))
}

fn rescue(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let name = format!("-{}", path.file_name().unwrap_or_default().display());
    let mut copy = tempfile::Builder::new().prefix("escarp-").suffix(&name).tempfile()?;
    copy.write_all(bytes)?;
    Ok(copy.keep()?.1)
}
