//! A graphics pipeline: everything about a draw that is fixed, in one plain description.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use spirq::prelude::{ExecutionModel, SpirvType};
use spirq::ty::StructType;

use super::device::Device;
use super::error::require;
use super::frame::TargetFormat;
use super::owned::Owned;
use super::queue::same_device;
use super::{Bindings, Canvas, Declaration, Gpu, Result, Shader, Stream, Target};

pub(super) const BOTH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw() | vk::ShaderStageFlags::FRAGMENT.as_raw(),
);

/// All that every device promises.
pub(super) const PUSH_CONSTANT_BYTES: usize = 128;

/// How vertices are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Each is a point. The vertex shader must set `gl_PointSize`.
    Points,
    /// Each two make a line.
    LineList,
    /// Each makes a line with the one before.
    LineStrip,
    /// Each three make a triangle.
    #[default]
    TriangleList,
    /// Each makes a triangle with the two before.
    TriangleStrip,
}

/// Which side of a triangle is not drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Both are drawn.
    #[default]
    None,
    /// The back.
    Back,
    /// The front.
    Front,
}

/// The way round that a triangle's corners run, as the viewer sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Winding {
    /// Against the clock.
    #[default]
    CounterClockwise,
    /// With the clock.
    Clockwise,
}

/// What is done with depth. It is reversed: 1 is nearest, and a frame starts at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// Drawn over everything.
    Ignore,
    /// Hidden by what is nearer, but hides nothing.
    Test,
    /// Solid.
    #[default]
    TestAndWrite,
}

/// How a colour is combined with what is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// It replaces it.
    #[default]
    Opaque,
    /// It covers it by its alpha.
    Alpha,
    /// It is added, as light is, whatever its alpha.
    Additive,
    /// It replaces as many of a pixel's samples as its alpha says, so it needs no sorting. That
    /// gives cut-outs a smooth edge, if there are several samples.
    Coverage,
}

/// Everything that a pipeline fixes. Clip space has y up.
#[derive(Clone, Default)]
pub struct PipelineDesc<'a> {
    /// For error messages and debugging tools.
    pub name: &'a str,
    /// The bytes of a `.spv` file.
    pub vertex_shader: &'a [u8],
    /// Likewise.
    pub fragment_shader: &'a [u8],
    /// Values for both shaders' specialization constants, by `constant_id`.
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
    /// How colours are combined.
    pub blend: Blend,
}

/// A compiled [`PipelineDesc`].
#[derive(Clone)]
pub struct Pipeline(pub(super) Arc<Compiled>);

pub(super) struct Compiled {
    pub handle: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    pub name: String,
    pub target: TargetFormat,
    pub bindings: Option<Bindings>,
    pub push_constants: Vec<StructType>,
    pub streams: Vec<Stream>,
    pub topology: Topology,
    pub primitive_restart: bool,
}

impl Pipeline {
    /// Compiles a pipeline that draws to this canvas, or to any with as many samples.
    pub fn new(canvas: &Canvas, desc: &PipelineDesc) -> Result<Self> {
        Self::compile(&canvas.gpu().device, canvas.format(), desc)
    }

    /// Compiles a pipeline that draws into a texture.
    pub(crate) fn for_target(gpu: &Gpu, target: &Target, desc: &PipelineDesc) -> Result<Self> {
        Self::compile(&gpu.device, target.format(), desc)
    }

