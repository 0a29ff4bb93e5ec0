//! Targets, and each kind of texture.

use escarp::glam::{UVec3, Vec3, Vec4, vec4};
use escarp::half::f16;

use super::resources::{Tint, tinted};
use super::*;

escarp::block! {
    struct Probe { place: Vec4 }
}

fn square(colours: &[TextureFormat], depth: TargetDepth) -> TargetDesc<'_> {
    TargetDesc { size: UVec2::splat(SIDE), colours, depth, ..Default::default() }
}

fn paint(pass: &mut Pass, pipeline: &Pipeline, corners: &[PositionColour]) -> Result<()> {
    pass.pipeline(pipeline)?;
    pass.push(&IDENTITY)?;
    pass.draw_slice(corners)
}

#[test]
fn a_target_has_several_colours_and_a_depth_at_any_number_of_samples() {
    on_canvas(|canvas| {
        let colours = [TextureFormat::Rgba8, TextureFormat::Rgba16Float];
        for samples in [1, 4] {
            let desc = square(&colours, TargetDepth::Texture(TextureFormat::Depth32));
            let target = Target::new(canvas.gpu(), &TargetDesc { samples, ..desc })?;
            let both = PipelineDesc { fragment_shader: spirv!("test_outputs.frag"), ..coloured() };
            let pipeline = Pipeline::for_target(&target, &both)?;
            canvas.draw([0.0; 3], |frame| {
                frame.pass_into("both", &target, |pass| {
                    paint(pass, &pipeline, &cover(RED, 0.75))?;
                    paint(pass, &pipeline, &cover(GREEN, 0.25))
                })?;
                let wrong = frame.pass("canvas", |pass| pass.pipeline(&pipeline));
                assert_fails!(wrong, Misuse, "another kind of canvas or target");
                Ok(())
            })?;
            let [colour, light, depth] =
                [0, 1, 2].map(|number| target.textures()[number].read().unwrap());
            assert_eq!(colour[..4], RED);
            assert_eq!(f16::from_ne_bytes([light[0], light[1]]).to_f32(), 1000.0);
            assert_eq!(depth[..4], 0.75f32.to_ne_bytes());
        }
        Ok(())
    });
}

#[test]
fn a_stencil_and_a_scissor_confine_a_draw() {
    on_canvas(|canvas| {
        let target =
            Target::new(canvas.gpu(), &square(&[TextureFormat::R8], TargetDepth::WithStencil))?;
        let with =
            |stencil| PipelineDesc { stencil: Some(stencil), depth: Depth::Ignore, ..coloured() };
        let marking =
            with(Stencil { reference: 5, on_pass: StencilWrite::Replace, ..Default::default() });
        let outside =
            with(Stencil { reference: 5, test: StencilTest::NotEqual, ..Default::default() });
        assert_fails!(Pipeline::new(canvas, &marking), Misuse, "WithStencil");
        let [marking, outside] =
            [marking, outside].map(|desc| Pipeline::for_target(&target, &desc).unwrap());
        canvas.draw([0.0; 3], |frame| {
            frame.draw_into("masked", &target, |frame| {
                frame.pass("mark", |pass| {
                    pass.scissor(UVec2::new(4, 2), UVec2::new(8, 1000));
                    paint(pass, &marking, &cover([100; 4], 0.5))
                })?;
                frame.pass("fill", |pass| paint(pass, &outside, &cover([200; 4], 0.5)))
            })
        })?;
        for (number, texel) in (0..).zip(target.texture().read()?) {
            let is_marked = (4..12).contains(&(number % SIDE)) && number / SIDE >= 2;
            assert_eq!(texel, if is_marked { 100 } else { 200 });
        }
        Ok(())
    });
}

#[test]
fn a_later_pass_samples_a_target_and_its_own_pass_cannot() {
    on_canvas(|canvas| {
        let gpu = &canvas.gpu().clone();
        let target = Target::new(gpu, &square(&[TextureFormat::Rgba8], TargetDepth::Canvas))?;
        let plain = Tint { strength: 1.0, padding: Vec3::ZERO, tint: Vec4::ONE };
        let (tint, sampler) = (UniformBuffer::new(gpu, &plain)?, Sampler::clamped(Filter::Linear));
        let bindings = Bindings::new(
            gpu,
            &[Binding::uniforms(&tint), Binding::texture(target.texture(), sampler)],
        )?;
        let painting = Pipeline::for_target(&target, &coloured())?;
        let feeding_back = Pipeline::for_target(&target, &tinted(Some(&bindings)))?;
        let showing = Pipeline::new(canvas, &tinted(Some(&bindings)))?;
        for (depth, expected) in [(0.6, GREEN), (0.4, BLACK)] {
            canvas.draw([0.0; 3], |frame| {
                frame.pass_into("paint", &target, |pass| {
                    assert_fails!(
                        paint(pass, &feeding_back, &cover(RED, 0.5)),
                        Misuse,
                        "draws to the target"
                    );
                    paint(pass, &painting, &cover(GREEN, 0.5))
                })?;
                // It tests against the depth that the target drew.
                frame.pass("show", |pass| paint(pass, &showing, &cover(WHITE, depth)))?;
                assert_fails!(tint.write(&plain), Misuse, "Tint");
                Ok(())
            })?;
            assert_filled(&canvas.read_colour()?, expected);
        }
        tint.write(&plain)
    });
}

