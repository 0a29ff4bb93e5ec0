//! The cache folder: what was fetched, unpacked, converted or built.
//!
//! Each entry is one file, named by a hash of all that it was made from. It is written under another
//! name and then renamed, so other processes see it whole or not at all, and any may vanish at any time.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::MapFault;
use super::memo::Memo;
use super::threads::lock;

/// Changing what an entry holds needs a new number here.
const VERSION: u32 = 1;
const ENTRY: &str = ".escarp";
const DRAFT: &str = ".escarp-draft";
/// After this long, an entry is no longer in use, and a draft was left by a process that was killed.
const IDLE: Duration = Duration::from_secs(600);
/// The folder is measured each time that this share of its limit has been written, and is cut to
/// leave room for as much again.
const SLACK_SHARE: f64 = 1.0 / 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(pub u128);

impl Key {
    pub fn of(parts: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (VERSION, parts).hash(&mut hasher);
        Self(hasher.digest128())
    }
}

pub struct Store {
    folder: PathBuf,
    limit: u64,
    /// Bytes that may be written before the folder is measured again.
    allowance: Mutex<u64>,
    making: Memo<Key, Mutex<()>>,
}

impl Store {
    /// Nothing is made on disk until there is something to keep.
    pub fn new(cache: Option<&Path>, limit: u64) -> Self {
        let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("escarp");
        let folder = cache.map_or_else(usual, Path::to_owned).join("maps");
        Self { folder, limit, allowance: Mutex::new(0), making: Memo::new(1 << 20, |_| 0) }
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:032x}{ENTRY}", key.0))
    }

    pub fn has(&self, key: Key) -> bool {
        self.path(key).is_file()
    }

    /// Opens an entry, and marks it as used.
    pub fn open(&self, key: Key) -> Option<File> {
        let file = File::open(self.path(key)).ok()?;
        let touched = File::options().write(true).open(self.path(key));
        // A folder that is only readable still serves.
        drop(touched.and_then(|file| file.set_modified(SystemTime::now())));
        Some(file)
    }

    /// What was [`put`](Self::put), unless it is gone or damaged.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(key)?.read_to_end(&mut bytes).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(size_of::<u64>())?);
        (checksum == xxh3_64(&bytes).to_le_bytes()).then_some(bytes)
    }

    /// Keeps what can be made again. If the folder can't take it, it will be.
    pub fn put(&self, key: Key, bytes: &[u8]) {
        let write = || {
            let mut draft = self.draft()?;
            draft.write_all(bytes)?;
            draft.write_all(&xxh3_64(bytes).to_le_bytes())?;
            self.keep(key, draft)
        };
        if bytes.len() as u64 <= self.limit {
            drop(write());
        }
    }

    /// Opens a file that reading can't do without, which `make` writes if it isn't there. One that is
    /// over the limit is kept too, for as long as it is in use.
    pub fn file(
        &self,
        key: Key,
        make: impl FnOnce(&mut NamedTempFile) -> Result<(), MapFault>,
    ) -> Result<File, MapFault> {
        let turn = self.making.get(key, || Ok::<_, MapFault>(Mutex::new(())))?;
        let _turn = lock(&turn);
        if let Some(file) = self.open(key) {
            return Ok(file);
        }
        let mut draft = self.draft().map_err(|error| self.fault(error))?;
        make(&mut draft).map_err(|fault| match fault {
            MapFault::Io(error) if error.kind() == io::ErrorKind::StorageFull => self.fault(error),
            other => other,
        })?;
        let finish = || {
            let file = File::options().read(true).write(true).open(draft.path())?;
            // It has no checksum, so a power cut mustn't leave it half written.
            file.sync_data()?;
            self.keep(key, draft).map(|()| file)
        };
        finish().map_err(|error| self.fault(error))
    }

    fn fault(&self, error: io::Error) -> MapFault {
        MapFault::Cache(self.folder.clone(), error)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        fs::create_dir_all(&self.folder)?;
        tempfile::Builder::new().prefix("").suffix(DRAFT).tempfile_in(&self.folder)
    }

    fn keep(&self, key: Key, draft: NamedTempFile) -> io::Result<()> {
        let length = draft.path().metadata()?.len();
        let slack = (self.limit as f64 * SLACK_SHARE) as u64;
        let mut allowance = lock(&self.allowance);
        match allowance.checked_sub(length) {
            Some(left) => *allowance = left,
            None => {
                self.trim((self.limit - slack).saturating_sub(length))?;
                *allowance = slack;
            }
        }
        draft.persist(self.path(key))?;
        Ok(())
    }

    /// Removes the entries that were used longest ago. It touches no file that isn't named as ours are.
    fn trim(&self, room: u64) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let (name, Ok(file)) = (entry.file_name(), entry.metadata()) else { continue };
            let (name, used) = (name.to_string_lossy(), file.modified()?);
            let is_idle = used.elapsed().is_ok_and(|age| age > IDLE);
            // One that can never fit would be made again and again by whoever is reading it.
            if name.ends_with(ENTRY) && (file.len() <= self.limit || is_idle) {
                entries.push((used, file.len(), entry.path()));
            } else if name.ends_with(DRAFT) && is_idle {
                drop(fs::remove_file(entry.path()));
            }
        }
        entries.sort_unstable_by(|a, b| b.cmp(a));
        let mut total = 0;
        for (_, length, path) in entries {
            total += length;
            if total > room {
                // Another process may have been quicker.
                drop(fs::remove_file(path));
            }
        }
        Ok(())
    }
}
