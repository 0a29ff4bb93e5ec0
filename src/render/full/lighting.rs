//! The one set of uniforms and textures that every pass of the full look reads.

use glam::{UVec2, Vec3};
use image::{RgbaImage, imageops};

use super::atmosphere::{Atmosphere, TABLE_SIZE};
use super::uniforms::FrameUniforms;
use crate::gpu::{Binding, Bindings, Filter, Gpu, Patch, Result, Sampler, Texture, UniformBuffer};
use crate::render::{Quality, RenderOptions, shapes};

pub struct Lighting {
    pub bindings: Bindings,
    pub uniforms: UniformBuffer<FrameUniforms>,
    pub atmosphere: Atmosphere,
    pub filter: Filter,
    pub sky_table: Texture,
    shared: Vec<Binding>,
    /// What the table was made for.
    sun_height: Option<f32>,
}

impl Lighting {
    pub fn new(
        gpu: &Gpu,
        options: &RenderOptions,
        atlas: &Texture,
        shade: &Texture,
        shadow_map: &Texture,
    ) -> Result<Self> {
        let uniforms = UniformBuffer::new(gpu, &bytemuck::Zeroable::zeroed())?;
        let sky_table = Texture::blank_light(gpu, "sky table", TABLE_SIZE)?;
        // A software rasteriser's anisotropic filter is many times slower than the rest of a frame.
        let filter = match options.quality {
            Quality::Fast => Filter::Bilinear,
            Quality::High if gpu.info().kind == crate::gpu::DeviceKind::Software => {
                Filter::Trilinear
            }
            Quality::High => Filter::Anisotropic,
        };
        let tiling = |name, picture: &RgbaImage| {
            Texture::new(gpu, name, picture)
                .map(|texture| Binding::texture(&texture, Sampler::repeating(filter)))
        };
        let blank = RgbaImage::new(1, 1);
        let own_picture = Texture::new(
            gpu,
            "ground",
            options.drape.as_ref().or(options.texture.as_ref()).unwrap_or(&blank),
        )?;
        let atlas_filter =
            if options.quality == Quality::Fast { Filter::Bilinear } else { Filter::Trilinear };

        let mut shared = vec![
            Binding::uniforms(&uniforms),
            Binding::texture(&sky_table, Sampler::clamped(Filter::Linear)),
            Binding::texture(shade, Sampler::repeating(Filter::Linear)),
            Binding::texture(shadow_map, Sampler::clamped(Filter::Nearest)),
            Binding::texture(atlas, Sampler::repeating(atlas_filter)),
            Binding::texture(&own_picture, Sampler { filter, repeat: options.drape.is_none() }),
            tiling("noise", &picture!("noise.png"))?,
            tiling("foliage", &shapes::foliage())?,
        ];
        // Its squares are in the order of their bindings, from the top down.
        let materials = picture!("materials.png");
        let side = materials.width();
        for layer in 0..materials.height() / side {
            shared.push(tiling(
                "material",
                &imageops::crop_imm(&materials, 0, layer * side, side, side).to_image(),
            )?);
        }
        Ok(Self {
            bindings: Bindings::new(gpu, &shared)?,
            shared,
            filter,
            uniforms,
            atmosphere: Atmosphere::default(),
            sky_table,
            sun_height: None,
        })
    }

    /// The same bindings, and after them a texture that only one pass reads.
    pub fn bindings_with(&self, gpu: &Gpu, own: &Texture) -> Result<Bindings> {
        let own = Binding::texture(own, Sampler::clamped(Filter::Linear));
        Bindings::new(gpu, &[&self.shared[..], &[own]].concat())
    }

    pub fn set_sun(&mut self, gpu: &Gpu, to_sun: Vec3) -> Result<()> {
        if self.sun_height != Some(to_sun.y) {
            self.atmosphere = Atmosphere::new(to_sun.y);
            let bytes = bytemuck::cast_slice(&self.atmosphere.table);
            self.sky_table.write(
                gpu,
                [Patch { mip_level: 0, origin: UVec2::ZERO, size: TABLE_SIZE, bytes }],
            )?;
            self.sun_height = Some(to_sun.y);
        }
        Ok(())
    }
}
