//! A page's normals and heights as texels. Pixels are lit and coloured from these, so a coarse mesh
//! shows full detail and a change of mesh changes neither.

use std::sync::Arc;

use glam::{I64Vec2, IVec2, Vec4};
use image::RgbaImage;

use super::ground::Ground;
use super::node::PAGE_STEPS;
use super::page::{APRON, PITCH, Page};
use super::sheet::Sheet;
use crate::mipmap::halve;

/// Texels beyond each edge. Texel `TILE_BORDER` is the page's sample 0.
pub const TILE_BORDER: usize = APRON - 1;
pub const TILE_SIDE: usize = PAGE_STEPS + 2 * TILE_BORDER;

/// What the renderer wants of its tiles.
#[derive(Clone, Copy)]
pub struct TileStyle {
    pub mip_levels: usize,
    pub has_heights: bool,
}

pub struct Tile {
    /// Mip levels. Red, green and blue hold the normal, and alpha is 0 over a hole. Otherwise it falls
    /// from 255 to 128 as water is neared. With heights, on ground that has water of its own, green is instead
    /// the share that a narrow stream covers.
    pub normals: Vec<RgbaImage>,
    /// Empty if they are not wanted.
    pub heights: Vec<f32>,
    pub sheet: Option<Arc<Sheet>>,
}

impl Tile {
    pub fn bytes(&self) -> usize {
        self.normals.iter().map(|level| level.len()).sum::<usize>() + size_of_val(&*self.heights)
    }
}

pub fn tile(ground: &Ground, page: &Page, style: TileStyle) -> Tile {
    let grid = page.grid(ground, page.node);
    let sample = |texel: usize| texel as i32 - TILE_BORDER as i32;
    let (column_scales, row_scales): (Vec<f32>, Vec<f32>) = (0..TILE_SIDE)
        .map(|texel| {
            page.node.origin()
                + I64Vec2::splat(i64::from(sample(texel)) << page.node.sample_level())
        })
        .map(|cell| <(f32, f32)>::from(page.difference_scale(ground, cell)))
        .unzip();

    let paints_streams = style.has_heights && ground.terrain.source().has_water();
    let mut texels = Vec::with_capacity(TILE_SIDE * TILE_SIDE);
    for (row, row_scale) in row_scales.into_iter().enumerate() {
        let cell = page.node.origin() + (i64::from(sample(row)) << page.node.sample_level());
        let shrink = page.stretch(cell).recip();
        for column in (0..TILE_SIDE).step_by(4) {
            let at = IVec2::new(sample(column), sample(row));
            let fall = |way: IVec2| grid.four(at - way) - grid.four(at + way);
            let (x, z) = (
                fall(IVec2::X) * Vec4::from_slice(&column_scales[column..]) * shrink.x,
                fall(IVec2::Y) * (row_scale * shrink.y),
            );
            let y = (x * x + z * z + 1.0).sqrt().recip();
            let [red, green, blue] = [x * y, y, z * y].map(to_bytes);
            texels.extend((0..4).map(|lane| {
                let is_solid = !grid.is_hole(at + IVec2::X * lane as i32);
                let wetness = page.wetness.get((row + 1) * PITCH + column + lane + 1);
                let [nearness, share] = wetness.copied().unwrap_or_default();
                let alpha = (u8::MAX - nearness / 2) * u8::from(is_solid);
                [red[lane], if paints_streams { share } else { green[lane] }, blue[lane], alpha]
            }));
        }
    }
    let largest = RgbaImage::from_raw(TILE_SIDE as u32, TILE_SIDE as u32, texels.into_flattened());
    let mut levels = Vec::from_iter(largest);
    while let Some(last) = levels.last().filter(|_| levels.len() < style.mip_levels) {
        levels.push(halve(last));
    }
    let rows = (0..TILE_SIDE).filter(|_| style.has_heights);
    let rows = rows.map(|row| grid.row(sample(row), sample(0)..=sample(TILE_SIDE - 1)));
    let heights = rows.collect::<Vec<_>>().concat();
    Tile { normals: levels, heights, sheet: page.sheet.clone().filter(|_| style.has_heights) }
}

/// Adding this leaves a float's rounded value in its lowest bits, which is several times quicker
/// than `as u8`.
const ROUNDER: f32 = (1 << 23) as f32;

/// From -1..1 to 1..255, so that 0 is exact.
fn to_bytes(values: Vec4) -> [u8; 4] {
    (values * 127.0 + (128.0 + ROUNDER)).to_array().map(|value| value.to_bits() as u8)
}

/// From 0..1 to 0..255.
pub fn to_level(share: f32) -> u32 {
    (share.clamp(0.0, 1.0) * 255.0 + ROUNDER).to_bits() & 0xFF
}
