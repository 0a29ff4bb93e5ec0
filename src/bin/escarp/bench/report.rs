//! What a run of the benchmark measured, as its JSON holds it.
//!
//! A file of one run is that [`Report`]. A file of several is `{"format": 1, "runs": [...]}`.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::picture::{self, Picture};
use super::statistics::{Series, Summary};
use crate::files;

/// The version of the JSON. Keys may be added within a version; none changes its meaning.
pub const FORMAT: u32 = 1;

/// Values by name, in order. In JSON, an object.
pub type Named<T> = Vec<(String, T)>;

/// One run: one scene in one variant, on one device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// Of escarp.
    pub version: String,
    pub scene: String,
    /// Tells apart the runs of one scene: `primitive-restart`, or a step of a sweep.
    pub variant: Option<String>,
    pub device: Device,
    /// The workload. `compare` names any difference here, so nothing about the machine belongs.
    #[serde(with = "tuple_vec_map")]
    pub settings: Named<serde_json::Value>,
    pub run: RunFacts,
    /// From the start of the process to the first finished frame.
    pub startup_s: f64,
    /// Absent where the system does not tell.
    pub peak_rss_mb: Option<f64>,
    pub physics: Physics,
    /// The timed frames in order, each round whole.
    pub frames: Vec<Frame>,
    pub picture: Option<Picture>,
    /// The variant whose picture this one should match and does not.
    pub unlike_variant: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Device {
    pub name: String,
    pub driver: String,
}

/// How the run went, as opposed to what work it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunFacts {
    /// Untimed rounds before the timed ones.
    pub warmup: u32,
    pub rounds: u32,
    pub cores: usize,
    pub stopped: Stop,
    /// Of the timed rounds, by the clock.
    pub wall_s: f64,
    /// Whether the user turned timestamps off.
    pub timestamps_off: bool,
}

/// Why no more rounds were timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// `--rounds` gave their number.
    #[default]
    Rounds,
    LowNoise,
    TimeLimit,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Rounds => "the rounds asked for were done",
            Self::LowNoise => "the noise was low",
            Self::TimeLimit => "time ran out before the noise was low",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Physics {
    pub bodies: usize,
    /// Bodies whose centre ended under the terrain.
    pub below_ground: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    /// From 0.
    pub round: u32,
    /// Since the start of the first timed frame.
    pub start_ms: f64,
    pub ms: f64,
    /// All that were submitted, degenerate ones too.
    pub triangles: u64,
    pub draws: u64,
    /// By stage, in the order they ran.
    #[serde(with = "tuple_vec_map")]
    pub cpu_ms: Named<f64>,
    /// By pass, in the order they ran; empty if the device has no timestamps.
    #[serde(with = "tuple_vec_map")]
    pub gpu_ms: Named<f64>,
    /// By pass; empty if the device has no pipeline statistics.
    #[serde(with = "tuple_vec_map", skip_serializing_if = "Vec::is_empty")]
    pub pipeline: Named<PipelineStatistics>,
    /// Since the present before, when frames go to a window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub present_ms: Option<f64>,
}

/// Vulkan's counters for one pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PipelineStatistics {
    pub input_vertices: u64,
    pub input_primitives: u64,
    pub vertex_invocations: u64,
    /// Primitives that left clipping.
    pub clipped_primitives: u64,
    pub fragment_invocations: u64,
}

