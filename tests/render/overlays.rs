//! Routes, names and credits.

use std::sync::Arc;

use escarp::Camera;
use escarp::geo::LatLon;
use escarp::glam::{DVec3, dvec3};
use escarp::heights::Terrain;
use escarp::overlay::{Line, Mark, Overlay};
use escarp::render::{Quality, RenderError, RenderOptions, Renderer};

use crate::located::located;
use crate::mountains;
use crate::rig::{Rig, SIZE, Shot, basic, canvas, looking_down, on_gpu};

const MAGENTA: [u8; 3] = [255, 0, 255];

/// 6 km square, with cells of 10 m.
fn site(height: impl Fn(u32, u32) -> f64) -> Terrain {
    located("EPSG:32632", [4e5, 5.106e6, 4.06e5, 5.1e6], (600, 600), height).curved()
}

fn at(terrain: &Terrain, x: f64, z: f64) -> LatLon {
    terrain.place_of(dvec3(x, 0.0, z)).unwrap()
}

fn with_line(places: Vec<LatLon>, options: RenderOptions) -> RenderOptions {
    let lines = vec![Line { places, colour: Some(MAGENTA), width: Some(4.0) }];
    RenderOptions { overlays: vec![Arc::new(Overlay { lines, ..Default::default() })], ..options }
}

/// The pixels in a column that are wholly of the line's colour.
fn thickness(shot: &Shot, column: u32) -> usize {
    (0..SIZE.y).filter(|&row| shot.colour.get_pixel(column, row).0[..3] == MAGENTA).count()
}

#[test]
fn a_line_lies_on_rough_ground_at_one_width_from_any_distance() {
    let terrain = site(|column, row| 3.0 * mountains(5, column, row));
    let places = (0..60).map(|step| at(&terrain, f64::from(step) * 100.0, 3003.0));
    let options = with_line(places.collect(), basic());
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &options);
        let on_line = |x: f64| dvec3(x, terrain.height_at(x, 3003.0).unwrap(), 3003.0);
        for distance in [8.0, 150.0, 3500.0] {
            let shot = rig.shoot(looking_down(on_line(3000.0) + DVec3::Y * distance));
            assert!(
                (0..SIZE.x).all(|column| (3..=4).contains(&thickness(&shot, column))),
                "from {distance} m"
            );
            let shot = rig.shoot(Camera::looking_at(
                on_line(3000.0) + dvec3(0.0, 0.9, 0.5) * distance,
                on_line(3000.0),
            ));
            let is_in_sight = |&point: &DVec3| {
                let (way, away) = (point - shot.camera.position).normalize_and_length();
                terrain.cast_ray(shot.camera.position, way, 0.995 * away).is_none()
            };
            let points = (-8..=8).map(|step| on_line(3000.0 + f64::from(step) * distance / 60.0));
            let seen =
                points.filter(is_in_sight).inspect(|&point| shot.assert_colour(point, MAGENTA));
            assert!(seen.count() > 4, "from {distance} m");
        }
    });
}

#[test]
fn a_ridge_hides_a_line_and_a_forest_does_not() {
    // A ridge 300 m high covers the western half of the way.
    let terrain = site(|column, row| if column < 300 && (330..335).contains(&row) { 600.0 } else { 300.0 } + f64::from(600 - row) * 2.0);
    let fast = RenderOptions { quality: Quality::Fast, ..Default::default() };
    let options = with_line(vec![at(&terrain, 0.0, 3200.0), at(&terrain, 5990.0, 3200.0)], fast);
    on_gpu(|gpu| {
        let ground = |z: f64| dvec3(2995.0, terrain.height_at(3100.0, z).unwrap(), z);
        let camera = Camera::looking_at(ground(3900.0) + DVec3::Y * 40.0, ground(3200.0));
        let shot = Rig::new(gpu, &terrain, &options).shoot(camera);
        assert!((0..SIZE.x / 2 - 4).all(|column| thickness(&shot, column) == 0));
        assert!((SIZE.x / 2 + 4..SIZE.x).all(|column| thickness(&shot, column) >= 3));
        let is_tree = |(index, (_, drawn)): (usize, (DVec3, f64))| {
            shot.colour.as_chunks::<4>().0[index][..3] == MAGENTA && drawn < 660.0
        };
        assert!(
            shot.rays().enumerate().filter(|&pixel| is_tree(pixel)).count() > 10,
            "no tree is in the way"
        );
    });
}

/// The pixels of white letters, as columns and rows.
fn letters(shot: &Shot) -> Vec<(u32, u32)> {
    let white = shot
        .colour
        .enumerate_pixels()
        .filter(|(.., pixel)| pixel.0[..3].iter().all(|&level| level > 200));
    white.map(|(x, y, _)| (x, y)).collect()
}

#[test]
fn names_are_written_in_their_own_script_where_there_is_room_and_sight() {
    let terrain = site(|_, row| if row == 200 { 900.0 } else { 0.0 });
    let camera = Camera::looking_at(dvec3(3000.0, 900.0, 5000.0), dvec3(3000.0, 0.0, 3000.0));
    on_gpu(|gpu| {
        let draw = |marks: &[(&str, f64)]| {
            let mark = |&(name, z): &(&str, f64)| Mark {
                place: at(&terrain, 3000.0, z),
                name: name.into(),
                colour: Some([255; 3]),
            };
            let overlay = Overlay { marks: marks.iter().map(mark).collect(), ..Default::default() };
            let mut shot = Rig::new(
                gpu,
                &terrain,
                &RenderOptions { overlays: vec![Arc::new(overlay)], ..basic() },
            )
            .shoot(camera);
            // The dot is white too.
            (90..102)
                .for_each(|x| (58..70).for_each(|y| shot.colour.put_pixel(x, y, [0; 4].into())));
            letters(&shot)
        };
        let [latin, greek, cyrillic] = ["Łódź", "Όρος", "Їжак"].map(|name| draw(&[(name, 3000.0)]));
        assert!(
            [&latin, &greek, &cyrillic]
                .iter()
                .all(|it| it.len() > 15 && it.iter().all(|&(_, y)| y < 60))
        );
        assert!(latin != greek && greek != cyrillic);
        assert_eq!(draw(&[("Łódź", 3000.0), ("Όρος", 3000.0), ("Їжак", 3001.0)]), latin);
        assert_eq!(draw(&[("Behind the wall", 1500.0)]), []);
    });
}

#[test]
fn a_credit_stands_in_the_corner_and_an_overlay_must_be_on_the_map() {
    let terrain = site(|_, _| 0.0);
    on_gpu(|gpu| {
        let options = RenderOptions { credits: vec!["© Someone".into()], ..basic() };
        let written = letters(
            &Rig::new(gpu, &terrain, &options).shoot(looking_down(dvec3(3000.0, 900.0, 3000.0))),
        );
        assert!(
            written.len() > 30 && written.iter().all(|&(x, y)| x > SIZE.x / 2 && y > SIZE.y - 24)
        );

        let elsewhere = with_line(vec![LatLon { latitude: -33.0, longitude: 151.0 }], basic());
        let refusal = Renderer::new(&canvas(gpu, SIZE), &terrain, &elsewhere).unwrap_err();
        assert!(
            matches!(refusal, RenderError::Overlay(message) if message.contains("-33.00000,151.00000"))
        );
    });
}
