//! Tiles named by a template with `{z}`, `{x}` and `{y}`. Nothing lists them, so they are searched for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use glam::{DVec2, UVec2};

use super::served::Server;
use super::{Pyramid, TileId, TileSource, on_world};
use crate::geo::LatLon;
use crate::raster::http::CONNECTIONS;
use crate::raster::store::{Key, Store};
use crate::raster::threads::{lock, try_map};
use crate::raster::{MapFault, is_url, squares, without_secrets};

/// Some servers make up a tile at any level.
const FINEST_SOUGHT: u32 = 20;
/// All of a level's tiles are followed down while it has no more than this. They give the map's bounds.
const MOST_FOLLOWED: usize = 8;
/// A pyramid with no top is searched this far round the place where it was found.
const MOST_NEIGHBOURS: usize = 64;

struct Template {
    text: String,
    server: Option<Server>,
}

/// Tiles that exist, with their files.
type Found = Vec<(TileId, Vec<u8>)>;

pub(super) fn open(
    text: &str,
    max_zoom: Option<u32>,
    near: Option<LatLon>,
    store: &Arc<Store>,
) -> Result<Pyramid, MapFault> {
    let server = is_url(Path::new(text)).then(|| Server::new(text, store));
    let template = Template { text: text.to_owned(), server };
    let finest_sought = max_zoom.unwrap_or(FINEST_SOUGHT).min(30);
    let at_place = |zoom: u32| {
        let index = (on_world(near?) * f64::from(zoom).exp2()).as_uvec2();
        Some(TileId { zoom, index: index.min(UVec2::splat((1 << zoom) - 1)) })
    };
    let mut level = template.try_all([TileId { zoom: 0, index: UVec2::ZERO }])?;
    let over_place = template.try_all((1..=finest_sought).filter_map(at_place))?;
    if level.is_empty() {
        level = template.coarsest_level(over_place.first().map(|(tile, _)| *tile))?;
    }
    let (coarsest, stamp) = (level[0].0.zoom, Key::of((text, &level)));

    let (mut corners, mut is_whole_level) = (corners_of(&level), true);
    while level[0].0.zoom < finest_sought {
        is_whole_level &= level.len() <= MOST_FOLLOWED;
        if !is_whole_level {
            // The longest file has the most relief, so it is on land, where sources are finest.
            level.sort_by_key(|(_, file)| std::cmp::Reverse(file.len()));
            level.truncate(1);
        }
        let finer = template.try_all(level.iter().flat_map(|&(TileId { zoom, index }, _)| {
            squares(2 * index, 2 * index + 1).map(move |index| TileId { zoom: zoom + 1, index })
        }))?;
        if finer.is_empty() {
            break;
        }
        level = finer;
        corners = if is_whole_level { corners_of(&level) } else { corners };
    }
    let deepest = over_place.into_iter().chain(level).max_by_key(|(tile, _)| tile.zoom);
    let (deepest, specimen) = deepest.ok_or(MapFault::NoTiles)?;
    Ok(Pyramid {
        name: without_secrets(Path::new(text)),
        is_remote: template.server.is_some(),
        is_offline: template.server.as_ref().is_some_and(Server::is_offline),
        metadata: serde_json::Value::Null,
        source: Box::new(template),
        zooms: coarsest..=max_zoom.unwrap_or(deepest.zoom).clamp(coarsest, 30),
        stamp,
        specimen,
        corners,
    })
}

fn corners_of(level: &Found) -> [DVec2; 2] {
    let indices = level.iter().map(|(tile, _)| tile.index);
    let (first, last) =
        (indices.clone().fold(UVec2::MAX, UVec2::min), indices.fold(UVec2::ZERO, UVec2::max));
    [first, last + 1].map(|index| index.as_dvec2() / f64::from(level[0].0.zoom).exp2())
}

/// `{-y}` counts from the south.
fn filled(text: &str, TileId { zoom, index }: TileId) -> String {
    let from_south = (1_i64 << zoom) - 1 - i64::from(index.y);
    (text.replace("{z}", &zoom.to_string()).replace("{x}", &index.x.to_string()))
        .replace("{y}", &index.y.to_string())
        .replace("{-y}", &from_south.to_string())
}

