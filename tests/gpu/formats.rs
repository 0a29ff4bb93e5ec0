//! Every vertex format, read by a real shader. The expected values are the specification's.

use escarp::bytemuck::{Pod, cast_slice};
use escarp::half::f16;

use super::*;

/// The formats whose GLSL types are the inputs of each test shader, in order.
const SHADERS: [(&[u8], &[Format]); 2] = {
    use Format::*;
    [
        (
            spirv!("test_vectors.vert"),
            &[Float, Float2, Float3, Float4, Int, Int2, Int3, Int4, UInt, UInt2, UInt3, UInt4],
        ),
        (spirv!("test_matrices.vert"), &[Matrix2, Matrix3, Matrix4]),
    ]
};

/// A format's bytes, and the numbers that they stand for.
fn sample(format: Format) -> (Vec<u8>, Vec<f64>) {
    use Format::*;
    fn case<T: Pod>(stored: &[T], meaning: impl Fn(T) -> f64) -> (Vec<u8>, Vec<f64>) {
        (cast_slice(stored).to_vec(), stored.iter().copied().map(meaning).collect())
    }
    let (words, halves) = (format.size() as usize / 4, format.size() as usize / 2);
    let floats: [f32; 16] = std::array::from_fn(|index| index as f32 * 1.7 - 5.3);
    let (bytes, signed_bytes) = ([255u8, 0, 51, 130], [127i8, -128, -51, 3]);
    let (shorts, signed_shorts) = ([65535u16, 300, 0, 40000], [-300i16, 32767, -32768, 7]);
    let packed = |[x, y, z, w]: [i32; 4]| {
        (x & 1023 | (y & 1023) << 10 | (z & 1023) << 20 | w << 30).to_ne_bytes().to_vec()
    };
    match format {
        Float | Float2 | Float3 | Float4 | Matrix2 | Matrix3 | Matrix4 => {
            case(&floats[..words], f64::from)
        }
        Half2 | Half4 => case(&[-1.5, 0.25, 2048.0, 7.0].map(f16::from_f32)[..halves], f64::from),
        Colour => case(&bytes, |it| f64::from(it) / 255.0),
        UByte4 => case(&bytes, f64::from),
        Byte4 => case(&signed_bytes, f64::from),
        Byte4Norm => case(&signed_bytes, |it| (f64::from(it) / 127.0).max(-1.0)),
        Short2 | Short4 => case(&signed_shorts[..halves], f64::from),
        Short2Norm | Short4Norm => {
            case(&signed_shorts[..halves], |it| (f64::from(it) / 32767.0).max(-1.0))
        }
        UShort2 | UShort4 => case(&shorts[..halves], f64::from),
        UShort2Norm | UShort4Norm => case(&shorts[..halves], |it| f64::from(it) / 65535.0),
        Int | Int2 | Int3 | Int4 => case(&[-70_001, i32::MAX, i32::MIN, 9][..words], f64::from),
        UInt | UInt2 | UInt3 | UInt4 => case(&[u32::MAX, 70_001, 0, 9][..words], f64::from),
        UPacked1010102 => (packed([1023, 341, 0, 2]), vec![1.0, 1.0 / 3.0, 0.0, 2.0 / 3.0]),
        Packed1010102 => (packed([511, -73, -511, -1]), vec![1.0, -1.0 / 7.0, -1.0, -1.0]),
    }
}

/// Feeds the bytes to the input of the format's type, from the middle of a larger vertex.
fn through_shader(canvas: &mut Canvas, format: Format, bytes: &[u8]) -> Result<Vec<f64>> {
    let glsl = format.glsl_type();
    let (vertex_shader, inputs, chosen) = (SHADERS.iter())
        .find_map(|&(shader, inputs)| {
            Some((shader, inputs, inputs.iter().position(|it| it.glsl_type() == glsl)?))
        })
        .unwrap();
    let (mut vertex, mut elements) = (Vec::new(), Vec::new());
    for (index, &filler) in inputs.iter().enumerate() {
        let filling = vec![0x55; filler.size() as usize];
        let (format, bytes) = if index == chosen { (format, bytes) } else { (filler, &*filling) };
        elements.push(Element {
            name: format!("field {index}").into(),
            stream: 0,
            offset: vertex.len() as u32,
            format,
            usage: Usage::Custom,
            usage_index: index as u32,
        });
        vertex.extend(bytes);
    }
    let stream = Stream { stride: vertex.len() as u32, rate: Rate::Vertex };
    let desc = PipelineDesc {
        vertex_shader,
        constants: &[chosen as u32],
        declaration: Declaration::new(vec![stream], elements)?,
        topology: Topology::Points,
        ..coloured()
    };
    // Drawing the second of two vertices tests the stride too.
    let both = [vec![0; vertex.len()], vertex].concat();
    let buffer = VertexBuffer::from_bytes(canvas.gpu(), &both, both.len() / 2)?;
    let row = picture(canvas, &desc, |pass| {
        pass.vertex_buffer(0, &buffer)?;
        pass.draw(1..2, 0..32)
    })?;

    let side = glsl.strip_prefix("mat").map_or(4, |side| side.parse().unwrap());
    let number = |&[a, b, _, _, c, d, _, _]: &[u8; 8]| match glsl.as_bytes()[0] {
        b'i' => f64::from(i32::from_le_bytes([a, b, c, d])),
        b'u' => f64::from(u32::from_le_bytes([a, b, c, d])),
        _ => f64::from(f32::from_le_bytes([a, b, c, d])),
    };
    Ok(row.as_chunks().0.chunks(4).flat_map(|column| &column[..side]).map(number).collect())
}

#[test]
fn every_format_reaches_the_shader_with_its_values() {
    on_canvas(|canvas| {
        canvas.resize(UVec2::new(32, 1))?;
        for &format in Format::ALL {
            let (bytes, expected) = sample(format);
            assert_eq!(bytes.len(), format.size() as usize, "{format:?}");
            match through_shader(canvas, format, &bytes) {
                // Vulkan requires all the others.
                lacking @ Err(_) if format == Format::Packed1010102 => {
                    assert_fails!(lacking, Unsupported, "`field 3`", "`f4`", "use UPacked1010102");
                }
                found => {
                    let found = &found?[..expected.len()];
                    let is_right = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-6);
                    assert!(is_right, "{format:?} gave {found:?}, not {expected:?}");
                }
            }
        }
        Ok(())
    });
}
