//! Device memory, and the untyped buffer that everything else is built on.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::commands::Readers;
use super::device::Device;
use super::error::require;
use super::owned::{Owned, lock};
use super::{Error, Result};

/// An allocation that gives itself back.
/// Drivers place and compress a large attachment better in memory of its own.
const LEAST_DEDICATED_BYTES: u64 = 1 << 20;

pub(super) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    /// # Safety
    /// The image must be this device's, and have been made with this usage.
    pub unsafe fn for_image(
        device: &Arc<Device>,
        name: &str,
        image: vk::Image,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        use vk::ImageUsageFlags as Flags;
        // SAFETY: passed on to the caller.
        let mut requirements = unsafe { device.raw.get_image_memory_requirements(image) };
        // Only transient images are offered this, which a tiled GPU never has to back with memory.
        let lazy = device.adapter.memory_types(vk::MemoryPropertyFlags::LAZILY_ALLOCATED);
        if requirements.memory_type_bits & lazy != 0 {
            requirements.memory_type_bits &= lazy;
        }
        // Drivers compress and place an attachment better in memory of its own.
        let is_attachment =
            usage.intersects(Flags::COLOR_ATTACHMENT | Flags::DEPTH_STENCIL_ATTACHMENT);
        let allocation_scheme = match is_attachment && requirements.size >= LEAST_DEDICATED_BYTES {
            true => AllocationScheme::DedicatedImage(image),
            false => AllocationScheme::GpuAllocatorManaged,
        };
        let location = MemoryLocation::GpuOnly;
        Self::new(
            device,
            AllocationCreateDesc { name, requirements, location, linear: false, allocation_scheme },
        )
    }

    fn new(device: &Arc<Device>, mut wish: AllocationCreateDesc) -> Result<Self> {
        #[cfg(test)]
        super::queue::faults::strike(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        check_size(device, wish.name, wish.requirements.size)?;
        let mut allocator = lock(&device.allocator);
        let mut allocation = allocator.allocate(&wish);
        // When a small card is full, the system's memory is slower but still works.
        let on_card = device.adapter.memory_types(vk::MemoryPropertyFlags::DEVICE_LOCAL);
        wish.requirements.memory_type_bits &= !on_card;
        if matches!(allocation, Err(AllocationError::OutOfMemory))
            && wish.location == MemoryLocation::GpuOnly
            && wish.requirements.memory_type_bits != 0
        {
            allocation = allocator
                .allocate(&AllocationCreateDesc { location: MemoryLocation::Unknown, ..wish });
        }
        Ok(Self { allocation: allocation?, device: device.clone() })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let _ = lock(&self.device.allocator).free(std::mem::take(&mut self.allocation));
    }
}

/// Counts of vertices and indices are `u32`, so 4 GiB is too much on any device.
fn check_size(device: &Device, name: &str, bytes: u64) -> Result<()> {
    let limit = device.adapter.largest_resource.min(u32::MAX.into());
    require!(bytes <= limit, Unsupported, "{bytes} bytes of {name} are over its limit of {limit}");
    Ok(())
}

pub(super) struct RawBuffer {
    pub handle: Owned<vk::Buffer>,
    pub size: usize,
    pub readers: Readers,
    memory: Memory,
}

impl RawBuffer {
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        check_size(device, name, size as u64)?;
        // Vulkan has no empty buffers.
        let info = vk::BufferCreateInfo::default().size(size.max(4) as u64).usage(usage);
        // SAFETY: the memory meets the buffer's requirements, and is dropped after it.
        unsafe {
            let handle = Owned::new(device, name, device.raw.create_buffer(&info, None)?);
            let requirements = device.raw.get_buffer_memory_requirements(handle.raw);
            let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
            let wish = AllocationCreateDesc {
                name,
                requirements,
                location,
                linear: true,
                allocation_scheme,
            };
            let memory = Memory::new(device, wish)?;
            let allocation = &memory.allocation;
            device.raw.bind_buffer_memory(handle.raw, allocation.memory(), allocation.offset())?;
            Ok(Self { handle, size, readers: Readers::default(), memory })
        }
    }

    /// The bytes of a buffer that the CPU can see. The allocator maps only coherent memory, so
    /// nothing needs flushing.
    pub fn mapped(&mut self) -> Result<&mut [u8]> {
        let bytes = self.memory.allocation.mapped_slice_mut();
        Ok(&mut bytes.ok_or_else(|| Error::Driver("memory is not mapped".into()))?[..self.size])
    }
}

impl fmt::Debug for RawBuffer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RawBuffer").field("size", &self.size).finish_non_exhaustive()
    }
}