impl PipelineStatistics {
    pub fn counters(&self) -> [(&'static str, u64); 5] {
        [
            ("input_vertices", self.input_vertices),
            ("input_primitives", self.input_primitives),
            ("vertex_invocations", self.vertex_invocations),
            ("clipped_primitives", self.clipped_primitives),
            ("fragment_invocations", self.fragment_invocations),
        ]
    }
}

/// One of the times that a frame records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timer<'a> {
    Frame,
    /// All the passes together.
    Gpu,
    Pass(&'a str),
    Stage(&'a str),
    /// The stages `select` and `upload` together.
    Streaming,
    Present,
}

impl Timer<'_> {
    pub fn of(self, frame: &Frame) -> Option<f64> {
        match self {
            Self::Frame => Some(frame.ms),
            Self::Gpu => frame.gpu_ms.iter().map(|&(_, ms)| ms).reduce(|sum, ms| sum + ms),
            Self::Pass(name) => find(&frame.gpu_ms, name).copied(),
            Self::Stage(name) => find(&frame.cpu_ms, name).copied(),
            Self::Streaming => {
                Some(Self::Stage("select").of(frame)? + Self::Stage("upload").of(frame)?)
            }
            Self::Present => frame.present_ms,
        }
    }
}

impl fmt::Display for Timer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Frame => write!(f, "frame"),
            Self::Gpu => write!(f, "gpu total"),
            Self::Pass(name) => write!(f, "gpu {name}"),
            Self::Stage(name) => write!(f, "cpu {name}"),
            Self::Streaming => write!(f, "cpu select+upload"),
            Self::Present => write!(f, "present"),
        }
    }
}

impl Report {
    /// A run of this version of escarp, yet to be filled.
    pub fn new(scene: &str) -> Self {
        Self { version: env!("CARGO_PKG_VERSION").into(), scene: scene.into(), ..Self::default() }
    }

    /// The scene and its variant.
    pub fn title(&self) -> String {
        match &self.variant {
            Some(variant) => format!("{} ({variant})", self.scene),
            None => self.scene.clone(),
        }
    }

    pub fn passes(&self) -> Vec<&str> {
        names(self.frames.iter().map(|frame| &frame.gpu_ms))
    }

    /// The frame, its passes, the stages that it has, and presenting if there was a window.
    pub fn timers(&self) -> Vec<Timer<'_>> {
        let passes = self.passes();
        let mut stages = names(self.frames.iter().map(|frame| &frame.cpu_ms));
        stages.retain(|name| {
            self.frames.iter().any(|frame| Timer::Stage(name).of(frame) > Some(0.0))
        });
        let presented = self.frames.iter().any(|frame| frame.present_ms.is_some());
        std::iter::once(Timer::Frame)
            .chain((!passes.is_empty()).then_some(Timer::Gpu))
            .chain(passes.into_iter().map(Timer::Pass))
            .chain(stages.into_iter().map(Timer::Stage))
            .chain(self.scene.starts_with("streaming").then_some(Timer::Streaming))
            .chain(presented.then_some(Timer::Present))
            .collect()
    }

    /// A pass or stage that a frame skipped took no time. A missing present is no interval at all.
    pub fn series(&self, timer: Timer) -> Series {
        let skipped = (timer != Timer::Present).then_some(0.0);
        let times = self.frames.iter().filter_map(|frame| timer.of(frame).or(skipped));
        let rounds = self.frames.chunk_by(|a, b| a.round == b.round).count();
        Series::new(times.collect(), rounds)
    }

    pub fn summary(&self, timer: Timer) -> Summary {
        self.series(timer).summary()
    }

    /// Why this run's times do not count, if its picture shows that.
    pub fn picture_fault(&self) -> Option<String> {
        if self.picture.as_ref().is_some_and(|kept| picture::is_blank(kept.image())) {
            return Some("the picture is blank".into());
        }
        let other = self.unlike_variant.as_ref()?;
        Some(format!("the picture differs from that of the variant {other}"))
    }

    fn check(&self) -> Result<()> {
        // Far above any real frame, and far below where sums of squares overflow.
        const LONGEST_MS: f64 = 1e12;
        ensure!(!self.frames.is_empty(), "it has no frames");
        for (index, frame) in self.frames.iter().enumerate() {
            let parts = frame.cpu_ms.iter().chain(&frame.gpu_ms).map(|(_, ms)| ms);
            let mut times = parts.chain(&frame.present_ms).chain([&frame.ms]);
            ensure!(
                frame.ms > 0.0 && times.all(|ms| (0.0..LONGEST_MS).contains(ms)),
                "frame {index} has a missing or impossible time"
            );
        }
        Ok(())
    }
}

