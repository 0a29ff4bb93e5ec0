//! The sky, the sun's disc, and the floor under a map. It is drawn after the solid world, and so only where that is not.

use glam::{UVec2, Vec2};

use crate::gpu::{Depth, Pass, Pipeline, PipelineDesc, Result, Topology};
use crate::render::factory::{Band, PipelineFactory};

/// In radians. It is twice the real sun's, so that a ridge hides the flare over a few frames.
pub const SUN_RADIUS: f32 = 0.009;

/// The picture is covered with a grid, so that fast quality can find the colour at its vertices.
const GRID: UVec2 = UVec2::new(20, 30);

crate::block! {
    pub struct SkyPush {
        grid: Vec2,
    }
}

pub struct Sky(Pipeline);

impl Sky {
    pub fn new(factory: PipelineFactory) -> Result<Self> {
        let desc = PipelineDesc {
            name: "sky",
            vertex_shader: spirv!("sky.vert"),
            fragment_shader: spirv!("sky.frag"),
            topology: Topology::TriangleStrip,
            depth: Depth::Test,
            ..Default::default()
        };
        factory.pipeline(Band::Near, desc).map(Self)
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.0)?;
        pass.push(&SkyPush { grid: GRID.as_vec2() })?;
        pass.draw(0..2 * (GRID.x + 1), 0..GRID.y)
    }
}
