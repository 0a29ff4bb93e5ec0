//! A terrain on its planet: its curve, its places, and a camera among them.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::closed::Closed;
use super::subdivided::Subdivided;
use super::{HeightSource, Placement, Terrain};
use crate::Camera;
use crate::geo::{Body, Bounds, Chart, Georeference, LatLon, LocalFrame};

/// A cell is flat, so none may be wider than this share of its body's radius: it then sags 5 cm on the Earth.
const WIDEST_CELL: f64 = 1.0 / 4000.0;

/// Why a latitude and longitude have no ground.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlaceError {
    /// The map has no georeference.
    #[error("needs a map that says where it lies")]
    Unlocated,
    /// The place is outside the map, which has these bounds.
    #[error("{0} is off the map, which spans {1}")]
    OffMap(LatLon, Bounds),
    /// The map has no data there.
    #[error("{0} is in a hole: the map has no data there")]
    Hole(LatLon),
}

impl Terrain {
    /// The same terrain, with its samples where a georeference puts them. [`Map::into_terrain`](super::Map::into_terrain)
    /// does this.
    #[must_use]
    pub fn located(mut self, georeference: &Georeference) -> Self {
        self.chart =
            Some(Arc::new(Chart::new(georeference, self.without_relief().source().cell_size())));
        self
    }

    /// The same terrain, laid on its planet or moon at its true size. Points stay in the map's own
    /// metres, with y as the height; [`frame_at`](Self::frame_at) says where they are seen. A map that
    /// goes all the way round is joined up, and one with very wide cells gets samples in between.
    ///
    /// It stays flat if it isn't [`located`](Self::located), if some of it has no place, as in the corners
    /// of an oval map of the world, and for as long as it is [`placed`](Self::placed) elsewhere.
    #[must_use]
    pub fn curved(mut self) -> Self {
        if self.has_relief() {
            return self.without_relief().curved().with_relief();
        }
        let Some(chart) = self.chart.clone().filter(|it| !self.curves && it.fits_body()) else {
            return self;
        };
        let widest = (chart.cell * chart.stretches().1).max_element();
        let level = (widest / (WIDEST_CELL * chart.body.mean_radius())).log2().ceil() as u32;
        self.curves = true;
        self.wrapped(|mut source| {
            if let Some(columns) = chart.columns_round {
                source = Arc::new(Closed { source, columns });
            }
            if level > 0 {
                source = Arc::new(Subdivided { source, level });
            }
            source as Arc<dyn HeightSource>
        })
    }

    /// Whether it is drawn [`curved`](Self::curved).
    pub fn is_curved(&self) -> bool {
        self.curves && self.placement() == Placement::default()
    }

    /// Whether it is curved, and goes all the way round.
    pub fn is_globe(&self) -> bool {
        self.curve().is_some_and(|chart| chart.turn().is_some())
    }

    /// Whether it is on another body than the Earth, where there is no air and nothing grows.
    pub fn is_airless(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.body != Body::EARTH)
    }

    /// Where the samples that it was located with lie.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.chart.as_ref().map(|chart| &chart.georeference)
    }

    pub(crate) fn chart(&self) -> Option<&Arc<Chart>> {
        self.chart.as_ref()
    }

    /// Its chart, if it is curved.
    pub(crate) fn curve(&self) -> Option<&Chart> {
        self.chart.as_deref().filter(|_| self.is_curved())
    }

    /// The latitude and longitude under a point of the world.
    pub fn place_of(&self, point: DVec3) -> Option<LatLon> {
        let to_source = self.placement().to_world().inverse();
        self.chart.as_ref()?.place_of(to_source.transform_point3(point).xz())
    }

    /// The point of the ground at a latitude and longitude.
    pub fn ground_of(&self, place: LatLon) -> Result<DVec3, PlaceError> {
        let known = self.chart.as_ref().and_then(|it| Some((it, it.georeference.bounds()?)));
        let (chart, bounds) = known.ok_or(PlaceError::Unlocated)?;
        let point =
            chart.point_of(place).filter(|&it| chart.georeference.contains(it / chart.cell));
        let point = point.ok_or(PlaceError::OffMap(place, bounds))?;
        let point = self.on_map(point.extend(0.0).xzy());
        let height = self.clone().placed(Placement::default()).height_at(point.x, point.z);
        let point = point.with_y(height.ok_or(PlaceError::Hole(place))?);
        Ok(self.placement().to_world().transform_point3(point))
    }

    /// The point at the same height that is over the map and nearest to one, in the source's metres.
    pub fn on_map(&self, point: DVec3) -> DVec3 {
        let Some(size) = self.source().size() else { return point };
        let extent = (size - 1).as_dvec2() * self.source().cell_size();
        self.wrapped_point(point).xz().clamp(DVec2::ZERO, extent).extend(point.y).xzy()
    }

    /// On a globe, the same point within the map's one turn.
    pub(crate) fn wrapped_point(&self, point: DVec3) -> DVec3 {
        self.curve()
            .and_then(Chart::turn)
            .map_or(point, |turn| point.with_x(point.x.rem_euclid(turn)))
    }

    /// True directions and distances round a point of the world.
    pub fn frame_at(&self, eye: DVec3) -> LocalFrame {
        let chart = self.chart.as_ref().filter(|_| self.placement() == Placement::default());
        LocalFrame::new(eye, chart, self.curves)
    }

    /// Turns a camera to where a point of the world is seen.
    pub fn aim(&self, camera: &mut Camera, target: DVec3) {
        camera.look_along(self.frame_at(camera.position).offset_of(target));
    }

    /// Does what [`Camera::fly`] does, in true metres. Level flight follows the body round.
    pub fn fly(&self, camera: &mut Camera, forward: f64, side: f64, up: f64, seconds: f64) {
        if !self.is_curved() {
            return camera.fly(forward, side, up, seconds);
        }
        let (mut alone, height, rise) = (*camera, camera.position.y, camera.forward().y);
        alone.position = DVec3::ZERO;
        alone.fly(forward, side, up, seconds);
        if alone.position.xz() != DVec2::ZERO {
            self.carry(camera, alone.position.with_y(0.0));
            let run = alone.forward().xz().length();
            camera.look_along(DVec3::Y.cross(camera.side()) * run + DVec3::Y * rise);
        }
        camera.position.y = height + alone.position.y;
    }

    /// Moves a camera by an offset in its own frame. It goes on looking the same way in space.
    pub fn carry(&self, camera: &mut Camera, offset: DVec3) {
        let from = self.frame_at(camera.position);
        camera.position = self.wrapped_point(from.point_at(offset));
        if self.is_curved() {
            camera.rotate(from.rotation_to(&self.frame_at(camera.position)));
        }
    }
}
