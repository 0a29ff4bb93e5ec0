//! Where a grid lies on the Earth, and how many metres its cells span.

use glam::{DVec2, UVec2};

/// The WGS 84 ellipsoid.
const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

pub(super) const FOOT: f64 = 0.3048;
pub(super) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// What a file's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Units {
    /// Longitude and latitude.
    Degrees,
    /// A length of this many metres.
    Length(f64),
    /// Mercator's metres, which are true only at the equator.
    Mercator,
}

impl Units {
    /// Files round the length of a unit differently.
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Length(first), Self::Length(second)) => (first / second - 1.0).abs() < 1e-7,
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Georeference {
    /// The coordinates of the first sample's centre, with x east and y north.
    pub first: DVec2,
    /// From one column, and one row, to the next.
    pub step: DVec2,
    pub units: Units,
    /// The EPSG code of the coordinate system.
    pub system: Option<u16>,
    /// False if only the cell size can be trusted, so that no other tile can be joined to it.
    pub is_placed: bool,
    /// What had to be guessed.
    pub guess: Option<String>,
}

impl Georeference {
    pub fn new(first: DVec2, step: DVec2, units: Units) -> Self {
        Self { first, step, units, system: None, is_placed: true, guess: None }
    }

    /// Where a file names no units, small steps within the bounds of longitude and latitude, or
    /// steps that go once round the globe, are degrees.
    pub fn new_or_guessed(first: DVec2, step: DVec2, units: Option<Units>, size: UVec2) -> Self {
        if let Some(units) = units {
            return Self::new(first, step, units);
        }
        let last = first + step * (size.as_dvec2() - 1.0);
        let is_on_globe = first.abs().max(last.abs()).cmple(DVec2::new(360.5, 90.5)).all();
        let cell = step.abs().max_element();
        // Laboratory scans and models start at the origin, and have cells of centimetres.
        let is_at_origin = first.min(last).abs().max_element() <= cell;
        let is_fine = cell < if is_at_origin { 0.001 } else { 0.1 };
        let is_global =
            (step.x.abs() * f64::from(size.x) - 360.0).abs() <= cell && first.x < -170.0;
        let (units, name) = if is_on_globe && (is_fine || is_global) {
            (Units::Degrees, "degrees")
        } else {
            (Units::Length(1.0), "metres")
        };
        let guess = Some(format!("the file's cell size of {cell} is in {name}"));
        Self { guess, ..Self::new(first, step, units) }
    }

    /// Metres between samples, at the middle of the map.
    pub fn cell_size(&self, size: UVec2) -> DVec2 {
        let middle = self.first.y + self.step.y * (f64::from(size.y) - 1.0) / 2.0;
        let metres_per_unit = match self.units {
            Units::Length(metres) => DVec2::splat(metres),
            Units::Degrees => metres_per_radian(middle.to_radians()) * 1_f64.to_radians(),
            Units::Mercator => {
                let latitude = (middle / EQUATOR_RADIUS).sinh().atan();
                metres_per_radian(latitude) * DVec2::new(1.0, latitude.cos()) / EQUATOR_RADIUS
            }
        };
        self.step.abs() * metres_per_unit
    }

    /// Makes the north-west sample the first.
    pub fn turn_north_up(&mut self, size: UVec2) {
        let last = self.first + self.step * (size.as_dvec2() - 1.0);
        self.first = DVec2::new(self.first.x.min(last.x), self.first.y.max(last.y));
        self.step = self.step.abs() * DVec2::new(1.0, -1.0);
    }
}

/// The length of a radian of longitude and of latitude.
fn metres_per_radian(latitude: f64) -> DVec2 {
    let flattening = 1.0 - ECCENTRICITY_SQUARED * latitude.sin().powi(2);
    let across = EQUATOR_RADIUS / flattening.sqrt();
    DVec2::new(across * latitude.cos(), across * (1.0 - ECCENTRICITY_SQUARED) / flattening)
}

/// The metres in one unit of height. Where a file names none, its heights most likely share the unit
/// of its coordinates.
pub(super) fn height_unit(
    stated: Option<f64>,
    units: Option<Units>,
    assumed: &mut Vec<String>,
) -> f64 {
    match (stated, units) {
        (Some(metres), _) => metres,
        (None, Some(Units::Length(metres))) if (metres - FOOT).abs() < 1e-4 => {
            assumed.push("heights are in feet, like the coordinates; --exaggeration 3.2808 reads them as metres".into());
            metres
        }
        _ => 1.0,
    }
}

/// Whether a coordinate system's name is one of those that Web Mercator and World Mercator go by.
pub(super) fn names_mercator(text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace(['_', '-'], " ");
    [
        "pseudo mercator",
        "web mercator",
        "mercator auxiliary sphere",
        "google mercator",
        "world mercator",
    ]
    .iter()
    .any(|name| text.contains(name))
}
