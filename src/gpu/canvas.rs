//! What frames are drawn to, with or without a window, and the frames that are in flight.

use std::collections::VecDeque;
use std::fmt;
use std::path::Path;

use ash::vk::{self, ImageUsageFlags as Flags};
use glam::UVec2;
use image::RgbaImage;

use super::attachment::{Attachment, TargetFormat};
use super::barrier::Use;
use super::error::require;
use super::image::{Image, ImageDesc};
use super::queries::Queries;
use super::queue::Submission;
use super::{Error, Frame, FrameTimings, Gpu, Result};

/// The format of nearly every window, so that presenting is a plain copy. Shaders write the
/// values that are shown, with no gamma applied on the way.
const COLOUR_FORMAT: vk::Format = vk::Format::B8G8R8A8_UNORM;

/// Timings that nobody collects are dropped beyond this many frames.
const TIMINGS_KEPT: usize = 64;

/// How to make a canvas.
#[derive(Clone, Copy, Debug)]
pub struct CanvasOptions {
    /// Width and height in pixels.
    pub size: UVec2,
    /// Samples to a pixel. Every device has 1 and 4.
    pub samples: u32,
    /// How many frames the CPU may have submitted and unfinished, at least 1.
    pub frames_in_flight: usize,
    /// Whether [`Canvas::read_depth`] will be wanted.
    pub keep_depth: bool,
    /// Whether passes are timed, where the device can.
    pub timestamps: bool,
    /// Whether a window waits for the display's refresh.
    pub vsync: bool,
}

impl Default for CanvasOptions {
    fn default() -> Self {
        let size = UVec2::new(1280, 720);
        Self {
            size,
            samples: 1,
            frames_in_flight: 2,
            keep_depth: false,
            timestamps: true,
            vsync: true,
        }
    }
}

struct InFlight {
    /// First, so that dropping waits before the rest is freed.
    work: Submission,
    queries: Queries,
    number: u64,
    #[cfg(feature = "window")]
    _acquired: Option<super::owned::Owned<vk::Semaphore>>,
}

/// A colour and a depth image to draw frames to.
pub struct Canvas {
    in_flight: VecDeque<InFlight>,
    #[cfg(feature = "window")]
    pub(super) swapchain: Option<super::swapchain::Swapchain>,
    gpu: Gpu,
    options: CanvasOptions,
    /// Colour, then depth.
    attachments: [Attachment; 2],
    pub(super) format: TargetFormat,
    render_scale: f32,
    has_picture: bool,
    submitted: u64,
    counts_statistics: bool,
    spare_queries: Vec<Queries>,
    finished: VecDeque<FrameTimings>,
}

impl Canvas {
    /// A canvas with no window.
    pub fn new(gpu: &Gpu, options: CanvasOptions) -> Result<Self> {
        require!(options.frames_in_flight > 0, Misuse, "at least one frame must be in flight");
        let attachments = create_attachments(gpu, &options)?;
        Ok(Self {
            in_flight: VecDeque::new(),
            #[cfg(feature = "window")]
            swapchain: None,
            gpu: gpu.clone(),
            options,
            format: TargetFormat::of(&attachments),
            attachments,
            render_scale: 1.0,
            has_picture: false,
            submitted: 0,
            counts_statistics: false,
            spare_queries: Vec::new(),
            finished: VecDeque::new(),
        })
    }

    /// The GPU that it is on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Width and height in the pixels that are drawn.
    pub fn size(&self) -> UVec2 {
        self.attachments[0].drawn.desc.size
    }

    /// Samples to a pixel.
    pub fn samples(&self) -> u32 {
        self.options.samples
    }

    /// Changes the size. Pipelines stay good; the picture is lost.
    pub fn resize(&mut self, size: UVec2) -> Result<()> {
        self.fit(size, self.render_scale)
    }

    /// Draws this share of the pixels along each side, from 0.1 to 1. A window stretches them to fit.
    pub fn set_render_scale(&mut self, scale: f32) -> Result<()> {
        require!(
            (0.1..=1.0).contains(&scale),
            Misuse,
            "a render scale is from 0.1 to 1, not {scale}"
        );
        self.fit(self.options.size, scale)
    }

    fn fit(&mut self, whole: UVec2, scale: f32) -> Result<()> {
        let size = (whole.as_vec2() * scale).ceil().as_uvec2();
        if size != self.size() {
            self.attachments =
                create_attachments(&self.gpu, &CanvasOptions { size, ..self.options })?;
            self.has_picture = false;
        }
        (self.options.size, self.render_scale) = (whole, scale);
        Ok(())
    }

    /// Sets whether later frames gather pipeline statistics, which can slow them.
    pub fn count_statistics(&mut self, on: bool) -> Result<()> {
        self.finish()?;
        self.counts_statistics = on;
        self.spare_queries.clear();
        Ok(())
    }

