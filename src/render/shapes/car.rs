//! An off-road car. The body is modelled in metres, facing -z, with its floor at y = 0.

use glam::{Vec2, Vec3, vec2, vec3};

use super::mesh::{Colour, ShapeMesh, about_x, face_normal, loft_side, rectangle};

const PAINT: Colour = [235, 235, 235, 255];
const ROOF: Colour = [228, 226, 218, 0];
const TRIM: Colour = [44, 45, 48, 0];
const GLASS: Colour = [38, 54, 68, 0];
const METAL: Colour = [172, 175, 180, 0];
const HEADLAMP: Colour = [255, 250, 226, 0];
const INDICATOR: Colour = [250, 160, 30, 0];
const TAIL_LAMP: Colour = [200, 22, 18, 0];
const RUBBER: Colour = [38, 38, 40, 0];
const TREAD: Colour = [54, 53, 52, 0];

/// How far each wheel arch is from the middle of the car.
const AXLE: f32 = 1.4;
/// The outline of a wheel arch, as (z from the axle, y).
const ARCH: [Vec2; 4] = [vec2(-0.54, 0.04), vec2(-0.32, 0.4), vec2(0.32, 0.4), vec2(0.54, 0.04)];

/// The car without its wheels, to be stretched to about 1.8 x 1.3 x 4.2 m.
pub(crate) fn chassis() -> ShapeMesh {
    let mut mesh = ShapeMesh::default();
    add_body(&mut mesh);
    add_cabin(&mut mesh);
    for axle in [-AXLE, AXLE] {
        add_arch_trim(&mut mesh, axle);
    }
    add_fittings(&mut mesh);
    mesh.fitted(Vec3::NEG_ONE, Vec3::ONE)
}

fn add_body(mesh: &mut ShapeMesh) {
    let arches = [-AXLE, AXLE].into_iter().flat_map(|axle| ARCH.map(|p| p + axle * Vec2::X));
    let underside = [vec2(-2.0, 0.14)].into_iter().chain(arches).chain([vec2(2.0, 0.14)]);
    let sections = underside.map(|Vec2 { x: z, y: floor }| {
        // The bonnet falls toward the nose, and rounds off there.
        let nose = (-z - 1.94).max(0.0);
        let top = 0.72 - 0.05 * (-z - 0.86).max(0.0) - 0.8 * nose;
        let side = 0.83 - 0.6 * nose;
        let right = [(side, floor), (side, top - 0.1), (side - 0.08, top)];
        let [a, b, c] = right.map(|(x, y)| vec3(x, y, z));
        let mirror = vec3(-1.0, 1.0, 1.0);
        [a, b, c, c * mirror, b * mirror, a * mirror]
    });
    mesh.loft(&sections.collect::<Vec<_>>(), PAINT);
}

fn add_cabin(mesh: &mut ShapeMesh) {
    let waist = rectangle([-0.75, 0.75], 0.72, [-0.8, 1.98]);
    let eaves = rectangle([-0.66, 0.66], 1.18, [-0.42, 1.86]);
    mesh.loft(&[waist, eaves], PAINT);
    mesh.loft(&[eaves, rectangle([-0.6, 0.6], 1.24, [-0.3, 1.8])], ROOF);

    // Each window is (side of the cabin, where along it it starts, where it ends).
    let flank = [(0.03, 0.36), (0.39, 0.66), (0.7, 0.96)];
    let flanks =
        flank.into_iter().flat_map(|(from, to)| [(0, from, to), (2, 1.0 - to, 1.0 - from)]);
    for (side, from, to) in flanks.chain([(1, 0.1, 0.9), (3, 0.05, 0.95)]) {
        let wall = loft_side(&waist, &eaves, side);
        let window = [(from, 0.1), (to, 0.1), (to, 0.9), (from, 0.9)].map(|(along, up)| {
            let (sill, top) = (wall[0].lerp(wall[1], along), wall[3].lerp(wall[2], along));
            sill.lerp(top, up) + 0.008 * face_normal(&wall)
        });
        mesh.polygon(&window, GLASS);
    }
}

/// Lines a wheel arch from side to side, standing proud of the body at both ends.
fn add_arch_trim(mesh: &mut ShapeMesh, axle: f32) {
    let sections = ARCH.map(|point| {
        let (inner, outer) = (point * 0.96, point * vec2(1.1, 1.2));
        [(0.9, inner), (0.87, outer), (-0.87, outer), (-0.9, inner)]
            .map(|(x, p)| vec3(x, p.y, axle + p.x))
    });
    mesh.loft(&sections, TRIM);
}

