//! A planet's or a moon's shape. Its own space has the origin at its centre and z toward its north pole.

use glam::{DVec2, DVec3};

use super::LatLon;

/// An ellipsoid of revolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    /// In metres, along x, y and z.
    pub radii: DVec3,
}

impl Body {
    /// WGS 84.
    pub const EARTH: Self = Self::new(6_378_137.0, 6_356_752.314_245_179);

    pub const fn new(equator: f64, pole: f64) -> Self {
        Self { radii: DVec3::new(equator, equator, pole) }
    }

    pub fn mean_radius(&self) -> f64 {
        self.radii.element_sum() / 3.0
    }

    /// The point of a place, at height 0.
    pub fn foot(&self, place: LatLon) -> DVec3 {
        let (sine, cosine) = place.latitude.to_radians().sin_cos();
        let up = (DVec2::from_angle(place.longitude.to_radians()) * cosine).extend(sine);
        self.radii * (self.radii * up).normalize()
    }

    pub fn up_at(&self, foot: DVec3) -> DVec3 {
        (foot / (self.radii * self.radii)).normalize()
    }

    /// The inverse of [`foot`](Self::foot).
    pub fn place_of(&self, foot: DVec3) -> LatLon {
        let up = self.up_at(foot);
        LatLon {
            latitude: up.z.atan2(up.x.hypot(up.y)).to_degrees(),
            longitude: up.y.atan2(up.x).to_degrees(),
        }
    }

    /// A point's height, to a few parts in a thousand.
    pub fn rough_height(&self, point: DVec3) -> f64 {
        ((point / self.radii).length() - 1.0) * self.mean_radius()
    }
}
