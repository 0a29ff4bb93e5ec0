//! Greedy insertion: add the sample that the mesh misses most, until none is missed by much.

use std::collections::BinaryHeap;

use glam::IVec2;

use super::scan::Plane;
use super::triangulation::{Triangulation, Vertex};
use crate::terrain::grid::Grid;

/// How much of a kink beside a chunk's side counts as an error on it.
const KINK_SHARE: f32 = 1.0 / 6.0;

impl Triangulation {
    pub fn facet(&self, corners: [Vertex; 3]) -> Plane {
        Plane {
            points: corners.map(|vertex| self.point(vertex)),
            heights: corners.map(|vertex| self.heights[usize::from(vertex)]),
        }
    }
}

/// A mesh of only the vertices that must stay where they are, and each side's vertices clockwise.
///
/// A side's vertices depend only on the samples along it, so two chunks of one tolerance meet
/// exactly, without knowing of each other.
pub fn frame(grid: &Grid, tolerance: f32, lattice: i32) -> (Triangulation, [Vec<Vertex>; 4]) {
    let corners = [IVec2::ZERO, grid.last.with_y(0), grid.last, grid.last.with_x(0)];
    let mut mesh = Triangulation::rectangle(corners.map(|corner| (corner, grid.height(corner))));
    let mut changed = vec![0];
    let mut add = |point: IVec2| {
        let triangle = mesh.locate(changed[0], point);
        mesh.insert(triangle, point, grid.height(point), &mut changed)
    };

    let sides = std::array::from_fn(|side| {
        let (first, last) = (side, (side + 1) % 4);
        let (from, to) = (corners[first].min(corners[last]), corners[first].max(corners[last]));
        let mut points = Vec::new();
        let mut start = from;
        while start != to {
            let end = start.saturating_add(IVec2::splat(lattice)).min(to);
            simplify_line(grid, start, end, tolerance, &mut points);
            points.extend((end != to).then_some(end));
            start = end;
        }
        if from != corners[first] {
            points.reverse();
        }
        [first as Vertex]
            .into_iter()
            .chain(points.into_iter().map(&mut add))
            .chain([last as Vertex])
            .collect()
    });
    let is_by_hole = |point: IVec2| is_by_hole_edge(grid, point);
    if grid.holes.is_some() {
        for point in grid.points().filter(|&point| !grid.is_on_border(point) && is_by_hole(point)) {
            add(point);
        }
    }
    let knots = Grid { last: grid.last / lattice, ..*grid }.points().map(|knot| knot * lattice);
    for point in knots.filter(|&point| !grid.is_on_border(point) && !is_by_hole(point)) {
        add(point);
    }
    (mesh, sides)
}

/// Both sides of a hole's edge are kept, so that the triangles in it can be left out exactly.
fn is_by_hole_edge(grid: &Grid, point: IVec2) -> bool {
    let differs = |index: i32| {
        grid.is_hole(point + IVec2::new(index % 3, index / 3) - 1) != grid.is_hole(point)
    };
    grid.holes.is_some() && (0..9).any(differs)
}

/// How sharply the two lines next to a side bend at a sample. A spike there needs a vertex at its
/// foot, or its triangles would stretch along the side, which refinement may not add to.
fn kink_beside(grid: &Grid, point: IVec2, way: IVec2) -> f32 {
    let kink = |at: IVec2| grid.height(at - way) - 2.0 * grid.height(at) + grid.height(at + way);
    kink(point + way.perp()).abs().max(kink(point - way.perp()).abs())
}

/// Douglas and Peucker's method: lists, in order, the samples to keep between two ends.
fn simplify_line(grid: &Grid, from: IVec2, to: IVec2, tolerance: f32, kept: &mut Vec<IVec2>) {
    let (length, way) = ((to - from).max_element(), (to - from).signum());
    let (start, rise) = (grid.height(from), (grid.height(to) - grid.height(from)) / length as f32);
    let worst = (1..length)
        .map(|step| {
            let point = from + way * step;
            let error = (grid.height(point) - start - rise * step as f32).abs();
            let error = error.max(KINK_SHARE * kink_beside(grid, point, way));
            (if is_by_hole_edge(grid, point) { f32::INFINITY } else { error }, point)
        })
        .max_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((_, point)) = worst.filter(|&(error, _)| error > tolerance) {
        simplify_line(grid, from, point, tolerance, kept);
        kept.push(point);
        simplify_line(grid, point, to, tolerance, kept);
    }
}

pub fn refine(mesh: &mut Triangulation, grid: &Grid, tolerance: f32) {
    let number = |point: IVec2| (point.y * (grid.last.x + 1) + point.x) as usize;
    let mut is_vertex = vec![false; number(grid.last) + 1];
    mesh.points.iter().for_each(|&point| is_vertex[number(point)] = true);

    // A positive float's bits sort as it does.
    let mut queue: BinaryHeap<(u32, u32)> = BinaryHeap::new();
    let mut candidates: Vec<Option<(f32, IVec2)>> = Vec::new();
    let mut changed: Vec<usize> = (0..mesh.slots()).collect();
    loop {
        candidates.resize(mesh.slots(), None);
        let is_free = |point: IVec2| !grid.is_on_border(point) && !is_vertex[number(point)];
        for triangle in changed.drain(..) {
            let facet = mesh.facet(mesh.corners(triangle));
            candidates[triangle] = facet.worst(grid, tolerance, is_free).or_else(|| {
                let mut strays = (0..3).flat_map(|edge| facet.strays(edge, grid, tolerance));
                strays.find_map(|(error, beside)| {
                    Some((error, beside.into_iter().find(|&point| is_free(point))?))
                })
            });
            queue.extend(candidates[triangle].map(|(error, _)| (error.to_bits(), triangle as u32)));
        }
        let Some((queued, triangle)) = queue.pop() else { return };
        // The triangle may have changed since it was queued.
        let triangle = triangle as usize;
        if let Some((_, point)) =
            candidates[triangle].filter(|(error, _)| error.to_bits() == queued)
        {
            if !std::mem::replace(&mut is_vertex[number(point)], true) {
                mesh.insert(mesh.locate(triangle, point), point, grid.height(point), &mut changed);
            }
            if !changed.contains(&triangle) {
                changed.push(triangle);
            }
        }
    }
}
