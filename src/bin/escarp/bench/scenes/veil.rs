//! The heavy scene's ballast: rings over the whole picture, which take a known amount of arithmetic.

use escarp::glam::UVec2;
use escarp::gpu::{Blend, Canvas, Depth, Frame, Pipeline, PipelineDesc, Result, Topology};

/// For each pixel, of eight fused multiply-adds each.
pub const STEPS: u32 = 8192;

/// Windows resets a GPU that it can't interrupt for 2 s, and some can be interrupted only between draws.
const PIXELS_A_DRAW: u32 = 1 << 18;

pub struct Veil(Pipeline);

impl Veil {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let desc = PipelineDesc {
            name: "veil",
            vertex_shader: spirv!("veil.vert"),
            fragment_shader: spirv!("veil.frag"),
            specialization: &[("STEPS", STEPS.into())],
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
            let band = pass.size().with_y((PIXELS_A_DRAW / pass.size().x).max(1));
            (0..pass.size().y).step_by(band.y as usize).try_for_each(|top| {
                pass.scissor(UVec2::new(0, top), band);
                pass.draw(0..4, 0..1)
            })
        })
    }
}
