//! What each part of a pipeline's description does to the picture.

use super::*;

fn lit(picture: &RgbaImage, probes: &[(u32, u32)]) -> Vec<u8> {
    probes.iter().map(|&probe| u8::from(picture[probe].0 != BLACK)).collect()
}

#[test]
fn each_topology_joins_the_same_vertices_however_they_are_given() {
    // Down, up and across, down again, and so on.
    let zigzag = [4.5, 14.5, 24.5].map(|x| [at(x, 4.5), at(x, 24.5)]).concat();
    // A corner, the first upright, the first slant, and the first, second and fourth triangles.
    let (corner, upright, slant) = ((14, 24), (4, 14), (9, 14));
    let (first, second, fourth) = ((7, 10), (12, 19), (22, 20));
    let cases = [
        (Topology::Points, [corner, upright, slant], [1, 0, 0]),
        (Topology::LineList, [upright, slant, first], [1, 0, 0]),
        (Topology::LineStrip, [upright, slant, first], [1, 1, 0]),
        (Topology::TriangleList, [first, second, fourth], [1, 0, 1]),
        (Topology::TriangleStrip, [first, second, fourth], [1, 1, 1]),
    ];
    on_canvas(|canvas| {
        let gpu = canvas.gpu();
        let reversed = Vec::from_iter(zigzag.iter().rev().copied());
        let (short, long) = ([5u16, 4, 3, 2, 1, 0], [0u32, 0, 5, 4, 3, 2, 1, 0]);
        let padded = VertexBuffer::new(gpu, &[&reversed[..1], &zigzag].concat())?;
        let (vertices, indices) =
            (VertexBuffer::new(gpu, &reversed)?, IndexBuffer::new(gpu, &long)?);
        for (topology, probes, expected) in cases {
            let desc = PipelineDesc { topology, ..coloured() };
            let from_slice = picture(canvas, &desc, |pass| pass.draw_slice(&zigzag))?;
            assert_eq!(lit(&from_slice, &probes), expected, "{topology:?}");
            let others = [
                picture(canvas, &desc, |pass| pass.draw_indexed_slice(&reversed, &short))?,
                picture(canvas, &desc, |pass| {
                    pass.vertex_buffer(0, &padded)?;
                    pass.draw(1..7, 0..1)
                })?,
                picture(canvas, &desc, |pass| {
                    pass.vertex_buffer(0, &vertices)?;
                    pass.index_buffer(&indices)?;
                    pass.draw_indexed(2..8, 0..1)
                })?,
            ];
            assert!(others.iter().all(|other| *other == from_slice), "{topology:?}");
        }
        Ok(())
    });
}

#[test]
fn the_restart_index_leaves_a_gap_in_a_strip() {
    fn with_gap<I: Index + From<u8>>(canvas: &mut Canvas) -> Result<Vec<u8>> {
        let vertices = [0.0, 10.0, 20.0, 30.0].map(|x| [at(x, 0.0), at(x, 30.0)]).concat();
        let mut indices = Vec::from_iter((0..8).map(I::from));
        indices.insert(4, I::RESTART);
        let strip = PipelineDesc { topology: Topology::TriangleStrip, ..coloured() };
        let draw = |pass: &mut Pass| pass.draw_indexed_slice(&vertices, &indices);
        assert_fails!(picture(canvas, &strip, draw), OutOfBounds, "`primitive_restart`");
        let drawn = picture(canvas, &PipelineDesc { primitive_restart: true, ..strip }, draw)?;
        Ok(lit(&drawn, &[(5, 10), (15, 10), (25, 10)]))
    }
    on_canvas(|canvas| {
        assert_eq!([with_gap::<u16>(canvas)?, with_gap::<u32>(canvas)?], [[1, 0, 1]; 2]);
        let list = PipelineDesc { primitive_restart: true, ..coloured() };
        assert_fails!(Pipeline::new(canvas, &list), Misuse, "only strips");
        Ok(())
    });
}

