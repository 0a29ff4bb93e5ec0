//! The tiles of imagery that are in view, in one atlas, and the table that `shaders/include/imagery.glsl`
//! finds them by.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{DVec2, IVec4, UVec2, Vec3Swizzles, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gpu::{DeviceKind, Gpu, StorageBuffer, Texture, TextureDesc, TextureUpdate};
use crate::heights::{MapError, Terrain};
use crate::imagery::Imagery;
use crate::imagery::tiles::{TILE_PITCH, TILE_SIDE, Tile, Tiles};
use crate::raster::loader::Loader;
use crate::raster::{Window, squares};
use crate::render::RenderError;
use crate::terrain::{Chunk, Ground, Selection};

/// As in the shader.
const TABLE_SIDE: u32 = 128;
const SLOT_BITS: u32 = 12;
const TRANSPARENT: u32 = (1 << SLOT_BITS) - 2;
const NO_ENTRY: u32 = u32::MAX;
/// Tiles that are asked for at once, and that one frame of a window takes in.
const BATCH: usize = 96;
const TILES_PER_FRAME: usize = 24;
/// Bytes of finished tiles that may wait to be taken.
const WAITING_BYTES: usize = 16 << 20;
/// A view that would overfill the atlas gets texels this many times as large, as often as it takes.
const COARSENING: f64 = 1.25;

struct Resident {
    /// `None` if it is transparent.
    slot: Option<u32>,
    /// The number of the last selection that wanted it.
    last_wanted: u64,
}

pub struct VirtualTexture {
    pub atlas: Texture,
    pub table: StorageBuffer<u32>,
    loader: Loader<Tiles>,
    resident: FxHashMap<Window, Resident>,
    free_slots: Vec<u32>,
    /// The coarsest first, and the selection that they were found for.
    wanted: Vec<Window>,
    wanted_for: Option<u64>,
    missing: Vec<Window>,
    /// What the table holds. It lists only what is wanted, so that a picture doesn't depend on earlier ones.
    listed: FxHashMap<u32, u32>,
}

impl VirtualTexture {
    pub fn new(gpu: &Gpu, terrain: &Terrain, layers: &[Imagery]) -> Result<Self, RenderError> {
        let tiles = Tiles::new(layers, terrain)?;
        let count = |level: u32| (((tiles.size - 1) / TILE_SIDE) >> level).as_u64vec2() + 1;
        let all: u64 = (0..=tiles.top).map(|level| count(level).element_product()).sum();
        // A software rasteriser's pictures are small, and its textures are the program's own memory.
        let largest = if gpu.info().kind == DeviceKind::Software {
            4096
        } else {
            8192.min(gpu.info().max_image_side)
        };
        let side = (all.isqrt() + 1).min((largest / TILE_PITCH).into()) as u32;
        let size = UVec2::splat(side * TILE_PITCH);
        let entries = vec![NO_ENTRY; ((tiles.top + 1) * TABLE_SIDE * TABLE_SIDE) as usize];
        let is_remote = tiles.is_remote();
        Ok(Self {
            atlas: Texture::blank(
                gpu,
                &TextureDesc { name: "imagery", size, mip_levels: 2, ..Default::default() },
            )?,
            table: StorageBuffer::new(gpu, "imagery table", &entries)?,
            loader: Loader::new(tiles, WAITING_BYTES, is_remote),
            resident: FxHashMap::default(),
            free_slots: (0..side * side).rev().collect(),
            wanted: Vec::new(),
            wanted_for: None,
            missing: Vec::new(),
            listed: FxHashMap::default(),
        })
    }

    /// Whether tiles are on their way. Those that have failed are not, though they are tried again.
    pub fn is_streaming(&self) -> bool {
        !self.missing.is_empty() && self.fault().is_none()
    }

    pub fn fault(&self) -> Option<Arc<MapError>> {
        self.loader.activity().fault
    }

    fn columns(&self) -> u32 {
        self.atlas.size().x / TILE_PITCH
    }

