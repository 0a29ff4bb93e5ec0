//! The heavy scene's ballast: rings over the whole picture, which take a known amount of arithmetic.

use escarp::gpu::{Blend, Canvas, Depth, Frame, Pipeline, PipelineDesc, Result, Topology};

/// For each pixel, of eight fused multiply-adds each.
pub const STEPS: u32 = 8192;

pub struct Veil(Pipeline);

impl Veil {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let desc = PipelineDesc {
            name: "veil",
            vertex_shader: spirv!("veil.vert"),
            fragment_shader: spirv!("veil.frag"),
            constants: &[STEPS],
            topology: Topology::TriangleStrip,
            depth: Depth::Ignore,
            blend: Blend::Alpha,
            ..Default::default()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    pub fn draw(&self, frame: &mut Frame) -> Result<()> {
        frame.pass("veil", |pass| {
            pass.pipeline(&self.0)?;
            pass.draw(0..4, 0..1)
        })
    }
}
