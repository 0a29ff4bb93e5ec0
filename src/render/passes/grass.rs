//! Blades of grass near the eye, and pebbles where none grow. The ground is cut into sods of one true-scale square metre.
//! `grass.comp` lays and culls them, and `grass.vert` grows each one's blades from its seed, so there
//! is no vertex buffer.

use glam::{DVec2, DVec3, I64Vec2, IVec2, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::compaction::{BinMesh, Compaction, LANES, Phase, Placer};
use crate::gpu::{
    Binding, ComputePass, Declaration, Filter, IndexBuffer, Pass, Pipeline, PipelineDesc, Rate,
    Result, Sampler,
};
use crate::landscape::scramble;
use crate::render::caches::Geometry;
use crate::render::caches::chunks::Chunks;
use crate::render::eye::Eye;
use crate::render::factory::{Band, PipelineFactory};
use crate::terrain::{Chunk, Ground, Selection, TILE_SIDE};

/// Lengths are true-scale metres. Out to `THICK_UNTIL`, a sod has all of its blades.
const MOST_BLADES: u16 = 640;
const THICK_UNTIL: f32 = 5.0;
const REACH: f32 = 60.0;
const TALLEST: f32 = 0.7;
/// Where each ring of sods ends. A ring is one draw, of as many blades as its inner edge needs.
const RING_ENDS: [f32; 6] = [7.5, 11.0, 16.0, 24.0, 36.0, REACH];
/// A sod's far corners must lie within its tile's border.
const FINEST_CELL: f64 = 0.25;
/// Two triangles for a blade's lower half, and one for its tip.
const BLADE: [u16; 9] = [0, 1, 2, 2, 1, 3, 2, 3, 4];
/// Sods along the side of a block, which is one workgroup.
const BLOCK: i64 = LANES.isqrt() as i64;

crate::vertex! {
    /// Only `grass.comp` makes these.
    struct Sod {
        /// The first corner's x and z, relative to the eye.
        corner: Vec3 => Float3 as Position,
        seed: u32 => UInt as Custom[1],
        /// Of its corners, likewise: north-west, north-east, south-west, south-east.
        heights: [f32; 4] => Float4 as Custom,
        /// Where the first corner is in the atlas, and how far the sod reaches there.
        tile: [f32; 4] => Float4 as TexCoord,
    }
}

crate::block! {
    /// `shaders/grass.comp` says what the members of these two are.
    struct SodBlock {
        first: IVec2,
        end: IVec2,
        corner: Vec2,
        texel: Vec2,
        texels: Vec2,
        last_texel: Vec2,
        seed: u32,
        unused: u32,
    }
}

crate::block! {
    pub struct SodsPush {
        ground_to_world: Mat4,
        eye: Vec3,
        side: f32,
        ring_ends: [f32; RING_ENDS.len()],
        tallest: f32,
        seeds_per_sod: u32,
    }
}

crate::block! {
    pub struct GrassPush {
        most_blades: f32,
        thick_until: f32,
        reach: f32,
    }
}

pub struct Grass {
    pipeline: Pipeline,
    bins: Compaction<SodBlock, Sod>,
    /// A sod's side, in metres of the world.
    side: f32,
    /// The selection that is loaded, and its eye.
    survey: (u64, DVec3),
}

impl Grass {
    pub fn can_grow_on(ground: &Ground, scale: f32) -> bool {
        ground.cell.min_element() >= FINEST_CELL * f64::from(scale)
    }

    /// `scale` is the metres of the world to one true-scale metre.
    pub fn new(factory: PipelineFactory, chunks: &Chunks, scale: f32) -> Result<Self> {
        let gpu = factory.canvas.gpu();
        let indices: Vec<_> =
            (0..MOST_BLADES).flat_map(|blade| BLADE.map(|corner| 5 * blade + corner)).collect();
        let indices = IndexBuffer::new(gpu, &indices)?;
        let ring = |start: f32| {
            let blades = f32::from(MOST_BLADES) * (THICK_UNTIL / start).min(1.0).powf(1.5);
            let index_count = blades.ceil() as u32 * BLADE.len() as u32;
            BinMesh { vertices: None, indices: indices.clone(), index_count }
        };
        let rings = [0.0].into_iter().chain(RING_ENDS).take(RING_ENDS.len()).map(ring).collect();
        // The shader fetches whole texels, so the filter does nothing.
        let sampler = Sampler::clamped(Filter::Bilinear);
        let placer = Placer {
            name: "sods",
            shader: spirv!("grass.comp"),
            usual_candidates: 1 << 9,
            usual_instances: 1 << 15,
            specialization: Vec::new(),
            bindings: vec![
                ("atlas", Binding::texture(&chunks.atlas, sampler)),
                ("height_atlas", Binding::texture(&chunks.heights, sampler)),
            ],
        };
        let desc = PipelineDesc {
            name: "grass",
            vertex_shader: spirv!("grass.vert"),
            fragment_shader: spirv!("model.frag"),
            specialization: &[("MOVES", false.into())],
            declaration: Declaration::default().and::<Sod>(Rate::Instance),
            ..Default::default()
        };
        Ok(Self {
            pipeline: factory.pipeline(Band::Near, desc)?,
            bins: Compaction::new(gpu, placer, rings)?,
            side: scale,
            survey: (0, DVec3::ZERO),
        })
    }

    pub fn update(&mut self, selection: &Selection, geometry: &Geometry) -> Result<()> {
        if self.survey.0 == selection.number {
            return Ok(());
        }
        let (eye, slack) = (selection.scope.view.eye, selection.slack.metres / self.side);
        let (mut blocks, mut bounds) = (Vec::new(), [0; RING_ENDS.len()]);
        for chunk in selection.chunks.iter().filter(|chunk| chunk.distance < REACH * self.side) {
            for block in self.blocks_on(geometry, chunk, eye.xz(), REACH + slack) {
                let corner = block.corner / self.side;
                let away = Vec2::ZERO.clamp(corner, corner + BLOCK as f32).length() - slack;
                let rings = RING_ENDS.iter().zip(&mut bounds).filter(|(end, _)| away <= **end);
                rings.for_each(|(_, bound)| *bound += LANES);
                blocks.extend((away <= REACH).then_some(block));
            }
        }
        self.bins.load(&blocks, blocks.len() as u32, &bounds)?;
        self.survey = (selection.number, eye);
        Ok(())
    }

    /// The sods in reach whose first corner is on a chunk, and whose last is on the map.
    fn blocks_on(
        &self,
        Geometry { ground, chunks, .. }: &Geometry,
        chunk: &Chunk,
        eye: DVec2,
        reach: f32,
    ) -> impl Iterator<Item = SodBlock> + use<> {
        let (side, reach, origin) = (f64::from(self.side), f64::from(reach), chunk.node.origin());
        let in_sods = |cell: I64Vec2| cell.as_dvec2() * ground.cell / side;
        let map_end = ground.last.map_or(DVec2::INFINITY, |last| in_sods(last).floor());
        let first = in_sods(origin).max(eye / side - reach).ceil().as_i64vec2();
        let end = in_sods(origin + chunk.node.cells()).min(eye / side + reach).min(map_end);
        let end = end.ceil().as_i64vec2();

        let (texel, per_cell) = chunks.atlas_mapping(chunk);
        let (texels, origin) = ((side / ground.cell).as_vec2() * per_cell, in_sods(origin));
        let last_texel = chunks.tile_origin(chunk.tile.slot).as_vec2() + (TILE_SIDE - 2) as f32;
        let [low, high] = [first, end - 1].map(|sod| sod.div_euclid(I64Vec2::splat(BLOCK)));
        let rows = (low.y..=high.y).filter(move |_| first.cmplt(end).all());
        let squares = rows.flat_map(move |row| (low.x..=high.x).map(move |x| I64Vec2::new(x, row)));
        squares.map(move |square| {
            let start = square * BLOCK;
            SodBlock {
                first: (first - start).max(I64Vec2::ZERO).as_ivec2(),
                end: (end - start).min(I64Vec2::splat(BLOCK)).as_ivec2(),
                corner: (start.as_dvec2() * side - eye).as_vec2(),
                texel: texel + (start.as_dvec2() - origin).as_vec2() * texels,
                texels,
                last_texel,
                seed: scramble(square) as u32,
                unused: 0,
            }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    pub fn cull(&self, pass: &mut ComputePass, phase: Phase, eye: &Eye) -> Result<()> {
        let push = SodsPush {
            ground_to_world: Mat4::from_mat3(eye.ground_to_world),
            eye: (eye.view.eye - self.survey.1.with_y(0.0)).as_vec3(),
            side: self.side,
            ring_ends: RING_ENDS,
            tallest: TALLEST,
            seeds_per_sod: 2 * u32::from(MOST_BLADES),
        };
        self.bins.dispatch(pass, phase, &push)
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        let most_blades = f32::from(MOST_BLADES);
        pass.pipeline(&self.pipeline)?;
        pass.push(&GrassPush { most_blades, thick_until: THICK_UNTIL, reach: REACH })?;
        (0..RING_ENDS.len()).try_for_each(|ring| self.bins.draw(pass, ring))
    }
}
