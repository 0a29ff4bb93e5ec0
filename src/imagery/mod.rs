//! Photos and scanned maps, laid on a map in their true place.

mod files;
mod held;
mod layer;
pub(crate) mod tiles;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{UVec2, Vec4};
use image::RgbaImage;

use self::files::{Picture, Shared};
use self::held::Held;
use crate::geo::Georeference;
use crate::heights::{MapError, MapFault, MapOptions, maps_in};
use crate::raster::arrange::{Placed, arrange};
use crate::raster::location::Location;
use crate::raster::overviews::Overviews;
use crate::raster::store::{Key, Store};
use crate::raster::threads::{cores, try_map};
use crate::raster::tiles::{Pyramid, Tiles, is_pyramid};
use crate::raster::{Dataset, without_secrets};

/// One source of colours: a picture, tiles, a folder or an archive of them, a URL, or a pyramid. It is
/// read as it is needed, and clones share it. [`RenderOptions::imagery`](crate::render::RenderOptions::imagery)
/// lays it on a terrain.
#[derive(Clone)]
pub struct Imagery(Arc<Source>);

struct Source {
    name: PathBuf,
    overviews: Overviews<Vec4>,
    is_placed: bool,
    is_remote: bool,
    /// Whether it is known to have no transparent pixel.
    is_opaque: bool,
    /// Whether its coarse levels are at hand, as means of its pixels.
    has_overviews: bool,
    credit: Option<String>,
}

impl Source {
    fn new(
        name: &Path,
        parts: Vec<Placed<Vec4>>,
        stamp: Key,
        store: Arc<Store>,
    ) -> Result<Self, MapError> {
        Ok(Self {
            name: without_secrets(name),
            overviews: Overviews::new(arrange(parts)?.0, Key::of(("imagery", stamp)), store),
            is_placed: true,
            is_remote: false,
            is_opaque: false,
            has_overviews: true,
            credit: None,
        })
    }
}

/// One pixel is too few for a grid, and the last repeats.
fn unplaced(size: UVec2) -> Georeference {
    Georeference::placeless(size.max(UVec2::splat(2)))
}

impl Imagery {
    /// Of the options, it uses the cache and the place.
    pub fn open(path: &Path, options: &MapOptions) -> Result<Self, MapError> {
        let store = Arc::new(Store::new(options.cache.as_deref(), options.cache_limit));
        let source = match is_pyramid(path) {
            true => open_pyramid(path, options, store),
            false => open_files(path, &maps_in(&[path], &store)?, store),
        };
        source.map(|source| Self(Arc::new(source)))
    }

    /// A picture that covers the whole map. Each sample is the centre of one pixel of a picture that has
    /// the map's size.
    pub fn from_picture(picture: RgbaImage) -> Result<Self, MapError> {
        let held = Held::new(picture);
        if held.size().min_element() == 0 {
            return Err(MapFault::TooSmall(held.size()).into());
        }
        let (name, is_opaque) = (Path::new("the drape"), held.is_opaque);
        let part =
            Placed { name: name.into(), georeference: unplaced(held.size()), data: Arc::new(held) };
        // It is quick to read at any level, so nothing of it is stored.
        let source = Source::new(name, vec![part], Key(0), Arc::new(Store::new(None, 0)))?;
        Ok(Self(Arc::new(Source { is_placed: false, is_opaque, ..source })))
    }

    /// Where it lies, if it says.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.0.is_placed.then_some(&self.0.overviews.mosaic.grid)
    }

    /// Whom it says to credit, as plain text.
    pub fn credit(&self) -> Option<&str> {
        self.0.credit.as_deref()
    }

    /// A checksum of a few of its pixels, to tell it from other imagery.
    pub fn fingerprint(&self) -> Result<u32, MapError> {
        let (mosaic, mut hasher) = (&self.0.overviews.mosaic, crc32fast::Hasher::new());
        for window in mosaic.specimens(3, 32) {
            hasher.update(bytemuck::cast_slice(&mosaic.read(window)?));
        }
        Ok(hasher.finalize())
    }

    /// Whether it is sure to hide all of the ground.
    pub(crate) fn covers_all(&self) -> bool {
        self.0.is_opaque && !self.0.is_placed
    }
}

fn open_pyramid(path: &Path, options: &MapOptions, store: Arc<Store>) -> Result<Source, MapError> {
    let blame = |fault: MapFault| fault.in_file(path);
    let pyramid = Pyramid::open(path, None, options.at, &store).map_err(blame)?;
    let (credit, stamp, is_remote) = (pyramid.credit(), pyramid.stamp, pyramid.is_remote);
    let decode = |file| {
        let picture = files::decode(file)?;
        Ok((
            picture.dimensions().into(),
            picture.pixels().map(|it| files::colour_of(it.0)).collect(),
        ))
    };
    let tiles = Tiles::new(pyramid, Box::new(decode)).map_err(blame)?;
    let (name, georeference) = (without_secrets(path), tiles.georeference.clone());
    let part = Placed { name, georeference, data: Arc::new(tiles) };
    Ok(Source { credit, is_remote, ..Source::new(path, vec![part], stamp, store)? })
}

fn open_files(path: &Path, files: &[Location], store: Arc<Store>) -> Result<Source, MapError> {
    let shared = Shared::new();
    let pictures = try_map(files, cores(), |file| {
        Picture::open(file, &shared).map_err(|it| it.in_file(&file.name))
    })?;
    let is_alone = files.len() == 1;
    let held = if is_alone { pictures[0].held().map_err(|it| it.in_file(path))? } else { None };
    let is_opaque = held.as_ref().map_or(pictures[0].is_sure_to_be_opaque(), |held| held.is_opaque);
    let has_overviews = held.is_some() || is_alone && pictures[0].has_overviews();
    let is_placed = pictures[0].georeference.is_some();
    let parts = pictures.into_iter().zip(files).map(|(picture, file)| {
        let georeference =
            picture.georeference.clone().or(is_alone.then(|| unplaced(picture.size)));
        let georeference = georeference.ok_or_else(|| MapFault::NotATile.in_file(&file.name))?;
        let data: Arc<dyn Dataset<Vec4>> = match held.clone() {
            Some(held) => held,
            None => Arc::new(picture),
        };
        Ok(Placed { name: file.name.clone(), data, georeference })
    });
    let parts: Vec<_> = parts.collect::<Result<_, MapError>>()?;
    // A world file can move a picture without changing it.
    let places = parts.iter().map(|part| format!("{:?}", part.georeference));
    let stamp = Key::of(Vec::from_iter(files.iter().map(|file| file.stamp).zip(places)));
    let is_remote = files.iter().any(Location::is_remote);
    Ok(Source {
        is_placed,
        is_remote,
        is_opaque,
        has_overviews,
        ..Source::new(path, parts, stamp, store)?
    })
}

impl fmt::Debug for Imagery {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Imagery").field("name", &self.0.name).finish_non_exhaustive()
    }
}
