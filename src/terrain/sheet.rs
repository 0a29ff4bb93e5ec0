//! The surface of a page's rivers and lakes, as strips over the cells that are wet. It reaches a little
//! under the banks: the shore is found for each pixel, from the tile's heights. Streams that are much
//! narrower than a cell would take many triangles for few pixels, and are painted on the tile instead.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec4};

use super::node::{LEAF_CELLS, Node, PAGE_STEPS};
use super::page::{APRON, PITCH};
use crate::heights::Water;
use crate::raster::squares;

/// A sheet is made in square blocks, so that a chunk can draw its own part.
const BLOCK_STEPS: usize = LEAF_CELLS as usize;
const BLOCKS_A_SIDE: usize = PAGE_STEPS / BLOCK_STEPS;
const BLOCKS: usize = BLOCKS_A_SIDE * BLOCKS_A_SIDE;
const KNOTS: usize = PAGE_STEPS + 1;
/// A stream with less than this [`Water::share`] is only painted on the tile, and one with the second is only in the sheet.
const LEAST_SHARE: f32 = 0.4;
pub const FULL_SHARE: f32 = 0.65;
/// One square stands for many cells if it is within these of them: in samples' steps, metres a second, and share.
const TOLERANCES: (f32, f32, f32) = (0.004, 0.12, 0.05);

#[derive(Clone, Copy)]
pub struct Knot {
    /// In cells from the page's corner, with the surface's height as y.
    pub position: Vec3,
    pub flow: Vec2,
    pub share: f32,
}

/// How much water one block has, and how high that lies.
#[derive(Clone, Copy, Default)]
pub struct Expanse {
    /// In square cells.
    pub area: f32,
    pub surface: f32,
}

pub struct Sheet {
    pub knots: Vec<Knot>,
    /// One strip, whose runs are joined by empty triangles.
    pub indices: Vec<u16>,
    pub blocks: Blocks,
}

/// In Morton order, so that those of any node are consecutive.
#[derive(Clone)]
pub struct Blocks {
    /// Where each begins among the indices, and where the last ends.
    starts: [u32; BLOCKS + 1],
    expanses: [Expanse; BLOCKS],
}

impl Blocks {
    /// The numbers of those that a node lies in, on the page of one that holds it.
    pub fn under(node: Node, page: Node) -> Range<usize> {
        let block_cells = page.cells() / BLOCKS_A_SIDE as i64;
        let corner = ((node.origin() - page.origin()) / block_cells).as_uvec2();
        let spread = |bits: u32| bits & 1 | (bits & 2) << 1 | (bits & 4) << 2;
        let first = (spread(corner.x) | spread(corner.y) << 1) as usize;
        first..first + ((node.cells() / block_cells).max(1) as usize).pow(2)
    }

    pub fn indices(&self, blocks: Range<usize>) -> Range<u32> {
        self.starts[blocks.start]..self.starts[blocks.end]
    }

    pub fn expanses(&self, blocks: Range<usize>) -> &[Expanse] {
        &self.expanses[blocks]
    }
}

impl Sheet {
    /// From a page's samples, which are `step` cells apart. `None` if all are dry.
    pub fn new(heights: &[f32], water: &[Water], step: f32) -> Option<Self> {
        let mut builder = Builder {
            heights,
            water,
            step,
            numbers: vec![u16::MAX; KNOTS * KNOTS],
            knots: Vec::new(),
            indices: Vec::new(),
        };
        let mut blocks = Blocks { starts: [0; _], expanses: [Expanse::default(); _] };
        for number in 0..BLOCKS {
            let gather = |bits: usize| (bits & 1 | bits >> 1 & 2 | bits >> 2 & 4) as u32;
            let corner = UVec2::new(gather(number), gather(number >> 1)) * BLOCK_STEPS as u32;
            blocks.expanses[number] = builder.add_block(corner);
            blocks.starts[number + 1] = builder.indices.len() as u32;
        }
        let Builder { knots, indices, .. } = builder;
        (!indices.is_empty()).then_some(Self { knots, indices, blocks })
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.knots) + size_of_val(&*self.indices)
    }
}

struct Builder<'a> {
    heights: &'a [f32],
    water: &'a [Water],
    step: f32,
    /// Each sample's place among the knots, once it has one.
    numbers: Vec<u16>,
    knots: Vec<Knot>,
    indices: Vec<u16>,
}

fn index_of(sample: UVec2) -> usize {
    (sample.y as usize + APRON) * PITCH + sample.x as usize + APRON
}

