//! Templates and PMTiles, of ground whose height is a known function of its place.

use std::f64::consts::PI;
use std::fs;
use std::path::Path;
use std::process::Command;

use escarp::geo::LatLon;
use escarp::heights::{HeightSource, MapOptions, StreamedMap};
use escarp::image::{Rgb, RgbImage};

use crate::server::{Mood, Server};
use crate::{Site, region};

const SIDE: u32 = 64;
const ALPS: LatLon = LatLon { latitude: 45.9, longitude: 6.9 };

fn height(place: LatLon) -> f64 {
    2000.0 + 20.0 * place.latitude + 5.0 * place.longitude
}

fn write_tile(site: &Site, (zoom, x, y): (u32, u32, u32), is_terrarium: bool) -> Vec<u8> {
    let share =
        |tile: u32, pixel: u32| (f64::from(tile * SIDE + pixel) + 0.5) / f64::from(SIDE << zoom);
    let colour = |column, row| {
        let latitude = (PI * (1.0 - 2.0 * share(y, row))).sinh().atan().to_degrees();
        let metres = height(LatLon { latitude, longitude: 360.0 * share(x, column) - 180.0 });
        let steps =
            if is_terrarium { (metres + 32768.0) * 256.0 } else { (metres + 10000.0) * 10.0 };
        let [_, rgb @ ..] = (steps.round() as u32).to_be_bytes();
        Rgb(rgb)
    };
    let path = site.path(&format!("{zoom}/{x}/{y}.png"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbImage::from_fn(SIDE, SIDE, colour).save(&path).unwrap();
    fs::read(path).unwrap()
}

/// The whole world to level 2, and the tile over the Alps to level 8.
fn world() -> Vec<(u32, u32, u32)> {
    let level = |zoom: u32| {
        (0..1 << (2 * zoom)).map(move |index| (zoom, index >> zoom, index % (1 << zoom)))
    };
    (0..=2)
        .flat_map(level)
        .chain((3..=8).map(|zoom| (zoom, 132 >> (8 - zoom), 91 >> (8 - zoom))))
        .collect()
}

fn open_at(site: &Site, path: &Path) -> StreamedMap {
    StreamedMap::open(&[path], &MapOptions { at: Some(ALPS), ..site.options() }).unwrap()
}

#[track_caller]
fn assert_height(map: &StreamedMap, place: LatLon, level: u32, tolerance: f64) {
    let georeference = map.georeference().unwrap();
    let sample = georeference.cell_of(place).unwrap().as_i64vec2() >> level;
    let expected = height(georeference.place_of((sample << level).as_dvec2()).unwrap());
    let found = f64::from(map.heights(region(level, sample.x, sample.y, 1))[0]);
    assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
}

#[track_caller]
fn assert_is_the_world(map: &StreamedMap) {
    assert_eq!(map.size().unwrap().x, SIDE << 8);
    // A degree of longitude is 111.32 km at its middle.
    assert!((map.cell_size().x / (111_320.0 * 360.0 / f64::from(SIDE << 8)) - 1.0).abs() < 1e-3);
    (0..7).for_each(|level| assert_height(map, ALPS, level, 0.2));
    // Only level 2 is there.
    assert_height(map, LatLon { latitude: -30.0, longitude: 130.0 }, 0, 0.5);
}

#[test]
fn a_template_reads_the_same_on_disk_by_url_and_offline_in_either_encoding() {
    for (is_terrarium, name) in [(true, "Terrarium"), (false, "Terrain-RGB")] {
        let site = Site::new();
        world().into_iter().for_each(|tile| drop(write_tile(&site, tile, is_terrarium)));
        let map = open_at(&site, &site.path("{z}/{x}/{y}.png"));
        assert_is_the_world(&map);
        assert!(map.assumed()[0].contains(name));

        let server = Server::start(site.maps.path());
        for mood in [Mood::Well, Mood::HangsUp] {
            server.state().mood = mood;
            assert_is_the_world(&open_at(&site, &server.url("{z}/{x}/{y}.png")));
        }
        let options = MapOptions { max_zoom: Some(1), ..site.options() };
        assert_eq!(
            StreamedMap::open(&[site.path("{z}/{x}/{y}.png")], &options).unwrap().size().unwrap().x,
            2 * SIDE
        );
    }
}

#[test]
fn a_regional_pyramid_with_no_top_has_its_own_bounds_and_a_missing_tile_is_a_void() {
    let site = Site::new();
    [(8, 132, 91), (8, 133, 91), (8, 132, 90)]
        .into_iter()
        .for_each(|tile| drop(write_tile(&site, tile, true)));
    let server = Server::start(site.maps.path());
    assert!(site.open(&server.url("{z}/{x}/{y}.png")).unwrap_err().contains("--at"));
    for map in [
        site.open(&site.path("{z}/{x}/{y}.png")).unwrap(),
        open_at(&site, &server.url("{z}/{x}/{y}.png")),
    ] {
        assert_eq!(
            (map.size().unwrap().to_array(), map.sample(100, 10).unwrap()),
            ([2 * SIDE; 2], None)
        );
        assert!((map.georeference().unwrap().bounds().unwrap().west - 5.625).abs() < 1e-6);
        assert_height(&map, ALPS, 0, 0.1);
    }
}

/// A tile's place along the Hilbert curves, by the textbook's loop.
fn tile_number((zoom, mut x, mut y): (u32, u32, u32)) -> u64 {
    let mut number = ((1 << (2 * zoom)) - 1) / 3;
    for half in (0..zoom).rev().map(|bit| 1 << bit) {
        let (right, down) = (u32::from(x & half > 0), u32::from(y & half > 0));
        number += u64::from(half * half * ((3 * right) ^ down));
        if down == 0 {
            (x, y) = if right == 1 { (!y, !x) } else { (y, x) };
        }
    }
    number
}

/// Each entry is a tile's number, its run, its length and its offset plus one.
fn directory(entries: &[[u64; 4]]) -> Vec<u8> {
    let steps = (0..entries.len())
        .map(|at| entries[at][0] - at.checked_sub(1).map_or(0, |it| entries[it][0]));
    let columns = (1..4).flat_map(|column| entries.iter().map(move |entry| entry[column]));
    let mut bytes = Vec::new();
    for mut number in [entries.len() as u64].into_iter().chain(steps).chain(columns) {
        while number > 127 {
            bytes.push(number as u8 | 128);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    zstd::encode_all(&bytes[..], 1).unwrap()
}

/// With a root that leads to two leaves.
fn pmtiles(site: &Site) -> Vec<u8> {
    let mut tiles: Vec<_> =
        world().into_iter().map(|it| (tile_number(it), write_tile(site, it, true))).collect();
    tiles.sort();
    let entry = |(at, (number, bytes)): (usize, &(u64, Vec<u8>))| {
        [*number, 1, bytes.len() as u64, u64::from(at == 0)]
    };
    let mut entries: Vec<_> = tiles.iter().enumerate().map(entry).collect();
    entries[10][3] = 1 + entries[..10].iter().map(|entry| entry[2]).sum::<u64>();
    let leaves = [directory(&entries[..10]), directory(&entries[10..])];
    let root = directory(&[
        [0, 0, leaves[0].len() as u64, 1],
        [entries[10][0], 0, leaves[1].len() as u64, 0],
    ]);
    let sections =
        [root, Vec::new(), leaves.concat(), tiles.into_iter().flat_map(|it| it.1).collect()];
    let (mut header, mut offset) = (b"PMTiles\x03".to_vec(), 127_u64);
    for section in &sections {
        header.extend([offset, section.len() as u64].map(u64::to_le_bytes).concat());
        offset += section.len() as u64;
    }
    header.resize(96, 0);
    header.extend([1, 4, 1, 2, 0, 8]);
    header.extend(
        [-1_800_000_000, -850_511_288, 1_800_000_000, 850_511_288].map(i32::to_le_bytes).concat(),
    );
    header.resize(127, 0);
    [header, sections.concat()].concat()
}

#[test]
fn pmtiles_reads_on_disk_and_by_url_and_damage_to_it_is_refused_or_harmless() {
    let site = Site::new();
    let bytes = pmtiles(&site);
    fs::write(site.path("world.pmtiles"), &bytes).unwrap();
    assert_is_the_world(&open_at(&site, &site.path("world.pmtiles")));
    assert_is_the_world(&open_at(
        &site,
        &Server::start(site.maps.path()).url("world.pmtiles?key=1"),
    ));
    for (place, value) in (0..300).flat_map(|place| [(place, 0), (place, 255)]) {
        let mut damaged = bytes.clone();
        damaged[place] = value;
        fs::write(site.path("damaged.pmtiles"), damaged).unwrap();
        match site.open(&site.path("damaged.pmtiles")) {
            Ok(map) => {
                assert!(map.heights(region(2, 2100, 1400, 9)).iter().all(|it| it.is_finite()))
            }
            Err(message) => assert!(message.contains("damaged.pmtiles"), "{message}"),
        }
    }
}

#[test]
fn the_camera_stands_anywhere_on_a_world_wide_pyramid() {
    let site = Site::new();
    fs::write(site.path("world.pmtiles"), pmtiles(&site)).unwrap();
    let arguments = "render world.pmtiles --at 45.9,6.9 --above 50 --heading 90 --pitch -45 \
        --json -o a.png --size 64x48 --validate";
    let output = Command::new(env!("CARGO_BIN_EXE_escarp"))
        .args(arguments.split(' '))
        .arg("--cache")
        .arg(site.cache.path())
        .current_dir(&site.maps)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let view: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let [eye, target] = ["eye", "target"]
        .map(|key| serde_json::from_value::<escarp::glam::DVec3>(view[key].clone()).unwrap());
    assert!((eye.y - height(ALPS) - 50.0).abs() < 0.1);
    // In the map's metres, which are the equator's, the way east is longer by the secant of the latitude.
    let way = escarp::glam::dvec3(111_320.0 / 77_600.0, -1.0, 0.0);
    assert!((target - eye).normalize().distance(way.normalize()) < 1e-3);
}
