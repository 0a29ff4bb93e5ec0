//! Maps that are read as they are needed: from disk, from servers on loopback, and from pyramids.

#[path = "../formats/gdal.rs"]
mod gdal;
mod http;
mod local;
mod pyramids;
mod server;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use escarp::glam::{I64Vec2, UVec2};
use escarp::heights::{MapOptions, Region, StreamedMap};
use tempfile::TempDir;

/// A folder for maps, and another for the cache.
struct Site {
    maps: TempDir,
    cache: TempDir,
}

impl Site {
    fn new() -> Self {
        Self { maps: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.maps.path().join(name)
    }

    fn gdal(&self, command: &str) {
        gdal::gdal(self.maps.path(), command);
    }

    fn options(&self) -> MapOptions {
        MapOptions { cache: Some(self.cache.path().into()), ..MapOptions::default() }
    }

    fn open(&self, path: &Path) -> Result<StreamedMap, String> {
        StreamedMap::open(&[path], &self.options()).map_err(|error| error.to_string())
    }

    fn cached(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.cache.path().join("maps")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

fn region(level: u32, x: i64, y: i64, side: u32) -> Region {
    Region { level, origin: I64Vec2::new(x, y), size: UVec2::splat(side) }
}

fn hills(column: u32, row: u32) -> f32 {
    let (x, y) = (column as f32, row as f32);
    (900.0 + 300.0 * (x / 90.0).sin() * (y / 70.0).cos() + 0.1 * x + 9.0 * (x * y / 4000.0).sin())
        .round()
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came");
        std::thread::sleep(Duration::from_millis(5));
    }
}
