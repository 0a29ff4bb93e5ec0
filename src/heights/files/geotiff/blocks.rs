//! A TIFF's strips or tiles, here both called blocks, decoded in parallel.

use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use glam::UVec2;
use rayon::prelude::*;
use tiff::decoder::ChunkType;
use tiff::decoder::ifd::Value;
use tiff::tags::{ByteOrder, Tag};

use super::Tags;
use super::codec::{Codec, Decompressor, running_sum, sum_bytes};
use crate::heights::MapFault;
use crate::heights::files::input::{Input, check_claim};
use crate::heights::grid::{sample_count, zeroed};

const PLANAR: u16 = 2;
const INTEGER_PREDICTOR: u16 = 2;
const FLOAT_PREDICTOR: u16 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
}

pub(super) struct Layout {
    pub size: UVec2,
    pub bands: usize,
    pub number: Number,
    pub bits: u32,
    /// The bands in one block: all of them, or one if each has its own blocks.
    interleaved: usize,
    block_size: UVec2,
    is_tiled: bool,
    /// The offset and length of each. A sparse file's absent blocks have length 0.
    blocks: Vec<(u64, u64)>,
    codec: Codec,
    predictor: u16,
    is_big_endian: bool,
}

impl Layout {
    pub fn read(tags: &mut Tags, file_length: u64) -> Result<Self, MapFault> {
        let size = tags.size()?;
        sample_count(size)?;
        let bits = tags.first(Tag::BitsPerSample)?.unwrap_or(1).into();
        let number = match (tags.first(Tag::SampleFormat)?.unwrap_or(1), bits) {
            (1 | 4, 1..=32 | 64) => Number::Unsigned,
            (2, 1..=32 | 64) => Number::Signed,
            (3, 16 | 32 | 64) => Number::Float,
            (format, _) => {
                return Err(MapFault::Unsupported(format!(
                    "TIFF sample format {format} of {bits} bits"
                )));
            }
        };
        let bands = tags.first(Tag::SamplesPerPixel)?.unwrap_or(1).into();
        let is_tiled = tags.0.get_chunk_type() == ChunkType::Tile;
        let [offsets, lengths] = if is_tiled {
            [Tag::TileOffsets, Tag::TileByteCounts]
        } else {
            [Tag::StripOffsets, Tag::StripByteCounts]
        }
        .map(|tag| tags.list(tag, Value::into_u64_vec));
        let block_size = UVec2::from(tags.0.chunk_dimensions());
        let layout = Self {
            size,
            bands,
            number,
            bits,
            interleaved: if tags.first(Tag::PlanarConfiguration)? == Some(PLANAR) {
                1
            } else {
                bands
            },
            block_size: if is_tiled { block_size } else { block_size.min(size) },
            is_tiled,
            blocks: offsets?.into_iter().zip(lengths?).collect(),
            codec: Codec::from_tag(tags.first(Tag::Compression)?.unwrap_or(1))?,
            predictor: tags.first(Tag::Predictor)?.unwrap_or(1),
            is_big_endian: tags.0.byte_order() == ByteOrder::BigEndian,
        };
        layout.check(file_length).map(|()| layout)
    }

    /// Refuses, before any memory is taken, blocks that the file can't hold.
    fn check(&self, file_length: u64) -> Result<(), MapFault> {
        if self.blocks.iter().all(|&(_, length)| length == 0) {
            return Err(MapFault::AllVoid);
        }
        let counts = self.block_counts();
        for (number, &(offset, length)) in
            self.blocks.iter().enumerate().filter(|(_, block)| block.1 > 0)
        {
            check_claim(offset.saturating_add(length), file_length, 1)?;
            let rows = self.stored_rows(number / counts.x as usize % counts.y as usize);
            check_claim(
                self.row_bytes().saturating_mul(rows as u64),
                length,
                self.codec.best_ratio(),
            )?;
        }
        Ok(())
    }

    /// The largest value of an integer type.
    pub fn white(&self) -> f64 {
        f64::from(self.bits - u32::from(self.number == Number::Signed)).exp2() - 1.0
    }

    fn block_counts(&self) -> UVec2 {
        UVec2::new(self.size.x.div_ceil(self.block_size.x), self.size.y.div_ceil(self.block_size.y))
    }

    fn row_bytes(&self) -> u64 {
        (u64::from(self.block_size.x) * self.interleaved as u64 * u64::from(self.bits)).div_ceil(8)
    }

    /// Tiles are padded at the bottom of the image, and strips need not be.
    fn stored_rows(&self, block_row: usize) -> usize {
        let rows = self.block_size.y as usize;
        if self.is_tiled { rows } else { rows.min(self.size.y as usize - block_row * rows) }
    }

