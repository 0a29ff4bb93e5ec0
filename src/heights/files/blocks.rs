//! A file whose samples can be read a block at a time: a TIFF, or one with no compression at all.

use glam::UVec2;

use super::colour::decode_height;
use super::header::Header;
use super::raster::Raster;
use super::values::{Meaning, SIGNED_BIAS, Values};
use super::{Encoding, MapFault, Progress};
use crate::heights::grid::Samples;
use crate::raster::input::Bytes;
use crate::raster::layout::{Band, Layout};
use crate::raster::location::Location;
use crate::raster::planes::{Decoded, Image, Plane, with_float_converter};
use crate::raster::sample_count;
use crate::raster::words::{Number, Words};

pub(super) struct Blocks {
    pub header: Header,
    /// The finest first.
    pub images: Vec<Image>,
    /// How three bands hold the heights, if they do.
    pub encoding: Option<Encoding>,
    /// The file, if it was unpacked to be opened.
    pub unpacked: Option<Bytes>,
}

/// What samples of a type mean, where nothing else says.
pub(super) fn values_of(words: Words) -> Values {
    let integers = Values::new(Meaning::Integers { white: words.white() });
    match (words.number, words.bits) {
        (Number::Unsigned, ..=16) => Values::shades(words.white() as u16),
        (Number::Signed, ..=16) => {
            Values { bias: SIGNED_BIAS, is_coarse: words.bits <= 8, ..integers }
        }
        (Number::Float, _) => Values::new(Meaning::Floats),
        _ => integers,
    }
}

impl Blocks {
    /// Rows of samples that follow each other from an offset on.
    pub fn plain(
        file: &Location,
        size: UVec2,
        words: Words,
        offset: u64,
        row_bytes: u64,
    ) -> Result<Self, MapFault> {
        if size.min_element() < 2 {
            return Err(MapFault::TooSmall(size));
        }
        let length = row_bytes.saturating_mul(size.y.into()).saturating_add(offset);
        crate::raster::input::check_claim(length, file.length, 1)?;
        let layout = Layout::plain(size, words, offset, row_bytes).checked(file.length)?.into();
        let images =
            vec![Image { samples: Plane { file: file.clone(), layout, band: 0 }, mask: None }];
        Ok(Self {
            header: Header::new(size, values_of(words)),
            images,
            encoding: None,
            unpacked: None,
        })
    }

    /// As in GDAL, a block that was left out is no data if the file has a value for that, and else zero.
    fn absent(&self) -> f64 {
        self.header.no_data.first().copied().unwrap_or(0.0)
    }

    /// All of the finest image.
    pub fn read(&self, progress: Progress) -> Result<Raster, MapFault> {
        sample_count(self.header.size)?;
        let Image { samples: Plane { file, layout, .. }, mask } = &self.images[0];
        let (words, absent) = (layout.words, self.absent());
        let bytes = &self.unpacked.clone().map_or_else(|| file.open_whole(), Ok)?;
        let floats = |number| {
            with_float_converter!(words, |convert| {
                layout.read(bytes, &Band { number, absent: absent as f32, convert }, progress)
            })
        };
        let samples = match (self.encoding, words.number, words.bits) {
            (Some(encoding), ..) => Samples::Floats(decode_bands(encoding, floats)?),
            (None, Number::Unsigned, ..=16) => {
                let band = Band { number: 0, absent: absent as u16, convert: |bits| bits as u16 };
                Samples::Integers(layout.read(bytes, &band, progress)?)
            }
            (None, Number::Signed, bits @ ..=16) => {
                let convert =
                    |word: u64| ((word as i16) << (16 - bits) >> (16 - bits)) as u16 ^ 0x8000;
                let band = Band { number: 0, absent: (absent + SIGNED_BIAS) as u16, convert };
                Samples::Integers(layout.read(bytes, &band, progress)?)
            }
            _ => Samples::Floats(floats(0)?),
        };
        let mut raster = Raster { header: self.header.clone(), samples };
        if let Some(mask) = mask {
            cut_out(mask, &mut raster, (mask.file.stamp == file.stamp).then_some(bytes))?;
        }
        Ok(raster)
    }

    /// Whether the coarsest overview's samples are among those of the next image.
    pub fn has_picked_overviews(&self, decoded: &Decoded) -> Result<bool, MapFault> {
        let [.., finer, coarse] = &self.images[..] else { return Ok(false) };
        let (last, size) = (self.images.len() - 1, coarse.samples.layout.size);
        let step = finer.samples.layout.size.as_dvec2() / size.as_dvec2();
        // Within a quarter of the coarse image, so that the finer one's blocks are few.
        let lines = |axis: usize, step: f64| {
            let lines = (0..16).map(|line| f64::from(size[axis].min(512) * (line + 16) / 64));
            lines.map(|line| (line * step + 0.5) as u32).collect::<Vec<_>>()
        };
        let picked = self.pick(last, (&lines(0, 1.0), &lines(1, 1.0)), decoded)?;
        let under = self.pick(last - 1, (&lines(0, step.x), &lines(1, step.y)), decoded)?;
        let is_level = picked.iter().all(|value| value.to_bits() == picked[0].to_bits());
        Ok(!is_level && picked.iter().zip(under).all(|(own, its)| own.to_bits() == its.to_bits()))
    }

    /// The file's own values where some columns and rows of an image cross. Masked ones are NaN.
    pub fn pick(
        &self,
        image: usize,
        lines: (&[u32], &[u32]),
        decoded: &Decoded,
    ) -> Result<Vec<f32>, MapFault> {
        let Image { samples, mask } = &self.images[image];
        let of_band =
            |band| Plane { band, ..samples.clone() }.pick(lines, self.absent() as f32, decoded);
        let mut values = match self.encoding {
            Some(encoding) => decode_bands(encoding, of_band)?,
            None => of_band(0)?,
        };
        if let Some(mask) = mask {
            for (value, opacity) in values.iter_mut().zip(mask.pick(lines, 0.0, decoded)?) {
                *value = if opacity == 0.0 { f32::NAN } else { *value };
            }
        }
        Ok(values)
    }
}

fn decode_bands(
    encoding: Encoding,
    band: impl Fn(usize) -> Result<Vec<f32>, MapFault>,
) -> Result<Vec<f32>, MapFault> {
    let colours = band(0)?.into_iter().zip(band(1)?).zip(band(2)?);
    Ok(colours
        .map(|((red, green), blue)| decode_height(encoding, [red, green, blue].map(|it| it as u16)))
        .collect())
}

/// Makes voids where a mask is zero. `bytes` are its file's, if that is open.
pub(super) fn cut_out(
    mask: &Plane,
    raster: &mut Raster,
    bytes: Option<&Bytes>,
) -> Result<(), MapFault> {
    let bytes = bytes.cloned().map_or_else(|| mask.file.open_whole(), Ok)?;
    let band = Band { number: mask.band, absent: 0, convert: |bits| u8::from(bits != 0) };
    let opaque = mask.layout.read(&bytes, &band, &|_| {})?;
    raster.make_void((0..opaque.len()).filter(|&index| opaque[index] == 0));
    Ok(())
}
