//! Gridded XYZ: a line of text for each sample, in any order, with any separator and any header.

use std::io::{BufRead, BufReader, Read};

use glam::{DVec2, UVec2};
use rustc_hash::FxHashSet;

use super::MapFault;
use super::raster::Raster;
use super::values::{Meaning, Values};
use crate::geo::Georeference;
use crate::heights::grid::Samples;
use crate::raster::input::{Input, decoded};
use crate::raster::location::Location;
use crate::raster::sample_count;
use crate::raster::sidecars::{Description, number};

const MOST_HEADER_LINES: usize = 100;
/// A table with more columns than this, and no names for them, is something else.
const MOST_COLUMNS: usize = 8;
/// Points that fill less of their lattice than this are scattered, and only rounded onto it.
const LEAST_FILLED: f64 = 0.02;
/// How far off its line of the lattice a point may be, in cells.
const TOLERANCE: f64 = 0.2;
const NAMES: [&[&str]; 3] = [
    &["x", "e", "east", "easting", "lon", "long", "lng", "longitude", "rechtswert", "ostwert"],
    &["y", "n", "north", "northing", "lat", "latitude", "hochwert", "nordwert"],
    &[
        "z",
        "h",
        "height",
        "elev",
        "elevation",
        "alt",
        "altitude",
        "hoehe",
        "höhe",
        "depth",
        "value",
        "code",
    ],
];

/// How a file's lines are cut up.
#[derive(Clone, Copy)]
struct Table {
    /// A space stands for any run of spaces and tabs.
    separator: u8,
    /// Those of x, y and z.
    columns: [usize; 3],
    is_depth: bool,
}

