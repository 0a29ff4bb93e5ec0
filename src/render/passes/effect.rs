//! A shader that reads some textures and writes every pixel.

use glam::UVec2;

use crate::gpu::{
    Binding, Bindings, Block, Canvas, Constant, Depth, Filter, Frame, Pass, Pipeline, PipelineDesc,
    Result, Sampler, Start, Target, TargetDesc, Texture, TextureFormat,
};

#[derive(Clone, Copy, Default)]
pub struct EffectDesc<'a> {
    /// Its pass's.
    pub name: &'static str,
    pub shader: &'a [u8],
    pub specialization: &'a [(&'a str, Constant)],
    /// In the order of their bindings.
    pub sources: &'a [&'a Texture],
    /// The world's, which is bound after those and never filtered.
    pub depth: Option<&'a Texture>,
}

/// One that draws to the canvas, and gives it the world's depth.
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
        let sources = sources
            .chain(desc.depth.map(|it| Binding::texture(it, Sampler::clamped(Filter::Nearest))));
        let desc = PipelineDesc {
            name: desc.name,
            vertex_shader: spirv!("cover.vert"),
            fragment_shader: desc.shader,
            specialization: desc.specialization,
            bindings: Some(&Bindings::new(canvas.gpu(), &Vec::from_iter(sources))?),
            depth: if target.is_some() { Depth::Ignore } else { Depth::TestAndWrite },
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
        Self::drawing_to(canvas, Self::target(canvas, desc.name, size)?, desc)
    }

    /// These two are the halves of that, for a texture that must be read before it is drawn.
    pub fn target(canvas: &Canvas, name: &str, size: UVec2) -> Result<Target> {
        let colours = &[TextureFormat::Rgba16Float];
        Target::new(
            canvas.gpu(),
            &TargetDesc { name, size, colours, start: Start::Covered, ..Default::default() },
        )
    }

    pub fn drawing_to(canvas: &Canvas, target: Target, desc: EffectDesc) -> Result<Self> {
        Ok(Self { name: desc.name, effect: Effect::new(canvas, Some(&target), desc)?, target })
    }

    pub fn record_with(&self, frame: &mut Frame, push: &impl Block) -> Result<()> {
        frame.pass_into(self.name, &self.target, |pass| {
            pass.pipeline(&self.effect.0)?;
            pass.push(push)?;
            pass.draw(0..3, 0..1)
        })
    }

    pub fn texture(&self) -> &Texture {
        self.target.texture()
    }

    pub fn record(&self, frame: &mut Frame) -> Result<()> {
        frame.pass_into(self.name, &self.target, |pass| self.effect.draw(pass))
    }
}
