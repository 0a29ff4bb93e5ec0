//! The built-in flights. They depend on the terrain alone.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, FloatExt, UVec2, Vec3Swizzles};
use escarp::heights::Terrain;

use crate::flight::Pose;

/// Few enough for several rounds within the time limit, even in software.
pub const FRAMES: usize = 16;
/// Metres a second.
pub const STREAMING_SPEED: f64 = 300.0;

/// High and low views of any map. In the endless world, a turn of the head from the opening view.
pub fn tour(terrain: &Terrain, opening: &Camera) -> Vec<Pose> {
    let pose = |frame: usize| {
        let share = frame as f64 / (FRAMES - 1) as f64;
        match terrain.source().data_bounds() {
            Some(bounds) => descent(terrain, bounds, share),
            // An eye that moved would have the CPU make new ground and shade in every round.
            None => {
                let eye = opening.position;
                Pose { eye, target: eye + opening.forward().rotate_y(0.3.lerp(-0.3, share)) }
            }
        }
    };
    (0..FRAMES).map(pose).collect()
}

/// A short arc around the middle, from above the peaks down to near the ground.
fn descent(terrain: &Terrain, (first, last): (UVec2, UVec2), share: f64) -> Pose {
    let [corner, extent] =
        [first, last - first].map(|cells| cells.as_dvec2() * terrain.source().cell_size());
    let (lowest, highest) = terrain.source().range();
    let (lowest, highest, span) = (f64::from(lowest), f64::from(highest), extent.max_element());
    let bearing = DVec2::from_angle((105.0 - 20.0 * share).to_radians());
    let place = corner + extent * (0.5 + 0.42 * bearing);
    let ground = terrain.height_at(place.x, place.y).unwrap_or(lowest);
    let height = (highest + 0.08 * span).lerp(ground + 0.03 * span, share);
    let aim = lowest.midpoint(highest).min(height - 0.05 * span);
    Pose {
        eye: DVec3::new(place.x, height, place.y),
        target: DVec3::new(corner.x + extent.x / 2.0, aim, corner.y + extent.y / 2.0),
    }
}

/// Twenty cells above the ground under a pose, and looking down by about 20 degrees.
pub fn lowered(terrain: &Terrain, Pose { eye, target }: Pose) -> Pose {
    let ahead = (target - eye).with_y(0.0).normalize_or(DVec3::NEG_Z).with_y(-0.35);
    let clearance = 20.0 * terrain.source().cell_size().min_element();
    let eye = terrain.height_at(eye.x, eye.z).map_or(eye, |ground| eye.with_y(ground + clearance));
    Pose { eye, target: eye + ahead }
}

/// So many metres straight on from a pose: level with it, but over any ground in the way.
pub fn cruise(terrain: &Terrain, from: Pose, metres: f64) -> Pose {
    const CLEARANCE: f64 = 60.0;
    let forward = from.target - from.eye;
    let heading = forward.xz().normalize_or(DVec2::NEG_Y);
    let place = from.eye.xz() + heading * metres;
    let floor = terrain.height_at(place.x, place.y).map_or(f64::MIN, |ground| ground + CLEARANCE);
    let eye = DVec3::new(place.x, from.eye.y.max(floor), place.y);
    Pose { eye, target: eye + forward }
}
