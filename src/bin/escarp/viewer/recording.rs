//! Records a flight of 60 poses a second. Each goes to the file as it is flown, so whatever ends
//! the program, the flight so far is kept.

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use escarp::Camera;
use escarp::heights::Terrain;

use super::saving;
use crate::ending;
use crate::flight::{FlightWriter, Pose};
use crate::playback::TICK;

pub struct Recording {
    path: PathBuf,
    sampler: Sampler,
    poses: Sender<Pose>,
    /// So that no frame waits for the disk.
    writer: JoinHandle<io::Result<()>>,
}

impl Recording {
    pub fn start(camera: Camera, terrain: &Terrain) -> Result<Self> {
        let (path, mut flight) = ending::uninterrupted(|| {
            let (path, file) = saving::new_file("flight", "json")?;
            let mut flight = FlightWriter::new(file);
            let begun = flight.add(Pose::of(&camera, terrain));
            begun.inspect_err(|_| drop(std::fs::remove_file(&path))).context("can't record")?;
            anyhow::Ok((path, flight))
        })?;
        let (poses, receiver) = channel();
        let writer = thread::spawn(move || {
            receiver.into_iter().try_for_each(|pose| ending::uninterrupted(|| flight.add(pose)))
        });
        Ok(Self { path, sampler: Sampler::new(camera, terrain), poses, writer })
    }

    /// Adds a frame, which ended with this camera.
    pub fn add(&mut self, seconds: f64, camera: Camera) {
        for pose in self.sampler.poses(seconds, camera) {
            // `has_failed` tells of a writer that has stopped.
            let _ = self.poses.send(pose);
        }
    }

    pub fn has_failed(&self) -> bool {
        self.writer.is_finished()
    }

    pub fn finish(self) -> Result<PathBuf> {
        drop(self.poses);
        let written = self.writer.join().map_err(|_| anyhow!("an internal error"))?;
        let name = self.path.display();
        written.with_context(|| format!("the recording stopped, and {name} has it up to there"))?;
        Ok(self.path)
    }

    pub fn progress(&self) -> String {
        format!("Recording: {:.0} s. R stops it", self.sampler.seconds.floor())
    }
}

/// Turns frames of any length into poses at even times.
struct Sampler {
    terrain: Terrain,
    last: Camera,
    seconds: f64,
    taken: u32,
}

impl Sampler {
    /// The camera is the first pose.
    fn new(camera: Camera, terrain: &Terrain) -> Self {
        Self { terrain: terrain.clone(), last: camera, seconds: 0.0, taken: 1 }
    }

    /// The poses that fall within a frame, which ended with this camera.
    fn poses(&mut self, seconds: f64, camera: Camera) -> Vec<Pose> {
        let (start, mut poses) = (self.seconds, Vec::new());
        self.seconds += seconds;
        while let due = f64::from(self.taken) * TICK
            && due <= self.seconds
        {
            let share = (due - start) / seconds;
            let from = self.terrain.frame_at(self.last.position);
            let eye = from.point_at(from.offset_of(camera.position) * share);
            let forward = self.last.forward().lerp(camera.forward(), share);
            let target =
                self.terrain.frame_at(eye).point_at(forward.normalize_or(camera.forward()));
            poses.push(Pose { eye, target });
            self.taken += 1;
        }
        self.last = camera;
        poses
    }
}

#[cfg(test)]
mod tests {
    use escarp::glam::DVec3;

    use super::*;

    #[test]
    fn uneven_frames_give_even_poses() {
        let mut camera = Camera::looking_at(DVec3::ZERO, DVec3::X);
        let terrain = Terrain::new(escarp::heights::Endless::new(0));
        let (mut sampler, mut poses) =
            (Sampler::new(camera, &terrain), vec![Pose::of(&camera, &terrain)]);
        for seconds in [0.25, 0.0, 0.004, 0.004, 0.1, 0.65] {
            camera.fly(1.0, 0.0, 0.0, seconds);
            poses.extend(sampler.poses(seconds, camera));
        }
        assert_eq!(poses.len(), 61);
        for (index, pose) in poses.iter().enumerate() {
            let eye = DVec3::X * camera.speed * index as f64 / 60.0;
            assert!(pose.eye.abs_diff_eq(eye, 1e-9), "{index}: {pose:?}");
            assert!(pose.target.abs_diff_eq(eye + DVec3::X, 1e-9), "{index}: {pose:?}");
        }
    }
}
