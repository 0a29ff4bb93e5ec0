//! Draws whose arguments lie in a buffer: lists that the CPU has made, and draws that a shader has.

use std::ops::Range;

use ash::vk;

use super::buffer::IndexSummary;
use super::error::require;
use super::layout::chosen;
use super::pass::BoundStream;
use super::queries::GpuDraws;
use super::queue::same_device;
use super::{MeshPool, Pass, PooledDraw, Result, StorageBuffer, Vertex};

crate::block! {
    /// The arguments of one indexed draw, as `VkDrawIndexedIndirectCommand` has them.
    #[derive(Default)]
    pub struct DrawIndexed {
        /// How many indices.
        pub index_count: u32,
        /// How many instances.
        pub instance_count: u32,
        /// The first of the indices.
        pub first_index: u32,
        /// What is added to each index.
        pub vertex_offset: i32,
        /// The first of the instances.
        pub first_instance: u32,
    }
}

const STRIDE: u32 = size_of::<DrawIndexed>() as u32;

impl Pass<'_> {
    /// Issues a list of draws as one command, or as one each on a device that can't, or with indices
    /// from a slice. Each is checked as [`Pass::draw_indexed`] is. A vertex that an offset takes past its buffer reads as zeros, or
    /// as another of that buffer's.
    pub fn multi_draw_indexed(&mut self, draws: &[DrawIndexed]) -> Result<()> {
        let end = |range: fn(&DrawIndexed) -> (u32, u32)| {
            draws
                .iter()
                .map(range)
                .map(|(first, count)| first.saturating_add(count))
                .max()
                .unwrap_or(0)
        };
        self.check_indices(&(0..end(|draw| (draw.first_index, draw.index_count))))?;
        require!(
            draws.iter().all(|draw| draw.vertex_offset >= 0),
            OutOfBounds,
            "a negative vertex offset"
        );
        let vertices = end(|draw| (draw.vertex_offset as u32, 1));
        self.check_state(vertices, end(|draw| (draw.first_instance, draw.instance_count)))?;
        let topology = chosen(&self.pipeline)?.topology;
        let triangles =
            draws.iter().map(|draw| topology.triangles(draw.index_count, draw.instance_count));
        self.work.triangles += triangles.sum::<u64>();

        if self.commands.device.adapter.has_multi_draw() && !self.are_indices_sliced {
            let (buffer, offset) = self.commands.stage(bytemuck::cast_slice(draws))?;
            // SAFETY: each draw has been checked, and robust access covers the vertices.
            unsafe { self.issue(buffer, offset, draws.len() as u32) };
            return Ok(());
        }
        for &DrawIndexed {
            index_count,
            instance_count,
            first_index,
            vertex_offset,
            first_instance,
        } in draws
        {
            self.work.commands += 1;
            let (device, raw) = (&self.commands.device.raw, self.commands.raw);
            // SAFETY: likewise.
            unsafe {
                device.cmd_draw_indexed(
                    raw,
                    index_count,
                    instance_count,
                    first_index,
                    vertex_offset,
                    first_instance,
                )
            };
        }
        Ok(())
    }

    /// Draws meshes of a pool, which becomes stream 0 and the indices. It takes one command for each
    /// of the pool's buffers, and keeps the order of the draws within each.
    pub fn draw_pooled<V: Vertex>(
        &mut self,
        pool: &MeshPool<V>,
        draws: &[PooledDraw],
    ) -> Result<()> {
        same_device(&self.commands.device, &pool.gpu.device)?;
        self.commands.keep(&pool.epoch);
        let mut list = Vec::with_capacity(draws.len());
        for (number, (buffer, _)) in pool.buffers.iter().enumerate() {
            list.clear();
            list.extend(draws.iter().filter(|it| it.buffer == number).map(|it| it.draw));
            if !list.is_empty() {
                self.commands.keep(buffer);
                let (place, stride) = ((buffer.handle.raw, 0), size_of::<V>());
                self.bind_stream(
                    0,
                    place,
                    BoundStream { stride, count: (buffer.size / stride) as u32 },
                )?;
                let count = (buffer.size / size_of::<u16>()) as u32;
                // Each mesh's indices were checked as it was added.
                let kind = vk::IndexType::UINT16;
                self.bind_indices(
                    place,
                    IndexSummary { kind, count, vertices_needed: 0, has_restart: false },
                );
                self.multi_draw_indexed(&list)?;
            }
        }
        Ok(())
    }

    /// Issues draws whose arguments a compute shader may have written.
    ///
    /// # Safety
    /// When the GPU reads them, each draw's indices must lie in the index buffer, and its
    /// `first_instance` must be 0, which is all that some devices take. Robust access covers vertices
    /// and instances, so any `instance_count` and `vertex_offset` are safe.
    pub unsafe fn draw_indexed_indirect(
        &mut self,
        buffer: &StorageBuffer<DrawIndexed>,
        draws: Range<u32>,
    ) -> Result<()> {
        same_device(&self.commands.device, &buffer.raw.handle.device)?;
        let count = buffer.count();
        require!(
            draws.start <= draws.end && draws.end <= count,
            OutOfBounds,
            "draws {draws:?} of {count}"
        );
        self.check_indices(&(0..0))?;
        require!(
            !self.are_indices_sliced,
            Misuse,
            "an indirect draw needs an `IndexBuffer`, not a slice"
        );
        self.check_state(0, 0)?;
        self.commands.keep(&buffer.raw);
        self.commands.reading.push(buffer.raw.readers.clone());
        // SAFETY: passed on to the caller.
        unsafe { self.issue(buffer.raw(), u64::from(draws.start * STRIDE), draws.len() as u32) };
        let topology = chosen(&self.pipeline)?.topology;
        self.work.gpu_draws.push(GpuDraws { buffer: buffer.raw.clone(), draws, topology });
        Ok(())
    }

    /// # Safety
    /// The buffer must hold so many valid draws from that offset on, until the frame is finished.
    unsafe fn issue(&mut self, buffer: vk::Buffer, offset: u64, count: u32) {
        let (device, raw) = (&self.commands.device, self.commands.raw);
        let most = if device.adapter.has_multi_draw() {
            device.adapter.limits.max_draw_indirect_count
        } else {
            1
        };
        for first in (0..count).step_by(most as usize) {
            self.work.commands += 1;
            let offset = offset + u64::from(first) * u64::from(STRIDE);
            // SAFETY: passed on to the caller.
            unsafe {
                device.raw.cmd_draw_indexed_indirect(
                    raw,
                    buffer,
                    offset,
                    most.min(count - first),
                    STRIDE,
                )
            };
        }
    }
}
