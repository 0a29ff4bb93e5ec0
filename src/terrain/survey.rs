//! One pass over a finite map, which finds how much each coarse page leaves out. Without it, a
//! spire that falls between a far page's samples would vanish.

use glam::I64Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::node::{Node, PAGE_LEVEL};
use super::page::Page;

/// Each coarse page's distance from the true surface, in metres. Empty for endless ground.
pub fn survey(ground: &Ground) -> FxHashMap<Node, f32> {
    let mut errors = FxHashMap::default();
    let Some(last) = ground.last else { return errors };
    for level in PAGE_LEVEL..ground.root_level {
        let corner = Node::containing(last - 1, level).index;
        let nodes: Vec<_> = (0..=corner.y)
            .flat_map(|row| {
                (0..=corner.x).map(move |column| Node { level, index: I64Vec2::new(column, row) })
            })
            .collect();
        let coarser: Vec<f32> = (nodes.par_iter())
            .map(|&node| {
                let own = errors.get(&node).copied().unwrap_or(0.0);
                // The two errors seldom peak in one place, so they add as independent ones do.
                Page::load(ground, node, Some(own)).coarsening_error(ground).hypot(own)
            })
            .collect();
        for (node, error) in nodes.into_iter().zip(coarser) {
            let worst: &mut f32 = errors.entry(node.parent()).or_default();
            *worst = worst.max(error);
        }
    }
    errors
}
