//! Maps that say where they lie, and geodesy of the tests' own to hold them against.

use std::fs;

use escarp::Camera;
use escarp::geo::LatLon;
use escarp::glam::{DVec3, dvec3};
use escarp::heights::{Map, MapOptions, Terrain};

use crate::gdal::gdal;

/// WGS 84's radius at the equator, and its eccentricity squared.
pub const EQUATOR: f64 = 6_378_137.0;
const ECCENTRICITY: f64 = 6.694_379_990_14e-3;
pub const REFRACTION: f64 = 0.13;

/// A flat terrain in a coordinate system, with these west, north, east and south edges.
pub fn located(
    system: &str,
    edges: [f64; 4],
    size: (u32, u32),
    height: impl Fn(u32, u32) -> f64,
) -> Terrain {
    let (folder, ((width, rows), [west, north, east, south])) =
        (tempfile::tempdir().unwrap(), (size, edges));
    let heights = (0..width * rows)
        .flat_map(|index| (height(index % width, index / width) as f32).to_le_bytes());
    fs::write(folder.path().join("map.bin"), Vec::from_iter(heights)).unwrap();
    let header = format!(
        "ENVI\nsamples = {width}\nlines = {rows}\nbands = 1\ndata type = 4\nbyte order = 0\n"
    );
    fs::write(folder.path().join("map.hdr"), header).unwrap();
    gdal(
        folder.path(),
        &format!(
            "gdal_translate -a_srs {system} -a_ullr {west} {north} {east} {south} map.bin map.tif"
        ),
    );
    Map::open(&[folder.path().join("map.tif")], &MapOptions::default(), &|_| {})
        .unwrap()
        .into_terrain(false)
}

pub fn place(latitude: f64, longitude: f64) -> LatLon {
    LatLon { latitude, longitude }
}

/// A camera so many metres over a place, by true heading and pitch.
pub fn camera_at(terrain: &Terrain, at: LatLon, above: f64, heading: f64, pitch: f64) -> Camera {
    let eye = terrain.ground_of(at).unwrap() + DVec3::Y * above;
    Camera::looking_at(eye, eye + terrain.frame_at(eye).toward(heading, pitch))
}

/// The Earth's radius of curvature along the meridian, and across it.
pub fn radii_at(latitude: f64) -> (f64, f64) {
    let squeeze = 1.0 - ECCENTRICITY * latitude.to_radians().sin().powi(2);
    (EQUATOR * (1.0 - ECCENTRICITY) / squeeze.powf(1.5), EQUATOR / squeeze.sqrt())
}

/// Metres east, north and up, in a straight line from one place and height to another.
pub fn east_north_up(from: (LatLon, f64), to: (LatLon, f64)) -> DVec3 {
    let up_at = |it: LatLon| {
        let (north, east) = (it.latitude.to_radians(), it.longitude.to_radians());
        dvec3(north.cos() * east.cos(), north.cos() * east.sin(), north.sin())
    };
    let point = |(it, height): (LatLon, f64)| {
        up_at(it) * (dvec3(1.0, 1.0, 1.0 - ECCENTRICITY) * radii_at(it.latitude).1 + height)
    };
    let (way, up) = (point(to) - point(from), up_at(from.0));
    let east = DVec3::Z.cross(up).normalize();
    dvec3(way.dot(east), way.dot(up.cross(east)), way.dot(up))
}
