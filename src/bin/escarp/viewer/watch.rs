//! Notices when a map's files are saved again, and when a folder gains or loses a tile.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, SystemTime};

use escarp::heights::Heightmap;

/// A change counts once the files have stayed the same for this long.
const INTERVAL: Duration = Duration::from_millis(300);

/// Each file of a map, with when it was written and how long it is, unless it is missing.
type Listing = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

pub struct Watch {
    changes: Receiver<()>,
    /// The thread that looks at the disk ends when this goes.
    _life: Arc<()>,
}

impl Watch {
    /// Call this before reading the map, so that a change during the reading is seen.
    pub fn new(paths: &[PathBuf]) -> Self {
        let (life, (sender, changes)) = (Arc::new(()), sync_channel(1));
        let (paths, is_wanted) = (paths.to_vec(), Arc::downgrade(&life));
        let mut announced = list(&paths);
        let mut last = announced.clone();
        thread::spawn(move || {
            while Weak::strong_count(&is_wanted) > 0 && !paths.is_empty() {
                thread::sleep(INTERVAL);
                let before = std::mem::replace(&mut last, list(&paths));
                if last == before && last != announced {
                    announced = before;
                    // If the channel is full, a change is waiting to be heard already.
                    let _ = sender.try_send(());
                }
            }
        });
        Self { changes, _life: life }
    }

    /// True once for each time that the files change and then stay steady.
    pub fn has_changed(&self) -> bool {
        self.changes.try_recv().is_ok()
    }
}

fn list(paths: &[PathBuf]) -> Listing {
    let stamped = |path: PathBuf| {
        let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len())));
        (path, stamp.ok())
    };
    Heightmap::list_files(paths).unwrap_or_default().into_iter().map(stamped).collect()
}
