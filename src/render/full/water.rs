//! Water: one level square over each chunk that reaches below it. The shore comes from the
//! tiles' heights and not from any mesh, so it holds still as the meshes change.

use super::lighting::Lighting;
use super::reflection::Reflection;
use super::surface::ChunkPush;
use super::workshop::Workshop;
use crate::gpu::{
    Bindings, Blend, Canvas, Declaration, Depth, Pass, Pipeline, PipelineDesc, Rate, Result,
    Topology,
};
use crate::render::chunks::{ChunkInstance, Chunks, Variant};

/// The greatest depth that a tile can hold, in life-size metres.
pub const DEPTH_RANGE: f32 = 40.0;

pub struct Water {
    pipeline: Pipeline,
    bindings: Bindings,
    reflection: Option<Reflection>,
    /// In ground space.
    level: f32,
    squares: Vec<ChunkInstance>,
}

impl Water {
    pub fn new(
        workshop: Workshop,
        lighting: &Lighting,
        level: f32,
        reflects: bool,
        variant: Variant,
    ) -> Result<Self> {
        let reflection = reflects.then(|| Reflection::new(workshop, variant)).transpose()?;
        // The binding must hold something, even if it is never read.
        let picture = reflection.as_ref().map_or(&lighting.sky_table, |it| &it.target.texture);
        let bindings = lighting.bindings_with(workshop.canvas.gpu(), picture)?;
        let workshop = Workshop { bindings: &bindings, ..workshop };
        let pipeline =
            workshop.with(|on| on.reflects = reflects.into()).pipeline(PipelineDesc {
                name: "water",
                vertex_shader: spirv!("water.vert"),
                fragment_shader: spirv!("water.frag"),
                declaration: Declaration::default().and::<ChunkInstance>(Rate::Instance),
                topology: Topology::TriangleStrip,
                depth: Depth::Test,
                blend: Blend::Alpha,
                ..Default::default()
            })?;
        Ok(Self { pipeline, bindings, reflection, level, squares: Vec::new() })
    }

    pub fn update(&mut self, canvas: &Canvas, lighting: &Lighting, chunks: &Chunks) -> Result<()> {
        self.squares = chunks.instances_below(self.level);
        if let Some(reflection) = &mut self.reflection
            && reflection.fit(canvas.gpu(), canvas.size())?
        {
            self.bindings = lighting.bindings_with(canvas.gpu(), &reflection.target.texture)?;
        }
        Ok(())
    }

    /// The reflection, if this frame needs it drawn.
    pub fn reflection(&self) -> Option<&Reflection> {
        self.reflection.as_ref().filter(|_| !self.squares.is_empty())
    }

    pub fn draw(&self, pass: &mut Pass, push: &ChunkPush) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.bindings(&self.bindings)?;
        pass.push(push)?;
        pass.vertex_slice(0, &self.squares)?;
        pass.draw(0..4, 0..self.squares.len() as u32)
    }
}
