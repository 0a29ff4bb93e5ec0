//! The scenes that the real renderer draws, along a flight.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use escarp::Camera;
use escarp::gpu::Canvas;
use escarp::render::{RenderOptions, Renderer};
use serde_json::Value;

use super::identity;
use crate::app::draw_args::DrawArgs;
use crate::app::playback::Playback;
use crate::app::stage::Stage;
use crate::bench::flight::Pose;
use crate::bench::report::Physics;
use crate::bench::workload::{Purpose, Stages, Workload};

/// Where a scene flies.
#[derive(Clone)]
pub struct Trip {
    pub stage: Rc<Stage>,
    /// At least one.
    pub poses: Vec<Pose>,
}

impl Trip {
    pub fn new(stage: Rc<Stage>, poses: Vec<Pose>) -> Self {
        Self { stage, poses }
    }
}

pub struct Flying {
    trip: Trip,
    draw: DrawArgs,
    options: RenderOptions,
    renderer: Renderer,
    playback: Playback,
}

impl Flying {
    pub fn new(canvas: &Canvas, trip: Trip, draw: &DrawArgs) -> Result<Self> {
        let options = draw.render_options(false)?;
        Ok(Self {
            renderer: trip.stage.renderer(canvas, options.clone())?,
            playback: Playback::new(&trip.stage, draw, Some(trip.poses[0]))?,
            draw: draw.clone(),
            options,
            trip,
        })
    }
}

impl Workload for Flying {
    fn frames(&self) -> usize {
        self.trip.poses.len()
    }

    fn rewind(&mut self, _canvas: &mut Canvas, _purpose: Purpose) -> Result<()> {
        self.playback = Playback::new(&self.trip.stage, &self.draw, Some(self.trip.poses[0]))?;
        Ok(())
    }

    fn rewinds_slowly(&self) -> bool {
        self.draw.bodies > 0
    }

    fn draw(&mut self, canvas: &mut Canvas, frame: usize) -> Result<Stages> {
        let start = Instant::now();
        self.playback.advance(Some(self.trip.poses[frame]));
        let physics = start.elapsed();
        Ok(Stages { physics, drawing: self.renderer.draw(canvas, &self.playback.scene)? })
    }

    fn skip(&mut self, frame: usize) {
        self.playback.advance(Some(self.trip.poses[frame]));
    }

    fn camera(&self) -> Camera {
        self.playback.scene.camera
    }

    fn physics(&self) -> Physics {
        let world = &self.playback.physics;
        Physics { bodies: world.body_count(), below_ground: world.below_ground() }
    }

    fn settings(&self) -> Result<Vec<(&'static str, Value)>> {
        identity::settings(&self.trip, &self.draw, &self.options)
    }
}
