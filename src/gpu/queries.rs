//! Timestamps and pipeline statistics, which are read only after a frame's fence and so never stall.

use std::iter::once;
use std::sync::Arc;

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use gpu_allocator::MemoryLocation;

use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::memory::RawBuffer;
use super::owned::Owned;
use super::{DeviceKind, Result};

const MAX_PASSES: u32 = 64;
/// Half are read: see [`Queries::stamp`].
const POOL_SIZE: u32 = 2 * (MAX_PASSES + 1);

/// What the GPU counted during a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PipelineStatistics {
    /// Vertices read.
    pub vertices: u64,
    /// Points, lines or triangles assembled.
    pub primitives: u64,
    /// Runs of the vertex shader.
    pub vertex_invocations: u64,
    /// Primitives left after clipping.
    pub clipped_primitives: u64,
    /// Runs of the fragment shader.
    pub fragment_invocations: u64,
}

/// What one pass cost.
#[derive(Clone, Debug, PartialEq)]
pub struct PassTiming {
    /// The name that it was opened with.
    pub name: &'static str,
    /// From the end of the pass before to its own end; `None` if the frame was not timed.
    pub gpu_ms: Option<f64>,
    /// Draw calls.
    pub draws: u32,
    /// Triangles submitted, degenerate ones too.
    pub triangles: u64,
    /// Present if they were asked for and the device has them.
    pub statistics: Option<PipelineStatistics>,
}

/// What one finished frame cost.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameTimings {
    /// How many frames the canvas had submitted before this one.
    pub number: u64,
    /// Its passes, in order.
    pub passes: Vec<PassTiming>,
}

/// One frame's queries. Timestamp `n` is where pass `n` starts and pass `n - 1` ends.
pub(super) struct Queries {
    timestamps: Option<Owned<vk::QueryPool>>,
    /// The timestamps are copied here, because lavapipe waits for later frames if asked for them.
    ticks: RawBuffer,
    statistics: Option<Owned<vk::QueryPool>>,
    passes: Vec<PassTiming>,
}

impl Queries {
    pub fn new(device: &Arc<Device>, timestamps: bool, statistics: bool) -> Result<Self> {
        let create = |kind, counted| -> Result<_> {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(kind)
                .query_count(POOL_SIZE)
                .pipeline_statistics(counted);
            // SAFETY: called only for the kinds that the device has.
            Ok(Owned::new(device, "queries", unsafe { device.raw.create_query_pool(&info, None) }?))
        };
        // Results come in the order of these bits, which `PipelineStatistics` follows.
        let counted = Statistic::INPUT_ASSEMBLY_VERTICES
            | Statistic::INPUT_ASSEMBLY_PRIMITIVES
            | Statistic::VERTEX_SHADER_INVOCATIONS
            | Statistic::CLIPPING_PRIMITIVES
            | Statistic::FRAGMENT_SHADER_INVOCATIONS;
        let info = &device.adapter.info;
        let bytes = size_of::<u64>() * (MAX_PASSES as usize + 1);
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        Ok(Self {
            ticks: RawBuffer::new(device, "timestamps", bytes, usage, MemoryLocation::GpuToCpu)?,
            timestamps: (timestamps && info.has_timestamps)
                .then(|| create(vk::QueryType::TIMESTAMP, Statistic::empty()))
                .transpose()?,
            statistics: (statistics && info.has_statistics)
                .then(|| create(vk::QueryType::PIPELINE_STATISTICS, counted))
                .transpose()?,
            passes: Vec::new(),
        })
    }

    pub fn begin_frame(&mut self, commands: &mut Commands) {
        self.passes.clear();
        for pool in self.timestamps.iter().chain(&self.statistics) {
            // SAFETY: the frame that last used the pool has finished, and no rendering has begun.
            unsafe {
                commands.device.raw.cmd_reset_query_pool(commands.raw, pool.raw, 0, POOL_SIZE)
            };
        }
        self.stamp(commands);
    }

