//! Barriers, each written as a pair of uses: what was done before, and what comes next.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::commands::Commands;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Use {
    /// An image that has just been made.
    Nothing,
    CopySource,
    CopyTarget,
    ColourTarget,
    DepthTarget,
    /// Read by a shader, as a texture.
    Sampled,
    /// Read by a draw or a dispatch: vertices, indices, uniforms, storage or indirect arguments.
    BufferRead,
    /// Read and written by a compute shader.
    Storage,
    HostRead,
    /// A swapchain image that was just acquired. The stage is the one that waits for its semaphore.
    #[cfg(feature = "window")]
    Acquired,
    /// The semaphore that presenting waits for is signalled after all commands.
    #[cfg(feature = "window")]
    Present,
}

impl Use {
    /// The one table of which stages touch a resource, how, and in what layout.
    fn meaning(self) -> (Stage, Access, Layout) {
        let shaders = Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER;
        match self {
            Self::Nothing => (Stage::NONE, Access::NONE, Layout::UNDEFINED),
            Self::CopySource => {
                (Stage::TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL)
            }
            Self::CopyTarget => {
                (Stage::TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)
            }
            Self::ColourTarget => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            // Resolving counts as colour output, even for depth.
            Self::DepthTarget => (
                Stage::EARLY_FRAGMENT_TESTS
                    | Stage::LATE_FRAGMENT_TESTS
                    | Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::DEPTH_STENCIL_ATTACHMENT_READ
                    | Access::DEPTH_STENCIL_ATTACHMENT_WRITE
                    | Access::COLOR_ATTACHMENT_READ
                    | Access::COLOR_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::Sampled => (shaders, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::BufferRead => (
                Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT | shaders,
                Access::INDIRECT_COMMAND_READ
                    | Access::VERTEX_ATTRIBUTE_READ
                    | Access::INDEX_READ
                    | Access::UNIFORM_READ
                    | Access::SHADER_READ,
                Layout::UNDEFINED,
            ),
            Self::Storage => {
                (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE, Layout::GENERAL)
            }
            Self::HostRead => (Stage::HOST, Access::HOST_READ, Layout::UNDEFINED),
            #[cfg(feature = "window")]
            Self::Acquired => (Stage::TRANSFER, Access::NONE, Layout::UNDEFINED),
            #[cfg(feature = "window")]
            Self::Present => (Stage::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }

    pub fn layout(self) -> Layout {
        self.meaning().2
    }
}

/// One image's change from a use to the next.
pub(super) fn transition(
    image: vk::Image,
    aspect: vk::ImageAspectFlags,
    from: Use,
    to: Use,
) -> vk::ImageMemoryBarrier2<'static> {
    let (from, to) = (from.meaning(), to.meaning());
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(from.0)
        .src_access_mask(from.1)
        .old_layout(from.2)
        .dst_stage_mask(to.0)
        .dst_access_mask(to.1)
        .new_layout(to.2)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(image)
        .subresource_range(super::image::whole(aspect))
}

impl Commands {
    /// Orders all buffers' uses at once, which costs a GPU no more than naming one.
    pub(super) fn buffer_barrier(&mut self, from: &[Use], to: &[Use]) {
        let [from, to] = [from, to].map(|uses| {
            let meanings = uses.iter().map(|it| it.meaning());
            meanings.fold((Stage::NONE, Access::NONE), |all, it| (all.0 | it.0, all.1 | it.1))
        });
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barrier));
    }

    /// In one call, so that the GPU drains once.
    pub(super) fn image_barriers(&mut self, transitions: &[vk::ImageMemoryBarrier2]) {
        if !transitions.is_empty() {
            self.barrier(&vk::DependencyInfo::default().image_memory_barriers(transitions));
        }
    }

    fn barrier(&mut self, dependency: &vk::DependencyInfo) {
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.device.raw.cmd_pipeline_barrier2(self.raw, dependency) }
    }
}
