//! A terrain renderer on raw Vulkan.

#![warn(missing_docs)]

#[cfg(feature = "terrain")]
pub mod heights;
mod output;

pub use glam;
pub use output::write_whole;
