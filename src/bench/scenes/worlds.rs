//! The stages that scenes fly over. Runs that need the same one share it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::flying::{Manner, Trip};
use super::routes;
use crate::app::draw_args::DrawArgs;
use crate::app::flight::{Flight, Pose};
use crate::app::map_args::MapArgs;
use crate::app::playback::TICK;
use crate::app::stage::Stage;

pub struct Worlds<'a> {
    map: &'a MapArgs,
    flight: Option<Flight>,
    /// Each with the options that it was opened with.
    opened: Vec<(DrawArgs, Rc<Stage>)>,
}

impl<'a> Worlds<'a> {
    pub fn new(map: &'a MapArgs, flight: Option<Flight>) -> Self {
        Self { map, flight, opened: Vec::new() }
    }

    /// The map's files, whether or not a scene has read them.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let read = self.opened.iter().flat_map(|(_, stage)| &stage.files);
        self.map.paths.iter().chain(read).map(PathBuf::as_path)
    }

    /// Whether a map or a flight was given that no scene has asked for.
    pub fn has_unused_input(&self) -> bool {
        self.opened.is_empty() && (self.flight.is_some() || !self.map.paths.is_empty())
    }

    /// The map, or else the endless world, along `--flight`, from `--eye`, or on the built-in route.
    pub(super) fn flight(&mut self, draw: &DrawArgs) -> Result<Trip> {
        let stage = self.stage(draw)?;
        let camera = stage.scene(draw)?.camera;
        let poses = match &self.flight {
            Some(flight) => flight.frames.clone(),
            None if draw.eye.or(draw.target).is_some() => vec![Pose::of(&camera); routes::FRAMES],
            None => routes::tour(&stage.terrain, &camera),
        };
        Ok(Trip { stage, poses, manner: Manner::Plain })
    }

    /// The flight's first view, held.
    pub(super) fn still(&mut self, draw: &DrawArgs, frames: usize, manner: Manner) -> Result<Trip> {
        let Trip { stage, poses, .. } = self.flight(draw)?;
        Ok(Trip { stage, poses: vec![poses[0]; frames], manner })
    }

    /// A view down at the ground nearby, so that dropped bodies soon land; or else the user's own.
    pub(super) fn near_ground(&mut self, draw: &DrawArgs, frames: usize) -> Result<Trip> {
        let mut trip = self.still(draw, frames, Manner::Plain)?;
        if self.flight.is_none() && draw.eye.or(draw.target).is_none() {
            let pose = routes::lowered(&trip.stage.terrain, trip.poses[0]);
            trip.poses.fill(pose);
        }
        Ok(trip)
    }

    /// Straight on over the endless world, whatever the map.
    pub(super) fn onward(draw: &DrawArgs, frames: usize, manner: Manner) -> Result<Trip> {
        let stage = Stage::endless(draw);
        let from = Pose::of(&stage.scene(draw)?.camera);
        let metres = |frame: usize| routes::STREAMING_SPEED * TICK * frame as f64;
        let poses = (0..frames).map(|n| routes::cruise(&stage.terrain, from, metres(n))).collect();
        Ok(Trip { stage: Rc::new(stage), poses, manner })
    }

    fn stage(&mut self, draw: &DrawArgs) -> Result<Rc<Stage>> {
        // Of the options that scenes and sweeps change, only these two change the heights.
        let suits = |(known, stage): &&(DrawArgs, Rc<Stage>)| {
            (known.seed == draw.seed || !self.map.paths.is_empty())
                && (known.look == draw.look || !stage.is_terraced)
        };
        if let Some((_, stage)) = self.opened.iter().find(suits) {
            return Ok(stage.clone());
        }
        let stage = Rc::new(Stage::open(self.map, draw)?);
        self.opened.push((draw.clone(), stage.clone()));
        Ok(stage)
    }
}
