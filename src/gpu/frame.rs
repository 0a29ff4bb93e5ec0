//! One frame's recording: rendering is begun and ended here, around named passes.

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::barrier::Use;
use super::commands::Commands;
use super::error::require;
use super::image::{Image, extent};
use super::queries::Queries;
use super::{Pass, Result, Target};

/// What a pipeline must know about the images that it draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TargetFormat {
    pub colour: Option<vk::Format>,
    pub depth: Option<vk::Format>,
    pub samples: u32,
}

/// What a run of passes finds in its images.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// This colour, and the furthest depth.
    Cleared([f32; 4]),
    /// The furthest depth, and any colours at all.
    Covered,
    /// What they held as textures.
    Kept,
}

fn is_depth(image: &Image) -> bool {
    image.desc.aspect() == vk::ImageAspectFlags::DEPTH
}

fn drawing_to(image: &Image) -> Use {
    if is_depth(image) { Use::DepthTarget } else { Use::ColourTarget }
}

/// An image to draw to, and where the finished picture is found.
#[derive(Clone)]
pub(super) struct Attachment {
    pub drawn: Arc<Image>,
    /// The same image, or the one that its samples are resolved into; `None` if it is not wanted.
    pub result: Option<Arc<Image>>,
}

impl Attachment {
    fn begin(&self, commands: &mut Commands, start: Start) -> vk::RenderingAttachmentInfo<'static> {
        let purpose = drawing_to(&self.drawn);
        let (before, load, background) = match start {
            Start::Cleared(colour) => (Use::Discarded, vk::AttachmentLoadOp::CLEAR, colour),
            Start::Covered if is_depth(&self.drawn) => {
                return self.begin(commands, Start::Cleared([0.0; 4]));
            }
            Start::Covered => (Use::Discarded, vk::AttachmentLoadOp::DONT_CARE, [0.0; 4]),
            Start::Kept => (Use::Sampled, vk::AttachmentLoadOp::LOAD, [0.0; 4]),
        };
        commands.image_barrier(&self.drawn, before, purpose);
        let (clear, resolve) = match is_depth(&self.drawn) {
            true => (vk::ClearValue::default(), vk::ResolveModeFlags::SAMPLE_ZERO),
            false => (
                vk::ClearValue { color: vk::ClearColorValue { float32: background } },
                vk::ResolveModeFlags::AVERAGE,
            ),
        };
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.drawn.view.raw)
            .image_layout(purpose.layout())
            .load_op(load)
            .clear_value(clear)
            .store_op(vk::AttachmentStoreOp::DONT_CARE);
        match &self.result {
            None => info,
            Some(result) if Arc::ptr_eq(result, &self.drawn) => {
                info.store_op(vk::AttachmentStoreOp::STORE)
            }
            Some(result) => {
                commands.image_barrier(result, Use::Discarded, purpose);
                info.resolve_mode(resolve)
                    .resolve_image_view(result.view.raw)
                    .resolve_image_layout(purpose.layout())
            }
        }
    }
}

/// A frame that is being recorded.
pub struct Frame<'a> {
    pub(super) commands: &'a mut Commands,
    pub(super) queries: &'a mut Queries,
    pub(super) attachments: &'a [Attachment],
    pub(super) format: TargetFormat,
    pub(super) background: [f32; 4],
    /// Whether drawing to the canvas has begun.
    pub(super) is_rendering: bool,
    /// Stays set if a pass panics and the panic is caught, with its query and label still open.
    pub(super) is_in_pass: bool,
}

