//! Vertex, index, uniform and storage buffers, in the GPU's own memory.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::barrier::Use;
use super::commands::Commands;
use super::error::require;
use super::memory::RawBuffer;
use super::{Block, Gpu, Result, Vertex};

/// Vertices or instances, for one stream of a declaration.
#[derive(Clone, Debug)]
pub struct VertexBuffer {
    pub(super) raw: Arc<RawBuffer>,
    pub(super) stride: usize,
}

impl VertexBuffer {
    /// Uploads the vertices.
    pub fn new<V: Vertex>(gpu: &Gpu, vertices: &[V]) -> Result<Self> {
        Self::from_bytes(gpu, bytemuck::cast_slice(vertices), size_of::<V>())
    }

    /// Uploads vertices whose layout is known only at run time.
    pub fn from_bytes(gpu: &Gpu, bytes: &[u8], stride: usize) -> Result<Self> {
        let length = bytes.len();
        let whole = stride > 0 && length.is_multiple_of(stride);
        require!(whole, Misuse, "{length} bytes are not a whole number of {stride}-byte vertices");
        Ok(Self {
            raw: filled(gpu, "vertices", bytes, vk::BufferUsageFlags::VERTEX_BUFFER)?,
            stride,
        })
    }

    /// The number of vertices.
    pub fn count(&self) -> u32 {
        (self.raw.size / self.stride) as u32
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for u32 {}
}

/// `u16` or `u32`. The type's largest value restarts a strip, in a pipeline that asks for that.
pub trait Index: Pod + Ord + Into<u32> + sealed::Sealed {
    /// The index that ends one strip and begins the next.
    const RESTART: Self;
}

impl Index for u16 {
    const RESTART: Self = Self::MAX;
}

impl Index for u32 {
    const RESTART: Self = Self::MAX;
}

/// What a draw must know of some indices to be sure that they stay inside its vertices.
#[derive(Clone, Copy, Debug)]
pub(super) struct IndexSummary {
    pub kind: vk::IndexType,
    pub count: u32,
    /// One more than the largest index other than the restart one.
    pub vertices_needed: u32,
    pub has_restart: bool,
}

impl IndexSummary {
    pub fn of<I: Index>(indices: &[I]) -> Self {
        let largest = indices.iter().copied().filter(|&index| index != I::RESTART).max();
        Self {
            kind: if size_of::<I>() == 2 { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 },
            count: indices.len() as u32,
            vertices_needed: largest.map_or(0, |index| index.into() + 1),
            has_restart: indices.contains(&I::RESTART),
        }
    }
}

/// Indices into vertex buffers.
#[derive(Clone, Debug)]
pub struct IndexBuffer {
    pub(super) raw: Arc<RawBuffer>,
    pub(super) summary: IndexSummary,
}

impl IndexBuffer {
    /// Uploads the indices.
    pub fn new<I: Index>(gpu: &Gpu, indices: &[I]) -> Result<Self> {
        let bytes = bytemuck::cast_slice(indices);
        let raw = filled(gpu, "indices", bytes, vk::BufferUsageFlags::INDEX_BUFFER)?;
        Ok(Self { raw, summary: IndexSummary::of(indices) })
    }

    /// The number of indices.
    pub fn count(&self) -> u32 {
        self.summary.count
    }
}

/// One block of uniforms.
#[derive(Debug)]
pub struct UniformBuffer<T> {
    pub(super) raw: Arc<RawBuffer>,
    gpu: Gpu,
    contents: PhantomData<T>,
}

impl<T: Block> UniformBuffer<T> {
    /// Uploads the first value.
    pub fn new(gpu: &Gpu, value: &T) -> Result<Self> {
        let limit = gpu.device.adapter.limits.max_uniform_buffer_range as usize;
        require!(size_of::<T>() <= limit, Unsupported, "`{}` is over {limit} bytes", T::NAME);
        let raw =
            filled(gpu, T::NAME, bytemuck::bytes_of(value), vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        Ok(Self { raw, gpu: gpu.clone(), contents: PhantomData })
    }

    /// Sets what the next frame to be submitted sees. The copy goes through the queue, so frames
    /// in flight keep the value that they had. It is an error if that frame has already used this
    /// buffer. For values that change often, [`Pass::uniforms`](super::Pass::uniforms) is quicker.
    pub fn write(&self, value: &T) -> Result<()> {
        self.raw.readers.require_none(T::NAME)?;
        self.gpu.upload(|commands| {
            commands.buffer_barrier(&[Use::BufferRead, Use::CopyTarget], &[Use::CopyTarget]);
            commands.copy_to_buffer(bytemuck::bytes_of(value), &self.raw, 0)
        })
    }
}

/// An array that compute shaders read and write. Draws can read it too: in their shaders, as
/// vertices or instances, or as their own arguments.
#[derive(Debug)]
pub struct StorageBuffer<T> {
    pub(super) raw: Arc<RawBuffer>,
    name: String,
    gpu: Gpu,
    contents: PhantomData<T>,
}

impl<T: Pod> StorageBuffer<T> {
    /// Uploads the items. `name` is for error messages and debugging tools.
    pub fn new(gpu: &Gpu, name: &str, items: &[T]) -> Result<Self> {
        let buffer = Self::blank(gpu, name, items.len())?;
        gpu.upload(|commands| {
            commands.copy_to_buffer(bytemuck::cast_slice(items), &buffer.raw, 0)
        })?;
        Ok(buffer)
    }

