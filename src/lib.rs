//! A terrain renderer on raw Vulkan.

#![warn(missing_docs)]

#[cfg(feature = "terrain")]
pub mod heights;
pub mod gpu;
mod output;

pub use {bytemuck, glam, half, image};
pub use output::write_whole;
