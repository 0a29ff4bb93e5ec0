//! The camera behind the car.

use glam::DVec3;

use super::landing::{clear_of_ground, level};
use super::space::Transform;
use super::{STEP, Viewpoint};
use crate::heights::Terrain;

const DISTANCE: f64 = 11.0;
const HEIGHT: f64 = 3.0;
const TARGET_HEIGHT: f64 = 1.8;
/// The camera eases toward the first height over the ground, and is never under the second.
const EASY_CLEARANCE: f64 = 1.8;
const LEAST_CLEARANCE: f64 = 0.7;
/// The share of the way to its place that the camera goes in a step.
const EASE: f64 = 5.0 * STEP as f64;

/// The eye's offset from the car, at the last two steps.
pub(super) struct Chase {
    before: DVec3,
    now: DVec3,
}

impl Chase {
    pub fn new(terrain: &Terrain, car: Transform) -> Self {
        let offset = wanted_offset(terrain, car);
        Self { before: offset, now: offset }
    }

    pub fn follow(&mut self, terrain: &Terrain, car: Transform) {
        self.before = self.now;
        let eased = self.now.lerp(wanted_offset(terrain, car), EASE);
        // Around the car, never through it, when it spins.
        self.now = (level(eased) * DISTANCE).with_y(eased.y);
    }

    pub fn viewpoint(&self, terrain: &Terrain, car: DVec3, share: f32) -> Viewpoint {
        let eye = car + self.before.lerp(self.now, share.into());
        let target = Some(car + DVec3::Y * TARGET_HEIGHT);
        Viewpoint { eye: clear_of_ground(terrain, eye, LEAST_CLEARANCE), target }
    }
}

fn wanted_offset(terrain: &Terrain, car: Transform) -> DVec3 {
    let back = car.rotation.as_dquat() * DVec3::Z;
    // Following half of the pitch shows the hill ahead without rocking the view.
    let offset = (level(back) * DISTANCE).with_y(HEIGHT + back.y * DISTANCE / 2.0);
    clear_of_ground(terrain, car.position + offset, EASY_CLEARANCE) - car.position
}
