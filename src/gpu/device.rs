//! The logical device. Every resource holds it, so it is destroyed after the last of them.

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::Result;
use super::adapter::Adapter;
use super::instance::{Instance, lock_loader};
use super::owned::lock;
use super::pipeline_cache::PipelineCache;

/// Memory is taken from the driver in blocks of this size, and shared out by the allocator.
const MEMORY_BLOCK_BYTES: u64 = 32 << 20;

pub(super) struct Device {
    pub raw: ash::Device,
    pub adapter: Adapter,
    /// Vulkan wants a queue used by one thread at a time.
    pub queue: Mutex<vk::Queue>,
    pub allocator: ManuallyDrop<Mutex<Allocator>>,
    /// For a set with nothing in it, and for the one that holds per-draw uniforms.
    pub empty_layout: vk::DescriptorSetLayout,
    pub uniforms_layout: vk::DescriptorSetLayout,
    pub pipeline_cache: RwLock<Option<PipelineCache>>,
    pub debug: Option<ext::debug_utils::Device>,
    pub live_objects: AtomicUsize,
    /// Set when a submission fails and takes uploads with it.
    pub is_lost: AtomicBool,
    pub instance: Arc<Instance>,
}

impl Device {
    pub fn new(instance: Arc<Instance>, adapter: Adapter, presents: bool) -> Result<Arc<Self>> {
        let mut extensions = Vec::from_iter(presents.then_some(khr::swapchain::NAME.as_ptr()));
        // A device that offers this one must have it enabled.
        if adapter.is_portability {
            extensions.push(khr::portability_subset::NAME.as_ptr());
        }
        // Each is asked for only if the device has it.
        let optional = vk::PhysicalDeviceFeatures {
            robust_buffer_access: adapter.features.robust_buffer_access,
            full_draw_index_uint32: adapter.features.full_draw_index_uint32,
            fill_mode_non_solid: adapter.features.fill_mode_non_solid,
            multi_draw_indirect: adapter.features.multi_draw_indirect,
            draw_indirect_first_instance: adapter.features.draw_indirect_first_instance,
            large_points: adapter.features.large_points,
            pipeline_statistics_query: adapter.features.pipeline_statistics_query,
            sampler_anisotropy: adapter.features.sampler_anisotropy,
            ..Default::default()
        };
        let mut required = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            .robust_image_access(true)
            // GLSL compiled for Vulkan 1.3 gives a workgroup's size with this.
            .maintenance4(true)
            // GLSL compiled for Vulkan 1.3 discards with this.
            .shader_demote_to_helper_invocation(true)
            .shader_terminate_invocation(true);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&optional)
            .push_next(&mut required);
        let loader = lock_loader();
        // SAFETY: only features, extensions and a queue that the device has are asked for.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) }?;
        // SAFETY: that queue was asked for above.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };

        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: raw.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK_BYTES, MEMORY_BLOCK_BYTES),
        })
        // SAFETY: nothing has been made from the device.
        .inspect_err(|_| unsafe { raw.destroy_device(None) })?;

        let debug =
            (instance.has_debug_names).then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        drop(loader);

        let mut device = Self {
            raw,
            adapter,
            queue: Mutex::new(queue),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            empty_layout: vk::DescriptorSetLayout::null(),
            uniforms_layout: vk::DescriptorSetLayout::null(),
            pipeline_cache: RwLock::default(),
            debug,
            live_objects: AtomicUsize::new(0),
            is_lost: AtomicBool::new(false),
            instance,
        };
        let uniforms = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .descriptor_count(1)
            .stage_flags(super::layout::ALL_STAGES);
        device.empty_layout = device.create_set_layout(&[])?;
        device.uniforms_layout = device.create_set_layout(&[uniforms])?;
        Ok(Arc::new(device))
    }

    pub fn create_set_layout(
        &self,
        entries: &[vk::DescriptorSetLayoutBinding],
    ) -> Result<vk::DescriptorSetLayout> {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(entries);
        // SAFETY: plain creation.
        Ok(unsafe { self.raw.create_descriptor_set_layout(&info, None) }?)
    }

    /// Names an object, for validation messages and for tools such as RenderDoc.
    pub fn name(&self, handle: impl vk::Handle, name: &str) {
        if let (Some(debug), Ok(name)) = (&self.debug, CString::new(name)) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            let _loader = lock_loader();
            // SAFETY: the handle is live, and no other thread has it yet. A name is only a
            // convenience, so failing to set one is no error.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }

    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        #[cfg(test)]
        if super::queue::faults::strike(vk::Result::ERROR_FORMAT_NOT_SUPPORTED).is_err() {
            return vk::FormatProperties::default();
        }
        // SAFETY: a query on a live device.
        unsafe { self.instance.raw.get_physical_device_format_properties(self.adapter.raw, format) }
    }

    /// An error is ignored: a lost device is as idle as it will ever be.
    pub fn wait_idle(&self) {
        // SAFETY: the queue is locked for the call.
        let _ = unsafe { self.raw.queue_wait_idle(*lock(&self.queue)) };
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.wait_idle();
        self.close_pipeline_cache();
        let _loader = lock_loader();
        // SAFETY: resources hold the device, so none is left. The allocator goes first, because it
        // frees its blocks through the device.
        unsafe {
            self.raw.destroy_descriptor_set_layout(self.empty_layout, None);
            self.raw.destroy_descriptor_set_layout(self.uniforms_layout, None);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}
