//! The stages that scenes fly over. Runs that need the same one share it.

use std::rc::Rc;

use anyhow::Result;

use super::flying::{Manner, Trip};
use super::routes;
use crate::flight::{Flight, Pose};
use crate::playback::TICK;
use crate::settings::{MapChoice, Settings};
use crate::stage::Stage;

pub struct Worlds<'a> {
    map: &'a MapChoice,
    flight: Option<Flight>,
    /// Each with the options that it was opened with.
    opened: Vec<(Settings, Rc<Stage>)>,
}

impl<'a> Worlds<'a> {
    pub fn new(map: &'a MapChoice, flight: Option<Flight>) -> Self {
        Self { map, flight, opened: Vec::new() }
    }

    /// Whether a map or a flight was given that no scene has asked for.
    pub fn has_unused_input(&self) -> bool {
        self.opened.is_empty() && (self.flight.is_some() || !self.map.paths.is_empty())
    }

    /// The map, or else the endless world, along `--flight`, from `--eye`, or on the built-in route.
    pub(super) fn flight(&mut self, settings: &Settings) -> Result<Trip> {
        let stage = self.stage(settings)?;
        let camera = stage.scene(settings)?.camera;
        let poses = match &self.flight {
            Some(flight) => flight.frames.clone(),
            None if settings.eye.or(settings.target).is_some() => {
                vec![Pose::of(&camera, &stage.terrain); routes::FRAMES]
            }
            None => routes::tour(&stage.terrain.without_relief(), &camera),
        };
        Ok(Trip { stage, poses, manner: Manner::Plain })
    }

    /// The flight's first view, held.
    pub(super) fn still(
        &mut self,
        settings: &Settings,
        frames: usize,
        manner: Manner,
    ) -> Result<Trip> {
        let Trip { stage, poses, .. } = self.flight(settings)?;
        Ok(Trip { stage, poses: vec![poses[0]; frames], manner })
    }

    /// A view down at the ground nearby, so that dropped bodies soon land; or else the user's own.
    pub(super) fn near_ground(&mut self, settings: &Settings, frames: usize) -> Result<Trip> {
        let mut trip = self.still(settings, frames, Manner::Plain)?;
        if self.flight.is_none() && settings.eye.or(settings.target).is_none() {
            let pose = routes::lowered(&trip.stage.terrain.without_relief(), trip.poses[0]);
            trip.poses.fill(pose);
        }
        Ok(trip)
    }

    /// Straight on over the endless world, whatever the map.
    pub(super) fn onward(settings: &Settings, frames: usize, manner: Manner) -> Result<Trip> {
        let stage =
            Stage::endless(&Settings { standpoint: Default::default(), ..settings.clone() })?;
        let from = Pose::of(&stage.scene(settings)?.camera, &stage.terrain);
        let metres = |frame: usize| routes::STREAMING_SPEED * TICK * frame as f64;
        let poses = (0..frames).map(|n| routes::cruise(&stage.terrain, from, metres(n))).collect();
        Ok(Trip { stage: Rc::new(stage), poses, manner })
    }

    fn stage(&mut self, settings: &Settings) -> Result<Rc<Stage>> {
        let settings =
            &Settings { quality: Some(settings.quality_or_default(false)), ..settings.clone() };
        // Of the options that scenes and sweeps change, only these change the heights.
        let suits = |(known, stage): &&(Settings, Rc<Stage>)| {
            (known.seed == settings.seed || !self.map.paths.is_empty())
                && (known.look == settings.look || !stage.is_terraced)
                && (known.has_relief() == settings.has_relief() || self.map.paths.is_empty())
        };
        if let Some((_, stage)) = self.opened.iter().find(suits) {
            return Ok(stage.clone());
        }
        let stage = Rc::new(Stage::open(settings)?);
        self.opened.push((settings.clone(), stage.clone()));
        Ok(stage)
    }
}
