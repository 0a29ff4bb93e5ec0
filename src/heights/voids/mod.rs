//! Samples without data: where they are, and which of them are too many to fill unnoticed.

mod fill;

use std::ops::Range;

use glam::UVec2;
use rayon::prelude::*;

use super::Region;
use super::grid::{BATCH, Sample};

/// A void is a hole once it covers this share of the map...
const HOLE_SHARE: f64 = 0.01;
/// ...though no void of the lower area is one, and every void over the upper area is.
const HOLE_AREA: (u32, u32) = (16, 128 * 128);
/// A void is a margin once it follows the map's edge for this share of the shorter side.
const MARGIN_SHARE: f64 = 0.1;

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
        let runs = find_runs(size.x as usize, values, is_void);
        Self { size, holes: holes_among(&runs, size), runs }
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    pub fn contains(&self, index: u32) -> bool {
        covers(&self.runs, index)
    }

    /// The index of the first sample of each run.
    pub fn starts(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().map(|run| run.start as usize)
    }

    /// The stretches between the voids.
    pub fn data_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = std::iter::once(0).chain(self.runs.iter().map(|run| run.end as usize));
        let ends = self.starts().chain([self.size.element_product() as usize]);
        starts.zip(ends).map(|(start, end)| start..end)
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

/// Keeps the runs of the voids that are large or form a margin.
fn holes_among(runs: &[Run], size: UVec2) -> Vec<Run> {
    let voids = connect(runs, size.x);
    let (mut areas, mut edges) = (vec![0; runs.len()], vec![0; runs.len()]);
    for (run, &void) in runs.iter().zip(&voids) {
        let (row, length) = (run.start / size.x, run.end - run.start);
        areas[void as usize] += length;
        edges[void as usize] += if row == 0 || row == size.y - 1 {
            length
        } else {
            u32::from(run.start.is_multiple_of(size.x)) + u32::from(run.end.is_multiple_of(size.x))
        };
    }
    let most_area =
        ((f64::from(size.element_product()) * HOLE_SHARE) as u32).clamp(HOLE_AREA.0, HOLE_AREA.1);
    let most_edge = ((f64::from(size.min_element()) * MARGIN_SHARE) as u32).max(2);
    let is_hole = |void: u32| areas[void as usize] > most_area || edges[void as usize] > most_edge;
    runs.iter().zip(voids).filter(|&(_, void)| is_hole(void)).map(|(run, _)| run.clone()).collect()
}

/// For each run, the number of the first run of the void that it belongs to (union-find).
fn connect(runs: &[Run], width: u32) -> Vec<u32> {
    fn root(parents: &mut [u32], mut run: usize) -> usize {
        while parents[run] as usize != run {
            parents[run] = parents[parents[run] as usize];
            run = parents[run] as usize;
        }
        run
    }

    let mut parents: Vec<u32> = (0..runs.len() as u32).collect();
    let mut first_above = 0;
    for (number, run) in runs.iter().enumerate() {
        while runs[first_above].end + width <= run.start {
            first_above += 1;
        }
        for above in (first_above..number).take_while(|&above| runs[above].start + width < run.end)
        {
            let roots = [root(&mut parents, above), root(&mut parents, number)];
            parents[roots[0].max(roots[1])] = roots[0].min(roots[1]) as u32;
        }
    }
    // A parent comes before its children, so one pass points each run at its root.
    for run in 0..parents.len() {
        parents[run] = parents[parents[run] as usize];
    }
    parents
}
