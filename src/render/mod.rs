//! Draws a terrain and what stands on it. `frame.rs` lists the passes in order; each pass has a
//! file that holds its vertex type, its pipeline and its draw.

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

mod basic;
mod chunks;
mod digits;
mod flare;
mod frame;
mod full;
mod models;
mod options;
mod rim;
mod scene;
mod shapes;
#[cfg(test)]
mod tests;

pub use chunks::TerrainVertex;
pub use digits::{Digits, Text, TextStyle};
pub use flare::Flare;
pub use frame::{FrameCost, Renderer};
pub use options::{Feature, Look, Quality, RenderOptions};
pub use scene::{Scene, Sun};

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
    /// A number makes no sense.
    #[error("{0}")]
    Invalid(&'static str),
}
