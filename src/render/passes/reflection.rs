//! The picture in the water: the world drawn again, upside down and at half the size.
//!
//! It shares the frame's chunks, which take in those whose image is in view. Ground that nearer
//! ground hides from the eye is hidden from the eye's mirror image too, which is lower.

use glam::UVec2;

use super::Passes;
use super::cull::CullView;
use super::impostors::Impostors;
use super::model_pipelines::ModelPipelines;
use super::sky::Sky;
use super::terrain::live::Live;
use crate::gpu::{Gpu, Pass, Result, Start, Target, TargetDepth, TargetDesc, TextureFormat};
use crate::render::factory::PipelineFactory;
use crate::render::frame::Shot;

pub struct Reflection {
    pub target: Target,
    terrain: Live,
    models: ModelPipelines,
    sky: Sky,
}

impl Reflection {
    pub fn new(factory: PipelineFactory, impostors: Option<&Impostors>) -> Result<Self> {
        let target = target(factory.canvas.gpu(), UVec2::ONE)?;
        let factory = PipelineFactory { target: Some(&target), is_reflected: true, ..factory };
        Ok(Self {
            terrain: Live::new(factory)?,
            models: ModelPipelines::lit(factory, impostors)?,
            sky: Sky::new(factory)?,
            target,
        })
    }

    pub fn resize(&mut self, gpu: &Gpu, canvas_size: UVec2) -> Result<()> {
        self.target = target(gpu, (canvas_size + 1) / 2)?;
        Ok(())
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot, passes: &Passes) -> Result<()> {
        passes.draw_instances(pass, CullView::Water, &self.models)?;
        self.terrain.draw(pass, shot, 0.0)?;
        self.sky.draw(pass)
    }
}

fn target(gpu: &Gpu, size: UVec2) -> Result<Target> {
    let desc = TargetDesc {
        name: "reflection",
        size,
        colours: &[TextureFormat::Rgba16Float],
        depth: TargetDepth::Transient,
        start: Start::Covered,
        ..Default::default()
    };
    Target::new(gpu, &desc)
}
