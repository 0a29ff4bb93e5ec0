//! Turns frames of any length into a flight of 60 poses a second.

use escarp::Camera;

use crate::app::flight::{Flight, Pose};
use crate::app::playback::TICK;

pub struct Recording {
    pub flight: Flight,
    last: Camera,
    seconds: f64,
}

impl Recording {
    pub fn start(camera: Camera) -> Self {
        Self { flight: Flight { frames: vec![Pose::of(&camera)] }, last: camera, seconds: 0.0 }
    }

    /// Adds the poses that fall within a frame, which ended with this camera.
    pub fn add(&mut self, seconds: f64, camera: Camera) {
        let (start, frames) = (self.seconds, &mut self.flight.frames);
        self.seconds += seconds;
        while let due = frames.len() as f64 * TICK
            && due <= self.seconds
        {
            let share = (due - start) / seconds;
            let eye = self.last.position.lerp(camera.position, share);
            let forward = self.last.forward().lerp(camera.forward(), share);
            frames.push(Pose { eye, target: eye + forward.normalize_or(camera.forward()) });
        }
        self.last = camera;
    }

    pub fn progress(&self) -> String {
        format!("Recording: {:.0} s. R stops it", self.seconds.floor())
    }
}

#[cfg(test)]
mod tests {
    use escarp::glam::DVec3;

    use super::*;

    #[test]
    fn uneven_frames_give_even_poses() {
        let mut camera = Camera::looking_at(DVec3::ZERO, DVec3::X);
        let mut recording = Recording::start(camera);
        for seconds in [0.25, 0.0, 0.004, 0.004, 0.1, 0.65] {
            camera.fly(1.0, 0.0, 0.0, seconds);
            recording.add(seconds, camera);
        }
        assert_eq!(recording.flight.frames.len(), 61);
        for (index, pose) in recording.flight.frames.iter().enumerate() {
            let eye = DVec3::X * camera.speed * index as f64 / 60.0;
            assert!(pose.eye.abs_diff_eq(eye, 1e-9), "{index}: {pose:?}");
            assert!(pose.target.abs_diff_eq(eye + DVec3::X, 1e-9), "{index}: {pose:?}");
        }
    }
}
