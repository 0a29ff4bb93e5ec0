//! ESRI ASCII grids: a few `key value` pairs, and then the heights from the north-west.

use std::io::{self, Read};

use glam::{DVec2, UVec2};

use super::MapFault;
use super::header::Header;
use super::raster::Raster;
use super::values::{Meaning, Values};
use crate::geo::Georeference;
use crate::heights::grid::Samples;
use crate::raster::input::{Input, check_claim, decoded};
use crate::raster::location::Location;
use crate::raster::sidecars::{Description, number};
use crate::raster::{sample_count, zeroed};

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

pub(super) fn header(file: &Location) -> Result<Header, MapFault> {
    file.read(|bytes| Keys::read(&mut Words::new(decoded(bytes)))?.header(file))
}

pub(super) fn read(file: &Location, input: Input) -> Result<Raster, MapFault> {
    let (length, mut words) = (input.length, Words::new(decoded(input)));
    let header = Keys::read(&mut words)?.header(file)?;
    let (size, count) = (header.size, sample_count(header.size)?);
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
    Ok(Raster { header, samples: Samples::Floats(heights) })
}

fn key(word: &[u8]) -> Option<&'static str> {
    KEYS.into_iter().find(|key| word.eq_ignore_ascii_case(key.as_bytes()))
}

fn not_a_number(word: &[u8], what: &str) -> MapFault {
    let word = String::from_utf8_lossy(&word[..word.len().min(40)]);
    MapFault::BadGrid(format!("{what} is {word:?}, which is not a number"))
}

struct Keys(Vec<(&'static str, f64)>);

impl Keys {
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

    fn header(&self, file: &Location) -> Result<Header, MapFault> {
        let size = self.size()?;
        sample_count(size)?;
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
        let description = Description {
            to_coordinates: Some(Georeference::upright(first, cell.with_y(-cell.y))),
            no_data: self.get("nodata_value").or(self.get("nodata")),
            ..Description::default()
        };
        let mut header = Header::new(size, Values::new(Meaning::METRES));
        header.describe(&description.with_sidecars(file)?, true);
        header.georeference.iter_mut().for_each(|it| it.is_placed = west.and(south).is_some());
        Ok(header)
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
