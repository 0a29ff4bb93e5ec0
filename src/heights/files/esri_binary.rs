//! ESRI's binary grids (`.flt`, `.bil`, `.bip`, `.bsq`): plain samples, described by a `.hdr` beside them.

use std::collections::HashMap;

use glam::{DVec2, UVec2};

use super::MapFault;
use super::blocks::Blocks;
use crate::geo::Georeference;
use crate::raster::location::Location;
use crate::raster::sidecars::{self, Description, number};
use crate::raster::words::{Number, Words};

pub(super) const EXTENSIONS: [&str; 4] = ["flt", "bil", "bip", "bsq"];

/// The `.hdr`, if it is ESRI's. ENVI's has the same name.
pub(super) fn header_beside(file: &Location) -> Option<Location> {
    let is_esri = |text: String| text.to_ascii_lowercase().contains("ncols");
    file.beside("hdr").filter(|it| it.stamp != file.stamp && it.text().is_ok_and(is_esri))
}

pub(super) fn open(file: &Location, header: &Location) -> Result<Blocks, MapFault> {
    let grid = sidecars::read(header, |text| parse(&text.to_ascii_lowercase(), &file.extension()))?;
    let mut blocks = Blocks::plain(file, grid.size, grid.words, grid.offset, grid.row_bytes)?;
    blocks.header.describe(&grid.description.with_sidecars(file)?, true);
    Ok(blocks)
}

struct Grid {
    size: UVec2,
    words: Words,
    offset: u64,
    row_bytes: u64,
    description: Description,
}

fn parse(text: &str, extension: &str) -> Result<Grid, String> {
    let pairs = text.split(['\n', '\r']).filter_map(|line| line.trim().split_once([' ', '\t']));
    let settings: HashMap<_, _> = pairs.map(|(key, value)| (key, value.trim())).collect();
    let word = |key: &str| settings.get(key).copied();
    let value = |key: &str| {
        let parse = |word: &str| {
            number(word.as_bytes()).ok_or(format!("{key} is {word:.40?}, which is not a number"))
        };
        word(key).map(parse).transpose()
    };
    let side = |key| value(key)?.map(|it| it as u32).ok_or(format!("{key} is missing"));
    let (size, bands) =
        (UVec2::new(side("ncols")?, side("nrows")?), value("nbands")?.unwrap_or(1.0) as u16);
    let no_data = value("nodata")?.or(value("nodata_value")?);

    let is_float = word("pixeltype").map_or(extension == "flt", |kind| kind.starts_with("float"));
    let bits = value("nbits")?.map_or(if is_float { 32 } else { 8 }, |bits| bits as u32);
    let number = match word("pixeltype") {
        _ if is_float => Number::Float,
        // GTOPO30 and its like name no type, and have heights below the sea.
        None if bits > 8 && no_data.is_none_or(|mark| mark < 32768.0) => Number::Signed,
        Some(kind) if kind.starts_with("signed") => Number::Signed,
        _ => Number::Unsigned,
    };
    let mut words =
        Words::new(number, bits, word("byteorder").is_some_and(|it| it.starts_with('m')));
    if !words.is_supported() || !bits.is_multiple_of(8) || bands == 0 {
        return Err(format!("{bands} bands of {bits} bits make no sense"));
    }
    let (band_bytes, layout) = (words.bytes_in(size.x), word("layout").unwrap_or(extension));
    words.interleaved = if layout == "bip" { bands.into() } else { 1 };
    let row_bytes = match layout {
        "bsq" => band_bytes,
        _ => value("totalrowbytes")?.map_or(band_bytes * u64::from(bands), |bytes| bytes as u64),
    };

    let both = |x, y| Ok::<_, String>(value(x)?.zip(value(y)?).map(DVec2::from));
    let cell = both("xdim", "ydim")?.or(both("cellsize", "cellsize")?);
    let first = |cell: DVec2| {
        let south_west = both("xllcenter", "yllcenter")?
            .or(both("xllcorner", "yllcorner")?.map(|it| it + cell / 2.0));
        let of_south = south_west.unwrap_or_default() + DVec2::Y * cell * (f64::from(size.y) - 1.0);
        let first = both("ulxmap", "ulymap")?.unwrap_or(of_south);
        Ok::<_, String>(Georeference::upright(first, cell.with_y(-cell.y)))
    };
    let description = Description {
        to_coordinates: cell.map(first).transpose()?,
        no_data,
        ..Description::default()
    };
    Ok(Grid {
        size,
        words,
        offset: value("skipbytes")?.unwrap_or(0.0) as u64,
        row_bytes,
        description,
    })
}
