//! Balls and boxes: what they are made of, and where they are dropped and thrown.

use glam::{DVec3, Quat, Vec3};
use rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};

use super::floating::Hull;
use super::landing::{clear_of_ground, level, nearest_ground};
use super::space::{Body, Space, Transform};
use super::tile::cell_in_world;
use crate::heights::Terrain;
use crate::{Model, Shape};

/// A body's contacts grow with the square of its width in cells.
const WIDEST_IN_CELLS: f64 = 64.0;
/// Dropped and thrown bodies grow with distance, so that they can be seen, up to this many cells.
const SUITED_CELLS: f64 = 3.0;
const SMALLEST_SUITED: f64 = 0.5;
const SMALLEST: f64 = 0.01;
const FURTHEST: f64 = 1e12;
/// rapier's own limit, in metres a second.
const FASTEST: f64 = 400.0;
/// A dropped crowd has this many layers, and this many sizes between neighbours.
const LAYERS: usize = 4;
const SPACING: f64 = 2.0;
const COLOURS: [[u8; 4]; 5] = [
    [226, 74, 51, 255],
    [245, 176, 46, 255],
    [52, 138, 214, 255],
    [240, 236, 226, 255],
    [150, 92, 196, 255],
];

/// The kinds of loose body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyShape {
    /// A sphere.
    Ball,
    /// A cube.
    Box,
}

/// Why a body was not added.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BodyError {
    /// Too small to simulate, or too wide for the terrain's cells.
    #[error("a body can't be {size} m wide on this terrain: {}", size_remedy(*widest))]
    Size {
        /// The size asked for.
        size: f64,
        /// The limit on this terrain.
        widest: f64,
    },
    /// Not a place in the world.
    #[error("a body can't be at {0}: use a position within {FURTHEST:e} m of the origin")]
    Position(DVec3),
    /// Not a velocity that can be simulated.
    #[error("a body can't move at {0}: use a speed of at most {FASTEST} m/s")]
    Velocity(DVec3),
}

fn size_remedy(widest: f64) -> String {
    match widest < SMALLEST {
        true => format!("none can, until its cells are {} m or more", SMALLEST / WIDEST_IN_CELLS),
        false => format!("use {SMALLEST} to {widest} m"),
    }
}

/// A body that is yet to be added.
pub(super) struct Launch {
    pub shape: BodyShape,
    pub size: f64,
    pub position: DVec3,
    pub velocity: DVec3,
}

/// A loose body and its looks.
pub(super) struct Fixture {
    pub body: Body,
    pub size: f64,
    shape: Shape,
    colour: [u8; 4],
}

impl Fixture {
    /// `serial` picks the colour.
    pub fn new(space: &mut Space, launch: Launch, serial: usize) -> Result<Self, BodyError> {
        let Launch { shape, size, position, velocity } = launch;
        let widest = widest_body(&space.terrain);
        if !(SMALLEST..=widest).contains(&size) {
            return Err(BodyError::Size { size, widest });
        }
        if !(..=FURTHEST).contains(&position.length()) {
            return Err(BodyError::Position(position));
        }
        if !(..=FASTEST).contains(&velocity.length()) {
            return Err(BodyError::Velocity(velocity));
        }
        let half = size as f32 / 2.0;
        let (shape, collider) = match shape {
            BodyShape::Ball => (Shape::Ball, ColliderBuilder::ball(half)),
            BodyShape::Box => (Shape::Box, ColliderBuilder::cuboid(half, half, half)),
        };
        let collider = collider.density(100.0).friction(1.0).restitution(0.6);
        // Without drag on its spin, a ball would roll for ever.
        let rigid = RigidBodyBuilder::dynamic().linvel(velocity.as_vec3()).angular_damping(0.5);
        let body = space.insert(Transform { position, rotation: Quat::IDENTITY }, rigid, collider);
        Ok(Self { body, size, shape, colour: COLOURS[serial % COLOURS.len()] })
    }

    pub fn hull(&self) -> Hull {
        Hull { height: self.size, density: 0.35, drag: 4.0 }
    }

