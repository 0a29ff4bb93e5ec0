//! Things that stand on the terrain, as plain transforms: all that physics tells the renderer.

use glam::{DVec3, Quat, Vec3};

/// Which mesh a model is drawn with. Each spans -1 to 1 on every axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A sphere.
    Ball,
    /// A cube.
    Box,
    /// A car's body, which faces its -z.
    Chassis,
    /// A wheel, whose axle is its x.
    Wheel,
}

/// A shape placed in the world: it is scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    /// The mesh.
    pub shape: Shape,
    /// Where its centre is.
    pub position: DVec3,
    /// The turn about its centre.
    pub rotation: Quat,
    /// Half its extent along each of its own axes, in metres.
    pub half_size: Vec3,
    /// sRGB and alpha.
    pub colour: [u8; 4],
}
