//! What the runner times.

use std::time::Duration;

use anyhow::Result;
use escarp::Camera;
use escarp::gpu::{Canvas, FrameTimings};
use escarp::render::FrameCost;
use serde_json::Value;

use super::report::Physics;

/// What a round is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Timing,
    /// Its pictures are kept, so nothing in them may depend on the clock.
    Replay,
}

/// The CPU's share of a frame.
#[derive(Clone, Copy, Default)]
pub struct Stages {
    pub physics: Duration,
    pub drawing: FrameCost,
}

/// One scene in one variant: a round of frames that can be drawn again and again.
pub trait Workload {
    /// How many frames a round has; at least 1.
    fn frames(&self) -> usize;

    /// Comes before each round.
    fn rewind(&mut self, _canvas: &mut Canvas, _purpose: Purpose) -> Result<()> {
        Ok(())
    }

    /// Whether the clock must stop for [`Workload::rewind`].
    fn rewinds_slowly(&self) -> bool {
        false
    }

    /// Submits the next frame of the round, whose number this is.
    fn draw(&mut self, canvas: &mut Canvas, frame: usize) -> Result<Stages>;

    /// Lets the next frame pass undrawn.
    fn skip(&mut self, _frame: usize) {}

    /// Hears what a finished frame cost.
    fn finished(&mut self, _timings: &FrameTimings) {}

    /// The camera of the last frame.
    fn camera(&self) -> Camera;

    fn physics(&self) -> Physics {
        Physics::default()
    }

    /// What identifies the work, besides the canvas.
    fn settings(&self) -> Result<Vec<(&'static str, Value)>>;
}
