//! Reading maps from files.
//!
//! [`listing`] finds the files that some paths stand for. A module for each format opens one, as a
//! [`Raster`] in memory or as [`blocks`] that are read when they are wanted. Several are [`joined`].

mod ascii_grid;
mod blocks;
mod colour;
mod companions;
mod esri_binary;
mod exr;
mod format;
mod geotiff;
mod header;
mod hgt;
mod joined;
mod listing;
mod numbered;
mod options;
mod picture;
mod png;
mod pyramid;
mod raster;
mod raw;
mod tile;
mod values;
mod xyz;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;

use self::format::Opened;
pub(super) use self::header::{Header, Scaling};
pub(super) use self::joined::{Findings, Joined};
pub(crate) use self::listing::maps_in;
pub(super) use self::listing::on_disk;
pub use self::options::{Encoding, MapOptions, RawType};
use self::raster::Raster;
use crate::raster::location::Location;
use crate::raster::store::Store;
use crate::raster::tiles::is_pyramid;
pub use crate::raster::{MapError, MapFault};

type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// A map of which no more has been read than it took to know its size.
pub(super) struct Source {
    /// Those on disk, with folders expanded.
    pub files: Vec<PathBuf>,
    content: Content,
}

enum Content {
    One(Location, Box<Opened>),
    Joined(Box<Joined>),
}

impl Source {
    pub fn open(
        paths: &[impl AsRef<Path>],
        options: &MapOptions,
        progress: Progress,
    ) -> Result<Self, MapError> {
        options.check()?;
        let store = Arc::new(Store::new(options.cache.as_deref(), options.cache_limit));
        let files = on_disk(paths)?;
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        if let Some(&path) = paths.iter().find(|path| is_pyramid(path)) {
            let alone =
                MapFault::NeedsOption("a pyramid of tiles is a whole map; open it alone".into());
            let joined = if paths.len() > 1 {
                Err(alone.in_file(path))
            } else {
                pyramid::open(path, options, &store)
            };
            return Ok(Self { files, content: Content::Joined(Box::new(joined?)) });
        }
        let content = match &listing::maps_in(&paths, &store)?[..] {
            [file] => {
                let opened = format::open(file, options, progress);
                Content::One(file.clone(), Box::new(opened.map_err(|it| it.in_file(&file.name))?))
            }
            tiles => Content::Joined(Box::new(Joined::of_tiles(tiles, options, progress)?)),
        };
        Ok(Self { files, content })
    }

    pub fn size(&self) -> UVec2 {
        match &self.content {
            Content::One(_, opened) => opened.header().size,
            Content::Joined(joined) => joined.header.size,
        }
    }

    /// Whether all of it has had to be read already.
    pub fn is_read(&self) -> bool {
        matches!(&self.content, Content::One(_, opened) if matches!(**opened, Opened::Whole(_)))
    }

    /// Whether it is on a server, or is a pyramid, which may cover the world however little it holds.
    pub fn is_unbounded(&self) -> bool {
        match &self.content {
            Content::One(file, _) => file.is_remote(),
            Content::Joined(joined) => joined.is_remote || joined.is_pyramid,
        }
    }

    /// Names the file in a fault, if there is only one.
    pub fn blame(&self) -> impl Fn(MapFault) -> MapError + use<> {
        let name = match &self.content {
            Content::One(file, _) => Some(file.name.clone()),
            Content::Joined(_) => None,
        };
        move |fault| match &name {
            Some(name) => fault.in_file(name),
            None => fault.into(),
        }
    }

    /// All of its samples, north up.
    pub fn read(self, progress: Progress) -> Result<Raster, MapError> {
        match self.content {
            Content::One(file, opened) => {
                opened.read(progress).map(Raster::north_up).map_err(|it| it.in_file(&file.name))
            }
            Content::Joined(joined) => joined.read(progress),
        }
    }

    pub fn into_joined(self, options: &MapOptions) -> Result<Joined, MapError> {
        match self.content {
            Content::One(file, opened) => Joined::of_one(&file, *opened, options),
            Content::Joined(joined) => Ok(*joined),
        }
    }
}
