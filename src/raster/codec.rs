//! TIFF's compressions.

use std::io::{Cursor, Read};
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::UVec2;
use lerc::SampleData;
use weezl::{BitOrder, LzwStatus};

use super::MapFault;
use super::input::DEFLATE_RATIO;

#[derive(Clone)]
pub(super) enum Codec {
    Stored,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
    /// Esri's, which may be packed again by Deflate (1) or Zstandard (2).
    Lerc {
        packing: u32,
    },
    /// Each block is a JPEG or a WebP. A JPEG's tables may be kept apart, for all of them.
    Picture {
        tables: Arc<[u8]>,
        bands: usize,
    },
}

impl Codec {
    pub fn from_tag(
        compression: u16,
        lerc_parameters: &[u32],
        jpeg_tables: &[u8],
        bands: usize,
    ) -> Result<Self, MapFault> {
        let name = match compression {
            1 => return Ok(Self::Stored),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            34887 => return Ok(Self::Lerc { packing: *lerc_parameters.get(1).unwrap_or(&0) }),
            7 | 50001 => return Ok(Self::Picture { tables: jpeg_tables.into(), bands }),
            2..=4 => "CCITT fax",
            6 => "old JPEG",
            34712 => "JPEG 2000",

            34925 => "LZMA",

            50002 | 52546 => "JPEG XL",
            _ => &format!("number {compression}"),
        };
        Err(MapFault::Unsupported(format!("TIFF compression {name}")))
    }

    /// The most bytes that one compressed byte can stand for.
    pub fn best_ratio(&self) -> u64 {
        match self {
            Self::Stored => 1,
            Self::Lzw => 4096,
            Self::Deflate => DEFLATE_RATIO,
            Self::PackBits => 64,
            Self::Zstd => 1 << 15,
            // A level block of any size takes a few dozen bytes.
            Self::Lerc { .. } | Self::Picture { .. } => u64::MAX,
        }
    }
}

/// One thread's decoder, whose tables are kept from block to block: a strip can be a single row.
pub(super) enum Decompressor {
    Stored,
    Lzw(weezl::decode::Decoder),
    Deflate(flate2::Decompress),
    PackBits,
    Zstd(zstd::zstd_safe::DCtx<'static>),
    Lerc { packing: u32, block_size: UVec2 },
    Picture { tables: Arc<[u8]>, bands: usize, block_size: UVec2 },
}

impl Decompressor {
    pub fn new(codec: Codec, block_size: UVec2) -> Self {
        match codec {
            Codec::Stored => Self::Stored,
            Codec::Lzw => {
                Self::Lzw(weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8))
            }
            Codec::Deflate => Self::Deflate(flate2::Decompress::new(true)),
            Codec::PackBits => Self::PackBits,
            Codec::Picture { tables, bands } => Self::Picture { tables, bands, block_size },
            Codec::Lerc { packing } => Self::Lerc { packing, block_size },
            Codec::Zstd => Self::Zstd(zstd::zstd_safe::DCtx::create()),
        }
    }

