//! A pass of your own in the terrain's frame: a glowing fence, hidden by the hills and timed.

use std::f64::consts::TAU;

use escarp::glam::{DVec3, Mat4, dvec3, vec2};
use escarp::gpu::{
    Blend, Canvas, Declaration, Depth, Pipeline, PipelineDesc, PositionColour, Topology,
};
use escarp::heights::{Endless, Terrain};
use escarp::render::{RenderOptions, Renderer, Scene, Text, TextStyle};
use escarp::{Camera, demo};

escarp::block! {
    struct Push { transform: Mat4 }
}

/// A ring that follows the ground and fades upward, with positions counted from its centre.
fn fence(terrain: &Terrain, centre: DVec3) -> Vec<PositionColour> {
    let post = |number: i32| {
        let (sine, cosine) = (f64::from(number) / 720.0 * TAU).sin_cos();
        let at = centre + dvec3(sine, 0.0, cosine) * 1500.0;
        let foot = at.with_y(terrain.height_at(at.x, at.z).unwrap_or(0.0)) - centre;
        [(-10.0, [255, 190, 60, 255]), (220.0, [255, 70, 30, 0])].map(|(up, colour)| {
            PositionColour { position: (foot + DVec3::Y * up).as_vec3(), colour }
        })
    };
    (0..=720).flat_map(post).collect()
}

pub fn main() -> std::process::ExitCode {
    let world = Endless::new(1);
    let ((eye, target), terrain) = (world.viewpoint(), Terrain::new(world));
    let ahead = eye + (target - eye).with_y(0.0).normalize() * 4200.0;
    let centre = ahead.with_y(terrain.height_at(ahead.x, ahead.z).unwrap_or(0.0));
    let mut camera = Camera::looking_at(eye + DVec3::Y * 600.0, centre + DVec3::Y * 200.0);
    camera.speed = 400.0;

    demo::run("custom pass", camera, |canvas| {
        let options =
            RenderOptions { water_level: Some(Endless::WATER_LEVEL), ..Default::default() };
        let mut renderer = Renderer::new(canvas, &terrain, &options)?;
        let desc = PipelineDesc {
            name: "fence",
            vertex_shader: include_bytes!("../shaders/spirv/coloured.vert.spv"),
            fragment_shader: include_bytes!("../shaders/spirv/coloured.frag.spv"),
            declaration: Declaration::of::<PositionColour>(),
            topology: Topology::TriangleStrip,
            depth: Depth::Test,
            blend: Blend::Alpha,
            ..Default::default()
        };
        let (pipeline, fence) = (Pipeline::new(canvas, &desc)?, fence(&terrain, centre));
        let mut scene = Scene::new(camera);

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            (scene.camera, scene.seconds) = (view.camera, view.seconds.into());
            scene.wait_for_terrain = view.is_still;
            if let Some(timings) = canvas.take_timings().pop() {
                scene.text = Text::default();
                for (row, pass) in (1u8..).zip(&timings.passes) {
                    let time = pass.gpu_ms.map_or("untimed".into(), |ms| format!("{ms:.2} ms"));
                    let offset = vec2(24.0, 24.0 * f32::from(row));
                    let style = TextStyle { offset, height: 14.0, ..Default::default() };
                    scene.text.write(format!("{}: {time}", pass.name), style);
                }
            }
            // Subtracting in f64 keeps the fence steady however far from the origin it is.
            let from_eye = Mat4::from_translation((centre - view.camera.position).as_vec3());
            let transform = view.camera.relative_to_clip(canvas.size()) * from_eye;
            let cost = renderer.draw_with(canvas, &scene, |frame| {
                frame.pass("fence", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { transform })?;
                    pass.draw_slice(&fence)
                })
            });
            cost.map(drop)
        })
    })
}
