//! One pass over a finite map, which finds how much each coarse page leaves out. Without it, a
//! spire that falls between a far page's samples would vanish, and the cost of following rough
//! ground would be known only once it was paid.

use glam::I64Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::node::{Node, PAGE_LEVEL};
use super::page::Page;
use super::roughness::Roughness;

/// Reading and meshing four more pages is as much work as this many vertices.
const VERTICES_A_SPLIT: u32 = 128;

/// What lies under one page, down to the finest samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Findings {
    /// How far the true surface may lie from the page's own, in metres.
    pub error: f32,
    pub roughness: Roughness,
}

/// Pages that are not listed leave nothing out. Empty for ground that isn't surveyed. Under invented
/// relief, it is the measured ground that is.
pub fn survey(ground: &Ground) -> FxHashMap<Node, Findings> {
    if ground.terrain.has_relief() {
        let measured = Ground::new(&ground.terrain.without_relief());
        let halvings = (measured.cell.x / ground.cell.x).log2().round() as u32;
        let found = survey(&measured).into_iter();
        return found
            .map(|(node, it)| (Node { level: node.level + halvings, ..node }, it))
            .collect();
    }
    let mut found: FxHashMap<Node, Findings> = FxHashMap::default();
    let Some(last) = ground.last.filter(|_| ground.is_surveyed()) else { return found };
    let cell = ground.cell.min_element() as f32;
    for level in PAGE_LEVEL..=ground.root_level {
        let corner = Node::containing(last - 1, level).index;
        let nodes: Vec<_> = (0..=corner.y)
            .flat_map(|row| {
                (0..=corner.x).map(move |column| Node { level, index: I64Vec2::new(column, row) })
            })
            .collect();
        let halvings: Vec<_> = (nodes.par_iter())
            .map(|&node| Page::load(ground, node, Findings::default(), true).0.halving(ground))
            .collect();
        for (node, halving) in nodes.into_iter().zip(halvings) {
            let mut own = found.get(&node).copied().unwrap_or_default();
            own.roughness.add(&halving.roughness);
            if own.error > Page::least_roughness(ground, node) {
                own.roughness.count(own.error / cell, VERTICES_A_SPLIT);
            }
            if own != Findings::default() {
                found.insert(node, own);
            }
            let parent = found.entry(node.parent()).or_default();
            // The two errors seldom peak in one place, so they add as independent ones do.
            parent.error = parent.error.max(halving.error.hypot(own.error));
            parent.roughness.add(&own.roughness);
        }
    }
    found
}
