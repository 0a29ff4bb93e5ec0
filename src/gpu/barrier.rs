//! Barriers, each written as a pair of uses: what was done before, and what comes next.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::commands::Commands;

#[derive(Clone, Copy, Debug)]
pub(super) enum Use {
    /// Anything at all, after which an image's contents are thrown away. Earlier writes are still
    /// waited for: the last frame may be drawing to the same image.
    Discarded,
    CopySource,
    CopyTarget,
    ColourTarget,
    DepthTarget,
    /// Read by a draw, as a texture.
    Sampled,
    /// Read by a draw, as vertices, indices or uniforms.
    DrawInput,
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
        let shaders = Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER;
        match self {
            Self::Discarded => (Stage::ALL_COMMANDS, Access::MEMORY_WRITE, Layout::UNDEFINED),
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
            Self::DrawInput => (
                Stage::VERTEX_INPUT | shaders,
                Access::VERTEX_ATTRIBUTE_READ | Access::INDEX_READ | Access::UNIFORM_READ,
                Layout::UNDEFINED,
            ),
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

impl Commands {
    /// Orders all buffers' uses at once, which costs a GPU no more than naming one.
    pub(super) fn buffer_barrier(&mut self, from: Use, to: Use) {
        let (from, to) = (from.meaning(), to.meaning());
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barrier));
    }

    pub(super) fn raw_image_barrier(
        &mut self,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        from: Use,
        to: Use,
    ) {
        let (from, to) = (from.meaning(), to.meaning());
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .old_layout(from.2)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)
            .new_layout(to.2)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(super::image::whole(aspect))];
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&barrier));
    }

    fn barrier(&mut self, dependency: &vk::DependencyInfo) {
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.device.raw.cmd_pipeline_barrier2(self.raw, dependency) }
    }
}
