//! The view that a map opens with.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use escarp::heights::{HeightSource, Reading, Region, Terrain};

/// From the south-south-west and above, so that north is still roughly up.
const LOOKING: DVec3 = DVec3::new(0.17, -0.6, -0.78);
/// The share of the picture's width or height that the ground spans.
const FILL: f64 = 0.9;
/// The map is judged from a grid of at most this many samples a side.
const SURVEY_SIDE: u32 = 96;
/// In radians of its body: a wider map is seen from above.
const WIDEST_ASLANT: f64 = 0.25;

/// An eye and a target that fit all of a map in a picture: from straight above, if it wraps round its body.
pub fn whole_map(terrain: &Terrain, fov: f32, size: UVec2) -> (DVec3, DVec3) {
    let tangent = (f64::from(fov).to_radians() / 2.0).tan() * FILL;
    let tangents = DVec2::new(tangent * f64::from(size.x) / f64::from(size.y), tangent);
    let (source, radius) =
        (terrain.source(), terrain.georeference().map_or(0.0, |it| it.crs().radii().x));
    let [first, last] = <[UVec2; 2]>::from(source.data_bounds().unwrap_or_default())
        .map(|it| it.as_dvec2() * source.cell_size());
    if terrain.is_curved() && (last - first).max_element() > WIDEST_ASLANT * radius {
        from_above(terrain, [first, last], tangents)
    } else {
        aslant(source, tangents)
    }
}

/// `tangents` are those of half of the view, across and down.
fn from_above(terrain: &Terrain, [first, last]: [DVec2; 2], tangents: DVec2) -> (DVec3, DVec3) {
    const STEPS: u32 = 32;
    let on_map = |share: DVec2| (first + (last - first) * share).extend(0.0).xzy();
    let middle = on_map(DVec2::splat(0.5));
    let (frame, mut height) = (terrain.frame_at(middle), f64::from(terrain.source().range().1));
    for index in 0..(STEPS + 1).pow(2) {
        let share =
            UVec2::new(index % (STEPS + 1), index / (STEPS + 1)).as_dvec2() / f64::from(STEPS);
        let offset = frame.offset_of(on_map(share));
        height = height.max(offset.y + (offset.xz().abs() / tangents).max_element());
    }
    (middle.with_y(height), middle)
}

/// An eye and a target that fit all of a finite source's ground, but not its holes, in a picture.
fn aslant(source: &dyn HeightSource, tangents: DVec2) -> (DVec3, DVec3) {
    let points = ground_points(source);
    let axes = Camera::looking_at(DVec3::ZERO, LOOKING);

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

/// The ground that is nearest to the middle of a finite source's data.
pub fn middle(source: &dyn HeightSource) -> Option<DVec3> {
    let points = ground_points(source);
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    points.into_iter().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)))
}

fn ground_points(source: &dyn HeightSource) -> Vec<DVec3> {
    let (first, last) = source.data_bounds().unwrap_or((UVec2::ZERO, UVec2::ONE));
    let level = (last - first).max_element().div_ceil(SURVEY_SIDE).next_power_of_two().ilog2();
    let size = (last >> level) - (first >> level) + 2;
    let region = Region { level, origin: (first >> level).as_i64vec2(), size };
    // A streamed map has these in memory if they can be had at once.
    let Reading { heights, holes, .. } = source.read(region, false);
    // Scraps of data may all fall between the samples. Their bounds are framed then.
    let holes = holes.filter(|holes| holes.contains(&false));
    (region.cells().zip(heights).enumerate())
        .filter(|(index, _)| holes.as_ref().is_none_or(|holes| !holes[*index]))
        .map(|(_, (cell, height))| {
            let cell = cell.clamp(first.as_i64vec2(), last.as_i64vec2());
            let place = cell.as_dvec2() * source.cell_size();
            DVec3::new(place.x, height.into(), place.y)
        })
        .collect()
}
