//! Heights, normals, rays and bounds of a placed terrain, exact on its level-0 triangles.

use glam::{DAffine3, DVec2, DVec3, I64Vec2, UVec2, Vec3Swizzles};

use super::patch::{ON_THE_LINE, Patch};
use super::{Region, Terrain};

/// A ray reads this many cells at a time: a balance between a call's cost and the samples'.
const CELLS_A_READ: f64 = 32.0;
/// A level ray over endless ground may never land, so it is given up after this many cells.
const ENDLESS_RAY_CELLS: f64 = 262_144.0;
/// Further out than this many cells, an `f64` no longer tells places within a cell apart.
const LAST_CELL: f64 = 1e13;

/// Where a ray meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Metres from the ray's origin.
    pub distance: f64,
    /// The place in the world.
    pub position: DVec3,
    /// The triangle's unit normal, on the side that the ray came from.
    pub normal: DVec3,
}

impl Terrain {
    /// The height of the ground at a place in the world; `None` off the map and over holes.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f64> {
        self.ground_at(x, z).map(|hit| hit.position.y)
    }

    /// The height of the water over a place in the world; `None` where it is dry. That is a river or a lake
    /// of the terrain's own, or else the sea, whose level is given in the source's own metres.
    pub fn water_at(&self, x: f64, z: f64, sea_level: f32) -> Option<f64> {
        let to_world = self.grid_to_world();
        let ground = to_world.inverse().transform_point3(self.ground_at(x, z)?.position);
        let own = self.source().has_water().then(|| {
            Patch::read(self.source(), ground.xz(), ground.xz()).facet(ground.xz()).water.surface
        });
        let surface = f64::from(own.map_or(sea_level, |own| own.max(sea_level)));
        (surface > ground.y).then(|| to_world.transform_point3(ground.with_y(surface)).y)
    }

    /// Whether the ground at a place is in memory. If not, it is fetched for as long as this is called
    /// now and then. Only a streamed map's ever isn't.
    pub fn request_ground(&self, x: f64, z: f64) -> bool {
        let point = self.grid_to_world().inverse().transform_point3(DVec3::new(x, 0.0, z)).xz();
        !point.is_finite() || self.source().request(Patch::region(self.source(), 0, point, point))
    }

    /// The upward unit normal of the triangle at a place; `None` off the map and over holes.
    pub fn normal_at(&self, x: f64, z: f64) -> Option<DVec3> {
        self.ground_at(x, z).map(|hit| hit.normal)
    }

    /// Where a ray first meets the ground, from either side, within `max_distance` metres.
    ///
    /// The direction may have any length but zero. The cost follows the number of cells that the
    /// ray crosses between the lowest and highest height; endless or streamed ground is followed
    /// for 262,144. On a curved terrain the direction and the distance are in [the origin's frame](Self::frame_at).
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3, max_distance: f64) -> Option<RayHit> {
        let direction = direction.try_normalize().filter(|_| max_distance >= 0.0)?;
        if !self.is_curved() {
            return self.first_hit(origin, direction, 0.0, max_distance);
        }
        let chords = self.frame_at(origin).chords(direction, max_distance, self.limits().1.into());
        chords.into_iter().find_map(|[(near, start), (far, end)]| {
            let hit = self.first_hit(start, (end - start) / (far - near), 0.0, far - near)?;
            Some(RayHit { distance: near + hit.distance, ..hit })
        })
    }

    /// The lowest and highest corner of the box around the terrain; `None` if it is endless.
    ///
    /// A tilted terrain is read in full, since any of its samples may be the outermost. A streamed
    /// one's box is that of its estimated range.
    pub fn bounding_box(&self) -> Option<(DVec3, DVec3)> {
        let size = self.source().size()?;
        let to_world = self.grid_to_world();
        let mut bounds = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let mut include = |cell: I64Vec2, height: f32| {
            let point = DVec3::new(cell.x as f64, height.into(), cell.y as f64);
            let point = to_world.transform_point3(point);
            bounds = (bounds.0.min(point), bounds.1.max(point));
        };
        if (self.placement().rotation * DVec3::Y).xz().length() < 1e-12
            || self.source().is_streamed()
        {
            let (lowest, highest) = self.source().range();
            for corner in [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE] {
                include(corner * (size.as_i64vec2() - 1), lowest);
                include(corner * (size.as_i64vec2() - 1), highest);
            }
        } else {
            for row in 0..size.y {
                let origin = I64Vec2::new(0, row.into());
                let region = Region { level: 0, origin, size: UVec2::new(size.x, 1) };
                let holes = self.source().holes(region);
                let samples = region.cells().zip(self.source().heights(region)).enumerate();
                samples
                    .filter(|(index, _)| holes.as_ref().is_none_or(|holes| !holes[*index]))
                    .for_each(|(_, (cell, height))| include(cell, height));
            }
        }
        bounds.0.is_finite().then_some(bounds)
    }

    /// From (column, height, row) to the world.
    pub(crate) fn grid_to_world(&self) -> DAffine3 {
        let cell = self.source().cell_size();
        self.placement().to_world() * DAffine3::from_scale(DVec3::new(cell.x, 1.0, cell.y))
    }

    fn ground_at(&self, x: f64, z: f64) -> Option<RayHit> {
        self.first_hit(
            self.wrapped_point(DVec3::new(x, 0.0, z)),
            DVec3::NEG_Y,
            f64::NEG_INFINITY,
            f64::INFINITY,
        )
    }

    fn first_hit(&self, origin: DVec3, direction: DVec3, near: f64, far: f64) -> Option<RayHit> {
        let to_grid = self.grid_to_world().inverse();
        let ray = GridRay {
            origin: to_grid.transform_point3(origin),
            step: to_grid.transform_vector3(direction),
        };
        let (near, far) = ray.clip(self, near, far)?;
        let (distance, slope) = ray.march(self, near, far)?;
        let normal = to_grid.matrix3.transpose() * DVec3::new(-slope.x, 1.0, -slope.y);
        let normal = normal.normalize() * -normal.dot(direction).signum();
        Some(RayHit { distance, position: origin + direction * distance, normal })
    }
}

