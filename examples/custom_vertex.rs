//! A vertex of your own, drawn with a pipeline of your own.

use std::f32::consts::TAU;

use escarp::glam::{Mat4, Quat, Vec3, dvec3};
use escarp::gpu::{Canvas, Declaration, Pipeline, PipelineDesc, Topology, VertexBuffer};
use escarp::{Camera, demo};

escarp::vertex! {
    struct Painted {
        position: Vec3 => Float3 as Position,
        normal: [i8; 4] => Byte4Norm as Normal,
        colour: [u8; 4] => Colour as Colour,
    }
}

escarp::block! {
    struct Push { world_to_clip: Mat4, model: Mat4 }
}

/// One strip winds about the ring, joining each of its 300 turns to the next.
fn ring(index: u32) -> Painted {
    let step = (index / 2 + index % 2 * 64) as f32;
    let (around, along) = (step / 64.0 * TAU, step / 64.0 / 300.0 * TAU);
    let turn = Quat::from_rotation_z(along);
    let normal = turn * Vec3::new(around.cos(), 0.0, around.sin());
    let hue = |phase: f32| (170.0 + 85.0 * (around + 3.0 * along + phase).cos()) as u8;
    Painted {
        position: turn * Vec3::X * 10.0 + normal * 4.0,
        normal: (normal.extend(0.0) * 127.0).to_array().map(|value| value as i8),
        colour: [hue(0.0), hue(1.4), hue(2.8), 255],
    }
}

pub fn main() -> std::process::ExitCode {
    let camera = Camera::looking_at(dvec3(0.0, 0.0, 36.0), dvec3(0.0, -1.0, 0.0));
    demo::run("custom vertex", camera, |canvas| {
        let desc = PipelineDesc {
            name: "ring",
            vertex_shader: include_bytes!("../shaders/spirv/lit.vert.spv"),
            fragment_shader: include_bytes!("../shaders/spirv/coloured.frag.spv"),
            declaration: Declaration::of::<Painted>(),
            topology: Topology::TriangleStrip,
            ..Default::default()
        };
        print!("{}", desc.declaration);
        let pipeline = Pipeline::new(canvas, &desc)?;
        let vertices = VertexBuffer::new(canvas.gpu(), &Vec::from_iter((0..38_402).map(ring)))?;

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            let model = Mat4::from_rotation_x(-0.8) * Mat4::from_rotation_z(view.seconds / 2.0);
            canvas.draw([0.07, 0.08, 0.11], |frame| {
                frame.pass("ring", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { world_to_clip: view.world_to_clip, model })?;
                    pass.vertex_buffer(0, &vertices)?;
                    pass.draw(0..vertices.count(), 0..1)
                })
            })
        })
    })
}
