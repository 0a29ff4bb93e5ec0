//! The terrain in the classic look: a texture times (0.3 + n·l).

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::chunks::{CELLS_PER_REPEAT, Chunks, Eye, Variant, guard_band};
use super::{Feature, RenderOptions};
use crate::gpu::{
    Binding, Bindings, Canvas, Filter, Pass, Pipeline, PipelineDesc, Result, Sampler, Texture,
};
use crate::terrain::Ground;

pub(super) const SKY: [f32; 3] = [0.55, 0.7, 0.9];
/// Once a repeat of the texture spans fewer pixels than this, its mean colour stands in for it.
const PLAIN_PIXELS: f32 = 64.0;
/// Where a cell spans more pixels than this, the mesh follows the ground so closely that its own
/// normals light it as well as the tile's would.
const VERTEX_LIT_PIXELS: f32 = 15.0;

crate::block! {
    pub(super) struct BasicPush {
        cells_to_clip: Mat4,
        /// A drape's coordinates at the eye's cell, and how far one cell goes.
        drape: Vec4,
        to_sun: Vec3,
        /// The depth at which the texture has faded to its mean.
        plain_from: f32,
    }
}

pub(super) struct Basic {
    bindings: Bindings,
    /// For near chunks, which read no tile; for the middle distance; and for far ones, which read
    /// no texture.
    pipelines: [Pipeline; 3],
    mean_colour: Vec3,
    is_draped: bool,
    far_shading: bool,
    vertex_lighting: bool,
    guard_band: bool,
}

impl Basic {
    pub fn new(canvas: &Canvas, chunks: &Chunks, options: &RenderOptions) -> Result<Self> {
        let built_in;
        let picture = match options.drape.as_ref().or(options.texture.as_ref()) {
            Some(picture) => picture,
            None => {
                built_in = picture!("ground.png");
                &built_in
            }
        };
        let is_draped = options.drape.is_some();
        let filter = if is_draped { Filter::Trilinear } else { Filter::Bilinear };
        let ground = Texture::new(canvas.gpu(), "ground", picture)?;
        let bindings = Bindings::new(
            canvas.gpu(),
            &[
                Binding::texture(&chunks.atlas, Sampler::repeating(Filter::Linear)),
                Binding::texture(&ground, Sampler { filter, repeat: !is_draped }),
            ],
        )?;
        let mean_colour = mean_colour(picture);
        Ok(Self {
            pipelines: pipelines(canvas, &bindings, Variant::default(), mean_colour, is_draped)?,
            bindings,
            mean_colour,
            is_draped,
            far_shading: options.has(Feature::FarShading) && !is_draped,
            vertex_lighting: options.has(Feature::VertexLighting),
            guard_band: options.has(Feature::GuardBand),
        })
    }

    pub fn set_variant(&mut self, canvas: &Canvas, variant: Variant) -> Result<()> {
        self.pipelines =
            pipelines(canvas, &self.bindings, variant, self.mean_colour, self.is_draped)?;
        Ok(())
    }

    pub fn draw(
        &self,
        pass: &mut Pass,
        chunks: &Chunks,
        ground: &Ground,
        eye: &Eye,
        to_sun: Vec3,
    ) -> Result<()> {
        let repeat = CELLS_PER_REPEAT as f32 * ground.cell.max_element() as f32;
        let plain_from =
            if self.far_shading { repeat * eye.view.focal_length / PLAIN_PIXELS } else { f32::MAX };
        let push = BasicPush {
            cells_to_clip: guard_band(pass, self.guard_band) * eye.cells_to_clip(),
            drape: drape_mapping(ground, eye),
            to_sun: eye.in_ground(to_sun),
            plain_from,
        };
        let cell = ground.cell.max_element() as f32;
        let near_until = cell * eye.view.focal_length / VERTEX_LIT_PIXELS;
        chunks.draw_each_with(pass, &self.pipelines, &push, |chunk| {
            let is_near = chunk.distance + chunk.node.cells() as f32 * cell < near_until;
            if is_near && self.vertex_lighting {
                0
            } else {
                1 + usize::from(chunk.distance >= plain_from)
            }
        })
    }
}

fn pipelines(
    canvas: &Canvas,
    bindings: &Bindings,
    variant: Variant,
    mean_colour: Vec3,
    is_draped: bool,
) -> Result<[Pipeline; 3]> {
    let create = |name, is_textured, is_vertex_lit| {
        let switches =
            [is_textured, is_draped, variant.chunk_colours, is_vertex_lit, canvas.samples() > 1]
                .map(u32::from);
        let desc = PipelineDesc {
            name,
            vertex_shader: spirv!("basic.vert"),
            fragment_shader: spirv!("basic.frag"),
            constants: &[&switches[..], &mean_colour.to_array().map(f32::to_bits)].concat(),
            bindings: Some(bindings),
            ..variant.describe()
        };
        Pipeline::new(canvas, &desc)
    };
    Ok([
        create("near terrain", true, true)?,
        create("terrain", true, false)?,
        create("far terrain", false, false)?,
    ])
}

/// Each sample is the centre of one texel of a drape that has the map's size.
pub(super) fn drape_mapping(ground: &Ground, eye: &Eye) -> Vec4 {
    let per_cell = ground.last.map_or(Vec2::ZERO, |last| (last + 1).as_vec2().recip());
    let at_eye = (eye.cell.as_vec2() + 0.5) * per_cell;
    Vec4::new(at_eye.x, at_eye.y, per_cell.x, per_cell.y)
}

fn mean_colour(picture: &RgbaImage) -> Vec3 {
    let sum: glam::U64Vec3 = picture
        .pixels()
        .map(|pixel| glam::U64Vec3::from([0, 1, 2].map(|channel| pixel[channel].into())))
        .sum();
    sum.as_vec3() / (255.0 * UVec2::from(picture.dimensions()).as_vec2().element_product())
}
