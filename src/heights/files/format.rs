//! Tells a file's format by its first bytes, and hands it to the right reader.

use std::io::{Read, Seek};
use std::path::Path;

use glam::UVec2;
use image::ImageFormat;

use super::georeference::Georeference;
use super::input::Input;
use super::raster::Raster;
use super::{
    Encoding, MapFault, MapOptions, ascii_grid, colour, exr, geotiff, hgt, picture, png, raw,
};

enum Format {
    AsciiGrid,
    Exr,
    GeoTiff,
    Hgt,
    Picture(ImageFormat),
    Png,
    Raw,
    ZippedHgt,
}

fn identify(input: &mut Input, options: &MapOptions) -> Result<Format, MapFault> {
    let mut start = Vec::new();
    input.by_ref().take(256).read_to_end(&mut start)?;
    input.rewind()?;
    let extension = input.extension();
    let is_raw = raw::EXTENSIONS.contains(&extension.as_str())
        || options.raw_size.is_some()
        || options.raw_type.is_some();
    // A headerless file can start with a short signature by chance, so only long ones outrank its name.
    Ok(match (start.as_slice(), image::guess_format(&start).ok()) {
        ([b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..], _) => Format::GeoTiff,
        ([b'P', b'K', 3, 4, ..], _) => Format::ZippedHgt,
        (_, Some(ImageFormat::Png)) => Format::Png,
        (_, Some(ImageFormat::OpenExr)) => Format::Exr,
        (_, Some(ImageFormat::WebP)) => Format::Picture(ImageFormat::WebP),
        _ if ascii_grid::starts_like_one(&start) => Format::AsciiGrid,
        _ if extension == "hgt" => Format::Hgt,
        _ if is_raw => Format::Raw,
        (_, Some(format @ (ImageFormat::Bmp | ImageFormat::Jpeg | ImageFormat::Pnm))) => {
            Format::Picture(format)
        }
        _ => return Err(MapFault::UnknownFormat),
    })
}

/// The file's samples, north up.
pub(super) fn read(
    path: &Path,
    options: &MapOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Raster, MapFault> {
    let mut input = Input::open(path, progress)?;
    let mut raster = match identify(&mut input, options)? {
        Format::AsciiGrid => ascii_grid::read(input),
        Format::Exr => exr::read(input),
        Format::GeoTiff => geotiff::read(input, options),
        Format::Hgt => hgt::read(input),
        Format::Picture(format) => picture::read(input, format, options),
        Format::Png => png::read(input, options),
        Format::Raw => raw::read(input, options),
        Format::ZippedHgt => hgt::read_zipped(input),
    }?;
    if matches!(options.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium))
        && !raster.is_from_colours
    {
        return Err(colour::not_encoded());
    }
    raster.turn_north_up();
    Ok(raster)
}

/// A tile's size and place, north up, from its header alone.
pub(super) fn locate(path: &Path, options: &MapOptions) -> Result<(UVec2, Georeference), MapFault> {
    let mut input = Input::open(path, &|_| {})?;
    let (size, georeference) = match identify(&mut input, options)? {
        Format::AsciiGrid => ascii_grid::locate(input)?,
        Format::GeoTiff => geotiff::locate(input)?,
        Format::Hgt => hgt::locate(&input)?,
        Format::ZippedHgt => hgt::locate_zipped(input)?,
        Format::Exr | Format::Picture(_) | Format::Png | Format::Raw => {
            return Err(MapFault::NotATile);
        }
    };
    let mut georeference =
        georeference.filter(|georeference| georeference.is_placed).ok_or(MapFault::NotATile)?;
    georeference.turn_north_up(size);
    Ok((size, georeference))
}
