//! Samples without data: where they are, and which of them are too many to fill unnoticed.

mod fill;
mod holes;
mod marks;

use std::ops::Range;

use glam::UVec2;
use rayon::prelude::*;

pub(super) use self::holes::Rules;
pub(super) use self::marks::{CONTEXT, Marks};
use super::Region;
use super::grid::{BATCH, Sample};

/// Whether a value means no data in any map: NaN, or a mark such as `-f32::MAX`.
pub(super) fn is_no_height(value: f32) -> bool {
    value.is_nan() | (value.abs() > 1e30)
}

/// Consecutive sample indices within one row.
type Run = Range<u32>;

/// A map's voids as sorted runs, which take no memory where there are none.
pub(super) struct Voids {
    size: UVec2,
    runs: Vec<Run>,
    /// The runs of large voids and margins.
    holes: Vec<Run>,
}

impl Voids {
    pub fn none(size: UVec2) -> Self {
        Self { size, runs: Vec::new(), holes: Vec::new() }
    }

    pub fn find<T: Sample>(
        size: UVec2,
        values: &[T],
        is_void: impl Fn(f32) -> bool + Sync,
    ) -> Self {
        Self::find_by(Rules::of_map(size), size, values, is_void)
    }

    pub fn find_by<T: Sample>(
        rules: Rules,
        size: UVec2,
        values: &[T],
        is_void: impl Fn(f32) -> bool + Sync,
    ) -> Self {
        let runs = find_runs(size.x as usize, values, is_void);
        Self { size, holes: holes::among(&runs, size, rules), runs }
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    pub fn contains(&self, index: u32) -> bool {
        covers(&self.runs, index)
    }

    /// The index of the first sample of each run.
    fn starts(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().map(|run| run.start as usize)
    }

    /// The stretches between the voids.
    pub fn data_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|run| run.end as usize));
        let ends = self.starts().chain([self.size.element_product() as usize]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    /// The first and the last column and row that are not all holes.
    pub fn data_bounds(&self) -> (UVec2, UVec2) {
        let (mut first, mut last) = (self.size - 1, UVec2::ZERO);
        for row in 0..self.size.y {
            let (start, end) = (row * self.size.x, (row + 1) * self.size.x);
            let hole_at =
                |index| runs_from(&self.holes, index).first().filter(|run| run.start <= index);
            let from = hole_at(start).map_or(start, |run| run.end);
            if from < end {
                let to = hole_at(end - 1).map_or(end, |run| run.start) - 1;
                first = first.min(UVec2::new(from - start, row));
                last = last.max(UVec2::new(to - start, row));
            }
        }
        (first, last)
    }

    /// Replaces every void with a smooth surface that meets the data round it.
    pub fn fill<T: Sample>(&self, values: &mut [T]) {
        fill::fill(self, values);
    }

    pub fn holes(&self, region: Region) -> Option<Vec<bool>> {
        if self.holes.is_empty() {
            return None;
        }
        let columns: Vec<u32> =
            (0..region.size.x).map(|step| region.clamped(0, self.size, step)).collect();
        let (&first, &last) = (columns.first()?, columns.last()?);
        let mut holes = None;
        for step in 0..region.size.y {
            let row_start = region.clamped(1, self.size, step) * self.size.x;
            let runs = runs_from(&self.holes, row_start + first);
            for run in runs.iter().take_while(|run| run.start <= row_start + last) {
                let [from, to] = [run.start, run.end]
                    .map(|index| columns.partition_point(|&column| row_start + column < index));
                if from < to {
                    let holes = holes
                        .get_or_insert_with(|| vec![false; columns.len() * region.size.y as usize]);
                    holes[step as usize * columns.len()..][from..to].fill(true);
                }
            }
        }
        holes
    }
}

fn covers(runs: &[Run], index: u32) -> bool {
    runs_from(runs, index).first().is_some_and(|run| run.start <= index)
}

/// The runs that reach `index` or lie beyond it.
fn runs_from(runs: &[Run], index: u32) -> &[Run] {
    &runs[runs.partition_point(|run| run.end <= index)..]
}

fn find_runs<T: Sample>(
    width: usize,
    values: &[T],
    is_void: impl Fn(f32) -> bool + Sync,
) -> Vec<Run> {
    let rows = values.par_chunks(width).with_min_len(BATCH.div_ceil(width)).enumerate();
    // Most rows have no void, and a test without an early exit is vectorised.
    rows.filter(|(_, row)| row.iter().fold(false, |any, &value| any | is_void(value.into())))
        .flat_map_iter(|(row_number, row)| {
            let (is_void, row_start, mut column) = (&is_void, row_number * width, 0);
            std::iter::from_fn(move || {
                let start =
                    column + row[column..].iter().position(|&value| is_void(value.into()))?;
                column =
                    start + row[start..].iter().take_while(|&&value| is_void(value.into())).count();
                Some((row_start + start) as u32..(row_start + column) as u32)
            })
        })
        .collect()
}
