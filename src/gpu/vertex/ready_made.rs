//! The four classic vertices.

use glam::{Vec2, Vec3};

crate::vertex! {
    /// A place and a colour, in 16 bytes.
    pub struct PositionColour {
        /// Location 0.
        pub position: Vec3 => Float3 as Position,
        /// Location 1: red, green, blue, alpha.
        pub colour: [u8; 4] => Colour as Colour,
    }
}

crate::vertex! {
    /// A place and texture coordinates, in 20 bytes.
    pub struct PositionTexture {
        /// Location 0.
        pub position: Vec3 => Float3 as Position,
        /// Location 1.
        pub uv: Vec2 => Float2 as TexCoord,
    }
}

crate::vertex! {
    /// A place, a colour and texture coordinates, in 24 bytes.
    pub struct PositionColourTexture {
        /// Location 0.
        pub position: Vec3 => Float3 as Position,
        /// Location 1: red, green, blue, alpha.
        pub colour: [u8; 4] => Colour as Colour,
        /// Location 2.
        pub uv: Vec2 => Float2 as TexCoord,
    }
}

crate::vertex! {
    /// A place, a normal and texture coordinates, in 32 bytes.
    pub struct PositionNormalTexture {
        /// Location 0.
        pub position: Vec3 => Float3 as Position,
        /// Location 1.
        pub normal: Vec3 => Float3 as Normal,
        /// Location 2.
        pub uv: Vec2 => Float2 as TexCoord,
    }
}
