//! Reading maps from files.

mod colour;
mod error;
mod georeference;
mod input;
mod options;
mod png;
mod raster;
mod values;

use std::path::PathBuf;

pub use error::{MapError, MapFault};
pub use options::{Encoding, MapOptions, RawType};

pub(super) fn list(paths: &[PathBuf]) -> Result<Vec<PathBuf>, MapError> {
    if paths.is_empty() { Err(MapFault::NoTiles.into()) } else { Ok(paths.to_vec()) }
}

pub(super) fn read(
    files: &[PathBuf],
    options: &MapOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<raster::Raster, MapError> {
    let [path] = files else { return Err(MapFault::NotATile.into()) };
    input::Input::open(path, progress)
        .and_then(|input| png::read(input, options))
        .map_err(|fault| fault.in_file(path))
}
