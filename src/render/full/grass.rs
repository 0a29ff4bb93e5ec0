//! Blades of grass near the eye. The ground is cut into sods of one square metre of life, and
//! `grass.vert` grows each sod's blades from its seed, so there is no vertex buffer.

use glam::{DVec2, I64Vec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::workshop::Workshop;
use crate::gpu::{Declaration, IndexBuffer, Pass, Pipeline, PipelineDesc, Rate, Result};
use crate::heights::scramble;
use crate::render::chunks::{Chunks, Eye};
use crate::terrain::{Chunk, Frustum, Ground, Quadtree};

/// Lengths are life-size metres. Out to `THICK_UNTIL`, a sod has all of its blades.
const MOST_BLADES: u16 = 640;
const THICK_UNTIL: f32 = 5.0;
const REACH: f32 = 60.0;
const TALLEST: f32 = 0.7;
/// Where each ring of sods starts. A ring is one draw, of as many blades as its inner edge needs.
const RINGS: [f32; 6] = [0.0, 7.5, 11.0, 16.0, 24.0, 36.0];
/// A sod's far corners must lie within its page's apron.
const FINEST_CELL: f64 = 0.25;
/// Two triangles for a blade's lower half, and one for its tip.
const BLADE: [u16; 9] = [0, 1, 2, 2, 1, 3, 2, 3, 4];

crate::vertex! {
    struct Sod {
        /// Of its corners, relative to the eye: north-west, north-east, south-west, south-east.
        heights: [f32; 4] => Float4 as Custom,
        /// The first corner's x and z, likewise.
        corner: Vec2 => Float2 as Position,
        /// Where that corner is in the atlas, and how far the sod reaches there.
        tile: [f32; 4] => Float4 as TexCoord,
        seed: u32 => UInt as Custom[1],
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
    indices: IndexBuffer,
    /// A sod's side, in metres of the world.
    side: f32,
    rings: [Vec<Sod>; RINGS.len()],
}

impl Grass {
    pub fn can_grow_on(ground: &Ground, scale: f32) -> bool {
        ground.cell.min_element() >= FINEST_CELL * f64::from(scale)
    }

    /// `scale` is the metres of the world to one of life.
    pub fn new(workshop: Workshop, scale: f32) -> Result<Self> {
        let indices: Vec<_> =
            (0..MOST_BLADES).flat_map(|blade| BLADE.map(|corner| 5 * blade + corner)).collect();
        let pipeline = workshop.pipeline(PipelineDesc {
            name: "grass",
            vertex_shader: spirv!("grass.vert"),
            fragment_shader: spirv!("model.frag"),
            declaration: Declaration::default().and::<Sod>(Rate::Instance),
            ..Default::default()
        })?;
        let indices = IndexBuffer::new(workshop.canvas.gpu(), &indices)?;
        Ok(Self { pipeline, indices, side: scale, rings: Default::default() })
    }

    pub fn update(&mut self, tree: &Quadtree, ground: &Ground, chunks: &Chunks, eye: &Eye) {
        self.rings.iter_mut().for_each(Vec::clear);
        let (frustum, reach) = (Frustum::of(eye.view.to_clip), REACH * self.side);
        for chunk in chunks.visible.iter().filter(|chunk| chunk.distance < reach) {
            let (Some(page), mapping) = (tree.page(chunk.node), chunks.atlas_mapping(chunk)) else {
                continue;
            };
            let per_sod = (f64::from(self.side) / ground.cell).as_vec2();
            let origin = chunk.node.origin();
            for square in self.squares_on(ground, chunk, eye.view.eye.xz()) {
                let place = square.as_dvec2() * f64::from(self.side);
                let cells = (place / ground.cell - origin.as_dvec2()).as_vec2();
                let [Some(a), Some(b), Some(c), Some(d)] =
                    [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
                        .map(|corner| page.height_at(ground, origin, cells + corner * per_sod))
                else {
                    continue;
                };
                let heights = Vec4::new(a, b, c, d) - eye.view.eye.y as f32;
                let corner = (place - eye.view.eye.xz()).as_vec2();
                let low = corner.extend(heights.min_element()).xzy();
                let high = (corner + self.side).extend(heights.max_element()).xzy();
                let (away, blade) = (Vec3::ZERO.clamp(low, high).length(), TALLEST * self.side);
                if away < reach && frustum.may_see(low - blade, high + blade) {
                    let ring = RINGS[1..].partition_point(|start| start * self.side <= away);
                    let (at, size) = (mapping.0 + cells * mapping.1, per_sod * mapping.1);
                    let (tile, seed) = ([at.x, at.y, size.x, size.y], scramble(square) as u32);
                    self.rings[ring].push(Sod { heights: heights.into(), corner, tile, seed });
                }
            }
        }
    }

    /// The sods in reach whose first corner is on a chunk, and whose last is on the map.
    fn squares_on(
        &self,
        ground: &Ground,
        chunk: &Chunk,
        eye: DVec2,
    ) -> impl Iterator<Item = I64Vec2> + use<> {
        let side = f64::from(self.side);
        let in_sods = |cell: I64Vec2| cell.as_dvec2() * ground.cell / side;
        let map_end = ground.last.map_or(DVec2::INFINITY, |last| in_sods(last).floor());
        let (origin, reach) = (chunk.node.origin(), f64::from(REACH));
        let first = in_sods(origin).max(eye / side - reach).ceil().as_i64vec2();
        let end = in_sods(origin + chunk.node.cells()).min(eye / side + reach).min(map_end);
        let end = end.ceil().as_i64vec2();
        (first.y..end.y).flat_map(move |row| (first.x..end.x).map(move |x| I64Vec2::new(x, row)))
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        let most_blades = f32::from(MOST_BLADES);
        pass.pipeline(&self.pipeline)?;
        pass.push(&GrassPush { most_blades, thick_until: THICK_UNTIL, reach: REACH })?;
        pass.index_buffer(&self.indices)?;
        for (sods, start) in self.rings.iter().zip(RINGS).filter(|(sods, _)| !sods.is_empty()) {
            let blades = (most_blades * (THICK_UNTIL / start).min(1.0).powf(1.5)).ceil() as u32;
            pass.vertex_slice(0, sods)?;
            pass.draw_indexed(0..blades * BLADE.len() as u32, 0..sods.len() as u32)?;
        }
        Ok(())
    }
}
