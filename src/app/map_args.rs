//! The arguments that name a map and say how to read it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use escarp::glam::{DVec2, UVec2};
use escarp::heights::{Encoding, Heightmap, MapOptions, RawType};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::note;

/// A map that opens sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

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
    /// A heightmap, several georeferenced tiles, or a folder of tiles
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
}

impl MapArgs {
    pub fn options(&self) -> MapOptions {
        MapOptions {
            cell_size: self.cell_size,
            height_scale: self.height_scale,
            height_offset: self.height_offset,
            exaggeration: self.exaggeration,
            encoding: self.encoding,
            raw_size: self.raw_size,
            raw_type: self.raw_type,
            big_endian: self.big_endian,
        }
    }

    /// Opens the map. A slow one shows its progress: as a bar in a terminal, and else in a few lines.
    pub fn open(&self) -> anyhow::Result<Heightmap> {
        let style = ProgressStyle::with_template("Reading the map {wide_bar} {percent:>3}%")?;
        let bar = ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear);
        let (start, logged_quarters) = (Instant::now(), AtomicU64::new(0));
        let show = |share: f32| {
            if start.elapsed() < PATIENCE {
                return;
            }
            let percent = (share * 100.0) as u64;
            bar.set_position(percent);
            if bar.is_hidden()
                && logged_quarters.fetch_max(percent / 25, Ordering::Relaxed) < percent / 25
            {
                note!("Reading the map: {percent}%");
            }
        };
        Ok(Heightmap::open_with_progress(&self.paths, &self.options(), &show)?)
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
pub(super) fn whole_pair(text: &str, separators: &[char]) -> Option<UVec2> {
    let (x, y) = text.split_once(separators)?;
    Some(UVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?))
}
