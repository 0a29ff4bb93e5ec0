//! Heights from the pixels of an image that may be in colour.

use std::ops::Range;

use glam::UVec2;

use super::raster::Raster;
use super::values::{Meaning, Values};
use super::{Encoding, MapFault};
use crate::heights::grid::{Sample, Samples, with_samples};
use crate::raster::{sample_count, zeroed};

/// Channels that differ by less than this share of white are the same but for lossy compression.
const TINT: f32 = 0.05;
/// The share of pixels that may be in colour, such as a label, in an image that still counts as grey.
const STRAY_SHARE: f64 = 0.01;

/// Terrarium's red for the first 256 m above the sea.
const LOWLAND_RED: u16 = 128;

/// Red, green and blue.
type Pixel = [u16; 3];

/// Takes pixels in reading order, and keeps only their heights.
pub(super) struct PixelReader {
    size: UVec2,
    white: u16,
    encoding: Option<Encoding>,
    samples: Samples,
    not_grey: usize,
    not_red: usize,
    /// Those that Terrarium would make low land of.
    lowland: usize,
    /// The runs of pixels that can't be seen.
    transparent: Vec<Range<usize>>,
}

impl PixelReader {
    pub fn new(size: UVec2, white: u16, encoding: Option<Encoding>) -> Result<Self, MapFault> {
        let count = sample_count(size)?;
        let mut samples = match encoding {
            None | Some(Encoding::Red) => Samples::Integers(zeroed(count)?),
            Some(_) if white == 255 => Samples::Floats(zeroed(count)?),
            Some(_) => return Err(not_encoded()),
        };
        with_samples!(&mut samples, |values| values.clear());
        Ok(Self {
            size,
            white,
            encoding,
            samples,
            not_grey: 0,
            not_red: 0,
            lowland: 0,
            transparent: Vec::new(),
        })
    }

    /// Takes pixels of 1 to 4 interleaved channels: grey, grey and alpha, RGB or RGBA.
    pub fn push_interleaved<T: Copy + Into<u16>>(
        &mut self,
        values: &[T],
        channels: usize,
    ) -> Result<(), MapFault> {
        let is_grey_wanted = self.encoding.is_none();
        // Most rows are opaque, and a test without an early exit is vectorised.
        let has_zero = || values.iter().fold(false, |any, &it| any | (it.into() == 0));
        if channels.is_multiple_of(2) && has_zero() {
            self.note_transparent(
                values.iter().skip(channels - 1).step_by(channels).map(|&it| it.into()),
            );
        }
        match (channels, &mut self.samples) {
            (1, Samples::Integers(heights)) => {
                heights.extend(values.iter().map(|&grey| grey.into()))
            }
            (2, Samples::Integers(heights)) => {
                heights.extend(values.as_chunks().0.iter().map(|&[grey, _]| grey.into()))
            }
            (3, _) => {
                self.push(values.as_chunks().0.iter().map(|pixel: &[T; 3]| pixel.map(T::into)))
            }
            (4, _) => self.push(values.as_chunks().0.iter().map(|pixel: &[T; 4]| {
                match pixel.map(T::into) {
                    // Its colour is no sign of what the picture holds.
                    [red, _, _, 0] if is_grey_wanted => [red; 3],
                    [red, green, blue, _] => [red, green, blue],
                }
            })),
            _ => return Err(not_encoded()),
        }
        Ok(())
    }

    fn note_transparent(&mut self, alphas: impl Iterator<Item = u16>) {
        let first = with_samples!(&self.samples, |values| values.len());
        for (index, _) in (first..).zip(alphas).filter(|&(_, alpha)| alpha == 0) {
            match self.transparent.last_mut() {
                Some(run) if run.end == index => run.end += 1,
                _ => self.transparent.push(index..index + 1),
            }
        }
    }

    pub fn push(&mut self, pixels: impl Iterator<Item = Pixel>) {
        match &mut self.samples {
            Samples::Integers(heights) => {
                let tint = (f32::from(self.white) * TINT) as u16;
                let (mut not_grey, mut not_red, mut lowland) = (0, 0, 0);
                heights.extend(pixels.map(|[red, green, blue]| {
                    if red != green || red != blue {
                        lowland += usize::from(red == LOWLAND_RED);
                        not_grey += usize::from(red.abs_diff(green).max(red.abs_diff(blue)) > tint);
                    }
                    not_red += usize::from(green.max(blue) > tint);
                    red
                }));
                self.not_grey += not_grey;
                self.not_red += not_red;
                self.lowland += lowland;
            }
            Samples::Floats(heights) => {
                let encoding = self.encoding.unwrap_or(Encoding::TerrainRgb);
                heights.extend(pixels.map(|pixel| decode_height(encoding, pixel)));
            }
        }
    }

    /// Undoes a decoder's stretch of the file's `white` to that of the type, which rounded every value.
    pub fn restore_white(&mut self, white: u16) {
        if let Samples::Integers(heights) = &mut self.samples
            && white != self.white
        {
            let factor = f32::from(white) / f32::from(self.white);
            heights
                .iter_mut()
                .for_each(|height| *height = u16::nearest(f32::from(*height) * factor));
            self.white = white;
        }
    }

    pub fn finish(self) -> Result<Raster, MapFault> {
        let count = self.size.element_product() as usize;
        let is_colourful = self.not_grey.min(self.not_red) > (count as f64 * STRAY_SHARE) as usize;
        // Low land in Terrarium's colours is all but red.
        let is_encoded = self.white == 255 && 2 * self.lowland > count;
        if self.encoding.is_none() && (is_colourful || is_encoded) {
            return Err(MapFault::NeedsEncoding);
        }
        let values = match self.samples {
            Samples::Integers(_) => Values::shades(self.white),
            Samples::Floats(_) => Values::new(Meaning::METRES),
        };
        let is_from_colours = matches!(self.samples, Samples::Floats(_));
        let mut raster = Raster::new(self.size, self.samples, values);
        raster.header.is_from_colours = is_from_colours;
        // Some editors leave all of a picture's alpha at zero, and show it all the same.
        if is_from_colours || self.transparent.first() != Some(&(0..count)) {
            raster.make_void(self.transparent.into_iter().flatten());
        }
        Ok(raster)
    }
}

/// In metres. White is a void; black is found to be one by how far it lies from the ground beside it.
pub(super) fn decode_height(encoding: Encoding, [red, green, blue]: Pixel) -> f32 {
    let (zero, steps_per_metre) =
        if encoding == Encoding::Terrarium { (32768 * 256, 256.0) } else { (100_000, 10.0) };
    match i32::from(red) << 16 | i32::from(green) << 8 | i32::from(blue) {
        0xFF_FFFF => f32::NAN,
        steps => (steps - zero) as f32 / steps_per_metre,
    }
}

pub(super) fn not_encoded() -> MapFault {
    MapFault::NeedsOption(
        "Terrain-RGB and Terrarium tiles are 8-bit colour images, and this isn't one; leave out --encoding".into(),
    )
}
