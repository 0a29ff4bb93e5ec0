//! The GPU's copy of the quadtree's meshes and tiles, and the list of draws that all passes share.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{I64Vec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::sheets::Sheets;
use crate::gpu::{
    DrawIndexed, Gpu, IndexBuffer, MeshPool, Pass, PooledDraw, PooledMesh, Result, Texture,
    TextureDesc, TextureFormat, TextureUpdate,
};
use crate::render::eye::Eye;
use crate::terrain::{
    Changes, Chunk, Ground, MeshId, PAGE_STEPS, Parts, Quad, Selection, Side, TILE_BORDER,
    TILE_SIDE, TileStyle,
};

/// The pool's first buffer, unless the map is so small that it can't need that much.
const POOL_BYTES: usize = 96 << 20;
pub const CELLS_PER_REPEAT: i64 = 30;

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
    pub struct ChunkInstance {
        /// The chunk's corner in whole cells from the eye's cell, then its `uv` there.
        corner: [f32; 4] => Float4 as Position[1],
        /// Where that corner is in the atlas, and how far one cell goes.
        tile: [f32; 4] => Float4 as TexCoord[1],
        /// The first vertex of the skirts' lower edge, how far to lower it, the lowest it may go, and -1 or
        /// 1 if it is carried on to the north or the south pole.
        hem: [f32; 4] => Float4 as Custom,
        /// Its size in cells; 1 if its mesh is only the envelope of rough ground, whose every sample its tile
        /// has; and its level, with a fraction on the dark squares of a chequer.
        traits: [f32; 4] => Float4 as Custom[1],
        /// On curved ground, its [`Quad`].
        corners_x: [f32; 4] => Float4 as Transform,
        corners_y: [f32; 4] => Float4 as Transform[1],
        corners_z: [f32; 4] => Float4 as Transform[2],
        bulges_x: [f32; 4] => Float4 as Transform[3],
        bulges_y: [f32; 4] => Float4 as Transform[4],
        bulges_z: [f32; 4] => Float4 as Transform[5],
    }
}

pub struct Chunks {
    pub atlas: Texture,
    /// Laid out as the atlas is, if the look needs them.
    pub heights: Texture,
    pub sheets: Sheets,
    pool: MeshPool<TerrainVertex>,
    meshes: FxHashMap<MeshId, (PooledMesh, Parts)>,
    lid_indices: IndexBuffer,
    selection: Option<Arc<Selection>>,
    /// One for each of its chunks, with its corner counted from `cell`.
    instances: Vec<ChunkInstance>,
    cell: I64Vec2,
    /// Each chunk's surface and then its skirts, and where in those each chunk begins and ends.
    draws: Vec<PooledDraw>,
    draws_of: Vec<[usize; 2]>,
    rims: Vec<PooledDraw>,
}

impl Chunks {
    pub fn new(gpu: &Gpu, ground: &Ground, style: TileStyle) -> Result<Self> {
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
        let mip_levels = style.mip_levels as u32;
        let atlas = TextureDesc { name: "normal atlas", size, mip_levels, ..Default::default() };
        let heights = TextureDesc {
            name: "height atlas",
            size: if style.has_heights { size } else { UVec2::ONE },
            format: TextureFormat::R32Float,
            ..Default::default()
        };
        let page_bytes = (PAGE_STEPS * PAGE_STEPS * size_of::<TerrainVertex>()) as u64;
        let pool_bytes = pages.saturating_mul(2 * page_bytes).min(POOL_BYTES as u64);
        Ok(Self {
            atlas: Texture::blank(gpu, &atlas)?,
            heights: Texture::blank(gpu, &heights)?,
            sheets: Sheets::new(gpu),
            pool: MeshPool::new(gpu, pool_bytes as usize),
            meshes: FxHashMap::default(),
            lid_indices: IndexBuffer::new(gpu, &[0u16, 1, 2, 3])?,
            selection: None,
            instances: Vec::new(),
            cell: I64Vec2::ZERO,
            draws: Vec::new(),
            draws_of: Vec::new(),
            rims: Vec::new(),
        })
    }

    pub fn selection(&self) -> Option<&Selection> {
        self.selection.as_deref()
    }

    /// One for each of the visible chunks.
    pub fn instances(&self) -> &[ChunkInstance] {
        &self.instances
    }

    /// This frame's, front to back.
    pub fn visible(&self) -> &[Chunk] {
        self.selection.as_ref().map_or(&[], |selection| &selection.chunks)
    }

