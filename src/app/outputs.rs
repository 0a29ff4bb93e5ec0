//! Output files: checked before the work that fills them is done.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, ensure};
use escarp::Camera;
use escarp::gpu::Canvas;
use tiff::encoder::{TiffEncoder, colortype};

/// Refuses an output that is an input, is named twice, or has no folder to go in.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let inputs: Vec<_> = inputs.into_iter().collect();
    let mut seen = HashSet::new();
    for output in outputs {
        let name = output.display();
        let is_input =
            inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false));
        ensure!(!is_input, "{name} is an input; choose another name for the output");
        ensure!(!output.is_dir(), "{name} is a folder; name a file");
        let absolute =
            std::path::absolute(output).with_context(|| format!("can't write '{name}'"))?;
        let folder = absolute.parent().unwrap_or(&absolute).canonicalize();
        let place =
            folder.with_context(|| format!("can't write {name}: its folder doesn't exist"))?;
        let place = place.join(absolute.file_name().unwrap_or_default());
        ensure!(seen.insert(place), "{name} is named for two outputs");
    }
    Ok(())
}

/// Writes the last frame's depth in metres along the camera's forward axis, infinite for sky.
pub fn save_depth(canvas: &Canvas, camera: &Camera, path: &Path) -> anyhow::Result<()> {
    let metres: Vec<f32> =
        canvas.read_depth()?.into_iter().map(|depth| camera.near / depth).collect();
    // In memory first, because a TIFF encoder seeks and a pipe can't.
    let mut tiff = Cursor::new(Vec::new());
    TiffEncoder::new(&mut tiff)?.write_image::<colortype::Gray32Float>(
        canvas.size().x,
        canvas.size().y,
        &metres,
    )?;
    super::files::save(path, |file| file.write_all(tiff.get_ref()))
}
