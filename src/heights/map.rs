//! A map of any size, held or streamed as suits it.

use std::path::{Path, PathBuf};

use super::files::Source;
use super::{HeightSource, Heightmap, MapError, MapOptions, Smoothed, StreamedMap, Terrain};
use crate::geo::Georeference;

/// A map of no more samples than this is read whole in less time than a picture takes.
const MOST_HELD: u64 = 1 << 25;

/// A map from files, a URL or a pyramid of tiles.
#[derive(Debug)]
pub enum Map {
    /// It is small, or in a format that can only be read whole.
    Held(Box<Heightmap>),
    /// It is read as it is needed.
    Streamed(StreamedMap),
}

impl Map {
    /// Opens one file, tiles, folders and archives of them, a URL, PMTiles, or a template with `{z}`,
    /// `{x}` and `{y}`. It calls `progress` with the share that is done, from 0 to 1.
    pub fn open(
        paths: &[impl AsRef<Path>],
        options: &MapOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, MapError> {
        let source = Source::open(paths, options, progress)?;
        let is_small = source.size().as_u64vec2().element_product() <= MOST_HELD;
        if source.is_read() || is_small && !source.is_unbounded() {
            Ok(Self::Held(Box::new(Heightmap::read(source, options, progress)?)))
        } else {
            StreamedMap::start(source, options).map(Self::Streamed)
        }
    }

    /// Its heights.
    pub fn source(&self) -> &dyn HeightSource {
        match self {
            Self::Held(map) => &**map,
            Self::Streamed(map) => map,
        }
    }

    /// Its heights, with the first sample at the origin. With `smooths`, they are [`Smoothed`].
    /// The terrain knows where it lies, and is flat until it is [`curved`](Terrain::curved).
    pub fn into_terrain(self, smooths: bool) -> Terrain {
        let georeference = self.georeference().cloned();
        let exaggeration = match &self {
            Self::Held(map) => map.scaling.exaggeration,
            Self::Streamed(map) => map.exaggeration(),
        };
        let mut terrain = match (self, smooths) {
            (Self::Held(map), false) => Terrain::new(*map),
            (Self::Held(map), true) => Terrain::new(Smoothed(*map)),
            (Self::Streamed(map), false) => Terrain::new(map),
            (Self::Streamed(map), true) => Terrain::new(Smoothed(map)),
        };
        terrain.exaggeration = exaggeration;
        georeference.iter().fold(terrain, Terrain::located)
    }

    /// Where it lies, if its files say.
    pub fn georeference(&self) -> Option<&Georeference> {
        match self {
            Self::Held(map) => map.georeference(),
            Self::Streamed(map) => map.georeference(),
        }
    }

    /// What the files left open: each entry says what was assumed and which option changes it.
    pub fn assumed(&self) -> Vec<String> {
        match self {
            Self::Held(map) => map.assumed().to_vec(),
            Self::Streamed(map) => map.assumed(),
        }
    }

    /// Whom it says to credit, as plain text.
    pub fn credit(&self) -> Option<&str> {
        match self {
            Self::Held(map) => map.credit.as_deref(),
            Self::Streamed(map) => map.credit(),
        }
    }

    /// Its files on disk, with folders expanded.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Held(map) => map.files(),
            Self::Streamed(map) => map.files(),
        }
    }
}
