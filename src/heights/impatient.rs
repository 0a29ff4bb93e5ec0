//! Another source's heights, as far as they are in memory.

use std::sync::Arc;

use super::source::{by_reading, pass_on};
use super::{HeightSource, Reading, Region};

pub(super) struct Impatient(pub Arc<dyn HeightSource>);

impl HeightSource for Impatient {
    pass_on!(0: cell_size, size, range, data_bounds, is_to_scale, terrace_height, is_streamed, request);
    by_reading!();

    fn read(&self, region: Region, _wait: bool) -> Reading {
        self.0.read(region, false)
    }
}
