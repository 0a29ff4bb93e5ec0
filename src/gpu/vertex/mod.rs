//! Vertex declarations: written once, on the struct.

mod declaration;
mod format;
mod matching;
mod ready_made;

pub use declaration::{Declaration, Element, Rate, Stream, Usage};
pub(super) use format::Numeric;
pub use format::{Field, Format, Scalar};
pub use ready_made::{
    PositionColour, PositionColourTexture, PositionNormalTexture, PositionTexture,
};

/// A struct that the GPU can read as a vertex or an instance. Write one with
/// [`vertex!`](crate::vertex).
pub trait Vertex: bytemuck::Pod {
    /// Its fields, in order, all in stream 0.
    const ELEMENTS: &'static [Element];
}

/// Declares a vertex: each field has a [`Format`], a [`Usage`] and, in brackets, an optional
/// usage index. Fields take shader locations in the order that they are written.
///
/// ```
/// escarp::vertex! {
///     struct Lightmapped {
///         position: [f32; 3] => Float3 as Position,
///         uv: [f32; 2] => Float2 as TexCoord,
///         light_uv: [u16; 2] => UShort2Norm as TexCoord[1],
///     }
/// }
/// assert_eq!(escarp::gpu::Declaration::of::<Lightmapped>().streams()[0].stride, 24);
/// ```
///
/// A format that doesn't fit its field fails to compile, and so does hidden padding.
#[macro_export]
macro_rules! vertex {
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident {$(
            $(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty
                => $format:ident as $usage:ident $([$usage_index:literal])?
        ),+ $(,)?}
    ) => {
        $crate::plain_struct! {
            $(#[$attribute])* $visibility struct $name {
                $($(#[$field_attribute])* $field_visibility $field: $type),+
            }
        }

        $(const _: () = ::core::assert!(
            $crate::gpu::Format::$format.fits::<$type>(),
            concat!(
                "the format ", stringify!($format), " doesn't fit field `", stringify!($field),
                ": ", stringify!($type), "` of `", stringify!($name), "`"
            )
        );)+

        impl $crate::gpu::Vertex for $name {
            const ELEMENTS: &'static [$crate::gpu::Element] = &[$($crate::gpu::Element {
                name: ::std::borrow::Cow::Borrowed(stringify!($field)),
                stream: 0,
                offset: ::core::mem::offset_of!($name, $field) as u32,
                format: $crate::gpu::Format::$format,
                usage: $crate::gpu::Usage::$usage,
                usage_index: [$($usage_index,)? 0][0],
            }),+];
        }
    };
}
