//! Uniforms, textures, and how long things live.

use escarp::glam::{Vec3, Vec4};

use super::*;

escarp::block! {
    pub struct Tint { pub strength: f32, pub padding: Vec3, pub tint: Vec4 }
}

fn tint(strength: f32) -> Tint {
    Tint { strength, padding: Vec3::ZERO, tint: Vec4::ONE }
}

/// A texture times a tint. A vertex's red and green are its texture coordinates.
pub fn tinted(bindings: Option<&Bindings>) -> PipelineDesc<'_> {
    PipelineDesc { fragment_shader: spirv!("test_bindings.frag"), bindings, ..coloured() }
}

/// With a texture that is red on the left and green on the right.
fn bind(gpu: &Gpu, tint: &UniformBuffer<Tint>, sampler: Sampler) -> Result<Bindings> {
    let texture =
        Texture::new(gpu, "halves", &RgbaImage::from_raw(2, 1, [RED, GREEN].concat()).unwrap())?;
    Bindings::new(gpu, &[Binding::uniforms(tint), Binding::texture(&texture, sampler)])
}

#[test]
fn samplers_filter_and_repeat_as_they_are_told() {
    on_canvas(|canvas| {
        let gpu = &canvas.gpu().clone();
        let tint = UniformBuffer::new(gpu, &tint(1.0))?;
        let first = bind(gpu, &tint, Sampler::clamped(Filter::Nearest))?;
        for (sampler, u, expected) in [
            (Sampler::clamped(Filter::Nearest), 102, RED),
            (Sampler::clamped(Filter::Linear), 102, [178, 77, 0, 255]),
            (Sampler::clamped(Filter::Bilinear), 255, GREEN),
            (Sampler::repeating(Filter::Trilinear), 255, [128, 128, 0, 255]),
            (Sampler::clamped(Filter::Anisotropic), 0, RED),
        ] {
            let bindings = bind(gpu, &tint, sampler)?;
            let drawn = picture(canvas, &tinted(Some(&first)), |pass| {
                pass.bindings(&bindings)?;
                pass.draw_slice(&cover([u, 0, 0, 0], 0.5))
            })?;
            assert_filled(&drawn, expected);
        }
        Ok(())
    });
}

#[test]
fn a_frame_in_flight_keeps_the_uniforms_that_it_had() {
    validated(|gpu| {
        let uniforms = UniformBuffer::new(gpu, &tint(0.0))?;
        let bindings = bind(gpu, &uniforms, Sampler::clamped(Filter::Nearest))?;
        let mut canvases = [Canvas::new(gpu, small())?, Canvas::new(gpu, small())?];
        let pipeline = Pipeline::new(&canvases[0], &tinted(Some(&bindings)))?;
        for (canvas, strength) in canvases.iter_mut().zip([0.2, 0.8]) {
            uniforms.write(&tint(strength))?;
            submit(canvas, &pipeline, |pass| pass.draw_slice(&cover(BLACK, 0.5)))?;
        }
        assert_filled(&canvases[0].read_colour()?, [51, 0, 0, 255]);
        assert_filled(&canvases[1].read_colour()?, [204, 0, 0, 255]);
        Ok(())
    });
}

#[test]
fn what_is_dropped_in_flight_is_freed_once_the_frame_has_finished() {
    fn draw_and_drop(canvas: &mut Canvas) -> Result<ResourceUsage> {
        let gpu = canvas.gpu().clone();
        let uniforms = UniformBuffer::new(&gpu, &tint(1.0))?;
        let bindings = bind(&gpu, &uniforms, Sampler::clamped(Filter::Nearest))?;
        let vertices = VertexBuffer::new(&gpu, &cover(WHITE, 0.5))?;
        let indices = IndexBuffer::new(&gpu, &[0u16, 1, 2])?;
        let pipeline = Pipeline::new(canvas, &tinted(Some(&bindings)))?;
        // So that it is the second frame, and not the upload, that holds them.
        canvas.draw([0.0; 3], |_| Ok(()))?;
        canvas.finish()?;
        submit(canvas, &pipeline, |pass| {
            pass.vertex_buffer(0, &vertices)?;
            pass.index_buffer(&indices)?;
            pass.draw_indexed(0..3, 0..1)
        })?;
        Ok(gpu.usage())
    }
    on_canvas(|canvas| {
        // The first rounds make the command buffers and staging memory that are used again.
        for _ in 0..3 {
            draw_and_drop(canvas)?;
            canvas.finish()?;
        }
        let at_rest = canvas.gpu().usage();
        let before_dropping = draw_and_drop(canvas)?;
        assert_eq!(canvas.gpu().usage(), before_dropping);
        assert!(before_dropping.objects > at_rest.objects && before_dropping.bytes > at_rest.bytes);
        canvas.finish()?;
        assert_eq!(canvas.gpu().usage(), at_rest);
        assert_filled(&canvas.read_colour()?, GREEN);
        Ok(())
    });
}

#[test]
fn slices_larger_than_the_staging_memory_arrive_whole() {
    on_canvas(|canvas| {
        let drawn = picture(canvas, &coloured(), |pass| {
            for (count, colour) in [(40_000, WHITE), (40_000, RED), (100_000, GREEN)] {
                let vertices = [&vec![at(0.0, 0.0); count], &cover(colour, 0.5)[..]].concat();
                pass.vertex_slice(0, &vertices)?;
                pass.draw(count as u32..vertices.len() as u32, 0..1)?;
            }
            Ok(())
        })?;
        assert_filled(&drawn, GREEN);
        Ok(())
    });
}

#[test]
fn threads_share_a_gpu() {
    validated(|gpu| {
        let work = |colour| -> Result<()> {
            let mut canvas = Canvas::new(gpu, small())?;
            let pipeline = Pipeline::new(&canvas, &coloured())?;
            for _ in 0..20 {
                let vertices = VertexBuffer::new(gpu, &cover(colour, 0.5))?;
                submit(&mut canvas, &pipeline, |pass| {
                    pass.vertex_buffer(0, &vertices)?;
                    pass.draw(0..3, 0..1)
                })?;
                assert_filled(&canvas.read_colour()?, colour);
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let other = scope.spawn(|| work(RED));
            work(GREEN).and(other.join().unwrap())
        })
    });
}
