//! A descriptor set: the uniforms and textures that shaders read.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::barrier::Use;
use super::device::Device;
use super::error::require;
use super::image::Image;
use super::memory::RawBuffer;
use super::owned::{Owned, lock};
use super::queue::same_device;
use super::{Block, Gpu, Member, Result, Texture, UniformBuffer};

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

    fn create(self, device: &Arc<Device>) -> Result<Owned<vk::Sampler>> {
        use vk::{SamplerAddressMode as Address, SamplerMipmapMode as Mip};
        let (filter, mip, max_lod) = match self.filter {
            Filter::Nearest => (vk::Filter::NEAREST, Mip::NEAREST, 0.0),
            Filter::Linear => (vk::Filter::LINEAR, Mip::NEAREST, 0.0),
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
            .address_mode_v(address);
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
pub(super) struct Samplers(Mutex<Vec<(Sampler, Arc<Owned<vk::Sampler>>)>>);

impl Samplers {
    fn get(&self, image: &Image, mut kind: Sampler) -> Result<Arc<Owned<vk::Sampler>>> {
        let device = &image.handle.device;
        // Filtering depth is optional.
        let features = device.format_properties(image.desc.format).optimal_tiling_features;
        if !features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR) {
            kind.filter = Filter::Nearest;
        }
        let mut made = lock(&self.0);
        if let Some((_, sampler)) = made.iter().find(|(known, _)| *known == kind) {
            return Ok(sampler.clone());
        }
        let sampler = Arc::new(kind.create(device)?);
        made.push((kind, sampler.clone()));
        Ok(sampler)
    }
}

/// One thing for a shader to read.
#[derive(Clone)]
pub struct Binding(Resource);

#[derive(Clone)]
enum Resource {
    Uniforms(Arc<RawBuffer>, &'static [Member]),
    Texture(Arc<Image>, Sampler),
}

impl Binding {
    /// For a GLSL `uniform` block.
    pub fn uniforms<T: Block>(buffer: &UniformBuffer<T>) -> Self {
        Self(Resource::Uniforms(buffer.raw.clone(), T::MEMBERS))
    }

    /// For a GLSL `sampler2D`.
    pub fn texture(texture: &Texture, sampler: Sampler) -> Self {
        Self(Resource::Texture(texture.0.clone(), sampler))
    }

    fn slot(&self) -> Slot {
        match self.0 {
            Resource::Uniforms(_, members) => Slot::Uniforms(members),
            Resource::Texture(..) => Slot::Texture,
        }
    }
}

impl fmt::Debug for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Binding").field("slot", &self.slot()).finish_non_exhaustive()
    }
}

/// What a binding is, without saying which one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Uniforms(&'static [Member]),
    Texture,
}

impl Slot {
    fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::Uniforms(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Texture => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }
}

/// Descriptor set 0. The first [`Binding`] is `binding = 0`, and so on.
#[derive(Clone)]
pub struct Bindings(pub(super) Arc<DescriptorSet>);

pub(super) struct DescriptorSet {
    pub raw: vk::DescriptorSet,
    pub slots: Vec<Slot>,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    _contents: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Bindings {
    /// Makes a set that never changes, which is why it is safe to use in any number of frames.
    pub fn new(gpu: &Gpu, bindings: &[Binding]) -> Result<Self> {
        let device = &gpu.device;
        let slots: Vec<_> = bindings.iter().map(Binding::slot).collect();
        // Every device allows 12 uniform buffers and 16 textures to a stage.
        let textures = slots.iter().filter(|&&slot| slot == Slot::Texture).count();
        let allowed = !slots.is_empty() && textures <= 16 && slots.len() - textures <= 12;
        require!(
            allowed,
            Unsupported,
            "a set holds something, and at most 16 textures and 12 blocks"
        );

        let (entries, sizes): (Vec<_>, Vec<_>) = (0..)
            .zip(&slots)
            .map(|(number, slot)| {
                let entry = vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(slot.descriptor_type())
                    .descriptor_count(1)
                    .stage_flags(super::pipeline::BOTH_STAGES);
                (entry, vk::DescriptorPoolSize { ty: slot.descriptor_type(), descriptor_count: 1 })
            })
            .unzip();
        let layout_info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let pool_info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool is sized for exactly this set, and frees it.
        let (layout, pool, raw) = unsafe {
            let layout = Owned::new(
                device,
                "bindings",
                device.raw.create_descriptor_set_layout(&layout_info, None)?,
            );
            let pool = Owned::new(
                device,
                "bindings",
                device.raw.create_descriptor_pool(&pool_info, None)?,
            );
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool.raw)
                .set_layouts(std::slice::from_ref(&layout.raw));
            let raw = device.raw.allocate_descriptor_sets(&info)?[0];
            (layout, pool, raw)
        };

        let mut contents: Vec<Arc<dyn Any + Send + Sync>> = Vec::new();
        for (entry, binding) in entries.iter().zip(bindings) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(raw)
                .dst_binding(entry.binding)
                .descriptor_type(entry.descriptor_type);
            let (buffer_info, image_info);
            let write = match &binding.0 {
                Resource::Uniforms(buffer, _) => {
                    same_device(device, &buffer.handle.device)?;
                    contents.push(buffer.clone());
                    buffer_info = [vk::DescriptorBufferInfo {
                        buffer: buffer.handle.raw,
                        offset: 0,
                        range: vk::WHOLE_SIZE,
                    }];
                    write.buffer_info(&buffer_info)
                }
                Resource::Texture(image, sampler) => {
                    same_device(device, &image.handle.device)?;
                    let sampler = gpu.samplers.get(image, *sampler)?;
                    image_info = [vk::DescriptorImageInfo {
                        sampler: sampler.raw,
                        image_view: image.view.raw,
                        image_layout: Use::Sampled.layout(),
                    }];
                    contents.push(Arc::new((image.clone(), sampler)));
                    write.image_info(&image_info)
                }
            };
            // SAFETY: nothing uses the set yet, and `contents` keeps alive what it points to.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Self(Arc::new(DescriptorSet { raw, slots, layout, _pool: pool, _contents: contents })))
    }
}

impl fmt::Debug for Bindings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bindings").field("slots", &self.0.slots).finish_non_exhaustive()
    }
}
