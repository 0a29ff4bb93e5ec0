//! A graphics pipeline: everything about a draw that is fixed, in one plain description.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use spirq::prelude::ExecutionModel;

use super::attachment::TargetFormat;
use super::device::Device;
use super::error::require;
use super::layout::Layout;
use super::owned::Owned;
use super::specialization::Specialization;
use super::state::{assembly_state, blend_state, depth_stencil_state, rasterization_state};
use super::{
    Bindings, Blend, Canvas, Constant, Cull, Declaration, Depth, Result, Shader, Stencil, Stream,
    Target, Topology, Winding,
};

/// Everything that a pipeline fixes. Clip space has y up.
#[derive(Clone, Default)]
pub struct PipelineDesc<'a> {
    /// For error messages and debugging tools.
    pub name: &'a str,
    /// The bytes of a `.spv` file.
    pub vertex_shader: &'a [u8],
    /// Likewise.
    pub fragment_shader: &'a [u8],
    /// Values for the shaders' specialization constants, by name.
    pub specialization: &'a [(&'a str, Constant)],
    /// The same by `constant_id`, for SPIR-V that has been stripped of its names.
    pub constants: &'a [u32],
    /// What the vertex shader is fed.
    pub declaration: Declaration,
    /// What the shaders read, if anything.
    pub bindings: Option<&'a Bindings>,
    /// How vertices are joined.
    pub topology: Topology,
    /// Whether [`Index::RESTART`](super::Index::RESTART) begins a new strip.
    pub primitive_restart: bool,
    /// Which side is not drawn.
    pub cull: Cull,
    /// Which side is the front.
    pub front: Winding,
    /// Whether only triangles' edges are drawn. Not every device can.
    pub wireframe: bool,
    /// What is done with depth.
    pub depth: Depth,
    /// What is done with the stencil, which only a target can have.
    pub stencil: Option<Stencil>,
    /// How colours are combined.
    pub blend: Blend,
}

/// A compiled [`PipelineDesc`].
#[derive(Clone)]
pub struct Pipeline(pub(super) Arc<Compiled>);

pub(super) struct Compiled {
    pub handle: Owned<vk::Pipeline>,
    pub layout: Arc<Layout>,
    pub target: TargetFormat,
    pub streams: Vec<Stream>,
    pub topology: Topology,
    pub primitive_restart: bool,
}

impl Pipeline {
    /// Compiles a pipeline that draws to this canvas, or to any with as many samples.
    pub fn new(canvas: &Canvas, desc: &PipelineDesc) -> Result<Self> {
        Self::compile(&canvas.gpu().device, &canvas.format, desc)
    }

    /// Compiles a pipeline that draws to this target, or to any with its formats and samples.
    pub fn for_target(target: &Target, desc: &PipelineDesc) -> Result<Self> {
        Self::compile(&target.gpu.device, &target.format, desc)
    }

    fn compile(device: &Arc<Device>, target: &TargetFormat, desc: &PipelineDesc) -> Result<Self> {
        let shaders = [Shader::new(desc.vertex_shader)?, Shader::new(desc.fragment_shader)?];
        let stages = [ExecutionModel::Vertex, ExecutionModel::Fragment];
        let layout = Layout::new(device, desc.name, &shaders, &stages, desc.bindings)?;
        check(device, target, desc, &shaders)?;
        let (streams, attributes) = desc.declaration.to_vulkan(device, &shaders[0])?;

        let modules = [create_module(device, &shaders[0])?, create_module(device, &shaders[1])?];
        let constants =
            Specialization::for_each(desc.name, &shaders, desc.constants, desc.specialization)?;
        let constants = [constants[0].to_vulkan(), constants[1].to_vulkan()];
        let stage = |stage, index: usize| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(modules[index].raw)
                .name(c"main")
                .specialization_info(&constants[index])
        };
        let stages =
            [stage(vk::ShaderStageFlags::VERTEX, 0), stage(vk::ShaderStageFlags::FRAGMENT, 1)];

        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let mut assembly = assembly_state(desc);
        // Metal always restarts strips, and MoltenVK warns if asked not to. Draws refuse that index.
        if device.adapter.is_portability && desc.topology.is_strip() {
            assembly = assembly.primitive_restart_enable(true);
        }
        let rasterization = rasterization_state(desc);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(target.samples))
            .alpha_to_coverage_enable(desc.blend == Blend::Coverage);
        let depth = depth_stencil_state(desc);
        let blends = vec![blend_state(desc.blend); target.colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        // The viewport is set while drawing, so that a resize needs no new pipelines.
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        // With dynamic rendering, the attachments' formats stand in for a render pass.
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&target.colours)
            .depth_attachment_format(target.depth.unwrap_or_default())
            .stencil_attachment_format(target.stencil().unwrap_or_default());

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.handle.raw)
            .push_next(&mut rendering);
        // SAFETY: the description has been checked against the shaders and the device.
        let created =
            unsafe { device.raw.create_graphics_pipelines(device.pipeline_cache(), &[info], None) };
        Ok(Self(Arc::new(Compiled {
            handle: Owned::new(device, desc.name, created.map_err(|(_, error)| error)?[0]),
            layout,
            target: target.clone(),
            streams: desc.declaration.streams().to_vec(),
            topology: desc.topology,
            primitive_restart: desc.primitive_restart,
        })))
    }
}

impl fmt::Debug for PipelineDesc<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("PipelineDesc").field("name", &self.name).finish_non_exhaustive()
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Pipeline")
            .field("name", &self.0.layout.name)
            .finish_non_exhaustive()
    }
}

fn check(
    device: &Device,
    target: &TargetFormat,
    desc: &PipelineDesc,
    shaders: &[Shader; 2],
) -> Result<()> {
    let name = desc.name;
    shaders[1].check_fed_by(&shaders[0])?;
    require!(
        desc.topology != Topology::Points || shaders[0].sets_point_size,
        Mismatch,
        "`{name}` draws points, so its vertex shader must set `gl_PointSize`"
    );
    require!(
        desc.topology.is_strip() || !desc.primitive_restart,
        Misuse,
        "`{name}`: only strips can restart"
    );
    require!(device.adapter.info.has_wireframe || !desc.wireframe, Unsupported, "wireframe");
    let has_stencil = desc.stencil.is_none() || target.stencil().is_some();
    require!(has_stencil, Misuse, "`{name}` needs a target with `TargetDepth::WithStencil`");
    if matches!(desc.blend, Blend::Alpha | Blend::Veil | Blend::Additive) {
        for &format in &target.colours {
            let features = device.format_properties(format).optimal_tiling_features;
            let can_blend = features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
            require!(can_blend, Unsupported, "`{name}` blends into {format:?}");
        }
    }
    Ok(())
}

pub(super) fn create_module(
    device: &Arc<Device>,
    shader: &Shader,
) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
    // SAFETY: the words have been parsed as SPIR-V.
    Ok(Owned::new(device, "shader", unsafe { device.raw.create_shader_module(&info, None) }?))
}
