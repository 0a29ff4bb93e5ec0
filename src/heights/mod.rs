//! Where heights come from: files, arrays, functions and the endless world.

mod closed;
mod endless;
mod erosion;
mod exaggerated;
mod files;
mod grid;
mod heightmap;
mod impatient;
mod invented;
mod map;
mod patch;
mod places;
mod queries;
mod smoothed;
mod source;
mod streamed;
mod subdivided;
mod terrain;
mod voids;
mod water;

pub use endless::Endless;
pub(crate) use files::maps_in;
pub use files::{Encoding, MapError, MapFault, MapOptions, RawType};
pub use heightmap::{Heightmap, MapStatistics};
pub use map::Map;
pub(crate) use patch::Patch;
pub use places::PlaceError;
pub use queries::RayHit;
pub use smoothed::Smoothed;
pub use source::{HeightSource, Reading, Region, Shortfall};
pub use streamed::{StreamStatus, StreamedMap};
pub use terrain::{Placement, Terrain};
pub use water::Water;

pub use crate::raster::{is_url, without_secrets};

#[doc(no_inline)]
pub use crate::landscape::{Landscape, Prop, PropKind};
