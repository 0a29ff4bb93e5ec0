//! Specialization constants: values that are fixed when a pipeline is compiled, so that the driver
//! can drop the code that they turn off.

use std::collections::BTreeMap;

use ash::vk;
use spirq::prelude::{Type, Variable};
use spirq::ty::ScalarType;

use super::error::require;
use super::{Result, Shader};

/// The value of a specialization constant. Make one with `.into()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// For a GLSL `bool`.
    Bool(bool),
    /// For an `int`.
    Int(i32),
    /// For a `uint`.
    Uint(u32),
    /// For a `float`.
    Float(f32),
}

macro_rules! constants_from {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Constant {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

constants_from! {
    bool => Bool,
    i32 => Int,
    u32 => Uint,
    f32 => Float,
}

impl Constant {
    fn type_and_bits(self) -> (ScalarType, u32) {
        match self {
            Self::Bool(value) => (ScalarType::Boolean, value.into()),
            Self::Int(value) => (ScalarType::i32(), value.cast_unsigned()),
            Self::Uint(value) => (ScalarType::u32(), value),
            Self::Float(value) => (ScalarType::f32(), value.to_bits()),
        }
    }
}

/// One shader's constants, as Vulkan takes them.
pub(super) struct Specialization {
    entries: Vec<vk::SpecializationMapEntry>,
    values: Vec<u32>,
}

impl Specialization {
    /// One for each shader. Each name must be in at least one of them.
    pub fn for_each(
        pipeline: &str,
        shaders: &[Shader],
        by_id: &[u32],
        by_name: &[(&str, Constant)],
    ) -> Result<Vec<Self>> {
        let mut values = vec![BTreeMap::from_iter((0..).zip(by_id.iter().copied())); shaders.len()];
        for &(wanted, constant) in by_name {
            let (mut is_found, (scalar, bits)) = (false, constant.type_and_bits());
            for (shader, values) in shaders.iter().zip(&mut values) {
                for variable in shader.resources.iter().filter(|it| it.name() == Some(wanted)) {
                    let Variable::SpecConstant { spec_id, ty, .. } = variable else { continue };
                    require!(
                        *ty == Type::Scalar(scalar.clone()),
                        Mismatch,
                        "`{wanted}` is {ty} in `{pipeline}`, and was given {constant:?}"
                    );
                    values.insert(*spec_id, bits);
                    is_found = true;
                }
            }
            require!(
                is_found,
                Mismatch,
                "`{pipeline}` has no specialization constant called `{wanted}`"
            );
        }
        let lay_out = |values: BTreeMap<u32, u32>| Self {
            entries: (values.keys().zip((0..).step_by(4)))
                .map(|(&constant_id, offset)| vk::SpecializationMapEntry {
                    constant_id,
                    offset,
                    size: 4,
                })
                .collect(),
            values: values.into_values().collect(),
        };
        Ok(values.into_iter().map(lay_out).collect())
    }

    pub fn to_vulkan(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default()
            .map_entries(&self.entries)
            .data(bytemuck::cast_slice(&self.values))
    }
}
