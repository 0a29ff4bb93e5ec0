//! What may change from one frame to the next.

use glam::{DVec3, Vec3};

use super::Text;
use crate::geo::{Time, sun_at};
use crate::gpu::Blend;
use crate::heights::Terrain;
use crate::{Camera, Model};

/// Where the sun stands, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Clockwise from -z, which is the top of the map.
    pub azimuth: f32,
    /// Above the horizon.
    pub elevation: f32,
}

impl Sun {
    /// The classic light, which travels along (1, -1, 1).
    pub const CLASSIC: Self = Self { azimuth: 315.0, elevation: 35.264_39 };

    /// The one that stands in a direction.
    pub fn toward(way: DVec3) -> Self {
        Self {
            azimuth: way.x.atan2(-way.z).to_degrees().rem_euclid(360.0) as f32,
            elevation: way.y.atan2(way.x.hypot(way.z)).to_degrees() as f32,
        }
    }

    /// The real one at a time, as it is seen through the air from a point of a terrain. `None` unless the
    /// terrain says where on the Earth it lies, and the year is from -2000 to 6000.
    pub fn at(terrain: &Terrain, point: DVec3, time: Time) -> Option<Self> {
        // Only a curved terrain says what lies beyond its edge.
        let point = if terrain.is_curved() { point } else { terrain.on_map(point) };
        let place = terrain.place_of(point).filter(|_| !terrain.is_airless())?;
        let (heading, elevation) = sun_at(place, time)?;
        let azimuth = Self::toward(terrain.frame_at(point).toward(heading, 0.0)).azimuth;
        Some(Self { azimuth, elevation: elevation as f32 })
    }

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

/// What a frame's temporal anti-aliasing, at high quality, has to go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum History {
    /// Nothing, so the picture depends only on its scene.
    #[default]
    None,
    /// The frames before, as suits a window.
    Running,
    /// Itself, drawn several times over. That is the best picture, and it too depends only on its scene.
    Converged,
}

/// One frame's world.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// Where it is lit from.
    pub sun: Sun,
    /// The point of a curved terrain from which the sun is seen there; `None` is the map's middle. The sun
    /// stays where it is in space while the camera goes round the body.
    pub sun_seen_from: Option<DVec3>,
    /// Bodies and the like.
    pub models: Vec<Model>,
    /// Digits and text over the picture.
    pub text: Text,
    /// The world's clock, which moves the water and eases the flare.
    pub seconds: f64,
    /// Whether to wait for the terrain at full accuracy. A window draws what is ready instead.
    pub wait_for_terrain: bool,
    /// What its anti-aliasing goes on.
    pub history: History,
    /// Leaves thin away within this many metres of the camera, so that it can follow a car in a wood.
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
            sun_seen_from: None,
            models: Vec::new(),
            text: Text::default(),
            seconds: 0.0,
            wait_for_terrain: true,
            history: History::None,
            leaves_from: 0.0,
            wireframe: false,
            chunk_colours: false,
            flare_blend: Blend::Additive,
        }
    }

    /// The sun as the camera sees it.
    pub fn sun_at_camera(&self, terrain: &Terrain) -> Sun {
        let here = terrain.frame_at(self.camera.position);
        match here.tangent().filter(|_| self.sun_seen_from != Some(self.camera.position)) {
            Some(tangent) => Sun::toward(tangent.to_view * self.fixed_sun(terrain)),
            None => self.sun,
        }
    }

    /// The way to the sun in the body's space, or in the world if the terrain is flat.
    pub(super) fn fixed_sun(&self, terrain: &Terrain) -> DVec3 {
        let way = self.sun.direction().as_dvec3();
        let Some(chart) = terrain.curve() else { return way };
        let middle = DVec3::new(chart.middle().x, 0.0, chart.middle().y);
        let frame = terrain.frame_at(self.sun_seen_from.unwrap_or(middle));
        frame.tangent().map_or(way, |tangent| tangent.to_view.transpose() * way)
    }
}
