//! A continent whose drainage has been solved, and the few that are kept.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use glam::I64Vec2;
use rustc_hash::FxHashMap;

use super::coasts::{self, ContinentId, EXTENT};
use super::drainage::{Drainage, Kind, NODE_LEVEL};
use super::network::{Network, Pool};
use super::reach::Reach;
use super::relief::Relief;
use crate::heights::erosion::grid::Window;
use crate::heights::erosion::layer::{Layer, ground};

/// A block is a square of this many nodes, all of which belong to one continent.
pub const BLOCK_SIDE: usize = 8;
pub const BLOCK_LEVEL: u32 = NODE_LEVEL + BLOCK_SIDE.ilog2();
/// The most that are kept. The widest view touches seven.
const KEPT: usize = 9;
/// One that has gone unread for this long has been left behind, and makes way for the next.
const LEFT_BEHIND: Duration = Duration::from_secs(10);
/// Ground that has been buried under this many metres of silt has lost half of its ruggedness.
const SMOOTHING_SILT: f32 = 20.0;
/// About how much of its own bend a rugged hollow is deepened by.
const DEEPENING: f32 = 0.4;
/// A lake's bed lies at least this many metres under it.
const SHALLOWEST_BED: f32 = 6.0;

pub struct Block {
    /// Each node's fields of a [`Layer`], row by row.
    pub fields: [[f32; 3]; BLOCK_SIDE * BLOCK_SIDE],
    pub reaches: Box<[Reach]>,
    pub pools: Box<[Pool]>,
}

/// What lies where metres are past counting, and wrap round.
pub const OPEN_SEA: [f32; 3] = [-100.0, -100.0, 0.0];

/// By their columns and rows.
pub type Continent = FxHashMap<I64Vec2, Block>;

struct Slot {
    id: ContinentId,
    last_read: Instant,
    /// It is filled by the first thread that wants it.
    continent: Arc<OnceLock<Arc<Continent>>>,
}

/// They are a pure function of the seed, so forgetting one changes nothing.
#[derive(Default)]
pub struct Continents(Mutex<Vec<Slot>>);

impl Continents {
    /// Only threads that want the same continent wait for each other.
    pub fn get(&self, relief: &Relief, id: ContinentId) -> Arc<Continent> {
        self.slot(id).get_or_init(|| Arc::new(solve(relief, id))).clone()
    }

    fn slot(&self, id: ContinentId) -> Arc<OnceLock<Arc<Continent>>> {
        let (mut slots, now) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if let Some(slot) = slots.iter_mut().find(|slot| slot.id == id) {
            slot.last_read = now;
            return slot.continent.clone();
        }
        slots.retain(|slot| now - slot.last_read < LEFT_BEHIND);
        slots.sort_by_key(|slot| now - slot.last_read);
        slots.truncate(KEPT - 1);
        slots.push_mut(Slot { id, last_read: now, continent: Arc::default() }).continent.clone()
    }
}

pub fn owner(relief: &Relief, block: I64Vec2) -> ContinentId {
    relief.coasts.locate((block << BLOCK_LEVEL) + (1 << (BLOCK_LEVEL - 1))).0
}

fn solve(relief: &Relief, id: ContinentId) -> Continent {
    let (radius, side) = (EXTENT >> BLOCK_LEVEL, BLOCK_SIDE as i64);
    let origin = (coasts::middle(id) >> BLOCK_LEVEL) - radius;
    let around = Window { origin, width: 2 * radius as usize + 1, height: 2 * radius as usize + 1 };
    let blocks = Vec::from_iter(around.samples().filter(|&block| owner(relief, block) == id));
    // With a rim of blocks that are not its own.
    let first = blocks.iter().copied().fold(origin + radius, I64Vec2::min) - 1;
    let last = blocks.iter().copied().fold(first, I64Vec2::max) + 1;
    let size = ((last - first + 1) * side).as_usizevec2();
    let window = Window { origin: first * side, width: size.x, height: size.y };
    let nodes_of = |block: I64Vec2| -> [usize; BLOCK_SIDE * BLOCK_SIDE] {
        let corner = ((block - first) * side).as_usizevec2();
        std::array::from_fn(|it| (corner.y + it / BLOCK_SIDE) * size.x + corner.x + it % BLOCK_SIDE)
    };
    let mut is_outside = vec![true; window.area()];
    blocks.iter().flat_map(|&block| nodes_of(block)).for_each(|node| is_outside[node] = false);

    let layer = relief.layer(NODE_LEVEL, window);
    let heights = valley_floors(&layer, window);
    let drainage = Drainage::solve(relief.seed, window, &heights, &is_outside);
    let network = Network::new(relief.seed, &drainage, &heights);
    let block = |block: I64Vec2| {
        let nodes = nodes_of(block);
        Block {
            fields: nodes.map(|node| drained(&layer, &drainage, node, heights[node])),
            reaches: nodes.iter().filter_map(|&node| network.reach(node)).collect(),
            pools: nodes.iter().filter_map(|&node| network.pool(node)).collect(),
        }
    };
    blocks.iter().map(|&key| (key, block(key))).collect()
}

/// The heights of the ground, less what finer octaves are going to cut from its hollows.
fn valley_floors(layer: &Layer, window: Window) -> Vec<f32> {
    let heights =
        Vec::from_iter(layer.rock.iter().zip(&layer.sediment).map(|(&a, &b)| ground(a, b)));
    let mut floors = heights.clone();
    for node in window.width..heights.len() - window.width {
        let bend = |step: usize| heights[node - step] + heights[node + step] - 2.0 * heights[node];
        floors[node] -=
            DEEPENING * layer.ruggedness[node] * bend(1).max(bend(window.width)).max(0.0);
    }
    floors
}

/// A node's fields, once its ground has been cut down or silted up.
fn drained(layer: &Layer, drainage: &Drainage, node: usize, floor: f32) -> [f32; 3] {
    let (rock, sediment) = (layer.rock[node], layer.sediment[node]);
    let before = ground(rock, sediment);
    let after = match drainage.kinds[node] {
        Kind::Sea => before,
        Kind::Land => {
            drainage.heights[node].max(before + (drainage.heights[node] - floor).min(0.0))
        }
        Kind::Lake(_) => before.min(drainage.heights[node] - SHALLOWEST_BED),
    };
    let sediment = if after > before { after } else { sediment };
    let (shift, silt) = (after - ground(rock, sediment), (sediment - rock).max(0.0));
    [rock + shift, sediment + shift, layer.ruggedness[node] / (1.0 + silt / SMOOTHING_SILT)]
}
