//! One frame's recording: rendering is begun and ended here, around named passes.

use std::fmt;

use glam::UVec2;

use super::attachment::{Attachment, Step, TargetFormat};
use super::commands::Commands;
use super::error::require;
use super::queries::{Queries, Work};
use super::queue::same_device;
use super::{Block, ComputePass, Pass, Result, Start, Target};

/// What passes are being drawn to.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Nothing: compute passes and targets may come.
    Open,
    Target,
    Canvas,
    /// It stays so if a pass panics and the panic is caught, with its query and label still open.
    InPass,
}

/// A frame that is being recorded. Compute passes and targets come first, and then the canvas.
pub struct Frame<'a> {
    commands: &'a mut Commands,
    queries: &'a mut Queries,
    /// The canvas's colour and depth.
    canvas: &'a [Attachment; 2],
    start: Start,
    /// The attachments that are being drawn to, or will be, and their formats.
    current: (&'a [Attachment], &'a TargetFormat),
    stage: Stage,
    /// Whether a target has drawn to the canvas's depth.
    has_depth: bool,
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        commands: &'a mut Commands,
        queries: &'a mut Queries,
        (canvas, format): (&'a [Attachment; 2], &'a TargetFormat),
        background: [f32; 4],
    ) -> Self {
        let (start, current) = (Start::Cleared(background), (&canvas[..], format));
        Self { commands, queries, canvas, start, current, stage: Stage::Open, has_depth: false }
    }

    /// The canvas's size in pixels.
    pub fn size(&self) -> UVec2 {
        self.canvas[0].drawn.desc.size
    }

    /// Sets the block at `set = 1, binding = 0` for the passes that follow, as [`Pass::uniforms`] does.
    pub fn uniforms<T: Block>(&mut self, value: &T) -> Result<()> {
        self.commands.set_uniforms(value)
    }

    /// Spares clearing the canvas's colour, for passes that will draw over every pixel.
    pub fn skip_clear(&mut self) {
        self.start = Start::Covered;
    }

    /// Draws a pass, which is timed, and labelled for debugging tools.
    pub fn pass(
        &mut self,
        name: &'static str,
        draw: impl FnOnce(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        self.begin_canvas()?;
        let (attachments, format) = self.current;
        self.record(name, |commands| {
            let mut pass = Pass::new(commands, attachments, format);
            (draw(&mut pass), pass.work)
        })
    }

    /// Runs compute shaders. What they write is seen by all later passes.
    pub fn compute(
        &mut self,
        name: &'static str,
        dispatch: impl FnOnce(&mut ComputePass) -> Result<()>,
    ) -> Result<()> {
        self.require_open(name)?;
        self.record(name, |commands| ComputePass::run(commands, dispatch))
    }

    /// Draws one pass to a target, whose clearing is timed with it.
    pub fn pass_into(
        &mut self,
        name: &'static str,
        target: &Target,
        draw: impl FnOnce(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        self.render_to(name, target, |frame| frame.pass(name, draw))
    }

    /// Sends a run of passes to a target, which is loaded and stored only once for them all.
    pub fn draw_into(
        &mut self,
        name: &'static str,
        target: &Target,
        passes: impl FnOnce(&mut Frame) -> Result<()>,
    ) -> Result<()> {
        self.render_to(name, target, |frame| {
            frame.time_as("clear")?;
            passes(frame)
        })
    }

    fn render_to(
        &mut self,
        name: &'static str,
        target: &Target,
        passes: impl FnOnce(&mut Frame) -> Result<()>,
    ) -> Result<()> {
        self.require_open(name)?;
        same_device(&self.commands.device, &target.gpu.device)?;
        let mut steps: Vec<_> = target.attachments.iter().map(|it| it.step(target.start)).collect();
        if target.borrows_depth {
            let depth = &self.canvas[1].drawn.desc;
            require!(
                (depth.size, depth.samples) == (target.size(), target.samples()),
                Misuse,
                "`{name}` uses the canvas's depth, so its target needs the canvas's size and samples"
            );
            steps.push(self.depth_step().suspended());
            self.has_depth = true;
        }
        self.commands.begin_rendering(&steps);
        self.queries.begin_rendering();
        let mut inner = Frame {
            commands: self.commands,
            queries: self.queries,
            current: (&target.attachments, &target.format),
            stage: Stage::Target,
            ..*self
        };
        self.stage = Stage::InPass;
        let drawn = passes(&mut inner);
        inner.require_between_passes()?;
        self.stage = Stage::Open;
        self.commands.end_rendering(&steps);
        self.queries.end_rendering(self.commands, name)?;
        drawn
    }

    /// Leaves the finished pictures ready to be copied, to a window or to the CPU.
    pub(super) fn end(mut self) -> Result<()> {
        self.begin_canvas()?;
        self.commands.end_rendering(&self.canvas_steps());
        self.queries.end_rendering(self.commands, "canvas")?;
        if self.current.1.samples > 1 {
            self.time_as("resolve")?;
        }
        Ok(())
    }

    fn require_between_passes(&self) -> Result<()> {
        require!(
            self.stage != Stage::InPass,
            Misuse,
            "a pass panicked, so its frame can't be drawn"
        );
        Ok(())
    }

    fn require_open(&self, name: &str) -> Result<()> {
        self.require_between_passes()?;
        require!(
            self.stage == Stage::Open,
            Misuse,
            "`{name}` must come before any pass that draws to the canvas, and outside `draw_into`"
        );
        Ok(())
    }

    fn depth_step(&self) -> Step<'a> {
        let step = self.canvas[1].step(Start::Covered);
        if self.has_depth { step.resumed() } else { step }
    }

    fn canvas_steps(&self) -> [Step<'a>; 2] {
        [self.canvas[0].step(self.start), self.depth_step()]
    }

    fn begin_canvas(&mut self) -> Result<()> {
        self.require_between_passes()?;
        if self.stage == Stage::Open {
            self.stage = Stage::Canvas;
            self.commands.begin_rendering(&self.canvas_steps());
            self.queries.begin_rendering();
            if !(self.has_depth && self.start == Start::Covered) {
                self.time_as("clear")?;
            }
        }
        Ok(())
    }

    /// Gives a name to the time that beginning or ending a rendering took.
    fn time_as(&mut self, name: &'static str) -> Result<()> {
        self.queries.begin_pass(self.commands)?;
        self.queries.end_pass(self.commands, name, Work::default());
        Ok(())
    }

    fn record(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Commands) -> (Result<()>, Work),
    ) -> Result<()> {
        self.queries.begin_pass(self.commands)?;
        self.commands.begin_label(name);
        let stage = std::mem::replace(&mut self.stage, Stage::InPass);
        let (outcome, work) = pass(self.commands);
        self.stage = stage;
        self.commands.end_label();
        self.queries.end_pass(self.commands, name, work);
        outcome
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Frame").field("size", &self.size()).finish_non_exhaustive()
    }
}
