//! The full look, held against what light and geometry must do.

use escarp::glam::{DVec3, Quat, Vec3, dvec3};
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::heights::{Landscape, PropKind, Terrain};
use escarp::image::{Rgba, RgbaImage};
use escarp::render::{Feature, Look, Quality, RenderOptions, Scene, Sun};
use escarp::{Camera, Model, Shape};

use crate::rig::{Rig, SIZE, Shot, canvas, looking_down, on_gpu};
use crate::{grounds, map_of};

pub const EAST_45: Sun = Sun { azimuth: 90.0, elevation: 45.0 };

pub fn options(quality: Quality, without: &[Feature]) -> RenderOptions {
    let without = [without, &[Feature::Flare, Feature::Clouds]].concat();
    RenderOptions { quality, without, ..Default::default() }
}

/// One even grey, so that only the light differs from place to place.
pub fn grey(quality: Quality) -> RenderOptions {
    RenderOptions {
        texture: Some(RgbaImage::from_pixel(1, 1, Rgba([150; 4]))),
        ..options(quality, &[])
    }
}

pub fn plain() -> Terrain {
    map_of((257, 257), (10.0, 10.0), |_, _| 100.0)
}

pub fn lit(camera: Camera, sun: Sun) -> Scene {
    Scene { sun, ..Scene::new(camera) }
}

pub fn colour(shot: &Shot, place: DVec3) -> Vec3 {
    Vec3::from(shot.colour_at(place).map(f32::from))
}

pub fn brightness(shot: &Shot, place: DVec3) -> f32 {
    colour(shot, place).element_sum() / 3.0
}

#[test]
fn a_wall_casts_a_blue_shadow_as_long_as_geometry_says_and_it_follows_the_sun() {
    // 300 m high, along x = 1,260 to 1,300.
    let terrain =
        map_of(
            (257, 257),
            (10.0, 10.0),
            |column, _| if (126..=130).contains(&column) { 300.0 } else { 0.0 },
        );
    let (camera, at) = (looking_down(dvec3(1280.0, 2200.0, 1280.0)), |x| dvec3(x, 0.0, 1280.0));
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let mut rig = Rig::new(gpu, &terrain, &grey(quality));
            let morning = rig.draw(&lit(camera, EAST_45));
            let (shade, open) = (colour(&morning, at(1020.0)), colour(&morning, at(900.0)));
            assert!(
                shade.x < 0.7 * open.x && shade.z / shade.x > 1.2 * open.z / open.x,
                "{shade} {open}"
            );
            assert!(brightness(&morning, at(1500.0)) > 0.9 * brightness(&morning, at(900.0)));

            // At this elevation the shadow is 600 m long.
            let evening = rig.draw(&lit(camera, Sun { azimuth: 270.0, elevation: 26.565 }));
            assert!(brightness(&evening, at(1820.0)) < 0.75 * brightness(&evening, at(1980.0)));
            assert!(brightness(&evening, at(1020.0)) > 0.9 * brightness(&evening, at(1980.0)));
        }
    });
}

#[test]
fn a_body_casts_its_shadow_away_from_the_sun() {
    let ball = Model {
        shape: Shape::Ball,
        position: dvec3(1280.0, 108.0, 1280.0),
        rotation: Quat::IDENTITY,
        half_size: Vec3::splat(2.0),
        colour: [255; 4],
    };
    let scene =
        Scene { models: vec![ball], ..lit(looking_down(dvec3(1280.0, 130.0, 1280.0)), EAST_45) };
    on_gpu(|gpu| {
        let shot = Rig::new(gpu, &plain(), &grey(Quality::Fast)).draw(&scene);
        let [west, east] = [1272.0, 1288.0].map(|x| brightness(&shot, dvec3(x, 100.0, 1280.0)));
        assert!(west < 0.75 * east, "{west} {east}");
    });
}

