//! Measures a triangle against the samples under it. Nearly all of meshing's time is spent here.

use std::ops::ControlFlow;

use glam::{IVec2, Mat3, Vec2, Vec3, Vec4};

use super::triangulation::area;
use crate::terrain::grid::Grid;

const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// A triangle on the grid, clockwise, with its corners' heights.
#[derive(Clone, Copy)]
pub struct Plane {
    pub points: [IVec2; 3],
    pub heights: [f32; 3],
}

impl Plane {
    /// The rise per step along x and z of the plane through these values at the corners.
    pub fn slope(&self, values: [f32; 3]) -> Vec2 {
        let [a, b, c] = self.points;
        let along = (c - a).as_vec2() * (values[1] - values[0])
            - (b - a).as_vec2() * (values[2] - values[0]);
        -along.perp() / area(self.points) as f32
    }

    /// Visits the samples in and on the triangle, four of a row at a time: the first one's place,
    /// and how far each lies above the triangle. Lanes past the triangle's edge hold 0.
    #[inline(always)]
    pub fn scan(
        &self,
        grid: &Grid,
        mut visit: impl FnMut(IVec2, Vec4) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let slope = self.slope(self.heights);
        let [mut top, mut middle, mut bottom] = self.points;
        if top.y > middle.y {
            (top, middle) = (middle, top);
        }
        if middle.y > bottom.y {
            (middle, bottom) = (bottom, middle);
        }
        if top.y > middle.y {
            (top, middle) = (middle, top);
        }
        let run = |from: IVec2, to: IVec2| (to.x - from.x) as f32 / (to.y - from.y).max(1) as f32;
        let (long, upper, lower) = (run(top, bottom), run(top, middle), run(middle, bottom));
        for row in top.y..=bottom.y {
            let one = top.x as f32 + long * (row - top.y) as f32;
            let other = middle.x as f32
                + (row - middle.y) as f32 * if row < middle.y { upper } else { lower };
            // An edge passes a sample by at least 1/128 of a step, or not at all.
            let (west, east) = if one < other { (one, other) } else { (other, one) };
            let (first, last) = ((west + 0.998) as i32, (east + 0.002) as i32);
            let mut at = IVec2::new(first, row);
            let mut plane =
                self.heights[0] + slope.dot((at - self.points[0]).as_vec2()) + LANES * slope.x;
            while at.x <= last {
                let inside = LANES.cmple(Vec4::splat((last - at.x) as f32));
                visit(at, Vec4::select(inside, grid.four(at) - plane, Vec4::ZERO))?;
                at.x += 4;
                plane += 4.0 * slope.x;
            }
        }
        ControlFlow::Continue(())
    }

    /// The free sample that lies furthest from the triangle, if that is beyond
    /// `tolerance`.
    pub fn worst(
        &self,
        grid: &Grid,
        tolerance: f32,
        is_free: impl Fn(IVec2) -> bool,
    ) -> Option<(f32, IVec2)> {
        let (mut worst, mut place) = (tolerance, None);
        let _ = self.scan(grid, |at, errors| {
            if errors.abs().cmpgt(Vec4::splat(worst)).any() {
                for (lane, error) in (0..).zip(errors.abs().to_array()) {
                    let at = at + IVec2::new(lane, 0);
                    if error > worst && is_free(at) {
                        (worst, place) = (error, Some(at));
                    }
                }
            }
            ControlFlow::Continue(())
        });
        place.map(|place| (worst, place))
    }

    /// The sum of the errors' fourth powers, in units of `tolerance`, which stands for how many
    /// come near it. `None` as soon as one passes it.
    pub fn cost(&self, grid: &Grid, tolerance: f32) -> Option<f32> {
        let (mut sum, scale) = (Vec4::ZERO, tolerance.recip());
        let within = self.scan(grid, |_, errors| {
            let squares = (errors * scale) * (errors * scale);
            sum += squares * squares;
            if squares.cmpgt(Vec4::ONE).any() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        within.is_continue().then(|| sum.element_sum())
    }

    /// Where an edge crosses the grid's lines further than `tolerance` from the ground: how far,
    /// and the samples on either side. Near the eye, the gap between two samples is many pixels.
    pub fn strays(
        &self,
        edge: usize,
        grid: &Grid,
        tolerance: f32,
    ) -> impl Iterator<Item = (f32, [IVec2; 2])> {
        let end = (edge + 1) % 3;
        let (from, way) = (self.points[edge], self.points[end] - self.points[edge]);
        let (start, rise) = (self.heights[edge], self.heights[end] - self.heights[edge]);
        let steps = way.abs().max_element();
        let across = if way.x.abs() == steps { IVec2::Y } else { IVec2::X };
        (1..steps).filter_map(move |step| {
            let place = from.as_vec2() + (way * step).as_vec2() / steps as f32;
            let (before, after) = (place.as_ivec2(), place.as_ivec2() + across);
            let share = (place - before.as_vec2()).element_sum();
            let ground = grid.height(before) + (grid.height(after) - grid.height(before)) * share;
            let error = (start + rise * step as f32 / steps as f32 - ground).abs();
            (error > tolerance && share > 0.0)
                .then_some((error, if share < 0.5 { [before, after] } else { [after, before] }))
        })
    }

    /// Adds what the samples under this triangle want of its first corner.
    pub fn add_pull(&self, grid: &Grid, tolerance: f32, pull: &mut Pull) {
        let (fade, scale) = (self.slope([1.0, 0.0, 0.0]), tolerance.recip());
        let (mut force, mut stiffness) = (Vec4::ZERO, Vec4::ZERO);
        let _ = self.scan(grid, |at, errors| {
            // The share of the corner's movement that each sample feels.
            let share = 1.0 + fade.dot((at - self.points[0]).as_vec2()) + LANES * fade.x;
            let weight = (errors * scale) * (errors * scale) * share;
            force += weight * errors;
            stiffness += weight * share;
            ControlFlow::Continue(())
        });
        // Moving the corner sideways lowers the triangle by its slope.
        let effect = (-self.slope(self.heights)).extend(1.0);
        pull.force += effect * force.element_sum();
        pull.stiffness +=
            Mat3::from_cols(effect * effect.x, effect * effect.y, effect) * stiffness.element_sum();
    }
}

/// The cost's first and second derivatives by a vertex's column, row and height.
pub struct Pull {
    force: Vec3,
    stiffness: Mat3,
}

impl Default for Pull {
    fn default() -> Self {
        Self { force: Vec3::ZERO, stiffness: Mat3::ZERO }
    }
}

impl Pull {
    /// A step of Newton's method: whole samples sideways, up to `reach`, and the rise that suits.
    pub fn best_move(&self, reach: f32) -> (IVec2, f32) {
        // A full step is a third for a fourth power, but always falls short.
        let force = self.force * 0.45;
        let damped = self.stiffness + Mat3::from_diagonal(self.stiffness.diagonal() * 0.02 + 1e-9);
        let way = (damped.inverse() * force).truncate().clamp_length_max(reach).round().as_ivec2();
        let coupling = damped.z_axis;
        (way, (force.z - coupling.truncate().dot(way.as_vec2())) / coupling.z)
    }
}
