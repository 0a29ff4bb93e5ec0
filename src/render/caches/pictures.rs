//! The textures that never change: the user's own, and the materials.

use glam::{U64Vec3, UVec2, UVec3, Vec3};
use image::RgbaImage;

use super::imagery::VirtualTexture;
use crate::gpu::{
    Binding, Filter, Gpu, Result, Sampler, StorageBuffer, Texture, TextureDesc, TextureFormat,
    TextureShape, TextureUpdate,
};
use crate::imagery::Imagery;
use crate::mipmap::halve;
use crate::render::{Look, RenderOptions, shapes};

/// What gives the ground its colour.
#[derive(Clone, Copy, PartialEq)]
pub enum Colouring {
    Materials,
    Texture,
    /// Imagery that is sure to hide all of the ground.
    Drape,
    /// Other imagery. The materials show where it is transparent or ends.
    PartialDrape,
}

impl Colouring {
    pub fn is_draped(self) -> bool {
        matches!(self, Self::Drape | Self::PartialDrape)
    }
}

pub struct Pictures {
    pub colouring: Colouring,
    /// The texture, and its mean colour.
    own: Texture,
    pub mean_colour: Vec3,
    /// For the full look, each with its name in the shaders.
    pub tiling: Vec<(&'static str, Texture)>,
    /// Fills the binding of the imagery's table, when there is none.
    no_table: StorageBuffer<u32>,
}

impl Pictures {
    pub fn new(gpu: &Gpu, options: &RenderOptions, texture: Option<&RgbaImage>) -> Result<Self> {
        let colouring = match texture {
            _ if options.imagery.iter().any(Imagery::covers_all) => Colouring::Drape,
            _ if options.is_draped() => Colouring::PartialDrape,
            None if options.look == Look::Full => Colouring::Materials,
            _ => Colouring::Texture,
        };
        let own = match (texture, options.look) {
            (Some(texture), _) => texture,
            (None, Look::Basic) => &picture!("ground.png"),
            (None, Look::Full) => &RgbaImage::new(1, 1),
        };
        let mut tiling = Vec::new();
        if options.look == Look::Full {
            for (name, picture) in
                [("noise", picture!("noise.png")), ("foliage", shapes::foliage())]
            {
                tiling.push((name, Texture::new(gpu, name, &picture)?));
            }
            tiling.extend([("materials", materials(gpu)?), ("billows", billows(gpu)?)]);
        }
        let (mean_colour, no_table) =
            (mean_colour(own), StorageBuffer::new(gpu, "no imagery", &[0])?);
        Ok(Self {
            colouring,
            own: Texture::new(gpu, "ground", own)?,
            mean_colour,
            tiling,
            no_table,
        })
    }

    /// The imagery if there is any, or else the texture.
    pub fn own_bindings(
        &self,
        imagery: Option<&VirtualTexture>,
        filter: Filter,
    ) -> [(&'static str, Binding); 2] {
        let (picture, table) =
            imagery.map_or((&self.own, &self.no_table), |it| (&it.atlas, &it.table));
        [
            ("own_picture", Binding::texture(picture, Sampler::repeating(filter))),
            ("ImageryTable", Binding::words(table)),
        ]
    }
}

/// The picture's squares, from the top down, are the layers.
fn materials(gpu: &Gpu) -> Result<Texture> {
    let sheet = picture!("materials.png");
    let (side, layers) = (sheet.width(), sheet.height() / sheet.width());
    let (size, shape, mip_levels) =
        (UVec2::splat(side), TextureShape::Array(layers), side.ilog2() + 1);
    let texture = Texture::blank(
        gpu,
        &TextureDesc { name: "materials", size, shape, mip_levels, ..Default::default() },
    )?;
    let levels = Vec::from_iter(
        std::iter::successors(Some(sheet), |larger| Some(halve(larger))).take(mip_levels as usize),
    );
    texture.write((0..).zip(&levels).map(|(mip_level, level)| TextureUpdate {
        mip_level,
        origin: UVec3::ZERO,
        size: (size >> mip_level).extend(layers),
        bytes: level,
    }))?;
    Ok(texture)
}

/// The picture's squares are the slices of a cube.
fn billows(gpu: &Gpu) -> Result<Texture> {
    let sheet = picture!("billows.png");
    let greys = Vec::from_iter(sheet.pixels().map(|pixel| pixel[0]));
    let (size, shape) = (UVec3::splat(sheet.width()), TextureShape::Volume(sheet.width()));
    let desc = TextureDesc {
        name: "billows",
        size: size.truncate(),
        shape,
        format: TextureFormat::R8,
        ..Default::default()
    };
    let texture = Texture::blank(gpu, &desc)?;
    texture.write([TextureUpdate { mip_level: 0, origin: UVec3::ZERO, size, bytes: &greys }])?;
    Ok(texture)
}

fn mean_colour(picture: &RgbaImage) -> Vec3 {
    let sum: U64Vec3 = picture
        .pixels()
        .map(|pixel| U64Vec3::from([0, 1, 2].map(|channel| pixel[channel].into())))
        .sum();
    sum.as_vec3() / (255.0 * UVec2::from(picture.dimensions()).as_vec2().element_product())
}
