//! A description that doesn't suit its shaders is refused, with the field, the input and the fix.

use escarp::glam::{Vec2, Vec3, Vec4};

use super::declarations::{declare, instanced};
use super::resources::{Tint, tinted};
use super::*;

/// Against `vec3 position`, `vec3 normal` and `vec4 colour`.
fn lit(canvas: &Canvas, declaration: Declaration) -> Result<Pipeline> {
    let vertex_shader = spirv!("lit.vert");
    Pipeline::new(canvas, &PipelineDesc { vertex_shader, declaration, ..coloured() })
}

fn with_normal(format: Format) -> Result<Declaration> {
    let (position, colour) =
        (("position", 0, 0, Format::Float3), ("colour", 0, 12, Format::Colour));
    declare(&[32], &[position, ("normal", 0, 16, format), colour])
}

#[test]
fn a_missing_input() {
    on_canvas(|canvas| {
        let two = [("position", 0, 0, Format::Float3), ("normal", 0, 12, Format::Float3)];
        let made = lit(canvas, declare(&[24], &two)?);
        assert_fails!(made, Mismatch, "no field feeds", "`vec4 colour` at location 2", "add one");
        Ok(())
    });
}

#[test]
fn a_wrong_numeric_type() {
    on_canvas(|canvas| {
        assert_fails!(
            lit(canvas, with_normal(Format::Short4)?),
            Mismatch,
            "field `normal` (Short4) has the wrong numeric type",
            "`vec3 normal` at location 1",
            "declare the input as `ivec4`",
        );
        Ok(())
    });
}

#[test]
fn too_few_components_but_not_too_many() {
    on_canvas(|canvas| {
        assert_fails!(
            lit(canvas, with_normal(Format::Float2)?),
            Mismatch,
            "field `normal` (Float2) has too few components",
            "`vec3 normal` at location 1",
            "a format that makes a `vec3`",
        );
        lit(canvas, with_normal(Format::Float4)?).map(drop)
    });
}

#[test]
fn a_vector_for_a_matrix() {
    let elements = [
        ("position", 0, 0, Format::Float3),
        ("brightness", 0, 12, Format::Float),
        ("transform", 0, 16, Format::Float4),
    ];
    let shader = Shader::new(instanced().vertex_shader).unwrap();
    let checked = declare(&[32], &elements).unwrap().check(&shader);
    assert_fails!(checked, Mismatch, "field `transform`", "columns", "`mat4 transform`");
}

#[test]
fn two_swapped_fields_of_one_type_are_known_by_name_or_by_usage() {
    escarp::vertex! {
        struct Named {
            normal: Vec3 => Float3 as Custom,
            position: Vec3 => Float3 as Custom[1],
            colour: [u8; 4] => Colour as Colour,
        }
    }
    escarp::vertex! {
        struct Terse {
            n: Vec3 => Float3 as Normal,
            p: Vec3 => Float3 as Position,
            c: [u8; 4] => Colour as Colour,
        }
    }
    on_canvas(|canvas| {
        let (input, fix) = ("`vec3 position` at location 0", "`layout(location = 1)`");
        let named = lit(canvas, Declaration::of::<Named>());
        assert_fails!(named, Mismatch, input, "fed by field `normal`", "field `position`", fix);
        let terse = lit(canvas, Declaration::of::<Terse>());
        assert_fails!(terse, Mismatch, input, "fed by field `n`", "field `p`", fix);
        Ok(())
    });
}

#[test]
fn a_block_is_held_against_its_shader_without_a_driver() {
    let shader = Shader::new(spirv!("test_bindings.frag")).unwrap();
    assert_eq!(Vec::from_iter(shader.block_names()), ["Tint"]);
    shader.check_block::<Tint>().unwrap();
    assert_fails!(shader.check_block::<Push>(), Mismatch, "no block called `Push`");
    {
        escarp::block! {
            struct Tint { strength: f32, tint: [f32; 4] }
        }
        let unpadded = shader.check_block::<Tint>();
        assert_fails!(unpadded, Mismatch, "`Tint.tint`", "offset 16 in the", "offset 4 in Rust");
    }
    {
        escarp::block! {
            struct Tint { strength: u32, padding: Vec3, tint: Vec4 }
        }
        assert_fails!(shader.check_block::<Tint>(), Mismatch, "`Tint.strength`", "F32", "U32");
    }
}

#[test]
fn bindings_and_push_constants_must_be_what_the_shaders_read() {
    escarp::block! {
        struct Other { offset: Vec2 }
    }
    on_canvas(|canvas| {
        let gpu = canvas.gpu();
        let wrong = Binding::uniforms(&UniformBuffer::new(gpu, &Other { offset: Vec2::ZERO })?);
        let texture = Texture::new(gpu, "dot", &RgbaImage::new(1, 1))?;
        let texture = Binding::texture(&texture, Sampler::clamped(Filter::Nearest));
        let wrong = Bindings::new(gpu, &[wrong, texture])?;
        assert_fails!(Pipeline::new(canvas, &tinted(None)), Mismatch, "set 0, binding");
        assert_fails!(Pipeline::new(canvas, &tinted(Some(&wrong))), Mismatch, "`Tint.strength`");
        let pushed = picture(canvas, &coloured(), |pass| pass.push(&Other { offset: Vec2::ZERO }));
        assert_fails!(pushed, Mismatch, "`Push.transform`", "missing in Rust");
        let swapped = picture(canvas, &coloured(), |pass| pass.bindings(&wrong));
        assert_fails!(swapped, Mismatch, "other kinds of bindings");
        Ok(())
    });
}

#[test]
fn the_two_shaders_must_suit_each_other_and_the_topology() {
    on_canvas(|canvas| {
        let fails = |desc| Pipeline::new(canvas, &desc);
        let unfed = PipelineDesc {
            vertex_shader: spirv!("classic.vert"),
            declaration: Declaration::of::<PositionNormalTexture>(),
            ..coloured()
        };
        assert_fails!(
            fails(unfed),
            Mismatch,
            "`shade` at location 0",
            "an output of the same type"
        );
        let sizeless = PipelineDesc { topology: Topology::Points, ..instanced() };
        assert_fails!(fails(sizeless), Mismatch, "gl_PointSize");
        let swapped = PipelineDesc { vertex_shader: spirv!("coloured.frag"), ..coloured() };
        assert_fails!(fails(swapped), Shader, "Fragment shader where its Vertex shader belongs");
        Ok(())
    });
}

#[test]
fn bytes_that_are_not_a_whole_usable_shader_are_refused() {
    let whole = spirv!("test_matrices.vert");
    for length in 0..whole.len() {
        assert_fails!(Shader::new(&whole[..length]), Shader, "glslc");
    }
    assert_fails!(Shader::new(b"#version 450\nvoid main() {}\n"), Shader, "glslc");
    let capability_float64 = [17, 0, 2, 0, 10, 0, 0, 0];
    let demanding = [&whole[..20], &capability_float64, &whole[20..]].concat();
    assert_fails!(Shader::new(&demanding), Shader, "Float64");
}
