//! A window, as Vulkan knows it.

use std::any::Any;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};

use super::instance::Instance;
use super::{Error, GpuOptions, Result};

pub(super) struct Surface {
    pub raw: vk::SurfaceKHR,
    pub api: khr::surface::Instance,
    pub instance: Arc<Instance>,
    /// The window must outlive its surface.
    _window: Arc<dyn Any + Send + Sync>,
}

impl Surface {
    pub fn new(
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
        options: &GpuOptions,
    ) -> Result<Self> {
        let gone = |error| Error::Misuse(format!("the window is not open: {error}"));
        let display = window.display_handle().map_err(gone)?.as_raw();
        let handle = window.window_handle().map_err(gone)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display)?;
        let instance = Arc::new(Instance::new(options.validation.clone(), extensions)?);
        // SAFETY: the instance has the extensions, and the window is held for the surface's life.
        let raw = unsafe { create(&instance, display, handle) }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, api, instance, _window: window })
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the swapchain owns the surface, and is destroyed first.
        unsafe { self.api.destroy_surface(self.raw, None) }
    }
}

/// # Safety
/// The instance must have the display's extensions, and the window must outlive the surface.
unsafe fn create(
    Instance { entry, raw: instance, .. }: &Instance,
    display: RawDisplayHandle,
    window: RawWindowHandle,
) -> ash::prelude::VkResult<vk::SurfaceKHR> {
    // ash-window 0.13 sets a layer's Retina scale only once. This one follows its view's.
    #[cfg(target_os = "macos")]
    if let RawWindowHandle::AppKit(window) = window {
        // SAFETY: passed on to the caller. The view and the surface each retain the layer.
        return unsafe {
            let layer = raw_window_metal::Layer::from_ns_view(window.ns_view);
            let info = vk::MetalSurfaceCreateInfoEXT::default().layer(layer.as_ptr().as_ptr());
            ash::ext::metal_surface::Instance::new(entry, instance)
                .create_metal_surface(&info, None)
        };
    }
    // SAFETY: passed on to the caller.
    unsafe { ash_window::create_surface(entry, instance, display, window, None) }
}
