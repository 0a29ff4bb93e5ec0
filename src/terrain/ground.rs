//! A terrain as the quadtree sees it: stretched by its scale, but not yet mirrored, turned or moved.
//! Lengths in this "ground space" are true metres, so errors in it can be judged in pixels. On a curved
//! terrain they are the map's own, and the eye's frame has the true ones.

use glam::{DAffine3, DVec2, DVec3, I64Vec2, UVec2};

use super::node::{Node, PAGE_LEVEL, Side};
use crate::geo::{Chart, LocalFrame};
use crate::heights::{Placement, Reading, Region, Terrain};

/// Endless ground is drawn this many cells out from the eye.
pub const VIEW_CELLS: f64 = 110_000.0;
const ENDLESS_ROOT_LEVEL: u32 = 12;
/// How far a map's underside is below its lowest ground, as a share of its longer side.
const PLINTH: f64 = 0.012;
/// On a curved map it is no more than this share of the body's radius.
const DEEPEST_PLINTH: f64 = 0.004;

#[derive(Clone)]
pub struct Ground {
    pub terrain: Terrain,
    /// Metres between samples.
    pub cell: DVec2,
    /// The last column and row; `None` for endless ground.
    pub last: Option<I64Vec2>,
    /// The cells in one turn of a globe.
    pub turn: Option<i64>,
    pub root_level: u32,
    pub lowest: f32,
    pub highest: f32,
    /// Metres here to one of the source's heights.
    pub height_scale: f32,
    /// The least and the greatest true metres in one of a curved map's, along x and z.
    pub stretches: (DVec2, DVec2),
    /// The height at the north pole and at the south, if it is a globe that is carried on to there.
    pub pole_heights: [Option<f32>; 2],
    /// Whether it is a map with data in at least three of its corners.
    pub has_corners: bool,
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
            terrain: terrain.waiting(),
            cell: source.cell_size() * DVec2::new(scale.x, scale.z),
            last,
            turn: last.filter(|_| terrain.is_globe()).map(|last| last.x),
            root_level: last.and_then(covers).unwrap_or(ENDLESS_ROOT_LEVEL),
            lowest: lowest * height_scale,
            highest: highest * height_scale,
            height_scale,
            has_corners: source.data_bounds().is_some_and(|(first, last)| {
                let is_solid = |cell: &UVec2| {
                    source
                        .read(
                            Region { level: 0, origin: cell.as_i64vec2(), size: UVec2::ONE },
                            false,
                        )
                        .holes
                        .is_none()
                };
                [first, last, first.with_x(last.x), last.with_x(first.x)]
                    .into_iter()
                    .filter(is_solid)
                    .count()
                    >= 3
            }),
            stretches: terrain.curve().map_or((DVec2::ONE, DVec2::ONE), Chart::stretches),
            pole_heights: [0, 1].map(|pole| {
                let row =
                    terrain.curve().filter(|chart| chart.caps()[pole]).and(last)?.y * pole as i64;
                let level = (last?.x as u64 / 16).max(1).ilog2();
                let origin = I64Vec2::new(0, (row + (1 << level) - 1) >> level);
                let edge =
                    source.read(Region { level, origin, size: UVec2::new(16, 1) }, false).heights;
                Some(edge.iter().sum::<f32>() / edge.len() as f32)
            }),
        }
    }

    /// True directions and distances round a point of ground space.
    pub fn frame_at(&self, eye: DVec3) -> LocalFrame {
        self.terrain.frame_at(eye)
    }

    /// The body's, if the ground is curved.
    pub fn radius(&self) -> Option<f64> {
        self.terrain.curve().map(|chart| chart.body.mean_radius())
    }

    /// The whole turns of a globe, in cells, that bring a node nearest to a column.
    pub fn turns_toward(&self, node: Node, column: f64) -> I64Vec2 {
        let turns = |turn: i64| {
            let middle = node.origin().x + self.extent(node).x / 2;
            turn * ((column - middle as f64) / turn as f64).round() as i64
        };
        I64Vec2::X * self.turn.map_or(0, turns)
    }

    /// An x and z, taken round a globe to the side of a node that they are nearer.
    pub fn eye_beside(&self, node: Node, eye: DVec2) -> DVec2 {
        eye - self.turns_toward(node, eye.x / self.cell.x).as_dvec2() * self.cell
    }

    /// The node that lies in the place of one that is off a globe's east or west edge.
    pub fn round_seam(&self, node: Node) -> Node {
        let columns = |turn: i64| (turn + node.cells() - 1) / node.cells();
        let column = self.turn.map_or(node.index.x, |turn| node.index.x.rem_euclid(columns(turn)));
        Node { index: node.index.with_x(column), ..node }
    }

    /// The point in the body's space, and the height, of the pole that is beyond a side of the map.
    pub fn pole(&self, side: Side) -> Option<(DVec3, f32)> {
        let (pole, sign) = match side {
            Side::North => (0, 1.0),
            Side::South => (1, -1.0),
            _ => return None,
        };
        let height = self.pole_heights[pole]?;
        Some((DVec3::Z * sign * self.terrain.curve()?.body.radii, height))
    }

    /// Whether a node's skirt on one side is laid out to a pole.
    pub fn is_capped(&self, node: Node, side: Side) -> bool {
        self.pole(side).is_some() && !self.contains(node.neighbour(side))
    }

    /// From ground space to the world.
    pub fn to_world(placement: Placement) -> DAffine3 {
        Placement { scale: placement.scale.signum(), ..placement }.to_world()
    }

    pub fn read(&self, region: Region, wait: bool) -> Reading {
        self.terrain.source().read(region, wait).scaled(self.height_scale)
    }

    pub fn is_streamed(&self) -> bool {
        self.terrain.source().is_streamed()
    }

    /// Whether all of it is at hand, so that it can be read through once before it is drawn.
    pub fn is_surveyed(&self) -> bool {
        self.last.is_some() && !self.is_streamed()
    }

    /// Whether all of its measured samples are at hand.
    pub fn is_held(&self) -> bool {
        self.last.is_some() && !self.terrain.without_relief().source().is_streamed()
    }

    /// The height of a map's underside, which nothing that is drawn reaches below.
    pub fn base(&self) -> f32 {
        self.last.map_or(f32::MIN, |last| {
            let depth = (last.as_dvec2() * self.cell).max_element() * PLINTH;
            self.lowest
                - self.radius().map_or(depth, |radius| depth.min(radius * DEEPEST_PLINTH)) as f32
        })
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
