//! Takes the terraces out of coarsely rounded heights.

use glam::I64Vec2;

use super::source::pass_on;
use super::{HeightSource, Reading, Region};

/// Each blurs by one sample more.
const ROUNDS: usize = 10;

/// A source's heights, made as smooth as they can be without moving any by more than half a
/// [terrace](HeightSource::terrace_height). The heights that were rounded lay in that range too.
#[derive(Clone, Debug)]
pub struct Smoothed<S>(pub S);

impl<S: HeightSource> Smoothed<S> {
    fn rounds(&self, region: Region) -> usize {
        self.0.terrace_height().map_or(0, |_| ROUNDS >> (2 * region.level).min(8))
    }

    /// Beyond the map's edge its last sample repeats, as with every source.
    fn on_map(&self, level: u32, sample: I64Vec2) -> I64Vec2 {
        let last = self.size().map(|size| ((size.as_i64vec2() - 2) >> level) + 1);
        last.map_or(sample, |last| sample.clamp(I64Vec2::ZERO, last))
    }

    /// All the samples that a region's depend on.
    fn widened(&self, region: Region) -> Region {
        let rounds = self.rounds(region) as u32;
        let origin = self.on_map(region.level, region.origin) - i64::from(rounds);
        Region { origin, size: region.size + 2 * rounds, ..region }
    }
}

impl<S: HeightSource> HeightSource for Smoothed<S> {
    pass_on!(0: cell_size, size, range, is_to_scale, data_bounds, holes, is_streamed);

    fn heights(&self, region: Region) -> Vec<f32> {
        self.read(region, true).heights
    }

    fn request(&self, region: Region) -> bool {
        self.0.request(self.widened(region))
    }

    fn read(&self, region: Region, wait: bool) -> Reading {
        let (rounds, wider) = (self.rounds(region), self.widened(region));
        let Some(step) = self.0.terrace_height().filter(|_| rounds > 0) else {
            return self.0.read(region, wait);
        };
        let Reading { heights: rounded, holes, shortfall, .. } = self.0.read(wider, wait);
        let width = wider.size.x as usize;
        let (mut smooth, mut across) = (rounded.clone(), rounded.clone());
        for _ in 0..rounds {
            for (mean, three) in across[1..].iter_mut().zip(smooth.windows(3)) {
                *mean = (three[0] + three[1] + three[2]) / 3.0;
            }
            let column = across.iter().zip(&across[width..]).zip(&across[2 * width..]);
            for ((height, given), ((above, here), below)) in
                smooth[width..].iter_mut().zip(&rounded[width..]).zip(column)
            {
                *height =
                    given + ((above + here + below) / 3.0 - given).clamp(-step / 2.0, step / 2.0);
            }
        }
        let at = |sample| (self.on_map(region.level, sample) - wider.origin).as_usizevec2();
        let indices =
            || Region { level: 0, ..region }.cells().map(at).map(|at| at.y * width + at.x);
        let holes = holes.map(|holes| indices().map(|index| holes[index]).collect::<Vec<_>>());
        let holes = holes.filter(|holes| holes.contains(&true));
        Reading {
            heights: indices().map(|index| smooth[index]).collect(),
            holes,
            water: None,
            shortfall,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, UVec2};

    use super::*;

    /// A slope of 1 in 6, rounded to whole metres.
    struct Stairs;

    impl HeightSource for Stairs {
        fn cell_size(&self) -> DVec2 {
            DVec2::ONE
        }
        fn size(&self) -> Option<UVec2> {
            None
        }
        fn range(&self) -> (f32, f32) {
            (-100.0, 100.0)
        }
        fn heights(&self, region: Region) -> Vec<f32> {
            region.cells().map(|cell| (cell.x as f32 / 6.0).round()).collect()
        }
        fn terrace_height(&self) -> Option<f32> {
            Some(1.0)
        }
    }

    #[test]
    fn stairs_become_their_slope_whatever_the_region() {
        let row = |first: i64, count| {
            Smoothed(Stairs).heights(Region {
                level: 0,
                origin: I64Vec2::new(first, 0),
                size: UVec2::new(count, 1),
            })
        };
        let heights = row(10, 40);
        assert!(
            heights.windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 6.0).abs() < 0.02),
            "{heights:?}"
        );
        assert_eq!(row(25, 3), heights[15..18]);
    }
}
