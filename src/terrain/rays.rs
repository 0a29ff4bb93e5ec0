//! Where a ray meets the ground that is loaded. That is the ground as it is drawn, so the cost follows
//! the picture and not the cells that the ray crosses, and nothing is waited for.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use super::ground::VIEW_CELLS;
use super::loaded::LoadedPages;
use super::node::PAGE_LEVEL;
use crate::geo::LocalFrame;

/// A step is at least this share of the way so far, and of the step between the samples there.
const LEAST_STRIDE: (f64, f64) = (0.001, 0.25);
/// Where no page is loaded, it is this share of the way so far.
const BLIND_STRIDE: f64 = 0.01;
const BISECTIONS: u32 = 16;

impl LoadedPages {
    /// The distance and the point of ground space at which a ray from a frame's eye first goes under
    /// the ground, or under `floor` where the ground is lower.
    pub fn cast_ray(
        &self,
        frame: &LocalFrame,
        way: DVec3,
        reach: f64,
        floor: f32,
    ) -> Option<(f64, DVec3)> {
        let (ground, eye) = (&*self.ground, frame.eye());
        let ceiling = f64::from((ground.terrain.limits().1 * ground.height_scale).max(floor));
        let chords = if frame.tangent().is_some() {
            frame.chords(way, reach, ceiling)
        } else {
            let far =
                ground.last.map_or(VIEW_CELLS * ground.cell.min_element() + eye.y.abs(), |last| {
                    (last.as_dvec2() * ground.cell).length()
                        + eye.length()
                        + ceiling.abs()
                        + f64::from(ground.lowest.abs())
                });
            vec![[(0.0, eye), (far.min(reach), eye + way * far.min(reach))]]
        };
        chords.into_iter().find_map(|[(near, start), (far, end)]| {
            let step = (end - start) / (far - near);
            let point_at = |distance: f64| start + step * (distance - near);
            let distance = self.march(point_at, step, (near, far), (floor, ceiling))?;
            Some((distance, ground.terrain.wrapped_point(point_at(distance))))
        })
    }

    fn march(
        &self,
        point_at: impl Fn(f64) -> DVec3,
        step: DVec3,
        (mut distance, far): (f64, f64),
        (floor, ceiling): (f32, f64),
    ) -> Option<f64> {
        let (mut above, mut level, cell) = (None, PAGE_LEVEL, self.ground.cell.min_element());
        let mut clearance_at = |point: DVec3| {
            let (page, at) = self.page_at(point.xz(), level.max(PAGE_LEVEL + 2) - 2)?;
            level = page.node.level;
            let height = page.grid(&self.ground, page.node).height_between(at)?.max(floor);
            Some((point.y - f64::from(height), page))
        };
        loop {
            let point = point_at(distance);
            let stride = match clearance_at(point) {
                Some((..=0.0, _)) if let Some(mut over) = above => {
                    for _ in 0..BISECTIONS {
                        let middle = distance.midpoint(over);
                        let is_under = clearance_at(point_at(middle)).is_some_and(|it| it.0 <= 0.0);
                        *(if is_under { &mut distance } else { &mut over }) = middle;
                    }
                    return Some(distance);
                }
                Some((clearance, page)) => {
                    above = (clearance > 0.0).then_some(distance);
                    // The ground can't close on the ray faster than this, but the next page may be steeper.
                    let closing = f64::from(page.steepest.max(1.0)) * step.xz().length() - step.y;
                    let samples = cell * f64::from(1 << page.node.sample_level());
                    let least = (distance * LEAST_STRIDE.0)
                        .max((samples * LEAST_STRIDE.1).min(clearance.abs()));
                    (clearance.abs() / closing.max(0.1)).max(least)
                }
                None => {
                    above = None;
                    distance * BLIND_STRIDE
                }
            };
            if distance >= far || point.y > ceiling && step.y >= 0.0 {
                return None;
            }
            distance = far.min(distance + stride.max(cell * LEAST_STRIDE.0));
        }
    }

    /// The rise over run of the finest ground that is loaded at a place, along x and z, in true metres.
    pub fn gradient_at(&self, place: DVec2) -> Option<Vec2> {
        let (page, at) = self.page_at(place, PAGE_LEVEL)?;
        let (grid, corner) = (page.grid(&self.ground, page.node), at.as_ivec2());
        let is_first = (at - corner.as_vec2()).element_sum() <= 1.0;
        let (start, way) = if is_first { (corner, 1) } else { (corner + 1, -1) };
        let rise =
            glam::IVec2::AXES.map(|axis| grid.height(start + axis * way) - grid.height(start));
        let run = self.ground.cell.as_vec2() * (1u64 << page.node.sample_level()) as f32;
        Some(
            Vec2::from(rise) * way as f32
                / run
                / page.stretch((place / self.ground.cell).as_i64vec2()),
        )
    }
}
