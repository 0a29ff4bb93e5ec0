//! Water: the chunks that reach below it are drawn again, pressed flat. The shore comes from the
//! tiles' heights and not from any mesh, so it holds still as the meshes change.

use super::surface::ChunkPush;
use crate::gpu::{Bindings, Blend, Canvas, Cull, Depth, Pass, Pipeline, PipelineDesc, Result};
use crate::render::chunks::{Chunks, Eye, Variant};

pub struct Water {
    pipeline: Pipeline,
    level: f32,
}

impl Water {
    pub fn new(canvas: &Canvas, bindings: &Bindings, level: f32) -> Result<Self> {
        let desc = PipelineDesc {
            name: "water",
            vertex_shader: spirv!("water.vert"),
            fragment_shader: spirv!("water.frag"),
            bindings: Some(bindings),
            cull: Cull::None,
            depth: Depth::Test,
            blend: Blend::Alpha,
            ..Variant::default().describe()
        };
        Ok(Self { pipeline: Pipeline::new(canvas, &desc)?, level })
    }

    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks, eye: &Eye) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.push(&ChunkPush { cells_to_clip: eye.view.to_clip * eye.from_cells })?;
        chunks.draw(pass, |_, chunk| Ok(chunk.lowest < self.level))
    }
}
