//! Water: one level sheet over each chunk that reaches below it. The shore comes from the
//! tiles' heights and not from any mesh, so it holds still as the meshes change.

use super::reflection::Reflection;
use crate::gpu::{
    Bindings, Blend, Declaration, Depth, Gpu, Index, IndexBuffer, Pass, Pipeline, PipelineDesc,
    Rate, Result, Topology,
};
use crate::render::caches::chunks::{ChunkInstance, Chunks};
use crate::render::caches::lighting::{Lighting, filtered};
use crate::render::factory::{Band, PipelineFactory};

/// On curved ground, a sheet is this many squares a side.
const CURVED_SQUARES: u16 = 8;

pub struct Water {
    indices: IndexBuffer,
    pipeline: Pipeline,
    bindings: Bindings,
    squares: Vec<ChunkInstance>,
}

impl Water {
    pub fn new(factory: PipelineFactory, lighting: &Lighting) -> Result<Self> {
        // Until it is given a reflection, or if it has none, any texture fills that binding.
        let gpu = factory.canvas.gpu();
        let bindings = lighting.bindings_with(
            gpu,
            spirv!("water.frag"),
            filtered("reflection", &lighting.sky_table),
        )?;
        let squares = if factory.variant.is_curved { CURVED_SQUARES } else { 1 };
        let rows = squares + 2 * u16::from(factory.variant.is_curved);
        let strip = |row: u16| {
            let rungs = (0..=squares)
                .flat_map(move |column| [row, row + 1].map(|row| row * (squares + 1) + column));
            rungs.chain([u16::RESTART])
        };
        let indices = IndexBuffer::new(gpu, &Vec::from_iter((0..rows).flat_map(strip)))?;
        let desc = PipelineDesc {
            name: "water",
            vertex_shader: spirv!("water.vert"),
            fragment_shader: spirv!("water.frag"),
            specialization: &[
                ("REFLECTS", factory.options.draws_reflections().into()),
                ("SQUARES", i32::from(squares).into()),
            ],
            declaration: Declaration::default().and::<ChunkInstance>(Rate::Instance),
            topology: Topology::TriangleStrip,
            primitive_restart: true,
            depth: Depth::Test,
            blend: Blend::Alpha,
            ..Default::default()
        };
        let pipeline =
            PipelineFactory { bindings: &bindings, ..factory }.pipeline(Band::Near, desc)?;
        Ok(Self { indices, pipeline, bindings, squares: Vec::new() })
    }

    pub fn show_reflection(
        &mut self,
        gpu: &Gpu,
        lighting: &Lighting,
        reflection: &Reflection,
    ) -> Result<()> {
        let picture = reflection.target.texture();
        self.bindings =
            lighting.bindings_with(gpu, spirv!("water.frag"), filtered("reflection", picture))?;
        Ok(())
    }

    /// `level` is in ground space.
    pub fn update(&mut self, chunks: &Chunks, level: f32) {
        self.squares.clear();
        self.squares.extend(chunks.instances_below(level));
    }

    pub fn is_in_view(&self) -> bool {
        !self.squares.is_empty()
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.bindings(&self.bindings)?;
        pass.vertex_slice(0, &self.squares)?;
        pass.index_buffer(&self.indices)?;
        pass.draw_indexed(0..self.indices.count(), 0..self.squares.len() as u32)
    }
}
