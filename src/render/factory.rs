//! Makes the passes' pipelines, from what they have in common.

use super::caches::chunks::{ChunkInstance, TerrainVertex};
use super::caches::pictures::Colouring;
use super::{Feature, RenderOptions, atmosphere};
use crate::gpu::{
    Bindings, Canvas, Constant, Cull, Declaration, Pipeline, PipelineDesc, Rate, Result, Target,
    Topology, Winding,
};
use crate::terrain::Ground;

/// The choices in a scene that pipelines are made again for.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Variant {
    pub mirrored: bool,
    pub is_curved: bool,
    pub wireframe: bool,
    pub chunk_colours: bool,
}

impl Variant {
    /// The specialization constants of every shader that places chunks.
    pub fn constants(self) -> [(&'static str, Constant); 2] {
        [("CURVED", self.is_curved.into()), ("CHUNK_COLOURS", self.chunk_colours.into())]
    }

    /// What every pipeline that draws chunks has in common.
    pub fn describe(self) -> PipelineDesc<'static> {
        PipelineDesc {
            declaration: Declaration::of::<TerrainVertex>().and::<ChunkInstance>(Rate::Instance),
            topology: Topology::TriangleStrip,
            // Terrain is wound against the models, as it classically was. A mirror turns its
            // triangles round, so the twin pipeline culls the other side.
            front: Winding::Clockwise,
            cull: if self.mirrored { Cull::Front } else { Cull::Back },
            wireframe: self.wireframe,
            ..Default::default()
        }
    }
}

/// How near the eye the thing drawn may be. Further bands read fewer textures.
#[derive(Clone, Copy)]
pub enum Band {
    Near,
    Middle,
    Far,
}

/// Makes the full look's. `shaders/include/specialization.glsl` says what their constants are.
#[derive(Clone, Copy)]
pub struct PipelineFactory<'a> {
    pub canvas: &'a Canvas,
    /// What is drawn to, if it is not the canvas.
    pub target: Option<&'a Target>,
    pub bindings: &'a Bindings,
    pub options: &'a RenderOptions,
    pub colouring: Colouring,
    pub ground: &'a Ground,
    pub variant: Variant,
    /// Whether the picture is the one in the water.
    pub is_reflected: bool,
}

impl PipelineFactory<'_> {
    pub fn is_multisampled(self) -> bool {
        self.target.map_or(self.canvas.samples(), Target::samples) > 1
    }

    pub fn has_rivers(self) -> bool {
        self.options.drawn_water_level().is_some() && self.ground.terrain.source().has_water()
    }

    pub fn has_clouds(self) -> bool {
        let options = self.options;
        options.is_high()
            && options.has(Feature::Clouds)
            && !options.cover.is_airless(&self.ground.terrain)
    }

    /// The description's own constants are added to those that all share.
    pub fn pipeline(self, band: Band, desc: PipelineDesc) -> Result<Pipeline> {
        let options = self.options;
        let shared: [(_, Constant); _] = [
            ("COLOURING", (self.colouring as u32).into()),
            ("BAND", (band as u32).into()),
            ("DETAIL", options.has(Feature::GroundDetail).into()),
            ("WATER", options.drawn_water_level().is_some().into()),
            ("WATERED", self.ground.terrain.source().has_water().into()),
            ("CLOUDS", self.has_clouds().into()),
            ("AIRLESS", options.cover.is_airless(&self.ground.terrain).into()),
            ("SPACE", atmosphere::is_seen_from_space(self.ground).into()),
            ("WIND", options.has(Feature::Wind).into()),
            ("BOUNCE", options.has(Feature::BounceLight).into()),
            ("GRASSY", options.has_at_high(Feature::Grass).into()),
            ("REFLECTED", self.is_reflected.into()),
            ("MULTISAMPLED", self.is_multisampled().into()),
            ("FAST", (!options.is_high()).into()),
        ];
        // A reflection turns triangles round.
        let front = match (self.is_reflected, desc.front) {
            (false, front) => front,
            (true, Winding::Clockwise) => Winding::CounterClockwise,
            (true, Winding::CounterClockwise) => Winding::Clockwise,
        };
        let specialization =
            &[&shared[..], &self.variant.constants(), desc.specialization].concat();
        let desc = PipelineDesc { specialization, bindings: Some(self.bindings), front, ..desc };
        match self.target {
            Some(target) => Pipeline::for_target(target, &desc),
            None => Pipeline::new(self.canvas, &desc),
        }
    }
}
