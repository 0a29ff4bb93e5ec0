//! The files that a grid is written as. Each is written as its rows are made.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use png::chunk::ChunkType;
use tiff::decoder::Decoder;
use tiff::encoder::{TiffEncoder, TiffKind};
use tiff::tags::{PhotometricInterpretation, SampleFormat, Tag};
use tiff::{TiffError, TiffResult};

use super::Grid;
use crate::outputs::Kind;

const SOFTWARE: &str = "escarp export";
/// It is private and unsafe to copy, so an editor drops it.
const PNG_MARK: ChunkType = ChunkType(*b"esCH");
/// More samples than this need BigTIFF's offsets.
const MOST_IN_PLAIN_TIFF: u64 = 500_000_000;
/// GeoTIFF 1.0 with three keys: a system of the user's own, samples that are points, and metres.
const GEO_KEYS: [u16; 16] = [1, 1, 0, 3, 1024, 0, 1, 32767, 1025, 0, 1, 2, 3076, 0, 1, 9001];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    GeoTiff,
    Png,
    /// Little-endian, with no header.
    R16,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "tif" | "tiff" => Some(Self::GeoTiff),
            "png" => Some(Self::Png),
            "r16" | "raw" => Some(Self::R16),
            _ => None,
        }
    }

    pub fn kind(self) -> Kind {
        let name = "an export";
        match self {
            Self::GeoTiff => Kind { name, is_own: |path, _| is_own_tiff(path).unwrap_or(false) },
            Self::Png => Kind { name, is_own: |_, start| escarp::has_png_mark(start, PNG_MARK.0) },
            // It has no room for a mark.
            Self::R16 => Kind { name: "known to be an export", is_own: |_, _| false },
        }
    }

    /// `range` is the heights that 16 bits span.
    pub(super) fn write(
        self,
        mut out: impl Write + Seek,
        grid: &Grid,
        range: (f32, f32),
    ) -> io::Result<()> {
        let is_big = grid.size.as_u64vec2().element_product() > MOST_IN_PLAIN_TIFF;
        let written = match self {
            Self::R16 => return write_levels(&mut out, grid, range, u16::to_le_bytes),
            Self::Png => return write_png(out, grid, range),
            Self::GeoTiff if is_big => {
                TiffEncoder::new_big(out).and_then(|tiff| write_tiff(tiff, grid))
            }
            Self::GeoTiff => TiffEncoder::new(out).and_then(|tiff| write_tiff(tiff, grid)),
        };
        written.map_err(|error| match error {
            TiffError::IoError(cause) => cause,
            other => io::Error::other(other),
        })
    }
}

fn write_levels(
    out: &mut impl Write,
    grid: &Grid,
    (lowest, highest): (f32, f32),
    to_bytes: fn(u16) -> [u8; 2],
) -> io::Result<()> {
    let level =
        |ground: f32| ((ground - lowest) / (highest - lowest) * f32::from(u16::MAX)).round() as u16;
    grid.bands().try_for_each(|band| {
        out.write_all(
            Vec::from_iter(band?.iter().map(|&[ground, _]| to_bytes(level(ground)))).as_flattened(),
        )
    })
}

fn write_png(out: impl Write, grid: &Grid, range: (f32, f32)) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, grid.size.x, grid.size.y);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(PNG_MARK, b"escarp")?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    write_levels(&mut rows, grid, range, u16::to_be_bytes)?;
    rows.finish()?;
    Ok(writer.finish()?)
}

fn write_tiff<K: TiffKind>(
    mut tiff: TiffEncoder<impl Write + Seek, K>,
    grid: &Grid,
) -> TiffResult<()> {
    let mut directory = tiff.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for band in grid.bands() {
        for row in band?.chunks(grid.size.x as usize) {
            offsets.push(K::convert_offset(directory.write_data(row.as_flattened())?)?);
            lengths.push(size_of_val(row) as u32);
        }
    }
    directory.write_tag(Tag::ImageWidth, grid.size.x)?;
    directory.write_tag(Tag::ImageLength, grid.size.y)?;
    directory.write_tag(Tag::SamplesPerPixel, 2_u16)?;
    directory.write_tag(Tag::BitsPerSample, &[32_u16; 2][..])?;
    directory.write_tag(Tag::SampleFormat, &[SampleFormat::IEEEFP.to_u16(); 2][..])?;
    directory.write_tag(
        Tag::PhotometricInterpretation,
        PhotometricInterpretation::BlackIsZero.to_u16(),
    )?;
    // The second band is no alpha.
    directory.write_tag(Tag::ExtraSamples, 0_u16)?;
    directory.write_tag(Tag::Compression, 1_u16)?;
    directory.write_tag(Tag::RowsPerStrip, 1_u32)?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, &lengths[..])?;
    directory.write_tag(Tag::Software, SOFTWARE)?;
    directory.write_tag(Tag::ModelPixelScaleTag, &[grid.cell_size, grid.cell_size, 0.0][..])?;
    // The world's z runs south, and a map's y north.
    directory.write_tag(
        Tag::ModelTiepointTag,
        &[0.0, 0.0, 0.0, grid.first.x, 0.0 - grid.first.y, 0.0][..],
    )?;
    directory.write_tag(Tag::GeoKeyDirectoryTag, &GEO_KEYS[..])?;
    directory.write_tag(Tag::GdalNodata, "nan")?;
    directory.finish()
}

/// GDAL copies the software's name into what it derives from a file, but adds a tag of its own.
fn is_own_tiff(path: &Path) -> TiffResult<bool> {
    let mut decoder = Decoder::new(File::open(path)?)?;
    Ok(decoder.find_tag(Tag::PlanarConfiguration)?.is_none()
        && decoder.get_tag_ascii_string(Tag::Software)? == SOFTWARE)
}
