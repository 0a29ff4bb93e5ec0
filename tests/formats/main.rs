//! Reading maps: every format, what its numbers mean, tiles, voids and bad input.

mod ascii_grid;
mod bad_input;
mod coordinates;
mod downloads;
mod export;
mod fixtures;
mod gdal;
mod geotiff;
mod hydrology;
mod info;
mod marks;
mod overlays;
mod pictures;
mod sampling;
mod tiles;
mod voids;
mod xyz;

use std::fs;
use std::path::{Path, PathBuf};

use escarp::glam::{DVec2, I64Vec2};
use escarp::heights::{HeightSource, Heightmap, MapOptions, Region};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

/// The map, or the message that refuses it.
fn open(path: &Path, options: &MapOptions) -> Result<Heightmap, String> {
    let cache = tempfile::tempdir().unwrap();
    Heightmap::open(&[path], &MapOptions { cache: Some(cache.path().into()), ..options.clone() })
        .map_err(|error| error.to_string())
}

fn open_bytes(
    name: &str,
    bytes: impl AsRef<[u8]>,
    options: &MapOptions,
) -> Result<Heightmap, String> {
    open(&write(tempfile::tempdir().unwrap().path(), name, bytes), options)
}

fn whole(map: &Heightmap) -> Region {
    Region { level: 0, origin: I64Vec2::ZERO, size: map.size().unwrap() }
}

fn samples(map: &Heightmap) -> Vec<Option<f32>> {
    whole(map).cells().map(|cell| map.sample(cell.x as u32, cell.y as u32)).collect()
}

#[track_caller]
fn assert_refused(result: Result<Heightmap, String>, cause: &str) {
    let message = result.unwrap_err();
    assert!(message.contains(cause), "{message:?} doesn't say {cause:?}");
}

#[track_caller]
fn assert_cell_size(map: &Heightmap, x: f64, z: f64) {
    let error = map.cell_size() / DVec2::new(x, z) - 1.0;
    assert!(error.abs().max_element() < 2e-4, "{} is not {x}, {z}", map.cell_size());
}

#[test]
fn every_format_gives_the_same_map() {
    let folder = tempfile::tempdir().unwrap();
    for (path, options) in fixtures::every_format(folder.path()) {
        let map = open(&path, &options).unwrap();
        assert_eq!((map.size(), map.cell_size()), (Some(fixtures::SIZE), DVec2::ONE), "{path:?}");
        let expected = whole(&map)
            .cells()
            .map(|cell| f32::from(fixtures::height(cell.x as u32, cell.y as u32)));
        let expected: Vec<f32> = expected.collect();
        assert_eq!(map.heights(whole(&map)), expected, "{path:?}");
        assert_eq!(samples(&map), expected.into_iter().map(Some).collect::<Vec<_>>(), "{path:?}");
        let statistics = map.statistics();
        assert_eq!(
            (statistics.min, statistics.max, statistics.mean),
            (0.0, 24.0, 12.0),
            "{path:?}"
        );
        assert_eq!(map.files(), [path]);
    }
}
