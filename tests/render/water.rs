//! Water, from above and from below.

use escarp::Camera;
use escarp::glam::{DVec3, dvec3};
use escarp::image::{Rgba, RgbaImage};
use escarp::render::{Feature, Quality, RenderOptions};

use crate::full::{EAST_45, colour, lit, options};
use crate::map_of;
use crate::rig::{Rig, SIZE, on_gpu};

/// Red ground, which nothing else in the picture can be taken for.
pub fn flooded(quality: Quality, without: &[Feature]) -> RenderOptions {
    RenderOptions {
        texture: Some(RgbaImage::from_pixel(1, 1, Rgba([255, 0, 0, 255]))),
        water_level: Some(0.0),
        ..options(quality, without)
    }
}

#[test]
fn a_cliff_is_mirrored_as_far_down_as_it_stands_up() {
    // Its face is 300 m high, along x = 100, and the eye is 2.4 km off.
    let terrain = map_of((257, 257), (10.0, 10.0), |x, _| if x <= 10 { 300.0 } else { -60.0 });
    let at = |height: f64| dvec3(100.0, height, 1280.0);
    let scene = lit(Camera::looking_at(dvec3(2500.0, 30.0, 1280.0), at(0.0)), EAST_45);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &flooded(Quality::High, &[]));
        for size in [SIZE, SIZE * 2 + 1] {
            rig.canvas.resize(size).unwrap();
            let shot = rig.draw(&scene);
            let [cliff, sky] = [-200.0, -400.0].map(|height| colour(&shot, at(height)));
            assert!(cliff.x > 2.0 * sky.x && sky.z > sky.x + 20.0, "{cliff} {sky}");
        }
        let dull = flooded(Quality::High, &[Feature::Reflections]);
        let water = colour(&Rig::new(gpu, &terrain, &dull).draw(&scene), at(-200.0));
        assert!(water.z > water.x, "{water}");
    });
}

#[test]
fn a_cliff_is_mirrored_though_it_is_above_the_picture() {
    let terrain = map_of((257, 257), (10.0, 10.0), |x, _| if x <= 10 { 300.0 } else { -60.0 });
    let image = dvec3(100.0, -180.0, 1280.0);
    let mut camera = Camera::looking_at(dvec3(2500.0, 30.0, 1280.0), image);
    camera.fov = 3.0;
    on_gpu(|gpu| {
        let [culled, whole] = [&[][..], &[Feature::FrustumCulling]].map(|without| {
            Rig::new(gpu, &terrain, &flooded(Quality::High, without)).draw(&lit(camera, EAST_45))
        });
        let cliff = colour(&culled, image);
        assert!(cliff.x > cliff.z && culled.share_unlike(&whole, 2) == 0.0, "{cliff}");
    });
}

#[test]
fn beside_a_map_the_air_goes_on_below_the_water() {
    let terrain = map_of((257, 257), (4.0, 4.0), |_, _| -40.0);
    let eye = dvec3(-300.0, -10.0, 500.0);
    let scene = lit(Camera::looking_at(eye, eye + dvec3(1.0, 1.0, 0.0)), EAST_45);
    on_gpu(|gpu| {
        let [wet, dry] = [&[][..], &[Feature::Water]]
            .map(|without| Rig::new(gpu, &terrain, &flooded(Quality::Fast, without)).draw(&scene));
        assert_eq!(wet.share_unlike(&dry, 1), 0.0);
    });
}

#[test]
fn water_is_drawn_over_a_bed_that_is_out_of_sight() {
    let terrain = map_of((513, 513), (4.0, 4.0), |_, _| -200.0);
    let eye = dvec3(1000.0, 20.0, 2000.0);
    let scene = lit(Camera::looking_at(eye, eye + dvec3(0.0, -0.5, -1.0)), EAST_45);
    on_gpu(|gpu| {
        let shot = Rig::new(gpu, &terrain, &flooded(Quality::Fast, &[])).draw(&scene);
        assert!(shot.colour.pixels().all(|pixel| pixel[2] > pixel[0]));
    });
}

#[test]
fn under_water_the_bed_and_the_sky_fade_into_the_same_green() {
    let terrain = map_of((257, 257), (4.0, 4.0), |_, _| -40.0);
    let eye = dvec3(500.0, -38.0, 900.0);
    let scene = lit(Camera::looking_at(eye, eye - DVec3::Z), EAST_45);
    on_gpu(|gpu| {
        let shot = Rig::new(gpu, &terrain, &flooded(Quality::High, &[])).draw(&scene);
        let [near, far, above] = [(-2.0, 5.5), (-2.0, 150.0), (3.0, 150.0)]
            .map(|(up, away)| colour(&shot, eye + dvec3(0.0, up, -away)));
        assert!(near.x > 1.5 * far.x && far.y > far.x + 20.0, "{near} {far}");
        assert!(far.distance(above) < 6.0, "{far} {above}");
    });
}
