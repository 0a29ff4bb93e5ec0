//! A boulder: one convex, chipped solid, sampled more or less finely.

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::mesh::{ShapeMesh, ShapeVertex, Tile, face_normal};
use super::organic::{Random, dome, shade, spiral};

const STONE: [Vec3; 2] = [vec3(104.0, 100.0, 90.0), vec3(156.0, 151.0, 141.0)];
const CUTS: usize = 13;
const CENTRE: Vec3 = vec3(0.0, 0.3, 0.0);

/// A boulder of about 200, 40 or 12 triangles.
pub(crate) fn boulder(detail: usize) -> ShapeMesh {
    let (rings, sides) = [(7, 14), (3, 7), (2, 4)][detail];
    rock(rings, sides, 3)
}

pub(super) fn rock(rings: usize, sides: usize, seed: u64) -> ShapeMesh {
    let (random, width, chipping) = (&mut Random(seed), 0.84, (7.0 / rings as f32).min(1.0));
    let cuts: [(Vec3, f32); CUTS] = std::array::from_fn(|cut| {
        ((spiral(cut, CUTS, -1.0) + random.offset(0.4)).normalize(), random.range(0.45, 0.75))
    });
    let surface = |direction: Vec3| {
        let hits = cuts.iter().map(|(normal, distance)| distance / normal.dot(direction).max(1e-3));
        CENTRE
            + direction * hits.fold(0.95, f32::min) * (1.0 + chipping * random.range(-0.02, 0.02))
    };

    let (directions, triangles) = dome(rings, sides, 2.1);
    let mut points: Vec<_> = directions.into_iter().map(surface).collect();
    // The last ring is open, so it is sunk into the ground.
    for point in &mut points[(rings - 1) * sides..rings * sides] {
        point.y = -0.2;
    }

    let mut mesh = ShapeMesh::default();
    for triangle in triangles {
        let corners = triangle.map(|index| points[index]);
        let (facet, tone) =
            (face_normal(&corners), chipping * chipping * random.range(-0.035, 0.035));
        let vertices = corners.map(|corner| {
            let mottle = 0.07 * chipping * corner.dot(vec3(37.0, 59.0, 43.0)).sin();
            let light = 0.3 + 0.55 * corner.y.max(0.0).sqrt() + mottle + tone;
            ShapeVertex::new(corner, facet + 0.4 * (corner - CENTRE), shade(STONE, light))
                .on(Tile::Stone, unwrapped(corner))
        });
        mesh.add(vertices, [[0, 1, 2]]);
    }
    mesh.fitted(vec3(-width, -0.2, -0.8 * width), vec3(width, 1.0, 0.8 * width))
}

/// Flattens a dome into a disc, with its top in the middle.
fn unwrapped(point: Vec3) -> Vec2 {
    let from_top = (point - CENTRE).angle_between(Vec3::Y);
    0.5 + point.xz().normalize_or_zero() * (0.2 * from_top).min(0.5)
}
