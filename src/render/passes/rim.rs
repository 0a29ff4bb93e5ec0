//! The walls under a map's edge, which make it look solid from outside.

use glam::Vec3;

use crate::gpu::{Canvas, Pass, Pipeline, PipelineDesc, Result};
use crate::render::caches::Geometry;
use crate::render::factory::Variant;
use crate::render::frame::Shot;

const EARTH: Vec3 = Vec3::new(0.42, 0.36, 0.3);
/// The full look's are painted, as a model's base is.
const PAINT: Vec3 = Vec3::new(0.42, 0.41, 0.4);

crate::block! {
    pub struct RimPush {

        colour: Vec3,
        base: f32,
        top: f32,

    }
}

pub struct Rim(Pipeline);

impl Rim {
    pub fn new(canvas: &Canvas, variant: Variant) -> Result<Self> {
        let desc = PipelineDesc {
            name: "rim",
            vertex_shader: spirv!("rim.vert"),
            fragment_shader: spirv!("flat.frag"),
            specialization: &variant.constants(),
            ..variant.describe()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        let Geometry { chunks, ground, .. } = shot.geometry;
        let colour = shot.scenery.map_or(EARTH, |scenery| PAINT * scenery.lighting.wall_light());
        pass.pipeline(&self.0)?;
        pass.push(&RimPush { colour, base: ground.base(), top: ground.highest })?;
        chunks.draw(pass, chunks.rims())
    }
}
