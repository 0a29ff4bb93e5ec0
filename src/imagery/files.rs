//! Pictures as datasets of colours from 0 to 1.

use std::io::Cursor;
use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use super::held::Held;
use crate::geo::Georeference;
use crate::raster::location::Location;
use crate::raster::memo::Memo;
use crate::raster::planes::{Decoded, Image, Plane, images, levels};
use crate::raster::sidecars::Description;
use crate::raster::store::Key;
use crate::raster::tiff::{Colours, Tiff};
use crate::raster::words::Number;
use crate::raster::{Dataset, Level, MapError, MapFault, Pixel, gdal};

/// What is decoded, for all of one source's files.
pub(super) struct Shared {
    blocks: Decoded,
    pictures: Memo<Key, Held>,
}

impl Shared {
    pub fn new() -> Arc<Self> {
        let blocks = Memo::new(64 << 20, |values: &Vec<f32>| size_of_val(&values[..]));
        Arc::new(Self { blocks, pictures: Memo::new(128 << 20, Held::bytes) })
    }
}

pub(super) struct Picture {
    pub size: UVec2,
    pub georeference: Option<Georeference>,
    file: Location,
    /// `None` for a format that is decoded whole.
    bands: Option<Bands>,
    levels: Vec<Level>,
    shared: Arc<Shared>,
}

struct Bands {
    images: Vec<Image>,
    colours: Colours,
    no_data: Option<f32>,
    /// The values that are shown as black and as white.
    ends: (f32, f32),
}

impl Picture {
    pub fn open(file: &Location, shared: &Arc<Shared>) -> Result<Self, MapFault> {
        let start = file.start(32)?;
        let outcome = match image::guess_format(&start) {
            _ if start.starts_with(b"II") || start.starts_with(b"MM") => {
                Self::open_tiff(file, shared)
            }
            Ok(_) => Self::open_whole(file, shared),
            Err(_) => Err(MapFault::Unsupported("a file of this kind, if it is a picture,".into())),
        };
        match outcome {
            Err(MapFault::Unsupported(what)) => {
                Self::open_tiff(&gdal::convert(file, &what, &|_| {})?.0, shared)
            }
            outcome => outcome,
        }
    }

    /// Its pixels, if it is decoded whole.
    pub fn held(&self) -> Result<Option<Arc<Held>>, MapFault> {
        self.bands.is_none().then(|| read_whole(&self.file, &self.shared)).transpose()
    }

    pub fn is_sure_to_be_opaque(&self) -> bool {
        self.bands.as_ref().is_some_and(|it| it.no_data.is_none() && it.images[0].mask.is_none())
    }

    pub fn has_overviews(&self) -> bool {
        self.bands.as_ref().is_some_and(|bands| bands.images.len() > 1)
    }

    fn open_whole(file: &Location, shared: &Arc<Shared>) -> Result<Self, MapFault> {
        let description = Description::default().with_sidecars(file)?;
        let size = read_whole(file, shared)?.size();
        let (georeference, levels) =
            (georeference_of(&description, size)?, Held::levels_of(size, size));
        Ok(Self {
            size,
            georeference,
            file: file.clone(),
            bands: None,
            levels,
            shared: shared.clone(),
        })
    }

    fn open_tiff(file: &Location, shared: &Arc<Shared>) -> Result<Self, MapFault> {
        let mut tiff = Tiff::read(file.open()?)?;
        let description = std::mem::take(&mut tiff.description).with_sidecars(file)?;
        let images = images(file, &mut tiff)?;
        let (size, words) = (images[0].samples.layout.size, images[0].samples.layout.words);
        let (levels, no_data) = (levels(&images, false), description.no_data.map(|it| it as f32));
        let mut bands =
            Bands { images, colours: tiff.colours, no_data, ends: (0.0, words.white() as f32) };
        let georeference = georeference_of(&description, size)?;
        // A sensor's counts fill little of their type's range.
        if words.number != Number::Unsigned || words.bits > 8 && georeference.is_some() {
            bands.ends = bands.usual_range(&shared.blocks)?;
        }
        Ok(Self {
            size,
            georeference,
            file: file.clone(),
            bands: Some(bands),
            levels,
            shared: shared.clone(),
        })
    }
}

fn georeference_of(
    description: &Description,
    size: UVec2,
) -> Result<Option<Georeference>, MapFault> {
    let remedy =
        "it is placed only by control points; rectify it with `gdalwarp -dstalpha FILE placed.tif`";
    match description.georeference(size) {
        None if description.has_control_points => Err(MapFault::NeedsOption(remedy.into())),
        Some(_) if size.min_element() < 2 => Err(MapFault::TooSmall(size)),
        georeference => Ok(georeference),
    }
}

fn read_whole(file: &Location, shared: &Shared) -> Result<Arc<Held>, MapFault> {
    shared.pictures.get(file.stamp, || {
        let mut bytes = Vec::new();
        file.read(|reader| Ok(reader.read_to_end(&mut bytes)?))?;
        decode(bytes).map(Held::new)
    })
}

