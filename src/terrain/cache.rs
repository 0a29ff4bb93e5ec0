//! What has been built for each node. Past a budget, the least recently used goes first.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::curve::Anchors;
use super::mesh::Mesh;
use super::node::Node;
use super::outline::Outline;
use super::page::Page;
use super::tile::{Tile, TileStyle};

/// A vertex as the renderer stores it.
const VERTEX_BYTES: usize = 44;
/// The budget's share for tiles, without heights and with them. An atlas doesn't give memory back to
/// pages and meshes, nor they to it, so under one limit each would in time grow to nearly all of it.
const TILE_SHARES: [f64; 2] = [0.45, 0.56];

/// A view that needs most of the budget keeps this many times what it needs. With nothing to spare,
/// a step back or a glance aside would have to be built again.
const HEADROOM: f64 = 1.25;

pub type MeshId = u64;

/// Which of a node's meshes: a rung on the ladder of tolerances, or one of those below.
pub type Lod = i32;
pub const EVERY_SAMPLE: Lod = Lod::MIN;
/// An envelope's is this plus the logarithm of its spacing.
pub const ENVELOPE: Lod = Lod::MIN + 1;
/// A few triangles that are made on the spot, and drawn until the real mesh is ready.
pub const PLACEHOLDER: Lod = Lod::MAX;

#[derive(Clone, Copy)]
pub struct Built {
    pub id: MeshId,
    pub lod: Lod,
    /// How far it may lie from the true surface, in metres.
    pub error: f32,
}

impl Built {
    pub fn is_envelope(self) -> bool {
        (ENVELOPE..ENVELOPE + Lod::BITS as Lod).contains(&self.lod)
    }
}

#[derive(Default)]
pub struct Entry {
    /// Its own page and shape or, for a small node, the page that it is a part of.
    pub loaded: Option<(Arc<Page>, Arc<Outline>)>,
    pub meshes: Vec<Built>,
    /// Its page's slot in the atlas.
    pub tile: Option<u32>,
    /// On curved ground.
    pub anchors: Option<Arc<Anchors>>,
    pub last_used: u64,
    pub last_drawn: Option<(u64, Built)>,
    bytes: usize,
    tile_bytes: usize,
}

/// What the renderer must do to keep its copy of the cache in step.
#[derive(Default)]
pub struct Changes {
    pub new_meshes: Vec<(MeshId, Mesh)>,
    pub dropped_meshes: Vec<MeshId>,
    /// By slot.
    pub new_tiles: FxHashMap<u32, Tile>,
}

impl Changes {
    /// Takes over those that came later.
    pub fn append(&mut self, later: &mut Self) {
        self.new_meshes.append(&mut later.new_meshes);
        self.dropped_meshes.append(&mut later.dropped_meshes);
        self.new_tiles.extend(later.new_tiles.drain());
    }
}

pub struct Cache {
    pub entries: FxHashMap<Node, Entry>,
    /// Selections share it, so it is copied when it changes.
    pub pages: Arc<FxHashMap<Node, Arc<Page>>>,
    pub changes: Changes,
    /// Counts the walks of the tree.
    pub frame: u64,
    /// Lowest last, so that an atlas is filled from its start.
    pub free_tiles: Vec<u32>,
    /// Of pages and meshes.
    bytes: usize,
    tile_bytes: usize,
    tile_share: f64,
    /// The same two, of the nodes that were in use when they were last counted.
    in_use: (usize, usize),
    next_id: MeshId,
}

impl Cache {
    pub fn new(tile_slots: u32, style: TileStyle) -> Self {
        let (entries, pages, changes) = Default::default();
        Self {
            entries,
            pages,
            changes,
            frame: 0,
            free_tiles: (0..tile_slots).rev().collect(),
            bytes: 0,
            tile_bytes: 0,
            tile_share: TILE_SHARES[usize::from(style.has_heights)],
            in_use: (0, 0),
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
        let bytes = size_of::<(Entry, Outline)>() + if node.has_page() { page.bytes() } else { 0 };
        if node.has_page() {
            Arc::make_mut(&mut self.pages).insert(node, page.clone());
        }
        self.grow(node, bytes).loaded = Some((page, Arc::new(outline)));
    }

    pub fn add_mesh(&mut self, node: Node, lod: Lod, error: f32, mesh: Mesh) -> Built {
        let built = Built { id: self.next_id, lod, error };
        self.next_id += 1;
        self.grow(node, mesh.positions.len() * VERTEX_BYTES + size_of_val(&*mesh.indices))
            .meshes
            .push(built);
        self.changes.new_meshes.push((built.id, mesh));
        built
    }

    /// With no slot free the tile is dropped, and its node is lit from an ancestor's.
    pub fn add_tile(&mut self, node: Node, tile: Tile) {
        if self.touch(node).tile.is_none()
            && let Some(slot) = self.free_tiles.pop()
        {
            self.tile_bytes += tile.bytes();
            let entry = self.touch(node);
            (entry.tile, entry.tile_bytes) = (Some(slot), tile.bytes());
            self.changes.new_tiles.insert(slot, tile);
        }
    }

    /// Frees the finest tile's slot, even if it is in use.
    pub fn give_up_tile(&mut self) {
        let lit = self.entries.iter_mut().filter(|(_, entry)| entry.tile.is_some());
        let finest = lit.min_by_key(|(node, _)| node.level);
        if let Some((_, entry)) = finest {
            self.tile_bytes -= std::mem::take(&mut entry.tile_bytes);
            self.free_tiles.extend(entry.tile.take());
        }
    }

    /// Makes room, but never at the cost of this frame's nodes.
    pub fn evict(&mut self, budget: usize, tiles_wanted: usize) {
        let fits = |cache: &Self, share: f64| {
            let limit = |part: f64, in_use: usize| {
                (budget as f64 * part).max(in_use as f64 * HEADROOM) * share
            };
            cache.bytes as f64 <= limit(1.0 - cache.tile_share, cache.in_use.0)
                && cache.tile_bytes as f64 <= limit(cache.tile_share, cache.in_use.1)
                && cache.free_tiles.len() >= tiles_wanted
        };
        if fits(self, 1.0) {
            return;
        }
        let used = self.entries.values().filter(|entry| entry.last_used == self.frame);
        self.in_use =
            used.fold((0, 0), |sum, entry| (sum.0 + entry.bytes, sum.1 + entry.tile_bytes));
        let idle = self.entries.iter().filter(|(_, entry)| entry.last_used < self.frame);
        let mut idle: Vec<_> = idle.map(|(&node, entry)| (entry.last_used, node)).collect();
        // Small nodes hold on to their ancestor's page, so they go before it.
        idle.sort_unstable_by_key(|&(last_used, node)| (last_used, node.level));
        for (_, node) in idle {
            // A little extra, so that this doesn't run every frame.
            if fits(self, 63.0 / 64.0) {
                break;
            }
            if let Some(entry) = self.entries.remove(&node) {
                if node.has_page() {
                    Arc::make_mut(&mut self.pages).remove(&node);
                }
                self.bytes -= entry.bytes;
                self.tile_bytes -= entry.tile_bytes;
                self.free_tiles.extend(entry.tile);
                self.changes.dropped_meshes.extend(entry.meshes.iter().map(|built| built.id));
            }
        }
    }
}
