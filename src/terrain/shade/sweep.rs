//! A shadow is the height below which the sun is hidden. One sweep away from the sun finds it for
//! a whole square, starting from what the next larger square knows. There is no depth map, so
//! there is no acne, and the samples are fixed to the ground, so nothing swims.

use glam::{I64Vec2, Vec2, Vec3Swizzles};

use super::{Plan, Square, step};
use crate::terrain::ground::Ground;

/// For each sample: the shadow's height, and how far off what casts it is.
pub fn sweep(ground: &Ground, plan: &Plan, heights: &[f32], larger: Option<&Square>) -> Vec<Vec2> {
    let (region, side) = (plan.region, plan.region.size.x as usize);
    let step = step(ground, region);
    // One sample toward the sun along the axis that it is nearer, and a part of one along the other.
    let toward = plan.to_sun.xz().normalize_or(Vec2::X) / step;
    let toward = toward / toward.abs().max_element();
    let run = (toward * step).length();
    let fall = run * plan.to_sun.y / plan.to_sun.xz().length().max(1e-3);
    let (by_rows, aside) = (toward.y.abs() >= toward.x.abs(), toward.abs().min_element());
    let from_sun = |count: usize, toward: f32| if toward > 0.0 { side - 1 - count } else { count };

    // The map's edge repeats for ever, and must not shade the map.
    let last_on_map =
        ground.last.map_or(I64Vec2::MAX, |last| (last >> region.level) + 1 - region.origin);
    let first_on_map = ground.last.map_or(I64Vec2::ZERO, |_| -region.origin);
    let [columns, rows] = [0, 1].map(|axis| first_on_map[axis]..=last_on_map[axis]);
    let unshaded = Vec2::new(ground.lowest - fall.abs() * side as f32, 0.0);
    let from_outside = |x: usize, y: usize| {
        larger.map_or(unshaded, |larger| {
            let at = (larger.start_of(region).as_vec2() + Vec2::new(x as f32, y as f32)) / 2.0;
            interpolate(&larger.shadows, side, at)
        })
    };

    let mut shadows = vec![Vec2::ZERO; side * side];
    // What each sample of the last row passes on: its shadow, or its ground where that is lit.
    let mut passed = vec![unshaded; side];
    for row in 0..side {
        let y = from_sun(row, toward.y);
        let (heights, shadows) = (&heights[y * side..][..side], &mut shadows[y * side..][..side]);
        let is_row_on_map = rows.contains(&(y as i64));
        let (mut beside, mut diagonal) = (unshaded, unshaded);
        for (column, passed) in passed.iter_mut().enumerate() {
            let (x, nearest) = (from_sun(column, toward.x), if by_rows { *passed } else { beside });
            let shadow = match row == 0 || column == 0 {
                true => from_outside(x, y),
                false => nearest * (1.0 - aside) + (diagonal * aside + Vec2::new(-fall, run)),
            };
            let is_lit = heights[x] > shadow.x && is_row_on_map && columns.contains(&(x as i64));
            beside = if is_lit { Vec2::new(heights[x], 0.0) } else { shadow };
            (shadows[x], diagonal) = (shadow, std::mem::replace(passed, beside));
        }
    }
    shadows
}

/// Between the four nearest values of a square grid.
fn interpolate(values: &[Vec2], side: usize, at: Vec2) -> Vec2 {
    let at = at.clamp(Vec2::ZERO, Vec2::splat(side as f32 - 1.001));
    let corner = at.as_usizevec2();
    let (part, first) = (at - corner.as_vec2(), corner.y * side + corner.x);
    let row = |first: usize| values[first].lerp(values[first + 1], part.x);
    row(first).lerp(row(first + side), part.y)
}
