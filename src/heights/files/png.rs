//! PNG, a row at a time, so that the decoded image is never held beside the heights.

use glam::UVec2;
use image::metadata::Orientation;
use png::{BitDepth, Decoder, Transformations};

use super::colour::PixelReader;
use super::raster::Raster;
use super::{MapFault, MapOptions};
use crate::raster::input::{DEFLATE_RATIO, Input, check_claim};
use crate::raster::{sample_count, zeroed};

/// The samples as they are stored, and their orientation.
pub(super) fn read(input: Input, options: &MapOptions) -> Result<(Raster, u8), MapFault> {
    let length = input.length;
    let mut decoder = Decoder::new(input.buffered());
    // Palettes and depths under 8 bits are expanded. Gamma and colour profiles are left alone.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(MapFault::damaged)?;
    let size = UVec2::new(header.width, header.height);
    check_claim(
        sample_count(size)? as u64 * header.bits_per_pixel() as u64 / 8,
        length,
        DEFLATE_RATIO,
    )?;

    let mut reader = decoder.read_info().map_err(MapFault::damaged)?;
    let (colour, depth) = reader.output_color_type();
    let is_deep = depth == BitDepth::Sixteen;
    let mut pixels =
        PixelReader::new(size, if is_deep { u16::MAX } else { 255 }, options.encoding)?;
    let mut words = Vec::new();
    let mut push = |row: &[u8]| {
        if is_deep {
            words.clear();
            words.extend(row.as_chunks().0.iter().map(|&bytes| u16::from_be_bytes(bytes)));
            pixels.push_interleaved(&words, colour.samples())
        } else {
            pixels.push_interleaved(row, colour.samples())
        }
    };

    if reader.info().interlaced {
        let mut image = zeroed(reader.output_buffer_size().ok_or(MapFault::OutOfMemory)?)?;
        let frame = reader.next_frame(&mut image).map_err(MapFault::damaged)?;
        image.chunks(frame.line_size).try_for_each(push)?;
    } else {
        for _ in 0..size.y {
            push(reader.next_row().map_err(MapFault::damaged)?.ok_or(MapFault::CutOff)?.data())?;
        }
    }
    // Reading to the end checks the last chunk's checksum.
    reader.finish().map_err(MapFault::damaged)?;
    let exif = reader.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);
    Ok((pixels.finish()?, exif.map_or(1, Orientation::to_exif)))
}
