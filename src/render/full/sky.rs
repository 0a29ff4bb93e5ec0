//! The sky, the sun's disc and clouds. It is drawn last, so only where nothing else is.

use crate::gpu::{Bindings, Canvas, Depth, Pass, Pipeline, PipelineDesc, Result};

pub struct Sky(Pipeline);

impl Sky {
    pub fn new(canvas: &Canvas, bindings: &Bindings, has_clouds: bool) -> Result<Self> {
        let desc = PipelineDesc {
            name: "sky",
            vertex_shader: spirv!("sky.vert"),
            fragment_shader: spirv!("sky.frag"),
            constants: &[has_clouds.into()],
            bindings: Some(bindings),
            depth: Depth::Test,
            ..Default::default()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.0)?;
        pass.draw(0..3, 0..1)
    }
}