impl Template {
    fn try_all(&self, tiles: impl IntoIterator<Item = TileId>) -> Result<Found, MapFault> {
        let tiles: Vec<_> = tiles.into_iter().collect();
        let files = try_map(&tiles, CONNECTIONS, |&tile| self.get(tile))?;
        Ok(tiles.into_iter().zip(files).filter_map(|(tile, file)| Some((tile, file?))).collect())
    }

    /// Of a pyramid that has no level 0. `seed` is a tile that is known to be on it.
    fn coarsest_level(&self, seed: Option<TileId>) -> Result<Found, MapFault> {
        let Some(server) = &self.server else {
            let mut levels = (1..=FINEST_SOUGHT).map(|zoom| self.try_all(self.listed(zoom)));
            let level = levels.find(|level| !level.as_ref().is_ok_and(Vec::is_empty));
            let absent = io::Error::new(io::ErrorKind::NotFound, "no file has such a name");
            return level.unwrap_or(Err(absent.into()));
        };
        let Some(seed) = seed else {
            let answer = lock(&server.last_refusal);
            let remedy = "check the URL, or give a place that it covers with --at";
            return Err(MapFault::Network(format!("for tile 0/0/0, {answer}; {remedy}")));
        };
        let (mut level, mut tried, mut next) = (Found::new(), HashSet::new(), vec![seed]);
        while !next.is_empty() && level.len() < MOST_NEIGHBOURS {
            let found = self.try_all(next.into_iter().filter(|&tile| tried.insert(tile)))?;
            let round = |&(TileId { zoom, index }, _): &(TileId, _)| {
                let last = (index + 1).min(UVec2::splat((1 << zoom) - 1));
                squares(index.saturating_sub(UVec2::ONE), last)
                    .map(move |index| TileId { zoom, index })
            };
            next = found.iter().flat_map(round).collect();
            level.extend(found);
        }
        if level.is_empty() { Err(MapFault::Changed) } else { Ok(level) }
    }

    /// The outermost of a level's tiles on disk, which between them have its bounds.
    fn listed(&self, zoom: u32) -> Vec<TileId> {
        let pattern = self.text.replace("{z}", &zoom.to_string());
        let mut paths = vec![PathBuf::new()];
        for part in Path::new(&pattern) {
            let inside = |folder: &PathBuf| {
                let entries =
                    fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
                entries.map(|entry| folder.join(entry.file_name())).collect::<Vec<_>>()
            };
            paths = match part.to_string_lossy().contains('{') {
                true => paths.iter().flat_map(inside).collect(),
                false => paths.iter().map(|folder| folder.join(part)).collect(),
            };
        }
        // Any two of the numbers in a name may be the column and the row.
        let tile_of = |path: &PathBuf| {
            let text = path.to_str()?;
            let numbers =
                text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
            let numbers: Vec<u32> = numbers.filter(|&number| number < 1 << zoom).collect();
            let rows = numbers.iter().flat_map(|&row| [row, (1 << zoom) - 1 - row]);
            let mut tiles = rows.flat_map(|y| numbers.iter().map(move |&x| UVec2::new(x, y)));
            tiles.find(|&index| Path::new(&filled(&pattern, TileId { zoom, index })) == path)
        };
        let mut all: Vec<_> = paths.iter().filter_map(tile_of).collect();
        all.sort_by_key(|index| index.to_array());
        if all.len() > MOST_NEIGHBOURS {
            let (north, south) =
                (all.iter().min_by_key(|it| it.y), all.iter().max_by_key(|it| it.y));
            let spread = all.iter().step_by(all.len() / MOST_NEIGHBOURS);
            all = spread.chain(all.last()).chain(north).chain(south).copied().collect();
        }
        all.into_iter().map(|index| TileId { zoom, index }).collect()
    }
}

impl TileSource for Template {
    fn get(&self, tile: TileId) -> Result<Option<Vec<u8>>, MapFault> {
        let name = filled(&self.text, tile);
        let file =
            match self.server.as_ref().map_or_else(|| Ok(fs::read(&name)?), |it| it.get(&name)) {
                Err(MapFault::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
                    // A missing tile is usual, but the whole folder has gone with its disk.
                    let fixed = Path::new(&self.text)
                        .ancestors()
                        .find(|it| !it.to_string_lossy().contains('{'));
                    fs::metadata(Path::new(".").join(fixed.unwrap_or(Path::new(""))))?;
                    Vec::new()
                }
                file => file?,
            };
        Ok(Some(file).filter(|file| !file.is_empty()))
    }
}
