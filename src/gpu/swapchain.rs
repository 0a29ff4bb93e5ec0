//! Shows a canvas's finished picture in a window.

use std::any::Any;
use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::adapter::Adapter;
use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::image::{Image, extent, mip_level};
use super::instance::Instance;
use super::owned::{Owned, lock};
use super::queue::Submission;
use super::{Canvas, CanvasOptions, Error, Gpu, GpuOptions, Result};

/// A hidden window may never give up an image, and must not stop the program.
const ACQUIRE_TIMEOUT_NS: u64 = 1_000_000_000;

impl Canvas {
    /// Opens the best GPU that can show pictures in this window, and a canvas that does.
    /// `options` is told which device was chosen. Call [`Canvas::resize`] as the window changes.
    pub fn for_window(
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
        gpu_options: &GpuOptions,
        options: impl FnOnce(&super::DeviceInfo) -> CanvasOptions,
    ) -> Result<Self> {
        let surface = Surface::new(window, gpu_options)?;
        let adapter = Adapter::choose(&surface.instance, gpu_options.device, &|device, family| {
            // SAFETY: a query on a live surface.
            unsafe { surface.api.get_physical_device_surface_support(device, family, surface.raw) }
                .unwrap_or(false)
        })?;
        let gpu = Gpu::on(Device::new(surface.instance.clone(), adapter, true)?);
        let options = options(gpu.info());
        let mut canvas = Self::new(&gpu, options)?;
        canvas.swapchain = Some(Swapchain {
            api: khr::swapchain::Device::new(&surface.instance.raw, &gpu.device.raw),
            raw: vk::SwapchainKHR::null(),
            images: Vec::new(),
            size: UVec2::ZERO,
            made_for: None,
            vsync: options.vsync,
            device: gpu.device.clone(),
            surface,
        });
        Ok(canvas)
    }
}

struct Surface {
    raw: vk::SurfaceKHR,
    api: khr::surface::Instance,
    instance: Arc<Instance>,
    /// The window must outlive its surface.
    _window: Arc<dyn Any + Send + Sync>,
}

impl Surface {
    fn new(
        window: Arc<impl HasDisplayHandle + HasWindowHandle + Send + Sync + 'static>,
        options: &GpuOptions,
    ) -> Result<Self> {
        let gone = |error| Error::Misuse(format!("the window is not open: {error}"));
        let display = window.display_handle().map_err(gone)?.as_raw();
        let handle = window.window_handle().map_err(gone)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display)?;
        let instance = Arc::new(Instance::new(options.validation.clone(), extensions)?);
        // SAFETY: the instance has the extensions, and the window is held for the surface's life.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }?;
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

pub(super) struct Swapchain {
    raw: vk::SwapchainKHR,
    api: khr::swapchain::Device,
    /// Each image has its own semaphore, which the copy signals and presenting waits for. Only
    /// getting that same image back proves that the semaphore is free again.
    images: Vec<(vk::Image, Owned<vk::Semaphore>)>,
    size: UVec2,
    /// The canvas size that the images were made for; `None` if they need making again.
    made_for: Option<UVec2>,
    vsync: bool,
    device: Arc<Device>,
    surface: Surface,
}

impl Swapchain {
    /// Submits a frame, and shows its picture if the window can take one just now. The semaphore
    /// must be kept until the work is done.
    pub fn submit_and_show(
        &mut self,
        gpu: &Gpu,
        mut commands: Commands,
        picture: &Image,
    ) -> Result<(Submission, Option<Owned<vk::Semaphore>>)> {
        // The window system signals this when it has let go of the image; the copy waits for it.
        let acquired = semaphore(&self.device, "acquired")?;
        let Some(index) = self.acquire(picture.desc.size, acquired.raw)? else {
            return Ok((gpu.submit(commands, &[], &[])?, None));
        };
        let (target, copied) = &self.images[index as usize];
        self.copy(&mut commands, picture, *target);
        let at = |semaphore, stage| {
            [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)]
        };
        let wait = at(acquired.raw, vk::PipelineStageFlags2::TRANSFER);
        let work =
            gpu.submit(commands, &wait, &at(copied.raw, vk::PipelineStageFlags2::ALL_COMMANDS))?;

        let (semaphores, swapchains, indices) = ([copied.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&semaphores)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the queue is locked, and the image was acquired and left ready to present.
        match unsafe { self.api.queue_present(*lock(&self.device.queue), &info) } {
            Ok(false) => {}
            Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(error) => return Err(error.into()),
        }
        Ok((work, Some(acquired)))
    }