    pub fn update(
        &mut self,
        selection: &Selection,
        ground: &Ground,
        wait: bool,
    ) -> Result<(), RenderError> {
        let mut has_changed = self.wanted_for != Some(selection.number);
        if has_changed {
            self.choose(selection, ground);
        }
        while !self.missing.is_empty() {
            let batch = &self.missing[..self.missing.len().min(BATCH)];
            let made: Vec<_> = if wait {
                let outcomes = batch.iter().zip(self.loader.wait_for(batch));
                outcomes
                    .map(|(&key, tile)| Ok((key, tile?)))
                    .collect::<Result<_, _>>()
                    .map_err(RenderError::Map)?
            } else {
                self.loader.request(batch.iter().copied());
                batch
                    .iter()
                    .filter_map(|&key| Some((key, self.loader.peek(key)?)))
                    .take(TILES_PER_FRAME)
                    .collect()
            };
            has_changed |= !made.is_empty();
            self.store(&made, selection.number)?;
            if !wait {
                break;
            }
        }
        if has_changed {
            self.list()?;
            self.wanted_for = Some(selection.number);
        }
        Ok(())
    }

    /// Finds the tiles that a selection's chunks need, and frees slots for them.
    fn choose(&mut self, selection: &Selection, ground: &Ground) {
        let (tiles, slots) = (self.loader.work(), self.columns().pow(2) as usize);
        let mut search = Search {
            tiles,
            selection,
            ground,
            coarseness: 1.0,
            found: FxHashSet::default(),
            covered: 0,
            slots,
        };
        while !selection.chunks.iter().all(|chunk| search.visit(chunk)) {
            search = Search {
                coarseness: search.coarseness * COARSENING,
                found: FxHashSet::default(),
                covered: 0,
                ..search
            };
        }
        self.wanted = search.found.into_iter().collect();
        self.wanted
            .sort_unstable_by_key(|tile| (Reverse(tile.level), tile.origin.y, tile.origin.x));
        self.missing.clear();
        for &tile in &self.wanted {
            match self.resident.get_mut(&tile) {
                Some(resident) => resident.last_wanted = selection.number,
                None if tiles.may_cover(tile) => self.missing.push(tile),
                None => drop(
                    self.resident
                        .insert(tile, Resident { slot: None, last_wanted: selection.number }),
                ),
            }
        }
        if self.free_slots.len() < self.missing.len() || self.resident.len() > 4 * slots {
            let mut idle =
                Vec::from_iter(self.resident.iter().map(|(&tile, it)| (it.last_wanted, tile)));
            idle.retain(|&(last_wanted, _)| last_wanted != selection.number);
            idle.sort_unstable_by_key(|&(last_wanted, tile)| (last_wanted, tile.level));
            for (_, tile) in idle {
                if self.free_slots.len() < self.missing.len() || self.resident.len() > 3 * slots {
                    self.free_slots.extend(self.resident.remove(&tile).and_then(|it| it.slot));
                }
            }
        }
    }

    fn store(&mut self, made: &[(Window, Arc<Tile>)], last_wanted: u64) -> Result<(), RenderError> {
        let (columns, mut updates) = (self.columns(), Vec::new());
        for (key, tile) in made {
            let slot = tile.as_ref().as_ref().and_then(|_| self.free_slots.pop());
            if let Some((slot, levels)) = slot.zip(tile.as_ref().as_ref()) {
                let corner = UVec2::new(slot % columns, slot / columns) * TILE_PITCH;
                updates.extend(
                    (0..)
                        .zip(levels)
                        .map(|(level, it)| TextureUpdate::picture(it, level, corner >> level)),
                );
            }
            self.resident.insert(*key, Resident { slot, last_wanted });
        }
        self.missing.retain(|tile| !self.resident.contains_key(tile));
        Ok(self.atlas.write(updates)?)
    }

    fn list(&mut self) -> Result<(), RenderError> {
        let entry = |tile: &Window| {
            let (wrapped, laps) = (tile.origin % TABLE_SIDE, tile.origin / TABLE_SIDE % 1024);
            let slot = self.resident.get(tile)?.slot.unwrap_or(TRANSPARENT);
            Some((
                (tile.level * TABLE_SIDE + wrapped.y) * TABLE_SIDE + wrapped.x,
                (laps.y << 10 | laps.x) << SLOT_BITS | slot,
            ))
        };
        let listed: FxHashMap<u32, u32> = self.wanted.iter().filter_map(entry).collect();
        let gone = self
            .listed
            .keys()
            .filter(|index| !listed.contains_key(index))
            .map(|&index| (index, &[NO_ENTRY][..]));
        let new = listed.iter().filter(|(index, entry)| self.listed.get(index) != Some(entry));
        self.table
            .write(gone.chain(new.map(|(&index, entry)| (index, std::slice::from_ref(entry)))))?;
        self.listed = listed;
        Ok(())
    }

