//! How much of the sun the ground hides. Finding that from the loaded pages leaves no GPU query to
//! wait for, and holds while the sun is off the screen.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Quadtree;
use super::ground::VIEW_CELLS;
use super::node::PAGE_LEVEL;

/// Upright slices that the sun's disc is cut into.
const SLICES: usize = 5;
/// A step along the ground is at least this share of the way so far.
const STRIDE: f64 = 0.02;
/// In radians: nearly straight down, past which the tangent changes its sign.
const STEEPLY_DOWN: f32 = -1.5;

impl Quadtree {
    /// The share of a disc, of this angular radius, that stands above the ground.
    pub fn visible_share(&self, eye: DVec3, direction: Vec3, radius: f32) -> f32 {
        let (bearing, elevation) = (direction.xz().to_angle(), direction.y.clamp(-1.0, 1.0).asin());
        let (mut shown, mut whole) = (0.0, 0.0);
        for slice in 0..SLICES {
            let across = (2 * slice + 1) as f32 / SLICES as f32 - 1.0;
            let height = 2.0 * radius * (1.0 - across * across).sqrt();
            let heading = Vec2::from_angle(bearing + across * radius / elevation.cos().max(0.1));
            let foot = elevation - height / 2.0;
            let skyline = self.skyline(eye, heading.as_dvec2(), foot, 2.0 * radius);
            shown += height - (skyline - foot).clamp(0.0, height);
            whole += height;
        }
        shown / whole
    }

    /// The elevation of the highest ground along a heading, if that is above `foot`. A spire may be
    /// missed if its width is under `slimness` times its height.
    fn skyline(&self, eye: DVec3, heading: DVec2, foot: f32, slimness: f32) -> f32 {
        let (ground, cell) = (&*self.ground, self.ground.cell.min_element());
        let mut reach = ground.last.map_or(VIEW_CELLS * cell, |last| {
            (last.as_dvec2() * ground.cell).length() + eye.xz().length()
        });
        let foot_rise = foot.max(STEEPLY_DOWN).tan();
        if foot_rise > 0.0 {
            // Further on, the disc is above the highest peak.
            reach = reach.min((f64::from(ground.highest) - eye.y) / f64::from(foot_rise));
        }
        let (mut rise, mut level) = (f32::NEG_INFINITY, PAGE_LEVEL);
        let mut distance = cell / 2.0;
        while distance < reach {
            let mut step = distance * STRIDE + cell / 4.0;
            // The finest page that is loaded is seldom far from the last step's.
            if let Some((height, found)) =
                self.loaded_height(eye.xz() + heading * distance, level.max(PAGE_LEVEL + 1) - 1)
            {
                let (above_eye, away) = (height - eye.y as f32, distance as f32);
                (rise, level) = (rise.max(above_eye / away), found);
                let clearance = rise.max(foot_rise) * away - above_eye;
                step = step.max(f64::from(clearance * slimness));
            }
            distance += step;
        }
        rise.atan()
    }
}
