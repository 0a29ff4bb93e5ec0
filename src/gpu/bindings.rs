//! A descriptor set: the buffers and textures that shaders read and write.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ash::vk::{self, DescriptorType};
use bytemuck::Pod;

use super::barrier::Use;
use super::device::Device;
use super::error::require;
use super::image::Image;
use super::layout::ALL_STAGES;
use super::memory::RawBuffer;
use super::owned::Owned;
use super::queue::same_device;
use super::{
    Block, Error, Gpu, Member, Result, Sampler, Shader, StorageBuffer, Texture, UniformBuffer,
};

/// One thing for a shader to read or write.
#[derive(Clone)]
pub struct Binding {
    resource: Resource,
    slot: Slot,
}

#[derive(Clone)]
pub(super) enum Resource {
    Buffer(Arc<RawBuffer>),
    Texture(Arc<Image>, Sampler),
    StorageImage(Arc<Image>),
}

/// What a binding is, without saying which one.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Slot {
    Uniforms(&'static [Member]),
    /// The items' size and members, unless the shader sees plain numbers.
    Storage(Option<(usize, &'static [Member])>),
    /// Its GLSL type.
    Texture(String),
    StorageImage(String, vk::Format),
}

impl Binding {
    /// For a GLSL `uniform` block.
    pub fn uniforms<T: Block>(buffer: &UniformBuffer<T>) -> Self {
        Self { resource: Resource::Buffer(buffer.raw.clone()), slot: Slot::Uniforms(T::MEMBERS) }
    }

    /// For a GLSL `buffer` block that holds one array of structs, which are held against `T`. Outside
    /// a compute shader it must be `readonly`.
    pub fn storage<T: Block>(buffer: &StorageBuffer<T>) -> Self {
        let slot = Slot::Storage(Some((size_of::<T>(), T::MEMBERS)));
        Self { resource: Resource::Buffer(buffer.raw.clone()), slot }
    }

    /// Likewise, for an array of numbers or vectors, whatever the items are in Rust.
    pub fn words<T: Pod>(buffer: &StorageBuffer<T>) -> Self {
        Self { resource: Resource::Buffer(buffer.raw.clone()), slot: Slot::Storage(None) }
    }

    /// For a GLSL `sampler2D`, or whichever sampler suits the texture's shape and samples.
    pub fn texture(texture: &Texture, sampler: Sampler) -> Self {
        Self::sampled(texture, sampler, "")
    }

    /// For a `sampler2DShadow`, which gives the share of the depths that are no nearer than yours.
    pub fn shadow(texture: &Texture, sampler: Sampler) -> Self {
        Self::sampled(texture, sampler, "Shadow")
    }

    /// For a compute shader's `image2D`, or whichever suits the texture's shape.
    pub fn storage_image(texture: &Texture) -> Self {
        let desc = &texture.image.desc;
        let slot = Slot::StorageImage(format!("image{}", desc.shape.glsl_suffix()), desc.format);
        Self { resource: Resource::StorageImage(texture.image.clone()), slot }
    }

    fn sampled(texture: &Texture, sampler: Sampler, suffix: &str) -> Self {
        let desc = &texture.image.desc;
        let samples = if desc.samples > 1 { "MS" } else { "" };
        let slot = Slot::Texture(format!("sampler{}{samples}{suffix}", desc.shape.glsl_suffix()));
        Self { resource: Resource::Texture(texture.image.clone(), sampler), slot }
    }
}

impl fmt::Debug for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Binding").field("slot", &self.slot).finish_non_exhaustive()
    }
}

impl Slot {
    fn descriptor_type(&self) -> DescriptorType {
        match self {
            Self::Uniforms(_) => DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => DescriptorType::STORAGE_BUFFER,
            Self::Texture(_) => DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::StorageImage(..) => DescriptorType::STORAGE_IMAGE,
        }
    }

    fn compares(&self) -> bool {
        matches!(self, Self::Texture(glsl) if glsl.ends_with("Shadow"))
    }
}

