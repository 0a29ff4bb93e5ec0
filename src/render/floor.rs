//! What a map stands on when it is seen from outside, as a relief model stands on a table.

use glam::{DVec3, Mat4, UVec2, Vec3, Vec3Swizzles};

use super::atmosphere;
use super::eye::Eye;
use crate::terrain::Ground;

pub struct Floor {
    /// From the world, relative to the eye, to a space whose origin is on the floor under the map's middle.
    pub from_world: Mat4,
    /// Half of the map's width and depth, and the height that it casts a shadow from.
    pub size: Vec3,
    /// 0 if the map is no rectangle, whose shadow the floor can't know.
    pub shade: f32,
}

impl Floor {
    /// `None` for ground without end, and for a map that is seen from space.
    pub fn under(ground: &Ground, eye: &Eye) -> Option<Self> {
        let source = ground.terrain.source();
        let bounds = source.data_bounds().filter(|_| !atmosphere::is_seen_from_space(ground))?;
        let [first, last] = <[UVec2; 2]>::from(bounds).map(|cell| cell.as_dvec2() * ground.cell);
        let middle = first.midpoint(last).extend(ground.base().into()).xzy();
        let there = ground.frame_at(middle);
        let turn = eye.frame.rotation_to(&there);
        let half = (last - first) / 2.0 * there.stretch();
        // On a curved map, the corners are what it rests on.
        let sunk = DVec3::Y * half.length_squared() * f64::from(there.bend().drop);
        let rotation = turn * eye.ground_to_world.transpose().as_dmat3();
        Some(Self {
            from_world: Mat4::from_mat3_translation(
                rotation.as_mat3(),
                (sunk - turn * eye.frame.offset_of(middle)).as_vec3(),
            ),
            size: half
                .as_vec2()
                .extend(ground.lowest - ground.base() + 0.3 * (ground.highest - ground.lowest)),
            shade: f32::from(ground.has_corners),
        })
    }
}
