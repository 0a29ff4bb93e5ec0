//! Removes the vertices that greedy insertion added early and later ones made needless.

use super::triangulation::{Edge, Triangulation, Vertex, area, is_wrong_diagonal, next};
use crate::terrain::grid::Grid;

/// Vertices numbered below `fixed` stay. No sample ends up further than `tolerance` from the mesh.
pub fn thin(mesh: &mut Triangulation, grid: &Grid, tolerance: f32, fixed: usize) {
    let mut free: Vec<Vertex> = (fixed as Vertex..mesh.points.len() as Vertex).collect();
    for _ in 0..crate::tune("ROUNDS", 2.0) as usize {
        flip_edges(mesh, grid, tolerance);
        free.retain(|&vertex| !try_removing(mesh, grid, tolerance, vertex));
    }
}

/// `None` if the triangle is turned over, or strays too far.
fn cost(mesh: &Triangulation, grid: &Grid, tolerance: f32, corners: [Vertex; 3]) -> Option<f32> {
    let facet = mesh.facet(corners);
    let [a, b, c] = facet.points;
    let is_sound = area(facet.points) > 0
        && ![(a, b), (b, c), (c, a)].into_iter().any(|(a, b)| is_wrong_diagonal(a, b));
    is_sound.then(|| facet.cost(grid, tolerance))?
}

/// Turns edges to run along ridges and valleys, which Delaunay's rule knows nothing of.
fn flip_edges(mesh: &mut Triangulation, grid: &Grid, tolerance: f32) {
    let mut costs: Vec<f32> = (0..mesh.slots())
        .map(|triangle| cost(mesh, grid, tolerance, mesh.corners(triangle)).unwrap_or(0.0))
        .collect();
    for edge in 0..3 * mesh.slots() {
        let (Some(twin), Some([a, b, c, d])) =
            (mesh.twin(edge).filter(|&twin| twin > edge), mesh.quad(edge))
        else {
            continue;
        };
        let before = costs[edge / 3] + costs[twin / 3];
        if let Some(one) = cost(mesh, grid, tolerance, [a, d, c]).filter(|&one| one < before)
            && let Some(other) =
                cost(mesh, grid, tolerance, [d, b, c]).filter(|&other| one + other < before)
        {
            mesh.flip(edge);
            (costs[edge / 3], costs[twin / 3]) = (one, other);
        }
    }
}

fn try_removing(mesh: &mut Triangulation, grid: &Grid, tolerance: f32, vertex: Vertex) -> bool {
    let spokes: Vec<Edge> = mesh.spokes(vertex).collect();
    let ring: Vec<Vertex> = spokes.iter().map(|&spoke| mesh.start(next(spoke))).collect();
    let fan_cost = |hub: usize| -> Option<f32> {
        let around = |step: usize| ring[(hub + step) % ring.len()];
        (1..ring.len() - 1)
            .map(|step| cost(mesh, grid, tolerance, [ring[hub], around(step), around(step + 1)]))
            .sum()
    };
    let best = (0..ring.len())
        .filter_map(|hub| Some((fan_cost(hub)?, hub)))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    best.inspect(|&(_, hub)| mesh.collapse(spokes[hub])).is_some()
}
