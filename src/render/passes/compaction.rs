//! Instances that a compute shader places and culls, sorted into bins that are one indirect draw each.
//!
//! This is stream compaction (Harris, Sengupta and Owens, "Parallel Prefix Sum (Scan) with CUDA",
//! 2007): count, scan, write. An atomic counter would need one dispatch and not three, but its order
//! changes from run to run, and so would the picture. This also keeps the nearest first.

use glam::UVec3;

use crate::gpu::{
    Binding, Bindings, Block, ComputeDesc, ComputePass, ComputePipeline, Constant, DrawIndexed,
    Gpu, IndexBuffer, Pass, Result, StorageBuffer, Vertex, VertexBuffer,
};

/// The candidates in a workgroup.
pub const LANES: u32 = 64;
const MOST_BINS: usize = 31;

crate::block! {
    pub struct ScanPush {
        groups: u32,
        starts: [u32; MOST_BINS],
    }
}

/// Each needs a barrier after the one before.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Count,
    Scan,
    Write,
}

/// What a bin's instances are drawn with. They are the stream after the vertices, if there are any.
#[derive(Clone)]
pub struct BinMesh {
    pub vertices: Option<VertexBuffer>,
    pub indices: IndexBuffer,
    /// How many of those are drawn.
    pub index_count: u32,
}

/// A shader that includes `compaction.glsl`, with the constants and the bindings that are its own.
pub struct Placer {
    pub name: &'static str,
    pub shader: &'static [u8],
    pub specialization: Vec<(&'static str, Constant)>,
    pub bindings: Vec<(&'static str, Binding)>,
    /// What it has room for at first. Making more holds a frame up.
    pub usual_candidates: u32,
    pub usual_instances: u32,
}

/// The shader reads an array of `C`, and writes instances of `I`, which are 48 bytes.
pub struct Compaction<C, I> {
    gpu: Gpu,
    placer: Placer,
    /// One for each phase.
    pipelines: [ComputePipeline; 3],
    meshes: Vec<BinMesh>,
    draws: StorageBuffer<DrawIndexed>,
    buffers: Buffers<C, I>,
    layout: ScanPush,
    /// The most instances that each bin can get.
    bounds: Vec<u32>,
}

/// These are made again when they are outgrown.
struct Buffers<C, I> {
    candidates: StorageBuffer<C>,
    instances: StorageBuffer<I>,
    /// Candidates, tallies and instances.
    room: UVec3,
    for_placing: Bindings,
    for_scanning: Bindings,
}

impl<C: Block, I: Vertex> Compaction<C, I> {
    pub fn new(gpu: &Gpu, placer: Placer, meshes: Vec<BinMesh>) -> Result<Self> {
        const { assert!(size_of::<I>() == 48) };
        let draw = |mesh: &BinMesh| DrawIndexed {
            index_count: mesh.index_count.min(mesh.indices.count()),
            ..Default::default()
        };
        let draws = StorageBuffer::new(gpu, "draws", &meshes.iter().map(draw).collect::<Vec<_>>())?;
        let candidates = placer.usual_candidates;
        let room = UVec3::new(candidates, candidates * draws.count(), placer.usual_instances);
        let buffers = Buffers::new(gpu, &placer, &draws, room)?;
        let placing = |writes: bool| {
            let own = [("BINS", draws.count().into()), ("WRITES", writes.into())];
            let specialization = &[&own, &placer.specialization[..]].concat();
            let (name, shader, bindings) = (placer.name, placer.shader, Some(&buffers.for_placing));
            ComputePipeline::new(gpu, &ComputeDesc { name, shader, specialization, bindings })
        };
        let scanning = ComputeDesc {
            name: "scan",
            shader: spirv!("scan.comp"),
            bindings: Some(&buffers.for_scanning),
            ..Default::default()
        };
        Ok(Self {
            pipelines: [placing(false)?, ComputePipeline::new(gpu, &scanning)?, placing(true)?],
            layout: ScanPush { groups: 0, starts: [0; MOST_BINS] },
            bounds: vec![0; meshes.len()],
            gpu: gpu.clone(),
            placer,
            meshes,
            draws,
            buffers,
        })
    }

    /// Sets what the shader reads, how many workgroups it has, and the most that each bin can get.
    pub fn load(&mut self, candidates: &[C], groups: u32, bounds: &[u32]) -> Result<()> {
        let mut total = 0;
        for (start, bound) in self.layout.starts.iter_mut().zip(bounds) {
            *start = total;
            total += bound;
        }
        let needed = UVec3::new(candidates.len() as u32, groups * self.draws.count(), total);
        if needed.cmpgt(self.buffers.room).any() {
            let room = self.buffers.room.max(2 * needed);
            self.buffers = Buffers::new(&self.gpu, &self.placer, &self.draws, room)?;
        }
        self.layout.groups = if total > 0 { groups } else { 0 };
        self.bounds.copy_from_slice(bounds);
        self.buffers.candidates.write([(0, candidates)])
    }

    pub fn is_empty(&self) -> bool {
        self.layout.groups == 0
    }

    pub fn may_fill(&self, bin: usize) -> bool {
        self.bounds[bin] > 0
    }

    pub fn dispatch(&self, pass: &mut ComputePass, phase: Phase, push: &impl Block) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        pass.pipeline(&self.pipelines[phase as usize])?;
        let groups = if phase == Phase::Scan {
            pass.bindings(&self.buffers.for_scanning)?;
            pass.push(&self.layout)?;
            self.draws.count()
        } else {
            pass.bindings(&self.buffers.for_placing)?;
            pass.push(push)?;
            self.layout.groups
        };
        pass.dispatch(UVec3::new(groups, 1, 1))
    }

    /// Draws a bin with the pipeline that is set.
    pub fn draw(&self, pass: &mut Pass, bin: usize) -> Result<()> {
        if !self.may_fill(bin) {
            return Ok(());
        }
        let BinMesh { vertices, indices, .. } = &self.meshes[bin];
        vertices.iter().try_for_each(|vertices| pass.vertex_buffer(0, vertices))?;
        // The stream starts at the bin, since a draw's own first instance is an optional feature.
        pass.vertex_storage(
            vertices.is_some().into(),
            &self.buffers.instances,
            self.layout.starts[bin],
        )?;
        pass.index_buffer(indices)?;
        // SAFETY: `new` kept the draw within these indices, and the scan writes only its instance count.
        unsafe { pass.draw_indexed_indirect(&self.draws, bin as u32..bin as u32 + 1) }
    }
}

impl<C: Block, I: Vertex> Buffers<C, I> {
    fn new(
        gpu: &Gpu,
        placer: &Placer,
        draws: &StorageBuffer<DrawIndexed>,
        room: UVec3,
    ) -> Result<Self> {
        let candidates = StorageBuffer::blank(gpu, "candidates", room.x as usize)?;
        let tallies = StorageBuffer::<u32>::blank(gpu, "tallies", room.y as usize)?;
        let instances = StorageBuffer::blank(gpu, "instances", room.z as usize)?;
        let placing = [
            ("Candidates", Binding::storage(&candidates)),
            ("Tallies", Binding::words(&tallies)),
            ("Instances", Binding::words(&instances)),
        ];
        let scanning = [("Tallies", Binding::words(&tallies)), ("Draws", Binding::storage(draws))];
        Ok(Self {
            for_placing: Bindings::named(
                gpu,
                placer.shader,
                &[&placing, &placer.bindings[..]].concat(),
            )?,
            for_scanning: Bindings::named(gpu, spirv!("scan.comp"), &scanning)?,
            candidates,
            instances,
            room,
        })
    }
}
