//! TIFF and GeoTIFF.
//!
//! The `tiff` crate reads the tags. The blocks are decoded here, because that crate has no sparse
//! blocks or odd bit depths, fails on some valid LZW tiles, and uses one thread.

mod blocks;
mod codec;
mod keys;

use std::io::BufReader;
use std::sync::Mutex;

use glam::UVec2;
use half::f16;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use self::blocks::{Layout, Number};
use self::keys::GeoKeys;
use super::colour::PixelReader;
use super::georeference::{FOOT, Georeference, US_SURVEY_FOOT, height_unit};
use super::input::Input;
use super::raster::Raster;
use super::values::{Meaning, SIGNED_BIAS, Values};
use super::{MapFault, MapOptions};
use crate::heights::grid::Samples;

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const PHOTOMETRIC_RGB: u16 = 2;

struct Tags<'a>(Decoder<BufReader<Input<'a>>>);

impl<'a> Tags<'a> {
    fn open(input: Input<'a>) -> Result<Self, MapFault> {
        // No tag's value is longer than the file; the decoder counts a few dozen bytes for each number.
        let mut limits = Limits::default();
        limits.decoding_buffer_size =
            usize::try_from(input.length).unwrap_or(usize::MAX).saturating_mul(64);
        Ok(Self(Decoder::new(input.buffered()).map_err(fault)?.with_limits(limits)))
    }

    fn size(&mut self) -> Result<UVec2, MapFault> {
        self.0.dimensions().map(UVec2::from).map_err(fault)
    }

    fn get<T>(
        &mut self,
        tag: Tag,
        convert: fn(Value) -> TiffResult<T>,
    ) -> Result<Option<T>, MapFault> {
        self.0.find_tag(tag).and_then(|value| value.map(convert).transpose()).map_err(fault)
    }

    /// A tag's values, or none if it is absent.
    fn list<T>(
        &mut self,
        tag: Tag,
        convert: fn(Value) -> TiffResult<Vec<T>>,
    ) -> Result<Vec<T>, MapFault> {
        Ok(self.get(tag, convert)?.unwrap_or_default())
    }

    fn first(&mut self, tag: Tag) -> Result<Option<u16>, MapFault> {
        Ok(self.list(tag, Value::into_u16_vec)?.first().copied())
    }

    /// Text that isn't UTF-8, as old files have in their citations, counts as none.
    fn text(&mut self, tag: Tag) -> String {
        self.0.get_tag_ascii_string(tag).unwrap_or_default()
    }
}

fn fault(error: TiffError) -> MapFault {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(feature) => {
            MapFault::Unsupported(format!("this TIFF ({feature})"))
        }
        other => MapFault::damaged(other),
    }
}

pub(super) fn locate(input: Input) -> Result<(UVec2, Option<Georeference>), MapFault> {
    let mut tags = Tags::open(input)?;
    let size = tags.size()?;
    Ok((size, GeoKeys::read(&mut tags)?.georeference(size)))
}

pub(super) fn read(input: Input, options: &MapOptions) -> Result<Raster, MapFault> {
    let length = input.length;
    let mut tags = Tags::open(input)?;
    let layout = Layout::read(&mut tags, length)?;
    let keys = GeoKeys::read(&mut tags)?;
    let metadata = tags.text(GDAL_METADATA);
    let no_data = tags.text(Tag::GdalNodata).trim().replace(',', ".").parse::<f64>().ok();
    let is_rgb = tags.first(Tag::PhotometricInterpretation)? == Some(PHOTOMETRIC_RGB)
        || options.encoding.is_some();
    let has_alpha =
        matches!(tags.list(Tag::ExtraSamples, Value::into_u16_vec)?.last(), Some(1 | 2));
    // Blocks are read whole, so they bypass the buffer.
    let file = Mutex::new(tags.0.inner().get_mut());

    let georeference = keys.georeference(layout.size);
    let alpha = (has_alpha && georeference.is_some()).then(|| layout.bands - 1);
    let mut raster =
        if is_rgb && layout.bands >= 3 && layout.number == Number::Unsigned && layout.bits <= 16 {
            read_colours(&layout, &file, options)?
        } else {
            Raster { no_data, ..read_first_band(&layout, &file, no_data)? }
        };
    if let Some(band) = alpha {
        // `gdalwarp -dstalpha` marks the margin as transparent.
        let opaque = layout.band(&file, band, 0, |bits| u8::from(bits != 0))?;
        let height =
            |(index, &opaque)| if opaque == 1 { raster.samples.get(index) } else { f32::NAN };
        raster.samples = Samples::Floats(opaque.iter().enumerate().map(height).collect());
    }

    let [scale, offset] = ["scale", "offset"]
        .map(|role| item(&metadata, role).and_then(|text| text.parse::<f64>().ok()));
    if georeference.is_some() || scale.or(offset).is_some() {
        let stated = item(&metadata, "unittype").and_then(unit_named).or(keys.height_unit());
        let unit = height_unit(
            stated,
            georeference.as_ref().map(|place| place.units),
            &mut raster.assumed,
        );
        raster.values.meaning = Meaning::Heights {
            scale: scale.unwrap_or(1.0) * unit,
            offset: offset.unwrap_or(0.0) * unit,
        };
    } else if let (Meaning::Shades { white }, Some(_)) = (raster.values.meaning, no_data) {
        // Only mapping tools write a value for no data.
        raster.values.meaning = Meaning::Integers { white };
    }
    Ok(Raster { georeference, ..raster })
}

