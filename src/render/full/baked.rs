//! The terrain at fast quality. Each chunk is shaded into a square of an atlas, which serves until the
//! sun moves or the chunk needs another size or finer normals. A far pixel then costs one texture read.

use glam::{UVec2, Vec2, Vec3};

use super::lighting::Lighting;
use super::shade::Shade;
use super::slots::Slots;
use super::surface::ChunkPush;
use super::workshop::{Band, Workshop};
use crate::gpu::{
    Bindings, Cull, Depth, Frame, Pass, Pipeline, PipelineDesc, Rate, Result, Target,
};
use crate::render::chunks::{Chunks, Variant};
use crate::terrain::{Chunk, Ground, Node};

const ATLAS_SIDE: u32 = 4096;
/// A square is the smallest whose texels span at most this many pixels.
const PIXELS_PER_TEXEL: f32 = 2.0;
const SIDES: (u32, u32) = (8, 512);
/// No texel is finer than this, in life-size metres: `baked.frag` adds what is.
const FINEST_TEXEL: f32 = 0.4;
/// Texels that one frame of a window bakes again for a sun that has moved.
const TEXELS_PER_FRAME: u32 = 400_000;

crate::vertex! {
    /// `shaders/include/baked.glsl` says what each field is.
    struct BakedInstance {
        slot: [f32; 4] => Float4 as TexCoord[2],
        baked_away: f32 => Float as Custom[2],
    }
}

crate::block! {
    pub struct BakePush {
        atlas_size: Vec2,
    }
}

/// What a square was baked from.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    normals: Node,
    is_stand_in: bool,
    shade_square: u32,
    /// Counts the changes of light.
    light: u64,
}

#[derive(Clone, Copy)]
struct Order {
    key: (Node, u32),
    recipe: Recipe,
}

pub struct Baked {
    atlas: Target,
    bindings: Bindings,
    baker: Pipeline,
    /// One for each band.
    pipelines: [Pipeline; 3],
    slots: Slots<Node, Recipe>,
    /// The scene's sun and the shade's.
    suns: [Vec3; 2],
    changes_of_light: u64,
    /// These run in step with the visible chunks.
    instances: Vec<BakedInstance>,
    orders: Vec<Option<Order>>,
    is_behind: bool,
}

/// What decides a chunk's square, apart from the chunk.
pub struct Circumstances<'a> {
    pub ground: &'a Ground,
    pub shade: &'a Shade,
    pub to_sun: Vec3,
    pub focal_length: f32,
    /// Metres of the world to one of life.
    pub scale: f32,
    pub wait: bool,
}

impl Baked {
    pub fn new(workshop: Workshop, lighting: &Lighting, variant: Variant) -> Result<Self> {
        let gpu = workshop.canvas.gpu();
        let atlas = Target::lasting(gpu, "baked light", UVec2::splat(ATLAS_SIDE))?;
        let bindings = lighting.bindings_with(gpu, &atlas.texture)?;
        let baking = Workshop { target: Some(&atlas), ..workshop }.in_band(Band::Middle);
        Ok(Self {
            baker: baking.pipeline(PipelineDesc {
                name: "baker",
                vertex_shader: spirv!("bake.vert"),
                fragment_shader: spirv!("bake.frag"),
                cull: Cull::None,
                depth: Depth::Ignore,
                ..describe(Variant::default())
            })?,
            pipelines: pipelines(Workshop { bindings: &bindings, ..workshop }, variant)?,
            atlas,
            bindings,
            slots: Slots::new(ATLAS_SIDE),
            suns: Default::default(),
            changes_of_light: 0,
            instances: Vec::new(),
            orders: Vec::new(),
            is_behind: false,
        })
    }

    pub fn set_variant(&mut self, workshop: Workshop, variant: Variant) -> Result<()> {
        self.pipelines = pipelines(Workshop { bindings: &self.bindings, ..workshop }, variant)?;
        Ok(())
    }

    /// Whether some chunks still show an earlier sun.
    pub fn is_streaming(&self) -> bool {
        self.is_behind
    }

