//! Parts the world into continents. Sea lies all along their borders, so no river crosses one, and
//! each continent's drainage can be solved without knowing any other's.

use glam::{I64Vec2, Vec2};

use crate::heights::erosion::noise::{Noise, hash, signed_units};

/// Metres between continents. They are the Voronoi cells of a jittered honeycomb, seen through a warp.
const PITCH: i64 = 196_608;
/// How far a continent's middle may lie from its place in the honeycomb, along each axis, in metres.
const JITTER: f32 = 42_000.0;
/// Each of the warp's octaves: its wavelength and its strength, in metres.
const WARPS: [(f32, f32); 2] = [(190_000.0, 27_000.0), (61_000.0, 7_000.0)];
/// Where three continents meet, their corners are rounded over this many metres.
const ROUNDING: f32 = 22_000.0;
/// No part of a continent is further from its [`middle`] along either axis, in metres.
pub const EXTENT: i64 = 240_000;

/// A continent, by its column and row in the honeycomb.
pub type ContinentId = I64Vec2;

#[derive(Clone, Debug)]
pub struct Coasts {
    seed: u64,
    warps: [[Noise; 2]; 2],
}

/// In metres. The origin is the middle of a continent.
pub fn middle(id: ContinentId) -> I64Vec2 {
    id.wrapping_mul(I64Vec2::splat(PITCH)).wrapping_add(I64Vec2::X * (id.y & 1) * (PITCH / 2))
}

impl Coasts {
    pub fn new(seed: u64) -> Self {
        let pair = |(metres, _)| [metres, metres + 1000.0].map(|size| Noise::new(seed, size));
        Self { seed: hash(seed, I64Vec2::splat(-2)), warps: WARPS.map(pair) }
    }

    /// The continent that a place belongs to, and about how many metres it lies within its border.
    pub fn locate(&self, place: I64Vec2) -> (ContinentId, f32) {
        let shifts = self.warps.iter().zip(WARPS).map(|(pair, (_, strength))| {
            Vec2::from(pair.each_ref().map(|noise| noise.at(place))) * strength
        });
        let warped = place.wrapping_add(shifts.sum::<Vec2>().as_i64vec2());
        let home = warped.wrapping_add(I64Vec2::splat(PITCH / 2)).div_euclid(I64Vec2::splat(PITCH));
        let sites: [_; 9] = std::array::from_fn(|index| {
            let id = home + I64Vec2::new(index as i64 % 3, index as i64 / 3) - 1;
            let [x, z, ..] = signed_units(hash(self.seed, id));
            (id, middle(id).wrapping_sub(warped).as_vec2() + Vec2::new(x, z) * JITTER)
        });
        let is_nearer = |a: Vec2, b: Vec2| a.length_squared() < b.length_squared();
        let (id, own) =
            sites.into_iter().fold(sites[0], |a, b| if is_nearer(b.1, a.1) { b } else { a });
        let borders = sites.iter().filter(|site| site.0 != id).map(|&(_, other)| {
            (other.length_squared() - own.length_squared()) / (2.0 * other.distance(own))
        });
        (id, borders.fold(PITCH as f32, smooth_min))
    }
}

fn smooth_min(a: f32, b: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / ROUNDING).max(0.0);
    a.min(b) - overlap * overlap * (ROUNDING / 4.0)
}
