//! Draw calls, each checked before Vulkan sees it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::attachment::{Attachment, TargetFormat};
use super::buffer::IndexSummary;
use super::commands::Commands;
use super::error::require;
use super::image::extent;
use super::layout::{Arguments, chosen};
use super::pipeline::Compiled;
use super::queries::Work;
use super::queue::same_device;
use super::{
    Bindings, Block, Error, Index, IndexBuffer, Pipeline, Rate, Result, StorageBuffer, Vertex,
    VertexBuffer,
};

#[derive(Clone, Copy, Default)]
pub(super) struct BoundStream {
    pub stride: usize,
    pub count: u32,
}

/// One named, timed run of draws. As in Vulkan, what is set stays set until it is set again.
pub struct Pass<'a> {
    pub(super) commands: &'a mut Commands,
    attachments: &'a [Attachment],
    format: &'a TargetFormat,
    pub(super) pipeline: Option<Arc<Compiled>>,
    arguments: Arguments,
    streams: Vec<BoundStream>,
    indices: Option<IndexSummary>,
    /// Mesa 22's lavapipe ignores the index buffer's offset in an indirect draw, and a slice has one.
    pub(super) are_indices_sliced: bool,
    pub(super) work: Work,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        commands: &'a mut Commands,
        attachments: &'a [Attachment],
        format: &'a TargetFormat,
    ) -> Self {
        let size = attachments[0].drawn.desc.size;
        let [width, height] = size.as_vec2().to_array();
        // A negative height turns Vulkan's y, which points down, up.
        let viewport =
            vk::Viewport::default().y(height).width(width).height(-height).max_depth(1.0);
        // SAFETY: the command buffer is recording, and both are the target's size.
        unsafe {
            commands.device.raw.cmd_set_viewport(commands.raw, 0, &[viewport]);
            commands.device.raw.cmd_set_scissor(commands.raw, 0, &[extent(size).into()]);
        }
        let arguments = Arguments::new(vk::PipelineBindPoint::GRAPHICS);
        let (pipeline, streams, indices, are_indices_sliced, work) = Default::default();
        Self {
            commands,
            attachments,
            format,
            pipeline,
            arguments,
            streams,
            indices,
            are_indices_sliced,
            work,
        }
    }

    /// The size of what is being drawn to, in pixels.
    pub fn size(&self) -> UVec2 {
        self.attachments[0].drawn.desc.size
    }

    /// Confines later draws to a rectangle of pixels, counted from the top left.
    pub fn scissor(&mut self, origin: UVec2, size: UVec2) {
        let origin = origin.min(self.size());
        let offset = vk::Offset2D { x: origin.x as i32, y: origin.y as i32 };
        let area = vk::Rect2D { offset, extent: extent(size.min(self.size() - origin)) };
        // SAFETY: the rectangle lies within the target.
        unsafe { self.commands.device.raw.cmd_set_scissor(self.commands.raw, 0, &[area]) };
    }

    /// Chooses the pipeline, and with it the bindings that it was made with. Push constants must
    /// be given after this.
    pub fn pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        let compiled = &pipeline.0;
        same_device(&self.commands.device, &compiled.handle.device)?;
        require!(
            compiled.target == *self.format,
            Misuse,
            "`{}` was made for another kind of canvas or target",
            compiled.layout.name
        );
        self.arguments.choose(self.commands, compiled.handle.raw, &compiled.layout)?;
        self.commands.keep(compiled);
        self.pipeline = Some(compiled.clone());
        compiled.layout.bindings.as_ref().map_or(Ok(()), |bindings| self.bindings(bindings))
    }

    /// Swaps the pipeline's bindings for others of the same kinds, such as another texture.
    pub fn bindings(&mut self, bindings: &Bindings) -> Result<()> {
        self.arguments.bind(self.commands, bindings)
    }

    /// Sets the push constants, which are held against the shaders' block.
    pub fn push<T: Block>(&mut self, value: &T) -> Result<()> {
        self.arguments.push(self.commands, value)
    }

    /// Sets the block at `set = 1, binding = 0` for the draws that follow, in this pass and later
    /// ones. Each value gets a copy of its own, of up to 16 KiB.
    pub fn uniforms<T: Block>(&mut self, value: &T) -> Result<()> {
        self.commands.set_uniforms(value)
    }

    /// The command buffer, inside a rendering. What you bind with it is unknown to this pass.
    pub fn raw(&mut self) -> vk::CommandBuffer {
        self.commands.raw
    }

    /// Feeds a stream from a storage buffer, starting at one of its items.
    pub fn vertex_storage<V: Vertex>(
        &mut self,
        stream: u32,
        buffer: &StorageBuffer<V>,
        first: u32,
    ) -> Result<()> {
        same_device(&self.commands.device, &buffer.raw.handle.device)?;
        let (stride, count) = (size_of::<V>(), buffer.count());
        require!(first < count, OutOfBounds, "item {first} of {count}");
        self.commands.keep(&buffer.raw);
        self.commands.reading.push(buffer.raw.readers.clone());
        let place = (buffer.raw.handle.raw, u64::from(first) * stride as u64);
        self.bind_stream(stream, place, BoundStream { stride, count: count - first })
    }

    /// Feeds a stream from a buffer.
    pub fn vertex_buffer(&mut self, stream: u32, buffer: &VertexBuffer) -> Result<()> {
        same_device(&self.commands.device, &buffer.raw.handle.device)?;
        self.commands.keep(&buffer.raw);
        let bound = BoundStream { stride: buffer.stride, count: buffer.count() };
        self.bind_stream(stream, (buffer.raw.handle.raw, 0), bound)
    }

    /// Feeds a stream from a slice, which is copied for this frame.
    pub fn vertex_slice<V: Vertex>(&mut self, stream: u32, vertices: &[V]) -> Result<()> {
        let place = self.commands.stage(bytemuck::cast_slice(vertices))?;
        self.bind_stream(
            stream,
            place,
            BoundStream { stride: size_of::<V>(), count: vertices.len() as u32 },
        )
    }

    pub(super) fn bind_stream(
        &mut self,
        stream: u32,
        (buffer, offset): (vk::Buffer, u64),
        bound: BoundStream,
    ) -> Result<()> {
        let limit = self.commands.device.adapter.limits.max_vertex_input_bindings;
        require!(stream < limit, OutOfBounds, "stream {stream}, of the device's {limit}");
        self.streams.resize(self.streams.len().max(stream as usize + 1), BoundStream::default());
        self.streams[stream as usize] = bound;
        // SAFETY: the buffer lives as long as the commands.
        unsafe {
            self.commands.device.raw.cmd_bind_vertex_buffers(
                self.commands.raw,
                stream,
                &[buffer],
                &[offset],
            )
        };
        Ok(())
    }

    /// Takes indices from a buffer.
    pub fn index_buffer(&mut self, buffer: &IndexBuffer) -> Result<()> {
        same_device(&self.commands.device, &buffer.raw.handle.device)?;
        self.commands.keep(&buffer.raw);
        self.bind_indices((buffer.raw.handle.raw, 0), buffer.summary);
        Ok(())
    }

    /// Takes indices from a slice, which is copied for this frame.
    pub fn index_slice<I: Index>(&mut self, indices: &[I]) -> Result<()> {
        let place = self.commands.stage(bytemuck::cast_slice(indices))?;
        self.bind_indices(place, IndexSummary::of(indices));
        self.are_indices_sliced = true;
        Ok(())
    }

    pub(super) fn bind_indices(
        &mut self,
        (buffer, offset): (vk::Buffer, u64),
        summary: IndexSummary,
    ) {
        (self.indices, self.are_indices_sliced) = (Some(summary), false);
        // SAFETY: the buffer lives as long as the commands.
        unsafe {
            self.commands.device.raw.cmd_bind_index_buffer(
                self.commands.raw,
                buffer,
                offset,
                summary.kind,
            )
        };
    }

    /// Draws a range of the vertices, once for each of a range of instances (`0..1` for just once).
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        let (count, copies) = self.prepare(&vertices, vertices.end, &instances)?;
        // SAFETY: `prepare` has checked the state and both ranges.
        unsafe {
            self.commands.device.raw.cmd_draw(
                self.commands.raw,
                count,
                copies,
                vertices.start,
                instances.start,
            )
        };
        Ok(())
    }

    /// Draws a range of the indices, once for each of a range of instances. Every index must name
    /// a vertex, even those outside the range.
    pub fn draw_indexed(&mut self, indices: Range<u32>, instances: Range<u32>) -> Result<()> {
        let vertices_needed = self.check_indices(&indices)?;
        let (count, copies) = self.prepare(&indices, vertices_needed, &instances)?;
        let device = &self.commands.device.raw;
        // SAFETY: the range lies in the indices, and `prepare` has checked the largest of them.
        unsafe {
            device.cmd_draw_indexed(
                self.commands.raw,
                count,
                copies,
                indices.start,
                0,
                instances.start,
            )
        };
        Ok(())
    }

    /// Draws all of a slice, as stream 0.
    pub fn draw_slice<V: Vertex>(&mut self, vertices: &[V]) -> Result<()> {
        self.vertex_slice(0, vertices)?;
        self.draw(0..vertices.len() as u32, 0..1)
    }

    /// Draws all of a slice of indices, into a slice of vertices as stream 0.
    pub fn draw_indexed_slice<V: Vertex, I: Index>(
        &mut self,
        vertices: &[V],
        indices: &[I],
    ) -> Result<()> {
        self.vertex_slice(0, vertices)?;
        self.index_slice(indices)?;
        self.draw_indexed(0..indices.len() as u32, 0..1)
    }

    /// Checks that these indices are there, and returns how many vertices they need.
    pub(super) fn check_indices(&self, indices: &Range<u32>) -> Result<u32> {
        let bound =
            self.indices.ok_or_else(|| Error::Misuse("no indices have been given".into()))?;
        require!(indices.end <= bound.count, OutOfBounds, "indices {indices:?} of {}", bound.count);
        require!(
            !bound.has_restart || chosen(&self.pipeline)?.primitive_restart,
            OutOfBounds,
            "the indices hold the restart value, and the pipeline has no `primitive_restart`"
        );
        let limit = self.commands.device.adapter.limits.max_draw_indexed_index_value;
        let largest = bound.vertices_needed.saturating_sub(1);
        require!(largest <= limit, Unsupported, "index {largest} is over its limit of {limit}");
        Ok(bound.vertices_needed)
    }

    /// Checks and counts a draw. Returns the lengths of its two ranges.
    fn prepare(
        &mut self,
        corners: &Range<u32>,
        vertices_needed: u32,
        instances: &Range<u32>,
    ) -> Result<(u32, u32)> {
        let forwards = corners.start <= corners.end && instances.start <= instances.end;
        require!(forwards, OutOfBounds, "{corners:?} or {instances:?} runs backwards");
        self.check_state(vertices_needed, instances.end)?;
        let (count, copies) = (corners.len() as u32, instances.len() as u32);
        self.work.commands += 1;
        self.work.triangles += chosen(&self.pipeline)?.topology.triangles(count, copies);
        Ok((count, copies))
    }

    /// Checks that the pipeline has all that it needs, with this much in its streams.
    pub(super) fn check_state(&mut self, vertices: u32, instances: u32) -> Result<()> {
        self.arguments.complete(self.commands)?;
        let pipeline = chosen(&self.pipeline)?;
        let name = &pipeline.layout.name;
        let results = self.attachments.iter().filter_map(|it| it.result.as_ref());
        if let Some(image) =
            self.arguments.bindings.as_ref().and_then(|it| it.0.samples_any(results))
        {
            let target = &image.name;
            return Err(Error::Misuse(format!(
                "`{name}` draws to the {target}, so its bindings can't hold that too"
            )));
        }
        for (number, stream) in pipeline.streams.iter().enumerate() {
            let BoundStream { stride, count } =
                self.streams.get(number).copied().unwrap_or_default();
            let declared = stream.stride as usize;
            require!(stride > 0, Misuse, "`{name}` has nothing in stream {number}");
            require!(
                stride == declared,
                Mismatch,
                "stream {number} of `{name}` has a stride of {declared}, not {stride}"
            );
            let needed = if stream.rate == Rate::Vertex { vertices } else { instances };
            require!(
                needed <= count,
                OutOfBounds,
                "`{name}` reads {needed} items of the {count} in stream {number}"
            );
        }
        Ok(())
    }
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Pass").field("draws", &self.work.commands).finish_non_exhaustive()
    }
}
