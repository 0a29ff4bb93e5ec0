//! An open file that reports how much of it has been read.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use super::MapFault;

/// The most bytes that one byte of a Deflate stream can stand for.
pub(super) const DEFLATE_RATIO: u64 = 1032;

pub(super) struct Input<'a> {
    pub path: &'a Path,
    pub length: u64,
    file: File,
    bytes_read: u64,
    progress: &'a (dyn Fn(f32) + Sync),
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path, progress: &'a (dyn Fn(f32) + Sync)) -> Result<Self, MapFault> {
        // Opening a pipe would wait for a writer, and the readers need to seek.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(
                io::Error::other("it is a pipe or a device; save the map to a file first").into()
            );
        }
        if metadata.len() == 0 {
            return Err(MapFault::Empty);
        }
        Ok(Self { path, length: metadata.len(), file: File::open(path)?, bytes_read: 0, progress })
    }

    /// The extension in lower case, or an empty string.
    pub fn extension(&self) -> String {
        extension(self.path)
    }

    pub fn buffered(self) -> BufReader<Self> {
        BufReader::with_capacity(1 << 16, self)
    }
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Refuses a header that claims more than `stored` bytes could expand to, at the codec's best ratio.
pub(super) fn check_claim(claimed: u64, stored: u64, best_ratio: u64) -> Result<(), MapFault> {
    if claimed > stored.saturating_mul(best_ratio) { Err(MapFault::CutOff) } else { Ok(()) }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Short reads keep the progress moving when a whole file is asked for at once.
        let most = buffer.len().min(1 << 22);
        let count = self.file.read(&mut buffer[..most])?;
        self.bytes_read += count as u64;
        (self.progress)((self.bytes_read as f32 / self.length as f32).min(1.0));
        Ok(count)
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
