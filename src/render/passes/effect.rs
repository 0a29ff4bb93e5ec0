//! A shader that reads some textures and writes every pixel.

use glam::UVec2;

use crate::gpu::{
    Binding, Bindings, Canvas, Constant, Depth, Filter, Frame, Pass, Pipeline, PipelineDesc,
    Result, Sampler, Start, Target, TargetDesc, Texture, TextureFormat,
};

#[derive(Clone, Copy)]
pub struct EffectDesc<'a> {
    /// Its pass's.
    pub name: &'static str,
    pub shader: &'a [u8],
    pub specialization: &'a [(&'a str, Constant)],
    /// In the order of their bindings.
    pub sources: &'a [&'a Texture],
}

/// One that draws to the canvas.
pub struct Effect(Pipeline);

/// One that draws linear light to a texture of its own.
pub struct Filtering {
    name: &'static str,
    effect: Effect,
    target: Target,
}

impl Effect {
    pub fn new(canvas: &Canvas, target: Option<&Target>, desc: EffectDesc) -> Result<Self> {
        let sources =
            desc.sources.iter().map(|it| Binding::texture(it, Sampler::clamped(Filter::Linear)));
        let desc = PipelineDesc {
            name: desc.name,
            vertex_shader: spirv!("cover.vert"),
            fragment_shader: desc.shader,
            specialization: desc.specialization,
            bindings: Some(&Bindings::new(canvas.gpu(), &Vec::from_iter(sources))?),
            depth: Depth::Ignore,
            ..Default::default()
        };
        target
            .map_or_else(|| Pipeline::new(canvas, &desc), |it| Pipeline::for_target(it, &desc))
            .map(Self)
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.0)?;
        pass.draw(0..3, 0..1)
    }
}

impl Filtering {
    pub fn new(canvas: &Canvas, size: UVec2, desc: EffectDesc) -> Result<Self> {
        let (name, colours) = (desc.name, &[TextureFormat::Rgba16Float]);
        let target = Target::new(
            canvas.gpu(),
            &TargetDesc { name, size, colours, start: Start::Covered, ..Default::default() },
        )?;
        Ok(Self { name, effect: Effect::new(canvas, Some(&target), desc)?, target })
    }

    pub fn texture(&self) -> &Texture {
        self.target.texture()
    }

    pub fn record(&self, frame: &mut Frame) -> Result<()> {
        frame.pass_into(self.name, &self.target, |pass| self.effect.draw(pass))
    }
}
