//! Reading and writing flights and reports, with errors that name them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The text of a file, in whichever Unicode form an editor saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| DecodeReaderBytesBuilder::new().build(file).read_to_string(&mut text))
        .with_context(|| format!("can't read {}", path.display()))?;
    Ok(text)
}

/// Replaces a file, or leaves it as it was.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    escarp::write_whole(path, |out| write(out))
        .with_context(|| format!("can't write {}", path.display()))
}
