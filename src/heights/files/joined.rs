//! Joins tiles into one map.

use std::sync::{Arc, Mutex};

use glam::UVec2;

use super::format::Opened;
use super::header::Header;
use super::raster::Raster;
use super::tile::{Shared, Tile};
use super::values::{Meaning, SIGNED_BIAS, Values};
use super::{MapError, MapFault, MapOptions, Progress, companions, numbered};

use crate::geo::Georeference;
use crate::heights::grid::{Sample, Samples};
use crate::raster::arrange::{Placed, arrange};
use crate::raster::location::Location;
use crate::raster::mosaic::Mosaic;
use crate::raster::store::{Key, Store};
use crate::raster::threads::{Tally, cores, lock, try_map};
use crate::raster::{Window, sample_count, zeroed};

/// Headers that take a whole file to learn are kept in the store if there are more tiles than this.
const FEW_TILES: usize = 16;
pub(super) const OFFLINE: &str =
    "the server can't be reached, so the map is as it was when it was last fetched";

pub(in crate::heights) struct Joined {
    pub header: Header,
    /// Its voids are NaN.
    pub mosaic: Mosaic<f32>,
    /// Differs if the heights may.
    pub stamp: Key,
    pub store: Arc<Store>,
    pub is_remote: bool,
    pub is_pyramid: bool,
    pub findings: Findings,
    /// Whether every sample is one that a file stores as a signed 16-bit integer.
    pub(super) is_of_shorts: bool,
}

/// What reading a map's samples has had to assume.
#[derive(Clone)]
pub(in crate::heights) struct Findings(pub(super) Arc<Shared>);

impl Findings {
    pub fn assumed(&self) -> Vec<String> {
        lock(&self.0.assumed).iter().cloned().collect()
    }
}

impl Joined {
    pub(super) fn of_one(
        file: &Location,
        opened: Opened,
        options: &MapOptions,
    ) -> Result<Self, MapError> {
        let shared = Shared::new(options);
        let tile = Tile::of(file, opened, &shared).map_err(|fault| fault.in_file(&file.name))?;
        Self::join(vec![tile], Vec::new(), shared)
    }

    /// Reads only the headers, of the files that have them.
    pub(super) fn of_tiles(
        files: &[Location],
        options: &MapOptions,
        progress: Progress,
    ) -> Result<Self, MapError> {
        let (shared, mut files) = (Shared::new(options), files.to_vec());
        let mut assumed = companions::drop_by_name(&mut files, |file| &file.name);
        let report = |share: f32| progress(share * 0.25);
        let tally = Tally::new(files.len(), &report);
        let opened = try_map(&files, 2 * cores(), |file| {
            match Tile::open(file, &shared, files.len() > FEW_TILES).inspect(|_| tally.count()) {
                Err(MapFault::NeedsEncoding) => Ok(None),
                tile => tile.map(Some).map_err(|fault| fault.in_file(&file.name)),
            }
        })?;
        // Among heights, a file in colour is a photo or a preview. Among pictures, it may be a tile.
        let coloured: Vec<_> = files
            .iter()
            .zip(&opened)
            .filter(|(_, tile)| tile.is_none())
            .map(|it| &*it.0.name)
            .collect();
        let mut tiles: Vec<_> = opened.into_iter().flatten().collect();
        if let Some(name) =
            coloured.first().filter(|_| tiles.iter().all(|tile| tile.header.values.is_coarse))
        {
            return Err(MapFault::NeedsEncoding.in_file(name));
        }
        assumed.extend(companions::left_out(coloured.into_iter().map(companions::shown).collect()));
        assumed.extend(companions::drop_outranked(&mut tiles));
        Self::join(tiles, assumed, shared)
    }

