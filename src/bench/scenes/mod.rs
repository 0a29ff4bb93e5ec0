//! The scenes, their variants, and the runs that a command line asks for.

mod flying;
mod identity;
mod routes;
mod worlds;

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::render::Look;

use self::flying::{Flying, Trip};
pub use self::worlds::Worlds;
use super::runner::TimingArgs;
use super::sweep::Sweep;
use super::workload::Workload;
use crate::app::draw_args::DrawArgs;

/// What a variant draws.
#[derive(Clone, Copy)]
enum Kind {
    /// In this look, or else in that of `--look`.
    Flight(Option<Look>),
}

struct Variant {
    /// Empty if it is the scene's only one.
    name: &'static str,
    kind: Kind,
    /// Whether it should look like the scene's other such variants.
    is_alike: bool,
}

struct Scene {
    name: &'static str,
    about: &'static str,
    variants: &'static [Variant],
}

const fn only(kind: Kind) -> [Variant; 1] {
    [distinct("", kind)]
}

const fn distinct(name: &'static str, kind: Kind) -> Variant {
    Variant { name, kind, is_alike: false }
}

const SCENES: &[Scene] = &[
    Scene {
        name: "flight",
        about: "The flight, as the options describe it",
        variants: &only(Kind::Flight(None)),
    },
    Scene {
        name: "looks",
        about: "The flight in each look",
        variants: &[
            distinct("basic", Kind::Flight(Some(Look::Basic))),
            distinct("full", Kind::Flight(Some(Look::Full))),
        ],
    },
];

impl Scene {
    fn path(&self, variant: &Variant) -> String {
        format!("{}/{}", self.name, variant.name)
    }

    fn named_variants(&self) -> impl Iterator<Item = &Variant> {
        self.variants.iter().filter(|variant| !variant.name.is_empty())
    }
}

/// What `--scene` takes: `all`, a scene, or one variant as `SCENE/VARIANT`.
pub fn names() -> PossibleValuesParser {
    let of_scene = |scene: &'static Scene| {
        let variants = scene.named_variants().map(|variant| &*scene.path(variant).leak());
        std::iter::once(scene.name).chain(variants)
    };
    PossibleValuesParser::new(std::iter::once("all").chain(SCENES.iter().flat_map(of_scene)))
}

pub fn list(out: &mut dyn Write) -> io::Result<()> {
    SCENES.iter().try_for_each(|scene| {
        let variants: Vec<_> = scene.named_variants().map(|variant| variant.name).collect();
        let colon = if variants.is_empty() { "" } else { ": " };
        writeln!(out, "{:16} {}{colon}{}", scene.name, scene.about, variants.join(", "))
    })
}

/// A run's work, before there is a GPU to do it.
pub enum Work {
    Flying(Trip),
}

impl Work {
    /// In a round.
    pub fn frames(&self) -> usize {
        match self {
            Self::Flying(trip) => trip.poses.len(),
        }
    }
}

/// One run to make.
pub struct Plan {
    pub scene: &'static str,
    pub draw: DrawArgs,
    pub work: Work,
    variant: &'static Variant,
    /// Of a sweep.
    step: Option<String>,
}

/// At least one run, if `names` are from [`names`]. Opens the map if any run needs it.
pub fn plan(
    names: &[String],
    draw: &DrawArgs,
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
                let mut draw = draw.clone();
                variant.kind.adjust(&mut draw);
                step.iter().try_for_each(|step| step.apply(&mut draw))?;
                let work = variant.kind.work(&draw, worlds)?;
                let step = step.map(|step| step.name.clone());
                plans.push(Plan { scene: scene.name, draw, work, variant, step });
            }
        }
    }
    Ok(plans)
}

impl Kind {
    /// Sets the options that make the scene what it is.
    fn adjust(self, draw: &mut DrawArgs) {
        match self {
            Self::Flight(look) => draw.look = look.unwrap_or(draw.look),
        }
    }

    fn work(self, draw: &DrawArgs, worlds: &mut Worlds) -> Result<Work> {
        Ok(match self {
            Self::Flight(_) => Work::Flying(worlds.flight(draw)?),
        })
    }
}

impl Plan {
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
            size: self.draw.size_or_default(),
            samples: self.draw.samples(false),
            frames_in_flight: timing.frames_in_flight.into(),
            keep_depth: false,
            timestamps: !timing.no_timestamps,
            vsync: !timing.no_vsync,
        }
    }

    pub fn prepare(&self, canvas: &Canvas) -> Result<Box<dyn Workload>> {
        Ok(match &self.work {
            Work::Flying(trip) => Box::new(Flying::new(canvas, trip.clone(), &self.draw)?),
        })
    }
}