/// A picture as a viewer shows it.
pub(super) fn decode(file: Vec<u8>) -> Result<RgbaImage, MapFault> {
    let read = || {
        let mut decoder =
            ImageReader::new(Cursor::new(file)).with_guessed_format()?.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes() / 8)?;
        let orientation = decoder.orientation()?;
        let mut picture = DynamicImage::from_decoder(decoder)?;
        picture.apply_orientation(orientation);
        Ok::<_, image::ImageError>(picture.into_rgba8())
    };
    read().map_err(MapFault::damaged)
}

pub(super) fn colour_of(texel: [u8; 4]) -> Vec4 {
    let colour = Vec4::from(texel.map(f32::from)) / 255.0;
    with_opacity(colour.truncate(), colour.w)
}

/// What can't be seen is a void, so that a tile's margin hides none of its neighbour.
fn with_opacity(colour: Vec3, opacity: f32) -> Vec4 {
    if opacity > 0.0 { (colour * opacity).extend(opacity) } else { Vec4::VOID }
}

impl Bands {
    /// Red, green and blue, or the one band three times.
    fn pick(
        &self,
        level: usize,
        lines: (&[u32], &[u32]),
        decoded: &Decoded,
    ) -> Result<Vec<Vec3>, MapFault> {
        let samples = &self.images[level].samples;
        let band = |band| {
            Plane { band, ..samples.clone() }.pick(lines, self.no_data.unwrap_or(0.0), decoded)
        };
        if samples.layout.bands < 3 {
            return Ok(band(0)?.into_iter().map(Vec3::splat).collect());
        }
        let colours = band(0)?.into_iter().zip(band(1)?).zip(band(2)?);
        Ok(colours.map(|((red, green), blue)| Vec3::new(red, green, blue)).collect())
    }

    fn is_data(&self, values: Vec3) -> bool {
        values.is_finite() && self.no_data.is_none_or(|mark| values != Vec3::splat(mark))
    }

    /// That of all but the darkest and the brightest hundredth, in a sample of the coarsest image.
    fn usual_range(&self, decoded: &Decoded) -> Result<(f32, f32), MapFault> {
        let level = self.images.len() - 1;
        let size = self.images[level].samples.layout.size;
        let lines = |count: u32, wanted: u32| {
            Vec::from_iter((count / wanted / 2..count).step_by(count.div_ceil(wanted) as usize))
        };
        let colours = self.pick(level, (&lines(size.x, 256), &lines(size.y, 16)), decoded)?;
        let mut values: Vec<_> =
            colours.into_iter().filter(|&it| self.is_data(it)).flat_map(<[f32; 3]>::from).collect();
        values.sort_by(f32::total_cmp);
        let at =
            |hundredths: usize| values.get(values.len() * hundredths / 100).copied().unwrap_or(0.0);
        Ok((at(1).min(0.0), at(99).max(f32::MIN_POSITIVE)))
    }

    fn colours(
        &self,
        level: usize,
        lines: (&[u32], &[u32]),
        decoded: &Decoded,
    ) -> Result<Vec<Vec4>, MapFault> {
        let (values, (black, white)) = (self.pick(level, lines, decoded)?, self.ends);
        let opacities = match &self.images[level].mask {
            Some(mask) => {
                // A mask's own image may hold 1 or 255 for opaque; a band of alpha has degrees.
                let opaque = if mask.band == 0 { 1.0 } else { mask.layout.words.white() as f32 };
                mask.pick(lines, 0.0, decoded)?
                    .into_iter()
                    .map(|it| (it / opaque).min(1.0))
                    .collect()
            }
            None => vec![1.0; values.len()],
        };
        let shown = |stored: Vec3| match &self.colours {
            Colours::Palette(palette) => Vec3::from([0, 1, 2].map(|part| {
                let entry = palette.get(part * palette.len() / 3 + stored.x as usize);
                f32::from(entry.copied().unwrap_or(0)) / f32::from(u16::MAX)
            })),
            Colours::WhiteIsZero => 1.0 - stored / white,
            _ => ((stored - black) / (white - black)).clamp(Vec3::ZERO, Vec3::ONE),
        };
        let colour = |(stored, opacity)| {
            with_opacity(shown(stored), if self.is_data(stored) { opacity } else { 0.0 })
        };
        Ok(values.into_iter().zip(opacities).map(colour).collect())
    }
}

impl Dataset<Vec4> for Picture {
    fn levels(&self) -> &[Level] {
        &self.levels
    }

    fn pick(&self, level: usize, columns: &[u32], rows: &[u32]) -> Result<Vec<Vec4>, MapError> {
        let blame = |fault: MapFault| fault.in_file(&self.file.name);
        match &self.bands {
            Some(bands) => {
                bands.colours(level, (columns, rows), &self.shared.blocks).map_err(blame)
            }
            None => read_whole(&self.file, &self.shared).map_err(blame)?.pick(level, columns, rows),
        }
    }
}
