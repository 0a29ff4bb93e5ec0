//! A streamed map against the same one held in memory, and the cache that it builds.

use std::fs;

use escarp::glam::{DVec3, UVec2, dvec3};
use escarp::heights::{HeightSource, Heightmap, Map, MapOptions, Shortfall, StreamedMap, Terrain};
use escarp::physics::{BodyShape, Controls, World};

use crate::gdal::write_grid;
use crate::{Site, hills, region, wait_until};

#[track_caller]
fn assert_alike(streamed: &StreamedMap, held: &Heightmap) {
    assert_eq!((streamed.size(), streamed.cell_size()), (held.size(), held.cell_size()));
    for level in [0, 1, 2, 3, 5, 7, 12, 40] {
        let last = (held.size().unwrap().as_i64vec2() - 1) >> level;
        for region in [region(level, -3, -5, 140), region(level, last.x - 70, last.y - 90, 100)] {
            assert!(streamed.heights(region) == held.heights(region), "{region:?}");
        }
    }
    let (own, its) = (streamed.statistics(&|_| {}).unwrap().unwrap(), held.statistics());
    assert_eq!(
        (own.min, own.max, own.voids, own.summit),
        (its.min, its.max, its.voids, its.summit)
    );
    assert!((own.mean - its.mean).abs() < 1e-3);
}

#[test]
fn every_layout_streams_the_samples_that_it_holds() {
    let site = Site::new();
    write_grid(site.maps.path(), (700, 531), hills);
    let held = Heightmap::open(&[site.path("grid.tif")], &MapOptions::default()).unwrap();
    site.gdal("gdal_translate -co COMPRESS=DEFLATE -co PREDICTOR=3 grid.tif strips.tif");
    site.gdal("gdal_translate -co COMPRESS=LZW -co TILED=YES -ot Int16 grid.tif tiles.tif");
    site.gdal("gdal_translate -of EHdr -ot Int16 grid.tif plain.bil");
    fs::create_dir(site.path("parts")).unwrap();
    site.gdal("gdal_translate -srcwin 0 0 300 531 -of AAIGrid grid.tif parts/a.asc");
    site.gdal("gdal_translate -srcwin 290 0 410 200 -ot Int16 grid.tif parts/b.tif");
    site.gdal("gdal_translate -srcwin 300 200 400 331 -co COMPRESS=LERC grid.tif parts/c.tif");
    for name in ["grid.tif", "grid.asc", "strips.tif", "tiles.tif", "plain.bil", "parts"] {
        assert_alike(&site.open(&site.path(name)).unwrap(), &held);
    }
}

#[test]
fn a_files_own_overviews_are_used_and_lie_where_the_ground_does() {
    let site = Site::new();
    write_grid(site.maps.path(), (1000, 777), |column, row| (3 * column + 2 * row) as f32);
    for (name, method) in [("mean.tif", "AVERAGE"), ("picked.tif", "NEAREST")] {
        site.gdal(&format!(
            "gdal_translate -of COG -co BLOCKSIZE=128 -co RESAMPLING={method} grid.tif {name}"
        ));
    }
    site.gdal("gdaladdo -ro -r cubic grid.tif 2 4 8");
    for name in ["mean.tif", "picked.tif", "grid.tif"] {
        let (map, region) = (site.open(&site.path(name)).unwrap(), region(3, 5, 5, 80));
        let errors = region
            .cells()
            .zip(map.heights(region))
            .map(|(it, height)| height - (3 * it.x + 2 * it.y) as f32);
        let errors: Vec<_> = errors.collect();
        // Half an overview's pixel would be 17 m. Its size is rounded, so some error is left.
        let mean = errors.iter().sum::<f32>() / errors.len() as f32;
        assert!(mean.abs() < 4.0 && errors.iter().any(|&error| error != 0.0), "{name}: {mean}");
    }
}

/// 8192 x 6400 in compressed tiles with no overviews: too much to read at once.
fn write_large(site: &Site, scale: u32) {
    write_grid(site.maps.path(), (256, 200), hills);
    let options = "-outsize 8192 6400 -ot Int16 -co TILED=YES -co COMPRESS=ZSTD -co ZSTD_LEVEL=1";
    site.gdal(&format!("gdal_translate {options} -scale 0 1 0 {scale} grid.tif large.tif"));
}

#[track_caller]
fn assert_is_large(map: &StreamedMap, scale: u32) {
    let region = region(6, 0, 0, 100);
    let expected =
        region.cells().map(|it| scale as f32 * hills(it.x as u32 / 32, it.y as u32 / 32));
    assert!(map.heights(region) == Vec::from_iter(expected));
}

