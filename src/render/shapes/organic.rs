//! What trees and boulders share: repeatable randomness, even spreads, colour and wood.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec2, vec3};

use super::mesh::{Colour, ShapeMesh, ShapeVertex, Tile};

/// The golden angle, in turns. Things set this far apart around an axis never line up.
pub(super) const GOLDEN_TURN: f32 = 0.381_966;

/// A seeded linear congruential generator.
pub(super) struct Random(pub u64);

impl Random {
    pub(super) fn range(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// A vector within `reach` of zero on each axis.
    pub(super) fn offset(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.range(-reach, reach)))
    }
}

/// A level unit vector, which goes counter-clockwise seen from above.
pub(super) fn compass(turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    vec3(sin, 0.0, cos)
}

/// One of `count` unit vectors that spiral evenly over the sphere, from its top down to `lowest` y.
pub(super) fn spiral(index: usize, count: usize, lowest: f32) -> Vec3 {
    let y = 1.0 + (lowest - 1.0) * (index as f32 + 0.5) / count as f32;
    compass(index as f32 * GOLDEN_TURN) * (1.0 - y * y).sqrt() + Vec3::Y * y
}

/// The colour a share of the way from dark to light, fully tinted by the instance.
pub(super) fn shade([dark, light]: [Vec3; 2], share: f32) -> Colour {
    dark.lerp(light, share.clamp(0.0, 1.0)).extend(255.0).to_array().map(|level| level as u8)
}

/// The triangles from vertex `apex` to a ring of the vertices `0..sides`, which runs
/// counter-clockwise seen from the apex.
pub(super) fn fan(apex: usize, sides: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..sides).map(move |side| [apex, side, (side + 1) % sides])
}

/// The unit sphere from its top down to `extent` radians, as points and triangles. The points are
/// `rings` of `sides` each, from the top down, and then the top itself.
pub(super) fn dome(rings: usize, sides: usize, extent: f32) -> (Vec<Vec3>, Vec<[usize; 3]>) {
    let points = (0..rings * sides).map(|index| {
        let (ring, side) = ((index / sides) as f32, (index % sides) as f32);
        let (sin, cos) = (extent * (ring + 0.9) / (rings as f32 - 0.1)).sin_cos();
        compass((side + 0.5 * ring) / sides as f32) * sin + Vec3::Y * cos
    });
    let flanks = (0..(rings - 1) * sides).flat_map(|upper| {
        let next = upper - upper % sides + (upper + 1) % sides;
        [[upper, upper + sides, next], [next, upper + sides, next + sides]]
    });
    (points.chain([Vec3::Y]).collect(), fan(rings * sides, sides).chain(flanks).collect())
}

/// Adds a trunk or limb that tapers to a point, with a triangle for each side.
pub(super) fn add_wood(mesh: &mut ShapeMesh, foot: Vec3, tip: Vec3, radius: f32, sides: usize) {
    const BARK: Colour = [90, 84, 70, 0];
    const SHADED_BARK: Colour = [48, 45, 36, 0];

    let axis = (tip - foot).normalize();
    let ring = (0..sides).map(|side| {
        let turns = side as f32 / sides as f32;
        let outward = compass(turns).reject_from(axis).normalize();
        ShapeVertex::new(foot + outward * radius, outward, BARK)
            .on(Tile::Bark, vec2((side % 3) as f32 / 2.0, 1.0))
    });
    let tip = ShapeVertex::new(tip, axis, SHADED_BARK).on(Tile::Bark, vec2(0.5, 0.0));
    mesh.add(ring.chain([tip]), fan(sides, sides));
}

/// Adds a tile as a strip of rectangles, which runs through `spine` and reaches `across` to each
/// side. `vertex` is given a place, and how far along the strip that is.
pub(super) fn add_card(
    mesh: &mut ShapeMesh,
    tile: Tile,
    spine: &[Vec3],
    across: Vec3,
    vertex: impl Fn(Vec3, f32) -> ShapeVertex,
) {
    let rungs = spine.iter().enumerate().flat_map(|(rung, &middle)| {
        let along = rung as f32 / (spine.len() - 1) as f32;
        [-0.5, 0.5].map(|side| 0.5 + side * tile.fullness()).map(|side| {
            vertex(middle + across * (2.0 * side - 1.0), along).on(tile, vec2(along, side))
        })
    });
    let halves = |first: usize| [[first, first + 2, first + 1], [first + 1, first + 2, first + 3]];
    mesh.add(rungs, (0..spine.len() - 1).flat_map(|rung| halves(2 * rung)));
}

/// Adds a round stem through points, each with its radius and its colour. The bark goes once round each
/// length of it, from a different side each time, so that it doesn't seem to repeat.
pub(super) fn add_stem(
    mesh: &mut ShapeMesh,
    bark: Tile,
    rings: &[(Vec3, f32, Colour)],
    sides: usize,
) {
    let (last, mut across) = (rings.len() - 1, Vec3::new(0.6, 0.1, 0.8));
    let frames = Vec::from_iter((0..=last).map(|ring| {
        let axis = (rings[(ring + 1).min(last)].0 - rings[ring.saturating_sub(1)].0).normalize();
        across = across.reject_from(axis).normalize();
        (axis, across)
    }));
    for lower in 0..last {
        let vertex = |side: usize, end: usize| {
            let ((centre, radius, colour), (axis, across)) =
                (rings[lower + end], frames[lower + end]);
            let outward = Quat::from_axis_angle(
                axis,
                ((side + 3 * lower) % sides) as f32 / sides as f32 * TAU,
            ) * across;
            ShapeVertex::new(centre + outward * radius, outward, colour)
                .on(bark, vec2(side as f32 / sides as f32, end as f32))
        };
        let halves =
            |first: usize| [[first, first + 2, first + 1], [first + 2, first + 3, first + 1]];
        mesh.add(
            (0..=sides).flat_map(|side| [vertex(side, 0), vertex(side, 1)]),
            (0..sides).flat_map(|side| halves(2 * side)),
        );
    }
}
