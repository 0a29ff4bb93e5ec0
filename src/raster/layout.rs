//! Samples that lie in a file in strips or tiles, here both called blocks: a TIFF's, or a RAW file's.

use bytemuck::Pod;
use glam::UVec2;
use rayon::prelude::*;

use super::codec::{Codec, Decompressor};
use super::input::{Bytes, check_claim};
use super::threads::Tally;
use super::words::Words;
use super::{MAX_SAMPLES, MAX_SIDE, MapFault, sample_count, zeroed};

/// Strips are read together until they hold this many samples.
const PIECE_SAMPLES: u32 = 1 << 17;

pub struct Layout {
    pub size: UVec2,
    pub bands: usize,
    pub words: Words,
    pub block_size: UVec2,
    pub is_tiled: bool,
    /// From one row of a block to the next.
    pub row_bytes: u64,
    /// The offset and length of each. A sparse file's absent blocks have length 0.
    pub blocks: Vec<(u64, u64)>,
    pub(super) codec: Codec,
}

/// Which band to read, and what to make of it.
pub struct Band<T, F> {
    pub number: usize,
    /// What a block that the file leaves out holds.
    pub absent: T,
    /// Takes a sample's bits.
    pub convert: F,
}

/// What a thread keeps from one block to the next.
struct Scratch {
    decompressor: Decompressor,
    packed: Vec<u8>,
    plain: Vec<u8>,
}

impl Layout {
    /// Rows that follow each other from an offset on, uncompressed.
    pub fn plain(size: UVec2, words: Words, offset: u64, row_bytes: u64) -> Self {
        let rows = (PIECE_SAMPLES / size.x.max(1)).clamp(1, size.y.max(1));
        let strip = |row: u32| {
            let [before, within] = [row, rows.min(size.y - row)].map(u64::from);
            (
                offset.saturating_add(before.saturating_mul(row_bytes)),
                within.saturating_mul(row_bytes),
            )
        };
        let blocks = (0..size.y).step_by(rows as usize).map(strip).collect();
        let (block_size, bands, codec) = (size.with_y(rows), words.interleaved, Codec::Stored);
        Self { size, bands, words, block_size, is_tiled: false, row_bytes, blocks, codec }
    }

    /// Refuses, before any memory is taken, blocks that the file can't hold.
    pub fn checked(self, file_length: u64) -> Result<Self, MapFault> {
        let is_held = self.block_size.as_u64vec2().element_product() <= MAX_SAMPLES;
        if self.size.max_element() > MAX_SIDE || !is_held {
            return Err(MapFault::TooLarge(self.size.as_u64vec2()));
        }
        let is_sound = self.size.min(self.block_size).min_element() > 0
            && self.bands > 0
            && self.row_bytes >= self.words.bytes_in(self.block_size.x)
            && self.blocks.len() >= self.blocks_a_band() * (self.bands / self.words.interleaved);
        if !is_sound {
            return Err(MapFault::Damaged("its blocks don't cover the image".into()));
        }
        let counts = self.block_counts();
        for (number, &(offset, length)) in self.blocks.iter().enumerate() {
            if length > 0 {
                let rows =
                    self.stored_rows((number / counts.x as usize % counts.y as usize) as u32);
                let claimed = self.row_bytes.saturating_mul(rows.into());
                check_claim(offset.saturating_add(length), file_length, 1)?;
                check_claim(claimed, length, self.codec.best_ratio())?;
            }
        }
        Ok(self)
    }

    fn block_counts(&self) -> UVec2 {
        UVec2::new(self.size.x.div_ceil(self.block_size.x), self.size.y.div_ceil(self.block_size.y))
    }

    fn blocks_a_band(&self) -> usize {
        self.block_counts().as_usizevec2().element_product()
    }

    fn block(&self, band: usize, index: UVec2) -> (u64, u64) {
        let first = band / self.words.interleaved * self.blocks_a_band();
        self.blocks[first + index.y as usize * self.block_counts().x as usize + index.x as usize]
    }

    /// Tiles are padded at the bottom of the image, and strips need not be.
    fn stored_rows(&self, block_row: u32) -> u32 {
        let rows = self.block_size.y;
        if self.is_tiled { rows } else { rows.min(self.size.y - block_row * rows) }
    }

    /// A piece is what is read at once: a tile, or a few strips.
    pub fn piece_size(&self) -> UVec2 {
        let strips = (PIECE_SAMPLES / self.block_size.element_product()).max(1);
        if self.is_tiled { self.block_size } else { self.block_size * UVec2::new(1, strips) }
    }

    /// Whether any one sample can be read without those round it.
    pub fn is_addressable(&self) -> bool {
        matches!(self.codec, Codec::Stored) && !self.is_tiled && self.words.are_whole_bytes()
    }

