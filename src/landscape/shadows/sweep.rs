//! A shadow is the height below which the sun is hidden. One sweep away from the sun finds it for
//! a whole square, starting from what the next larger square knows. There is no depth map, so
//! there is no acne, and the samples are fixed to the ground, so nothing swims.

use glam::{I64Vec2, Vec2, Vec3Swizzles};

use super::{Plan, Square, frame_of, step};
use crate::terrain::Ground;

/// In radians of its body: the sun's way across a wider square is far from straight, so it casts no shadows.
const WIDEST: f32 = 0.5;

/// For each sample: the shadow's height, and how far off what casts it is.
pub fn sweep(ground: &Ground, plan: &Plan, heights: &[f32], larger: Option<&Square>) -> Vec<Vec2> {
    let (region, side) = (plan.region, plan.region.size.x as usize);
    let (step, frame) = (step(ground, region), frame_of(ground, region));
    let to_sun = frame.tangent().map_or(plan.to_sun, |it| it.to_view.as_mat3() * plan.to_sun);
    let curvature = frame.tangent().map_or(0.0, |it| it.radius().recip() as f32);
    if step.max_element() * side as f32 * curvature > WIDEST {
        return Vec::from_iter(
            heights.iter().map(|height| Vec2::new(height - step.max_element(), 0.0)),
        );
    }
    // One sample toward the sun along the axis that it is nearer, and a part of one along the other.
    let toward = to_sun.xz().normalize_or(Vec2::X) / step;
    let toward = toward / toward.abs().max_element();
    let run = (toward * step).length();
    let fall = run * to_sun.y / to_sun.xz().length().max(1e-3);
    // On curved ground, the sun stands higher the further one goes toward it.
    let steepening = to_sun.xz().normalize_or_zero() * step * run * curvature;
    let middle = (frame.eye().xz() / ground.cell / f64::from(1 << region.level)
        - region.origin.as_dvec2())
    .as_vec2();
    let middle = if ground.turn.is_some() { middle.with_x(side as f32 / 2.0) } else { middle };
    let (by_rows, aside) = (toward.y.abs() >= toward.x.abs(), toward.abs().min_element());
    let from_sun = |count: usize, toward: f32| if toward > 0.0 { side - 1 - count } else { count };

    // The map's edge repeats for ever, and must not shade the map.
    let last_on_map =
        ground.last.map_or(I64Vec2::MAX, |last| (last >> region.level) + 1 - region.origin);
    let first_on_map = ground.last.map_or(I64Vec2::ZERO, |_| -region.origin);
    let [columns, rows] = [0, 1].map(|axis| first_on_map[axis]..=last_on_map[axis]);
    let columns = if ground.turn.is_some() { 0..=i64::MAX } else { columns };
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
        let row_fall = fall + steepening.dot(Vec2::new(0.0, y as f32) - middle);
        let (mut beside, mut diagonal) = (unshaded, unshaded);
        for (column, passed) in passed.iter_mut().enumerate() {
            let (x, nearest) = (from_sun(column, toward.x), if by_rows { *passed } else { beside });
            let fall = row_fall + steepening.x * x as f32;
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

#[cfg(test)]
mod tests {
    use glam::{DVec2, DVec3, UVec2};

    use super::*;
    use crate::geo::{Crs, Georeference};
    use crate::heights::{Heightmap, Region, Terrain};

    #[test]
    fn a_long_shadow_reaches_as_far_as_on_a_ball() {
        // A wall 1,000 m high runs north and south, near the west edge.
        let (size, cell) = (UVec2::splat(512), DVec2::splat(200.0));
        let wall =
            Heightmap::from_fn(size, cell, |column, _| if column == 25 { 1000.0 } else { 0.0 });
        let to_coordinates =
            Georeference::upright(DVec2::new(4.5e5, 5e4), DVec2::new(200.0, -200.0));
        let grid = Georeference::new(size, to_coordinates, Crs::from_epsg(32632).unwrap());
        let ground = Ground::new(&Terrain::new(wall.unwrap()).located(&grid).curved());
        let (slope, radius) = (0.02, 6_378_137.0_f64);
        let at_wall = ground.frame_at(DVec3::new(5000.0, 0.0, 50_000.0));
        let to_sun = at_wall.tangent().unwrap().to_view.transpose() * DVec3::new(-1.0, slope, 0.0);

        let region = Region { level: 0, origin: I64Vec2::ZERO, size };
        let plan =
            Plan { region, to_sun: to_sun.normalize().as_vec3(), water_level: 0.0, missing: 0 };
        let shadows = sweep(&ground, &plan, &ground.read(region, true).heights, None);
        let shaded =
            shadows[250 * 512..][26..512].iter().take_while(|shadow| shadow.x > 0.0).count();
        // Where the ray meets ground that sinks away. Over flat ground it would be at 50 km.
        let length = radius * (slope - (slope * slope - 2000.0 / radius).sqrt());
        assert!((shaded as f64 * 200.0 - length).abs() < 600.0, "{shaded} cells, not {length} m");
    }
}
