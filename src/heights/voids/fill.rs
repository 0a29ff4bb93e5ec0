//! Fills voids in linear time, like a membrane stretched over them.
//!
//! The map is halved until no void is left. On the way back, each level's voids take their heights
//! from the level above, and are then relaxed towards the mean of their neighbours.

use glam::UVec2;
use rayon::prelude::*;

use super::{Run, find_runs, runs_from};
use crate::heights::grid::Sample;

const MOST_SWEEPS: usize = 24;
/// Sweeps are rationed, so that a level which is mostly void costs no more than reading it does.
/// Levels of up to this many voids are too small to matter.
const FREE_VOIDS: usize = 1 << 15;

/// `runs` must leave at least one sample with data.
pub(super) fn fill<T: Sample>(size: UVec2, values: &mut [T], runs: &[Run]) {
    if runs.is_empty() {
        return;
    }
    let coarse_size = (size + 1) / 2;
    let mut coarse = halve(size, values, runs);
    let coarse_runs = find_runs(coarse_size.x as usize, &coarse, f32::is_nan);
    fill(coarse_size, &mut coarse, &coarse_runs);
    interpolate(size, values, runs, &coarse);

    let voids: usize = runs.iter().map(Run::len).sum();
    let sweeps = (values.len() / 4 + FREE_VOIDS * MOST_SWEEPS) / voids;
    for _ in 0..sweeps.min(MOST_SWEEPS) {
        relax(size, values, runs);
    }
}

/// The voids of one row, as ranges of columns.
fn columns(runs: &[Run], row: usize, width: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let row_start = row * width;
    runs_from(runs, row_start as u32)
        .iter()
        .map(move |run| run.start as usize - row_start..run.end as usize - row_start)
        .take_while(move |columns| columns.start < width)
}

/// The mean of the data in each 2 x 2 block, and NaN where there is none.
fn halve<T: Sample>(size: UVec2, values: &[T], runs: &[Run]) -> Vec<f32> {
    let (width, coarse_width) = (size.x as usize, size.x.div_ceil(2) as usize);
    let mut coarse = vec![0.0; coarse_width * size.y.div_ceil(2) as usize];
    let scratch = || [(); 2].map(|()| vec![f32::NAN; 2 * coarse_width]);
    coarse.par_chunks_mut(coarse_width).enumerate().for_each_init(
        scratch,
        |pair, (coarse_row, means)| {
            for (half, heights) in pair.iter_mut().enumerate() {
                let row = (2 * coarse_row + half).min(size.y as usize - 1);
                for (height, &value) in heights.iter_mut().zip(&values[row * width..][..width]) {
                    *height = value.into();
                }
                columns(runs, row, width).for_each(|void| heights[void].fill(f32::NAN));
            }
            let blocks = pair[0].as_chunks::<2>().0.iter().zip(pair[1].as_chunks::<2>().0);
            for (mean, (upper, lower)) in means.iter_mut().zip(blocks) {
                let (mut sum, mut weight) = (0.0, 0.0);
                for height in [upper[0], upper[1], lower[0], lower[1]] {
                    // Quarters, so that the largest floats don't overflow.
                    sum += if height.is_nan() { 0.0 } else { 0.25 * height };
                    weight += if height.is_nan() { 0.0 } else { 0.25 };
                }
                *mean = sum / weight;
            }
        },
    );
    coarse
}

/// Gives the voids the coarse level's heights, bilinearly.
fn interpolate<T: Sample>(size: UVec2, values: &mut [T], runs: &[Run], coarse: &[f32]) {
    let (width, coarse_width) = (size.x as usize, size.x.div_ceil(2) as usize);
    // A sample lies a quarter of the way from its own block's centre to the next block's.
    let blocks = |place: usize, count: u32| {
        let next = if place.is_multiple_of(2) { place.saturating_sub(1) } else { place + 1 };
        [place / 2, next.min(count as usize - 1) / 2]
    };
    let mix = |near: f32, far: f32| near + (0.25 * far - 0.25 * near);
    values.par_chunks_mut(width).enumerate().for_each(|(row, values)| {
        let [near, far] =
            blocks(row, size.y).map(|row| &coarse[row * coarse_width..][..coarse_width]);
        for column in columns(runs, row, width).flatten() {
            let [own, next] = blocks(column, size.x).map(|block| mix(near[block], far[block]));
            values[column] = T::nearest(mix(own, next));
        }
    });
}

/// One Gauss-Seidel sweep of Laplace's equation.
fn relax<T: Sample>(size: UVec2, values: &mut [T], runs: &[Run]) {
    let width = size.x as usize;
    for run in runs {
        let row = run.start / size.x;
        let row_start = row as usize * width;
        let up = if row > 0 { width } else { 0 };
        let down = if row + 1 < size.y { width } else { 0 };
        for index in run.start as usize..run.end as usize {
            let (left, right) =
                (index.max(row_start + 1) - 1, (index + 1).min(row_start + width - 1));
            let quarter = |index: usize| 0.25 * values[index].into();
            let mean =
                (quarter(index - up) + quarter(index + down)) + (quarter(right) + quarter(left));
            values[index] = T::nearest(mean);
        }
    }
}
