//! The view that a map opens with.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, I64Vec2, UVec2};
use escarp::heights::{HeightSource, Region};

/// From the south-south-west and above, so that north is still roughly up.
const LOOKING: DVec3 = DVec3::new(0.17, -0.6, -0.78);
/// The share of the picture's width or height that the ground spans.
const FILL: f64 = 0.94;
/// The map is judged from a grid of at most this many samples a side.
const SURVEY_SIDE: u32 = 96;

/// An eye and a target that fit all of a finite source's ground, but not its holes, in a picture.
pub fn whole_map(source: &dyn HeightSource, fov: f32, size: UVec2) -> (DVec3, DVec3) {
    let points = ground_points(source);
    let axes = Camera::looking_at(DVec3::ZERO, LOOKING);
    let tangent = (f64::from(fov).to_radians() / 2.0).tan() * FILL;
    let tangents = DVec2::new(tangent * f64::from(size.x) / f64::from(size.y), tangent);

    // Slide the frustum's opposite planes in until they touch the ground. Where they meet is the eye.
    let fit = |axis: DVec3, tangent: f64| {
        let touch = |sign: f64| {
            let reach =
                |point: &DVec3| sign * point.dot(axis) - tangent * point.dot(axes.forward());
            points.iter().map(reach).fold(f64::NEG_INFINITY, f64::max)
        };
        ((touch(1.0) - touch(-1.0)) / 2.0, -(touch(1.0) + touch(-1.0)) / (2.0 * tangent))
    };
    let ((right, depth), (up, other_depth)) =
        (fit(axes.side(), tangents.x), fit(axes.up(), tangents.y));
    let eye = axes.side() * right + axes.up() * up + axes.forward() * depth.min(other_depth);
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    (eye, eye + axes.forward() * eye.distance(centre))
}

fn ground_points(source: &dyn HeightSource) -> Vec<DVec3> {
    let last = source.size().unwrap_or(UVec2::splat(2)) - 1;
    let level = last.max_element().div_ceil(SURVEY_SIDE).next_power_of_two().ilog2();
    let region = Region { level, origin: I64Vec2::ZERO, size: (last >> level) + 2 };
    let holes = source.holes(region).filter(|holes| holes.contains(&false));
    (region.cells().zip(source.heights(region)).enumerate())
        .filter(|(index, _)| holes.as_ref().is_none_or(|holes| !holes[*index]))
        .map(|(_, (cell, height))| {
            let place = cell.min(last.as_i64vec2()).as_dvec2() * source.cell_size();
            DVec3::new(place.x, height.into(), place.y)
        })
        .collect()
}
