//! The terrain in the full look, shaded afresh in every pixel.

use super::draw_bands;
use crate::gpu::{Pass, Pipeline, PipelineDesc, Result};
use crate::render::factory::{Band, PipelineFactory};
use crate::render::frame::Shot;

/// For near chunks, and for far ones, which skip the fine textures.
pub struct Live([Pipeline; 2]);

impl Live {
    pub fn new(factory: PipelineFactory) -> Result<Self> {
        let create = |name, band| {
            let desc = PipelineDesc {
                name,
                vertex_shader: spirv!("terrain.vert"),
                fragment_shader: spirv!("terrain.frag"),
                ..factory.variant.describe()
            };
            factory.pipeline(band, desc)
        };
        // The water shows no shadow map either.
        let far =
            create("far terrain", if factory.is_reflected { Band::Far } else { Band::Middle })?;
        // Ripples hide what the near pipeline would add.
        let near =
            if factory.is_reflected { far.clone() } else { create("near terrain", Band::Near)? };
        Ok(Self([near, far]))
    }

    /// Chunks from `far` metres on take the cheaper pipeline.
    pub fn draw(&self, pass: &mut Pass, shot: &Shot, far: f32) -> Result<()> {
        let lists = shot.geometry.chunks.sorted(|chunk| usize::from(chunk.distance >= far));
        draw_bands(pass, shot, &self.0, lists, |_| Ok(()))
    }
}
