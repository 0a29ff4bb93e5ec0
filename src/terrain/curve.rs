//! A node's place on its body. Eight of its points are projected exactly, in `f64`, and a quadratic
//! patch through them places the rest: the finite element that is called a serendipity quadrilateral.

use glam::{DVec2, DVec3, Vec2, Vec4};

use super::ground::Ground;
use super::node::Node;
use crate::geo::{Chart, Tangent};

/// The corners, and then the middles of the north, south, west and east sides.
const KNOTS: [[f64; 2]; 8] = [
    [0.0, 0.0],
    [1.0, 0.0],
    [0.0, 1.0],
    [1.0, 1.0],
    [0.5, 0.0],
    [0.5, 1.0],
    [0.0, 0.5],
    [1.0, 0.5],
];
/// The corners at the ends of each of those sides.
const ENDS: [[usize; 2]; 4] = [[0, 1], [2, 3], [0, 2], [1, 3]];
/// About where a patch strays furthest.
const TRIAL: DVec2 = DVec2::new(0.21, 0.21);

/// A node's knots at height 0, in the body's space.
#[derive(Debug)]
pub struct Anchors {
    knots: [DVec3; 8],
    pub middle: DVec3,
    /// How far the patch strays from the body, in metres.
    pub misfit: f32,
    /// Its true lengths along x and along z, where they are greatest.
    pub sides: Vec2,
}

/// A patch, as its x, its y and its z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quad {
    pub corners: [Vec4; 3],
    /// How far each side's middle lies from the straight line between its ends.
    pub bulges: [Vec4; 3],
}

impl Anchors {
    pub fn new(ground: &Ground, chart: &Chart, node: Node) -> Self {
        let foot = |share: DVec2| {
            let cell = node.origin().as_dvec2() + ground.extent(node).as_dvec2() * share;
            chart.foot(cell * ground.cell).unwrap_or(DVec3::NAN)
        };
        let (knots, middle) = (KNOTS.map(|share| foot(share.into())), foot(DVec2::splat(0.5)));
        let fitted = Quad::through(knots.map(|knot| knot - middle))
            .along(Vec4::splat(TRIAL.x as f32), TRIAL.y as f32)
            .map(|lanes| f64::from(lanes.x));
        let length = |[from, by, to]: [DVec3; 3]| (from.distance(by) + by.distance(to)) as f32;
        let side =
            |side: usize| length([ENDS[side][0], 4 + side, ENDS[side][1]].map(|it| knots[it]));
        let across = length([knots[6], middle, knots[7]]);
        Self {
            knots,
            middle,
            misfit: (foot(TRIAL) - middle).distance(fitted.into()) as f32,
            sides: Vec2::new(side(0).max(side(1)).max(across), side(2).max(side(3))),
        }
    }

    /// Its knots from the eye's foot.
    pub fn seen(&self, tangent: &Tangent) -> [DVec3; 8] {
        self.knots.map(|knot| tangent.seen_foot(knot))
    }
}

impl Quad {
    pub fn through(knots: [DVec3; 8]) -> Self {
        let bulges: [_; 4] = std::array::from_fn(|side| {
            knots[4 + side] - knots[ENDS[side][0]].midpoint(knots[ENDS[side][1]])
        });
        let by_axis = |points: &[DVec3]| {
            [0, 1, 2].map(|axis| Vec4::from(std::array::from_fn(|lane| points[lane][axis] as f32)))
        };
        Self { corners: by_axis(&knots), bulges: by_axis(&bulges) }
    }

    /// The x, y and z of four points of one row, which are given as shares of its sides.
    pub fn along(&self, u: Vec4, v: f32) -> [Vec4; 3] {
        std::array::from_fn(|axis| {
            let (corners, bulges) = (self.corners[axis], self.bulges[axis]);
            let down = |north: f32, south: f32| north + (south - north) * v;
            let west = down(corners.x, corners.z) + 4.0 * v * (1.0 - v) * bulges.z;
            let east = down(corners.y, corners.w) + 4.0 * v * (1.0 - v) * bulges.w;
            west + (east - west) * u + 4.0 * u * (1.0 - u) * down(bulges.x, bulges.y)
        })
    }
}
