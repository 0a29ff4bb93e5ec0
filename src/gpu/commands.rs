//! A command buffer, with everything that must live exactly as long as its work.

use std::any::Any;
use std::ffi::CString;
use std::sync::Arc;

use ash::vk;

use super::arena::Arena;
use super::device::Device;
use super::error::require;
use super::owned::Owned;
use super::{Block, Member, Result};

/// Counts the frames that have used a resource and are still being recorded: each holds a clone.
/// An upload goes to the queue ahead of such a frame, and so would change its earlier draws too.
#[derive(Clone, Default)]
pub(super) struct Readers(Arc<()>);

impl Readers {
    pub fn require_none(&self, name: &str) -> Result<()> {
        require!(
            Arc::strong_count(&self.0) == 1,
            Misuse,
            "`{name}` is in use by the frame that is being recorded, whose earlier draws would \
             change too: write it before the frame, or give each draw its own `Pass::uniforms`"
        );
        Ok(())
    }
}

/// A block that was staged for `set = 1, binding = 0`.
#[derive(Clone, Copy)]
pub(super) struct StagedUniforms {
    pub set: vk::DescriptorSet,
    pub offset: u32,
    pub members: &'static [Member],
}

pub(super) struct Commands {
    pub raw: vk::CommandBuffer,
    pub device: Arc<Device>,
    /// The queue signals it when the work is done; the CPU waits for it before any reuse.
    pub fence: Owned<vk::Fence>,
    pub uniforms: Option<StagedUniforms>,
    /// Emptied when the work is submitted.
    pub reading: Vec<Readers>,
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
            let (arena, in_use, uniforms, reading) = Default::default();
            Ok(Self { raw, device: device.clone(), fence, uniforms, reading, pool, arena, in_use })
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

    pub fn set_uniforms<T: Block>(&mut self, value: &T) -> Result<()> {
        let (set, offset) =
            self.arena.push_uniforms(&self.device, T::NAME, bytemuck::bytes_of(value))?;
        self.uniforms = Some(StagedUniforms { set, offset, members: T::MEMBERS });
        Ok(())
    }

    /// Names the commands that follow, for tools such as RenderDoc.
    pub fn begin_label(&mut self, name: &str) {
        if let Some(debug) = &self.device.debug {
            let name = CString::new(name).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording.
            unsafe { debug.cmd_begin_debug_utils_label(self.raw, &label) };
        }
    }

    pub fn end_label(&mut self) {
        if let Some(debug) = &self.device.debug {
            // SAFETY: it follows `begin_label`.
            unsafe { debug.cmd_end_debug_utils_label(self.raw) };
        }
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
        self.uniforms = None;
        Ok(())
    }
}
