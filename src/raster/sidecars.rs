//! What a file says of its samples' place and meaning, and the small files beside it that say more.

use glam::{DAffine2, DVec2, UVec2};

use super::MapFault;
use super::location::Location;
use crate::geo::{Georeference, Projection};

#[derive(Clone, Default)]
pub struct Description {
    /// From a sample's column and row to the coordinates of its centre.
    pub to_coordinates: Option<DAffine2>,
    pub is_of_points: bool,
    /// Whether single points of it are tied to places, which is no transform yet.
    pub has_control_points: bool,
    pub projection: Projection,
    pub no_data: Option<f64>,
    /// A sample stands for `sample * scale + offset` of the unit, which is given by its name.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit: Option<String>,
    pub is_depth: bool,
}

impl Description {
    /// Fills in what this leaves open.
    pub fn or(self, lesser: Self) -> Self {
        let (own, its) = (self.projection, lesser.projection);
        Self {
            to_coordinates: self.to_coordinates.or(lesser.to_coordinates),
            is_of_points: self.is_of_points || lesser.is_of_points,
            has_control_points: self.has_control_points || lesser.has_control_points,
            projection: Projection { crs: own.crs.or(its.crs), rise: own.rise.or(its.rise) },
            no_data: self.no_data.or(lesser.no_data),
            scale: self.scale.or(lesser.scale),
            offset: self.offset.or(lesser.offset),
            unit: self.unit.filter(|unit| !unit.is_empty()).or(lesser.unit),
            is_depth: self.is_depth || lesser.is_depth,
        }
    }

    /// As in GDAL, an `.aux.xml` outranks the file, and a world file or a `.prj` only fills in.
    pub fn with_sidecars(self, file: &Location) -> Result<Self, MapFault> {
        let mut all = match file.beside("aux.xml") {
            Some(sidecar) => read(&sidecar, parse_aux)?.or(self),
            None => self,
        };
        // A GIS gives a plain picture the place of its own pixels when it saves it.
        let is_of_pixels = |transform: &DAffine2| {
            let [across, down, first] = transform.to_cols_array_2d().map(DVec2::from);
            (across, down.abs(), first.abs()) == (DVec2::X, DVec2::Y, DVec2::splat(0.5))
        };
        if all.projection.crs.is_none() {
            all.to_coordinates.take_if(|transform| is_of_pixels(transform));
        }
        if all.to_coordinates.is_none()
            && let Some(sidecar) = world_file(file)
        {
            all.to_coordinates = Some(read(&sidecar, parse_world_file)?);
        }
        if all.to_coordinates.is_some()
            && all.projection.crs.as_ref().is_none_or(|crs| !crs.is_known())
            && let Some(sidecar) = file.beside("prj")
        {
            let projection = read(&sidecar, |text| Ok(Projection::parse(text)))?;
            all = Self { projection, ..Self::default() }.or(all);
        }
        Ok(all)
    }

    pub fn georeference(&self, size: UVec2) -> Option<Georeference> {
        let checked =
            Georeference::checked(size, self.to_coordinates?, self.projection.crs.clone());
        Some(Georeference { is_of_points: self.is_of_points, ..checked })
    }
}

/// `.pgw`, `.pngw` or `.wld`, for a `.png`.
pub fn world_file(file: &Location) -> Option<Location> {
    let extension = file.extension();
    let short = [extension.chars().next()?, extension.chars().last()?, 'w'];
    [String::from_iter(short), extension + "w", "wld".into()].iter().find_map(|it| file.beside(it))
}

/// Names the sidecar in what is wrong with it.
pub fn read<T>(
    sidecar: &Location,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, MapFault> {
    let name = sidecar.name.file_name().unwrap_or_default().display();
    parse(&sidecar.text()?)
        .map_err(|cause| MapFault::BadGrid(format!("in {name} beside it, {cause}")))
}

/// A number with a decimal point or comma. What programs write for none is NaN.
#[inline]
pub fn number(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().or_else(|| {
        let text = String::from_utf8_lossy(word).to_ascii_lowercase();
        let is_none = matches!(&*text, "null" | "none" | "na" | "n/a" | "#n/a" | "*" | "nodata");
        let is_none = is_none || text.trim_start_matches('-').starts_with("1.#");
        if is_none { Some(f64::NAN) } else { fast_float2::parse(text.replace(',', ".")).ok() }
    })
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Result<[f64; 6], String> {
    let finite = |word: &str| {
        let value = number(word.trim().as_bytes()).filter(|value| value.is_finite());
        value.ok_or_else(|| format!("{:.40?} is not a number", word.trim()))
    };
    let numbers: Vec<_> = words.take(6).map(finite).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| "there are fewer than six numbers".into())
}

fn parse_world_file(text: &str) -> Result<DAffine2, String> {
    Ok(DAffine2::from_cols_array(&six_numbers(text.split_whitespace())?))
}

fn parse_aux(text: &str) -> Result<Description, String> {
    if text.trim().is_empty() {
        return Ok(Description::default());
    }
    let document =
        roxmltree::Document::parse(text.trim_start()).map_err(|error| error.to_string())?;
    let root = document.root_element();
    let is_first_band = |node: &roxmltree::Node| {
        node.has_tag_name("PAMRasterBand") && node.attribute("band").is_none_or(|band| band == "1")
    };
    let band = root.children().find(is_first_band);
    let text_of = |parent: Option<roxmltree::Node>, name: &str| {
        Some(parent?.descendants().find(|node| node.has_tag_name(name))?.text()?.trim().to_owned())
    };
    let value = |name| {
        let parse = |text: String| number(text.as_bytes()).ok_or(format!("{name} is not a number"));
        text_of(band, name).map(parse).transpose()
    };
    let transform = text_of(Some(root), "GeoTransform").map(|text| six_numbers(text.split(',')));
    let system = text_of(Some(root), "SRS").or_else(|| text_of(Some(root), "WKT"));
    Ok(Description {
        to_coordinates: transform.transpose()?.map(|[x, xx, xy, y, yx, yy]| {
            let to_centre = DAffine2::from_translation(DVec2::splat(0.5));
            DAffine2::from_cols_array(&[xx, yx, xy, yy, x, y]) * to_centre
        }),
        projection: system.as_deref().map(Projection::parse).unwrap_or_default(),
        no_data: value("NoDataValue")?,
        scale: value("Scale")?,
        offset: value("Offset")?,
        unit: text_of(band, "UnitType"),
        has_control_points: root.descendants().any(|node| node.has_tag_name("GCP")),
        ..Description::default()
    })
}
