//! What may change from one frame to the next.

use glam::Vec3;

use super::Text;
use crate::gpu::Blend;
use crate::{Camera, Model};

/// Where the sun stands, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Clockwise from north.
    pub azimuth: f32,
    /// Above the horizon.
    pub elevation: f32,
}

impl Sun {
    /// The classic light, which travels along (1, -1, 1).
    pub const CLASSIC: Self = Self { azimuth: 315.0, elevation: 35.264_39 };

    /// The unit vector toward it.
    pub fn direction(self) -> Vec3 {
        let (azimuth, elevation) = (self.azimuth.to_radians(), self.elevation.to_radians());
        Vec3::new(
            azimuth.sin() * elevation.cos(),
            elevation.sin(),
            -azimuth.cos() * elevation.cos(),
        )
    }
}

/// One frame's world.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// Where it is lit from.
    pub sun: Sun,
    /// Bodies and the like.
    pub models: Vec<Model>,
    /// Digits and text over the picture.
    pub text: Text,
    /// The world's clock, which moves the water and eases the flare.
    pub seconds: f64,
    /// Whether to wait for the terrain at full accuracy. A window draws what is ready instead.
    pub wait_for_terrain: bool,
    /// Leaves thin away within this many metres of the camera, so that it can follow a car through a wood.
    pub leaves_from: f32,
    /// Draws only the terrain's edges, on a device that can.
    pub wireframe: bool,
    /// Tints each chunk.
    pub chunk_colours: bool,
    /// [`Blend::Alpha`] shows the flare's sprites plainly.
    pub flare_blend: Blend,
}

impl Scene {
    /// Only the terrain, in the classic light, at full accuracy.
    pub fn new(camera: Camera) -> Self {
        Self {
            camera,
            sun: Sun::CLASSIC,
            models: Vec::new(),
            text: Text::default(),
            seconds: 0.0,
            wait_for_terrain: true,
            leaves_from: 0.0,
            wireframe: false,
            chunk_colours: false,
            flare_blend: Blend::Additive,
        }
    }
}
