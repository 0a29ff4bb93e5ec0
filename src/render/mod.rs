//! Draws a terrain and what stands on it. `frame.rs` lists the passes in order. Each has a file in
//! `passes/` that holds its vertex type, its pipeline and its draw, and `caches/` has what lasts from
//! one frame to the next.

/// The SPIR-V that `build.rs` keeps in step with a file in `shaders/`.
macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spirv/", $name, ".spv"))
    };
}

/// A picture from `assets/`.
macro_rules! picture {
    ($name:literal) => {
        image::load_from_memory(include_bytes!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/assets/",
            $name
        )))
        .expect("the pictures in assets/ are valid")
        .into_rgba8()
    };
}

mod annotations;
mod atmosphere;
mod caches;
mod checks;
mod eye;
mod factory;
mod floor;
mod frame;
mod multiple_scattering;
mod options;
mod overlays;
mod passes;
mod picking;
mod renderer;
mod scene;
mod shapes;
#[cfg(test)]
mod tests;
mod uniforms;

pub use caches::chunks::TerrainVertex;
pub use options::{Feature, Look, Quality, RenderOptions};
pub use passes::digits::{Digits, Text, TextStyle};
pub use passes::flare::Flare;
pub use picking::Pick;
pub use renderer::{FrameCost, Renderer};
pub use scene::{History, Scene, Sun};

use crate::terrain::BuildError;
pub use crate::terrain::WorkerPanic;

/// Why a terrain could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The GPU refused or failed.
    #[error(transparent)]
    Gpu(#[from] crate::gpu::Error),
    /// A worker thread panicked.
    #[error(transparent)]
    Worker(#[from] WorkerPanic),
    /// Imagery misses the terrain, or a frame was to wait for part of it or of a streamed map that can't be read.
    #[error(transparent)]
    Map(std::sync::Arc<crate::heights::MapError>),
    /// An overlay has no place on the terrain.
    #[error("{0}")]
    Overlay(String),
    /// A number makes no sense.
    #[error("{0}")]
    Invalid(&'static str),
}

impl From<crate::heights::MapError> for RenderError {
    fn from(error: crate::heights::MapError) -> Self {
        Self::Map(error.into())
    }
}

impl From<BuildError> for RenderError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Panic(panic) => Self::Worker(panic),
            BuildError::Unreadable(error) => Self::Map(error),
        }
    }
}