    /// Gives the number of bytes written, which stops at the end of `output`.
    pub fn decompress(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<usize, MapFault> {
        match self {
            Self::Stored => Ok(input.read(output)?),
            Self::Lzw(decoder) => {
                decoder.reset();
                let mut written = 0;
                loop {
                    let step = decoder.decode_bytes(input, &mut output[written..]);
                    input = &input[step.consumed_in..];
                    written += step.consumed_out;
                    if written == output.len()
                        || !matches!(step.status.map_err(MapFault::damaged)?, LzwStatus::Ok)
                    {
                        return Ok(written);
                    }
                }
            }
            Self::Deflate(decoder) => {
                decoder.reset(true);
                decoder
                    .decompress(input, output, flate2::FlushDecompress::Finish)
                    .map_err(MapFault::damaged)?;
                Ok(decoder.total_out() as usize)
            }
            Self::PackBits => Ok(unpack_bits(input, output)),
            Self::Picture { tables, bands, block_size } => {
                decode_picture(input, tables, *bands, *block_size, output)
            }
            Self::Lerc { packing, block_size } => decode_lerc(input, *packing, *block_size, output),
            Self::Zstd(decoder) => decoder
                .decompress(output, input)
                .map_err(|code| MapFault::Damaged(zstd::zstd_safe::get_error_name(code).into())),
        }
    }
}

fn unpack_bits(mut input: &[u8], output: &mut [u8]) -> usize {
    let mut written = 0;
    while let [header, rest @ ..] = input {
        let room = &mut output[written..];
        let (read, count) = match (*header as i8, rest) {
            (literal @ 0.., _) => {
                let count = (literal as usize + 1).min(rest.len()).min(room.len());
                room[..count].copy_from_slice(&rest[..count]);
                (count, count)
            }
            (repeat @ -127..0, [byte, ..]) => {
                let count = (usize::from(repeat.unsigned_abs()) + 1).min(room.len());
                room[..count].fill(*byte);
                (1, count)
            }
            _ => (0, 0),
        };
        input = &rest[read..];
        written += count;
    }
    written
}

fn decode_lerc(
    input: &[u8],
    packing: u32,
    block_size: UVec2,
    output: &mut [u8],
) -> Result<usize, MapFault> {
    let (mut blob, most) = (Vec::new(), 2 * output.len() as u64 + 1024);
    match packing {
        1 => flate2::read::ZlibDecoder::new(input).take(most).read_to_end(&mut blob),
        2 => zstd::Decoder::new(input)?.take(most).read_to_end(&mut blob),
        _ => input.take(most).read_to_end(&mut blob),
    }
    .map_err(MapFault::damaged)?;
    let info = lerc::decode_info(&blob).map_err(MapFault::damaged)?;
    let samples = [info.width, info.height, info.depth, info.bands].map(u128::from);
    if info.width != block_size.x || samples.iter().product::<u128>() > output.len() as u128 {
        return Err(MapFault::Damaged("a LERC block has another size than its tile".into()));
    }
    let mut image = lerc::decode(&blob).map_err(MapFault::damaged)?;
    // libtiff puts floats that are NaN in the mask, and takes them out again.
    if let Some(mask) = image.valid_masks.first().filter(|mask| !mask.is_all_valid()) {
        let masked = (0..mask.num_pixels()).filter(|&pixel| !mask.is_valid(pixel));
        let depth = image.depth as usize;
        for samples in masked.map(|pixel| pixel * depth..(pixel + 1) * depth) {
            match &mut image.data {
                SampleData::F32(values) => values[samples].fill(f32::NAN),
                SampleData::F64(values) => values[samples].fill(f64::NAN),
                _ => break,
            }
        }
    }
    let mut bytes: &[u8] = match &image.data {
        SampleData::I8(values) => cast_slice(values),
        SampleData::U8(values) => values,
        SampleData::I16(values) => cast_slice(values),
        SampleData::U16(values) => cast_slice(values),
        SampleData::I32(values) => cast_slice(values),
        SampleData::U32(values) => cast_slice(values),
        SampleData::F32(values) => cast_slice(values),
        SampleData::F64(values) => cast_slice(values),
    };
    Ok(bytes.read(output)?)
}

fn decode_picture(
    input: &[u8],
    tables: &[u8],
    bands: usize,
    block_size: UVec2,
    output: &mut [u8],
) -> Result<usize, MapFault> {
    // The tables and the block each start and end as a JPEG of their own does.
    let file = match (tables, input) {
        ([start @ .., _, _], [_, _, rest @ ..]) => [start, rest].concat(),
        _ => input.to_vec(),
    };
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(block_size.x), Some(block_size.y));
    let mut reader = image::ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    reader.limits(limits);
    let picture = reader.decode().map_err(MapFault::damaged)?;
    let bytes = match bands {
        _ if picture.width() != block_size.x => Vec::new(),
        1 => picture.into_luma8().into_raw(),
        3 => picture.into_rgb8().into_raw(),
        _ => picture.into_rgba8().into_raw(),
    };
    Ok(bytes.as_slice().read(output)?)
}