#[test]
fn overviews_are_built_behind_the_near_ground_and_kept_until_the_file_changes() {
    let site = Site::new();
    write_large(&site, 1);
    let open = || site.open(&site.path("large.tif")).unwrap();
    assert!(matches!(
        Map::open(&[site.path("large.tif")], &site.options(), &|_| {}),
        Ok(Map::Streamed(_))
    ));
    let (map, far) = (open(), region(6, 0, 0, 100));
    assert_eq!(map.heights(region(0, 4000, 3200, 1)), [hills(125, 100)]);
    assert!(
        site.cached().is_empty()
            && matches!(map.read(far, false).shortfall, Some(Shortfall::Pending))
    );
    wait_until(|| map.request(far));
    assert_is_large(&map, 1);
    assert_eq!(fs::read_dir(&site.maps).unwrap().count(), 3, "nothing is written beside the map");

    let built = site.cached();
    assert_is_large(&open(), 1);
    assert_eq!(site.cached().len(), built.len());
    for (number, path) in built.iter().enumerate() {
        let bytes = fs::read(path).unwrap();
        fs::write(path, &bytes[..bytes.len() * (number % 3) / 3]).unwrap();
    }
    assert_is_large(&open(), 1);
    fs::remove_dir_all(&site.cache).unwrap();
    std::thread::scope(|scope| drop([(); 2].map(|()| scope.spawn(|| assert_is_large(&open(), 1)))));

    let map = open();
    write_large(&site, 2);
    assert_is_large(&open(), 2);
    let stale = map.read(region(0, 8000, 6000, 1), true).shortfall;
    assert!(
        matches!(stale, Some(Shortfall::Failed(cause)) if cause.to_string().contains("changed"))
    );
}

#[test]
fn the_cache_keeps_to_its_limit_and_to_its_own_files_and_need_not_be_writable() {
    let site = Site::new();
    write_large(&site, 1);
    fs::create_dir(site.cache.path().join("maps")).unwrap();
    fs::write(site.cache.path().join("maps/mine.tif"), vec![0; 1 << 20]).unwrap();
    for cache in [site.cache.path().into(), site.path("grid.asc")] {
        let options =
            MapOptions { cache: Some(cache), cache_limit: 40_000, ..MapOptions::default() };
        assert_is_large(&StreamedMap::open(&[site.path("large.tif")], &options).unwrap(), 1);
    }
    let bytes: u64 = site.cached().iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((1..=40_000).contains(&(bytes - (1 << 20))), "{bytes}");
}

#[test]
fn voids_are_filled_or_holes_and_a_gap_of_any_width_is_only_a_hole() {
    let site = Site::new();
    let is_void = |x: u32, y: u32| {
        x.abs_diff(192).max(y.abs_diff(60)) < 6 || x.abs_diff(330).max(y.abs_diff(200)) < 90
    };
    write_grid(
        site.maps.path(),
        (500, 400),
        |x, y| if is_void(x, y) { -9999.0 } else { (x + y) as f32 },
    );
    site.gdal("gdal_translate -a_ullr 2400000 4104000 2405000 4100000 grid.tif far.tif");
    let map =
        StreamedMap::open(&[site.path("grid.tif"), site.path("far.tif")], &site.options()).unwrap();
    assert_eq!(map.size(), Some(UVec2::new(200_500, 100_400)));

    for (left, top) in [(0, 0), (200_000, 100_000)] {
        let speck = region(0, left + 180, top + 50, 24);
        let errors = speck
            .cells()
            .zip(map.heights(speck))
            .map(|(it, height)| height - (it.x - left + it.y - top) as f32);
        assert!(
            errors.fold(0.0, |worst, error| error.abs().max(worst)) < 1.0
                && map.holes(speck).is_none()
        );
        assert_eq!(map.holes(region(0, left + 245, top + 115, 170)), Some(vec![true; 170 * 170]));
    }
    assert_eq!(map.holes(region(4, 5000, 3000, 9)), Some(vec![true; 81]));
    assert_eq!((map.sample(192, 60).unwrap(), map.sample(7, 8).unwrap()), (None, Some(15.0)));
    let statistics = map.statistics(&|_| {}).unwrap().unwrap();
    let samples = 2 * (500 * 400 - 11 * 11 - 179 * 179);
    assert_eq!((statistics.max, statistics.voids), (898.0, 200_500 * 100_400 - samples));
}

#[test]
fn a_body_waits_for_ground_that_has_vanished_and_lands_when_it_is_back() {
    let site = Site::new();
    write_grid(site.maps.path(), (700, 531), hills);
    let map = site.open(&site.path("grid.tif")).unwrap();
    fs::rename(site.path("grid.tif"), site.path("away.tif")).unwrap();
    let mut world = World::new(Terrain::new(map.clone()).without_waiting());
    let start = dvec3(3000.0, f64::from(hills(300, 200)) + 5.0, 2000.0);
    world.add_body(BodyShape::Box, 1.0, start, DVec3::ZERO).unwrap();
    let mut step = || {
        world.advance(1.0 / 60.0, &Controls::default());
        (world.models().next().unwrap().position, world.below_ground())
    };
    wait_until(|| step().0 == start && map.status().fault.is_some());
    assert!((0..200).all(|_| step().0 == start));

    fs::rename(site.path("away.tif"), site.path("grid.tif")).unwrap();
    wait_until(|| step().0.y < start.y - 3.0);
    let (end, below_ground) = (0..300).map(|_| step()).last().unwrap();
    let over = end.y - Terrain::new(map).height_at(end.x, end.z).unwrap();
    assert!(below_ground == 0 && (0.4..1.0).contains(&over), "{over}");
}
