//! Temporal anti-aliasing, held against a picture with many more pixels.

use escarp::glam::{DVec3, Quat, Vec3, dvec3};
use escarp::image::{Rgba, RgbaImage, imageops};
use escarp::render::{Feature, History, Quality, RenderOptions, Scene};
use escarp::{Camera, Model, Shape};

use crate::full::{EAST_45, grey, lit, plain};
use crate::map_of;
use crate::rig::{Rig, SIZE, canvas, on_gpu};

fn scene(eye: DVec3, history: History) -> Scene {
    Scene { history, ..lit(Camera::looking_at(eye, eye + dvec3(0.3, -0.35, -1.0)), EAST_45) }
}

fn squared_error(picture: &RgbaImage, truth: &RgbaImage) -> f64 {
    picture.iter().zip(truth.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum()
}

#[test]
fn converged_and_running_pictures_are_truer_than_one_frame_and_the_first_is_always_the_same() {
    // Dark pillars against the sky are all edges.
    let pillars = |x: u32, z: u32| if x % 9 < 2 && z % 13 < 2 { 60.0 } else { 0.0 };
    let terrain = map_of((60, 60), (3.0, 3.0), pillars);
    let options = RenderOptions {
        texture: Some(RgbaImage::from_pixel(1, 1, Rgba([10; 4]))),
        without: vec![
            Feature::Clouds,
            Feature::Exposure,
            Feature::Bloom,
            Feature::AmbientOcclusion,
        ],
        pixel_error: 0.0,
        ..Default::default()
    };
    let along = |step: u32| {
        let eye = dvec3(40.0 + 0.11 * f64::from(step), 30.0, 176.0);
        Camera::looking_at(eye, eye + dvec3(0.3 + 0.003 * f64::from(step), 0.3, -1.0))
    };
    on_gpu(|gpu| {
        let at = |step, history| Scene { history, ..lit(along(step), EAST_45) };
        let large = Rig::on(canvas(gpu, SIZE * 4), &terrain, &options).draw(&at(20, History::None));
        let truth = imageops::thumbnail(&large.colour, SIZE.x, SIZE.y);
        let mut rig = Rig::new(gpu, &terrain, &options);
        let converged = rig.draw(&at(20, History::Converged));
        let running =
            (0..=20).map(|step| rig.draw(&at(step, History::Running))).reduce(|_, last| last);
        let alone = rig.draw(&at(20, History::None));

        let [converged_error, running_error, error] =
            [&converged, &running.unwrap(), &alone].map(|shot| squared_error(&shot.colour, &truth));
        assert!(
            converged_error < 0.5 * error && running_error < 0.6 * error,
            "{converged_error} {running_error} {error}"
        );
        assert!(rig.draw(&at(20, History::Converged)).colour == converged.colour);
        assert!(converged.depths == alone.depths);
    });
}

#[test]
fn a_body_leaves_no_ghost() {
    let eye = dvec3(1280.0, 104.0, 1280.0);
    let ball = |x: f64| Model {
        shape: Shape::Ball,
        position: eye + dvec3(x, -2.5, -8.0),
        rotation: Quat::IDENTITY,
        half_size: Vec3::splat(0.7),
        colour: [255, 0, 0, 255],
    };
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plain(), &grey(Quality::High));
        let mut reds = |x, history| {
            let shot = rig.draw(&Scene { models: vec![ball(x)], ..scene(eye, history) });
            shot.colour.pixels().filter(|it| it[0] > it[1].saturating_add(20)).count()
        };
        let moving = (0..12)
            .map(|step| reds(0.3 * f64::from(step), History::Running))
            .reduce(|_, last| last);
        let (moving, alone) = (moving.unwrap(), reds(3.3, History::None));
        assert!(alone > 200 && moving < alone + alone / 10, "{moving} {alone}");
    });
}