    /// `imagery_texels`, `imagery_place` and `imagery_top` of `shaders/include/uniforms.glsl`.
    pub fn uniforms(&self, ground: &Ground, eye: DVec2) -> (IVec4, Vec4, i32) {
        let (tiles, to_source) = (self.loader.work(), to_source(ground));
        let texel = tiles.texel_at(eye * to_source);
        let whole = texel.floor().clamp(DVec2::ZERO, tiles.size.as_dvec2());
        let (size, per_metre) = (tiles.size.as_ivec2(), (tiles.per_metre() * to_source).as_vec2());
        let place = (texel - whole).as_vec2().extend(per_metre.x).extend(per_metre.y);
        (whole.as_ivec2().extend(size.x).extend(size.y), place, tiles.top as i32)
    }
}

/// The source's metres in one of ground space.
fn to_source(ground: &Ground) -> DVec2 {
    ground.terrain.source().cell_size() / ground.cell
}

struct Search<'a> {
    tiles: &'a Tiles,
    selection: &'a Selection,
    ground: &'a Ground,
    /// The pixels that a texel may span.
    coarseness: f64,
    found: FxHashSet<Window>,
    /// How many of those may need a slot, and how many slots there are.
    covered: usize,
    slots: usize,
}

impl Search<'_> {
    /// Adds the tiles that a chunk needs, with all that they lie in. False if there are too many.
    fn visit(&mut self, chunk: &Chunk) -> bool {
        let Self { tiles, selection, ground, .. } = *self;
        let (view, to_source) = (&selection.scope.view, to_source(ground));
        let [low, high] = [chunk.node.origin(), chunk.node.origin() + ground.extent(chunk.node)]
            .map(|cell| tiles.texel_at(cell.as_dvec2() * ground.cell * to_source));
        let eye = tiles.texel_at(ground.eye_beside(chunk.node, view.eye.xz()) * to_source);
        let (texel, stretch) = ((tiles.per_metre() * to_source).recip(), selection.frame.stretch());
        // Only the smallest chunks come so near that their parts are at very different distances.
        let is_near = chunk.node.level == 0;
        let rise = (view.eye.y - view.eye.y.clamp(chunk.lowest.into(), chunk.highest.into())).abs();
        let mut waiting = vec![Window { level: tiles.top, origin: UVec2::ZERO, size: UVec2::ONE }];
        while let Some(tile) = waiting.pop() {
            let (may_cover, side) = (tiles.may_cover(tile), f64::from(TILE_SIDE << tile.level));
            self.covered += usize::from(self.found.insert(tile) && may_cover);
            let [first, last] =
                [0.0, side].map(|way| (tile.origin.as_dvec2() * side + way).clamp(low, high));
            let offset = (eye.clamp(first, last) - eye) * texel * stretch;
            let own = offset.length().hypot(rise) / stretch.max_element()
                - f64::from(selection.slack.metres);
            let distance = f64::from(chunk.seeming_distance).max(if is_near { own } else { 0.0 });
            let pixel = distance / f64::from(view.focal_length) * self.coarseness;
            // Right under the eye the distance is 0, and only this bound lets coarser texels save anything.
            let finest = self.coarseness.log2() / 4.0;
            if may_cover
                && f64::from(tile.level) > finest
                && texel.max_element() * side / f64::from(TILE_SIDE) > pixel
            {
                let [first, last] = [first, last].map(|it| {
                    (it / side * 2.0).as_uvec2().clamp(tile.origin * 2, tile.origin * 2 + 1)
                });
                let last = last.min(((tiles.size - 1) / TILE_SIDE) >> (tile.level - 1));
                waiting.extend(squares(first, last).map(|origin| Window {
                    level: tile.level - 1,
                    origin,
                    ..tile
                }));
            }
            if self.covered > self.slots {
                return false;
            }
        }
        true
    }
}
