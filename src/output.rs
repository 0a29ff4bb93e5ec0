//! Files that are written whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Writes beside `path` and then renames, so a full disk or an interruption leaves what was there.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.flush()
    };
    // A rename would replace a pipe or a device, such as standard output, with a plain file.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    // Follow a link, so that it is the linked file that changes.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(draft.as_file())?;
    draft.as_file().sync_data()?;
    draft.persist(&path)?;
    Ok(())
}
