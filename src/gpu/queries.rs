//! Timestamps and pipeline statistics, which are read only after a frame's fence and so never stall.

use std::iter::once;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use gpu_allocator::MemoryLocation;

use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::memory::RawBuffer;
use super::owned::Owned;
use super::{DeviceKind, DrawIndexed, Result, Topology};

const MAX_PASSES: u32 = 64;
/// Half are read: see [`Queries::stamp`].
const POOL_SIZE: u32 = 2 * (MAX_PASSES + 1);
const TIMESTAMP_BYTES: usize = size_of::<u64>() * (MAX_PASSES as usize + 1);
/// The triangles of this many draws that shaders made are counted in a frame.
const MOST_GPU_DRAWS: usize = 1024;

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
    /// From the end of the pass before to its own end; `None` if the frame was not timed, or the
    /// device can't time this pass apart from the others that draw to the same images.
    pub gpu_ms: Option<f64>,
    /// Draw and dispatch commands. A list of draws that is issued at once is one.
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

/// What a pass has recorded.
#[derive(Default)]
pub(super) struct Work {
    pub commands: u32,
    pub triangles: u64,
    pub gpu_draws: Vec<GpuDraws>,
}

/// Draws whose triangles can be counted only once the GPU has written their arguments.
pub(super) struct GpuDraws {
    pub buffer: Arc<RawBuffer>,
    pub draws: Range<u32>,
    pub topology: Topology,
}

/// One frame's queries. Each timestamp is where one pass ends and the next starts.
pub(super) struct Queries {
    timestamps: Option<Owned<vk::QueryPool>>,
    /// The timestamps, since lavapipe waits for later frames if asked for them, and then the
    /// arguments of the GPU's own draws.
    read_back: RawBuffer,
    statistics: Option<Owned<vk::QueryPool>>,
    passes: Vec<PassTiming>,
    /// For each timestamp but the first, the pass that it ends.
    stamped: Vec<usize>,
    /// Each with its pass. After the frame's end, their ranges are those in `read_back`.
    gpu_draws: Vec<(usize, GpuDraws)>,
    /// The first pass of the rendering that is under way.
    rendering_from: Option<usize>,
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
        let bytes = TIMESTAMP_BYTES + MOST_GPU_DRAWS * size_of::<DrawIndexed>();
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        Ok(Self {
            read_back: RawBuffer::new(device, "queries", bytes, usage, MemoryLocation::GpuToCpu)?,
            timestamps: (timestamps && info.has_timestamps)
                .then(|| create(vk::QueryType::TIMESTAMP, Statistic::empty()))
                .transpose()?,
            statistics: (statistics && info.has_statistics)
                .then(|| create(vk::QueryType::PIPELINE_STATISTICS, counted))
                .transpose()?,
            passes: Vec::new(),
            stamped: Vec::new(),
            gpu_draws: Vec::new(),
            rendering_from: None,
        })
    }

    pub fn begin_frame(&mut self, commands: &mut Commands) {
        self.stamped.clear();
        for pool in self.timestamps.iter().chain(&self.statistics) {
            // SAFETY: the frame that last used the pool has finished, and no rendering has begun.
            unsafe {
                commands.device.raw.cmd_reset_query_pool(commands.raw, pool.raw, 0, POOL_SIZE)
            };
        }
        self.stamp(commands);
    }

    pub fn begin_rendering(&mut self) {
        self.rendering_from = Some(self.passes.len());
    }

    /// MoltenVK moves the timestamps within a rendering to its end (MoltenVK#2378). There, a lone
    /// pass gets the rendering's time, and several share an entry with the rendering's name.
    pub fn end_rendering(&mut self, commands: &mut Commands, name: &'static str) -> Result<()> {
        let first = self.rendering_from.take().unwrap_or_default();
        if commands.device.adapter.is_portability {
            if self.passes.len() - first == 1 {
                self.stamp_last_pass(commands);
            } else {
                self.begin_pass(commands)?;
                self.end_pass(commands, name, Work::default());
            }
        }
        Ok(())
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

    pub fn end_pass(&mut self, commands: &mut Commands, name: &'static str, work: Work) {
        if let Some(pool) = &self.statistics {
            // SAFETY: `begin_pass` began it.
            unsafe {
                commands.device.raw.cmd_end_query(commands.raw, pool.raw, self.passes.len() as u32)
            };
        }
        let (Work { commands: draws, triangles, gpu_draws }, number) = (work, self.passes.len());
        self.gpu_draws.extend(gpu_draws.into_iter().map(|draws| (number, draws)));
        self.passes.push(PassTiming { name, gpu_ms: None, draws, triangles, statistics: None });
        if !(commands.device.adapter.is_portability && self.rendering_from.is_some()) {
            self.stamp_last_pass(commands);
        }
    }

    fn stamp_last_pass(&mut self, commands: &mut Commands) {
        self.stamped.push(self.passes.len() - 1);
        self.stamp(commands);
    }

    pub fn end_frame(&mut self, commands: &mut Commands) {
        self.copy_timestamps(commands);
        self.copy_gpu_draws(commands);
        if self.timestamps.is_some() || !self.gpu_draws.is_empty() {
            commands.buffer_barrier(&[Use::CopyTarget], &[Use::HostRead]);
        }
    }

    /// One copy for each buffer, from the first of its draws to the last.
    fn copy_gpu_draws(&mut self, commands: &mut Commands) {
        const STRIDE: usize = size_of::<DrawIndexed>();
        self.gpu_draws.sort_by_key(|(_, it)| (Arc::as_ptr(&it.buffer), it.draws.start));
        let mut copied = 0;
        for group in self.gpu_draws.chunk_by_mut(|a, b| Arc::ptr_eq(&a.1.buffer, &b.1.buffer)) {
            let first = group[0].1.draws.start as usize;
            let end = group.iter().map(|(_, it)| it.draws.end as usize).max().unwrap_or(first);
            let end = end.min(first + MOST_GPU_DRAWS - copied);
            let start = TIMESTAMP_BYTES + copied * STRIDE;
            commands.read_back(
                &group[0].1.buffer,
                first * STRIDE..end * STRIDE,
                &self.read_back,
                start,
            );
            let moved = |draw: u32| ((draw as usize).min(end) - first + copied) as u32;
            group
                .iter_mut()
                .for_each(|(_, it)| it.draws = moved(it.draws.start)..moved(it.draws.end));
            copied += end - first;
        }
    }

    fn copy_timestamps(&self, commands: &mut Commands) {
        let Some(pool) = &self.timestamps else { return };
        // SAFETY: rendering has ended, that many queries were written, and the buffer holds them.
        unsafe {
            commands.device.raw.cmd_copy_query_pool_results(
                commands.raw,
                pool.raw,
                0,
                self.stamped.len() as u32 + 1,
                self.read_back.handle.raw,
                0,
                size_of::<u64>() as u64,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )
        };
    }

    /// Lavapipe takes a timestamp tile by tile, in one batch with the draws that follow it, which
    /// would charge each pass to the one before. A second stamp, never read, ends that batch.
    fn stamp(&self, commands: &mut Commands) {
        let Some(pool) = &self.timestamps else { return };
        let (stage, number) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.stamped.len() as u32);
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
        let (ticks, draws) = self.read_back.mapped()?.split_at(TIMESTAMP_BYTES);
        if let Some(pool) = &self.timestamps {
            let adapter = &pool.device.adapter;
            let ms_per_tick = f64::from(adapter.limits.timestamp_period) / 1e6;
            let ticks = &bytemuck::pod_collect_to_vec(ticks)[..=self.stamped.len()];
            for (&pass, ticks) in self.stamped.iter().zip(intervals(ticks, adapter.timestamp_bits))
            {
                passes[pass].gpu_ms = ticks.map(|ticks| ticks as f64 * ms_per_tick);
            }
        }
        for (pass, GpuDraws { draws: range, topology, .. }) in self.gpu_draws.drain(..) {
            let all = draws.as_chunks::<{ size_of::<DrawIndexed>() }>().0.iter();
            for draw in all.skip(range.start as usize).take(range.len()) {
                let DrawIndexed { index_count, instance_count, .. } =
                    bytemuck::pod_read_unaligned(draw);
                passes[pass].triangles += topology.triangles(index_count, instance_count);
            }
        }
        if let Some(pool) = self.statistics.as_ref().filter(|_| !passes.is_empty()) {
            let counts = read::<PipelineStatistics>(pool, passes.len())?;
            passes.iter_mut().zip(counts).for_each(|(pass, counts)| pass.statistics = Some(counts));
        }
        Ok(passes)
    }
}