#[test]
fn the_sky_is_blue_at_noon_and_warm_round_a_setting_sun() {
    let eye = dvec3(1280.0, 200.0, 1280.0);
    let camera = Camera::looking_at(eye, eye + dvec3(-1.0, 0.2, 0.0));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &plain(), &options(Quality::Fast, &[]));
        let noon = colour(&rig.draw(&lit(camera, EAST_45)), eye + dvec3(-1.0, 0.5, 0.0));
        assert!(noon.z > noon.y + 20.0 && noon.y > noon.x + 20.0, "{noon}");
        let dusk = colour(
            &rig.draw(&lit(camera, Sun { azimuth: 270.0, elevation: 1.0 })),
            eye + dvec3(-1.0, 0.02, 0.2),
        );
        assert!(dusk.x > dusk.z + 20.0, "{dusk}");
    });
}

#[test]
fn haze_deepens_with_distance_until_it_meets_the_sky() {
    let terrain = map_of((257, 257), (4000.0, 4000.0), |_, _| 0.0);
    let eye = dvec3(512e3, 900.0, 512e3);
    let scene = lit(Camera::looking_at(eye, eye + dvec3(0.0, -0.1, -1.0)), EAST_45);
    on_gpu(|gpu| {
        let shot = Rig::new(
            gpu,
            &terrain,
            &RenderOptions { texture: Some(RgbaImage::new(1, 1)), ..grey(Quality::Fast) },
        )
        .draw(&scene);
        let sky = colour(&shot, eye + dvec3(0.0, 0.01, -1.0));
        let gaps = [2e3, 1e4, 4e4, 3e5]
            .map(|away| colour(&shot, dvec3(eye.x, 0.0, eye.z - away)).distance(sky));
        assert!(gaps.is_sorted_by(|near, far| near > far) && gaps[3] < 0.2 * gaps[0], "{gaps:?}");
    });
}

#[test]
fn water_grass_rock_and_snow_lie_where_height_and_slope_put_them() {
    // From the west: a basin, a meadow, a cliff and a high plateau.
    let terrain = map_of((257, 257), (100.0, 100.0), |column, _| match column {
        0..60 => -50.0,
        60..130 => 100.0,
        _ => (100.0 + f64::from(column - 130) * 180.0).min(4600.0),
    });
    let scene = lit(
        looking_down(dvec3(12_800.0, 25_000.0, 12_800.0)),
        Sun { azimuth: 270.0, elevation: 60.0 },
    );
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let options =
                RenderOptions { water_level: Some(0.0), ..options(quality, &[Feature::Haze]) };
            let shot = Rig::new(gpu, &terrain, &options).draw(&scene);
            let [water, grass, rock, snow] = [3e3, 9e3, 14e3, 20e3].map(|x| {
                colour(&shot, dvec3(x, terrain.height_at(x, 12_800.0).unwrap(), 12_800.0))
            });
            assert!(water.z > water.x + 20.0, "{water}");
            assert!(grass.y > grass.z + 20.0 && grass.y >= grass.x, "{grass}");
            assert!(rock.max_element() - rock.min_element() < 30.0 && rock.y < 190.0, "{rock}");
            assert!(snow.min_element() > 200.0, "{snow}");
        }
    });
}

#[test]
fn a_tree_is_drawn_where_the_landscape_says_and_as_tall() {
    let terrain = plain();
    let props = Landscape::new(&terrain, None).props([1000.0; 2].into(), [1600.0; 2].into());
    let tree = props.iter().find(|prop| prop.kind != PropKind::Boulder).unwrap();
    let mut camera = looking_down(tree.base + DVec3::Y * 60.0);
    camera.fov = 3.0;
    on_gpu(|gpu| {
        let highest = |without: &[Feature]| {
            let shot = Rig::new(gpu, &terrain, &options(Quality::Fast, without)).shoot(camera);
            shot.points().map(|point| point.y - 100.0).fold(f64::MIN, f64::max)
        };
        assert!((highest(&[]) / f64::from(tree.height) - 1.0).abs() < 0.15);
        assert!(highest(&[Feature::Trees]).abs() < 0.01);
    });
}