    fn acquire(&mut self, size: UVec2, signal: vk::Semaphore) -> Result<Option<u32>> {
        // A window that is being resized can outdate a swapchain as soon as it is made.
        for _ in 0..2 {
            if self.made_for != Some(size) && !self.recreate(size)? {
                break;
            }
            // SAFETY: the swapchain is current, and the semaphore is new.
            match unsafe {
                self.api.acquire_next_image(self.raw, ACQUIRE_TIMEOUT_NS, signal, vk::Fence::null())
            } {
                // A suboptimal image is still acquired, and must be presented.
                Ok((index, _suboptimal)) => return Ok(Some(index)),
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    /// A blit, since it also converts between BGRA and RGBA and covers a moment's size mismatch.
    fn copy(&self, commands: &mut Commands, picture: &Image, target: vk::Image) {
        let colour = vk::ImageAspectFlags::COLOR;
        let corners = |size: UVec2| {
            [Default::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
        };
        let region = vk::ImageBlit::default()
            .src_subresource(mip_level(colour, 0))
            .src_offsets(corners(picture.desc.size))
            .dst_subresource(mip_level(colour, 0))
            .dst_offsets(corners(self.size));
        commands.raw_image_barrier(target, colour, Use::Acquired, Use::CopyTarget);
        let (source, from, to) =
            (picture.handle.raw, Use::CopySource.layout(), Use::CopyTarget.layout());
        // SAFETY: each region is its whole image, and the frame keeps the picture alive.
        unsafe {
            self.device.raw.cmd_blit_image(
                commands.raw,
                source,
                from,
                target,
                to,
                &[region],
                vk::Filter::NEAREST,
            )
        };
        commands.raw_image_barrier(target, colour, Use::CopyTarget, Use::Present);
    }

    /// Returns false if the window has no area, as when it is minimised.
    fn recreate(&mut self, wanted: UVec2) -> Result<bool> {
        let (api, surface, adapter) =
            (&self.surface.api, self.surface.raw, self.device.adapter.raw);
        // SAFETY: queries on a live surface.
        let (limits, formats, modes) = unsafe {
            (
                api.get_physical_device_surface_capabilities(adapter, surface)?,
                api.get_physical_device_surface_formats(adapter, surface)?,
                api.get_physical_device_surface_present_modes(adapter, surface)?,
            )
        };
        let vector = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        let size = match limits.current_extent.width {
            // Wayland leaves the size to us.
            u32::MAX => {
                wanted.max(vector(limits.min_image_extent)).min(vector(limits.max_image_extent))
            }
            _ => vector(limits.current_extent),
        };
        if size.min_element() == 0 {
            return Ok(false);
        }
        let format = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM]
            .into_iter()
            .map(|format| vk::SurfaceFormatKHR {
                format,
                color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR,
            })
            .find(|format| formats.contains(format))
            .ok_or_else(|| Error::Unsupported("the window takes no 8-bit colour format".into()))?;
        let usage = vk::ImageUsageFlags::TRANSFER_DST;
        require!(limits.supported_usage_flags.contains(usage), Unsupported, "copying to a window");
        // Only FIFO is guaranteed.
        let mode = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX]
            .into_iter()
            .find(|mode| !self.vsync && modes.contains(mode))
            .unwrap_or(vk::PresentModeKHR::FIFO);
        let most_images =
            if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // The lowest bit: opaque, if the window can be.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(usage)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(mode)
            .clipped(true)
            .old_swapchain(self.raw);

        self.made_for = None;
        self.device.wait_idle();
        // SAFETY: every choice is one that the surface offers, and nothing uses the old images.
        // The old swapchain is retired even if making the new one fails.
        let images = unsafe {
            let created = self.api.create_swapchain(&info, None);
            self.api.destroy_swapchain(std::mem::take(&mut self.raw), None);
            self.raw = created?;
            self.api.get_swapchain_images(self.raw)?
        };
        let with_semaphore = |image| Ok((image, semaphore(&self.device, "copied")?));
        self.images = images.into_iter().map(with_semaphore).collect::<Result<_>>()?;
        (self.size, self.made_for) = (size, Some(wanted));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the queue is idle.
        unsafe { self.api.destroy_swapchain(self.raw, None) }
    }
}

fn semaphore(device: &Arc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: plain creation.
    Ok(Owned::new(device, name, unsafe { device.raw.create_semaphore(&Default::default(), None) }?))
}
