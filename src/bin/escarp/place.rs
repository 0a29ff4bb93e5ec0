//! The camera by latitude, longitude, height over the ground and true heading.

use anyhow::{Context, Result, anyhow};
use escarp::geo::LatLon;
use escarp::glam::DVec3;
use escarp::heights::{PlaceError, Terrain};

const EYE_HEIGHT: f64 = 1.7;
const LEAST_CLEARANCE: f64 = 1.0;
/// A direction is turned into a target this many metres off, which keeps it through any rounding.
pub const SIGHT: f64 = 1000.0;

/// Each field is the option of that name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standpoint {
    pub at: Option<LatLon>,
    pub above: Option<f64>,
    pub heading: Option<f64>,
    pub pitch: Option<f64>,
    pub look_at: Option<LatLon>,
}

impl Standpoint {
    /// The eye and the target, each of which stays as it is given unless an option moves it.
    pub fn view(
        &self,
        terrain: &Terrain,
        water_level: Option<f32>,
        (mut eye, target): (DVec3, DVec3),
    ) -> Result<(DVec3, DVec3)> {
        match (self.at, self.above) {
            (Some(at), above) => {
                eye = ground_of(terrain, at, "--at")? + DVec3::Y * above.unwrap_or(EYE_HEIGHT)
            }
            (None, Some(above)) => {
                let ground = terrain.height_at(eye.x, eye.z);
                eye.y = above + ground.context("--above needs ground under the eye; give --at")?;
            }
            (None, None) => {}
        }
        if let Some(level) = water_level
            .and_then(|sea| terrain.water_at(eye.x, eye.z, sea))
            .filter(|&level| (self.at.is_some() || self.above.is_some()) && eye.y < level)
        {
            eye.y = level + self.above.unwrap_or(EYE_HEIGHT);
        }
        if let Some(look_at) = self.look_at {
            return Ok((eye, ground_of(terrain, look_at, "--look-at")?));
        } else if self.at.is_none() && self.heading.or(self.pitch).is_none() {
            return Ok((eye, target));
        }
        let frame = terrain.frame_at(eye);
        let ahead = frame.offset_of(target).with_y(0.0).normalize_or(DVec3::NEG_Z);
        let heading =
            self.heading.unwrap_or(if self.at.is_some() { 0.0 } else { frame.heading_of(ahead) });
        // Straight up or down, it must still face somewhere.
        let way = frame.toward(heading, self.pitch.unwrap_or(0.0).clamp(-89.999, 89.999));
        Ok((eye, frame.point_at(way * SIGHT)))
    }
}

/// An eye that is over the measured ground is lifted out of any invented relief.
pub fn clear_of_relief(terrain: &Terrain, eye: DVec3) -> DVec3 {
    let lifted = || {
        let measured = terrain.without_relief().height_at(eye.x, eye.z).filter(|&it| it < eye.y)?;
        let least = terrain.height_at(eye.x, eye.z)? + (eye.y - measured).min(LEAST_CLEARANCE);
        Some(eye.with_y(eye.y.max(least)))
    };
    terrain.has_relief().then(lifted).flatten().unwrap_or(eye)
}

fn ground_of(terrain: &Terrain, place: LatLon, option: &str) -> Result<DVec3> {
    terrain.ground_of(place).map_err(|error| match error {
        PlaceError::Unlocated => {
            anyhow!("{option} {error}; on this one, give --eye and --target in metres")
        }
        _ => anyhow!("{option} {error}"),
    })
}

#[cfg(test)]
mod tests {
    use escarp::glam::{DVec2, UVec2};
    use escarp::heights::Heightmap;

    use super::*;

    #[test]
    fn a_walk_over_the_measured_ground_stays_over_the_invented() {
        let slope =
            Heightmap::from_fn(UVec2::splat(30), DVec2::splat(80.0), |x, _| 70.0 * x as f32);
        let measured = Terrain::new(slope.unwrap());
        let (invented, mut lifted) = (measured.clone().with_relief(), 0);
        for step in 0..200 {
            let (x, z) = (1010.0, 500.0 + 7.0 * f64::from(step));
            let eye = DVec3::new(x, measured.height_at(x, z).unwrap() + 1.7, z);
            let clear = clear_of_relief(&invented, eye);
            assert!(
                clear.y > invented.height_at(x, z).unwrap() + 0.99 && clear.with_y(eye.y) == eye
            );
            assert_eq!(clear_of_relief(&invented, eye + DVec3::Y * 60.0), eye + DVec3::Y * 60.0);
            lifted += usize::from(clear != eye);
        }
        assert!((20..180).contains(&lifted), "{lifted}");
    }
}
