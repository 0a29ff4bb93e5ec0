//! The pipelines that draw bodies, trees and rocks in the full look, and their shadows.

use super::workshop::{Band, Workshop};
use crate::gpu::{Blend, Cull, Pipeline, PipelineDesc, Result};
use crate::render::models::Models;

pub struct ModelPipelines {
    pub bodies: Pipeline,
    /// For the coarsest conifers and boulders.
    pub solid: Pipeline,
    /// For leaves, which are cut out of flat cards and seen from both sides.
    pub cut_out: Pipeline,
}

impl ModelPipelines {
    pub fn lit(workshop: Workshop) -> Result<Self> {
        // Fast quality shades trees and rocks at their vertices, as if they were all far away.
        let scenery =
            if workshop.switches.fast == 1 { workshop.in_band(Band::Far) } else { workshop };
        let desc = PipelineDesc {
            name: "lit models",
            vertex_shader: spirv!("model.vert"),
            fragment_shader: spirv!("model.frag"),
            ..Models::describe()
        };
        let blend = if workshop.is_multisampled() { Blend::Coverage } else { Blend::Opaque };
        Ok(Self {
            bodies: workshop.pipeline(desc.clone())?,
            solid: scenery.pipeline(desc.clone())?,
            cut_out: cut_out(scenery, PipelineDesc { blend, ..desc })?,
        })
    }

    pub fn casting(workshop: Workshop) -> Result<Self> {
        let desc = PipelineDesc {
            name: "shadow casters",
            vertex_shader: spirv!("caster.vert"),
            fragment_shader: spirv!("caster.frag"),
            // A distant tree is open below, and blocks light from either side.
            cull: Cull::None,
            ..Models::describe()
        };
        let solid = workshop.pipeline(desc.clone())?;
        Ok(Self { bodies: solid.clone(), solid, cut_out: cut_out(workshop, desc)? })
    }
}

fn cut_out(workshop: Workshop, desc: PipelineDesc) -> Result<Pipeline> {
    workshop.with(|on| on.cut_out = 1).pipeline(PipelineDesc { cull: Cull::None, ..desc })
}
