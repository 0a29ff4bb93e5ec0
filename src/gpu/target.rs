//! A texture that one pass draws to, for later ones to sample.

use ash::vk::{self, ImageUsageFlags as Flags};
use glam::UVec2;

use super::frame::{Attachment, Start, TargetFormat};
use super::image::{Image, ImageDesc};
use super::{Gpu, Result, Texture};

pub(crate) struct Target {
    pub texture: Texture,
    /// The texture, and then its depth image if it has one.
    pub(super) attachments: Vec<Attachment>,
    pub(super) start: Start,
}

impl Target {
    /// Depth alone, cleared by each pass.
    pub fn depth(gpu: &Gpu, name: &str, size: UVec2) -> Result<Self> {
        let (format, usage) = (vk::Format::D16_UNORM, Flags::DEPTH_STENCIL_ATTACHMENT);
        Texture::create(gpu, name, size, format, usage, 1).map(Self::of)
    }

    /// Colours with no depth, which stay from one pass to the next.
    pub fn lasting(gpu: &Gpu, name: &str, size: UVec2) -> Result<Self> {
        let (format, usage) = (vk::Format::R8G8B8A8_UNORM, Flags::COLOR_ATTACHMENT);
        let texture = Texture::create(gpu, name, size, format, usage, 1)?;
        Ok(Self { start: Start::Kept, ..Self::of(texture) })
    }

    /// Linear light of any brightness, with depth, cleared by each pass.
    pub fn light(gpu: &Gpu, name: &str, size: UVec2) -> Result<Self> {
        let (format, usage) = (vk::Format::R16G16B16A16_SFLOAT, Flags::COLOR_ATTACHMENT);
        let mut target = Self::of(Texture::create(gpu, name, size, format, usage, 1)?);
        let (format, usage) = (gpu.device.depth_format(), Flags::DEPTH_STENCIL_ATTACHMENT);
        let depth = ImageDesc { format, usage, ..target.texture.0.desc };
        let drawn = Image::new(&gpu.device, name, depth)?;
        target.attachments.push(Attachment { drawn, result: None });
        Ok(target)
    }

    fn of(texture: Texture) -> Self {
        let attachment = Attachment { drawn: texture.0.clone(), result: Some(texture.0.clone()) };
        Self { texture, attachments: vec![attachment], start: Start::Cleared([0.0; 4]) }
    }

    pub(super) fn format(&self) -> TargetFormat {
        let format_of = |aspect| {
            let mut images = self.attachments.iter().map(|attachment| attachment.drawn.desc);
            images.find(|image| image.aspect() == aspect).map(|image| image.format)
        };
        TargetFormat {
            colour: format_of(vk::ImageAspectFlags::COLOR),
            depth: format_of(vk::ImageAspectFlags::DEPTH),
            samples: 1,
        }
    }
}
