//! Improves a greedy mesh: turns its edges, shifts its vertices, and removes those that then do
//! little. No step takes any sample further than the tolerance from the mesh.

use glam::IVec2;

use super::scan::{Plane, Pull};
use super::triangulation::{Edge, Triangulation, Vertex, area, is_wrong_diagonal, next};
use crate::terrain::grid::Grid;

const ROUNDS: usize = 3;
/// How many samples a vertex may move at once.
const REACH: f32 = 3.0;

struct Thinner<'a> {
    mesh: &'a mut Triangulation,
    grid: &'a Grid<'a>,
    tolerance: f32,
    /// Each triangle's [`Plane::cost`].
    costs: Vec<f32>,
    /// The edges that leave the vertex in hand, and the vertices that they lead to.
    spokes: Vec<Edge>,
    ring: Vec<Vertex>,
    trial: Vec<f32>,
}

/// Vertices numbered below `fixed` stay as they are. `price` is the cost that a vertex must save
/// to be worth its two triangles.
pub fn thin(mesh: &mut Triangulation, grid: &Grid, tolerance: f32, price: f32, fixed: usize) {
    let mut free: Vec<Vertex> = (fixed as Vertex..mesh.points.len() as Vertex).collect();
    let costs = (0..mesh.slots())
        .map(|triangle| {
            mesh.facet(mesh.corners(triangle)).cost(grid, tolerance).unwrap_or_default()
        })
        .collect();
    let mut thinner = Thinner {
        mesh,
        grid,
        tolerance,
        costs,
        spokes: Vec::new(),
        ring: Vec::new(),
        trial: Vec::new(),
    };
    for round in 1..=ROUNDS {
        thinner.flip_edges();
        // The cheapest go first.
        let price = price * round as f32 / ROUNDS as f32;
        free.retain(|&vertex| {
            thinner.pick_up(vertex);
            let is_removed = thinner.remove(price);
            if !is_removed {
                thinner.shift(vertex);
            }
            !is_removed
        });
    }
}

impl Thinner<'_> {
    /// `None` if the triangle is turned over, or strays too far.
    fn cost(&self, facet: Plane) -> Option<f32> {
        let [a, b, c] = facet.points;
        let has_wrong_diagonal =
            is_wrong_diagonal(a, b) || is_wrong_diagonal(b, c) || is_wrong_diagonal(c, a);
        // A triangle that touches a hole is left out, and must not take ground with it.
        let touches_hole = facet.points.iter().any(|&point| self.grid.is_hole(point));
        (area(facet.points) > 0 && !has_wrong_diagonal && !touches_hole)
            .then(|| facet.cost(self.grid, self.tolerance))?
    }

    /// Costs some new triangles into `trial`, and gives their sum if it is under `limit`.
    fn attempt(
        &mut self,
        limit: f32,
        count: usize,
        facet: impl Fn(&Self, usize) -> Plane,
    ) -> Option<f32> {
        self.trial.clear();
        let mut sum = 0.0;
        for index in 0..count {
            let cost = self.cost(facet(self, index)).filter(|cost| sum + cost < limit)?;
            self.trial.push(cost);
            sum += cost;
        }
        // A sliver can pass between the samples, and so between their errors.
        (0..count)
            .all(|index| facet(self, index).strays(0, self.grid, self.tolerance).next().is_none())
            .then_some(sum)
    }

    /// Turns edges to run along ridges and valleys, which Delaunay's rule knows nothing of.
    fn flip_edges(&mut self) {
        for edge in 0..3 * self.mesh.slots() {
            if let Some(twin) = self.mesh.twin(edge).filter(|&twin| twin > edge)
                && let Some([a, b, c, d]) = self.mesh.quad(edge)
                && let before = self.costs[edge / 3] + self.costs[twin / 3]
                && self
                    .attempt(before, 2, |own, index| own.mesh.facet([[d, c, a], [c, d, b]][index]))
                    .is_some()
            {
                self.mesh.flip(edge);
                (self.costs[edge / 3], self.costs[twin / 3]) = (self.trial[0], self.trial[1]);
            }
        }
    }

    fn pick_up(&mut self, vertex: Vertex) {
        self.spokes.clear();
        self.spokes.extend(self.mesh.spokes(vertex));
        self.ring.clear();
        self.ring.extend(self.spokes.iter().map(|&spoke| self.mesh.start(next(spoke))));
    }

    fn fan_cost(&self) -> f32 {
        self.spokes.iter().map(|spoke| self.costs[spoke / 3]).sum()
    }

    fn around(&self, step: usize) -> Vertex {
        self.ring[if step < self.ring.len() { step } else { step - self.ring.len() }]
    }

    /// Tries sliding the vertex in hand onto each of its neighbours.
    fn remove(&mut self, price: f32) -> bool {
        let (mut limit, mut best) = (self.fan_cost() + price, None);
        let count = self.ring.len();
        for hub in 0..count {
            let facet = |own: &Self, index: usize| {
                own.mesh.facet([
                    own.around(hub),
                    own.around(hub + index + 1),
                    own.around(hub + index + 2),
                ])
            };
            if let Some(cost) = self.attempt(limit, count - 2, facet) {
                (limit, best) = (cost, Some((hub, self.trial.clone())));
            }
        }
        let Some((hub, costs)) = best else { return false };
        for (index, cost) in costs.into_iter().enumerate() {
            self.costs[self.spokes[(hub + index + 1) % count] / 3] = cost;
        }
        self.mesh.collapse(self.spokes[hub]);
        true
    }

    /// Moves the vertex in hand to where its triangles fit better. It need not stay on the ground:
    /// a mesh that passes through the bumps is nearer them than one that rests on their tops.
    fn shift(&mut self, vertex: Vertex) {
        let index = usize::from(vertex);
        let mut pull = Pull::default();
        for step in 0..self.ring.len() {
            self.mesh.facet([vertex, self.around(step), self.around(step + 1)]).add_pull(
                self.grid,
                self.tolerance,
                &mut pull,
            );
        }
        let (point, height) = (self.mesh.points[index], self.mesh.heights[index]);
        let (way, rise) = pull.best_move(REACH);
        let moves = [(point + way, height + rise), (point, height + pull.best_move(0.0).1)];
        for (point, height) in moves.into_iter().skip(usize::from(way == IVec2::ZERO)) {
            let facet = |own: &Self, step: usize| {
                let mut facet = own.mesh.facet([vertex, own.around(step), own.around(step + 1)]);
                (facet.points[0], facet.heights[0]) = (point, height);
                facet
            };
            if self.attempt(self.fan_cost(), self.ring.len(), facet).is_some() {
                (self.mesh.points[index], self.mesh.heights[index]) = (point, height);
                for (spoke, &cost) in self.spokes.iter().zip(&self.trial) {
                    self.costs[spoke / 3] = cost;
                }
                return;
            }
        }
    }
}
