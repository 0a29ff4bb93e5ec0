//! The terrain in the classic look: a texture times (0.3 + n·l).

use super::draw_bands;
use crate::gpu::{
    Binding, Bindings, Canvas, Filter, Pass, Pipeline, PipelineDesc, Result, Sampler,
};
use crate::render::Feature;
use crate::render::caches::Geometry;
use crate::render::caches::chunks::CELLS_PER_REPEAT;
use crate::render::caches::pictures::Pictures;
use crate::render::factory::Variant;
use crate::render::frame::Shot;

/// Once a repeat of the texture spans fewer pixels than this, its mean colour stands in for it.
const PLAIN_PIXELS: f32 = 64.0;
/// Where a cell spans more pixels than this, the mesh follows the ground so closely that its own
/// normals light it as well as the tile's would.
const VERTEX_LIT_PIXELS: f32 = 15.0;

crate::block! {
    pub struct BasicPush {

        /// The depth at which the texture has faded to its mean.
        plain_from: f32,
    }
}

pub struct Basic {
    /// For near chunks, which read no tile; for the middle distance; and for far ones, which read
    /// no texture.
    pipelines: [Pipeline; 3],
    is_draped: bool,
}

impl Basic {
    pub fn new(
        canvas: &Canvas,
        Geometry { chunks, imagery, .. }: &Geometry,
        pictures: &Pictures,
        variant: Variant,
    ) -> Result<Self> {
        let is_draped = pictures.colouring.is_draped();
        let filter = if is_draped { Filter::Trilinear } else { Filter::Bilinear };
        let [picture, table] = pictures.own_bindings(imagery.as_ref(), filter);
        let textures = [
            ("atlas", Binding::texture(&chunks.atlas, Sampler::repeating(Filter::Linear))),
            picture,
            table,
        ];
        let bindings = Bindings::named(canvas.gpu(), spirv!("basic.frag"), &textures)?;
        let create = |name, is_textured: bool, is_vertex_lit: bool| {
            let desc = PipelineDesc {
                name,
                vertex_shader: spirv!("basic.vert"),
                fragment_shader: spirv!("basic.frag"),
                specialization: &[
                    ("TEXTURED", is_textured.into()),
                    ("COLOURING", (pictures.colouring as u32).into()),
                    ("CURVED", variant.is_curved.into()),
                    ("CHUNK_COLOURS", variant.chunk_colours.into()),
                    ("VERTEX_LIT", is_vertex_lit.into()),
                    ("MULTISAMPLED", (canvas.samples() > 1).into()),
                    ("MEAN_RED", pictures.mean_colour.x.into()),
                    ("MEAN_GREEN", pictures.mean_colour.y.into()),
                    ("MEAN_BLUE", pictures.mean_colour.z.into()),
                ],
                bindings: Some(&bindings),
                ..variant.describe()
            };
            Pipeline::new(canvas, &desc)
        };
        let pipelines = [
            create("near terrain", true, true)?,
            create("terrain", true, false)?,
            create("far terrain", false, false)?,
        ];
        Ok(Self { pipelines, is_draped })
    }

    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        let Shot { eye, geometry, options, .. } = shot;
        let cell = geometry.ground.cell.max_element() as f32;
        // The distance at which a cell spans one pixel.
        let cell_a_pixel = cell * eye.view.focal_length;
        let plain_from = match options.has(Feature::FarShading) && !self.is_draped {
            true => CELLS_PER_REPEAT as f32 * cell_a_pixel / PLAIN_PIXELS,
            false => f32::MAX,
        };
        let near_until =
            f32::from(options.has(Feature::VertexLighting)) * cell_a_pixel / VERTEX_LIT_PIXELS;
        let lists = geometry.chunks.sorted(|chunk| {
            let is_near = chunk.seeming_distance + chunk.node.cells() as f32 * cell < near_until;
            if is_near { 0 } else { 1 + usize::from(chunk.true_distance >= plain_from) }
        });
        let push = BasicPush { plain_from };
        draw_bands(pass, shot, &self.pipelines, lists, |pass| pass.push(&push))
    }
}
