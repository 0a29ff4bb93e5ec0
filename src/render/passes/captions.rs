//! Names and credits, in any European script. Each is drawn once into an atlas, at the size that it is shown.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, Glyph, ScaleFont};
use etagere::{AtlasAllocator, size2};
use glam::{IVec2, UVec2, Vec2};
use image::{GrayImage, RgbaImage};
use rustc_hash::FxHashMap;

use crate::gpu::{
    Binding, Bindings, Blend, Canvas, Declaration, Depth, Filter, Pass, Pipeline, PipelineDesc,
    Rate, Result, Sampler, Texture, TextureDesc, TextureUpdate, Topology,
};
use crate::raster::squares;

/// The atlas has this many texels a side for each of the picture's height, since captions never overlap.
const ATLAS_SHARE: u32 = 2;
/// The dark edge round the letters: its width as a share of their height, and its opacity.
const HALO: (f32, f32) = (0.11, 0.8);

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the font is valid"));

/// One line of text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Caption {
    pub text: String,
    /// In pixels, from the top of a line to the top of the next.
    pub height: u32,
}

crate::vertex! {
    struct Placed {
        /// Its corner and its size, in pixels.
        rectangle: [f32; 4] => Float4 as Position,
        source: Vec2 => Float2 as TexCoord,
    }
}

crate::block! {
    pub struct CaptionsPush {
        size: Vec2,
    }
}

impl Caption {
    fn margin(&self) -> u32 {
        (self.height as f32 * HALO.0).ceil() as u32 + 1
    }

    /// Visits its glyphs, and returns its size with its halo.
    fn lay_out(&self, mut visit: impl FnMut(Glyph)) -> UVec2 {
        let (font, margin) = (FONT.as_scaled(self.height as f32), self.margin() as f32);
        let (mut left, mut last) = (margin, None);
        for character in self.text.chars() {
            let id = font.glyph_id(if character.is_control() { ' ' } else { character });
            left += last.replace(id).map_or(0.0, |last| font.kern(last, id));
            visit(id.with_scale_and_position(font.scale(), (left, margin + font.ascent().round())));
            left += font.h_advance(id);
        }
        UVec2::new((left + margin).ceil() as u32, self.height + 2 * self.margin())
    }

    pub fn size(&self) -> UVec2 {
        self.lay_out(drop)
    }

    fn picture(&self) -> RgbaImage {
        let size = self.size();
        let mut ink = GrayImage::new(size.x, size.y);
        self.lay_out(|glyph| {
            let Some(outline) = FONT.outline_glyph(glyph) else { return };
            let corner = Vec2::new(outline.px_bounds().min.x, outline.px_bounds().min.y).as_ivec2();
            outline.draw(|x, y, coverage| {
                let at = (corner + UVec2::new(x, y).as_ivec2()).as_uvec2();
                if let Some(texel) = ink.get_pixel_mut_checked(at.x, at.y) {
                    // The root makes up for blending in stored values, which thins white strokes.
                    texel[0] = texel[0].saturating_add((coverage.powf(0.7) * 255.0) as u8);
                }
            });
        });
        let (radius, margin) = (self.height as f32 * HALO.0, self.margin());
        let ways =
            squares(UVec2::ZERO, UVec2::splat(2 * margin)).map(|it| it.as_ivec2() - margin as i32);
        let weighed = ways.map(|way| (way, (radius + 1.0 - way.as_vec2().length()).min(1.0)));
        let ways = Vec::from_iter(weighed.filter(|(_, weight)| *weight > 0.0));
        RgbaImage::from_fn(size.x, size.y, |x, y| {
            let ink_at = |way: IVec2| {
                let at = (UVec2::new(x, y).as_ivec2() + way).as_uvec2();
                ink.get_pixel_checked(at.x, at.y).map_or(0.0, |texel| f32::from(texel[0]) / 255.0)
            };
            let halo =
                ways.iter().map(|&(way, weight)| ink_at(way) * weight).fold(0.0, f32::max) * HALO.1;
            let (white, alpha) = (ink_at(IVec2::ZERO), halo + (1.0 - halo) * ink_at(IVec2::ZERO));
            let level = (white / alpha.max(1e-3) * 255.0) as u8;
            [level, level, level, (alpha * 255.0) as u8].into()
        })
    }
}

