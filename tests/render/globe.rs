//! Maps of a whole world.

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, UVec2};
use escarp::heights::Terrain;
use escarp::render::{Feature, Quality, RenderOptions, Scene, Sun};

use crate::located::{EQUATOR, camera_at, located, place};
use crate::rig::{Rig, SIZE, basic, on_gpu};

const RADIUS: f64 = 1_737_400.0;
const WORLD: [f64; 4] = [-180.0, 90.0, 180.0, -90.0];

/// The Moon, as a ball 1,000 m above its datum: in degrees, with samples on the poles and on both edges,
/// from 0 to 360, in metres, and on Mercator.
fn moons() -> [Terrain; 5] {
    let (degrees, half) = (format!("+proj=longlat~+R={RADIUS}"), std::f64::consts::PI * RADIUS);
    [
        (degrees.clone(), WORLD, (360, 180)),
        (degrees.clone(), [-180.5, 90.5, 180.5, -90.5], (361, 181)),
        (degrees, [0.0, 90.0, 360.0, -90.0], (250, 125)),
        (format!("+proj=eqc~+R={RADIUS}"), [-half, half / 2.0, half, -half / 2.0], (360, 180)),
        (format!("+proj=merc~+R={RADIUS}"), [-half, half, half, -half], (256, 256)),
    ]
    .map(|(system, edges, size)| located(&system, edges, size, |_, _| 1000.0).curved())
}

#[test]
fn a_world_is_a_closed_ball_from_orbit_to_the_ground() {
    let views = [
        (place(0.0, 180.0), 4e6, -90.0),
        (place(80.0, 0.0), 2e6, -90.0),
        (place(-84.0, 100.0), 9e5, -90.0),
        (place(30.0, 179.9), 5e4, -25.0),
        (place(-50.0, -0.001), 1.7, -10.0),
        (place(70.0, 179.9999), 1.7, -10.0),
    ];
    on_gpu(|gpu| {
        for (number, terrain) in moons().into_iter().enumerate() {
            assert!(terrain.is_globe() && terrain.is_airless(), "{number}");
            let mut rig = Rig::new(gpu, &terrain, &basic());
            for (at, above, pitch) in views {
                let shot = rig.shoot(camera_at(&terrain, at, above, 90.0, pitch));
                let (ball, pixel) = (RADIUS + 1000.0, shot.focal_length().recip());
                let centre = DVec3::NEG_Y * (ball + above);
                let edge = (ball / centre.length()).asin();
                for (way, drawn) in shot.rays() {
                    let inside = edge - way.angle_between(centre);
                    assert!(
                        inside.abs() < pixel || drawn.is_finite() == (inside > 0.0),
                        "{number} over {at}: {way}"
                    );
                    let off_ball = (way * drawn).distance(centre) - ball;
                    assert!(
                        drawn.is_infinite() || off_ball.abs() < 0.5 * pixel * drawn + 0.06,
                        "{number} over {at}: {off_ball}"
                    );
                }
            }
        }
    });
}

#[test]
fn the_ground_holds_still_under_a_camera_that_creeps_over_the_seam() {
    let hills = |column: u32, row: u32| 3000.0 * (f64::from(column + row) * 5.0).to_radians().sin();
    let terrain = located("EPSG:4326", WORLD, (360, 180), hills).curved();
    on_gpu(|gpu| {
        let mut rig = Rig::new(gpu, &terrain, &basic());
        let mut camera = camera_at(&terrain, place(45.0, 179.9), 0.0, 90.0, -30.0);
        camera.position.x = terrain.source().cell_size().x
            * f64::from(terrain.source().size().unwrap().x - 1)
            - 0.05;
        for _ in 0..8 {
            camera.position.y =
                terrain.height_at(camera.position.x, camera.position.z).unwrap() + 1.7;
            let (way, drawn) = rig.shoot(camera).rays().last().unwrap();
            let hit = terrain.cast_ray(camera.position, way, 100.0).unwrap();
            assert!((drawn - hit.distance).abs() < 0.1, "{drawn} and {hit:?}");
            terrain.carry(&mut camera, DVec3::X * 0.01);
        }
        assert!(camera.position.x < 1.0, "{camera:?}");
    });
}

#[test]
fn level_flight_follows_a_great_circle_over_the_pole_and_home() {
    let [terrain, ..] = moons();
    let start = camera_at(&terrain, place(10.0, 20.0), 9000.0, 3.0, 0.0);
    let (mut camera, mut furthest_north) = (start, 0.0_f64);
    camera.speed = std::f64::consts::TAU * (RADIUS + 10_000.0) / 2000.0;
    for _ in 0..2000 {
        terrain.fly(&mut camera, 1.0, 0.0, 0.0, 1.0);
        furthest_north = furthest_north.max(terrain.place_of(camera.position).unwrap().latitude);
    }
    // Clairaut's relation.
    assert!(
        (furthest_north
            - (10_f64.to_radians().cos() * 3_f64.to_radians().sin()).acos().to_degrees())
        .abs()
            < 0.01
    );
    assert!(
        camera.position.distance(start.position) < 200.0
            && camera.forward().distance(start.forward()) < 1e-3,
        "{camera:?}"
    );
}

#[test]
fn from_space_the_earth_has_a_blue_rim_and_a_night_side() {
    let terrain = located("EPSG:4326", WORLD, (360, 180), |_, _| 100.0).curved();
    on_gpu(|gpu| {
        for quality in [Quality::Fast, Quality::High] {
            let options = RenderOptions {
                quality,
                without: vec![Feature::Flare, Feature::Bloom],
                ..Default::default()
            };
            let mut rig = Rig::new(gpu, &terrain, &options);
            let mut draw = |camera: Camera| {
                let sun = Sun { azimuth: 270.0, elevation: 0.0 };
                rig.draw(&Scene { sun, sun_seen_from: Some(camera.position), ..Scene::new(camera) })
            };
            let whole = draw(camera_at(&terrain, place(0.0, 0.0), 1.2e7, 0.0, -89.99));
            let [day, night] =
                [0.35, 0.65].map(|share| (DVec2::new(share, 0.5) * SIZE.as_dvec2()).as_uvec2());
            let [day, night, space] =
                [day, night, UVec2::ZERO].map(|at| whole.colour.get_pixel(at.x, at.y).0);
            assert!(day[1] > 70 && night[1] < 20 && space[2] < 3, "{day:?} {night:?} {space:?}");
            // 15 km over the western limb.
            let pitch = -((EQUATOR + 15e3) / (EQUATOR + 2e6)).acos().to_degrees();
            let mut camera = camera_at(&terrain, place(0.0, 0.0), 2e6, 270.0, pitch);
            camera.fov = 4.0;
            let limb = draw(camera);
            let [red, _, blue, _] = limb.colour.get_pixel(SIZE.x / 2, SIZE.y / 2).0;
            assert!(
                limb.depths[(SIZE.x * SIZE.y / 2) as usize].is_infinite()
                    && blue > 120
                    && blue > red,
                "{red} {blue}"
            );
        }
    });
}
