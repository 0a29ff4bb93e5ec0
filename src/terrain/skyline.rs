//! How much of the sun the ground hides. Finding that from the loaded pages leaves no GPU query to
//! wait for, and holds while the sun is off the screen.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Quadtree;
use super::ground::VIEW_CELLS;
use super::node::PAGE_LEVEL;

/// Upright slices that the sun's disc is cut into.
const SLICES: usize = 5;
/// Each step along the ground is this much longer than the last.
const STRIDE: f64 = 1.02;

impl Quadtree {
    /// The share of a disc, of this angular radius, that stands above the ground.
    pub fn visible_share(&self, eye: DVec3, direction: Vec3, radius: f32) -> f32 {
        let (bearing, elevation) = (direction.xz().to_angle(), direction.y.clamp(-1.0, 1.0).asin());
        let (mut shown, mut whole) = (0.0, 0.0);
        for slice in 0..SLICES {
            let across = (2 * slice + 1) as f32 / SLICES as f32 - 1.0;
            let height = 2.0 * radius * (1.0 - across * across).sqrt();
            let heading = Vec2::from_angle(bearing + across * radius / elevation.cos().max(0.1));
            shown += (elevation + height / 2.0 - self.skyline(eye, heading.as_dvec2()))
                .clamp(0.0, height);
            whole += height;
        }
        shown / whole
    }

    /// The elevation of the highest ground along a heading.
    fn skyline(&self, eye: DVec3, heading: DVec2) -> f32 {
        let (ground, cell) = (&*self.ground, self.ground.cell.min_element());
        let reach = ground.last.map_or(VIEW_CELLS * cell, |last| {
            (last.as_dvec2() * ground.cell).length() + eye.xz().length()
        });
        let (mut rise, mut level) = (f32::NEG_INFINITY, PAGE_LEVEL);
        let mut distance = cell / 2.0;
        while distance < reach {
            // The finest page that is loaded is seldom far from the last step's.
            if let Some((height, found)) =
                self.loaded_height(eye.xz() + heading * distance, level.max(PAGE_LEVEL + 1) - 1)
            {
                (rise, level) = (rise.max((height - eye.y as f32) / distance as f32), found);
            }
            distance = distance * STRIDE + cell / 4.0;
        }
        rise.atan()
    }
}
