//! What water does to a rigid body: it bears it up, and drags it along.

use glam::{DVec3, Vec3};
use rapier3d::prelude::RigidBody;

use super::STEP;

/// The water over or under a point.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    /// Metres of it over the point; negative under it.
    pub depth: f64,
    pub flow: DVec3,
}

/// How a body takes to water.
pub(super) struct Hull {
    pub height: f64,
    /// Over water's. Under 1 it floats, with that share of it under.
    pub density: f32,
    /// The share of its speed through the water that it loses in a second, if it is wholly under.
    pub drag: f32,
}

impl Hull {
    /// Before a step. `stream` is at the body's centre.
    pub fn immerse(&self, rigid: &mut RigidBody, stream: Option<Stream>) {
        let Stream { depth, flow } =
            stream.unwrap_or(Stream { depth: f64::MIN, flow: DVec3::ZERO });
        let under = (depth / self.height + 0.5).clamp(0.0, 1.0) as f32;
        rigid.set_gravity_scale(1.0 - under / self.density, false);
        if under > 0.0 {
            let loss = (self.drag * under * STEP).min(1.0);
            // Bobbing makes waves, which take more than drifting does.
            let losses = Vec3::new(loss, (2.5 * loss).min(1.0), loss);
            rigid.set_linvel(rigid.linvel() + (flow.as_vec3() - rigid.linvel()) * losses, false);
            rigid.set_angvel(rigid.angvel() * (1.0 - loss), false);
            if flow != DVec3::ZERO {
                rigid.wake_up(true);
            }
        }
    }
}
