//! Where a node lies from the eye, whether the ground is flat or curved.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::geo::Tangent;
use crate::terrain::curve::{Anchors, Quad};
use crate::terrain::ground::Ground;
use crate::terrain::node::{Node, Side};

/// In radians of the body: a wider node is nothing like its patch.
const WIDEST: f32 = 0.25;
/// Round a pole, nodes that are this many times as long as they are wide are split no further.
const SLIMMEST: f32 = 32.0;
/// Out to this many radians of the equator, nodes come front to back along every true bearing.
const STEADY_REACH: f64 = 0.04;

pub struct Footprint {
    /// Its corners from the eye, in the map's own metres.
    flat: [Vec2; 2],
    eye_height: f64,
    pub curved: Option<Curved>,
}

pub struct Curved {
    pub anchors: Arc<Anchors>,
    quad: Quad,
    /// The boxes round its points at height 0, from the eye's foot, and round their ups.
    feet: [Vec3; 2],
    ups: [Vec3; 2],
    /// The pole that it is carried on to.
    pole: Option<Vec3>,
    /// True metres in one of the map's, along its longer side.
    stretch: f32,
    is_wide: bool,
    is_steady: bool,
    /// The cosine of the least angle from the eye's foot to it, seen from the body's centre.
    nearness: f32,
}

impl Footprint {
    pub fn new(
        ground: &Ground,
        node: Node,
        eye: DVec3,
        curve: Option<(&Tangent, Arc<Anchors>)>,
    ) -> Self {
        let from = ground.eye_beside(node, eye.xz());
        let flat = [node.origin(), node.origin() + ground.extent(node)]
            .map(|cell| (cell.as_dvec2() * ground.cell - from).as_vec2());
        let curved = curve.map(|(tangent, anchors)| Curved::new(ground, node, tangent, anchors));
        Self { flat, eye_height: eye.y, curved }
    }

    /// The box round it between two heights, from the eye, in the map's own metres.
    pub fn flat_box(&self, lowest: f32, highest: f32) -> (Vec3, Vec3) {
        let corner =
            |at: Vec2, height: f32| at.extend((f64::from(height) - self.eye_height) as f32).xzy();
        (corner(self.flat[0], lowest), corner(self.flat[1], highest))
    }

    /// The same in true metres.
    pub fn true_box(&self, lowest: f32, highest: f32) -> (Vec3, Vec3) {
        let Some(Curved { feet, ups, .. }) = &self.curved else {
            return self.flat_box(lowest, highest);
        };
        let [a, b, c, d] = [ups[0] * lowest, ups[0] * highest, ups[1] * lowest, ups[1] * highest];
        let eye = Vec3::Y * self.eye_height as f32;
        (feet[0] + a.min(b).min(c.min(d)) - eye, feet[1] + a.max(b).max(c.max(d)) - eye)
    }

    /// The same with the cap that it has, if it lies round a pole.
    pub fn capped_box(&self, lowest: f32, highest: f32) -> (Vec3, Vec3) {
        let (low, high) = self.true_box(lowest, highest);
        let Some(pole) = self.curved.as_ref().and_then(|it| it.pole) else { return (low, high) };
        let (pole, margin) =
            (pole - Vec3::Y * self.eye_height as f32, lowest.abs().max(highest.abs()));
        (low.min(pole - margin), high.max(pole + margin))
    }

    /// The x, y and z at height 0 of four points of one row, which are given as shares of its sides.
    pub fn along(&self, u: Vec4, v: f32) -> [Vec4; 3] {
        let (low, size) = (self.flat[0], self.flat[1] - self.flat[0]);
        let flat = || [low.x + size.x * u, Vec4::ZERO, Vec4::splat(low.y + size.y * v)];
        self.curved.as_ref().map_or_else(flat, |curved| curved.quad.along(u, v))
    }

    pub fn stretch(&self) -> f32 {
        self.curved.as_ref().map_or(1.0, |curved| curved.stretch)
    }

