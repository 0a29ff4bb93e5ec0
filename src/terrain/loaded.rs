//! Heights from the pages that are loaded, which cost nothing to fetch.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Quadtree;
use super::node::{Node, PAGE_LEVEL};
use super::page::Page;

impl Quadtree {
    /// The page that holds a node's samples, if it is loaded.
    pub fn page(&self, node: Node) -> Option<&Page> {
        self.cache.entries.get(&node)?.loaded.as_ref().map(|(page, _)| &**page)
    }

    /// The height at a place in ground space, from the finest page at or above a level that is
    /// loaded, and that page's level.
    pub(super) fn loaded_height(&self, place: DVec2, level: u32) -> Option<(f32, u32)> {
        let (ground, place) = (&*self.ground, place / self.ground.cell);
        let corner = place.floor().as_i64vec2();
        if ground.last.is_some_and(|last| corner.min_element() < 0 || corner.cmpge(last).any()) {
            return None;
        }
        let page = (level..=ground.root_level)
            .find_map(|level| self.page(Node::containing(corner, level)))?;
        Some((page.height_at(ground, corner, place.fract_gl().as_vec2())?, page.node.level))
    }

    /// Roughly how far a point is above the ground; `None` off the map.
    pub fn altitude(&self, point: DVec3) -> Option<f32> {
        self.loaded_height(point.xz(), PAGE_LEVEL).map(|(height, _)| point.y as f32 - height)
    }
}