    fn join(
        mut tiles: Vec<Tile>,
        mut assumed: Vec<String>,
        shared: Arc<Shared>,
    ) -> Result<Self, MapError> {
        let first = tiles[0].header.clone();
        let place = |tile: &Tile| {
            tile.header.georeference.clone().filter(|it| it.is_placed || tiles.len() == 1)
        };
        let places = match (tiles.iter().find(|tile| place(tile).is_none()), &tiles[..]) {
            (None, _) => tiles.iter().filter_map(place).collect(),
            (Some(_), [_]) => vec![Georeference::placeless(first.size)],
            (Some(unplaced), _) if first.georeference.is_some() => {
                return Err(MapFault::NotATile.in_file(&unplaced.file.name));
            }
            _ => {
                let (places, note) = numbered::lay_out(&tiles)?;
                assumed.push(note);
                places
            }
        };
        let is_stored_alike =
            tiles.iter().all(|tile| tile.header.values.meaning == first.values.meaning);
        let values = match is_stored_alike {
            true => Values {
                bias: 0.0,
                is_coarse: tiles.iter().all(|it| it.header.values.is_coarse),
                ..first.values
            },
            false => Values::new(Meaning::METRES),
        };
        let mut header = Header::new(first.size, values);
        tiles.iter().flat_map(|tile| &tile.header.assumed).for_each(|it| header.assume(it));
        tiles.iter_mut().for_each(|tile| tile.gives_metres = !is_stored_alike);
        assumed.extend(tiles.iter().any(|tile| tile.file.is_offline()).then(|| OFFLINE.into()));

        let stamp = Key::of((
            tiles.iter().map(Tile::stamp).collect::<Vec<_>>(),
            shared.options.of_reading(),
        ));
        let (store, is_remote) =
            (tiles[0].file.store.clone(), tiles.iter().any(|it| it.file.is_remote()));
        let are_shorts =
            is_stored_alike && tiles.iter().all(|it| it.header.values.bias == SIGNED_BIAS);
        let placed = |(tile, georeference): (Tile, _)| Placed {
            name: tile.file.name.clone(),
            data: Arc::new(tile),
            georeference,
        };
        let (mosaic, resampling) = arrange(tiles.into_iter().zip(places).map(placed).collect())?;
        let is_of_shorts = are_shorts && resampling.is_none();
        header.assumed.extend(assumed.into_iter().chain(resampling));
        (header.size, header.georeference) =
            (mosaic.grid.size, first.georeference.map(|_| mosaic.grid.clone()));
        Ok(Self {
            header,
            mosaic,
            stamp,
            store,
            is_remote,
            is_pyramid: false,
            findings: Findings(shared),
            is_of_shorts,
        })
    }

    /// All of it, in memory.
    pub(super) fn read(mut self, progress: Progress) -> Result<Raster, MapError> {
        let samples = if self.is_of_shorts {
            (self.header.values.bias, self.header.no_data) = (SIGNED_BIAS, vec![-SIGNED_BIAS]);
            // NaN becomes zero, which is the mark.
            Samples::Integers(self.gather(progress, |value| (value + SIGNED_BIAS as f32) as u16)?)
        } else {
            Samples::Floats(self.gather(progress, |value| value)?)
        };
        self.findings.assumed().into_iter().for_each(|it| self.header.assume(it));
        Ok(Raster { header: self.header, samples })
    }

    fn gather<T: Sample>(
        &self,
        progress: Progress,
        store: impl Fn(f32) -> T + Sync,
    ) -> Result<Vec<T>, MapError> {
        let (whole, mut all) = (self.mosaic.whole(0), zeroed(sample_count(self.header.size)?)?);
        if store(f32::NAN) != T::zeroed() {
            all.fill(store(f32::NAN));
        }
        let (windows, all) = (self.mosaic.occupied(UVec2::new(2048, 64)), Mutex::new(all));
        let report = |share: f32| progress(0.25 + 0.75 * share);
        let tally = Tally::new(windows.len(), &report);
        try_map(&windows, cores(), |&window: &Window| {
            let values: Vec<T> = self.mosaic.read(window)?.into_iter().map(&store).collect();
            window.copy(&values, whole, &mut lock(&all));
            tally.count();
            Ok::<_, MapError>(())
        })?;
        Ok(std::mem::take(&mut lock(&all)))
    }
}
