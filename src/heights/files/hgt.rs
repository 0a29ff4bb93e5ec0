//! SRTM tiles: a square degree of big-endian metres, placed by the file's name.

use std::io::{self, BufReader, Read};
use std::path::Path;

use glam::{DVec2, UVec2};
use zip::ZipArchive;

use super::georeference::{Georeference, Units};
use super::input::{DEFLATE_RATIO, Input, check_claim};
use super::raster::{Raster, SRTM_VOID};
use super::values::Meaning;
use super::{MapFault, RawType, raw};
use crate::heights::grid::sample_count;

const WGS_84: u16 = 4326;

pub(super) fn read(input: Input) -> Result<Raster, MapFault> {
    let (size, georeference) = locate(&input)?;
    read_samples(input, size, georeference)
}

pub(super) fn read_zipped(input: Input) -> Result<Raster, MapFault> {
    let mut zipped = Zipped::open(input)?;
    let mut entry = zipped.archive.by_index(zipped.index).map_err(MapFault::damaged)?;
    let raster = read_samples(&mut entry, zipped.size, Some(zipped.georeference))?;
    // The checksum is checked at the entry's end.
    io::copy(&mut entry.take(1), &mut io::sink())?;
    Ok(raster)
}

pub(super) fn locate(input: &Input) -> Result<(UVec2, Option<Georeference>), MapFault> {
    let size = size_of(input.length)?;
    Ok((size, Some(place(corner_named(input.path), size))))
}

pub(super) fn locate_zipped(input: Input) -> Result<(UVec2, Option<Georeference>), MapFault> {
    Zipped::open(input).map(|zipped| (zipped.size, Some(zipped.georeference)))
}

fn read_samples(
    reader: impl Read,
    size: UVec2,
    georeference: Option<Georeference>,
) -> Result<Raster, MapFault> {
    let mut raster = raw::read_samples(reader, size, RawType::I16, true)?;
    raster.values.meaning = Meaning::METRES;
    Ok(Raster { no_data: Some(SRTM_VOID), georeference, ..raster })
}

struct Zipped<'a> {
    archive: ZipArchive<BufReader<Input<'a>>>,
    index: usize,
    size: UVec2,
    georeference: Georeference,
}

impl<'a> Zipped<'a> {
    fn open(input: Input<'a>) -> Result<Self, MapFault> {
        let (path, length) = (input.path, input.length);
        let mut archive = ZipArchive::new(input.buffered()).map_err(MapFault::damaged)?;
        let names =
            archive.file_names_raw().map(|name| String::from_utf8_lossy(name).to_ascii_lowercase());
        let tiles: Vec<_> = names
            .enumerate()
            .filter(|(_, name)| name.ends_with(".hgt") && !name.starts_with("__macosx"))
            .collect();
        let [(index, name)] = &tiles[..] else {
            return Err(MapFault::NotOneTile(tiles.len()));
        };
        let claimed = archive.by_index(*index).map_err(MapFault::damaged)?.size();
        check_claim(claimed, length, DEFLATE_RATIO)?;
        let size = size_of(claimed)?;
        let corner = corner_named(Path::new(name)).or_else(|| corner_named(path));
        Ok(Self { archive, index: *index, size, georeference: place(corner, size) })
    }
}

fn size_of(length: u64) -> Result<UVec2, MapFault> {
    // Beyond 50 degrees of latitude, some one-second tiles have half as many columns.
    let sizes = [UVec2::splat((length / 2).isqrt() as u32), UVec2::new(1801, 3601)];
    let size = sizes.into_iter().find(|size| size.as_u64vec2().element_product() * 2 == length);
    let size = size.ok_or_else(|| {
        MapFault::Damaged(format!("{length} bytes aren't a square of 16-bit samples"))
    })?;
    sample_count(size).map(|_| size)
}

/// The longitude and latitude of the south-west corner, from a name that contains the like of `N42E001`.
fn corner_named(path: &Path) -> Option<DVec2> {
    let degrees = |text: &[u8], signs: &[u8; 2], most: u8| {
        let sign = signs.iter().position(|sign| *sign == text[0].to_ascii_uppercase())?;
        let value =
            str::from_utf8(&text[1..]).ok()?.parse::<u8>().ok().filter(|&value| value <= most)?;
        Some(f64::from(value) * [1.0, -1.0][sign])
    };
    path.file_name()?.as_encoded_bytes().windows("N42E001".len()).find_map(|name| {
        Some(DVec2::new(degrees(&name[3..], b"EW", 180)?, degrees(&name[..3], b"NS", 90)?))
    })
}

/// The outer samples lie on the whole degrees, so neighbours share them.
fn place(corner: Option<DVec2>, size: UVec2) -> Georeference {
    let step = DVec2::new(1.0, -1.0) / (size - 1).as_dvec2();
    Georeference {
        system: Some(WGS_84),
        is_placed: corner.is_some(),
        guess: corner
            .is_none()
            .then(|| "the tile lies on the equator, as it has no name like N42E001.hgt".into()),
        ..Georeference::new(corner.unwrap_or_default() + DVec2::Y, step, Units::Degrees)
    }
}