    /// One band, with `convert` applied to each sample's bits.
    pub fn band<T: Pod + Send + Sync>(
        &self,
        file: &Mutex<&mut Input>,
        band: usize,
        absent: T,
        convert: impl Fn(u64) -> T + Sync,
    ) -> Result<Vec<T>, MapFault> {
        let (width, block_width) = (self.size.x as usize, self.block_size.x as usize);
        let (counts, row_bytes) = (self.block_counts(), self.row_bytes() as usize);
        let first_block = band / self.interleaved * counts.element_product() as usize;
        let block_rows = self.blocks[first_block..].par_chunks(counts.x as usize);

        let mut values = zeroed(sample_count(self.size)?)?;
        let strips = values.par_chunks_mut(width * self.block_size.y.min(self.size.y) as usize);
        let scratch = || (Decompressor::new(self.codec), Vec::new(), Vec::new());
        strips.zip(block_rows).try_for_each_init(
            scratch,
            |(decompressor, packed, bytes), (strip, blocks)| {
                for (number, &(offset, length)) in blocks.iter().enumerate() {
                    let needed = strip.len() / width * row_bytes;
                    let columns = number * block_width..width.min((number + 1) * block_width);
                    let rows = strip.chunks_mut(width).map(|row| &mut row[columns.clone()]);
                    if length == 0 {
                        rows.for_each(|row| row.fill(absent));
                        continue;
                    }
                    let packed = room_in(packed, length as usize)?;
                    let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                    file.seek(SeekFrom::Start(offset))?;
                    file.read_exact(packed)?;
                    drop(file);

                    let bytes =
                        room_in(bytes, row_bytes.saturating_mul(self.block_size.y as usize))?;
                    if decompressor.decompress(packed, bytes)? < needed {
                        return Err(MapFault::CutOff);
                    }
                    for (row, bytes) in rows.zip(bytes.chunks_mut(row_bytes)) {
                        self.unpack(bytes, band % self.interleaved, row, &convert);
                    }
                }
                Ok(())
            },
        )?;
        Ok(values)
    }

    fn unpack<T>(&self, bytes: &mut [u8], band: usize, row: &mut [T], convert: impl Fn(u64) -> T) {
        match self.bits {
            8 => self.unpack_words::<1, T>(bytes, band, row, convert),
            16 => self.unpack_words::<2, T>(bytes, band, row, convert),
            32 => self.unpack_words::<4, T>(bytes, band, row, convert),
            64 => self.unpack_words::<8, T>(bytes, band, row, convert),
            // Other depths are packed with the most significant bit first.
            bits => {
                // GDAL packs 24 bits like that too, and libtiff then swaps them for a big-endian file.
                if bits == 24 && self.is_big_endian {
                    bytes.chunks_exact_mut(3).for_each(<[u8]>::reverse);
                }
                let bit = |index: usize| u64::from(bytes[index / 8] >> (7 - index % 8) & 1);
                let starts = (0..).map(|column| (column * self.interleaved + band) * bits as usize);
                let word = |start| {
                    (start..start + bits as usize).fold(0, |word, index| word << 1 | bit(index))
                };
                store(row, starts.map(word), convert);
            }
        }
    }

    fn unpack_words<const BYTES: usize, T>(
        &self,
        bytes: &mut [u8],
        band: usize,
        row: &mut [T],
        convert: impl Fn(u64) -> T,
    ) {
        if self.predictor == FLOAT_PREDICTOR {
            sum_bytes(bytes, self.interleaved);
            let length = bytes.len() / BYTES;
            let planes: [&[u8]; BYTES] =
                std::array::from_fn(|plane| &bytes[plane * length..][..length]);
            let word = |index: usize| {
                planes.iter().fold(0, |word, plane| word << 8 | u64::from(plane[index]))
            };
            return store(
                row,
                (0..row.len()).map(|column| word(column * self.interleaved + band)),
                convert,
            );
        }
        let is_big_endian = self.is_big_endian;
        let word = move |bytes: &[u8; BYTES]| {
            let mut wide = [0; 8];
            wide[..BYTES].copy_from_slice(bytes);
            if is_big_endian {
                u64::from_be_bytes(wide) >> (64 - 8 * BYTES)
            } else {
                u64::from_le_bytes(wide)
            }
        };
        let words = bytes.as_chunks().0;
        let of_band = words[band..].iter().step_by(self.interleaved).map(word);
        match (self.predictor, self.interleaved) {
            (INTEGER_PREDICTOR, _) => {
                store(row, running_sum(of_band), |sum| convert(sum & u64::MAX >> (64 - 8 * BYTES)))
            }
            // The common case, without a stride, so that it is vectorised.
            (_, 1) => store(row, words.iter().map(word), convert),
            _ => store(row, of_band, convert),
        }
    }
}

fn store<T>(row: &mut [T], words: impl Iterator<Item = u64>, convert: impl Fn(u64) -> T) {
    row.iter_mut().zip(words).for_each(|(value, word)| *value = convert(word));
}

/// The first `length` bytes of a buffer that is used again and again.
fn room_in(buffer: &mut Vec<u8>, length: usize) -> Result<&mut [u8], MapFault> {
    if buffer.len() < length {
        *buffer = zeroed(length)?;
    }
    Ok(&mut buffer[..length])
}
