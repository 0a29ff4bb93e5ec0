//! True directions and distances round one point of a map.

use std::sync::Arc;

use glam::{DMat2, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{Bend, Chart, Tangent};

/// A ray on a curved map is followed in chords that stray from it by at most so many metres, and so
/// much more for each metre of its length.
const CHORD_ERROR: (f64, f64) = (0.002, 1e-5);
const FIRST_CHORD: f64 = 200.0;

/// The space that a camera looks in: metres from its eye, with y up and -z toward the top of the map.
///
/// On a flat terrain, that is the world less the eye. On a curved one the metres are true, however the
/// map is projected, and far ground sinks as it is seen to. [`Terrain::frame_at`](crate::heights::Terrain::frame_at)
/// makes one.
#[derive(Clone, Debug)]
pub struct LocalFrame {
    eye: DVec3,
    chart: Option<Arc<Chart>>,
    /// `None` if the terrain is flat.
    tangent: Option<Tangent>,
}

impl LocalFrame {
    pub(crate) fn new(eye: DVec3, chart: Option<&Arc<Chart>>, is_curved: bool) -> Self {
        let tangent = chart.filter(|_| is_curved).and_then(|chart| Tangent::new(chart, eye));
        Self { eye, chart: chart.cloned(), tangent }
    }

    /// Its origin, in the world.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    pub(crate) fn tangent(&self) -> Option<&Tangent> {
        self.tangent.as_ref()
    }

    fn curve(&self) -> Option<(&Tangent, &Chart)> {
        self.tangent.as_ref().zip(self.chart.as_deref())
    }

    pub(crate) fn bend(&self) -> Bend {
        self.tangent().map_or(Bend::FLAT, Tangent::bend)
    }

    /// The metres here in one of the world's, along x and along z.
    pub fn stretch(&self) -> DVec2 {
        let lengths =
            |it: &Tangent| DVec2::new(it.stretch.x_axis.length(), it.stretch.y_axis.length());
        self.tangent().map_or(DVec2::ONE, lengths)
    }

    /// Where a point of the world is seen.
    pub fn offset_of(&self, point: DVec3) -> DVec3 {
        // Straight up or down must stay exactly that, or rounding would give it a heading.
        let curve = self.curve().filter(|_| point.xz() != self.eye.xz());
        curve
            .and_then(|(tangent, chart)| tangent.offset_of(chart, point))
            .unwrap_or(point - self.eye)
    }

    /// The inverse of [`offset_of`](Self::offset_of).
    pub fn point_at(&self, offset: DVec3) -> DVec3 {
        self.curved_point_at(offset).unwrap_or(self.eye + offset)
    }

    fn curved_point_at(&self, offset: DVec3) -> Option<DVec3> {
        self.curve().and_then(|(tangent, chart)| tangent.point_at(chart, offset))
    }

    /// Turns a direction that is fixed in space from this frame into another of the same terrain.
    pub fn rotation_to(&self, other: &Self) -> DMat3 {
        match self.tangent().zip(other.tangent()) {
            Some((own, its)) => its.to_view * own.to_view.transpose(),
            None => DMat3::IDENTITY,
        }
    }

    /// From metres east and north to x and z. With no georeference, north is toward -z.
    fn compass(&self) -> DMat2 {
        let on_chart = || self.tangent.or_else(|| Tangent::new(self.chart.as_ref()?, self.eye));
        let Some(tangent) = on_chart() else { return DMat2::from_cols(DVec2::X, DVec2::NEG_Y) };
        let north = tangent.to_view.z_axis.xz().normalize_or(DVec2::NEG_Y);
        let to_frame =
            if self.tangent.is_some() { DMat2::IDENTITY } else { tangent.stretch.inverse() };
        to_frame * DMat2::from_cols(north.perp(), north)
    }

    /// The direction of so many degrees clockwise from true north, and so many above the horizontal.
    pub fn toward(&self, heading: f64, pitch: f64) -> DVec3 {
        let level = (self.compass() * DVec2::from(heading.to_radians().sin_cos())).normalize();
        let (rise, run) = pitch.to_radians().sin_cos();
        DVec3::new(level.x * run, rise, level.y * run)
    }

    /// A direction's degrees clockwise from true north, from 0 to 360.
    pub fn heading_of(&self, way: DVec3) -> f64 {
        let parts = self.compass().inverse() * way.xz();
        parts.x.atan2(parts.y).to_degrees().rem_euclid(360.0)
    }

    /// A ray from the eye along a unit direction, as straight pieces of the world: the distance and
    /// the point at each one's start and end. It stops once the ray is rising above `ceiling`. On a
    /// globe, a piece that crosses the map's edge comes twice, once on each side.
    pub(crate) fn chords(&self, way: DVec3, reach: f64, ceiling: f64) -> Vec<[(f64, DVec3); 2]> {
        let Some((tangent, chart)) = self.curve() else { return Vec::new() };
        // Only the part inside the ball that holds all of the ground.
        let (centre, radius) = (tangent.centre - DVec3::Y * tangent.height, tangent.radius());
        let (nearest, ball) = (centre.dot(way), 1.01 * radius + ceiling);
        let half =
            (ball * ball - centre.reject_from_normalized(way).length_squared()).max(0.0).sqrt();
        let (mut distance, end) = ((nearest - half).max(0.0), (nearest + half).min(reach));
        let (mut chords, mut length) = (Vec::new(), FIRST_CHORD);
        while distance < end {
            length = length.min(end - distance);
            let [start, middle, stop] = [0.0, 0.5, 1.0]
                .map(|share| self.curved_point_at(way * (distance + share * length)));
            let allowed = CHORD_ERROR.0 + CHORD_ERROR.1 * distance;
            if let (Some(start), Some(middle), Some(stop)) = (start, middle, stop) {
                let beside = |it: DVec3| chart.nearest(it.xz(), start.xz()).extend(it.y).xzy();
                let (middle, stop) = (beside(middle), beside(stop));
                let is_straight = start.midpoint(stop).distance(middle) <= allowed;
                // Over a pole, or where a projection is cut, it never comes straight, and is left out.
                if !is_straight && length > 100.0 * allowed {
                    length /= 2.0;
                    continue;
                } else if start.y > ceiling && stop.y > start.y || start.y < -0.01 * radius {
                    break;
                }
                let turns = match chart.turn() {
                    Some(turn) if start.x.min(stop.x) < 0.0 => &[0.0, turn][..],
                    Some(turn) if start.x.max(stop.x) > turn => &[0.0, -turn],
                    _ => &[0.0],
                };
                chords.extend(turns.iter().filter(|_| is_straight).map(|&x| {
                    [(distance, start + DVec3::X * x), (distance + length, stop + DVec3::X * x)]
                }));
            }
            (distance, length) = (distance + length, 1.5 * length);
        }
        chords
    }
}
