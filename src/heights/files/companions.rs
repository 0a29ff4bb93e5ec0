//! Downloads come with masks, counts and previews of the same ground. This leaves those out.

use std::collections::HashMap;
use std::path::Path;

use super::tile::Tile;
use super::values::Meaning;

/// Words in the names of ALOS, ASTER, ArcticDEM, Copernicus and NASADEM files, and of the usual products.
#[rustfmt::skip]
const HEIGHTS: &[&str] = &[
    "dem", "dsm", "dtm", "dgm", "dom", "mnt", "mns", "elev", "elevation", "height", "heights",
    "heightmap", "hgt", "bathymetry",
];
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "msk", "mask", "masks", "datamask", "bitmask", "stk", "num", "count", "countmt", "mad",
    "mindate", "maxdate", "matchtag", "browse", "hillshade", "shade", "shaded", "hs", "slope",
    "aspect", "ortho", "edm", "flm", "hem", "wbm", "swb", "acm", "qa", "err", "error", "std",
    "stddev", "tid", "uncertainty", "density", "intensity", "preview", "normal", "normals", "flow",
    "color", "colour", "albedo",
];

/// 1 if a name says that it holds heights, -1 if it says something else, and else 0.
fn promise_of(name: &Path) -> i8 {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();

    // The last word that means anything is the layer's; those before it name the product.
    let mut words =
        stem.rsplit(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    let promise =
        |word| [(OTHERS, -1), (HEIGHTS, 1)].into_iter().find(|(list, _)| list.contains(&word));
    words.find_map(promise).map_or(0, |(_, promise)| promise)
}

/// Drops the files whose names say that they aren't heights, if another's says that it is.
pub(super) fn drop_by_name<T>(files: &mut Vec<T>, name: impl Fn(&T) -> &Path) -> Vec<String> {
    let has_heights = files.iter().any(|file| promise_of(name(file)) > 0);
    let others = files.extract_if(.., |file| has_heights && promise_of(name(file)) < 0);
    left_out(others.map(|file| shown(name(&file))).collect())
}

/// Of tiles that cover the very same ground, keeps those that are most like heights.
pub(super) fn drop_outranked(tiles: &mut Vec<Tile>) -> Vec<String> {
    let ground = |tile: &Tile| {
        let place = tile.header.georeference.as_ref()?;
        let corner = place.coordinates(place.middle()) / place.step();
        Some((tile.header.size, (corner * 4.0).round().as_i64vec2()))
    };
    let rank = |tile: &Tile| {
        let values = tile.header.values;
        let is_real = matches!(values.meaning, Meaning::Heights { .. });
        (
            promise_of(&tile.file.name).min(0),
            !values.is_coarse,
            promise_of(&tile.file.name),
            is_real,
            tile.header.has_sign,
        )
    };
    let mut best = HashMap::new();
    for tile in tiles.iter() {
        let known = best.entry(ground(tile)).or_insert(rank(tile));
        *known = rank(tile).max(*known);
    }
    let outranked =
        tiles.extract_if(.., |tile| ground(tile).is_some() && rank(tile) < best[&ground(tile)]);
    let mut notes = left_out(outranked.map(|tile| shown(&tile.file.name)).collect());

    let mut under = HashMap::new();
    let twins = tiles.iter().find_map(|tile| Some((under.insert(ground(tile)?, tile)?, tile)));
    notes.extend(twins.map(|(lower, upper)| {
        let [lower, upper] = [lower, upper].map(|tile| shown(&tile.file.name));
        format!(
            "{upper} lies over {lower}, which covers the same ground; name the files that you want"
        )
    }));
    notes
}

pub(super) fn shown(name: &Path) -> String {
    name.file_name().unwrap_or_default().display().to_string()
}

pub(super) fn left_out(names: Vec<String>) -> Vec<String> {
    let note = match &names[..] {
        [] => return Vec::new(),
        [only] => format!("{only} holds no heights, and is left out"),
        [first, rest @ ..] => {
            format!("{first} and {} more hold no heights, and are left out", rest.len())
        }
    };
    vec![note + "; open one alone to see it"]
}
