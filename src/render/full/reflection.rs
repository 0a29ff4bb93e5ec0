//! The picture in the water: the world drawn again, upside down and at half the size.
//!
//! It shares the frame's chunks, which take in those whose image is in view. Ground that nearer
//! ground hides from the eye is hidden from the eye's mirror image too, which is lower.

use glam::UVec2;

use super::lit_models::ModelPipelines;
use super::sky::Sky;
use super::surface::{ChunkPush, Surface};
use super::trees::Trees;
use super::workshop::Workshop;
use crate::gpu::{Frame, Gpu, Result, Target};
use crate::render::chunks::{Chunks, Variant};
use crate::render::models::Models;

pub struct Reflection {
    pub target: Target,
    surface: Surface,
    models: ModelPipelines,
    sky: Sky,
}

impl Reflection {
    pub fn new(workshop: Workshop, variant: Variant) -> Result<Self> {
        let target = target(workshop.canvas.gpu(), workshop.canvas.size())?;
        let workshop = Workshop { target: Some(&target), ..workshop }.with(|on| on.reflected = 1);
        Ok(Self {
            surface: Surface::new(workshop, variant)?,
            models: ModelPipelines::lit(workshop)?,
            sky: Sky::new(workshop)?,
            target,
        })
    }

    /// Follows the canvas's size. True if that took a new texture.
    pub fn fit(&mut self, gpu: &Gpu, size: UVec2) -> Result<bool> {
        let is_stale = self.target.texture.size() != half(size);
        if is_stale {
            self.target = target(gpu, size)?;
        }
        Ok(is_stale)
    }

    pub fn draw(
        &self,
        frame: &mut Frame,
        chunks: &Chunks,
        push: &ChunkPush,
        models: &Models,
        trees: Option<&Trees>,
    ) -> Result<()> {
        frame.pass_into("reflection", &self.target, |pass| {
            trees.iter().try_for_each(|trees| trees.draw_reflected(pass, &self.models))?;
            pass.pipeline(&self.models.bodies)?;
            models.draw(pass)?;
            // Ripples hide what the near pipeline would add.
            self.surface.draw(pass, chunks, push, 0.0)?;
            self.sky.draw(pass)
        })
    }
}

fn half(size: UVec2) -> UVec2 {
    (size + 1) / 2
}

fn target(gpu: &Gpu, canvas_size: UVec2) -> Result<Target> {
    Target::light(gpu, "reflection", half(canvas_size))
}
