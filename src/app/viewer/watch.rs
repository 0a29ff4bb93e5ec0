//! Notices when a map's files are saved again.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// A change counts once the files have stayed the same for this long.
const INTERVAL: Duration = Duration::from_millis(300);

/// When a file was written and how long it is; `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

struct Watched {
    path: PathBuf,
    when_read: Stamp,
    when_polled: Stamp,
}

pub struct Watch {
    files: Vec<Watched>,
    polled: Instant,
}

impl Watch {
    /// Watches files, and all that is in folders. Call this before reading them, so that a change
    /// during the reading is seen.
    pub fn new(paths: &[PathBuf]) -> Self {
        let inside = paths.iter().flat_map(|path| path.read_dir().into_iter().flatten().flatten());
        let files = paths.iter().cloned().chain(inside.map(|entry| entry.path())).map(|path| {
            let now = stamp(&path);
            Watched { path, when_read: now, when_polled: now }
        });
        Self { files: files.collect(), polled: Instant::now() }
    }

    /// Forgets the files that turned out not to be part of the map.
    pub fn keep_only(&mut self, paths: &[PathBuf]) {
        self.files.retain(|file| paths.contains(&file.path));
    }

    /// True once for each time that the files change and then stay steady.
    pub fn has_changed(&mut self) -> bool {
        if self.polled.elapsed() < INTERVAL {
            return false;
        }
        self.polled = Instant::now();
        let mut is_steady = true;
        for file in &mut self.files {
            let now = stamp(&file.path);
            is_steady &= std::mem::replace(&mut file.when_polled, now) == now && now.is_some();
        }
        let is_new = is_steady && self.files.iter().any(|file| file.when_read != file.when_polled);
        if is_new {
            self.files.iter_mut().for_each(|file| file.when_read = file.when_polled);
        }
        is_new
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
