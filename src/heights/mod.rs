//! Where heights come from: files, arrays, functions and the endless world.

mod endless;
mod source;
mod terrain;

pub use endless::Endless;
pub use source::{HeightSource, Region};
pub use terrain::{Placement, Terrain};
