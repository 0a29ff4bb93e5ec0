//! Which of a chunk's skirts are drawn, and how far they hang.
//!
//! A crack shows only where the further chunk's edge stands above the nearer one's. So a skirt is
//! needed only on a side that faces the eye, and only if the two meshes differ.

use glam::{DVec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Chunk;
use crate::geo::LocalFrame;
use crate::terrain::Detail;
use crate::terrain::cache::{Cache, PLACEHOLDER};
use crate::terrain::ground::Ground;
use crate::terrain::node::{Node, Side};
use crate::terrain::view::{Slack, View};

pub struct Skirts<'a> {
    ground: &'a Ground,
    /// In cells.
    eye: DVec2,
    slack: DVec2,
    eye_height: f64,
    /// One over the radius that rows and columns curve with; 0 on flat ground.
    bending: f64,
    focal_length: f32,
    are_culled: bool,
    /// The worst error inside each node that holds a mesh coarser than was wanted.
    makeshifts: FxHashMap<Node, f32>,
}

impl<'a> Skirts<'a> {
    pub fn new(
        ground: &'a Ground,
        (view, frame): (&View, &LocalFrame),
        slack: Slack,
        detail: &Detail,
    ) -> Self {
        Self {
            ground,
            eye: view.eye.xz() / ground.cell,
            slack: f64::from(slack.metres) / ground.cell,
            eye_height: view.eye.y,
            bending: frame
                .tangent()
                .map_or(0.0, |it| (it.radius() * it.nearness_to_equator().max(1e-6)).recip()),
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
        let eye = self.eye - self.ground.turns_toward(node, self.eye.x).as_dvec2();
        let cells = (first.as_dvec2() - eye).abs().max((last.as_dvec2() - eye).abs());
        // Rows and columns curve away from a line of sight, by more the further it goes.
        let doubt =
            ((cells * self.ground.cell).length_squared() + self.eye_height.powi(2)) * self.bending;
        let slack = self.slack + doubt / self.ground.cell;
        let (least, most) = (eye - slack, eye + slack);
        match side {
            Side::North => least.y < first.y as f64,
            Side::East => most.x > last.x as f64,
            Side::South => most.y > last.y as f64,
            Side::West => least.x < first.x as f64,
        }
    }

    /// Whether a side is the map's edge, with nothing beyond it.
    pub fn has_rim(&self, node: Node, side: Side) -> bool {
        let is_seam = self.ground.turn.is_some() && matches!(side, Side::East | Side::West);
        !self.ground.contains(node.neighbour(side))
            && !is_seam
            && !self.ground.is_capped(node, side)
    }

    /// Sets a chunk's skirts and rims, once all of the frame's chunks are chosen.
    pub fn hang(&self, chunk: &mut Chunk, cache: &Cache) {
        let node = chunk.node;
        let Some(own) = cache.drawn_in(cache.frame, node) else { return };
        // A finer neighbour is nearer, so unless it is a makeshift its error is smaller.
        let mut other_error = own.error;
        let is_wanted =
            |&side: &Side| self.faces_eye(node, side) || self.ground.is_capped(node, side);
        for side in Side::ALL.into_iter().filter(is_wanted) {
            let beside = node.neighbour(side);
            let meets_exactly = || {
                let other = cache.drawn_in(cache.frame, beside);
                own.lod != PLACEHOLDER && other.is_some_and(|other| other.lod == own.lod)
            };
            if self.has_rim(node, side) {
                chunk.rims[side as usize] = true;
            } else if !(self.are_culled && meets_exactly()) {
                chunk.skirts[side as usize] = true;
                other_error =
                    other_error.max(self.error_over(self.ground.round_seam(beside), cache));
            }
        }
        // Even exact meshes of two sizes can leave pinholes, which a pixel's depth covers.
        chunk.skirt_depth = own.error + other_error + chunk.true_distance / self.focal_length;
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
