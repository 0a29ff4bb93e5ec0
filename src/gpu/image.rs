//! An image with its memory and view: what textures, targets and canvases are made of.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Flags};
use glam::{UVec2, UVec3};
use gpu_allocator::MemoryLocation;

use super::barrier::{self, Use};
use super::commands::{Commands, Readers};
use super::device::Device;
use super::error::require;
use super::memory::{Memory, RawBuffer};
use super::owned::Owned;
use super::texture_format::{aspects, texel_bytes};
use super::{Error, Gpu, Result, TextureShape};

#[derive(Clone, Copy)]
pub(super) struct ImageDesc {
    pub size: UVec2,
    pub shape: TextureShape,
    pub format: vk::Format,
    pub usage: Flags,
    pub mip_levels: u32,
    pub samples: u32,
}

impl ImageDesc {
    pub fn flat(size: UVec2, format: vk::Format, usage: Flags, samples: u32) -> Self {
        Self { size, shape: TextureShape::Flat, format, usage, mip_levels: 1, samples }
    }

    pub fn is_depth(&self) -> bool {
        aspects(self.format).contains(vk::ImageAspectFlags::DEPTH)
    }

    /// What shaders and copies see, which is never the stencil.
    fn main_aspect(&self) -> vk::ImageAspectFlags {
        aspects(self.format) & !vk::ImageAspectFlags::STENCIL
    }

    /// The texels of a mip level along each axis. The third counts layers or slices.
    pub fn extent_at(&self, mip_level: u32) -> UVec3 {
        let shrunk = (self.size.extend(self.shape.depth()) >> mip_level).max(UVec3::ONE);
        shrunk.with_z(shrunk.z * self.shape.layers())
    }

    /// Vulkan addresses a volume's slices and an array's layers by different fields.
    pub fn copy_region(&self, mip_level: u32, origin: UVec3, size: UVec3) -> vk::BufferImageCopy {
        let is_volume = matches!(self.shape, TextureShape::Volume(_));
        let ((z, depth), (first_layer, layers)) =
            if is_volume { ((origin.z, size.z), (0, 1)) } else { ((0, 1), (origin.z, size.z)) };
        let subresource = vk::ImageSubresourceLayers {
            aspect_mask: self.main_aspect(),
            mip_level,
            base_array_layer: first_layer,
            layer_count: layers,
        };
        vk::BufferImageCopy::default()
            .image_subresource(subresource)
            .image_offset(vk::Offset3D { x: origin.x as i32, y: origin.y as i32, z: z as i32 })
            .image_extent(vk::Extent3D { width: size.x, height: size.y, depth })
    }