pub struct Captions {
    pipeline: Pipeline,
    atlas: Texture,
    space: AtlasAllocator,
    /// Each one's corner in the atlas, and its size.
    drawn: FxHashMap<Caption, [UVec2; 2]>,
    placed: Vec<Placed>,
}

impl Captions {
    pub fn new(canvas: &Canvas) -> Result<Self> {
        let size = UVec2::splat(Self::atlas_side(canvas));
        let atlas = Texture::blank(
            canvas.gpu(),
            &TextureDesc { name: "captions", size, ..Default::default() },
        )?;
        let desc = PipelineDesc {
            name: "captions",
            vertex_shader: spirv!("captions.vert"),
            fragment_shader: spirv!("captions.frag"),
            declaration: Declaration::default().and::<Placed>(Rate::Instance),
            bindings: Some(&Bindings::new(
                canvas.gpu(),
                &[Binding::texture(&atlas, Sampler::clamped(Filter::Nearest))],
            )?),
            topology: Topology::TriangleStrip,
            depth: Depth::Ignore,
            blend: Blend::Alpha,
            ..Default::default()
        };
        let space = AtlasAllocator::new(size2(size.x as i32, size.y as i32));
        Ok(Self {
            pipeline: Pipeline::new(canvas, &desc)?,
            atlas,
            space,
            drawn: FxHashMap::default(),
            placed: Vec::new(),
        })
    }

    fn atlas_side(canvas: &Canvas) -> u32 {
        (canvas.size().y * ATLAS_SHARE)
            .max(canvas.size().x)
            .next_power_of_two()
            .min(canvas.gpu().info().max_image_side)
    }

    pub fn suits(&self, canvas: &Canvas) -> bool {
        self.atlas.size().x >= Self::atlas_side(canvas)
    }

    /// Takes this frame's captions, each with its top left corner.
    pub fn update(&mut self, captions: &[(Caption, Vec2)]) -> Result<()> {
        let mut new = Vec::new();
        if !self.find_room(captions, &mut new) {
            self.space.clear();
            self.drawn.clear();
            new.clear();
            self.find_room(captions, &mut new);
        }
        let pictures =
            Vec::from_iter(new.into_iter().map(|(caption, corner)| (caption.picture(), corner)));
        self.atlas.write(
            pictures.iter().map(|(picture, corner)| TextureUpdate::picture(picture, 0, *corner)),
        )?;
        let place = |(caption, corner): &(Caption, Vec2)| {
            let ([source, size], corner) =
                (self.drawn.get(caption)?.map(|it| it.as_vec2()), corner.round());
            Some(Placed { rectangle: [corner.x, corner.y, size.x, size.y], source })
        };
        self.placed = captions.iter().filter_map(place).collect();
        Ok(())
    }

    /// Lists those that aren't in the atlas, with their places in it. False if some don't fit.
    fn find_room<'a>(
        &mut self,
        captions: &'a [(Caption, Vec2)],
        new: &mut Vec<(&'a Caption, UVec2)>,
    ) -> bool {
        for (caption, _) in captions {
            if !self.drawn.contains_key(caption) {
                let size = caption.size().as_ivec2();
                let Some(room) = self.space.allocate(size2(size.x, size.y)) else { return false };
                let corner = UVec2::from(room.rectangle.min.to_u32().to_array());
                self.drawn.insert(caption.clone(), [corner, size.as_uvec2()]);
                new.push((caption, corner));
            }
        }
        true
    }

    pub fn draw(&self, pass: &mut Pass) -> Result<()> {
        pass.pipeline(&self.pipeline)?;
        pass.push(&CaptionsPush { size: pass.size().as_vec2() })?;
        pass.vertex_slice(0, &self.placed)?;
        pass.draw(0..4, 0..self.placed.len() as u32)
    }
}
