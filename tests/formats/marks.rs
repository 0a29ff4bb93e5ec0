//! Voids that a file doesn't declare, and real ground that looks like them.

use escarp::heights::{Heightmap, MapOptions};

use crate::gdal::{gdal, write_grid};
use crate::{open, open_bytes, samples, whole};

fn grid(header: &str, options: &MapOptions, height: impl Fn(u32, u32) -> f32) -> Heightmap {
    let heights: String =
        (0..60 * 40).map(|index| format!("{} ", height(index % 60, index / 60))).collect();
    open_bytes("a.asc", format!("ncols 60 nrows 40 cellsize 30 {header} {heights}"), options)
        .unwrap()
}

fn hills(column: u32, row: u32) -> f32 {
    500.0 + 80.0 * (column as f32 / 7.0).sin() * (row as f32 / 5.0).cos()
}

#[track_caller]
fn assert_voids(map: &Heightmap, is_void: impl Fn(u32, u32) -> bool) {
    let expected: Vec<_> = whole(map).cells().map(|it| is_void(it.x as u32, it.y as u32)).collect();
    let found: Vec<_> = samples(map).iter().map(Option::is_none).collect();
    assert!(found == expected, "{:?} {:?}", map.statistics(), map.assumed());
}

#[test]
fn the_usual_marks_are_voids_with_a_note() {
    let is_void = |column, row| column + row > 85 || (column, row) == (9, 9);
    for mark in [
        -9999.0,
        -999.0,
        -99999.0,
        -9999.9,
        -32767.0,
        32767.0,
        65535.0,
        9999.0,
        -1e10,
        -2147483648.0,
    ] {
        let map =
            grid("", &MapOptions::default(), |x, y| if is_void(x, y) { mark } else { hills(x, y) });
        assert_voids(&map, is_void);
        assert!(map.assumed().iter().any(|note| note.contains("means no data")), "{mark}");
    }
}

#[test]
fn any_value_can_be_declared_and_null_is_none() {
    let options = MapOptions { nodata: Some(7.0), ..MapOptions::default() };
    let map = grid("nodata_value null", &options, |column, row| {
        [f32::NAN, 7.0, 1.0][(column + row).min(2) as usize]
    });
    assert_voids(&map, |column, row| column + row < 2);
}

#[test]
fn a_real_trench_or_summit_is_kept_even_beside_a_margin_of_its_own_depth() {
    let cone = |column: u32, row: u32| (column.abs_diff(25) + row.abs_diff(20)) as f32;
    for (tip, step) in
        [(-9999.0, 60.0), (-9999.0, 400.0), (-10_299.0, 100.0), (9999.0, -300.0), (-999.0, 25.0)]
    {
        assert_voids(&grid("", &MapOptions::default(), |x, y| tip + step * cone(x, y)), |_, _| {
            false
        });
    }
    let trench =
        |x, y| if x > 54 { -9999.0 } else { (-10_299.0 + 300.0 * cone(x, y)).min(-4000.0) };
    assert_voids(&grid("", &MapOptions::default(), trench), |column, _| column > 54);
}

#[test]
fn samples_that_were_blended_with_the_mark_are_voids_and_a_sea_cliff_is_not() {
    for header in ["nodata_value -9999", ""] {
        let blended = |column: u32, row: u32| {
            let share =
                [0.0, 0.03 + 0.9 * row as f32 / 40.0, 1.0][column.clamp(49, 51) as usize - 49];
            if share == 1.0 { -9999.0 } else { hills(column, row) * (1.0 - share) - 9999.0 * share }
        };
        assert_voids(&grid(header, &MapOptions::default(), blended), |column, _| column >= 50);
    }
    let cliff = |column: u32, _| [600.0, 300.0, 2.0, -9999.0][column.clamp(48, 51) as usize - 48];
    assert_voids(&grid("nodata_value -9999", &MapOptions::default(), cliff), |column, _| {
        column > 50
    });
}

#[test]
fn resampling_of_any_kind_leaves_no_blend_that_is_not_a_void() {
    let folder = tempfile::tempdir().unwrap();
    let is_void =
        |column: u32, row: u32| column > 70 || column.abs_diff(30).max(row.abs_diff(30)) < 8;
    write_grid(folder.path(), (90, 60), |x, y| if is_void(x, y) { -9999.0 } else { hills(x, y) });
    for (method, cell, declared) in [
        ("cubic", 8, "-9999"),
        ("cubic", 8, "none"),
        ("lanczos", 7, "-9999"),
        ("bilinear", 3, "none"),
    ] {
        gdal(
            folder.path(),
            &format!(
                "gdal_translate -r {method} -tr {cell} {cell} -a_nodata {declared} grid.tif a.tif"
            ),
        );
        let found =
            open(&folder.path().join("a.tif"), &MapOptions::default()).unwrap().statistics();
        assert!(found.min > 350.0 && found.max < 650.0, "{method} {declared}: {found:?}");
    }
}
