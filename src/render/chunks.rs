//! The GPU's copy of the quadtree's meshes and tiles, and the draws that both looks share.

use std::ops::Range;

use glam::{DAffine3, DVec3, I64Vec2, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::Camera;
use crate::gpu::{
    Block, Cull, Declaration, Gpu, IndexBuffer, Pass, Patch, Pipeline, PipelineDesc, Rate, Result,
    Texture, Topology, VertexBuffer, Winding,
};
use crate::heights::Placement;
use crate::terrain::{
    Changes, Chunk, Ground, Mesh, MeshId, PAGE_STEPS, Parts, TILE_BORDER, TILE_SIDE, View,
};

pub(super) const CELLS_PER_REPEAT: i64 = 30;

crate::vertex! {
    /// The terrain's vertex: the classic 44 bytes.
    pub struct TerrainVertex {
        /// Location 0.
        pub position: Vec3 => Float3 as Position,
        /// Location 1.
        pub normal: Vec3 => Float3 as Normal,
        /// Location 2, in repeats of the ground texture.
        pub uv: Vec2 => Float2 as TexCoord,
        /// Location 3: the way along the surface that u grows.
        pub tangent: Vec3 => Float3 as Tangent,
    }
}

crate::vertex! {
    /// What differs between chunks. As a second stream it needs no state change between draws.
    pub(super) struct ChunkInstance {
        /// The chunk's corner in whole cells from the eye's cell, then its `uv` there.
        corner: [f32; 4] => Float4 as Position[1],
        /// Where that corner is in the atlas, and how far one cell goes.
        tile: [f32; 4] => Float4 as TexCoord[1],
        /// The first vertex of the skirts' lower edge, and how far to lower it.
        hem: [f32; 2] => Float2 as Custom,
        tint: [u8; 4] => Colour as Colour,
        /// Its size in cells.
        extent: Vec2 => Float2 as Custom[1],
    }
}

/// The camera's place over the terrain, split so that `f32` never holds a large number.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub view: View,
    /// The cell that it is over.
    pub cell: I64Vec2,
    /// From whole cells counted from that one, and heights, to ground space relative to the eye.
    pub from_cells: Mat4,
    pub ground_to_world: Mat3,
    pub relative_to_clip: Mat4,
    pub position: DVec3,
}

impl Eye {
    pub fn new(camera: &Camera, size: UVec2, ground: &Ground, placement: Placement) -> Self {
        let to_world: DAffine3 = Ground::to_world(placement);
        let eye = to_world.inverse().transform_point3(camera.position);
        let (ground_to_world, relative_to_clip) =
            (to_world.matrix3.as_mat3(), camera.relative_to_clip(size));
        let to_clip = relative_to_clip * Mat4::from_mat3(ground_to_world);
        let cell = (eye.xz() / ground.cell).floor();
        let (within, scale) = ((eye.xz() - cell * ground.cell).as_vec2(), ground.cell.as_vec2());
        Self {
            view: View { eye, to_clip, focal_length: camera.focal_length(size) },
            cell: cell.as_i64vec2(),
            from_cells: Mat4::from_translation(-Vec3::new(within.x, eye.y as f32, within.y))
                * Mat4::from_scale(Vec3::new(scale.x, 1.0, scale.y)),
            ground_to_world,
            relative_to_clip,
            position: camera.position,
        }
    }

    pub fn cells_to_clip(&self) -> Mat4 {
        self.view.to_clip * self.from_cells
    }

    /// A direction in the world, in ground space.
    pub fn in_ground(&self, direction: Vec3) -> Vec3 {
        self.ground_to_world.transpose() * direction
    }
}

/// The choices that the terrain's pipelines are made again for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Variant {
    pub mirrored: bool,
    pub wireframe: bool,
    pub chunk_colours: bool,
}

impl Variant {
    /// What every pipeline that draws chunks has in common.
    pub fn describe(self) -> PipelineDesc<'static> {
        PipelineDesc {
            declaration: Declaration::of::<TerrainVertex>().and::<ChunkInstance>(Rate::Instance),
            topology: Topology::TriangleStrip,
            // Terrain is wound against the models, as it classically was. A mirror turns its
            // triangles round, so the twin pipeline culls the other side.
            front: Winding::Clockwise,
            cull: if self.mirrored { Cull::Front } else { Cull::Back },
            wireframe: self.wireframe,
            ..Default::default()
        }
    }
}

struct GpuMesh {
    vertices: VertexBuffer,
    indices: IndexBuffer,
    parts: Parts,
}

