//! A terrain as the quadtree sees it: stretched by its scale, but not yet mirrored, turned or moved.
//! Lengths in this "ground space" are true metres, so errors in it can be judged in pixels.

use glam::{DAffine3, DVec2, I64Vec2};

use super::node::{Node, PAGE_LEVEL};
use crate::heights::{Placement, Region, Terrain};

/// Endless ground is drawn this many cells out from the eye.
pub const VIEW_CELLS: f64 = 110_000.0;
const ENDLESS_ROOT_LEVEL: u32 = 12;

#[derive(Clone)]
pub struct Ground {
    pub terrain: Terrain,
    /// Metres between samples.
    pub cell: DVec2,
    /// The last column and row; `None` for endless ground.
    pub last: Option<I64Vec2>,
    pub root_level: u32,
    pub lowest: f32,
    pub highest: f32,
    /// Metres here to one of the source's heights.
    pub height_scale: f32,
}

impl Ground {
    pub fn new(terrain: &Terrain) -> Self {
        let (source, scale) = (terrain.source(), terrain.placement().scale.abs());
        let last = source.size().map(|size| size.as_i64vec2() - 1);
        let covers = |last: I64Vec2| {
            (PAGE_LEVEL..).find(|&level| Node::containing(last - 1, level).index == I64Vec2::ZERO)
        };
        let ((lowest, highest), height_scale) = (source.range(), scale.y as f32);
        Self {
            terrain: terrain.clone(),
            cell: source.cell_size() * DVec2::new(scale.x, scale.z),
            last,
            root_level: last.and_then(covers).unwrap_or(ENDLESS_ROOT_LEVEL),
            lowest: lowest * height_scale,
            highest: highest * height_scale,
            height_scale,
        }
    }

    /// From ground space to the world.
    pub fn to_world(placement: Placement) -> DAffine3 {
        Placement { scale: placement.scale.signum(), ..placement }.to_world()
    }

    pub fn heights(&self, region: Region) -> Vec<f32> {
        let mut heights = self.terrain.source().heights(region);
        if self.height_scale != 1.0 {
            heights.iter_mut().for_each(|height| *height *= self.height_scale);
        }
        heights
    }

    /// The nearest cell corner that is on the map.
    pub fn clamp(&self, cell: I64Vec2) -> I64Vec2 {
        self.last.map_or(cell, |last| cell.clamp(I64Vec2::ZERO, last))
    }

    /// How many of a node's columns and rows of cells are on the map.
    pub fn extent(&self, node: Node) -> I64Vec2 {
        self.clamp(node.origin() + node.cells()) - self.clamp(node.origin())
    }

    pub fn contains(&self, node: Node) -> bool {
        self.extent(node).min_element() > 0
    }

    /// The largest nodes that may be seen from above a cell, the nearest first.
    pub fn roots(&self, eye: I64Vec2) -> Vec<Node> {
        let level = self.root_level;
        if self.last.is_some() {
            return vec![Node { level, index: I64Vec2::ZERO }];
        }
        let [first, centre, last] =
            [-1, 0, 1].map(|way| Node::containing(eye + way * VIEW_CELLS as i64, level).index);
        let mut roots: Vec<_> = (first.y..=last.y)
            .flat_map(|row| {
                (first.x..=last.x)
                    .map(move |column| Node { level, index: I64Vec2::new(column, row) })
            })
            .collect();
        roots.sort_by_key(|root| root.index.manhattan_distance(centre));
        roots
    }
}
