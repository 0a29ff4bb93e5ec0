//! A finite map held in memory.

use std::fmt;
use std::path::{Path, PathBuf};

use glam::{DVec2, UVec2};

use super::files::{self, MapError, MapFault, MapOptions};
use super::grid::{Sample, Samples, sample_count, with_samples};
use super::voids::{Voids, is_no_height};
use super::{HeightSource, Region};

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
    cell_size: DVec2,
    /// As the file stored them, with the voids filled: `metres = sample * scale + offset`.
    samples: Samples,
    scale: f32,
    offset: f32,
    stored_range: (f32, f32),
    is_coarse: bool,
    is_to_scale: bool,
    voids: Voids,
    assumed: Vec<String>,
    files: Vec<PathBuf>,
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
}

impl Heightmap {
    /// Reads one file, or joins georeferenced tiles. A folder stands for the tiles in it.
    pub fn open(paths: &[impl AsRef<Path>], options: &MapOptions) -> Result<Self, MapError> {
        Self::open_with_progress(paths, options, &|_| {})
    }

    /// Like [`open`](Self::open), and calls `progress` with the share read so far, from 0 to 1.
    pub fn open_with_progress(
        paths: &[impl AsRef<Path>],
        options: &MapOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, MapError> {
        options.check()?;
        let files = files::list(paths)?;
        let mut raster = files::read(&files, options, progress)?;
        let blame = |fault: MapFault| match files.as_slice() {
            [path] => fault.in_file(path),
            _ => fault.into(),
        };

        let voids = raster.find_voids();
        let cell_size = raster.cell_size(options).map_err(blame)?;
        let mut map = Self::new(raster.size, cell_size, raster.samples, voids).map_err(blame)?;
        (map.scale, map.offset) = raster.values.to_metres(
            map.stored_range,
            map.size,
            cell_size,
            options,
            &mut raster.assumed,
        );
        let (min, max) = map.range();
        if !(max - min).is_finite() {
            return Err(blame(MapFault::HeightsOverflow));
        }
        progress(1.0);
        Ok(Self {
            is_to_scale: !raster.values.is_unscaled(map.stored_range, options),
            is_coarse: raster.values.is_coarse,
            assumed: raster.assumed,
            files,
            ..map
        })
    }

    /// Takes `size.x * size.y` heights in metres, row by row from the north. NaN is a void, and
    /// so is anything beyond ±1e30.
    pub fn from_array(size: UVec2, cell_size: DVec2, heights: Vec<f32>) -> Result<Self, MapError> {
        MapOptions { cell_size: Some(cell_size), ..MapOptions::default() }.check()?;
        if sample_count(size)? != heights.len() {
            return Err(MapFault::WrongCount { size, found: heights.len() }.into());
        }
        let voids = Voids::find(size, &heights, is_no_height);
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
        voids: Voids,
    ) -> Result<Self, MapFault> {
        if voids.count() == sample_count(size)? {
            return Err(MapFault::AllVoid);
        }
        with_samples!(&mut samples, |values| voids.fill(values));
        Ok(Self {
            size,
            cell_size,
            // The fill only averages, so it leaves the range as it was.
            stored_range: samples.range(),
            samples,
            scale: 1.0,
            offset: 0.0,
            is_coarse: false,
            is_to_scale: true,
            voids,
            assumed: Vec::new(),
            files: Vec::new(),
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
        let mean = stored_mean * f64::from(self.scale) + f64::from(self.offset);
        let (min, max) = self.range();
        MapStatistics { min, max, mean, voids }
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
        stored.into() * self.scale + self.offset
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
        self.cell_size
    }

    fn size(&self) -> Option<UVec2> {
        Some(self.size)
    }

    fn range(&self) -> (f32, f32) {
        let (first, second) = (self.metres(self.stored_range.0), self.metres(self.stored_range.1));
        if first <= second { (first, second) } else { (second, first) }
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        with_samples!(&self.samples, |values| self.gather(values, region))
    }

    fn holes(&self, region: Region) -> Option<Vec<bool>> {
        self.voids.holes(region)
    }

    fn is_to_scale(&self) -> bool {
        self.is_to_scale
    }

    fn terrace_height(&self) -> Option<f32> {
        (self.is_coarse && self.scale != 0.0).then_some(self.scale.abs())
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Heightmap")
            .field("size", &self.size)
            .field("cell_size", &self.cell_size)
            .field("range", &self.range())
            .finish_non_exhaustive()
    }
}
