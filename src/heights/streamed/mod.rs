//! A map that is read as it is needed, so that time and memory follow the picture.

mod blocks;
mod statistics;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, UVec2};

use self::blocks::{Block, Blocks};
use super::files::{Findings, Header, Joined, Source};
use super::grid::{Sample, widest};
use super::source::by_reading;
use super::{HeightSource, MapError, MapOptions, Reading, Region, Shortfall};
use crate::geo::Georeference;
use crate::raster::loader::Loader;
use crate::raster::overviews::Overviews;
use crate::raster::threads::{cores, try_map};
use crate::raster::{Window, squares};

const MEMORY: usize = 40 << 20;
/// The range is estimated from a level of at most this many samples a side, if that is quick to read.
const GLIMPSE_SIDE: u32 = 256;
/// If it isn't, or finds fewer heights than this, it is estimated from a few places at the finest level.
const FEWEST_GLIMPSED: usize = 1000;

/// A finite grid of heights of any size, of which only what is asked for is read. Clones share it.
///
/// Its [`range`](HeightSource::range) is an estimate. Its voids are judged by what lies near them.
/// [`heights`](HeightSource::heights) waits, and where reading fails it guesses from coarser samples;
/// [`read`](HeightSource::read) says whether it did.
#[derive(Clone)]
pub struct StreamedMap(Arc<Stream>);

struct Stream {
    header: Header,
    range: (f32, f32),
    /// Every level from this one up has only the map's corners.
    top_level: u32,
    loader: Loader<Blocks>,
    files: Vec<PathBuf>,
    findings: Findings,

    is_unbounded: bool,
}

/// What a [`StreamedMap`] is doing about the samples that are wanted of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamStatus {
    /// How long the samples that have been wanted for longest have been, overviews aside.
    pub longest_wait: Option<Duration>,
    /// While overviews are being built, about what share of them is.
    pub overviews: Option<f32>,
    /// Why some can't be read. They are tried again for as long as they are wanted.
    pub fault: Option<Arc<MapError>>,
}

impl StreamedMap {
    /// Takes what [`Map::open`](super::Map::open) takes, and streams it however small it is.
    pub fn open(paths: &[impl AsRef<Path>], options: &MapOptions) -> Result<Self, MapError> {
        Self::start(Source::open(paths, options, &|_| {})?, options)
    }

    pub(super) fn start(mut source: Source, options: &MapOptions) -> Result<Self, MapError> {
        let (blame, files) = (source.blame(), std::mem::take(&mut source.files));
        let Joined { mut header, mosaic, stamp, store, is_remote, is_pyramid, findings, .. } =
            source.into_joined(options)?;
        let level_of =
            |side: u32| (header.size - 1).max_element().div_ceil(side).next_power_of_two().ilog2();
        let (glimpse, top_level) = (mosaic.whole(level_of(GLIMPSE_SIDE)), level_of(1));
        let overviews = Overviews::new(mosaic, stamp, store);

        let is_quick = overviews.is_quick(glimpse);
        let mut values = if is_quick { overviews.read(glimpse)? } else { Vec::new() };
        values.retain(|value| !value.is_nan());
        if values.len() < FEWEST_GLIMPSED && glimpse.level > 0 {
            let specimens = overviews.mosaic.specimens(3, 128);
            let read = try_map(&specimens, 2 * cores(), |&window| overviews.mosaic.read(window))?;
            values.extend(read.into_iter().flatten().filter(|value| !value.is_nan()));
        }
        let stored = values.chunks(1 << 16).map(Sample::range).reduce(widest).unwrap_or_default();
        let scaling = header.scaling(stored, options).map_err(blame)?;
        let range = scaling.range(stored);

        let blocks = Blocks { overviews, scaling, unknown: range.0.midpoint(range.1) };
        let loader = Loader::new(blocks, MEMORY, is_remote);
        let is_unbounded =
            is_remote || is_pyramid && header.size.as_u64vec2().element_product() > 1 << 32;

        let map = Self(Arc::new(Stream {
            header,
            range,
            top_level,
            loader,
            files,
            findings,
            is_unbounded,
        }));
        if is_quick {
            // So that there is always something to guess from.
            Shortfall::check(&map.read_window(glimpse, true).shortfall)
                .map_err(MapError::Streaming)?;
        }
        Ok(map)
    }

    /// What it is doing now.
    pub fn status(&self) -> StreamStatus {
        let activity = self.0.loader.activity();
        let overviews = activity.is_building.then(|| self.blocks().overviews.progress());
        StreamStatus { longest_wait: activity.longest_wait, overviews, fault: activity.fault }
    }

