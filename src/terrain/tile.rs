//! A page's normals as texels. Pixels are lit from these, so a coarse mesh shows full detail and
//! a change of mesh changes no lighting.

use glam::{I64Vec2, IVec2, Vec4};
use image::RgbaImage;

use super::ground::Ground;
use super::node::PAGE_STEPS;
use super::page::{APRON, Page};
use crate::mipmap::halve;

/// Texels beyond each edge. Texel `TILE_BORDER` is the page's sample 0.
pub const TILE_BORDER: usize = APRON - 1;
pub const TILE_SIDE: usize = PAGE_STEPS + 2 * TILE_BORDER;

/// What the renderer wants of its tiles.
#[derive(Clone, Copy)]
pub struct TileStyle {
    pub mip_levels: usize,
    pub water_level: f32,
    /// The greatest depth of water that alpha can hold.
    pub depth_range: f32,
}

impl TileStyle {
    /// No mip levels, and no water.
    pub const PLAIN: Self = Self { mip_levels: 1, water_level: -1e30, depth_range: 1.0 };
}

/// The tile's mip levels. Red, green and blue hold the normal. Alpha is the signed square root of the depth of water, so
/// that it is finest at the shore.
pub fn tile(ground: &Ground, page: &Page, style: TileStyle) -> Vec<RgbaImage> {
    let TileStyle { mip_levels, water_level, depth_range } = style;
    let grid = page.grid(ground, page.node);
    let sample = |texel: usize| texel as i32 - TILE_BORDER as i32;
    let (column_scales, row_scales): (Vec<f32>, Vec<f32>) = (0..TILE_SIDE)
        .map(|texel| {
            page.node.origin()
                + I64Vec2::splat(i64::from(sample(texel)) << page.node.sample_level())
        })
        .map(|cell| <(f32, f32)>::from(page.difference_scale(ground, cell)))
        .unzip();

    let mut texels = Vec::with_capacity(TILE_SIDE * TILE_SIDE);
    for (row, row_scale) in row_scales.into_iter().enumerate() {
        for column in (0..TILE_SIDE).step_by(4) {
            let at = IVec2::new(sample(column), sample(row));
            let fall = |way: IVec2| grid.four(at - way) - grid.four(at + way);
            let (x, z) = (
                fall(IVec2::X) * Vec4::from_slice(&column_scales[column..]),
                fall(IVec2::Y) * row_scale,
            );
            let y = (x * x + z * z + 1.0).sqrt().recip();
            let depth =
                ((water_level - grid.four(at)) / depth_range).clamp(Vec4::NEG_ONE, Vec4::ONE);
            let channels = [x * y, y, z * y, depth.abs().sqrt().copysign(depth)].map(to_bytes);
            texels.extend((0..4).map(|lane| channels.map(|channel| channel[lane])));
        }
    }
    let largest = RgbaImage::from_raw(TILE_SIDE as u32, TILE_SIDE as u32, texels.into_flattened());
    let mut levels = Vec::from_iter(largest);
    while let Some(last) = levels.last().filter(|_| levels.len() < mip_levels) {
        levels.push(halve(last));
    }
    levels
}

/// Adding this leaves a float's rounded value in its lowest bits, which is several times quicker
/// than `as u8`.
const ROUNDER: f32 = (1 << 23) as f32;

/// From -1..1 to 1..255, so that 0 is exact.
fn to_bytes(values: Vec4) -> [u8; 4] {
    (values * 127.0 + (128.0 + ROUNDER)).to_array().map(|value| value.to_bits() as u8)
}

/// From 0..1 to 0..255.
pub(super) fn to_level(share: f32) -> u32 {
    (share.clamp(0.0, 1.0) * 255.0 + ROUNDER).to_bits() & 0xFF
}