    /// All of one band.
    pub fn read<T: Pod + Send + Sync>(
        &self,
        file: &Bytes,
        band: &Band<T, impl Fn(u64) -> T + Sync>,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Vec<T>, MapFault> {
        let mut values = zeroed(sample_count(self.size)?)?;
        let (width, rows) = (self.size.x as usize, self.piece_size().y.min(self.size.y));
        let strips = values.par_chunks_mut(width * rows as usize);
        let tally = Tally::new(strips.len(), progress);
        strips.enumerate().try_for_each_init(
            || self.scratch(),
            |scratch, (row, strip)| {
                for column in 0..self.block_counts().x {
                    let left = (column * self.block_size.x) as usize;
                    let index = UVec2::new(column, row as u32);
                    self.decode(file, band, index, (&mut strip[left..], width), scratch)?;
                }
                tally.count();
                Ok::<_, MapFault>(())
            },
        )?;
        Ok(values)
    }

    /// One piece of a band, with the piece's full width to each row.
    pub fn read_piece<T: Pod>(
        &self,
        file: &Bytes,
        band: &Band<T, impl Fn(u64) -> T>,
        index: UVec2,
    ) -> Result<Vec<T>, MapFault> {
        let (width, rows) = self.piece_size().into();
        let mut values = zeroed(width as usize * rows.min(self.size.y - index.y * rows) as usize)?;
        self.decode(file, band, index, (&mut values, width as usize), &mut self.scratch())?;
        Ok(values)
    }

    /// The samples where some columns and rows cross, from a layout that is addressable.
    pub fn read_scattered<T: Pod>(
        &self,
        file: &Bytes,
        band: &Band<T, impl Fn(u64) -> T>,
        (columns, rows): (&[u32], &[u32]),
    ) -> Result<Vec<T>, MapFault> {
        let (first, pixel) = (columns[0], self.words.bytes_in(1) as usize);
        let mut span = vec![0; (columns[columns.len() - 1] - first + 1) as usize * pixel];
        let mut picked = vec![0; columns.len() * pixel];
        let mut values = vec![band.absent; columns.len() * rows.len()];
        for (&row, values) in rows.iter().zip(values.chunks_mut(columns.len())) {
            let (offset, length) = self.block(band.number, UVec2::new(0, row / self.block_size.y));
            if length == 0 {
                continue;
            }
            let within = u64::from(row % self.block_size.y) * self.row_bytes;
            file.read_at(offset + within + self.words.bytes_in(first), &mut span)?;
            if span.len() == picked.len() {
                std::mem::swap(&mut span, &mut picked);
            } else {
                for (bytes, &column) in picked.chunks_exact_mut(pixel).zip(columns) {
                    bytes.copy_from_slice(&span[(column - first) as usize * pixel..][..pixel]);
                }
            }
            self.words.unpack(&mut picked, band.number, values, &band.convert);
        }
        Ok(values)
    }

    fn scratch(&self) -> Scratch {
        let decompressor = Decompressor::new(self.codec.clone(), self.block_size);
        Scratch { decompressor, packed: Vec::new(), plain: Vec::new() }
    }

    /// Writes a piece to the start of rows that are `pitch` apart.
    fn decode<T: Pod>(
        &self,
        file: &Bytes,
        band: &Band<T, impl Fn(u64) -> T>,
        index: UVec2,
        (values, pitch): (&mut [T], usize),
        Scratch { decompressor, packed, plain }: &mut Scratch,
    ) -> Result<(), MapFault> {
        let strips = self.piece_size().y / self.block_size.y;
        let block_rows = index.y * strips..((index.y + 1) * strips).min(self.block_counts().y);
        let blocks = block_rows.map(|row| self.block(band.number, index.with_y(row)));
        // Strips that lie together are fetched together.
        let present = blocks.clone().filter(|&(_, length)| length > 0);
        let start = present.clone().map(|(offset, _)| offset).min().unwrap_or(0);
        let end = present.clone().map(|(offset, length)| offset + length).max().unwrap_or(0);
        let is_compact = end - start <= 2 * present.map(|(_, length)| length).sum::<u64>();
        if is_compact {
            file.read_at(start, room_in(packed, (end - start) as usize)?)?;
        }

        let width = self.block_size.x.min(self.size.x - index.x * self.block_size.x) as usize;
        let (row_bytes, rows_a_block) = (self.row_bytes as usize, self.block_size.y as usize);
        for ((offset, length), values) in blocks.zip(values.chunks_mut(pitch * rows_a_block)) {
            let needed = values.len().div_ceil(pitch) * row_bytes;
            let rows = values.chunks_mut(pitch).map(|row| &mut row[..width]);
            if length == 0 {
                rows.for_each(|row| row.fill(band.absent));
                continue;
            }
            if !is_compact {
                file.read_at(offset, room_in(packed, length as usize)?)?;
            }
            let skipped = if is_compact { (offset - start) as usize } else { 0 };
            let mut bytes = &mut packed[skipped..][..length as usize];
            if !matches!(self.codec, Codec::Stored) {
                let room = room_in(plain, row_bytes.saturating_mul(rows_a_block))?;
                let length = decompressor.decompress(bytes, room)?;
                bytes = &mut room[..length];
            }
            let used = self.words.bytes_in(self.block_size.x) as usize;
            let stored = bytes.get_mut(..needed).ok_or(MapFault::CutOff)?.chunks_mut(row_bytes);
            for (row, bytes) in rows.zip(stored) {
                self.words.unpack(&mut bytes[..used], band.number, row, &band.convert);
            }
        }
        Ok(())
    }
}

/// The first `length` bytes of a buffer that is used again and again.
fn room_in(buffer: &mut Vec<u8>, length: usize) -> Result<&mut [u8], MapFault> {
    if buffer.len() < length {
        *buffer = zeroed(length)?;
    }
    Ok(&mut buffer[..length])
}
