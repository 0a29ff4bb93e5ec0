//! The flight file: where the camera is in each frame.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use escarp::Camera;
use escarp::glam::DVec3;
use serde::{Deserialize, Serialize};

use super::files;

const SHAPE: &str = r#"{"frames": [{"eye": [x,y,z], "target": [x,y,z]}, ...]}"#;

/// The camera of each frame, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flight {
    pub frames: Vec<Pose>,
}

/// Where the camera is and what it looks at, in world metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPose", into = "StoredPose")]
pub struct Pose {
    pub eye: DVec3,
    pub target: DVec3,
}

impl Pose {
    pub fn of(camera: &Camera) -> Self {
        Self { eye: camera.position, target: camera.target() }
    }

    pub fn apply(&self, camera: &mut Camera) {
        camera.position = self.eye;
        camera.look_at(self.target);
    }
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "an eye and a target")]
struct StoredPose {
    eye: [f64; 3],
    target: [f64; 3],
}

impl From<StoredPose> for Pose {
    fn from(pose: StoredPose) -> Self {
        Self { eye: pose.eye.into(), target: pose.target.into() }
    }
}

impl From<Pose> for StoredPose {
    fn from(pose: Pose) -> Self {
        Self { eye: pose.eye.into(), target: pose.target.into() }
    }
}

impl Flight {
    /// Reads a flight with at least one frame, each of which has a direction of view.
    pub fn read(path: &Path) -> Result<Self> {
        let flight: Self = serde_json::from_str(&files::read_text(path)?)
            .with_context(|| format!("{} is not a flight of the form {SHAPE}", path.display()))?;
        flight.check().with_context(|| format!("can't fly {}", path.display()))?;
        Ok(flight)
    }

    /// Writes a frame a line. Refuses a flight that [`Flight::read`] would refuse.
    pub fn write(&self, path: &Path) -> Result<()> {
        self.check().with_context(|| format!("can't save the flight as {}", path.display()))?;
        let lines = self.frames.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        files::save(path, |out| writeln!(out, "{{\"frames\": [\n{}\n]}}", lines.join(",\n")))
    }

    fn check(&self) -> Result<()> {
        ensure!(!self.frames.is_empty(), "it has no frames; give at least one, as in {SHAPE}");
        for (index, Pose { eye, target }) in self.frames.iter().enumerate() {
            let distance = eye.distance(*target);
            ensure!(
                distance.is_finite(),
                "frame {index} (counting from 0) has a coordinate that is too large or not a \
                 number; give positions in metres"
            );
            ensure!(
                distance > 0.0,
                "frame {index} (counting from 0) has its eye and target both at {eye}; move the \
                 target to where the camera should look"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{"frames": [{"eye": [1, 2.5, -3], "target": [0, 0, 1e3]}]}"#;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Flight> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        Flight::read(file.path())
    }

    #[test]
    fn reads_the_same_however_it_was_saved() {
        let pose = Pose { eye: DVec3::new(1.0, 2.5, -3.0), target: DVec3::Z * 1000.0 };
        let marked = format!("\u{feff}{TEXT}\r\n");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [TEXT.as_bytes(), marked.as_bytes(), &utf16] {
            assert_eq!(read(bytes).unwrap().frames, [pose]);
        }
    }

    #[test]
    fn writes_only_what_it_can_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("flight.json");
        let flight = Flight { frames: read(TEXT).unwrap().frames.repeat(3) };
        flight.write(&path).unwrap();
        let lost = Flight { frames: vec![Pose { eye: DVec3::NAN, target: DVec3::ZERO }] };
        assert!(lost.write(&path).is_err());
        assert_eq!(Flight::read(&path).unwrap(), flight);
    }

    #[test]
    fn names_what_is_wrong() {
        for (text, cause) in [
            ("", "not a flight"),
            (r#"{"frames": []}"#, "no frames"),
            (r#"{"frames": [{"eye": [1, 2, 3]}]}"#, "missing field `target`"),
            (r#"{"frames": [{"eye": [1, 2, 3], "target": [1, 2, 3]}]}"#, "both at"),
            (r#"{"frames": [{"eye": [1e300, 2, 3], "target": [1, 2, 3]}]}"#, "too large"),
        ] {
            let message = format!("{:#}", read(text).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
