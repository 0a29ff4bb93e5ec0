//! BMP, JPEG, WebP and the PGM family.

use std::io::{BufRead, Cursor, Read};

use bytemuck::{cast_slice, cast_slice_mut};
use glam::UVec2;
use image::codecs::bmp::BmpDecoder;
use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};
use image::{ImageDecoder, ImageFormat, ImageReader};

use super::colour::PixelReader;
use super::input::{Input, check_claim};
use super::raster::Raster;
use super::values::Values;
use super::{MapFault, MapOptions, RawType, raw};
use crate::heights::grid::{sample_count, zeroed};

pub(super) fn read(
    input: Input,
    format: ImageFormat,
    options: &MapOptions,
) -> Result<Raster, MapFault> {
    match format {
        ImageFormat::Bmp => read_bmp(input, options),
        ImageFormat::Pnm => read_pnm(input, options),
        _ => read_jpeg_or_webp(input, format, options),
    }
}

fn read_jpeg_or_webp(
    mut input: Input,
    format: ImageFormat,
    options: &MapOptions,
) -> Result<Raster, MapFault> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    if !is_whole(&bytes, format) {
        return Err(MapFault::CutOff);
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(MapFault::damaged)?;
    let count = sample_count(decoder.dimensions().into())?;
    // JPEG spends a bit or more on a block of 64 pixels, but a flat WebP costs next to nothing.
    if format == ImageFormat::Jpeg {
        check_claim(count as u64, input.length, 512)?;
    }
    read_pixels(decoder, 255, options)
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
    if decoder.subtype() != PnmSubtype::Graymap(SampleEncoding::Binary) {
        return read_pixels(decoder, white, options);
    }
    let sample_type = if white > 255 { RawType::U16 } else { RawType::U8 };
    let raster = raw::read_samples(decoder.into_inner().0, size, sample_type, true)?;
    Ok(Raster { values: Values::shades(white), ..raster })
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
