//! A chunk's mesh: the fewest triangles that we can find within a tolerance, as one strip.

mod refine;
mod scan;
mod strip;
#[cfg(test)]
mod tests;
mod thin;
mod triangulation;

use std::ops::Range;

use glam::{I64Vec2, IVec2, UVec2, Vec3};

use super::grid::{Grid, range_of};
use super::ground::Ground;
use super::node::{Node, PAGE_STEPS};
use super::page::Page;
use crate::heights::Region;
use triangulation::Vertex;

/// Greedy insertion goes on to this share of the tolerance, which leaves thinning room to choose.
const GREEDY_SHARE: f32 = 0.6;
/// The cost that a vertex must save to be kept, where the tolerance is one step between samples.
const VERTEX_PRICE: f32 = 4.0;
/// An envelope rests on the highest of this many of the finest samples each way.
const ENVELOPE_WINDOW: u32 = 4;

/// Which samples a mesh is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipe {
    /// Those needed to stay within this many metres of them all.
    Adaptive { tolerance: f32, thinned: bool },
    /// Every n-th of each row and column.
    Regular { spacing: i32 },
    /// The same, lifted to the top of the ground round each. Of a canopy or any other ground that
    /// is rougher than pixels can show, the top is all that is seen.
    Envelope { spacing: i32 },
}

/// Where the parts of a mesh lie in its indices. Each part is a strip of its own.
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub surface: Range<u32>,
    /// A wall hanging from each side, to cover the crack to a neighbour of other detail.
    pub skirts: [Range<u32>; 4],
    /// Vertices from this one on are the skirts' lower edges. The vertex shader lowers them.
    pub first_hem: u32,
}

pub struct Mesh {
    /// Cells from the node's corner along x and z; metres along y. Whole cells are exact in `f32`,
    /// so neighbours' shared vertices land on the very same spot of the screen.
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u16>,
    pub parts: Parts,
}

/// Vertices on the grid, the surface's strip, and each side's vertices clockwise.
struct Layout {
    vertices: Vec<(IVec2, f32)>,
    strip: Vec<Vertex>,
    sides: [Vec<Vertex>; 4],
}

impl Mesh {
    pub fn build(ground: &Ground, page: &Page, node: Node, recipe: Recipe) -> Self {
        let grid = page.grid(ground, node);
        let extent = ground.extent(node);
        let cells_at = |point: IVec2| (point.as_i64vec2() << page.node.sample_level()).min(extent);
        let layout = match recipe {
            Recipe::Adaptive { tolerance, thinned } => {
                let step =
                    ground.cell.min_element() as f32 * (1 << page.node.sample_level()) as f32;
                // Near the eye a few triangles cover many pixels, so accuracy is cheap there.
                let farness = tolerance / step;
                let strictness = (farness / 2.0).powf(0.25).clamp(0.55, 1.0);
                let price = thinned.then_some(VERTEX_PRICE * farness);
                adaptive(
                    &grid,
                    tolerance * strictness,
                    price,
                    longest_edge(ground, page, tolerance),
                )
            }
            Recipe::Regular { spacing } => regular(&grid, spacing),
            Recipe::Envelope { spacing } => {
                let mut layout = regular(&grid, spacing);
                for (point, height) in &mut layout.vertices {
                    *height = match ground.is_streamed() {
                        true => top_on_page(&grid, *point),
                        false => top_around(ground, node.origin() + cells_at(*point)),
                    };
                }
                layout
            }
        };
        let (vertices, indices, parts) = add_skirts(&grid, layout);

        let (positions, normals) = (vertices.into_iter())
            .map(|(point, height)| {
                let cells = cells_at(point);
                let cell = node.origin() + cells;
                let scale = page.difference_scale(ground, cell) / page.stretch(cell);
                let fall = |way: IVec2| grid.height(point - way) - grid.height(point + way);
                let normal = Vec3::new(fall(IVec2::X) * scale.x, 1.0, fall(IVec2::Y) * scale.y);
                (Vec3::new(cells.x as f32, height, cells.y as f32), normal.normalize())
            })
            .unzip();
        Self { positions, normals, indices, parts }
    }
}

fn top_around(ground: &Ground, cell: I64Vec2) -> f32 {
    let origin = cell - i64::from(ENVELOPE_WINDOW / 2);
    let region = Region { level: 0, origin, size: UVec2::splat(ENVELOPE_WINDOW) };
    range_of(&ground.read(region, true).heights).1
}

/// The page's own samples stand in for the finest, which would all have to be fetched.
fn top_on_page(grid: &Grid, point: IVec2) -> f32 {
    let (first, side) = (point - ENVELOPE_WINDOW as i32 / 2, ENVELOPE_WINDOW as i32);
    let rows = (first.y..first.y + side).map(|row| grid.row(row, first.x..=first.x + side - 1));
    rows.map(|row| range_of(row).1).fold(f32::MIN, f32::max)
}

