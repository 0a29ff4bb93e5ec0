//! The check of the picture, so that a driver that draws wrongly or nothing cannot win.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::thumbnail;
use image::{ImageFormat, Rgba, RgbaImage};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// The longer side of the picture that a report keeps.
const KEPT_SIDE: u32 = 320;
/// Pictures are compared as averages over a grid with this many cells along its longer side, which
/// hides what drivers may do differently: edges, sample positions, filtering and dithering.
const GRID_SIDE: u32 = 80;
/// Colours this many 8-bit levels apart or fewer count as one.
const SAME_COLOUR: u8 = 4;
/// A picture is blank unless this share of it has another colour than the rest.
const LEAST_DRAWN: f64 = 0.0005;
const MOST_MEAN_LEVELS: f64 = 2.5;
/// A cell that is off by more levels shows something else.
const WRONG_CELL_LEVELS: u8 = 16;
const MOST_WRONG_CELLS: f64 = 0.005;

/// A small, opaque copy of a frame. In JSON it is a PNG in base64.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture(RgbaImage);

impl Picture {
    pub fn of(frame: &RgbaImage) -> Self {
        let (width, height) = shrunk_size(frame, KEPT_SIDE);
        let mut small = thumbnail(frame, width, height);
        small.pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
        Self(small)
    }

    pub fn image(&self) -> &RgbaImage {
        &self.0
    }
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut png = Cursor::new(Vec::new());
        self.0.write_to(&mut png, ImageFormat::Png).map_err(ser::Error::custom)?;
        serializer.serialize_str(&BASE64_STANDARD.encode(png.get_ref()))
    }
}

impl<'de> Deserialize<'de> for Picture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let decode = |text: String| -> anyhow::Result<RgbaImage> {
            let png = BASE64_STANDARD.decode(text)?;
            Ok(image::load_from_memory_with_format(&png, ImageFormat::Png)?.into_rgba8())
        };
        decode(String::deserialize(deserializer)?)
            .map(Self)
            .map_err(|error| de::Error::custom(format!("its picture is damaged ({error})")))
    }
}

/// Whether the picture is all but one flat colour.
pub fn is_blank(picture: &RgbaImage) -> bool {
    let count = picture.pixels().len();
    if count == 0 {
        return true;
    }
    let background = Rgba(std::array::from_fn(|channel| {
        let mut levels: Vec<u8> = picture.pixels().map(|pixel| pixel[channel]).collect();
        *levels.select_nth_unstable(count / 2).1
    }));
    let drawn = picture.pixels().filter(|pixel| levels_apart(pixel, &background) > SAME_COLOUR);
    (drawn.count() as f64) < LEAST_DRAWN * count as f64
}

/// Whether two pictures, of any sizes, differ by no more than two correct drivers may.
pub fn look_alike(a: &RgbaImage, b: &RgbaImage) -> bool {
    if is_blank(a) != is_blank(b) {
        return false;
    }
    let (width, height) = shrunk_size(a, GRID_SIDE);
    let [a, b] = [a, b].map(|picture| thumbnail(picture, width, height));
    let gaps: Vec<u8> = a.pixels().zip(b.pixels()).map(|(a, b)| levels_apart(a, b)).collect();
    let cells = gaps.len() as f64;
    let levels: f64 = gaps.iter().copied().map(f64::from).sum();
    let wrong = gaps.iter().filter(|&&gap| gap > WRONG_CELL_LEVELS).count() as f64;
    levels <= MOST_MEAN_LEVELS * cells && wrong <= MOST_WRONG_CELLS * cells
}

fn levels_apart(a: &Rgba<u8>, b: &Rgba<u8>) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)
}

fn shrunk_size(picture: &RgbaImage, longer_side: u32) -> (u32, u32) {
    let longer = picture.width().max(picture.height()).max(longer_side);
    let shrink = |side: u32| (side * longer_side).div_ceil(longer);
    (shrink(picture.width()), shrink(picture.height()))
}

#[cfg(test)]
mod tests {
    use super::super::simulation::{SKY, landscape};
    use super::*;

    fn changed(change: impl Fn(u32, u32, &RgbaImage) -> Rgba<u8>) -> RgbaImage {
        let original = landscape();
        RgbaImage::from_fn(original.width(), original.height(), |x, y| change(x, y, &original))
    }

    fn passes_for_the_landscape(picture: &RgbaImage) -> bool {
        look_alike(Picture::of(&landscape()).image(), Picture::of(picture).image())
    }

    #[test]
    fn one_colour_is_blank_but_a_few_digits_are_not() {
        let dithered = changed(|x, _, _| Rgba([100 + (x % 3) as u8, 0, 0, x as u8]));
        let digits = changed(|x, y, _| if x < 60 && y < 16 { Rgba([255; 4]) } else { SKY });
        assert!(is_blank(&dithered));
        assert!(!is_blank(Picture::of(&digits).image()));
        assert!(!look_alike(&digits, &changed(|_, _, _| SKY)));
    }

    #[test]
    fn tolerates_rounding_and_edges_a_pixel_apart() {
        let rounded = changed(|x, y, from| Rgba(from[(x, y)].0.map(|level| level ^ 1)));
        let shifted = changed(|x, y, from| from[(x, y.saturating_sub(1))]);
        assert!(passes_for_the_landscape(&rounded));
        assert!(passes_for_the_landscape(&shifted));
    }

    #[test]
    fn notices_a_hole_a_tint_and_swapped_channels() {
        let hole = changed(|x, y, from| if x < 110 && y > 610 { SKY } else { from[(x, y)] });
        let darker = changed(|x, y, from| Rgba(from[(x, y)].0.map(|level| level - level / 20)));
        let swapped = changed(|x, y, from| Rgba([2, 1, 0, 3].map(|channel| from[(x, y)][channel])));
        for wrong in [hole, darker, swapped] {
            assert!(!passes_for_the_landscape(&wrong));
        }
    }
}