/// The runs in a file: at least one, each with at least one frame.
pub fn read(path: &Path) -> Result<Vec<Report>> {
    #[derive(Deserialize)]
    #[serde(expecting = "a report")]
    struct Header {
        format: u32,
        runs: Option<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Several {
        runs: Vec<Report>,
    }

    let name = path.display();
    let unusable = || format!("{name} is not a usable report; make one with `escarp bench --json`");
    let text = files::read_text(path)?;
    let Header { format, runs } = serde_json::from_str(&text).with_context(unusable)?;
    ensure!(
        format <= FORMAT,
        "{name} has format {format}, but this escarp reads up to {FORMAT}; use a newer escarp"
    );
    let parse = || {
        let runs = match runs {
            Some(_) => serde_json::from_str::<Several>(&text)?.runs,
            None => vec![serde_json::from_str(&text)?],
        };
        ensure!(!runs.is_empty(), "it has no runs");
        runs.iter().try_for_each(Report::check)?;
        Ok(runs)
    };
    parse().with_context(unusable)
}

pub fn find<'a, T>(values: &'a Named<T>, name: &str) -> Option<&'a T> {
    values.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

/// Every name in these lists once, in their order.
pub fn names<'a, T: 'a>(lists: impl IntoIterator<Item = &'a Named<T>>) -> Vec<&'a str> {
    merge(lists.into_iter().map(|list| list.iter().map(|(name, _)| name.as_str())))
}

/// Every item once. One that only a later list has goes in after its predecessor there.
pub fn merge<T: PartialEq>(lists: impl IntoIterator<Item: IntoIterator<Item = T>>) -> Vec<T> {
    let mut merged = Vec::new();
    for list in lists {
        let mut next = 0;
        for item in list {
            let known = merged.iter().position(|other| *other == item);
            if known.is_none() {
                merged.insert(next, item);
            }
            next = known.unwrap_or(next) + 1;
        }
    }
    merged
}

/// A setting as people read it: text without its quotes.
pub fn show_setting(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_text(text: &str) -> Result<Vec<Report>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        read(file.path())
    }

    #[test]
    fn format_1_still_opens() {
        let runs = read_text(include_str!("format-1.json")).unwrap();
        let [report] = &runs[..] else { panic!("{runs:?}") };
        assert_eq!(report.title(), "strips (primitive-restart)");
        assert_eq!(report.settings[0], ("size".into(), "1280x720".into()));
        assert_eq!(report.run.stopped, Stop::TimeLimit);
        assert_eq!(report.passes(), ["terrain", "models", "flare"]);
        assert_eq!(report.summary(Timer::Frame).mean, 15.0);
        assert_eq!(report.summary(Timer::Pass("models")).mean, 0.25);
        assert!((report.summary(Timer::Gpu).mean - 14.4).abs() < 1e-9);
        assert_eq!(report.summary(Timer::Present).mean, 16.5);
        assert_eq!(report.frames[0].pipeline[0].1.fragment_invocations, 700_000);
        assert_eq!(report.picture.as_ref().unwrap().image()[(1, 0)].0, [104, 128, 72, 255]);
    }

    #[test]
    fn names_what_is_wrong() {
        for (text, cause) in [
            (r#"{"format": 2, "frames": "elsewhere"}"#, "use a newer escarp"),
            (r#"{"frames": [{"eye": [0, 0, 0]}]}"#, "missing field `format`"),
            (r#"{"format": 1}"#, "no frames"),
            (r#"{"format": 1, "runs": []}"#, "no runs"),
            (r#"{"format": 1, "frames": [{"ms": 1}, {"ms": -1}]}"#, "frame 1"),
            (r#"{"format": 1, "frames": [{"ms": 1}], "picture": "AAAA"}"#, "picture is damaged"),
        ] {
            let message = format!("{:#}", read_text(text).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
