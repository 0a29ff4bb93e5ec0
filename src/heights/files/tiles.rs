//! Joins georeferenced tiles into one map.

use std::path::PathBuf;

use glam::{DVec2, UVec2};

use super::georeference::Georeference;
use super::raster::Raster;
use super::values::{Meaning, Values};
use super::{MapError, MapFault, MapOptions, format};
use crate::heights::grid::{MAX_SAMPLES, Sample, Samples, sample_count, with_samples, zeroed};

/// How far, in cells, a tile's samples may lie from the common grid. Headers round their numbers.
const TOLERANCE: f64 = 0.1;

/// A tile's place in the map, in samples.
struct Slot {
    corner: UVec2,
    size: UVec2,
}

/// Only the headers are read until the map is known to fit, and then one tile at a time.
pub(super) fn join(
    files: &[PathBuf],
    options: &MapOptions,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<Raster, MapError> {
    let (size, georeference, slots) = lay_out(files, options)?;
    let mut tiles = files.iter().zip(&slots).enumerate().map(|(number, (path, slot))| {
        let progress = |share| progress((number as f32 + share) / files.len() as f32);
        match format::read(path, options, &progress) {
            Ok(tile) if tile.size == slot.size => Ok((tile, slot)),
            Ok(_) => Err(MapFault::Damaged("it changed while it was read".into()).in_file(path)),
            Err(fault) => Err(fault.in_file(path)),
        }
    });
    let first = tiles.next().ok_or(MapFault::NoTiles)??;
    let mut map = Raster { georeference: Some(georeference), ..all_void(size, &first.0)? };
    for tile in std::iter::once(Ok(first)).chain(tiles) {
        let (tile, slot) = tile?;
        paste(&mut map, tile, slot.corner);
    }
    Ok(map)
}

/// The whole map's size and place, and each tile's slot.
fn lay_out(
    files: &[PathBuf],
    options: &MapOptions,
) -> Result<(UVec2, Georeference, Vec<Slot>), MapError> {
    let tiles =
        files.iter().map(|path| format::locate(path, options).map_err(|fault| fault.in_file(path)));
    let tiles: Vec<_> = tiles.collect::<Result<_, _>>()?;
    let grid = &tiles[0].1;
    let mut corners = Vec::new();
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for ((size, tile), path) in tiles.iter().zip(files) {
        let corner = corner_on(grid, tile, *size).map_err(|reason| MapError::Misfit {
            tiles: [files[0].clone(), path.clone()],
            reason,
        })?;
        (low, high) = (low.min(corner), high.max(corner + size.as_dvec2()));
        corners.push(corner);
    }
    if (high - low).element_product() > MAX_SAMPLES as f64 {
        return Err(MapFault::TooLarge((high - low).as_u64vec2()).into());
    }
    let slots = corners
        .iter()
        .zip(&tiles)
        .map(|(corner, &(size, _))| Slot { corner: (corner - low).as_uvec2(), size });
    let georeference = Georeference { first: grid.first + low * grid.step, ..grid.clone() };
    Ok(((high - low).as_uvec2(), georeference, slots.collect()))
}

/// The column and row of `grid` at which `tile` starts, or why it doesn't lie on that grid.
fn corner_on(grid: &Georeference, tile: &Georeference, size: UVec2) -> Result<DVec2, String> {
    if let (Some(first), Some(second)) = (grid.system, tile.system)
        && first != second
    {
        return Err(format!("their coordinate systems are EPSG:{first} and EPSG:{second}"));
    }
    if !grid.units.matches(tile.units) {
        return Err("their coordinates are in different units".into());
    }
    let is_slight = |cells: DVec2| cells.abs().cmple(DVec2::splat(TOLERANCE)).all();
    if !is_slight((tile.step / grid.step - 1.0) * size.as_dvec2()) {
        let (first, second) = (grid.step.abs(), tile.step.abs());
        return Err(format!(
            "their cells measure {} x {} and {} x {}",
            first.x, first.y, second.x, second.y
        ));
    }
    let corner = (tile.first - grid.first) / grid.step;
    if !is_slight(corner - corner.round()) {
        return Err("the samples of one lie between those of the other".into());
    }
    Ok(corner.round())
}

/// A map without data, stored like `tile` if that can mark a void.
fn all_void(size: UVec2, tile: &Raster) -> Result<Raster, MapFault> {
    let count = sample_count(size)?;
    if let (Samples::Integers(_), Some(void)) = (&tile.samples, tile.integer_void()) {
        let mut values = zeroed(count)?;
        values.fill(void);
        return Ok(Raster {
            no_data: tile.no_data,
            ..Raster::new(size, Samples::Integers(values), tile.values)
        });
    }
    let mut values = zeroed(count)?;
    values.fill(f32::NAN);
    let meaning = Values { is_coarse: tile.values.is_coarse, ..Values::new(Meaning::METRES) };
    Ok(Raster::new(size, Samples::Floats(values), meaning))
}

/// Where tiles overlap, the later one's data wins, but never its voids.
fn paste(map: &mut Raster, tile: Raster, corner: UVec2) {
    let is_stored_alike = map.values == tile.values && map.integer_void() == tile.integer_void();
    if let Samples::Integers(values) = &map.samples
        && !(is_stored_alike && matches!(tile.samples, Samples::Integers(_)))
    {
        let (is_void, metres) = (map.void_test(), map.values.stated_metres());
        let floats = values
            .iter()
            .map(|&value| if is_void(value.into()) { f32::NAN } else { metres(value.into()) });
        map.samples = Samples::Floats(floats.collect());
        (map.values, map.no_data) = (Values::new(Meaning::METRES), None);
    }

    let (is_void, metres) = (tile.void_test(), tile.values.stated_metres());
    let slot = Slot { corner, size: tile.size };
    with_samples!(&tile.samples, |from| match &mut map.samples {
        Samples::Integers(to) => slot.copy(from, to, map.size.x, is_void, |stored| stored as u16),
        Samples::Floats(to) => slot.copy(from, to, map.size.x, is_void, metres),
    });
    for assumption in tile.assumed {
        if !map.assumed.contains(&assumption) {
            map.assumed.push(assumption);
        }
    }
}

impl Slot {
    fn copy<T>(
        &self,
        from: &[impl Sample],
        to: &mut [T],
        map_width: u32,
        is_void: impl Fn(f32) -> bool,
        convert: impl Fn(f32) -> T,
    ) {
        let rows = to.chunks_mut(map_width as usize).skip(self.corner.y as usize);
        for (to, from) in rows.zip(from.chunks(self.size.x as usize)) {
            for (to, &from) in to[self.corner.x as usize..].iter_mut().zip(from) {
                if !is_void(from.into()) {
                    *to = convert(from.into());
                }
            }
        }
    }
}
