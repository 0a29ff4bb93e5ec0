//! The terrain at fast quality, coloured from the atlas that the bake pass has filled.

use super::draw_bands;
use crate::gpu::{Pass, Pipeline, PipelineDesc, Rate, Result};
use crate::render::caches::baked::{Baked, BakedInstance};
use crate::render::caches::lighting::{Lighting, filtered};
use crate::render::factory::{Band, PipelineFactory, Variant};
use crate::render::frame::Shot;

/// One for each band.
pub struct BakedTerrain([Pipeline; 3]);

impl BakedTerrain {
    pub fn new(factory: PipelineFactory, lighting: &Lighting, baked: &Baked) -> Result<Self> {
        let (gpu, atlas) = (factory.canvas.gpu(), baked.atlas.texture());
        let bindings =
            &lighting.bindings_with(gpu, spirv!("baked.frag"), filtered("baked_atlas", atlas))?;
        let create = |name, band| {
            let desc = PipelineDesc {
                name,
                vertex_shader: spirv!("baked.vert"),
                fragment_shader: spirv!("baked.frag"),
                ..describe(factory.variant)
            };
            PipelineFactory { bindings, ..factory }.pipeline(band, desc)
        };
        Ok(Self([
            create("near baked terrain", Band::Near)?,
            create("baked terrain", Band::Middle)?,
            create("far baked terrain", Band::Far)?,
        ]))
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        let ends = [shot.bands.near_end, shot.bands.fine_end];
        let lists = (shot.geometry.chunks)
            .sorted(|chunk| ends.iter().take_while(|&&end| chunk.distance >= end).count());
        pass.vertex_slice(2, shot.baked().map_or(&[], |baked| &baked.instances))?;
        draw_bands(pass, shot, &self.0, lists, |_| Ok(()))
    }
}

/// A chunk's two streams, and a third that says where its square is.
pub fn describe(variant: Variant) -> PipelineDesc<'static> {
    let desc = variant.describe();
    PipelineDesc { declaration: desc.declaration.and::<BakedInstance>(Rate::Instance), ..desc }
}
