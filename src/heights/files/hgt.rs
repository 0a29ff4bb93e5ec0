//! SRTM tiles: a square degree of big-endian metres, placed by the file's name.

use std::path::Path;

use glam::{DVec2, UVec2};

use super::MapFault;
use super::blocks::Blocks;
use super::values::Meaning;
use crate::geo::{Crs, Georeference};
use crate::raster::location::Location;
use crate::raster::words::{Number, Words};

const VOID: f64 = -32768.0;
const SECONDS_A_DEGREE: u32 = 3600;

pub(super) fn open(file: &Location) -> Result<Blocks, MapFault> {
    let (size, words) = (size_of(file.length)?, Words::new(Number::Signed, 16, true));
    let mut blocks = Blocks::plain(file, size, words, 0, words.bytes_in(size.x))?;
    // A tile in an archive may have lost the name that the archive has.
    let is_archive = |path: &&Path| path.extension().is_some();
    let corner = file.name.ancestors().take_while(is_archive).find_map(corner_named);
    blocks.header.georeference = Some(place(corner, size));
    (blocks.header.values.meaning, blocks.header.no_data) = (Meaning::METRES, vec![VOID]);
    Ok(blocks)
}

pub(super) fn size_of(length: u64) -> Result<UVec2, MapFault> {
    // Beyond 50 degrees of latitude, some one-second tiles have half as many columns.
    let sizes = [UVec2::splat((length / 2).isqrt() as u32), UVec2::new(1801, 3601)];
    let fits = |size: &UVec2| {
        let steps = size.x.saturating_sub(1);
        let is_round =
            SECONDS_A_DEGREE.is_multiple_of(steps) || steps.is_multiple_of(SECONDS_A_DEGREE);
        is_round && size.as_u64vec2().element_product() * 2 == length
    };
    let cause = || MapFault::Damaged(format!("no SRTM tile has {length} bytes"));
    sizes.into_iter().find(fits).ok_or_else(cause)
}

/// The longitude and latitude of the south-west corner, from a name with the like of `N42E001`,
/// `n42_e001` or `N042E001` in it.
fn corner_named(path: &Path) -> Option<DVec2> {
    let name = path.file_name()?.to_string_lossy().to_ascii_uppercase();
    name.char_indices().find_map(|(start, _)| {
        let (latitude, rest) = degrees(&name[start..], ['N', 'S'], 90)?;
        let (longitude, _) = degrees(rest.trim_start_matches(['_', '-', ' ']), ['E', 'W'], 180)?;
        Some(DVec2::new(longitude, latitude))
    })
}

/// A letter and up to three digits, and what follows them.
fn degrees(text: &str, signs: [char; 2], most: u8) -> Option<(f64, &str)> {
    let digits = text.strip_prefix(signs)?;
    let (digits, rest) =
        digits.split_at(digits.bytes().take(3).take_while(u8::is_ascii_digit).count());
    let value = f64::from(digits.parse::<u8>().ok().filter(|&value| value <= most)?);
    Some((if text.starts_with(signs[0]) { value } else { -value }, rest))
}

/// The outer samples lie on the whole degrees, so neighbours share them.
fn place(corner: Option<DVec2>, size: UVec2) -> Georeference {
    let step = DVec2::new(1.0, -1.0) / (size - 1).as_dvec2();
    let to_coordinates = Georeference::upright(corner.unwrap_or_default() + DVec2::Y, step);
    let guess = "the tile lies on the equator, as it has no name like N42E001.hgt";
    Georeference {
        is_of_points: true,
        is_placed: corner.is_some(),
        guess: corner.is_none().then(|| guess.into()),
        ..Georeference::new(size, to_coordinates, Crs::wgs_84())
    }
}