    fn to_vulkan(self) -> vk::ImageCreateInfo<'static> {
        let is_volume = matches!(self.shape, TextureShape::Volume(_));
        let is_cube = self.shape == TextureShape::Cube;
        vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(if is_volume { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(self.format)
            .extent(vk::Extent3D { depth: self.shape.depth(), ..extent(self.size).into() })
            .mip_levels(self.mip_levels)
            .array_layers(self.shape.layers())
            .samples(vk::SampleCountFlags::from_raw(self.samples))
            .usage(self.usage)
    }

    fn check(&self, device: &Device, name: &str) -> Result<()> {
        let (info, Self { size, shape, format, usage, mip_levels, samples }) =
            (self.to_vulkan(), *self);
        // SAFETY: a query on a live device.
        let limits = unsafe {
            device.instance.raw.get_physical_device_image_format_properties(
                device.adapter.raw,
                format,
                info.image_type,
                info.tiling,
                usage,
                info.flags,
            )
        }
        .map_err(|_| {
            Error::Unsupported(format!(
                "the {name} can't be {shape:?} and {format:?} for {usage:?}"
            ))
        })?;
        let limit = limits.max_extent.width.min(device.adapter.info.max_image_side);
        require!(
            size.min_element() > 0 && size.max_element() <= limit,
            Unsupported,
            "the {name} is {} x {}, and each side must be from 1 to {limit}",
            size.x,
            size.y
        );
        let (most_layers, most_slices) = (limits.max_array_layers, limits.max_extent.depth);
        require!(
            (1..=most_layers).contains(&shape.layers())
                && (1..=most_slices).contains(&shape.depth()),
            Unsupported,
            "the {name} is {shape:?}, and may have from 1 to {} layers",
            most_layers.max(most_slices)
        );
        require!(
            shape != TextureShape::Cube || size.x == size.y,
            Misuse,
            "the {name}'s faces must be square"
        );
        let most_levels = size.max_element().max(shape.depth()).ilog2() + 1;
        require!(
            (1..=most_levels).contains(&mip_levels),
            Misuse,
            "the {name} may have from 1 to {most_levels} mip levels"
        );
        let counts: Vec<u32> =
            (0..7).map(|bit| 1 << bit).filter(|n| limits.sample_counts.as_raw() & n != 0).collect();
        require!(
            counts.contains(&samples),
            Unsupported,
            "it has {counts:?} samples a pixel, not {samples}"
        );
        Ok(())
    }
}

pub(super) struct Image {
    pub view: Owned<vk::ImageView>,
    pub handle: Owned<vk::Image>,
    pub desc: ImageDesc,
    pub name: String,
    pub readers: Readers,
    _memory: Memory,
}

impl Image {
    pub fn new(device: &Arc<Device>, name: &str, desc: ImageDesc) -> Result<Arc<Self>> {
        desc.check(device, name)?;
        // SAFETY: the description has been checked, and the fields are dropped in the order view,
        // image, memory.
        unsafe {
            let handle =
                Owned::new(device, name, device.raw.create_image(&desc.to_vulkan(), None)?);
            let memory = Memory::for_image(device, name, handle.raw, desc.usage)?;
            let allocation = &memory.allocation;
            device.raw.bind_image_memory(handle.raw, allocation.memory(), allocation.offset())?;
            let is_sampled = desc.usage.contains(Flags::SAMPLED);
            let aspect = if is_sampled { desc.main_aspect() } else { aspects(desc.format) };
            let view_info = vk::ImageViewCreateInfo::default()
                .image(handle.raw)
                .view_type(desc.shape.view_type())
                .format(desc.format)
                .subresource_range(whole(aspect));
            let view = Owned::new(device, name, device.raw.create_image_view(&view_info, None)?);
            let (name, readers) = (name.into(), Readers::default());
            Ok(Arc::new(Self { view, handle, desc, name, readers, _memory: memory }))
        }
    }

    /// Waits for the bytes of the largest mip level. `rest` is the use that the image is left in.
    pub fn read(self: &Arc<Self>, gpu: &Gpu, rest: Use) -> Result<Vec<u8>> {
        let size = self.desc.extent_at(0);
        let bytes = size.as_usizevec3().element_product() * texel_bytes(self.desc.format);
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let mut buffer =
            RawBuffer::new(&gpu.device, "read-back", bytes, usage, MemoryLocation::GpuToCpu)?;
        let region = self.desc.copy_region(0, UVec3::ZERO, size);
        let mut commands = gpu.begin()?;
        commands.image_barrier(self, rest, Use::CopySource);
        let (image, layout) = (self.handle.raw, Use::CopySource.layout());
        // SAFETY: the buffer fits the image, and both outlive the wait below.
        unsafe {
            gpu.device.raw.cmd_copy_image_to_buffer(
                commands.raw,
                image,
                layout,
                buffer.handle.raw,
                &[region],
            );
        }
        commands.image_barrier(self, Use::CopySource, rest);
        // A fence alone doesn't make the GPU's writes visible to the CPU.
        commands.buffer_barrier(&[Use::CopyTarget], &[Use::HostRead]);
        gpu.submit(commands, &[], &[])?.wait()?;
        Ok(buffer.mapped()?.to_vec())
    }
}

impl Commands {
    /// Describes a barrier, and holds the image for as long as these commands last.
    pub(super) fn transition(
        &mut self,
        image: &Arc<Image>,
        from: Use,
        to: Use,
    ) -> vk::ImageMemoryBarrier2<'static> {
        self.keep(image);
        barrier::transition(image.handle.raw, aspects(image.desc.format), from, to)
    }

    pub(super) fn image_barrier(&mut self, image: &Arc<Image>, from: Use, to: Use) {
        if from != to {
            let transition = self.transition(image, from, to);
            self.image_barriers(&[transition]);
        }
    }
}

pub(super) fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

pub(super) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}
