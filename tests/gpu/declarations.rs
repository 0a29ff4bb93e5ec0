//! Layouts: the compiler's, and those made at run time.

use escarp::glam::{Vec2, Vec3};

use super::*;

escarp::vertex! {
    pub struct Corner {
        position: Vec3 => Float3 as Position,
        brightness: f32 => Float as Custom,
    }
}

escarp::vertex! {
    pub struct Placed {
        transform: Mat4 => Matrix4 as Transform,
        colour: [f32; 4] => Float4 as Colour[1],
    }
}

pub fn instanced() -> PipelineDesc<'static> {
    PipelineDesc {
        vertex_shader: spirv!("instanced.vert"),
        declaration: Declaration::of::<Corner>().and::<Placed>(Rate::Instance),
        ..coloured()
    }
}

/// Elements are a name, a stream, an offset and a format.
pub fn declare(
    strides: &[u32],
    elements: &[(&'static str, u32, u32, Format)],
) -> Result<Declaration> {
    let streams = strides.iter().map(|&stride| Stream { stride, rate: Rate::Vertex });
    let elements = elements.iter().map(|&(name, stream, offset, format)| Element {
        name: name.into(),
        stream,
        offset,
        format,
        usage: Usage::Custom,
        usage_index: 0,
    });
    Declaration::new(streams.collect(), elements.collect())
}

#[test]
fn the_classic_vertices_have_the_classic_layouts() {
    fn layout<V: Vertex>() -> (Vec<u32>, u32) {
        let declaration = Declaration::of::<V>();
        let offsets = declaration.elements().map(|(_, element)| element.offset);
        (offsets.collect(), declaration.streams()[0].stride)
    }
    assert_eq!(layout::<PositionColour>(), (vec![0, 12], 16));
    assert_eq!(layout::<PositionTexture>(), (vec![0, 12], 20));
    assert_eq!(layout::<PositionColourTexture>(), (vec![0, 12, 16], 24));
    assert_eq!(layout::<PositionNormalTexture>(), (vec![0, 12, 24], 32));
    #[cfg(feature = "terrain")]
    assert_eq!(layout::<escarp::render::TerrainVertex>(), (vec![0, 12, 24, 32], 44));
}

#[test]
fn a_declaration_prints_as_a_table() {
    let expected = "\
stream 0: 16 bytes per vertex
  location  offset  format          usage              name
         0       0  Float3          Position 0         position
         1      12  Float           Custom 0           brightness
stream 1: 80 bytes per instance
  location  offset  format          usage              name
         2       0  Matrix4         Transform 0        transform
         6      64  Float4          Colour 1           colour
";
    assert_eq!(instanced().declaration.to_string(), expected);
}

#[test]
fn a_layout_that_contradicts_itself_is_refused() {
    let float2 = |name, stream, offset| (name, stream, offset, Format::Float2);
    assert_fails!(declare(&[0], &[]), Declaration, "stride is 0");
    assert_fails!(declare(&[8], &[float2("uv", 1, 0)]), Declaration, "`uv`", "stream 1");
    assert_fails!(declare(&[8], &[float2("uv", 0, 4)]), Declaration, "`uv` ends at byte 12");
    assert_fails!(declare(&[8], &[float2("uv", 0, u32::MAX)]), Declaration, "`uv` ends");
    assert_fails!(declare(&[16], &[float2("uv", 0, 2)]), Declaration, "`uv`", "multiples of 4");
    let overlapping = declare(&[16], &[float2("uv", 0, 0), float2("st", 0, 4)]);
    assert_fails!(overlapping, Declaration, "`st` overlaps `uv`");
}

#[test]
fn fields_may_come_from_separate_streams_in_any_order() {
    on_canvas(|canvas| {
        let elements = [("position", 1, 0, Format::Float3), ("colour", 0, 4, Format::Colour)];
        let desc = PipelineDesc { declaration: declare(&[8, 16], &elements)?, ..coloured() };
        let colours = VertexBuffer::from_bytes(canvas.gpu(), &[RED, GREEN].concat().repeat(3), 8)?;
        let drawn = picture(canvas, &desc, |pass| {
            pass.vertex_buffer(0, &colours)?;
            pass.vertex_slice(1, &cover(RED, 0.5))?;
            pass.draw(0..3, 0..1)
        })?;
        assert_filled(&drawn, GREEN);
        Ok(())
    });
}

#[test]
fn each_instance_of_the_range_has_its_own_matrix_and_colour() {
    on_canvas(|canvas| {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
            .map(|corner| Corner { position: corner.extend(0.5), brightness: 1.0 });
        let quarters = [(-1.0, 0.0, WHITE), (0.0, 0.0, RED), (-1.0, -1.0, GREEN), (0.0, -1.0, RED)]
            .map(|(x, y, colour)| Placed {
                transform: Mat4::from_translation(vec3(x, y, 0.0)),
                colour: colour.map(|byte| f32::from(byte) / 255.0),
            });
        let desc = PipelineDesc { topology: Topology::TriangleStrip, ..instanced() };
        let pipeline = Pipeline::new(canvas, &desc)?;
        escarp::block! {
            struct Push { world_to_clip: Mat4 }
        }
        let mut draw = |instances| {
            canvas.draw([0.0; 3], |frame| {
                frame.pass("instances", |pass| {
                    pass.pipeline(&pipeline)?;
                    pass.push(&Push { world_to_clip: Mat4::IDENTITY })?;
                    pass.vertex_slice(0, &corners)?;
                    pass.vertex_slice(1, &quarters)?;
                    pass.draw(0..4, instances)
                })
            })
        };
        assert_fails!(draw(3..5), OutOfBounds, "5 items of the 4 in stream 1");
        draw(1..3)?;
        for (x, y, pixel) in canvas.read_colour()?.enumerate_pixels() {
            assert_eq!(pixel.0, [[BLACK, RED], [GREEN, BLACK]][y as usize / 16][x as usize / 16]);
        }
        Ok(())
    });
}