    pub fn tile_slots(&self) -> u32 {
        (self.atlas.size() / TILE_SIDE as u32).element_product()
    }

    pub fn tile_origin(&self, slot: u32) -> UVec2 {
        let columns = self.atlas.size().x / TILE_SIDE as u32;
        UVec2::new(slot % columns, slot / columns) * TILE_SIDE as u32
    }

    /// Takes each change off the list as it is made, so that a failure loses none.
    pub fn upload(&mut self, changes: &mut Changes) -> Result<()> {
        let mut vertices = Vec::new();
        while let Some((id, mesh)) = changes.new_meshes.last() {
            let corners = mesh.positions.iter().zip(&mesh.normals);
            vertices.clear();
            vertices.extend(corners.map(|(&position, &normal)| vertex(position, normal)));
            self.meshes.insert(*id, (self.pool.add(&vertices, &mesh.indices)?, mesh.parts.clone()));
            changes.new_meshes.pop();
        }
        for (mesh, _) in changes.dropped_meshes.drain(..).filter_map(|id| self.meshes.remove(&id)) {
            self.pool.remove(mesh);
        }
        let tiles = changes.new_tiles.iter().map(|(&slot, tile)| (self.tile_origin(slot), tile));
        self.atlas.write(tiles.clone().flat_map(|(origin, tile)| {
            let levels = (0..).zip(&tile.normals);
            levels
                .map(move |(level, texels)| TextureUpdate::picture(texels, level, origin >> level))
        }))?;
        self.heights.write(tiles.filter(|(_, tile)| !tile.heights.is_empty()).map(
            |(origin, tile)| {
                TextureUpdate::rectangle(origin, UVec2::splat(TILE_SIDE as u32), &tile.heights)
            },
        ))?;
        for (&slot, tile) in &changes.new_tiles {
            self.sheets.replace(slot, tile.sheet.as_deref())?;
        }
        changes.new_tiles.clear();
        Ok(())
    }

    /// Where a chunk's corner is in the atlas, and how far one cell goes, in texels.
    pub fn atlas_mapping(&self, Chunk { node, tile, .. }: &Chunk) -> (Vec2, f32) {
        let per_cell = ((1u64 << tile.node.sample_level()) as f32).recip();
        let cells = (node.origin() - tile.node.origin()).as_vec2();
        (self.tile_origin(tile.slot).as_vec2() + cells * per_cell + TILE_BORDER as f32, per_cell)
    }

    /// Makes the draws for a selection, unless they are made, and places them round the eye.
    pub fn show(&mut self, selection: &Arc<Selection>, ground: &Ground, eye: &Eye) {
        let cell = eye.cell;
        let is_new = self.selection.as_ref().is_none_or(|shown| shown.number != selection.number);
        if is_new {
            self.list(&selection.chunks, ground);
            self.sheets.list(selection, ground);
            self.selection = Some(selection.clone());
        }
        if std::mem::replace(&mut self.cell, cell) != cell || is_new {
            for (instance, chunk) in self.instances.iter_mut().zip(&selection.chunks) {
                let origin = chunk.node.origin() + ground.turns_toward(chunk.node, cell.x as f64);
                (origin - cell).as_vec2().write_to_slice(&mut instance.corner);
            }
        }
        let Some(tangent) = eye.frame.tangent() else { return };
        let all_anchors = selection.chunks.iter().filter_map(|chunk| chunk.anchors.as_ref());
        for (it, anchors) in self.instances.iter_mut().zip(all_anchors) {
            let Quad { corners, bulges } = Quad::through(anchors.seen(tangent));
            [it.corners_x, it.corners_y, it.corners_z] = corners.map(Into::into);
            [it.bulges_x, it.bulges_y, it.bulges_z] = bulges.map(Into::into);
        }
    }

