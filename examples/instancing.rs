//! Two streams: one six-sided column from a buffer, and where its copies stand from a slice.

use std::f32::consts::TAU;

use escarp::glam::{Mat4, Vec3, dvec3, vec3};
use escarp::gpu::{Canvas, Cull, Declaration, Pipeline, PipelineDesc, Rate, VertexBuffer};
use escarp::{Camera, demo};

escarp::vertex! {
    struct Corner {
        position: Vec3 => Float3 as Position,
        brightness: f32 => Float as Custom,
    }
}

escarp::vertex! {
    struct Column {
        transform: Mat4 => Matrix4 as Transform,
        colour: [f32; 4] => Float4 as Colour,
    }
}

escarp::block! {
    struct Push { world_to_clip: Mat4 }
}

/// A sixth of the lid, and the wall below it.
fn wedge(number: u8) -> [Corner; 9] {
    let angle = |number: u8| f32::from(number) / 6.0 * TAU;
    let [a, b] = [number, number + 1].map(|it| vec3(angle(it).sin(), 1.0, angle(it).cos()));
    let corner = |position, brightness| Corner { position, brightness };
    let lid = |position| corner(position, 1.0);
    let top = |position| corner(position, 0.62 + 0.2 * angle(number).cos());
    let foot = |position: Vec3| corner(position.with_y(0.0), 0.08);
    [lid(Vec3::Y), lid(a), lid(b), top(a), foot(a), foot(b), foot(b), top(b), top(a)]
}

fn columns(seconds: f32) -> Vec<Column> {
    let cells = (-24..=24).flat_map(|row| (-24..=24).map(move |place| (place as f32, row as f32)));
    let places = cells.map(|(place, row)| vec3(place + row / 2.0, 0.0, row * 0.866) * 1.85);
    let column = |place: Vec3| {
        let wave = (0.5 + 0.5 * (place.length() / 3.0 - 2.0 * seconds).cos())
            * (1.0 - place.length() / 48.0);
        Column {
            transform: Mat4::from_translation(place)
                * Mat4::from_scale(vec3(1.0, 2.0 + 9.0 * wave, 1.0)),
            colour: vec3(0.1, 0.45, 0.62).lerp(vec3(1.2, 0.8, 0.35), wave).extend(1.0).into(),
        }
    };
    places.filter(|place| place.length() < 37.0).map(column).collect()
}

pub fn main() -> std::process::ExitCode {
    let camera = Camera::looking_at(dvec3(14.0, 44.0, 62.0), dvec3(0.0, -8.0, 0.0));
    demo::run("instancing", camera, |canvas| {
        let desc = PipelineDesc {
            name: "columns",
            vertex_shader: include_bytes!("../shaders/spirv/instanced.vert.spv"),
            fragment_shader: include_bytes!("../shaders/spirv/coloured.frag.spv"),
            declaration: Declaration::of::<Corner>().and::<Column>(Rate::Instance),
            cull: Cull::Back,
            ..Default::default()
        };
        print!("{}", desc.declaration);
        let pipeline = Pipeline::new(canvas, &desc)?;
        let corners = VertexBuffer::new(canvas.gpu(), &Vec::from_iter((0..6).flat_map(wedge)))?;

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            let columns = columns(view.seconds);
            canvas.draw([0.07, 0.08, 0.11], |frame| {
                frame.pass("columns", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { world_to_clip: view.world_to_clip })?;
                    pass.vertex_buffer(0, &corners)?;
                    pass.vertex_slice(1, &columns)?;
                    pass.draw(0..corners.count(), 0..columns.len() as u32)
                })
            })
        })
    })
}
