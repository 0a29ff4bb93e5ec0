//! A picture that is held whole, with its mip levels.

use glam::{DVec2, UVec2, Vec4};
use image::RgbaImage;

use crate::mipmap::halve;
use crate::raster::{Dataset, Level, MapError, Pixel};

pub(super) struct Held {
    /// Their colours are multiplied by their opacity, so that a mean takes none of what is transparent.
    pictures: Vec<RgbaImage>,
    levels: Vec<Level>,
    pub is_opaque: bool,
}

impl Held {
    pub fn new(mut picture: RgbaImage) -> Self {
        let mut is_opaque = true;
        for image::Rgba([red, green, blue, alpha]) in picture.pixels_mut().filter(|it| it[3] < 255)
        {
            is_opaque = false;
            for level in [red, green, blue] {
                *level = ((u16::from(*level) * u16::from(*alpha) + 127) / 255) as u8;
            }
        }
        let levels = Self::levels_of(picture.dimensions().into(), UVec2::ZERO);
        let pictures =
            std::iter::successors(Some(picture), |it| Some(halve(it))).take(levels.len());
        Self { pictures: pictures.collect(), levels, is_opaque }
    }

    /// Those that a picture of this size has, if any of its pixels is read with a block of so many.
    pub fn levels_of(size: UVec2, block: UVec2) -> Vec<Level> {
        let level = |number: u32| {
            let step = DVec2::splat(f64::from(1 << number));
            Level { size: size >> number, first: (step - 1.0) / 2.0, step, block: block >> number }
        };
        (0..=size.min_element().max(1).ilog2()).map(level).collect()
    }

    pub fn size(&self) -> UVec2 {
        self.levels[0].size
    }

    pub fn bytes(&self) -> usize {
        self.pictures.iter().map(|picture| picture.len()).sum()
    }
}

impl Dataset<Vec4> for Held {
    fn levels(&self) -> &[Level] {
        &self.levels
    }

    fn pick(&self, level: usize, columns: &[u32], rows: &[u32]) -> Result<Vec<Vec4>, MapError> {
        let colour = |x: u32, y: u32| match self.pictures[level].get_pixel(x, y).0 {
            [.., 0] => Vec4::VOID,
            texel => Vec4::from(texel.map(f32::from)) / 255.0,
        };
        Ok(rows.iter().flat_map(|&y| columns.iter().map(move |&x| colour(x, y))).collect())
    }
}