/// A ray in (column, height, row), whose parameter is still metres in the world.
struct GridRay {
    origin: DVec3,
    step: DVec3,
}

impl GridRay {
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.step * distance
    }

    /// The part of `near..far` that lies in the terrain's box.
    fn clip(&self, terrain: &Terrain, mut near: f64, mut far: f64) -> Option<(f64, f64)> {
        if !(self.origin.abs().cmplt(DVec3::splat(LAST_CELL)).all() && self.step.is_finite()) {
            return None;
        }
        let (lowest, highest) = terrain.limits();
        let size = terrain.source().size();
        let (first, last) = match size {
            Some(size) => (DVec2::splat(-ON_THE_LINE), size.as_dvec2() - 1.0 + ON_THE_LINE),
            None => (DVec2::splat(-LAST_CELL), DVec2::splat(LAST_CELL)),
        };
        let min = DVec3::new(first.x, f64::from(lowest) - 1.0, first.y) - self.origin;
        let max = DVec3::new(last.x, f64::from(highest) + 1.0, last.y) - self.origin;
        for axis in 0..3 {
            if self.step[axis] != 0.0 {
                let (a, b) = (min[axis] / self.step[axis], max[axis] / self.step[axis]);
                (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
            } else if min[axis] > 0.0 || max[axis] < 0.0 {
                return None;
            }
        }
        if size.is_none() || terrain.source().is_streamed() {
            far = far.min(near + ENDLESS_RAY_CELLS / self.step.xz().length());
        }
        (near <= far).then_some((near, far))
    }

    /// The distance to the first crossing of the surface, and the slope there.
    ///
    /// The ray's height over the ground is linear between triangle edges. Carrying it from each
    /// triangle to the next leaves no gap at an edge for rounding to slip through.
    fn march(&self, terrain: &Terrain, near: f64, far: f64) -> Option<(f64, DVec2)> {
        // Edges lie where the column, the row or their sum is whole.
        let lines = |point: DVec3| DVec3::new(point.x, point.z, point.x + point.z);
        let (start, rate) = (lines(self.at(near)), lines(self.step));
        let spacing = rate.abs().recip();
        let to_first_edge = 1.0 - (start * rate.signum()).fract_gl();
        let mut edges = near + to_first_edge.max(DVec3::splat(f64::EPSILON)) * spacing;
        let read_length = CELLS_A_READ / self.step.xz().abs().max_element();

        let (mut entry, mut carried) = (near, None);
        loop {
            let end = far.min(entry + read_length);
            let patch = Patch::read(terrain.source(), self.at(entry).xz(), self.at(end).xz());
            loop {
                let exit = edges.min_element().min(end);
                let middle = self.at(entry.midpoint(exit)).xz();
                let facet = patch.facet(middle);
                // Counted from the ray's origin, since one wild sample can put both ends far off.
                let over =
                    self.origin.y - facet.height - facet.slope.dot(self.origin.xz() - middle);
                let climb = self.step.y - facet.slope.dot(self.step.xz());
                let (before, after) =
                    (carried.unwrap_or(over + climb * entry), over + climb * exit);
                if facet.is_solid && before * after <= 0.0 {
                    return Some(((-over / climb).max(entry).min(exit), facet.slope));
                }
                (entry, carried) = (exit, facet.is_solid.then_some(after));
                edges = DVec3::select(edges.cmple(DVec3::splat(exit)), edges + spacing, edges);
                if exit >= end {
                    break;
                }
            }
            if end >= far {
                return None;
            }
        }
    }
}
