//! Where the water of one continent goes, on a coarse grid, and the heights that let it get there.
//!
//! A flood from the sea finds every node's way out (Barnes, Lehman and Mulla, "Priority-Flood", 2014).
//! Rivers then cut down (Braun and Willett, "A very efficient O(n), implicit and parallel method to solve
//! the stream power equation", 2013), and the hollows that are left either hold lakes or silt up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{I64Vec2, Vec2};

use crate::heights::erosion::grid::Window;
use crate::heights::erosion::noise::{hash, signed_units};

/// The level whose samples are the nodes, and the metres between them.
pub const NODE_LEVEL: u32 = 9;
pub const NODE_SPACING: f32 = (1 << NODE_LEVEL) as f32;
/// A stream begins where this many nodes drain through one.
pub const SPRING_AREA: u32 = 5;
/// How far a node may lie from its sample along each axis, in spacings. With more, links could cross.
const JITTER: f32 = 0.34;
/// The share by which a slope may seem steeper or gentler than it is (Fairfield and Leymarie's Rho8, 1991).
const LUCK: f32 = 0.55;
/// Sea that is shallower than this many metres silts up, so that finer levels leave the rest wet.
const SHOALS: f32 = 7.0;
const DELTA_NODES: usize = 3;
/// The share of a hollow's depth that is filled. Its rim is cut through by the rest, if so many nodes drain over it.
const FILLED_SHARE: f32 = 0.4;
const GORGE_AREA: u32 = 30;
/// How fast a river cuts down, for the root of the nodes that it drains.
const STREAM_POWER: f32 = 0.05;
/// The least slope of silt at a valley's head, and under the largest river.
const LEAST_SLOPES: (f32, f32) = (0.034, 0.0007);
/// In metres: a hollow may hold a lake if it is this deep, and this far above the sea.
const SHALLOWEST_LAKE: f32 = 7.0;
const LOWEST_LAKE: f32 = 5.0;
/// The share of those that do, and the most nodes that one covers.
const LAKE_SHARE: f32 = 0.55;
const LARGEST_LAKE: u32 = 900;
/// Above this height, where there is little silt, all do.
const TARN_LINE: f32 = 900.0;
/// In metres: how far a lake may reach from one of its nodes, and how far the ground may fall beyond it.
const SHORE_RANGE: f32 = 1.15 * NODE_SPACING;
const HIGHEST_MORAINE: f32 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sea,
    Land,
    /// With the node that it spills over.
    Lake(u32),
}

/// Each list has an entry for each node of a window, row by row.
pub struct Drainage {
    pub window: Window,
    pub kinds: Vec<Kind>,
    /// The ground, or the water's surface on a lake and on the sea. It never rises downstream.
    pub heights: Vec<f32>,
    /// Where its water goes next.
    pub receivers: Vec<u32>,
    /// The nodes that drain through it, itself included.
    pub areas: Vec<u32>,
    /// Metres from its sample.
    pub jitters: Vec<Vec2>,
    /// The nodes that have a receiver, each after it.
    pub order: Vec<u32>,
    seed: u64,
}

impl Drainage {
    /// `is_outside` marks what belongs to other continents, and must take in the window's edge.
    pub fn solve(seed: u64, window: Window, ground: &[f32], is_outside: &[bool]) -> Self {
        let jitter = |node| {
            let [x, z, ..] = signed_units(hash(seed, node));
            Vec2::new(x, z) * (JITTER * NODE_SPACING)
        };
        let mut drainage = Self {
            window,
            kinds: vec![Kind::Sea; ground.len()],
            heights: vec![0.0; ground.len()],
            receivers: (0..ground.len() as u32).collect(),
            areas: vec![1; ground.len()],
            jitters: window.samples().map(jitter).collect(),
            order: Vec::new(),
            seed,
        };
        drainage.flood(ground, is_outside);
        for &node in drainage.order.iter().rev() {
            let receiver = drainage.receivers[node as usize];
            drainage.areas[receiver as usize] += drainage.areas[node as usize];
        }
        let eroded = drainage.eroded(ground);
        drainage.place_lakes(&eroded);
        // Silting up one lake raises those above it, which may make them leak in turn.
        drainage.settle(&eroded);
        while drainage.drop_leaking_lakes() {
            drainage.settle(&eroded);
        }
        drainage.give_lakes_outflows();
        drainage.extend_mouths(ground);
        drainage
    }

    pub fn sample_of(&self, node: usize) -> I64Vec2 {
        let width = self.window.width;
        self.window.origin + I64Vec2::new((node % width) as i64, (node / width) as i64)
    }

