//! Measures a triangle against the samples under it. Nearly all of meshing's time is spent here.

use std::ops::ControlFlow;

use glam::{IVec2, Vec2, Vec4};

use super::triangulation::area;
use crate::terrain::grid::Grid;

const LANES: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

/// A triangle on the grid, clockwise, with its corners' heights.
#[derive(Clone, Copy)]
pub struct Facet {
    pub points: [IVec2; 3],
    pub heights: [f32; 3],
}

impl Facet {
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

    /// The sample off the grid's border that lies furthest from the triangle, if that is beyond
    /// `tolerance`.
    pub fn worst(&self, grid: &Grid, tolerance: f32) -> Option<(f32, IVec2)> {
        let (mut worst, mut place) = (tolerance, None);
        let _ = self.scan(grid, |at, errors| {
            if errors.abs().cmpgt(Vec4::splat(worst)).any() {
                for (lane, error) in (0..).zip(errors.abs().to_array()) {
                    let at = at + IVec2::new(lane, 0);
                    if error > worst && !grid.is_on_border(at) && !self.points.contains(&at) {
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
}
