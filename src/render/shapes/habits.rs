//! How each species of tree and shrub grows. Lengths are in its own height, and angles in radians.

use glam::{Vec3, vec3};

use super::mesh::Tile;

pub(super) struct Habit {
    pub trunk_radius: f32,
    pub trunk_top: f32,
    /// How far wood turns aside at each step.
    pub crookedness: f32,
    pub bark: Tile,
    pub wood: Vec3,
    /// The height of the lowest limb.
    pub crown_base: f32,
    pub limbs: usize,
    /// A limb's length, by its share of the way up the crown, and its radius for each unit of that.
    pub reach: fn(f32) -> f32,
    pub limb_girth: f32,
    /// How steeply the lowest and the highest limb leave the trunk, and how far each then turns upward.
    pub pitches: (f32, f32),
    pub rise: f32,
    /// On each limb.
    pub boughs: usize,
    /// How far boughs and twigs hang down, and how far they are rolled out of the level.
    pub droop: f32,
    pub roll: f32,
    pub twig: Tile,
    pub twig_length: f32,
    pub twig_spacing: f32,
    /// Their colour deep in the crown, and on its outside.
    pub leaves: [Vec3; 2],
}

pub(super) const SPRUCE: Habit = Habit {
    trunk_radius: 0.0135,
    trunk_top: 0.975,
    crookedness: 0.04,
    bark: Tile::Bark,
    wood: vec3(104.0, 92.0, 78.0),
    crown_base: 0.22,
    limbs: 120,
    reach: |up| 0.175 * (1.0 - up).powf(0.85) * (0.75 + 3.0 * up).min(1.0) + 0.008,
    limb_girth: 0.012,
    pitches: (-0.6, 0.35),
    rise: 0.7,
    boughs: 0,
    droop: 0.5,
    roll: 0.7,
    twig: Tile::Bough,
    twig_length: 0.058,
    twig_spacing: 0.0072,
    leaves: [vec3(30.0, 38.0, 28.0), vec3(86.0, 100.0, 64.0)],
};

pub(super) const PINE: Habit = Habit {
    trunk_radius: 0.0145,
    trunk_top: 0.9,
    crookedness: 0.2,
    wood: vec3(132.0, 102.0, 78.0),
    crown_base: 0.46,
    limbs: 34,
    reach: |up| 0.2 * (1.0 - 0.85 * up * up).sqrt() * (0.7 + 1.5 * up).min(1.0),
    limb_girth: 0.022,
    pitches: (-0.2, 0.7),
    rise: 0.6,
    boughs: 4,
    droop: -0.3,
    roll: 0.9,
    twig: Tile::Tuft,
    twig_length: 0.064,
    twig_spacing: 0.008,
    leaves: [vec3(38.0, 47.0, 36.0), vec3(94.0, 110.0, 78.0)],
    ..SPRUCE
};

pub(super) const OAK: Habit = Habit {
    trunk_radius: 0.023,
    trunk_top: 0.72,
    crookedness: 0.26,
    bark: Tile::Bark,
    wood: vec3(104.0, 98.0, 84.0),
    crown_base: 0.3,
    limbs: 22,
    reach: |up| 0.37 - 0.12 * up,
    limb_girth: 0.034,
    pitches: (0.22, 1.2),
    rise: 0.25,
    boughs: 6,
    droop: 0.12,
    roll: 1.2,
    twig: Tile::Spray,
    twig_length: 0.085,
    twig_spacing: 0.0155,
    leaves: [vec3(40.0, 50.0, 27.0), vec3(100.0, 114.0, 58.0)],
};

pub(super) const BIRCH: Habit = Habit {
    trunk_radius: 0.0125,
    trunk_top: 0.9,
    crookedness: 0.15,
    bark: Tile::BirchBark,
    wood: vec3(166.0, 162.0, 148.0),
    crown_base: 0.25,
    limbs: 36,
    reach: |up| 0.26 * (1.0 - 0.8 * up * up).sqrt() * (0.75 + up).min(1.0),
    limb_girth: 0.0105,
    pitches: (0.6, 1.1),
    rise: -0.7,
    boughs: 4,
    droop: 1.0,
    roll: 1.5,
    twig: Tile::Sprig,
    twig_length: 0.068,
    twig_spacing: 0.0115,
    leaves: [vec3(56.0, 68.0, 34.0), vec3(118.0, 130.0, 66.0)],
};

pub(super) const SAPLING: Habit = Habit {
    crown_base: 0.14,
    limbs: 26,
    reach: |up| 0.15 * (1.0 - up) + 0.02,
    pitches: (-0.1, 0.7),
    droop: 0.1,
    twig_length: 0.3,
    twig_spacing: 0.04,
    leaves: [vec3(40.0, 52.0, 34.0), vec3(92.0, 110.0, 64.0)],
    ..SPRUCE
};

pub(super) const SHRUB: Habit = Habit {
    trunk_radius: 0.016,
    trunk_top: 0.25,
    crown_base: 0.0,
    limbs: 16,
    reach: |up| 0.5 - 0.06 * up,
    limb_girth: 0.005,
    pitches: (0.2, 1.4),
    boughs: 0,
    droop: -0.1,
    twig: Tile::Sprig,
    twig_length: 0.36,
    twig_spacing: 0.06,
    ..OAK
};
