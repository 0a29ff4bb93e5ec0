//! The sky, the sun's disc and clouds. It is drawn last, so only where nothing else is.

use super::workshop::Workshop;
use crate::gpu::{Depth, Pass, Pipeline, PipelineDesc, Result};

/// In radians. It is twice the real sun's, so that a ridge hides the flare over a few frames.
pub const SUN_RADIUS: f32 = 0.009;

pub struct Sky(Pipeline);

impl Sky {
    pub fn new(workshop: Workshop) -> Result<Self> {
        let desc = PipelineDesc {
            name: "sky",
            vertex_shader: spirv!("sky.vert"),
            fragment_shader: spirv!("sky.frag"),
            depth: Depth::Test,
            ..Default::default()
        };
        workshop.pipeline(desc).map(Self)
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.0)?;
        pass.draw(0..3, 0..1)
    }
}
