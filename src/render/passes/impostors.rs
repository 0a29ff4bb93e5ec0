//! Far trees, as one card each, which shows the tree as it looks from there. `shapes/impostors.rs` makes the
//! pictures and names the paper.

use std::sync::LazyLock;

use image::RgbaImage;

use super::compaction::BinMesh;
use super::models::ModelInstance;
use crate::gpu::{Binding, Filter, Sampler};
use crate::gpu::{
    Bindings, Blend, Cull, Declaration, Gpu, IndexBuffer, Pipeline, PipelineDesc, Rate, Result,
    Texture,
};
use crate::landscape::{KINDS, Layer};
use crate::render::caches::lighting::Lighting;
use crate::render::factory::{Band, PipelineFactory};
use crate::render::shapes::{self, ShapeMesh};

/// The atlas, and how far each kind of tree reaches from its trunk.
static PICTURES: LazyLock<(RgbaImage, [f32; KINDS])> = LazyLock::new(|| {
    let meshes = Layer::Trees.species().map(|species| shapes::lifelike(species, 1));
    (shapes::impostors(&meshes, &shapes::foliage()), meshes.each_ref().map(ShapeMesh::radius))
});

pub struct Impostors {
    lit: Bindings,
    casting: Bindings,
}

impl Impostors {
    pub fn new(gpu: &Gpu, lighting: &Lighting) -> Result<Self> {
        let atlas = Texture::new(gpu, "impostors", &PICTURES.0)?;
        let own = ("impostors", Binding::texture(&atlas, Sampler::clamped(Filter::Trilinear)));
        Ok(Self {
            lit: lighting.bindings_with(gpu, spirv!("impostor.frag"), own.clone())?,
            casting: Bindings::named(gpu, spirv!("impostor_caster.frag"), &[own])?,
        })
    }

    pub fn radii() -> [f32; KINDS] {
        PICTURES.1
    }

    /// The vertex shader makes its corners.
    pub fn card(gpu: &Gpu) -> Result<BinMesh> {
        Ok(BinMesh {
            vertices: None,
            indices: IndexBuffer::new(gpu, &[0_u16, 1, 2, 2, 1, 3])?,
            index_count: 6,
        })
    }

    pub fn lit(&self, factory: PipelineFactory, blend: Blend) -> Result<Pipeline> {
        let desc = describe("impostors", spirv!("impostor.vert"), spirv!("impostor.frag"));
        PipelineFactory { bindings: &self.lit, ..factory }
            .pipeline(Band::Near, PipelineDesc { blend, ..desc })
    }

    pub fn casting(&self, factory: PipelineFactory) -> Result<Pipeline> {
        let desc = describe(
            "impostor casters",
            spirv!("impostor_caster.vert"),
            spirv!("impostor_caster.frag"),
        );
        PipelineFactory { bindings: &self.casting, ..factory }.pipeline(Band::Near, desc)
    }
}

fn describe<'a>(
    name: &'a str,
    vertex_shader: &'a [u8],
    fragment_shader: &'a [u8],
) -> PipelineDesc<'a> {
    let declaration = Declaration::default().and::<ModelInstance>(Rate::Instance);
    PipelineDesc {
        name,
        vertex_shader,
        fragment_shader,
        declaration,
        cull: Cull::None,
        ..Default::default()
    }
}
