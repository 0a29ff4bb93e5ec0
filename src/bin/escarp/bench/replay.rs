//! Untimed replays after a run, for what would slow its frames: counters and pictures.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use escarp::gpu::{Canvas, PassTiming};

use super::picture::Picture;
use super::report::{Named, PipelineStatistics, Report};
use super::workload::{Purpose, Workload};
use crate::outputs::Kind;
use crate::pictures;

/// Pipeline statistics are taken from this many frames of a round, which keeps the replay short.
const COUNTED_FRAMES: usize = 8;
/// A short round has fewer: they are at least this many frames apart.
const LEAST_SPACING: usize = 8;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Pictures")]
pub struct CaptureArgs {
    /// After timing, replays the flight and writes color-NNNN.png and depth-NNNN.tiff here
    #[arg(long, value_name = "DIR")]
    capture: Option<PathBuf>,

    /// Which frames to write, counting from 0 [default: all]
    #[arg(long, value_name = "N,N", value_delimiter = ',', requires = "capture")]
    capture_frames: Vec<usize>,
}

/// A frame to write.
pub struct Shot {
    frame: usize,
    colour: PathBuf,
    depth: PathBuf,
}

impl Shot {
    pub fn outputs(&self) -> [(&Path, Kind); 2] {
        [(&self.colour, pictures::COLOUR), (&self.depth, pictures::DEPTH)]
    }
}

impl CaptureArgs {
    pub fn is_wanted(&self) -> bool {
        self.capture.is_some()
    }

    /// What to write of a round of this length, in order. Makes the folder.
    pub fn shots(&self, length: usize) -> Result<Vec<Shot>> {
        let Some(folder) = &self.capture else { return Ok(Vec::new()) };
        let wanted = &self.capture_frames;
        for frame in wanted {
            let last = length - 1;
            ensure!(*frame <= last, "can't capture frame {frame}; choose from 0 to {last}");
        }
        fs::create_dir_all(folder)
            .with_context(|| format!("can't make the folder {}", folder.display()))?;
        let shot = |frame| Shot {
            frame,
            colour: folder.join(format!("color-{frame:04}.png")),
            depth: folder.join(format!("depth-{frame:04}.tiff")),
        };
        Ok((0..length).filter(|n| wanted.is_empty() || wanted.contains(n)).map(shot).collect())
    }
}

/// Gives the report its picture, and some of its frames their pipeline statistics.
pub fn inspect(workload: &mut dyn Workload, canvas: &mut Canvas, run: &mut Report) -> Result<()> {
    let length = workload.frames();
    let spacing = length.div_ceil(COUNTED_FRAMES).max(LEAST_SPACING);
    let pictured = length / 2 / spacing * spacing;
    workload.rewind(canvas, Purpose::Replay)?;
    canvas.count_statistics(true)?;
    for frame in 0..length {
        if !frame.is_multiple_of(spacing) {
            workload.skip(frame);
            continue;
        }
        workload.draw(canvas, frame)?;
        canvas.finish()?;
        let passes = canvas.take_timings().pop().unwrap_or_default().passes;
        let counted: Named<_> = passes.iter().filter_map(counters).collect();
        for timed in run.frames.iter_mut().skip(frame).step_by(length) {
            timed.pipeline = counted.clone();
        }
        if frame == pictured {
            run.picture = Some(Picture::of(&canvas.read_colour()?));
        }
    }
    Ok(canvas.count_statistics(false)?)
}

/// Draws every frame up to the last shot, so that each follows the same frames as when timed.
pub fn capture(workload: &mut dyn Workload, canvas: &mut Canvas, shots: &[Shot]) -> Result<()> {
    let mut next = 0;
    for shot in shots {
        if next == 0 {
            workload.rewind(canvas, Purpose::Replay)?;
        }
        (next..=shot.frame).try_for_each(|frame| workload.draw(canvas, frame).map(drop))?;
        next = shot.frame + 1;
        pictures::save_colour(canvas, &shot.colour)?;
        pictures::save_depth(canvas, &workload.camera(), &shot.depth)?;
    }
    Ok(())
}

fn counters(pass: &PassTiming) -> Option<(String, PipelineStatistics)> {
    let counted = pass.statistics?;
    let counters = PipelineStatistics {
        input_vertices: counted.vertices,
        input_primitives: counted.primitives,
        vertex_invocations: counted.vertex_invocations,
        clipped_primitives: counted.clipped_primitives,
        fragment_invocations: counted.fragment_invocations,
    };
    Some((pass.name.into(), counters))
}