    fn compile(device: &Arc<Device>, target: TargetFormat, desc: &PipelineDesc) -> Result<Self> {
        let shaders = [Shader::new(desc.vertex_shader)?, Shader::new(desc.fragment_shader)?];
        check(device, desc, &shaders)?;
        let (streams, attributes) = desc.declaration.to_vulkan(device, &shaders[0])?;
        let layout = create_layout(device, desc)?;

        let modules = [create_module(device, &shaders[0])?, create_module(device, &shaders[1])?];
        let entries: Vec<_> = (0..desc.constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(desc.constants));
        let stage = |stage, module: &Owned<vk::ShaderModule>| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module.raw)
                .name(c"main")
                .specialization_info(&constants)
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, &modules[0]),
            stage(vk::ShaderStageFlags::FRAGMENT, &modules[1]),
        ];

        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = assembly_state(desc);
        let rasterization = rasterization_state(desc);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(target.samples))
            .alpha_to_coverage_enable(desc.blend == Blend::Coverage);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth != Depth::Ignore)
            .depth_write_enable(desc.depth == Depth::TestAndWrite)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blends = target.colour.map(|_| blend_state(desc.blend));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blends.as_slice());
        // The viewport is set while drawing, so that a resize needs no new pipelines.
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        // With dynamic rendering, the attachments' formats stand in for a render pass.
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(target.colour.as_slice())
            .depth_attachment_format(target.depth.unwrap_or_default());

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
            .layout(layout.raw)
            .push_next(&mut rendering);
        // SAFETY: the description has been checked against the shaders and the device.
        let created = unsafe {
            device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
        };
        Ok(Self(Arc::new(Compiled {
            handle: Owned::new(device, desc.name, created.map_err(|(_, error)| error)?[0]),
            layout,
            name: desc.name.into(),
            target,
            bindings: desc.bindings.cloned(),
            push_constants: shaders.iter().filter_map(Shader::push_constants).cloned().collect(),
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
        formatter.debug_struct("Pipeline").field("name", &self.0.name).finish_non_exhaustive()
    }
}

fn check(device: &Arc<Device>, desc: &PipelineDesc, shaders: &[Shader; 2]) -> Result<()> {
    let name = desc.name;
    if let Some(bindings) = desc.bindings {
        same_device(device, &bindings.0.layout.device)?;
    }
    for (shader, stage) in shaders.iter().zip([ExecutionModel::Vertex, ExecutionModel::Fragment]) {
        let found = shader.stage;
        require!(
            found == stage,
            Shader,
            "`{name}` has a {found:?} shader where its {stage:?} shader belongs"
        );
        shader.check_bindings(desc.bindings.map_or(&[], |bindings| &bindings.0.slots))?;
        let pushed = shader.push_constants().and_then(StructType::nbyte).unwrap_or(0);
        require!(
            pushed <= PUSH_CONSTANT_BYTES,
            Unsupported,
            "`{name}` has over 128 bytes of push constants"
        );
    }
    shaders[1].check_fed_by(&shaders[0])?;
    require!(
        desc.topology != Topology::Points || shaders[0].sets_point_size,
        Mismatch,
        "`{name}` draws points, so its vertex shader must set `gl_PointSize`"
    );
    let is_strip = matches!(desc.topology, Topology::LineStrip | Topology::TriangleStrip);
    require!(is_strip || !desc.primitive_restart, Misuse, "`{name}`: only strips can restart");
    require!(device.adapter.info.has_wireframe || !desc.wireframe, Unsupported, "wireframe");
    Ok(())
}

fn create_module(device: &Arc<Device>, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(&shader.words);
    // SAFETY: the words have been parsed as SPIR-V.
    Ok(Owned::new(device, "shader", unsafe { device.raw.create_shader_module(&info, None) }?))
}

fn create_layout(device: &Arc<Device>, desc: &PipelineDesc) -> Result<Owned<vk::PipelineLayout>> {
    let set = desc.bindings.map(|bindings| bindings.0.layout.raw);
    let pushed = [vk::PushConstantRange {
        stage_flags: BOTH_STAGES,
        offset: 0,
        size: PUSH_CONSTANT_BYTES as u32,
    }];
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(set.as_slice())
        .push_constant_ranges(&pushed);
    // SAFETY: the set's layout is this device's.
    Ok(Owned::new(device, desc.name, unsafe { device.raw.create_pipeline_layout(&info, None) }?))
}

fn assembly_state(desc: &PipelineDesc) -> vk::PipelineInputAssemblyStateCreateInfo<'static> {
    vk::PipelineInputAssemblyStateCreateInfo::default()
        .primitive_restart_enable(desc.primitive_restart)
        .topology(match desc.topology {
            Topology::Points => vk::PrimitiveTopology::POINT_LIST,
            Topology::LineList => vk::PrimitiveTopology::LINE_LIST,
            Topology::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
            Topology::TriangleList => vk::PrimitiveTopology::TRIANGLE_LIST,
            Topology::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
        })
}

fn rasterization_state(desc: &PipelineDesc) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    vk::PipelineRasterizationStateCreateInfo::default()
        .line_width(1.0)
        .polygon_mode(if desc.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
        .cull_mode(match desc.cull {
            Cull::None => vk::CullModeFlags::NONE,
            Cull::Back => vk::CullModeFlags::BACK,
            Cull::Front => vk::CullModeFlags::FRONT,
        })
        .front_face(match desc.front {
            Winding::CounterClockwise => vk::FrontFace::COUNTER_CLOCKWISE,
            Winding::Clockwise => vk::FrontFace::CLOCKWISE,
        })
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let (new, old) = match blend {
        Blend::Opaque | Blend::Coverage => return state,
        Blend::Alpha => (Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Additive => (Factor::ONE, Factor::ONE),
    };
    state
        .blend_enable(true)
        .src_color_blend_factor(new)
        .dst_color_blend_factor(old)
        .src_alpha_blend_factor(Factor::ZERO)
        .dst_alpha_blend_factor(Factor::ONE)
}
