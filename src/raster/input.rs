//! An open file, wherever its bytes are.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MapFault;
use super::remote::RemoteFile;

/// The most bytes that one byte of a Deflate stream can stand for.
pub const DEFLATE_RATIO: u64 = 1032;
/// Short reads keep the progress moving when a whole file is asked for at once.
const LONGEST_READ: u64 = 1 << 22;

/// Any number of threads may read it, each at its own offset.
#[derive(Clone)]
pub enum Bytes {
    File(Arc<File>),
    Memory(Arc<Vec<u8>>),
    Remote(Arc<RemoteFile>),
}

impl Bytes {
    pub fn of_file(file: File) -> Self {
        Self::File(Arc::new(file))
    }

    pub fn length(&self) -> Result<u64, MapFault> {
        Ok(match self {
            Self::File(file) => file.metadata()?.len(),
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Remote(file) => file.length(),
        })
    }

    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), MapFault> {
        match self {
            Self::File(file) => Ok(read_exact_at(file, offset, buffer)?),
            Self::Memory(bytes) => {
                Ok(bytes.get(offset as usize..).unwrap_or_default().read_exact(buffer)?)
            }
            Self::Remote(file) => file.read_at(offset, buffer),
        }
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => (offset, buffer) = (offset + count as u64, &mut buffer[count..]),
        }
    }
    Ok(())
}

/// Reads in order, and reports how much has been read.
#[derive(Clone)]
pub struct Input<'a> {
    pub length: u64,
    bytes: Bytes,
    position: u64,
    bytes_read: u64,
    progress: &'a (dyn Fn(f32) + Sync),
}

impl<'a> Input<'a> {
    pub fn new(bytes: Bytes, progress: &'a (dyn Fn(f32) + Sync)) -> Result<Self, MapFault> {
        Ok(Self { length: bytes.length()?, bytes, position: 0, bytes_read: 0, progress })
    }

    pub fn buffered(self) -> BufReader<Self> {
        BufReader::with_capacity(1 << 16, self)
    }
}

/// UTF-8, from whatever a byte order mark says the text is in.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Refuses a header that claims more than `stored` bytes could expand to, at the codec's best ratio.
pub fn check_claim(claimed: u64, stored: u64, best_ratio: u64) -> Result<(), MapFault> {
    if claimed > stored.saturating_mul(best_ratio) { Err(MapFault::CutOff) } else { Ok(()) }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.length.saturating_sub(self.position).min(LONGEST_READ);
        let wanted = buffer.len().min(left as usize);
        let buffer = &mut buffer[..wanted];
        let count = match &self.bytes {
            _ if wanted == 0 => Ok(0),
            Bytes::Remote(file) => file.read_from_chunk(self.position, buffer),
            local => local.read_at(self.position, buffer).map(|()| wanted),
        };
        let count = count.map_err(io::Error::other)?;
        self.position += count as u64;
        self.bytes_read += count as u64;
        (self.progress)((self.bytes_read as f32 / self.length as f32).min(1.0));
        Ok(count)
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.length)?;
        Ok(self.position)
    }
}

pub(super) fn position_after(to: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    match to {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::Current(step) => position.checked_add_signed(step),
        SeekFrom::End(step) => length.checked_add_signed(step),
    }
    .ok_or(io::ErrorKind::UnexpectedEof.into())
}
