//! The pipelines that draw bodies, trees and rocks in the full look, and their shadows.

use super::models::Models;
use crate::gpu::{Blend, Cull, Pipeline, PipelineDesc, Result};
use crate::render::factory::{Band, PipelineFactory};

pub struct ModelPipelines {
    pub bodies: Pipeline,
    /// For the coarsest conifers and boulders.
    pub solid: Pipeline,
    /// For leaves, which are cut out of flat cards and seen from both sides.
    pub cut_out: Pipeline,
}

impl ModelPipelines {
    pub fn lit(factory: PipelineFactory) -> Result<Self> {
        let desc = PipelineDesc {
            name: "lit models",
            vertex_shader: spirv!("model.vert"),
            fragment_shader: spirv!("model.frag"),
            ..Models::describe()
        };
        let bodies = factory.pipeline(Band::Near, desc.clone())?;
        // Fast quality shades trees and rocks at their vertices, as if they were all far away.
        let (band, solid) = match factory.options.is_high() {
            true => (Band::Near, bodies.clone()),
            false => (Band::Far, factory.pipeline(Band::Far, desc.clone())?),
        };
        let blend = if factory.is_multisampled() { Blend::Coverage } else { Blend::Opaque };
        Ok(Self { bodies, solid, cut_out: cut_out(factory, band, PipelineDesc { blend, ..desc })? })
    }

    pub fn casting(factory: PipelineFactory) -> Result<Self> {
        let desc = PipelineDesc {
            name: "shadow casters",
            vertex_shader: spirv!("caster.vert"),
            fragment_shader: spirv!("caster.frag"),
            // A distant tree is open below, and blocks light from either side.
            cull: Cull::None,
            ..Models::describe()
        };
        let solid = factory.pipeline(Band::Near, desc.clone())?;
        Ok(Self { bodies: solid.clone(), solid, cut_out: cut_out(factory, Band::Near, desc)? })
    }
}

fn cut_out(factory: PipelineFactory, band: Band, desc: PipelineDesc) -> Result<Pipeline> {
    let specialization = &[("CUT_OUT", true.into())];
    factory.pipeline(band, PipelineDesc { specialization, cull: Cull::None, ..desc })
}