    pub fn begin_pass(&mut self, commands: &mut Commands) -> Result<()> {
        let number = self.passes.len() as u32;
        require!(number < MAX_PASSES, OutOfBounds, "a frame has at most {MAX_PASSES} passes");
        if let Some(pool) = &self.statistics {
            // SAFETY: the query was reset, and `end_pass` ends it within the same rendering.
            unsafe {
                commands.device.raw.cmd_begin_query(
                    commands.raw,
                    pool.raw,
                    number,
                    Default::default(),
                )
            };
        }
        Ok(())
    }

    pub fn end_pass(
        &mut self,
        commands: &mut Commands,
        name: &'static str,
        draws: u32,
        triangles: u64,
    ) {
        if let Some(pool) = &self.statistics {
            // SAFETY: `begin_pass` began it.
            unsafe {
                commands.device.raw.cmd_end_query(commands.raw, pool.raw, self.passes.len() as u32)
            };
        }
        self.passes.push(PassTiming { name, gpu_ms: None, draws, triangles, statistics: None });
        self.stamp(commands);
    }

    pub fn end_frame(&self, commands: &mut Commands) {
        let Some(pool) = &self.timestamps else { return };
        // SAFETY: rendering has ended, that many queries were written, and the buffer holds them.
        unsafe {
            commands.device.raw.cmd_copy_query_pool_results(
                commands.raw,
                pool.raw,
                0,
                self.passes.len() as u32 + 1,
                self.ticks.handle.raw,
                0,
                size_of::<u64>() as u64,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )
        };
        commands.buffer_barrier(Use::CopyTarget, Use::HostRead);
    }

    /// Lavapipe takes a timestamp tile by tile, in one batch with the draws that follow it, which
    /// would charge each pass to the one before. A second stamp, never read, ends that batch.
    fn stamp(&self, commands: &mut Commands) {
        let Some(pool) = &self.timestamps else { return };
        let (stage, number) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.passes.len() as u32);
        let is_software = commands.device.adapter.info.kind == DeviceKind::Software;
        for query in once(number).chain(is_software.then_some(POOL_SIZE / 2 + number)) {
            // SAFETY: the query was reset, and is written once.
            unsafe {
                commands.device.raw.cmd_write_timestamp2(commands.raw, stage, pool.raw, query)
            };
        }
    }

    /// Call after the frame's fence.
    pub fn results(&mut self) -> Result<Vec<PassTiming>> {
        let mut passes = std::mem::take(&mut self.passes);
        if let Some(pool) = &self.timestamps {
            let adapter = &pool.device.adapter;
            let valid = u64::MAX >> (64 - adapter.timestamp_bits);
            let ms_per_tick = f64::from(adapter.limits.timestamp_period) / 1e6;
            let ticks = bytemuck::pod_collect_to_vec::<u8, u64>(self.ticks.mapped()?);
            let mut start = ticks[0];
            for (pass, &end) in passes.iter_mut().zip(&ticks[1..]) {
                // The counter may wrap. A stamp from before the last one means an empty pass.
                let elapsed =
                    Some(end.wrapping_sub(start) & valid).filter(|&ticks| ticks < valid / 2);
                pass.gpu_ms = Some(elapsed.unwrap_or(0) as f64 * ms_per_tick);
                start = start.wrapping_add(elapsed.unwrap_or(0));
            }
        }
        if let Some(pool) = self.statistics.as_ref().filter(|_| !passes.is_empty()) {
            let counts = read::<PipelineStatistics>(pool, passes.len())?;
            passes.iter_mut().zip(counts).for_each(|(pass, counts)| pass.statistics = Some(counts));
        }
        Ok(passes)
    }
}

fn read<T: bytemuck::Pod>(pool: &Owned<vk::QueryPool>, count: usize) -> Result<Vec<T>> {
    let mut results = vec![T::zeroed(); count];
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    // SAFETY: that many queries were written, each giving one `T`.
    unsafe { pool.device.raw.get_query_pool_results(pool.raw, 0, &mut results, flags) }?;
    Ok(results)
}
