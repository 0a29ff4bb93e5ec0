use glam::{Vec2, Vec3, Vec3Swizzles};

use super::boulder::boulder;
use super::broadleaf::broadleaf;
use super::conifer::conifer;
use super::mesh::face_normal;
use super::organic::{Random, compass, spiral};
use super::*;

const SCENERY: [fn(usize) -> ShapeMesh; 3] = [conifer, broadleaf, boulder];

fn bodies() -> [ShapeMesh; 4] {
    [ball(), crate_box(), chassis(), wheel()]
}

fn triangles(mesh: &ShapeMesh) -> impl Iterator<Item = ([Vec3; 3], [ShapeVertex; 3])> {
    mesh.indices.chunks(3).map(|indices| {
        let vertices = [0, 1, 2].map(|corner| mesh.vertices[usize::from(indices[corner])]);
        (vertices.map(|vertex| vertex.position.into()), vertices)
    })
}

struct Hit {
    depth: f32,
    faces_the_ray: bool,
    colour: Vec3,
    uv: Vec2,
}

/// Where the line through `point` along `direction` meets the mesh, nearest first.
fn hits(mesh: &ShapeMesh, point: Vec3, direction: Vec3) -> Vec<Hit> {
    let hit = |(corners, vertices): ([Vec3; 3], [ShapeVertex; 3])| {
        let [a, b, c] = corners.map(|corner| corner - point);
        let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|v| v.dot(direction)));
        let weights = areas / areas.element_sum();
        let blend = |[a, b, c]: [Vec3; 3]| a * weights.x + b * weights.y + c * weights.z;
        weights.cmpge(Vec3::ZERO).all().then(|| Hit {
            depth: blend(corners).dot(direction),
            faces_the_ray: areas.element_sum() < 0.0,
            colour: blend(vertices.map(|vertex| Vec3::from_slice(&vertex.colour.map(f32::from)))),
            uv: blend(vertices.map(|vertex| vertex.uv.extend(0.0))).xy(),
        })
    };
    let mut hits: Vec<_> = triangles(mesh).filter_map(hit).collect();
    hits.sort_by(|a, b| a.depth.total_cmp(&b.depth));
    hits
}

#[test]
fn bodies_fill_the_cube() {
    for mesh in bodies() {
        let (min, max) = mesh.bounds();
        assert!(min.abs_diff_eq(Vec3::NEG_ONE, 1e-4) && max.abs_diff_eq(Vec3::ONE, 1e-4));
    }
}

#[test]
fn bodies_show_only_front_faces_from_outside() {
    let random = &mut Random(1);
    for mesh in bodies() {
        for ray in 0..1000 {
            let hits = hits(&mesh, random.offset(0.4) - 0.3 * Vec3::Y, spiral(ray, 1000, -1.0));
            assert!(hits[0].faces_the_ray);
        }
    }
}

#[test]
fn normals_of_solids_agree_with_their_winding() {
    for mesh in bodies().into_iter().chain([0, 1, 2].map(boulder)) {
        for (corners, vertices) in triangles(&mesh) {
            let facing = face_normal(&corners);
            assert!(vertices.iter().all(|vertex| facing.dot(vertex.normal.into()) > 0.7));
        }
    }
}

#[test]
fn scenery_is_one_high_and_rooted_in_the_ground() {
    for mesh in SCENERY.into_iter().flat_map(|shape| [0, 1, 2].map(shape)) {
        let (min, max) = mesh.bounds();
        assert!((-0.25..-0.03).contains(&min.y) && (max.y - 1.0).abs() < 1e-4, "{min} {max}");
        assert!(min.xz().min(-max.xz()).min_element() > -0.9);
        assert!(mesh.vertices.iter().all(|vertex| Vec3::from(vertex.normal).is_normalized()));
    }
}

#[test]
fn solid_scenery_faces_outward() {
    for mesh in [conifer(2), boulder(0), boulder(1), boulder(2)] {
        // Flux through the triangles, of a field that leads away from the y axis.
        let flux =
            triangles(&mesh).map(|([a, b, c], _)| (b - a).cross(c - a).xz().dot((a + b + c).xz()));
        assert!(flux.sum::<f32>() > 0.0);
    }
}

#[test]
fn scenery_keeps_to_its_triangle_budget() {
    for (shape, budgets) in SCENERY.into_iter().zip([[720, 95, 12], [720, 105, 17], [200, 40, 12]])
    {
        for (detail, budget) in budgets.into_iter().enumerate() {
            assert!(triangles(&shape(detail)).count() <= budget);
        }
    }
}

#[test]
fn levels_of_detail_match_in_outline_and_colour() {
    let foliage = foliage();
    let is_leaf =
        |uv: Vec2| image::imageops::sample_nearest(&foliage, uv.x, uv.y).unwrap()[3] > 102;
    let area_and_colour = |mesh: ShapeMesh| {
        let random = &mut Random(2);
        let seen = (0..6000).filter_map(|_| {
            let turns = random.range(0.0, 1.0);
            let across = compass(turns + 0.25) * random.range(-0.9, 0.9);
            let point = across.with_y(random.range(0.0, 1.0));
            let direction = (compass(turns) - 0.3 * Vec3::Y).normalize();
            hits(&mesh, point, direction)
                .into_iter()
                .find(|hit| hit.uv == Vec2::ZERO || is_leaf(hit.uv))
        });
        let (count, sum) =
            seen.fold((0.0, Vec3::ZERO), |(n, sum), hit| (n + 1.0, sum + hit.colour));
        (count, sum / count)
    };
    for shape in SCENERY {
        let [(finest_area, finest_colour), coarser @ ..] =
            [0, 1, 2].map(shape).map(area_and_colour);
        for (area, colour) in coarser {
            assert!((area / finest_area - 1.0f32).abs() < 0.2, "{area} against {finest_area}");
            assert!(colour.abs_diff_eq(finest_colour, 5.0), "{colour} against {finest_colour}");
        }
    }
}

#[test]
fn lifelike_meshes_keep_to_their_budgets_and_fit_their_impostors() {
    use crate::landscape::Layer;
    for (layer, budgets) in [(Layer::Trees, &[6000, 1500][..]), (Layer::Undergrowth, &[900])] {
        for species in layer.species() {
            for (detail, &budget) in budgets.iter().enumerate() {
                let mesh = lifelike(species, detail);
                let ((min, max), count) = (mesh.bounds(), triangles(&mesh).count());
                assert!(
                    count <= budget && min.y < 0.0 && max.y < 1.1,
                    "{species:?}: {count} {min} {max}"
                );
                assert!(
                    layer != Layer::Trees || max.y > 0.92 && mesh.radius() < 1.0,
                    "{species:?}: {max}"
                );
                assert!(
                    mesh.vertices.iter().all(|vertex| Vec3::from(vertex.normal).is_normalized())
                );
            }
        }
    }
}
