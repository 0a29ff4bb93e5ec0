//! The depth of the bare ground, as a texture. It ends the rays through clouds, and hides routes.

use glam::UVec2;

use crate::gpu::{
    Binding, Canvas, Filter, Gpu, Pass, Pipeline, PipelineDesc, Result, Sampler, Target,
    TargetDepth, TargetDesc, TextureFormat,
};
use crate::render::factory::Variant;
use crate::render::frame::Shot;

pub struct GroundDepth {
    pub target: Target,
    pipeline: Pipeline,
}

impl GroundDepth {
    pub fn new(canvas: &Canvas, variant: Variant) -> Result<Self> {
        let target = target(canvas.gpu(), canvas.size())?;
        let desc = PipelineDesc {
            name: "ground depth",
            vertex_shader: spirv!("ground_depth.vert"),
            fragment_shader: spirv!("ground_depth.frag"),
            specialization: &variant.constants(),
            wireframe: false,
            ..variant.describe()
        };
        Ok(Self { pipeline: Pipeline::for_target(&target, &desc)?, target })
    }

    pub fn resize(&mut self, canvas: &Canvas) -> Result<()> {
        self.target = target(canvas.gpu(), canvas.size())?;
        Ok(())
    }

    pub fn binding(&self) -> (&'static str, Binding) {
        ("ground_depth", Binding::texture(self.target.texture(), Sampler::clamped(Filter::Nearest)))
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        let [all] = shot.geometry.chunks.sorted(|_| 0);
        pass.pipeline(&self.pipeline)?;
        shot.geometry.chunks.draw(pass, &all)
    }
}

fn target(gpu: &Gpu, size: UVec2) -> Result<Target> {
    let depth = TargetDepth::Texture(TextureFormat::Depth32);
    Target::new(gpu, &TargetDesc { name: "ground depth", size, depth, ..Default::default() })
}