    fn list(&mut self, chunks: &[Chunk], ground: &Ground) {
        self.instances.clear();
        self.draws.clear();
        self.draws_of.clear();
        self.rims.clear();
        let (texel, base) = (self.atlas.size().as_vec2().recip(), ground.base());
        for (number, chunk) in (0..).zip(chunks) {
            let (mesh, parts) = &self.meshes[&chunk.mesh];
            let skirts = |wanted: [bool; 4]| {
                let sides =
                    parts.skirts.iter().zip(wanted).filter(|(part, is)| *is && !part.is_empty());
                sides.map(|(part, _)| mesh.draw(part.clone(), number..number + 1))
            };
            let first = self.draws.len();
            self.draws.push(mesh.draw(parts.surface.clone(), number..number + 1));
            self.draws.extend(skirts(chunk.skirts));
            self.draws_of.push([first, self.draws.len()]);
            self.rims.extend(skirts(chunk.rims));

            let in_repeat = chunk.node.origin().rem_euclid(I64Vec2::splat(CELLS_PER_REPEAT));
            let (corner, per_cell) = self.atlas_mapping(chunk);
            let (uv, corner, step) = (
                in_repeat.as_vec2() / CELLS_PER_REPEAT as f32,
                (corner + 0.5) * texel,
                per_cell * texel,
            );
            let first_hem = mesh.first_vertex() + parts.first_hem;
            let [north, south] = [Side::North, Side::South]
                .map(|side| f32::from(ground.is_capped(chunk.node, side)));
            let extent = ground.extent(chunk.node).as_vec2();
            let is_envelope = chunk.is_bounded && chunk.tile.node.sample_level() == 0;
            let shade = (chunk.node.index.element_sum() & 1) as f32 / 3.0;
            self.instances.push(ChunkInstance {
                corner: [0.0, 0.0, uv.x, uv.y],
                tile: [corner.x, corner.y, step.x, step.y],
                hem: [first_hem as f32, chunk.skirt_depth, base, south - north],
                traits: [extent.x, extent.y, is_envelope.into(), chunk.node.level as f32 + shade],
                ..Zeroable::zeroed()
            });
        }
    }

    /// The instances of those chunks that reach below a height.
    pub fn instances_below(&self, height: f32) -> impl Iterator<Item = ChunkInstance> {
        let pairs = self.visible().iter().zip(&self.instances);
        pairs.filter(move |(chunk, _)| chunk.lowest < height).map(|(_, instance)| *instance)
    }

    /// The draws of all chunks, with their skirts, in the list that `choose` gives for each.
    pub fn sorted<const N: usize>(&self, choose: impl Fn(&Chunk) -> usize) -> [Vec<PooledDraw>; N] {
        let mut lists = [(); N].map(|()| Vec::with_capacity(self.draws.len()));
        for (chunk, &[first, end]) in self.visible().iter().zip(&self.draws_of) {
            lists[choose(chunk)].extend_from_slice(&self.draws[first..end]);
        }
        lists
    }

    /// The draw of one of the visible chunks, with no skirts.
    pub fn surface(&self, number: usize) -> PooledDraw {
        self.draws[self.draws_of[number][0]]
    }

    /// The draws of the skirts that stand on the map's edge.
    pub fn rims(&self) -> &[PooledDraw] {
        &self.rims
    }

    /// Issues some of its draws, as one command for each of the pool's buffers.
    pub fn draw(&self, pass: &mut Pass, draws: &[PooledDraw]) -> Result<()> {
        pass.vertex_slice(1, &self.instances)?;
        pass.draw_pooled(&self.pool, draws)
    }

    /// Draws a level square over each of these chunks that may have holes.
    pub fn draw_lids(&self, pass: &mut Pass, numbers: impl Iterator<Item = usize>) -> Result<()> {
        let (mut corners, mut draws) = (Vec::new(), Vec::new());
        for number in numbers {
            let Some(height) = self.visible()[number].hole_height else { continue };
            draws.push(DrawIndexed {
                index_count: 4,
                instance_count: 1,
                first_index: 0,
                vertex_offset: corners.len() as i32,
                first_instance: number as u32,
            });
            corners.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| {
                vertex(
                    (corner * Vec2::from_slice(&self.instances[number].traits))
                        .extend(height)
                        .xzy(),
                    Vec3::Y,
                )
            }));
        }
        if draws.is_empty() {
            return Ok(());
        }
        pass.vertex_slice(0, &corners)?;
        pass.vertex_slice(1, &self.instances)?;
        pass.index_buffer(&self.lid_indices)?;
        pass.multi_draw_indexed(&draws)
    }
}

fn vertex(position: Vec3, normal: Vec3) -> TerrainVertex {
    TerrainVertex {
        position,
        normal,
        uv: position.xz() / CELLS_PER_REPEAT as f32,
        tangent: Vec3::new(normal.y, -normal.x, 0.0).normalize(),
    }
}
