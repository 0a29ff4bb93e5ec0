//! Turns triangles into one strip, joined by triangles with no area.

use super::triangulation::{Edge, Triangulation, Vertex, next, previous};

/// Walks from triangle to triangle, always to the one that has the fewest other ways in, so that
/// few are left stranded. `left_out` says which triangles are not wanted.
pub fn stripify(mesh: &Triangulation, mut left_out: Vec<bool>) -> Vec<Vertex> {
    let done = &mut left_out;
    let open = |done: &[bool], edge: Edge| mesh.twin(edge).filter(|twin| !done[twin / 3]);
    let ways = |done: &[bool], triangle: usize| {
        (0..3).filter(|side| open(done, 3 * triangle + side).is_some()).count()
    };
    let best_exit = |done: &[bool], edges: &[Edge]| {
        let exits =
            edges.iter().filter_map(|&edge| Some((ways(done, open(done, edge)? / 3), edge)));
        exits.min_by_key(|&(ways, _)| ways).map(|(_, edge)| edge)
    };

    let mut strip: Vec<Vertex> = Vec::new();
    // Triangles beside those already used: starting there keeps the vertex cache warm.
    let mut frontier: Vec<usize> = Vec::new();
    let mut unseen = 0..mesh.slots();
    loop {
        while frontier.pop_if(|triangle| done[*triangle]).is_some() {}
        let nearby = frontier.iter().rev().take(24).copied().filter(|&triangle| !done[triangle]);
        let start = nearby.min_by_key(|&triangle| ways(done, triangle));
        let Some(first) = start.or_else(|| unseen.find(|&triangle| !done[triangle])) else {
            return strip;
        };
        done[first] = true;
        let edges = [3 * first, 3 * first + 1, 3 * first + 2];
        let mut exit = best_exit(done, &edges).unwrap_or(edges[0]);
        join(&mut strip, [previous(exit), exit, next(exit)].map(|edge| mesh.start(edge)));

        while let Some(entry) = open(done, exit) {
            done[entry / 3] = true;
            let [older, newer] = [strip[strip.len() - 2], strip[strip.len() - 1]];
            // A strip leaves by the edge at its newer vertex, unless an index is spent to swap.
            let mut edges = [next(entry), previous(entry)];
            if mesh.start(next(entry)) != newer {
                edges.reverse();
            }
            exit = best_exit(done, &edges).unwrap_or(edges[0]);
            if exit != edges[0] {
                strip.push(older);
            }
            strip.push(mesh.start(previous(entry)));
            let passed = if exit == edges[0] { edges[1] } else { edges[0] };
            frontier.extend(open(done, passed).map(|twin| twin / 3));
        }
    }
}

/// Starts a new run with this triangle.
fn join(strip: &mut Vec<Vertex>, [a, b, c]: [Vertex; 3]) {
    if let Some(&last) = strip.last().filter(|&&last| last != a) {
        strip.extend([last, a]);
    }
    // Every second triangle of a strip is read backwards.
    let corners = if strip.len().is_multiple_of(2) { [a, b, c] } else { [a, c, b] };
    strip.extend(corners);
}
