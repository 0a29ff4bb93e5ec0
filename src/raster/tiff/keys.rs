//! GeoTIFF's keys: where the image lies, in which coordinate system, and in which units.

use glam::{DAffine2, DVec2};
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::Tags;
use crate::geo::units::{self, Units};
use crate::geo::{Crs, Georeference, Projection};
use crate::raster::MapFault;
use crate::raster::sidecars::Description;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const MAJOR_AXIS: u16 = 2057;
const MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION: u16 = 3074;
const PROJECTION_METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;
const VERTICAL_UNIT: u16 = 4099;

/// A projection's parameters. Which of each list holds one depends on the method and the writer.
const FIRST_PARALLEL: &[u16] = &[3078];
const SECOND_PARALLEL: &[u16] = &[3079];
const LONGITUDE: &[u16] = &[3095, 3080, 3084, 3088];
const LATITUDE: &[u16] = &[3081, 3085, 3089];
const EASTING: &[u16] = &[3082, 3086, 3090];
const NORTHING: &[u16] = &[3083, 3087, 3091];
const SCALE: &[u16] = &[3092, 3093];
const AZIMUTH: &[u16] = &[3094];

const MODEL_PROJECTED: u16 = 1;
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32767;

pub(super) struct GeoKeys {
    /// Each is a key, the tag that holds its value (0 for none), a count, and the value or its index.
    entries: Vec<[u16; 4]>,
    doubles: Vec<f64>,
    citations: String,
    pixel_scale: Vec<f64>,
    tie_points: Vec<f64>,
    matrix: Vec<f64>,
}

impl GeoKeys {
    pub fn read(tags: &mut Tags) -> Result<Self, MapFault> {
        let directory = tags.list(Tag::GeoKeyDirectoryTag, Value::into_u16_vec)?;
        Ok(Self {
            entries: directory.as_chunks().0.iter().skip(1).copied().collect(),
            doubles: tags.list(Tag::GeoDoubleParamsTag, Value::into_f64_vec)?,
            citations: tags.text(Tag::GeoAsciiParamsTag)?,
            pixel_scale: tags.list(Tag::ModelPixelScaleTag, Value::into_f64_vec)?,
            tie_points: tags.list(Tag::ModelTiepointTag, Value::into_f64_vec)?,
            matrix: tags.list(Tag::ModelTransformationTag, Value::into_f64_vec)?,
        })
    }