    pub fn model(&self, share: f32) -> Model {
        let Transform { position, rotation } = self.body.at(share);
        let half_size = Vec3::splat(self.size as f32 / 2.0);
        Model { shape: self.shape, position, rotation, half_size, colour: self.colour }
    }
}

pub(super) fn widest_body(terrain: &Terrain) -> f64 {
    cell_in_world(terrain).element_product().sqrt() * WIDEST_IN_CELLS
}

fn suited_size(terrain: &Terrain, wanted: f64) -> f64 {
    let suited = widest_body(&terrain.without_relief()) * SUITED_CELLS / WIDEST_IN_CELLS;
    wanted.min(suited).max(SMALLEST_SUITED).min(widest_body(terrain) / 4.0)
}

fn distance_to_ground(terrain: &Terrain, eye: DVec3) -> f64 {
    nearest_ground(terrain, eye, 0.0).map_or(0.0, |ground| ground.distance(eye))
}

/// One body leaving the camera.
pub(super) fn throw(terrain: &Terrain, shape: BodyShape, eye: DVec3, forward: DVec3) -> Launch {
    let size = suited_size(terrain, distance_to_ground(terrain, eye) / 25.0);
    let forward = forward.normalize_or(DVec3::NEG_Z);
    let position = clear_of_ground(terrain, eye + forward * size * 4.0, size);
    // With speed as the root of size, a throw carries the same number of sizes.
    Launch { shape, size, position, velocity: forward * (30.0 * size.sqrt()).min(200.0) }
}

/// A crowd of balls and boxes, in layers over the ground that the camera looks at.
pub(super) fn crowd(terrain: &Terrain, count: usize, eye: DVec3, forward: DVec3) -> Vec<Launch> {
    let side = (count.div_ceil(LAYERS) as f64).sqrt().ceil().max(1.0);
    let sizes_wide = side * SPACING;
    let sizes_away = (sizes_wide * 1.5).max(30.0);
    let map_width = terrain.source().size().map_or(f64::INFINITY, |samples| {
        ((samples.as_dvec2() - 1.0) * cell_in_world(terrain)).min_element()
    });

    let forward = forward.normalize_or(DVec3::NEG_Z);
    let furthest = suited_size(terrain, f64::INFINITY) * sizes_away * 3.0;
    let usual = (distance_to_ground(terrain, eye) * 4.0).min(furthest);
    let distance = terrain.cast_ray(eye, forward, usual).map_or(usual, |hit| hit.distance);
    let size = suited_size(terrain, distance / sizes_away).min(map_width / (sizes_wide * 2.0));
    let aim = eye + forward * distance.max(size * sizes_away);
    let mut centre = nearest_ground(terrain, aim, 0.0).map_or(aim, |g| g.with_y(g.y.max(aim.y)));
    if let Some((min, max)) = terrain.bounding_box() {
        let inset = DVec3::splat(size * sizes_wide * 0.75);
        centre = centre.max(min + inset).min(max - inset).with_y(centre.y);
    }

    let (ahead, side_count) = (level(forward), side as usize);
    let launch = |index: usize| {
        let (column, row) = (index % side_count, index / side_count % side_count);
        let layer = index / (side_count * side_count);
        // Each layer is shifted a little, so that the bodies tumble and don't stack.
        let shift = (layer as f64 * 2.4).sin_cos();
        let across = (column as f64 - (side - 1.0) / 2.0) * SPACING + shift.0 * 0.4;
        let along = (row as f64 - (side - 1.0) / 2.0) * SPACING + shift.1 * 0.4;
        let place = centre + (ahead.cross(DVec3::Y) * across + ahead * along) * size;
        let lift = DVec3::Y * (layer as f64 * SPACING * size);
        let is_ball = (column + row + layer).is_multiple_of(2);
        let shape = if is_ball { BodyShape::Ball } else { BodyShape::Box };
        let position = clear_of_ground(terrain, place, size * SPACING) + lift;
        Launch { shape, size, position, velocity: DVec3::ZERO }
    };
    (0..count).map(launch).collect()
}