#[test]
fn leaves_thin_away_near_the_camera_when_asked() {
    let terrain = plain();
    let props = Landscape::new(&terrain, None).props([1000.0; 2].into(), [1600.0; 2].into());
    let tree = props.iter().find(|prop| prop.kind != PropKind::Boulder).unwrap();
    let camera = looking_down(tree.base + DVec3::Y * f64::from(tree.height + 1.0));
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &options(Quality::Fast, &[]));
        let [leafy, bare] = [0.0, 14.0].map(|leaves_from| {
            let shot = rig.draw(&Scene { leaves_from, ..Scene::new(camera) });
            shot.rays().filter(|&(_, distance)| distance < 8.0).count()
        });
        assert!(leafy > 2000 && bare < leafy / 5, "{leafy} {bare}");
    });
}

#[test]
fn grass_stands_on_a_meadow_and_not_on_a_cliff() {
    on_gpu(|gpu| {
        // A pixel spans 5 cm of the cliff's height, and drivers round its corners differently.
        for (rise, expected) in [(0.0, 0.1..0.7), (20.0, -0.05..0.01)] {
            let terrain =
                map_of((257, 257), (10.0, 10.0), |column, _| f64::from(column % 128) * rise);
            let ground = |place: DVec3| terrain.height_at(place.x, place.z).unwrap();
            let place = dvec3(103.0, 0.0, 1203.0);
            let camera = looking_down(place.with_y(ground(place) + 2.5));
            let options =
                RenderOptions { pixel_error: 0.1, ..options(Quality::High, &[Feature::Trees]) };
            let shot = Rig::new(gpu, &terrain, &options).shoot(camera);
            let tallest =
                shot.points().map(|point| point.y - ground(point)).fold(f64::MIN, f64::max);
            assert!(expected.contains(&tallest), "{tallest}");
        }
    });
}

#[test]
fn grass_crosses_the_corner_of_a_page_whatever_the_size_of_a_cell() {
    on_gpu(|gpu| {
        for cell in [0.25, 0.2500001, 0.251, 0.26, 0.3333, 0.5] {
            let terrain = map_of((300, 300), (cell, cell), |_, _| 100.0);
            let camera = looking_down(dvec3(128.0 * cell, 102.5, 128.0 * cell));
            let options = options(Quality::High, &[Feature::Trees]);
            let shot = Rig::new(gpu, &terrain, &options).shoot(camera);
            let tallest = shot.points().map(|point| point.y - 100.0).fold(f64::MIN, f64::max);
            assert!((0.1..0.7).contains(&tallest), "{cell} {tallest}");
        }
    });
}

#[test]
fn the_sun_has_a_disc_however_wide_the_view() {
    let eye = dvec3(1280.0, 200.0, 1280.0);
    let to_sun = EAST_45.direction().as_dvec3();
    let mut camera = Camera::looking_at(eye, eye + to_sun + dvec3(0.0, 0.07, 0.11));
    on_gpu(|gpu| {
        let size = SIZE * 5;
        let mut rig = Rig::on(canvas(gpu, size), &plain(), &options(Quality::Fast, &[]));
        for fov in [30.0, 140.0] {
            camera.fov = fov;
            let disc = colour(&rig.draw(&lit(camera, EAST_45)), eye + to_sun);
            assert_eq!(disc, Vec3::splat(255.0), "{fov}");
        }
    });
}

