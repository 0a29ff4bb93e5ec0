//! The sun's path from dawn to dusk.

use escarp::render::Sun;

/// In degrees: the sun's height at noon, and how far it goes under the horizon at either end.
const NOON_ELEVATION: f32 = 60.0;
const TWILIGHT: f32 = 6.0;
/// Degrees a second. It is slowest at the horizon, where the light changes most.
const PACE_AT_HORIZON: f32 = 5.0;
const PACE_AT_NOON: f32 = 30.0;

/// A great circle that rises in the east, and passes through wherever the sun started.
pub struct Day {
    noon: Sun,
    /// Degrees along the circle: 0 at sunrise and 180 at sunset.
    hour: f32,
}

impl Day {
    pub fn through(sun: Sun) -> Self {
        let noon = Sun { azimuth: 0.0, elevation: NOON_ELEVATION.max(sun.elevation.abs()) };
        let risen = sun.elevation.to_radians().sin() / noon.elevation.to_radians().sin();
        let morning = risen.clamp(-1.0, 1.0).asin().to_degrees();
        let hour = if sun.azimuth.rem_euclid(360.0) < 180.0 { morning } else { 180.0 - morning };
        let azimuth = sun.azimuth - Self { noon, hour }.sun().azimuth;
        Self { noon: Sun { azimuth, ..noon }, hour }
    }

    /// Moves toward dusk for this long, or toward dawn if it is negative.
    pub fn advance(&mut self, seconds: f32) -> Sun {
        let height = self.hour.to_radians().sin().abs();
        let step = seconds * (PACE_AT_HORIZON + (PACE_AT_NOON - PACE_AT_HORIZON) * height);
        // A sun that started deep in the night doesn't jump to twilight.
        self.hour =
            (self.hour + step).clamp(self.hour.min(-TWILIGHT), self.hour.max(180.0 + TWILIGHT));
        self.sun()
    }

    fn sun(&self) -> Sun {
        let (risen, eastward) = self.hour.to_radians().sin_cos();
        let (up, level) = self.noon.elevation.to_radians().sin_cos();
        let from_noon = (-eastward).atan2(risen * level).to_degrees();
        Sun {
            azimuth: (self.noon.azimuth + from_noon).rem_euclid(360.0),
            elevation: (risen * up).asin().to_degrees(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sun_moves_without_a_jump_and_sets_at_both_ends() {
        for (azimuth, elevation) in [(315.0, 35.0), (90.0, 0.0), (10.0, 90.0), (200.0, -70.0)] {
            let mut sun = Sun { azimuth, elevation };
            let mut day = Day::through(sun);
            for seconds in [0.02, -0.02] {
                for _ in 0..3000 {
                    let before = std::mem::replace(&mut sun, day.advance(seconds));
                    assert!(before.direction().distance(sun.direction()) < 0.02, "{sun:?}");
                }
                assert!(sun.elevation < 0.0, "{sun:?}");
            }
        }
    }
}
