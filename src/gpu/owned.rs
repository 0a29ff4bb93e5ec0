//! Vulkan handles that destroy themselves.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::vk;

use super::device::Device;

pub(super) trait Destroy: vk::Handle + Copy {
    /// # Safety
    /// The handle must come from `device`, and nothing may use it any more.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident => $function:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: passed on to the caller.
                unsafe { device.$function(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    CommandPool => destroy_command_pool,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Fence => destroy_fence,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    Semaphore => destroy_semaphore,
    ShaderModule => destroy_shader_module,
}

/// A handle that is destroyed on drop. Whoever records a command with it must keep it alive until
/// the GPU has finished: see `Commands::keep`.
pub(super) struct Owned<H: Destroy> {
    pub raw: H,
    pub device: Arc<Device>,
}

impl<H: Destroy> Owned<H> {
    /// Takes over a handle that `device` has just created.
    pub fn new(device: &Arc<Device>, name: &str, raw: H) -> Self {
        device.name(raw, name);
        device.live_objects.fetch_add(1, Relaxed);
        Self { raw, device: device.clone() }
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.device.live_objects.fetch_sub(1, Relaxed);
        // SAFETY: this is the only owner, and submitted work holds what it uses.
        unsafe { self.raw.destroy(&self.device.raw) }
    }
}

/// Locks even after another thread's panic, since `Drop` must still be able to clean up.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
