//! The walls under a map's edge, which make it look solid from outside.

use glam::{Mat4, Vec3};

use super::chunks::{Chunks, Eye, Variant};
use crate::gpu::{Canvas, Pass, Pipeline, PipelineDesc, Result};
use crate::terrain::Ground;

/// How far the walls reach below the lowest ground, as a share of the map's longer side.
const PLINTH: f64 = 0.012;
const EARTH: Vec3 = Vec3::new(0.42, 0.36, 0.3);

crate::block! {
    pub(super) struct RimPush {
        cells_to_clip: Mat4,
        colour: Vec3,
        base: f32,
        top: f32,
        unused: [f32; 3],
    }
}

pub(super) struct Rim(Pipeline);

impl Rim {
    pub fn new(canvas: &Canvas, variant: Variant) -> Result<Self> {
        let desc = PipelineDesc {
            name: "rim",
            vertex_shader: spirv!("rim.vert"),
            fragment_shader: spirv!("flat.frag"),
            ..variant.describe()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    pub fn draw(
        &self,
        pass: &mut Pass,
        chunks: &Chunks,
        ground: &Ground,
        eye: &Eye,
        light: Vec3,
    ) -> Result<()> {
        let side = ground.last.map_or(0.0, |last| (last.as_dvec2() * ground.cell).max_element());
        pass.pipeline(&self.0)?;
        pass.push(&RimPush {
            cells_to_clip: eye.cells_to_clip(),
            colour: EARTH * light,
            base: ground.lowest - (side * PLINTH) as f32,
            top: ground.highest,
            unused: [0.0; 3],
        })?;
        chunks.draw_rims(pass)
    }
}
