//! Textures that passes draw to, for later ones to sample.

use std::fmt;

use ash::vk::{self, ImageUsageFlags as Flags};
use glam::UVec2;

use super::attachment::{Attachment, TargetFormat};
use super::barrier::Use;
use super::error::require;
use super::image::ImageDesc;
use super::{Gpu, Result, Texture, TextureFormat};

/// What a run of passes finds in its images. Depth and stencil start at 0 unless they are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// This colour.
    Cleared([f32; 4]),
    /// Anything, for passes that will draw over every pixel.
    Covered,
    /// What its textures held.
    Kept,
}

/// A target's depth image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetDepth {
    /// It has none.
    #[default]
    None,
    /// One to test against, which is gone afterwards.
    Transient,
    /// Likewise, with a stencil.
    WithStencil,
    /// A texture of this depth format, for later passes to sample.
    Texture(TextureFormat),
    /// The canvas's own, whose passes then test against what was drawn. The target must have the
    /// canvas's size and samples.
    Canvas,
}

/// How to make a target.
#[derive(Clone, Copy, Debug)]
pub struct TargetDesc<'a> {
    /// For error messages and debugging tools.
    pub name: &'a str,
    /// Width and height in pixels.
    pub size: UVec2,
    /// A texture for each of the fragment shader's outputs.
    pub colours: &'a [TextureFormat],
    /// Its depth image.
    pub depth: TargetDepth,
    /// Samples to a pixel.
    pub samples: u32,
    /// Whether its colour textures hold each sample, for a `sampler2DMS`, and not their mean. A depth
    /// texture always holds the first sample.
    pub keep_samples: bool,
    /// What each run of passes finds in it.
    pub start: Start,
}

impl Default for TargetDesc<'_> {
    fn default() -> Self {
        Self {
            name: "target",
            size: UVec2::ONE,
            colours: &[],
            depth: TargetDepth::None,
            samples: 1,
            keep_samples: false,
            start: Start::Cleared([0.0; 4]),
        }
    }
}

/// Textures to draw to, with [`Frame::pass_into`](super::Frame::pass_into).
pub struct Target {
    pub(super) gpu: Gpu,
    /// The colours, and then any depth of its own.
    pub(super) attachments: Vec<Attachment>,
    pub(super) format: TargetFormat,
    pub(super) start: Start,
    pub(super) borrows_depth: bool,
    textures: Vec<Texture>,
}

impl Target {
    /// Makes its images. Until they are drawn to, they may hold anything.
    pub fn new(gpu: &Gpu, desc: &TargetDesc) -> Result<Self> {
        let (device, &TargetDesc { name, size, samples, start, .. }) = (&gpu.device, desc);
        let most = device.adapter.limits.max_color_attachments as usize;
        require!(desc.colours.len() <= most, Unsupported, "the {name} has over {most} colours");

        let image = |format: vk::Format| ImageDesc::flat(size, format, Flags::empty(), samples);

        let (mut attachments, mut textures) = (Vec::new(), Vec::new());
        let depth_texture =
            if let TargetDepth::Texture(format) = desc.depth { Some(format) } else { None };
        let colours = desc.colours.iter().map(|&format| (format, false));
        for (format, is_depth) in colours.chain(depth_texture.map(|format| (format, true))) {
            let drawn = image(format.to_vulkan());
            let resolves = samples > 1 && (is_depth || !desc.keep_samples);
            require!(
                !(resolves && start == Start::Kept),
                Misuse,
                "the {name} can't keep samples that are resolved; see `keep_samples`"
            );
            require!(
                drawn.is_depth() == is_depth,
                Misuse,
                "the {name} has {format:?} in the wrong place"
            );
            let usage = Attachment::usage(&drawn) | Flags::SAMPLED | Flags::TRANSFER_SRC;
            let result = ImageDesc { usage, samples: if resolves { 1 } else { samples }, ..drawn };
            let texture = Texture::create(gpu, name, result)?;
            let result = texture.image.clone();
            let drawn =
                if resolves { Attachment::transient(device, name, drawn)? } else { result.clone() };
            attachments.push(Attachment { drawn, result: Some(result), rest: Use::Sampled });
            textures.push(texture);
        }
        require!(!textures.is_empty(), Misuse, "the {name} needs a colour or a depth texture");
        if matches!(desc.depth, TargetDepth::Transient | TargetDepth::WithStencil) {
            let format = device.depth_format(desc.depth == TargetDepth::WithStencil);
            let drawn = Attachment::transient(device, name, image(format))?;
            attachments.push(Attachment { drawn, result: None, rest: Use::DepthTarget });
        }
        let (mut format, borrows_depth) =
            (TargetFormat::of(&attachments), desc.depth == TargetDepth::Canvas);
        if borrows_depth {
            format.depth = Some(device.depth_format(false));
        }
        Ok(Self { gpu: gpu.clone(), attachments, format, start, borrows_depth, textures })
    }

    /// Its colours in order, and then its depth if that is a texture.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// The first of its textures.
    pub fn texture(&self) -> &Texture {
        &self.textures[0]
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.texture().size()
    }

    /// Samples to a pixel.
    pub fn samples(&self) -> u32 {
        self.format.samples
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Target").field("textures", &self.textures).finish_non_exhaustive()
    }
}
