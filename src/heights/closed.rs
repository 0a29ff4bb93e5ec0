//! A map whose rows go all the way round, joined end to start.

use std::sync::Arc;

use glam::{I64Vec2, UVec2};

use super::source::{by_reading, pass_on};
use super::{HeightSource, Reading, Region};

/// Its last column is its first again, and its columns go on repeating beyond both edges.
pub(super) struct Closed {
    pub source: Arc<dyn HeightSource>,
    /// In one turn.
    pub columns: u32,
}

impl Closed {
    /// The parts of the source that make up a region, from west to east.
    fn parts(&self, region: Region) -> impl Iterator<Item = Region> + use<> {
        let period = u64::from(self.columns).div_ceil(1 << region.level.min(32)) as i64;
        let (mut column, end) = (region.origin.x, region.origin.x + i64::from(region.size.x));
        std::iter::from_fn(move || {
            let first = column.rem_euclid(period);
            let count = (period - first).min(end - column);
            column += count;
            let (origin, size) =
                (I64Vec2::new(first, region.origin.y), region.size.with_x(count as u32));
            (count > 0).then_some(Region { origin, size, ..region })
        })
    }
}

impl HeightSource for Closed {
    pass_on!(source: cell_size, range, is_to_scale, terrace_height, is_streamed);
    by_reading!();

    fn size(&self) -> Option<UVec2> {
        self.source.size().map(|size| size.with_x(self.columns + 1))
    }

    fn request(&self, region: Region) -> bool {
        self.parts(region).fold(true, |has_all, part| self.source.request(part) & has_all)
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        let (width, area) = (region.size.x as usize, region.size.as_usizevec2().element_product());
        let (mut whole, mut left) =
            (Reading { heights: vec![0.0; area], holes: None, water: None, shortfall: None }, 0);
        for part in self.parts(region) {
            let Reading { heights, holes, shortfall, .. } = self.source.read(part, wait);
            let columns = part.size.x as usize;
            paste(&heights, columns, &mut whole.heights[left..], width);
            if let Some(holes) = holes {
                let all = whole.holes.get_or_insert_with(|| vec![false; area]);
                paste(&holes, columns, &mut all[left..], width);
            }
            (whole.shortfall, left) = (shortfall.or(whole.shortfall), left + columns);
        }
        whole
    }
}

fn paste<T: Copy>(part: &[T], columns: usize, whole: &mut [T], width: usize) {
    for (from, to) in part.chunks(columns).zip(whole.chunks_mut(width)) {
        to[..columns].copy_from_slice(from);
    }
}
