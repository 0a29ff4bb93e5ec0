//! What the user knows about a map that its file doesn't say.

use std::path::PathBuf;

use glam::{DVec2, UVec2};

use super::MapFault;
use crate::geo::LatLon;

/// How to read a map. The default takes everything from the file, and reports what it assumed.
///
/// Messages name a field by its flag: `--cell-size` is `cell_size`.
#[derive(Clone, Debug, PartialEq)]
pub struct MapOptions {
    /// Metres between samples along x and z, in place of the file's.
    pub cell_size: Option<DVec2>,
    /// For pictures and headerless files: the metres from black to white. Floats are white at 1.
    pub height_scale: Option<f64>,
    /// Metres added to every height.
    pub height_offset: Option<f64>,
    /// A factor on every height, applied last.
    pub exaggeration: Option<f64>,
    /// How a colour image holds heights.
    pub encoding: Option<Encoding>,
    /// The columns and rows of a headerless file.
    pub raw_size: Option<UVec2>,
    /// The sample type of a headerless file.
    pub raw_type: Option<RawType>,
    /// Whether a headerless file has its most significant byte first.
    pub big_endian: bool,
    /// One more value that is a void, as the file stores it.
    pub nodata: Option<f64>,
    /// The finest level of a pyramid of tiles. The default is the finest that is found.
    pub max_zoom: Option<u32>,
    /// A place under which a template is searched for its levels.
    pub at: Option<LatLon>,
    /// Where fetched blocks and built overviews are kept; the default is the platform's cache folder.
    pub cache: Option<PathBuf>,
    /// The most bytes to keep there.
    pub cache_limit: u64,
}

impl Default for MapOptions {
    fn default() -> Self {
        Self {
            cell_size: None,
            height_scale: None,
            height_offset: None,
            exaggeration: None,
            encoding: None,
            raw_size: None,
            raw_type: None,
            big_endian: false,
            nodata: None,
            max_zoom: None,
            at: None,
            cache: None,
            cache_limit: 4 << 30,
        }
    }
}

/// How a colour image holds heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The red channel is read like a grey picture.
    Red,
    /// Mapbox's tiles: `(R * 65536 + G * 256 + B) / 10 - 10000` metres.
    TerrainRgb,
    /// Mapzen's tiles: `R * 256 + G + B / 256 - 32768` metres.
    Terrarium,
}

/// The sample type of a headerless file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawType {
    /// Unsigned, 8 bits.
    U8,
    /// Unsigned, 16 bits.
    U16,
    /// Signed, 16 bits.
    I16,
    /// A 32-bit float.
    F32,
}

impl MapOptions {
    /// Those that change what is read from a file, to tell apart what is kept in the cache.
    pub(super) fn of_reading(&self) -> String {
        let Self { encoding, raw_size, raw_type, big_endian, nodata, .. } = self;
        format!("{encoding:?} {raw_size:?} {raw_type:?} {big_endian} {nodata:?}")
    }

    /// Refuses values that no map could be opened with.
    pub fn check(&self) -> Result<(), MapFault> {
        let is_positive = |value: f64| value > 0.0 && (value as f32).is_normal();
        let is_finite = |value: f64| (value as f32).is_finite();
        let rules = [
            (
                self.cell_size.is_none_or(|size| is_positive(size.x) && is_positive(size.y)),
                "the cell size must be a finite number of metres above 0",
            ),
            (self.height_scale.is_none_or(is_finite), "the height scale must be a finite number"),
            (self.height_offset.is_none_or(is_finite), "the height offset must be a finite number"),
            (
                self.exaggeration.is_none_or(is_positive),
                "the exaggeration must be a finite number above 0",
            ),
            (
                self.raw_size.is_none_or(|size| size.min_element() >= 2),
                "the raw size must be at least 2x2",
            ),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(MapFault::BadOption(rule)))
    }
}
