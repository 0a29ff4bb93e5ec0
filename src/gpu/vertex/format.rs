//! How a field's bytes become a shader's numbers.

use ash::vk;
use bytemuck::Pod;
use half::f16;

/// The kind of number that a field is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

impl Scalar {
    pub(in crate::gpu) const fn size(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }
}

/// A type that a vertex or a block may hold: a number, a glam vector or matrix, or an array of them.
#[diagnostic::on_unimplemented(
    message = "a vertex or a block can't hold a `{Self}`",
    note = "use numbers of up to 32 bits, glam's vectors and matrices, or arrays of them"
)]
pub trait Field: Pod {
    /// What it is made of.
    const SCALAR: Scalar;
}

macro_rules! fields {
    ($($scalar:ident: $($type:ty),+;)*) => {$($(
        impl Field for $type {
            const SCALAR: Scalar = Scalar::$scalar;
        }
    )+)*};
}

fields! {
    U8: u8;
    I8: i8;
    U16: u16;
    I16: i16;
    U32: u32, glam::UVec2, glam::UVec3, glam::UVec4;
    I32: i32, glam::IVec2, glam::IVec3, glam::IVec4;
    F16: f16;
    F32: f32, glam::Vec2, glam::Vec3, glam::Vec4, glam::Quat, glam::Mat2, glam::Mat3, glam::Mat4;
}

impl<T: Field, const N: usize> Field for [T; N] {
    const SCALAR: Scalar = T::SCALAR;
}

/// What a shader sees, whatever is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gpu) enum Numeric {
    Float,
    Int,
    Uint,
}

pub(in crate::gpu) struct Layout {
    pub scalar: Scalar,
    /// Stored numbers to a column.
    pub stored: u32,
    pub numeric: Numeric,
    /// Numbers that the shader gets from a column.
    pub components: u32,
    /// Each takes a location. Only matrices have more than one.
    pub columns: u32,
    pub vulkan: vk::Format,
}

macro_rules! formats {
    ($($name:ident: $stored:literal $scalar:ident => $components:literal $numeric:ident x $columns:literal, $vulkan:ident;)*) => {
        /// The format of a vertex element. `Norm` formats reach the shader as floats from 0 to 1,
        /// or from -1 to 1 if they are signed; other whole numbers stay whole.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Format {$(
            #[doc = concat!("`VK_FORMAT_", stringify!($vulkan), "`, in ", $columns, " location(s).")]
            $name,
        )*}

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(in crate::gpu) const fn layout(self) -> Layout {
                match self {$(
                    Self::$name => Layout {
                        scalar: Scalar::$scalar,
                        stored: $stored,
                        numeric: Numeric::$numeric,
                        components: $components,
                        columns: $columns,
                        vulkan: vk::Format::$vulkan,
                    },
                )*}
            }
        }
    };
}

formats! {
    Float:          1 F32 => 1 Float x 1, R32_SFLOAT;
    Float2:         2 F32 => 2 Float x 1, R32G32_SFLOAT;
    Float3:         3 F32 => 3 Float x 1, R32G32B32_SFLOAT;
    Float4:         4 F32 => 4 Float x 1, R32G32B32A32_SFLOAT;
    Half2:          2 F16 => 2 Float x 1, R16G16_SFLOAT;
    Half4:          4 F16 => 4 Float x 1, R16G16B16A16_SFLOAT;
    Colour:         4 U8  => 4 Float x 1, R8G8B8A8_UNORM;
    UByte4:         4 U8  => 4 Uint  x 1, R8G8B8A8_UINT;
    Byte4:          4 I8  => 4 Int   x 1, R8G8B8A8_SINT;
    Byte4Norm:      4 I8  => 4 Float x 1, R8G8B8A8_SNORM;
    Short2:         2 I16 => 2 Int   x 1, R16G16_SINT;
    Short4:         4 I16 => 4 Int   x 1, R16G16B16A16_SINT;
    Short2Norm:     2 I16 => 2 Float x 1, R16G16_SNORM;
    Short4Norm:     4 I16 => 4 Float x 1, R16G16B16A16_SNORM;
    UShort2:        2 U16 => 2 Uint  x 1, R16G16_UINT;
    UShort4:        4 U16 => 4 Uint  x 1, R16G16B16A16_UINT;
    UShort2Norm:    2 U16 => 2 Float x 1, R16G16_UNORM;
    UShort4Norm:    4 U16 => 4 Float x 1, R16G16B16A16_UNORM;
    Int:            1 I32 => 1 Int   x 1, R32_SINT;
    Int2:           2 I32 => 2 Int   x 1, R32G32_SINT;
    Int3:           3 I32 => 3 Int   x 1, R32G32B32_SINT;
    Int4:           4 I32 => 4 Int   x 1, R32G32B32A32_SINT;
    UInt:           1 U32 => 1 Uint  x 1, R32_UINT;
    UInt2:          2 U32 => 2 Uint  x 1, R32G32_UINT;
    UInt3:          3 U32 => 3 Uint  x 1, R32G32B32_UINT;
    UInt4:          4 U32 => 4 Uint  x 1, R32G32B32A32_UINT;
    UPacked1010102: 1 U32 => 4 Float x 1, A2B10G10R10_UNORM_PACK32;
    Packed1010102:  1 U32 => 4 Float x 1, A2B10G10R10_SNORM_PACK32;
    Matrix2:        2 F32 => 2 Float x 2, R32G32_SFLOAT;
    Matrix3:        3 F32 => 3 Float x 3, R32G32B32_SFLOAT;
    Matrix4:        4 F32 => 4 Float x 4, R32G32B32A32_SFLOAT;
}

impl Format {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        let layout = self.layout();
        layout.scalar.size() * layout.stored * layout.columns
    }

    /// Whether a field of type `T` holds just the numbers that this format reads.
    pub const fn fits<T: Field>(self) -> bool {
        self.layout().scalar as u8 == T::SCALAR as u8 && self.size() as usize == size_of::<T>()
    }

    /// The GLSL type of a shader input that takes all of it.
    pub fn glsl_type(self) -> String {
        let layout = self.layout();
        layout.numeric.glsl_type(layout.components, layout.columns)
    }
}

impl Numeric {
    pub fn glsl_type(self, components: u32, columns: u32) -> String {
        let (scalar, prefix) = match self {
            Self::Float => ("float", ""),
            Self::Int => ("int", "i"),
            Self::Uint => ("uint", "u"),
        };
        match (components, columns) {
            (1, 1) => scalar.into(),
            (_, 1) => format!("{prefix}vec{components}"),
            _ if components == columns => format!("mat{columns}"),
            _ => format!("mat{columns}x{components}"),
        }
    }
}