/// The ticks from each timestamp to the next. MoltenVK gives 0 for one that it missed: that pass has
/// no time of its own, and the next has both.
fn intervals(stamps: &[u64], bits: u32) -> impl Iterator<Item = Option<u64>> {
    let (valid, mut start) = (u64::MAX >> (64 - bits), stamps[0]);
    stamps[1..].iter().map(move |&end| {
        if start == 0 || end == 0 {
            start = start.max(end);
            return None;
        }
        // The counter may wrap. A stamp from before the last one means an empty pass.
        let elapsed = Some(end.wrapping_sub(start) & valid).filter(|&ticks| ticks < valid / 2);
        start = start.wrapping_add(elapsed.unwrap_or(0));
        elapsed.or(Some(0))
    })
}

fn read<T: bytemuck::Pod>(pool: &Owned<vk::QueryPool>, count: usize) -> Result<Vec<T>> {
    let mut results = vec![T::zeroed(); count];
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    // SAFETY: that many queries were written, each giving one `T`.
    unsafe { pool.device.raw.get_query_pool_results(pool.raw, 0, &mut results, flags) }?;
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_may_wrap_go_back_or_be_missed() {
        let times = |stamps: &[u64]| Vec::from_iter(intervals(stamps, 8));
        assert_eq!(times(&[250, 4, 3, 9]), [Some(10), Some(0), Some(5)]);
        assert_eq!(times(&[0, 20, 0, 50]), [None, None, Some(30)]);
    }
}
