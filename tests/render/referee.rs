//! Measures a picture's depth against the true ground, by marching each pixel's ray.
//!
//! A pixel's error is how far its ray ran under the ground before it stopped, or how far over the
//! ground it stopped, whichever is more: a vertical distance, projected to pixels.

use escarp::glam::{DVec2, DVec3, I64Vec2, UVec2, Vec3Swizzles};
use escarp::heights::{Region, Terrain};

use crate::rig::Shot;

/// In cells: the side of the blocks that a ray high over the ground crosses in one step.
const BLOCK: usize = 8;
const GROSS_PIXELS: f64 = 4.0;

pub struct Referee {
    corner: DVec2,
    cell: DVec2,
    size: UVec2,
    heights: Vec<f32>,
    /// For each block, the highest sample in it or its neighbours.
    peaks: Vec<Vec<f64>>,
    /// Whether there is no ground beyond these samples.
    is_whole: bool,
}

impl Referee {
    pub fn of_map(terrain: &Terrain) -> Self {
        Self::of_part(terrain, I64Vec2::ZERO, terrain.source().size().unwrap())
    }

    /// Judges the part of endless ground that is near a camera.
    pub fn around(terrain: &Terrain, eye: DVec3) -> Self {
        let centre = (eye.xz() / terrain.source().cell_size()).as_i64vec2();
        Self::of_part(terrain, centre - 400, UVec2::splat(801))
    }

    fn of_part(terrain: &Terrain, origin: I64Vec2, size: UVec2) -> Self {
        let (source, width, length) = (terrain.source(), size.x as usize, size.y as usize);
        let heights = source.heights(Region { level: 0, origin, size });
        let near = |block: usize, end: usize| {
            block.saturating_sub(1) * BLOCK..end.min((block + 2) * BLOCK + 1)
        };
        let peak = |x, z| {
            let samples = near(z, length).flat_map(|row| &heights[row * width..][near(x, width)]);
            f64::from(samples.copied().fold(f32::MIN, f32::max))
        };
        let peaks = (0..=length / BLOCK)
            .map(|z| (0..=width / BLOCK).map(|x| peak(x, z)).collect())
            .collect();
        let (cell, is_whole) = (source.cell_size(), source.size().is_some());
        Self { corner: origin.as_dvec2() * cell, cell, size, heights, peaks, is_whole }
    }

    fn last(&self) -> DVec2 {
        self.size.as_dvec2() - 1.0
    }

    /// The height under the lower and the higher of a cell's two triangulations.
    fn ground(&self, at: DVec2) -> (f64, f64) {
        let corner = at.as_uvec2().min(self.size - 2);
        let DVec2 { x: u, y: v } = at - corner.as_dvec2();
        let [nw, ne, sw, se] = [0, 1, self.size.x, self.size.x + 1].map(|step| {
            f64::from(self.heights[(corner.y * self.size.x + corner.x + step) as usize])
        });
        let (plane, twist) = (nw + (ne - nw) * u + (sw - nw) * v, nw - ne - sw + se);
        let (first, second) = (plane + twist * u.min(v), plane + twist * (u + v - 1.0).max(0.0));
        (first.min(second), first.max(second))
    }

    /// One ray's error as an angle; `None` if there is no ground to judge it by.
    fn error(&self, eye: DVec3, way: DVec3, stop: f64) -> Option<f64> {
        let (start, rate) = ((eye.xz() - self.corner) / self.cell, way.xz() / self.cell);
        let (near, far) = (-start / rate, (self.last() - start) / rate);
        let (entry, exit) = (near.min(far).max_element(), near.max(far).min_element());
        let at = |distance: f64| (start + rate * distance).clamp(DVec2::ZERO, self.last());
        let over = |distance: f64| eye.y + way.y * distance;
        if (0.0..exit).contains(&entry) && over(entry) < self.ground(at(entry)).1 {
            // It comes in under the map's edge.
            return None;
        }

        let cell = self.cell.min_element();
        let (mut distance, mut worst) = (entry.max(0.1), 0.0f64);
        while distance < stop.min(exit) && worst < 0.1 {
            let (block, leap) = (at(distance).as_usizevec2() / BLOCK, BLOCK as f64 * cell);
            if over(distance).min(over(distance + leap)) > self.peaks[block.y][block.x] {
                distance += leap;
            } else {
                worst = worst.max((self.ground(at(distance)).0 - over(distance)) / distance);
                distance += cell / 4.0;
            }
        }
        if stop.is_infinite() || stop > exit && !self.is_whole {
            return (worst > 0.0).then_some(worst);
        }
        let (low, high) = self.ground(at(stop));
        let outside = ((start + rate * stop - at(stop)) * self.cell).length();
        let sunk = if outside == 0.0 { low - over(stop) } else { 0.0 };
        Some(worst.max((over(stop) - high).max(sunk).max(outside) / stop))
    }

    /// The errors in pixels, least first.
    pub fn errors<'a>(&self, shots: impl IntoIterator<Item = &'a Shot>) -> Vec<f64> {
        let mut errors = Vec::new();
        for shot in shots {
            let (eye, focal_length) = (shot.camera.position, shot.focal_length());
            let angles = shot.rays().filter_map(|(way, stop)| self.error(eye, way, stop));
            errors.extend(angles.map(|angle| angle * focal_length));
        }
        errors.sort_by(f64::total_cmp);
        errors
    }

    /// Asserts that 99% of the ground is within a pixel, and at most 20 in a million are far out.
    #[track_caller]
    pub fn assert_accurate(&self, shots: &[Shot], what: &str) {
        let errors = self.errors(shots);
        assert!(errors.len() > 1000 * shots.len(), "{what}: too little ground to judge");
        let (p99, worst) = (errors[errors.len() * 99 / 100], errors[errors.len() - 1]);
        let gross = errors.iter().filter(|&&error| error > GROSS_PIXELS).count();
        let summary = format!("{what}: p99 {p99:.2} px, worst {worst:.2} px, {gross} gross");
        println!("{summary}");
        assert!(p99 <= 1.0 && gross * 50_000 <= errors.len(), "{summary}");
    }
}
