//! The GPU's copy of the rivers and lakes on each tile, and the level that water mirrors the world at.

use glam::{Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chunks::ChunkInstance;
use crate::gpu::{Gpu, MeshPool, Pass, PooledDraw, PooledMesh, Result};
use crate::terrain::{Blocks, Ground, Knot, Selection, Sheet};

const POOL_BYTES: usize = 16 << 20;

crate::vertex! {
    /// A [`Knot`].
    pub struct RiverVertex {
        position: Vec3 => Float3 as Position,
        flow: Vec2 => Float2 as TexCoord,
        share: f32 => Float as Custom[2],
    }
}

pub struct Sheets {
    pool: MeshPool<RiverVertex>,
    /// By the slot of their tile.
    meshes: FxHashMap<u32, (PooledMesh, Blocks)>,
    /// Each is an instance of its chunk, the furthest first.
    draws: Vec<PooledDraw>,
    /// The height of the water that fills the most of the view, if any is in it.
    pub main_level: Option<f32>,
}

impl Sheets {
    pub fn new(gpu: &Gpu) -> Self {
        let (meshes, draws, main_level) = Default::default();
        Self { pool: MeshPool::new(gpu, POOL_BYTES), meshes, draws, main_level }
    }

    pub fn replace(&mut self, slot: u32, sheet: Option<&Sheet>) -> Result<()> {
        self.meshes.remove(&slot).into_iter().for_each(|(mesh, _)| self.pool.remove(mesh));
        let Some(sheet) = sheet else { return Ok(()) };
        let vertex = |&Knot { position, flow, share }: &Knot| RiverVertex { position, flow, share };
        let mesh =
            self.pool.add(&Vec::from_iter(sheet.knots.iter().map(vertex)), &sheet.indices)?;
        self.meshes.insert(slot, (mesh, sheet.blocks.clone()));
        Ok(())
    }

    pub fn list(&mut self, selection: &Selection, ground: &Ground) {
        self.draws.clear();
        self.main_level = None;
        if !ground.terrain.source().has_water() {
            return;
        }
        let (eye, sea) = (selection.scope.view.eye.y as f32, selection.scope.least_top);
        // Each stretch of water's height, and about the solid angle that it spans.
        let (mut seen, mut drawn) = (Vec::new(), FxHashSet::default());
        for (number, chunk) in selection.chunks.iter().enumerate().rev() {
            let mut note = |level: f32, cells: f32| {
                let away = chunk.distance + 0.5 * chunk.node.cells() as f32 * ground.cell.x as f32;
                seen.extend((level < eye).then(|| (level, cells * (eye - level) / away.powi(3))));
            };
            if chunk.lowest < sea {
                let share = (sea - chunk.lowest) / (chunk.highest.max(sea) - chunk.lowest);
                note(sea, share * (chunk.node.cells() as f32).powi(2));
            }
            let Some((mesh, blocks)) = self.meshes.get(&chunk.tile.slot) else { continue };
            let own = Blocks::under(chunk.node, chunk.tile.node);
            let (indices, number) = (blocks.indices(own.clone()), number as u32);
            // Chunks that are smaller than a block share it.
            if !indices.is_empty() && drawn.insert((chunk.tile.slot, own.start)) {
                self.draws.push(mesh.draw(indices, number..number + 1));
                let expanses = blocks.expanses(own).iter().filter(|it| it.area > 0.0);
                expanses.for_each(|expanse| note(expanse.surface.max(sea), expanse.area));
            }
        }
        self.main_level = weighted_median(seen);
    }

    pub fn is_in_view(&self) -> bool {
        !self.draws.is_empty()
    }

    pub fn draw(&self, pass: &mut Pass, instances: &[ChunkInstance]) -> Result<()> {
        pass.vertex_slice(1, instances)?;
        pass.draw_pooled(&self.pool, &self.draws)
    }
}

fn weighted_median(mut values: Vec<(f32, f32)>) -> Option<f32> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|it| it.1).sum::<f32>() / 2.0;
    values.into_iter().find_map(|(value, weight)| {
        left -= weight;
        (left <= 0.0).then_some(value)
    })
}
