//! A spruce: ragged skirts of foliage which, close up, are the dark heart behind its boughs.

use glam::{Vec3, vec3};

use super::mesh::{ShapeMesh, ShapeVertex};
use super::organic::{GOLDEN_TURN, Random, add_wood, compass, fan, shade};

const NEEDLES: [Vec3; 2] = [vec3(16.0, 28.0, 19.0), vec3(74.0, 102.0, 54.0)];
/// The height of the lowest boughs' tips.
const CROWN_BASE: f32 = 0.11;

/// A conifer of about 700, 90 or 12 triangles.
pub(crate) fn conifer(detail: usize) -> ShapeMesh {
    let mut mesh = ShapeMesh::default();
    let random = &mut Random(11);
    let sides = if detail == 0 { 7 } else { 3 };
    add_wood(&mut mesh, vec3(0.0, -0.06, 0.0), vec3(0.0, 0.8, 0.0), 0.017, sides);
    match detail {
        0 => {
            // Nearest first, so that the depth test spares the heart's pixels.
            add_boughs(&mut mesh, random);
            add_skirts(&mut mesh, random, &[4, 6, 6, 8, 8, 8], 0.55, 0.3);
        }
        1 => {
            add_skirts(&mut mesh, random, &[4, 6, 8, 10, 10, 10, 12, 12, 12], 1.05, 0.88);
            // Skirts have no undersides, so this fills the tree when it is seen from downhill.
            add_skirts(&mut mesh, random, &[5], 0.7, 0.3);
        }
        _ => add_skirts(&mut mesh, random, &[4, 5], 0.95, 0.75),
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

/// Stacks cones from the top down, with so many `sides` each and `spread` of the boughs' reach.
fn add_skirts(mesh: &mut ShapeMesh, random: &mut Random, sides: &[usize], spread: f32, light: f32) {
    let level = |tier: f32| 1.0 - (1.0 - CROWN_BASE) * (tier / sides.len() as f32).powf(1.1);
    for (tier, &sides) in sides.iter().enumerate() {
        let (hem, top) = (level(tier as f32 + 1.0), level((tier as f32 - 1.3).max(0.0)));
        let ring = (0..sides).map(|side| {
            let is_notch = sides > 5 && side % 2 == 1;
            let (length, rise, light) =
                if is_notch { (0.6, 0.03, light * 0.5) } else { (1.0, 0.0, light) };
            let turns = (side as f32 + random.range(-0.2, 0.2)) / sides as f32;
            let radius = reach(hem) * spread * length * random.range(0.85, 1.15);
            let position = compass(turns + tier as f32 * GOLDEN_TURN) * radius;
            foliage(
                position.with_y(hem + rise + random.range(-0.03, 0.03)),
                0.7,
                light * random.range(0.8, 1.2),
            )
        });
        let apex = foliage(Vec3::Y * top, 1.0, if tier == 0 { 0.6 } else { 0.2 * light });
        mesh.add(ring.chain([apex]), fan(sides, sides));
    }
}

fn add_boughs(mesh: &mut ShapeMesh, random: &mut Random) {
    const BOUGHS: usize = 80;
    for bough in 0..BOUGHS {
        let age = ((bough as f32 + 1.0) / BOUGHS as f32).powf(0.85);
        let height = 0.97 - (0.97 - CROWN_BASE) * age + random.range(-0.01, 0.01);
        let turns = bough as f32 * GOLDEN_TURN + random.range(-0.05, 0.05);
        let length = reach(height) * random.range(0.78, 1.2) + 0.008;
        // Young boughs at the top point up, and old ones droop.
        let droop = length * (0.75 * age.sqrt() - 0.25 + random.range(-0.1, 0.1));
        let root = Vec3::Y * (height + droop);
        let tip = (compass(turns) * length).with_y(height);
        let light = random.range(0.75, 1.1);
        add_sprig(mesh, root, tip, 0.2 * length + 0.006, light);

        let forks: &[f32] = if age < 0.25 { &[] } else { &[-1.0, 1.0] };
        for side in forks {
            let fork = root.lerp(tip, random.range(0.25, 0.45));
            let out = compass(turns + side * random.range(0.07, 0.12));
            let end = fork + (out - Vec3::Y * random.range(0.45, 0.95)) * length * 0.55;
            add_sprig(mesh, fork, end, 0.16 * length + 0.004, light * random.range(0.8, 1.0));
        }
    }
}

/// Adds a three-sided spike with a ridge on top. Its open end is hidden in the tree.
fn add_sprig(mesh: &mut ShapeMesh, root: Vec3, tip: Vec3, width: f32, light: f32) {
    let across = Vec3::Y.cross(tip - root).normalize() * width;
    let hanging = root.lerp(tip, 0.3) - Vec3::Y * width * 1.25;
    let vertices = [
        foliage(root.lerp(tip, 0.1) + Vec3::Y * width * 0.5, 1.4, 0.4 * light),
        foliage(hanging - across, 0.3, 0.25 * light),
        foliage(hanging + across, 0.3, 0.25 * light),
        foliage(tip, 0.9, light),
    ];
    mesh.add(vertices, fan(3, 3));
}
