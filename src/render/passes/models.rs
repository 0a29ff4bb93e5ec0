//! Bodies and the car: one instanced draw for each shape.

use glam::{DVec3, Mat4, Quat, Vec3};

use super::compaction::{BinMesh, Compaction, LANES, Phase, Placer};
use super::cull::CullView;
use crate::Model;
use crate::geo::Bend;
use crate::gpu::{
    Canvas, ComputePass, Cull, Declaration, Gpu, IndexBuffer, Pass, Pipeline, PipelineDesc, Rate,
    Result, VertexBuffer, Winding,
};
use crate::render::frame::Shot;
use crate::render::shapes::{self, ShapeMesh, ShapeVertex};

/// In the order of `Shape`.
const SHAPES: [fn() -> ShapeMesh; 4] =
    [shapes::ball, shapes::crate_box, shapes::chassis, shapes::wheel];

/// The eye's, the water's and three cascades'. In the last, a body would be a few texels.
const VIEWS: usize = 5;

crate::vertex! {
    /// Only compute shaders make these.
    pub struct ModelInstance {
        /// Relative to the eye.
        centre: Vec3 => Float3 as Position[1],
        tint: [u8; 4] => Colour as Colour[1],
        rotation: [f32; 4] => Float4 as Transform,
        half_size: [f32; 4] => Float4 as Transform[1],
    }
}

crate::block! {
    struct PlacedModel {
        centre: Vec3,
        tint: u32,
        rotation: Quat,
        half_size: Vec3,
        shape: u32,
    }
}

crate::block! {
    pub struct ModelsPush {
        count: u32,
    }
}

crate::block! {
    pub struct PlainModelPush {
        to_clip: Mat4,
        to_sun: Vec3,
        unused: f32,
    }
}

pub struct Models {
    bins: Compaction<PlacedModel, ModelInstance>,
    count: u32,
}

impl Models {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let placer = Placer {
            name: "models",
            shader: spirv!("models.comp"),
            specialization: vec![("SHAPES", (SHAPES.len() as u32).into())],
            bindings: Vec::new(),
            usual_candidates: 1 << 10,
            usual_instances: (VIEWS as u32) << 10,
        };
        let meshes: Vec<_> =
            SHAPES.iter().map(|shape| upload(gpu, &shape())).collect::<Result<_>>()?;
        Ok(Self { bins: Compaction::new(gpu, placer, [&meshes[..]; VIEWS].concat())?, count: 0 })
    }

    /// What every pipeline that draws models has in common. They are wound against the terrain.
    pub fn describe() -> PipelineDesc<'static> {
        PipelineDesc {
            declaration: Declaration::of::<ShapeVertex>().and::<ModelInstance>(Rate::Instance),
            front: Winding::CounterClockwise,
            cull: Cull::Back,
            ..Default::default()
        }
    }

    pub fn update(&mut self, models: &[Model], eye: DVec3, bend: Bend) -> Result<()> {
        let mut counts = [0; SHAPES.len()];
        models.iter().for_each(|model| counts[model.shape as usize] += 1);
        let body = |model: &Model| PlacedModel {
            centre: bend.apply((model.position - eye).as_vec3()),
            tint: u32::from_le_bytes(model.colour),
            rotation: model.rotation,
            half_size: model.half_size,
            shape: model.shape as u32,
        };
        self.count = models.len() as u32;
        let bodies: Vec<_> = models.iter().map(body).collect();
        self.bins.load(&bodies, self.count.div_ceil(LANES), [counts; VIEWS].as_flattened())
    }

    pub fn is_empty(&self) -> bool {
        self.bins.is_empty()
    }

    pub fn cull(&self, pass: &mut ComputePass, phase: Phase) -> Result<()> {
        self.bins.dispatch(pass, phase, &ModelsPush { count: self.count })
    }

    /// Draws them with the pipeline that is set.
    pub fn draw(&self, pass: &mut Pass, from: CullView) -> Result<()> {
        let bins = (0..SHAPES.len()).map(|shape| from.number() * SHAPES.len() + shape);
        bins.filter(|_| from.number() < VIEWS).try_for_each(|bin| self.bins.draw(pass, bin))
    }
}

/// The pipeline that draws models in the classic light.
pub struct PlainModels(Pipeline);

impl PlainModels {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let desc = PipelineDesc {
            name: "plain models",
            vertex_shader: spirv!("plain_model.vert"),
            fragment_shader: spirv!("flat.frag"),
            ..Models::describe()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    pub fn set(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        let (to_clip, to_sun) = (shot.eye.relative_to_clip, shot.to_sun);
        pass.pipeline(&self.0)?;
        pass.push(&PlainModelPush { to_clip, to_sun, unused: 0.0 })
    }
}

pub fn upload(gpu: &Gpu, mesh: &ShapeMesh) -> Result<BinMesh> {
    Ok(BinMesh {
        vertices: Some(VertexBuffer::new(gpu, &mesh.vertices)?),
        indices: IndexBuffer::new(gpu, &mesh.indices)?,
        index_count: mesh.indices.len() as u32,
    })
}
