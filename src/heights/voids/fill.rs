//! Fills voids in linear time, like a membrane stretched over them.
//!
//! The map is halved until no void is left. On the way back, each level's voids take their heights
//! from the level above, and are then relaxed towards the mean of their neighbours.

use glam::UVec2;
use rayon::prelude::*;

use super::{Run, Voids, runs_from};
use crate::heights::grid::Sample;

const SWEEPS: usize = 32;

/// At least one sample must have data.
pub(super) fn fill<T: Sample>(voids: &Voids, values: &mut [T]) {
    let Voids { size, runs, holes } = voids;
    if runs.is_empty() {
        return;
    }
    let mut coarse = halve(*size, values, runs);
    fill(&Voids::find((size + 1) / 2, &coarse, f32::is_nan), &mut coarse);
    interpolate(*size, values, runs, &coarse);

    // Holes are never seen, and can be most of a map.
    let seen: Vec<Run> = runs.iter().flat_map(|run| outside(holes, run)).collect();
    for _ in 0..SWEEPS {
        relax(*size, values, &seen);
    }
}

/// The parts of a run that are not holes.
fn outside<'a>(holes: &'a [Run], run: &'a Run) -> impl Iterator<Item = Run> + 'a {
    let within = runs_from(holes, run.start).iter().take_while(|hole| hole.start < run.end);
    let starts = std::iter::once(run.start).chain(within.clone().map(|hole| hole.end));
    let ends = within.map(|hole| hole.start).chain([run.end]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|part| !part.is_empty())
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
    let mix = |own: f32, next: f32| own + (0.25 * next - 0.25 * own);
    let scratch = || vec![0.0; coarse_width + 2];
    values.par_chunks_mut(width).enumerate().for_each_init(scratch, |blocks, (row, values)| {
        let mut voids = columns(runs, row, width).peekable();
        if voids.peek().is_none() {
            return;
        }
        let next_row =
            if row % 2 == 0 { row.saturating_sub(1) } else { (row + 1).min(size.y as usize - 1) };
        let [own, next] =
            [row, next_row].map(|row| &coarse[row / 2 * coarse_width..][..coarse_width]);
        for (block, (&own, &next)) in blocks[1..].iter_mut().zip(own.iter().zip(next)) {
            *block = mix(own, next);
        }
        // The outer blocks repeat.
        (blocks[0], blocks[coarse_width + 1]) = (blocks[1], blocks[coarse_width]);
        for void in voids {
            for (column, value) in void.clone().zip(&mut values[void]) {
                *value =
                    T::nearest(mix(blocks[column / 2 + 1], blocks[column / 2 + column % 2 * 2]));
            }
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
