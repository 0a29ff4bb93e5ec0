//! Pictures of each tree from all round, which stand in for it from afar: Maciel and Shirley, "Visual Navigation
//! of Large Environments Using Textured Clusters" (1995). `shaders/include/impostor.glsl` has the same layout.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Mat3, UVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use image::{GenericImage, Rgba, RgbaImage, imageops};
use rayon::prelude::*;

use super::{ShapeMesh, ShapeVertex};
use crate::mipmap::halve;
use crate::raster::squares;

/// Bearings across, by elevations down.
const VIEWS: UVec2 = UVec2::new(6, 4);
/// A view's, in texels.
const SIDE: u32 = 128;
/// A view is centred on this height of the tree, and reaches so far up and down.
const MIDDLE: f32 = 0.48;
const HALF_HEIGHT: f32 = 0.58;
const FOLIAGE_EDGE: f32 = 0.4;

/// Each mesh's views, one under another. The left half has colour and coverage, and the right half
/// the normal and the depth. All are multiplied by the coverage, so that they can be averaged.
pub(crate) fn impostors(meshes: &[ShapeMesh], foliage: &RgbaImage) -> RgbaImage {
    // A twig spans only a few texels of a view.
    let foliage = (0..3).fold(halve(foliage), |larger, _| halve(&larger));
    let views = squares(UVec2::ZERO, VIEWS * UVec2::new(1, meshes.len() as u32) - 1);
    let draw = |view: UVec2| {
        (view, draw_view(&meshes[(view.y / VIEWS.y) as usize], &foliage, view % VIEWS))
    };
    let drawn: Vec<_> = Vec::from_iter(views).into_par_iter().map(draw).collect();
    let mut atlas = RgbaImage::new(2 * VIEWS.x * SIDE, VIEWS.y * SIDE * meshes.len() as u32);
    for (view, halves) in drawn {
        for (half, picture) in (0..).zip(&halves) {
            atlas
                .copy_from(picture, (half * VIEWS.x + view.x) * SIDE, view.y * SIDE)
                .expect("it has room");
        }
    }
    atlas
}

fn draw_view(mesh: &ShapeMesh, foliage: &RgbaImage, view: UVec2) -> [RgbaImage; 2] {
    let (bearing, elevation) =
        (view.x as f32 / VIEWS.x as f32 * TAU, view.y as f32 / (VIEWS.y - 1) as f32 * FRAC_PI_2);
    let to_view = (Mat3::from_rotation_y(bearing) * Mat3::from_rotation_x(-elevation)).transpose();
    let radius = mesh.radius();
    let reach = Vec2::new(radius, -HALF_HEIGHT * elevation.cos() - radius * elevation.sin());
    let project = |vertex: &ShapeVertex| {
        let seen = to_view * (Vec3::from(vertex.position) - Vec3::Y * MIDDLE);
        ((seen.xy() / reach + 1.0) * 0.5 * SIDE as f32).extend(seen.z)
    };

    let [mut colours, mut normals] = [(); 2].map(|()| RgbaImage::new(SIDE, SIDE));
    let mut depths = vec![f32::MIN; (SIDE * SIDE) as usize];
    for corners in mesh.indices.as_chunks::<3>().0 {
        let vertices = corners.map(|index| &mesh.vertices[usize::from(index)]);
        let points = vertices.map(project);
        let to_shares =
            Mat3::from_cols(points[0].with_z(1.0), points[1].with_z(1.0), points[2].with_z(1.0))
                .inverse();
        let (low, high) =
            (points[0].min(points[1]).min(points[2]), points[0].max(points[1]).max(points[2]));
        for texel in squares(low.xy().as_uvec2(), high.xy().as_uvec2().min(UVec2::splat(SIDE - 1)))
        {
            let shares = to_shares * (texel.as_vec2() + 0.5).extend(1.0);
            let mix = |of: fn(&ShapeVertex) -> Vec4| {
                (0..3).map(|it| of(vertices[it]) * shares[it]).sum::<Vec4>()
            };
            let depth = shares.dot(points.map(|point| point.z).into());
            let nearest = &mut depths[(texel.y * SIDE + texel.x) as usize];
            if !shares.cmpge(Vec3::ZERO).all() || depth <= *nearest {
                continue;
            }
            let uv = mix(|it| it.uv.xyxy());
            let leaf = imageops::sample_nearest(foliage, uv.x, uv.y)
                .map_or(Vec4::ZERO, |it| it.0.map(f32::from).into())
                / 255.0;
            if leaf.w >= FOLIAGE_EDGE {
                *nearest = depth;
                let colour = mix(|it| it.colour.map(f32::from).into()).xyz() * 2.0 * leaf.xyz();
                let normal =
                    mix(|it| Vec3::from(it.normal).extend(0.0)).xyz().normalize_or(Vec3::Y);
                let store = |levels: Vec4| Rgba(levels.to_array().map(|level| level as u8));
                colours.put_pixel(texel.x, texel.y, store(colour.extend(255.0)));
                normals.put_pixel(texel.x, texel.y, store(normal.extend(depth) * 127.5 + 128.0));
            }
        }
    }
    [colours, normals]
}
