//! The lens flare, alone and behind a ridge.

use escarp::Camera;
use escarp::glam::{DVec3, Vec3, dvec3, vec3};
use escarp::gpu::{Blend, Gpu};
use escarp::image::RgbaImage;
use escarp::render::{Feature, Flare, Quality, RenderOptions, Scene, Sun};

use crate::map_of;
use crate::rig::{Rig, SIZE, canvas, on_gpu};

const GREY: u8 = 102;

/// The flare on grey, for a camera that looks north.
fn alone(gpu: &Gpu, to_sun: Vec3, blend: Blend) -> RgbaImage {
    let mut canvas = canvas(gpu, SIZE);
    let mut flare = Flare::new(&canvas).unwrap();
    let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z);
    flare.update(&camera, SIZE, to_sun.normalize(), 0.0, || 1.0);
    let draw = |pass: &mut escarp::gpu::Pass| flare.draw(pass, Vec3::ONE, blend);
    canvas.draw([f32::from(GREY) / 255.0; 3], |frame| frame.pass("flare", draw)).unwrap();
    canvas.read_colour().unwrap()
}

fn light(picture: &RgbaImage) -> f64 {
    picture.iter().copied().map(f64::from).sum()
}

#[test]
fn added_it_only_brightens_and_blended_it_darkens_too() {
    let to_sun = vec3(0.25, 0.125, -1.0);
    on_gpu(|gpu| {
        let added = alone(gpu, to_sun, Blend::Additive);
        assert!(added.iter().all(|&value| value >= GREY));
        // The focal length is 154.5 pixels. The far side of the centre has only faint sprites.
        assert_eq!(added.get_pixel(96 + 38, 64 - 20).0, [255; 4]);
        assert!((GREY + 1..200).contains(&added.get_pixel(96 - 16, 64 + 8)[2]));
        assert!(alone(gpu, to_sun, Blend::Alpha).iter().any(|&value| value < GREY - 20));
    });
}

#[test]
fn it_is_absent_when_the_sun_is_behind_or_beside_the_camera() {
    on_gpu(|gpu| {
        for to_sun in [vec3(0.1, 0.1, 1.0), Vec3::X] {
            let picture = alone(gpu, to_sun, Blend::Additive);
            assert!(picture.pixels().all(|pixel| pixel.0 == [GREY, GREY, GREY, 255]));
        }
    });
}

#[test]
fn a_ridge_hides_it_gradually() {
    let terrain =
        map_of((65, 65), (10.0, 10.0), |_, row| (200.0 - 10.0 * f64::from(row)).clamp(0.0, 100.0));
    // The ridge's top stands 12.7 degrees high, and the sun is a degree wide.
    let mut scene =
        Scene::new(Camera::looking_at(dvec3(320.0, 10.0, 500.0), dvec3(320.0, 100.0, 100.0)));
    on_gpu(|gpu| {
        let [mut with, mut without] = [vec![Feature::Trees], vec![Feature::Trees, Feature::Flare]]
            .map(|without| {
                Rig::new(
                    gpu,
                    &terrain,
                    &RenderOptions { without, quality: Quality::Fast, ..Default::default() },
                )
            });
        let added = [11.6, 12.4, 12.6, 12.8, 13.6].map(|elevation| {
            scene.sun = Sun { azimuth: 0.0, elevation };
            scene.seconds += 10.0;
            light(&with.draw(&scene).colour) - light(&without.draw(&scene).colour)
        });
        assert!(added[0] == 0.0 && added.is_sorted_by(|less, more| less < more), "{added:?}");
    });
}
