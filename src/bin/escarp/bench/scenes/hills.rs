//! One grid of hills in one draw, joined, culled and laid out in several ways.

use escarp::Camera;
use escarp::glam::{Mat4, UVec2, Vec2, Vec3};
use escarp::gpu::{
    Canvas, Cull, Declaration, Gpu, Index, IndexBuffer, Pass, Pipeline, PipelineDesc, Rate, Result,
    Topology, Vertex, VertexBuffer,
};
use escarp::half::f16;
use escarp::render::TerrainVertex;

/// Along each side.
pub const CELLS: u32 = 512;
const SIDE: u32 = CELLS + 1;

/// How the rows of triangles are indexed.
#[derive(Clone, Copy, PartialEq)]
pub enum Joins {
    /// One strip, with two repeated indices between rows.
    Degenerate,
    /// A strip a row, with the restart index between.
    Restart,
    /// Three indices a triangle.
    List,
}

#[derive(Clone, Copy)]
pub enum Layout {
    /// [`TerrainVertex`]: 44 bytes of floats.
    Classic,
    /// 20 bytes.
    Packed,
    /// The classic fields, each in a stream of its own.
    Split,
}

#[derive(Clone, Copy)]
pub struct Method {
    pub joins: Joins,
    pub cull: Cull,
    pub layout: Layout,
}

impl Method {
    pub const CLASSIC: Self =
        Self { joins: Joins::Degenerate, cull: Cull::Back, layout: Layout::Classic };
}

escarp::vertex! {
    struct Packed {
        position: [i16; 4] => Short4Norm as Position,
        normal: [i8; 4] => Byte4Norm as Normal,
        uv: [f16; 2] => Half2 as TexCoord,
        tangent: [i8; 4] => Byte4Norm as Tangent,
    }
}
escarp::vertex! { struct Position { position: Vec3 => Float3 as Position } }
escarp::vertex! { struct Normal { normal: Vec3 => Float3 as Normal } }
escarp::vertex! { struct Uv { uv: Vec2 => Float2 as TexCoord } }
escarp::vertex! { struct Tangent { tangent: Vec3 => Float3 as Tangent } }
escarp::block! { struct HillsPush { to_clip: Mat4 } }

pub struct Hills {
    pipeline: Pipeline,
    streams: Vec<VertexBuffer>,
    indices: IndexBuffer,
}

impl Hills {
    pub fn new(canvas: &Canvas, Method { joins, cull, layout }: Method) -> Result<Self> {
        let gpu = canvas.gpu();
        let vertices = (0..SIDE * SIDE).map(vertex).collect();
        let streams = Streams { gpu, vertices, declaration: Default::default(), buffers: vec![] };
        let streams = match layout {
            Layout::Classic => streams.and(|vertex| vertex)?,
            Layout::Packed => streams.and(pack)?,
            Layout::Split => streams
                .and(|TerrainVertex { position, .. }| Position { position })?
                .and(|TerrainVertex { normal, .. }| Normal { normal })?
                .and(|TerrainVertex { uv, .. }| Uv { uv })?
                .and(|TerrainVertex { tangent, .. }| Tangent { tangent })?,
        };
        let desc = PipelineDesc {
            name: "hills",
            vertex_shader: spirv!("hills.vert"),
            fragment_shader: spirv!("flat.frag"),
            declaration: streams.declaration,
            topology: match joins {
                Joins::List => Topology::TriangleList,
                Joins::Degenerate | Joins::Restart => Topology::TriangleStrip,
            },
            primitive_restart: joins == Joins::Restart,
            cull,
            ..Default::default()
        };
        Ok(Self {
            pipeline: Pipeline::new(canvas, &desc)?,
            streams: streams.buffers,
            indices: IndexBuffer::new(gpu, &indices(joins))?,
        })
    }

    pub fn draw(&self, pass: &mut Pass, camera: &Camera) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.push(&HillsPush { to_clip: camera.projection(pass.size()) * camera.view() })?;
        (0..).zip(&self.streams).try_for_each(|(at, buffer)| pass.vertex_buffer(at, buffer))?;
        pass.index_buffer(&self.indices)?;
        pass.draw_indexed(0..self.indices.count(), 0..1)
    }
}