    /// Metres from one node to another that is near it.
    pub fn way(&self, from: usize, to: usize) -> Vec2 {
        let width = self.window.width as i32;
        let rows = (to as i32 - from as i32 + width / 2).div_euclid(width);
        let steps = Vec2::new((to as i32 - from as i32 - rows * width) as f32, rows as f32);
        steps * NODE_SPACING + self.jitters[to] - self.jitters[from]
    }

    pub fn has_stream(&self, node: usize) -> bool {
        self.areas[node] >= SPRING_AREA
    }

    /// Pairs of a node and its receiver, from the sea upstream.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.order.iter().map(|&node| (node as usize, self.receivers[node as usize] as usize))
    }

    /// The four beside a node, and then the four at its corners.
    pub fn round(&self, node: usize) -> [usize; 8] {
        let (north, south) = (node - self.window.width, node + self.window.width);
        [north, node - 1, node + 1, south, north - 1, north + 1, south - 1, south + 1]
    }

    /// Each square of four nodes has only the diagonal to its lowest corner, so that no two rivers cross.
    fn neighbours(&self, node: usize, ground: &[f32]) -> impl Iterator<Item = usize> + use<> {
        let round = self.round(node);
        let others =
            [(0, 1), (0, 2), (3, 1), (3, 2)].map(|(a, b)| ground[round[a]].min(ground[round[b]]));
        let is_open: [bool; 4] = std::array::from_fn(|corner| {
            ground[node].min(ground[round[4 + corner]]) < others[corner]
        });
        (0..8).filter(move |&side| side < 4 || is_open[side - 4]).map(move |side| round[side])
    }

    /// Takes the lowest node that has been reached, over and over. So a hollow is entered at its
    /// lowest pass, and then along the bottom of its valleys.
    fn flood(&mut self, ground: &[f32], is_outside: &[bool]) {
        let mut is_reached = is_outside.to_vec();
        let mut sea = Vec::from_iter((0..ground.len()).filter(|&node| {
            !is_outside[node] && self.round(node).iter().any(|&next| is_outside[next])
        }));
        sea.iter().for_each(|&node| is_reached[node] = true);
        let mut front = BinaryHeap::new();
        // The bits of positive floats sort as the floats do.
        let key =
            |node: usize| Reverse(u64::from((ground[node] + 1000.0).to_bits()) << 32 | node as u64);
        while let Some(node) = sea.pop() {
            for next in self.neighbours(node, ground) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    if ground[next] < -SHOALS {
                        sea.push(next);
                    } else {
                        self.receivers[next] = node as u32;
                        front.push(key(next));
                    }
                }
            }
        }
        while let Some(Reverse(lowest)) = front.pop() {
            let (node, mut steepest) = (lowest as u32 as usize, 0.0);
            for next in self.neighbours(node, ground) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    self.receivers[next] = node as u32;
                    front.push(key(next));
                } else if self.kinds[next] == Kind::Land && ground[next] < ground[node] {
                    // Without luck, water on an even slope would keep to one of eight directions.
                    let [luck, ..] =
                        signed_units(hash(self.seed, I64Vec2::new(node as i64, next as i64)));
                    let slope = (ground[node] - ground[next]) / self.way(node, next).length()
                        * (1.0 + LUCK * luck);
                    if slope > steepest && self.kinds[self.receivers[node] as usize] == Kind::Land {
                        (steepest, self.receivers[node]) = (slope, next as u32);
                    }
                }
            }
            self.kinds[node] = Kind::Land;
            self.order.push(node as u32);
        }
    }

    /// The ground, with gorges cut part of the way through what dams it, and with its valleys deepened.
    fn eroded(&self, ground: &[f32]) -> Vec<f32> {
        let mut breached = Vec::from_iter(ground.iter().map(|height| height.max(0.0)));
        let (mut filled, mut eroded) = (breached.clone(), breached.clone());
        self.links().for_each(|(node, next)| filled[node] = filled[node].max(filled[next]));
        self.links()
            .rev()
            .for_each(|(node, next)| breached[next] = breached[next].min(breached[node]));
        for (node, next) in self.links() {
            // A trickle can't cut a gorge, and leaves a tarn.
            let is_trickle = self.areas[node] < GORGE_AREA;
            let share = if is_trickle { 1.0 } else { FILLED_SHARE };
            let sill = breached[node] + share * (filled[node] - breached[node]);
            let (height, power) =
                (eroded[node].min(sill), STREAM_POWER * (self.areas[node] as f32 - 1.0).sqrt());
            eroded[node] = height.min((height + power * eroded[next]) / (1.0 + power));
        }
        eroded
    }

    fn place_lakes(&mut self, eroded: &[f32]) {
        self.settle(eroded);
        // Each hollow is known by its sill, under which its size and its depth are gathered.
        let mut sills = Vec::from_iter(0..eroded.len());
        let mut hollows = vec![(0, 0.0_f32); eroded.len()];
        for (node, next) in self.links() {
            let sill = if eroded[node] < self.heights[sills[next]] { sills[next] } else { node };
            let (size, depth) = &mut hollows[sill];
            (sills[node], *size) = (sill, *size + 1);
            *depth = depth.max(self.heights[sill] - eroded[node]);
        }
        for node in (0..eroded.len()).filter(|&node| sills[node] != node) {
            let (sill, (size, depth)) = (sills[node], hollows[sills[node]]);
            let [.., lot, _] = signed_units(hash(self.seed, self.sample_of(sill)));
            let is_suited = depth > SHALLOWEST_LAKE && size <= LARGEST_LAKE;
            if is_suited
                && self.heights[sill] > LOWEST_LAKE
                && (lot.abs() < LAKE_SHARE || self.heights[sill] > TARN_LINE)
            {
                self.kinds[node] = Kind::Lake(sill as u32);
            }
        }
    }

    /// Even the smallest tarn counts as a spring.
    fn give_lakes_outflows(&mut self) {
        for &node in self.order.iter().rev() {
            let (node, next) = (node as usize, self.receivers[node as usize] as usize);
            if matches!(self.kinds[node], Kind::Lake(_)) || self.has_stream(node) {
                self.areas[node] = self.areas[node].max(SPRING_AREA);
                self.areas[next] = self.areas[next].max(SPRING_AREA);
            }
        }
    }

    /// A river builds a delta at finer levels, so its channel must go on some way out to sea.
    fn extend_mouths(&mut self, ground: &[f32]) {
        let is_mouth =
            |&(node, next): &(usize, usize)| self.kinds[next] == Kind::Sea && self.has_stream(node);
        let mut offshore = Vec::new();
        for (_, mut node) in Vec::from_iter(self.links().filter(is_mouth)) {
            for _ in 0..DELTA_NODES {
                let deeper =
                    self.neighbours(node, ground).filter(|&next| ground[next] < ground[node]);
                let Some(next) = deeper.min_by(|&a, &b| ground[a].total_cmp(&ground[b])) else {
                    break;
                };
                (self.receivers[node], self.areas[next]) =
                    (next as u32, self.areas[next].max(self.areas[node]));
                offshore.push(node as u32);
                node = next;
            }
        }
        offshore.sort_unstable_by(|&a, &b| {
            ground[a as usize].total_cmp(&ground[b as usize]).then(a.cmp(&b))
        });
        offshore.dedup();
        self.order.splice(..0, offshore);
    }

    /// Sets the heights: a lake is level with its sill, and all else has some slope.
    fn settle(&mut self, eroded: &[f32]) {
        for &node in &self.order {
            let (node, next) = (node as usize, self.receivers[node as usize] as usize);
            let slope = (LEAST_SLOPES.0 / (self.areas[node] as f32).sqrt()).max(LEAST_SLOPES.1);
            self.heights[node] = match self.kinds[node] {
                Kind::Lake(sill) => self.heights[sill as usize],
                _ => eroded[node].max(self.heights[next] + slope * NODE_SPACING),
            };
        }
    }

    /// A lake needs higher ground all round it, and no other lake within reach of its shore.
    fn drop_leaking_lakes(&mut self) -> bool {
        let mut leaks = vec![false; self.kinds.len()];
        for (node, _) in self.links() {
            let Kind::Lake(sill) = self.kinds[node] else { continue };
            // A moraine can hold it over dry ground, but a stream would cut through that.
            let would_leak = |next: usize| {
                let is_cut =
                    self.has_stream(next) || next == self.receivers[sill as usize] as usize;
                let is_near = self.way(node, next).length() < SHORE_RANGE;
                self.heights[node] - self.heights[next]
                    > if is_cut && is_near { 2.0 } else { HIGHEST_MORAINE }
            };
            leaks[sill as usize] |=
                self.round(node).into_iter().any(|next| match self.kinds[next] {
                    Kind::Lake(other) => other != sill,
                    Kind::Sea => true,
                    Kind::Land => would_leak(next),
                });
        }
        let leaking = |kind: &&mut Kind| matches!(**kind, Kind::Lake(sill) if leaks[sill as usize]);
        self.kinds.iter_mut().filter(leaking).for_each(|kind| *kind = Kind::Land);
        leaks.contains(&true)
    }
}
