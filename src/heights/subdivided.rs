//! Another source's heights, with samples in between on a smooth curve through its own.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2};

use super::source::{by_reading, pass_on};
use super::{HeightSource, Reading, Region};
use crate::raster::catmull_rom;

pub(super) struct Subdivided {
    pub source: Arc<dyn HeightSource>,
    /// The level at which its samples are the source's finest.
    pub level: u32,
}

impl Subdivided {
    /// The source's samples that a region's depend on, and how many times their steps are halved.
    fn origin_of(&self, region: Region) -> (Region, u32) {
        let Some(halvings @ 1..) = self.level.checked_sub(region.level) else {
            return (Region { level: region.level - self.level, ..region }, 0);
        };
        let origin = (region.origin >> halvings) - 1;
        let end = ((region.origin + region.size.as_i64vec2() - 1) >> halvings) + 3;
        (Region { level: 0, origin, size: (end - origin).as_uvec2() }, halvings)
    }
}

impl HeightSource for Subdivided {
    pass_on!(source: range, is_to_scale);
    by_reading!();

    fn cell_size(&self) -> DVec2 {
        self.source.cell_size() / f64::from(1 << self.level)
    }

    fn size(&self) -> Option<UVec2> {
        self.source.size().map(|size| ((size - 1) << self.level) + 1)
    }

    fn data_bounds(&self) -> Option<(UVec2, UVec2)> {
        self.source.data_bounds().map(|(first, last)| (first << self.level, last << self.level))
    }

    /// There are too many samples to read in full.
    fn is_streamed(&self) -> bool {
        true
    }

    fn request(&self, region: Region) -> bool {
        self.source.request(self.origin_of(region).0)
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        let (coarse, halvings) = self.origin_of(region);
        let reading = self.source.read(coarse, wait);
        if halvings == 0 {
            return reading;
        }
        // For each column and each row: the first of the four that it is made from, and their weights.
        let [across, down] = [0, 1].map(|axis| {
            let samples = (0..i64::from(region.size[axis])).map(|step| region.origin[axis] + step);
            Vec::from_iter(samples.map(|sample| {
                let share = (sample & ((1 << halvings) - 1)) as f32 / (1 << halvings) as f32;
                (((sample >> halvings) - 1 - coarse.origin[axis]) as usize, catmull_rom(share))
            }))
        });
        let (width, (lowest, highest)) = (coarse.size.x as usize, self.source.range());
        // A streamed map's range is only estimated.
        let limits =
            if self.source.is_streamed() { (f32::MIN, f32::MAX) } else { (lowest, highest) };
        let (mut heights, mut mixed) = (Vec::with_capacity(across.len() * down.len()), Vec::new());
        for &(row, weights) in &down {
            let column = |x: usize| mix(weights, |tap| reading.heights[(row + tap) * width + x]);
            mixed.splice(.., (0..width).map(column));
            let height = |&(first, weights): &(usize, _)| mix(weights, |tap| mixed[first + tap]);
            heights.extend(across.iter().map(height).map(|it| it.clamp(limits.0, limits.1)));
        }
        let holes = reading.holes.map(|holes| {
            let nearest =
                |sample: I64Vec2| ((sample + (1 << halvings) / 2) >> halvings) - coarse.origin;
            let samples = Region { level: 0, ..region }.cells().map(nearest);
            Vec::from_iter(samples.map(|at| holes[at.y as usize * width + at.x as usize]))
        });
        Reading {
            water: None,
            heights,
            holes: holes.filter(|it| it.contains(&true)),
            shortfall: reading.shortfall,
        }
    }
}

/// Counted from the second value, so that level ground stays exactly level.
fn mix(weights: [f32; 4], value: impl Fn(usize) -> f32) -> f32 {
    value(1) + [0, 2, 3].map(|tap| (value(tap) - value(1)) * weights[tap]).iter().sum::<f32>()
}