pub(super) struct Chunks {
    pub atlas: Texture,
    /// This frame's, in drawing order.
    pub visible: Vec<Chunk>,
    meshes: FxHashMap<MeshId, GpuMesh>,
    instances: Vec<ChunkInstance>,
}

impl Chunks {
    pub fn new(gpu: &Gpu, ground: &Ground, mip_levels: usize) -> Result<Self> {
        // A small map has fewer pages, at all levels, than the largest atlas has room for.
        let pages = ground.last.map_or(u64::MAX, |last| {
            let count = |level: u32| {
                ((((last - 1) / PAGE_STEPS as i64) >> level) + 1).element_product() as u64
            };
            (0..=ground.root_level).map(count).sum()
        });
        let fits = |size: &UVec2| u64::from((*size / TILE_SIDE as u32).element_product()) >= pages;
        let largest = UVec2::new(4096, 8192.min(gpu.info().max_image_side));
        let size = (9..=12).map(|power| UVec2::splat(1 << power)).find(fits).unwrap_or(largest);
        let atlas = Texture::blank(gpu, "normal atlas", size, mip_levels as u32)?;
        Ok(Self { atlas, visible: Vec::new(), meshes: FxHashMap::default(), instances: Vec::new() })
    }

    pub fn tile_slots(&self) -> u32 {
        (self.atlas.size() / TILE_SIDE as u32).element_product()
    }

    fn tile_origin(&self, slot: u32) -> UVec2 {
        let columns = self.atlas.size().x / TILE_SIDE as u32;
        UVec2::new(slot % columns, slot / columns) * TILE_SIDE as u32
    }

    /// Takes each change off the list as it is made, so that a failure loses none.
    pub fn upload(&mut self, gpu: &Gpu, changes: &mut Changes) -> Result<()> {
        while let Some((id, mesh)) = changes.new_meshes.last() {
            self.meshes.insert(*id, GpuMesh::new(gpu, mesh)?);
            changes.new_meshes.pop();
        }
        changes.dropped_meshes.drain(..).for_each(|id| drop(self.meshes.remove(&id)));
        let patches = changes.new_tiles.iter().flat_map(|(&slot, levels)| {
            let origin = self.tile_origin(slot);
            (0..)
                .zip(levels)
                .map(move |(mip_level, texels)| Patch::of(texels, mip_level, origin >> mip_level))
        });
        self.atlas.write(gpu, patches)?;
        changes.new_tiles.clear();
        Ok(())
    }

    /// Where a chunk's corner is in the atlas, and how far one cell goes.
    pub fn atlas_mapping(&self, chunk: &Chunk) -> (Vec2, Vec2) {
        let (texel, tile) = (self.atlas.size().as_vec2().recip(), chunk.tile);
        let per_cell = ((1u64 << tile.node.sample_level()) as f32).recip();
        let cells = (chunk.node.origin() - tile.node.origin()).as_vec2();
        let in_tile = cells * per_cell + (TILE_BORDER as f32 + 0.5);
        ((self.tile_origin(tile.slot).as_vec2() + in_tile) * texel, per_cell * texel)
    }

    pub fn show(&mut self, visible: Vec<Chunk>, ground: &Ground, eye: &Eye) {
        let instance = |chunk: &Chunk| {
            let origin = chunk.node.origin();
            let uv = origin.rem_euclid(I64Vec2::splat(CELLS_PER_REPEAT)).as_vec2()
                / CELLS_PER_REPEAT as f32;
            let both = |(first, second): (Vec2, Vec2)| [first.x, first.y, second.x, second.y];
            ChunkInstance {
                corner: both(((origin - eye.cell).as_vec2(), uv)),
                tile: both(self.atlas_mapping(chunk)),
                hem: [self.meshes[&chunk.mesh].parts.first_hem as f32, chunk.skirt_depth],
                tint: tint(chunk),
                extent: ground.extent(chunk.node).as_vec2(),
            }
        };
        self.instances = visible.iter().map(instance).collect();
        self.visible = visible;
    }

    /// The instances of those chunks that reach below a height.
    pub fn instances_below(&self, height: f32) -> Vec<ChunkInstance> {
        let pairs = self.visible.iter().zip(&self.instances);
        pairs.filter(|(chunk, _)| chunk.lowest < height).map(|(_, instance)| *instance).collect()
    }

    /// Draws each chunk with the pipeline whose index `choose` gives for it.
    pub fn draw_each_with(
        &self,
        pass: &mut Pass,
        pipelines: &[Pipeline],
        push: &impl Block,
        choose: impl Fn(&Chunk) -> usize,
    ) -> Result<()> {
        let mut current = None;
        self.draw_parts(pass, |pass, _, chunk, parts| {
            let chosen = choose(chunk);
            if current.replace(chosen) != Some(chosen) {
                pass.pipeline(&pipelines[chosen])?;
                pass.push(push)?;
            }
            Ok(Some(std::iter::once(parts.surface.clone()).chain(skirts(parts, chunk.skirts))))
        })
    }

