//! The Vulkan layer through its public API, on a real driver, under validation.

use escarp::glam::{Mat4, UVec2, vec3};
use escarp::gpu::*;
use escarp::image::RgbaImage;

macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!("../../shaders/spirv/", $name, ".spv"))
    };
}

/// Asserts that a result is this kind of error, and that its message holds each of the phrases.
macro_rules! assert_fails {
    ($result:expr, $kind:ident, $($phrase:expr),+ $(,)?) => {
        match $result {
            Err(escarp::gpu::Error::$kind(message)) => {
                $(assert!(message.contains($phrase), "{:?} is not in: {message}", $phrase);)+
            }
            Err(other) => panic!("the wrong kind of error: {other:?}"),
            Ok(_) => panic!("it succeeded"),
        }
    };
}

mod canvas;
mod compile_fail;
mod compute;
mod declarations;
mod drawing;
mod formats;
mod misuse;
mod pools;
mod reflection;
mod resources;
mod targets;
mod validation;

use validation::validated;

const SIDE: u32 = 32;
const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

escarp::block! {
    struct Push { transform: Mat4 }
}

const IDENTITY: Push = Push { transform: Mat4::IDENTITY };

fn small() -> CanvasOptions {
    CanvasOptions { size: UVec2::splat(SIDE), ..Default::default() }
}

fn on_canvas(test: impl FnOnce(&mut Canvas) -> Result<()>) {
    validated(|gpu| test(&mut Canvas::new(gpu, small())?));
}

fn coloured() -> PipelineDesc<'static> {
    PipelineDesc {
        name: "coloured",
        vertex_shader: spirv!("coloured.vert"),
        fragment_shader: spirv!("coloured.frag"),
        declaration: Declaration::of::<PositionColour>(),
        ..Default::default()
    }
}

/// A white vertex, in pixels from the top left.
fn at(x: f32, y: f32) -> PositionColour {
    let half = SIDE as f32 / 2.0;
    PositionColour { position: vec3(x / half - 1.0, 1.0 - y / half, 0.5), colour: WHITE }
}

/// A triangle that covers the canvas.
fn cover(colour: [u8; 4], depth: f32) -> [PositionColour; 3] {
    [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)]
        .map(|(x, y)| PositionColour { position: vec3(x, y, depth), colour })
}

/// Submits a frame on black, of one pass that is ready to draw with the pipeline.
fn submit(
    canvas: &mut Canvas,
    pipeline: &Pipeline,
    draw: impl FnOnce(&mut Pass) -> Result<()>,
) -> Result<()> {
    canvas.draw([0.0; 3], |frame| {
        frame.pass("test", |pass| {
            pass.pipeline(pipeline)?;
            pass.push(&IDENTITY)?;
            draw(pass)
        })
    })
}

fn picture(
    canvas: &mut Canvas,
    desc: &PipelineDesc,
    draw: impl FnOnce(&mut Pass) -> Result<()>,
) -> Result<RgbaImage> {
    submit(canvas, &Pipeline::new(canvas, desc)?, draw)?;
    canvas.read_colour()
}

/// Asserts that all of a picture has one colour, give or take rounding.
#[track_caller]
fn assert_filled(picture: &RgbaImage, colour: [u8; 4]) {
    for pixel in picture.pixels() {
        let is_near = pixel.0.iter().zip(colour).all(|(found, wanted)| found.abs_diff(wanted) <= 1);
        assert!(is_near, "{:?} is not {colour:?}", pixel.0);
    }
}
