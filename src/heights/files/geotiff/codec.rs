//! TIFF's compressions and predictors.

use std::io::Read;

use weezl::{BitOrder, LzwStatus};

use crate::heights::MapFault;
use crate::heights::files::input::DEFLATE_RATIO;

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Stored,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
}

impl Codec {
    pub fn from_tag(compression: u16) -> Result<Self, MapFault> {
        let name = match compression {
            1 => return Ok(Self::Stored),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            2..=4 => "CCITT fax",
            6 | 7 => "JPEG",
            34712 => "JPEG 2000",
            34887 => "LERC",
            34925 => "LZMA",
            50001 => "WebP",
            50002 | 52546 => "JPEG XL",
            _ => &format!("number {compression}"),
        };
        Err(MapFault::Unsupported(format!("TIFF compression {name}")))
    }

    /// The most bytes that one compressed byte can stand for.
    pub fn best_ratio(self) -> u64 {
        match self {
            Self::Stored => 1,
            Self::Lzw => 4096,
            Self::Deflate => DEFLATE_RATIO,
            Self::PackBits => 64,
            Self::Zstd => 1 << 15,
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
}

impl Decompressor {
    pub fn new(codec: Codec) -> Self {
        match codec {
            Codec::Stored => Self::Stored,
            Codec::Lzw => {
                Self::Lzw(weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8))
            }
            Codec::Deflate => Self::Deflate(flate2::Decompress::new(true)),
            Codec::PackBits => Self::PackBits,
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

/// Predictor 2: each value was stored as its difference from the one a pixel before. The sums
/// may carry beyond the sample's bits.
pub(super) fn running_sum(differences: impl Iterator<Item = u64>) -> impl Iterator<Item = u64> {
    let mut sum = 0_u64;
    differences.map(move |difference| {
        sum = sum.wrapping_add(difference);
        sum
    })
}

/// Predictor 3: the row's bytes were grouped by significance, and then stored as differences.
pub(super) fn sum_bytes(row: &mut [u8], bands: usize) {
    for band in 0..bands {
        let mut sum = 0_u8;
        for byte in row[band..].iter_mut().step_by(bands) {
            sum = sum.wrapping_add(*byte);
            *byte = sum;
        }
    }
}
