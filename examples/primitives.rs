//! One slice of vertices, joined in each of the five ways, and then by indices.

use std::f32::consts::TAU;

use escarp::glam::{DVec3, Mat4, Vec2, vec2};
use escarp::gpu::Topology::{LineList, LineStrip, Points, TriangleList, TriangleStrip};
use escarp::gpu::{Canvas, Declaration, Pipeline, PipelineDesc, PositionColour};
use escarp::render::{Digits, Text, TextStyle};
use escarp::{Camera, demo};

escarp::block! {
    struct Push { transform: Mat4 }
}

/// Around a ring, on its outer and its inner edge by turns.
fn zigzag(index: u8) -> PositionColour {
    let angle = f32::from(index) / 24.0 * TAU;
    let radius = if index.is_multiple_of(2) { 3.6 } else { 2.0 };
    let hue = |phase: f32| (165.0 + 90.0 * (angle + phase).cos()) as u8;
    let position = (Vec2::from_angle(angle) * radius).extend(0.0);
    PositionColour { position, colour: [hue(0.0), hue(2.1), hue(4.2), 255] }
}

pub fn main() -> std::process::ExitCode {
    demo::run("primitives", Camera::looking_at(DVec3::Z * 26.0, DVec3::ZERO), |canvas| {
        let vertices = Vec::from_iter((0..26).map(zigzag));
        let star = Vec::from_iter((0..=12u16).map(|step| step * 10 % 24));
        let ways = [Points, LineList, LineStrip, TriangleList, TriangleStrip].map(|it| (it, None));
        let mut figures = Vec::new();
        for (topology, indices) in ways.into_iter().chain([(LineStrip, Some(star))]) {
            let name = format!("{topology:?}{}", if indices.is_some() { ", indexed" } else { "" });
            let desc = PipelineDesc {
                name: &name,
                vertex_shader: include_bytes!("../shaders/spirv/coloured.vert.spv"),
                fragment_shader: include_bytes!("../shaders/spirv/coloured.frag.spv"),
                declaration: Declaration::of::<PositionColour>(),
                topology,
                ..Default::default()
            };
            figures.push((Pipeline::new(canvas, &desc)?, indices, name));
        }
        let digits = Digits::new(canvas)?;

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            canvas.draw([0.07, 0.08, 0.11], |frame| {
                let mut labels = Text::default();
                for (number, (pipeline, indices, name)) in figures.iter().enumerate() {
                    let place = vec2(11.5 * (number % 3) as f32 - 11.5, [5.7, -4.3][number / 3]);
                    let to_clip = view.world_to_clip * Mat4::from_translation(place.extend(0.0));
                    let below = to_clip.project_point3([0.0, -4.3, 0.0].into()).truncate();
                    let anchor = below * vec2(0.5, -0.5) + 0.5;
                    let style = TextStyle { anchor, height: 18.0, ..Default::default() };
                    labels.write(name, TextStyle { align: 0.5, ..style });
                    let transform = to_clip * Mat4::from_rotation_z(view.seconds / 4.0);
                    frame.pass("figure", |pass| {
                        pass.pipeline(pipeline)?;
                        pass.push(&Push { transform })?;
                        match indices {
                            Some(indices) => pass.draw_indexed_slice(&vertices, indices),
                            None => pass.draw_slice(&vertices),
                        }
                    })?;
                }
                frame.pass("labels", |pass| digits.draw(pass, &labels))
            })
        })
    })
}
