//! Many meshes in a few large buffers, so that one command can draw any of them.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Flags;
use gpu_allocator::MemoryLocation;
use range_alloc::RangeAllocator;

use super::error::require;
use super::memory::RawBuffer;
use super::{DrawIndexed, Gpu, Result, Vertex};

/// Each buffer is twice the size of the one before, up to this.
const LARGEST_BUFFER_BYTES: usize = 256 << 20;

/// Where a mesh lies in its [`MeshPool`].
#[derive(Debug)]
pub struct PooledMesh {
    buffer: usize,
    /// In vertices. Its indices follow its vertices.
    slots: Range<u32>,
    indices: Range<u32>,
}

impl PooledMesh {
    /// What `gl_VertexIndex` is for its first vertex.
    pub fn first_vertex(&self) -> u32 {
        self.slots.start
    }

    /// A draw of some of its indices, for [`Pass::draw_pooled`](super::Pass::draw_pooled). Indices
    /// past its last are left out.
    pub fn draw(&self, indices: Range<u32>, instances: Range<u32>) -> PooledDraw {
        let end = indices.end.min(self.indices.len() as u32);
        let draw = DrawIndexed {
            index_count: end.saturating_sub(indices.start),
            instance_count: instances.len() as u32,
            first_index: self.indices.start + indices.start.min(end),
            vertex_offset: self.slots.start as i32,
            first_instance: instances.start,
        };
        PooledDraw { buffer: self.buffer, draw }
    }
}

/// A draw of part of a [`PooledMesh`].
#[derive(Clone, Copy, Debug)]
pub struct PooledDraw {
    pub(super) buffer: usize,
    pub(super) draw: DrawIndexed,
}

/// Meshes with 16-bit indices. It grows as they are added, and reuses the room of those removed.
pub struct MeshPool<V> {
    pub(super) gpu: Gpu,
    pub(super) buffers: Vec<(Arc<RawBuffer>, RangeAllocator<u32>)>,
    /// All work that uses the pool holds a clone of this, so a count of 1 says that it is done.
    pub(super) epoch: Arc<()>,
    /// Removed since the epoch began, and in each earlier one whose work may still be running.
    removed: Vec<PooledMesh>,
    retiring: VecDeque<(Arc<()>, Vec<PooledMesh>)>,
    first_bytes: usize,
    vertex: PhantomData<V>,
}

impl<V: Vertex> MeshPool<V> {
    /// An empty pool, whose first buffer will have about this many bytes.
    pub fn new(gpu: &Gpu, first_bytes: usize) -> Self {
        let (buffers, epoch, removed, retiring, vertex) = Default::default();
        Self { gpu: gpu.clone(), buffers, epoch, removed, retiring, first_bytes, vertex }
    }

    /// Uploads a mesh, for the next frame to be submitted.
    pub fn add(&mut self, vertices: &[V], indices: &[u16]) -> Result<PooledMesh> {
        let stride = size_of::<V>();
        require!(
            stride.is_multiple_of(4),
            Misuse,
            "a pooled vertex's size must be a multiple of 4 bytes"
        );
        let (largest, count) = (indices.iter().copied().max(), vertices.len());
        require!(
            largest.is_none_or(|index| usize::from(index) < count.min(u16::MAX.into())),
            OutOfBounds,
            "index {} of {count} vertices",
            largest.unwrap_or_default()
        );
        let vertices: &[u8] = bytemuck::cast_slice(vertices);
        let bytes = vertices.len() + size_of_val(indices);
        let (buffer, slots) = self.allocate(bytes.div_ceil(stride).max(1))?;
        let start = slots.start as usize * stride;
        let first_index = ((start + size_of_val(vertices)) / size_of::<u16>()) as u32;
        let mesh =
            PooledMesh { buffer, slots, indices: first_index..first_index + indices.len() as u32 };
        // No frame in flight reads this room, so the copy needs no barrier and waits for none.
        let uploaded = self.gpu.upload(|commands| {
            commands.keep(&self.epoch);
            let target = &self.buffers[buffer].0;
            commands.copy_to_buffer(vertices, target, start)?;
            commands.copy_to_buffer(bytemuck::cast_slice(indices), target, start + vertices.len())
        });
        match uploaded {
            Ok(()) => Ok(mesh),
            Err(error) => {
                self.remove(mesh);
                Err(error)
            }
        }
    }

    /// Frees a mesh of this pool's, once the frames that may draw it have finished.
    pub fn remove(&mut self, mesh: PooledMesh) {
        self.removed.push(mesh);
    }

    fn allocate(&mut self, slots: usize) -> Result<(usize, Range<u32>)> {
        if !self.removed.is_empty() {
            self.retiring
                .push_back((std::mem::take(&mut self.epoch), std::mem::take(&mut self.removed)));
        }
        while let Some((_, meshes)) =
            self.retiring.pop_front_if(|(epoch, _)| Arc::strong_count(epoch) == 1)
        {
            for mesh in meshes {
                self.buffers[mesh.buffer].1.free_range(mesh.slots);
            }
        }
        let mut spaces = self.buffers.iter_mut().map(|(_, space)| space).enumerate();
        if let Some(found) = spaces
            .find_map(|(buffer, space)| Some((buffer, space.allocate_range(slots as u32).ok()?)))
        {
            return Ok(found);
        }
        let usual = self.buffers.last().map_or(self.first_bytes, |(last, _)| 2 * last.size);
        let capacity = (usual.min(LARGEST_BUFFER_BYTES) / size_of::<V>()).max(slots);
        let usage = Flags::VERTEX_BUFFER | Flags::INDEX_BUFFER | Flags::TRANSFER_DST;
        let bytes = capacity * size_of::<V>();
        let buffer =
            RawBuffer::new(&self.gpu.device, "mesh pool", bytes, usage, MemoryLocation::GpuOnly)?;
        self.buffers.push((Arc::new(buffer), RangeAllocator::new(0..capacity as u32)));
        self.allocate(slots)
    }
}

impl<V> fmt::Debug for MeshPool<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("MeshPool")
            .field("buffers", &self.buffers.len())
            .finish_non_exhaustive()
    }
}
