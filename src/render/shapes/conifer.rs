//! A spruce: drooping boughs round a trunk or, from afar, two cones.

use glam::{Quat, Vec3, vec3};

use super::mesh::{ShapeMesh, ShapeVertex, Tile};
use super::organic::{GOLDEN_TURN, Random, add_card, add_wood, compass, fan, shade};

const NEEDLES: [Vec3; 2] = [vec3(30.0, 41.0, 27.0), vec3(96.0, 112.0, 62.0)];
/// The height of the lowest boughs' tips.
const CROWN_BASE: f32 = 0.11;

/// A conifer of about 700, 80 or 12 triangles.
pub(crate) fn conifer(detail: usize) -> ShapeMesh {
    let mut mesh = ShapeMesh::default();
    let random = &mut Random(11);
    let sides = if detail == 0 { 6 } else { 3 };
    add_wood(&mut mesh, vec3(0.0, -0.06, 0.0), vec3(0.0, 0.92, 0.0), 0.014, sides);
    match detail {
        0 => add_boughs(&mut mesh, random, 116, true),
        1 => add_boughs(&mut mesh, random, 38, false),
        _ => add_cones(&mut mesh, random),
    }
    if detail < 2 {
        add_leader(&mut mesh);
    }
    mesh
}

/// How far from the trunk the boughs reach at a height.
fn reach(height: f32) -> f32 {
    0.225 * (1.0 - height).powf(0.85)
}

/// Foliage takes its normal from the whole crown, which lights it softly.
fn foliage(position: Vec3, lift: f32, light: f32) -> ShapeVertex {
    let outward = position.with_y(0.0).normalize_or_zero();
    let sky = 0.82 + 0.25 * position.y;
    ShapeVertex::new(position, outward + Vec3::Y * lift, shade(NEEDLES, light * sky))
}

fn add_cones(mesh: &mut ShapeMesh, random: &mut Random) {
    for (sides, top, hem, top_light) in [(4, 1.0, 0.56, 0.6), (5, 0.9, CROWN_BASE, 0.25)] {
        let ring = (0..sides).map(|side| {
            let turns = (side as f32 + random.range(-0.2, 0.2)) / sides as f32 + hem;
            let position = compass(turns) * reach(hem) * random.range(0.85, 1.15);
            foliage(position.with_y(hem + random.range(-0.03, 0.03)), 0.7, random.range(0.5, 0.75))
        });
        mesh.add(ring.chain([foliage(Vec3::Y * top, 1.0, top_light)]), fan(sides, sides));
    }
}

/// A fine bough is bent, and has twigs hanging under it. A coarse one is wider and steeper instead.
fn add_boughs(mesh: &mut ShapeMesh, random: &mut Random, count: usize, is_fine: bool) {
    for bough in 0..count {
        let age = ((bough as f32 + 1.0) / count as f32).powf(0.85);
        let height = 0.93 - (0.93 - CROWN_BASE) * age + random.range(-0.01, 0.01);
        let outward = compass(bough as f32 * GOLDEN_TURN + random.range(-0.05, 0.05));
        let length = reach(height) * random.range(0.85, 1.25) + 0.012;
        // Young boughs at the top point up, and old ones droop.
        let droop = if is_fine { 0.85 * age.sqrt() - 0.25 } else { 1.25 - 0.3 * age };
        let root = Vec3::Y * (height + length * (droop + random.range(-0.1, 0.1))).min(0.98);
        let tip = (outward * length).with_y(height);
        let roll = Quat::from_axis_angle((tip - root).normalize(), random.range(-0.5, 0.5));
        let across = roll * Vec3::Y.cross(outward) * length;
        // The gaps between fine boughs are dark.
        let light = random.range(0.75, 1.1) * if is_fine { 1.0 } else { 0.86 };
        let vertex = |place, along: f32| foliage(place, 0.9, light * (0.2 + 0.85 * along));
        if is_fine {
            let sag = root.lerp(tip, 0.55) - Vec3::Y * 0.12 * length;
            add_card(mesh, Tile::Bough, &[root, sag, tip], across * 0.45, vertex);
            let hanging = [root, tip].map(|end| end - Vec3::Y * 0.12 * length);
            let vertex = |place, along: f32| foliage(place, 0.4, light * (0.1 + 0.6 * along));
            add_card(mesh, Tile::Bough, &hanging, roll * Vec3::Y * length * 0.3, vertex);
        } else {
            add_card(mesh, Tile::Bough, &[root, tip], across * 0.8, vertex);
        }
    }
}

/// The upright shoot at the top.
fn add_leader(mesh: &mut ShapeMesh) {
    for across in [Vec3::X, Vec3::Z] {
        let vertex = |place, _| foliage(place, 1.0, 0.7);
        add_card(mesh, Tile::Bough, &[Vec3::Y * 0.86, Vec3::Y], across * 0.028, vertex);
    }
}
