//! Finds somewhere to stand, and how far down a fall is final.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::space::Space;
use super::tile::cell_in_world;
use crate::heights::{Patch, Region, Terrain};

/// Ground around a hole is sought in squares of this many samples, each level twice as wide.
const SEARCH_SIDE: u32 = 65;
const SEARCH_LEVELS: u32 = 20;
/// Metres around a landing in which obstacles are looked at, and the room wanted from each.
const CLEARING_SEARCH: f64 = 20.0;
const ROOM: f64 = 2.4;

/// The ground under a place, or else the nearest, about `inset` metres in from its edge.
pub(super) fn nearest_ground(terrain: &Terrain, place: DVec3, inset: f64) -> Option<DVec3> {
    if let Some(height) = terrain.height_at(place.x, place.z) {
        return Some(place.with_y(height));
    }
    let to_world = terrain.grid_to_world();
    let wanted = to_world.inverse().transform_point3(place).xz();
    let inset = inset / cell_in_world(terrain);
    let on_map = |point: DVec2| {
        terrain.source().size().map_or(point, |size| {
            let last = size.as_dvec2() - 1.0;
            let inset = inset.min(last / 2.0);
            point.max(inset).min(last - inset)
        })
    };
    let solid = |point: DVec2| {
        let point = on_map(point);
        let facet = Patch::read(terrain.source(), point, point).facet(point);
        let ground = DVec3::new(point.x, facet.height, point.y);
        facet.is_solid.then(|| to_world.transform_point3(ground))
    };
    let start = Some(on_map(wanted)).filter(|start| wanted.is_finite() && start.length() < 1e12)?;
    solid(start).or_else(|| {
        (0..SEARCH_LEVELS).find_map(|level| {
            let origin = (start.as_i64vec2() >> level) - i64::from(SEARCH_SIDE / 2);
            let region = Region { level, origin, size: UVec2::splat(SEARCH_SIDE) };
            let holes = terrain.source().holes(region);
            let samples = region.cells().enumerate();
            let samples = samples.filter(|(index, _)| holes.as_ref().is_none_or(|h| !h[*index]));
            let mut points: Vec<_> = samples.map(|(_, cell)| cell.as_dvec2()).collect();
            // The square's corners wait for the next level, which may have nearer ground.
            points.retain(|point| point.distance(start) <= f64::from((SEARCH_SIDE / 2) << level));
            points.sort_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start)));
            let inland = |point: DVec2| point + (point - start).normalize_or_zero() * inset;
            points.iter().find_map(|&point| solid(inland(point)))
        })
    })
}

/// The ground nearest to `ground` with room for the car between the trees and rocks, all along `way`.
pub(super) fn clearing(space: &Space, ground: DVec3, way: DVec2) -> Option<DVec3> {
    let placement = space.terrain.placement();
    let (to_world, scale) = (placement.to_world(), placement.scale.xz().abs());
    let centre = to_world.inverse().transform_point3(ground).xz();
    let reach = (CLEARING_SEARCH + way.length()) / scale;
    let obstacles = space.obstacles.as_ref()?(centre - reach, centre + reach);
    // A sunflower's spiral tries places evenly, from the centre outward.
    let spiral = (0..64).map(|index| {
        let offset = DVec2::from_angle(f64::from(index) * 2.4) * f64::from(index).sqrt() * 1.5;
        ground.xz() + offset
    });
    let is_free = |place: &DVec2| {
        obstacles.iter().all(|obstacle| {
            let radius = f64::from(obstacle.radius) * scale.min_element();
            let offset = to_world.transform_point3(obstacle.base).xz() - place;
            let along = offset.dot(way.normalize_or_zero()).clamp(0.0, way.length());
            offset.distance(way.normalize_or_zero() * along) > radius + ROOM
        })
    };
    let on_ground = |DVec2 { x, y: z }| Some(DVec3::new(x, space.terrain.height_at(x, z)?, z));
    spiral.filter(is_free).find_map(on_ground)
}

/// A height in the world that no ground is under; what falls past it is gone for good.
pub(super) fn floor(terrain: &Terrain) -> f64 {
    let rise = terrain.grid_to_world().matrix3.row(1);
    let (lowest, highest) = terrain.limits();
    let along_grid = match terrain.source().size() {
        Some(size) => (rise.xz() * size.as_dvec2()).min(DVec2::ZERO).element_sum(),
        None if rise.xz().length() < 1e-9 => 0.0,
        None => f64::NEG_INFINITY,
    };
    let along_height = (rise.y * f64::from(lowest)).min(rise.y * f64::from(highest));
    terrain.placement().position.y + along_grid + along_height
}

/// The level part of a direction, at unit length.
pub(super) fn level(direction: DVec3) -> DVec3 {
    direction.with_y(0.0).normalize_or(DVec3::NEG_Z)
}

/// Lifts a position to at least `clearance` over the ground.
pub(super) fn clear_of_ground(terrain: &Terrain, position: DVec3, clearance: f64) -> DVec3 {
    let ground = terrain.height_at(position.x, position.z).unwrap_or(f64::NEG_INFINITY);
    position.with_y(position.y.max(ground + clearance))
}
