//! The basic look's colours, against values worked out by hand.

use escarp::glam::dvec3;
use escarp::image::{Rgba, RgbaImage};
use escarp::render::{Feature, RenderOptions, Scene, Sun};

use crate::map_of;
use crate::rig::{Rig, Shot, basic, looking_down, on_gpu};

/// North-west, north-east, south-west, south-east.
const QUARTERS: [[u8; 3]; 4] = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 0]];

fn quartered() -> RgbaImage {
    RgbaImage::from_fn(64, 64, |x, y| {
        let [red, green, blue] = QUARTERS[(y / 32 * 2 + x / 32) as usize];
        Rgba([red, green, blue, 255])
    })
}

/// Level ground of 150 x 90 cells of 2 x 3 m, from above, in a light that leaves colours as they are.
fn on_level_ground(options: RenderOptions, check: impl FnOnce(Shot)) {
    let sun = Sun { azimuth: 0.0, elevation: 0.7f32.asin().to_degrees() };
    let scene = Scene { sun, ..Scene::new(looking_down(dvec3(150.0, 340.0, 135.0))) };
    let terrain = map_of((151, 91), (2.0, 3.0), |_, _| 0.0);
    on_gpu(|gpu| check(Rig::new(gpu, &terrain, &options).draw(&scene)));
}

#[test]
fn the_colour_is_the_texture_times_ambient_plus_diffuse_light() {
    let texture = Some(RgbaImage::from_pixel(4, 4, Rgba([200, 100, 50, 255])));
    // It rises by 1 in 2 to the east and 1 in 4 to the south: its normal is (-2, 4, -1) / √21.
    let terrain = map_of((41, 41), (2.0, 4.0), |column, row| f64::from(column + row));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions { texture, ..basic() });
        for (sun, diffuse) in [
            (Sun::CLASSIC, 0.882),
            (Sun { azimuth: 270.0, elevation: 0.0 }, 0.436),
            (Sun { azimuth: 0.0, elevation: 0.0 }, 0.218),
            (Sun { azimuth: 90.0, elevation: 0.0 }, 0.0),
        ] {
            let shot =
                rig.draw(&Scene { sun, ..Scene::new(looking_down(dvec3(40.0, 300.0, 80.0))) });
            let expected = [200.0, 100.0, 50.0].map(|value| (value * (0.3 + diffuse)) as u8);
            // The map's corners have one-sided normals.
            for place in [dvec3(40.0, 40.0, 80.0), dvec3(2.0, 1.5, 2.0), dvec3(78.0, 78.5, 158.0)] {
                shot.assert_colour(place, expected);
            }
            shot.assert_colour(dvec3(-50.0, 0.0, 80.0), [140, 179, 230]);
        }
    });
}

#[test]
fn the_texture_repeats_every_30_cells() {
    let options =
        RenderOptions { texture: Some(quartered()), without: vec![Feature::FarShading], ..basic() };
    on_level_ground(options, |shot| {
        for (column, row) in (0..10).flat_map(|column| (0..6).map(move |row| (column, row))) {
            let place = dvec3(column as f64 + 0.5, 0.0, row as f64 + 0.5) * dvec3(30.0, 0.0, 45.0);
            shot.assert_colour(place, QUARTERS[row % 2 * 2 + column % 2]);
        }
    });
}

#[test]
fn a_drape_lies_once_over_the_map_with_north_at_its_top() {
    on_level_ground(RenderOptions { drape: Some(quartered()), ..basic() }, |shot| {
        for (way, colour) in
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].iter().zip(QUARTERS)
        {
            for out in [12.0, 128.0] {
                shot.assert_colour(dvec3(150.0 + way.0 * out, 0.0, 135.0 + way.1 * out), colour);
            }
        }
        assert!(shot.colour.get_pixel(60, 20)[0] > 190, "north-west is not at the top left");
    });
}
