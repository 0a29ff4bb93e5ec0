//! The things that a click throws.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2, vec3};

use super::mesh::{Colour, ShapeMesh};

/// A beach ball, whose white and tinted stripes show how it rolls.
pub(crate) fn ball() -> ShapeMesh {
    const BANDS: usize = 12;
    const SIDES: usize = 24;
    const WHITE: Colour = [236, 234, 228, 0];
    const TINTED: Colour = [240, 240, 240, 255];

    let mut mesh = ShapeMesh::default();
    for band in 0..BANDS {
        let circles = [band, band + 1]
            .map(|step| Vec2::from_angle(PI * step as f32 / BANDS as f32) * vec2(-1.0, 1.0));
        let is_cap = band == 0 || band == BANDS - 1;
        let stripes = |side: usize| if is_cap || side % 8 < 3 { WHITE } else { TINTED };
        mesh.band(circles, circles, SIDES, stripes);
    }
    mesh
}

/// A wooden crate: planks in a frame, with a brace across each face.
pub(crate) fn crate_box() -> ShapeMesh {
    const GAP: Colour = [48, 36, 24, 0];
    const FRAME: Colour = [150, 112, 70, 40];
    const PLANKS: [Colour; 4] =
        [[196, 158, 108, 90], [182, 143, 94, 90], [204, 168, 118, 90], [188, 150, 100, 90]];
    /// How far from a face's centre its frame starts.
    const OPENING: f32 = 0.76;

    let mut mesh = ShapeMesh::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let across = vec3(normal.z, normal.x, normal.y);
        let on_face = |point: Vec2, depth: f32| {
            across * point.x + normal.cross(across) * point.y + normal * depth
        };
        let square = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
        mesh.polygon(&square.map(|corner| on_face(corner * OPENING, 0.9)), GAP);

        for corner in square {
            let (outer, next) = (corner, corner.perp());
            let (inner, next_inner) = (outer * OPENING, next * OPENING);
            mesh.polygon(&[outer, next, next_inner, inner].map(|p| on_face(p, 1.0)), FRAME);
            let reveal = [(inner, 1.0), (next_inner, 1.0), (next_inner, 0.9), (inner, 0.9)];
            mesh.polygon(&reveal.map(|(p, depth)| on_face(p, depth)), FRAME);
        }

        let mut board = |outline: [Vec2; 4], top: f32, colour| {
            mesh.loft(&[0.89, top].map(|depth| outline.map(|p| on_face(p, depth))), colour);
        };
        for (plank, colour) in PLANKS.into_iter().enumerate() {
            let centre = vec2(0.0, (plank as f32 - 1.5) / 2.0);
            board(square.map(|p| (centre + p * vec2(1.0, 0.235)) * OPENING), 0.93, colour);
        }
        let diagonal = Vec2::ONE.normalize();
        board(square.map(|p| diagonal.rotate(p * vec2(1.07, 0.12))), 0.98, FRAME);
    }
    mesh
}
