//! Big digits, and letters to label them: rectangles of one atlas, each with its own width.

use std::sync::LazyLock;

use glam::{Vec2, Vec4};

use crate::gpu::{
    Binding, Bindings, Blend, Canvas, Declaration, Depth, Filter, Pass, Pipeline, PipelineDesc,
    Rate, Result, Sampler, Texture, Topology,
};

/// Lengths are given for a picture this high, and scale with the real one's height.
const REFERENCE_HEIGHT: f32 = 720.0;
/// In the atlas's texels: where a digit's top is in its rectangle, and how tall it is.
const DIGIT_TOP: f32 = 11.0;
const DIGIT_HEIGHT: f32 = 48.0;

/// `assets/glyphs.json`, which covers printable ASCII.
#[derive(serde::Deserialize)]
struct Atlas {
    line_height: f32,
    spread: f32,
    padding: f32,
    /// x, y and width.
    glyphs: Vec<[f32; 3]>,
}

static ATLAS: LazyLock<Atlas> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../assets/glyphs.json")).expect("glyphs.json is valid")
});

impl Atlas {
    fn glyph(&self, character: char) -> [f32; 3] {
        let index = |character: char| (character as usize).wrapping_sub(' ' as usize);
        *self.glyphs.get(index(character)).unwrap_or(&self.glyphs[index('?')])
    }
}

crate::vertex! {
    struct Glyph {
        anchor: Vec2 => Float2 as Position,
        /// Corner and size, from the anchor.
        rectangle: [f32; 4] => Float4 as Position[1],
        /// Corner and size, in texels. A panel has no size.
        source: [f32; 4] => Float4 as TexCoord,
        colour: [u8; 4] => Colour as Colour,
    }
}

crate::block! {
    pub struct DigitsPush {
        /// From lengths to clip space.
        scale: Vec2,
        pixels_per_length: f32,
        spread: f32,
    }
}

/// Where and how to write. Lengths are pixels of a picture 720 high, with y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    /// A point of the picture, from (0, 0) at its top left to (1, 1) at its bottom right.
    pub anchor: Vec2,
    /// From there to the top of the digits.
    pub offset: Vec2,
    /// How tall a digit is.
    pub height: f32,
    /// The share of the text that lies left of its place: 0.5 centres it, and 1 ends it there.
    pub align: f32,
    /// Red, green, blue and alpha.
    pub colour: [u8; 4],
}

impl Default for TextStyle {
    fn default() -> Self {
        Self { anchor: Vec2::ZERO, offset: Vec2::ZERO, height: 48.0, align: 0.0, colour: [255; 4] }
    }
}

/// Text that is laid out and ready to draw.
#[derive(Clone, Debug, Default)]
pub struct Text(Vec<Glyph>);

impl Text {
    /// Writes a number, or anything else on one line, and returns its width. What is not ASCII
    /// shows as `?`.
    pub fn write(&mut self, text: impl ToString, style: TextStyle) -> f32 {
        let (text, scale) = (text.to_string(), style.height / DIGIT_HEIGHT);
        let advance = |character| (ATLAS.glyph(character)[2] - 2.0 * ATLAS.padding) * scale;
        let width: f32 = text.chars().map(advance).sum();
        let mut corner = style.offset
            - Vec2::new(width * style.align + ATLAS.padding * scale, DIGIT_TOP * scale);
        for character in text.chars() {
            let [x, y, source_width] = ATLAS.glyph(character);
            let source = Vec4::new(x, y, source_width, ATLAS.line_height);
            if character != ' ' {
                let rectangle = [corner.x, corner.y, source.z * scale, source.w * scale];
                self.0.push(Glyph {
                    anchor: style.anchor,
                    rectangle,
                    source: source.into(),
                    colour: style.colour,
                });
            }
            corner.x += advance(character);
        }
        width
    }

    /// Fills a rectangle of the style's height, as a backing for what is written next.
    pub fn panel(&mut self, width: f32, style: TextStyle) {
        let rectangle = [style.offset.x - width * style.align, style.offset.y, width, style.height];
        self.0.push(Glyph {
            anchor: style.anchor,
            rectangle,
            source: [0.0; 4],
            colour: style.colour,
        });
    }

    /// Whether nothing has been written.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The pass that draws [`Text`].
#[derive(Debug)]
pub struct Digits(Pipeline);

impl Digits {
    /// Makes its pipeline.
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let atlas = Texture::new(canvas.gpu(), "glyphs", &picture!("glyphs.png"))?;
        let bindings = Bindings::new(
            canvas.gpu(),
            &[Binding::texture(&atlas, Sampler::clamped(Filter::Linear))],
        )?;
        let desc = PipelineDesc {
            name: "digits",
            vertex_shader: spirv!("digits.vert"),
            fragment_shader: spirv!("digits.frag"),
            declaration: Declaration::default().and::<Glyph>(Rate::Instance),
            bindings: Some(&bindings),
            topology: Topology::TriangleStrip,
            depth: Depth::Ignore,
            blend: Blend::Alpha,
            ..Default::default()
        };
        Pipeline::new(canvas, &desc).map(Self)
    }

    /// Draws all of the text in one call.
    pub fn draw(&self, pass: &mut Pass, text: &Text) -> Result<()> {
        // One scale for both axes, so that the digits never stretch.
        let pixels_per_length = pass.size().y as f32 / REFERENCE_HEIGHT;
        let scale = 2.0 * pixels_per_length / pass.size().as_vec2();
        pass.pipeline(&self.0)?;
        pass.push(&DigitsPush { scale, pixels_per_length, spread: ATLAS.spread })?;
        pass.vertex_slice(0, &text.0)?;
        pass.draw(0..4, 0..text.0.len() as u32)
    }
}