    /// Draws some of the chunks, by their numbers in `visible`, with no skirts.
    pub fn draw_surfaces(&self, pass: &mut Pass, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
        self.draw_parts(pass, |_, number, _, parts| {
            Ok(is_wanted(number).then(|| std::iter::once(parts.surface.clone())))
        })
    }

    /// Draws a level square over each of those chunks that may have holes.
    pub fn draw_lids(&self, pass: &mut Pass, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
        pass.vertex_slice(1, &self.instances)?;
        for (number, (chunk, instance)) in (0..).zip(self.visible.iter().zip(&self.instances)) {
            if let Some(height) = chunk.hole_height.filter(|_| is_wanted(number as usize)) {
                let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
                    .map(|corner| vertex((corner * instance.extent).extend(height).xzy(), Vec3::Y));
                pass.vertex_slice(0, &corners)?;
                pass.draw(0..4, number..number + 1)?;
            }
        }
        Ok(())
    }

    /// Draws the skirts that stand on the map's edge.
    pub fn draw_rims(&self, pass: &mut Pass) -> Result<()> {
        self.draw_parts(pass, |_, _, chunk, parts| {
            Ok(chunk.rims.contains(&true).then(|| skirts(parts, chunk.rims)))
        })
    }

    fn draw_parts<'a, R: Iterator<Item = Range<u32>>>(
        &'a self,
        pass: &mut Pass,
        mut ranges: impl FnMut(&mut Pass, usize, &Chunk, &'a Parts) -> Result<Option<R>>,
    ) -> Result<()> {
        pass.vertex_slice(1, &self.instances)?;
        for (number, chunk) in (0..).zip(&self.visible) {
            let mesh = &self.meshes[&chunk.mesh];
            let Some(ranges) = ranges(pass, number as usize, chunk, &mesh.parts)? else { continue };
            pass.vertex_buffer(0, &mesh.vertices)?;
            pass.index_buffer(&mesh.indices)?;
            for indices in ranges.filter(|indices| !indices.is_empty()) {
                pass.draw_indexed(indices, number..number + 1)?;
            }
        }
        Ok(())
    }
}

fn skirts(parts: &Parts, wanted: [bool; 4]) -> impl Iterator<Item = Range<u32>> {
    parts
        .skirts
        .iter()
        .zip(wanted)
        .filter(|&(_, wanted)| wanted)
        .map(|(indices, _)| indices.clone())
}

/// A hue for each level, in a chequer of light and dark.
fn tint(chunk: &Chunk) -> [u8; 4] {
    const HUES: [[u8; 3]; 6] = [
        [255, 90, 90],
        [255, 200, 70],
        [110, 255, 110],
        [80, 230, 255],
        [130, 130, 255],
        [255, 120, 255],
    ];
    let is_dark = chunk.node.index.element_sum() & 1 == 1;
    let [red, green, blue] = HUES[chunk.node.level as usize % HUES.len()]
        .map(|value| if is_dark { value / 3 * 2 } else { value });
    [red, green, blue, 255]
}

fn vertex(position: Vec3, normal: Vec3) -> TerrainVertex {
    TerrainVertex {
        position,
        normal,
        uv: position.xz() / CELLS_PER_REPEAT as f32,
        tangent: Vec3::new(normal.y, -normal.x, 0.0).normalize(),
    }
}

impl GpuMesh {
    fn new(gpu: &Gpu, mesh: &Mesh) -> Result<Self> {
        let vertices: Vec<_> = (mesh.positions.iter().zip(&mesh.normals))
            .map(|(&position, &normal)| vertex(position, normal))
            .collect();
        let (vertices, indices) =
            (VertexBuffer::new(gpu, &vertices)?, IndexBuffer::new(gpu, &mesh.indices)?);
        Ok(Self { vertices, indices, parts: mesh.parts.clone() })
    }
}

/// Widens the viewport, and returns the matrix that shrinks clip space to match. Triangles that
/// cross the picture's edge are then cut by the scissor, which is cheaper than clipping them.
pub(super) fn guard_band(pass: &mut Pass, on: bool) -> Mat4 {
    let shrink = pass.widen_viewport(if on { 2.0 } else { 1.0 }).recip();
    Mat4::from_scale(Vec3::new(shrink, shrink, 1.0))
}
