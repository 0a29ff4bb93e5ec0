//! Every scene and its variants.

use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use escarp::gpu::{Blend, Cull};
use escarp::render::Look;

use super::flying::Manner;
use super::hills::{Joins, Layout, Method};
use super::single_pass::Subject;

/// What a variant draws.
#[derive(Clone, Copy)]
pub enum Kind {
    /// In this look, or else in that of `--look`.
    Flight(Option<Look>),
    Streaming(Manner),
    Bodies,
    Heavy,
    SinglePass(Subject),
}

pub struct Variant {
    /// Empty if it is the scene's only one.
    pub name: &'static str,
    pub kind: Kind,
    /// Whether it should look like the scene's other such variants.
    pub is_alike: bool,
}

pub struct Scene {
    pub name: &'static str,
    about: &'static str,
    pub variants: &'static [Variant],
}

pub const SCENES: &[Scene] = &[
    Scene {
        name: "flight",
        about: "The flight, as the options describe it",
        variants: &[distinct("", Kind::Flight(None))],
    },
    Scene {
        name: "looks",
        about: "The flight in each look",
        variants: &[
            distinct("basic", Kind::Flight(Some(Look::Basic))),
            distinct("full", Kind::Flight(Some(Look::Full))),
        ],
    },
    Scene {
        name: "streaming",
        about: "New endless ground at 300 m/s, waited for",
        variants: &[distinct("", Kind::Streaming(Manner::Streaming))],
    },
    Scene {
        name: "streaming-paced",
        about: "The same as in the window: by the clock, and never waited for",
        variants: &[distinct("", Kind::Streaming(Manner::Paced))],
    },
    Scene {
        name: "bodies",
        about: "1,000 falling balls and boxes, or --bodies of them",
        variants: &[distinct("", Kind::Bodies)],
    },
    Scene {
        name: "heavy",
        about: "High quality, under 65,536 multiply-adds a pixel",
        variants: &[distinct("", Kind::Heavy)],
    },
    Scene {
        name: "flare",
        about: "The overdraw of 16 lens flares",
        variants: &[
            distinct("additive", Kind::SinglePass(Subject::Flares(Blend::Additive))),
            distinct("alpha", Kind::SinglePass(Subject::Flares(Blend::Alpha))),
        ],
    },
    Scene {
        name: "digits",
        about: "4,000 digits in one draw",
        variants: &[distinct("", Kind::SinglePass(Subject::Digits))],
    },
    Scene {
        name: "strips",
        about: "A grid's rows, joined three ways",
        variants: &[
            alike("degenerate", Method::CLASSIC),
            alike("primitive-restart", Method { joins: Joins::Restart, ..Method::CLASSIC }),
            alike("list", Method { joins: Joins::List, ..Method::CLASSIC }),
        ],
    },
    Scene {
        name: "culling",
        about: "The grid in each cull mode",
        variants: &[
            alike("none", Method { cull: Cull::None, ..Method::CLASSIC }),
            alike("back", Method::CLASSIC),
            distinct("front", hills(Method { cull: Cull::Front, ..Method::CLASSIC })),
        ],
    },
    Scene {
        name: "layouts",
        about: "The grid's vertices in 44 bytes, in 20, and in four streams",
        variants: &[
            alike("classic", Method::CLASSIC),
            alike("packed", Method { layout: Layout::Packed, ..Method::CLASSIC }),
            alike("split", Method { layout: Layout::Split, ..Method::CLASSIC }),
        ],
    },
];

const fn distinct(name: &'static str, kind: Kind) -> Variant {
    Variant { name, kind, is_alike: false }
}

const fn alike(name: &'static str, method: Method) -> Variant {
    Variant { name, kind: hills(method), is_alike: true }
}

const fn hills(method: Method) -> Kind {
    Kind::SinglePass(Subject::Hills(method))
}

impl Scene {
    pub fn path(&self, variant: &Variant) -> String {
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
