//! Smaller copies of a picture, for sampling it from afar.

use image::RgbaImage;

/// The next mip level: each texel is the mean of four.
pub fn halve(picture: &RgbaImage) -> RgbaImage {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut half = RgbaImage::new((picture.width() / 2).max(1), (picture.height() / 2).max(1));
    let half_width = half.width() as usize;
    let texels = picture.as_chunks::<4>().0;
    for (y, row) in half.as_chunks_mut::<4>().0.chunks_mut(half_width).enumerate() {
        let source_row = |y: usize| &texels[y.min(height - 1) * width..][..width];
        let (upper, lower) = (source_row(2 * y), source_row(2 * y + 1));
        for (x, texel) in row.iter_mut().enumerate() {
            let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
            let four = [upper[left], upper[right], lower[left], lower[right]];
            let sum =
                |channel: usize| four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>();
            *texel = std::array::from_fn(|channel| ((sum(channel) + 2) / 4) as u8);
        }
    }
    half
}
