//! Whole pictures against ones that were kept, so that moving code can't change them unnoticed.
//! Run with `ESCARP_KEEP_PICTURES=1` to keep new ones, and then look at them.

use std::path::Path;

use escarp::glam::{Quat, UVec2, Vec3, dvec3};
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::heights::{Endless, Terrain};
use escarp::image::{self, RgbImage, imageops};
use escarp::render::{Quality, RenderOptions, Scene, Sun};
use escarp::{Camera, Model, Shape};

use crate::rig::{Rig, basic, on_gpu};
use crate::rough;

const SIZE: UVec2 = UVec2::new(320, 180);
/// Drivers place edges and filter textures differently, so blocks of this side are compared.
const BLOCK: u32 = 4;
/// In 8-bit levels.
const MOST_MEAN_DIFFERENCE: f64 = 2.0;
const WRONG_BLOCK: u8 = 24;
const MOST_WRONG_SHARE: f64 = 0.005;

fn assert_as_kept(name: &str, terrain: &Terrain, options: &RenderOptions, scene: &Scene) {
    on_gpu(|gpu| {
        let canvas =
            CanvasOptions { size: SIZE, samples: 4, keep_depth: true, ..Default::default() };
        let shot = Rig::on(Canvas::new(gpu, canvas).unwrap(), terrain, options).draw(scene);
        let drawn = image::DynamicImage::from(shot.colour).into_rgb8();
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/render/golden/{name}.png"));
        if std::env::var_os("ESCARP_KEEP_PICTURES").is_some() {
            drawn.save(&path).unwrap();
        }
        let blocks =
            |picture: &RgbImage| imageops::thumbnail(picture, SIZE.x / BLOCK, SIZE.y / BLOCK);
        let (drawn, kept) = (blocks(&drawn), blocks(&image::open(path).unwrap().into_rgb8()));
        let gaps: Vec<u8> = (drawn.pixels().zip(kept.pixels()))
            .map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap())
            .collect();
        let mean = gaps.iter().copied().map(f64::from).sum::<f64>() / gaps.len() as f64;
        let wrong =
            gaps.iter().filter(|&&gap| gap > WRONG_BLOCK).count() as f64 / gaps.len() as f64;
        assert!(
            mean <= MOST_MEAN_DIFFERENCE && wrong <= MOST_WRONG_SHARE,
            "{name}: {mean} {wrong}"
        );
    });
}

fn assert_as_kept_at_both_qualities(name: &str, terrain: &Terrain, scene: &Scene) {
    for (quality, suffix) in [(Quality::Fast, "fast"), (Quality::High, "high")] {
        let options = RenderOptions { quality, water_level: Some(0.0), ..Default::default() };
        assert_as_kept(&format!("{name}-{suffix}"), terrain, &options, scene);
    }
}

#[test]
fn a_river_under_mountains() {
    let world = Endless::new(0);
    let (eye, target) = world.viewpoint();
    let sun = Sun { azimuth: 103.0, elevation: 24.0 };
    let scene = Scene { sun, ..Scene::new(Camera::looking_at(eye, target)) };
    assert_as_kept_at_both_qualities("river", &Terrain::new(world), &scene);
}

#[test]
fn a_meadow_with_a_box_in_it() {
    let terrain = Terrain::new(Endless::new(0));
    let eye = dvec3(-34_890.0, terrain.height_at(-34_890.0, 64_561.0).unwrap() + 1.7, 64_561.0);
    let mut scene = Scene::new(Camera::looking_at(eye, eye + dvec3(-309.0, 35.0, 950.0)));
    scene.sun = Sun { azimuth: 130.0, elevation: 18.0 };
    scene.models.push(Model {
        shape: Shape::Box,
        position: eye + dvec3(-1.0, -0.8, 7.0),
        rotation: Quat::from_rotation_y(0.4),
        half_size: Vec3::splat(0.6),
        colour: [220, 70, 50, 255],
    });
    assert_as_kept_at_both_qualities("meadow", &terrain, &scene);
}

#[test]
fn a_map_from_outside() {
    let terrain = rough(2, (400, 300), (30.0, 30.0));
    let camera = Camera::looking_at(dvec3(3000.0, 7000.0, 17_000.0), dvec3(6000.0, 0.0, 5000.0));
    assert_as_kept("map-basic", &terrain, &basic(), &Scene::new(camera));
    assert_as_kept_at_both_qualities("map", &terrain, &Scene::new(camera));
}
