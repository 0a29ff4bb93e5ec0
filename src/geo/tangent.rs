//! The space that a curved map is seen in: true metres from the eye, with y up there.

use glam::{DMat2, DMat3, DVec2, DVec3, Mat2, Vec3, Vec3Swizzles};

use super::{Body, Chart};

/// The air bends a level ray by this share of the Earth's curve.
const REFRACTION: f64 = 0.13;
/// In metres: that fades out as the eye rises from the first height to the second.
const AIR_THINS: (f64, f64) = (12_000.0, 60_000.0);
/// In metres: how far off a map the eye follows its body, and how far it keeps from a place with no axes.
const FOLLOWED_OFF_MAP: f64 = 1e6;
const KEPT_FROM_POLE: f64 = 200.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tangent {
    body: Body,
    /// The point under the eye, or the nearest that has axes, in the body's space.
    origin: DVec3,
    /// How far a point there moves in being projected and back.
    round_trip: DVec2,
    /// From the body's space.
    pub to_view: DMat3,
    /// From the map's metres to true ones, under the eye.
    pub stretch: DMat2,
    /// The body's centre, from the eye's foot.
    pub centre: DVec3,
    /// The eye's.
    pub height: f64,
    /// What refraction adds to a height, for each square metre of distance.
    lift: f64,
}

/// A tangent space to the second order, which is as good for what stands within a few kilometres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bend {
    pub stretch: Mat2,
    /// How far the ground sinks, for each square metre of distance.
    pub drop: f32,
}

impl Tangent {
    /// `None` if the map has no axes even in its middle.
    pub fn new(chart: &Chart, eye: DVec3) -> Option<Self> {
        let (point, extent) = (chart.nearest(eye.xz(), chart.middle()), chart.extent());
        let within = |margin: f64| {
            let margin = DVec2::splat(margin).max(-extent / 2.0);
            let inside = point.clamp(-margin, extent + margin);
            if chart.turn().is_some() { inside.with_x(point.x) } else { inside }
        };
        let anchors =
            [within(FOLLOWED_OFF_MAP), within(0.0), within(-KEPT_FROM_POLE), chart.middle()];
        let (anchor, axes) = anchors.into_iter().find_map(|it| Some((it, chart.axes_at(it)?)))?;
        let (beyond, radius) = (axes.stretch * (point - anchor), chart.body.mean_radius());
        let in_air = ((AIR_THINS.1 - eye.y) / (AIR_THINS.1 - AIR_THINS.0)).clamp(0.0, 1.0);
        Some(Self {
            body: chart.body,
            origin: axes.foot,
            round_trip: chart.round_trip(anchor)?,
            to_view: axes.to_level,
            stretch: axes.stretch,
            centre: -DVec3::new(beyond.x, radius, beyond.y),
            height: eye.y,
            lift: f64::from(chart.body == Body::EARTH) * in_air * REFRACTION / (2.0 * radius),
        })
    }

    pub fn radius(&self) -> f64 {
        -self.centre.y
    }

    /// The radius that the body seems to have, with refraction.
    pub fn seeming_radius(&self) -> f64 {
        (self.radius().recip() - 2.0 * self.lift).recip()
    }

    /// The eye, in the body's space.
    pub fn eye_on_body(&self) -> DVec3 {
        self.origin + self.to_view.transpose() * -self.centre.with_y(-self.height)
    }

    /// The cosine of the eye's latitude. North turns by a radian in this many radii eastward.
    pub fn nearness_to_equator(&self) -> f64 {
        self.origin.truncate().length() / self.radius()
    }

    /// Where a point of the body's surface is seen, from the eye's foot.
    pub fn seen_foot(&self, foot: DVec3) -> DVec3 {
        let level = self.to_view * (foot - self.origin);
        level + self.centre.with_y(self.lift * level.xz().length_squared())
    }

    /// The point at a height over a seen foot, from the eye. `shaders/include/curve.glsl` does the same.
    pub fn raised(&self, foot: DVec3, height: f64) -> DVec3 {
        foot + (foot - self.centre).normalize() * height - DVec3::Y * self.height
    }

    /// From a point in the map's metres.
    pub fn offset_of(&self, chart: &Chart, point: DVec3) -> Option<DVec3> {
        Some(self.raised(self.seen_foot(chart.foot(point.xz())?), point.y))
    }

    /// The inverse of [`offset_of`](Self::offset_of).
    pub fn point_at(&self, chart: &Chart, offset: DVec3) -> Option<DVec3> {
        let (up, length) = (offset + DVec3::Y * self.height - self.centre).normalize_and_length();
        let (mut reach, mut foot) = (self.radius(), self.origin);
        // Each round takes off all but a few thousandths of the error.
        for _ in 0..4 {
            let seen = up * reach - DVec3::Y * self.radius();
            let level = seen - DVec3::Y * self.lift * seen.xz().length_squared();
            foot = self.origin + self.to_view.transpose() * level;
            reach -= self.body.rough_height(foot);
        }
        let point = chart.point_of(self.body.place_of(foot))? - self.round_trip;
        Some(DVec3::new(point.x, length - reach, point.y))
    }

    pub fn bend(&self) -> Bend {
        // What is near the eye is about as high as it is.
        let widening = 1.0 + self.height.min(AIR_THINS.0) / self.radius();
        Bend {
            stretch: (self.stretch * widening).as_mat2(),
            drop: (0.5 / self.seeming_radius()) as f32,
        }
    }
}

impl Bend {
    pub const FLAT: Self = Self { stretch: Mat2::IDENTITY, drop: 0.0 };

    /// From the map's metres to true ones, both from the eye.
    pub fn apply(&self, offset: Vec3) -> Vec3 {
        let level = self.stretch * offset.xz();
        Vec3::new(level.x, offset.y - self.drop * level.length_squared(), level.y)
    }

    /// A box round what it makes of a box.
    pub fn apply_to_box(&self, low: Vec3, high: Vec3) -> (Vec3, Vec3) {
        let middle = self.stretch * low.midpoint(high).xz();
        let half = self.stretch.abs() * (high - low).xz() / 2.0;
        let sunk = low.y - self.drop * (middle.abs() + half).length_squared();
        ((middle - half).extend(sunk).xzy(), (middle + half).extend(high.y).xzy())
    }
}
