//! What a pipeline's shaders are given besides vertices: bindings in set 0, per-draw uniforms in
//! set 1, and push constants. Draws and dispatches share all of this.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ash::vk;
use spirq::prelude::{ExecutionModel, SpirvType};
use spirq::ty::StructType;

use super::bindings::Resource;
use super::commands::Commands;
use super::device::Device;
use super::error::require;
use super::owned::Owned;
use super::queue::same_device;
use super::shader::check_members;
use super::{Bindings, Block, Error, Member, Result, Shader};

pub(super) const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

/// All that every device promises.
const PUSH_CONSTANT_BYTES: usize = 128;

/// The shaders' views of one block.
struct Expected {
    blocks: Vec<StructType>,
    /// The address of the members that last matched, so that each frame needn't compare names.
    matched: AtomicUsize,
}

impl Expected {
    fn of(shaders: &[Shader], block: fn(&Shader) -> Option<&StructType>) -> Self {
        Self {
            blocks: shaders.iter().filter_map(block).cloned().collect(),
            matched: AtomicUsize::new(0),
        }
    }

    fn check(&self, members: &'static [Member]) -> Result<()> {
        if self.matched.load(Relaxed) != members.as_ptr().addr() {
            self.blocks.iter().try_for_each(|block| check_members(block, members))?;
            self.matched.store(members.as_ptr().addr(), Relaxed);
        }
        Ok(())
    }
}

pub(super) struct Layout {
    pub handle: Owned<vk::PipelineLayout>,
    /// The pipeline's.
    pub name: String,
    pub bindings: Option<Bindings>,
    stages: vk::ShaderStageFlags,
    pushed_bytes: usize,
    push_constants: Expected,
    uniforms: Expected,
}