#[test]
fn clouds_are_white_and_shade_far_ground_but_not_near() {
    let terrain = map_of((257, 257), (400.0, 400.0), |_, _| 100.0);
    let eye = dvec3(51e3, 1100.0, 51e3);
    let [up, ahead, down] = [0.5, -0.2, -99.0]
        .map(|rise| lit(Camera::looking_at(eye, eye + dvec3(0.0, rise, -1.0)), EAST_45));
    on_gpu(|gpu| {
        let steady = [Feature::Flare, Feature::Exposure, Feature::Bloom, Feature::TemporalAa];
        let cloudy = RenderOptions { without: steady.into(), ..grey(Quality::High) };
        let clear =
            RenderOptions { without: [&steady[..], &[Feature::Clouds]].concat(), ..cloudy.clone() };
        let [mut clear, mut cloudy] = [clear, cloudy].map(|it| Rig::new(gpu, &terrain, &it));
        let whites = |shot: Shot| {
            let is_white = |[red, _, blue, _]: [u8; 4]| red > 170 && blue.abs_diff(red) < 25;
            shot.colour.pixels().filter(|pixel| is_white(pixel.0)).count()
        };
        assert!(whites(clear.draw(&up)) == 0 && whites(cloudy.draw(&up)) > 200);
        assert_eq!(clear.draw(&down).share_unlike(&cloudy.draw(&down), 1), 0.0);

        let (clear, cloudy) = (clear.draw(&ahead), cloudy.draw(&ahead));
        let shares =
            clear.points().step_by(7).map(|at| brightness(&cloudy, at) / brightness(&clear, at));
        let (least, most) = shares.fold((1.0f32, 0.0f32), |(a, b), it| (a.min(it), b.max(it)));
        assert!(least < 0.85 && most < 1.01, "{least} {most}");
    });
}

#[test]
fn anti_aliasing_changes_nothing_within_smooth_ground() {
    let hills = |column, row| grounds::hills(f64::from(column), f64::from(row)) * 2.0;
    let terrain = map_of((257, 257), (1.0, 1.0), hills);
    let eye = dvec3(100.0, terrain.height_at(100.0, 100.0).unwrap() + 2.0, 100.0);
    let mut camera = Camera::looking_at(eye, eye + dvec3(1.0, -1.2, 0.4));
    camera.fov = 30.0;
    on_gpu(|gpu| {
        for options in [
            grey(Quality::Fast),
            grey(Quality::High),
            RenderOptions { look: Look::Basic, ..grey(Quality::Fast) },
        ] {
            let [one, four] = [1, 4].map(|samples| {
                let canvas =
                    CanvasOptions { size: SIZE, samples, keep_depth: true, ..Default::default() };
                Rig::on(Canvas::new(gpu, canvas).unwrap(), &terrain, &options).shoot(camera)
            });
            assert_eq!(one.share_unlike(&four, 2), 0.0, "{:?} {:?}", options.look, options.quality);
        }
    });
}

#[test]
fn odd_maps_and_suns_draw_something() {
    let maps = [
        ((2, 2), 1.0, 0.0),
        ((2, 3000), 1.0, 0.01),
        ((40, 40), 1e-3, 1e-3),
        ((40, 40), 25e3, 50.0),
    ];
    on_gpu(|gpu| {
        for ((size, cell, rise), quality) in
            maps.into_iter().flat_map(|map| [(map, Quality::Fast), (map, Quality::High)])
        {
            let terrain = map_of(size, (cell, cell), |_, row| f64::from(row) * rise).with_relief();
            let mut rig = Rig::new(gpu, &terrain, &options(quality, &[]));
            let mut camera = looking_down(dvec3(0.5, 2.0, 0.5) * cell);
            camera.near = cell as f32 / 10.0;
            for elevation in [90.0, 0.0, -90.0] {
                let shot = rig.draw(&lit(camera, Sun { azimuth: 0.0, elevation }));
                assert!(shot.points().count() > 100, "{size:?}");
                assert!(
                    elevation < 90.0 || brightness(&shot, dvec3(0.5, 0.0, 0.5) * cell) > 20.0,
                    "{size:?}"
                );
            }
        }
    });
}
