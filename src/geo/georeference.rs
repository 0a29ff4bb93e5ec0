//! Where a grid lies, and how many metres its cells span.

use std::fmt;

use glam::{DAffine2, DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::units::Units;
use super::{Crs, LatLon, wrapped};

/// A projection that is this true to scale is taken at its word, as surveyors take it.
const TRUE_ENOUGH: f64 = 0.005;
/// The same for a surveyors' grid. Where one is further out, coordinates were most likely made up.
const TRUE_ENOUGH_FOR_A_GRID: f64 = 0.05;
/// A cell's size is measured over about this many metres to each side.
const BASELINE: f64 = 50.0;
/// A grid's outline is followed in this many steps a side.
const OUTLINE_STEPS: u32 = 32;

/// Ties a grid's samples to places. Whole columns and rows are the samples' centres.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Georeference {
    pub(crate) size: UVec2,
    /// From a column and a row to coordinates, with x east and y north.
    pub(crate) to_coordinates: DAffine2,
    pub(crate) crs: Crs,
    /// Whether the grid ends at its outer samples, and not half a cell beyond them.
    pub(crate) is_of_points: bool,
    /// False if only the cell size can be trusted.
    pub(crate) is_placed: bool,
    /// What had to be guessed.
    pub(crate) guess: Option<String>,
}

/// Latitudes and longitudes in degrees. Across the 180th meridian, `west` is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Bounds {
    pub north: f64,
    pub south: f64,
    pub west: f64,
    pub east: f64,
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { north, south, west, east } = self;
        write!(
            formatter,
            "latitudes {south:.4} to {north:.4} and longitudes {west:.4} to {east:.4}"
        )
    }
}

impl Georeference {
    pub(crate) fn new(size: UVec2, to_coordinates: DAffine2, crs: Crs) -> Self {
        Self { size, to_coordinates, crs, is_of_points: false, is_placed: true, guess: None }
    }

    /// For a grid that doesn't say where it lies.
    pub(crate) fn placeless(size: UVec2) -> Self {
        Self::new(
            size,
            Self::upright(DVec2::ZERO, DVec2::new(1.0, -1.0)),
            Crs::local(Units::METRES),
        )
    }

    /// For a grid that isn't turned. `first` is the first sample's centre.
    pub(crate) fn upright(first: DVec2, step: DVec2) -> DAffine2 {
        DAffine2::from_scale_angle_translation(step, 0.0, first)
    }

    /// Takes the file's system if the coordinates can be in it. Otherwise, small steps within the
    /// bounds of longitude and latitude, or steps that go once round the globe, are degrees.
    pub(crate) fn checked(size: UVec2, to_coordinates: DAffine2, label: Option<Crs>) -> Self {
        let guessed = Self::new(size, to_coordinates, Crs::local(Units::METRES));
        let (first, last) =
            (to_coordinates.translation, guessed.coordinates(size.as_dvec2() - 1.0));
        let cell = guessed.step().max_element();
        let fits_globe = |degrees: f64| {
            let slack = (cell * degrees).clamp(0.5, 5.0);
            (first.abs().max(last.abs()) * degrees).cmple(DVec2::new(360.0, 90.0) + slack).all()
        };
        // Laboratory scans and models start at the origin, and have cells of centimetres.
        let is_at_origin = first.min(last).abs().max_element() <= cell;
        let is_fine = cell < if is_at_origin { 0.001 } else { 0.1 };
        let is_global =
            (guessed.step().x * f64::from(size.x) - 360.0).abs() <= cell && first.x < -170.0;
        let is_like_degrees = fits_globe(1.0) && (is_fine || is_global);

        let is_possible = |crs: &Crs| match crs.units {
            Units::Angle(degrees) => fits_globe(degrees),
            Units::Length(_) => !(is_like_degrees && crs.is_known()),
        };
        let doubt = match label {
            Some(crs) if is_possible(&crs) => return Self { crs, ..guessed },
            Some(crs) => format!("the coordinates can't be in {crs}, as the file says, so "),
            None => String::new(),
        };
        let (crs, name) = match is_like_degrees {
            true => (Crs::wgs_84(), "degrees"),
            false => (Crs::local(Units::METRES), "metres"),
        };
        let guess = Some(format!("{doubt}the file's cell size of {cell} is in {name}"));
        Self { crs, guess, ..guessed }
    }

    /// The coordinate system.
    pub fn crs(&self) -> &Crs {
        &self.crs
    }

    /// The place at a column and a row.
    pub fn place_of(&self, cell: DVec2) -> Option<LatLon> {
        self.crs.place_of(self.coordinates(cell))
    }

    /// The column and row of a place, which may be off the grid.
    pub fn cell_of(&self, place: LatLon) -> Option<DVec2> {
        Some(self.cell_at(self.crs.coordinates_of(place)?))
    }

    /// Whether a column and a row lie on the grid, or in the outer half of an outer cell.
    pub fn contains(&self, cell: DVec2) -> bool {
        // With a hair to spare, for a point of its own outline that has been projected and back.
        (cell - self.middle()).abs().cmple(self.size.as_dvec2() / 2.0 + 1e-6).all()
    }

