//! The one set of uniforms and textures that every pass of the full look reads.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};
use image::{RgbaImage, imageops};

use super::atmosphere::{Atmosphere, TABLE_SIZE};
use crate::gpu::{Binding, Bindings, Filter, Gpu, Patch, Result, Sampler, Texture, UniformBuffer};
use crate::render::{Quality, RenderOptions};

/// Grass, rock, scree, sand and snow, from the top of `assets/materials.png` down.
const MATERIALS: u32 = 5;

crate::block! {
    /// `shaders/include/frame.glsl` says what each member is.
    pub struct FrameUniforms {
        pub to_clip: Mat4,
        pub clip_to_direction: Mat4,
        pub from_cells: Mat4,
        pub ground_to_world: Mat4,
        pub to_shadow_map: Mat4,
        pub to_sun: Vec3,
        pub seconds: f32,
        pub sun_in_ground: Vec3,
        pub shadow_texel: f32,
        pub sun_light: Vec3,
        pub least_sun: f32,
        pub sky_light: Vec3,
        pub hollow_strength: f32,
        pub air: Vec3,
        pub dust: f32,
        pub life_eye: Vec3,
        pub life_scale: f32,
        pub wall_light: Vec3,
        pub snow_line: f32,
        pub up_light: Vec3,
        pub water_level: f32,
        pub shade_place: Vec4,
        pub shade_layout: Vec4,
        pub drape: Vec4,
        pub world_end: f32,
        pub fine_end: f32,
        pub fine_eye: Vec2,
    }
}

pub struct Lighting {
    pub bindings: Bindings,
    pub uniforms: UniformBuffer<FrameUniforms>,
    pub atmosphere: Atmosphere,
    sky_table: Texture,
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

        let mut bindings = vec![
            Binding::uniforms(&uniforms),
            Binding::texture(&sky_table, Sampler::clamped(Filter::Linear)),
            Binding::texture(shade, Sampler::repeating(Filter::Linear)),
            Binding::texture(shadow_map, Sampler::clamped(Filter::Nearest)),
            Binding::texture(atlas, Sampler::repeating(atlas_filter)),
            Binding::texture(&own_picture, Sampler { filter, repeat: options.drape.is_none() }),
            tiling("noise", &picture!("noise.png"))?,
        ];
        let materials = picture!("materials.png");
        let side = materials.width();
        for layer in 0..MATERIALS {
            bindings.push(tiling(
                "material",
                &imageops::crop_imm(&materials, 0, layer * side, side, side).to_image(),
            )?);
        }
        Ok(Self {
            bindings: Bindings::new(gpu, &bindings)?,
            uniforms,
            atmosphere: Atmosphere::default(),
            sky_table,
            sun_height: None,
        })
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
