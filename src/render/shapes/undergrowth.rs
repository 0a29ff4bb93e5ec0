//! What lies under and between trees, apart from shrubs and saplings.

use glam::{Quat, Vec3, vec3};

use super::boulder::rock;
use super::mesh::{ShapeMesh, ShapeVertex, Tile};
use super::organic::{GOLDEN_TURN, Random, add_card, add_stem, compass, shade};

/// Fronds that arch out from one root.
pub(super) fn fern() -> ShapeMesh {
    const FRONDS: usize = 13;
    const GREENS: [Vec3; 2] = [vec3(42.0, 54.0, 28.0), vec3(102.0, 118.0, 58.0)];
    let (mut mesh, random) = (ShapeMesh::default(), &mut Random(4));
    for frond in 0..FRONDS {
        let (outward, age) = (compass(frond as f32 * GOLDEN_TURN), frond as f32 / FRONDS as f32);
        let (reach, top) = (0.55 + 0.65 * age, (1.0 - 0.5 * age) * random.range(0.8, 1.0));
        let spine = [0.0, 0.3, 0.55, 0.8, 1.0].map(|along: f32| {
            outward * reach * along.powf(1.4)
                + Vec3::Y * (top * (along * (1.9 + 0.5 * age)).sin() - 0.05)
        });
        let across = (Vec3::Y.cross(outward) + Vec3::Y * random.range(-0.3, 0.3)) * 0.19;
        let light = random.range(0.8, 1.1);
        let vertex = |place, along: f32| {
            ShapeVertex::new(
                place,
                Vec3::Y + outward * (along - 0.4),
                shade(GREENS, light * (0.3 + 0.7 * along)),
            )
        };
        add_card(&mut mesh, Tile::Frond, &spine, across, vertex);
    }
    mesh
}

/// One stone, and smaller ones round it.
pub(super) fn stones() -> ShapeMesh {
    let (mut mesh, random) = (ShapeMesh::default(), &mut Random(6));
    mesh.append(&rock(4, 9, 1), 0.9, Quat::IDENTITY, Vec3::Y * -0.22);
    for stone in 2..8 {
        let (size, turn) = (random.range(0.2, 0.55), Quat::from_rotation_y(random.range(0.0, 6.0)));
        let place = compass(stone as f32 * GOLDEN_TURN) * random.range(1.0, 2.6);
        mesh.append(&rock(2, 5, stone), size, turn, place.with_y(-0.25 * size));
    }
    mesh
}

/// A fallen trunk along x, with moss at one end and the stubs of its limbs.
pub(super) fn log() -> ShapeMesh {
    const WOOD: [u8; 4] = [104, 92, 74, 0];
    const MOSS: [u8; 4] = [78, 92, 48, 0];
    let (mut mesh, random) = (ShapeMesh::default(), &mut Random(9));
    let rings = [
        (-1.02, 0.0),
        (-1.05, 0.09),
        (-0.6, 0.078),
        (-0.2, 0.072),
        (0.2, 0.066),
        (0.6, 0.06),
        (1.0, 0.05),
        (1.1, 0.0),
    ];
    let rings = rings.map(|(x, radius)| {
        (
            vec3(x, 0.035, 0.03 * (2.0 * x).sin()),
            radius,
            if (-0.7..0.1).contains(&x) { MOSS } else { WOOD },
        )
    });
    add_stem(&mut mesh, Tile::Bark, &rings, 9);
    for (root, ..) in &rings[2..7] {
        let way = vec3(0.1, random.range(0.05, 0.25), random.range(-0.3, 0.3));
        let stub = [
            (*root, 0.02, WOOD),
            (root + way * 0.6 + random.offset(0.02), 0.012, WOOD),
            (root + way, 0.003, WOOD),
        ];
        add_stem(&mut mesh, Tile::Bark, &stub, 4);
    }
    mesh
}
