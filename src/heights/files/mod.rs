//! Reading maps from files.
//!
//! A module per format turns a file into a [`Raster`]: the samples as stored, and what the file says
//! about their meaning and place.

mod ascii_grid;
mod colour;
mod error;
mod exr;
mod format;
mod georeference;
mod geotiff;
mod hgt;
mod input;
mod options;
mod picture;
mod png;
mod raster;
mod raw;
mod tiles;
mod values;

use std::fs;
use std::path::{Path, PathBuf};

pub use error::{MapError, MapFault};
pub use options::{Encoding, MapOptions, RawType};
use raster::Raster;

const TILE_EXTENSIONS: [&str; 5] = ["asc", "hgt", "tif", "tiff", "zip"];

/// The paths, with each folder replaced by the tiles in it.
pub(super) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, MapError> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.is_dir() {
            files.extend(tiles_in(path).map_err(|fault| fault.in_file(path))?);
        } else {
            files.push(path.to_owned());
        }
    }
    if files.is_empty() { Err(MapFault::NoTiles.into()) } else { Ok(files) }
}

fn tiles_in(folder: &Path) -> Result<Vec<PathBuf>, MapFault> {
    let mut tiles = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // macOS leaves a hidden `._NAME` beside each file that it copies.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let path = entry.path();
        if !is_hidden
            && TILE_EXTENSIONS.contains(&input::extension(&path).as_str())
            && !path.is_dir()
        {
            tiles.push(path);
        }
    }
    tiles.sort();
    if tiles.is_empty() { Err(MapFault::NoTiles) } else { Ok(tiles) }
}

pub(super) fn read(
    files: &[PathBuf],
    options: &MapOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Raster, MapError> {
    match files {
        [path] => format::read(path, options, progress).map_err(|fault| fault.in_file(path)),
        _ => tiles::join(files, options, progress),
    }
}
