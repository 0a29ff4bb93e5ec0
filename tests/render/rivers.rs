//! Water that belongs to the ground: lakes at their own heights, and rivers.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, Vec2, dvec3};
use escarp::heights::Terrain;
use escarp::render::{Feature, Quality, Scene};

use crate::full::{EAST_45, colour, lit};
use crate::grounds::watered;
use crate::rig::{Rig, SIZE, looking_down, on_gpu};
use crate::water::flooded;

/// A round lake at 600 m, under a cliff along x = -300, and another at 200 m on the plain beside it.
fn two_lakes() -> Terrain {
    watered(|x, z| {
        let (level, middle) = if x < 400.0 { (600.0, 0.0) } else { (200.0, 900.0) };
        let away = DVec2::new(x - middle, z).length();
        let ground = if x < -300.0 { 700.0 } else { level + (0.2 * (away - 250.0)).min(2.0) };
        (ground, if away < 330.0 { level } else { f64::NEG_INFINITY }, Vec2::ZERO)
    })
}

#[test]
fn each_lake_is_drawn_and_picked_at_its_own_height_and_ends_at_its_shore() {
    let scene = lit(looking_down(dvec3(450.0, 3000.0, 0.0)), EAST_45);
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let mut rig = Rig::new(gpu, &two_lakes(), &flooded(quality, &[]));
            let shot = rig.draw(&scene);
            for middle in [dvec3(0.0, 600.0, 0.0), dvec3(900.0, 200.0, 0.0)] {
                let [lake, shore] = [205.0, 290.0].map(|z| colour(&shot, middle + DVec3::Z * z));
                assert!(lake.z > lake.x && shore.x > shore.z, "{lake} {shore}");

                let over = lit(looking_down(middle + DVec3::Y * 500.0), EAST_45);
                rig.draw(&over);
                let pick = rig.renderer.pick(&over.camera, SIZE, SIZE.as_dvec2() / 2.0).unwrap();
                assert!(pick.point.distance(middle) < 0.5, "{pick:?}");
            }
        }
    });
}

#[test]
fn a_high_lake_mirrors_a_cliff_about_its_own_surface() {
    let at = |height: f64| dvec3(-300.0, 600.0 + height, 0.0);
    let mut camera = Camera::looking_at(dvec3(240.0, 630.0, 0.0), at(-100.0));
    camera.fov = 14.0;
    on_gpu(|gpu| {
        let shot =
            Rig::new(gpu, &two_lakes(), &flooded(Quality::High, &[])).draw(&lit(camera, EAST_45));
        let [cliff, sky] = [-70.0, -130.0].map(|height| colour(&shot, at(height)));
        assert!(cliff.x > 1.3 * sky.x && sky.z > sky.x + 20.0, "{cliff} {sky}");
    });
}

#[test]
fn fast_water_is_white_and_its_foam_moves_with_it() {
    let draw = |gpu: &_, speed: f32, seconds: f64| {
        let terrain = watered(move |_, _| (80.0, 100.0, Vec2::X * speed));
        // A pixel is a tenth of a metre, and x runs to the right.
        let eye = dvec3(0.0, 100.0 + 15.45, 0.0);
        let camera = Camera::looking_at(eye, dvec3(0.0, 100.0, -1e-3));
        let options = flooded(Quality::High, &[Feature::Exposure, Feature::TemporalAa]);
        Rig::new(gpu, &terrain, &options).draw(&Scene { seconds, ..lit(camera, EAST_45) }).colour
    };
    on_gpu(|gpu| {
        let [calm, before, after] =
            [(0.5, 0.0), (3.0, 0.0), (3.0, 0.1)].map(|it| draw(gpu, it.0, it.1));
        let red = |picture: &escarp::image::RgbaImage| {
            picture.pixels().map(|it| u32::from(it[0])).sum::<u32>()
        };
        assert!(red(&before) > red(&calm) * 3 / 2);
        let misfit = |&shift: &i32| -> u32 {
            let inner = before.enumerate_pixels().filter(|(x, ..)| (8..SIZE.x - 8).contains(x));
            inner
                .map(|(x, y, it)| {
                    u32::from(it[1].abs_diff(after[(x.wrapping_add_signed(shift), y)][1]))
                })
                .sum()
        };
        assert_eq!((-8..=8).min_by_key(misfit), Some(3));
    });
}
