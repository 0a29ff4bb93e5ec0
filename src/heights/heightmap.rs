//! A finite map held in memory.

use std::fmt;
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};

use super::files::{self, MapError, MapFault, MapOptions, Scaling, Source};
use super::grid::{Sample, Samples, with_samples};
use super::voids::{Marks, Voids};
use super::{HeightSource, Region};
use crate::geo::Georeference;
use crate::raster::sample_count;

/// A finite grid of heights, from files, an array or a function.
///
/// Samples without data are *voids*. Small ones are filled smoothly and become ordinary ground;
/// large ones and the margin round the data are [holes](HeightSource::holes).
///
/// ```
/// use escarp::glam::{DVec2, UVec2};
/// use escarp::heights::Heightmap;
///
/// let ramp = Heightmap::from_fn(UVec2::new(5, 3), DVec2::splat(30.0), |column, _| column as f32)?;
/// assert_eq!(ramp.sample(4, 1), Some(4.0));
/// # Ok::<(), escarp::heights::MapError>(())
/// ```
pub struct Heightmap {
    size: UVec2,
    /// As the file stored them, with the voids filled.
    samples: Samples,
    pub(super) scaling: Scaling,
    stored_range: (f32, f32),
    georeference: Option<Georeference>,
    voids: Voids,
    data_bounds: (UVec2, UVec2),
    assumed: Vec<String>,
    files: Vec<PathBuf>,
    pub(super) credit: Option<String>,
}

/// A summary of a map's heights, in metres. Voids are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapStatistics {
    /// The lowest height.
    pub min: f32,
    /// The highest height.
    pub max: f32,
    /// The mean height.
    pub mean: f64,
    /// The number of samples without data.
    pub voids: usize,
    /// The column and row of the highest sample, or of the first of several.
    pub summit: UVec2,
}

impl Heightmap {
    /// Reads all of one file, or joins tiles. A folder or an archive stands for the tiles in it.
    /// [`Map::open`](super::Map::open) reads only what is needed of a large one.
    pub fn open(paths: &[impl AsRef<Path>], options: &MapOptions) -> Result<Self, MapError> {
        Self::open_with_progress(paths, options, &|_| {})
    }

    /// The files on disk that [`open`](Self::open) would read, without reading them.
    pub fn list_files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, MapError> {
        files::on_disk(paths)
    }