    /// Finds each chunk's square, and decides which to bake. False if they can't all have one.
    pub fn plan(&mut self, visible: &[Chunk], at: &Circumstances) -> bool {
        let suns = [at.to_sun, at.shade.to_sun()];
        self.changes_of_light += u64::from(std::mem::replace(&mut self.suns, suns) != suns);
        let Some((keys, reach)) = self.reserve(visible, at) else { return false };

        let cell = at.ground.cell.max_element() as f32;
        let mut due = Vec::new();
        self.instances.clear();
        for (number, (chunk, &key @ (node, side))) in visible.iter().zip(&keys).enumerate() {
            // As far as the chunk reaches for as long as it has a square of this size.
            let width = node.cells() as f32 * cell;
            let away = (2.0 * reach * width / side as f32).max(chunk.distance) + 1.5 * width;
            let recipe = Recipe {
                normals: chunk.tile.node,
                is_stand_in: chunk.is_stand_in,
                shade_square: at.shade.square_at(away),
                light: self.changes_of_light,
            };
            let slot = self.slots.get(key);
            self.instances.push(BakedInstance {
                slot: slot.corner().extend(side).extend(recipe.shade_square).as_vec4().into(),
                baked_away: away,
            });
            if slot.contents != Some(recipe) {
                due.push((slot.contents.map(|old| old.light), number, Order { key, recipe }));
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
    fn reserve(
        &mut self,
        visible: &[Chunk],
        at: &Circumstances,
    ) -> Option<(Vec<(Node, u32)>, f32)> {
        let cell = at.ground.cell.max_element() as f32;
        let mut reach = at.focal_length / PIXELS_PER_TEXEL;
        loop {
            let key = |chunk: &Chunk| {
                let texel = (chunk.distance / reach).max(FINEST_TEXEL * at.scale);
                let side = (chunk.node.cells() as f32 * cell / texel) as u32;
                (chunk.node, side.clamp(SIDES.0, SIDES.1).next_power_of_two())
            };
            let keys: Vec<_> = visible.iter().map(key).collect();
            // A very large picture makes do with coarser texels, and leaves room to turn round.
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
            self.slots.get(order.key).contents = Some(order.recipe);
        }
    }

    pub fn bake(&self, frame: &mut Frame, chunks: &Chunks) -> Result<()> {
        if self.orders.iter().all(Option::is_none) {
            return Ok(());
        }
        frame.pass_into("bake", &self.atlas, |pass| {
            pass.vertex_slice(2, &self.instances)?;
            pass.pipeline(&self.baker)?;
            pass.push(&BakePush { atlas_size: Vec2::splat(ATLAS_SIDE as f32) })?;
            let is_ordered = |number: usize| self.orders[number].is_some();
            // The filter reads into a hole, where the mesh writes nothing.
            chunks.draw_lids(pass, is_ordered)?;
            chunks.draw_surfaces(pass, is_ordered)
        })
    }

    /// `ends` are the distances at which the near and the middle bands end.
    pub fn draw(
        &self,
        pass: &mut Pass,
        chunks: &Chunks,
        push: &ChunkPush,
        ends: [f32; 2],
    ) -> Result<()> {
        pass.vertex_slice(2, &self.instances)?;
        chunks.draw_each_with(pass, &self.pipelines, push, |chunk| {
            ends.iter().take_while(|&&end| chunk.distance >= end).count()
        })
    }
}

fn describe(variant: Variant) -> PipelineDesc<'static> {
    let desc = variant.describe();
    PipelineDesc { declaration: desc.declaration.and::<BakedInstance>(Rate::Instance), ..desc }
}

fn pipelines(workshop: Workshop, variant: Variant) -> Result<[Pipeline; 3]> {
    let create = |name, band| {
        let workshop = workshop.with(|on| on.chunk_colours = variant.chunk_colours.into());
        workshop.in_band(band).pipeline(PipelineDesc {
            name,
            vertex_shader: spirv!("baked.vert"),
            fragment_shader: spirv!("baked.frag"),
            ..describe(variant)
        })
    };
    Ok([
        create("near baked terrain", Band::Near)?,
        create("baked terrain", Band::Middle)?,
        create("far baked terrain", Band::Far)?,
    ])
}
