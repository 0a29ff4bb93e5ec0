//! Multisampling, reading back, resizing and timing.

use super::*;

#[test]
fn multisampling_softens_an_edge_and_depth_is_read_either_way() {
    validated(|gpu| {
        for samples in [1, 4] {
            let canvas =
                &mut Canvas::new(gpu, CanvasOptions { samples, keep_depth: true, ..small() })?;
            // Its lower edge covers the top quarter of row 8, which holds one of the four samples.
            let triangle = [at(-99.0, 8.25), at(99.0, 8.25), at(0.0, -99.0)];
            for _ in 0..3 {
                submit(canvas, &Pipeline::new(canvas, &coloured())?, |pass| {
                    pass.draw_slice(&triangle)
                })?;
            }
            let (colour, depth) = (canvas.read_colour()?, canvas.read_depth()?);
            assert_eq!((colour[(5, 7)].0, colour[(5, 9)].0), (WHITE, BLACK));
            let edge = if samples == 1 { 0 } else { 64 };
            assert!(colour[(5, 8)][0].abs_diff(edge) <= 1, "{:?}", colour[(5, 8)]);
            let (above, below) = (&depth[..8 * SIDE as usize], &depth[9 * SIDE as usize..]);
            assert!(above.iter().all(|depth| (depth - 0.5).abs() < 1e-6), "{above:?}");
            assert!(below.iter().all(|&depth| depth == 0.0), "{below:?}");
        }
        Ok(())
    });
}

#[test]
fn a_failed_frame_leaves_the_last_picture_and_a_resize_loses_it() {
    on_canvas(|canvas| {
        assert_fails!(canvas.read_colour(), Misuse, "nothing has been drawn");
        let pipeline = Pipeline::new(canvas, &coloured())?;
        canvas.draw([1.0, 0.0, 0.0], |_| Ok(()))?;
        assert_fails!(canvas.read_depth(), Misuse, "keep_depth");
        assert_fails!(submit(canvas, &pipeline, |pass| pass.draw(0..3, 0..1)), Misuse, "stream 0");
        assert_filled(&canvas.read_colour()?, RED);

        canvas.resize(UVec2::new(7, 5))?;
        assert_fails!(canvas.read_colour(), Misuse, "nothing has been drawn");
        submit(canvas, &pipeline, |pass| pass.draw_slice(&cover(GREEN, 0.5)))?;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.png");
        canvas.save_png(&path)?;
        let saved = escarp::image::open(&path).unwrap().into_rgba8();
        assert_eq!(saved, RgbaImage::from_pixel(7, 5, GREEN.into()));
        assert!(matches!(canvas.save_png(path.join("within.png")), Err(Error::Write { .. })));
        Ok(())
    });
}

#[test]
fn each_pass_of_each_frame_is_timed_and_counted() {
    validated(|gpu| {
        let mut canvas = Canvas::new(gpu, CanvasOptions { samples: 4, ..small() })?;
        canvas.count_statistics(true)?;
        let pipeline = Pipeline::new(&canvas, &coloured())?;
        for copies in 1..=5 {
            canvas.draw([0.0; 3], |frame| {
                frame.pass("empty", |_| Ok(()))?;
                frame.pass("full", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&IDENTITY)?;
                    pass.draw_slice(&cover(RED, 0.5))?;
                    pass.draw(0..3, 0..copies)
                })
            })?;
        }
        canvas.finish()?;
        let frames = canvas.take_timings();
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.number)), [0, 1, 2, 3, 4]);
        for FrameTimings { number, passes } in frames {
            let counts = passes.iter().map(|pass| (pass.name, pass.draws, pass.triangles));
            let expected =
                [("clear", 0, 0), ("empty", 0, 0), ("full", 2, number + 2), ("resolve", 0, 0)];
            assert_eq!(Vec::from_iter(counts), expected);
            let total: Option<f64> = passes.iter().map(|pass| pass.gpu_ms).sum();
            assert_eq!(total.map(|ms| ms > 0.0), gpu.info().has_timestamps.then_some(true));
            let counted = passes[2].statistics.map(|counts| (counts.vertices, counts.primitives));
            assert_eq!(counted, gpu.info().has_statistics.then_some((3 * number + 6, number + 2)));
        }
        assert_eq!(canvas.take_timings(), []);
        Ok(())
    });
}

#[test]
fn timing_can_be_turned_off_and_passes_run_out() {
    validated(|gpu| {
        let mut canvas = Canvas::new(gpu, CanvasOptions { timestamps: false, ..small() })?;
        let mut draw = |count| {
            canvas.draw([0.0; 3], |frame| (0..count).try_for_each(|_| frame.pass("", |_| Ok(()))))
        };
        // Clearing is one.
        assert_fails!(draw(64), OutOfBounds, "at most 64 passes");
        draw(63)?;
        canvas.finish()?;
        let passes = canvas.take_timings().remove(0).passes;
        assert_eq!(Vec::from_iter(passes.iter().map(|pass| pass.gpu_ms)), [None; 64]);
        Ok(())
    });
}
