//! Bodies and the car: one instanced draw for each shape.

use glam::{DVec3, Mat4, Quat, Vec3};

use super::shapes::{self, ShapeMesh, ShapeVertex};
use crate::gpu::{
    Canvas, Cull, Declaration, Gpu, IndexBuffer, Pass, Pipeline, PipelineDesc, Rate, Result,
    VertexBuffer, Winding,
};
use crate::{Model, Shape};

crate::vertex! {
    pub(super) struct ModelInstance {
        /// Relative to the eye.
        pub centre: Vec3 => Float3 as Position[1],
        pub rotation: [f32; 4] => Float4 as Transform,
        pub half_size: Vec3 => Float3 as Transform[1],
        pub tint: [u8; 4] => Colour as Colour[1],
    }
}

crate::block! {
    pub(super) struct PlainModelPush {
        to_clip: Mat4,
        to_sun: Vec3,
        unused: f32,
    }
}

/// A shape on the GPU.
pub(super) struct ShapeBuffers {
    vertices: VertexBuffer,
    indices: IndexBuffer,
}

impl ShapeBuffers {
    pub fn new(gpu: &Gpu, mesh: &ShapeMesh) -> Result<Self> {
        Ok(Self {
            vertices: VertexBuffer::new(gpu, &mesh.vertices)?,
            indices: IndexBuffer::new(gpu, &mesh.indices)?,
        })
    }

    /// Draws it once for each instance, which are the second stream.
    pub fn draw(&self, pass: &mut Pass, instances: &[ModelInstance]) -> Result<()> {
        if instances.is_empty() {
            return Ok(());
        }
        pass.vertex_buffer(0, &self.vertices)?;
        pass.vertex_slice(1, instances)?;
        pass.index_buffer(&self.indices)?;
        pass.draw_indexed(0..self.indices.count(), 0..instances.len() as u32)
    }
}

pub(super) struct Models {
    shapes: Vec<(Shape, ShapeBuffers, Vec<ModelInstance>)>,
    plain: Pipeline,
}

impl Models {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let meshes = [
            (Shape::Ball, shapes::ball()),
            (Shape::Box, shapes::crate_box()),
            (Shape::Chassis, shapes::chassis()),
            (Shape::Wheel, shapes::wheel()),
        ];
        let upload = |(shape, mesh): &(Shape, ShapeMesh)| {
            Ok((*shape, ShapeBuffers::new(canvas.gpu(), mesh)?, Vec::new()))
        };
        let plain = PipelineDesc {
            name: "plain models",
            vertex_shader: spirv!("plain_model.vert"),
            fragment_shader: spirv!("flat.frag"),
            ..Self::describe()
        };
        Ok(Self {
            shapes: meshes.iter().map(upload).collect::<Result<_>>()?,
            plain: Pipeline::new(canvas, &plain)?,
        })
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

    pub fn show(&mut self, models: &[Model], eye: DVec3) {
        for (shape, _, instances) in &mut self.shapes {
            instances.clear();
            instances.extend(models.iter().filter(|model| model.shape == *shape).map(|model| {
                ModelInstance {
                    centre: (model.position - eye).as_vec3(),
                    rotation: Quat::to_array(&model.rotation),
                    half_size: model.half_size,
                    tint: model.colour,
                }
            }));
        }
    }

    /// Draws them with the pipeline that is set.
    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        self.shapes.iter().try_for_each(|(_, buffers, instances)| buffers.draw(pass, instances))
    }

    /// Draws them in the classic light.
    pub fn draw_plain(&self, pass: &mut Pass, to_clip: Mat4, to_sun: Vec3) -> Result<()> {
        pass.pipeline(&self.plain)?;
        pass.push(&PlainModelPush { to_clip, to_sun, unused: 0.0 })?;
        self.draw(pass)
    }
}
