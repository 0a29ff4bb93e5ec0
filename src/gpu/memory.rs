//! Device memory, and the untyped buffer that everything else is built on.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::device::Device;
use super::error::require;
use super::owned::{Owned, lock};
use super::{Error, Result};

/// An allocation that gives itself back.
pub(super) struct Memory {
    pub allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    /// `linear` is true of buffers and false of images, which some GPUs must keep apart.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Self> {
        #[cfg(test)]
        super::queue::faults::strike(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        check_size(device, name, requirements.size)?;
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let wish = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = lock(&device.allocator).allocate(&wish)?;
        Ok(Self { allocation, device: device.clone() })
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
            let memory = Memory::new(device, name, requirements, location, true)?;
            let allocation = &memory.allocation;
            device.raw.bind_buffer_memory(handle.raw, allocation.memory(), allocation.offset())?;
            Ok(Self { handle, size, memory })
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

/// Memory for one submission's short-lived data: staged uploads, and vertices drawn from a slice.
#[derive(Default)]
pub(super) struct Arena {
    blocks: Vec<RawBuffer>,
    /// Bytes taken from the last block.
    used: usize,
}

impl Arena {
    const BLOCK_BYTES: usize = 1 << 20;
    /// Enough for any vertex, index or texel.
    const ALIGNMENT: usize = 16;

    /// Copies the bytes in, and says where they are.
    pub fn push(&mut self, device: &Arc<Device>, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        let mut start = self.used.next_multiple_of(Self::ALIGNMENT);
        if self.blocks.last().is_none_or(|block| start + bytes.len() >= block.size) {
            use vk::BufferUsageFlags as Flags;
            let usage = Flags::TRANSFER_SRC | Flags::VERTEX_BUFFER | Flags::INDEX_BUFFER;
            let size = bytes.len().max(Self::BLOCK_BYTES);
            self.blocks.push(RawBuffer::new(
                device,
                "staged data",
                size,
                usage,
                MemoryLocation::CpuToGpu,
            )?);
            start = 0;
        }
        self.used = start + bytes.len();
        let last = self.blocks.len() - 1;
        self.blocks[last].mapped()?[start..self.used].copy_from_slice(bytes);
        Ok((self.blocks[last].handle.raw, start as u64))
    }

    /// Call only once the GPU has finished. One block stays, since most frames need no more.
    pub fn reset(&mut self) {
        self.blocks.retain(|block| block.size == Self::BLOCK_BYTES);
        self.blocks.truncate(1);
        self.used = 0;
    }
}