/// One line of a set's layout.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub number: u32,
    /// What shaders must call it, if it was given by name.
    pub name: Option<String>,
    pub slot: Slot,
}

/// Descriptor set 0. It never changes, which is why it is safe to use in any number of frames.
#[derive(Clone)]
pub struct Bindings(pub(super) Arc<DescriptorSet>);

pub(super) struct DescriptorSet {
    pub raw: vk::DescriptorSet,
    pub entries: Vec<Entry>,
    pub resources: Vec<Resource>,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    _samplers: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Bindings {
    /// By position: the first [`Binding`] is `binding = 0`, and so on.
    pub fn new(gpu: &Gpu, bindings: &[Binding]) -> Result<Self> {
        Self::create(
            gpu,
            (0..).zip(bindings).map(|(number, binding)| (number, None, binding)).collect(),
        )
    }

    /// By the names that a shader gives them, which is the only place that their numbers are written.
    /// A block goes by its type's name. Other shaders may use the set if they agree with that one.
    pub fn named(gpu: &Gpu, shader: &[u8], bindings: &[(&str, Binding)]) -> Result<Self> {
        let shader = Shader::new(shader)?;
        let numbered = bindings.iter().map(|(name, binding)| {
            let number =
                shader.bindings().find(|(_, known)| known == name).map(|(number, _)| number);
            let unknown = || {
                let known: Vec<_> = shader.bindings().map(|(_, name)| name).collect();
                Error::Mismatch(format!(
                    "the shader has no binding called `{name}`, only {known:?}"
                ))
            };
            Ok((number.ok_or_else(unknown)?, Some(name.to_string()), binding))
        });
        Self::create(gpu, numbered.collect::<Result<_>>()?)
    }

    fn create(gpu: &Gpu, mut bindings: Vec<(u32, Option<String>, &Binding)>) -> Result<Self> {
        let device = &gpu.device;
        bindings.sort_by_key(|(number, ..)| *number);
        let (entries, resources): (Vec<_>, Vec<_>) = (bindings.into_iter())
            .map(|(number, name, it)| {
                (Entry { number, name, slot: it.slot.clone() }, it.resource.clone())
            })
            .unzip();
        check(device, &entries, &resources)?;

        let describe = |Entry { number, slot, .. }: &Entry| {
            let is_image = matches!(slot, Slot::StorageImage(..));
            vk::DescriptorSetLayoutBinding::default()
                .binding(*number)
                .descriptor_type(slot.descriptor_type())
                .descriptor_count(1)
                .stage_flags(if is_image { vk::ShaderStageFlags::COMPUTE } else { ALL_STAGES })
        };
        let described: Vec<_> = entries.iter().map(describe).collect();
        let layout = Owned::new(device, "bindings", device.create_set_layout(&described)?);
        let (pool, raw) =
            allocate_set(device, layout.raw, described.iter().map(|it| it.descriptor_type))?;

        let mut samplers: Vec<Arc<dyn Any + Send + Sync>> = Vec::new();
        for (Entry { number, slot, .. }, resource) in entries.iter().zip(&resources) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(raw)
                .dst_binding(*number)
                .descriptor_type(slot.descriptor_type());
            let (buffer_info, image_info);
            let in_use = |image: &Image, purpose: Use| {
                vk::DescriptorImageInfo::default()
                    .image_view(image.view.raw)
                    .image_layout(purpose.layout())
            };
            let write = match resource {
                Resource::Buffer(buffer) => {
                    let info = vk::DescriptorBufferInfo::default().buffer(buffer.handle.raw);
                    buffer_info = [info.range(vk::WHOLE_SIZE)];
                    write.buffer_info(&buffer_info)
                }
                Resource::Texture(image, sampler) => {
                    let sampler = gpu.samplers.get(image, *sampler, slot.compares())?;
                    image_info = [in_use(image, Use::Sampled).sampler(sampler.raw)];
                    samplers.push(sampler);
                    write.image_info(&image_info)
                }
                Resource::StorageImage(image) => {
                    image_info = [in_use(image, Use::Storage)];
                    write.image_info(&image_info)
                }
            };
            // SAFETY: nothing uses the set yet, and it keeps alive what it points to.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        Ok(Self(Arc::new(DescriptorSet {
            raw,
            entries,
            resources,
            layout,
            _pool: pool,
            _samplers: samplers,
        })))
    }
}

