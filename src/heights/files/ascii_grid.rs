//! ESRI ASCII grids: a few `key value` pairs, and then the heights from the north-west.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use glam::{DVec2, UVec2};

use super::MapFault;
use super::georeference::{FOOT, Georeference, Units, height_unit, names_mercator};
use super::input::{Input, check_claim};
use super::raster::Raster;
use super::values::{Meaning, Values};
use crate::heights::grid::{Samples, sample_count, zeroed};

const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

pub(super) fn starts_like_one(start: &[u8]) -> bool {
    Words::new(decoded(start)).peek().is_ok_and(|word| word.and_then(key).is_some())
}

pub(super) fn locate(input: Input) -> Result<(UVec2, Option<Georeference>), MapFault> {
    let projection = Projection::beside(input.path);
    let header = Header::read(&mut Words::new(decoded(input)))?;
    let size = header.size()?;
    Ok((size, Some(header.georeference(size, projection.units)?)))
}

pub(super) fn read(input: Input) -> Result<Raster, MapFault> {
    let (length, projection) = (input.length, Projection::beside(input.path));
    let mut words = Words::new(decoded(input));
    let header = Header::read(&mut words)?;
    let size = header.size()?;
    let georeference = Some(header.georeference(size, projection.units)?);
    let count = sample_count(size)?;
    // Each height takes a digit and a space.
    check_claim(2 * count as u64, length, 1)?;

    let (mut heights, mut found) = (zeroed(count)?, 0);
    while let Some(word) = words.take()? {
        let height = number(word).ok_or_else(|| {
            let (row, column) = (found / size.x as usize, found % size.x as usize);
            not_a_number(word, &format!("the height in column {column} of row {row}"))
        })?;
        if let Some(sample) = heights.get_mut(found) {
            *sample = height as f32;
        }
        found += 1;
    }
    if found != count {
        return Err(MapFault::WrongCount { size, found });
    }
    let mut assumed = Vec::new();
    let scale = height_unit(projection.height_unit, projection.units, &mut assumed);
    let values = Values::new(Meaning::Heights { scale, offset: 0.0 });
    let no_data = header.get("nodata_value").or(header.get("nodata"));
    Ok(Raster {
        no_data,
        georeference,
        assumed,
        ..Raster::new(size, Samples::Floats(heights), values)
    })
}

fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn key(word: &[u8]) -> Option<&'static str> {
    KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
}

fn number(word: &[u8]) -> Option<f64> {
    // ArcGIS writes a decimal comma in the locales that use one.
    let with_point = || fast_float2::parse(String::from_utf8_lossy(word).replace(',', ".")).ok();
    fast_float2::parse(word).ok().or_else(with_point)
}

fn not_a_number(word: &[u8], what: &str) -> MapFault {
    let word = String::from_utf8_lossy(&word[..word.len().min(40)]);
    MapFault::BadGrid(format!("{what} is {word:?}, which is not a number"))
}

