//! Turns a drainage's links into reaches, and its lakes into pools.

use glam::{I64Vec2, Vec2};
use rustc_hash::FxHashMap;

use super::drainage::{Drainage, Kind, NODE_LEVEL, NODE_SPACING, SPRING_AREA};
use super::reach::{End, Reach};
use crate::heights::erosion::noise::{hash, signed_units};

/// In metres: the half width of a stream at its spring, and what the root of its area in nodes adds.
const HALF_WIDTHS: (f32, f32) = (0.5, 0.42);
const WIDEST_HALF: f32 = 65.0;
/// A meander is this many metres long, plus so many half widths.
const MEANDER_LENGTH: (f32, f32) = (95.0, 22.0);
/// Its swing, in lengths: between crags, and on a plain.
const SWINGS: (f32, f32) = (0.045, 0.23);
const WIDEST_SWING: f32 = 190.0;
/// A stream that is this many metres higher, a node away, halves that.
const CONFINING_RISE: f32 = 35.0;
/// In metres: about how far a reach strays from the smooth line between its ends.
const STRAY: f32 = 44.0;
/// At this slope a river is half way from meandering on a plain to having none.
const PLAIN_SLOPE: f32 = 0.016;
/// Above this, the ground is squeezed after rivers have been laid in it.
const HIGHEST_SPRING: f32 = 3100.0;

/// One node's part of a lake.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    /// In metres.
    pub centre: I64Vec2,
    pub surface: f32,
}

pub struct Network<'a> {
    seed: u64,
    drainage: &'a Drainage,
    /// As it was before it was drained.
    ground: &'a [f32],
    /// The stream that brings each node the most water, or the node itself.
    donors: Vec<u32>,
    /// Each stream's upper end, with its place counted from its node.
    ends: FxHashMap<usize, End>,
}

impl<'a> Network<'a> {
    pub fn new(seed: u64, drainage: &'a Drainage, ground: &'a [f32]) -> Self {
        let (areas, mut donors) = (&drainage.areas, Vec::from_iter(0..ground.len() as u32));
        let streams = || drainage.links().filter(|&(node, _)| drainage.has_stream(node));
        for (node, next) in streams() {
            if donors[next] == next as u32 || areas[node] > areas[donors[next] as usize] {
                donors[next] = node as u32;
            }
        }
        let mut network = Self { seed, drainage, ground, donors, ends: FxHashMap::default() };
        for (node, next) in streams() {
            network.ends.insert(node, network.upper_end(node, next));
        }
        network
    }

    pub fn reach(&self, node: usize) -> Option<Reach> {
        let Drainage { kinds, heights, receivers, .. } = self.drainage;
        let next = receivers[node] as usize;
        let (starts_wet, ends_wet) = (kinds[node] != Kind::Land, kinds[next] != Kind::Land);
        // It goes on through a lake, in case finer levels raise a bar across that.
        if next == node || !self.drainage.has_stream(node) {
            return None;
        }
        let (from, below, way) = (self.end(node), self.end(next), self.drainage.way(node, next));
        let is_last = receivers[next] as usize == next;
        let is_main = self.donors[next] == node as u32 && !is_last;
        let mut to =
            End { phase: from.phase - self.turns(node, next), surface: heights[next], ..from };
        (to.place, to.tangent) = (way, way);
        if is_main {
            to = End { place: way + below.place, ..below };
        } else if !is_last {
            (to.place, to.tangent) = (way + below.place, way.lerp(below.tangent, 0.3));
        }
        // The share of the way at which it passes the shore.
        let shore = (heights[node] - heights[next]) / (heights[node] - self.ground[next]).max(1e-3);
        let mouth = if ends_wet { shore.clamp(0.25, 0.9) } else { 1.0 };
        // A tributary is down at its river's level before it comes to where that may swing.
        let belt = 1.5 * below.swing + below.half_width + STRAY * self.flatness(next);
        let foot = if is_main || ends_wet { mouth } else { (1.0 - belt / way.length()).max(0.4) };
        let is_outlet = kinds[self.donors[node] as usize] == Kind::Lake(node as u32);
        let jitter = self.drainage.jitters[node];
        Some(Reach {
            origin: self.drainage.sample_of(node) << NODE_LEVEL,
            ends: [from, to].map(|end| End {
                place: end.place + jitter,
                surface: end.surface.min(HIGHEST_SPRING),
                ..end
            }),
            drift: if is_last { Vec2::ZERO } else { below.meander() - to.meander() },
            fall: [if is_outlet { 0.4 * foot } else { 0.0 }, foot],
            sag: f32::from(!is_main),
            banks: [if starts_wet { 0.8 } else { -1.0 }, if ends_wet { mouth + 0.1 } else { 2.0 }],
            lots: signed_units(hash(!self.seed, self.drainage.sample_of(node))),
            stray: if is_outlet { 0.0 } else { STRAY },
            plain: f32::from(!starts_wet)
                * (from.swing + 3.0 * from.half_width)
                * 1.5
                * self.flatness(node),
        })
    }

