//! The pipelines that draw bodies, plants and rocks in the full look, and their shadows.

use glam::Vec2;

use super::cull::CullView;
use super::impostors::Impostors;
use super::models::Models;
use crate::gpu::{Blend, Cull, Pass, Pipeline, PipelineDesc, Result};
use crate::render::factory::{Band, PipelineFactory};

crate::block! {
    /// `shaders/include/model_push.glsl` says what each member is.
    pub struct ModelPush {
        shown: Vec2,
        cascade: u32,
    }
}

/// How something is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Body,
    /// Fast quality's coarsest conifers and boulders.
    Solid,
    /// Leaves are cut out of flat cards, and seen from both sides.
    CutOut,
    Impostor,
}

/// One for each style. One that its quality has no use for is a copy of another.
pub struct ModelPipelines([Pipeline; 4]);

impl ModelPipelines {
    pub fn lit(factory: PipelineFactory, impostors: Option<&Impostors>) -> Result<Self> {
        let desc = PipelineDesc {
            name: "lit models",
            vertex_shader: spirv!("model.vert"),
            fragment_shader: spirv!("model.frag"),
            ..Models::describe()
        };
        let bodies = factory.pipeline(Band::Near, desc.clone())?;
        let blend = if factory.is_multisampled() { Blend::Coverage } else { Blend::Opaque };
        let leafy = PipelineDesc { blend, ..desc.clone() };
        if !factory.options.is_high() {
            // Fast quality shades trees and rocks at their vertices, as if they were all far away.
            let (solid, cut_out) =
                (factory.pipeline(Band::Far, desc)?, cut_out(factory, Band::Far, leafy)?);
            return Ok(Self([bodies, solid, cut_out.clone(), cut_out]));
        }
        let Some(impostors) = impostors else { return Ok(Self([(); 4].map(|()| bodies.clone()))) };
        let impostor = impostors.lit(factory, blend)?;
        let plants = PipelineDesc {
            name: "plants",
            vertex_shader: spirv!("plant.vert"),
            fragment_shader: spirv!("plant.frag"),
            ..leafy
        };
        // The water shows only impostors.
        let plants = if factory.is_reflected {
            impostor.clone()
        } else {
            cut_out(factory, Band::Near, plants)?
        };
        Ok(Self([bodies.clone(), bodies, plants, impostor]))
    }

    pub fn casting(factory: PipelineFactory, impostors: Option<&Impostors>) -> Result<Self> {
        let desc = PipelineDesc {
            name: "shadow casters",
            vertex_shader: spirv!("caster.vert"),
            fragment_shader: spirv!("caster.frag"),
            // A distant tree is open below, and blocks light from either side.
            cull: Cull::None,
            ..Models::describe()
        };
        let solid = factory.pipeline(Band::Near, desc.clone())?;
        let impostor = impostors.map_or(Ok(solid.clone()), |it| it.casting(factory))?;
        Ok(Self([solid.clone(), solid, cut_out(factory, Band::Near, desc)?, impostor]))
    }

    /// What is then drawn shows between two distances, in its own heights.
    pub fn set(&self, pass: &mut Pass, style: Style, from: CullView, shown: Vec2) -> Result<()> {
        let cascade = if let CullView::Sun(cascade) = from { cascade as u32 } else { 0 };
        pass.pipeline(&self.0[style as usize])?;
        pass.push(&ModelPush { shown, cascade })
    }
}

fn cut_out(factory: PipelineFactory, band: Band, desc: PipelineDesc) -> Result<Pipeline> {
    let specialization = &[("CUT_OUT", true.into())];
    factory.pipeline(band, PipelineDesc { specialization, cull: Cull::None, ..desc })
}
