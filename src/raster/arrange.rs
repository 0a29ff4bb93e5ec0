//! Lays georeferenced datasets out on one grid: that of the finest, north up.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::mosaic::{Fit, Mosaic, Part};
use super::{Dataset, MAX_SIDE, MapError, MapFault};
use crate::geo::Georeference;

/// How far, in cells, a tile's samples may lie from the grid and be taken as on it. Headers round
/// their numbers.
const TOLERANCE: f64 = 0.1;

pub struct Placed<P> {
    pub name: PathBuf,
    pub data: Arc<dyn Dataset<P>>,
    pub georeference: Georeference,
}

/// How one tile lies on the finest one's lattice.
struct Lie {
    /// From its columns and rows to the lattice's, if it is parallel to that.
    to_lattice: Option<DAffine2>,
    is_same_system: bool,
    is_resampled: bool,
    /// Its corners, and the lattice's cells in one of its own.
    low: DVec2,
    high: DVec2,
    cell: DVec2,
}

/// The mosaic, and what had to be done to make it. There must be a tile.
pub fn arrange<P>(mut tiles: Vec<Placed<P>>) -> Result<(Mosaic<P>, Option<String>), MapError> {
    keep_together_round_the_globe(&mut tiles);
    let finest = &tiles[finest(&tiles)];
    let (lattice, name) = (finest.georeference.north_up(), finest.name.clone());
    let lies = tiles.iter().map(|tile| {
        lie_on(&lattice, &tile.georeference)
            .map_err(|reason| MapError::Misfit { tiles: [name.clone(), tile.name.clone()], reason })
    });
    let lies: Vec<_> = lies.collect::<Result<_, _>>()?;

    let low = lies.iter().map(|lie| (lie.low - 1e-3).ceil()).fold(DVec2::INFINITY, DVec2::min);
    let high = lies.iter().map(|lie| (lie.high + 1e-3).floor()).fold(DVec2::MIN, DVec2::max);
    let size = high - low + 1.0;
    if !size.cmple(DVec2::splat(MAX_SIDE.into())).all() {
        return Err(MapFault::TooLarge(size.as_u64vec2()).into());
    } else if size.min_element() < 2.0 {
        return Err(MapFault::TooSmall(size.as_uvec2()).into());
    }
    let resampled = lies.iter().filter(|lie| lie.is_resampled).count();
    let note = (resampled > 0).then(|| {
        let name = name.file_name().unwrap_or_default().display();
        format!(
            "{resampled} of the tiles are resampled to the grid of {name}, than which none is finer"
        )
    });

    let mut laid: Vec<_> = tiles.into_iter().zip(lies).collect();
    laid.sort_by_key(|(_, lie)| Reverse(coarseness(lie.cell)));
    let part = |(tile, lie): (Placed<P>, Lie)| {
        let rim = if tile.georeference.is_of_points { lie.cell / 2.0 - 1e-2 } else { DVec2::ZERO };
        let on_grid = |cell: DVec2| (cell - low).clamp(DVec2::ZERO, size - 1.0).as_uvec2();
        let (scale, fit) = match lie.to_lattice {
            Some(DAffine2 { matrix2, translation }) => {
                let scale = DVec2::new(matrix2.x_axis.x, matrix2.y_axis.y).recip();
                (scale, Fit::Parallel { offset: (low - translation) * scale })
            }
            None => {
                let (own, is_same_system) = (Box::new(tile.georeference), lie.is_same_system);
                (lie.cell.recip(), Fit::Warped { own, is_same_system })
            }
        };
        let (first, last) = ((lie.low - rim - 1e-3).ceil(), (lie.high + rim + 1e-3).floor());
        Part { data: tile.data, first: on_grid(first), last: on_grid(last.max(first)), scale, fit }
    };
    let grid = lattice.reframed(low, size.as_uvec2());
    Ok((Mosaic { grid, parts: laid.into_iter().map(part).collect() }, note))
}

/// Cells whose areas are within about a tenth are equally fine.
fn coarseness(cell: DVec2) -> i32 {
    (cell.element_product().log2() * 4.0).round() as i32
}

