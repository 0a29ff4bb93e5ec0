use glam::{IVec2, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::triangulation::area;
use super::*;

const PITCH: usize = 48;

fn grid<'a>(heights: &'a [f32], holes: Option<&'a [bool]>, last: IVec2) -> Grid<'a> {
    Grid { heights, holes, pitch: PITCH, start: PITCH + 1, last }
}

/// The triangles with an area that a GPU would read from a strip.
fn triangles(strip: &[Vertex]) -> impl Iterator<Item = [usize; 3]> {
    let read = |(index, three): (usize, &[Vertex])| match index % 2 {
        0 => [three[0], three[1], three[2]],
        _ => [three[1], three[0], three[2]],
    };
    let all = strip.windows(3).enumerate().map(read);
    all.filter(|[a, b, c]| a != b && b != c && a != c).map(|corners| corners.map(usize::from))
}

/// The mesh's height at a place, by barycentric weights.
fn height_at(layout: &Layout, at: Vec2) -> Option<f32> {
    triangles(&layout.strip).find_map(|corners| {
        let [a, b, c] = corners.map(|corner| layout.vertices[corner].0.as_vec2() - at);
        let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let heights = Vec3::from(corners.map(|corner| layout.vertices[corner].1));
        (weights.min_element() >= 0.0).then(|| weights.dot(heights) / weights.element_sum())
    })
}

fn hills(noise: &[f32]) -> Vec<f32> {
    let wave = |index: usize| {
        9.0 * ((index % PITCH) as f32 * 0.3).sin() * ((index / PITCH) as f32 * 0.2).cos()
    };
    noise.iter().enumerate().map(|(index, noise)| wave(index) + noise).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mesh_covers_its_rectangle_once_and_stays_within_its_tolerance(
        noise in prop::collection::vec(-1.0f32..1.0, PITCH * PITCH),
        last in (1..40, 1..40),
        tolerance in 0.05f32..6.0,
        thinned: bool,
    ) {
        let heights = hills(&noise);
        let grid = grid(&heights, None, last.into());
        for (layout, tolerance) in [(adaptive(&grid, tolerance, thinned.then_some(5.0), i32::MAX), tolerance), (regular(&grid, 1), 0.0)] {
            let areas: Vec<_> =
                triangles(&layout.strip).map(|corners| area(corners.map(|corner| layout.vertices[corner].0))).collect();
            prop_assert!(areas.iter().all(|&area| area > 0), "every triangle is clockwise");
            prop_assert_eq!(areas.iter().sum::<i32>(), 2 * grid.last.element_product());
            for point in grid.points() {
                let drawn = height_at(&layout, point.as_vec2()).unwrap();
                prop_assert!((drawn - grid.height(point)).abs() <= tolerance + 1e-3, "at {point}");
            }
        }
    }

    #[test]
    fn neighbours_of_one_tolerance_share_their_border(
        noise in prop::collection::vec(-1.0f32..1.0, PITCH * PITCH),
        tolerance in 0.05f32..6.0,
    ) {
        let heights = hills(&noise);
        let west = grid(&heights, None, IVec2::new(16, 32));
        let east = Grid { start: west.start + 16, ..west };
        let border = |grid: &Grid, side: usize| -> Vec<_> {
            let layout = adaptive(grid, tolerance, Some(5.0), i32::MAX);
            layout.sides[side].iter().map(|&vertex| layout.vertices[usize::from(vertex)]).map(|(at, height)| (at.y, height)).collect()
        };
        prop_assert!(border(&west, 1).into_iter().eq(border(&east, 3).into_iter().rev()));
    }
}

#[test]
fn the_finest_meshes_split_cells_from_south_west_to_north_east() {
    let heights: Vec<f32> =
        (0..PITCH * PITCH).map(|index| [1.0, -1.0][(index % PITCH + index / PITCH) % 2]).collect();
    let grid = grid(&heights, None, IVec2::splat(8));
    for layout in [adaptive(&grid, 0.01, Some(5.0), i32::MAX), regular(&grid, 1)] {
        for cell in (Grid { last: grid.last - 1, ..grid }).points() {
            assert_eq!(
                height_at(&layout, cell.as_vec2() + 0.5),
                Some(grid.height(cell + IVec2::X)),
                "at {cell}"
            );
        }
    }
}

#[test]
fn holes_are_left_out_and_nothing_else_is() {
    let heights = hills(&[0.0; PITCH * PITCH]);
    let holes: Vec<_> = (0..PITCH * PITCH)
        .map(|index| index % PITCH < 12 && (10..20).contains(&(index / PITCH)))
        .collect();
    let grid = grid(&heights, Some(&holes), IVec2::splat(32));
    for layout in [adaptive(&grid, 1.0, Some(5.0), i32::MAX), regular(&grid, 1)] {
        for point in grid.points() {
            assert_eq!(
                height_at(&layout, point.as_vec2()).is_none(),
                grid.is_hole(point),
                "at {point}"
            );
        }
    }
}

#[test]
fn skirts_face_outward_and_are_wound_like_the_surface() {
    let heights = hills(&[0.0; PITCH * PITCH]);
    let grid = grid(&heights, None, IVec2::splat(16));
    let (vertices, indices, parts) = add_skirts(&grid, adaptive(&grid, 0.5, Some(5.0), i32::MAX));
    for (side, skirt) in crate::terrain::node::Side::ALL.into_iter().zip(parts.skirts) {
        assert!(!skirt.is_empty());
        for corners in triangles(&indices[skirt.start as usize..skirt.end as usize]) {
            let [a, b, c] = corners.map(|corner| {
                let (at, height) = vertices[corner];
                Vec3::new(
                    at.x as f32,
                    height - f32::from(corner >= parts.first_hem as usize),
                    at.y as f32,
                )
            });
            let (facing, outward) = ((c - a).cross(b - a), side.outward().as_vec2());
            assert!(facing.x * outward.x + facing.z * outward.y > 0.0, "{side:?}");
        }
    }
}
