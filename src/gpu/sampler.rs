//! How shaders read textures.

use std::sync::{Arc, Mutex};

use ash::vk;

use super::Result;
use super::device::Device;
use super::image::Image;
use super::owned::{Owned, lock};

/// How a texture is read between its texels and from afar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearest texel of the largest level.
    Nearest,
    /// Four texels of the largest level.
    Linear,
    /// Four texels of the nearest mip level.
    Bilinear,
    /// Four texels each of the two nearest mip levels.
    Trilinear,
    /// Trilinear, and sharp at a slant where the device can do it.
    Anisotropic,
}

/// How a shader reads a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// What lies between the texels.
    pub filter: Filter,
    /// Whether the texture tiles; otherwise its edge stretches on.
    pub repeat: bool,
}

impl Sampler {
    /// A sampler that tiles.
    pub const fn repeating(filter: Filter) -> Self {
        Self { filter, repeat: true }
    }

    /// A sampler that stops at the edge.
    pub const fn clamped(filter: Filter) -> Self {
        Self { filter, repeat: false }
    }

    fn create(
        self,
        device: &Arc<Device>,
        compares: bool,
        has_mips: bool,
    ) -> Result<Owned<vk::Sampler>> {
        use vk::{SamplerAddressMode as Address, SamplerMipmapMode as Mip};
        // A limit that does nothing can still slow the sampling on Arm's GPUs.
        let largest_level = if has_mips { 0.0 } else { vk::LOD_CLAMP_NONE };
        let (filter, mip, max_lod) = match self.filter {
            Filter::Nearest => (vk::Filter::NEAREST, Mip::NEAREST, largest_level),
            Filter::Linear => (vk::Filter::LINEAR, Mip::NEAREST, largest_level),
            Filter::Bilinear => (vk::Filter::LINEAR, Mip::NEAREST, vk::LOD_CLAMP_NONE),
            Filter::Trilinear | Filter::Anisotropic => {
                (vk::Filter::LINEAR, Mip::LINEAR, vk::LOD_CLAMP_NONE)
            }
        };
        let address = if self.repeat { Address::REPEAT } else { Address::CLAMP_TO_EDGE };
        let adapter = &device.adapter;
        let mut info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(mip)
            .max_lod(max_lod)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .compare_enable(compares)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        if self.filter == Filter::Anisotropic && adapter.features.sampler_anisotropy == vk::TRUE {
            info = info
                .anisotropy_enable(true)
                .max_anisotropy(adapter.limits.max_sampler_anisotropy.min(8.0));
        }
        // SAFETY: anisotropy is used only where it was enabled, and within its limit.
        Ok(Owned::new(device, "sampler", unsafe { device.raw.create_sampler(&info, None) }?))
    }
}

/// One sampler of each kind, for all sets to share: a device may allow only 4,000 in all.
#[derive(Default)]
pub(super) struct Samplers(Mutex<Vec<(SamplerKey, SharedSampler)>>);

/// With whether it compares, and whether its textures have mip levels.
type SamplerKey = (Sampler, bool, bool);
type SharedSampler = Arc<Owned<vk::Sampler>>;

impl Samplers {
    pub fn get(&self, image: &Image, mut kind: Sampler, compares: bool) -> Result<SharedSampler> {
        let device = &image.handle.device;
        // Filtering depth and 32-bit floats is optional.
        let features = device.format_properties(image.desc.format).optimal_tiling_features;
        if !features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR) {
            kind.filter = Filter::Nearest;
        }
        let has_mips = image.desc.mip_levels > 1;
        let mut made = lock(&self.0);
        if let Some((_, sampler)) =
            made.iter().find(|(known, _)| *known == (kind, compares, has_mips))
        {
            return Ok(sampler.clone());
        }
        let sampler = Arc::new(kind.create(device, compares, has_mips)?);
        made.push(((kind, compares, has_mips), sampler.clone()));
        Ok(sampler)
    }
}