    /// Clears to a colour, records a frame, and submits it, to be shown if there is a window.
    /// It waits only if too many frames are in flight. If `record` fails, nothing is drawn.
    pub fn draw(
        &mut self,
        background: [f32; 3],
        record: impl FnOnce(&mut Frame) -> Result<()>,
    ) -> Result<()> {
        self.retire(self.options.frames_in_flight - 1)?;
        let mut queries = match self.spare_queries.pop() {
            Some(queries) => queries,
            None => {
                Queries::new(&self.gpu.device, self.options.timestamps, self.counts_statistics)?
            }
        };
        let mut commands = self.gpu.begin()?;
        queries.begin_frame(&mut commands);
        let [red, green, blue] = background;
        let canvas = (&self.attachments, &self.format);
        let mut frame = Frame::new(&mut commands, &mut queries, canvas, [red, green, blue, 1.0]);
        record(&mut frame)?;
        frame.end()?;
        queries.end_frame(&mut commands);

        #[cfg(feature = "window")]
        let (work, _acquired) = match (&mut self.swapchain, &self.attachments[0].result) {
            (Some(swapchain), Some(picture)) => {
                swapchain.submit_and_show(commands, picture, self.options.size)?
            }
            _ => (self.gpu.submit(commands, &[], &[])?, None),
        };
        #[cfg(not(feature = "window"))]
        let work = self.gpu.submit(commands, &[], &[])?;

        self.in_flight.push_back(InFlight {
            work,
            queries,
            number: self.submitted,
            #[cfg(feature = "window")]
            _acquired,
        });
        self.submitted += 1;
        self.has_picture = true;
        Ok(())
    }

    /// Does now all the waiting that the next [`Canvas::draw`] would do, for an earlier frame and
    /// for the display. Input that is read after this is fresh when it is shown.
    pub fn wait_until_ready(&mut self) -> Result<()> {
        self.retire(self.options.frames_in_flight - 1)?;
        #[cfg(feature = "window")]
        if let Some(swapchain) = &mut self.swapchain {
            swapchain.acquire(self.options.size)?;
        }
        Ok(())
    }

    /// Waits until every frame's pixels are finished.
    pub fn finish(&mut self) -> Result<()> {
        self.retire(0)
    }

    /// Takes the timings of the oldest frame whose timings are not yet taken, and waits for that
    /// frame if it is not finished. `None` if there is no such frame.
    pub fn finish_oldest(&mut self) -> Result<Option<FrameTimings>> {
        if self.finished.is_empty() {
            self.retire(self.in_flight.len().saturating_sub(1))?;
        }
        Ok(self.finished.pop_front())
    }

    /// The timings of the frames that have finished since the last call, oldest first.
    pub fn take_timings(&mut self) -> Vec<FrameTimings> {
        self.finished.drain(..).collect()
    }

    /// Collects the frames that are done, and waits until at most `allowed` are not.
    fn retire(&mut self, allowed: usize) -> Result<()> {
        while let count = self.in_flight.len()
            && let Some(mut oldest) =
                self.in_flight.pop_front_if(|oldest| count > allowed || oldest.work.is_finished())
        {
            oldest.work.wait()?;
            if self.finished.len() == TIMINGS_KEPT.max(self.options.frames_in_flight) {
                self.finished.pop_front();
            }
            self.finished.push_back(FrameTimings {
                number: oldest.number,
                passes: oldest.queries.results()?,
            });
            self.spare_queries.push(oldest.queries);
        }
        Ok(())
    }

    fn read(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        require!(self.has_picture, Misuse, "nothing has been drawn yet");
        let unkept = || Error::Misuse("reading depth needs `CanvasOptions::keep_depth`".into());
        attachment.result.as_ref().ok_or_else(unkept)?.read(&self.gpu, attachment.rest)
    }

    /// Waits for the last frame and returns it, opaque.
    pub fn read_colour(&self) -> Result<RgbaImage> {
        let (mut bytes, size) = (self.read(&self.attachments[0])?, self.size());
        for texel in bytes.as_chunks_mut().0 {
            let [blue, green, red, _] = *texel;
            *texel = [red, green, blue, 255];
        }
        Ok(RgbaImage::from_raw(size.x, size.y, bytes).unwrap_or_default())
    }

    /// Waits for the last frame and returns its depth, row by row: 1 is nearest, 0 is untouched.
    pub fn read_depth(&self) -> Result<Vec<f32>> {
        let is_float = self.format.depth == Some(vk::Format::D32_SFLOAT);
        let decode = |texel| match is_float {
            true => f32::from_ne_bytes(texel),
            false => (u32::from_ne_bytes(texel) & 0xFF_FFFF) as f32 / 0xFF_FFFF as f32,
        };
        Ok(self.read(&self.attachments[1])?.as_chunks().0.iter().copied().map(decode).collect())
    }

    /// Writes the last frame as a PNG, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let picture = self.read_colour()?;
        crate::write_whole(path.as_ref(), |file| crate::write_png(file, &picture))
            .map_err(|cause| Error::Write { path: path.as_ref().into(), cause })
    }
}

impl fmt::Debug for Canvas {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Canvas").field("options", &self.options).finish_non_exhaustive()
    }
}

fn create_attachments(gpu: &Gpu, options: &CanvasOptions) -> Result<[Attachment; 2]> {
    let (device, samples) = (&gpu.device, options.samples);
    let create = |name, format, keep: bool| -> Result<_> {
        let desc = ImageDesc::flat(options.size, format, Flags::empty(), samples);
        // A GPU may compress an image, or keep it on the chip, only if it is never copied.
        let copied =
            ImageDesc { usage: Attachment::usage(&desc) | Flags::TRANSFER_SRC, samples: 1, ..desc };
        let result = keep.then(|| Image::new(device, name, copied)).transpose()?;
        let drawn = match result.clone().filter(|_| samples == 1) {
            Some(result) => result,
            None => Attachment::transient(device, name, desc)?,
        };
        Ok(Attachment { drawn, result, rest: Use::CopySource })
    };
    Ok([
        create("picture", COLOUR_FORMAT, true)?,
        create("depth", device.depth_format(false), options.keep_depth)?,
    ])
}
