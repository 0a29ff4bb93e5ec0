//! Cuts a placed terrain into square tiles, and makes one tile's colliders.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, I64Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, Pose, SharedShape};

use super::Obstacle;
use crate::heights::{Patch, Terrain};

const FRICTION: f32 = 0.6;
const RESTITUTION: f32 = 0.7;
/// Contacts with a triangle much longer than this, in units, drown in `f32` rounding.
const LONGEST_FACE: f64 = 16.0;
/// Tiles are at most this wide, in units, so that each holds few obstacles.
const WIDEST_TILE: f64 = 128.0;
const MOST_FACES: f64 = 32.0;

/// How tiles lie on the terrain. A tile is a square of faces; a face is a cell, or an equal part
/// of a big one. Both axes are split alike, so the faces' diagonals keep the surface as it is.
pub(super) struct Tiling {
    pub terrain: Terrain,
    pub to_world: DAffine3,
    pub to_grid: DAffine3,
    faces_a_cell: f64,
    faces_a_tile: usize,
}

impl Tiling {
    /// A tiling for bodies of up to about 16 `unit`s.
    pub fn new(terrain: Terrain, unit: f64) -> Self {
        let cell = cell_in_world(&terrain).max_element();
        let faces_a_cell = (cell / (LONGEST_FACE * unit)).ceil().max(1.0);
        let faces_a_tile = (WIDEST_TILE * unit * faces_a_cell / cell).min(MOST_FACES) as usize;
        let to_world = terrain.grid_to_world();
        Self { terrain, to_world, to_grid: to_world.inverse(), faces_a_cell, faces_a_tile }
    }

    /// The tile that holds a point of the grid.
    pub fn key(&self, point: DVec2) -> I64Vec2 {
        (point * (self.faces_a_cell / self.faces_a_tile as f64)).floor().as_i64vec2()
    }

    /// Whether a point of the grid is within the map's edges.
    pub fn contains(&self, point: DVec2) -> bool {
        self.terrain.source().size().is_none_or(|size| {
            point.cmpge(DVec2::ZERO).all() && point.cmple(size.as_dvec2() - 1.0).all()
        })
    }

    /// The tile's heights, apron included; `None` if it is off the map.
    pub fn read(&self, key: I64Vec2) -> Option<Patch> {
        let last = self.faces_a_tile as f64 + 1.5;
        self.contains(self.point(key, DVec2::splat(1.25))).then(|| {
            let [a, b] = [0.5, last].map(|faces| self.point(key, DVec2::splat(faces)));
            let (source, region) =
                (self.terrain.source(), Patch::region(self.terrain.source(), 0, a, b));
            // A terrain that doesn't wait fetches only what it is asked for.
            source.request(region);
            Patch::of(source, region)
        })
    }

    /// The tile's surface and apron, placed relative to `origin`.
    pub fn surface(&self, key: I64Vec2, patch: &Patch, origin: DVec3) -> ColliderBuilder {
        let [along_x, rise, along_z] =
            self.to_world.matrix3.to_cols_array_2d().map(DVec3::from_array);
        let up = rise.normalize() * rise.y.signum();
        // A heightfield can't be mirrored, but swapping its axes mirrors it and keeps the diagonal.
        let swapped = along_x.cross(up).dot(along_z) < 0.0;
        let (along_x, along_z) = if swapped { (along_z, along_x) } else { (along_x, along_z) };
        let point = |faces: DVec2| self.point(key, if swapped { faces.yx() } else { faces });

        let faces = self.faces_a_tile + 2;
        let middle = point(DVec2::splat(faces as f64 / 2.0));
        let base = patch.facet(middle).height;
        let heights = Array2::from_fn(faces + 1, faces + 1, |row, column| {
            let height = patch.facet(point(DVec2::new(column as f64, row as f64))).height;
            ((height - base) * rise.dot(up)) as f32
        });
        let span = faces as f64 / self.faces_a_cell;
        let extent = DVec3::new(along_x.length() * span, 1.0, along_z.length() * span).as_vec3();
        let mut field =
            HeightField::with_flags(heights, extent, HeightFieldFlags::FIX_INTERNAL_EDGES);
        *field.cells_statuses_mut() = Array2::from_fn(faces, faces, |row, column| {
            let is_missing = |within: f64| {
                let inside = point(DVec2::new(column as f64, row as f64) + within);
                !(self.contains(inside) && patch.facet(inside).is_solid)
            };
            let mut status = HeightFieldCellStatus::empty();
            status.set(HeightFieldCellStatus::LEFT_TRIANGLE_REMOVED, is_missing(0.25));
            status.set(HeightFieldCellStatus::RIGHT_TRIANGLE_REMOVED, is_missing(0.75));
            status
        });

        let axes = DMat3::from_cols(along_x.normalize(), up, along_z.normalize());
        let centre = self.to_world.transform_point3(DVec3::new(middle.x, base, middle.y));
        let pose = Pose::from_parts((centre - origin).as_vec3(), DQuat::from_mat3(&axes).as_quat());
        of_ground(SharedShape::new(field)).position(pose)
    }

    /// The tile's rectangle in the source's metres.
    pub fn rectangle(&self, key: I64Vec2) -> [DVec2; 2] {
        [key, key + 1].map(|key| self.point(key, DVec2::ONE) * self.terrain.source().cell_size())
    }

    /// One collider for all the sound obstacles, placed relative to `origin`.
    pub fn obstacles(&self, obstacles: &[Obstacle], origin: DVec3) -> Option<ColliderBuilder> {
        let placement = self.terrain.placement();
        let to_world = placement.to_world();
        let capsule = |obstacle: &Obstacle| {
            let radius = obstacle.radius * placement.scale.xz().abs().min_element() as f32;
            let base = (to_world.transform_point3(obstacle.base) - origin).as_vec3();
            let rise = to_world.transform_vector3(DVec3::Y * f64::from(obstacle.height)).as_vec3();
            let up = rise.try_normalize().filter(|_| base.is_finite())?;
            // Sunk by a radius, so that nothing gets under it on a slope.
            let ends = [base - up * radius, base + rise - up * radius];
            let half = Vec3::midpoint(ends[0], ends[1]);
            let shape = SharedShape::capsule(ends[0] - half, ends[1] - half, radius);
            (radius.is_finite() && radius > 0.0).then_some((Pose::from_translation(half), shape))
        };
        let capsules: Vec<_> = obstacles.iter().filter_map(capsule).collect();
        (!capsules.is_empty()).then(|| of_ground(SharedShape::compound(capsules)))
    }

    /// The point of the grid that is so many faces from the first corner of a tile's apron.
    fn point(&self, key: I64Vec2, faces: DVec2) -> DVec2 {
        (key.as_dvec2() * self.faces_a_tile as f64 + faces - 1.0) / self.faces_a_cell
    }
}

/// A cell's sides in the world's metres.
pub(super) fn cell_in_world(terrain: &Terrain) -> DVec2 {
    terrain.source().cell_size() * terrain.placement().scale.xz().abs()
}

fn of_ground(shape: SharedShape) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .friction(FRICTION)
        .friction_combine_rule(CoefficientCombineRule::Multiply)
        .restitution(RESTITUTION)
        .restitution_combine_rule(CoefficientCombineRule::Multiply)
}
