//! Which of a chunk's skirts are drawn, and how far they hang.
//!
//! A crack shows only where the further chunk's edge stands above the nearer one's. So a skirt is
//! needed only on a side that faces the eye, and only if the two meshes differ.

use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Chunk;
use crate::terrain::Detail;
use crate::terrain::cache::{Cache, STAND_IN};
use crate::terrain::ground::Ground;
use crate::terrain::node::{Node, Side};
use crate::terrain::view::View;

pub struct Skirts<'a> {
    ground: &'a Ground,
    /// In cells.
    eye: DVec2,
    focal_length: f32,
    are_culled: bool,
    /// The worst error inside each node that holds a mesh coarser than was wanted.
    makeshifts: FxHashMap<Node, f32>,
}

impl<'a> Skirts<'a> {
    pub fn new(ground: &'a Ground, view: &View, detail: &Detail) -> Self {
        Self {
            ground,
            eye: view.eye.xz() / ground.cell,
            focal_length: view.focal_length,
            are_culled: detail.skirt_culling,
            makeshifts: FxHashMap::default(),
        }
    }

    /// Notes a chunk that is coarser than was wanted, so that larger neighbours reach down to it.
    pub fn note_makeshift(&mut self, mut node: Node, error: f32) {
        while node.level < self.ground.root_level {
            node = node.parent();
            let worst = self.makeshifts.entry(node).or_default();
            if *worst >= error {
                break;
            }
            *worst = error;
        }
    }

    pub fn faces_eye(&self, node: Node, side: Side) -> bool {
        let (first, last) = (node.origin(), node.origin() + self.ground.extent(node));
        match side {
            Side::North => self.eye.y < first.y as f64,
            Side::East => self.eye.x > last.x as f64,
            Side::South => self.eye.y > last.y as f64,
            Side::West => self.eye.x < first.x as f64,
        }
    }

    /// Sets a chunk's skirts and rims, once all of the frame's chunks are chosen.
    pub fn hang(&self, chunk: &mut Chunk, cache: &Cache) {
        let node = chunk.node;
        let Some(own) = cache.drawn_in(cache.frame, node) else { return };
        // A finer neighbour is nearer, so unless it is a makeshift its error is smaller.
        let mut other_error = own.error;
        for side in Side::ALL.into_iter().filter(|&side| self.faces_eye(node, side)) {
            let beside = node.neighbour(side);
            let meets_exactly = || {
                let other = cache.drawn_in(cache.frame, beside);
                own.grade != STAND_IN && other.is_some_and(|other| other.grade == own.grade)
            };
            if !self.ground.contains(beside) {
                chunk.rims[side as usize] = true;
            } else if !(self.are_culled && meets_exactly()) {
                chunk.skirts[side as usize] = true;
                other_error = other_error.max(self.error_over(beside, cache));
            }
        }
        // Even exact meshes of two sizes can leave pinholes, which a pixel's depth covers.
        chunk.skirt_depth = own.error + other_error + chunk.distance / self.focal_length;
    }

    /// The error of the chunk that covers a node, or else of the worst makeshift inside it.
    fn error_over(&self, node: Node, cache: &Cache) -> f32 {
        let covering = std::iter::successors(Some(node), |node| Some(node.parent()))
            .take_while(|node| node.level <= self.ground.root_level)
            .find_map(|node| cache.drawn_in(cache.frame, node));
        covering
            .map(|built| built.error)
            .or_else(|| self.makeshifts.get(&node).copied())
            .unwrap_or(0.0)
    }
}
