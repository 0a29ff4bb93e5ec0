//! Output files: checked before the work that fills them is done.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use escarp::Camera;
use escarp::gpu::Canvas;
use tiff::decoder::Decoder;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

const SOFTWARE: &str = "escarp";

/// Refuses an output that is an input, is named twice, or has no folder to go in.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let mut inputs_by_length: HashMap<_, Vec<_>> = HashMap::new();
    for input in inputs {
        inputs_by_length.entry(length(input)).or_default().push(input);
    }
    let (mut folders, mut seen) = (HashMap::new(), HashSet::new());
    for output in outputs {
        let name = output.display();
        if output.exists() {
            ensure!(!output.is_dir(), "{name} is a folder; name a file");
            // Comparing files opens them, which is slow, and for a pipe may never end.
            let alike = length(output).and_then(|length| inputs_by_length.get(&Some(length)));
            let is_same = |input| same_file::is_same_file(input, output).unwrap_or(false);
            let is_input = alike.into_iter().flatten().any(is_same);
            ensure!(!is_input, "{name} is an input; choose another name for the output");
        }
        let file = output.file_name().with_context(|| format!("'{name}' doesn't name a file"))?;
        let folder = match folders.entry(output.parent()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(folder_of(output)?),
        };
        ensure!(seen.insert(folder.join(file)), "{name} is named for two outputs");
    }
    Ok(())
}

/// In bytes, if it is a plain file.
fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(Metadata::is_file).map(|file| file.len())
}

fn folder_of(output: &Path) -> anyhow::Result<PathBuf> {
    let (name, folder) = (output.display(), Path::new(".").join(output).with_file_name(""));
    ensure!(folder.is_dir(), "can't write {name}: its folder doesn't exist; make that first");
    folder.canonicalize().with_context(|| format!("can't write {name}"))
}

/// Writes the last frame's depth in metres along the camera's forward axis, infinite for sky.
pub fn save_depth(canvas: &Canvas, camera: &Camera, path: &Path) -> anyhow::Result<()> {
    let metres: Vec<f32> =
        canvas.read_depth()?.into_iter().map(|depth| camera.near / depth).collect();
    // In memory first, because a TIFF encoder seeks and a pipe can't.
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut tiff)?;
    let mut image =
        encoder.new_image::<colortype::Gray32Float>(canvas.size().x, canvas.size().y)?;
    image.encoder().write_tag(Tag::Software, SOFTWARE)?;
    image.write_data(&metres)?;
    super::files::save(path, |file| file.write_all(tiff.get_ref()))
}

/// Whether a file holds something that [`save_depth`] did not write.
pub fn is_other_than_depth(path: &Path) -> bool {
    let software = || Decoder::new(File::open(path)?)?.get_tag_ascii_string(Tag::Software);
    length(path).is_some_and(|bytes| bytes > 0) && !software().is_ok_and(|name| name == SOFTWARE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_known_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let [map, twin, link] = ["map", "twin", "link"].map(|name| folder.path().join(name));
        [&map, &twin].iter().for_each(|path| std::fs::write(path, "heights").unwrap());
        std::fs::hard_link(&map, &link).unwrap();
        check([&*twin], [&*map]).unwrap();
        assert!(check([&*link], [&*twin, &map]).unwrap_err().to_string().contains("is an input"));
    }

    #[test]
    fn two_names_for_one_new_file_are_refused() {
        let outputs = ["new.png", "src/../new.png"].map(Path::new);
        assert!(check(outputs, []).unwrap_err().to_string().contains("two outputs"));
    }
}
