//! Files in zip archives and gzip streams.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::MapFault;
use super::input::{Bytes, DEFLATE_RATIO, Input, check_claim, position_after};
use super::location::{Kind, Location};
use super::store::Key;

/// Anything larger is unpacked into the cache folder, once.
const MOST_IN_MEMORY: u64 = 128 << 20;

pub(super) enum Packed {
    Zipped(Arc<Archive>, usize),
    Gzipped(Location),
}

pub(super) struct Archive {
    location: Location,
    zip: ZipArchive<Reopened>,
    /// Each file's name, number and length, by its name in lower case.
    files: HashMap<String, (PathBuf, usize, u64)>,
}

/// The files in an archive, in the order of their names; `None` if it is no archive.
pub fn contents(location: &Location) -> Result<Option<Vec<Location>>, MapFault> {
    Ok(match location.start(4)?[..] {
        [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6] => Some(unzip(location)?),
        // A headerless file can start so by chance.
        [0x1F, 0x8B, 8, ..32] if !location.extension().starts_with('r') => {
            Some(vec![gunzip(location)?])
        }
        _ => None,
    })
}

fn unzip(location: &Location) -> Result<Vec<Location>, MapFault> {
    let mut location = location.clone();
    if location.is_costly_to_open() {
        let (stamp, bytes) = (location.stamp, location.start(location.length as usize)?);
        location = Location { stamp, ..Location::in_memory(location.name, bytes, &location.store) };
    }
    let reader = Reopened { location: location.clone(), position: 0, open: None };
    let mut zip = ZipArchive::new(reader).map_err(fault)?;
    let mut files = HashMap::new();
    for number in 0..zip.len() {
        let entry = zip.by_index_raw(number).map_err(fault)?;
        check_claim(entry.size(), location.length, DEFLATE_RATIO)?;
        // The name is only shown and compared: nothing is ever written by it.
        let inner = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let name = location.name.join(inner.trim_start_matches('/'));
        if entry.is_file() {
            files.insert(folded(&name), (name, number, entry.size()));
        }
    }
    let archive = Arc::new(Archive { location, zip: zip.clone(), files });
    let mut all: Vec<_> = archive.files.values().map(|file| archive.location_of(file)).collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

fn gunzip(location: &Location) -> Result<Location, MapFault> {
    let mut trailer = [0; 4];
    location.open_whole()?.read_at(location.length.saturating_sub(4), &mut trailer)?;
    let has_suffix = matches!(location.extension().as_str(), "gz" | "gzip");
    Ok(Location {
        name: if has_suffix { location.name.with_extension("") } else { location.name.clone() },
        // Only a hint: it wraps at 4 GiB, and counts only the last of several streams.
        length: u32::from_le_bytes(trailer).into(),
        stamp: Key::of((location.stamp, "gzip")),
        store: location.store.clone(),
        kind: Kind::Packed(Arc::new(Packed::Gzipped(location.clone()))),
    })
}

fn folded(name: &Path) -> String {
    name.to_string_lossy().to_lowercase()
}

fn fault(error: ZipError) -> MapFault {
    match error {
        ZipError::Io(error) => error.into(),
        ZipError::InvalidArchive(_) => MapFault::damaged(error),
        other => MapFault::NeedsOption(format!("{other}; unzip it and open the map inside")),
    }
}

impl Archive {
    fn location_of(self: &Arc<Self>, (name, number, length): &(PathBuf, usize, u64)) -> Location {
        Location {
            name: name.clone(),
            length: *length,
            stamp: Key::of((self.location.stamp, number)),
            store: self.location.store.clone(),
            kind: Kind::Packed(Arc::new(Packed::Zipped(self.clone(), *number))),
        }
    }
}

impl Packed {
    pub fn fits_memory(&self, file: &Location) -> bool {
        // A larger stream's length may have wrapped.
        let is_sure = !matches!(self, Self::Gzipped(outer) if outer.length > MOST_IN_MEMORY / 2);
        file.length <= MOST_IN_MEMORY && is_sure
    }

    pub fn read<T>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> Result<T, MapFault>,
    ) -> Result<T, MapFault> {
        match self {
            Self::Zipped(archive, number) => {
                read(&mut archive.zip.clone().by_index(*number).map_err(fault)?)
            }
            Self::Gzipped(outer) => {
                read(&mut MultiGzDecoder::new(Input::new(outer.open_whole()?, &|_| {})?))
            }
        }
    }

    pub fn unpack(&self, file: &Location) -> Result<Bytes, MapFault> {
        let broken = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidInput => MapFault::damaged(error),
            _ => error.into(),
        };
        if self.fits_memory(file) {
            let mut bytes = Vec::with_capacity(file.length as usize + 1);
            let most = MOST_IN_MEMORY + 1;
            self.read(|packed| packed.take(most).read_to_end(&mut bytes).map_err(broken))?;
            if (bytes.len() as u64) < most {
                return Ok(Bytes::Memory(Arc::new(bytes)));
            }
        }
        let unpacked = file.store.file(file.stamp, |draft| {
            self.read(|packed| io::copy(packed, draft).map(drop).map_err(broken))
        });
        unpacked.map(Bytes::of_file)
    }

    pub fn neighbour(&self, name: &Path) -> Option<Location> {
        match self {
            Self::Zipped(archive, _) => {
                Some(archive.location_of(archive.files.get(&folded(name))?))
            }
            Self::Gzipped(outer) => (outer.neighbour(name))
                .or_else(|| gunzip(&outer.neighbour(&name.with_added_extension("gz"))?).ok()),
        }
    }

    /// The name by which GDAL opens it.
    pub fn gdal_path(&self, file: &Location) -> Option<String> {
        Some(match self {
            Self::Zipped(archive, _) => {
                let inner = file.name.strip_prefix(&archive.location.name).ok()?.to_str()?;
                format!(
                    "/vsizip/{{{}}}/{inner}",
                    super::gdal::path_of(&archive.location)?.to_str()?
                )
            }
            Self::Gzipped(outer) => format!("/vsigzip/{}", super::gdal::path_of(outer)?.to_str()?),
        })
    }
}

/// A reader whose clones open the file again, so that an archive that isn't in use holds no handle.
struct Reopened {
    location: Location,
    position: u64,
    open: Option<BufReader<Input<'static>>>,
}

impl Clone for Reopened {
    fn clone(&self) -> Self {
        Self { location: self.location.clone(), position: self.position, open: None }
    }
}

impl Read for Reopened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let reader = match &mut self.open {
            Some(reader) => reader,
            closed => {
                let input = self.location.open_whole().and_then(|it| Input::new(it, &|_| {}));
                closed.insert(BufReader::new(input.map_err(io::Error::other)?))
            }
        };
        let at = reader.stream_position()?;
        reader.seek_relative(self.position.wrapping_sub(at) as i64)?;
        let count = reader.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reopened {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.location.length)?;
        Ok(self.position)
    }
}
