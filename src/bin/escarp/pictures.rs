//! A frame's colour and depth as files.

use std::fs::File;
use std::io::Cursor;
use std::path::Path;

use escarp::Camera;
use escarp::gpu::Canvas;
use tiff::decoder::Decoder;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::files;
use crate::outputs::Kind;

const SOFTWARE: &str = "escarp";

pub const COLOUR: Kind = Kind { name: "a picture", is_own: |_, start| escarp::is_own_png(start) };
pub const DEPTH: Kind = Kind { name: "a depth picture", is_own: |path, _| is_own_depth(path) };

pub fn save_colour(canvas: &Canvas, path: &Path) -> anyhow::Result<()> {
    let picture = canvas.read_colour()?;
    files::save(path, |out| escarp::write_png(out, &picture))
}

/// Writes the last frame's depth in metres along the camera's forward axis, infinite for sky.
pub fn save_depth(canvas: &Canvas, camera: &Camera, path: &Path) -> anyhow::Result<()> {
    let metres: Vec<f32> =
        canvas.read_depth()?.into_iter().map(|depth| camera.near / depth).collect();
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut tiff)?;
    let mut image =
        encoder.new_image::<colortype::Gray32Float>(canvas.size().x, canvas.size().y)?;
    image.encoder().write_tag(Tag::Software, SOFTWARE)?;
    image.write_data(&metres)?;
    files::save(path, |out| out.write_all(tiff.get_ref()))
}

/// GDAL copies the software's name into what it derives from a file, but adds tags of its own.
fn is_own_depth(path: &Path) -> bool {
    let read = || -> tiff::TiffResult<bool> {
        let mut decoder = Decoder::new(File::open(path)?)?;
        let is_derived = [Tag::PlanarConfiguration, Tag::ModelTiepointTag]
            .into_iter()
            .any(|tag| matches!(decoder.find_tag(tag), Ok(Some(_))));
        Ok(!is_derived && decoder.get_tag_ascii_string(Tag::Software)? == SOFTWARE)
    };
    read().unwrap_or(false)
}
