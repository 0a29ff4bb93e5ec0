//! Calls that Vulkan would take on trust are errors here, and it never hears of them.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::*;

#[test]
fn indices_and_ranges_must_stay_inside_their_buffers() {
    on_canvas(|canvas| {
        let triangle = cover(WHITE, 0.5);
        let (vertices, stray) = (
            VertexBuffer::new(canvas.gpu(), &triangle)?,
            IndexBuffer::new(canvas.gpu(), &[0u32, 1, 3])?,
        );
        let drawn = picture(canvas, &coloured(), |pass| {
            pass.vertex_buffer(0, &vertices)?;
            assert_fails!(pass.draw(1..4, 0..1), OutOfBounds, "4 items of the 3");
            assert_fails!(pass.draw(0..u32::MAX, 0..1), OutOfBounds, "of the 3");
            let (start, end) = (3, 0);
            assert_fails!(pass.draw(start..end, 0..1), OutOfBounds, "backwards");
            assert_fails!(pass.draw(0..3, start..end), OutOfBounds, "backwards");
            pass.index_buffer(&stray)?;
            assert_fails!(pass.draw_indexed(0..3, 0..1), OutOfBounds, "4 items of the 3");
            assert_fails!(pass.draw_indexed_slice(&triangle, &[0u16, 1, 900]), OutOfBounds, "901");
            pass.index_slice(&[0u16, 1, 2])?;
            assert_fails!(pass.draw_indexed(1..4, 0..1), OutOfBounds, "indices 1..4 of 3");
            assert_fails!(pass.vertex_buffer(u32::MAX, &vertices), OutOfBounds, "stream");
            Ok(())
        })?;
        assert_filled(&drawn, BLACK);
        Ok(())
    });
}

#[test]
fn drawing_nothing_is_no_error() {
    on_canvas(|canvas| {
        let vertices = VertexBuffer::new::<PositionColour>(canvas.gpu(), &[])?;
        let indices = IndexBuffer::new::<u16>(canvas.gpu(), &[])?;
        let drawn = picture(canvas, &coloured(), |pass| {
            pass.draw_indexed_slice::<PositionColour, u32>(&[], &[])?;
            pass.vertex_buffer(0, &vertices)?;
            pass.index_buffer(&indices)?;
            pass.draw_indexed(0..0, 0..1)?;
            pass.vertex_slice(0, &cover(WHITE, 0.5))?;
            pass.draw(0..3, 0..0)
        })?;
        assert_filled(&drawn, BLACK);
        Ok(())
    });
}

#[test]
fn a_draw_says_what_it_still_needs() {
    escarp::block! {
        struct Large { matrices: [Mat4; 3] }
    }
    on_canvas(|canvas| {
        let pipeline = Pipeline::new(canvas, &coloured())?;
        canvas.draw([0.0; 3], |frame| {
            frame.pass("unready", |pass| {
                assert_fails!(pass.draw(0..3, 0..1), Misuse, "choose a pipeline");
                pass.pipeline(&pipeline)?;
                assert_fails!(pass.draw(0..3, 0..1), Misuse, "call `push`");
                let large = Large { matrices: [Mat4::ZERO; 3] };
                assert_fails!(pass.push(&large), Unsupported, "`Large` has 192");
                pass.push(&IDENTITY)?;
                assert_fails!(pass.draw(0..3, 0..1), Misuse, "nothing in stream 0");
                assert_fails!(pass.draw_indexed(0..3, 0..1), Misuse, "no indices");
                let wider: [PositionTexture; 3] = escarp::bytemuck::Zeroable::zeroed();
                assert_fails!(pass.draw_slice(&wider), Mismatch, "stride of 16, not 20");
                Ok(())
            })
        })
    });
}

#[test]
fn a_frame_is_refused_after_a_panic_in_one_of_its_passes() {
    on_canvas(|canvas| {
        canvas.count_statistics(true)?;
        let drawn = canvas.draw([0.0; 3], |frame| {
            let panicking = || frame.pass("first", |_| resume_unwind(Box::new(())));
            assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
            assert_fails!(frame.pass("second", |_| Ok(())), Misuse, "panicked");
            Ok(())
        });
        assert_fails!(drawn, Misuse, "panicked");
        canvas.draw([0.0; 3], |_| Ok(()))
    });
}

#[test]
fn resources_belong_to_one_gpu_and_pipelines_to_one_kind_of_canvas() {
    on_canvas(|canvas| {
        let multisampled = Canvas::new(canvas.gpu(), CanvasOptions { samples: 4, ..small() })?;
        let pipeline = Pipeline::new(&multisampled, &coloured())?;
        assert_fails!(submit(canvas, &pipeline, |_| Ok(())), Misuse, "another kind of canvas");
        on_canvas(|foreign| {
            let gpu = foreign.gpu();
            let vertices = VertexBuffer::new(gpu, &cover(RED, 0.5))?;
            let (indices, pipeline) =
                (IndexBuffer::new(gpu, &[0u16])?, Pipeline::new(foreign, &coloured())?);
            let uniforms = Binding::uniforms(&UniformBuffer::new(gpu, &IDENTITY)?);
            assert_fails!(Bindings::new(canvas.gpu(), &[uniforms]), Misuse, "another `Gpu`");
            let drawn = picture(canvas, &coloured(), |pass| {
                assert_fails!(pass.vertex_buffer(0, &vertices), Misuse, "another `Gpu`");
                assert_fails!(pass.index_buffer(&indices), Misuse, "another `Gpu`");
                pass.pipeline(&pipeline)
            });
            assert_fails!(drawn, Misuse, "another `Gpu`");
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn impossible_sizes_and_devices_are_refused() {
    validated(|gpu| {
        let too_long = gpu.info().max_image_side + 1;
        for size in [UVec2::new(0, 8), UVec2::new(too_long, 1)] {
            assert_fails!(Canvas::new(gpu, CanvasOptions { size, ..small() }), Unsupported, "side");
            let picture = RgbaImage::new(size.x, size.y);
            assert_fails!(Texture::new(gpu, "grass", &picture), Unsupported, "the grass is");
        }
        let (odd, idle) = (
            CanvasOptions { samples: 3, ..small() },
            CanvasOptions { frames_in_flight: 0, ..small() },
        );
        assert_fails!(Canvas::new(gpu, odd), Unsupported, "not 3");
        assert_fails!(Canvas::new(gpu, idle), Misuse, "in flight");
        assert_fails!(VertexBuffer::from_bytes(gpu, &[0; 10], 4), Misuse, "10 bytes");
        assert_fails!(VertexBuffer::from_bytes(gpu, &[], 0), Misuse, "0-byte");
        Ok(())
    });
    let all = devices().unwrap();
    let absent = GpuOptions { device: Some(all.len()), validation: None };
    let remedy = format!("choose device {} ({})", all[0].index, all[0].name);
    assert_fails!(Gpu::new(&absent), NoDevice, "there is no device", &remedy);
}
