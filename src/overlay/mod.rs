//! Routes and named points, from GPX and GeoJSON files or from a program.

mod geojson;
mod gpx;
pub(crate) mod laid;
mod strips;

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::geo::LatLon;

/// The most bytes in a file.
const LARGEST_FILE: u64 = 1 << 30;

/// Lines and points, for [`RenderOptions::overlays`](crate::render::RenderOptions::overlays).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    /// What errors call it.
    pub name: String,
    /// Tracks, routes and the outlines of areas.
    pub lines: Vec<Line>,
    /// Where their names would overlap, the earlier one's is shown.
    pub marks: Vec<Mark>,
}

/// Places that are joined, straight in latitude and longitude. To cross the 180th meridian, count on past it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// In order.
    pub places: Vec<LatLon>,
    /// Red, green and blue. Without it, each overlay has a colour of its own.
    pub colour: Option<[u8; 3]>,
    /// In pixels of a picture 720 high; 3 without it.
    pub width: Option<f32>,
}

/// A dot with a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Where it is.
    pub place: LatLon,
    /// It may be empty.
    pub name: String,
    /// As a line's.
    pub colour: Option<[u8; 3]>,
}

/// Why an overlay can't be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OverlayError {
    /// The system refused the file.
    #[error("{} can't be read: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// The file as a whole is of no use.
    #[error("{} {}", .0.display(), .1)]
    Unfit(PathBuf, &'static str),
    /// Something in the file is wrong.
    #[error("{}, line {line}: {cause}", path.display())]
    Broken {
        /// The file.
        path: PathBuf,
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}

/// A line's number, and what is wrong there.
type Fault = (usize, String);

impl Overlay {
    /// Reads a GPX or a GeoJSON file, whatever it is called.
    pub fn open(path: &Path) -> Result<Self, OverlayError> {
        let unread = |error| OverlayError::Io(path.into(), error);
        let unfit = |why| OverlayError::Unfit(path.into(), why);
        if fs::metadata(path).map_err(unread)?.len() > LARGEST_FILE {
            return Err(unfit("is over 1 GiB; simplify it, or cut it to the map"));
        }
        let bytes = fs::read(path).map_err(unread)?;
        let (text, encoding, is_garbled) = gpx::declared_encoding(&bytes).decode(&bytes);
        // The last is what RFC 8142 starts each feature with.
        let text = &text.replace(['\0', '\x1a', '\x1e'], " ");
        let mut overlay = Self { name: path.display().to_string(), ..Self::default() };
        let outcome = match text.trim_start().chars().next() {
            Some('<' | '{') if is_garbled => Err((
                line_at(text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)),
                format!("this text is not {}; save the file as UTF-8", encoding.name()),
            )),
            Some('<') => gpx::read(text, &mut overlay),
            Some('{') => geojson::read(text, &mut overlay),
            Some(_) => return Err(unfit("is neither GPX nor GeoJSON; export it as one of those")),
            None => return Err(unfit("is empty")),
        };
        outcome.map_err(|(line, cause)| OverlayError::Broken { path: path.into(), line, cause })?;
        overlay.lines.retain(|line| !line.places.is_empty());
        if overlay.lines.is_empty() && overlay.marks.is_empty() {
            return Err(unfit("holds no lines and no points"));
        }
        Ok(overlay)
    }
}

/// The number of the line that holds a byte.
fn line_at(text: &str, offset: usize) -> usize {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let ends = |end: u8| before.iter().filter(|&&byte| byte == end).count();
    1 + ends(b'\n').max(ends(b'\r'))
}

fn place(latitude: f64, longitude: f64) -> Result<LatLon, String> {
    let is_possible = latitude.abs() <= 90.0 && longitude.abs() <= 540.0;
    is_possible
        .then_some(LatLon { latitude, longitude })
        .ok_or_else(|| format!("latitude {latitude} and longitude {longitude} are no place"))
}

/// Takes each step of more than so many degrees, but of less than a whole turn, the short way round.
fn unwrap_longitudes(places: &mut [LatLon], longest_step: f64) {
    let (mut last, mut turns) = (None, 0.0);
    for place in places {
        let step = last.replace(place.longitude).map_or(0.0, |last| place.longitude - last);
        if step.abs() > longest_step && step.abs() < 360.0 {
            turns -= step.signum();
        }
        place.longitude += 360.0 * turns;
    }
}

/// As CSS writes one.
fn colour(text: &str) -> Option<[u8; 3]> {
    let [red, green, blue, alpha] = csscolorparser::parse(text).ok()?.to_rgba8();
    (alpha > 0).then_some([red, green, blue])
}
