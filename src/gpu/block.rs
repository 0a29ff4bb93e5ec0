//! Structs that a shader reads whole: uniforms and push constants.

use bytemuck::Pod;

use super::Scalar;

/// One field of a [`Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// The field's name, which GLSL must share.
    pub name: &'static str,
    /// Bytes from the start of the struct.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// What it is made of.
    pub scalar: Scalar,
}

/// A struct that can be held against a GLSL block, member by member. Write one with
/// [`block!`](crate::block).
pub trait Block: Pod {
    /// The struct's name.
    const NAME: &'static str;
    /// Its fields, in order.
    const MEMBERS: &'static [Member];
}

/// Declares a struct for uniforms or push constants.
///
/// ```
/// escarp::block! {
///     struct Push {
///         transform: escarp::glam::Mat4,
///         tint: [f32; 4],
///     }
/// }
/// ```
#[macro_export]
macro_rules! block {
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
        }
    ) => {
        $crate::plain_struct! {
            $(#[$attribute])* $visibility struct $name {
                $($(#[$field_attribute])* $field_visibility $field: $type),+
            }
        }

        impl $crate::gpu::Block for $name {
            const NAME: &'static str = stringify!($name);
            const MEMBERS: &'static [$crate::gpu::Member] = &[$($crate::gpu::Member {
                name: stringify!($field),
                offset: ::core::mem::offset_of!($name, $field),
                size: ::core::mem::size_of::<$type>(),
                scalar: <$type as $crate::gpu::Field>::SCALAR,
            }),+];
        }
    };
}

/// A `#[repr(C)]` struct that is proved, while compiling, to be nothing but its fields' bytes.
#[doc(hidden)]
#[macro_export]
macro_rules! plain_struct {
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),+
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq)]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),+
        }

        const _: () = {
            const fn size_of_field<T: $crate::gpu::Field>() -> usize {
                ::core::mem::size_of::<T>()
            }
            let starts = [$(::core::mem::offset_of!($name, $field),)+ ::core::mem::size_of::<$name>()];
            let mut index = 0;
            $(
                ::core::assert!(
                    starts[index] + size_of_field::<$type>() == starts[index + 1],
                    concat!(
                        "hidden padding after field `", stringify!($field), "` of `",
                        stringify!($name), "`: reorder the fields, or fill the gap with a spare one"
                    )
                );
                index += 1;
            )+
            let _ = index;
        };

        // SAFETY: every `Field` is `Pod`, and the assertions above rule out padding.
        unsafe impl $crate::bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl $crate::bytemuck::Pod for $name {}
    };
}
