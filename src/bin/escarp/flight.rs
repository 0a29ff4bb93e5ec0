//! The flight file: where the camera is in each frame.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use escarp::Camera;
use escarp::glam::DVec3;
use escarp::heights::Terrain;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::settings::FURTHEST;

const SHAPE: &str = r#"{"frames": [{"eye": [x,y,z], "target": [x,y,z]}, ...]}"#;

/// The camera of each frame, in order.
#[derive(Clone, Debug, PartialEq, Deserialize)]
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
    pub fn of(camera: &Camera, terrain: &Terrain) -> Self {
        Self {
            eye: camera.position,
            target: terrain.frame_at(camera.position).point_at(camera.forward()),
        }
    }

    pub fn apply(&self, camera: &mut Camera, terrain: &Terrain) {
        camera.position = self.eye;
        terrain.aim(camera, self.target);
        camera.position = crate::place::clear_of_relief(terrain, self.eye);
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

    fn check(&self) -> Result<()> {
        ensure!(!self.frames.is_empty(), "it has no frames; give at least one, as in {SHAPE}");
        for (index, Pose { eye, target }) in self.frames.iter().enumerate() {
            ensure!(
                eye.abs().max(target.abs()).max_element() <= FURTHEST,
                "frame {index} (counting from 0) has a coordinate that is too large; give \
                 positions in metres, of up to {FURTHEST:e}"
            );
            ensure!(
                eye.distance(*target) > 0.0,
                "frame {index} (counting from 0) has its eye and target both at {eye}; move the \
                 target to where the camera should look"
            );
        }
        Ok(())
    }
}

/// Writes a flight a frame at a time. After each, the file is a whole flight.
pub struct FlightWriter<W> {
    out: W,
    /// Where the closing brackets start.
    end: u64,
}

impl<W: Write + Seek> FlightWriter<W> {
    const OPENING: &str = "{\"frames\": [";
    const CLOSING: &str = "\n]}\n";

    pub fn new(out: W) -> Self {
        Self { out, end: 0 }
    }

    /// If this fails, as on a full disk, the frames before are still there.
    pub fn add(&mut self, pose: Pose) -> io::Result<()> {
        let before = if self.end == 0 { Self::OPENING } else { "," };
        let line = format!("{before}\n{}", serde_json::to_string(&pose)?);
        self.out.seek(SeekFrom::Start(self.end))?;
        if let Err(error) = self.out.write_all(format!("{line}{}", Self::CLOSING).as_bytes()) {
            // Writing over what did fit takes no more room.
            let written = (self.out.stream_position()? - self.end) as usize;
            self.out.seek(SeekFrom::Start(self.end))?;
            self.out.write_all(format!("{:written$}", Self::CLOSING).as_bytes())?;
            return Err(error);
        }
        self.end += line.len() as u64;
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
    fn a_disk_that_fills_at_any_byte_leaves_a_whole_flight() {
        let pose = read(TEXT).unwrap().frames[0];
        for room in 80..300 {
            let mut disk = vec![0; room];
            let mut writer = FlightWriter::new(io::Cursor::new(&mut disk[..]));
            let written = std::iter::repeat_with(|| writer.add(pose)).take_while(Result::is_ok);
            let frames = vec![pose; written.count()];
            assert_eq!(read(&disk).unwrap().frames, frames);
        }
    }

    #[test]
    fn names_what_is_wrong() {
        for (text, cause) in [
            ("", "not a flight"),
            (r#"{"frames": []}"#, "no frames"),
            (r#"{"frames": [{"eye": [1, 2, 3]}]}"#, "missing field `target`"),
            (r#"{"frames": [{"eye": [1, 2, 3], "target": [1, 2, 3]}]}"#, "both at"),
            (r#"{"frames": [{"eye": [1e20, 2, 3], "target": [1, 2, 3]}]}"#, "too large"),
        ] {
            let message = format!("{:#}", read(text).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