    pub fn pool(&self, node: usize) -> Option<Pool> {
        let Drainage { kinds, heights, jitters, .. } = self.drainage;
        matches!(kinds[node], Kind::Lake(_)).then(|| Pool {
            centre: (self.drainage.sample_of(node) << NODE_LEVEL)
                .wrapping_add((jitters[node] + self.end(node).place).as_i64vec2()),
            surface: heights[node],
        })
    }

    fn end(&self, node: usize) -> End {
        self.ends.get(&node).copied().unwrap_or_default()
    }

    fn upper_end(&self, node: usize, next: usize) -> End {
        let donor = self.donors[node] as usize;
        let (back, on) = (self.drainage.way(node, donor), self.drainage.way(node, next));
        let [.., lot] = signed_units(hash(self.seed, self.drainage.sample_of(node)));
        let swing = SWINGS.0 + (SWINGS.1 - SWINGS.0) * self.flatness(node) * (0.72 + 0.28 * lot);
        End {
            // Corners are cut, so that no trace is left of the grid.
            place: if donor == node { Vec2::ZERO } else { (back + on) * 0.2 },
            tangent: if donor == node { on } else { (on - back) * 0.46 },
            surface: self.drainage.heights[node],
            half_width: if donor == node { HALF_WIDTHS.0 } else { self.half_width(node) },
            swing: (swing * self.meander_length(node)).min(self.room(node)),
            phase: self.end(next).phase + self.turns(node, next),
        }
    }

    /// The metres that a river may swing before it would undercut a stream that comes down beside it.
    fn room(&self, node: usize) -> f32 {
        let Drainage { heights, .. } = self.drainage;
        let streams =
            self.drainage.round(node).into_iter().filter(|&other| self.drainage.has_stream(other));
        let rise = streams.map(|other| heights[other] - heights[node]).fold(0.0, f32::max);
        WIDEST_SWING / (1.0 + rise / CONFINING_RISE)
    }

    fn half_width(&self, node: usize) -> f32 {
        let area = self.drainage.areas[node].saturating_sub(SPRING_AREA);
        (HALF_WIDTHS.0 + HALF_WIDTHS.1 * (area as f32).sqrt()).min(WIDEST_HALF)
    }

    fn meander_length(&self, node: usize) -> f32 {
        MEANDER_LENGTH.0 + MEANDER_LENGTH.1 * self.half_width(node)
    }

    /// The meanders between a node and the next. The jitter serves as a lot, so that they differ.
    fn turns(&self, node: usize, next: usize) -> f32 {
        let unevenness = 1.0 + 1.3 * self.drainage.jitters[node].y / NODE_SPACING;
        self.drainage.way(node, next).length() / self.meander_length(node) * unevenness
    }

    /// From 0 for a torrent to 1 for a river on a plain.
    fn flatness(&self, node: usize) -> f32 {
        let Drainage { heights, receivers, .. } = self.drainage;
        let drop = heights[self.donors[node] as usize] - heights[receivers[node] as usize];
        let steepness = drop / (2.0 * NODE_SPACING * PLAIN_SLOPE);
        1.0 / (1.0 + steepness * steepness)
    }
}
