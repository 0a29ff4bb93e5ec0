use escarp::glam::{DVec3, Vec3, dvec3};
use escarp::heights::Terrain;
use escarp::physics::{Controls, Mode, Obstacle, World};
use escarp::{Model, Shape};

use crate::grounds::{endless, hills, map};
use crate::{assert_near, run, wait};

fn pedal(forward: f32, right: f32) -> Controls {
    Controls { forward, right, ..Controls::default() }
}

fn car(terrain: &Terrain, over: DVec3) -> World {
    let mut world = World::new(terrain.clone());
    world.set_mode(Mode::Drive, over, DVec3::X);
    wait(&mut world, 2.0);
    world
}

fn chassis(world: &World) -> Model {
    world.models().find(|model| model.shape == Shape::Chassis).unwrap()
}

fn uprightness(world: &World) -> f32 {
    (chassis(world).rotation * Vec3::Y).y
}

#[test]
fn the_car_crosses_rough_hills_fast_and_upright_with_a_smooth_camera() {
    let terrain = endless(hills);
    for start in [DVec3::ZERO, DVec3::splat(1e7)] {
        let mut world = car(&terrain, start);
        let (mut distance, mut eyes) = (0.0, Vec::new());
        for right in [0.0, 0.0, 0.3, -1.0, 0.0, 1.0, -0.4, 0.0, 0.0, 0.0] {
            run(&mut world, 6.0, pedal(1.0, right), |world| {
                distance += world.speed() / 60.0;
                assert!(uprightness(world) > 0.6, "{}", uprightness(world));
                let eye = world.viewpoint().unwrap().eye;
                assert!(eye.y > terrain.height_at(eye.x, eye.z).unwrap() + 0.5);
                eyes.push(eye);
            });
        }
        assert!(distance / 60.0 * 3.6 > 100.0, "{} km/h", distance / 60.0 * 3.6);
        let jolts = eyes.windows(3).map(|eyes| (eyes[0] + eyes[2]).distance(eyes[1] * 2.0));
        let worst = jolts.fold(0.0, f64::max);
        assert!(worst < 0.25, "{worst}");
    }
}

#[test]
fn the_car_stays_parked_on_30_degrees_and_climbs_them() {
    let mut world = car(&endless(|x, _| x * 30_f64.to_radians().tan()), DVec3::ZERO);
    let parked = chassis(&world).position;
    wait(&mut world, 10.0);
    assert_near(chassis(&world).position.distance(parked), 0.0, 0.1);
    run(&mut world, 8.0, pedal(1.0, 0.0), |_| {});
    assert!(chassis(&world).position.y > 40.0);
}

#[test]
fn the_car_brakes_then_reverses() {
    let mut world = car(&endless(|_, _| 0.0), DVec3::ZERO);
    run(&mut world, 5.0, pedal(1.0, 0.0), |_| {});
    assert!(world.speed() * 3.6 > 100.0);
    let (start, mut furthest) = (chassis(&world).position.x, 0.0_f64);
    run(&mut world, 8.0, pedal(-1.0, 0.0), |world| {
        furthest = furthest.max(chassis(world).position.x);
    });
    assert!((25.0..60.0).contains(&(furthest - start)), "{}", furthest - start);
    assert!(chassis(&world).position.x < furthest - 30.0);
    assert_near(chassis(&world).position.z, 0.0, 0.5);
    run(&mut world, 3.0, Controls { jump: true, ..pedal(-1.0, 0.0) }, |_| {});
    assert!(world.speed() < 0.1);
}

