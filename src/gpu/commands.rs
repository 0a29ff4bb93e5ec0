//! A command buffer, with everything that must live exactly as long as its work.

use std::any::Any;
use std::sync::Arc;

use ash::vk;

use super::Result;
use super::device::Device;
use super::memory::Arena;
use super::owned::Owned;

pub(super) struct Commands {
    pub raw: vk::CommandBuffer,
    pub device: Arc<Device>,
    /// The queue signals it when the work is done; the CPU waits for it before any reuse.
    pub fence: Owned<vk::Fence>,
    pool: Owned<vk::CommandPool>,
    arena: Arena,
    in_use: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Commands {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let pool_info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter.queue_family);
        // SAFETY: plain creation; the command buffer is freed with its pool.
        unsafe {
            let pool =
                Owned::new(device, "commands", device.raw.create_command_pool(&pool_info, None)?);
            let fence =
                Owned::new(device, "finished", device.raw.create_fence(&Default::default(), None)?);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.raw)
                .command_buffer_count(1);
            let raw = device.raw.allocate_command_buffers(&info)?[0];
            let (arena, in_use) = Default::default();
            Ok(Self { raw, device: device.clone(), fence, pool, arena, in_use })
        }
    }

    pub fn begin(&mut self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is new or has been reset.
        Ok(unsafe { self.device.raw.begin_command_buffer(self.raw, &info) }?)
    }

    /// Holds a resource until the work is done. This is why anything may be dropped at any time.
    pub fn keep(&mut self, resource: &Arc<impl Any + Send + Sync>) {
        self.in_use.push(resource.clone());
    }

    /// Copies bytes to where the GPU can read them for as long as this work lasts.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        self.arena.push(&self.device, bytes)
    }

    /// # Safety
    /// The work must have finished.
    pub unsafe fn reset(&mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.device.raw.reset_command_pool(self.pool.raw, Default::default())?;
            self.device.raw.reset_fences(&[self.fence.raw])?;
        }
        self.arena.reset();
        self.in_use.clear();
        Ok(())
    }
}
