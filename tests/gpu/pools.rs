//! Meshes in a pool, and lists of draws.

use super::*;

/// A strip over one column of pixels.
fn column(x: u32, red: u8) -> [PositionColour; 4] {
    let [left, right, bottom] = [x, x + 1, SIDE].map(|pixels| pixels as f32);
    [at(left, 0.0), at(left, bottom), at(right, 0.0), at(right, bottom)]
        .map(|corner| PositionColour { colour: [red, 0, 0, 255], ..corner })
}

fn strips() -> PipelineDesc<'static> {
    PipelineDesc { topology: Topology::TriangleStrip, ..coloured() }
}

#[test]
fn each_pooled_mesh_keeps_its_own_vertices_as_others_come_and_go() {
    on_canvas(|canvas| {
        let pipeline = Pipeline::new(canvas, &strips())?;
        // So small that it must grow, and then reuse its room.
        let mut pool = MeshPool::new(canvas.gpu(), 512);
        let (mut meshes, mut reds) = ([const { None }; SIDE as usize], [0; SIDE as usize]);
        for round in 1..=12 {
            for x in (0..SIDE as usize).filter(|x| round == 1 || (x * 7 + round) % 3 == 0) {
                reds[x] = (round * 17 + x) as u8;
                let mesh = pool.add(&column(x as u32, reds[x]), &[0, 1, 2, 3])?;
                meshes[x].replace(mesh).into_iter().for_each(|old| pool.remove(old));
            }
            let draws: Vec<_> = meshes.iter().flatten().map(|mesh| mesh.draw(0..4, 0..1)).collect();
            submit(canvas, &pipeline, |pass| pass.draw_pooled(&pool, &draws))?;
            let picture = canvas.read_colour()?;
            assert_eq!(std::array::from_fn(|x| picture.get_pixel(x as u32, 9)[0]), reds);
        }
        assert_fails!(pool.add(&column(0, 0), &[0, 1, 4]), OutOfBounds, "index 4");
        Ok(())
    });
}

#[test]
fn a_list_draws_the_same_from_a_slice_as_from_a_buffer_and_is_checked() {
    on_canvas(|canvas| {
        let indices = [9u16, 0, 1, 2, 3];
        let buffer = IndexBuffer::new(canvas.gpu(), &indices)?;
        let vertices = [column(1, 10), column(2, 20), column(3, 30)].concat();
        let first =
            DrawIndexed { index_count: 4, instance_count: 1, first_index: 1, ..Default::default() };
        for is_sliced in [false, true] {
            let picture = picture(canvas, &strips(), |pass| {
                pass.vertex_slice(0, &vertices)?;
                if is_sliced { pass.index_slice(&indices) } else { pass.index_buffer(&buffer) }?;
                let past_the_end = DrawIndexed { first_index: 2, ..first };
                assert_fails!(
                    pass.multi_draw_indexed(&[first, past_the_end]),
                    OutOfBounds,
                    "indices"
                );
                pass.multi_draw_indexed(&[first, DrawIndexed { vertex_offset: 8, ..first }])
            })?;
            assert_eq!([1, 2, 3].map(|x| picture.get_pixel(x, 9)[0]), [10, 0, 30]);
        }
        Ok(())
    });
}
