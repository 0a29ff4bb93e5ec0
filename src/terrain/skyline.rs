//! How much of the sun the ground hides. Finding that from the loaded pages leaves no GPU query to
//! wait for, and holds while the sun is off the screen.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::ground::VIEW_CELLS;
use super::loaded::LoadedPages;
use super::node::PAGE_LEVEL;
use crate::geo::LocalFrame;

/// A step along the ground is at least this share of the way so far.
const STRIDE: f64 = 0.02;
/// After this many it looks again for a finer page.
const STEPS_ON_A_PAGE: u32 = 16;
/// In radians: nearly straight down, past which the tangent changes its sign.
const STEEPLY_DOWN: f32 = -1.5;

impl LoadedPages {
    /// The share of a disc, of this angular radius, that stands above the ground. It is cut into
    /// upright `slices`, each of which costs a march to the horizon.
    pub fn visible_share(
        &self,
        frame: &LocalFrame,
        direction: Vec3,
        radius: f32,
        slices: u32,
    ) -> f32 {
        let (bearing, elevation) = (direction.xz().to_angle(), direction.y.clamp(-1.0, 1.0).asin());
        let (mut shown, mut whole) = (0.0, 0.0);
        for slice in 0..slices {
            let across = (2 * slice + 1) as f32 / slices as f32 - 1.0;
            let height = 2.0 * radius * (1.0 - across * across).sqrt();
            let heading = Vec2::from_angle(bearing + across * radius / elevation.cos().max(0.1));
            let foot = elevation - height / 2.0;
            let skyline = self.skyline(frame, heading.as_dvec2(), foot, 2.0 * radius);
            shown += height - (skyline - foot).clamp(0.0, height);
            whole += height;
        }
        shown / whole
    }

    /// The elevation of the highest ground along a heading, if that is above `foot`. A spire may be
    /// missed if its width is under `slimness` times its height.
    fn skyline(&self, frame: &LocalFrame, heading: DVec2, foot: f32, slimness: f32) -> f32 {
        let (eye, tangent) = (frame.eye(), frame.tangent());
        let radius = tangent.map(|it| it.seeming_radius());
        // The map's metres in one true one.
        let heading = tangent.map_or(heading, |it| it.stretch.inverse() * heading);
        let (ground, cell) = (&*self.ground, self.ground.cell.min_element());
        let mut reach = ground.last.map_or(VIEW_CELLS * cell, |last| {
            (last.as_dvec2() * ground.cell).length() + eye.xz().length()
        });
        reach = radius.map_or(reach, |radius| reach.min(FRAC_PI_2 * radius));
        let foot_rise = foot.max(STEEPLY_DOWN).tan();
        if foot_rise > 0.0 {
            // Further on, the disc is above the highest peak.
            reach = reach.min((f64::from(ground.highest) - eye.y) / f64::from(foot_rise));
        }
        let (mut rise, mut level) = (f32::NEG_INFINITY, PAGE_LEVEL);
        let mut distance = cell / 2.0;
        while distance < reach {
            let least_step = |distance: f64| distance * STRIDE + cell / 4.0;
            // The finest page that is loaded is seldom far from the last one's.
            let found = self.page_at(eye.xz() + heading * distance, level.max(PAGE_LEVEL + 1) - 1);
            let Some((page, mut at)) = found else {
                distance += least_step(distance);
                continue;
            };
            level = page.node.level;
            let grid = page.grid(ground, page.node);
            let per_metre =
                (heading / ground.cell / f64::from(1 << page.node.sample_level())).as_vec2();
            for _ in 0..STEPS_ON_A_PAGE {
                let mut step = least_step(distance);
                if let Some(height) = grid.height_between(at) {
                    let Vec2 { x: away, y: above_eye } = match radius {
                        Some(radius) => {
                            let way = DVec2::from((distance / radius).sin_cos());
                            way * (radius + f64::from(height)) - DVec2::Y * (radius + eye.y)
                        }
                        None => DVec2::new(distance, f64::from(height) - eye.y),
                    }
                    .as_vec2();
                    rise = rise.max(above_eye / away);
                    let clearance = rise.max(foot_rise) * away - above_eye;
                    step = step.max(f64::from(clearance * slimness));
                }
                (distance, at) = (distance + step, at + per_metre * step as f32);
                if at.min_element() < 0.0 || at.cmpge(grid.last.as_vec2()).any() {
                    break;
                }
            }
        }
        rise.atan()
    }
}
