//! Heights from the pixels of an image that may be in colour.

use glam::UVec2;

use super::raster::Raster;
use super::values::{Meaning, Values};
use super::{Encoding, MapFault};
use crate::heights::grid::{Sample, Samples, sample_count, with_samples, zeroed};

/// Channels that differ by less than this share of white are the same but for lossy compression.
const TINT: f32 = 0.05;
/// The share of pixels that may be in colour, such as a label, in an image that still counts as grey.
const STRAY_SHARE: f64 = 0.01;

/// Red, green, blue and alpha.
pub(super) type Pixel = [u16; 4];

/// Takes pixels in reading order, and keeps only their heights.
pub(super) struct PixelReader {
    size: UVec2,
    white: u16,
    encoding: Option<Encoding>,
    samples: Samples,
    not_grey: usize,
    not_red: usize,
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
        Ok(Self { size, white, encoding, samples, not_grey: 0, not_red: 0 })
    }

    /// Takes pixels of 1 to 4 interleaved channels: grey, grey and alpha, RGB or RGBA.
    pub fn push_interleaved<T: Copy + Into<u16>>(
        &mut self,
        values: &[T],
        channels: usize,
    ) -> Result<(), MapFault> {
        match (channels, &mut self.samples) {
            (1, Samples::Integers(heights)) => {
                heights.extend(values.iter().map(|&grey| grey.into()))
            }
            (2, Samples::Integers(heights)) => {
                heights.extend(values.as_chunks().0.iter().map(|&[grey, _]| grey.into()))
            }
            (3, _) => self.push(
                values
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[r, g, b]| [r.into(), g.into(), b.into(), u16::MAX]),
            ),
            (4, _) => {
                self.push(values.as_chunks().0.iter().map(|pixel: &[T; 4]| pixel.map(T::into)))
            }
            _ => return Err(not_encoded()),
        }
        Ok(())
    }

    pub fn push(&mut self, pixels: impl Iterator<Item = Pixel>) {
        match &mut self.samples {
            Samples::Integers(heights) => {
                let tint = (f32::from(self.white) * TINT) as u16;
                let (mut not_grey, mut not_red) = (0, 0);
                heights.extend(pixels.map(|[red, green, blue, _]| {
                    if red != green || red != blue {
                        not_grey += usize::from(red.abs_diff(green).max(red.abs_diff(blue)) > tint);
                    }
                    not_red += usize::from(green.max(blue) > tint);
                    red
                }));
                self.not_grey += not_grey;
                self.not_red += not_red;
            }
            Samples::Floats(heights) => {
                let (zero, steps_per_metre) = if self.encoding == Some(Encoding::Terrarium) {
                    (32768 * 256, 256.0)
                } else {
                    (100_000, 10.0)
                };
                heights.extend(pixels.map(|[red, green, blue, alpha]| {
                    let steps = i32::from(red) << 16 | i32::from(green) << 8 | i32::from(blue);
                    if alpha == 0 { f32::NAN } else { (steps - zero) as f32 / steps_per_metre }
                }));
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
        let strays = (f64::from(self.size.element_product()) * STRAY_SHARE) as usize;
        if self.encoding.is_none() && self.not_grey.min(self.not_red) > strays {
            return Err(MapFault::NeedsOption(
                "the image is in colour, so say how it holds heights: --encoding terrain-rgb (Mapbox), \
                 --encoding terrarium (Mapzen) or --encoding red. A photo or a tinted map holds none"
                    .into(),
            ));
        }
        let values = match self.samples {
            Samples::Integers(_) => Values::shades(self.white),
            Samples::Floats(_) => Values::new(Meaning::METRES),
        };
        let is_from_colours = matches!(self.samples, Samples::Floats(_));
        Ok(Raster { is_from_colours, ..Raster::new(self.size, self.samples, values) })
    }
}

pub(super) fn not_encoded() -> MapFault {
    MapFault::NeedsOption(
        "Terrain-RGB and Terrarium tiles are 8-bit colour images, and this isn't one; leave out --encoding".into(),
    )
}
