//! What a texel holds, and how texels are arranged.

use ash::vk;

use super::device::Device;

/// What one texel holds. Using one in a way that the device can't is an error that says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureFormat {
    /// One byte, read as 0 to 1.
    R8,
    /// Four bytes, each read as 0 to 1.
    #[default]
    Rgba8,
    /// Likewise, but the colours are stored with sRGB's curve, and shaders see linear light.
    Rgba8Srgb,
    /// One half.
    R16Float,
    /// Two halves.
    Rg16Float,
    /// Four halves: light of any brightness.
    Rgba16Float,
    /// One float. Not every device can filter it.
    R32Float,
    /// Four floats. Not every device can filter it.
    Rgba32Float,
    /// Depth in 16 bits.
    Depth16,
    /// Depth as a float.
    Depth32,
}

impl TextureFormat {
    pub(super) fn to_vulkan(self) -> vk::Format {
        match self {
            Self::R8 => vk::Format::R8_UNORM,
            Self::Rgba8 => vk::Format::R8G8B8A8_UNORM,
            Self::Rgba8Srgb => vk::Format::R8G8B8A8_SRGB,
            Self::R16Float => vk::Format::R16_SFLOAT,
            Self::Rg16Float => vk::Format::R16G16_SFLOAT,
            Self::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
            Self::R32Float => vk::Format::R32_SFLOAT,
            Self::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
            Self::Depth16 => vk::Format::D16_UNORM,
            Self::Depth32 => vk::Format::D32_SFLOAT,
        }
    }
}

/// The size of a texel, or of the depth in it.
pub(super) fn texel_bytes(format: vk::Format) -> usize {
    match format {
        vk::Format::R8_UNORM => 1,
        vk::Format::R16_SFLOAT | vk::Format::D16_UNORM => 2,
        vk::Format::R16G16B16A16_SFLOAT => 8,
        vk::Format::R32G32B32A32_SFLOAT => 16,
        _ => 4,
    }
}

pub(super) fn aspects(format: vk::Format) -> vk::ImageAspectFlags {
    use vk::{Format, ImageAspectFlags as Aspect};
    match format {
        Format::D16_UNORM | Format::D32_SFLOAT | Format::X8_D24_UNORM_PACK32 => Aspect::DEPTH,
        Format::D32_SFLOAT_S8_UINT | Format::D24_UNORM_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

impl Device {
    /// Every device has one of each pair.
    pub(super) fn depth_format(&self, with_stencil: bool) -> vk::Format {
        let (float, fixed) = match with_stencil {
            false => (vk::Format::D32_SFLOAT, vk::Format::X8_D24_UNORM_PACK32),
            true => (vk::Format::D32_SFLOAT_S8_UINT, vk::Format::D24_UNORM_S8_UINT),
        };
        let features = self.format_properties(float).optimal_tiling_features;
        if features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT) {
            float
        } else {
            fixed
        }
    }
}

/// How a texture's texels are arranged. The third coordinate counts layers, faces or slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextureShape {
    /// One picture: GLSL's `sampler2D`.
    #[default]
    Flat,
    /// So many pictures of one size: `sampler2DArray`.
    Array(u32),
    /// Six squares, facing +x, -x, +y, -y, +z and -z: `samplerCube`.
    Cube,
    /// A block so many texels deep: `sampler3D`.
    Volume(u32),
}

impl TextureShape {
    pub(super) fn layers(self) -> u32 {
        match self {
            Self::Flat | Self::Volume(_) => 1,
            Self::Array(layers) => layers,
            Self::Cube => 6,
        }
    }

    pub(super) fn depth(self) -> u32 {
        if let Self::Volume(depth) = self { depth } else { 1 }
    }

    pub(super) fn view_type(self) -> vk::ImageViewType {
        match self {
            Self::Flat => vk::ImageViewType::TYPE_2D,
            Self::Array(_) => vk::ImageViewType::TYPE_2D_ARRAY,
            Self::Cube => vk::ImageViewType::CUBE,
            Self::Volume(_) => vk::ImageViewType::TYPE_3D,
        }
    }

    /// What follows `sampler` or `image` in GLSL.
    pub(super) fn glsl_suffix(self) -> &'static str {
        match self {
            Self::Flat => "2D",
            Self::Array(_) => "2DArray",
            Self::Cube => "Cube",
            Self::Volume(_) => "3D",
        }
    }
}
