//! High quality's light and trees, close to.

use escarp::glam::{DVec2, DVec3, Quat, UVec2, Vec3, dvec3};
use escarp::heights::{Landscape, PropKind};
use escarp::render::{Feature, Quality, Scene, Sun};
use escarp::{Camera, Model, Shape};

use crate::full::{EAST_45, brightness, colour, grey, lit, options, plain};
use crate::map_of;
use crate::rig::{Rig, canvas, looking_down, on_gpu};

const MIDDLE: DVec3 = dvec3(1280.0, 100.0, 1280.0);

fn ball(position: DVec3, radius: f64) -> Vec<Model> {
    let half_size = Vec3::splat(radius as f32);
    vec![Model {
        shape: Shape::Ball,
        position,
        rotation: Quat::IDENTITY,
        half_size,
        colour: [200; 4],
    }]
}

#[test]
fn shadows_fall_where_geometry_says_in_each_cascade() {
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plain(), &grey(Quality::High));
        for away in [15.0, 80.0, 400.0] {
            let (spot, radius) = (MIDDLE - DVec3::Z * away, away / 40.0);
            let mut camera = Camera::looking_at(MIDDLE + DVec3::Y * (away / 3.0).min(20.0), spot);
            camera.fov = 10.0;
            let models = ball(spot + dvec3(4.0, 4.0, 0.0) * radius, radius);
            let shot = rig.draw(&Scene { models, ..lit(camera, EAST_45) });
            let [shade, open] =
                [0.0, -3.0].map(|aside| brightness(&shot, spot + DVec3::X * aside * radius));
            assert!(shade < 0.85 * open, "{away}: {shade} {open}");
        }
    });
}

#[test]
fn occlusion_darkens_the_ground_beside_a_body_and_leaves_a_plain_alone() {
    let (sun, camera) =
        (Sun { azimuth: 0.0, elevation: -2.0 }, looking_down(MIDDLE + DVec3::Y * 6.0));
    let scene = Scene { models: ball(MIDDLE, 0.6), ..lit(camera, sun) };
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plain(), &grey(Quality::High));
        rig.renderer.set_feature(Feature::Exposure, false);
        let with = rig.draw(&scene);
        rig.renderer.set_feature(Feature::AmbientOcclusion, false);
        let without = rig.draw(&scene);
        let share = |radius: f64| {
            let ring = (0..24).map(|step| DVec2::from_angle(f64::from(step) * 0.26) * radius);
            let ring = ring.map(|it| MIDDLE + dvec3(it.x, 0.0, it.y));
            ring.map(|at| brightness(&with, at) / brightness(&without, at)).sum::<f32>() / 24.0
        };
        assert!(share(0.65) < 0.9 && share(2.0) > 0.99, "{} {}", share(0.65), share(2.0));
    });
}

#[test]
fn night_is_dim_and_blue_and_a_moon_opposite_the_sun_casts_shadows() {
    let terrain =
        map_of((257, 257), (10.0, 10.0), |x, _| if (126..=130).contains(&x) { 300.0 } else { 0.0 });
    let (camera, at) = (looking_down(dvec3(1280.0, 2200.0, 1280.0)), |x| dvec3(x, 0.0, 1280.0));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &grey(Quality::High));
        let night = rig.draw(&lit(camera, Sun { azimuth: 270.0, elevation: -45.0 }));
        let (open, shade) = (colour(&night, at(1500.0)), colour(&night, at(1100.0)));
        assert!(
            (20.0..100.0).contains(&open.y) && open.z > open.x && shade.y < 0.8 * open.y,
            "{open} {shade}"
        );
    });
}

#[test]
fn a_body_hides_the_flare() {
    let (eye, to_sun) = (MIDDLE + DVec3::Y * 2.0, EAST_45.direction().as_dvec3());
    let scene = lit(Camera::looking_at(eye, eye + to_sun + DVec3::Z * 0.2), EAST_45);
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plain(), &grey(Quality::High));
        let mut flared = |scene: &Scene| {
            let [on, off] = [true, false].map(|on| {
                rig.renderer.set_feature(Feature::Flare, on);
                rig.draw(scene)
            });
            on.share_unlike(&off, 2)
        };
        assert!(flared(&scene) > 0.1);
        assert_eq!(flared(&Scene { models: ball(eye + to_sun * 10.0, 0.5), ..scene.clone() }), 0.0);
    });
}

#[test]
fn a_wood_covers_as_much_and_is_as_green_whether_it_is_meshes_or_impostors() {
    let terrain = map_of((257, 257), (10.0, 10.0), |_, row| 1500.0 - 4.0 * f64::from(row));
    let trees = Landscape::new(&terrain, None).props([900.0; 2].into(), [1600.0; 2].into());
    let neighbours = |at: &DVec3| trees.iter().filter(|it| it.base.distance(*at) < 40.0).count();
    let bases =
        trees.iter().filter(|it| it.kind != PropKind::Boulder).step_by(40).map(|it| it.base);
    let wood = bases.max_by_key(neighbours).unwrap();
    let mut camera = Camera::looking_at(wood + dvec3(0.0, 50.0, 160.0), wood);
    camera.fov = 12.0;
    on_gpu(|gpu| {
        // A larger picture keeps meshes further out.
        let [impostors, meshes] = [80, 400].map(|side| {
            let options = options(Quality::High, &[Feature::Undergrowth, Feature::Exposure]);
            let shot = Rig::on(canvas(gpu, UVec2::splat(side)), &terrain, &options)
                .draw(&lit(camera, EAST_45));
            let covered = shot.points().filter(|at| at.y > 1502.0 - 0.4 * at.z).count() as f32;
            let green = shot.colour.pixels().map(|it| f32::from(it[1])).sum::<f32>();
            [covered, green].map(|sum| sum / (side * side) as f32)
        });
        assert!(meshes[0] > 0.4, "{meshes:?}");
        assert!(
            (0..2).all(|it| (impostors[it] / meshes[it] - 1.0).abs() < 0.12),
            "{impostors:?} {meshes:?}"
        );
    });
}
