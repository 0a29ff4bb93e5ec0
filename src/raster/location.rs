//! Where a file is. A location holds nothing open, so there can be any number of them.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive::Packed;
use super::gdal::Conversion;
use super::input::{Bytes, Input, decoded};
use super::remote::RemoteFile;
use super::store::{Key, Store};
use super::{MapFault, is_url, without_secrets};

/// No sidecar that is worth reading is longer.
const LONGEST_TEXT: u64 = 16 << 20;

#[derive(Clone)]
pub struct Location {
    /// As messages show it. A file in an archive is named as if that were a folder.
    pub name: PathBuf,
    pub length: u64,
    /// Differs if the bytes may.
    pub stamp: Key,
    pub store: Arc<Store>,
    pub(super) kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    /// With what its length and its time of writing were.
    File(Key),
    Memory(Arc<Vec<u8>>),
    Remote(Arc<RemoteFile>),
    Packed(Arc<Packed>),
    Converted(Arc<Conversion>),
}

impl Location {
    /// A path on disk, or a URL.
    pub fn new(path: &Path, store: &Arc<Store>) -> Result<Self, MapFault> {
        let (name, store) = (without_secrets(path), store.clone());
        if is_url(path) {
            let file = RemoteFile::open(&path.to_string_lossy(), &store)?;
            let (length, stamp) = (file.length(), file.stamp());
            return Ok(Self { name, length, stamp, store, kind: Kind::Remote(Arc::new(file)) });
        }
        // Opening a pipe would wait for a writer, and the readers need to seek.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            let remedy = "it is a pipe or a device; save the map to a file first";
            return Err(io::Error::other(remedy).into());
        }
        let state = state_of(&metadata);
        let stamp = Key::of((std::path::absolute(path)?, state, last_change(&metadata)));
        Ok(Self { name, length: metadata.len(), stamp, store, kind: Kind::File(state) })
    }

    pub fn in_memory(name: PathBuf, bytes: Vec<u8>, store: &Arc<Store>) -> Self {
        let (length, stamp, store) = (bytes.len() as u64, Key::of(&bytes), store.clone());
        Self { name, length, stamp, store, kind: Kind::Memory(Arc::new(bytes)) }
    }

    /// In lower case, or an empty string.
    pub fn extension(&self) -> String {
        extension(&self.name)
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.kind, Kind::Remote(_))
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.kind, Kind::Packed(_))
    }

    /// Whether it is being read from the cache, because its server can't be reached.
    pub fn is_offline(&self) -> bool {
        matches!(&self.kind, Kind::Remote(file) if file.is_offline)
    }

    /// Whether it was written well before another, as a sidecar that has been left behind is.
    pub fn is_older_than(&self, other: &Self) -> bool {
        let written = |it: &Self| it.name.metadata().and_then(|file| file.modified()).ok();
        let age = || written(other)?.duration_since(written(self)?).ok();
        age().is_some_and(|age| age.as_secs() > 2)
    }

    /// Whether each [`open`](Self::open) unpacks all of it again.
    pub fn is_costly_to_open(&self) -> bool {
        matches!(&self.kind, Kind::Packed(packed) if packed.fits_memory(self))
    }

    pub fn open(&self) -> Result<Bytes, MapFault> {
        match &self.kind {
            Kind::File(state) => {
                let file = File::open(&self.name)?;
                let is_same = state_of(&file.metadata()?) == *state;
                if is_same { Ok(Bytes::of_file(file)) } else { Err(MapFault::Changed) }
            }
            Kind::Memory(bytes) => Ok(Bytes::Memory(bytes.clone())),
            Kind::Remote(file) if file.has_ranges() => Ok(Bytes::Remote(file.clone())),
            Kind::Remote(file) => file.download().map(Bytes::of_file),
            Kind::Packed(packed) => packed.unpack(self),
            Kind::Converted(conversion) => {
                conversion.file(&self.store, &|_| {}).map(Bytes::of_file)
            }
        }
    }

    /// For reading all of it, which from a server is best done in one request.
    pub fn open_whole(&self) -> Result<Bytes, MapFault> {
        match &self.kind {
            Kind::Remote(file) => file.download().map(Bytes::of_file),
            _ => self.open(),
        }
    }

    /// Reads from its start, and unpacks no more than is read.
    pub fn read<T>(
        &self,
        read: impl FnOnce(&mut dyn Read) -> Result<T, MapFault>,
    ) -> Result<T, MapFault> {
        match &self.kind {
            Kind::Packed(packed) => packed.read(read),
            _ => read(&mut Input::new(self.open()?, &|_| {})?),
        }
    }

    /// Its first bytes.
    pub fn start(&self, count: usize) -> Result<Vec<u8>, MapFault> {
        let mut start = Vec::with_capacity(count);
        self.read(|bytes| Ok(bytes.take(count as u64).read_to_end(&mut start)?))?;
        Ok(start)
    }

    /// All of a short text. Bytes that aren't UTF-8, as in an old description, are replaced.
    pub fn text(&self) -> Result<String, MapFault> {
        let mut text = Vec::new();
        self.read(|bytes| Ok(decoded(bytes.take(LONGEST_TEXT)).read_to_end(&mut text)?))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// The file beside it with this extension in place of its own, or else after it. Nothing is
    /// beside a URL: only one that was given is ever fetched.
    pub fn beside(&self, extension: &str) -> Option<Self> {
        let replaced = self.name.with_extension(extension);
        // Those of GDAL's own that go after the extension are never in its place.
        let is_added_only = matches!(extension, "aux.xml" | "ovr" | "msk");
        let mut names = [replaced, self.name.with_added_extension(extension)].into_iter();
        names.by_ref().skip(is_added_only.into()).find_map(|name| self.neighbour(&name))
    }

    pub(super) fn neighbour(&self, name: &Path) -> Option<Self> {
        match &self.kind {
            Kind::File(_) => {
                let capitals = name.with_extension(extension(name).to_ascii_uppercase());
                [name, &capitals].into_iter().find_map(|name| Self::new(name, &self.store).ok())
            }
            Kind::Packed(packed) => packed.neighbour(name),
            Kind::Memory(_) | Kind::Remote(_) | Kind::Converted(_) => None,
        }
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn state_of(metadata: &Metadata) -> Key {
    Key::of((metadata.len(), metadata.modified().ok()))
}

/// Copying and unpacking tools set a file's time of writing back, but can't set this one.
fn last_change(metadata: &Metadata) -> impl std::hash::Hash {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    metadata.created().ok()
}
