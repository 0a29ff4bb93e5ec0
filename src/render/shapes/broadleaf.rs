//! A broadleaved tree: lobes of foliage which, close up, are covered in sprays of leaves.

use glam::{Quat, Vec3, vec3};

use super::mesh::{ShapeMesh, ShapeVertex};
use super::organic::{Random, add_wood, compass, dome, shade, spiral};

const LEAVES: [Vec3; 2] = [vec3(22.0, 38.0, 18.0), vec3(96.0, 122.0, 58.0)];
const CROWN_CENTRE: Vec3 = vec3(0.0, 0.53, 0.0);
const CROWN_RADII: Vec3 = vec3(0.38, 0.47, 0.38);
const LOBES: usize = 9;

struct Lobe {
    centre: Vec3,
    radius: f32,
}

/// A broadleaved tree of about 700, 100 or 17 triangles.
pub(crate) fn broadleaf(detail: usize) -> ShapeMesh {
    let mut mesh = ShapeMesh::default();
    let random = &mut Random(5);
    let lobes: [Lobe; LOBES] = std::array::from_fn(|lobe| {
        let place = spiral(lobe, LOBES, -0.75) * CROWN_RADII * random.range(0.55, 0.74);
        // Low limbs are older and carry more.
        let radius = random.range(0.16, 0.195) - 0.06 * place.y;
        Lobe { centre: CROWN_CENTRE + place + random.offset(0.02), radius }
    });

    let sides = if detail == 0 { 7 } else { 3 };
    add_wood(&mut mesh, vec3(0.0, -0.06, 0.0), vec3(0.015, 0.8, 0.0), 0.036, sides);
    let crown = &Lobe { centre: CROWN_CENTRE, radius: 0.425 };
    match detail {
        0 => {
            for lobe in &lobes[LOBES - 4..] {
                add_wood(&mut mesh, Vec3::Y * random.range(0.1, 0.2), lobe.centre, 0.018, 3);
            }
            for lobe in &lobes {
                add_leaves(&mut mesh, random, lobe);
                add_mass(&mut mesh, random, lobe, 3, 0.92, 0.62);
            }
            add_mass(&mut mesh, random, crown, 5, 0.6, 0.28);
        }
        1 => {
            for lobe in &lobes {
                add_mass(&mut mesh, random, lobe, 3, 1.13, 0.88);
            }
            add_mass(&mut mesh, random, crown, 3, 0.72, 0.35);
        }
        _ => add_mass(&mut mesh, random, crown, 4, 1.0, 0.8),
    }
    let (min, max) = mesh.bounds();
    mesh.fitted(min, max.with_y(1.0))
}

/// Foliage takes its normal from its lobe and the whole crown, and is dark deep in either.
fn foliage(position: Vec3, lobe: &Lobe, light: f32) -> ShapeVertex {
    let in_crown = (position - CROWN_CENTRE) / CROWN_RADII;
    let in_lobe = (position - lobe.centre).normalize();
    let exposure = 0.12 + 0.55 * in_crown.length().min(1.0) + 0.13 * in_crown.y + 0.17 * in_lobe.y;
    let normal = in_crown + 0.7 * in_lobe + 0.55 * Vec3::Y;
    ShapeVertex::new(position, normal, shade(LEAVES, exposure * light))
}

/// Fills `size` of a lobe with an uneven ball, whose flat side faces the middle of the crown.
fn add_mass(
    mesh: &mut ShapeMesh,
    random: &mut Random,
    lobe: &Lobe,
    sides: usize,
    size: f32,
    light: f32,
) {
    let outward = (lobe.centre - CROWN_CENTRE).normalize_or(Vec3::Y);
    let tilt =
        Quat::from_rotation_arc(Vec3::Y, outward) * Quat::from_rotation_y(random.range(0.0, 6.0));
    let (directions, mut triangles) = dome(2, sides, 2.2);
    triangles.extend((2..sides).map(|corner| [sides, sides + corner, sides + corner - 1]));
    let vertices = directions.into_iter().map(|direction| {
        let offset = (tilt * direction + random.offset(0.12)) * lobe.radius * size;
        foliage(lobe.centre + offset, lobe, light * random.range(0.7, 1.3))
    });
    mesh.add(vertices, triangles);
}

/// Scatters one-sided triangles over a lobe, except where it is buried in the crown.
fn add_leaves(mesh: &mut ShapeMesh, random: &mut Random, lobe: &Lobe) {
    const SPRAYS: usize = 64;
    let tilt = Quat::from_rotation_arc(Vec3::Y, (lobe.centre - CROWN_CENTRE).normalize());
    for spray in 0..SPRAYS {
        let outward = tilt * spiral(spray, SPRAYS, -0.55);
        let centre = lobe.centre + outward * lobe.radius * random.range(0.68, 1.0);
        // Sprays that faced straight out would be edge-on just where they make the outline.
        let facing = (outward + random.offset(0.8) + 0.2 * Vec3::Y).normalize();
        let lie = Quat::from_rotation_arc(Vec3::Y, facing);
        let (spin, light) = (random.range(0.0, 1.0), random.range(0.75, 1.25));
        let corners = [0.0, 1.0, 2.0].map(|corner| {
            let offset = lie * compass(spin + corner / 3.0) * random.range(0.03, 0.064);
            foliage(centre + offset, lobe, light)
        });
        mesh.add(corners, [[0, 1, 2]]);
    }
}
