//! The arguments that say how to draw, which the window, `render` and `bench` share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use escarp::geo::{LatLon, Time};
use escarp::glam::{DVec3, UVec2};
use escarp::landscape::{Climate, Cover};
use escarp::render::{Feature, Look, Quality, RenderOptions, Sun};

use super::map::{finite, one_of, whole_pair};
use crate::place::Standpoint;
use crate::settings::{FURTHEST, MapChoice, Settings};

const HEADING: &str = "Drawing options";
const PLACES: &str = "Places";
const LOOKS: &[(&str, Look)] = &[("full", Look::Full), ("basic", Look::Basic)];
const QUALITIES: &[(&str, Quality)] = &[("fast", Quality::Fast), ("high", Quality::High)];
const CLIMATES: &[(&str, Climate)] = &[
    ("alpine", Climate::Alpine),
    ("temperate", Climate::Temperate),
    ("desert", Climate::Desert),
    ("arctic", Climate::Arctic),
    ("airless", Climate::Airless),
];

#[derive(Clone, Debug, clap::Args)]
pub struct DrawArgs {
    /// Which endless world, when there is no MAP
    #[arg(long, help_heading = HEADING, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// How the world is shaded
    #[arg(long, help_heading = HEADING, default_value = "full", value_parser = one_of(LOOKS))]
    pub look: Look,

    /// How much the full look may cost [default: high in render, fast in bench, and in a window what holds the display's rate]
    #[arg(long, help_heading = HEADING, value_parser = one_of(QUALITIES))]
    pub quality: Option<Quality>,

    /// How far the drawn surface may lie from the true one; 0 draws every sample
    #[arg(long, help_heading = HEADING, value_name = "PX", allow_hyphen_values = true, value_parser = not_negative,
          default_value_t = RenderOptions::default().pixel_error)]
    pub pixel_error: f32,

    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, help_heading = HEADING, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,

    /// The vertical field of view
    #[arg(long, help_heading = HEADING, value_name = "DEG", default_value_t = 45.0, allow_hyphen_values = true, value_parser = fov)]
    pub fov: f32,

    /// Where the camera is, in metres: x east, y up, z south [default: a good view]
    #[arg(long, help_heading = HEADING, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub eye: Option<DVec3>,

    /// What the camera looks at
    #[arg(long, help_heading = HEADING, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub target: Option<DVec3>,

    /// Samples a pixel [default: 4 for the full look in render and in a graphics card's window, else 1]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = samples)]
    pub msaa: Option<u32>,

    /// Passes and optimisations to turn off, with commas between
    #[arg(long, help_heading = HEADING, value_name = "NAMES", value_delimiter = ',', value_parser = feature())]
    pub without: Vec<Feature>,

    /// Where the sun stands, in degrees; azimuth is clockwise from north
    #[arg(long, help_heading = HEADING, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = sun)]
    pub sun: Option<Sun>,

    /// The height of the sea in the full look [default: 0 in the endless world, none on a map]
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    pub water: Option<f64>,

    /// What covers the ground [default: by the latitude, the height and the planet]
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_parser = one_of(CLIMATES))]
    pub climate: Option<Climate>,
    /// The height above which snow lies [default: the climate's]
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    pub snow_line: Option<f64>,
    /// The height at which woods end [default: the climate's]
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    pub tree_line: Option<f64>,
    /// A ground texture, which repeats every 30 cells
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    pub texture: Option<PathBuf>,

    /// A photo or a map to lay on the terrain, in its true place if it has one. May be repeated
    #[arg(long, help_heading = HEADING, value_name = "SOURCE", conflicts_with = "texture")]
    pub drape: Vec<PathBuf>,

    /// Balls and boxes to drop in front of the camera
    #[arg(long, help_heading = HEADING, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub bodies: u32,

    /// Memory for terrain chunks, in MiB
    #[arg(long, help_heading = HEADING, value_name = "MIB", default_value_t = (RenderOptions::default().chunk_budget >> 20) as u16)]
    pub chunk_budget: u16,

    /// A number from `escarp devices` [default: the best GPU]
    #[arg(long, help_heading = HEADING, value_name = "N")]
    pub device: Option<usize>,

    /// Runs Vulkan's core and synchronization validation, and fails on any message
    #[arg(long, help_heading = HEADING)]
    pub validate: bool,

    /// Where the camera is, in degrees, on a georeferenced map
    #[arg(long, help_heading = PLACES, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = place, conflicts_with = "eye")]
    pub at: Option<LatLon>,

    /// Its height over the ground [default: 1.7 with --at]
    #[arg(long, help_heading = PLACES, value_name = "M", allow_hyphen_values = true, value_parser = not_negative)]
    pub above: Option<f32>,

    /// Which way it looks, clockwise from true north
    #[arg(long, help_heading = PLACES, value_name = "DEG", allow_hyphen_values = true, value_parser = finite, conflicts_with = "target")]
    pub heading: Option<f64>,

    /// How far up from the horizontal it looks
    #[arg(long, help_heading = PLACES, value_name = "DEG", allow_hyphen_values = true, value_parser = pitch, conflicts_with = "target")]
    pub pitch: Option<f64>,

    /// Aims at the ground there
    #[arg(long, help_heading = PLACES, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = place,
          conflicts_with_all = ["target", "heading", "pitch"])]
    pub look_at: Option<LatLon>,

    /// Places the sun, on a map of the Earth: such as 2026-06-21T05:30:00+02:00
    #[arg(long, help_heading = PLACES, value_parser = time, conflicts_with = "sun")]
    pub time: Option<Time>,
    /// Routes and named points, from a GPX or GeoJSON file. May be repeated
    #[arg(long, help_heading = PLACES, value_name = "FILE")]
    pub overlay: Vec<PathBuf>,
    /// Leaves a georeferenced map flat, where it would curve with its planet
    #[arg(long, help_heading = PLACES)]
    pub flat: bool,
}

