//! Pictures that terrain tools cut into tiles, and name with `_x0_y0` and so on.

use std::path::Path;

use glam::{DVec2, IVec2, UVec2};

use super::tile::Tile;
use super::{MapError, MapFault};

use crate::geo::Georeference;
use crate::raster::Dataset;

/// The column and row in a name with the like of `_x1_y0`, `_y0_x1` or `_X01Y00` in it.
pub(super) fn place_of(path: &Path) -> Option<IVec2> {
    let name = path.file_stem()?.to_string_lossy().to_ascii_lowercase();
    let number = |letter: char| {
        name.rmatch_indices(letter).find_map(|(at, _)| {
            let rest = &name[at + 1..];
            let length = rest
                .bytes()
                .enumerate()
                .take_while(|&(at, it)| it.is_ascii_digit() || (at, it) == (0, b'-'));
            let is_own_word = !name[..at].ends_with(|before: char| before.is_ascii_alphabetic());
            rest[..length.count()].parse::<i16>().ok().filter(|_| is_own_word)
        })
    };
    Some(IVec2::new(number('x')?.into(), number('y')?.into()))
}

/// Where each tile lies, and what was found out. Tools differ in whether the rows count from the top,
/// and in whether neighbours share their edges, so the tiles' seams are asked.
pub(super) fn lay_out(tiles: &[Tile]) -> Result<(Vec<Georeference>, String), MapError> {
    let size = tiles[0].header.size;
    let mut places = Vec::new();
    for tile in tiles {
        let misfit = |other: &Tile, reason: &str| MapError::Misfit {
            tiles: [other.file.name.clone(), tile.file.name.clone()],
            reason: reason.into(),
        };
        let place =
            place_of(&tile.file.name).ok_or_else(|| MapFault::NotATile.in_file(&tile.file.name))?;
        if let Some(twin) = places.iter().position(|&other| other == place) {
            return Err(misfit(&tiles[twin], "their names give the same column and row"));
        } else if tile.header.size != size || tile.header.values != tiles[0].header.values {
            return Err(misfit(&tiles[0], "they differ in size or in bits a sample"));
        }
        places.push(place);
    }
    // The mean step over a few seams, from each tile to the next along an axis, and the other way.
    let steps = |axis: usize| {
        let next_to = |own: usize| {
            Some((own, places.iter().position(|&it| it == places[own] + IVec2::AXES[axis])?))
        };
        let (mut forward, mut backward) = (None, 0.0);
        for (own, next) in (0..tiles.len()).filter_map(next_to).take(2) {
            let [own, next] = [own, next].map(|number| edges(&tiles[number], size, axis));
            let ([own_start, own_end], [next_start, next_end]) = (own?, next?);
            let step = |a: &[f32], b: &[f32]| {
                a.iter().zip(b).map(|(a, b)| (a - b).abs().max(0.0)).sum::<f32>()
            };
            *forward.get_or_insert(0.0) += step(&own_end, &next_start);
            backward += step(&own_start, &next_end);
        }
        Ok::<_, MapError>(forward.map(|forward| (forward, backward)))
    };
    let (across, down) = (steps(0)?, steps(1)?);
    let is_from_bottom = down.is_some_and(|(forward, backward)| backward < forward / 2.0);
    let seams = [across.map(|it| it.0), down.map(|it| if is_from_bottom { it.1 } else { it.0 })];
    // Sizes that are made for sharing are odd: 505, 1009, 1025, 2017.
    let shares_edges = size.x % 2 == 1 && seams.into_iter().flatten().all(|step| step == 0.0);

    let pitch = (size - u32::from(shares_edges)).as_dvec2()
        * DVec2::new(1.0, if is_from_bottom { 1.0 } else { -1.0 });
    let placed = |place: &IVec2| {
        Georeference::placeless(size)
            .reframed(place.as_dvec2() * pitch * DVec2::new(1.0, -1.0), size)
    };
    let note = format!(
        "the tiles lie as their names say, with the lowest y at the {} and edges that are {}",
        if is_from_bottom { "bottom" } else { "top" },
        if shares_edges { "shared" } else { "not shared" }
    );
    Ok((places.iter().map(placed).collect(), note))
}

/// The first and the last column (axis 0) or row (axis 1).
fn edges(tile: &Tile, size: UVec2, axis: usize) -> Result<[Vec<f32>; 2], MapError> {
    let all: Vec<_> = (0..size[1 - axis]).collect();
    let edge = |line: u32| {
        if axis == 0 { tile.pick(0, &[line], &all) } else { tile.pick(0, &all, &[line]) }
    };
    Ok([edge(0)?, edge(size[axis] - 1)?])
}
