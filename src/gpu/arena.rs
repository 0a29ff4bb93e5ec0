//! Mapped memory for one submission's short-lived data: staged uploads, vertices and draws that come
//! from a slice, and per-draw uniforms. The CPU writes it only while the GPU has no use for it.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Flags};
use gpu_allocator::MemoryLocation;

use super::Result;
use super::bindings::allocate_set;
use super::device::Device;
use super::error::require;
use super::memory::RawBuffer;
use super::owned::Owned;

const BLOCK_BYTES: usize = 2 << 20;
/// This many are kept for the next submission, so that streaming allocates nothing.
const BLOCKS_KEPT: usize = 3;
/// Enough for any vertex, index or texel.
const ALIGNMENT: usize = 16;
/// The largest uniform block that every device takes.
const UNIFORM_BYTES: usize = 16_384;

struct Block {
    buffer: RawBuffer,
    /// A window on the buffer, which a dynamic offset slides along. Made when it is first needed.
    uniforms: Option<(Owned<vk::DescriptorPool>, vk::DescriptorSet)>,
}

#[derive(Default)]
pub(super) struct Arena {
    /// The last is being filled.
    blocks: Vec<Block>,
    spare: Vec<Block>,
    used: usize,
}

impl Arena {
    /// Copies the bytes in, and says where they are.
    pub fn push(&mut self, device: &Arc<Device>, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        let (block, offset) = self.place(device, bytes, ALIGNMENT, bytes.len())?;
        Ok((block.buffer.handle.raw, offset as u64))
    }

    /// Likewise, as a descriptor set and a dynamic offset.
    pub fn push_uniforms(
        &mut self,
        device: &Arc<Device>,
        name: &str,
        bytes: &[u8],
    ) -> Result<(vk::DescriptorSet, u32)> {
        require!(
            bytes.len() <= UNIFORM_BYTES,
            Unsupported,
            "`{name}` is over {UNIFORM_BYTES} bytes"
        );
        let alignment = device.adapter.limits.min_uniform_buffer_offset_alignment as usize;
        let (block, offset) = self.place(device, bytes, alignment, UNIFORM_BYTES)?;
        let (_, set) = match &mut block.uniforms {
            Some(known) => known,
            none => {
                let kind = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
                let (pool, set) = allocate_set(device, device.uniforms_layout, [kind])?;
                let buffer = block.buffer.handle.raw;
                let info =
                    [vk::DescriptorBufferInfo { buffer, offset: 0, range: UNIFORM_BYTES as u64 }];
                let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind);
                // SAFETY: nothing uses the set yet, and it goes with the buffer.
                unsafe { device.raw.update_descriptor_sets(&[write.buffer_info(&info)], &[]) };
                none.insert((pool, set))
            }
        };
        Ok((*set, offset as u32))
    }

    /// `room` is how much of the block must lie at and after the bytes' start.
    fn place(
        &mut self,
        device: &Arc<Device>,
        bytes: &[u8],
        alignment: usize,
        room: usize,
    ) -> Result<(&mut Block, usize)> {
        let mut start = self.used.next_multiple_of(alignment);
        if self.blocks.last().is_none_or(|block| start + room >= block.buffer.size) {
            let spare = self.spare.pop_if(|_| room <= BLOCK_BYTES);
            self.blocks.push(spare.map_or_else(|| Block::new(device, room.max(BLOCK_BYTES)), Ok)?);
            start = 0;
        }
        self.used = start + bytes.len();
        let last = self.blocks.len() - 1;
        self.blocks[last].buffer.mapped()?[start..self.used].copy_from_slice(bytes);
        Ok((&mut self.blocks[last], start))
    }

    /// Call only once the GPU has finished.
    pub fn reset(&mut self) {
        let usual = self.blocks.drain(..).rev().filter(|block| block.buffer.size == BLOCK_BYTES);
        self.spare.extend(usual);
        self.spare.truncate(BLOCKS_KEPT);
    }
}

impl Block {
    fn new(device: &Arc<Device>, size: usize) -> Result<Self> {
        let usage = Flags::TRANSFER_SRC
            | Flags::VERTEX_BUFFER
            | Flags::INDEX_BUFFER
            | Flags::INDIRECT_BUFFER
            | Flags::UNIFORM_BUFFER;
        let buffer = RawBuffer::new(device, "staged data", size, usage, MemoryLocation::CpuToGpu)?;
        Ok(Self { buffer, uniforms: None })
    }
}
