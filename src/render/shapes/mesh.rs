//! The mesh type, and the surfaces that shapes are put together from.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

/// An sRGB colour. Alpha is how much of the instance's tint applies.
pub(super) type Colour = [u8; 4];

/// The squares of `assets/foliage.png`, row by row.
#[derive(Clone, Copy)]
pub(super) enum Tile {
    Bough,
    Spray,
    Tuft,
    Sprig,
    Frond,
    Bark,
    BirchBark,
    Stone,
}

impl Tile {
    /// The share of its height, about its middle, that has anything in it. A card leaves the rest off.
    pub(super) fn fullness(self) -> f32 {
        match self {
            Self::Bough => 0.72,
            Self::Tuft => 0.8,
            Self::Spray => 0.88,
            _ => 1.0,
        }
    }
}

crate::vertex! {
    pub(crate) struct ShapeVertex {
        pub position: [f32; 3] => Float3 as Position,
        pub normal: [f32; 3] => Float3 as Normal,
        /// sRGB, with occlusion baked in. Alpha is how much of the instance's tint applies.
        pub colour: [u8; 4] => Colour as Colour,
        /// In `assets/foliage.png`, for the meshes that are drawn with it.
        pub uv: Vec2 => Float2 as TexCoord,
    }
}

impl ShapeVertex {
    pub(super) fn new(position: Vec3, normal: Vec3, colour: Colour) -> Self {
        Self {
            position: position.into(),
            normal: normal.normalize().into(),
            colour,
            uv: Vec2::ZERO,
        }
    }

    /// `within` runs from 0 to 1 over the tile.
    pub(super) fn on(self, tile: Tile, within: Vec2) -> Self {
        let corner = Vec2::new((tile as u8 % 4).into(), (tile as u8 / 4).into());
        // Inset, so that filtering never reaches the next tile.
        Self { uv: (corner + 0.02 + 0.96 * within) / Vec2::new(4.0, 2.0), ..self }
    }
}

/// A triangle list, counter-clockwise seen from outside.
#[derive(Default)]
pub(crate) struct ShapeMesh {
    pub vertices: Vec<ShapeVertex>,
    pub indices: Vec<u16>,
}

impl ShapeMesh {
    /// Adds triangles whose corners index `vertices`.
    pub(super) fn add(
        &mut self,
        vertices: impl IntoIterator<Item = ShapeVertex>,
        triangles: impl IntoIterator<Item = [usize; 3]>,
    ) {
        let first = self.vertices.len();
        self.vertices.extend(vertices);
        self.indices.extend(triangles.into_iter().flatten().map(|index| (first + index) as u16));
    }

    /// Adds a flat convex face.
    pub(super) fn polygon(&mut self, corners: &[Vec3], colour: Colour) {
        let normal = face_normal(corners);
        self.add(
            corners.iter().map(|&corner| ShapeVertex::new(corner, normal, colour)),
            (2..corners.len()).map(|i| [0, i - 1, i]),
        );
    }

    /// Adds a flat-shaded solid through convex sections, each counter-clockwise seen from the next.
    pub(super) fn loft<const N: usize>(&mut self, sections: &[[Vec3; N]], colour: Colour) {
        for pair in sections.windows(2) {
            for side in 0..N {
                self.polygon(&loft_side(&pair[0], &pair[1], side), colour);
            }
        }
        let mut start = sections[0];
        start.reverse();
        self.polygon(&start, colour);
        self.polygon(&sections[sections.len() - 1], colour);
    }

    /// Adds the box between two opposite corners.
    pub(super) fn block(&mut self, corner: Vec3, opposite: Vec3, colour: Colour) {
        let (min, max) = (corner.min(opposite), corner.max(opposite));
        self.loft(&[min.y, max.y].map(|y| rectangle([min.x, max.x], y, [min.z, max.z])), colour);
    }

    /// Adds a smooth band around the x axis, between two circles given as (x, radius).
    /// It faces away from the axis when x grows. `normals` are in the same coordinates.
    pub(super) fn band(
        &mut self,
        circles: [Vec2; 2],
        normals: [Vec2; 2],
        sides: usize,
        colour_of_side: impl Fn(usize) -> Colour,
    ) {
        for side in 0..sides {
            let corners =
                [(0, side), (0, side + 1), (1, side + 1), (1, side)].map(|(end, step)| {
                    let turns = (step % sides) as f32 / sides as f32;
                    let [position, normal] =
                        [circles[end], normals[end]].map(|v| about_x(v, turns));
                    ShapeVertex::new(position, normal, colour_of_side(side))
                });
            // A circle of no radius leaves one triangle of the two.
            let halves = [(circles[0].y, [0, 1, 2]), (circles[1].y, [0, 2, 3])];
            self.add(corners, halves.into_iter().filter(|half| half.0 > 1e-4).map(|half| half.1));
        }
    }

    /// Stretches the mesh until its bounding box runs from `min` to `max`.
    pub(super) fn fitted(mut self, min: Vec3, max: Vec3) -> Self {
        let (low, high) = self.bounds();
        let scale = (max - min) / (high - low);
        for vertex in &mut self.vertices {
            let position = min + (Vec3::from(vertex.position) - low) * scale;
            vertex.position = position.into();
            vertex.normal = (Vec3::from(vertex.normal) / scale).normalize().into();
        }
        self
    }

    /// Adds another mesh, scaled, turned and moved.
    pub(super) fn append(&mut self, other: &Self, scale: f32, turn: Quat, offset: Vec3) {
        let moved = other.vertices.iter().map(|vertex| ShapeVertex {
            position: (turn * Vec3::from(vertex.position) * scale + offset).into(),
            normal: (turn * Vec3::from(vertex.normal)).into(),
            ..*vertex
        });
        self.add(
            moved,
            other.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(usize::from)),
        );
    }

    /// How far it reaches from the y axis.
    pub(crate) fn radius(&self) -> f32 {
        self.vertices.iter().map(|it| it.position[0].hypot(it.position[2])).fold(0.0, f32::max)
    }

    /// The least and greatest corners of the bounding box.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        let positions = self.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        positions.fold((Vec3::MAX, Vec3::MIN), |(min, max), p| (min.min(p), max.max(p)))
    }
}

/// The unit normal of a counter-clockwise face.
pub(super) fn face_normal(corners: &[Vec3]) -> Vec3 {
    let fan =
        corners[1..].windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
    fan.sum::<Vec3>().normalize()
}

/// One of the four-cornered faces that join two sections of a loft.
pub(super) fn loft_side<const N: usize>(
    from: &[Vec3; N],
    to: &[Vec3; N],
    side: usize,
) -> [Vec3; 4] {
    let next = (side + 1) % N;
    [from[side], from[next], to[next], to[side]]
}

/// A level rectangle, counter-clockwise seen from above. Its sides face -x, +z, +x and -z.
pub(super) fn rectangle(x: [f32; 2], y: f32, z: [f32; 2]) -> [Vec3; 4] {
    [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, k)| Vec3::new(x[i], y, z[k]))
}

/// Swings a point given as (x, radius) around the x axis.
pub(super) fn about_x(point: Vec2, turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(point.x, point.y * cos, point.y * sin)
}