#[test]
fn culling_goes_by_the_winding_that_the_viewer_sees() {
    let against_clock = [at(0.0, 0.0), at(0.0, 16.0), at(16.0, 0.0)];
    let with_clock = [at(16.0, 16.0), at(32.0, 16.0), at(16.0, 32.0)];
    let cases = [
        (Winding::CounterClockwise, Cull::None, [1, 1]),
        (Winding::CounterClockwise, Cull::Back, [1, 0]),
        (Winding::CounterClockwise, Cull::Front, [0, 1]),
        (Winding::Clockwise, Cull::None, [1, 1]),
        (Winding::Clockwise, Cull::Back, [0, 1]),
        (Winding::Clockwise, Cull::Front, [1, 0]),
    ];
    on_canvas(|canvas| {
        for (front, cull, expected) in cases {
            let drawn = picture(canvas, &PipelineDesc { front, cull, ..coloured() }, |pass| {
                pass.draw_slice(&[against_clock, with_clock].concat())
            })?;
            assert_eq!(lit(&drawn, &[(4, 4), (20, 20)]), expected, "{front:?}, {cull:?}");
        }
        Ok(())
    });
}

/// Covers the canvas with a solid colour at depth 0.5, and then with each of the layers.
fn layered(canvas: &mut Canvas, layers: &[(PipelineDesc, [u8; 4], f32)]) -> Result<RgbaImage> {
    let pipelines: Result<Vec<_>> = layers.iter().map(|it| Pipeline::new(canvas, &it.0)).collect();
    picture(canvas, &coloured(), |pass| {
        pass.draw_slice(&cover([100, 200, 0, 255], 0.5))?;
        pipelines?.iter().zip(layers).try_for_each(|(pipeline, &(_, colour, depth))| {
            pass.pipeline(pipeline)?;
            pass.push(&IDENTITY)?;
            pass.draw_slice(&cover(colour, depth))
        })
    })
}

#[test]
fn blends_replace_cover_or_add() {
    on_canvas(|canvas| {
        for (blend, expected) in [
            (Blend::Opaque, [50, 100, 250, 255]),
            (Blend::Alpha, [90, 180, 50, 255]),
            (Blend::Additive, [150, 255, 250, 255]),
        ] {
            let fifth = (PipelineDesc { blend, ..coloured() }, [50, 100, 250, 51], 0.5);
            assert_filled(&layered(canvas, &[fifth])?, expected);
        }
        Ok(())
    });
}

#[test]
fn the_larger_depth_is_nearer() {
    let layer = |depth, colour, z| (PipelineDesc { depth, ..coloured() }, colour, z);
    on_canvas(|canvas| {
        assert_filled(&layered(canvas, &[layer(Depth::Test, RED, 0.4)])?, [100, 200, 0, 255]);
        assert_filled(&layered(canvas, &[layer(Depth::Ignore, RED, 0.4)])?, RED);
        for (depth, seen) in
            [(Depth::TestAndWrite, RED), (Depth::Test, GREEN), (Depth::Ignore, GREEN)]
        {
            let layers = [layer(depth, RED, 0.9), layer(Depth::Test, GREEN, 0.7)];
            assert_filled(&layered(canvas, &layers)?, seen);
        }
        Ok(())
    });
}

#[test]
fn wireframe_draws_only_edges() {
    on_canvas(|canvas| {
        let drawn = picture(canvas, &PipelineDesc { wireframe: true, ..coloured() }, |pass| {
            pass.draw_slice(&[at(4.5, 4.5), at(4.5, 28.5), at(28.5, 4.5)])
        });
        match canvas.gpu().info().has_wireframe {
            true => assert_eq!(lit(&drawn?, &[(4, 14), (10, 10)]), [1, 0]),
            false => assert_fails!(drawn, Unsupported, "wireframe"),
        }
        Ok(())
    });
}
