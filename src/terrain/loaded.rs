//! Heights from the pages that are loaded, which cost nothing to fetch.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::node::{Node, PAGE_LEVEL};
use super::page::Page;

/// As they were when a selection was made.
pub struct LoadedPages {
    pub(super) ground: Arc<Ground>,
    pub(super) pages: Arc<FxHashMap<Node, Arc<Page>>>,
}

impl LoadedPages {
    /// The finest page at or above a level that holds a place in ground space, and where the place
    /// is on it, in its samples' steps.
    pub(super) fn page_at(&self, place: DVec2, level: u32) -> Option<(&Page, Vec2)> {
        let (ground, mut place) = (&*self.ground, place / self.ground.cell);
        place.x = ground.turn.map_or(place.x, |turn| place.x.rem_euclid(turn as f64));
        let corner = place.floor().as_i64vec2();
        if ground.last.is_some_and(|last| corner.min_element() < 0 || corner.cmpge(last).any()) {
            return None;
        }
        let page = (level..=ground.root_level)
            .find_map(|level| self.pages.get(&Node::containing(corner, level)))?;
        let steps =
            (place - page.node.origin().as_dvec2()) / f64::from(1 << page.node.sample_level());
        Some((page, steps.as_vec2()))
    }

    /// Roughly how far a point is above the ground; `None` off the map.
    pub fn altitude(&self, point: DVec3) -> Option<f32> {
        Some(point.y as f32 - self.height_at(point.xz())?)
    }

    /// False if a point is too far above the ground for any river or lake there to cover it.
    pub fn may_be_under_water(&self, point: DVec3) -> bool {
        let page = self.page_at(point.xz(), PAGE_LEVEL).filter(|(page, _)| page.deepest > 0.0);
        page.zip(self.altitude(point)).is_some_and(|((page, _), altitude)| altitude < page.deepest)
    }

    /// From the finest page that is loaded; `None` off the map and over holes.
    pub fn height_at(&self, place: DVec2) -> Option<f32> {
        let (page, at) = self.page_at(place, PAGE_LEVEL)?;
        page.grid(&self.ground, page.node).height_between(at)
    }

    /// The samples that a node is drawn from, or the finest that are loaded of its place: how many
    /// cells apart they are, and the height at a place in cells from the node's corner.
    pub fn surface_of(&self, node: Node) -> Option<(f32, impl Fn(Vec2) -> Option<f32>)> {
        let middle = (node.origin().as_dvec2() + self.ground.extent(node).as_dvec2() / 2.0)
            * self.ground.cell;
        let (page, _) = self.page_at(middle, node.level.max(PAGE_LEVEL))?;
        let (grid, step) =
            (page.grid(&self.ground, page.node), (1u64 << page.node.sample_level()) as f32);
        let corner = (node.origin() - page.node.origin()).as_vec2();
        Some((step, move |cells: Vec2| grid.height_between((corner + cells) / step)))
    }
}