fn finest<P>(tiles: &[Placed<P>]) -> usize {
    let first = &tiles[0].georeference;
    let is_one_unit = tiles.iter().all(|tile| tile.georeference.crs.units.matches(first.crs.units));
    // In degrees, equal steps are equally fine at any latitude.
    let cell =
        |it: &Georeference| if is_one_unit { it.step() } else { it.cell_size_at(it.middle()) };
    let rank = |number: &usize| {
        let own = &tiles[*number].georeference;
        (coarseness(cell(own) / cell(first)), own.is_turned(), !own.crs.is_known())
    };
    (0..tiles.len()).min_by_key(rank).unwrap_or(0)
}

/// Moves tiles by whole turns of longitude, so that the map's edges are at the widest gap between them.
fn keep_together_round_the_globe<P>(tiles: &mut [Placed<P>]) {
    let turns = |it: &Georeference| Some(it.coordinates(it.middle()).x / it.crs.units.turn()?);
    let mut all: Vec<f64> = tiles.iter().filter_map(|tile| turns(&tile.georeference)).collect();
    let Some(&west) = all.iter().min_by(|a, b| a.total_cmp(b)) else { return };
    all.iter_mut().for_each(|turn| *turn = (*turn - west).fract());
    all.sort_by(f64::total_cmp);
    let gaps = all.windows(2).map(|pair| (pair[1] - pair[0], pair[0].midpoint(pair[1])));
    let outer_gap = 1.0 - all[all.len() - 1];
    let wider = gaps.filter(|gap| gap.0 > outer_gap + 1e-6).max_by(|a, b| a.0.total_cmp(&b.0));
    let cut = west + wider.map_or(-outer_gap / 2.0, |(_, middle)| middle);
    for own in tiles.iter_mut().map(|tile| &mut tile.georeference) {
        if let Some((place, turn)) = turns(own).zip(own.crs.units.turn()) {
            own.to_coordinates.translation.x -= (place - cut).floor() * turn;
        }
    }
}

fn lie_on(lattice: &Georeference, tile: &Georeference) -> Result<Lie, String> {
    let is_same_system = lattice.crs.agrees_with(&tile.crs, tile.coordinates(tile.middle()));
    if !(is_same_system || lattice.crs.is_known() && tile.crs.is_known()) {
        return Err("their coordinates are in different units, and one names no system".into());
    } else if !lattice.crs.radii().abs_diff_eq(tile.crs.radii(), 0.01 * lattice.crs.radii().x) {
        return Err("they are on different planets or moons".into());
    }
    let mut to_lattice = lattice.to_coordinates.inverse() * tile.to_coordinates;
    let (size, [across, down, first]) =
        (tile.size.as_dvec2(), to_lattice.to_cols_array_2d().map(DVec2::from));
    let is_slight = |cells: DVec2| cells.abs().cmple(DVec2::splat(TOLERANCE)).all();
    let is_parallel = is_same_system && is_slight(DVec2::new(across.y, down.x) * size);
    let step = DVec2::new(across.x, down.y);
    let is_on_lattice =
        is_parallel && is_slight((step.abs() - 1.0) * size) && is_slight(first - first.round());
    if is_on_lattice {
        to_lattice = Georeference::upright(first.round(), step.signum());
    }
    let cell_of = |cell: DVec2| match is_same_system {
        true => Some(to_lattice.transform_point2(cell)),
        false => lattice.cell_of(tile.place_of(cell)?),
    };
    let outline = tile.outline().filter_map(cell_of);
    let (low, high) =
        outline.fold((DVec2::MAX, DVec2::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let side = |way| Some(cell_of(tile.middle() + way)?.distance(cell_of(tile.middle())?));
    let cell = side(DVec2::X).zip(side(DVec2::Y)).map(DVec2::from);
    let cell =
        cell.filter(|cell| cell.is_finite() && cell.min_element() > 0.0 && low.cmple(high).all());
    let cell = cell.ok_or("one lies where the other's coordinate system doesn't reach")?;
    let to_lattice = is_parallel.then_some(to_lattice);
    Ok(Lie { to_lattice, is_same_system, is_resampled: !is_on_lattice, low, high, cell })
}