    /// Like [`open`](Self::open), and calls `progress` with the share read so far, from 0 to 1.
    pub fn open_with_progress(
        paths: &[impl AsRef<Path>],
        options: &MapOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, MapError> {
        Self::read(Source::open(paths, options, progress)?, options, progress)
    }

    pub(super) fn read(
        mut source: Source,
        options: &MapOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, MapError> {
        let (blame, files) = (source.blame(), std::mem::take(&mut source.files));
        let mut raster = source.read(progress)?;
        let (voids, range) = raster.find_voids();
        let (mut header, samples) = (raster.header, raster.samples);
        let map = Self::new(header.size, DVec2::ONE, samples, (voids, range)).map_err(&blame)?;
        let scaling = header.scaling(range, options).map_err(&blame)?;
        progress(1.0);
        Ok(Self {
            scaling,
            georeference: header.georeference,
            assumed: header.assumed,
            credit: header.credit,
            files,
            ..map
        })
    }

    /// Takes `size.x * size.y` heights in metres, row by row from the north. NaN is a void, and
    /// so is anything beyond ±1e30.
    pub fn from_array(
        size: UVec2,
        cell_size: DVec2,
        mut heights: Vec<f32>,
    ) -> Result<Self, MapError> {
        MapOptions { cell_size: Some(cell_size), ..MapOptions::default() }.check()?;
        if sample_count(size)? != heights.len() {
            return Err(MapFault::WrongCount { size, found: heights.len() }.into());
        }
        let found = Marks::NONE.unify(size, &mut heights);
        let voids = (found.voids(size, &heights), found.range);
        Ok(Self::new(size, cell_size, Samples::Floats(heights), voids)?)
    }

    /// Calls `height(column, row)` for each sample of [`from_array`](Self::from_array).
    pub fn from_fn(
        size: UVec2,
        cell_size: DVec2,
        mut height: impl FnMut(u32, u32) -> f32,
    ) -> Result<Self, MapError> {
        let mut heights = Vec::with_capacity(sample_count(size)?);
        for row in 0..size.y {
            heights.extend((0..size.x).map(|column| height(column, row)));
        }
        Self::from_array(size, cell_size, heights)
    }

    fn new(
        size: UVec2,
        cell_size: DVec2,
        mut samples: Samples,
        (voids, stored_range): (Voids, (f32, f32)),
    ) -> Result<Self, MapFault> {
        if voids.count() == sample_count(size)? {
            return Err(MapFault::AllVoid);
        }
        with_samples!(&mut samples, |values| voids.fill(values));
        Ok(Self {
            size,
            // The fill only averages, so it leaves the range as it was.
            stored_range,
            samples,
            scaling: Scaling::of_metres(cell_size),
            georeference: None,
            data_bounds: voids.data_bounds(),
            voids,
            assumed: Vec::new(),
            files: Vec::new(),
            credit: None,
        })
    }

    /// The height of one sample; `None` for a void, filled or not, and outside the map.
    pub fn sample(&self, column: u32, row: u32) -> Option<f32> {
        let index =
            (column < self.size.x && row < self.size.y).then(|| row * self.size.x + column)?;
        (!self.voids.contains(index)).then(|| self.metres(self.samples.get(index as usize)))
    }

    /// Summarises the heights. It reads every sample.
    pub fn statistics(&self) -> MapStatistics {
        let sum: f64 = with_samples!(&self.samples, |values| {
            self.voids.data_runs().map(|run| Sample::sum(&values[run])).sum()
        });
        let voids = self.voids.count();
        let stored_mean = sum / (self.size.element_product() as usize - voids) as f64;
        let mean = stored_mean * f64::from(self.scaling.scale) + f64::from(self.scaling.offset);
        let (min, max) = self.range();
        let top = if self.scaling.scale < 0.0 { self.stored_range.0 } else { self.stored_range.1 };
        let summit = with_samples!(&self.samples, |values| {
            self.voids
                .data_runs()
                .find_map(|run| Some(run.start + Sample::position(&values[run], top)?))
        });
        let summit = summit
            .map_or(UVec2::ZERO, |at| UVec2::new(at as u32 % self.size.x, at as u32 / self.size.x));
        MapStatistics { min, max, mean, voids, summit }
    }

    /// Where it lies, if its files say.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    /// What the files left open: each entry says what was assumed and which option changes it.
    pub fn assumed(&self) -> &[String] {
        &self.assumed
    }

    /// The files that were read, with folders expanded.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn metres(&self, stored: impl Sample) -> f32 {
        self.scaling.metres(stored.into())
    }

    fn gather<T: Sample>(&self, values: &[T], region: Region) -> Vec<f32> {
        let width = self.size.x as usize;
        let columns = i64::from(region.size.x);
        // Each row is a run left of the map, a run inside it and a run right of it.
        let level = region.level.min(31);
        let stored_columns = ((width as i64 - 1) >> level) + 1;
        let left = (-region.origin.x).clamp(0, columns) as usize;
        let inside = (stored_columns - region.origin.x).clamp(0, columns) as usize - left;
        let right = columns as usize - left - inside;
        let first = region.clamped(0, self.size, 0) as usize;

        let mut heights = Vec::with_capacity(columns as usize * region.size.y as usize);
        for step in 0..region.size.y {
            let row = &values[region.clamped(1, self.size, step) as usize * width..][..width];
            heights.extend(std::iter::repeat_n(self.metres(row[0]), left));
            if level == 0 {
                heights.extend(row[first..first + inside].iter().map(|&value| self.metres(value)));
            } else {
                heights.extend((0..inside).map(|step| self.metres(row[first + (step << level)])));
            }
            heights.extend(std::iter::repeat_n(self.metres(row[width - 1]), right));
        }
        heights
    }
}

impl HeightSource for Heightmap {
    fn cell_size(&self) -> DVec2 {
        self.scaling.cell_size
    }

    fn size(&self) -> Option<UVec2> {
        Some(self.size)
    }

    fn range(&self) -> (f32, f32) {
        self.scaling.range(self.stored_range)
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        with_samples!(&self.samples, |values| self.gather(values, region))
    }

    fn holes(&self, region: Region) -> Option<Vec<bool>> {
        self.voids.holes(region)
    }

    fn data_bounds(&self) -> Option<(UVec2, UVec2)> {
        Some(self.data_bounds)
    }

    fn is_to_scale(&self) -> bool {
        self.scaling.is_to_scale
    }

    fn terrace_height(&self) -> Option<f32> {
        self.scaling.terrace_height()
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Heightmap")
            .field("size", &self.size)
            .field("cell_size", &self.scaling.cell_size)
            .field("range", &self.range())
            .finish_non_exhaustive()
    }
}
