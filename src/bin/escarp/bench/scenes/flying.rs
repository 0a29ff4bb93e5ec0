//! The scenes that the real renderer draws, along a flight.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::Camera;
use escarp::gpu::{Canvas, FrameTimings};
use escarp::render::{History, Look, RenderOptions, Renderer, Text};
use serde_json::{Value, json};

use super::veil::{self, Veil};
use super::{identity, routes};
use crate::bench::report::Physics;
use crate::bench::workload::{Purpose, Stages, Workload};
use crate::flight::Pose;
use crate::hud::{Hud, Readings};
use crate::playback::{Playback, TICK};
use crate::settings::Settings;
use crate::stage::Stage;

/// How a trip is flown.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Plain,
    /// Under the [`Veil`].
    Veiled,
    /// Each round starts with only its first view loaded.
    Streaming,
    /// As in the window: from nothing, by the clock, and drawing whatever terrain is ready.
    Paced,
}

/// Where and how a scene flies.
#[derive(Clone)]
pub struct Trip {
    pub stage: Rc<Stage>,
    /// At least one.
    pub poses: Vec<Pose>,
    pub manner: Manner,
}

pub struct Flying {
    trip: Trip,
    settings: Settings,
    options: RenderOptions,
    renderer: Renderer,
    veil: Option<Veil>,
    playback: Playback,
    hud: Hud,
    purpose: Purpose,
    /// When the round's first frame and its latest began.
    began: Option<(Instant, Instant)>,
}

impl Flying {
    pub fn new(canvas: &Canvas, trip: Trip, settings: &Settings) -> Result<Self> {
        let options = trip.stage.render_options(settings, false)?;
        Ok(Self {
            renderer: trip.stage.renderer(canvas, options.clone())?,
            veil: (trip.manner == Manner::Veiled).then(|| Veil::new(canvas)).transpose()?,
            playback: Playback::new(&trip.stage, settings, Some(trip.poses[0]))?,
            hud: Hud::default(),
            purpose: Purpose::Timing,
            began: None,
            settings: settings.clone(),
            options,
            trip,
        })
    }

    fn is_paced(&self) -> bool {
        self.trip.manner == Manner::Paced && self.purpose == Purpose::Timing
    }

    fn streams(&self) -> bool {
        matches!(self.trip.manner, Manner::Streaming | Manner::Paced)
    }

    /// Waits as for a 60 Hz display, and gives the pose that the clock has reached.
    fn pose_by_clock(&self) -> Pose {
        let Some((first, latest)) = self.began else { return self.trip.poses[0] };
        std::thread::sleep(Duration::from_secs_f64(TICK).saturating_sub(latest.elapsed()));
        let metres = routes::STREAMING_SPEED * first.elapsed().as_secs_f64();
        routes::cruise(&self.trip.stage.terrain, self.trip.poses[0], metres)
    }
}

impl Workload for Flying {
    fn frames(&self) -> usize {
        self.trip.poses.len()
    }

    fn rewind(&mut self, canvas: &mut Canvas, purpose: Purpose) -> Result<()> {
        let has_flown = self.began.take().is_some();
        self.purpose = purpose;
        self.playback = Playback::new(&self.trip.stage, &self.settings, Some(self.trip.poses[0]))?;
        self.playback.scene.wait_for_terrain = !self.is_paced();
        self.playback.scene.history =
            if purpose == Purpose::Timing { History::Running } else { History::None };
        match purpose {
            Purpose::Replay => self.hud = Hud::default(),
            Purpose::Timing if self.streams() => {
                if has_flown {
                    self.renderer = self.trip.stage.renderer(canvas, self.options.clone())?;
                }
                if !self.is_paced() {
                    self.renderer.draw(canvas, &self.playback.scene)?;
                }
            }
            Purpose::Timing => {}
        }
        Ok(())
    }

    fn rewinds_slowly(&self) -> bool {
        self.settings.bodies > 0 || self.streams()
    }

    fn draw(&mut self, canvas: &mut Canvas, frame: usize) -> Result<Stages> {
        let pose = if self.is_paced() { self.pose_by_clock() } else { self.trip.poses[frame] };
        let start = Instant::now();
        let (first, previous) = self.began.unwrap_or((start, start));
        self.began = Some((first, start));
        self.playback.advance(Some(pose));
        let physics = start.elapsed();

        let scene = &mut self.playback.scene;
        if self.options.look == Look::Full {
            let is_timed = self.purpose == Purpose::Timing;
            let step = self.trip.poses[frame].eye - self.trip.poses[frame.saturating_sub(1)].eye;
            let readings = Readings {
                frame_seconds: if is_timed { (start - previous).as_secs_f64() } else { 0.0 },
                speed: step.length() / TICK,
                height: pose.eye.y,
                shows_timings: true,
                ..Default::default()
            };
            scene.text = Text::default();
            self.hud.write(&mut scene.text, &readings);
        }
        let drawing = self.renderer.draw_with(canvas, scene, |frame| {
            self.veil.iter().try_for_each(|veil| veil.draw(frame))
        })?;
        Ok(Stages { physics, drawing })
    }

    fn skip(&mut self, frame: usize) {
        self.playback.advance(Some(self.trip.poses[frame]));
    }

    fn finished(&mut self, timings: &FrameTimings) {
        self.hud.record(timings);
    }

    fn camera(&self) -> Camera {
        self.playback.scene.camera
    }

    fn physics(&self) -> Physics {
        let world = &self.playback.physics;
        Physics { bodies: world.body_count(), below_ground: world.below_ground() }
    }

    fn settings(&self) -> Result<Vec<(&'static str, Value)>> {
        let mut listed = identity::settings(&self.trip, &self.settings, &self.options)?;
        listed.extend(self.veil.as_ref().map(|_| ("veil_steps", json!(veil::STEPS))));
        Ok(listed)
    }
}
