//! What is shown, and on which device. The window, `render` and `bench` all draw from this one value.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use escarp::geo::Time;
use escarp::glam::{DVec3, UVec2};
use escarp::gpu::{DeviceKind, Gpu, GpuOptions, ValidationLog};
use escarp::heights::{Heightmap, Map, MapOptions};
use escarp::image::{ImageReader, RgbaImage};
use escarp::landscape::Cover;
use escarp::render::{Feature, Look, Quality, RenderOptions, Sun};

use crate::note;
use crate::place::Standpoint;
use crate::progress::Progress;

/// Metres from the origin. Beyond this, `f64` can't place a camera to a millimetre.
pub const FURTHEST: f64 = 1e12;

/// With no paths, it is the endless world.
#[derive(Clone, Debug, Default)]
pub struct MapChoice {
    pub paths: Vec<PathBuf>,
    pub options: MapOptions,
}

/// Each field is the option of that name. `None` leaves the choice to the command and the device.
#[derive(Clone, Debug)]
pub struct Settings {
    pub map: MapChoice,
    pub seed: u64,
    pub look: Look,
    pub quality: Option<Quality>,
    pub pixel_error: f32,
    pub size: Option<UVec2>,
    pub fov: f32,
    pub eye: Option<DVec3>,
    pub target: Option<DVec3>,
    pub standpoint: Standpoint,
    pub msaa: Option<u32>,
    pub without: Vec<Feature>,
    pub sun: Option<Sun>,
    pub time: Option<Time>,
    pub water: Option<f64>,
    pub cover: Cover,
    pub texture: Option<PathBuf>,
    pub drape: Vec<PathBuf>,
    pub overlay: Vec<PathBuf>,
    pub flat: bool,
    pub bodies: u32,
    pub chunk_budget: u16,
    pub device: Option<usize>,
    pub validate: bool,
}

impl MapChoice {
    /// The files that the paths stand for.
    pub fn files(&self) -> anyhow::Result<Vec<PathBuf>> {
        Ok(Heightmap::list_files(&self.paths)?)
    }

    /// With nothing that was said of this map, but with the same cache.
    pub fn without_map(&self) -> Self {
        let MapOptions { cache, cache_limit, .. } = self.options.clone();
        Self {
            paths: Vec::new(),
            options: MapOptions { cache, cache_limit, ..MapOptions::default() },
        }
    }

    /// Opens the map, and shows the progress of a slow one.
    pub fn open(&self) -> anyhow::Result<Map> {
        let progress = Progress::start("Reading the map");
        let show = |share| progress.set_share(share);
        Ok(Map::open(&self.paths, &self.options, &show)?)
    }
}

impl Settings {
    pub fn size_or_default(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    /// `affordable` says whether the costlier defaults suit this command and device.
    pub fn samples(&self, affordable: bool) -> u32 {
        self.msaa.unwrap_or(if affordable && self.look == Look::Full { 4 } else { 1 })
    }

    pub fn quality_or_default(&self, affordable: bool) -> Quality {
        self.quality.unwrap_or(if affordable { Quality::High } else { Quality::Fast })
    }

    /// Reads the texture too. The stage adds the imagery, the overlays and the water level.
    pub fn render_options(&self, affordable: bool) -> anyhow::Result<RenderOptions> {
        let texture = self.texture.as_deref().map(read_picture).transpose()?;
        Ok(RenderOptions { texture, drape: None, ..self.unread_options(affordable) })
    }

    /// An empty picture stands for each file.
    fn unread_options(&self, affordable: bool) -> RenderOptions {
        RenderOptions {
            look: self.look,
            quality: self.quality_or_default(affordable),
            pixel_error: self.pixel_error,
            without: self.without.clone(),
            cover: self.cover,
            texture: self.texture.as_ref().map(|_| RgbaImage::default()),
            drape: self.drape.first().map(|_| RgbaImage::default()),

            chunk_budget: usize::from(self.chunk_budget) << 20,
            ..RenderOptions::default()
        }
    }

    /// Whether a map gets invented relief. A texture repeats by the map's own cells, a photo shows the true
    /// relief, and a pixel error of 0 asks for the map's own samples.
    pub fn has_relief(&self) -> bool {
        (self.look, self.quality_or_default(true)) == (Look::Full, Quality::High)
            && !self.without.contains(&Feature::Relief)
            && self.texture.is_none()
            && self.drape.is_empty()
            && self.pixel_error > 0.0
    }

    pub fn has_trees(&self) -> bool {
        self.unread_options(false).grows(Feature::Trees)
    }

    /// The files that these settings read.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.texture.iter().chain(&self.drape).chain(&self.overlay).map(PathBuf::as_path)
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

pub fn open_gpu(options: &GpuOptions) -> anyhow::Result<Gpu> {
    let gpu = Gpu::new(options)?;
    prepare_gpu(&gpu).map(|()| gpu)
}

/// Says if a better device was passed over, and keeps pipelines in the user's cache folder.
pub fn prepare_gpu(gpu: &Gpu) -> anyhow::Result<()> {
    if let Some(better) = &gpu.info().passed_over {
        note!("drawing with {}, and not {better}", gpu.info().name);
    }
    // A software rasteriser puts nothing in a pipeline cache.
    match dirs::cache_dir().filter(|_| gpu.info().kind != DeviceKind::Software) {
        Some(folder) => Ok(gpu.keep_pipelines_in(&folder.join("escarp"))?),
        None => Ok(()),
    }
}

fn read_picture(path: &Path) -> anyhow::Result<RgbaImage> {
    let read =
        || anyhow::Ok(ImageReader::open(path)?.with_guessed_format()?.decode()?.into_rgba8());
    read().with_context(|| {
        format!("can't read {} as a PNG, JPEG, TIFF, BMP or WebP picture", path.display())
    })
}