impl DescriptorSet {
    /// The first of some images that this set samples.
    pub fn samples_any<'a>(
        &self,
        mut images: impl Iterator<Item = &'a Arc<Image>>,
    ) -> Option<&'a Arc<Image>> {
        images.find(|image| {
            let is_it =
                |it: &Resource| matches!(it, Resource::Texture(own, _) if Arc::ptr_eq(own, image));
            self.resources.iter().any(is_it)
        })
    }
}

fn check(device: &Arc<Device>, entries: &[Entry], resources: &[Resource]) -> Result<()> {
    require!(!entries.is_empty(), Unsupported, "a set must hold something");
    if let Some([_, twin]) = entries.array_windows().find(|[one, next]| one.number == next.number) {
        return Err(Error::Misuse(format!(
            "`{}` is given twice",
            twin.name.as_deref().unwrap_or_default()
        )));
    }
    let limits = &device.adapter.limits;
    let textures = limits
        .max_per_stage_descriptor_sampled_images
        .min(limits.max_per_stage_descriptor_samplers);
    for (kind, name, most) in [
        // One is for per-draw uniforms.
        (
            DescriptorType::UNIFORM_BUFFER,
            "uniform blocks",
            limits.max_per_stage_descriptor_uniform_buffers - 1,
        ),
        (DescriptorType::COMBINED_IMAGE_SAMPLER, "textures", textures),
        (
            DescriptorType::STORAGE_BUFFER,
            "storage buffers",
            limits.max_per_stage_descriptor_storage_buffers,
        ),
        (
            DescriptorType::STORAGE_IMAGE,
            "storage images",
            limits.max_per_stage_descriptor_storage_images,
        ),
    ] {
        let count = entries.iter().filter(|entry| entry.slot.descriptor_type() == kind).count();
        require!(count <= most as usize, Unsupported, "a set holds at most {most} {name}");
    }
    for (entry, resource) in entries.iter().zip(resources) {
        match resource {
            Resource::Buffer(buffer) => same_device(device, &buffer.handle.device)?,
            Resource::Texture(image, _) => {
                same_device(device, &image.handle.device)?;
                let can_compare = image.desc.is_depth() || !entry.slot.compares();
                require!(
                    can_compare,
                    Misuse,
                    "the {} holds no depth, so it can't be a shadow",
                    image.name
                );
            }
            Resource::StorageImage(image) => {
                same_device(device, &image.handle.device)?;
                let is_storage = image.desc.usage.contains(vk::ImageUsageFlags::STORAGE);
                require!(
                    is_storage,
                    Misuse,
                    "the {} was not made with `storage: true`",
                    image.name
                );
            }
        }
    }
    Ok(())
}

/// A set in a pool of its own, which frees it. `kinds` lists the layout's descriptors.
pub(super) fn allocate_set(
    device: &Arc<Device>,
    layout: vk::DescriptorSetLayout,
    kinds: impl IntoIterator<Item = DescriptorType>,
) -> Result<(Owned<vk::DescriptorPool>, vk::DescriptorSet)> {
    let sizes: Vec<_> =
        kinds.into_iter().map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
    let pool_info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
    // SAFETY: the pool is sized for exactly this set.
    unsafe {
        let pool =
            Owned::new(device, "bindings", device.raw.create_descriptor_pool(&pool_info, None)?);
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(&layouts);
        let set = device.raw.allocate_descriptor_sets(&info)?[0];
        Ok((pool, set))
    }
}

impl fmt::Debug for Bindings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bindings").field("entries", &self.0.entries).finish_non_exhaustive()
    }
}
