//! SPIR-V, and what reflection says that it reads. Nothing here needs a driver.

use std::io::Cursor;

use spirq::prelude::*;
use spirq::ty::{ScalarType, StructType};
use spirq::var::InterfaceLocation;

use super::error::require;
use super::spirv::Code;
use super::vertex::Numeric;
use super::{Block, Error, Member, Result, Scalar};

/// A vertex, fragment or compute shader, whose entry point is `main`.
///
/// Its interface is checked against everything that it is given. Its code is trusted to be valid
/// SPIR-V, as a compiler makes it.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(super) words: Vec<u32>,
    pub(super) stage: ExecutionModel,
    pub(super) inputs: Vec<Input>,
    pub(super) sets_point_size: bool,
    /// A compute shader's, if it is written as numbers.
    pub(super) workgroup_size: Option<[u32; 3]>,
    /// What a vertex shader writes, or a fragment shader reads.
    varyings: Vec<Varying>,
    /// Descriptors, push constants and specialization constants.
    pub(super) resources: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub(super) struct Input {
    pub name: String,
    pub location: u32,
    pub numeric: Numeric,
    pub components: u32,
    pub columns: u32,
}

#[derive(Clone, Debug)]
struct Varying {
    name: String,
    location: InterfaceLocation,
    /// `None` for arrays and blocks.
    shape: Option<(Numeric, u32, u32)>,
}

impl Shader {
    /// Reads the bytes of a `.spv` file.
    pub fn new(spirv: &[u8]) -> Result<Self> {
        let bad = |cause: &dyn std::fmt::Display| {
            Error::Shader(format!("{cause}; make SPIR-V from GLSL with `glslc`"))
        };
        let words =
            ash::util::read_spv(&mut Cursor::new(spirv)).map_err(|_| bad(&"it is not SPIR-V"))?;
        let code = Code::split(&words).map_err(|error| bad(&error))?;
        if let Some(capability) = code.optional_capability() {
            return Err(Error::Shader(format!(
                "it needs the optional capability {capability}, which escarp doesn't turn on"
            )));
        }
        let (sets_point_size, workgroup_size) = (code.sets_point_size(), code.workgroup_size());
        let entry =
            (ReflectConfig::new().spv(code.for_reflection(&words)).ref_all_rscs(true).reflect())
                .map_err(|error| bad(&error))?
                .into_iter()
                .find(|entry| entry.name == "main")
                .ok_or_else(|| bad(&"it has no entry point called `main`"))?;

        let (mut inputs, mut varyings, mut resources) = (Vec::new(), Vec::new(), Vec::new());
        for variable in entry.vars {
            match &variable {
                Variable::Input { name, location, ty }
                    if entry.exec_model == ExecutionModel::Vertex =>
                {
                    let name = name.clone().unwrap_or_default();
                    let Some((numeric, components, columns)) =
                        shape(ty).filter(|_| location.comp() == 0)
                    else {
                        return Err(Error::Shader(format!(
                            "input `{name}` must be a 32-bit number, vector or matrix, in a location of its own"
                        )));
                    };
                    inputs.push(Input {
                        name,
                        location: location.loc(),
                        numeric,
                        components,
                        columns,
                    });
                }
                Variable::Output { .. } if entry.exec_model == ExecutionModel::Fragment => {}
                Variable::Input { name, location, ty }
                | Variable::Output { name, location, ty } => {
                    let name = name.clone().unwrap_or_default();
                    varyings.push(Varying { name, location: *location, shape: shape(ty) });
                }
                _ => resources.push(variable),
            }
        }
        inputs.sort_by_key(|input| input.location);
        Ok(Self {
            words,
            stage: entry.exec_model,
            inputs,
            sets_point_size,
            workgroup_size,
            varyings,
            resources,
        })
    }

    /// The names of the uniform and push-constant blocks that it reads.
    pub fn block_names(&self) -> impl Iterator<Item = &str> {
        self.blocks().filter_map(StructType::name)
    }

