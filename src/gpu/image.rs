//! An image with its memory and view: what textures and canvases are made of.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::memory::{Memory, RawBuffer};
use super::owned::Owned;
use super::{Gpu, Result};

#[derive(Clone, Copy)]
pub(super) struct ImageDesc {
    pub size: UVec2,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub mip_levels: u32,
    pub samples: u32,
}

impl ImageDesc {
    pub fn aspect(&self) -> vk::ImageAspectFlags {
        match self.usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
            true => vk::ImageAspectFlags::DEPTH,
            false => vk::ImageAspectFlags::COLOR,
        }
    }
}

pub(super) struct Image {
    pub view: Owned<vk::ImageView>,
    pub handle: Owned<vk::Image>,
    pub desc: ImageDesc,
    _memory: Memory,
}

impl Image {
    pub fn new(device: &Arc<Device>, name: &str, desc: ImageDesc) -> Result<Arc<Self>> {
        let (size, limit) = (desc.size, device.adapter.info.max_image_side);
        require!(
            size.min_element() > 0 && size.max_element() <= limit,
            Unsupported,
            "the {name} is {} x {}, and each side must be from 1 to {limit}",
            size.x,
            size.y
        );
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(extent(size).into())
            .mip_levels(desc.mip_levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(desc.usage);
        // SAFETY: the size is within the limit, the formats that we use are guaranteed or checked,
        // and the fields are dropped in the order view, image, memory.
        unsafe {
            let handle = Owned::new(device, name, device.raw.create_image(&info, None)?);
            let requirements = device.raw.get_image_memory_requirements(handle.raw);
            let memory = Memory::new(device, name, requirements, MemoryLocation::GpuOnly, false)?;
            let allocation = &memory.allocation;
            device.raw.bind_image_memory(handle.raw, allocation.memory(), allocation.offset())?;
            let view_info = vk::ImageViewCreateInfo::default()
                .image(handle.raw)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(desc.format)
                .subresource_range(whole(desc.aspect()));
            let view = Owned::new(device, name, device.raw.create_image_view(&view_info, None)?);
            Ok(Arc::new(Self { view, handle, desc, _memory: memory }))
        }
    }

    /// Waits for the texels of an image with four bytes to each, which rests in `Use::CopySource`.
    pub fn read(self: &Arc<Self>, gpu: &Gpu) -> Result<Vec<[u8; 4]>> {
        let bytes = self.desc.size.as_usizevec2().element_product() * 4;
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let mut buffer =
            RawBuffer::new(&gpu.device, "read-back", bytes, usage, MemoryLocation::GpuToCpu)?;
        let region = vk::BufferImageCopy::default()
            .image_subresource(mip_level(self.desc.aspect(), 0))
            .image_extent(extent(self.desc.size).into());
        let mut commands = gpu.begin()?;
        // SAFETY: the buffer fits the image, and both outlive the wait below.
        unsafe {
            let (image, layout) = (self.handle.raw, Use::CopySource.layout());
            gpu.device.raw.cmd_copy_image_to_buffer(
                commands.raw,
                image,
                layout,
                buffer.handle.raw,
                &[region],
            );
        }
        // A fence alone doesn't make the GPU's writes visible to the CPU.
        commands.buffer_barrier(Use::CopyTarget, Use::HostRead);
        gpu.submit(commands, &[], &[])?.wait()?;
        Ok(buffer.mapped()?.as_chunks().0.to_vec())
    }
}

impl Commands {
    pub(super) fn image_barrier(&mut self, image: &Arc<Image>, from: Use, to: Use) {
        self.keep(image);
        self.raw_image_barrier(image.handle.raw, image.desc.aspect(), from, to);
    }
}

pub(super) fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

pub(super) fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect)
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(1)
}

pub(super) fn mip_level(aspect: vk::ImageAspectFlags, level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(aspect).mip_level(level).layer_count(1)
}
