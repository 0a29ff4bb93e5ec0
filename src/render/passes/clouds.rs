//! One layer of cumulus at a height of its own, which can be flown through and over. It is marched
//! in every pixel, and blended over the world. `shaders/include/cloud_march.glsl` names the paper.

use super::ground_depth::GroundDepth;
use crate::gpu::{Bindings, Blend, Depth, Gpu, Pass, Pipeline, PipelineDesc, Result};
use crate::render::caches::lighting::Lighting;
use crate::render::caches::scenery::Scenery;
use crate::render::factory::{Band, PipelineFactory};
use crate::render::frame::Shot;

/// The layer's base is so many times the height at which snow lasts, and so many true-scale metres more. That
/// clears nearly every summit.
const BASE: (f32, f32) = (1.45, 1500.0);
/// How far it sinks for each square metre of distance: three times as far as the Earth does, which brings it down to the horizon.
pub const DROP: f32 = 2.5e-7;
/// Beyond this many metres it has faded too far for it to matter what ground it meets.
const REACH: f32 = 80_000.0;

crate::block! {
    pub struct CloudsPush {
        has_ground: u32,
    }
}

pub struct Clouds {
    pipeline: Pipeline,
    bindings: Bindings,
}

impl Clouds {
    pub fn new(
        factory: PipelineFactory,
        lighting: &Lighting,
        ground: &GroundDepth,
    ) -> Result<Self> {
        let bindings = bindings(factory.canvas.gpu(), lighting, ground)?;
        let desc = PipelineDesc {
            name: "clouds",
            vertex_shader: spirv!("clouds.vert"),
            fragment_shader: spirv!("clouds.frag"),
            depth: Depth::Test,
            blend: Blend::Alpha,
            ..Default::default()
        };
        Ok(Self {
            pipeline: PipelineFactory { bindings: &bindings, ..factory }
                .pipeline(Band::Near, desc)?,
            bindings,
        })
    }

    /// Takes the ground's depth again, once that has another size.
    pub fn rebind(&mut self, gpu: &Gpu, lighting: &Lighting, ground: &GroundDepth) -> Result<()> {
        self.bindings = bindings(gpu, lighting, ground)?;
        Ok(())
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.bindings(&self.bindings)?;
        pass.push(&CloudsPush { has_ground: shot.ground_meets_clouds().into() })?;
        pass.draw(0..3, 0..1)
    }
}

fn bindings(gpu: &Gpu, lighting: &Lighting, ground: &GroundDepth) -> Result<Bindings> {
    lighting.bindings_with(gpu, spirv!("clouds.frag"), ground.binding())
}

impl Shot<'_> {
    /// The height of the layer's base at true scale.
    pub fn cloud_base(&self, Scenery { landscape, .. }: &Scenery) -> f32 {
        let (eye, scale) = (self.eye.view.eye, self.geometry.placement.scale.abs());
        let zone = landscape.zone_at(glam::DVec2::new(eye.x / scale.x, eye.z / scale.z));
        landscape.climates.frost.at(BASE.0 * zone.warmth) / landscape.scale + BASE.1
    }

    pub fn ground_meets_clouds(&self) -> bool {
        self.scenery.is_some_and(|scenery| {
            let base = self.cloud_base(scenery);
            self.geometry.chunks.visible().iter().any(|chunk| {
                let away = chunk.true_distance / scenery.scale;
                away < REACH && chunk.highest / scenery.scale > base - DROP * (1.3 * away).powi(2)
            })
        })
    }
}
