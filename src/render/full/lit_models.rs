//! The pipelines that draw bodies, trees and rocks in the full look, and their shadows.

use super::workshop::{Band, Workshop};
use crate::gpu::{Blend, Cull, Pipeline, PipelineDesc, Result};
use crate::render::models::Models;

pub struct ModelPipelines {
    pub solid: Pipeline,
    /// For leaves, which are cut out of flat cards and seen from both sides.
    pub cut_out: Pipeline,
    /// For the coarsest trees.
    pub distant: Pipeline,
}

impl ModelPipelines {
    /// `distant` is the coarsest trees' band: only the near one reads the shadow map.
    pub fn lit(workshop: Workshop, distant: Band) -> Result<Self> {
        let desc = PipelineDesc {
            name: "lit models",
            vertex_shader: spirv!("model.vert"),
            fragment_shader: spirv!("model.frag"),
            ..Models::describe()
        };
        let is_multisampled = workshop.target.is_none() && workshop.canvas.samples() > 1;
        let blend = if is_multisampled { Blend::Coverage } else { Blend::Opaque };
        Ok(Self {
            solid: workshop.pipeline(desc.clone())?,
            distant: workshop.in_band(distant).pipeline(desc.clone())?,
            cut_out: cut_out(workshop, PipelineDesc { blend, ..desc })?,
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
        Ok(Self { distant: solid.clone(), solid, cut_out: cut_out(workshop, desc)? })
    }
}

fn cut_out(workshop: Workshop, desc: PipelineDesc) -> Result<Pipeline> {
    workshop.with(|on| on.cut_out = 1).pipeline(PipelineDesc { cull: Cull::None, ..desc })
}
