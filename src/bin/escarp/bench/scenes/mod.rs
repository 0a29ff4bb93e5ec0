//! The scenes, their variants, and the runs that a command line asks for.

/// The SPIR-V that `build.rs` keeps in step with a file in `shaders/`.
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spirv/", $name, ".spv"))
    };
}

mod catalogue;
mod flying;
mod hills;
mod identity;
pub mod routes;
mod single_pass;
mod veil;
mod worlds;

use anyhow::Result;
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::render::Quality;

use self::catalogue::{Kind, SCENES, Variant};
pub use self::catalogue::{list, names};
use self::flying::{Flying, Manner, Trip};
use self::single_pass::{SinglePass, Subject};
pub use self::worlds::Worlds;
use super::runner::TimingArgs;
use super::workload::Workload;
use crate::args::sweep::Sweep;
use crate::settings::Settings;

const MANY_BODIES: u32 = 1000;
const FALLING_FRAMES: usize = 90;
/// In software, each takes seconds.
const HEAVY_FRAMES: usize = 2;
const STREAMING_FRAMES: usize = 60;
/// Enough for a 99th percentile.
const PACED_FRAMES: usize = 200;

/// A run's work, before there is a GPU to do it.
enum Work {
    Flying(Trip),
    SinglePass(Subject),
}

/// One run to make.
pub struct Plan {
    pub scene: &'static str,
    pub settings: Settings,
    work: Work,
    variant: &'static Variant,
    /// Of a sweep.
    step: Option<String>,
}

/// At least one run, if `names` are from [`names`]. Opens the map if any run needs it.
pub fn plan(
    names: &[String],
    settings: &Settings,
    sweep: Option<&Sweep>,
    worlds: &mut Worlds,
) -> Result<Vec<Plan>> {
    let steps = sweep.map_or(vec![None], |sweep| sweep.0.iter().map(Some).collect());
    let mut plans = Vec::new();
    for scene in SCENES {
        let is_wanted = |variant: &&Variant| {
            names.iter().any(|name| ["all", scene.name, &scene.path(variant)].contains(&&**name))
        };
        for step in &steps {
            for variant in scene.variants.iter().filter(is_wanted) {
                let mut settings = settings.clone();
                variant.kind.adjust(&mut settings);
                step.iter().for_each(|step| step.apply(&mut settings));
                let work = variant.kind.work(&settings, worlds)?;
                let step = step.map(|step| step.name.clone());
                plans.push(Plan { scene: scene.name, settings, work, variant, step });
            }
        }
    }
    Ok(plans)
}

impl Kind {
    /// Sets the options that make the scene what it is.
    fn adjust(self, settings: &mut Settings) {
        match self {
            Self::Flight(look) => settings.look = look.unwrap_or(settings.look),
            Self::Bodies if settings.bodies == 0 => settings.bodies = MANY_BODIES,
            Self::Heavy => settings.quality = settings.quality.or(Some(Quality::High)),
            _ => {}
        }
    }

    fn work(self, settings: &Settings, worlds: &mut Worlds) -> Result<Work> {
        Ok(match self {
            Self::Flight(_) => Work::Flying(worlds.flight(settings)?),
            Self::Streaming(manner) => {
                let frames = if manner == Manner::Paced { PACED_FRAMES } else { STREAMING_FRAMES };
                Work::Flying(Worlds::onward(settings, frames, manner)?)
            }
            Self::Bodies => Work::Flying(worlds.near_ground(settings, FALLING_FRAMES)?),
            Self::Heavy => Work::Flying(worlds.still(settings, HEAVY_FRAMES, Manner::Veiled)?),
            Self::SinglePass(subject) => Work::SinglePass(subject),
        })
    }
}

impl Plan {
    /// In a round.
    pub fn frames(&self) -> usize {
        match &self.work {
            Work::Flying(trip) => trip.poses.len(),
            Work::SinglePass(_) => single_pass::FRAMES,
        }
    }

    pub fn variant(&self) -> Option<String> {
        let own = Some(self.variant.name).filter(|name| !name.is_empty());
        let parts: Vec<_> = own.into_iter().chain(self.step.as_deref()).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub fn should_look_like(&self, other: &Self) -> bool {
        let is_sister = (self.scene, &self.step) == (other.scene, &other.step);
        is_sister && self.variant.is_alike && other.variant.is_alike
    }

    pub fn canvas(&self, timing: TimingArgs) -> CanvasOptions {
        CanvasOptions {
            size: self.settings.size_or_default(),
            samples: self.settings.samples(false),
            frames_in_flight: timing.frames_in_flight.into(),
            keep_depth: false,
            timestamps: !timing.no_timestamps,
            vsync: !timing.no_vsync,
        }
    }

    pub fn prepare(&self, canvas: &Canvas) -> Result<Box<dyn Workload>> {
        Ok(match &self.work {
            Work::Flying(trip) => Box::new(Flying::new(canvas, trip.clone(), &self.settings)?),
            Work::SinglePass(subject) => Box::new(SinglePass::new(canvas, *subject)?),
        })
    }
}
