//! A broadleaved tree: sprays of leaves in lobes at the ends of limbs or, from afar, a few large ones.

use glam::{Quat, Vec3, vec3};

use super::mesh::{ShapeMesh, ShapeVertex, Tile};
use super::organic::{Random, add_card, add_wood, compass, shade, spiral};

const LEAVES: [Vec3; 2] = [vec3(34.0, 44.0, 22.0), vec3(120.0, 128.0, 66.0)];
const CROWN_CENTRE: Vec3 = vec3(0.0, 0.54, 0.0);
const CROWN_RADII: Vec3 = vec3(0.39, 0.47, 0.39);
const LOBES: usize = 14;

struct Lobe {
    centre: Vec3,
    radius: f32,
}

/// A broadleaved tree of about 600, 90 or 15 triangles.
pub(crate) fn broadleaf(detail: usize) -> ShapeMesh {
    let mut mesh = ShapeMesh::default();
    let random = &mut Random(5);
    let lobes: [Lobe; LOBES] = std::array::from_fn(|lobe| {
        let place = spiral(lobe, LOBES, -0.8) * CROWN_RADII * random.range(0.52, 0.85);
        // Low limbs are older and carry more.
        let radius = random.range(0.125, 0.16) - 0.06 * place.y;
        Lobe { centre: CROWN_CENTRE + place + random.offset(0.03), radius }
    });

    let sides = if detail == 0 { 6 } else { 3 };
    add_wood(&mut mesh, vec3(0.0, -0.06, 0.0), vec3(0.015, 0.8, 0.0), 0.027, sides);
    match detail {
        0 => {
            for lobe in &lobes {
                let fork = Vec3::Y * lobe.centre.y * random.range(0.35, 0.55);
                add_wood(&mut mesh, fork, lobe.centre, 0.011, 3);
                add_sprays(&mut mesh, random, lobe, 20, 0.52);
            }
        }
        1 => lobes.iter().for_each(|lobe| add_sprays(&mut mesh, random, lobe, 3, 1.2)),
        _ => add_sprays(&mut mesh, random, &Lobe { centre: CROWN_CENTRE, radius: 0.46 }, 6, 1.08),
    }
    let (min, max) = mesh.bounds();
    mesh.fitted(min.with_y(-0.06), max.with_y(1.0))
}

/// Foliage takes its normal from its lobe and the whole crown, and is dark deep in either.
fn foliage(position: Vec3, lobe: &Lobe, light: f32) -> ShapeVertex {
    let in_crown = (position - CROWN_CENTRE) / CROWN_RADII;
    let in_lobe = (position - lobe.centre).normalize();
    let exposure = 0.08 + 0.62 * in_crown.length().min(1.0) + 0.13 * in_crown.y + 0.17 * in_lobe.y;
    let normal = in_crown + 0.6 * in_lobe + 0.55 * Vec3::Y;
    ShapeVertex::new(position, normal, shade(LEAVES, exposure * light))
}

/// Scatters cards over a lobe. `size` is half a card's side, in the lobe's radii.
fn add_sprays(mesh: &mut ShapeMesh, random: &mut Random, lobe: &Lobe, count: usize, size: f32) {
    let tilt = Quat::from_rotation_arc(Vec3::Y, (lobe.centre - CROWN_CENTRE).normalize_or(Vec3::Y));
    for spray in 0..count {
        let outward = tilt * spiral(spray, count, -0.7);
        let centre = lobe.centre + outward * lobe.radius * (1.3 - size) * random.range(0.6, 1.1);
        // Sprays that faced straight out would be edge-on just where they make the outline.
        let lie = Quat::from_rotation_arc(Vec3::Y, (outward + random.offset(0.7)).normalize());
        let (spin, light) = (random.range(0.0, 1.0), random.range(0.8, 1.2));
        let [along, across] =
            [0.0, 0.25].map(|turn| lie * compass(spin + turn) * lobe.radius * size);
        // A card's corners are further out, and so lighter, than the leaves between them.
        let vertex = |place, _| foliage(place, lobe, light * (1.0 - 0.3 * lobe.radius * size));
        add_card(mesh, Tile::Spray, &[centre - along, centre + along], across, vertex);
    }
}
