//! Pyramids of square tiles on Web Mercator: `{z}/{x}/{y}` templates and PMTiles, on disk or by URL.

mod pmtiles;
mod served;
mod template;

use std::f64::consts::PI;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::location::{Location, extension};
use super::memo::Memo;
use super::store::{Key, Store};
use super::{
    Dataset, Level, MAX_SIDE, MapError, MapFault, Pixel, is_url, pick_from_blocks, squares,
    without_secrets,
};
use crate::geo::{Crs, Georeference, LatLon};

/// Web Mercator's square, in its metres.
const WORLD_WIDTH: f64 = 2.0 * PI * 6_378_137.0;
const MEMORY: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    pub zoom: u32,
    /// From the north-west.
    pub index: UVec2,
}

trait TileSource: Send + Sync {
    /// The tile's file; `None` if there is no such tile.
    fn get(&self, tile: TileId) -> Result<Option<Vec<u8>>, MapFault>;
}

pub struct Pyramid {
    pub name: PathBuf,
    pub is_remote: bool,
    /// Whether it is being read from the cache, because its server can't be reached.
    pub is_offline: bool,
    /// Differs if the tiles may.
    pub stamp: Key,
    /// One tile's file, to learn the format from.
    pub specimen: Vec<u8>,
    /// What a PMTiles file says of itself.
    pub metadata: serde_json::Value,
    source: Box<dyn TileSource>,
    zooms: RangeInclusive<u32>,
    /// The north-west and the south-east corner of what it covers, from 0 to 1 across the world.
    corners: [DVec2; 2],
}

pub fn is_template(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.contains("{z}") && text.contains("{x}") && (text.contains("{y}") || text.contains("{-y}"))
}

pub fn is_pyramid(path: &Path) -> bool {
    is_template(path) || extension(&without_secrets(path)) == "pmtiles"
}

/// From 0 to 1 across the world, from its north-west corner.
fn on_world(place: LatLon) -> DVec2 {
    let north = place.latitude.to_radians().tan().asinh() / (2.0 * PI);
    DVec2::new(0.5 + place.longitude / 360.0, 0.5 - north).clamp(DVec2::ZERO, DVec2::ONE)
}

impl Pyramid {
    /// A template is searched for its levels, at `near` too.
    pub fn open(
        path: &Path,
        max_zoom: Option<u32>,
        near: Option<LatLon>,
        store: &Arc<Store>,
    ) -> Result<Self, MapFault> {
        let mut pyramid = if is_template(path) {
            template::open(&path.to_string_lossy(), max_zoom, near, store)?
        } else {
            pmtiles::open(Location::new(path, store)?)?
        };
        let (coarsest, finest) = pyramid.zooms.into_inner();
        pyramid.zooms = coarsest..=max_zoom.map_or(finest, |most| most.clamp(coarsest, finest));
        Ok(Self { is_remote: is_url(path), ..pyramid })
    }

    /// Whom it says to credit, as plain text. It is stored as HTML.
    pub fn credit(&self) -> Option<String> {
        let mut parts = self.metadata["attribution"].as_str()?.split('<');
        let first = parts.next().into_iter();
        let text: String =
            first.chain(parts.filter_map(|part| Some(part.split_once('>')?.1))).collect();
        let text = text.replace("&copy;", "©").replace("&nbsp;", " ");
        let text = quick_xml::escape::unescape(&text).unwrap_or(text.as_str().into());
        Some(text.replace(char::is_control, " ").trim().to_owned()).filter(|it| !it.is_empty())
    }
}

/// Turns a tile's file into its size and pixels.
pub type Decode<P> = Box<dyn Fn(Vec<u8>) -> Result<(UVec2, Vec<P>), MapFault> + Send + Sync>;

/// A pyramid's pixels.
pub struct Tiles<P> {
    pub georeference: Georeference,
    pyramid: Pyramid,
    decode: Decode<P>,
    side: u32,
    levels: Vec<Level>,
    /// An empty tile is all void.
    decoded: Memo<TileId, Vec<P>>,
}