impl Layout {
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        shaders: &[Shader],
        stages: &[ExecutionModel],
        bindings: Option<&Bindings>,
    ) -> Result<Arc<Self>> {
        if let Some(bindings) = bindings {
            same_device(device, &bindings.0.layout.device)?;
        }
        let mut pushed_bytes = 0;
        for (shader, stage) in shaders.iter().zip(stages) {
            let found = shader.stage;
            require!(
                found == *stage,
                Shader,
                "`{name}` has a {found:?} shader where its {stage:?} shader belongs"
            );
            shader.check_bindings(bindings.map_or(&[], |bindings| &bindings.0.entries))?;
            let pushed = shader.push_constants().and_then(StructType::nbyte).unwrap_or(0);
            require!(
                pushed <= PUSH_CONSTANT_BYTES,
                Unsupported,
                "`{name}` has over 128 bytes of push constants"
            );
            pushed_bytes = pushed.max(pushed_bytes);
        }
        let sets =
            [bindings.map_or(device.empty_layout, |it| it.0.layout.raw), device.uniforms_layout];
        // Mesa 22's lavapipe crashes in a query if a graphics stage has constants and no pipeline.
        let stage_flags = match stages {
            [ExecutionModel::GLCompute] => vk::ShaderStageFlags::COMPUTE,
            _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
        };
        let pushed = [vk::PushConstantRange { stage_flags, offset: 0, size: pushed_bytes as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(if pushed_bytes > 0 { &pushed } else { &[] });
        Ok(Arc::new(Self {
            // SAFETY: the sets' layouts are this device's.
            handle: Owned::new(device, name, unsafe {
                device.raw.create_pipeline_layout(&info, None)
            }?),
            name: name.into(),
            stages: stage_flags,
            pushed_bytes,
            bindings: bindings.cloned(),
            push_constants: Expected::of(shaders, Shader::push_constants),
            uniforms: Expected::of(shaders, Shader::per_draw_uniforms),
        }))
    }
}

/// What a pass has given its pipeline so far.
pub(super) struct Arguments {
    point: vk::PipelineBindPoint,
    layout: Option<Arc<Layout>>,
    pub bindings: Option<Bindings>,
    /// The set and the dynamic offset that are bound.
    uniforms: Option<(vk::DescriptorSet, u32)>,
    is_pushed: bool,
}

impl Arguments {
    pub fn new(point: vk::PipelineBindPoint) -> Self {
        Self { point, layout: None, bindings: None, uniforms: None, is_pushed: false }
    }

    /// Binds a pipeline, unless it is bound already. The caller keeps it alive.
    pub fn choose(
        &mut self,
        commands: &mut Commands,
        pipeline: vk::Pipeline,
        layout: &Arc<Layout>,
    ) -> Result<()> {
        if !self.layout.as_ref().is_some_and(|current| Arc::ptr_eq(current, layout)) {
            same_device(&commands.device, &layout.handle.device)?;
            // SAFETY: the pipeline is this device's.
            unsafe { commands.device.raw.cmd_bind_pipeline(commands.raw, self.point, pipeline) };
            // Binding a set with one layout disturbs those that were bound with an unlike one.
            let old = self.layout.replace(layout.clone());
            let set_of = |layout: &Layout| {
                (layout.bindings.as_ref().map(|it| it.0.raw), layout.pushed_bytes)
            };
            if old.is_none_or(|old| set_of(&old) != set_of(layout)) {
                (self.bindings, self.uniforms) = (None, None);
            }
            self.is_pushed = false;
        }
        Ok(())
    }

    pub fn bind(&mut self, commands: &mut Commands, bindings: &Bindings) -> Result<()> {
        let (layout, set) = (chosen(&self.layout)?, &bindings.0);
        same_device(&commands.device, &set.layout.device)?;
        let is_alike = |own: &Bindings| Arc::ptr_eq(&own.0, set) || own.0.entries == set.entries;
        let alike = layout.bindings.as_ref().is_some_and(is_alike);
        require!(alike, Mismatch, "`{}` was made with other kinds of bindings", layout.name);
        if self.bindings.as_ref().is_none_or(|bound| bound.0.raw != set.raw) {
            commands.keep(set);
            commands.reading.extend(set.resources.iter().map(|resource| match resource {
                Resource::Buffer(buffer) => buffer.readers.clone(),
                Resource::Texture(image, _) | Resource::StorageImage(image) => {
                    image.readers.clone()
                }
            }));
            let device = &commands.device.raw;
            // SAFETY: identically defined layouts are compatible, and the set is kept alive.
            unsafe {
                device.cmd_bind_descriptor_sets(
                    commands.raw,
                    self.point,
                    layout.handle.raw,
                    0,
                    &[set.raw],
                    &[],
                )
            };
            self.bindings = Some(bindings.clone());
        }
        Ok(())
    }

    pub fn push<T: Block>(&mut self, commands: &mut Commands, value: &T) -> Result<()> {
        let (layout, size) = (chosen(&self.layout)?, size_of::<T>());
        require!(
            (4..=PUSH_CONSTANT_BYTES).contains(&size) && size.is_multiple_of(4),
            Unsupported,
            "push constants are up to 128 bytes, in fours, and `{}` has {size}: use `uniforms`",
            T::NAME
        );
        layout.push_constants.check(T::MEMBERS)?;
        // Spare fields at the struct's end are left off.
        let bytes = &bytemuck::bytes_of(value)[..size.min(layout.pushed_bytes)];
        if !bytes.is_empty() {
            let device = &commands.device.raw;
            // SAFETY: the bytes lie in the layout's one range.
            unsafe {
                device.cmd_push_constants(commands.raw, layout.handle.raw, layout.stages, 0, bytes)
            };
        }
        self.is_pushed = true;
        Ok(())
    }

    /// Comes before each draw or dispatch. It checks that nothing is missing, and binds the uniforms.
    pub fn complete(&mut self, commands: &mut Commands) -> Result<()> {
        let layout = chosen(&self.layout)?;
        let name = &layout.name;
        let has_bindings = layout.bindings.is_none() || self.bindings.is_some();
        require!(has_bindings, Misuse, "`{name}` has no bindings, because its own were refused");
        let has_constants = layout.push_constants.blocks.is_empty() || self.is_pushed;
        require!(
            has_constants,
            Misuse,
            "`{name}` needs push constants: call `push` after `pipeline`"
        );
        if !layout.uniforms.blocks.is_empty() {
            let missing =
                || Error::Misuse(format!("`{name}` has a block in set 1: call `uniforms`"));
            let staged = commands.uniforms.ok_or_else(missing)?;
            layout.uniforms.check(staged.members)?;
            if self.uniforms.replace((staged.set, staged.offset))
                != Some((staged.set, staged.offset))
            {
                let (device, layout) = (&commands.device.raw, layout.handle.raw);
                // SAFETY: the set lives as long as the commands, and its window fits at that offset.
                unsafe {
                    device.cmd_bind_descriptor_sets(
                        commands.raw,
                        self.point,
                        layout,
                        1,
                        &[staged.set],
                        &[staged.offset],
                    )
                };
            }
        }
        Ok(())
    }
}

pub(super) fn chosen<T>(pipeline: &Option<Arc<T>>) -> Result<&T> {
    pipeline.as_deref().ok_or_else(|| Error::Misuse("choose a pipeline first".into()))
}