struct Streams<'a> {
    gpu: &'a Gpu,
    vertices: Vec<TerrainVertex>,
    declaration: Declaration,
    buffers: Vec<VertexBuffer>,
}

impl Streams<'_> {
    fn and<V: Vertex>(mut self, convert: fn(TerrainVertex) -> V) -> Result<Self> {
        let stream: Vec<V> = self.vertices.iter().copied().map(convert).collect();
        self.buffers.push(VertexBuffer::new(self.gpu, &stream)?);
        Ok(Self { declaration: self.declaration.and::<V>(Rate::Vertex), ..self })
    }
}

/// From -1 to 1 each way, and level at the edges, so that no underside shows.
fn height(place: Vec2) -> f32 {
    let wave = |frequency: f32| (place.x * frequency).sin() * (place.y * frequency + 1.0).cos();
    (1.0 - place * place).element_product() * (0.16 + 0.12 * wave(9.0) + 0.03 * wave(31.0))
}

fn vertex(index: u32) -> TerrainVertex {
    const STEP: f32 = 1.0 / CELLS as f32;
    let uv = UVec2::new(index % SIDE, index / SIDE).as_vec2() * STEP;
    let place = uv * 2.0 - 1.0;
    let slope =
        |way: Vec2| (height(place + way * STEP) - height(place - way * STEP)) / (2.0 * STEP);
    let (east, south) = (slope(Vec2::X), slope(Vec2::Y));
    TerrainVertex {
        position: Vec3::new(place.x, height(place), place.y),
        normal: Vec3::new(-east, 1.0, -south).normalize(),
        uv,
        tangent: Vec3::new(1.0, east, 0.0).normalize(),
    }
}

fn pack(vertex: TerrainVertex) -> Packed {
    let bytes = |unit: Vec3| (unit * 127.0).round().extend(0.0).as_i8vec4().to_array();
    Packed {
        position: (vertex.position * 32767.0).round().extend(0.0).as_i16vec4().to_array(),
        normal: bytes(vertex.normal),
        uv: vertex.uv.to_array().map(f16::from_f32),
        tangent: bytes(vertex.tangent),
    }
}

fn indices(joins: Joins) -> Vec<u32> {
    let mut indices = Vec::new();
    for first in (0..CELLS).map(|row| row * SIDE) {
        match joins {
            Joins::Degenerate if first > 0 => indices.extend([first + SIDE - 1, first]),
            Joins::Restart if first > 0 => indices.push(u32::RESTART),
            _ => {}
        }
        let cell = |at: u32| [at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1];
        match joins {
            Joins::List => indices.extend((first..first + CELLS).flat_map(cell)),
            _ => indices.extend((first..first + SIDE).flat_map(|at| [at, at + SIDE])),
        }
    }
    indices
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each from its least corner, in its own winding, without the degenerate ones.
    fn triangles(corners: impl Iterator<Item = [u32; 3]>) -> Vec<[u32; 3]> {
        let whole = corners.filter(|[a, b, c]| a != b && b != c && a != c);
        whole.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect()
    }

    #[test]
    fn every_joining_gives_the_same_triangles_facing_up() {
        let list = triangles(indices(Joins::List).as_chunks().0.iter().copied());
        assert_eq!(list.len() as u32, 2 * CELLS * CELLS);
        let [a, b, c] = list[0].map(|index| vertex(index).position);
        assert!((b - a).cross(c - a).y > 0.0);
        for joins in [Joins::Degenerate, Joins::Restart] {
            let indices = indices(joins);
            let corners = indices.split(|&index| index == u32::RESTART).flat_map(|strip| {
                let wound = |(at, &[a, b, c]): (usize, &[u32; 3])| {
                    if at % 2 == 0 { [a, b, c] } else { [b, a, c] }
                };
                (0..).zip(strip.array_windows()).map(wound)
            });
            assert!(triangles(corners) == list);
        }
    }
}
