//! Makes the full look's pipelines. They share their bindings and their specialization constants.

use bytemuck::{Pod, Zeroable};

use crate::gpu::{Bindings, Canvas, Pipeline, PipelineDesc, Result, Target, Winding};
use crate::render::{Feature, Quality, RenderOptions};

/// How near the eye the thing drawn may be. Further bands read fewer textures.
#[derive(Clone, Copy)]
pub enum Band {
    Near,
    Middle,
    Far,
}

/// `shaders/include/switches.glsl` says what each is. All but the first two are 0 or 1.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Switches {
    pub colouring: u32,
    pub band: u32,
    pub detail: u32,
    pub water: u32,
    pub clouds: u32,
    pub chunk_colours: u32,
    pub reflected: u32,
    pub reflects: u32,
    pub multisampled: u32,
    pub fast: u32,
    pub cut_out: u32,
}

impl Switches {
    pub fn new(options: &RenderOptions) -> Self {
        Self {
            colouring: if options.drape.is_some() { 2 } else { options.texture.is_some().into() },
            detail: options.has(Feature::GroundDetail).into(),
            water: options.drawn_water_level().is_some().into(),
            clouds: (options.quality == Quality::High && options.has(Feature::Clouds)).into(),
            fast: (options.quality == Quality::Fast).into(),
            ..Default::default()
        }
    }
}

#[derive(Clone, Copy)]
pub struct Workshop<'a> {
    pub canvas: &'a Canvas,
    /// What is drawn to, if it is not the canvas.
    pub target: Option<&'a Target>,
    pub bindings: &'a Bindings,
    pub switches: Switches,
}

impl Workshop<'_> {
    pub fn with(mut self, change: impl FnOnce(&mut Switches)) -> Self {
        change(&mut self.switches);
        self
    }

    pub fn in_band(self, band: Band) -> Self {
        self.with(|switches| switches.band = band as u32)
    }

    pub fn is_multisampled(self) -> bool {
        self.target.is_none() && self.canvas.samples() > 1
    }

    pub fn pipeline(mut self, desc: PipelineDesc) -> Result<Pipeline> {
        self.switches.multisampled = self.is_multisampled().into();
        // A reflection turns triangles round.
        let front = match (self.switches.reflected != 0, desc.front) {
            (false, front) => front,
            (true, Winding::Clockwise) => Winding::CounterClockwise,
            (true, Winding::CounterClockwise) => Winding::Clockwise,
        };
        let constants = bytemuck::cast_slice(std::slice::from_ref(&self.switches));
        let desc = PipelineDesc { constants, bindings: Some(self.bindings), front, ..desc };
        match self.target {
            Some(target) => Pipeline::for_target(self.canvas.gpu(), target, &desc),
            None => Pipeline::new(self.canvas, &desc),
        }
    }
}
