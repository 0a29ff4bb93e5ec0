//! Shows a canvas's finished picture in a window.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::adapter::Adapter;
use super::barrier::{Use, transition};
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::image::{Image, extent};
use super::owned::{Owned, lock};
use super::queue::Submission;
use super::surface::Surface;
use super::{Canvas, CanvasOptions, Error, Gpu, GpuOptions, Result};

/// A hidden window may never give up an image, and must not stop the program.
const ACQUIRE_TIMEOUT_NS: u64 = 250_000_000;
/// A failure that should pass is believed once it has come this often with no picture shown.
const MOST_FAILURES: u32 = 600;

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
            acquired: None,
            failures: 0,
            gpu,
            surface,
        });
        Ok(canvas)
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
    /// The image that the next frame goes to. The window system signals the semaphore when it has
    /// let go of that image, and the copy waits for it.
    acquired: Option<(u32, Owned<vk::Semaphore>)>,
    failures: u32,
    gpu: Gpu,
    surface: Surface,
}

impl Swapchain {
    /// Submits a frame, and shows its picture if the window can take one just now. The semaphore
    /// must be kept until the work is done.
    pub fn submit_and_show(
        &mut self,
        mut commands: Commands,
        picture: &Image,
        window_size: UVec2,
    ) -> Result<(Submission, Option<Owned<vk::Semaphore>>)> {
        self.acquire(window_size)?;
        let Some((index, acquired)) = self.acquired.take() else {
            return Ok((self.gpu.submit(commands, &[], &[])?, None));
        };
        let (target, copied) = &self.images[index as usize];
        self.copy(&mut commands, picture, *target);
        let at = |semaphore, stage| {
            [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)]
        };
        let wait = at(acquired.raw, vk::PipelineStageFlags2::TRANSFER);
        let work = self.gpu.submit(
            commands,
            &wait,
            &at(copied.raw, vk::PipelineStageFlags2::ALL_COMMANDS),
        )?;

        let (semaphores, swapchains, indices) = ([copied.raw], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&semaphores)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the queue is locked, and the image was acquired and left ready to present.
        match unsafe { self.api.queue_present(*lock(&self.gpu.device.queue), &info) } {
            Ok(false) => self.failures = 0,
            Ok(true) => (self.made_for, self.failures) = (None, 0),
            Err(error) => self.forgive(error)?,
        }
        Ok((work, Some(acquired)))
    }

    /// Waits for an image to show the next frame in. There is none if the window can't take one.
    pub fn acquire(&mut self, size: UVec2) -> Result<()> {
        // A window that is being resized can outdate a swapchain as soon as it is made.
        for _ in 0..2 {
            if self.acquired.is_some() || self.made_for != Some(size) && !self.recreate(size)? {
                break;
            }
            let signal = semaphore(&self.gpu.device, "acquired")?;
            // SAFETY: the swapchain is current, and the semaphore is new.
            match unsafe {
                self.api.acquire_next_image(
                    self.raw,
                    ACQUIRE_TIMEOUT_NS,
                    signal.raw,
                    vk::Fence::null(),
                )
            } {
                // A suboptimal image is still acquired, and must be presented.
                Ok((index, _suboptimal)) => self.acquired = Some((index, signal)),
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => break,
                Err(error) => self.forgive(error)?,
            }
        }
        Ok(())
    }

    /// Arranges for a new swapchain if that may mend a failure, and else passes the failure on.
    fn forgive(&mut self, error: vk::Result) -> Result<()> {
        match error {
            vk::Result::ERROR_OUT_OF_DATE_KHR => {}
            // NVIDIA's driver gives the first in a fast resize (Vulkan-Docs#828), and AMD's gives the
            // second on Alt+Tab, to programs that never asked for that mode (xash3d-fwgs#365).
            vk::Result::ERROR_INITIALIZATION_FAILED
            | vk::Result::ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT
                if self.failures < MOST_FAILURES =>
            {
                self.failures += 1
            }
            _ => return Err(error.into()),
        }
        self.made_for = None;
        Ok(())
    }

    /// A blit, since it also converts between BGRA and RGBA and stretches a picture of another size.
    fn copy(&self, commands: &mut Commands, picture: &Image, target: vk::Image) {
        let colour = vk::ImageAspectFlags::COLOR;
        let corners = |size: UVec2| {
            [Default::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
        };
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(colour).layer_count(1);
        let filter =
            if picture.desc.size == self.size { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let region = vk::ImageBlit::default()
            .src_subresource(layers)
            .src_offsets(corners(picture.desc.size))
            .dst_subresource(layers)
            .dst_offsets(corners(self.size));
        commands.image_barriers(&[transition(target, colour, Use::Acquired, Use::CopyTarget)]);
        let (source, from, to) =
            (picture.handle.raw, Use::CopySource.layout(), Use::CopyTarget.layout());
        // SAFETY: each region is its whole image, and the frame keeps the picture alive.
        unsafe {
            self.gpu.device.raw.cmd_blit_image(
                commands.raw,
                source,
                from,
                target,
                to,
                &[region],
                filter,
            )
        };
        commands.image_barriers(&[transition(target, colour, Use::CopyTarget, Use::Present)]);
    }

    /// Returns false if the window can't have a swapchain just now, as when it is minimised.
    fn recreate(&mut self, wanted: UVec2) -> Result<bool> {
        let (api, surface, adapter) =
            (&self.surface.api, self.surface.raw, self.gpu.device.adapter.raw);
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
            .clipped(true);

        self.made_for = None;
        self.gpu.device.wait_idle();
        // MoltenVK before 1.4.2 can shrink the window's picture to 1 x 1 if it is handed the old
        // swapchain (MoltenVK#2226), so that goes first.
        // SAFETY: every choice is one that the surface offers, and nothing uses the old images.
        let images = unsafe {
            self.api.destroy_swapchain(std::mem::take(&mut self.raw), None);
            match self.api.create_swapchain(&info, None) {
                Ok(raw) => self.raw = raw,
                Err(error) => return self.forgive(error).map(|()| false),
            }
            self.api.get_swapchain_images(self.raw)?
        };
        let with_semaphore = |image| Ok((image, semaphore(&self.gpu.device, "copied")?));
        self.images = images.into_iter().map(with_semaphore).collect::<Result<_>>()?;
        (self.size, self.made_for) = (size, Some(wanted));
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A semaphore may be destroyed only once its signal has been waited for.
        if let (Some((_, signal)), Ok(commands)) = (&self.acquired, self.gpu.begin()) {
            let wait = vk::SemaphoreSubmitInfo::default()
                .semaphore(signal.raw)
                .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
            drop(self.gpu.submit(commands, &[wait], &[]));
        }
        self.gpu.device.wait_idle();
        // SAFETY: the queue is idle.
        unsafe { self.api.destroy_swapchain(self.raw, None) }
    }
}

fn semaphore(device: &Arc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: plain creation.
    Ok(Owned::new(device, name, unsafe { device.raw.create_semaphore(&Default::default(), None) }?))
}
