//! Water: the sea, as a level square over each chunk that reaches below it, and then the terrain's own
//! rivers and lakes. The shore comes from the tiles' heights and not from any mesh, so it
//! holds still as the meshes change.

use super::reflection::Reflection;
use crate::gpu::{
    Bindings, Blend, Declaration, Depth, Gpu, Index, IndexBuffer, Pass, Pipeline, PipelineDesc,
    Rate, Result, Topology,
};
use crate::render::caches::chunks::{ChunkInstance, Chunks};
use crate::render::caches::lighting::{Lighting, filtered};
use crate::render::caches::sheets::RiverVertex;
use crate::render::factory::{Band, PipelineFactory};

/// On curved ground, a sheet is this many squares a side.
const CURVED_SQUARES: u16 = 8;

pub struct Water {
    indices: IndexBuffer,
    sea: Pipeline,
    rivers: Option<Pipeline>,
    are_rivers_in_view: bool,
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
        let factory = PipelineFactory { bindings: &bindings, ..factory };
        let reflects = ("REFLECTS", factory.options.draws_reflections().into());
        let shared = || PipelineDesc {
            fragment_shader: spirv!("water.frag"),
            topology: Topology::TriangleStrip,
            depth: Depth::Test,
            // In the float target, alpha says how much to darken nooks, and those are the bed's.
            blend: if factory.target.is_some() { Blend::Veil } else { Blend::Alpha },
            ..Default::default()
        };
        let sea = PipelineDesc {
            name: "sea",
            vertex_shader: spirv!("sea.vert"),
            specialization: &[reflects, ("SQUARES", i32::from(squares).into())],
            declaration: Declaration::default().and::<ChunkInstance>(Rate::Instance),
            primitive_restart: true,
            ..shared()
        };
        let rivers = PipelineDesc {
            name: "rivers",
            vertex_shader: spirv!("river.vert"),
            specialization: &[reflects, ("FLOWS", true.into())],
            declaration: Declaration::of::<RiverVertex>().and::<ChunkInstance>(Rate::Instance),
            ..shared()
        };
        let sea = factory.pipeline(Band::Near, sea)?;
        let rivers =
            factory.has_rivers().then(|| factory.pipeline(Band::Near, rivers)).transpose()?;
        Ok(Self { indices, sea, rivers, are_rivers_in_view: false, bindings, squares: Vec::new() })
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
        self.are_rivers_in_view = chunks.sheets.is_in_view();
    }

    pub fn is_in_view(&self) -> bool {
        !self.squares.is_empty() || self.are_rivers_in_view
    }

    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks) -> Result<()> {
        pass.pipeline(&self.sea)?;
        pass.bindings(&self.bindings)?;
        pass.vertex_slice(0, &self.squares)?;
        pass.index_buffer(&self.indices)?;
        pass.draw_indexed(0..self.indices.count(), 0..self.squares.len() as u32)?;
        let Some(rivers) = self.rivers.as_ref().filter(|_| self.are_rivers_in_view) else {
            return Ok(());
        };
        pass.pipeline(rivers)?;
        pass.bindings(&self.bindings)?;
        chunks.sheets.draw(pass, chunks.instances())
    }
}