    /// Holds `T` against the block of the same name, member by member.
    pub fn check_block<T: Block>(&self) -> Result<()> {
        let block = self.blocks().find(|block| block.name() == Some(T::NAME));
        let missing = || Error::Mismatch(format!("the shader reads no block called `{}`", T::NAME));
        check_members(block.ok_or_else(missing)?, T::MEMBERS)
    }

    fn blocks(&self) -> impl Iterator<Item = &StructType> {
        let is_storage = |variable: &&Variable| {
            matches!(
                variable,
                Variable::Descriptor { desc_ty: DescriptorType::StorageBuffer(_), .. }
            )
        };
        self.resources.iter().filter(move |it| !is_storage(it)).filter_map(|it| it.ty().as_struct())
    }

    pub(super) fn push_constants(&self) -> Option<&StructType> {
        let is_pushed = |variable: &&Variable| matches!(variable, Variable::PushConstant { .. });
        self.resources.iter().find(is_pushed)?.ty().as_struct()
    }

    /// Holds a fragment shader's inputs against a vertex shader's outputs.
    pub(super) fn check_fed_by(&self, vertex: &Self) -> Result<()> {
        for Varying { name, location, shape } in &self.varyings {
            require!(
                vertex.varyings.iter().any(|out| out.location == *location && out.shape == *shape),
                Mismatch,
                "the fragment shader reads `{name}` at location {}: \
                 give the vertex shader an output of the same type there",
                location.loc()
            );
        }
        Ok(())
    }
}

/// A type's kind of number, its components, and its columns.
pub(super) fn shape(ty: &Type) -> Option<(Numeric, u32, u32)> {
    let (scalar, components, columns) = match ty {
        Type::Scalar(scalar) => (scalar, 1, 1),
        Type::Vector(vector) => (&vector.scalar_ty, vector.nscalar, 1),
        Type::Matrix(matrix) => {
            (&matrix.vector_ty.scalar_ty, matrix.vector_ty.nscalar, matrix.nvector)
        }
        _ => return None,
    };
    let numeric = match scalar {
        ScalarType::Float { bits: 32 } => Numeric::Float,
        ScalarType::Integer { bits: 32, is_signed: true } => Numeric::Int,
        ScalarType::Integer { bits: 32, is_signed: false } => Numeric::Uint,
        _ => return None,
    };
    Some((numeric, components, columns))
}

/// Every member of the GLSL block must have a field like it. Spare fields serve as padding.
pub(super) fn check_members(block: &StructType, fields: &[Member]) -> Result<()> {
    for member in &block.members {
        let (offset, size) = (member.offset.unwrap_or(0), member.ty.nbyte().unwrap_or(0));
        let name = member.name.as_deref();
        let item = member.ty.as_array().map_or(&member.ty, |array| &array.element_ty);
        let scalar = shape(item).map(|(numeric, ..)| match numeric {
            Numeric::Float => Scalar::F32,
            Numeric::Int => Scalar::I32,
            Numeric::Uint => Scalar::U32,
        });
        // Stripped SPIR-V has no names.
        let field = fields
            .iter()
            .find(|field| name.map_or(field.offset == offset, |name| name == field.name));
        require!(
            field
                .is_some_and(|field| (field.offset, field.size, Some(field.scalar))
                    == (offset, size, scalar)),
            Mismatch,
            "`{}.{}` is {size} bytes of {} at offset {offset} in the shader, but {} in Rust: \
             give the struct a field of that name, type and offset",
            block.name().unwrap_or_default(),
            name.unwrap_or_default(),
            scalar.map_or("a struct".into(), |scalar| format!("{scalar:?}")),
            field.map_or("missing".into(), |field| {
                format!("{} bytes of {:?} at offset {}", field.size, field.scalar, field.offset)
            })
        );
    }
    Ok(())
}
