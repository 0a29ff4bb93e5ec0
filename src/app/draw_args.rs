//! The arguments that say how to draw, which the window, `render` and `bench` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use escarp::glam::{DVec3, UVec2};
use escarp::gpu::{GpuOptions, ValidationLog};
use escarp::image::{ImageReader, RgbaImage};
use escarp::render::{Feature, Look, Quality, RenderOptions, Sun};

use super::map_args::{finite, one_of, whole_pair};
use super::note;

const HEADING: &str = "Drawing options";
const LOOKS: &[(&str, Look)] = &[("full", Look::Full), ("basic", Look::Basic)];
const QUALITIES: &[(&str, Quality)] = &[("fast", Quality::Fast), ("high", Quality::High)];
/// Metres from the origin. Beyond this, `f64` can't place a camera to a millimetre.
const FURTHEST: f64 = 1e12;

#[derive(Clone, Debug, clap::Args)]
pub struct DrawArgs {
    /// Which endless world, when there is no MAP
    #[arg(long, help_heading = HEADING, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    /// How the world is shaded
    #[arg(long, help_heading = HEADING, default_value = "full", value_parser = one_of(LOOKS))]
    pub look: Look,

    /// How much the full look may cost [default: high, but fast in bench and in a window without a GPU]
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

    /// Samples a pixel [default: 4 for the full look in render and on a GPU's window, else 1]
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = samples)]
    pub msaa: Option<u32>,

    /// Passes and optimisations to turn off, with commas between
    #[arg(long, help_heading = HEADING, value_name = "NAMES", value_delimiter = ',', value_parser = feature())]
    pub without: Vec<Feature>,

    /// Where the sun stands, in degrees; azimuth is clockwise from north
    #[arg(long, help_heading = HEADING, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true, value_parser = sun)]
    pub sun: Option<Sun>,

    /// The height of water in the full look [default: 0 in the endless world, none on a map]
    #[arg(long, help_heading = HEADING, value_name = "M", allow_hyphen_values = true, value_parser = finite)]
    pub water: Option<f64>,

    /// A ground texture, which repeats every 30 cells
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    pub texture: Option<PathBuf>,

    /// A photo or a colour map to lay over the whole terrain
    #[arg(long, help_heading = HEADING, value_name = "IMAGE", conflicts_with = "texture")]
    pub drape: Option<PathBuf>,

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
}

impl DrawArgs {
    pub fn size_or_default(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    /// `affordable` says whether the costlier defaults suit this command and device.
    pub fn samples(&self, affordable: bool) -> u32 {
        self.msaa.unwrap_or(if affordable && self.look == Look::Full { 4 } else { 1 })
    }

    /// Reads the texture or the drape too. The stage sets the water level.
    pub fn render_options(&self, affordable: bool) -> anyhow::Result<RenderOptions> {
        Ok(RenderOptions {
            texture: self.texture.as_deref().map(read_picture).transpose()?,
            drape: self.drape.as_deref().map(read_picture).transpose()?,
            ..self.unread_options(affordable)
        })
    }

    /// An empty picture stands for each file.
    fn unread_options(&self, affordable: bool) -> RenderOptions {
        RenderOptions {
            look: self.look,
            quality: self.quality.unwrap_or(if affordable { Quality::High } else { Quality::Fast }),
            pixel_error: self.pixel_error,
            without: self.without.clone(),
            texture: self.texture.as_ref().map(|_| RgbaImage::default()),
            drape: self.drape.as_ref().map(|_| RgbaImage::default()),
            water_level: None,
            chunk_budget: usize::from(self.chunk_budget) << 20,
        }
    }

    pub fn has_trees(&self) -> bool {
        self.unread_options(false).grows(Feature::Trees)
    }

    /// The files that these arguments read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.texture.iter().chain(&self.drape).map(PathBuf::as_path)
    }

    /// Runs work that opens and closes a GPU, and fails if validation had anything to say.
    pub fn validated(
        &self,
        work: impl FnOnce(GpuOptions) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let log = ValidationLog::default();
        let outcome = work(GpuOptions {
            device: self.device,
            validation: self.validate.then(|| log.clone()),
        });
        let messages = log.take();
        messages.iter().for_each(|message| note!("validation: {message}"));
        outcome?;
        ensure!(messages.is_empty(), "validation gave {} messages", messages.len());
        Ok(())
    }
}

fn read_picture(path: &Path) -> anyhow::Result<RgbaImage> {
    let read =
        || anyhow::Ok(ImageReader::open(path)?.with_guessed_format()?.decode()?.into_rgba8());
    read().with_context(|| {
        format!("can't read {} as a PNG, JPEG, TIFF, BMP or WebP picture", path.display())
    })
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