#[test]
fn wheels_touch_the_ground_roll_and_steer() {
    let mut world = car(&endless(|_, _| 0.0), DVec3::ZERO);
    run(&mut world, 1.0, pedal(0.5, 0.0), |_| {});
    let wheels = |world: &World| world.models().skip(1).collect::<Vec<_>>();
    let before = wheels(&world);
    run(&mut world, 0.05, pedal(0.5, 0.0), |_| {});
    for (before, now) in before.iter().zip(wheels(&world)) {
        let radius = f64::from(now.half_size.y);
        assert_near(now.position.y, radius, 0.01);
        // Rolling toward +x is a turn about -z.
        let turn = (now.rotation * before.rotation.inverse()).to_scaled_axis();
        assert_near(f64::from(-turn.z) * radius, now.position.x - before.position.x, 0.02);
    }
    run(&mut world, 1.0, pedal(0.5, 1.0), |_| {});
    assert!(chassis(&world).position.z > 1.0);
    let lock = |wheel: &Model| (chassis(&world).rotation.inverse() * wheel.rotation * Vec3::X).z;
    let locks: Vec<_> = wheels(&world).iter().map(lock).collect();
    assert!(locks[0] > 0.3 && locks[1] > 0.3 && locks[2].abs() < 1e-3, "{locks:?}");
}

#[test]
fn the_car_comes_back_from_the_edge_facing_inland() {
    let mut world = car(&map((3, 3), (50.0, 50.0), |_, _| 0.0), dvec3(70.0, 0.0, 50.0));
    run(&mut world, 3.0, pedal(1.0, 0.0), |_| {});
    assert!(chassis(&world).position.x > 100.0);
    wait(&mut world, 3.0);
    assert!(chassis(&world).position.abs_diff_eq(dvec3(88.0, 1.2, 50.0), 0.5));
    assert!((chassis(&world).rotation * Vec3::NEG_Z).x < -0.99);
}

#[test]
fn a_flipped_car_is_set_on_its_wheels() {
    // It tips over the side of a narrow shelf.
    let shelf = endless(|_, z| if z < 0.5 { 4.0 } else { 0.0 });
    let mut world = car(&shelf, dvec3(0.0, 0.0, -1.5));
    let mut lowest = 1.0_f32;
    run(&mut world, 6.0, pedal(0.1, 0.15), |world| lowest = lowest.min(uprightness(world)));
    assert!(lowest < 0.3, "{lowest}");
    wait(&mut world, 5.0);
    assert!(uprightness(&world) > 0.95);
}

#[test]
fn the_car_lands_with_a_way_open_ahead() {
    let mut world = World::new(endless(|_, _| 0.0));
    world.set_obstacles(|min, max| {
        let tree = Obstacle { base: DVec3::X * 9.0, radius: 0.4, height: 12.0 };
        let is_inside = (min.x..max.x).contains(&9.0) && (min.y..max.y).contains(&0.0);
        is_inside.then_some(tree).into_iter().collect()
    });
    world.set_mode(Mode::Drive, DVec3::ZERO, DVec3::X);
    run(&mut world, 4.0, pedal(1.0, 0.0), |_| {});
    assert!(chassis(&world).position.x > 30.0);
}

#[test]
fn the_car_lands_clear_of_rocks_and_is_stopped_by_a_wall_of_trees() {
    let mut world = World::new(endless(|_, _| 0.0));
    world.set_obstacles(|min, max| {
        let rock = Obstacle { base: DVec3::NEG_X, radius: 2.0, height: 2.0 };
        let tree =
            |z| Obstacle { base: dvec3(300.0, 0.0, f64::from(z)), radius: 0.3, height: 12.0 };
        let is_inside =
            |at: DVec3| (min.x..max.x).contains(&at.x) && (min.y..max.y).contains(&at.z);
        (-60..60).map(tree).chain([rock]).filter(|obstacle| is_inside(obstacle.base)).collect()
    });
    world.set_mode(Mode::Drive, DVec3::ZERO, DVec3::X);
    assert!((4.0..7.0).contains(&chassis(&world).position.with_y(0.0).length()));
    let mut furthest = 0.0_f64;
    run(&mut world, 14.0, pedal(1.0, 0.0), |world| {
        furthest = furthest.max(chassis(world).position.x);
    });
    assert_near(furthest, 298.0, 1.0);
}
