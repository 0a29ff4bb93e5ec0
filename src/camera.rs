//! The Quake camera.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::camera::rh::{proj, view};
use glam::{DMat3, DVec2, DVec3, Mat4, UVec2, Vec3};

const RADIANS_PER_PIXEL: f64 = 0.005;

/// A camera that turns, pitches and never rolls.
///
/// Over a curved terrain, its position is in the map's own metres and its directions are those at
/// that position. Aim it there with `Terrain::aim`, and move it with `Terrain::fly`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the eye is.
    pub position: DVec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
    /// Metres a second, for [`Camera::fly`].
    pub speed: f64,
    /// Nothing nearer than this is drawn. There is no far limit.
    pub near: f32,
    /// Clockwise from north, which is -z.
    yaw: f64,
    pitch: f64,
}

impl Camera {
    /// A camera at `eye`, with a 45 degree field of view and a speed of 30 m/s.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        let mut camera =
            Self { position: eye, fov: 45.0, speed: 30.0, near: 0.1, yaw: 0.0, pitch: 0.0 };
        camera.look_at(target);
        camera
    }

    /// Turns toward a point. Looking straight down, the top of the picture is the way that the
    /// camera last faced, which at first is north.
    pub fn look_at(&mut self, target: DVec3) {
        self.look_along(target - self.position);
    }

    /// The same for a direction, of any length.
    pub fn look_along(&mut self, way: DVec3) {
        if way.x != 0.0 || way.z != 0.0 {
            self.yaw = way.x.atan2(-way.z);
        }
        self.pitch = way.y.atan2(way.x.hypot(way.z));
    }

    /// Turns as nearly as it can without rolling.
    pub fn rotate(&mut self, rotation: DMat3) {
        let (side, forward) = (rotation * self.side(), rotation * self.forward());
        self.yaw = side.z.atan2(side.x);
        self.pitch =
            forward.y.atan2(forward.dot(DVec3::Y.cross(self.side()))).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Turns by a movement of the mouse, in pixels rightward and downward. Pitch stops at the poles.
    pub fn turn(&mut self, pixels: DVec2) {
        self.yaw = (self.yaw + pixels.x * RADIANS_PER_PIXEL) % TAU;
        self.pitch = (self.pitch - pixels.y * RADIANS_PER_PIXEL).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Moves along its own axes for a time. Each of the three is from -1 to 1.
    pub fn fly(&mut self, forward: f64, side: f64, up: f64, seconds: f64) {
        let way = self.forward() * forward + self.side() * side + self.up() * up;
        self.position += way.clamp_length_max(1.0) * self.speed * seconds;
    }

    /// The way that it looks.
    pub fn forward(&self) -> DVec3 {
        let level = self.pitch.cos();
        DVec3::new(self.yaw.sin() * level, self.pitch.sin(), -self.yaw.cos() * level)
    }

    /// To its right.
    pub fn side(&self) -> DVec3 {
        DVec3::new(self.yaw.cos(), 0.0, self.yaw.sin())
    }

    /// To the top of its picture.
    pub fn up(&self) -> DVec3 {
        self.side().cross(self.forward())
    }

    /// The point one metre ahead.
    pub fn target(&self) -> DVec3 {
        self.position + self.forward()
    }

    /// From the world to the camera. Far from the origin, where `f32` is too coarse, use
    /// [`Camera::relative_to_clip`].
    pub fn view(&self) -> Mat4 {
        self.rotation() * Mat4::from_translation(-self.position.as_vec3())
    }

    /// From the camera to clip space, for a picture of this size. Depth is `near / distance`.
    pub fn projection(&self, size: UVec2) -> Mat4 {
        proj::directx::perspective_infinite_reverse(
            self.fov.to_radians(),
            size.x as f32 / size.y as f32,
            self.near,
        )
    }

    /// From the world, less [`Camera::position`], to clip space.
    pub fn relative_to_clip(&self, size: UVec2) -> Mat4 {
        self.projection(size) * self.rotation()
    }

    /// The unit direction through a point of a picture, in pixels from its top left corner.
    pub fn ray(&self, size: UVec2, pixel: DVec2) -> DVec3 {
        let aside = (pixel - size.as_dvec2() / 2.0) / f64::from(self.focal_length(size));
        (self.forward() + self.side() * aside.x - self.up() * aside.y).normalize()
    }

    /// The pixels spanned by something as tall as it is far.
    pub fn focal_length(&self, size: UVec2) -> f32 {
        size.y as f32 / 2.0 / (self.fov.to_radians() / 2.0).tan()
    }

    fn rotation(&self) -> Mat4 {
        view::look_to_mat4(Vec3::ZERO, self.forward().as_vec3(), self.up().as_vec3())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facing_north() -> Camera {
        Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z)
    }

    #[test]
    fn the_mouse_turns_it_five_milliradians_a_pixel_and_never_over_the_pole() {
        let mut camera = facing_north();
        camera.turn(DVec2::new(100.0, 0.0));
        assert!(camera.forward().abs_diff_eq(DVec3::new(0.5f64.sin(), 0.0, -0.5f64.cos()), 1e-12));
        camera.turn(DVec2::new(0.0, -1e4));
        assert!(camera.forward().abs_diff_eq(DVec3::Y, 1e-12));
    }

    #[test]
    fn its_speed_depends_on_neither_frame_rate_nor_direction() {
        for frames in [1, 240] {
            let mut camera = facing_north();
            (0..frames).for_each(|_| camera.fly(1.0, 1.0, 0.0, 1.0 / f64::from(frames)));
            assert!(
                camera.position.abs_diff_eq(DVec3::new(1.0, 0.0, -1.0).normalize() * 30.0, 1e-9)
            );
        }
    }

    #[test]
    fn looking_straight_down_puts_north_at_the_top_and_east_at_the_right() {
        let camera = Camera { fov: 90.0, ..Camera::looking_at(DVec3::Y * 10.0, DVec3::ZERO) };
        let clip = (camera.projection(UVec2::splat(100)) * camera.view())
            .project_point3(Vec3::new(5.0, 0.0, -10.0));
        assert!(clip.abs_diff_eq(Vec3::new(0.5, 1.0, 0.01), 1e-6), "{clip}");
    }
}
