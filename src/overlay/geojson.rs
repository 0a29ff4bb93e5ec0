//! GeoJSON, by RFC 7946, with the colours of Mapbox's simplestyle and the `crs` that GIS programs still write.

use glam::DVec2;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Fault, Line, Mark, Overlay, colour, line_at, place, unwrap_longitudes};
use crate::geo::{Crs, LatLon};

/// The properties that may hold a point's name, the likeliest first.
const NAMES: [&str; 3] = ["name", "title", "label"];
/// In degrees. The format wants a line cut at the 180th meridian, but a track that hops over it is meant to.
const LONGEST_STEP: f64 = 340.0;

/// Any of its objects. What is kept raw is read once its type is known, and still tells its line.
#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON object")]
struct Object<'a> {
    #[serde(rename = "type", borrow)]
    kind: &'a RawValue,
    #[serde(default)]
    features: Vec<Object<'a>>,
    #[serde(default)]
    geometries: Vec<Object<'a>>,
    geometry: Option<Box<Object<'a>>>,
    coordinates: Option<&'a RawValue>,
    properties: Option<&'a RawValue>,
    crs: Option<&'a RawValue>,
}

/// Longitude, latitude, and whatever else follows.
type Position = Vec<Option<f64>>;

/// What an object takes from those that it is in.
#[derive(Clone, Copy)]
struct Context<'a> {
    text: &'a str,
    crs: Option<&'a Crs>,
    properties: &'a Map<String, Value>,
}

pub(super) fn read(text: &str, overlay: &mut Overlay) -> Result<(), Fault> {
    let context = Context { text, crs: None, properties: &Map::new() };
    // Some files are one feature to a line.
    let mut objects = serde_json::Deserializer::from_str(text).into_iter();
    objects
        .try_for_each(|object| context.add(&object.map_err(|error| explain(1, &error))?, overlay))
}

fn explain(first_line: usize, error: &serde_json::Error) -> Fault {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
    (
        first_line + error.line().saturating_sub(1),
        if error.is_eof() { "the file is cut off" } else { cause }.into(),
    )
}

impl Context<'_> {
    fn line_of(&self, value: &RawValue) -> usize {
        line_at(self.text, value.get().as_ptr().addr() - self.text.as_ptr().addr())
    }

    fn parse<T: DeserializeOwned>(&self, value: &RawValue) -> Result<T, Fault> {
        serde_json::from_str(value.get()).map_err(|error| explain(self.line_of(value), &error))
    }

    fn add(&self, object: &Object, overlay: &mut Overlay) -> Result<(), Fault> {
        let crs = object.crs.map(|crs| self.system(crs)).transpose()?.flatten();
        // PHP writes an empty list for no properties.
        let properties = object.properties.map(|it| self.parse::<Value>(it)).transpose()?;
        let properties = properties.as_ref().and_then(Value::as_object).unwrap_or(self.properties);
        let context = Context { text: self.text, crs: crs.as_ref().or(self.crs), properties };
        let kind: String = self.parse(object.kind)?;
        if matches!(&kind[..], "FeatureCollection" | "Feature" | "GeometryCollection") {
            let mut parts =
                object.features.iter().chain(&object.geometries).chain(object.geometry.as_deref());
            return parts.try_for_each(|part| context.add(part, overlay));
        }
        let unknown = || {
            (self.line_of(object.kind), format!("{kind:.40?} with no coordinates is not GeoJSON"))
        };
        context.add_geometry(&kind, object.coordinates.ok_or_else(unknown)?, overlay)
    }

    fn add_geometry(
        &self,
        kind: &str,
        coordinates: &RawValue,
        overlay: &mut Overlay,
    ) -> Result<(), Fault> {
        let runs: Vec<Vec<Position>> = match kind {
            "Point" => vec![vec![self.parse(coordinates)?]],
            "MultiPoint" | "LineString" => vec![self.parse(coordinates)?],
            "MultiLineString" | "Polygon" => self.parse(coordinates)?,
            "MultiPolygon" => {
                self.parse::<Vec<Vec<_>>>(coordinates)?.into_iter().flatten().collect()
            }
            _ => {
                return Err((
                    self.line_of(coordinates),
                    format!("{kind:.40?} is not a type of geometry"),
                ));
            }
        };
        let [stroke, marker] =
            ["stroke", "marker-color"].map(|key| self.property(key).and_then(|it| colour(&it)));
        for run in runs {
            let places = run.iter().filter(|it| !it.is_empty()).map(|it| self.place_of(it));
            let mut places: Vec<_> =
                places.collect::<Result<_, _>>().map_err(|it| (self.line_of(coordinates), it))?;
            if kind.ends_with("Point") {
                let name = NAMES.into_iter().find_map(|key| self.property(key)).unwrap_or_default();
                let mark = |place| Mark { place, name: name.clone(), colour: marker.or(stroke) };
                overlay.marks.extend(places.into_iter().map(mark));
            } else {
                unwrap_longitudes(&mut places, LONGEST_STEP);
                let width = self.property("stroke-width").and_then(|text| text.parse().ok());
                overlay.lines.push(Line { places, colour: stroke, width });
            }
        }
        Ok(())
    }

    /// A text or a number, under a key in any case.
    fn property(&self, key: &str) -> Option<String> {
        let mut values = self.properties.iter().filter(|(name, _)| name.eq_ignore_ascii_case(key));
        values.find_map(|(_, value)| match value {
            Value::String(text) if !text.is_empty() => Some(text.clone()),
            _ => value.as_number().map(ToString::to_string),
        })
    }

    fn place_of(&self, position: &Position) -> Result<LatLon, String> {
        let [Some(x), Some(y), ..] = position[..] else {
            return Err("a position needs a longitude and a latitude".into());
        };
        match self.crs {
            Some(crs) => crs
                .place_of(DVec2::new(x, y))
                .ok_or_else(|| format!("{x}, {y} is no place in {crs}")),
            None => {
                place(y, x).map_err(|it| it + "; GeoJSON has degrees, with the longitude first")
            }
        }
    }

    /// `None` for the usual degrees.
    fn system(&self, crs: &RawValue) -> Result<Option<Crs>, Fault> {
        let described: Value = self.parse(crs)?;
        let name = described["properties"]["name"].as_str().unwrap_or(crs.get());
        if name.ends_with("CRS84") || name.ends_with(":4326") {
            return Ok(None);
        }
        let code = name.rsplit(':').next().and_then(|code| code.parse().ok());
        let unknown =
            || format!("the coordinate system {name:.60?} is unknown; export it in EPSG:4326");
        let known = code.and_then(Crs::from_epsg).filter(Crs::is_known);
        known.map(Some).ok_or_else(|| (self.line_of(crs), unknown()))
    }
}