/// The most steps, as a power of two, that an edge may span and still follow the body's curve.
fn longest_edge(ground: &Ground, page: &Page, tolerance: f32) -> i32 {
    let step =
        (ground.cell * ground.stretches.1).max_element() * f64::from(1 << page.node.sample_level());
    // A square's diagonal then sags by an eighth of the tolerance.
    let metres =
        ground.radius().map_or(f64::INFINITY, |it| (it * f64::from(tolerance) / 2.0).sqrt());
    1 << ((metres / step) as usize).clamp(1, PAGE_STEPS).ilog2()
}

/// With a price, the mesh is thinned. Every `lattice`th sample of every such row is kept.
fn adaptive(grid: &Grid, tolerance: f32, price: Option<f32>, lattice: i32) -> Layout {
    let (mut mesh, sides) = refine::frame(grid, tolerance * GREEDY_SHARE, lattice);
    let fixed = mesh.points.len();
    refine::refine(&mut mesh, grid, tolerance * GREEDY_SHARE);
    if let Some(price) = price {
        thin::thin(&mut mesh, grid, tolerance, price, fixed);
    }
    let is_left_out = |triangle| {
        mesh.is_removed(triangle)
            || mesh.corners(triangle).into_iter().any(|corner| grid.is_hole(mesh.point(corner)))
    };
    let strip = strip::stripify(&mesh, (0..mesh.slots()).map(is_left_out).collect());
    Layout { vertices: mesh.points.into_iter().zip(mesh.heights).collect(), strip, sides }
}

fn regular(grid: &Grid, spacing: i32) -> Layout {
    let last = (grid.last + spacing - 1) / spacing;
    let vertices: Vec<_> = (Grid { last, ..*grid }.points())
        .map(|point| (point * spacing).min(grid.last))
        .map(|point| (point, grid.height(point)))
        .collect();
    let at = |column: i32, row: i32| (row * (last.x + 1) + column) as Vertex;
    let is_hole = |vertex: Vertex| grid.is_hole(vertices[usize::from(vertex)].0);
    let mut strip = Vec::new();
    for row in 0..last.y {
        add_ladder(
            &mut strip,
            (0..=last.x).map(|column| [at(column, row), at(column, row + 1)]),
            is_hole,
        );
    }
    let sides = [
        (0..=last.x).map(|column| at(column, 0)).collect(),
        (0..=last.y).map(|row| at(last.x, row)).collect(),
        (0..=last.x).rev().map(|column| at(column, last.y)).collect(),
        (0..=last.y).rev().map(|row| at(0, row)).collect(),
    ];
    Layout { vertices, strip, sides }
}

/// Adds a band of quads to a strip, leaving out those that touch a hole.
fn add_ladder(
    strip: &mut Vec<Vertex>,
    rungs: impl Iterator<Item = [Vertex; 2]>,
    is_hole: impl Fn(Vertex) -> bool,
) {
    let rungs: Vec<_> = rungs.collect();
    for run in rungs.split(|rung| rung.iter().copied().any(&is_hole)).filter(|run| run.len() > 1) {
        if let Some(&last) = strip.last() {
            strip.extend([last, run[0][0]]);
        }
        // Starting at an odd index makes the first triangle, and so all of them, clockwise.
        strip.extend(if strip.len().is_multiple_of(2) { Some(run[0][0]) } else { None });
        strip.extend(run.as_flattened());
    }
}

/// Also numbers the vertices by first use, which drops the unused and helps the GPU's caches.
fn add_skirts(grid: &Grid, layout: Layout) -> (Vec<(IVec2, f32)>, Vec<u16>, Parts) {
    let mut numbers = vec![None; layout.vertices.len()];
    let mut vertices = Vec::new();
    let mut renumber = |old: &Vertex| {
        *numbers[usize::from(*old)].get_or_insert_with(|| {
            vertices.push(layout.vertices[usize::from(*old)]);
            (vertices.len() - 1) as Vertex
        })
    };
    let mut indices: Vec<_> = layout.strip.iter().map(&mut renumber).collect();
    let sides =
        layout.sides.each_ref().map(|side| side.iter().map(&mut renumber).collect::<Vec<_>>());

    let (surface, first_hem) = (0..indices.len() as u32, vertices.len() as u32);
    let skirts = sides.map(|side| {
        let hems = vertices.len() as Vertex..;
        side.iter().for_each(|&top| vertices.push(vertices[usize::from(top)]));
        let mut skirt = Vec::new();
        let is_hole = |vertex: Vertex| grid.is_hole(vertices[usize::from(vertex)].0);
        add_ladder(&mut skirt, side.into_iter().zip(hems).map(|(top, hem)| [hem, top]), is_hole);
        let start = indices.len() as u32;
        indices.extend(skirt);
        start..indices.len() as u32
    });
    (vertices, indices, Parts { surface, skirts, first_hem })
}
