//! A triangulation of points on a grid, as half-edges.

use glam::IVec2;

/// A half-edge. Triangle `t` has edges `3t`, `3t + 1` and `3t + 2`, clockwise as seen from above.
pub type Edge = usize;
pub type Vertex = u16;

const NONE: u32 = u32::MAX;

pub fn next(edge: Edge) -> Edge {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

pub fn previous(edge: Edge) -> Edge {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
}

/// Twice the area; positive if the corners run clockwise.
pub fn area([a, b, c]: [IVec2; 3]) -> i32 {
    (b - a).perp_dot(c - a)
}

#[derive(Default)]
pub struct Triangulation {
    pub points: Vec<IVec2>,
    pub heights: Vec<f32>,
    /// The vertex that each edge starts from.
    starts: Vec<Vertex>,
    twins: Vec<u32>,
    /// An edge that starts from each vertex.
    leaving: Vec<u32>,
}

impl Triangulation {
    /// Two triangles on the corners, which are given clockwise from the north-west.
    pub fn rectangle(corners: [(IVec2, f32); 4]) -> Self {
        let mut mesh = Self::default();
        let [nw, ne, se, sw] = corners.map(|(point, height)| mesh.add_vertex(point, height));
        let (upper, lower) = (mesh.add_triangle(), mesh.add_triangle());
        mesh.set(upper, [ne, sw, nw], [None; 3]);
        mesh.set(lower, [sw, ne, se], [Some(3 * upper), None, None]);
        mesh
    }

    /// One more than the highest triangle number. Some below it may have been removed.
    pub fn slots(&self) -> usize {
        self.starts.len() / 3
    }

    pub fn is_removed(&self, triangle: usize) -> bool {
        self.starts[3 * triangle] == self.starts[3 * triangle + 1]
    }

    pub fn start(&self, edge: Edge) -> Vertex {
        self.starts[edge]
    }

    pub fn twin(&self, edge: Edge) -> Option<Edge> {
        Some(self.twins[edge]).filter(|&twin| twin != NONE).map(|twin| twin as Edge)
    }

    pub fn corners(&self, triangle: usize) -> [Vertex; 3] {
        std::array::from_fn(|corner| self.starts[3 * triangle + corner])
    }

    pub fn point(&self, vertex: Vertex) -> IVec2 {
        self.points[usize::from(vertex)]
    }

    /// The edges that leave a vertex inside the mesh, in turn.
    pub fn spokes(&self, vertex: Vertex) -> impl Iterator<Item = Edge> {
        let first = self.leaving[usize::from(vertex)] as Edge;
        std::iter::successors(Some(first), move |&edge| {
            self.twin(previous(edge)).filter(|&edge| edge != first)
        })
    }

    /// Walks from a triangle to the one that holds a point. This ends in a Delaunay mesh.
    pub fn locate(&self, mut triangle: usize, point: IVec2) -> usize {
        let is_beyond = |&edge: &Edge| self.side_of(edge, point) < 0;
        while let Some(twin) =
            (3 * triangle..3 * triangle + 3).find(is_beyond).and_then(|edge| self.twin(edge))
        {
            triangle = twin / 3;
        }
        triangle
    }

    fn side_of(&self, edge: Edge, point: IVec2) -> i32 {
        area([self.point(self.start(edge)), self.point(self.start(next(edge))), point])
    }

    /// Adds a point in or on a triangle, keeps the mesh Delaunay, and lists the triangles changed.
    pub fn insert(
        &mut self,
        triangle: usize,
        point: IVec2,
        height: f32,
        changed: &mut Vec<usize>,
    ) -> Vertex {
        let vertex = self.add_vertex(point, height);
        let own = [3 * triangle, 3 * triangle + 1, 3 * triangle + 2];
        // The edges round the hole that the point will fill with a fan.
        let mut rim = own.to_vec();
        let mut slots = vec![triangle];
        let mut is_closed = true;
        if let Some(split) = own.into_iter().find(|&edge| self.side_of(edge, point) == 0) {
            rim = vec![next(split), previous(split)];
            match self.twin(split) {
                Some(twin) => {
                    rim.extend([next(twin), previous(twin)]);
                    slots.push(twin / 3);
                }
                None => is_closed = false,
            }
        }
        let rim: Vec<_> = rim
            .into_iter()
            .map(|edge| (self.start(edge), self.start(next(edge)), self.twin(edge)))
            .collect();
        slots.resize_with(rim.len(), || self.add_triangle());
        for (index, &(from, to, outside)) in rim.iter().enumerate() {
            let before = (index > 0).then(|| 3 * slots[index - 1] + 1);
            let after = (is_closed && index + 1 == rim.len()).then_some(3 * slots[0] + 2);
            self.set(slots[index], [from, to, vertex], [outside, after, before]);
        }

        changed.clone_from(&slots);
        while let Some(triangle) = slots.pop() {
            if let Some(twin) =
                self.twin(3 * triangle).filter(|_| self.breaks_delaunay(3 * triangle))
            {
                self.flip(3 * triangle);
                slots.extend([triangle, twin / 3]);
                changed.push(twin / 3);
            }
        }
        vertex
    }

    /// The two ends of an inner edge, then the far corners of its own triangle and of its twin's.
    pub fn quad(&self, edge: Edge) -> Option<[Vertex; 4]> {
        let twin = self.twin(edge)?;
        Some([edge, twin, previous(edge), previous(twin)].map(|edge| self.start(edge)))
    }

    fn breaks_delaunay(&self, edge: Edge) -> bool {
        let Some([a, b, c, d]) = self.quad(edge).map(|quad| quad.map(|vertex| self.point(vertex)))
        else {
            return false;
        };
        let [p, q, r] = [a, b, c].map(|corner| (corner - d).as_i64vec2());
        let inside = p.length_squared() * q.perp_dot(r)
            + q.length_squared() * r.perp_dot(p)
            + r.length_squared() * p.perp_dot(q);
        // A cell's four corners lie on one circle. The tie goes to the collider's diagonal.
        inside > 0 || inside == 0 && is_wrong_diagonal(a, b)
    }

    /// Swaps an inner edge for its quad's other diagonal. The own triangle's far corner becomes
    /// the last corner of both triangles.
    pub fn flip(&mut self, edge: Edge) {
        let (Some(twin), Some([a, b, c, d])) = (self.twin(edge), self.quad(edge)) else { return };
        let [bc, ca, ad, db] =
            [next(edge), previous(edge), next(twin), previous(twin)].map(|edge| self.twin(edge));
        self.set(edge / 3, [a, d, c], [ad, None, ca]);
        self.set(twin / 3, [d, b, c], [db, bc, Some(edge / 3 * 3 + 1)]);
    }

    /// Removes the inner vertex that an edge starts from, by sliding it to the edge's other end.
    pub fn collapse(&mut self, edge: Edge) {
        let (Some(twin), Some([gone, kept, ..])) = (self.twin(edge), self.quad(edge)) else {
            return;
        };
        for spoke in self.spokes(gone).collect::<Vec<_>>() {
            self.starts[spoke] = kept;
        }
        for side in [edge, twin] {
            let (one, other) = (self.twin(next(side)), self.twin(previous(side)));
            for (this, that) in [(one, other), (other, one)] {
                if let Some(this) = this {
                    self.twins[this] = that.map_or(NONE, |that| that as u32);
                    for edge in [this, next(this)] {
                        self.leaving[usize::from(self.starts[edge])] = edge as u32;
                    }
                }
            }
            self.starts[side / 3 * 3..][..3].fill(kept);
            self.twins[side / 3 * 3..][..3].fill(NONE);
        }
    }

    fn add_vertex(&mut self, point: IVec2, height: f32) -> Vertex {
        self.points.push(point);
        self.heights.push(height);
        self.leaving.push(NONE);
        (self.points.len() - 1) as Vertex
    }

    fn add_triangle(&mut self) -> usize {
        self.starts.extend([0; 3]);
        self.twins.extend([NONE; 3]);
        self.slots() - 1
    }

    fn set(&mut self, triangle: usize, corners: [Vertex; 3], twins: [Option<Edge>; 3]) {
        for (edge, (corner, twin)) in (3 * triangle..).zip(corners.into_iter().zip(twins)) {
            self.starts[edge] = corner;
            self.leaving[usize::from(corner)] = edge as u32;
            self.twins[edge] = twin.map_or(NONE, |twin| twin as u32);
            if let Some(twin) = twin {
                self.twins[twin] = edge as u32;
            }
        }
    }
}

/// Whether an edge crosses one cell from north-west to south-east, which the collider's don't.
pub fn is_wrong_diagonal(a: IVec2, b: IVec2) -> bool {
    a - b == IVec2::ONE || b - a == IVec2::ONE
}
