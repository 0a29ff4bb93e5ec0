//! Random numbers and smooth noise that depend only on the place.

use glam::{DVec2, I64Vec2};

/// Random bits that belong to one square of a lattice.
pub(crate) fn scramble(square: I64Vec2) -> u64 {
    let mut bits = (square.x as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ (square.y as u64).wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
    for _ in 0..2 {
        bits = (bits ^ bits >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    }
    bits ^ bits >> 32
}

/// Four numbers from 0 to 1.
pub(super) fn random(square: I64Vec2) -> [f32; 4] {
    bytemuck::cast::<_, [u16; 4]>(scramble(square)).map(|part| f32::from(part) / 65536.0)
}

/// Adds smooth noise, of a wavelength of about two, at places along a line. They are under one apart,
/// so most share their corners with the last.
pub(super) fn add_noise(first: DVec2, step: DVec2, strength: f32, row: &mut [f32]) {
    // Skewed, so that the lattice doesn't line up with the compass.
    let [first, step] = [first, step].map(|place| place + place.perp() * 0.45);
    let corners_of = |square: I64Vec2| {
        [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|way| random(square + way)[0])
    };
    let (mut square, mut within) = (first.floor().as_i64vec2(), first.fract_gl());
    let mut corners = corners_of(square);
    for value in row {
        let crossed =
            I64Vec2::from(within.cmpge(DVec2::ONE)) - I64Vec2::from(within.cmplt(DVec2::ZERO));
        if crossed != I64Vec2::ZERO {
            (square, within) = (square + crossed, within - crossed.as_dvec2());
            corners = corners_of(square);
        }
        let ease = (within * within * (3.0 - 2.0 * within)).as_vec2();
        let [north, south] =
            [0, 2].map(|at| corners[at] + (corners[at + 1] - corners[at]) * ease.x);
        *value += (north + (south - north) * ease.y - 0.5) * strength;
        within += step;
    }
}