struct Header(Vec<(&'static str, f64)>);

impl Header {
    fn read(words: &mut Words<impl Read>) -> Result<Self, MapFault> {
        let mut header = Self(Vec::new());
        while let Some(key) = words.peek()?.and_then(key) {
            words.take()?;
            let word = words.take()?.ok_or(MapFault::CutOff)?;
            if header.get(key).is_some() {
                return Err(MapFault::BadGrid(format!("the header gives {key} twice")));
            }
            header.0.push((key, number(word).ok_or_else(|| not_a_number(word, key))?));
        }
        Ok(header)
    }

    fn get(&self, wanted: &str) -> Option<f64> {
        self.0.iter().find(|(key, _)| *key == wanted).map(|&(_, value)| value)
    }

    fn size(&self) -> Result<UVec2, MapFault> {
        let side = |key| {
            let side = self.get(key).filter(|&side| side == f64::from(side as u32));
            side.ok_or_else(|| {
                MapFault::BadGrid(format!("the header needs {key}, a whole number up to 2^30"))
            })
        };
        Ok(DVec2::new(side("ncols")?, side("nrows")?).as_uvec2())
    }

    fn georeference(&self, size: UVec2, units: Option<Units>) -> Result<Georeference, MapFault> {
        let cell = |key| {
            let cell = self
                .get(key)
                .or(self.get("cellsize"))
                .filter(|&cell| cell > 0.0 && cell.is_finite());
            cell.ok_or_else(|| MapFault::BadGrid("the header needs a cellsize above 0".into()))
        };
        let cell = DVec2::new(cell("dx")?, cell("dy")?);
        let lowest = |centre, corner, cell: f64| {
            self.get(centre).or(self.get(corner).map(|edge| edge + cell / 2.0))
        };
        let (west, south) =
            (lowest("xllcenter", "xllcorner", cell.x), lowest("yllcenter", "yllcorner", cell.y));
        let first = DVec2::new(
            west.unwrap_or(0.0),
            south.unwrap_or(0.0) + cell.y * (f64::from(size.y) - 1.0),
        );
        let georeference =
            Georeference::new_or_guessed(first, DVec2::new(cell.x, -cell.y), units, size);
        Ok(Georeference { is_placed: west.and(south).is_some(), ..georeference })
    }
}

/// What a `.prj` file says about units.
#[derive(Default)]
struct Projection {
    units: Option<Units>,
    height_unit: Option<f64>,
}

impl Projection {
    /// Without a readable file the units are guessed, and the guess is reported.
    fn beside(grid: &Path) -> Self {
        let path = ["prj", "PRJ"]
            .map(|extension| grid.with_extension(extension))
            .into_iter()
            .find(|path| path.is_file());
        let text = path.and_then(|path| {
            io::read_to_string(decoded(File::open(path).ok()?.take(1 << 16))).ok()
        });
        text.map_or_else(Self::default, |text| Self::parse(&text.to_ascii_uppercase()))
    }

    /// Takes well-known text, or ArcInfo's older `key value` lines.
    fn parse(text: &str) -> Self {
        let (horizontal, vertical) =
            text.split_once("VERT_CS[").or(text.split_once("VERTCS[")).unwrap_or((text, ""));
        // A system's own unit comes after those of its parts: UNIT["Foot",0.3048].
        let last_unit =
            |text: &str| text.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.trim().parse().ok();
        let setting = |key| text.split_whitespace().skip_while(|&word| word != key).nth(1);
        let length = |name| {
            [("METERS", 1.0), ("FEET", FOOT)]
                .into_iter()
                .find(|unit| unit.0 == name)
                .map(|unit| unit.1)
        };
        let units = if names_mercator(horizontal) {
            Some(Units::Mercator)
        } else if horizontal.contains("PROJCS[") {
            last_unit(horizontal).map(Units::Length)
        } else if horizontal.contains("GEOGCS[") || setting("PROJECTION") == Some("GEOGRAPHIC") {
            Some(Units::Degrees)
        } else {
            setting("UNITS").and_then(length).map(Units::Length)
        };
        Self { units, height_unit: last_unit(vertical).or(setting("ZUNITS").and_then(length)) }
    }
}

/// Splits a stream at spaces and control characters, without holding all of it.
struct Words<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The buffer is used up to here...
    start: usize,
    /// ...and holds only whole words up to here.
    end: usize,
}

impl<R: Read> Words<R> {
    const PIECE: u64 = 1 << 16;

    fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, end: 0 }
    }

    fn peek(&mut self) -> io::Result<Option<&[u8]>> {
        let length = self.advance()?;
        Ok((length > 0).then(|| &self.buffer[self.start..][..length]))
    }

    fn take(&mut self) -> io::Result<Option<&[u8]>> {
        let length = self.advance()?;
        self.start += length;
        Ok((length > 0).then(|| &self.buffer[self.start - length..self.start]))
    }

    /// Moves to the next word and gives its length, which is 0 at the end.
    fn advance(&mut self) -> io::Result<usize> {
        let is_space = |byte: &u8| *byte <= b' ';
        loop {
            self.start +=
                self.buffer[self.start..self.end].iter().take_while(|byte| is_space(byte)).count();
            if self.start < self.end {
                return Ok(self.buffer[self.start..self.end]
                    .iter()
                    .take_while(|byte| !is_space(byte))
                    .count());
            }
            self.buffer.drain(..self.end);
            let is_last = (self.reader.by_ref().take(Self::PIECE).read_to_end(&mut self.buffer)?
                as u64)
                < Self::PIECE;
            let last_space = self.buffer.iter().rposition(is_space).filter(|_| !is_last);
            (self.start, self.end) = (0, last_space.map_or(self.buffer.len(), |space| space + 1));
            if self.buffer.is_empty() {
                return Ok(0);
            }
        }
    }
}
