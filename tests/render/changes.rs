//! What a renderer's setters do between frames.

use escarp::Camera;
use escarp::glam::{DVec3, dvec3};
use escarp::gpu::{Gpu, GpuOptions};
use escarp::heights::{Placement, Terrain};
use escarp::render::{Feature, Quality, RenderError, RenderOptions, Scene};

use crate::rig::{Rig, SIZE, Shot, basic, canvas, exact, looking_down, on_gpu};
use crate::{map_of, rough};

fn hills() -> Terrain {
    rough(3, (200, 200), (10.0, 10.0))
}

fn over_the_hills() -> Camera {
    Camera::looking_at(dvec3(300.0, 500.0, 300.0), dvec3(1000.0, -100.0, 1000.0))
}

#[test]
fn each_change_gives_the_picture_of_a_renderer_that_was_made_with_it() {
    type Change = fn(&mut RenderOptions, &mut Terrain);
    let changes: [Change; _] = [
        |options, _| options.water_level = Some(-60.0),
        |options, _| options.water_level = Some(40.0),
        |options, _| options.quality = Quality::High,
        |options, _| options.water_level = Some(-20.0),
        |_, terrain| *terrain = hills().exaggerated(1.5),
        |options, _| options.without = vec![Feature::Shadows],
        |options, _| options.pixel_error = 12.0,
        |options, _| (options.water_level, options.quality) = (None, Quality::Fast),
    ];
    on_gpu(|gpu| {
        let (mut options, mut terrain) =
            (RenderOptions { quality: Quality::Fast, ..Default::default() }, hills());
        let mut rig = Rig::new(gpu, &terrain, &options);
        let mut before = rig.shoot(over_the_hills());
        for (number, change) in changes.iter().enumerate() {
            let (renderer, range) = (&mut rig.renderer, terrain.source().range());
            change(&mut options, &mut terrain);
            renderer.set_water_level(options.water_level).unwrap();
            renderer.set_pixel_error(options.pixel_error).unwrap();
            renderer.set_quality(options.quality);
            renderer.set_feature(Feature::Shadows, options.has(Feature::Shadows));
            if terrain.source().range() != range {
                renderer.set_terrain(&terrain).unwrap();
            }
            let changed = rig.shoot(over_the_hills());
            let fresh = Rig::new(gpu, &terrain, &options).shoot(over_the_hills());
            assert!(changed.share_unlike(&fresh, 3) < 0.001, "change {number}");
            assert!(changed.share_unlike(&before, 3) > 0.005, "change {number} did nothing");
            before = changed;
        }
    });
}

#[test]
fn a_window_shows_the_old_ground_whole_until_the_new_is_ready() {
    let plateau = map_of((400, 400), (5.0, 5.0), |_, _| 100.0);
    let camera = looking_down(dvec3(1000.0, 900.0, 1000.0));
    let height = |shot: Shot| {
        let first = 900.0 - shot.depths[0];
        assert!(shot.depths.iter().all(|depth| (900.0 - depth - first).abs() < 0.1));
        first.round()
    };
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plateau, &basic());
        rig.shoot(camera);
        rig.renderer.set_terrain(&plateau.clone().exaggerated(2.0)).unwrap();
        let mut heights = vec![height(rig.stream(camera))];
        // A second change comes while the first is being built.
        rig.renderer
            .set_placement(Placement { scale: dvec3(1.0, 1.5, 1.0), ..Default::default() })
            .unwrap();
        while rig.renderer.is_streaming() {
            heights.push(height(rig.stream(camera)));
        }
        heights.dedup();
        assert_eq!(heights, [100.0, 200.0, 300.0]);
    });
}

#[test]
fn an_exaggerated_terrain_is_drawn_where_its_queries_say() {
    on_gpu(|gpu| {
        let (mut rig, steep) = (Rig::new(gpu, &hills(), &exact()), hills().exaggerated(1.7));
        let [usual, raised] = [&hills(), &steep].map(|it| it.height_at(555.0, 777.0).unwrap());
        assert!((raised / usual - 1.7).abs() < 1e-4);
        rig.renderer.set_terrain(&steep).unwrap();
        rig.shoot(over_the_hills()).assert_exact(&steep);
        for factor in [-1.0, f32::NAN, f32::INFINITY] {
            assert!(rig.renderer.set_terrain(&hills().exaggerated(factor)).is_err());
        }
        assert!(rig.renderer.set_water_level(Some(f32::NAN)).is_err());
        rig.shoot(over_the_hills()).assert_exact(&steep);
    });
}

#[test]
fn a_canvas_on_another_gpu_is_refused_before_anything_is_used() {
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &hills(), &RenderOptions::default());
        let mut foreign = canvas(&Gpu::new(&GpuOptions::default()).unwrap(), SIZE * 2);
        let scene = Scene::new(Camera::looking_at(DVec3::splat(500.0), DVec3::ZERO));
        let refusal = rig.renderer.draw(&mut foreign, &scene).unwrap_err();
        assert!(matches!(refusal, RenderError::Invalid(cause) if cause.contains("another GPU")));
        assert!(rig.draw(&scene).points().next().is_some());
    });
}
