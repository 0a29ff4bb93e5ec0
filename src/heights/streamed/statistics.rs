//! A streamed map's own samples, read without being kept.

use glam::UVec2;

use super::StreamedMap;
use crate::heights::grid::Sample;
use crate::heights::{MapError, MapFault, MapStatistics};
use crate::raster::Window;
use crate::raster::threads::{Tally, cores, try_map};

/// Of the samples in a window that aren't voids.
struct Summary {
    count: usize,
    sum: f64,
    lowest: f32,
    highest: f32,
    summit: UVec2,
}

impl StreamedMap {
    /// The height of one sample; `None` for a void, filled or not, and outside the map.
    pub fn sample(&self, column: u32, row: u32) -> Result<Option<f32>, MapError> {
        let (blocks, origin) = (self.blocks(), UVec2::new(column, row));
        if origin.cmpge(self.0.header.size).any() {
            return Ok(None);
        }
        let read = |&origin: &UVec2| {
            blocks.overviews.mosaic.read(Window { level: 0, origin, size: UVec2::ONE })
        };
        let stored = try_map(&[origin], 1, read)?[0][0];
        Ok(Some(blocks.scaling.metres(stored)).filter(|height| !height.is_nan()))
    }

    /// Summarises the heights, reading every sample in bounded memory. It gives `None` for a map on a
    /// server, and for a pyramid of over 2^32 samples.
    pub fn statistics(
        &self,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Option<MapStatistics>, MapError> {
        if self.0.is_unbounded {
            return Ok(None);
        }
        let overviews = &self.blocks().overviews;
        let windows = overviews.mosaic.occupied(overviews.reading_size());
        let tally = Tally::new(windows.len(), progress);
        let parts = try_map(&windows, cores(), |&window| {
            self.summarise(window).inspect(|_| tally.count())
        })?;
        let parts = || parts.iter().flatten();
        let first_highest = |a: &&Summary, b: &&Summary| {
            b.highest
                .total_cmp(&a.highest)
                .then((a.summit.y, a.summit.x).cmp(&(b.summit.y, b.summit.x)))
        };
        let top = parts().min_by(first_highest).ok_or(MapFault::AllVoid)?;
        let count: usize = parts().map(|part| part.count).sum();
        Ok(Some(MapStatistics {
            min: parts().map(|part| part.lowest).fold(f32::INFINITY, f32::min),
            max: top.highest,
            mean: parts().map(|part| part.sum).sum::<f64>() / count as f64,
            voids: overviews.mosaic.whole(0).area() - count,
            summit: top.summit,
        }))
    }

    fn summarise(&self, window: Window) -> Result<Option<Summary>, MapError> {
        let blocks = self.blocks();
        let mut heights = blocks.overviews.mosaic.read(window)?;
        heights.iter_mut().for_each(|height| *height = blocks.scaling.metres(*height));
        let (lowest, highest) = Sample::range(&heights);
        let Some(index) = Sample::position(&heights, highest) else { return Ok(None) };
        let count = heights.iter().filter(|height| !height.is_nan()).count();
        heights.iter_mut().for_each(|height| *height = if height.is_nan() { 0.0 } else { *height });
        let summit =
            window.origin + UVec2::new(index as u32 % window.size.x, index as u32 / window.size.x);
        Ok(Some(Summary { count, sum: Sample::sum(&heights), lowest, highest, summit }))
    }
}