    pub fn description(&self) -> Description {
        // ESRI writes out in full what the keys can't say.
        let written = self.citations.split('|').find_map(|it| it.strip_prefix("ESRI PE String = "));
        let written = written.map(Projection::parse).unwrap_or_default();
        let crs = written.crs.filter(Crs::is_known).or_else(|| self.crs());
        let of_system = self.code(VERTICAL_SYSTEM).map(units::rise_of_vertical_system);
        let of_unit = self.code(VERTICAL_UNIT).and_then(units::length_of_code);
        let rise = of_unit.map(|metres| metres.copysign(of_system.unwrap_or(1.0))).or(of_system);

        // As GDAL does, take heights from the third axis only if there is a vertical system.
        let has_vertical = [VERTICAL_SYSTEM, VERTICAL_CITATION, VERTICAL_UNIT]
            .iter()
            .any(|key| self.entries.iter().any(|entry| entry[0] == *key));
        let (scale, offset) = match (&self.pixel_scale[..], &self.tie_points[..]) {
            (&[_, _, scale, ..], &[_, _, value, _, _, height, ..])
                if has_vertical && scale != 0.0 =>
            {
                (Some(scale), Some(height - value * scale))
            }
            _ => (None, None),
        };
        Description {
            to_coordinates: self.transform(),
            has_control_points: self.tie_points.len() > 6,
            is_of_points: self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT),
            projection: Projection { crs, rise: rise.or(written.rise) },
            scale,
            offset,
            ..Description::default()
        }
    }

    fn transform(&self) -> Option<DAffine2> {
        let of_corners = match (&self.pixel_scale[..], &self.tie_points[..], &self.matrix[..]) {
            (&[width, height, ..], &[column, row, _, x, y, ..], _) => {
                // Writers that give a negative height mean north up too, and GDAL reads them so.
                let step = DVec2::new(width, -height.abs());
                Georeference::upright(DVec2::new(x, y) - DVec2::new(column, row) * step, step)
            }
            (_, _, &[xx, xy, _, x, yx, yy, _, y, ..]) => {
                DAffine2::from_cols_array(&[xx, yx, xy, yy, x, y])
            }
            _ => return None,
        };
        let to_centre = if self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        Some(of_corners * DAffine2::from_translation(DVec2::splat(to_centre)))
    }

    fn entry(&self, key: u16, tag: u16) -> Option<u16> {
        self.entries.iter().find(|entry| entry[..2] == [key, tag]).map(|entry| entry[3])
    }

    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key, 0).filter(|&code| code != 0 && code != USER_DEFINED)
    }

    fn double(&self, key: u16) -> Option<f64> {
        self.doubles.get(usize::from(self.entry(key, Tag::GeoDoubleParamsTag.to_u16())?)).copied()
    }

    fn crs(&self) -> Option<Crs> {
        let is_geographic = match self.code(MODEL_TYPE) {
            Some(MODEL_GEOGRAPHIC) => true,
            Some(MODEL_PROJECTED) => false,
            _ => {
                self.code(GEOGRAPHIC_SYSTEM).is_some() && self.entry(PROJECTED_SYSTEM, 0).is_none()
            }
        };
        if is_geographic {
            let size = self.double(ANGULAR_UNIT_SIZE).map(f64::to_degrees);
            let degrees = self.code(ANGULAR_UNIT).and_then(units::angle_of_code).or(size);
            return Some(self.geographic().in_units(Units::Angle(degrees.unwrap_or(1.0))));
        }
        // ERDAS gives a code for metres, and the true unit only in its citation.
        let cited = self.citations.split(['\n', '|']).find_map(|line| {
            units::length_named(line.strip_prefix("Units = ").or(line.strip_prefix("LUnits = "))?)
        });
        let of_code = self.code(LINEAR_UNIT).and_then(units::length_of_code);
        let metres = of_code.or(self.double(LINEAR_UNIT_SIZE)).or(cited);
        let crs = (self.code(PROJECTED_SYSTEM).and_then(Crs::from_epsg))
            .or_else(|| Crs::web_mercator_if_named(&self.citations))
            .or_else(|| self.projected(metres.unwrap_or(1.0)));
        match metres.map(Units::Length) {
            Some(units) => Some(crs.unwrap_or(Crs::local(units)).in_units(units)),
            None => crs,
        }
    }

    fn geographic(&self) -> Crs {
        let by_axes = || {
            let major = self.double(MAJOR_AXIS)?;
            let flattening = self.double(INVERSE_FLATTENING).filter(|&it| it > 0.0).map(f64::recip);
            let minor =
                self.double(MINOR_AXIS).unwrap_or(major * (1.0 - flattening.unwrap_or(0.0)));
            Some(Crs::from_proj(&format!("+proj=longlat +a={major} +b={minor}")))
        };
        let by_code = self.code(GEOGRAPHIC_SYSTEM).and_then(Crs::from_epsg);
        by_code
            .filter(|crs| crs.units.turn().is_some())
            .or_else(by_axes)
            .unwrap_or_else(Crs::wgs_84)
    }

    /// A system that is given by its method and parameters. `metres` is its unit.
    fn projected(&self, metres: f64) -> Option<Crs> {
        let datum = self.geographic().datum();
        if let Some(code @ (16001..=16060 | 16101..=16160)) = self.code(PROJECTION) {
            let (zone, south) = (code % 100, if code > 16100 { "+south" } else { "" });
            return Some(Crs::from_proj(&format!("+proj=utm +zone={zone} {south} {datum}")));
        }
        let value = |keys: &[u16]| keys.iter().find_map(|&key| self.double(key));
        let (latitude, parallel) = (value(LATITUDE).unwrap_or(0.0), value(FIRST_PARALLEL));
        let (first, second) = (parallel.unwrap_or(latitude), value(SECOND_PARALLEL));
        let conic = |name| format!("{name} +lat_1={first} +lat_2={}", second.unwrap_or(first));
        let cylindrical = |name| format!("{name} +lat_ts={}", parallel.unwrap_or(0.0));
        let (longitude, mut origin) = (value(LONGITUDE).unwrap_or(0.0), latitude);
        let method = match self.code(PROJECTION_METHOD)? {
            1 => "tmerc".into(),
            3 | 9815 => format!("omerc +lonc={longitude} +alpha={}", value(AZIMUTH)?),
            7 => {
                origin = 0.0;
                if first == 0.0 { "merc".into() } else { format!("merc +lat_ts={first}") }
            }
            8 | 9 => conic("lcc"),
            10 => "laea".into(),
            11 => conic("aea"),
            12 => "aeqd".into(),
            13 => conic("eqdc"),
            14 => "stere".into(),
            15 => {
                origin = 90_f64.copysign(latitude);
                format!("stere +lat_ts={latitude}")
            }
            16 => "sterea".into(),
            17 => cylindrical("eqc"),
            18 => "cass".into(),
            19 => "gnom".into(),
            20 => "mill".into(),
            21 => "ortho".into(),
            22 => "poly".into(),
            23 => "robin".into(),
            24 => "sinu".into(),
            28 => cylindrical("cea"),
            _ => return None,
        };
        let [east, north] = [EASTING, NORTHING].map(|keys| value(keys).unwrap_or(0.0) * metres);
        let scale = value(SCALE).unwrap_or(1.0);
        Some(Crs::from_proj(&format!(
            "+proj={method} +lat_0={origin} +lon_0={longitude} +k={scale} +x_0={east} +y_0={north} {datum}"
        )))
    }
}
