//! Ties a map's own metres, x and z, to its body.

use glam::{DMat2, DMat3, DVec2, DVec3, UVec2};

use super::{Body, Georeference, LatLon, wrapped};
use crate::raster::squares;

/// Axes are measured over this many metres to each side.
const BASELINE: f64 = 20.0;
/// A shift of datum and its inverse disagree by less than this many metres.
const ROUND_TRIP: f64 = 5.0;
/// A map is tried at this many steps along each side.
const TRIAL_STEPS: u32 = 8;
/// A map that goes round is carried on to a pole from beyond this latitude. Web Mercator ends at 85.05.
const CAP_LATITUDE: f64 = 84.0;

#[derive(Debug)]
pub(crate) struct Chart {
    pub georeference: Georeference,
    pub body: Body,
    /// The map's metres between samples.
    pub cell: DVec2,
    /// The columns in one turn, if its rows go all the way round.
    pub columns_round: Option<u32>,
}

/// The ground's directions at one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub foot: DVec3,
    /// From the body's space to one with y up, and z along the map's z.
    pub to_level: DMat3,
    /// From the map's metres to true ones in that space.
    pub stretch: DMat2,
}

impl Chart {
    pub fn new(georeference: &Georeference, cell: DVec2) -> Self {
        let (body, columns_round) = (georeference.crs.body(), columns_round(georeference));
        Self { georeference: georeference.clone(), body, cell, columns_round }
    }

    /// The x of one turn, if its rows go all the way round.
    pub fn turn(&self) -> Option<f64> {
        self.columns_round.map(|columns| f64::from(columns) * self.cell.x)
    }

    /// The last sample's x and z.
    pub fn extent(&self) -> DVec2 {
        self.middle() * 2.0
    }

    pub fn middle(&self) -> DVec2 {
        self.georeference.middle() * self.cell
    }

    /// The same place, whole turns nearer to another.
    pub fn nearest(&self, point: DVec2, other: DVec2) -> DVec2 {
        let Some(turn) = self.turn() else { return point };
        point - DVec2::X * turn * ((point.x - other.x) / turn).round()
    }

    pub fn place_of(&self, point: DVec2) -> Option<LatLon> {
        self.georeference.place_of(self.nearest(point, self.middle()) / self.cell)
    }

    /// It may be off the map.
    pub fn point_of(&self, place: LatLon) -> Option<DVec2> {
        Some(self.georeference.cell_of(place)? * self.cell)
    }

    pub fn foot(&self, point: DVec2) -> Option<DVec3> {
        self.place_of(point).map(|place| self.body.foot(place))
    }

    /// How far a point moves in being projected and back. `None` where the projection has no true place.
    pub fn round_trip(&self, point: DVec2) -> Option<DVec2> {
        let back = self.nearest(self.point_of(self.place_of(point)?)?, point);
        Some(back - point).filter(|error| error.length() < ROUND_TRIP)
    }

    /// `None` where the projection has no true place, or no area, as at the pole of a map in degrees.
    pub fn axes_at(&self, point: DVec2) -> Option<Axes> {
        let along = |way: DVec2| {
            let [from, to] = [-BASELINE, BASELINE].map(|metres| point + way * metres);
            self.round_trip(from).and(self.round_trip(to))?;
            Some((self.foot(to)? - self.foot(from)?) / (2.0 * BASELINE))
        };
        let (foot, along_x, along_z) = (self.foot(point)?, along(DVec2::X)?, along(DVec2::Y)?);
        let up = self.body.up_at(foot);
        let right = up.cross(along_z).try_normalize()?;
        let to_level = DMat3::from_cols(right, up, right.cross(up)).transpose();
        let [x, z] = [along_x, along_z].map(|way| to_level * way);
        let stretch = DMat2::from_cols_array(&[x.x, x.z, z.x, z.z]);
        (stretch.determinant() > 1e-9).then_some(Axes { foot, to_level, stretch })
    }

    /// The true metres in one of the map's, along x and along z.
    pub fn stretch_at(&self, point: DVec2) -> Option<DVec2> {
        let stretch = self.axes_at(point)?.stretch;
        Some(DVec2::new(stretch.x_axis.length(), stretch.y_axis.length()))
    }

    fn trial_points(&self) -> impl Iterator<Item = DVec2> + use<> {
        let step = self.extent() / f64::from(TRIAL_STEPS);
        squares(UVec2::ZERO, UVec2::splat(TRIAL_STEPS)).map(move |index| index.as_dvec2() * step)
    }

    /// The least and the greatest of [`stretch_at`](Self::stretch_at) over the map.
    pub fn stretches(&self) -> (DVec2, DVec2) {
        let all = self.trial_points().filter_map(|point| self.stretch_at(point));
        all.fold((DVec2::ONE, DVec2::ONE), |(least, most), it| (least.min(it), most.max(it)))
    }

    /// Whether every part of it has a place of its own. An oval map of the world has corners that don't.
    pub fn fits_body(&self) -> bool {
        let is_pole = |point| self.place_of(point).is_some_and(|it| it.latitude.abs() > 89.999);
        self.georeference.is_placed
            && self.axes_at(self.middle()).is_some()
            && self.trial_points().all(|point| is_pole(point) || self.round_trip(point).is_some())
    }

    /// Whether its first row, and its last, go closely round a pole.
    pub fn caps(&self) -> [bool; 2] {
        [0.0, self.extent().y].map(|z| {
            let edge = self.place_of(self.middle().with_y(z));
            self.columns_round.and(edge).is_some_and(|it| it.latitude.abs() > CAP_LATITUDE)
        })
    }
}

fn columns_round(grid: &Georeference) -> Option<u32> {
    let (middle, width) = (grid.middle(), f64::from(grid.size.x));
    let quarter = middle + DVec2::X * width / 4.0;
    let (from, to) = (grid.place_of(middle)?, grid.place_of(quarter)?);
    let further_north = grid.place_of(quarter.with_y(quarter.y / 2.0))?;
    let is_cylinder = (to.latitude - from.latitude).abs() < 1e-3
        && wrapped(further_north.longitude - to.longitude, 0.0).abs() < 1e-3;
    let columns = (90.0 * width / wrapped(to.longitude - from.longitude, 0.0)).round();
    // Some maps repeat their first column at the end, and some round their cell size.
    (is_cylinder && (columns - width).abs() <= 2.0 && columns > 3.0)
        .then_some(columns.min(width) as u32)
}