fn add_fittings(mesh: &mut ShapeMesh) {
    // Opposite corners of each box.
    let central = [
        ([-0.5, 0.0, -1.9], [0.5, 0.42, 1.9], TRIM),     // frame
        ([-0.84, 0.08, -2.1], [0.84, 0.26, -1.9], TRIM), // bumpers
        ([-0.84, 0.08, 1.9], [0.84, 0.25, 2.1], TRIM),
        ([-0.38, 0.03, -2.12], [0.38, 0.17, -1.92], METAL), // skid plate
        ([-0.74, 0.29, -2.015], [0.74, 0.53, -1.95], TRIM), // grille
        ([-0.38, 0.345, -2.03], [0.38, 0.375, -2.0], METAL),
        ([-0.38, 0.445, -2.03], [0.38, 0.475, -2.0], METAL),
        ([-0.24, 0.33, 1.99], [0.24, 0.46, 2.015], ROOF), // number plate
        ([-0.55, 1.265, 0.3], [0.55, 1.29, 0.36], TRIM),  // roof rack
        ([-0.55, 1.265, 1.3], [0.55, 1.29, 1.36], TRIM),
    ];
    let on_both_sides = [
        ([0.44, 0.33, -2.035], [0.63, 0.49, -2.0], HEADLAMP),
        ([0.65, 0.33, -2.03], [0.72, 0.49, -2.0], INDICATOR),
        ([0.64, 0.34, 1.94], [0.84, 0.58, 2.02], TAIL_LAMP),
        ([0.7, 0.0, -0.84], [0.89, 0.08, 0.84], TRIM), // step
        ([0.72, 0.75, -0.64], [0.9, 0.88, -0.58], TRIM), // mirror
        ([0.82, 0.52, 0.02], [0.85, 0.56, 0.18], TRIM), // door handle
        ([0.82, 0.08, 0.26], [0.835, 0.62, 0.275], TRIM), // door edges
        ([0.82, 0.08, -0.7], [0.835, 0.62, -0.685], TRIM),
        ([0.51, 1.23, -0.1], [0.56, 1.3, 1.7], TRIM), // roof rail
    ];
    for (parts, sides) in [(&central[..], &[1.0][..]), (&on_both_sides, &[1.0, -1.0])] {
        for &(corner, opposite, colour) in parts {
            for mirror in sides.iter().map(|&x| vec3(x, 1.0, 1.0)) {
                mesh.block(Vec3::from(corner) * mirror, Vec3::from(opposite) * mirror, colour);
            }
        }
    }
}

/// A knobbly tyre on a five-spoked rim, alike on both sides, with its axle along x.
pub(crate) fn wheel() -> ShapeMesh {
    const SIDES: usize = 20;
    // From the hub out to the middle of the tread: (x, radius) and the colour leading up to it.
    const PROFILE: [(Vec2, Colour); 8] = [
        (vec2(0.85, 0.0), METAL),
        (vec2(0.8, 0.17), METAL),
        (vec2(0.3, 0.2), METAL),
        (vec2(0.3, 0.52), TRIM),
        (vec2(0.88, 0.58), METAL),
        (vec2(1.0, 0.76), RUBBER),
        (vec2(0.8, 0.94), RUBBER),
        (vec2(0.0, 0.95), RUBBER),
    ];

    let mut mesh = ShapeMesh::default();
    for pair in PROFILE.windows(2) {
        let [(inner, _), (outer, colour)] = [pair[0], pair[1]];
        let mirror = vec2(-1.0, 1.0);
        for circles in [[outer, inner], [inner * mirror, outer * mirror]] {
            let normal = (circles[1] - circles[0]).perp();
            mesh.band(circles, [normal; 2], SIDES, |_| colour);
        }
    }

    // A bar that points away from the axle, through sections of (x range, radius, half width).
    let mut bar = |turns: f32, sections: [([f32; 2], f32, f32); 2], colour| {
        let sections = sections.map(|(x, radius, half_width)| {
            rectangle(x, radius, [-half_width, half_width])
                .map(|p| about_x(p.truncate(), turns) + about_x(vec2(0.0, p.z), turns + 0.25))
        });
        mesh.loft(&sections, colour);
    };
    for spoke in 0..5 {
        bar(spoke as f32 / 5.0, [([-0.76, 0.76], 0.12, 0.085), ([-0.7, 0.7], 0.57, 0.06)], METAL);
    }
    for lug in 0..2 * SIDES {
        let x = if lug % 2 == 0 { [0.08, 0.92] } else { [-0.92, -0.08] };
        bar(lug as f32 / (2 * SIDES) as f32, [(x, 0.86, 0.1), (x, 0.995, 0.09)], TREAD);
    }
    mesh.fitted(Vec3::NEG_ONE, Vec3::ONE)
}
