//! The numbers that a renderer refuses.

use super::{RenderError, RenderOptions};
use crate::Camera;
use crate::heights::{Placement, Terrain};

/// The largest map that a pixel error of 0 is allowed on. Its vertices alone take 3 GB.
const MOST_SAMPLES_DRAWN: u64 = 8193 * 8193;

pub fn require(condition: bool, otherwise: &'static str) -> Result<(), RenderError> {
    condition.then_some(()).ok_or(RenderError::Invalid(otherwise))
}

pub fn check_camera(camera: &Camera) -> Result<(), RenderError> {
    require(
        camera.position.abs().max_element() < 1e15 && camera.forward().is_finite(),
        "the camera needs a position within 1e15 m of the origin, and a finite target",
    )?;
    require(
        camera.fov > 0.0 && camera.fov < 180.0,
        "the field of view must be between 0 and 180 degrees",
    )
}

pub fn check_placement(placement: Placement) -> Result<(), RenderError> {
    let is_sound = placement.to_world().inverse().is_finite() && placement.rotation.is_normalized();
    require(is_sound, "a placement needs finite numbers, a unit rotation and no scale of 0")
}

pub fn check(terrain: &Terrain, options: &RenderOptions) -> Result<(), RenderError> {
    check_placement(terrain.placement())?;
    let (source, pixel_error) = (terrain.source(), options.pixel_error);
    require((0.0..f32::INFINITY).contains(&pixel_error), "the pixel error must be 0 or more")?;
    let samples = source.size().map(|size| size.as_u64vec2().element_product());
    require(
        pixel_error > 0.0 || samples.is_some_and(|count| count <= MOST_SAMPLES_DRAWN),
        "this ground has too many samples to draw them all; give a pixel error above 0",
    )?;
    let (lowest, highest) = source.range();
    require(
        lowest <= highest && (highest - lowest).is_finite(),
        "the terrain's heights must be finite, and its exaggeration above 0",
    )?;
    require(!options.is_draped() || source.size().is_some(), "a drape needs a map with edges")?;
    let lines = [options.cover.snow_line, options.cover.tree_line];
    require(
        lines.into_iter().flatten().all(f32::is_finite),
        "the snow line and the tree line must be finite",
    )?;
    require(options.water_level.is_none_or(f32::is_finite), "the water's level must be finite")
}
