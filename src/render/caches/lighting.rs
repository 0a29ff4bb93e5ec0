//! The sky's light, and the one set of textures that every lit pass of the full look reads.

use glam::{UVec2, Vec3};

use super::Geometry;
use super::pictures::Pictures;
use crate::gpu::{
    Binding, Bindings, DeviceKind, Filter, Gpu, Result, Sampler, Texture, TextureDesc,
    TextureFormat, TextureUpdate,
};
use crate::render::atmosphere::{Atmosphere, TABLE_SIZE};
use crate::render::{Quality, RenderOptions};

/// A pass's own picture, for [`Lighting::bindings_with`].
pub fn filtered<'a>(name: &'a str, texture: &Texture) -> (&'a str, Binding) {
    (name, Binding::texture(texture, Sampler::clamped(Filter::Linear)))
}

pub struct Lighting {
    pub bindings: Bindings,
    /// For the passes that draw into the shadow map, which can't have it in their set.
    pub caster_bindings: Bindings,
    pub atmosphere: Atmosphere,
    pub filter: Filter,
    pub sky_table: Texture,
    shared: Vec<(&'static str, Binding)>,
    /// What the table was made for.
    made_for: Option<(f32, bool)>,
    is_airless: bool,
}

impl Lighting {
    pub fn new(
        gpu: &Gpu,
        options: &RenderOptions,
        (pictures, Geometry { chunks, ground, imagery, .. }): (&Pictures, &Geometry),
        clipmap: &Texture,
        shadow_map: &Texture,
    ) -> Result<Self> {
        let format = TextureFormat::Rgba16Float;
        let table =
            TextureDesc { name: "sky table", size: TABLE_SIZE, format, ..Default::default() };
        let sky_table = Texture::blank(gpu, &table)?;
        let (filter, atlas_filter) = match (options.quality, gpu.info().kind) {
            (Quality::Fast, _) => (Filter::Bilinear, Filter::Bilinear),
            // Its anisotropic filter is many times slower than the rest of a frame.
            (Quality::High, DeviceKind::Software) => (Filter::Trilinear, Filter::Trilinear),
            (Quality::High, _) => (Filter::Anisotropic, Filter::Trilinear),
        };

        let mut shared = vec![
            ("sky_table", Binding::texture(&sky_table, Sampler::clamped(Filter::Linear))),
            ("clipmap", Binding::texture(clipmap, Sampler::repeating(Filter::Linear))),
            ("shadow_map", Binding::shadow(shadow_map, Sampler::clamped(Filter::Linear))),
            ("atlas", Binding::texture(&chunks.atlas, Sampler::repeating(atlas_filter))),
            (
                "height_atlas",
                Binding::texture(&chunks.heights, Sampler::repeating(Filter::Nearest)),
            ),
        ];
        shared.extend(pictures.own_bindings(imagery.as_ref(), filter));
        for (name, texture) in &pictures.tiling {
            shared.push((name, Binding::texture(texture, Sampler::repeating(filter))));
        }
        let foliage: Vec<_> =
            shared.iter().filter(|(name, _)| *name == "foliage").cloned().collect();
        Ok(Self {
            bindings: Bindings::named(gpu, spirv!("sky.vert"), &shared)?,
            caster_bindings: Bindings::named(gpu, spirv!("caster.frag"), &foliage)?,
            atmosphere: Atmosphere::default(),
            filter,
            sky_table,
            shared,
            made_for: None,
            is_airless: options.cover.is_airless(&ground.terrain),
        })
    }

    /// The same bindings, and a texture that only this shader's pass reads.
    pub fn bindings_with(
        &self,
        gpu: &Gpu,
        shader: &[u8],
        own: (&str, Binding),
    ) -> Result<Bindings> {
        Bindings::named(gpu, shader, &[&self.shared[..], &[own]].concat())
    }

    /// `sun_height` is the sine of its elevation.
    pub fn set_sun(&mut self, sun_height: f32, moonlight: bool) -> Result<()> {
        if self.made_for != Some((sun_height, moonlight)) {
            self.atmosphere = if self.is_airless {
                Atmosphere::airless(sun_height)
            } else {
                Atmosphere::new(sun_height, moonlight)
            };
            let table = TextureUpdate::rectangle(UVec2::ZERO, TABLE_SIZE, &self.atmosphere.table);
            self.sky_table.write([table])?;
            self.made_for = Some((sun_height, moonlight));
        }
        Ok(())
    }

    /// The sun's colour, with its brightest channel at most 1.
    pub fn sun_colour(&self) -> Vec3 {
        let is_moon = self.made_for.is_some_and(|(_, moonlight)| moonlight);
        let light = self.atmosphere.sun_light * f32::from(!is_moon);
        (light / light.max_element().max(1.0)).sqrt()
    }

    /// The light on an upright wall, as a stored colour's factor.
    pub fn wall_light(&self) -> Vec3 {
        (self.atmosphere.sky_light * 0.6 + self.atmosphere.sun_light * 0.12).sqrt()
    }
}
