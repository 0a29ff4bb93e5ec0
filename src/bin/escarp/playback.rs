//! A stage's world, moved on by 1/60 s a frame whatever the clock says.

use escarp::heights::Terrain;
use escarp::physics::{Controls, World};
use escarp::render::Scene;

use crate::flight::Pose;
use crate::settings::Settings;
use crate::stage::Stage;

/// Seconds a frame.
pub const TICK: f64 = 1.0 / 60.0;

pub struct Playback {
    pub scene: Scene,
    pub physics: World,
    terrain: Terrain,
    frames: u32,
}

impl Playback {
    /// Drops any bodies in front of the first pose, or else of the stage's own view.
    pub fn new(stage: &Stage, settings: &Settings, first: Option<Pose>) -> anyhow::Result<Self> {
        let mut scene = stage.scene_from(settings, first.map_or(stage.view.0, |pose| pose.eye))?;
        let terrain = stage.terrain.clone();
        first.iter().for_each(|pose| pose.apply(&mut scene.camera, &terrain));
        Ok(Self { physics: stage.physics(settings, &scene.camera)?, scene, terrain, frames: 0 })
    }

    /// Makes the scene that of the next frame. Without a pose, the camera stays.
    pub fn advance(&mut self, pose: Option<Pose>) {
        pose.iter().for_each(|pose| pose.apply(&mut self.scene.camera, &self.terrain));
        self.physics.advance(TICK, &Controls::default());
        self.physics.forget_far_bodies(self.scene.camera.position);
        self.scene.models.clear();
        self.scene.models.extend(self.physics.models());
        self.scene.seconds = f64::from(self.frames) * TICK;
        self.frames += 1;
    }
}
