//! Which voids are too far from any data to be filled unnoticed.
//!
//! This is mathematical morphology on runs, so its cost follows the voids' outlines and not their
//! areas. Distances are in samples, along the further axis.

use std::ops::Range;

use glam::UVec2;

use super::Run;

/// A void is a hole if it has a sample this share of the map's side from any data, within these
/// bounds. It then covers a hundredth of the map.
const DEPTH_SHARE: f64 = 0.05;
const DEPTHS: (u32, u32) = (2, 64);
/// A hole doesn't spread through gaps in which data is always this near.
const GAP: u32 = 2;
/// A void is a margin once it follows the map's edge, unbroken, for this share of the shorter side.
const MARGIN_SHARE: f64 = 0.1;

/// Sorted, separate ranges of columns.
type Row = Vec<Range<u32>>;

/// What makes a hole, in a grid that is all of a map or a window on one.
#[derive(Clone, Copy)]
pub(in crate::heights) struct Rules {
    /// How far from any data one of its samples is.
    pub depth: u32,
    /// Which of the grid's sides are the map's edges: north, south, west and east.
    pub edges: [bool; 4],
}

impl Rules {
    pub fn of_map(size: UVec2) -> Self {
        let side = size.as_dvec2().element_product().sqrt();
        Self { depth: ((side * DEPTH_SHARE) as u32).clamp(DEPTHS.0, DEPTHS.1), edges: [true; 4] }
    }

    /// The same for every `2^level`th sample.
    pub fn at_level(self, level: u32) -> Self {
        Self { depth: (self.depth >> level).max(DEPTHS.0), ..self }
    }
}

/// The runs of the voids that are deep or form a margin.
pub(super) fn among(runs: &[Run], size: UVec2, Rules { depth, edges }: Rules) -> Vec<Run> {
    if runs.is_empty() {
        return Vec::new();
    }
    let mut voids = vec![Row::new(); size.y as usize];
    for run in runs {
        let column = run.start % size.x;
        voids[(run.start / size.x) as usize].push(column..column + (run.end - run.start));
    }
    let wide = erode(&voids, GAP, size.x);
    let deep = connected_to(&erode(&voids, depth, size.x), &wide);
    // One more than was taken off, to get back the corners.
    let deep = dilate(&deep, GAP + 1);

    let rows = deep.iter().zip(&voids).zip(margins(&voids, size, edges)).zip(0..);
    rows.flat_map(|(((deep, voids), margin), row): (_, u32)| {
        let holes = union(&intersection(deep, voids), &margin).into_iter();
        holes.map(move |columns| row * size.x + columns.start..row * size.x + columns.end)
    })
    .collect()
}

/// The samples with nothing but voids, or the outside of the map, within `radius`.
fn erode(rows: &[Row], radius: u32, width: u32) -> Vec<Row> {
    let narrow = |run: &Range<u32>| {
        let start = if run.start == 0 { 0 } else { run.start + radius };
        let end = if run.end == width { width } else { run.end.saturating_sub(radius) };
        (start < end).then_some(start..end)
    };
    let narrowed = rows.iter().map(|row| row.iter().filter_map(narrow).collect()).collect();
    combine_nearby(narrowed, radius, intersection)
}

fn dilate(rows: &[Row], radius: u32) -> Vec<Row> {
    let widen = |run: &Range<u32>| run.start.saturating_sub(radius)..run.end + radius;
    let widened = rows.iter().map(|row| merged(row.iter().map(widen).collect())).collect();
    combine_nearby(widened, radius, union)
}

/// Combines each row with all those within `radius`, in steps that double.
fn combine_nearby(mut rows: Vec<Row>, radius: u32, combine: fn(&Row, &Row) -> Row) -> Vec<Row> {
    let (mut reached, last) = (0, rows.len() - 1);
    while reached < radius as usize {
        let step = (reached + 1).min(radius as usize - reached);
        let with_neighbours = |row: usize| {
            let (above, below) = (&rows[row.saturating_sub(step)], &rows[(row + step).min(last)]);
            combine(&combine(above, below), &rows[row])
        };
        rows = (0..=last).map(with_neighbours).collect();
        reached += step;
    }
    rows
}

/// The runs of `rows` that are joined to a seed, by flood fill.
fn connected_to(seeds: &[Row], rows: &[Row]) -> Vec<Row> {
    let mut is_reached: Vec<_> = rows.iter().map(|row| vec![false; row.len()]).collect();
    let mut open: Vec<_> = (seeds.iter().enumerate())
        .flat_map(|(row, seeds)| seeds.iter().map(move |seed| (row, seed.clone())))
        .collect();
    while let Some((row, columns)) = open.pop() {
        let first = rows[row].partition_point(|run| run.end <= columns.start);
        let overlapping = rows[row][first..].iter().take_while(|run| run.start < columns.end);
        for (run, is_reached) in overlapping.zip(&mut is_reached[row][first..]) {
            if !std::mem::replace(is_reached, true) {
                let beside = [row.wrapping_sub(1), row + 1].into_iter();
                open.extend(beside.filter(|&row| row < rows.len()).map(|row| (row, run.clone())));
            }
        }
    }
    let reached = |(row, is_reached): (&Row, Vec<bool>)| {
        row.iter().zip(is_reached).filter(|(_, is)| *is).map(|(run, _)| run.clone()).collect()
    };
    rows.iter().zip(is_reached).map(reached).collect()
}

/// The voids that lie straight in from a long void stretch of the map's edge.
fn margins(voids: &[Row], size: UVec2, edges: [bool; 4]) -> Vec<Row> {
    let shortest = ((f64::from(size.min_element()) * MARGIN_SHARE) as usize).max(2) + 1;
    let mut margins = vec![Row::new(); voids.len()];
    let southward: Vec<usize> = (0..voids.len()).collect();
    let northward = southward.iter().rev().copied().collect();
    for (order, _) in
        [&southward, &northward].into_iter().zip(edges).filter(|(_, is_edge)| *is_edge)
    {
        let mut open: Row = voids[order[0]].clone();
        open.retain(|run| run.len() >= shortest);
        for &row in order {
            open = intersection(&open, &voids[row]);
            margins[row] = union(&margins[row], &open);
        }
    }
    let western = |row: usize| voids[row].first().filter(|run| run.start == 0);
    let eastern = |row: usize| voids[row].last().filter(|run| run.end == size.x);
    let sides: [Vec<_>; 2] = [
        southward.iter().map(|&row| western(row)).collect(),
        southward.iter().map(|&row| eastern(row)).collect(),
    ];
    for (side, _) in sides.into_iter().zip(&edges[2..]).filter(|(_, is_edge)| **is_edge) {
        let stretches = southward.split(|&row| side[row].is_none());
        for &row in stretches.filter(|rows| rows.len() >= shortest).flatten() {
            margins[row] = union(&margins[row], &Row::from_iter(side[row].cloned()));
        }
    }
    margins
}

fn intersection(a: &Row, b: &Row) -> Row {
    let (mut a, mut b, mut both) = (a.as_slice(), b.as_slice(), Row::new());
    while let ([one, rest_of_a @ ..], [other, rest_of_b @ ..]) = (a, b) {
        let shared = one.start.max(other.start)..one.end.min(other.end);
        both.extend((!shared.is_empty()).then_some(shared));
        if one.end < other.end { a = rest_of_a } else { b = rest_of_b }
    }
    both
}

fn union(a: &Row, b: &Row) -> Row {
    merged([a.as_slice(), b].concat())
}

/// Sorts runs, and joins those that touch.
fn merged(mut runs: Row) -> Row {
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    runs
}
