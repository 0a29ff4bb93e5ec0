//! Where heights come from: files, arrays, functions and the endless world.

mod files;
mod grid;
mod heightmap;
mod patch;
mod queries;
mod endless;
mod source;
mod terrain;
mod voids;

pub use files::{Encoding, MapError, MapFault, MapOptions, RawType};
pub use heightmap::{Heightmap, MapStatistics};
#[cfg(feature = "physics")]
pub(crate) use patch::Patch;
pub use queries::RayHit;
pub use endless::Endless;
pub use source::{HeightSource, Region};
pub use terrain::{Placement, Terrain};
