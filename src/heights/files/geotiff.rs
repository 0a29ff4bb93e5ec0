//! TIFF and GeoTIFF, as heights.

use super::blocks::{Blocks, cut_out, values_of};
use super::colour::PixelReader;
use super::format::Opened;
use super::header::Header;
use super::raster::Raster;
use super::values::{Meaning, Values};
use super::{Encoding, MapFault, MapOptions, Progress};
use crate::heights::grid::Samples;
use crate::raster::input::Bytes;
use crate::raster::layout::{Band, Layout};
use crate::raster::location::Location;
use crate::raster::planes::{Image, Plane, images};
use crate::raster::tiff::{Colours, Tiff};
use crate::raster::words::Number;

/// A colour picture on a server isn't fetched, to see whether it is grey, if it is longer than this.
const LONGEST_GUESS: u64 = 16 << 20;

pub(super) fn open(
    file: &Location,
    options: &MapOptions,
    progress: Progress,
) -> Result<Opened, MapFault> {
    let bytes = file.open()?;
    let mut tiff = Tiff::read(bytes.clone())?;
    let description = std::mem::take(&mut tiff.description).with_sidecars(file)?;
    let Layout { size, words, bands, .. } = tiff.images[0];
    let is_absent = tiff.images[0].blocks.iter().all(|&(_, length)| length == 0);
    if size.min_element() < 2 {
        return Err(MapFault::TooSmall(size));
    }
    let (images, is_picture) =
        (images(file, &mut tiff)?, words.number == Number::Unsigned && words.bits <= 16);
    let is_rgb =
        is_picture && bands >= 3 && (tiff.colours == Colours::Rgb || options.encoding.is_some());
    let encoding = options.encoding.filter(|&it| is_rgb && words.bits == 8 && it != Encoding::Red);
    let mut header = match encoding {
        Some(_) => {
            Header { is_from_colours: true, ..Header::new(size, Values::new(Meaning::METRES)) }
        }
        None => Header::new(size, values_of(words)),
    };
    header.describe(&description, true);
    if is_absent && header.no_data.is_empty() {
        header.no_data.push(0.0);
    }
    // A map's palette, or which end is white, is only how someone chose to show it.
    let is_plain = header.georeference.is_none();
    let is_shown_as_stored = match tiff.colours {
        _ if is_rgb => options.encoding.is_some(),
        Colours::WhiteIsZero | Colours::Palette(_) => !(is_picture && is_plain),
        _ => true,
    };
    let unpacked = file.is_costly_to_open().then(|| bytes.clone());
    let blocks = Blocks { header, images, encoding, unpacked };
    if is_shown_as_stored && (tiff.orientation == 1 || !is_plain) {
        return Ok(Opened::Blocks(blocks));
    } else if is_rgb && file.is_remote() && file.length > LONGEST_GUESS {
        return Err(MapFault::NeedsEncoding);
    }

    let mut raster = match is_shown_as_stored {
        true => blocks.read(progress)?,
        false => read_as_shown(&blocks, &bytes, &tiff.colours, options, progress)?,
    };
    if !is_shown_as_stored {
        raster.header.describe(&description, true);
    }
    raster.orient(if is_plain { tiff.orientation } else { 1 });
    Ok(Opened::Whole(raster))
}

/// The greys that a picture viewer would show.
fn read_as_shown(
    blocks: &Blocks,
    bytes: &Bytes,
    colours: &Colours,
    options: &MapOptions,
    progress: Progress,
) -> Result<Raster, MapFault> {
    let Image { samples: Plane { layout, file, .. }, mask } = &blocks.images[0];
    let white = layout.words.white() as u16;
    let band = |number| {
        layout.read(bytes, &Band { number, absent: 0, convert: |bits| bits as u16 }, progress)
    };
    let mut raster = match colours {
        Colours::Palette(palette) => {
            let count = usize::from(white) + 1;
            let palette = palette
                .get(..3 * count)
                .ok_or(MapFault::Damaged("its palette is too short".into()))?;
            let mut pixels = PixelReader::new(layout.size, 255, options.encoding)?;
            let colour =
                |index: u16| [0, 1, 2].map(|part| palette[part * count + usize::from(index)] >> 8);
            pixels.push(band(0)?.into_iter().map(colour));
            pixels.finish()?
        }
        Colours::WhiteIsZero => {
            let greys = band(0)?.into_iter().map(|stored| white - stored).collect();
            Raster::new(layout.size, Samples::Integers(greys), Values::shades(white))
        }
        _ => {
            let mut pixels = PixelReader::new(layout.size, white, options.encoding)?;
            let colours = band(0)?.into_iter().zip(band(1)?).zip(band(2)?);
            pixels.push(colours.map(|((red, green), blue)| [red, green, blue]));
            pixels.finish()?
        }
    };
    if let Some(mask) = mask {
        cut_out(mask, &mut raster, (mask.file.stamp == file.stamp).then_some(bytes))?;
    }
    Ok(raster)
}