impl Builder<'_> {
    fn add_block(&mut self, corner: UVec2) -> Expanse {
        // A bit for each sample of each row.
        let (mut wet, mut known) = ([0_u32; BLOCK_STEPS + 1], [0_u32; BLOCK_STEPS + 1]);
        let mut expanse = Expanse::default();
        for row in 0..=BLOCK_STEPS {
            let start = index_of(corner) + row * PITCH;
            let samples =
                self.water[start..=start + BLOCK_STEPS].iter().zip(&self.heights[start..]);
            for (column, (water, &height)) in samples.enumerate() {
                known[row] |= u32::from(water.surface.is_finite()) << column;
                if water.surface > height && water.share > LEAST_SHARE {
                    wet[row] |= 1 << column;
                    expanse.area += water.share;
                    expanse.surface +=
                        (water.surface - expanse.surface) * water.share / expanse.area;
                }
            }
        }
        // And for each cell that is yet to be covered.
        let mut cells: [u32; BLOCK_STEPS] = std::array::from_fn(|row| {
            let (any, all) = (wet[row] | wet[row + 1], known[row] & known[row + 1]);
            (any | any >> 1) & all & all >> 1
        });
        for side in [16, 8, 4] {
            for first in squares(UVec2::ZERO, UVec2::splat(BLOCK_STEPS as u32 / side - 1))
                .map(|it| it * side)
            {
                let (rows, mask) =
                    (&mut cells[first.y as usize..][..side as usize], !(!0 << side) << first.x);
                if rows.iter().all(|row| row & mask == mask) && self.is_even(corner + first, side) {
                    rows.iter_mut().for_each(|row| *row &= !mask);
                    self.add_run(corner + first, 1, side);
                }
            }
        }
        for (row, mut cells) in (0..).zip(cells) {
            while cells != 0 {
                let first = cells.trailing_zeros();
                let count = (cells >> first).trailing_ones();
                self.add_run(corner + UVec2::new(first, row), count, 1);
                cells &= !0 << (first + count);
            }
        }
        Expanse { area: expanse.area * self.step * self.step, ..expanse }
    }

    /// Whether the water in a square is nearly what its corners say.
    fn is_even(&self, corner: UVec2, side: u32) -> bool {
        let at = |offset: UVec2| {
            let Water { surface, flow, share, .. } = self.water[index_of(corner + offset)];
            Vec4::new(surface, flow.x, flow.y, share)
        };
        let [a, b, c, d] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|it| at(it * side));
        let limits = Vec4::new(TOLERANCES.0 * self.step, TOLERANCES.1, TOLERANCES.1, TOLERANCES.2);
        squares(UVec2::ZERO, UVec2::splat(side)).all(|offset| {
            let share = offset.as_vec2() / side as f32;
            (a.lerp(b, share.x).lerp(c.lerp(d, share.x), share.y) - at(offset))
                .abs()
                .cmple(limits)
                .all()
        })
    }

    /// A row of squares, each of which is so many samples wide.
    fn add_run(&mut self, corner: UVec2, count: u32, side: u32) {
        let rungs = (0..=count).flat_map(|column| [0, 1].map(|row| UVec2::new(column, row)));
        let ends = [UVec2::ZERO, UVec2::new(count, 1)];
        for offset in [ends[0]].into_iter().chain(rungs).chain([ends[1]]) {
            let number = self.knot(corner + offset * side);
            self.indices.push(number);
        }
    }

    fn knot(&mut self, sample: UVec2) -> u16 {
        let number = &mut self.numbers[sample.y as usize * KNOTS + sample.x as usize];
        if *number == u16::MAX {
            let (Water { surface, flow, share, .. }, place) =
                (self.water[index_of(sample)], sample.as_vec2() * self.step);
            *number = self.knots.len() as u16;
            self.knots.push(Knot { position: Vec3::new(place.x, surface, place.y), flow, share });
        }
        *number
    }
}

#[cfg(test)]
mod tests {
    use glam::{I64Vec2, Vec3Swizzles};

    use super::*;

    /// Level water in a round hollow, with some flow at its middle.
    #[test]
    fn each_node_gets_the_wet_cells_that_lie_on_it_once() {
        let away = |index: usize| {
            Vec2::new((index % PITCH) as f32, (index / PITCH) as f32)
                .distance(Vec2::new(60.0, 80.0))
        };
        let heights = Vec::from_iter((0..PITCH * PITCH).map(|index| away(index) - 40.0));
        let flow = |index| Vec2::X * (10.0 - away(index)).max(0.0);
        let water = Vec::from_iter((0..PITCH * PITCH).map(|index| Water {
            surface: 0.0,
            flow: flow(index),
            share: 1.0,
            nearness: 1.0,
        }));
        let sheet = Sheet::new(&heights, &water, 2.0).unwrap();
        let page = Node { level: 4, index: I64Vec2::new(-3, 5) };

        let mut area = 0.0;
        for node in page.children().into_iter().flat_map(Node::children) {
            let range = sheet.blocks.indices(Blocks::under(node, page));
            let corner = (node.origin() - page.origin()).as_vec2();
            for &triangle in sheet.indices[range.start as usize..range.end as usize].array_windows()
            {
                let [a, b, c] =
                    triangle.map(|it| sheet.knots[usize::from(it)].position.xz() - corner);
                assert!(a.min_element() >= 0.0 && a.max_element() <= node.cells() as f32);
                area += (b - a).perp_dot(c - a).abs() / 2.0;
            }
        }
        // The pond, and the cells along its shore.
        let pond = std::f32::consts::PI * 80.0 * 80.0;
        assert!((pond..1.1 * pond).contains(&area), "{area}");
        assert!(Sheet::new(&vec![1.0; PITCH * PITCH], &water, 2.0).is_none());
    }
}
