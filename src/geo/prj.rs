//! A coordinate system as text: well-known text of any version, or ArcInfo's older `key value` lines.

use std::io;

use proj4wkt::parser::{self, Attribute, Processor};

use super::Crs;
use super::units::{Units, length_named};

/// The parser recurses into each bracket, and no real system has nearly so many.
const MOST_BRACKETS: usize = 400;
const PROJECTED: [&str; 3] = ["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEOGRAPHIC: [&str; 5] = ["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"];
const LOCAL: [&str; 3] = ["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: [&str; 4] = ["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];

/// ESRI names a datum and gives no shift. These are the old national ones, which lie up to hundreds of
/// metres from WGS 84, with the EPSG code of a system on each.
const SHIFTED_DATUMS: [(&str, u16); 16] = [
    ("D_Amersfoort", 4289),
    ("D_Australian_1966", 4202),
    ("D_Belge_1972", 4313),
    ("D_CH1903", 4149),
    ("D_CH1903+", 4150),
    ("D_Deutsches_Hauptdreiecksnetz", 4314),
    ("D_European_1950", 4230),
    ("D_MGI", 4312),
    ("D_Monte_Mario", 4265),
    ("D_New_Zealand_1949", 4272),
    ("D_North_American_1927", 4267),
    ("D_OSGB_1936", 4277),
    ("D_Pulkovo_1942", 4284),
    ("D_S_JTSK", 4156),
    ("D_TM65", 4299),
    ("D_Tokyo", 4301),
];

/// What such a text says.
#[derive(Clone, Default)]
pub struct Projection {
    pub crs: Option<Crs>,
    /// The metres upward in one unit of height: it is negative for depths.
    pub rise: Option<f64>,
}

impl Projection {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        if let Some(code) = text.to_ascii_uppercase().strip_prefix("EPSG:") {
            Self { crs: code.parse().ok().and_then(Crs::from_epsg), rise: None }
        } else if text.starts_with("+proj=") {
            Self { crs: Some(Crs::from_proj(text)), rise: None }
        } else if text.contains('[') {
            Self::from_wkt(text).unwrap_or_default()
        } else {
            Self::from_arc_info(&text.to_ascii_uppercase())
        }
    }

    fn from_wkt(text: &str) -> Option<Self> {
        if text.matches('[').count() > MOST_BRACKETS {
            return None;
        }
        // ESRI lists a horizontal and a vertical system with nothing round them.
        let root = parser::parse(&format!("BOTH[{text}]"), &Tree).ok()?;
        let vertical = root.find(&VERTICAL);
        let is_depth = |system: &Node| {
            system.children.iter().any(|child| match child.key.as_str() {
                "AXIS" => child.values.iter().any(|way| way.eq_ignore_ascii_case("down")),
                "PARAMETER" => child.values[0] == "\"Direction\"" && child.number() == Some(-1.0),
                _ => false,
            })
        };
        let sign = if vertical.is_some_and(is_depth) { -1.0 } else { 1.0 };
        let horizontal = root.find(&[&PROJECTED[..], &GEOGRAPHIC, &LOCAL].concat());
        Some(Self {
            crs: horizontal.and_then(Node::crs),
            rise: vertical.and_then(Node::unit).map(|metres| sign * metres),
        })
    }

    fn from_arc_info(text: &str) -> Self {
        let setting = |key| text.split_whitespace().skip_while(|&word| word != key).nth(1);
        let length = setting("UNITS").and_then(length_named).map(Units::Length);
        let zone = setting("ZONE").and_then(|zone| zone.parse::<i8>().ok());
        let crs = match (setting("PROJECTION"), zone) {
            (Some("GEOGRAPHIC"), _) if setting("UNITS") == Some("DS") => {
                Some(Crs::wgs_84().in_units(Units::Angle(1.0 / 3600.0)))
            }
            (Some("GEOGRAPHIC"), _) => Some(Crs::wgs_84()),
            (Some("UTM"), Some(zone)) => {
                let is_south = zone < 0 || setting("YSHIFT").is_some_and(|y| y.starts_with('1'));
                let south = if is_south { "+south" } else { "" };
                let datum = if setting("DATUM") == Some("NAD27") { "NAD27" } else { "WGS84" };
                let utm = format!("+proj=utm +zone={} {south} +datum={datum}", zone.unsigned_abs());
                Some(Crs::from_proj(&utm).in_units(length.unwrap_or(Units::METRES)))
            }
            _ => length.map(Crs::local),
        };
        Self { crs, rise: setting("ZUNITS").and_then(length_named) }
    }
}

