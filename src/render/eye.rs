//! The camera, as the terrain's passes need it.

use glam::{DAffine3, DVec3, I64Vec2, Mat3, Mat4, UVec2, Vec3, Vec3Swizzles};

use crate::Camera;
use crate::geo::LocalFrame;
use crate::heights::Placement;
use crate::terrain::{Ground, View};

/// The camera's place over the terrain, split so that `f32` never holds a large number.
#[derive(Clone)]
pub struct Eye {
    /// True directions and distances round it.
    pub frame: LocalFrame,
    pub view: View,
    /// The cell that it is over.
    pub cell: I64Vec2,
    /// From whole cells counted from that one, and heights, to ground space relative to the eye.
    pub from_cells: Mat4,
    pub ground_to_world: Mat3,
    pub relative_to_clip: Mat4,
}

impl Eye {
    pub fn new(camera: &Camera, size: UVec2, ground: &Ground, placement: Placement) -> Self {
        let to_world: DAffine3 = Ground::to_world(placement);
        let eye =
            ground.terrain.wrapped_point(to_world.inverse().transform_point3(camera.position));
        let (ground_to_world, relative_to_clip) =
            (to_world.matrix3.as_mat3(), camera.relative_to_clip(size));
        let to_clip = relative_to_clip * Mat4::from_mat3(ground_to_world);
        let cell = (eye.xz() / ground.cell).floor();
        let (within, scale) = ((eye.xz() - cell * ground.cell).as_vec2(), ground.cell.as_vec2());
        Self {
            frame: ground.frame_at(eye),
            view: View { eye, to_clip, focal_length: camera.focal_length(size) },
            cell: cell.as_i64vec2(),
            from_cells: Mat4::from_translation(-Vec3::new(within.x, eye.y as f32, within.y))
                * Mat4::from_scale(Vec3::new(scale.x, 1.0, scale.y)),
            ground_to_world,
            relative_to_clip,
        }
    }

    pub fn cells_to_clip(&self) -> Mat4 {
        self.view.to_clip * self.from_cells
    }

    /// The way to the sun, from its [fixed](super::Scene::fixed_sun) one.
    pub fn to_sun(&self, fixed: DVec3) -> Vec3 {
        self.frame.tangent().map_or(fixed, |tangent| tangent.to_view * fixed).as_vec3()
    }

    /// A direction in the world, in ground space.
    pub fn in_ground(&self, direction: Vec3) -> Vec3 {
        self.ground_to_world.transpose() * direction
    }
}