    /// Where it lies, if its files say.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.0.header.georeference.as_ref()
    }

    /// What the files left open, in as much of them as has been read.
    pub fn assumed(&self) -> Vec<String> {
        [self.0.header.assumed.clone(), self.0.findings.assumed()].concat()
    }

    /// Its files on disk, with folders expanded.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    pub(super) fn credit(&self) -> Option<&str> {
        self.0.header.credit.as_deref()
    }

    pub(super) fn exaggeration(&self) -> f32 {
        self.blocks().scaling.exaggeration
    }

    fn blocks(&self) -> &Blocks {
        self.0.loader.work()
    }

    /// The samples that a region's are the nearest of.
    fn window_of(&self, region: Region) -> Window {
        let whole = Window::whole(self.0.header.size, region.level.min(self.0.top_level));
        let on_map = |sample: glam::I64Vec2| {
            sample.clamp(glam::I64Vec2::ZERO, whole.size.as_i64vec2() - 1).as_uvec2()
        };
        let last = region.origin.saturating_add(region.size.max(UVec2::ONE).as_i64vec2() - 1);
        Window {
            origin: on_map(region.origin),
            size: on_map(last) - on_map(region.origin) + 1,
            ..whole
        }
    }

    fn read_window(&self, window: Window, wait: bool) -> Reading {
        let (loader, keys) = (&self.0.loader, Vec::from_iter(self.blocks().under(window)));
        let found: Vec<_> = match wait {
            true => loader.wait_for(&keys).map(|it| it.map_err(Shortfall::Failed)).collect(),
            false => keys.iter().map(|&key| loader.peek(key).ok_or(Shortfall::Pending)).collect(),
        };
        let mut reading = Reading {
            heights: vec![0.0; window.area()],
            holes: None,
            water: None,
            shortfall: None,
        };
        for (key, block) in keys.into_iter().zip(found) {
            let (key, block) = match block {
                Ok(block) => (key, block),
                Err(shortfall) => {
                    reading.shortfall = Some(shortfall);
                    let part = key.intersection(window).unwrap_or(key);
                    (part, Arc::new(self.guess(part)))
                }
            };
            key.copy(&block.heights, window, &mut reading.heights);
            if let Some(holes) = &block.holes {
                key.copy(
                    holes,
                    window,
                    reading.holes.get_or_insert_with(|| vec![false; window.area()]),
                );
            }
        }
        reading
    }

    /// The next coarser level that is in memory, enlarged.
    fn guess(&self, window: Window) -> Block {
        if window.level == self.0.top_level {
            return Block { heights: vec![self.blocks().unknown; window.area()], holes: None };
        }
        let last = Window::whole(self.0.header.size, window.level + 1).size - 1;
        let (origin, end) = (window.origin / 2, (window.end() / 2).min(last) + 1);
        let coarse = Window { level: window.level + 1, origin, size: end - origin };
        let Reading { heights, holes, .. } = self.read_window(coarse, false);
        let samples = || squares(window.origin, window.end() - 1);
        let between = |sample: UVec2| {
            let (low, high) = (sample / 2, ((sample + 1) / 2).min(last));
            heights[coarse.index_of(low.with_y(high.y))]
                .midpoint(heights[coarse.index_of(high.with_y(low.y))])
        };
        let holes =
            holes.map(|holes| samples().map(|sample| holes[coarse.index_of(sample / 2)]).collect());
        Block { heights: samples().map(between).collect(), holes }
    }
}

impl HeightSource for StreamedMap {
    fn cell_size(&self) -> DVec2 {
        self.blocks().scaling.cell_size
    }

    fn size(&self) -> Option<UVec2> {
        Some(self.0.header.size)
    }

    fn range(&self) -> (f32, f32) {
        self.0.range
    }

    by_reading!();

    fn is_to_scale(&self) -> bool {
        self.blocks().scaling.is_to_scale
    }

    fn terrace_height(&self) -> Option<f32> {
        self.blocks().scaling.terrace_height()
    }

    fn is_streamed(&self) -> bool {
        true
    }

    fn request(&self, region: Region) -> bool {
        self.0.loader.request(self.blocks().under(self.window_of(region)))
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        let window = self.window_of(region);
        let Reading { heights, holes, shortfall, .. } = self.read_window(window, wait);
        let holes =
            holes.map(|holes| spread(holes, window, region)).filter(|it| it.contains(&true));
        Reading { heights: spread(heights, window, region), holes, water: None, shortfall }
    }
}

/// Repeats a window's edges to fill a region that reaches off the map.
fn spread<T: Copy>(values: Vec<T>, window: Window, region: Region) -> Vec<T> {
    if window.size == region.size {
        return values;
    }
    let within = |axis: usize| {
        let first = region.origin[axis].saturating_sub(window.origin[axis].into());
        let last = i64::from(window.size[axis]) - 1;
        (0..region.size[axis].into())
            .map(move |step| first.saturating_add(step).clamp(0, last) as usize)
    };
    let rows = within(1).map(|row| &values[row * window.size.x as usize..]);
    rows.flat_map(|row| within(0).map(move |column| row[column])).collect()
}

impl fmt::Debug for StreamedMap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("StreamedMap")
            .field("size", &self.0.header.size)
            .field("cell_size", &self.cell_size())
            .finish_non_exhaustive()
    }
}
