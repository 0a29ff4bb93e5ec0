//! The classic scene: a heightmap as one triangle strip, the Quake camera, a lens flare and digits.

use escarp::glam::{DVec2, Mat4, UVec2, Vec3, dvec3, vec2, vec3};
use escarp::gpu::*;
use escarp::heights::{Heightmap, Terrain};
use escarp::render::{Digits, Flare, Sun, TerrainVertex, Text, TextStyle};
use escarp::{Camera, demo};

const SIDE: u32 = 256;

escarp::block! {
    struct Push { world_to_clip: Mat4, to_sun: Vec3, ambient: f32 }
}

/// Hills from 0 to 30 high. `Heightmap::open` would read them from a file.
fn height(column: u32, row: u32) -> f32 {
    let (mut at, mut height) = (vec2(column as f32, row as f32) / 24.0, 15.0);
    for amplitude in [9.0, 3.8, 1.5, 0.5, 0.2] {
        height += amplitude * (at.x + 0.7 * at.y.cos()).sin() * at.y.sin();
        at = at.rotate(vec2(1.6, 1.3));
    }
    height
}

/// Row after row. A repeated index at each end of a row joins them by triangles with no area.
fn strip() -> Vec<u32> {
    let row = |first: u32| {
        let pairs = (first..first + SIDE).flat_map(|index| [index + SIDE, index]);
        [first + SIDE].into_iter().chain(pairs).chain([first + SIDE - 1])
    };
    (0..SIDE - 1).flat_map(|number| row(number * SIDE)).skip(1).collect()
}

/// One vertex to a sample, with a smooth normal summed from the faces around it.
fn vertices(strip: &[u32]) -> Vec<TerrainVertex> {
    let place = |i: u32| vec3((i % SIDE) as f32, height(i % SIDE, i / SIDE), (i / SIDE) as f32);
    let mut normals = vec![Vec3::ZERO; (SIDE * SIDE) as usize];
    for &[a, b, c] in strip.array_windows() {
        let face = (place(b) - place(a)).cross(place(c) - place(a));
        for corner in [a, b, c] {
            normals[corner as usize] += face * face.y.signum();
        }
    }
    let vertex = |(index, sum): (u32, Vec3)| {
        let (position, normal) = (place(index), sum.normalize());
        let (uv, tangent) = (vec2(position.x, position.z) / 30.0, normal.cross(Vec3::Z));
        TerrainVertex { position, normal, uv, tangent: tangent.normalize() }
    };
    (0..).zip(normals).map(vertex).collect()
}

pub fn main() -> std::process::ExitCode {
    let mut camera = Camera::looking_at(dvec3(190.0, 36.0, 235.0), dvec3(140.0, 47.0, 135.0));
    camera.fov = 75.0;
    demo::run("classic terrain", camera, |canvas| {
        let (gpu, strip, to_sun) = (canvas.gpu(), strip(), Sun::CLASSIC.direction());
        let vertices = VertexBuffer::new(gpu, &vertices(&strip))?;
        let indices = IndexBuffer::new(gpu, &strip)?;
        let grass = escarp::image::load_from_memory(include_bytes!("../assets/ground.png"))?;
        let grass = Texture::new(gpu, "grass", &grass.into_rgba8())?;
        let sampler = Sampler::repeating(Filter::Trilinear);
        let desc = PipelineDesc {
            name: "terrain",
            vertex_shader: include_bytes!("../shaders/spirv/classic.vert.spv"),
            fragment_shader: include_bytes!("../shaders/spirv/classic.frag.spv"),
            declaration: Declaration::of::<TerrainVertex>(),
            bindings: Some(&Bindings::new(gpu, &[Binding::texture(&grass, sampler)])?),
            topology: Topology::TriangleStrip,
            front: Winding::Clockwise,
            cull: Cull::Back,
            ..Default::default()
        };
        let pipeline = Pipeline::new(canvas, &desc)?;
        let (mut flare, digits) = (Flare::new(canvas)?, Digits::new(canvas)?);
        let ground = Terrain::new(Heightmap::from_fn(UVec2::splat(SIDE), DVec2::ONE, height)?);

        Ok(move |canvas: &mut Canvas, view: demo::View| {
            let eye = view.camera.position;
            let sun_shows = || f32::from(ground.cast_ray(eye, to_sun.into(), 1e3).is_none());
            flare.update(&view.camera, canvas.size(), to_sun, view.elapsed, sun_shows);
            let mut altitude = Text::default();
            let style = TextStyle { offset: vec2(32.0, 32.0), ..Default::default() };
            altitude.write(format!("{:.1}", eye.y), style);

            canvas.draw([0.39, 0.58, 0.93], |frame| {
                frame.pass("terrain", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { world_to_clip: view.world_to_clip, to_sun, ambient: 0.3 })?;
                    pass.vertex_buffer(0, &vertices)?;
                    pass.index_buffer(&indices)?;
                    pass.draw_indexed(0..indices.count(), 0..1)
                })?;
                frame.pass("flare", |pass| flare.draw(pass, Vec3::ONE, Blend::Additive))?;
                frame.pass("digits", |pass| digits.draw(pass, &altitude))
            })
        })
    })
}
