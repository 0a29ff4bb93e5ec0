//! The kinds of thing that stand on the ground, and the three layers that they are planted in.

use glam::{DVec3, Vec2};

use super::{Prop, PropKind};

/// Each layer has this many.
pub const KINDS: usize = 5;

/// Those of the trees and the groves, and then those of the undergrowth. Fast quality has meshes for
/// only the first three, and takes the next two for the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    Spruce,
    Oak,
    Boulder,
    Pine,
    Birch,
    Sapling,
    Shrub,
    Stones,
    Fern,
    Log,
}

impl Species {
    /// Its number within its layer.
    pub fn kind(self) -> usize {
        self as usize % KINDS
    }

    /// Whether it lies along the ground and keeps still, where a plant stands upright and sways.
    pub fn is_lying(self) -> bool {
        matches!(self, Self::Boulder | Self::Stones | Self::Log)
    }
}

/// Things of about one size, which are planted together and seen equally far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Trees and boulders, which are solid.
    Trees,
    /// What is under or between them.
    Undergrowth,
    /// One wide tree for every nine, which stands in for them from where they thin out to the horizon.
    Groves,
}

impl Layer {
    pub fn species(self) -> [Species; KINDS] {
        use Species::*;
        match self {
            Self::Trees | Self::Groves => [Spruce, Oak, Boulder, Pine, Birch],
            Self::Undergrowth => [Sapling, Shrub, Stones, Fern, Log],
        }
    }

    /// Each square of this side holds at most one thing. Like the rest, it is in true-scale metres.
    pub fn spacing(self) -> f64 {
        match self {
            Self::Trees => 8.0,
            Self::Undergrowth => 1.6,
            Self::Groves => 24.0,
        }
    }

    pub fn tallest(self) -> f32 {
        if self == Self::Undergrowth { 2.4 } else { 23.0 }
    }
}

/// One of a species, in its source's own metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specimen {
    pub species: Species,
    pub base: DVec3,
    pub height: f32,
    /// The ground's rise over run, along x and z.
    pub slope: Vec2,
    /// Random numbers from 0 to 1: how soon it is thinned out, its bearing, its shade and its girth.
    pub traits: [f32; 4],
}

impl From<Specimen> for Prop {
    fn from(Specimen { species, base, height, traits, .. }: Specimen) -> Self {
        let kind = match species {
            Species::Spruce | Species::Pine | Species::Sapling => PropKind::Conifer,
            _ if species.is_lying() => PropKind::Boulder,
            _ => PropKind::Broadleaf,
        };
        Self { kind, base, height, traits }
    }
}
