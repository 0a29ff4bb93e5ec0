//! The terrain in the full look: grass, rock, scree, sand and snow.

use glam::Mat4;

use crate::gpu::{Bindings, Canvas, Pass, Pipeline, PipelineDesc, Result};
use crate::render::chunks::{Chunks, Eye, Variant, guard_band};
use crate::render::{Feature, Quality, RenderOptions};

crate::block! {
    pub struct ChunkPush {
        pub cells_to_clip: Mat4,
    }
}

/// Where the ground's colour comes from: `COLOURING` in `terrain.frag`.
#[derive(Clone, Copy, PartialEq)]
pub enum Colouring {
    Materials,
    Texture,
    Drape,
}

pub struct Surface {
    /// For near chunks, and for far ones, which skip the fine textures and the shadow map.
    pipelines: [Pipeline; 2],
    guard_band: bool,
}

impl Surface {
    pub fn new(
        canvas: &Canvas,
        bindings: &Bindings,
        options: &RenderOptions,
        colouring: Colouring,
        variant: Variant,
    ) -> Result<Self> {
        let create = |name, is_near: bool| {
            let constants = [
                colouring as u32,
                variant.chunk_colours.into(),
                is_near.into(),
                options.has(Feature::GroundDetail).into(),
                (options.quality == Quality::High).into(),
                options.drawn_water_level().is_some().into(),
            ];
            let desc = PipelineDesc {
                name,
                vertex_shader: spirv!("terrain.vert"),
                fragment_shader: spirv!("terrain.frag"),
                constants: &constants,
                bindings: Some(bindings),
                ..variant.describe()
            };
            Pipeline::new(canvas, &desc)
        };
        let far_is_near = !options.has(Feature::FarShading);
        let pipelines = [create("near terrain", true)?, create("far terrain", far_is_near)?];
        Ok(Self { pipelines, guard_band: options.has(Feature::GuardBand) })
    }

    /// Chunks beyond `far` metres take the cheaper pipeline.
    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks, eye: &Eye, far: f32) -> Result<()> {
        let push = ChunkPush {
            cells_to_clip: guard_band(pass, self.guard_band) * eye.view.to_clip * eye.from_cells,
        };
        chunks.draw_each_with(pass, &self.pipelines, &push, |chunk| {
            usize::from(chunk.distance >= far)
        })
    }
}
