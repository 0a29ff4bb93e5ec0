//! Lines and dots of a steady width. They are tested against the depth of the ground alone, so that
//! ridges hide them and forests don't.

use glam::Vec2;

use super::ground_depth::GroundDepth;
use crate::gpu::{
    Bindings, Blend, Canvas, Cull, Declaration, Depth, Gpu, Pass, Pipeline, PipelineDesc, Rate,
    Result,
};
use crate::render::annotations::pixel_scale;
use crate::render::caches::chunks::ChunkInstance;
use crate::render::caches::routes::{RouteVertex, Routes};
use crate::render::factory::Variant;
use crate::render::frame::Shot;

/// The edge round a line that sets it off from any ground, in pixels of a picture 720 high.
const CASING: f32 = 1.0;

crate::block! {
    /// `shaders/routes.vert` says what each member is.
    pub struct RoutesPush {
        size: Vec2,
        pixel_scale: f32,
        casing: f32,
        floor_height: f32,
    }
}

pub struct RoutesPass {
    lines: Pipeline,
    bindings: Bindings,
}

impl RoutesPass {
    pub fn new(canvas: &Canvas, ground: &GroundDepth, variant: Variant) -> Result<Self> {
        let bindings = bindings(canvas.gpu(), ground)?;
        let lines = PipelineDesc {
            name: "routes",
            vertex_shader: spirv!("routes.vert"),
            fragment_shader: spirv!("routes.frag"),
            specialization: &variant.constants(),
            declaration: Declaration::of::<RouteVertex>().and::<ChunkInstance>(Rate::Instance),
            bindings: Some(&bindings),
            cull: Cull::None,
            depth: Depth::Ignore,
            blend: Blend::Alpha,
            ..Default::default()
        };
        Ok(Self { lines: Pipeline::new(canvas, &lines)?, bindings })
    }

    /// Takes the ground's depth again, once that has another size.
    pub fn rebind(&mut self, gpu: &Gpu, ground: &GroundDepth) -> Result<()> {
        self.bindings = bindings(gpu, ground)?;
        Ok(())
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot, routes: &Routes) -> Result<()> {
        let (size, pixel_scale) = (pass.size().as_vec2(), pixel_scale(pass.size()));
        let floor_height = shot.geometry.water_level(shot.options).unwrap_or(f32::MIN);
        pass.pipeline(&self.lines)?;
        pass.bindings(&self.bindings)?;
        pass.vertex_slice(1, shot.geometry.chunks.instances())?;
        // All casings come first, so that none cuts a line where it joins the next.
        [CASING, 0.0].into_iter().try_for_each(|casing| {
            pass.push(&RoutesPush { size, pixel_scale, casing, floor_height })?;
            pass.draw_pooled(&routes.pool, &routes.draws)
        })
    }
}

fn bindings(gpu: &Gpu, ground: &GroundDepth) -> Result<Bindings> {
    Bindings::named(gpu, spirv!("routes.frag"), &[ground.binding()])
}
