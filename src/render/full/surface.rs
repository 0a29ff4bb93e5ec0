//! The terrain in the full look, shaded afresh in every pixel.

use glam::Mat4;

use super::workshop::{Band, Workshop};
use crate::gpu::{Pass, Pipeline, PipelineDesc, Result};
use crate::render::chunks::{Chunks, Variant};

crate::block! {
    pub struct ChunkPush {
        pub cells_to_clip: Mat4,
    }
}

/// For near chunks, and for far ones, which skip the fine textures and the shadow map.
pub struct Surface([Pipeline; 2]);

impl Surface {
    pub fn new(workshop: Workshop, variant: Variant) -> Result<Self> {
        let create = |name, band| {
            let workshop = workshop.with(|on| on.chunk_colours = variant.chunk_colours.into());
            workshop.in_band(band).pipeline(PipelineDesc {
                name,
                vertex_shader: spirv!("terrain.vert"),
                fragment_shader: spirv!("terrain.frag"),
                ..variant.describe()
            })
        };
        Ok(Self([create("near terrain", Band::Near)?, create("far terrain", Band::Far)?]))
    }

    /// Chunks from `far` metres on take the cheaper pipeline.
    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks, push: &ChunkPush, far: f32) -> Result<()> {
        chunks.draw_each_with(pass, &self.0, push, |chunk| usize::from(chunk.distance >= far))
    }
}
