//! PMTiles, version 3: a pyramid in one file, with directories that lead from a tile's place on a
//! Hilbert curve to its bytes. The `pmtiles` crate reads it only through an async runtime.

use std::io::Read;

use super::{Pyramid, TileId, TileSource, on_world};
use crate::geo::LatLon;
use crate::raster::MapFault;
use crate::raster::input::check_claim;
use crate::raster::location::Location;
use crate::raster::memo::Memo;

const HEADER_BYTES: usize = 127;
const VECTOR_TILES: [u8; 2] = [1, 6];
/// No directory or tile is larger, packed or not.
const MOST_BYTES: u64 = 64 << 20;
const MOST_DEPTH: usize = 4;
const MOST_ZOOM: u32 = 30;

struct Archive {
    file: Location,
    root: Span,
    leaves_start: u64,
    tiles_start: u64,
    directory_packing: u8,
    tile_packing: u8,
    directories: Memo<Span, Vec<Entry>>,
}

/// An offset and a length.
type Span = (u64, u64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Entry {
    first_id: u64,
    /// How many tiles in a row have these bytes. With none, the bytes are a further directory.
    run: u64,
    span: Span,
}

pub(super) fn open(file: Location) -> Result<Pyramid, MapFault> {
    let header = file.start(HEADER_BYTES)?;
    if !header.starts_with(b"PMTiles\x03") {
        let remedy =
            "it isn't PMTiles of version 3; `pmtiles convert` makes one of an older version";
        return Err(MapFault::NeedsOption(remedy.into()));
    }
    check_claim(HEADER_BYTES as u64, header.len() as u64, 1)?;
    if VECTOR_TILES.contains(&header[99]) {
        return Err(MapFault::NotAMap("a pyramid of vector tiles, which holds no grid"));
    }
    let long = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
    let degrees = |at: usize| {
        f64::from(i32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]))) / 1e7
    };
    let corner =
        |east, north| on_world(LatLon { longitude: degrees(east), latitude: degrees(north) });
    let (zooms, mut corners) =
        (header[100].into()..=header[101].into(), [corner(102, 114), corner(110, 106)]);
    if zooms.is_empty() || *zooms.end() > MOST_ZOOM {
        return Err(MapFault::Damaged("its zoom levels make no sense".into()));
    }
    if corners[0].cmpge(corners[1]).any() {
        corners = [glam::DVec2::ZERO, glam::DVec2::ONE];
    }
    check_claim(long(56).saturating_add(long(64)), file.length, 1)?;
    let archive = Archive {
        root: (long(8), long(16)),
        leaves_start: long(40),
        tiles_start: long(56),
        directory_packing: header[97],
        tile_packing: header[98],
        directories: Memo::new(8 << 20, |entries| size_of_val(&entries[..])),
        file: file.clone(),
    };
    let metadata = match (long(24), long(32)) {
        (_, 0) => Vec::new(),
        span => archive.read(span, archive.directory_packing)?,
    };
    Ok(Pyramid {
        specimen: archive.find(|entries| entries.first())?.ok_or(MapFault::AllVoid)?,
        metadata: serde_json::from_slice(&metadata).unwrap_or_default(),
        is_remote: file.is_remote(),
        is_offline: file.is_offline(),
        name: file.name,
        stamp: file.stamp,
        source: Box::new(archive),
        zooms,
        corners,
    })
}

impl Archive {
    fn read(&self, (offset, length): Span, packing: u8) -> Result<Vec<u8>, MapFault> {
        check_claim(length, self.file.length.min(MOST_BYTES), 1)?;
        let (mut packed, mut bytes) = (vec![0; length as usize], Vec::new());
        check_claim(offset, self.file.length, 1)?;
        self.file.open()?.read_at(offset, &mut packed)?;
        match packing {
            0 | 1 => return Ok(packed),
            2 => flate2::read::GzDecoder::new(&packed[..]).take(MOST_BYTES).read_to_end(&mut bytes),
            4 => zstd::Decoder::new(&packed[..])?.take(MOST_BYTES).read_to_end(&mut bytes),
            _ => {
                let remedy = "only PMTiles that is packed by gzip or Zstandard can be read";
                return Err(MapFault::NeedsOption(remedy.into()));
            }
        }
        .map_err(MapFault::damaged)?;
        Ok(bytes)
    }

    /// Follows the entries that `choose` picks down to a tile.
    fn find(
        &self,
        choose: impl Fn(&[Entry]) -> Option<&Entry>,
    ) -> Result<Option<Vec<u8>>, MapFault> {
        let mut span = self.root;
        for _ in 0..MOST_DEPTH {
            let entries = self.directories.get(span, || {
                let entries = parse_directory(&self.read(span, self.directory_packing)?);
                entries.ok_or(MapFault::Damaged("a directory of its tiles is unreadable".into()))
            })?;
            let Some(&Entry { run, span: (offset, length), .. }) = choose(&entries) else {
                return Ok(None);
            };
            if run > 0 {
                let span = (self.tiles_start.saturating_add(offset), length);
                return self.read(span, self.tile_packing).map(Some);
            }
            span = (self.leaves_start.saturating_add(offset), length);
        }
        Err(MapFault::Damaged("its directories lead to no tile".into()))
    }
}

impl TileSource for Archive {
    fn get(&self, tile: TileId) -> Result<Option<Vec<u8>>, MapFault> {
        let id = number_of(tile);
        self.find(|entries| {
            let before = entries[..entries.partition_point(|entry| entry.first_id <= id)].last();
            before.filter(|entry| entry.run == 0 || id - entry.first_id < entry.run)
        })
    }
}

/// Tiles are counted a level at a time, each along a Hilbert curve.
fn number_of(TileId { zoom, index }: TileId) -> u64 {
    let along = if zoom == 0 { 0 } else { fast_hilbert::xy2h(index.x, index.y, zoom as u8) };
    ((1 << (2 * zoom)) - 1) / 3 + along
}

/// A count, and then four columns of that many numbers of seven bits to a byte.
fn parse_directory(bytes: &[u8]) -> Option<Vec<Entry>> {
    let mut numbers = bytes.split_inclusive(|byte| byte & 0x80 == 0).map(|digits| {
        digits.iter().rev().fold(0, |number: u64, digit| number << 7 | u64::from(digit & 0x7F))
    });
    let count = numbers.next().filter(|&count| count <= bytes.len() as u64 / 4)?;
    let mut entries = vec![Entry::default(); count as usize];
    let (mut id, mut end) = (0_u64, 0_u64);
    for entry in &mut entries {
        id = id.checked_add(numbers.next()?)?;
        entry.first_id = id;
    }
    for entry in &mut entries {
        entry.run = numbers.next()?;
    }
    for entry in &mut entries {
        entry.span.1 = numbers.next()?;
    }
    for entry in &mut entries {
        // Zero stands for where the one before ends.
        entry.span.0 = numbers.next()?.checked_sub(1).unwrap_or(end);
        end = entry.span.0.checked_add(entry.span.1)?;
    }
    Some(entries)
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    #[test]
    fn tiles_have_the_numbers_that_the_specification_gives() {
        for (zoom, x, y, number) in
            [(0, 0, 0, 0), (1, 0, 1, 2), (1, 1, 0, 4), (2, 0, 0, 5), (12, 3423, 1763, 19_078_479)]
        {
            assert_eq!(number_of(TileId { zoom, index: UVec2::new(x, y) }), number);
        }
    }
}
