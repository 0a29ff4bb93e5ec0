//! Where heights come from: files, arrays, functions and the endless world.

mod endless;
mod files;
mod grid;
mod heightmap;
mod landscape;
mod patch;
mod queries;
mod smoothed;
mod source;
mod terrain;
mod voids;

pub use endless::Endless;
pub use files::{Encoding, MapError, MapFault, MapOptions, RawType};
pub use heightmap::{Heightmap, MapStatistics};
pub(crate) use landscape::scramble;
pub use landscape::{Landscape, Prop, PropKind};
pub(crate) use patch::Patch;
pub use queries::RayHit;
pub use smoothed::Smoothed;
pub use source::{HeightSource, Region};
pub use terrain::{Placement, Terrain};
