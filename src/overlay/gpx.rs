//! GPX 1.0 and 1.1: tracks, routes and waypoints. It is read as a stream, and all else is passed over.

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use super::{Fault, Line, Mark, Overlay, colour, line_at, place, unwrap_longitudes};
use crate::geo::LatLon;

/// A byte-order mark overrules this.
pub(super) fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let label = match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(Result::ok).map(|it| it.into_owned())
        }
        _ => None,
    };
    // What could be read this far is not UTF-16, whatever it says.
    label
        .and_then(|label| Encoding::for_label(label.as_bytes()))
        .map_or(UTF_8, Encoding::output_encoding)
}

struct Reading<'a> {
    overlay: &'a mut Overlay,
    /// The names of the open elements, without their prefixes, each after a slash.
    path: String,
    text: String,
    /// Of the track or the route that is open.
    first_line: usize,
    colour: Option<[u8; 3]>,
    route_point: Option<LatLon>,
}

pub(super) fn read(text: &str, overlay: &mut Overlay) -> Result<(), Fault> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    // Devices write names such as "B & B" as they are typed.
    reader.config_mut().allow_dangling_amp = true;
    let (path, held) = Default::default();
    let mut reading =
        Reading { overlay, path, text: held, first_line: 0, colour: None, route_point: None };
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let event = event
            .map_err(|it| (line_at(text, reader.error_position() as usize), it.to_string()))?;
        let is_last = event == Event::Eof;
        reading.hear(event).map_err(|cause| (line_at(text, start), cause))?;
        if is_last {
            return Ok(());
        }
    }
}

impl Reading<'_> {
    fn hear(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Start(element) => self.open(&element)?,
            Event::End(_) => self.close(),
            Event::Text(text) => self.text += &text,
            Event::CData(text) => self.text += &text,
            Event::GeneralRef(reference) => {
                let name: &str = &reference;
                match (reference.resolve_char_ref(), resolve_predefined_entity(name)) {
                    (Ok(Some(character)), _) => self.text.push(character),
                    (_, Some(text)) => self.text += text,
                    _ => self.text += &format!("&{name};"),
                }
            }
            Event::Eof if let Some((_, name)) = self.path.rsplit_once('/') => {
                return Err(format!("the file is cut off inside <{name}>"));
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, element: &BytesStart) -> Result<(), String> {
        let name = element.local_name().into_inner();
        if self.path.is_empty() && name != "gpx" {
            return Err(format!("this is <{name}>, and not GPX; export it as GPX or GeoJSON"));
        }
        self.path.extend(["/", name]);
        self.text.clear();
        let Overlay { lines, marks, .. } = self.overlay;
        match &self.path[..] {
            "/gpx/wpt" => {
                marks.push(Mark { place: place_of(element)?, name: String::new(), colour: None })
            }
            "/gpx/trk" | "/gpx/rte" => {
                (self.first_line, self.colour) = (lines.len(), None);
                lines.push(Line::default());
            }
            "/gpx/trk/trkseg" => lines.push(Line::default()),
            // Garmin's planners keep the way between a route's points in the last of these.
            "/gpx/trk/trkseg/trkpt"
            | "/gpx/trk/trkpt"
            | "/gpx/rte/rtept"
            | "/gpx/rte/rtept/extensions/RoutePointExtension/rpt" => {
                let place = place_of(element)?;
                lines.last_mut().into_iter().for_each(|line| line.places.push(place));
                self.route_point = Some(place);
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self) {
        let (Overlay { lines, marks, .. }, text) = (&mut *self.overlay, self.text.trim());
        let (parents, name) = self.path.rsplit_once('/').unwrap_or_default();
        match (parents, name) {
            ("/gpx/wpt", "name") => {
                marks.last_mut().into_iter().for_each(|mark| mark.name = text.into())
            }
            ("/gpx/rte/rtept", "name") => {
                marks.extend(self.route_point.map(|place| Mark {
                    place,
                    name: text.into(),
                    colour: None,
                }));
            }
            (_, "color" | "DisplayColor") if parents.starts_with("/gpx/wpt") => {
                marks.last_mut().into_iter().for_each(|mark| mark.colour = colour(text));
            }
            (_, "color" | "DisplayColor") => self.colour = colour(text),
            ("/gpx", "trk" | "rte") => {
                for line in &mut lines[self.first_line..] {
                    line.colour = self.colour;
                    unwrap_longitudes(&mut line.places, 180.0);
                }
            }
            _ => {}
        }
        self.path.truncate(parents.len());
    }
}

fn place_of(element: &BytesStart) -> Result<LatLon, String> {
    let degrees = |key: &str| {
        let attribute = element.try_get_attribute(key).map_err(|error| error.to_string())?;
        let text = attribute.ok_or_else(|| format!("a point has no {key}"))?.value;
        // Some programs write their user's decimal comma.
        text.trim()
            .replace(',', ".")
            .parse()
            .map_err(|_| format!("{key}={text:.40?} is not a number"))
    };
    place(degrees("lat")?, degrees("lon")?)
}
