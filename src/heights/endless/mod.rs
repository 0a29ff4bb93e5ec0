//! The endless world: heights made from a seed.
//!
//! The world is built as a pyramid, of which each level is the one above, interpolated, plus one octave of
//! [`erosion`](super::erosion). Water is fitted into it on the way down:
//!
//! 1. [`coasts`] parts the world into continents, and [`relief`] lays out their ranges and basins.
//! 2. [`drainage`] solves where one continent's water goes, on a grid of 512 m. [`network`] makes that into
//!    winding [`reach`]es, and [`continent`] keeps the result.
//! 3. At each finer level, [`survey`] finds the samples near water, and [`valleys`] shapes them to hold it.
//!
//! Once its continent is solved, a sample costs about the same at every level, and reads only a few round it.

mod coasts;
mod continent;
mod drainage;
mod network;
mod reach;
mod relief;
mod resample;
mod survey;
#[cfg(test)]
mod tests;
mod valleys;
mod viewpoint;

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, UVec2};

use self::continent::{BLOCK_LEVEL, BLOCK_SIDE, Continents, OPEN_SEA};
use self::drainage::NODE_LEVEL;
use self::relief::Relief;
use self::survey::{Area, Waters};
use self::valleys::Land;
use super::erosion::grid::{Window, upsample};
use super::erosion::layer::{self, Layer, spacing};
use super::{HeightSource, Reading, Region};

/// No water bears on a sample that is more than this many nodes from the node that it belongs to.
const WATER_RANGE: i64 = 5;

/// Ground without end, with a sample every metre: continents with mountain ranges, plains, rivers and lakes.
///
/// Heights depend only on the seed, the level and the place. Clones share the drainage that has been solved.
#[derive(Clone)]
pub struct Endless {
    relief: Relief,
    continents: Arc<Continents>,
}

impl Endless {
    /// The height of the sea, in metres. It is dry, and so are rivers and lakes, unless this is given as
    /// [`RenderOptions::water_level`](crate::render::RenderOptions::water_level).
    pub const WATER_LEVEL: f32 = 0.0;

    /// The world that `seed` stands for.
    pub fn new(seed: u64) -> Self {
        Self { relief: Relief::new(seed), continents: Arc::default() }
    }

    /// A scenic opening view, as the eye and the point that it looks at. The eye is above dry, gentle
    /// ground, and looks along a river to high mountains.
    pub fn viewpoint(&self) -> (DVec3, DVec3) {
        viewpoint::find(self)
    }

    /// Solves the drainage of the continent that a place belongs to, unless that has been done. Reading
    /// does so too, and this lets another thread get there first.
    pub fn prepare(&self, place: DVec2) {
        self.continents.get(&self.relief, self.relief.coasts.locate(place.as_i64vec2()).0);
    }

    /// The land over an aligned window.
    fn land(&self, level: u32, window: Window) -> Land {
        if level >= NODE_LEVEL {
            return Land::dry(self.relief.layer(level, window));
        }
        let mut windows = vec![window];
        (level..NODE_LEVEL)
            .for_each(|_| windows.push(windows[windows.len() - 1].parent().aligned()));
        let nodes = windows.pop().unwrap_or(window);

        let blocks = blocks_round(nodes);
        let continents =
            Vec::from_iter(blocks.samples().map(|block| {
                self.continents.get(&self.relief, continent::owner(&self.relief, block))
            }));
        let found = continents.iter().zip(blocks.samples());
        let found = Vec::from_iter(found.map(|(all, block)| all.get(&block)));
        let mut land = Land::dry(Layer::from_iter(nodes.samples().map(|node| {
            let place = (node - blocks.origin * BLOCK_SIDE as i64).as_usizevec2();
            let (block, within) = (place / BLOCK_SIDE, place % BLOCK_SIDE);
            found[block.y * blocks.width + block.x]
                .map_or(OPEN_SEA, |it| it.fields[within.y * BLOCK_SIDE + within.x])
        })));
        let mut waters = Waters {
            reaches: found.iter().flatten().flat_map(|block| &block.reaches).collect(),
            pools: found.iter().flatten().flat_map(|block| block.pools.iter().copied()).collect(),
        };
        for (level, &window) in (level..NODE_LEVEL).zip(&windows).rev() {
            let area = Area { level, window };
            waters = waters.within(area);
            land = Land {
                layer: self.relief.finer(level, window, &land.layer),
                dampness: finer_dampness(&land.dampness, window),
                riversides: waters.riversides(area),
                lakesides: waters.lakesides(area),
            };
            land.fit(spacing(level));
        }
        land
    }
}

/// The blocks that hold some nodes, and all water that may bear on those.
fn blocks_round(nodes: Window) -> Window {
    let size = I64Vec2::new(nodes.width as i64, nodes.height as i64);
    let [first, last] = [nodes.origin - WATER_RANGE, nodes.origin + size + WATER_RANGE]
        .map(|node| node >> (BLOCK_LEVEL - NODE_LEVEL));
    let size = (last - first + 1).as_usizevec2();
    Window { origin: first, width: size.x, height: size.y }
}

fn finer_dampness(coarse: &[f32], window: Window) -> Vec<f32> {
    if coarse.iter().all(|&dampness| dampness == 0.0) {
        return Vec::new();
    }
    let fine = upsample(coarse, window);
    let rows = fine.chunks(window.bordered().width).skip(1).take(window.height);
    Vec::from_iter(rows.map(|row| &row[1..][..window.width])).concat()
}

impl fmt::Debug for Endless {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Endless").field("seed", &self.relief.seed).finish_non_exhaustive()
    }
}

impl HeightSource for Endless {
    fn cell_size(&self) -> DVec2 {
        DVec2::ONE
    }

    fn size(&self) -> Option<UVec2> {
        None
    }

    fn range(&self) -> (f32, f32) {
        (layer::BOTTOM, layer::CEILING)
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        self.read(region, true).heights
    }

    fn has_water(&self) -> bool {
        true
    }

    fn read(&self, region: Region, _wait: bool) -> Reading {
        let (level, asked) = (region.level, Window::of(region));
        let window = asked.aligned();
        let land = self.land(level, window);
        let skipped = (asked.origin.x - window.origin.x) as usize;
        let mut heights = Vec::with_capacity(asked.area());
        let mut water = land.has_water().then(|| Vec::with_capacity(asked.area()));
        let mut row = Vec::new();
        for start in (0..asked.height).map(|row| row * window.width) {
            row.splice(.., land.layer.surface(start..start + window.width));
            let row = &mut row.as_flattened_mut()[skipped..][..asked.width];
            water
                .iter_mut()
                .for_each(|all| land.add_water(start + skipped, spacing(level), row, all));
            heights.extend_from_slice(row);
        }
        Reading { heights, holes: None, water, shortfall: None }
    }
}
