use escarp::glam::{DVec2, I64Vec2, UVec2};
use escarp::heights::{HeightSource, Heightmap, Region};
use proptest::prelude::*;

use crate::seeded;

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_region_takes_the_nearest_samples_and_holes(
        (width, height) in (8_u32..40, 8_u32..40),
        (level, x, y) in (0_u32..7, -20_i64..45, -20_i64..45),
        (columns, rows) in (0_u32..30, 0_u32..30),
    ) {
        let is_margin = |column, row| column + row < 6;
        let surface = |column, row| if is_margin(column, row) { f32::NAN } else { (100 * row + column) as f32 };
        let size = UVec2::new(width, height);
        let map = Heightmap::from_fn(size, DVec2::ONE, surface).unwrap();
        let region = Region { level, origin: I64Vec2::new(x, y), size: UVec2::new(columns, rows) };
        let nearest: Vec<UVec2> = region.cells().map(|cell| cell.clamp(I64Vec2::ZERO, size.as_i64vec2() - 1).as_uvec2()).collect();

        let holes: Vec<bool> = nearest.iter().map(|cell| is_margin(cell.x, cell.y)).collect();
        prop_assert_eq!(map.holes(region), holes.contains(&true).then_some(holes));
        let heights = map.heights(region);
        prop_assert_eq!(heights.len(), nearest.len());
        for (height, cell) in heights.into_iter().zip(nearest) {
            prop_assert!(height.is_finite());
            prop_assert!(is_margin(cell.x, cell.y) || height == surface(cell.x, cell.y));
        }
    }
}

#[test]
fn an_array_must_be_a_possible_map() {
    let refusal = |size: [u32; 2], cell: f64, heights: &[f32]| {
        Heightmap::from_array(size.into(), DVec2::splat(cell), heights.to_vec())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal([2, 2], 1.0, &[0.0; 5]).contains("there are 5"));
    assert!(refusal([1, 4], 1.0, &[0.0; 4]).contains("too small"));
    assert!(refusal([2, 2], 0.0, &[0.0; 4]).contains("cell size"));
    assert!(refusal([2, 2], f64::NAN, &[0.0; 4]).contains("cell size"));
    assert!(refusal([2, 2], 1.0, &[f32::NAN; 4]).contains("void"));
    assert!(refusal([65536, 65536], 1.0, &[]).contains("too large"));
}
