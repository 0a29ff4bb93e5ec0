//! Vulkan made safe. This module knows nothing of terrain, and holds all of the crate's `unsafe`.
//!
//! Open a [`Gpu`], make a [`Canvas`] and a [`Pipeline`], and draw in a [`Pass`]. Every resource
//! frees itself, and a frame keeps what it uses alive until the GPU has finished with it.

// Offscreen passes and texture updates serve only the terrain renderer.
#![cfg_attr(not(feature = "terrain"), allow(dead_code, unused_imports))]

mod adapter;
mod barrier;
mod bindings;
mod block;
mod buffer;
mod canvas;
mod commands;
mod device;
mod error;
mod frame;
mod image;
mod instance;
mod memory;
mod owned;
mod pass;
mod pipeline;
mod queries;
mod queue;
mod shader;
mod spirv;
#[cfg(feature = "window")]
mod swapchain;
mod target;
#[cfg(test)]
mod tests;
mod texture;
mod vertex;

pub use adapter::{DeviceInfo, DeviceKind, devices};
pub use bindings::{Binding, Bindings, Filter, Sampler};
pub use block::{Block, Member};
pub use buffer::{Index, IndexBuffer, UniformBuffer, VertexBuffer};
pub use canvas::{Canvas, CanvasOptions};
pub use error::{Error, Result};
pub use frame::Frame;
pub use instance::ValidationLog;
pub use pass::Pass;
pub use pipeline::{Blend, Cull, Depth, Pipeline, PipelineDesc, Topology, Winding};
pub use queries::{FrameTimings, PassTiming, PipelineStatistics};
pub use queue::{Gpu, GpuOptions, ResourceUsage};
pub use shader::Shader;
pub(crate) use target::Target;
pub(crate) use texture::Patch;
pub use texture::Texture;
pub use vertex::{
    Declaration, Element, Field, Format, PositionColour, PositionColourTexture,
    PositionNormalTexture, PositionTexture, Rate, Scalar, Stream, Usage, Vertex,
};
