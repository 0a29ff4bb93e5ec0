//! Vertex, index and uniform buffers, in the GPU's own memory.

use std::marker::PhantomData;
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
    /// in flight keep the value that they had.
    pub fn write(&self, value: &T) -> Result<()> {
        self.gpu.upload(|commands| {
            commands.buffer_barrier(Use::Discarded, Use::CopyTarget);
            commands.copy_to_buffer(bytemuck::bytes_of(value), &self.raw)
        })
    }
}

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
    gpu.upload(|commands| commands.copy_to_buffer(bytes, &buffer))?;
    Ok(buffer)
}

impl Commands {
    pub(super) fn copy_to_buffer(&mut self, bytes: &[u8], target: &Arc<RawBuffer>) -> Result<()> {
        if !bytes.is_empty() {
            let (staging, offset) = self.stage(bytes)?;
            let region = vk::BufferCopy::default().src_offset(offset).size(bytes.len() as u64);
            self.keep(target);
            // SAFETY: both buffers hold that many bytes, and live until the copy is done.
            unsafe {
                self.device.raw.cmd_copy_buffer(self.raw, staging, target.handle.raw, &[region])
            };
        }
        Ok(())
    }
}
