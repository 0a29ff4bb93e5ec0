//! Water: one level square over each chunk that reaches below it. The shore comes from the
//! tiles' heights and not from any mesh, so it holds still as the meshes change.

use super::surface::ChunkPush;
use crate::gpu::{
    Bindings, Blend, Canvas, Declaration, Depth, Pass, Pipeline, PipelineDesc, Rate, Result,
    Topology,
};
use crate::render::chunks::{ChunkInstance, Chunks, Eye};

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
            declaration: Declaration::default().and::<ChunkInstance>(Rate::Instance),
            topology: Topology::TriangleStrip,
            depth: Depth::Test,
            blend: Blend::Alpha,
            ..Default::default()
        };
        Ok(Self { pipeline: Pipeline::new(canvas, &desc)?, level })
    }

    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks, eye: &Eye) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.push(&ChunkPush { cells_to_clip: eye.view.to_clip * eye.from_cells })?;
        let squares = chunks.instances_below(self.level);
        pass.vertex_slice(0, &squares)?;
        pass.draw(0..4, 0..squares.len() as u32)
    }
}
