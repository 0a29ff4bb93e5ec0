//! One open tube under each cull mode and winding. Its front is painted gold, and its back blue.

use std::f32::consts::TAU;

use escarp::glam::{DVec3, Mat4, Vec3, vec2, vec3};
use escarp::gpu::{
    Canvas, Cull, Declaration, Pipeline, PipelineDesc, PositionColour, Topology, Winding,
};
use escarp::render::{Digits, Text, TextStyle};
use escarp::{Camera, demo};

escarp::block! {
    struct Push { transform: Mat4 }
}

/// Seen from outside, the strip's triangles run counter-clockwise.
fn tube(index: u8) -> PositionColour {
    let (sine, cosine) = (f32::from(index / 2) / 48.0 * TAU).sin_cos();
    let height = if index.is_multiple_of(2) { 1.5 } else { -1.5 };
    let colour = [(190.0 - 45.0 * sine + 13.0 * height) as u8; 4];
    PositionColour { position: vec3(3.2 * sine, height, 3.2 * cosine), colour }
}

pub fn main() -> std::process::ExitCode {
    let mut camera = Camera::looking_at(DVec3::Z * 80.0, DVec3::ZERO);
    camera.fov = 15.0;
    demo::run("cull modes", camera, |canvas| {
        let mut figures = Vec::new();
        for (y, front) in [(5.6, Winding::CounterClockwise), (-4.2, Winding::Clockwise)] {
            for (x, cull) in [(-11.5, Cull::None), (0.0, Cull::Back), (11.5, Cull::Front)] {
                let name = format!("Cull::{cull:?}, {front:?}");
                let desc = PipelineDesc {
                    name: &name,
                    vertex_shader: include_bytes!("../shaders/spirv/coloured.vert.spv"),
                    fragment_shader: include_bytes!("../shaders/spirv/two_sided.frag.spv"),
                    declaration: Declaration::of::<PositionColour>(),
                    topology: Topology::TriangleStrip,
                    cull,
                    front,
                    ..Default::default()
                };
                figures.push((Pipeline::new(canvas, &desc)?, vec3(x, y, 0.0), name));
            }
        }
        let (vertices, digits) = (Vec::from_iter((0..98).map(tube)), Digits::new(canvas)?);

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            let tilt = Mat4::from_rotation_x(0.6 + view.seconds / 2.0);
            let mut labels = Text::default();
            canvas.draw([0.07, 0.08, 0.11], |frame| {
                frame.pass("tubes", |pass| {
                    figures.iter().try_for_each(|(pipeline, place, name)| {
                        let below = view.world_to_clip.project_point3(place - Vec3::Y * 4.0);
                        let anchor = below.truncate() * vec2(0.5, -0.5) + 0.5;
                        let style = TextStyle { anchor, height: 15.0, ..Default::default() };
                        labels.write(name, TextStyle { align: 0.5, ..style });
                        let transform = view.world_to_clip * Mat4::from_translation(*place) * tilt;
                        pass.pipeline(pipeline)?;
                        pass.push(&Push { transform })?;
                        pass.draw_slice(&vertices)
                    })
                })?;
                frame.pass("labels", |pass| digits.draw(pass, &labels))
            })
        })
    })
}