pub(super) fn starts_like_one(start: &[u8]) -> bool {
    let mut text = Vec::new();
    drop(decoded(start).read_to_end(&mut text));
    // ZMap, which GDAL reads, starts with one of those signs.
    let is_text = !text.iter().any(|&byte| byte < 9) && !matches!(text[..], [b'!' | b'@', ..]);
    is_text && text.split(is_line_end).filter(|line| Table::of(line, &[]).is_some()).count() >= 4
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Table {
    /// The table that a line is the first row of, if it is a row. `above` may name the columns.
    fn of(line: &[u8], above: &[u8]) -> Option<Self> {
        (*b";|\t ,").into_iter().find_map(|separator| {
            let mut table = Self { separator, columns: [0, 1, 2], is_depth: false };
            let names = table.fields(above.trim_ascii().strip_prefix(b"#").unwrap_or(above));
            let names: Vec<_> =
                names.map(|field| String::from_utf8_lossy(field).to_lowercase()).collect();
            let column = |known: &[&str]| {
                names.iter().position(|name| {
                    name.split(|it: char| !it.is_alphabetic()).any(|word| known.contains(&word))
                })
            };
            match NAMES.map(column) {
                [Some(x), Some(y), z] if x != y => {
                    table.columns = [x, y, z.unwrap_or(x.max(y) + 1)]
                }
                _ if table.fields(line).filter(|it| !it.is_empty()).count() > MOST_COLUMNS => {
                    return None;
                }
                _ => {}
            }
            table.is_depth =
                names.get(table.columns[2]).is_some_and(|name| name.starts_with("depth"));
            // Spaces after commas don't separate, and those commas aren't decimal ones.
            let is_split = table.fields(line).take(2).all(|field| !field.ends_with(b","));
            table.point(line).ok().filter(|_| is_split).map(|_| table)
        })
    }

    fn fields(self, line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let (separator, mut is_quoted) = (self.separator, false);
        let separates = move |&byte: &u8| {
            is_quoted ^= byte == b'"';
            !is_quoted && (byte == separator || separator == b' ' && byte == b'\t')
        };
        let fields = line.split(separates).filter(move |it| !(it.is_empty() && separator <= b' '));
        fields.map(|field| match field.trim_ascii() {
            [b'"', inner @ .., b'"'] => inner.trim_ascii(),
            bare => bare,
        })
    }

    /// Fails with the field that is wrong. A height may be left empty.
    fn point(self, line: &[u8]) -> Result<(DVec2, f32), &[u8]> {
        let mut fields = [None; 3];
        for (column, field) in self.fields(line).enumerate() {
            if let Some(axis) = self.columns.iter().position(|&wanted| wanted == column) {
                fields[axis] = Some(field);
            }
        }
        let [Some(x), Some(y), Some(z)] = fields else { return Err(line) };
        let [x, y] = [x, y].map(|field| number(field).filter(|it| it.is_finite()).ok_or(field));
        let z = if z.is_empty() { f64::NAN } else { number(z).ok_or(z)? };
        Ok((DVec2::new(x?, y?), if self.is_depth { -z } else { z } as f32))
    }
}

pub(super) fn read(file: &Location, input: Input) -> Result<Raster, MapFault> {
    let (places, heights) = read_points(input)?;
    let [across, down] =
        [0, 1].map(|axis| Lattice::through(places.iter().map(|place| place[axis])));
    let scattered =
        || MapFault::NotAMap("a cloud of points, and not a grid; make one with `gdal_grid`");
    let (across, down) = across.zip(down).ok_or_else(scattered)?;
    let size = UVec2::new(across.count, down.count);
    if (places.len() as f64) < LEAST_FILLED * size.as_dvec2().element_product() {
        return Err(scattered());
    }
    let mut samples = vec![f32::NAN; sample_count(size)?];
    for (place, height) in places.iter().zip(heights).filter(|(_, height)| !height.is_nan()) {
        let row = size.y as usize - 1 - down.line_of(place.y);
        let earlier = std::mem::replace(
            &mut samples[row * size.x as usize + across.line_of(place.x)],
            height,
        );
        if !earlier.is_nan() && earlier != height {
            return Err(MapFault::BadGrid(format!(
                "there are two heights at {} {}",
                place.x, place.y
            )));
        }
    }
    let first = DVec2::new(across.first, down.first + down.step * f64::from(size.y - 1));
    let to_coordinates = Some(Georeference::upright(first, DVec2::new(across.step, -down.step)));
    let mut raster = Raster::new(size, Samples::Floats(samples), Values::new(Meaning::METRES));
    raster
        .header
        .describe(&Description { to_coordinates, ..Default::default() }.with_sidecars(file)?, true);
    Ok(raster)
}

fn read_points(input: Input) -> Result<(Vec<DVec2>, Vec<f32>), MapFault> {
    let (mut text, mut start) = (decoded(input), Vec::new());
    text.by_ref().take(1 << 12).read_to_end(&mut start)?;
    let line_end = if start.contains(&b'\r') && !start.contains(&b'\n') { b'\r' } else { b'\n' };
    let mut reader = BufReader::with_capacity(1 << 16, start.as_slice().chain(text));
    let (mut places, mut heights, mut line, mut above) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut table = None;
    for line_number in 1.. {
        line.clear();
        if reader.read_until(line_end, &mut line)? == 0 {
            break;
        }
        let row = line.trim_ascii();
        if table.is_none() {
            table = Table::of(row, &above);
            // A first row with a mistake in it is no header.
            if table.is_some_and(|table| {
                table.fields(&above).filter_map(number).filter(|it| it.is_finite()).count() >= 2
            }) {
                return Err(wrong_line(line_number - 1, &above));
            }
        }
        let is_blank = || !row.iter().any(u8::is_ascii_alphanumeric);
        match table.map(|table| table.point(row)) {
            Some(Ok((place, height))) => {
                places.push(place);
                heights.push(height);
            }
            _ if is_blank() => {}
            // A header is repeated where files were joined end to end.
            Some(Err(_)) if row.starts_with(b"#") || row == above => {}
            Some(Err(field)) => return Err(wrong_line(line_number, field)),
            None if line_number > MOST_HEADER_LINES => break,
            None => above = row.to_vec(),
        }
    }
    match table {
        Some(_) => Ok((places, heights)),
        None => {
            Err(MapFault::BadGrid("none of its first lines is three numbers, x, y and z".into()))
        }
    }
}

fn wrong_line(number: usize, text: &[u8]) -> MapFault {
    let text = String::from_utf8_lossy(text);
    MapFault::BadGrid(format!("line {number} needs x, y and z, and has {text:.60?}"))
}

/// Evenly spaced lines along one axis.
struct Lattice {
    first: f64,
    step: f64,
    count: u32,
}

impl Lattice {
    /// The one that these lie on, give or take their rounding. Some of its lines may have none.
    fn through(values: impl Iterator<Item = f64>) -> Option<Self> {
        let distinct: FxHashSet<u64> =
            values.map(|value| (value + 0.0).to_bits().swap_bytes()).collect();
        let mut lines: Vec<_> =
            distinct.into_iter().map(|bits| f64::from_bits(bits.swap_bytes())).collect();
        lines.sort_by(f64::total_cmp);
        let mut gaps: Vec<_> = lines.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        // The same line may be written a hair differently in different rows.
        let hair = gaps.last().map_or(0.0, |widest| widest * 1e-6);
        gaps.retain(|&gap| gap > hair);
        let (first, span) = (*lines.first()?, lines.last()? - lines.first()?);
        let Some(usual) = gaps.get(gaps.len() / 4) else {
            return Some(Self { first, step: 1.0, count: 1 });
        };
        let steps: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
        let step = span / steps;
        let is_on_it = |line: &f64| {
            ((line - first) / step - ((line - first) / step).round()).abs() <= TOLERANCE
        };
        (steps < 1e9 && lines.iter().all(is_on_it)).then_some(Self {
            first,
            step,
            count: steps as u32 + 1,
        })
    }

    fn line_of(&self, value: f64) -> usize {
        (((value - self.first) / self.step + 0.5) as usize).min(self.count as usize - 1)
    }
}
