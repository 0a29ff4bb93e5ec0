//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes beside `path` and then renames, so a full disk or an interruption leaves what was there.
/// A link is followed, a file that is replaced keeps its mode, and a read-only one is refused.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    let existing = path.metadata().ok();
    // A rename would replace a pipe or a device, such as standard output, with a plain file.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let path = destination(path)?;
    let folder = path.parent().unwrap_or(&path);
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_data()?;
    draft.persist(&path)?;
    Ok(())
}

/// The absolute path of the file that [`write_whole`] would write, which need not exist yet.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name("").join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}
