//! Where a grid lies on its planet: coordinate systems, the body's shape, and where the sun stands.

mod body;
mod chart;
mod crs;
mod frame;
mod georeference;
mod prj;
mod sun;
mod tangent;
pub(crate) mod units;

use std::fmt;

pub(crate) use body::Body;
pub(crate) use chart::Chart;
pub use crs::Crs;
pub use frame::LocalFrame;
pub use georeference::{Bounds, Georeference};
pub(crate) use prj::Projection;
pub use sun::{Time, sun_at};
pub(crate) use tangent::{Bend, Tangent};

/// A place in degrees, north and east. On the Earth it is on WGS 84.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatLon {
    /// From -90 to 90.
    pub latitude: f64,
    /// From -180 to 180.
    pub longitude: f64,
}

impl fmt::Display for LatLon {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.5},{:.5}", self.latitude, self.longitude)
    }
}

/// The same angle, within half a turn of `middle`. All are in degrees.
pub(crate) fn wrapped(angle: f64, middle: f64) -> f64 {
    if (angle - middle).abs() <= 180.0 {
        angle
    } else {
        angle - 360.0 * ((angle - middle) / 360.0).round()
    }
}
