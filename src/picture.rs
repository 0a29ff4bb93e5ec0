//! PNG files, marked as escarp's so that they can be told from a user's own.

use std::io::{self, Write};

use image::RgbaImage;
use png::chunk::ChunkType;

/// The case of its letters says that it is optional, private and unsafe to copy. An editor must
/// drop such a chunk, so a picture that has been retouched is no longer taken for ours.
const MARK: ChunkType = ChunkType(*b"esCP");
/// After the signature, the header chunk and the mark's own length.
const MARK_OFFSET: usize = 8 + 25 + 4;

/// Encodes a picture without its alpha.
pub fn write_png(out: impl Write, picture: &RgbaImage) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(MARK, b"escarp")?;
    let pixels = picture.as_chunks::<4>().0.iter();
    let colours: Vec<[u8; 3]> = pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect();
    writer.write_image_data(colours.as_flattened())?;
    Ok(writer.finish()?)
}

/// Whether a file that starts with these bytes is as [`write_png`] left it.
pub fn is_own_png(start: &[u8]) -> bool {
    has_png_mark(start, MARK.0)
}

/// Whether a file that starts with these bytes is a PNG whose header is followed by a chunk of this type.
pub fn has_png_mark(start: &[u8], chunk_type: [u8; 4]) -> bool {
    start.starts_with(b"\x89PNG")
        && start.get(MARK_OFFSET..).is_some_and(|rest| rest.starts_with(&chunk_type))
}