    /// The latitudes and longitudes that the grid spans.
    pub fn bounds(&self) -> Option<Bounds> {
        let middle = self.place_of(self.middle())?;
        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        let mut longitude = middle.longitude;
        for place in self.outline().filter_map(|cell| self.place_of(cell)) {
            longitude = wrapped(place.longitude, longitude);
            let point = DVec2::new(longitude, place.latitude);
            (low, high) = (low.min(point), high.max(point));
        }
        for latitude in [-90.0, 90.0] {
            let pole = self.cell_of(LatLon { latitude, ..middle });
            // On a corner of a map of the whole globe, there may be no place at all.
            if pole.is_some_and(|cell| self.contains(cell)) {
                (low.y, high.y) = (low.y.min(latitude), high.y.max(latitude));
            }
        }
        let (west, east) = match high.x - low.x {
            ..359.9 => (wrapped(low.x, 1e-9), wrapped(high.x, 1e-9)),
            _ => (-180.0, 180.0),
        };
        let west = if west > 180.0 - 1e-8 { -180.0 } else { west };
        low.is_finite().then_some(Bounds { north: high.y, south: low.y, west, east })
    }

    /// Metres between columns and between rows, at a column and a row.
    pub fn cell_size_at(&self, cell: DVec2) -> DVec2 {
        let nominal = match self.crs.units {
            Units::Length(metres) => self.step() * metres,
            Units::Angle(degrees) => self.step() * degrees.to_radians() * self.crs.radii().x,
        };
        let measure = |axis: usize| {
            let reach = DVec2::AXES[axis] * BASELINE / nominal[axis];
            let metres =
                self.crs.distance(self.place_of(cell - reach)?, self.place_of(cell + reach)?);
            Some(metres / (2.0 * reach[axis]))
        };
        let measured = measure(0).zip(measure(1)).map_or(nominal, DVec2::from);
        let leeway =
            if self.crs.is_surveyors_grid() { TRUE_ENOUGH_FOR_A_GRID } else { TRUE_ENOUGH };
        let is_true = (measured / nominal - 1.0).abs().max_element() < leeway;
        if is_true && self.crs.units.turn().is_none() { nominal } else { measured }
    }

    /// The column and row halfway across.
    pub fn middle(&self) -> DVec2 {
        (self.size.as_dvec2() - 1.0) / 2.0
    }

    pub(crate) fn coordinates(&self, cell: DVec2) -> DVec2 {
        self.to_coordinates.transform_point2(cell)
    }

    /// A longitude is taken on the grid's own side of the 180th meridian.
    pub(crate) fn cell_at(&self, mut coordinates: DVec2) -> DVec2 {
        if let Some(turn) = self.crs.units.turn() {
            let turns = (coordinates.x - self.coordinates(self.middle()).x) / turn;
            coordinates.x -= turn * turns.round_ties_even();
        }
        self.to_coordinates.matrix2.inverse() * (coordinates - self.to_coordinates.translation)
    }

    /// The lengths of a column's and a row's step, in the system's units.
    pub(crate) fn step(&self) -> DVec2 {
        let matrix = self.to_coordinates.matrix2;
        DVec2::new(matrix.x_axis.length(), matrix.y_axis.length())
    }

    pub(crate) fn is_turned(&self) -> bool {
        let matrix = self.to_coordinates.matrix2;
        matrix.x_axis.y.abs() + matrix.y_axis.x.abs() > 1e-9 * self.step().x
    }

    /// Columns and rows along its edge, all the way round.
    pub(crate) fn outline(&self) -> impl Iterator<Item = DVec2> + use<> {
        let border = if self.is_of_points { 0.0 } else { 0.5 };
        let span = self.size.as_dvec2() - 1.0 + 2.0 * border;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
        (0..=4 * OUTLINE_STEPS).map(move |step| {
            let side = (step / OUTLINE_STEPS) as usize;
            let share = f64::from(step % OUTLINE_STEPS) / f64::from(OUTLINE_STEPS);
            corners[side % 4].lerp(corners[(side + 1) % 4], share) * span - border
        })
    }

    /// Whether the columns, and the rows, must be reversed to put west on the left and north at the
    /// top. A turned grid keeps its own axes, and is mirrored only if it would show from below.
    pub(crate) fn reversals(&self) -> [bool; 2] {
        let matrix = self.to_coordinates.matrix2;
        match self.is_turned() {
            true => [false, matrix.determinant() > 0.0],
            false => [matrix.x_axis.x < 0.0, matrix.y_axis.y > 0.0],
        }
    }

    /// The same samples with those reversals made.
    pub(crate) fn north_up(&self) -> Self {
        let is_reversed = DVec2::from(self.reversals().map(f64::from));
        let first = is_reversed * (self.size.as_dvec2() - 1.0);
        let reversal = Self::upright(first, 1.0 - 2.0 * is_reversed);
        Self { to_coordinates: self.to_coordinates * reversal, ..self.clone() }
    }

    /// Another rectangle of the same lattice.
    pub(crate) fn reframed(&self, first: DVec2, size: UVec2) -> Self {
        let to_coordinates = self.to_coordinates * DAffine2::from_translation(first);
        Self { size, to_coordinates, ..self.clone() }
    }
}
