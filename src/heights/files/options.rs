//! What the user knows about a map that its file doesn't say.

use glam::{DVec2, UVec2};

use super::MapFault;

/// How to read a map. The default takes everything from the file, and reports what it assumed.
///
/// Messages name a field by its flag: `--cell-size` is `cell_size`.
#[derive(Clone, Debug, Default, PartialEq)]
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