/// `KEY[values, children]`. Quoted values keep their quotes.
struct Node {
    key: String,
    /// Never empty.
    values: Vec<String>,
    children: Vec<Node>,
    text: String,
}

struct Tree;

impl<'a> Processor<'a> for Tree {
    type Err = io::Error;
    type Output = Node;

    fn process<I>(&self, key: &'a str, _depth: usize, attributes: I) -> io::Result<Node>
    where
        I: Iterator<Item = Attribute<'a, Node>>,
    {
        let (key, mut values, mut children) = (key.to_ascii_uppercase(), Vec::new(), Vec::new());
        for attribute in attributes {
            match attribute {
                Attribute::Quoted(text) => values.push(format!("\"{text}\"")),
                Attribute::Number(text) | Attribute::Label(text) => values.push(text.to_owned()),
                Attribute::Keyword(_, child) => children.push(child),
            }
        }
        let parts = values.iter().chain(children.iter().map(|child| &child.text));
        let text = format!("{key}[{}]", parts.cloned().collect::<Vec<_>>().join(","));
        values.resize(values.len().max(1), String::new());
        Ok(Node { key, values, children, text })
    }
}

impl Node {
    /// The outermost with one of these keys.
    fn find(&self, keys: &[&str]) -> Option<&Self> {
        self.child(keys).or_else(|| self.children.iter().find_map(|child| child.find(keys)))
    }

    fn child(&self, keys: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keys.contains(&child.key.as_str()))
    }

    fn name(&self) -> &str {
        self.values[0].trim_matches('"')
    }

    /// What follows the name.
    fn number(&self) -> Option<f64> {
        self.values.get(1)?.trim_matches('"').parse().ok()
    }

    /// A system's own unit, in metres or radians. The second version may give it for each axis.
    fn unit(&self) -> Option<f64> {
        let keys = ["UNIT", "LENGTHUNIT", "ANGLEUNIT"];
        self.child(&keys).or_else(|| self.child(&["AXIS"])?.child(&keys))?.number()
    }

    /// In PROJ's words.
    fn shift(&self) -> Option<String> {
        let name = self.find(&["DATUM"])?.name();
        let datum =
            Crs::from_epsg(SHIFTED_DATUMS.iter().find(|(known, _)| *known == name)?.1)?.datum();
        let is_shift = |word: &&str| word.starts_with("+towgs84") || word.starts_with("+datum");
        datum.split(' ').find(is_shift).map(str::to_owned)
    }

    fn crs(&self) -> Option<Crs> {
        let is_geographic = GEOGRAPHIC.contains(&self.key.as_str());
        let units = match self.unit() {
            // A degree is written as a rounded number of radians.
            Some(radians) if is_geographic => Some(Units::Angle(radians.to_degrees()))
                .filter(|units| !units.matches(Units::DEGREES))
                .unwrap_or(Units::DEGREES),
            None if is_geographic => Units::DEGREES,
            metres => Units::Length(metres?),
        };
        let authority = self.child(&["AUTHORITY", "ID"]).filter(|id| id.name() == "EPSG");
        let by_code = authority.and_then(|id| Crs::from_epsg(id.number()? as u16));
        let by_definition = || {
            let shift = self.shift().unwrap_or_default();
            let defined = proj4wkt::wkt_to_projstring(&self.text).map(|text| {
                let words = text
                    .split(' ')
                    .filter(|word| shift.is_empty() || !word.starts_with("+towgs84"));
                Crs::from_proj(&Vec::from_iter(words.chain([&*shift])).join(" "))
            });
            let bare = if is_geographic { Crs::wgs_84() } else { Crs::local(units) };
            defined.unwrap_or(bare).named(self.name())
        };
        let crs = by_code.or_else(|| Crs::web_mercator_if_named(self.name()));
        Some(crs.unwrap_or_else(by_definition).in_units(units))
    }
}

impl Crs {
    /// Older software has no way to define Web Mercator, and tells it by its name alone.
    pub(crate) fn web_mercator_if_named(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase().replace(['_', '-'], " ");
        let names =
            ["pseudo mercator", "web mercator", "mercator auxiliary sphere", "google mercator"];
        Self::from_epsg(3857).filter(|_| names.iter().any(|name| text.contains(name)))
    }
}
