//! Draw calls, each checked before Vulkan sees it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::buffer::IndexSummary;
use super::commands::Commands;
use super::error::require;
use super::frame::TargetFormat;
use super::pipeline::{BOTH_STAGES, Compiled, PUSH_CONSTANT_BYTES};
use super::queue::same_device;
use super::shader::check_members;
use super::{
    Bindings, Block, Error, Index, IndexBuffer, Member, Pipeline, Rate, Result, Topology, Vertex,
    VertexBuffer,
};

#[derive(Clone, Copy, Default)]
struct BoundStream {
    stride: usize,
    count: u32,
}

/// One named, timed run of draws. As in Vulkan, what is set stays set until it is set again.
pub struct Pass<'a> {
    commands: &'a mut Commands,
    target: TargetFormat,
    size: UVec2,
    pipeline: Option<Arc<Compiled>>,
    set: vk::DescriptorSet,
    /// The struct last pushed, once it is known to suit the pipeline.
    pushed: Option<&'static [Member]>,
    streams: Vec<BoundStream>,
    indices: Option<IndexSummary>,
    pub(super) draws: u32,
    pub(super) triangles: u64,
}

impl<'a> Pass<'a> {
    pub(super) fn new(commands: &'a mut Commands, target: TargetFormat, size: UVec2) -> Self {
        let (pipeline, set, pushed, streams, indices) = Default::default();
        let mut pass = Self {
            commands,
            target,
            size,
            pipeline,
            set,
            pushed,
            streams,
            indices,
            draws: 0,
            triangles: 0,
        };
        pass.widen_viewport(1.0);
        pass
    }

    /// The size of what is being drawn to, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Makes the viewport this many times the target, about its centre, or as near as the device
    /// allows. Returns the factor, by which clip-space x and y must then be divided.
    pub(crate) fn widen_viewport(&mut self, factor: f32) -> f32 {
        let limit = UVec2::from(self.commands.device.adapter.limits.max_viewport_dimensions);
        let factor = factor.min((limit / self.size).min_element() as f32).max(1.0);
        let (centre, size) = (self.size.as_vec2() / 2.0, self.size.as_vec2() * factor);
        // A negative height turns Vulkan's y, which points down, up.
        let viewport = vk::Viewport::default()
            .x(centre.x - size.x / 2.0)
            .y(centre.y + size.y / 2.0)
            .width(size.x)
            .height(-size.y)
            .max_depth(1.0);
        // SAFETY: the command buffer is recording, and the viewport is within the limit.
        unsafe { self.commands.device.raw.cmd_set_viewport(self.commands.raw, 0, &[viewport]) };
        factor
    }

    /// Chooses the pipeline, and with it the bindings that it was made with. Push constants must
    /// be given after this.
    pub fn pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        let compiled = &pipeline.0;
        if !self.pipeline.as_ref().is_some_and(|current| Arc::ptr_eq(current, compiled)) {
            same_device(&self.commands.device, &compiled.handle.device)?;
            let name = &compiled.name;
            require!(
                compiled.target == self.target,
                Misuse,
                "`{name}` was made for another kind of canvas"
            );
            self.commands.keep(compiled);
            let (device, point) = (&self.commands.device.raw, vk::PipelineBindPoint::GRAPHICS);
            // SAFETY: the pipeline suits the target, and is kept alive.
            unsafe { device.cmd_bind_pipeline(self.commands.raw, point, compiled.handle.raw) };
            self.pipeline = Some(compiled.clone());
            self.pushed = None;
        }
        compiled.bindings.as_ref().map_or(Ok(()), |bindings| self.bindings(bindings))
    }

    /// Swaps the pipeline's bindings for others of the same kinds, such as another texture.
    pub fn bindings(&mut self, bindings: &Bindings) -> Result<()> {
        let (pipeline, set) = (chosen(&self.pipeline)?, &bindings.0);
        same_device(&self.commands.device, &set.layout.device)?;
        let alike = pipeline
            .bindings
            .as_ref()
            .is_some_and(|own| Arc::ptr_eq(&own.0, set) || own.0.slots == set.slots);
        require!(alike, Mismatch, "`{}` was made with other kinds of bindings", pipeline.name);
        if self.set != set.raw {
            self.set = set.raw;
            self.commands.keep(set);
            let (device, point) = (&self.commands.device.raw, vk::PipelineBindPoint::GRAPHICS);
            // SAFETY: identically defined layouts are compatible, and the set is kept alive.
            unsafe {
                device.cmd_bind_descriptor_sets(
                    self.commands.raw,
                    point,
                    pipeline.layout.raw,
                    0,
                    &[set.raw],
                    &[],
                )
            };
        }
        Ok(())
    }

    /// Sets the push constants, which are held against the shaders' block.
    pub fn push<T: Block>(&mut self, value: &T) -> Result<()> {
        let pipeline = chosen(&self.pipeline)?;
        let size = size_of::<T>();
        require!(
            (4..=PUSH_CONSTANT_BYTES).contains(&size) && size.is_multiple_of(4),
            Unsupported,
            "push constants are up to 128 bytes, in fours, and `{}` has {size}: use a `UniformBuffer`",
            T::NAME
        );
        if !self.pushed.is_some_and(|checked| std::ptr::eq(checked, T::MEMBERS)) {
            pipeline
                .push_constants
                .iter()
                .try_for_each(|block| check_members(block, T::MEMBERS))?;
            self.pushed = Some(T::MEMBERS);
        }
        let (device, bytes) = (&self.commands.device.raw, bytemuck::bytes_of(value));
        // SAFETY: the bytes lie in the layout's one range.
        unsafe {
            device.cmd_push_constants(self.commands.raw, pipeline.layout.raw, BOTH_STAGES, 0, bytes)
        };
        Ok(())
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

    fn bind_stream(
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
        Ok(())
    }

    fn bind_indices(&mut self, (buffer, offset): (vk::Buffer, u64), summary: IndexSummary) {
        self.indices = Some(summary);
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
        let (count, copies) = self.prepare(&indices, bound.vertices_needed, &instances)?;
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

    /// Checks and counts a draw. Returns the lengths of its two ranges.
    fn prepare(
        &mut self,
        corners: &Range<u32>,
        vertices_needed: u32,
        instances: &Range<u32>,
    ) -> Result<(u32, u32)> {
        let pipeline = chosen(&self.pipeline)?;
        let name = &pipeline.name;
        let forwards = corners.start <= corners.end && instances.start <= instances.end;
        require!(forwards, OutOfBounds, "{corners:?} or {instances:?} runs backwards");
        let has_constants = pipeline.push_constants.is_empty() || self.pushed.is_some();
        require!(
            has_constants,
            Misuse,
            "`{name}` needs push constants: call `push` after `pipeline`"
        );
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
            let needed = if stream.rate == Rate::Vertex { vertices_needed } else { instances.end };
            require!(
                needed <= count,
                OutOfBounds,
                "`{name}` reads {needed} items of the {count} in stream {number}"
            );
        }
        let (count, copies) = (corners.len() as u32, instances.len() as u32);
        let triangles = match pipeline.topology {
            Topology::TriangleList => count / 3,
            Topology::TriangleStrip => count.saturating_sub(2),
            _ => 0,
        };
        self.draws += 1;
        self.triangles += u64::from(triangles) * u64::from(copies);
        Ok((count, copies))
    }
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Pass").field("draws", &self.draws).finish_non_exhaustive()
    }
}

fn chosen(pipeline: &Option<Arc<Compiled>>) -> Result<&Compiled> {
    pipeline.as_deref().ok_or_else(|| Error::Misuse("choose a pipeline first".into()))
}
