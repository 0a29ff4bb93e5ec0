//! Keeps collider tiles under the bodies, and nowhere else.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, I64Vec2, Vec2, Vec3Swizzles};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld};
use rustc_hash::FxHashMap;

use super::floating::Stream;
use super::tile::{Tiling, cell_in_world};
use crate::heights::{Patch, Terrain};

/// A solid tree or rock: an upright capsule. All lengths are the source's metres, before placing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obstacle {
    /// Where it stands on the ground.
    pub base: DVec3,
    /// Half its width.
    pub radius: f32,
    /// From its base to its top.
    pub height: f32,
}

/// The obstacles whose bases lie in a rectangle.
pub(super) type ObstacleSource = Arc<dyn Fn(DVec2, DVec2) -> Vec<Obstacle> + Send + Sync>;

/// Bounds the work for a fast body over very small cells.
const MOST_TILES_AWAY: i64 = 8;

struct Tile {
    /// `None` off the map.
    patch: Option<Patch>,
    colliders: Vec<ColliderHandle>,
    is_wanted: bool,
}

/// How a point lies to the triangle over or under it.
pub(super) struct Footing {
    /// Metres from the triangle's plane; negative under it.
    pub clearance: f64,
    pub normal: DVec3,
}

/// The tiles of one rapier world.
pub(super) struct SolidGround {
    tiling: Tiling,
    obstacles: Option<ObstacleSource>,
    origin: DVec3,
    cells_a_metre: DVec2,
    /// From a slope in the grid to a normal in the world that points skyward.
    to_normal: DMat3,
    tiles: FxHashMap<I64Vec2, Tile>,
}

impl SolidGround {
    pub fn new(
        terrain: &Terrain,
        obstacles: Option<ObstacleSource>,
        origin: DVec3,
        unit: f64,
    ) -> Self {
        let tiling = Tiling::new(terrain.clone(), unit);
        let to_normal = tiling.to_grid.matrix3.transpose();
        let cells_a_metre = cell_in_world(terrain).recip();
        Self { tiling, obstacles, origin, cells_a_metre, to_normal, tiles: FxHashMap::default() }
    }

    /// Makes the ground within `radius` of a place solid. Returns false if some of it can't be had yet.
    pub fn cover(&mut self, rapier: &mut PhysicsWorld, centre: DVec3, radius: f64) -> bool {
        let centre = self.tiling.to_grid.transform_point3(centre).xz();
        if !centre.is_finite() {
            return true;
        }
        let (home, reach) = (self.tiling.key(centre), self.cells_a_metre * radius);
        let limit = I64Vec2::splat(MOST_TILES_AWAY);
        let first = self.tiling.key(centre - reach).max(home.saturating_sub(limit));
        let last = self.tiling.key(centre + reach).min(home.saturating_add(limit));
        let mut is_covered = true;
        for row in first.y..=last.y {
            for column in first.x..=last.x {
                let key = I64Vec2::new(column, row);
                if let Some(tile) = self.tiles.get_mut(&key) {
                    tile.is_wanted = true;
                } else if let Some(tile) = self.build(rapier, key) {
                    self.tiles.insert(key, tile);
                } else {
                    is_covered = false;
                }
            }
        }
        is_covered
    }

    /// Drops the tiles that nothing has covered since the last call.
    pub fn drop_unwanted(&mut self, rapier: &mut PhysicsWorld) {
        self.tiles.retain(|_, tile| {
            if !tile.is_wanted {
                for &collider in &tile.colliders {
                    rapier.remove_collider(collider);
                }
            }
            std::mem::take(&mut tile.is_wanted)
        });
    }

    /// `None` off the map, at a hole, or where nothing is covered.
    pub fn footing(&self, position: DVec3) -> Option<Footing> {
        let point = self.tiling.to_grid.transform_point3(position);
        let facet = self.tiles.get(&self.tiling.key(point.xz()))?.patch.as_ref()?.facet(point.xz());
        (facet.is_solid && self.tiling.contains(point.xz())).then(|| {
            let gradient = self.to_normal * DVec3::new(-facet.slope.x, 1.0, -facet.slope.y);
            let skyward = self.to_normal.y_axis.y.signum() / gradient.length();
            Footing { clearance: (point.y - facet.height) * skyward, normal: gradient * skyward }
        })
    }

    /// `None` where it is dry, or where nothing is covered. `sea_level` is in the source's metres.
    pub fn stream(&self, position: DVec3, sea_level: f32) -> Option<Stream> {
        let point = self.tiling.to_grid.transform_point3(position);
        let facet = self.tiles.get(&self.tiling.key(point.xz()))?.patch.as_ref()?.facet(point.xz());
        let surface = f64::from(facet.water.surface.max(sea_level));
        let flow = if facet.water.surface > sea_level { facet.water.flow } else { Vec2::ZERO };
        (facet.is_solid && self.tiling.contains(point.xz()) && surface > facet.height).then(|| {
            Stream {
                depth: self.tiling.to_world.transform_point3(point.with_y(surface)).y - position.y,
                flow: self
                    .tiling
                    .terrain
                    .placement()
                    .to_world()
                    .transform_vector3(flow.as_dvec2().extend(0.0).xzy()),
            }
        })
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.values().filter(|tile| tile.patch.is_some()).count()
    }

    fn build(&self, rapier: &mut PhysicsWorld, key: I64Vec2) -> Option<Tile> {
        let patch = self.tiling.read(key);
        if patch.as_ref().is_some_and(|patch| patch.shortfall.is_some()) {
            return None;
        }
        let surface = patch.as_ref().map(|patch| self.tiling.surface(key, patch, self.origin));
        let obstacles = self.obstacles.as_ref().filter(|_| patch.is_some()).and_then(|source| {
            let [min, max] = self.tiling.rectangle(key);
            self.tiling.obstacles(&source(min, max), self.origin)
        });
        let colliders = surface.into_iter().chain(obstacles);
        let colliders = colliders.map(|collider| rapier.insert_collider(collider, None)).collect();
        Some(Tile { patch, colliders, is_wanted: true })
    }
}
