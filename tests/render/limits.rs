//! Extreme settings and failing sources end in a picture or an error, never a hang.

use escarp::glam::{DVec2, dvec3};
use escarp::render::{Feature, RenderError, RenderOptions, Renderer, Scene};

use crate::rig::{Rig, SIZE, basic, canvas, exact, looking_down, on_gpu, standing};
use crate::{grounds, map_of, rough};

#[test]
fn a_source_that_panics_gives_an_error() {
    let terrain = grounds::endless(|x, _| if x < 1e6 { 0.0 } else { panic!("off the chart") });
    on_gpu(|gpu| {
        for wait_for_terrain in [true, false] {
            let Rig { mut canvas, mut renderer } = Rig::new(gpu, &terrain, &basic());
            let scene =
                Scene { wait_for_terrain, ..Scene::new(looking_down(dvec3(2e6, 50.0, 0.0))) };
            let error =
                (0..100_000).find_map(|_| renderer.draw(&mut canvas, &scene).err()).unwrap();
            assert!(matches!(error, RenderError::Worker(_)));
            assert!(error.to_string().contains("off the chart"));
        }
    });
}

#[test]
fn any_pixel_error_and_field_of_view_give_a_picture() {
    let terrain = rough(11, (300, 200), (1.0, 1.0));
    on_gpu(|gpu| {
        for pixel_error in [f32::MAX, f32::MIN_POSITIVE] {
            let mut rig = Rig::new(gpu, &terrain, &RenderOptions { pixel_error, ..basic() });
            for fov in [0.01, 45.0, 170.0] {
                let mut camera = looking_down(dvec3(150.3, 150.0, 100.4));
                camera.fov = fov;
                assert!(rig.shoot(camera).points().count() > 0, "{pixel_error} px, {fov} degrees");
            }
        }
    });
}

#[test]
fn every_sample_of_endless_or_huge_ground_is_refused() {
    on_gpu(|gpu| {
        let huge = map_of((8194, 8193), (1.0, 1.0), |_, _| 0.0);
        for terrain in [grounds::endless(|_, _| 0.0), huge] {
            let refusal = Renderer::new(&canvas(gpu, SIZE), &terrain, &exact());
            assert!(
                matches!(refusal, Err(RenderError::Invalid(why)) if why.contains("pixel error"))
            );
        }
    });
}

#[test]
fn endless_ground_is_bounded_however_finely_it_is_asked_for() {
    // Every coarse page of this bowl is a little wrong, and nothing in it hides anything else.
    let terrain = grounds::endless(|x, z| (x * x + z * z) * 1e-8);
    let camera = standing(&terrain, DVec2::splat(100.0), 3000.0, 30.0);
    on_gpu(|gpu| {
        for options in [
            RenderOptions { pixel_error: 1e-20, ..basic() },
            RenderOptions { without: vec![Feature::AdaptiveMeshes], ..basic() },
        ] {
            let mut rig = Rig::new(gpu, &terrain, &options);
            let shot = rig.shoot(camera);
            assert!(
                shot.points().count() > 5000 && shot.triangles < 5_000_000,
                "{}",
                shot.triangles
            );
        }
    });
}

#[test]
fn ground_is_drawn_when_its_lighting_overflows_the_atlas() {
    let terrain = grounds::endless(|_, _| 0.0);
    // A narrow view asks for the finest lighting, and without culling it does so all round.
    let without = vec![Feature::FrustumCulling, Feature::OcclusionCulling];
    let mut camera = standing(&terrain, DVec2::ZERO, 9000.0, 45.0);
    camera.fov = 3.0;
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &RenderOptions { without, ..basic() });
        for height in [9000.0, 100.0] {
            camera.position.y = height;
            let shot = rig.shoot(camera);
            assert_eq!(shot.points().count(), shot.depths.len());
        }
    });
}
