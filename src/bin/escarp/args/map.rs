//! The arguments that name a map and say how to read it.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use escarp::glam::{DVec2, UVec2};
use escarp::heights::{Encoding, MapOptions, RawType};

use crate::settings::MapChoice;

const ENCODINGS: &[(&str, Encoding)] = &[
    ("red", Encoding::Red),
    ("terrain-rgb", Encoding::TerrainRgb),
    ("terrarium", Encoding::Terrarium),
];
const RAW_TYPES: &[(&str, RawType)] =
    &[("u8", RawType::U8), ("u16", RawType::U16), ("i16", RawType::I16), ("f32", RawType::F32)];

const HEADING: &str = "Map options";

#[derive(Clone, Debug, Default, clap::Args)]
pub struct MapArgs {
    /// A heightmap, tiles, a folder or a zip of them, a URL, PMTiles, or a template with {z}, {x} and {y}
    #[arg(value_name = "MAP")]
    pub paths: Vec<PathBuf>,

    /// Metres between samples [default: from the file, else 1]
    #[arg(long, help_heading = HEADING, value_name = "M|X,Z", allow_hyphen_values = true, value_parser = cell_size)]
    cell_size: Option<DVec2>,

    /// Pictures and RAW: metres from black to white [default: in proportion to the map]
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    height_scale: Option<f64>,

    /// Metres added to every height
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    height_offset: Option<f64>,

    /// Multiplies the heights of any map
    #[arg(long, help_heading = HEADING, value_name = "K", allow_hyphen_values = true, value_parser = positive)]
    exaggeration: Option<f64>,

    /// How a colour image holds heights
    #[arg(long, help_heading = HEADING, value_parser = one_of(ENCODINGS))]
    encoding: Option<Encoding>,

    /// Columns and rows of a headerless file [default: a square]
    #[arg(long, help_heading = HEADING, value_name = "WxH", value_parser = raw_size)]
    raw_size: Option<UVec2>,

    /// Sample type of a headerless file [default: u16 for .raw and .r16, f32 for .r32]
    #[arg(long, help_heading = HEADING, value_name = "TYPE", value_parser = one_of(RAW_TYPES))]
    raw_type: Option<RawType>,

    /// A headerless file has its most significant byte first
    #[arg(long, help_heading = HEADING)]
    big_endian: bool,

    /// One more value that is a void, as the file stores it
    #[arg(long, help_heading = HEADING, value_name = "V", allow_hyphen_values = true, value_parser = finite)]
    nodata: Option<f64>,

    /// The finest level of a template or of PMTiles [default: the finest that is found]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = clap::value_parser!(u32).range(..=30))]
    max_zoom: Option<u32>,

    /// Where fetched blocks and built overviews are kept [default: escarp in the user's cache folder]
    #[arg(long, help_heading = HEADING, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// The most to keep there
    #[arg(long, help_heading = HEADING, value_name = "MIB", default_value_t = (MapOptions::default().cache_limit >> 20) as u32)]
    cache_limit: u32,
}

impl MapArgs {
    pub fn map(&self) -> MapChoice {
        let options = MapOptions {
            cell_size: self.cell_size,
            height_scale: self.height_scale,
            height_offset: self.height_offset,
            exaggeration: self.exaggeration,
            encoding: self.encoding,
            raw_size: self.raw_size,
            raw_type: self.raw_type,
            big_endian: self.big_endian,
            nodata: self.nodata,
            max_zoom: self.max_zoom,
            at: None,
            cache: self.cache.clone(),
            cache_limit: u64::from(self.cache_limit) << 20,
        };
        MapChoice { paths: self.paths.clone(), options }
    }
}

pub(super) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|&(_, value)| value)
            .ok_or("not one of the choices")
    })
}

pub(super) fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|&value: &f64| (value as f32).is_finite())
        .ok_or("expected a finite number")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text)
        .ok()
        .filter(|&value| value >= f32::MIN_POSITIVE.into())
        .ok_or("expected a finite number above 0")
}

fn cell_size(text: &str) -> Result<DVec2, &'static str> {
    let (x, z) = text.split_once(',').unwrap_or((text, text));
    Ok(DVec2::new(positive(x)?, positive(z)?))
}

fn raw_size(text: &str) -> Result<UVec2, &'static str> {
    whole_pair(text, &['x', 'X'])
        .filter(|size| size.min_element() >= 2)
        .ok_or("expected columns and rows, each at least 2, such as 1025x513")
}

/// Two whole numbers with one of `separators` between them.
pub fn whole_pair(text: &str, separators: &[char]) -> Option<UVec2> {
    let (x, y) = text.split_once(separators)?;
    Some(UVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
}
