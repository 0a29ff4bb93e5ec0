//! Holds the descriptors that a shader declares against those that it is given.

use ash::vk;
use spirq::prelude::*;
use spirq::spirv::{Dim, ImageFormat};
use spirq::ty::{AccessType, ArrayType, ScalarType, StructType};

use super::bindings::{Entry, Slot};
use super::error::require;
use super::shader::check_members;
use super::{Error, Result, Shader};

/// Where per-draw uniforms are: the set, and the binding in it.
const PER_DRAW: (u32, u32) = (1, 0);

struct Descriptor<'a> {
    place: (u32, u32),
    name: &'a str,
    kind: &'a DescriptorType,
    ty: &'a Type,
    count: u32,
}

impl Shader {
    fn descriptors(&self) -> impl Iterator<Item = Descriptor<'_>> {
        self.resources.iter().filter_map(|variable| {
            let Variable::Descriptor { name, desc_bind, desc_ty: kind, ty, nbind } = variable
            else {
                return None;
            };
            let name = ty.as_struct().and_then(StructType::name).or(name.as_deref());
            Some(Descriptor {
                place: desc_bind.into_inner(),
                name: name.unwrap_or_default(),
                kind,
                ty,
                count: *nbind,
            })
        })
    }

    /// The numbers and names in set 0.
    pub(super) fn bindings(&self) -> impl Iterator<Item = (u32, &str)> {
        self.descriptors().filter(|it| it.place.0 == 0).map(|it| (it.place.1, it.name))
    }

    pub(super) fn per_draw_uniforms(&self) -> Option<&StructType> {
        self.descriptors().find(Descriptor::is_per_draw)?.ty.as_struct()
    }

    pub(super) fn check_bindings(&self, entries: &[Entry]) -> Result<()> {
        for descriptor in self.descriptors().filter(|it| !it.is_per_draw()) {
            let Descriptor { place: (set, number), name, .. } = descriptor;
            let fault = |problem: String| {
                let glsl = descriptor.glsl_type();
                Error::Mismatch(format!(
                    "the shader has `{glsl} {name}` at set {set}, binding {number}, {problem}"
                ))
            };
            if set != 0 || descriptor.count != 1 {
                let rule =
                    "but bindings are in set 0 and are not arrays, and set 1 has one uniform block";
                return Err(fault(rule.into()));
            }
            let entry = entries.iter().find(|entry| entry.number == number);
            let entry = entry
                .ok_or_else(|| fault("and the pipeline's `bindings` have nothing there".into()))?;
            // Stripped SPIR-V has no names.
            if let Some(other) =
                entry.name.as_ref().filter(|other| *other != name && !name.is_empty())
            {
                return Err(fault(format!("and the pipeline's `bindings` have `{other}` there")));
            }
            if !descriptor.takes(&entry.slot)? {
                return Err(fault(format!(
                    "and the pipeline's `bindings` have {} there",
                    describe(&entry.slot)
                )));
            }
            require!(
                self.stage == ExecutionModel::GLCompute || !descriptor.may_be_written(),
                Mismatch,
                "only a compute shader may have `{name}`, unless it is a `readonly buffer`"
            );
        }
        Ok(())
    }
}

impl Descriptor<'_> {
    fn is_per_draw(&self) -> bool {
        self.place == PER_DRAW
            && self.count == 1
            && matches!(self.kind, DescriptorType::UniformBuffer())
    }

    fn takes(&self, slot: &Slot) -> Result<bool> {
        Ok(match (slot, self.kind, self.ty) {
            (Slot::Uniforms(members), DescriptorType::UniformBuffer(), Type::Struct(block)) => {
                check_members(block, members).map(|()| true)?
            }
            (Slot::Storage(items), DescriptorType::StorageBuffer(_), Type::Struct(block)) => {
                let [only] = block.members.as_slice() else { return Ok(false) };
                let Some(ArrayType { element_ty, stride, .. }) = only.ty.as_array() else {
                    return Ok(false);
                };
                match (items, element_ty.as_struct()) {
                    (Some((size, members)), Some(item)) => {
                        check_members(item, members)?;
                        let stride = stride.unwrap_or_default();
                        require!(
                            stride == *size,
                            Mismatch,
                            "an item of `{}` is {stride} bytes in the shader and {size} in Rust: std430 \
                             rounds a struct up to its largest member's alignment, so add a spare field",
                            self.name
                        );
                        true
                    }
                    (items, item) => items.is_none() && item.is_none(),
                }
            }
            (Slot::Texture(glsl), ..) => *glsl == self.glsl_type(),
            (Slot::StorageImage(glsl, format), _, Type::StorageImage(image)) => {
                *glsl == self.glsl_type() && storage_format(*format) == Some(image.fmt)
            }
            _ => false,
        })
    }

    fn may_be_written(&self) -> bool {
        match (self.kind, self.ty) {
            (DescriptorType::StorageBuffer(access), Type::Struct(block)) => {
                *access != AccessType::ReadOnly
                    && block.members.iter().any(|member| member.access_ty != AccessType::ReadOnly)
            }
            (kind, _) => matches!(kind, DescriptorType::StorageImage(_)),
        }
    }

    fn glsl_type(&self) -> String {
        let suffix = |dim: Dim, is_multisampled: bool, is_array: bool| {
            let dim = format!("{dim:?}");
            let [samples, layers] = [(is_multisampled, "MS"), (is_array, "Array")]
                .map(|(is, word)| if is { word } else { "" });
            format!("{}{samples}{layers}", dim.trim_start_matches("Dim"))
        };
        match (self.kind, self.ty) {
            (DescriptorType::UniformBuffer(), _) => "uniform".into(),
            (DescriptorType::StorageBuffer(_), _) => "buffer".into(),
            (_, Type::CombinedImageSampler(texture)) => {
                let image = &texture.sampled_image_ty;
                let prefix = match image.scalar_ty {
                    ScalarType::Integer { is_signed, .. } => {
                        if is_signed {
                            "i"
                        } else {
                            "u"
                        }
                    }
                    _ => "",
                };
                let shadow = if image.is_depth == Some(true) { "Shadow" } else { "" };
                format!(
                    "{prefix}sampler{}{shadow}",
                    suffix(image.dim, image.is_multisampled, image.is_array)
                )
            }
            (_, Type::StorageImage(image)) => {
                format!("image{}", suffix(image.dim, image.is_multisampled, image.is_array))
            }
            (other, _) => format!("{other:?}"),
        }
    }
}

fn describe(slot: &Slot) -> String {
    match slot {
        Slot::Uniforms(_) => "a uniform block".into(),
        Slot::Storage(Some(_)) => "a buffer for one array of structs".into(),
        Slot::Storage(None) => "a buffer for one array of numbers".into(),
        Slot::Texture(glsl) => format!("a `{glsl}`"),
        Slot::StorageImage(glsl, format) => format!("an `{glsl}` of {format:?}"),
    }
}

/// Those that a shader can declare with no optional feature.
fn storage_format(format: vk::Format) -> Option<ImageFormat> {
    match format {
        vk::Format::R8G8B8A8_UNORM => Some(ImageFormat::Rgba8),
        vk::Format::R16G16B16A16_SFLOAT => Some(ImageFormat::Rgba16f),
        vk::Format::R32_SFLOAT => Some(ImageFormat::R32f),
        vk::Format::R32G32B32A32_SFLOAT => Some(ImageFormat::Rgba32f),
        _ => None,
    }
}
