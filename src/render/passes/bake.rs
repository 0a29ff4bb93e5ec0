//! Shades chunks into their squares of the baked atlas, as seen from above.

use glam::Vec2;

use super::terrain::baked::describe;
use crate::gpu::{Cull, Depth, Pass, Pipeline, PipelineDesc, Result};
use crate::render::caches::baked::Baked;
use crate::render::caches::chunks::Chunks;
use crate::render::factory::{Band, PipelineFactory, Variant};

crate::block! {
    pub struct BakePush {
        atlas_size: Vec2,
    }
}

pub struct Bake(Pipeline);

impl Bake {
    pub fn new(factory: PipelineFactory, baked: &Baked) -> Result<Self> {
        let desc = PipelineDesc {
            name: "bake",
            vertex_shader: spirv!("bake.vert"),
            fragment_shader: spirv!("bake.frag"),
            cull: Cull::None,
            depth: Depth::Ignore,
            ..describe(Variant::default())
        };
        PipelineFactory { target: Some(&baked.atlas), ..factory }
            .pipeline(Band::Middle, desc)
            .map(Self)
    }

    pub fn draw(&self, pass: &mut Pass, chunks: &Chunks, baked: &Baked) -> Result<()> {
        pass.pipeline(&self.0)?;
        pass.push(&BakePush { atlas_size: pass.size().as_vec2() })?;
        pass.vertex_slice(2, &baked.instances)?;
        // The filter reads into a hole, where the mesh writes nothing.
        chunks.draw_lids(pass, baked.due())?;
        chunks.draw(pass, &baked.due().map(|number| chunks.surface(number)).collect::<Vec<_>>())
    }
}
