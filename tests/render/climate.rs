//! Climates, clouds and exposure.

use escarp::Camera;
use escarp::glam::{DVec3, Vec3, dvec3};
use escarp::landscape::{Climate, Cover};
use escarp::render::{Feature, Quality, RenderOptions, Scene, Sun};

use crate::map_of;
use crate::rig::{Rig, Shot, looking_down, on_gpu};

fn mean_colour(shot: &Shot) -> Vec3 {
    let sum: Vec3 =
        shot.colour.pixels().map(|it| Vec3::from([it[0], it[1], it[2]].map(f32::from))).sum();
    sum / shot.depths.len() as f32
}

#[test]
fn each_climate_covers_the_same_plain_in_its_own_way() {
    let terrain = map_of((200, 200), (30.0, 30.0), |_, _| 1000.0);
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let draw = |climate, snow_line| {
                let cover = Cover { climate: Some(climate), snow_line, tree_line: None };
                let options = RenderOptions {
                    cover,
                    quality,
                    without: vec![Feature::Haze],
                    ..Default::default()
                };
                mean_colour(
                    &Rig::new(gpu, &terrain, &options)
                        .shoot(looking_down(dvec3(3000.0, 3500.0, 3000.0))),
                )
            };
            let (green, sand, dust) = (
                draw(Climate::Alpine, None),
                draw(Climate::Desert, None),
                draw(Climate::Airless, None),
            );
            assert!(green.y > green.x && green.y > 1.3 * green.z, "{green}");
            assert!(sand.x > 1.1 * sand.y && sand.y > 1.1 * sand.z, "{sand}");
            assert!(dust.max_element() - dust.min_element() < 8.0, "{dust}");
            for snow in [draw(Climate::Arctic, None), draw(Climate::Temperate, Some(200.0))] {
                assert!(snow.min_element() > 190.0, "{snow}");
            }
        }
    });
}

#[test]
fn clouds_lie_at_a_height_of_their_own_and_mountains_stand_through_them() {
    // An alpine map's are from 5,630 to 6,530 m.
    let shows_clouds = |ground: f64, eye: f64, rise: f64| {
        let (terrain, mut share) = (map_of((300, 300), (500.0, 500.0), |_, _| ground), 0.0);
        let eye = dvec3(75_000.0, eye, 75_000.0);
        let mut camera = Camera::looking_at(eye, eye + dvec3(1.0, rise, 0.0));
        camera.fov = 30.0;
        on_gpu(|gpu| {
            let without = vec![Feature::Shadows, Feature::Exposure, Feature::Bloom, Feature::Trees];
            let mut rig = Rig::new(gpu, &terrain, &RenderOptions { without, ..Default::default() });
            let cloudy = rig.shoot(camera);
            rig.renderer.set_feature(Feature::Clouds, false);
            share = cloudy.share_unlike(&rig.shoot(camera), 4);
        });
        share > 0.005
    };
    assert!(shows_clouds(0.0, 2000.0, 0.3) && !shows_clouds(0.0, 2000.0, -0.4));
    assert!(shows_clouds(0.0, 8000.0, -0.3) && !shows_clouds(0.0, 8000.0, 0.4));
    assert!(!shows_clouds(6700.0, 8000.0, -0.3));
}

#[test]
fn exposure_lifts_shade_and_leaves_a_bright_picture_alone() {
    let terrain =
        map_of((200, 200), (30.0, 30.0), |column, _| if column < 20 { 4000.0 } else { 500.0 });
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions::default());
        let mut gain = |camera: Camera| {
            let scene =
                Scene { sun: Sun { azimuth: 270.0, elevation: 20.0 }, ..Scene::new(camera) };
            let [adapted, fixed] = [true, false].map(|adapts| {
                rig.renderer.set_feature(Feature::Exposure, adapts);
                mean_colour(&rig.draw(&scene)).y
            });
            adapted / fixed
        };
        let high = dvec3(3000.0, 5000.0, 3000.0);
        assert!(gain(looking_down(high.with_y(600.0))) > 1.4);
        assert!((gain(Camera::looking_at(high, high + DVec3::ONE)) - 1.0).abs() < 0.03);
    });
}
