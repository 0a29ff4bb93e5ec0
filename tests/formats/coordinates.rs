//! Coordinate systems, against GDAL's answers and against known sizes.

use std::fs;

use escarp::geo::LatLon;
use escarp::glam::DVec2;
use escarp::heights::{HeightSource, Heightmap, MapOptions};

use crate::gdal::{gdal, write_grid};
use crate::{assert_cell_size, open, write};

/// A GeoTIFF of 4 x 4 cells of `step` units round a point, and the same as an ASCII grid with each
/// kind of `.prj`.
fn maps(system: &str, (x, y): (f64, f64), step: f64) -> Vec<Heightmap> {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (4, 4), |_, _| 1.0);
    let (west, north, east, south) =
        (x - 2.0 * step, y + 2.0 * step, x + 2.0 * step, y - 2.0 * step);
    gdal(
        folder.path(),
        &format!(
            "gdal_translate -a_srs {system} -a_ullr {west} {north} {east} {south} grid.tif a.tif"
        ),
    );
    gdal(folder.path(), "gdal_translate -of AAIGrid --config GDAL_PAM_ENABLED NO a.tif b.asc");
    let open = |name| open(&folder.path().join(name), &MapOptions::default()).unwrap();
    let mut maps = vec![open("a.tif")];
    for version in ["wkt_esri", "wkt1", "wkt2"] {
        write(
            folder.path(),
            "b.prj",
            gdal(folder.path(), &format!("gdalsrsinfo -o {version} {system}")),
        );
        maps.push(open("b.asc"));
    }
    maps
}

#[test]
fn a_cell_is_measured_on_its_own_body() {
    let sine_of_71 = 71_f64.to_radians().sin();
    for (system, middle, step, expected) in [
        // A degree of a sphere is its radius times pi over 180, and half that eastward at 60 degrees.
        ("+proj=longlat~+R=1737400", (10.0, 60.0), 0.01, (151.617, 303.234)),
        ("+proj=eqc~+R=3396190", (0.0, 3_556_481.9), 100.0, (50.0, 100.0)),
        ("+proj=eqc~+lat_ts=60~+R=3396190", (0.0, 0.0), 100.0, (200.0, 100.0)),
        ("+proj=merc~+R=1737400~+lon_0=10", (0.0, 2_288_082.6), 100.0, (50.0, 50.0)),
        ("+proj=merc~+lat_ts=60~+R=1737400", (0.0, 0.0), 100.0, (200.0, 200.0)),
        // At the pole, a stereographic map's scale is half of one plus the sine of its true latitude.
        ("+proj=stere~+lat_0=-90~+lat_ts=-71~+R=1737400", (0.0, 0.0), 1.0 + sine_of_71, (2.0, 2.0)),
        ("EPSG:3031", (0.0, 0.0), 97.2769, (100.0, 100.0)),
        ("EPSG:3857", (0.0, 8_399_738.0), 111.319, (55.80, 55.706)),
        ("EPSG:32632", (5e5, 5e6), 10.0, (10.0, 10.0)),
        ("EPSG:2263", (1e6, 2e5), 10.0, (3.048, 3.048)),
    ] {
        for map in maps(system, middle, step) {
            println!("{system}: {:?}", map.georeference());
            assert_cell_size(&map, expected.0, expected.1);
        }
    }
}

#[test]
fn places_are_where_gdal_puts_them() {
    for (system, middle) in [
        ("EPSG:32645", (4.9e5, 3.1e6)),
        ("EPSG:2154", (9.9e5, 6.53e6)),
        ("EPSG:2056", (2.6e6, 1.1e6)),
        ("EPSG:27700", (2.1e5, 7.7e5)),
        ("EPSG:3035", (4.1e6, 2.5e6)),
        ("EPSG:5070", (-2e6, 1.7e6)),
        ("EPSG:3413", (2e5, -2e6)),
        (
            "+proj=lcc~+lat_1=40~+lat_2=44~+lon_0=-100~+x_0=600000~+datum=WGS84~+units=us-ft",
            (2e6, 1.6e7),
        ),
    ] {
        let (folder, (x, y)) = (tempfile::tempdir().unwrap(), middle);
        write(folder.path(), "point.csv", format!("X,Y\n{x},{y}\n"));
        let columns = "-oo X_POSSIBLE_NAMES=X -oo Y_POSSIBLE_NAMES=Y -lco GEOMETRY=AS_XY";
        gdal(
            folder.path(),
            &format!("ogr2ogr -s_srs {system} -t_srs EPSG:4326 {columns} out.csv point.csv"),
        );
        let answer = fs::read_to_string(folder.path().join("out.csv")).unwrap();
        let mut degrees = answer.lines().nth(1).unwrap().split(',').map(|it| it.parse().unwrap());
        let (longitude, latitude) = (degrees.next().unwrap(), degrees.next().unwrap());
        for map in maps(system, middle, 10.0) {
            let cell = map.georeference().unwrap().cell_of(LatLon { latitude, longitude });
            let error = cell.map(|cell| cell.distance(DVec2::splat(1.5)));
            assert!(
                error.is_some_and(|cells| cells < 0.5),
                "{error:?} cells in {:?}",
                map.georeference()
            );
        }
    }
}

#[test]
fn coordinates_that_cannot_be_in_their_system_are_corrected_with_a_note() {
    let metres = maps("EPSG:4326", (5e5, 5.2e6), 10.0).remove(0);
    assert_cell_size(&metres, 10.0, 10.0);
    let degrees = maps("EPSG:32632", (7.0, 60.0), 0.001).remove(0);
    assert_cell_size(&degrees, 55.80, 111.41);
    assert!([metres, degrees].iter().all(|map| map.assumed()[0].contains("can't be in EPSG:")));
}

#[test]
fn tiles_in_two_systems_join() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (80, 40), |column, row| (column + 2 * row) as f32);
    fs::create_dir(folder.path().join("both")).unwrap();
    gdal(folder.path(), "gdal_translate -srcwin 0 0 40 40 grid.tif both/west.tif");
    gdal(
        folder.path(),
        "gdalwarp -t_srs EPSG:32633 -tr 12 12 -r bilinear -dstnodata nan grid.tif both/all.tif",
    );
    let map = open(&folder.path().join("both"), &MapOptions::default()).unwrap();
    let place = map.georeference().unwrap();
    let first = place.crs().place_of(DVec2::new(400_005.0, 5_100_395.0)).unwrap();
    let first = place.cell_of(first).unwrap().round().as_uvec2();
    assert_eq!(
        (map.cell_size(), map.sample(first.x + 30, first.y + 20)),
        (DVec2::splat(10.0), Some(70.0))
    );
    assert!((map.sample(first.x + 60, first.y + 20).unwrap() - 100.0).abs() < 0.2);
}
