//! The open GPU: staged uploads, and work submitted to its one queue.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::adapter::Adapter;
use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::instance::Instance;
use super::owned::lock;
use super::sampler::Samplers;
use super::{ComputePass, DeviceInfo, Error, Result, ValidationLog};

/// How to open a GPU.
#[derive(Clone, Debug, Default)]
pub struct GpuOptions {
    /// A [`DeviceInfo::index`]; by default the best usable device.
    pub device: Option<usize>,
    /// Turns on core and synchronization validation, whose messages go here.
    pub validation: Option<ValidationLog>,
}

/// What is alive on a GPU, for finding leaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceUsage {
    /// Vulkan objects.
    pub objects: usize,
    /// Memory that they hold.
    pub bytes: u64,
}

/// An open Vulkan device. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub(super) device: Arc<Device>,
    /// Copies that go to the queue ahead of the next submission.
    uploads: Arc<Mutex<Option<Commands>>>,
    spare: Arc<Mutex<Vec<Commands>>>,
    pub(super) samplers: Arc<Samplers>,
}

impl Gpu {
    /// Opens a device, with no window.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let instance = Arc::new(Instance::new(options.validation.clone(), &[])?);
        let adapter = Adapter::choose(&instance, options.device, &|_, _| true)?;
        Ok(Self::on(Device::new(instance, adapter, false)?))
    }

    pub(super) fn on(device: Arc<Device>) -> Self {
        Self { device, uploads: Arc::default(), spare: Arc::default(), samplers: Arc::default() }
    }

    /// Which device this is, and what it can do.
    pub fn info(&self) -> &DeviceInfo {
        &self.device.adapter.info
    }

    /// What is alive now. A new resource lives at least until the next frame has uploaded it.
    pub fn usage(&self) -> ResourceUsage {
        let bytes = lock(&self.device.allocator).generate_report().total_allocated_bytes;
        ResourceUsage { objects: self.device.live_objects.load(Relaxed), bytes }
    }

    /// Runs compute shaders outside any frame, and waits for them.
    pub fn compute(&self, dispatch: impl FnOnce(&mut ComputePass) -> Result<()>) -> Result<()> {
        let mut commands = self.begin()?;
        ComputePass::run(&mut commands, dispatch).0?;
        self.submit(commands, &[], &[])?.wait()
    }

    /// The way out, for what this layer doesn't wrap. All that you do with them is `unsafe`, and
    /// what you make must be destroyed before the last clone of this `Gpu` is.
    pub fn raw(&self) -> (&ash::Instance, vk::PhysicalDevice, &ash::Device) {
        (&self.device.instance.raw, self.device.adapter.raw, &self.device.raw)
    }

    pub(super) fn begin(&self) -> Result<Commands> {
        let spare = lock(&self.spare).pop();
        let mut commands = spare.map_or_else(|| Commands::new(&self.device), Ok)?;
        commands.begin()?;
        Ok(commands)
    }

    /// Records copies that are finished before any later submission draws.
    pub(super) fn upload(&self, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<()> {
        match &mut *lock(&self.uploads) {
            Some(commands) => record(commands),
            none => record(none.insert(self.begin()?)),
        }
    }

    pub(super) fn submit(
        &self,
        mut commands: Commands,
        wait: &[vk::SemaphoreSubmitInfo],
        signal: &[vk::SemaphoreSubmitInfo],
    ) -> Result<Submission> {
        // Locked first, so that another thread's work can't overtake uploads that it relies on.
        let queue = lock(&self.device.queue);
        if self.device.is_lost.load(Relaxed) {
            return Err(Error::DeviceLost);
        }
        let fence = commands.fence.raw;
        commands.reading.clear();
        let mut batch = Vec::from_iter(lock(&self.uploads).take());
        if let Some(uploads) = batch.first_mut() {
            uploads.buffer_barrier(
                &[Use::CopyTarget],
                &[Use::BufferRead, Use::Storage, Use::CopySource],
            );
            // Should they not arrive, later frames would read buffers that were never filled.
            self.device.is_lost.store(true, Relaxed);
        }
        batch.push(commands);

        let mut buffers = Vec::new();
        for commands in &batch {
            // SAFETY: it is recording, and every rendering and query in it has been ended.
            unsafe { self.device.raw.end_command_buffer(commands.raw) }?;
            buffers.push(vk::CommandBufferSubmitInfo::default().command_buffer(commands.raw));
        }
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(signal);
        #[cfg(test)]
        faults::strike(vk::Result::ERROR_OUT_OF_HOST_MEMORY)
            .and(faults::strike(vk::Result::ERROR_DEVICE_LOST))?;
        // SAFETY: the queue is locked, the fence is unsignalled, and the `Submission` holds all
        // that the work uses until the fence says that it is done.
        unsafe { self.device.raw.queue_submit2(*queue, &[info], fence) }?;
        self.device.is_lost.store(false, Relaxed);
        Ok(Submission { gpu: self.clone(), batch, fence })
    }
}

/// Clones are equal. Two that were opened apart are not, even on one device.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.device, &other.device)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Gpu").field("name", &self.info().name).finish_non_exhaustive()
    }
}

/// Work that the GPU may still be doing. Dropping it waits.
pub(super) struct Submission {
    gpu: Gpu,
    batch: Vec<Commands>,
    fence: vk::Fence,
}

impl Submission {
    /// True also if the device is lost, which `wait` then reports.
    pub fn is_finished(&self) -> bool {
        // SAFETY: `batch` holds the fence.
        unsafe { self.gpu.device.raw.get_fence_status(self.fence) }.unwrap_or(true)
    }

    /// Vulkan promises that this ends, with an error if the device is lost.
    pub fn wait(&self) -> Result<()> {
        #[cfg(test)]
        faults::strike(vk::Result::ERROR_DEVICE_LOST)?;
        // SAFETY: `batch` holds the fence.
        Ok(unsafe { self.gpu.device.raw.wait_for_fences(&[self.fence], true, u64::MAX) }?)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        if self.wait().is_err() {
            // A wait can also fail for want of memory, with the work still running.
            return self.gpu.device.wait_idle();
        }
        for mut commands in self.batch.drain(..) {
            // SAFETY: the work has finished.
            if unsafe { commands.reset() }.is_ok() {
                lock(&self.gpu.spare).push(commands);
            }
        }
    }
}

/// Handles mean nothing to any device but the one that made them.
pub(super) fn same_device(a: &Arc<Device>, b: &Arc<Device>) -> Result<()> {
    require!(Arc::ptr_eq(a, b), Misuse, "a resource was made on another `Gpu`");
    Ok(())
}

/// Failures that a test can't cause for real.
#[cfg(test)]
pub(crate) mod faults {
    use std::cell::Cell;

    use ash::vk;

    thread_local!(static PLANNED: Cell<Option<(vk::Result, usize)>> = const { Cell::new(None) });

    /// Makes this thread's calls that can fail in this way do so, after some have succeeded.
    pub fn plan(fault: Option<(vk::Result, usize)>) {
        PLANNED.set(fault);
    }

    pub fn strike(fault: vk::Result) -> Result<(), vk::Result> {
        match PLANNED.get() {
            Some((planned, 0)) if planned == fault => return Err(fault),
            Some((planned, left)) if planned == fault => PLANNED.set(Some((fault, left - 1))),
            _ => {}
        }
        Ok(())
    }
}
