//! Vulkan made safe. This module knows nothing of terrain or of light.
//!
//! Open a [`Gpu`], make a [`Canvas`] and a [`Pipeline`], and draw in a [`Pass`]. Before that, a
//! [`Frame`] can run a [`ComputePass`] and draw to a [`Target`]. Every resource frees itself, and a
//! frame keeps what it uses alive until the GPU has finished with it.
//!
//! One call is `unsafe`, [`Pass::draw_indexed_indirect`], since the CPU can't see its arguments. For
//! what isn't wrapped, [`Gpu::raw`] and the other methods of that name give [`ash`]'s handles.

mod adapter;
mod arena;
mod attachment;
mod barrier;
mod bindings;
mod block;
mod buffer;
mod canvas;
mod commands;
mod compute;
mod device;
mod error;
mod frame;
mod image;
mod indirect;
mod instance;
mod interface;
mod layout;
mod memory;
mod mesh_pool;
mod owned;
mod pass;
mod pipeline;
mod pipeline_cache;
mod queries;
mod queue;
mod sampler;
mod shader;
mod specialization;
mod spirv;
mod state;
#[cfg(feature = "window")]
mod surface;
#[cfg(feature = "window")]
mod swapchain;
mod target;
#[cfg(test)]
mod tests;
mod texture;
mod texture_format;
mod vertex;

pub use adapter::{DeviceInfo, DeviceKind, devices};
pub use bindings::{Binding, Bindings};
pub use block::{Block, Member};
pub use buffer::{Index, IndexBuffer, StorageBuffer, UniformBuffer, VertexBuffer};
pub use canvas::{Canvas, CanvasOptions};
pub use compute::{ComputeDesc, ComputePass, ComputePipeline};
pub use error::{Error, Result};
pub use frame::Frame;
pub use indirect::DrawIndexed;
pub use instance::ValidationLog;
pub use mesh_pool::{MeshPool, PooledDraw, PooledMesh};
pub use pass::Pass;
pub use pipeline::{Pipeline, PipelineDesc};
pub use queries::{FrameTimings, PassTiming, PipelineStatistics};
pub use queue::{Gpu, GpuOptions, ResourceUsage};
pub use sampler::{Filter, Sampler};
pub use shader::Shader;
pub use specialization::Constant;
pub use state::{Blend, Cull, Depth, Stencil, StencilTest, StencilWrite, Topology, Winding};
pub use target::{Start, Target, TargetDepth, TargetDesc};
pub use texture::{Texture, TextureDesc, TextureUpdate};
pub use texture_format::{TextureFormat, TextureShape};
pub use vertex::{
    Declaration, Element, Field, Format, PositionColour, PositionColourTexture,
    PositionNormalTexture, PositionTexture, Rate, Scalar, Stream, Usage, Vertex,
};
