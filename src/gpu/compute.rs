//! Compute shaders: their pipelines, and the pass that runs them.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use glam::UVec3;
use spirq::prelude::ExecutionModel;

use super::barrier::Use;
use super::bindings::Resource;
use super::buffer::STORAGE_USES;
use super::commands::Commands;
use super::error::require;
use super::image::Image;
use super::layout::{Arguments, Layout};
use super::owned::Owned;
use super::pipeline::create_module;
use super::queries::Work;
use super::specialization::Specialization;
use super::{Bindings, Block, Constant, Gpu, Result, Shader};

/// Everything that a compute pipeline fixes.
#[derive(Clone, Copy, Debug, Default)]
pub struct ComputeDesc<'a> {
    /// For error messages and debugging tools.
    pub name: &'a str,
    /// The bytes of a `.spv` file.
    pub shader: &'a [u8],
    /// Values for its specialization constants, by name.
    pub specialization: &'a [(&'a str, Constant)],
    /// What it reads and writes.
    pub bindings: Option<&'a Bindings>,
}

/// A compiled [`ComputeDesc`].
#[derive(Clone)]
pub struct ComputePipeline(Arc<(Owned<vk::Pipeline>, Arc<Layout>)>);

impl ComputePipeline {
    /// Compiles it, once the shader has been held against the bindings and the device.
    pub fn new(gpu: &Gpu, desc: &ComputeDesc) -> Result<Self> {
        let (device, name, shaders) = (&gpu.device, desc.name, [Shader::new(desc.shader)?]);
        let layout =
            Layout::new(device, name, &shaders, &[ExecutionModel::GLCompute], desc.bindings)?;
        let limits = &device.adapter.limits;
        let (largest, most) = (
            UVec3::from(limits.max_compute_work_group_size),
            limits.max_compute_work_group_invocations,
        );
        let size = shaders[0].workgroup_size.map_or(UVec3::ONE, UVec3::from);
        require!(
            size.cmple(largest).all() && size.element_product() <= most,
            Unsupported,
            "`{name}` has workgroups of {size}, and the limit is {largest} and {most} in all"
        );
        let constants = Specialization::for_each(name, &shaders, &[], desc.specialization)?;
        let (module, constants) = (create_module(device, &shaders[0])?, constants[0].to_vulkan());
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module.raw)
            .name(c"main")
            .specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle.raw);
        // SAFETY: the description has been checked against the shader and the device.
        let created =
            unsafe { device.raw.create_compute_pipelines(device.pipeline_cache(), &[info], None) };
        let handle = Owned::new(device, name, created.map_err(|(_, error)| error)?[0]);
        Ok(Self(Arc::new((handle, layout))))
    }
}

impl fmt::Debug for ComputePipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("ComputePipeline")
            .field("name", &self.0.1.name)
            .finish_non_exhaustive()
    }
}

/// One run of dispatches. A barrier on each side orders it with all other work; within it,
/// dispatches may overlap unless [`ComputePass::barrier`] parts them.
pub struct ComputePass<'a> {
    commands: &'a mut Commands,
    arguments: Arguments,
    /// The textures that have left their rest to be written.
    storage_images: Vec<Arc<Image>>,
    work: Work,
}

impl ComputePass<'_> {
    pub(super) fn run(
        commands: &mut Commands,
        dispatch: impl FnOnce(&mut ComputePass) -> Result<()>,
    ) -> (Result<()>, Work) {
        commands.buffer_barrier(&STORAGE_USES, &[Use::Storage]);
        let (arguments, work) = (Arguments::new(vk::PipelineBindPoint::COMPUTE), Work::default());
        let mut pass = ComputePass { commands, arguments, storage_images: Vec::new(), work };
        let outcome = dispatch(&mut pass);
        let ComputePass { storage_images, work, .. } = pass;
        storage_images
            .iter()
            .for_each(|image| commands.image_barrier(image, Use::Storage, Use::Sampled));
        commands.buffer_barrier(&[Use::Storage], &[Use::BufferRead, Use::CopySource]);
        (outcome, work)
    }

    /// Chooses the pipeline, and with it the bindings that it was made with. Push constants must
    /// be given after this.
    pub fn pipeline(&mut self, pipeline: &ComputePipeline) -> Result<()> {
        let (handle, layout) = &*pipeline.0;
        self.arguments.choose(self.commands, handle.raw, layout)?;
        self.commands.keep(&pipeline.0);
        layout.bindings.as_ref().map_or(Ok(()), |bindings| self.bindings(bindings))
    }

    /// Swaps the pipeline's bindings for others of the same kinds.
    pub fn bindings(&mut self, bindings: &Bindings) -> Result<()> {
        self.arguments.bind(self.commands, bindings)?;
        for resource in &bindings.0.resources {
            if let Resource::StorageImage(image) = resource
                && !self.storage_images.iter().any(|known| Arc::ptr_eq(known, image))
            {
                self.commands.image_barrier(image, Use::Sampled, Use::Storage);
                self.storage_images.push(image.clone());
            }
        }
        Ok(())
    }

    /// Sets the push constants, which are held against the shader's block.
    pub fn push<T: Block>(&mut self, value: &T) -> Result<()> {
        self.arguments.push(self.commands, value)
    }

    /// Sets the block at `set = 1, binding = 0`, as [`Pass::uniforms`](super::Pass::uniforms) does.
    pub fn uniforms<T: Block>(&mut self, value: &T) -> Result<()> {
        self.commands.set_uniforms(value)
    }

    /// Runs so many workgroups along each axis.
    pub fn dispatch(&mut self, groups: UVec3) -> Result<()> {
        let most = UVec3::from(self.commands.device.adapter.limits.max_compute_work_group_count);
        require!(
            groups.cmple(most).all(),
            Unsupported,
            "{groups} workgroups are over its limit of {most}"
        );
        self.arguments.complete(self.commands)?;
        let bindings = self.arguments.bindings.as_ref();
        if let Some(image) = bindings.and_then(|it| it.0.samples_any(self.storage_images.iter())) {
            let name = &image.name;
            return Err(super::Error::Misuse(format!(
                "the {name} is written in this pass: sample it in a later one"
            )));
        }
        self.work.commands += 1;
        // SAFETY: all that the shader declares is bound, and robust access keeps it within that.
        unsafe {
            self.commands.device.raw.cmd_dispatch(self.commands.raw, groups.x, groups.y, groups.z)
        };
        Ok(())
    }

    /// Makes later dispatches wait for the earlier ones, and see what they wrote.
    pub fn barrier(&mut self) {
        self.commands.buffer_barrier(&[Use::Storage], &[Use::Storage]);
    }

    /// The command buffer, outside any rendering. What you bind with it is unknown to this pass.
    pub fn raw(&mut self) -> vk::CommandBuffer {
        self.commands.raw
    }
}

impl fmt::Debug for ComputePass<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("ComputePass")
            .field("dispatches", &self.work.commands)
            .finish_non_exhaustive()
    }
}
