//! Joins heightfield tiles without a bump.
//!
//! rapier smooths contacts across a heightfield's inner edges, but takes its rim for a sharp edge
//! that sliding bodies trip on. So each tile carries an apron: one ring of its neighbours' cells.
//! The apron makes every seam an inner edge, and its own contacts are thrown away here.

use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, PointQuery, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::parry::shape::{HeightField, Shape, Triangle};

/// rapier's own collision queries, with the contacts of tiles mended.
pub(super) struct Seamless;

fn is_apron(field: &HeightField, triangle: u32) -> bool {
    let (rows, columns) = field.num_cells_ij();
    let cell = triangle as usize % (rows * columns);
    let (row, column) = (cell % rows, cell / rows);
    row == 0 || column == 0 || row == rows - 1 || column == columns - 1
}

/// Which of the triangles is nearest to a point over them, unless one of the apron is nearer.
fn nearest_own_triangle(
    field: &HeightField,
    triangles: impl Iterator<Item = u32>,
    point: Vector,
) -> Option<(usize, Triangle)> {
    let measured = triangles.enumerate().filter_map(|(index, id)| {
        let (triangle, is_apron) = (field.triangle_at_id(id)?, is_apron(field, id));
        // On a seam both tiles must claim the tie, however it is rounded.
        let handicap = if is_apron { 1.0 + 2e-6 } else { 1.0 };
        Some((triangle.distance_to_local_point(point, true) * handicap, index, triangle, is_apron))
    });
    let (_, index, triangle, is_apron) = measured.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (!is_apron && triangle.scaled_normal().dot(point - triangle.a) > 0.0)
        .then_some((index, triangle))
}

macro_rules! unchanged {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$result, Unsupported> {
            DefaultQueryDispatcher.$name($($argument),*)
        }
    )*};
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Seamless {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifolds(pose, a, b, prediction, manifolds, workspace)?;
        let (field, triangle_of): (_, fn(&ContactManifold) -> u32) =
            match (a.as_heightfield(), b.as_heightfield()) {
                (Some(field), _) => (field, |manifold| manifold.subshape1),
                (_, Some(field)) => (field, |manifold| manifold.subshape2),
                _ => return Ok(()),
            };
        for manifold in manifolds.iter_mut() {
            if is_apron(field, triangle_of(manifold)) {
                manifold.clear();
            }
        }

        // rapier finds a ball's smoothed contact with a ray, and a ray right on an edge can miss
        // both triangles. The nearest triangle's contact needs no smoothing, so it stands in.
        let centre = match (a.as_ball(), b.as_ball()) {
            (Some(_), _) => pose.inverse().translation,
            (_, Some(_)) => pose.translation,
            _ => return Ok(()),
        };
        if manifolds.iter().all(|manifold| manifold.points.is_empty())
            && let Some((index, triangle)) =
                nearest_own_triangle(field, manifolds.iter().map(triangle_of), centre)
        {
            let (a, b): (&dyn Shape, &dyn Shape) =
                if a.as_ball().is_some() { (a, &triangle) } else { (&triangle, b) };
            let manifold = &mut manifolds[index];
            self.contact_manifold_convex_convex(pose, a, b, None, None, prediction, manifold)?;
        }
        Ok(())
    }

    unchanged! {
        contact_manifold_convex_convex(
            pose: &Pose, a: &dyn Shape, b: &dyn Shape,
            normals_a: Option<&dyn NormalConstraints>, normals_b: Option<&dyn NormalConstraints>,
            prediction: f32, manifold: &mut ContactManifold
        ) -> ();
    }
}

impl QueryDispatcher for Seamless {
    unchanged! {
        intersection_test(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeIntersection;
        distance(pose: &Pose, a: &dyn Shape, b: &dyn Shape) -> ShapeDistance;
        contact(pose: &Pose, a: &dyn Shape, b: &dyn Shape, prediction: f32) -> Option<Contact>;
        closest_points(pose: &Pose, a: &dyn Shape, b: &dyn Shape, within: f32) -> ClosestPoints;
        cast_shapes(
            pose: &Pose, velocity: Vector, a: &dyn Shape, b: &dyn Shape, options: ShapeCastOptions
        ) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            motion_a: &NonlinearRigidMotion, a: &dyn Shape,
            motion_b: &NonlinearRigidMotion, b: &dyn Shape,
            start: f32, end: f32, stop_at_penetration: bool
        ) -> Option<ShapeCastHit>;
    }
}
