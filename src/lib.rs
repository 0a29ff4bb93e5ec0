//! A terrain renderer on raw Vulkan.

#![warn(missing_docs)]

#[cfg(feature = "terrain")]
pub mod heights;
pub mod gpu;
#[cfg(feature = "terrain")]
mod model;
mod output;
#[cfg(feature = "physics")]
pub mod physics;

pub use {bytemuck, glam, half, image};
pub use glam;
#[cfg(feature = "terrain")]
pub use model::{Model, Shape};
pub use output::write_whole;