#[test]
fn each_kind_of_texture_gives_the_texel_that_was_put_there() {
    on_canvas(|canvas| {
        let gpu = &canvas.gpu().clone();
        // Layer n holds 10 (n + 1), until an update makes the second 222.
        let stack = |shape, layers: u8| -> Result<_> {
            let texture = Texture::blank(
                gpu,
                &TextureDesc { shape, format: TextureFormat::R8, ..Default::default() },
            )?;
            let (bytes, size): (Vec<_>, _) = ((1..=layers).map(|n| 10 * n).collect(), UVec3::ONE);
            let update = TextureUpdate { mip_level: 0, origin: UVec3::ZERO, size, bytes: &bytes };
            texture.write([TextureUpdate { size: size.with_z(layers.into()), ..update }])?;
            texture.write([TextureUpdate { origin: UVec3::Z, bytes: &[222], ..update }])?;
            let beyond = TextureUpdate { origin: UVec3::Z * u32::from(layers), ..update };
            assert_fails!(texture.write([beyond]), OutOfBounds, "texels at");
            Ok(Binding::texture(&texture, Sampler::clamped(Filter::Nearest)))
        };
        let encoded = Texture::blank(
            gpu,
            &TextureDesc { format: TextureFormat::Rgba8Srgb, ..Default::default() },
        )?;
        encoded.write([TextureUpdate::rectangle(UVec2::ZERO, UVec2::ONE, &[188u8; 4])])?;
        let depths = Target::new(gpu, &square(&[], TargetDepth::Texture(TextureFormat::Depth16)))?;
        let casting = Pipeline::for_target(
            &depths,
            &PipelineDesc { fragment_shader: spirv!("test_depth_only.frag"), ..coloured() },
        )?;

        let (fragment_shader, linear) =
            (spirv!("test_shapes.frag"), Sampler::clamped(Filter::Linear));
        let textures = [
            ("layers", stack(TextureShape::Array(3), 3)?),
            ("faces", stack(TextureShape::Cube, 6)?),
            ("volume", stack(TextureShape::Volume(4), 4)?),
            ("encoded", Binding::texture(&encoded, linear)),
            ("depths", Binding::shadow(depths.texture(), linear)),
        ];
        let bindings = Some(&Bindings::named(gpu, fragment_shader, &textures)?);
        // Each case is one texture, and two draws with places of their own.
        for (chosen, places, expected) in [
            (0, [vec4(0.5, 0.5, 2.0, 0.0), vec4(0.5, 0.5, 1.0, 0.0)], [30, 222]),
            (1, [Vec4::NEG_Y, Vec4::NEG_X], [40, 222]),
            (2, [Vec4::splat(0.9), Vec4::splat(0.3)], [40, 222]),
            (3, [Vec4::ZERO; 2], [128; 2]),
            (4, [Vec4::splat(0.6), Vec4::splat(0.4)], [255, 0]),
        ] {
            let specialization = &[("CHOSEN", Constant::Int(chosen))];
            let pipeline = Pipeline::new(
                canvas,
                &PipelineDesc { fragment_shader, specialization, bindings, ..coloured() },
            )?;
            canvas.draw([0.0; 3], |frame| {
                frame
                    .pass_into("cast", &depths, |pass| paint(pass, &casting, &cover(WHITE, 0.5)))?;
                frame.pass("probe", |pass| {
                    (0..).zip(places).try_for_each(|(x, place)| {
                        pass.scissor(UVec2::new(x, 0), UVec2::ONE);
                        pass.uniforms(&Probe { place })?;
                        paint(pass, &pipeline, &cover(WHITE, 0.5))
                    })
                })
            })?;
            let picture = canvas.read_colour()?;
            assert_eq!([0, 1].map(|x| picture.get_pixel(x, 0)[0]), expected, "texture {chosen}");
        }
        Ok(())
    });
}
