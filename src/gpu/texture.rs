//! Images that shaders sample. Between passes a texture always rests in `Use::Sampled`.

use std::fmt;
use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Flags};
use bytemuck::Pod;
use glam::{UVec2, UVec3};
use image::RgbaImage;

use super::barrier::Use;
use super::error::require;
use super::image::{Image, ImageDesc};
use super::texture_format::texel_bytes;
use super::{Gpu, Result, TextureFormat, TextureShape};
use crate::mipmap::halve;

/// How to make a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureDesc<'a> {
    /// For error messages and debugging tools.
    pub name: &'a str,
    /// Width and height in texels.
    pub size: UVec2,
    /// Flat, an array, a cube or a volume.
    pub shape: TextureShape,
    /// What a texel holds.
    pub format: TextureFormat,
    /// Each is half the size of the one before.
    pub mip_levels: u32,
    /// Whether compute shaders may write to it.
    pub storage: bool,
}

impl Default for TextureDesc<'_> {
    fn default() -> Self {
        let (shape, format) = Default::default();
        Self { name: "texture", size: UVec2::ONE, shape, format, mip_levels: 1, storage: false }
    }
}

/// New texels for a box in a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureUpdate<'a> {
    /// Which mip level the box is in.
    pub mip_level: u32,
    /// Its first column, row, and layer, face or slice.
    pub origin: UVec3,
    /// How many of each it has.
    pub size: UVec3,
    /// Row after row, with no gaps.
    pub bytes: &'a [u8],
}

impl<'a> TextureUpdate<'a> {
    /// A rectangle in the first layer's largest level.
    pub fn rectangle(origin: UVec2, size: UVec2, texels: &'a [impl Pod]) -> Self {
        let bytes = bytemuck::cast_slice(texels);
        Self { mip_level: 0, origin: origin.extend(0), size: size.extend(1), bytes }
    }

    /// A picture, in the first layer.
    pub fn picture(picture: &'a RgbaImage, mip_level: u32, origin: UVec2) -> Self {
        Self { mip_level, ..Self::rectangle(origin, picture.dimensions().into(), picture.as_raw()) }
    }
}

/// Texels on the GPU. Clones share them.
#[derive(Clone)]
pub struct Texture {
    pub(super) image: Arc<Image>,
    gpu: Gpu,
}

impl Texture {
    /// Uploads a picture, with a full chain of mip levels. Shaders see its stored values, from 0 to
    /// 1, with no gamma applied. `name` is for debugging tools.
    pub fn new(gpu: &Gpu, name: &str, picture: &RgbaImage) -> Result<Self> {
        let size = UVec2::from(picture.dimensions());
        let mip_levels = size.max_element().max(1).ilog2() + 1;
        let texture =
            Self::blank(gpu, &TextureDesc { name, size, mip_levels, ..Default::default() })?;
        let smaller: Vec<_> = std::iter::successors(Some(halve(picture)), |last| Some(halve(last)))
            .take(mip_levels as usize - 1)
            .collect();
        let chain = (0..).zip(std::iter::once(picture).chain(&smaller));
        texture.write(
            chain.map(|(level, texels)| TextureUpdate::picture(texels, level, UVec2::ZERO)),
        )?;
        Ok(texture)
    }

    /// A texture of any kind, whose texels may be anything until they are written.
    pub fn blank(gpu: &Gpu, desc: &TextureDesc) -> Result<Self> {
        let TextureDesc { name, size, shape, format, mip_levels, storage } = *desc;
        let usage = Flags::SAMPLED | Flags::TRANSFER_DST | Flags::TRANSFER_SRC;
        let usage = if storage { usage | Flags::STORAGE } else { usage };
        let format = format.to_vulkan();
        Self::create(gpu, name, ImageDesc { size, shape, format, usage, mip_levels, samples: 1 })
    }

    pub(super) fn create(gpu: &Gpu, name: &str, desc: ImageDesc) -> Result<Self> {
        let image = Image::new(&gpu.device, name, desc)?;
        gpu.upload(|commands| {
            commands.image_barrier(&image, Use::Nothing, Use::Sampled);
            Ok(())
        })?;
        Ok(Self { image, gpu: gpu.clone() })
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.image.desc.size
    }

    /// Changes boxes that don't overlap, for the next frame to be submitted and those after it.
    /// It is an error if that frame has already used this texture.
    pub fn write<'a>(&self, updates: impl IntoIterator<Item = TextureUpdate<'a>>) -> Result<()> {
        let (mut updates, image) = (updates.into_iter().peekable(), &self.image);
        if updates.peek().is_none() {
            return Ok(());
        }
        let (name, desc) = (&image.name, &image.desc);
        require!(
            desc.usage.contains(Flags::TRANSFER_DST) && !desc.is_depth(),
            Misuse,
            "the {name} can be changed only by drawing to it"
        );
        image.readers.require_none(name)?;
        self.gpu.upload(|commands| {
            commands.image_barrier(image, Use::Sampled, Use::CopyTarget);
            let copied =
                updates.try_for_each(|TextureUpdate { mip_level, origin, size, bytes }| {
                    let levels = desc.mip_levels;
                    require!(mip_level < levels, OutOfBounds, "mip level {mip_level} of {levels}");
                    let room = desc.extent_at(mip_level);
                    let fits =
                        size.min_element() > 0 && origin.saturating_add(size).cmple(room).all();
                    require!(fits, OutOfBounds, "{size} texels at {origin} of {room}");
                    let length = size.as_usizevec3().element_product() * texel_bytes(desc.format);
                    let given = bytes.len();
                    require!(
                        length <= given,
                        OutOfBounds,
                        "{size} texels take {length} bytes, not {given}"
                    );
                    let (staging, offset) = commands.stage(&bytes[..length])?;
                    let region = desc.copy_region(mip_level, origin, size).buffer_offset(offset);
                    let (device, layout) = (&commands.device.raw, Use::CopyTarget.layout());
                    // SAFETY: the region was checked, and the barrier keeps the image alive.
                    unsafe {
                        device.cmd_copy_buffer_to_image(
                            commands.raw,
                            staging,
                            image.handle.raw,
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

    /// Waits for all submitted frames, and returns the bytes of the largest mip level.
    pub fn read(&self) -> Result<Vec<u8>> {
        let (name, samples) = (&self.image.name, self.image.desc.samples);
        require!(samples == 1, Misuse, "the {name} has several samples a texel, and can't be read");
        self.image.read(&self.gpu, Use::Sampled)
    }

    /// The image and its view, which last as long as this does. Between passes, the image must be
    /// in `SHADER_READ_ONLY_OPTIMAL`.
    pub fn raw(&self) -> (vk::Image, vk::ImageView) {
        (self.image.handle.raw, self.image.view.raw)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Texture").field("size", &self.size()).finish_non_exhaustive()
    }
}
