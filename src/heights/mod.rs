//! Where heights come from: files, arrays, functions and the endless world.

mod patch;
mod queries;
mod source;
mod terrain;

#[cfg(feature = "physics")]
pub(crate) use patch::Patch;
pub use queries::RayHit;
pub use source::{HeightSource, Region};
pub use terrain::{Placement, Terrain};