    /// Room for so many items, which may be anything until they are written.
    pub fn blank(gpu: &Gpu, name: &str, count: usize) -> Result<Self> {
        use vk::BufferUsageFlags as Flags;
        let is_whole = size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4);
        require!(is_whole, Misuse, "the size of an item of `{name}` must be a multiple of 4 bytes");
        let bytes = count.saturating_mul(size_of::<T>());
        let limit = gpu.device.adapter.limits.max_storage_buffer_range as usize;
        require!(bytes <= limit, Unsupported, "`{name}` is over {limit} bytes");
        let usage = Flags::STORAGE_BUFFER
            | Flags::VERTEX_BUFFER
            | Flags::INDIRECT_BUFFER
            | Flags::TRANSFER_DST
            | Flags::TRANSFER_SRC;
        let raw =
            Arc::new(RawBuffer::new(&gpu.device, name, bytes, usage, MemoryLocation::GpuOnly)?);
        Ok(Self { raw, name: name.into(), gpu: gpu.clone(), contents: PhantomData })
    }

    /// The number of items.
    pub fn count(&self) -> u32 {
        (self.raw.size / size_of::<T>()) as u32
    }

    /// Changes runs that don't overlap, each given with the number of its first item, for the next
    /// frame to be submitted. It is an error if that frame has already used this buffer.
    pub fn write<'a>(&self, runs: impl IntoIterator<Item = (u32, &'a [T])>) -> Result<()> {
        let mut runs = runs.into_iter().filter(|(_, items)| !items.is_empty()).peekable();
        if runs.peek().is_none() {
            return Ok(());
        }
        self.raw.readers.require_none(&self.name)?;
        self.gpu.upload(|commands| {
            commands.buffer_barrier(&STORAGE_USES, &[Use::CopyTarget]);
            runs.try_for_each(|(first, items)| {
                let (end, count) = (first as usize + items.len(), self.count() as usize);
                require!(
                    end <= count,
                    OutOfBounds,
                    "items {first}..{end} of {count} in `{}`",
                    self.name
                );
                let offset = first as usize * size_of::<T>();
                commands.copy_to_buffer(bytemuck::cast_slice(items), &self.raw, offset)
            })
        })
    }

    /// Waits for all submitted work, and returns the items.
    pub fn read(&self) -> Result<Vec<T>> {
        let (device, size, usage) =
            (&self.gpu.device, self.raw.size, vk::BufferUsageFlags::TRANSFER_DST);
        let mut copy = RawBuffer::new(device, "read-back", size, usage, MemoryLocation::GpuToCpu)?;
        let mut commands = self.gpu.begin()?;
        commands.read_back(&self.raw, 0..size, &copy, 0);
        commands.buffer_barrier(&[Use::CopyTarget], &[Use::HostRead]);
        self.gpu.submit(commands, &[], &[])?.wait()?;
        Ok(bytemuck::pod_collect_to_vec(copy.mapped()?))
    }

    /// The buffer, which lasts as long as this does.
    pub fn raw(&self) -> vk::Buffer {
        self.raw.handle.raw
    }
}

/// All that may have been done with a storage buffer.
pub(super) const STORAGE_USES: [Use; 4] =
    [Use::BufferRead, Use::Storage, Use::CopySource, Use::CopyTarget];

/// A discrete GPU's memory can't be mapped, so the bytes always go through a staging buffer.
fn filled(
    gpu: &Gpu,
    name: &str,
    bytes: &[u8],
    usage: vk::BufferUsageFlags,
) -> Result<Arc<RawBuffer>> {
    let usage = usage | vk::BufferUsageFlags::TRANSFER_DST;
    let buffer =
        Arc::new(RawBuffer::new(&gpu.device, name, bytes.len(), usage, MemoryLocation::GpuOnly)?);
    gpu.upload(|commands| commands.copy_to_buffer(bytes, &buffer, 0))?;
    Ok(buffer)
}

impl Commands {
    /// The caller keeps within both buffers, and holds the target until the work is done.
    pub(super) fn read_back(
        &mut self,
        source: &Arc<RawBuffer>,
        bytes: Range<usize>,
        target: &RawBuffer,
        start: usize,
    ) {
        if !bytes.is_empty() {
            let region = vk::BufferCopy {
                src_offset: bytes.start as u64,
                dst_offset: start as u64,
                size: bytes.len() as u64,
            };
            self.keep(source);
            // SAFETY: as above.
            unsafe {
                self.device.raw.cmd_copy_buffer(
                    self.raw,
                    source.handle.raw,
                    target.handle.raw,
                    &[region],
                )
            };
        }
    }

    pub(super) fn copy_to_buffer(
        &mut self,
        bytes: &[u8],
        target: &Arc<RawBuffer>,
        start: usize,
    ) -> Result<()> {
        if !bytes.is_empty() {
            let (staging, offset) = self.stage(bytes)?;
            let region = vk::BufferCopy::default()
                .src_offset(offset)
                .dst_offset(start as u64)
                .size(bytes.len() as u64);
            self.keep(target);
            // SAFETY: callers keep within the target, and both buffers live until the copy is done.
            unsafe {
                self.device.raw.cmd_copy_buffer(self.raw, staging, target.handle.raw, &[region])
            };
        }
        Ok(())
    }
}
