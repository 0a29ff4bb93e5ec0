//! The fixed-function choices of a graphics pipeline, and what each is in Vulkan.

use ash::vk;

use super::PipelineDesc;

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
    /// The same, and the alpha that is there fades as its colour does. The others leave that alone.
    Veil,
    /// It is added, as light is, whatever its alpha.
    Additive,
    /// It replaces as many of a pixel's samples as its alpha says, so it needs no sorting. That
    /// gives cut-outs a smooth edge, if there are several samples.
    Coverage,
}

/// When a pixel passes the stencil test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StencilTest {
    /// Always.
    #[default]
    Always,
    /// If its stencil is the reference.
    Equal,
    /// If it is not.
    NotEqual,
}

/// What becomes of a pixel's stencil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StencilWrite {
    /// Nothing.
    #[default]
    Keep,
    /// It becomes the reference.
    Replace,
    /// It goes up by one, and wraps.
    Increment,
    /// It goes down by one, and wraps.
    Decrement,
    /// Its bits are flipped.
    Invert,
}

/// What is done with a target's stencil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stencil {
    /// What is compared and written.
    pub reference: u8,
    /// Which pixels are drawn.
    pub test: StencilTest,
    /// For a pixel that passes this test and the depth test.
    pub on_pass: StencilWrite,
    /// For one that passes this test but is hidden.
    pub on_depth_fail: StencilWrite,
}

impl Topology {
    pub(super) fn is_strip(self) -> bool {
        matches!(self, Self::LineStrip | Self::TriangleStrip)
    }

    pub(super) fn triangles(self, vertices: u32, instances: u32) -> u64 {
        let each = match self {
            Self::TriangleList => vertices / 3,
            Self::TriangleStrip => vertices.saturating_sub(2),
            _ => 0,
        };
        u64::from(each) * u64::from(instances)
    }
}

pub(super) fn depth_stencil_state(
    desc: &PipelineDesc,
) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let Stencil { reference, test, on_pass, on_depth_fail } = desc.stencil.unwrap_or_default();
    let [pass_op, depth_fail_op] = [on_pass, on_depth_fail].map(|write| match write {
        StencilWrite::Keep => vk::StencilOp::KEEP,
        StencilWrite::Replace => vk::StencilOp::REPLACE,
        StencilWrite::Increment => vk::StencilOp::INCREMENT_AND_WRAP,
        StencilWrite::Decrement => vk::StencilOp::DECREMENT_AND_WRAP,
        StencilWrite::Invert => vk::StencilOp::INVERT,
    });
    let stencil = vk::StencilOpState {
        fail_op: vk::StencilOp::KEEP,
        pass_op,
        depth_fail_op,
        compare_op: match test {
            StencilTest::Always => vk::CompareOp::ALWAYS,
            StencilTest::Equal => vk::CompareOp::EQUAL,
            StencilTest::NotEqual => vk::CompareOp::NOT_EQUAL,
        },
        compare_mask: 0xFF,
        write_mask: 0xFF,
        reference: reference.into(),
    };
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(desc.depth != Depth::Ignore)
        .depth_write_enable(desc.depth == Depth::TestAndWrite)
        .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL)
        .stencil_test_enable(desc.stencil.is_some())
        .front(stencil)
        .back(stencil)
}

pub(super) fn assembly_state(
    desc: &PipelineDesc,
) -> vk::PipelineInputAssemblyStateCreateInfo<'static> {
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

pub(super) fn rasterization_state(
    desc: &PipelineDesc,
) -> vk::PipelineRasterizationStateCreateInfo<'static> {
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

pub(super) fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    use vk::BlendFactor as Factor;
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let (new, old) = match blend {
        Blend::Opaque | Blend::Coverage => return state,
        Blend::Alpha | Blend::Veil => (Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA),
        Blend::Additive => (Factor::ONE, Factor::ONE),
    };
    state
        .blend_enable(true)
        .src_color_blend_factor(new)
        .dst_color_blend_factor(old)
        .src_alpha_blend_factor(Factor::ZERO)
        .dst_alpha_blend_factor(if blend == Blend::Veil { old } else { Factor::ONE })
}
