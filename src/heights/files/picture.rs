//! BMP, JPEG, WebP and the PGM family.

use std::io::{BufRead, Cursor, Read};

use bytemuck::{cast_slice, cast_slice_mut};
use glam::UVec2;
use image::codecs::bmp::BmpDecoder;
use image::codecs::pnm::{PnmDecoder, PnmSubtype};
use image::metadata::Orientation;
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::blocks::Blocks;
use super::colour::PixelReader;
use super::raster::Raster;
use super::values::Values;
use super::{MapFault, MapOptions};
use crate::raster::input::{Input, check_claim};
use crate::raster::location::Location;
use crate::raster::words::{Number, Words};
use crate::raster::{sample_count, zeroed};

/// The samples as they are stored, and their orientation.
pub(super) fn read(
    input: Input,
    format: ImageFormat,
    options: &MapOptions,
) -> Result<(Raster, u8), MapFault> {
    match format {
        ImageFormat::Bmp => Ok((read_bmp(input, options)?, 1)),
        ImageFormat::Pnm => Ok((read_pnm(input, options)?, 1)),
        _ => read_jpeg_or_webp(input, format, options),
    }
}

/// A PGM that isn't text holds plain rows after its header.
pub(super) fn open_binary_pgm(file: &Location) -> Result<Blocks, MapFault> {
    let mut start = Cursor::new(file.start(1 << 16)?);
    let header = PnmDecoder::new(&mut start).map_err(MapFault::damaged)?.into_inner().1;
    let size = UVec2::new(header.width(), header.height());
    let white = header.maximal_sample().clamp(1, u16::MAX.into()) as u16;
    let words = Words::new(Number::Unsigned, if white > 255 { 16 } else { 8 }, true);
    let mut blocks = Blocks::plain(file, size, words, start.position(), words.bytes_in(size.x))?;
    blocks.header.values = Values::shades(white);
    Ok(blocks)
}

fn read_jpeg_or_webp(
    mut input: Input,
    format: ImageFormat,
    options: &MapOptions,
) -> Result<(Raster, u8), MapFault> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    if !is_whole(&bytes, format) {
        return Err(MapFault::CutOff);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(MapFault::damaged)?;
    let count = sample_count(decoder.dimensions().into())?;
    // JPEG spends a bit or more on a block of 64 pixels, but a flat WebP costs next to nothing.
    if format == ImageFormat::Jpeg {
        check_claim(count as u64, input.length, 512)?;
    }
    let orientation = decoder.orientation().map_or(1, Orientation::to_exif);
    Ok((read_pixels(decoder, 255, options)?, orientation))
}

/// The JPEG and WebP decoders invent what is missing from the end of a file.
fn is_whole(bytes: &[u8], format: ImageFormat) -> bool {
    if format == ImageFormat::Jpeg {
        const START_OF_SCAN: [u8; 2] = [0xFF, 0xDA];
        const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
        bytes.windows(2).rfind(|&marker| marker == START_OF_SCAN || marker == END_OF_IMAGE)
            == Some(&END_OF_IMAGE)
    } else {
        let riff_length =
            bytes.as_chunks().0.get(1).map_or(u32::MAX, |&field| u32::from_le_bytes(field));
        u64::from(riff_length) + 8 <= bytes.len() as u64
    }
}

fn read_bmp(input: Input, options: &MapOptions) -> Result<Raster, MapFault> {
    let length = input.length;
    let mut reader = input.buffered();
    // The header's bits a pixel and compression.
    let is_plain_8_bit = reader.fill_buf()?.get(28..34) == Some(&[8, 0, 0, 0, 0, 0]);
    let mut decoder = BmpDecoder::new(reader).map_err(MapFault::damaged)?;
    // A run of 255 pixels takes two bytes.
    check_claim(sample_count(decoder.dimensions().into())? as u64, length, 128)?;
    // Where the indices are the greys, they need not be expanded to three times their size.
    let is_grey_ramp =
        |palette: &[[u8; 3]]| palette.iter().copied().eq((0..=255).map(|grey| [grey; 3]));
    decoder.set_indexed_color(is_plain_8_bit && decoder.get_palette().is_some_and(is_grey_ramp));
    read_pixels(decoder, 255, options)
}

fn read_pnm(input: Input, options: &MapOptions) -> Result<Raster, MapFault> {
    let length = input.length;
    let decoder = PnmDecoder::new(input.buffered()).map_err(MapFault::damaged)?;
    let size = UVec2::from(decoder.dimensions());
    let pixels_per_byte = if matches!(decoder.subtype(), PnmSubtype::Bitmap(_)) { 8 } else { 1 };
    check_claim(sample_count(size)? as u64, length, pixels_per_byte)?;
    let white = decoder.header().maximal_sample().clamp(1, u16::MAX.into()) as u16;
    read_pixels(decoder, white, options)
}

fn read_pixels(
    decoder: impl ImageDecoder,
    white: u16,
    options: &MapOptions,
) -> Result<Raster, MapFault> {
    let colour = decoder.color_type();
    let channels = usize::from(colour.channel_count());
    let is_deep = usize::from(colour.bytes_per_pixel()) > channels;
    // The decoder stretches the file's white to that of the type.
    let mut pixels = PixelReader::new(
        decoder.dimensions().into(),
        if is_deep { u16::MAX } else { 255 },
        options.encoding,
    )?;
    let length = usize::try_from(decoder.total_bytes()).map_err(|_| MapFault::OutOfMemory)?;
    let mut words: Vec<u16> = zeroed(length.div_ceil(2))?;
    decoder.read_image(&mut cast_slice_mut(&mut words)[..length]).map_err(MapFault::damaged)?;
    if is_deep {
        pixels.push_interleaved(&words, channels)?;
    } else {
        pixels.push_interleaved(&cast_slice::<_, u8>(&words)[..length], channels)?;
    }
    pixels.restore_white(white);
    pixels.finish()
}
