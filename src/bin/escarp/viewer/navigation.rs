//! Moving the flying camera about a point of the ground, as in any map viewer.

use std::f64::consts::FRAC_PI_2;

use escarp::Camera;
use escarp::glam::{DMat3, DVec2, DVec3, UVec2};
use escarp::heights::Terrain;

/// What one notch of the wheel leaves of the distance.
const ZOOM: f64 = 0.8;
/// The camera comes no nearer than this many times its near distance, and goes no further than so many metres.
const NEAREST: f64 = 30.0;
const FURTHEST: f64 = 1e10;
/// A drag across the window's height orbits by this many radians.
const ORBIT: f64 = 3.0;
/// Toward the horizon, a pan would throw the ground any distance. It stops at this many times the present one.
const FURTHEST_PAN: f64 = 4.0;
/// A flight to a point takes so long, and leaves this share of the distance.
const APPROACH_SECONDS: f64 = 1.2;
const APPROACH_LEAVES: f64 = 0.12;
/// The sine of a pitch.
const STEEPLY_DOWN: f64 = -0.8;

pub fn zoom(terrain: &Terrain, camera: &mut Camera, point: DVec3, notches: f64) {
    let (way, distance) = terrain.frame_at(camera.position).offset_of(point).normalize_and_length();
    let nearest = (NEAREST * f64::from(camera.near)).min(distance);
    let wanted = (distance * ZOOM.powf(notches)).clamp(nearest, FURTHEST.max(distance));
    terrain.carry(camera, way * (distance - wanted));
}

/// `drag` is in shares of the window's height.
pub fn orbit(terrain: &Terrain, camera: &mut Camera, point: DVec3, drag: DVec2) {
    let frame = terrain.frame_at(camera.position);
    let pivot = frame.offset_of(point);
    let up = (frame.offset_of(point + DVec3::Y) - pivot).normalize_or(DVec3::Y);
    // From looking level to looking straight down.
    let pitch = camera.forward().dot(up).atan2(camera.up().dot(up));
    let tilt = (pitch - drag.y * ORBIT).clamp((-FRAC_PI_2).min(pitch), pitch.max(0.0)) - pitch;
    let rotation =
        DMat3::from_axis_angle(up, -drag.x * ORBIT) * DMat3::from_axis_angle(camera.side(), tilt);
    camera.rotate(rotation);
    terrain.carry(camera, pivot - rotation * pivot);
}

/// Slides the camera, at its height, until a point of the ground is under a pixel.
pub fn pan(terrain: &Terrain, camera: &mut Camera, point: DVec3, size: UVec2, pixel: DVec2) {
    // One round is exact on flat ground.
    for _ in 0..4 {
        let Some(under) = level_with(terrain, camera, point, camera.ray(size, pixel)) else {
            return;
        };
        camera.position += (point - under).with_y(0.0);
        if terrain.is_globe() {
            camera.position = terrain.on_map(camera.position);
        }
    }
}

/// Where a ray comes to a point's height, by Newton's method.
fn level_with(terrain: &Terrain, camera: &Camera, point: DVec3, way: DVec3) -> Option<DVec3> {
    let frame = terrain.frame_at(camera.position);
    let (present, over) =
        (frame.offset_of(point).length(), |along: f64| frame.point_at(way * along).y - point.y);
    let mut along = 0.0;
    for _ in 0..12 {
        let nudge = present * 1e-4;
        along -= over(along) * nudge / (over(along + nudge) - over(along));
    }
    let is_found =
        along > 0.0 && along < FURTHEST_PAN * present && over(along).abs() < present * 1e-4;
    is_found.then(|| frame.point_at(way * along))
}

/// A flight straight toward a point, which is in sight and so has nothing in its way.
pub struct Approach {
    point: DVec3,
    seconds: f64,
}

impl Approach {
    pub fn new(point: DVec3) -> Self {
        Self { point, seconds: 0.0 }
    }

    /// Returns whether there is more of it.
    pub fn advance(&mut self, terrain: &Terrain, camera: &mut Camera, seconds: f64) -> bool {
        let [before, after] = [self.seconds, self.seconds + seconds].map(|time| {
            let share = (time / APPROACH_SECONDS).min(1.0);
            share * share * (3.0 - 2.0 * share)
        });
        let (offset, forward) =
            (terrain.frame_at(camera.position).offset_of(self.point), camera.forward());
        let ((way, distance), share) =
            (offset.normalize_and_length(), (after - before) / (1.0 - before));
        // Turning to the point would spin a picture that looks steeply down, so that one slides.
        if forward.y < STEEPLY_DOWN {
            terrain.carry(camera, offset - way.lerp(forward, share).normalize() * distance);
        } else {
            camera.look_along(forward.lerp(way, share));
        }
        zoom(terrain, camera, self.point, (after - before) * APPROACH_LEAVES.log(ZOOM));
        self.seconds += seconds;
        after < 1.0
    }
}

#[cfg(test)]
mod tests {
    use escarp::heights::Endless;

    use super::*;

    const SIZE: UVec2 = UVec2::new(800, 600);

    #[test]
    fn the_point_stays_under_the_cursor_or_comes_to_the_middle() {
        let terrain = Terrain::new(Endless::new(0));
        let start =
            Camera::looking_at(DVec3::new(50.0, 900.0, 70.0), DVec3::new(900.0, 0.0, -400.0));
        let pixel = DVec2::new(520.0, 410.0);
        let point = start.position + start.ray(SIZE, pixel) * 1000.0;
        let assert_at = |camera: &Camera, pixel: DVec2, distance: Option<f64>| {
            let (way, away) = (point - camera.position).normalize_and_length();
            assert!(way.distance(camera.ray(SIZE, pixel)) < 1e-3, "{camera:?}");
            assert!(distance.is_none_or(|distance| (away - distance).abs() < 1e-3), "{away}");
        };

        let mut camera = start;
        zoom(&terrain, &mut camera, point, 2.0);
        assert_at(&camera, pixel, Some(640.0));
        orbit(&terrain, &mut camera, point, DVec2::new(0.3, 0.1));
        assert_at(&camera, pixel, Some(640.0));
        assert!(camera.forward().angle_between(start.forward()) > 0.5);

        let (height, elsewhere) = (camera.position.y, DVec2::new(100.0, 250.0));
        pan(&terrain, &mut camera, point, SIZE, elsewhere);
        assert_at(&camera, elsewhere, None);
        assert_eq!(camera.position.y, height);

        let (mut camera, mut approach) = (start, Approach::new(point));
        while approach.advance(&terrain, &mut camera, 0.02) {}
        assert_at(&camera, SIZE.as_dvec2() / 2.0, Some(120.0));
    }
}