impl DrawArgs {
    pub fn settings(&self, mut map: MapChoice) -> Settings {
        let Self { at, above, heading, pitch, look_at, .. } = *self;
        map.options.at = at;
        let [snow_line, tree_line] =
            [self.snow_line, self.tree_line].map(|it| it.map(|metres| metres as f32));
        Settings {
            map,
            seed: self.seed,
            look: self.look,
            quality: self.quality,
            pixel_error: self.pixel_error,
            size: self.size,
            fov: self.fov,
            eye: self.eye,
            target: self.target,
            standpoint: Standpoint { at, above: above.map(f64::from), heading, pitch, look_at },
            msaa: self.msaa,
            without: self.without.clone(),
            sun: self.sun,
            time: self.time,
            water: self.water,
            cover: Cover { climate: self.climate, snow_line, tree_line },
            texture: self.texture.clone(),
            drape: self.drape.clone(),
            overlay: self.overlay.clone(),
            flat: self.flat,
            bodies: self.bodies,
            chunk_budget: self.chunk_budget,
            device: self.device,
            validate: self.validate,
        }
    }
}

fn feature() -> impl TypedValueParser<Value = Feature> {
    PossibleValuesParser::new(
        Feature::ALL.iter().map(|feature| PossibleValue::new(feature.name()).help(feature.about())),
    )
    .try_map(|name| {
        Feature::ALL.iter().copied().find(|feature| feature.name() == name).ok_or("unknown")
    })
}

fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    text.split(',').map(|number| finite(number).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let point =
        numbers(text).map(DVec3::from).filter(|point| point.abs().max_element() <= FURTHEST);
    point.ok_or("expected three numbers of up to 1e12, such as -5,20,-5")
}

fn place(text: &str) -> Result<LatLon, &'static str> {
    let degrees = numbers(text).filter(|[north, east]| north.abs() <= 90.0 && east.abs() <= 360.0);
    let [latitude, longitude] = degrees
        .ok_or("expected a latitude of up to 90 and a longitude, in degrees, such as 45.83,6.87")?;
    Ok(LatLon { latitude, longitude })
}

fn time(text: &str) -> Result<Time, &'static str> {
    text.parse().map_err(
        |_| "expected a date, a time and its offset from UTC, such as 2026-06-21T05:30:00+02:00",
    )
}

fn pitch(text: &str) -> Result<f64, &'static str> {
    finite(text)
        .ok()
        .filter(|degrees| degrees.abs() <= 90.0)
        .ok_or("expected degrees from -90 to 90")
}

fn sun(text: &str) -> Result<Sun, &'static str> {
    let angles = numbers(text).filter(|[_, elevation]| elevation.abs() <= 90.0);
    let [azimuth, elevation] =
        angles.ok_or("expected an azimuth and an elevation from -90 to 90, such as 250,15")?;
    Ok(Sun { azimuth: azimuth as f32, elevation: elevation as f32 })
}

pub fn size(text: &str) -> Result<UVec2, &'static str> {
    whole_pair(text, &['x', 'X'])
        .filter(|size| size.min_element() > 0)
        .ok_or("expected a size such as 1920x1080")
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    finite(text)
        .ok()
        .filter(|&value| value >= 0.0)
        .map(|value| value as f32)
        .ok_or("expected a number, 0 or more")
}

pub fn fov(text: &str) -> Result<f32, &'static str> {
    not_negative(text)
        .ok()
        .filter(|fov| (0.1..=170.0).contains(fov))
        .ok_or("expected degrees from 0.1 to 170")
}

pub fn samples(text: &str) -> Result<u32, &'static str> {
    text.parse()
        .ok()
        .filter(|&count: &u32| count.is_power_of_two() && count <= 64)
        .ok_or("expected a power of two, such as 1, 4 or 8")
}
