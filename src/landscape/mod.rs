//! What covers the ground: its snow, forests and rocks, and its own shadows.

mod climate;
mod cover;
mod habitat;
mod noise;
pub(crate) mod plots;
pub(crate) mod shadows;
mod species;

pub use climate::{Climate, Cover};
pub(crate) use climate::{Climates, Zone};
pub(crate) use cover::Site;
pub use cover::{Landscape, Prop, PropKind};
pub(crate) use noise::scramble;
pub(crate) use species::{KINDS, Layer, Species, Specimen};
