//! Another source's heights, multiplied.

use std::sync::Arc;

use super::source::pass_on;
use super::{HeightSource, Reading, Region};

pub(super) struct Exaggerated {
    pub source: Arc<dyn HeightSource>,
    pub factor: f32,
}

impl HeightSource for Exaggerated {
    pass_on!(source: cell_size, size, holes, data_bounds, is_to_scale, has_water, is_streamed, request);

    fn range(&self) -> (f32, f32) {
        let (lowest, highest) = self.source.range();
        (lowest * self.factor, highest * self.factor)
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        self.source.heights(region).into_iter().map(|height| height * self.factor).collect()
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        self.source.read(region, wait).scaled(self.factor)
    }

    fn terrace_height(&self) -> Option<f32> {
        self.source.terrace_height().map(|step| step * self.factor)
    }
}
