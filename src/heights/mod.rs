//! Where heights come from: files, arrays, functions and the endless world.

mod source;
mod terrain;

pub use source::{HeightSource, Region};
pub use terrain::{Placement, Terrain};