    /// Whether its patch is too far from the body to be drawn within a tolerance.
    pub fn must_split(&self, tolerance: f32) -> bool {
        self.curved.as_ref().is_some_and(|it| it.is_wide || it.anchors.misfit > tolerance / 4.0)
    }

    pub fn is_sliver(&self) -> bool {
        self.curved.as_ref().is_some_and(|it| {
            let cut =
                (self.flat[1] - self.flat[0]).max_element() / (self.flat[1].x - self.flat[0].x);
            it.anchors.sides.y > SLIMMEST * it.anchors.sides.x * cut
        })
    }

    /// Whether it may hide, and be hidden by, other nodes.
    pub fn is_steady(&self) -> bool {
        self.curved.as_ref().is_none_or(|curved| curved.is_steady)
    }

    /// Whether it is round the back of a globe whose ground is nowhere below `floor`.
    pub fn is_round_the_back(
        &self,
        tangent: &Tangent,
        (floor, top): (f32, f32),
        slack: f32,
    ) -> bool {
        /// Covers the flattening, and the eye's and the ground's longer horizons through the air.
        const LEEWAY: (f64, f64) = (0.02, 1.1);
        let solid = tangent.radius() + f64::from(floor);
        let horizon = |height: f64| (solid / (tangent.radius() + height)).min(1.0).acos();
        let reach = horizon(self.eye_height + f64::from(slack)) + horizon(top.into());
        let reach = LEEWAY.0 + reach * LEEWAY.1 + f64::from(slack) / solid;
        self.curved
            .as_ref()
            .is_some_and(|it| it.pole.is_none() && f64::from(it.nearness) < reach.cos())
    }
}

impl Curved {
    fn new(ground: &Ground, node: Node, tangent: &Tangent, anchors: Arc<Anchors>) -> Self {
        let (knots, middle) = (anchors.seen(tangent), tangent.seen_foot(anchors.middle));
        let (quad, radius) = (Quad::through(knots), tangent.radius());
        let is_wide = anchors.sides.max_element() > WIDEST * radius as f32;
        let spread = knots.iter().map(|knot| knot.distance(middle)).fold(0.0, f64::max) * 1.1;
        let (low, high) = match is_wide {
            true => (middle - spread, middle + spread),
            false => {
                knots.iter().fold((middle, middle), |(low, high), &it| (low.min(it), high.max(it)))
            }
        };
        // Between two knots, a side stands out by a quarter of its bulge.
        let margin =
            Vec3::from(quad.bulges.map(|it| it.abs().max_element())) / 2.0 + anchors.misfit;
        let feet = [low.as_vec3() - margin, high.as_vec3() + margin];
        let up = (middle - tangent.centre).normalize();
        let ups = [-1.0, 1.0].map(|way| (up + way * spread / radius).as_vec3());
        // Near the eye, up's own y hardly changes.
        let sway = (spread / radius * (up.xz().length() + spread / radius)) as f32;
        let ups = [ups[0].with_y(up.y as f32 - sway), ups[1].with_y((up.y as f32 + sway).min(1.0))];
        let side =
            [Side::North, Side::South].into_iter().find(|&side| ground.is_capped(node, side));
        let pole = side.and_then(|side| Some(tangent.seen_foot(ground.pole(side)?.0).as_vec3()));
        let width = (ground.extent(node).as_dvec2() * ground.cell).max_element() as f32;
        let angle = up.y.clamp(-1.0, 1.0).acos();
        Self {
            stretch: anchors.sides.max_element() / width,
            is_steady: pole.is_none()
                && angle + spread / radius < STEADY_REACH * tangent.nearness_to_equator(),
            nearness: (angle - 2.0 * (spread / radius / 2.0).min(1.0).asin()).max(0.0).cos() as f32,
            anchors,
            quad,
            feet,
            ups,
            pole,
            is_wide,
        }
    }
}