fn read_colours(
    layout: &Layout,
    file: &Mutex<&mut Input>,
    options: &MapOptions,
) -> Result<Raster, MapFault> {
    let mut pixels = PixelReader::new(layout.size, layout.white() as u16, options.encoding)?;
    let [red, green, blue] = [0, 1, 2].map(|band| layout.band(file, band, 0, |bits| bits as u16));
    pixels.push(
        red?.into_iter()
            .zip(green?)
            .zip(blue?)
            .map(|((red, green), blue)| [red, green, blue, u16::MAX]),
    );
    pixels.finish()
}

fn read_first_band(
    layout: &Layout,
    file: &Mutex<&mut Input>,
    no_data: Option<f64>,
) -> Result<Raster, MapFault> {
    // As in GDAL, a block that was left out is no data if the file has a value for that, and else zero.
    let absent = no_data.unwrap_or(0.0);
    let unused_bits = 64 - layout.bits;
    let signed = move |bits: u64| (bits << unused_bits) as i64 >> unused_bits;
    let integers = Values::new(Meaning::Integers { white: layout.white() });
    macro_rules! floats {
        ($convert:expr) => {
            Samples::Floats(layout.band(file, 0, absent as f32, $convert)?)
        };
    }
    let (samples, values) = match (layout.number, layout.bits) {
        (Number::Unsigned, ..=16) => (
            Samples::Integers(layout.band(file, 0, absent as u16, |bits| bits as u16)?),
            Values::shades(layout.white() as u16),
        ),
        (Number::Signed, ..=16) => (
            Samples::Integers(layout.band(file, 0, (absent + SIGNED_BIAS) as u16, |bits| {
                signed(bits) as u16 ^ 0x8000
            })?),
            Values { bias: SIGNED_BIAS, is_coarse: layout.bits <= 8, ..integers },
        ),
        (Number::Unsigned, _) => (floats!(|bits| bits as f32), integers),
        (Number::Signed, _) => (floats!(|bits| signed(bits) as f32), integers),
        (Number::Float, 16) => (
            floats!(|bits| f16::from_bits(bits as u16).to_f32_const()),
            Values::new(Meaning::Floats),
        ),
        (Number::Float, 32) => {
            (floats!(|bits| f32::from_bits(bits as u32)), Values::new(Meaning::Floats))
        }
        (Number::Float, _) => {
            (floats!(|bits| f64::from_bits(bits) as f32), Values::new(Meaning::Floats))
        }
    };
    Ok(Raster::new(layout.size, samples, values))
}

/// The text of `<Item sample="0" role="ROLE">text</Item>` in GDAL's metadata.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let role = format!("role=\"{role}\"");
    metadata.split("<Item").find_map(|item| {
        let (attributes, rest) = item.split_once('>')?;
        (attributes.contains(&role) && attributes.contains("sample=\"0\""))
            .then_some(rest.split_once('<')?.0.trim())
    })
}

/// The metres in a unit that GDAL's metadata names.
fn unit_named(name: &str) -> Option<f64> {
    let name = name.to_ascii_lowercase();
    match name.as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "dm" => Some(0.1),
        "cm" => Some(0.01),
        "mm" => Some(0.001),
        "km" => Some(1000.0),
        _ if ["ft", "foot", "feet"].iter().any(|foot| name.contains(foot)) => {
            Some(if name.contains("us") { US_SURVEY_FOOT } else { FOOT })
        }
        _ => None,
    }
}
