//! The terrain at fast quality. Each chunk is shaded into a square of an atlas, which serves until the
//! sun moves or the chunk needs another size or finer normals. A far pixel then costs one texture read.

use glam::{UVec2, Vec3};

use super::clipmap::Clipmap;
use super::slots::Slots;
use crate::gpu::{Gpu, Result, Start, Target, TargetDesc, TextureFormat};
use crate::terrain::{Chunk, Ground, Node};

const ATLAS_SIDE: u32 = 4096;
/// A square is the smallest whose texels span at most this many pixels.
const PIXELS_PER_TEXEL: f32 = 2.0;
const SIDES: (u32, u32) = (8, 512);
/// No texel is finer than this, in true-scale metres: `baked.frag` adds what is.
const FINEST_TEXEL: f32 = 0.4;
/// Texels that one frame of a window bakes again for a sun that has moved.
const TEXELS_PER_FRAME: u32 = 400_000;

crate::vertex! {
    /// `shaders/include/baked.glsl` says what each field is.
    pub struct BakedInstance {
        slot: [f32; 4] => Float4 as TexCoord[2],
        baked_away: f32 => Float as Custom[2],
    }
}

/// What a square was baked from.
#[derive(Clone, Copy, PartialEq)]
struct BakedFrom {
    normals: Node,
    is_placeholder: bool,
    clipmap_square: u32,
    /// Counts the changes of light.
    light: u64,
}

#[derive(Clone, Copy)]
struct Order {
    key: (Node, u32),
    from: BakedFrom,
}

pub struct Baked {
    pub atlas: Target,
    slots: Slots<Node, BakedFrom>,
    /// The scene's sun and water, the clipmap's, and the sun's height in the sky.
    light: ([Option<(Vec3, f32)>; 2], f32),
    changes_of_light: u64,
    /// These run in step with the visible chunks.
    pub instances: Vec<BakedInstance>,
    orders: Vec<Option<Order>>,
    is_behind: bool,
}

/// What decides a chunk's square, apart from the chunk.
pub struct BakeInputs<'a> {
    pub ground: &'a Ground,
    pub clipmap: &'a Clipmap,
    pub to_sun: Vec3,
    pub sun_height: f32,
    pub water_level: f32,
    pub focal_length: f32,
    pub zoom: f32,
    /// Metres of the world to one true-scale metre.
    pub scale: f32,
    pub wait: bool,
}

impl Baked {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let atlas = TargetDesc {
            name: "baked light",
            size: UVec2::splat(ATLAS_SIDE),
            colours: &[TextureFormat::Rgba8],
            start: Start::Kept,
            ..Default::default()
        };
        Ok(Self {
            atlas: Target::new(gpu, &atlas)?,
            slots: Slots::new(ATLAS_SIDE),
            light: Default::default(),
            changes_of_light: 0,
            instances: Vec::new(),
            orders: Vec::new(),
            is_behind: false,
        })
    }

    /// Whether some chunks still show an earlier sun.
    pub fn is_streaming(&self) -> bool {
        self.is_behind
    }

    /// Finds each chunk's square, and decides which to bake. False if they can't all have one.
    pub fn plan(&mut self, visible: &[Chunk], at: &BakeInputs) -> bool {
        let light = ([Some((at.to_sun, at.water_level)), at.clipmap.made_for()], at.sun_height);
        self.changes_of_light += u64::from(std::mem::replace(&mut self.light, light) != light);
        let Some((keys, reach)) = self.reserve(visible, at) else { return false };

        let cell = at.ground.cell.max_element() as f32;
        let mut due = Vec::new();
        self.instances.clear();
        for (number, (chunk, &key @ (node, side))) in visible.iter().zip(&keys).enumerate() {
            // As far as the chunk reaches for as long as it has a square of this size.
            let width = node.cells() as f32 * cell;
            let away = (2.0 * reach * width / side as f32).max(chunk.distance) + 1.5 * width;
            let from = BakedFrom {
                normals: chunk.tile.node,
                is_placeholder: chunk.is_placeholder,
                clipmap_square: at.clipmap.square_at(away, at.zoom),
                light: self.changes_of_light,
            };
            let slot = self.slots.get(key);
            self.instances.push(BakedInstance {
                slot: slot.corner().extend(side).extend(from.clipmap_square).as_vec4().into(),
                baked_away: away,
            });
            if slot.contents != Some(from) {
                due.push((slot.contents.map(|old| old.light), number, Order { key, from }));
            }
        }

        // A window shows an old square for a few frames, if that keeps it moving.
        due.sort_by_key(|&(age, number, ..)| (age, number));
        (self.orders, self.is_behind) = (vec![None; visible.len()], false);
        let mut spent = 0;
        for (age, number, order) in due {
            if at.wait || age.is_none() || spent < TEXELS_PER_FRAME {
                spent += order.key.1.pow(2);
                self.orders[number] = Some(order);
            } else {
                self.is_behind = true;
            }
        }
        true
    }

    /// Returns each chunk's key, and the distance at which a texel one metre wide is fine enough.
    fn reserve(&mut self, visible: &[Chunk], at: &BakeInputs) -> Option<(Vec<(Node, u32)>, f32)> {
        let cell = at.ground.cell.max_element() as f32;
        let mut reach = at.focal_length / PIXELS_PER_TEXEL;
        loop {
            let key = |chunk: &Chunk| {
                let texel = (chunk.seeming_distance / reach).max(FINEST_TEXEL * at.scale);
                let side = (chunk.node.cells() as f32 * cell / texel) as u32;
                (chunk.node, side.clamp(SIDES.0, SIDES.1).next_power_of_two())
            };
            let keys: Vec<_> = visible.iter().map(key).collect();
            // A very large picture gets coarser texels, and leaves room to turn round.
            let texels: u64 = keys.iter().map(|(_, side)| u64::from(side.pow(2))).sum();
            if texels <= u64::from(ATLAS_SIDE.pow(2) / 2) || reach < 1.0 {
                return self.slots.reserve(&keys).then_some((keys, reach));
            }
            reach /= 2.0;
        }
    }

    /// Notes that what was planned has been baked. A frame that fails leaves it to the next.
    pub fn confirm(&mut self) {
        for order in self.orders.drain(..).flatten() {
            self.slots.get(order.key).contents = Some(order.from);
        }
    }

    /// The numbers of the visible chunks that this frame is to bake.
    pub fn due(&self) -> impl Iterator<Item = usize> {
        self.orders.iter().enumerate().filter_map(|(number, order)| order.map(|_| number))
    }
}
