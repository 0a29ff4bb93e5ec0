//! The camera as the quadtree sees it.

use glam::{DVec3, Mat4, Vec3, Vec4};

/// A camera in ground space.
#[derive(Clone, Copy)]
pub struct View {
    pub eye: DVec3,
    /// From metres relative to the eye.
    pub to_clip: Mat4,
    /// Pixels spanned by something as tall as it is far.
    pub focal_length: f32,
}

/// The four side planes, one to a lane. Depth needs none: there is no far limit.
#[derive(Clone, Copy)]
pub struct Frustum {
    x: Vec4,
    y: Vec4,
    z: Vec4,
}

impl Frustum {
    pub fn of(to_clip: Mat4) -> Self {
        let lanes = |axis: Vec4| axis.w + Vec4::new(axis.x, -axis.x, axis.y, -axis.y);
        Self { x: lanes(to_clip.x_axis), y: lanes(to_clip.y_axis), z: lanes(to_clip.z_axis) }
    }

    /// False only if the box, given relative to the eye, is wholly outside.
    pub fn may_see(&self, low: Vec3, high: Vec3) -> bool {
        let furthest_in = |normal: Vec4, low: f32, high: f32| (normal * low).max(normal * high);
        let depth = furthest_in(self.x, low.x, high.x)
            + furthest_in(self.y, low.y, high.y)
            + furthest_in(self.z, low.z, high.z);
        depth.cmpge(Vec4::ZERO).all()
    }

    /// The same for the box's image in a level mirror, whose height is relative to the eye too.
    pub fn may_see_reflected(&self, low: Vec3, high: Vec3, mirror: f32) -> bool {
        let lowest = low.y.max(mirror);
        high.y > mirror
            && self.may_see(low.with_y(2.0 * mirror - high.y), high.with_y(2.0 * mirror - lowest))
    }
}
