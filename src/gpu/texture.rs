//! Images that shaders sample. Between commands a texture always rests in `Use::Sampled`.

use std::fmt;
use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Flags};
use glam::UVec2;
use image::RgbaImage;

use super::barrier::Use;
use super::error::require;
use super::image::{Image, ImageDesc, extent, mip_level};
use super::{Gpu, Result};
use crate::mipmap::halve;

/// A picture on the GPU. Shaders see its stored values, from 0 to 1, with no gamma applied.
#[derive(Clone)]
pub struct Texture(pub(super) Arc<Image>);

/// New texels for part of a texture.
pub(crate) struct Patch<'a> {
    pub mip_level: u32,
    pub origin: UVec2,
    pub size: UVec2,
    pub bytes: &'a [u8],
}

impl<'a> Patch<'a> {
    pub fn of(picture: &'a RgbaImage, mip_level: u32, origin: UVec2) -> Self {
        Self { mip_level, origin, size: picture.dimensions().into(), bytes: picture.as_raw() }
    }
}

impl Texture {
    /// Uploads a picture, with a full chain of mip levels. `name` is for debugging tools.
    pub fn new(gpu: &Gpu, name: &str, picture: &RgbaImage) -> Result<Self> {
        let size = UVec2::from(picture.dimensions());
        let levels = size.max_element().max(1).ilog2() + 1;
        let texture = Self::blank(gpu, name, size, levels)?;
        let smaller: Vec<_> = std::iter::successors(Some(halve(picture)), |last| Some(halve(last)))
            .take(levels as usize - 1)
            .collect();
        let chain = (0..).zip(std::iter::once(picture).chain(&smaller));
        texture.write(
            gpu,
            chain.map(|(mip_level, texels)| Patch::of(texels, mip_level, UVec2::ZERO)),
        )?;
        Ok(texture)
    }

    /// A texture to be filled in with [`Self::write`].
    pub(crate) fn blank(gpu: &Gpu, name: &str, size: UVec2, mip_levels: u32) -> Result<Self> {
        Self::create(gpu, name, size, vk::Format::R8G8B8A8_UNORM, Flags::TRANSFER_DST, mip_levels)
    }

    /// Likewise, for linear light of any brightness: four halves a texel.
    pub(crate) fn blank_light(gpu: &Gpu, name: &str, size: UVec2) -> Result<Self> {
        Self::create(gpu, name, size, vk::Format::R16G16B16A16_SFLOAT, Flags::TRANSFER_DST, 1)
    }

    pub(super) fn create(
        gpu: &Gpu,
        name: &str,
        size: UVec2,
        format: vk::Format,
        filled_as: Flags,
        mip_levels: u32,
    ) -> Result<Self> {
        let desc =
            ImageDesc { size, format, usage: filled_as | Flags::SAMPLED, mip_levels, samples: 1 };
        let image = Image::new(&gpu.device, name, desc)?;
        gpu.upload(|commands| {
            commands.image_barrier(&image, Use::Discarded, Use::Sampled);
            Ok(())
        })?;
        Ok(Self(image))
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.0.desc.size
    }

    /// Changes parts that don't overlap, for the next frame to be submitted.
    pub(crate) fn write<'a>(
        &self,
        gpu: &Gpu,
        patches: impl IntoIterator<Item = Patch<'a>>,
    ) -> Result<()> {
        let mut patches = patches.into_iter().peekable();
        if patches.peek().is_none() {
            return Ok(());
        }
        let image = &self.0;
        let texel_bytes = if image.desc.format == vk::Format::R16G16B16A16_SFLOAT { 8 } else { 4 };
        gpu.upload(|commands| {
            commands.image_barrier(image, Use::Sampled, Use::CopyTarget);
            let copied = patches.try_for_each(|Patch { mip_level: level, origin, size, bytes }| {
                let length = size.as_usizevec2().element_product() * texel_bytes;
                let room = (self.size() >> level).max(UVec2::ONE);
                let fits = level < image.desc.mip_levels
                    && (origin + size).cmple(room).all()
                    && length <= bytes.len();
                require!(fits, OutOfBounds, "{size} texels at {origin} of {room}");
                let (staging, offset) = commands.stage(&bytes[..length])?;
                let region = vk::BufferImageCopy::default()
                    .buffer_offset(offset)
                    .image_subresource(mip_level(vk::ImageAspectFlags::COLOR, level))
                    .image_offset(vk::Offset3D { x: origin.x as i32, y: origin.y as i32, z: 0 })
                    .image_extent(extent(size).into());
                let (target, layout) = (image.handle.raw, Use::CopyTarget.layout());
                // SAFETY: the region was checked, and the barrier keeps the image alive.
                unsafe {
                    gpu.device.raw.cmd_copy_buffer_to_image(
                        commands.raw,
                        staging,
                        target,
                        layout,
                        &[region],
                    )
                };
                Ok(())
            });
            commands.image_barrier(image, Use::CopyTarget, Use::Sampled);
            copied
        })
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Texture").field("size", &self.size()).finish_non_exhaustive()
    }
}
