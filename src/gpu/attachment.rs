//! The images of one rendering: how each is loaded, stored and resolved.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Flags};

use super::barrier::Use;
use super::commands::Commands;
use super::device::Device;
use super::image::{Image, ImageDesc, extent};
use super::texture_format::aspects;
use super::{Result, Start};

/// What a pipeline must know about the images that it draws to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TargetFormat {
    pub colours: Vec<vk::Format>,
    pub depth: Option<vk::Format>,
    pub samples: u32,
}

impl TargetFormat {
    pub fn of(attachments: &[Attachment]) -> Self {
        let (depths, colours): (Vec<_>, Vec<_>) =
            attachments.iter().map(|it| it.drawn.desc).partition(ImageDesc::is_depth);
        Self {
            colours: colours.iter().map(|image| image.format).collect(),
            depth: depths.first().map(|image| image.format),
            samples: attachments[0].drawn.desc.samples,
        }
    }

    pub fn stencil(&self) -> Option<vk::Format> {
        self.depth.filter(|&format| aspects(format).contains(vk::ImageAspectFlags::STENCIL))
    }
}

/// An image to draw to, and where the finished picture is found.
#[derive(Clone)]
pub(super) struct Attachment {
    pub drawn: Arc<Image>,
    /// The same image, or the one that its samples are resolved into; `None` if it is not wanted.
    pub result: Option<Arc<Image>>,
    /// The use that the result is in between frames.
    pub rest: Use,
}

impl Attachment {
    /// An image that lasts only for a rendering, so that a tiled GPU can keep it on the chip.
    pub fn transient(device: &Arc<Device>, name: &str, desc: ImageDesc) -> Result<Arc<Image>> {
        let usage = Self::usage(&desc) | Flags::TRANSIENT_ATTACHMENT;
        Image::new(device, name, ImageDesc { usage, ..desc })
    }

    pub fn usage(desc: &ImageDesc) -> Flags {
        if desc.is_depth() { Flags::DEPTH_STENCIL_ATTACHMENT } else { Flags::COLOR_ATTACHMENT }
    }

    fn purpose(&self) -> Use {
        if self.drawn.desc.is_depth() { Use::DepthTarget } else { Use::ColourTarget }
    }

    fn is_its_own_result(&self) -> bool {
        self.result.as_ref().is_some_and(|result| Arc::ptr_eq(result, &self.drawn))
    }

    /// A step that begins in this way, and leaves the result at rest.
    pub fn step(&self, start: Start) -> Step<'_> {
        let load = match start {
            Start::Kept if self.is_its_own_result() => vk::AttachmentLoadOp::LOAD,
            Start::Covered if !self.drawn.desc.is_depth() => vk::AttachmentLoadOp::DONT_CARE,
            _ => vk::AttachmentLoadOp::CLEAR,
        };
        let colour = if let Start::Cleared(colour) = start { colour } else { [0.0; 4] };
        let before = if self.is_its_own_result() { self.rest } else { self.purpose() };
        Step { attachment: self, before, load, colour, is_last: true }
    }
}

/// What one rendering does with an attachment.
pub(super) struct Step<'a> {
    attachment: &'a Attachment,
    /// How the drawn image was last used.
    before: Use,
    load: vk::AttachmentLoadOp,
    colour: [f32; 4],
    /// False if a later rendering of this frame goes on with it.
    is_last: bool,
}

impl Step<'_> {
    /// Leaves the image for a later rendering, which takes it up with [`Self::resumed`].
    pub fn suspended(self) -> Self {
        Self { is_last: false, ..self }
    }

    pub fn resumed(self) -> Self {
        Self { before: self.attachment.purpose(), load: vk::AttachmentLoadOp::LOAD, ..self }
    }

    fn begin(
        &self,
        commands: &mut Commands,
        barriers: &mut Vec<vk::ImageMemoryBarrier2>,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let (attachment, purpose) = (self.attachment, self.attachment.purpose());
        // Saying that nothing is kept spares the GPU from decompressing what was there.
        let discarding = |barrier: vk::ImageMemoryBarrier2<'static>| {
            barrier.old_layout(vk::ImageLayout::UNDEFINED)
        };
        let barrier = commands.transition(&attachment.drawn, self.before, purpose);
        barriers.push(if self.load == vk::AttachmentLoadOp::LOAD {
            barrier
        } else {
            discarding(barrier)
        });

        let (clear, resolve) = match attachment.drawn.desc.is_depth() {
            true => (vk::ClearValue::default(), vk::ResolveModeFlags::SAMPLE_ZERO),
            false => (
                vk::ClearValue { color: vk::ClearColorValue { float32: self.colour } },
                vk::ResolveModeFlags::AVERAGE,
            ),
        };
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(attachment.drawn.view.raw)
            .image_layout(purpose.layout())
            .load_op(self.load)
            .clear_value(clear)
            .store_op(vk::AttachmentStoreOp::DONT_CARE);
        match &attachment.result {
            _ if !self.is_last || attachment.is_its_own_result() => {
                info.store_op(vk::AttachmentStoreOp::STORE)
            }
            None => info,
            Some(result) => {
                barriers.push(discarding(commands.transition(result, attachment.rest, purpose)));
                info.resolve_mode(resolve)
                    .resolve_image_view(result.view.raw)
                    .resolve_image_layout(purpose.layout())
            }
        }
    }
}

impl Commands {
    /// There is at least one step, and their images are of one size.
    pub(super) fn begin_rendering(&mut self, steps: &[Step]) {
        let (mut colours, mut depth, mut barriers) = (Vec::new(), None, Vec::new());
        for step in steps {
            let (info, image) = (step.begin(self, &mut barriers), &step.attachment.drawn.desc);
            match image.is_depth() {
                true => depth = Some((info, aspects(image.format))),
                false => colours.push(info),
            }
        }
        self.image_barriers(&barriers);
        let mut info = vk::RenderingInfo::default()
            .render_area(extent(steps[0].attachment.drawn.desc.size).into())
            .layer_count(1)
            .color_attachments(&colours);
        if let Some((depth, aspects)) = &depth {
            info = info.depth_attachment(depth);
            if aspects.contains(vk::ImageAspectFlags::STENCIL) {
                info = info.stencil_attachment(depth);
            }
        }
        // SAFETY: the images are of one size, in the layouts named, and kept by their barriers.
        unsafe { self.device.raw.cmd_begin_rendering(self.raw, &info) };
    }

    pub(super) fn end_rendering(&mut self, steps: &[Step]) {
        // SAFETY: it was begun.
        unsafe { self.device.raw.cmd_end_rendering(self.raw) };
        let finished = steps.iter().filter(|step| step.is_last).map(|step| step.attachment);
        let barriers: Vec<_> = finished
            .filter_map(|it| Some(self.transition(it.result.as_ref()?, it.purpose(), it.rest)))
            .collect();
        self.image_barriers(&barriers);
    }
}
