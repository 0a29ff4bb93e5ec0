//! Where the sun stands, by Reda and Andreas, "Solar Position Algorithm for Solar Radiation
//! Applications" (2004).

use solar_positioning::{Location, RefractionCorrection, SolarPositions};

use super::LatLon;

/// How far the Earth's turning lags atomic time in our years, in seconds. A minute more or less moves
/// the sun by under a thousandth of a degree.
const DELTA_T: f64 = 69.0;

/// An instant, with the offset from UTC that it is shown in. It parses from RFC 3339.
pub type Time = chrono::DateTime<chrono::FixedOffset>;

/// The sun as it is seen through the air from a place on the Earth: degrees clockwise from true north,
/// and above the horizontal. `None` outside the years -2000 to 6000.
pub fn sun_at(place: LatLon, time: Time) -> Option<(f64, f64)> {
    let location =
        Location { latitude: place.latitude, longitude: super::wrapped(place.longitude, 0.0) };
    let air = Some(RefractionCorrection::standard());
    let sun = SolarPositions::new().at(&time, location, 0.0, DELTA_T, air).ok()?;
    Some((sun.azimuth(), sun.elevation_angle()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_stands_where_the_papers_example_has_it() {
        let golden = LatLon { latitude: 39.742_476, longitude: -105.1786 };
        let (azimuth, elevation) =
            sun_at(golden, "2003-10-17T12:30:30-07:00".parse().unwrap()).unwrap();
        assert!((azimuth - 194.340).abs() < 0.01 && (elevation - (90.0 - 50.112)).abs() < 0.01);
    }
}