impl<P: Pixel> Tiles<P> {
    pub fn new(pyramid: Pyramid, decode: Decode<P>) -> Result<Self, MapFault> {
        // Some tiles have a border of their neighbours' pixels.
        let side = 1 << decode(pyramid.specimen.clone())?.0.x.ilog2();
        let finest = *pyramid.zooms.end();
        let tiles = f64::from(finest).exp2();
        let across = tiles * f64::from(side);
        if across > MAX_SIDE.into() {
            let most = MAX_SIDE.ilog2() - u32::ilog2(side);
            return Err(MapFault::NeedsOption(format!(
                "it has too many levels; give --max-zoom {most}"
            )));
        }
        // Bounds are given in rounded degrees.
        let first = (pyramid.corners[0] * tiles + 0.01).floor().min(DVec2::splat(tiles - 1.0));
        let end = (pyramid.corners[1] * tiles - 0.01).ceil().max(first + 1.0);
        let (first, size) = (first * f64::from(side), (end - first).as_uvec2() * side);
        let level = |zoom: u32| {
            let step = DVec2::splat(f64::from(finest - zoom).exp2());
            let (size, block) = (UVec2::splat(side << zoom), UVec2::splat(side));
            Level { size, first: (step - 1.0) / 2.0 - first, step, block }
        };
        let step = DVec2::new(1.0, -1.0) * WORLD_WIDTH / across;
        let to_coordinates = Georeference::upright((first + 0.5 - across / 2.0) * step, step);
        let crs = Crs::from_epsg(3857).expect("Web Mercator is in the table");
        Ok(Self {
            georeference: Georeference::new(size, to_coordinates, crs),
            levels: pyramid.zooms.clone().rev().map(level).collect(),
            decoded: Memo::new(MEMORY, |pixels| size_of_val(&pixels[..])),
            pyramid,
            decode,
            side,
        })
    }

    /// A missing tile is a quarter of the coarser one, enlarged.
    fn tile(&self, id: TileId) -> Result<Arc<Vec<P>>, MapFault> {
        self.decoded.get(id, || match self.pyramid.source.get(id)? {
            Some(file) => self.cropped(file).map_err(|fault| {
                let (TileId { zoom, index }, cause) = (id, fault.to_string());
                MapFault::NeedsOption(format!("tile {zoom}/{}/{}: {cause}", index.x, index.y))
            }),
            None if id.zoom == *self.pyramid.zooms.start() => Ok(Vec::new()),
            None => {
                let coarser = self.tile(TileId { zoom: id.zoom - 1, index: id.index / 2 })?;
                Ok(if coarser.is_empty() {
                    Vec::new()
                } else {
                    self.enlarged(&coarser, id.index % 2)
                })
            }
        })
    }

    fn cropped(&self, file: Vec<u8>) -> Result<Vec<P>, MapFault> {
        let (size, pixels) = (self.decode)(file)?;
        if size.x != size.y || size.x.ilog2() != self.side.ilog2() {
            let cause =
                format!("it has {} x {} pixels, and others {} a side", size.x, size.y, self.side);
            return Err(MapFault::Damaged(cause));
        }
        let (side, border) = (self.side as usize, ((size.x - self.side) / 2) as usize);
        let rows = pixels.chunks(size.x as usize).skip(border).take(side);
        Ok(rows.map(|row| &row[border..][..side]).collect::<Vec<_>>().concat())
    }

    fn enlarged(&self, coarser: &[P], quarter: UVec2) -> Vec<P> {
        let last = UVec2::splat(self.side - 1);
        let pixel = |at: UVec2| coarser[(at.y * self.side + at.x) as usize];
        let value = |sample: UVec2| {
            // It lies a quarter of the way from its own coarse pixel to the next.
            let sample = sample + quarter * self.side;
            let (own, next) =
                (sample / 2, ((sample / 2 + sample % 2 * 2).max(UVec2::ONE) - 1).min(last));
            let row = |y: u32| pixel(own.with_y(y)) * 0.75 + pixel(next.with_y(y)) * 0.25;
            let value = row(own.y) * 0.75 + row(next.y) * 0.25;
            if value.is_void() { pixel(own) } else { value }
        };
        squares(UVec2::ZERO, last).map(value).collect()
    }
}

impl<P: Pixel> Dataset<P> for Tiles<P> {
    fn levels(&self) -> &[Level] {
        &self.levels
    }

    fn pick(&self, level: usize, columns: &[u32], rows: &[u32]) -> Result<Vec<P>, MapError> {
        let zoom = self.pyramid.zooms.end() - level as u32;
        pick_from_blocks(UVec2::splat(self.side), (columns, rows), |index| {
            self.tile(TileId { zoom, index })
        })
        .map_err(|fault| fault.in_file(&self.pyramid.name))
    }
}
