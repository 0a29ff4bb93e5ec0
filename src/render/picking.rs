//! What ground is under a pixel.

use glam::{DVec2, DVec3, UVec2};

use super::caches::Geometry;
use crate::Camera;
use crate::heights::Placement;
use crate::terrain::Ground;

/// The ground, or the water, that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Where it is in the world.
    pub point: DVec3,
    /// Its height by the data, which leaves out [invented relief](crate::heights::Terrain::with_relief), as the slope does.
    pub height: f64,
    /// True metres from the eye.
    pub distance: f64,
    /// Degrees from the level.
    pub slope: f32,
}

impl Geometry {
    pub fn pick(
        &self,
        camera: &Camera,
        (size, pixel): (UVec2, DVec2),
        water_level: Option<f32>,
    ) -> Option<Pick> {
        let (pages, to_world) = (&self.chunks.selection()?.pages, Ground::to_world(self.placement));
        let way = to_world.matrix3.transpose() * camera.ray(size, pixel);
        let frame = self.eye(camera, size).frame;
        let mut floor = water_level.unwrap_or(f32::MIN);
        let (mut distance, mut point) = pages.cast_ray(&frame, way, f64::INFINITY, floor)?;
        // It may have met the bed of a lake or a river, whose surface it should have stopped at.
        if water_level.is_some() && pages.may_be_under_water(point) {
            let scale = self.placement.scale.abs();
            let in_ground =
                self.ground.terrain.clone().placed(Placement { scale, ..Default::default() });
            if let Some(surface) = in_ground.water_at(point.x, point.z, f32::MIN) {
                floor = floor.max(surface as f32);
                (distance, point) = pages.cast_ray(&frame, way, f64::INFINITY, floor)?;
            }
        }
        let place = DVec2::new(point.x, point.z);
        let (height, terrain) = (pages.height_at(place)?, &self.ground.terrain);
        let point = to_world.transform_point3(point.with_y(height.max(floor).into()));
        let (height, slope) = if height < floor {
            (point.y, 0.0)
        } else if terrain.has_relief() {
            let measured = terrain.without_relief().without_waiting().placed(self.placement);
            let up = measured.normal_at(point.x, point.z)?.dot(to_world.matrix3.y_axis);
            (measured.height_at(point.x, point.z)?, up.abs().min(1.0).acos() as f32)
        } else {
            (point.y, pages.gradient_at(place)?.length().atan())
        };
        Some(Pick { point, height, distance, slope: slope.to_degrees() })
    }
}
