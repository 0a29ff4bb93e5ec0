//! What has been built for each node. Past a budget, the least recently used goes first.

use std::sync::Arc;

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::mesh::Mesh;
use super::node::Node;
use super::outline::Outline;
use super::page::Page;

/// A vertex as the renderer stores it.
const VERTEX_BYTES: usize = 44;

pub type MeshId = u64;

/// Which of a node's meshes: a rung on the ladder of tolerances, or one of the two below.
pub type Grade = i32;
pub const EVERY_SAMPLE: Grade = Grade::MIN;
/// A few triangles that are made on the spot, and drawn until the real mesh is ready.
pub const STAND_IN: Grade = Grade::MAX;

#[derive(Clone, Copy)]
pub struct Built {
    pub id: MeshId,
    pub grade: Grade,
    /// How far it may lie from the true surface, in metres.
    pub error: f32,
}

#[derive(Default)]
pub struct Entry {
    /// Its own page and shape or, for a small node, the page that it is a part of.
    pub loaded: Option<(Arc<Page>, Arc<Outline>)>,
    pub meshes: Vec<Built>,
    /// Its page's slot in the atlas.
    pub tile: Option<u32>,
    pub last_used: u64,
    pub last_drawn: Option<(u64, Built)>,
    bytes: usize,
}

/// What the renderer must do to keep its copy of the cache in step.
#[derive(Default)]
pub struct Changes {
    pub new_meshes: Vec<(MeshId, Mesh)>,
    pub dropped_meshes: Vec<MeshId>,
    /// Each slot's new mip levels.
    pub new_tiles: FxHashMap<u32, Vec<RgbaImage>>,
}

pub struct Cache {
    pub entries: FxHashMap<Node, Entry>,
    pub changes: Changes,
    pub frame: u64,
    /// Lowest last, so that an atlas is filled from its start.
    pub free_tiles: Vec<u32>,
    bytes: usize,
    next_id: MeshId,
}

impl Cache {
    pub fn new(tile_slots: u32) -> Self {
        let (entries, changes) = Default::default();
        Self {
            entries,
            changes,
            frame: 0,
            free_tiles: (0..tile_slots).rev().collect(),
            bytes: 0,
            next_id: 0,
        }
    }

    pub fn touch(&mut self, node: Node) -> &mut Entry {
        let entry = self.entries.entry(node).or_default();
        entry.last_used = self.frame;
        entry
    }

    /// The mesh that a node was drawn with, if it was last drawn in that frame.
    pub fn drawn_in(&self, frame: u64, node: Node) -> Option<Built> {
        let (last, built) = self.entries.get(&node)?.last_drawn?;
        (last == frame).then_some(built)
    }

    fn grow(&mut self, node: Node, bytes: usize) -> &mut Entry {
        self.bytes += bytes;
        let entry = self.touch(node);
        entry.bytes += bytes;
        entry
    }

    pub fn add_page(&mut self, node: Node, page: Arc<Page>, outline: Outline) {
        let bytes = size_of::<Outline>() + if node.has_page() { Page::BYTES } else { 0 };
        self.grow(node, bytes).loaded = Some((page, Arc::new(outline)));
    }

    pub fn add_mesh(&mut self, node: Node, grade: Grade, error: f32, mesh: Mesh) -> Built {
        let built = Built { id: self.next_id, grade, error };
        self.next_id += 1;
        self.grow(node, mesh.positions.len() * VERTEX_BYTES + size_of_val(&*mesh.indices))
            .meshes
            .push(built);
        self.changes.new_meshes.push((built.id, mesh));
        built
    }

    /// With no slot free the tile is dropped, and its node is lit from an ancestor's.
    pub fn add_tile(&mut self, node: Node, mip_levels: Vec<RgbaImage>) {
        if self.touch(node).tile.is_none()
            && let Some(slot) = self.free_tiles.pop()
        {
            self.grow(node, mip_levels.iter().map(|level| level.len()).sum()).tile = Some(slot);
            self.changes.new_tiles.insert(slot, mip_levels);
        }
    }

    /// Frees the finest tile's slot, even if it is in use.
    pub fn give_up_tile(&mut self) {
        let lit = self.entries.iter_mut().filter(|(_, entry)| entry.tile.is_some());
        let finest = lit.min_by_key(|(node, _)| node.level);
        self.free_tiles.extend(finest.and_then(|(_, entry)| entry.tile.take()));
    }

    /// Makes room, but never at the cost of this frame's nodes.
    pub fn evict(&mut self, budget: usize, tiles_wanted: usize) {
        if self.bytes <= budget && self.free_tiles.len() >= tiles_wanted {
            return;
        }
        let idle = self.entries.iter().filter(|(_, entry)| entry.last_used < self.frame);
        let mut idle: Vec<_> = idle.map(|(&node, entry)| (entry.last_used, node)).collect();
        // Small nodes hold on to their ancestor's page, so they go before it.
        idle.sort_unstable_by_key(|&(last_used, node)| (last_used, node.level));
        for (_, node) in idle {
            // A little extra, so that this doesn't run every frame.
            if self.bytes <= budget - budget / 64 && self.free_tiles.len() >= tiles_wanted {
                break;
            }
            if let Some(entry) = self.entries.remove(&node) {
                self.bytes -= entry.bytes;
                self.free_tiles.extend(entry.tile);
                self.changes.dropped_meshes.extend(entry.meshes.iter().map(|built| built.id));
            }
        }
    }
}
