//! A streamed map's samples as they are used: in metres, with the voids filled or made holes.

use glam::UVec2;

use crate::heights::MapError;
use crate::heights::Region;
use crate::heights::files::Scaling;
use crate::heights::voids::{Rules, Voids};
use crate::raster::loader::Work;
use crate::raster::overviews::Overviews;
use crate::raster::{Window, squares};

const SIDE: u32 = 128;
/// Pages and a file's tiles start at multiples of 128, and are read with a border. Blocks that start
/// halfway between make a page need four of them and not nine.
const SHIFT: u32 = SIDE / 2;
/// A void is filled from samples up to this far beyond the furthest that would make it a hole.
const APRON: u32 = 8;

pub(super) struct Block {
    pub heights: Vec<f32>,
    pub holes: Option<Vec<bool>>,
}

pub(super) struct Blocks {
    pub overviews: Overviews<f32>,
    pub scaling: Scaling,
    /// The height where there is nothing to go by.
    pub unknown: f32,
}

impl Blocks {
    /// The blocks that hold a window.
    pub fn under(&self, window: Window) -> impl Iterator<Item = Window> + use<> {
        let whole = self.overviews.mosaic.whole(window.level);
        squares((window.origin + SHIFT) / SIDE, (window.end() - 1 + SHIFT) / SIDE).map(
            move |index| {
                let origin = (index * SIDE).saturating_sub(UVec2::splat(SHIFT));
                Window { origin, size: (index * SIDE + SHIFT).min(whole.size) - origin, ..whole }
            },
        )
    }

    /// All that a block's voids are judged and filled by.
    fn surroundings(&self, block: Window) -> (Window, Rules) {
        let (mosaic, level) = (&self.overviews.mosaic, block.level);
        let (rules, whole) = (Rules::of_map(mosaic.grid.size).at_level(level), mosaic.whole(level));
        let reach = UVec2::splat(rules.depth + APRON);
        let (origin, end) =
            (block.origin.saturating_sub(reach), (block.end() + reach).min(whole.size));
        let edges = [origin.y == 0, end.y == whole.size.y, origin.x == 0, end.x == whole.size.x];
        (Window { level, origin, size: end - origin }, Rules { edges, ..rules })
    }
}

impl Work for Blocks {
    type Block = Block;
    type Step = Window;

    fn next_step(&self, block: Window, turn: usize) -> Option<Window> {
        self.overviews.next_step(self.surroundings(block).0, turn)
    }

    fn take_step(&self, step: Window) -> Result<(), MapError> {
        self.overviews.build(step)
    }

    fn make(&self, block: Window) -> Result<Block, MapError> {
        let (mut heights, mut holes) = (self.overviews.read(block)?, None);
        if heights.iter().fold(false, |any, height| any | height.is_nan()) {
            let (wider, rules) = self.surroundings(block);
            let mut values = self.overviews.read(wider)?;
            if values.iter().all(|value| value.is_nan()) {
                return Ok(Block {
                    heights: vec![self.unknown; block.area()],
                    holes: Some(vec![true; block.area()]),
                });
            }
            let voids = Voids::find_by(rules, wider.size, &values, f32::is_nan);
            voids.fill(&mut values);
            wider.copy(&values, block, &mut heights);
            let origin = (block.origin - wider.origin).as_i64vec2();
            holes = voids.holes(Region { level: 0, origin, size: block.size });
        }
        // Heights must be finite, whatever a scale makes of a wild sample.
        heights
            .iter_mut()
            .for_each(|height| *height = self.scaling.metres(*height).clamp(-1e30, 1e30));
        Ok(Block { heights, holes })
    }

    fn bytes(block: &Block) -> usize {
        size_of_val(&block.heights[..]) + block.holes.as_ref().map_or(0, Vec::len)
    }
}
