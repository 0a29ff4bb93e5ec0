use escarp::glam::{DVec2, UVec2};
use escarp::heights::{HeightSource, Heightmap};
use proptest::prelude::*;

use crate::{samples, seeded, whole};

fn slope(column: u32, row: u32) -> f32 {
    (3 * column + 2 * row) as f32
}

fn slope_without(is_void: impl Fn(u32, u32) -> bool) -> Heightmap {
    let height = |column, row| if is_void(column, row) { f32::NAN } else { slope(column, row) };
    Heightmap::from_fn(UVec2::new(301, 250), DVec2::ONE, height).unwrap()
}

fn in_disc(radius: u32) -> impl Fn(u32, u32) -> bool + Copy {
    move |column, row| column.abs_diff(141).pow(2) + row.abs_diff(117).pow(2) < radius.pow(2)
}

#[test]
fn a_small_void_in_a_slope_is_filled_with_the_slope() {
    let map = slope_without(in_disc(14));
    assert_eq!(map.sample(141, 117), None);
    assert_eq!(map.holes(whole(&map)), None);
    for (cell, height) in whole(&map).cells().zip(map.heights(whole(&map))) {
        let error = height - slope(cell.x as u32, cell.y as u32);
        assert!(error.abs() < 1.0, "{error} m at {cell}");
    }
}

#[test]
fn large_voids_and_margins_are_holes_and_specks_beside_them_are_not() {
    let is_hole = |column, row| in_disc(40)(column, row) || column == 300;
    let map = slope_without(|column, row| {
        is_hole(column, row) || (column, row) == (20, 20) || (column, row) == (0, 9)
    });
    let expected = whole(&map).cells().map(|cell| is_hole(cell.x as u32, cell.y as u32)).collect();
    assert_eq!(map.holes(whole(&map)), Some(expected));
}

#[test]
fn the_largest_floats_mean_no_data_in_an_array_as_in_a_file() {
    let heights = vec![f32::MIN, 2.0, 4.0, f32::MAX];
    let found = Heightmap::from_array(UVec2::splat(2), DVec2::ONE, heights).unwrap().statistics();
    assert_eq!((found.min, found.max, found.mean, found.voids), (2.0, 4.0, 3.0, 2));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn voids_never_spoil_the_range_or_the_statistics(
        width in 2_usize..24,
        values in prop::collection::vec(
            prop_oneof![-500_f32..500.0, Just(f32::NAN), Just(f32::INFINITY), Just(f32::NEG_INFINITY)], 48..400),
    ) {
        let rows = values.len() / width;
        let values = &values[..rows * width];
        let data: Vec<f32> = values.iter().copied().filter(|value| value.is_finite()).collect();
        prop_assume!(!data.is_empty());
        let map = Heightmap::from_array(UVec2::new(width as u32, rows as u32), DVec2::ONE, values.to_vec()).unwrap();

        let (min, max) = (data.iter().copied().fold(f32::MAX, f32::min), data.iter().copied().fold(f32::MIN, f32::max));
        let statistics = map.statistics();
        prop_assert_eq!((statistics.min, statistics.max, statistics.voids), (min, max, values.len() - data.len()));
        prop_assert!((statistics.mean - f64::from(data.iter().sum::<f32>()) / data.len() as f64).abs() < 1e-2);
        prop_assert!(map.heights(whole(&map)).iter().all(|height| (min..=max).contains(height)));
        let expected: Vec<_> = values.iter().map(|&value| value.is_finite().then_some(value)).collect();
        prop_assert_eq!(samples(&map), expected);
    }
}

#[test]
fn scattered_voids_are_filled_however_they_join_and_a_lake_among_them_is_not() {
    let is_scattered = |column: u32, row: u32| {
        let mixed = ((row * row).wrapping_mul(104_729).wrapping_add(column * 7919 + column * row))
            .wrapping_mul(2_654_435_761);
        mixed >> 24 < 154
    };
    let speckled = slope_without(is_scattered);
    assert!(speckled.statistics().voids > 301 * 250 / 2);
    assert_eq!(speckled.holes(whole(&speckled)), None);

    let map = slope_without(|column, row| is_scattered(column, row) || in_disc(40)(column, row));
    for (cell, is_hole) in whole(&map).cells().zip(map.holes(whole(&map)).unwrap()) {
        let (column, row) = (cell.x as u32, cell.y as u32);
        assert!(if is_hole { in_disc(46)(column, row) } else { !in_disc(39)(column, row) });
    }
}

#[test]
fn the_bounds_of_the_data_leave_out_the_holes_round_it() {
    let islet = slope_without(|column, row| !in_disc(10)(column, row));
    assert_eq!(islet.data_bounds(), Some((UVec2::new(132, 108), UVec2::new(150, 126))));
}