impl Frame<'_> {
    /// The canvas's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.attachments[0].drawn.desc.size
    }

    /// Draws a pass, which is timed, and labelled for debugging tools.
    pub fn pass(
        &mut self,
        name: &'static str,
        draw: impl FnOnce(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        self.begin_canvas(Start::Cleared(self.background))?;
        self.record(name, self.format, self.size(), draw)
    }

    /// Spares clearing the canvas, for passes that will draw over every pixel.
    pub(crate) fn begin_uncleared(&mut self) -> Result<()> {
        self.begin_canvas(Start::Covered)
    }

    /// Draws a pass into a texture, for the canvas's passes to sample.
    pub(crate) fn pass_into(
        &mut self,
        name: &'static str,
        target: &Target,
        draw: impl FnOnce(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        require!(!self.is_rendering, Misuse, "the scene must be drawn before any pass of your own");
        self.begin_rendering(&target.attachments, target.start);
        let drawn = self.record(name, target.format(), target.texture.size(), draw);
        self.end_rendering(&target.attachments, Use::Sampled);
        drawn
    }

    /// Leaves the finished pictures ready to be copied, to a window or to the CPU.
    pub(super) fn end(mut self) -> Result<()> {
        self.check_between_passes()?;
        self.begin_canvas(Start::Cleared(self.background))?;
        self.end_rendering(self.attachments, Use::CopySource);
        if self.format.samples > 1 {
            self.time_as("resolve")?;
        }
        Ok(())
    }

    fn check_between_passes(&self) -> Result<()> {
        require!(!self.is_in_pass, Misuse, "a pass panicked, so its frame can't be drawn");
        Ok(())
    }

    fn begin_canvas(&mut self, start: Start) -> Result<()> {
        if !std::mem::replace(&mut self.is_rendering, true) {
            self.begin_rendering(self.attachments, start);
            self.time_as("clear")?;
        }
        Ok(())
    }

    /// Gives a name to the time that beginning or ending the rendering took.
    fn time_as(&mut self, name: &'static str) -> Result<()> {
        self.queries.begin_pass(self.commands)?;
        self.queries.end_pass(self.commands, name, 0, 0);
        Ok(())
    }

    fn begin_rendering(&mut self, attachments: &[Attachment], start: Start) {
        let (mut colour, mut depth) = (None, None);
        for attachment in attachments {
            let slot = if is_depth(&attachment.drawn) { &mut depth } else { &mut colour };
            *slot = Some(attachment.begin(self.commands, start));
        }
        let area = extent(attachments[0].drawn.desc.size).into();
        let mut info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(colour.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the images are of one size, in the layouts named, and kept by their barriers.
        unsafe {
            self.commands.device.raw.cmd_begin_rendering(self.commands.raw, &info);
            self.commands.device.raw.cmd_set_scissor(self.commands.raw, 0, &[area]);
        }
    }

    fn end_rendering(&mut self, attachments: &[Attachment], next: Use) {
        // SAFETY: it was begun.
        unsafe { self.commands.device.raw.cmd_end_rendering(self.commands.raw) };
        for result in attachments.iter().filter_map(|attachment| attachment.result.as_ref()) {
            self.commands.image_barrier(result, drawing_to(result), next);
        }
    }

    fn record(
        &mut self,
        name: &'static str,
        format: TargetFormat,
        size: UVec2,
        draw: impl FnOnce(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        self.check_between_passes()?;
        self.queries.begin_pass(self.commands)?;
        let (device, raw) = (self.commands.device.clone(), self.commands.raw);
        if let Some(debug) = &device.debug {
            let label = CString::new(name).unwrap_or_default();
            // SAFETY: the label is ended below, whatever `draw` returns.
            unsafe {
                debug.cmd_begin_debug_utils_label(
                    raw,
                    &vk::DebugUtilsLabelEXT::default().label_name(&label),
                )
            };
        }
        let mut pass = Pass::new(self.commands, format, size);
        self.is_in_pass = true;
        let drawn = draw(&mut pass);
        self.is_in_pass = false;
        let (draws, triangles) = (pass.draws, pass.triangles);
        if let Some(debug) = &device.debug {
            // SAFETY: it was begun above.
            unsafe { debug.cmd_end_debug_utils_label(raw) };
        }
        self.queries.end_pass(self.commands, name, draws, triangles);
        drawn
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Frame").field("size", &self.size()).finish_non_exhaustive()
    }
}
