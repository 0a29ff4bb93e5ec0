//! Holds a declaration against a vertex shader's inputs.

use ash::vk;

use super::{Declaration, Element, Rate, Usage};
use crate::gpu::device::Device;
use crate::gpu::error::require;
use crate::gpu::shader::Input;
use crate::gpu::{Error, Result, Shader};

type VertexInput =
    (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>);

impl Declaration {
    /// Checks that a vertex shader gets what it expects. Making a pipeline does this too.
    pub fn check(&self, shader: &Shader) -> Result<()> {
        self.check_layout()?;
        shader.inputs.iter().try_for_each(|input| self.element_for(input).map(drop))
    }

    fn element_for(&self, input: &Input) -> Result<&Element> {
        let Input { name, location, numeric, components, columns } = input;
        let wanted = numeric.glsl_type(*components, *columns);
        // Stripped SPIR-V has no names.
        let declared = format!("{wanted} {name}");
        let described = format!("shader input `{}` at location {location}", declared.trim_end());
        let element = self.elements().find(|(at, _)| at == location).map(|(_, element)| element);

        // A field's own name is better evidence than its usage.
        let key = bare_name(name);
        let by_name = |element: &Element| bare_name(&element.name) == key;
        let by_usage = |element: &Element| names_usage(&key, element);
        for is_meant in [&by_name as &dyn Fn(&Element) -> bool, &by_usage] {
            if element.is_some_and(is_meant) {
                break;
            }
            if let Some((at, meant)) = self.elements().find(|(_, element)| is_meant(element)) {
                let fed =
                    element.map_or("nothing".into(), |element| format!("field `{}`", element.name));
                return Err(Error::Mismatch(format!(
                    "{described} is fed by {fed}, while field `{}` is at location {at}: \
                     reorder the fields, or give the input `layout(location = {at})`",
                    meant.name
                )));
            }
        }

        let element = element.ok_or_else(|| {
            Error::Mismatch(format!("no field feeds {described}: add one, or remove the input"))
        })?;
        let (layout, format) = (element.format.layout(), element.format);
        let fault = if layout.numeric != *numeric {
            "has the wrong numeric type"
        } else if layout.components < *components {
            "has too few components"
        } else if layout.columns != *columns {
            "has the wrong number of columns"
        } else {
            return Ok(element);
        };
        Err(Error::Mismatch(format!(
            "field `{}` ({format:?}) {fault} for {described}: \
             declare the input as `{}`, or give the field a format that makes a `{wanted}`",
            element.name,
            format.glsl_type()
        )))
    }

    /// The declaration in Vulkan's terms, less the elements that the shader doesn't read.
    pub(in crate::gpu) fn to_vulkan(
        &self,
        device: &Device,
        shader: &Shader,
    ) -> Result<VertexInput> {
        self.check_layout()?;
        let limits = &device.adapter.limits;
        let mut bindings = Vec::new();
        for (binding, stream) in (0..).zip(self.streams()) {
            let (most, longest) =
                (limits.max_vertex_input_bindings, limits.max_vertex_input_binding_stride);
            let fits = binding < most && stream.stride <= longest;
            require!(
                fits,
                Unsupported,
                "it takes {most} streams, of up to {longest} bytes a vertex"
            );
            let input_rate = match stream.rate {
                Rate::Vertex => vk::VertexInputRate::VERTEX,
                Rate::Instance => vk::VertexInputRate::INSTANCE,
            };
            bindings.push(vk::VertexInputBindingDescription {
                binding,
                stride: stream.stride,
                input_rate,
            });
        }

        let mut attributes = Vec::new();
        for input in &shader.inputs {
            let Element { name, stream, offset, format, .. } = self.element_for(input)?;
            let layout = format.layout();
            let features = device.format_properties(layout.vulkan).buffer_features;
            require!(
                features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER),
                Unsupported,
                "it can't read field `{name}` as {format:?} for shader input `{}`; \
                 use UPacked1010102 or Short4Norm, which every device has",
                input.name
            );
            let (most, furthest) =
                (limits.max_vertex_input_attributes, limits.max_vertex_input_attribute_offset);
            let last_column = offset + format.size() - format.size() / layout.columns;
            require!(
                input.location + layout.columns <= most && last_column <= furthest,
                Unsupported,
                "field `{name}` is past its {most} locations or its largest offset, {furthest}"
            );
            attributes.extend((0..layout.columns).map(|column| {
                vk::VertexInputAttributeDescription {
                    location: input.location + column,
                    binding: *stream,
                    format: layout.vulkan,
                    offset: offset + column * format.size() / layout.columns,
                }
            }));
        }
        Ok((bindings, attributes))
    }
}

/// `in_normal`, `inNormal`, `a_normal` and `in.var.NORMAL` all become `normal`.
fn bare_name(name: &str) -> String {
    let name = name.rsplit('.').next().unwrap_or(name);
    let without_prefix = ["in", "a", "i", "v"].iter().find_map(|prefix| {
        name.strip_prefix(prefix)
            .filter(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
    });
    without_prefix.unwrap_or(name).replace('_', "").to_lowercase()
}

fn names_usage(bare_name: &str, element: &Element) -> bool {
    let word = bare_name.trim_end_matches(|c: char| c.is_ascii_digit());
    let index = bare_name[word.len()..].parse().unwrap_or(0);
    let is_synonym = matches!(
        (element.usage, word),
        (Usage::Position, "pos")
            | (Usage::Colour, "color")
            | (Usage::TexCoord, "uv")
            | (Usage::Binormal, "bitangent")
    );
    index == element.usage_index
        && (is_synonym || word == format!("{:?}", element.usage).to_lowercase())
}
