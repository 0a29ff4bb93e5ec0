use escarp::glam::{DVec2, DVec3, Vec3Swizzles, dvec3};
use escarp::heights::{Placement, Terrain};
use escarp::physics::{Controls, Mode, Obstacle, World};

use crate::grounds::{endless, hills, map};
use crate::{assert_near, run, wait};

const EAST: Controls =
    Controls { forward: 1.0, right: 0.0, jump: false, fast: false, heading: DVec3::X };

fn walker(terrain: &Terrain, over: DVec3) -> World {
    let mut world = World::new(terrain.clone());
    world.set_mode(Mode::Walk, over, DVec3::X);
    wait(&mut world, 0.5);
    world
}

fn eye(world: &World) -> DVec3 {
    world.viewpoint().unwrap().eye
}

fn eye_height(world: &World, terrain: &Terrain) -> f64 {
    eye(world).y - terrain.height_at(eye(world).x, eye(world).z).unwrap()
}

#[test]
fn a_run_over_hills_keeps_its_pace_and_its_feet_on_the_ground() {
    let coarse = map((99, 99), (78.0, 60.0), hills);
    for (terrain, start) in [(endless(hills), DVec3::splat(1e7)), (coarse, DVec3::splat(900.0))] {
        let mut world = walker(&terrain, start);
        let controls = Controls { fast: true, heading: dvec3(1.0, -0.5, 0.3), ..EAST };
        run(&mut world, 0.5, controls, |_| {});
        let mut stumbles = 0;
        run(&mut world, 120.0, controls, |world| {
            assert_near(eye_height(world, &terrain), 1.75, 0.12);
            stumbles += usize::from(world.speed() < 7.0);
        });
        assert_eq!(stumbles, 0);
        assert_near((eye(&world) - start).xz().length(), 1180.0, 40.0);
    }
}

#[test]
fn the_walker_stands_on_invented_relief() {
    let measured = map((60, 60), (80.0, 80.0), |x, z| 0.4 * x + 30.0 * (z / 150.0).sin());
    let invented = measured.clone().with_relief();
    let (mut world, mut furthest_from_measured) =
        (walker(&invented, DVec3::splat(2000.0)), 0.0_f64);
    run(&mut world, 30.0, Controls { heading: DVec3::Z, ..EAST }, |world| {
        assert_near(eye_height(world, &invented), 1.8, 0.25);
        furthest_from_measured =
            furthest_from_measured.max((eye_height(world, &measured) - 1.8).abs());
    });
    assert!(furthest_from_measured > 1.0, "{furthest_from_measured}");
}

#[test]
fn the_walker_stands_still_on_a_slope_and_jumps() {
    let slope = endless(|x, z| x * 0.5 + z * 0.3);
    let mut world = walker(&slope, DVec3::ZERO);
    let start = eye(&world);
    wait(&mut world, 5.0);
    assert!(eye(&world).distance(start) < 1e-3);
    // One frame, too short for a step.
    world.advance(1e-3, &Controls { jump: true, ..Controls::default() });
    let mut peak = start.y;
    run(&mut world, 2.0, Controls::default(), |world| peak = peak.max(eye(world).y));
    assert_near(peak - start.y, 5.0 * 5.0 / (2.0 * 9.81), 0.1);
    assert!(eye(&world).distance(start) < 0.05);
}

#[test]
fn slopes_can_be_climbed_and_cliffs_cannot() {
    for (degrees, jump, heights) in
        [(40.0, false, 12.0..40.0), (65.0, false, 0.0..2.5), (65.0, true, 0.0..6.0)]
    {
        let bank = endless(move |x, _| x.max(0.0) * f64::to_radians(degrees).tan());
        let mut world = walker(&bank, DVec3::X * -3.0);
        run(&mut world, 10.0, Controls { jump, ..EAST }, |_| {});
        assert!(heights.contains(&eye(&world).y), "{} m up {degrees}°", eye(&world).y);
    }
}

#[test]
fn the_walker_lands_on_the_nearest_ground_and_comes_back_from_the_edge() {
    let lake = |x: f64, z: f64| if (x - 150.0).hypot(z - 150.0) < 90.0 { f64::NAN } else { 3.0 };
    let terrain = map((300, 300), (1.0, 1.0), lake);
    let world = walker(&terrain, dvec3(160.0, 50.0, 150.0));
    assert_near(eye(&world).x, 250.0, 10.0);
    assert_near(eye(&world).y, 4.7, 0.02);

    let mut world = walker(&terrain, dvec3(900.0, 0.0, 20.0));
    assert!(eye(&world).abs_diff_eq(dvec3(287.0, 4.7, 20.0), 0.02));
    run(&mut world, 3.6, EAST, |_| {});
    assert!(eye(&world).x > 299.0);
    wait(&mut world, 3.0);
    assert_near(eye_height(&world, &terrain), 1.7, 0.02);

    let void = walker(&map((9, 9), (1.0, 1.0), |_, _| f64::NAN), DVec3::ZERO);
    assert_eq!((void.mode(), void.viewpoint()), (Mode::Fly, None));
}

#[test]
fn obstacles_are_solid_where_the_placement_puts_them() {
    let placement = Placement { scale: dvec3(-2.0, 1.0, 2.0), ..Placement::default() };
    let mut world = walker(&endless(|_, _| 0.0).placed(placement), dvec3(0.0, 0.0, 10.0));
    world.set_obstacles(|min: DVec2, max: DVec2| {
        let tree = Obstacle { base: dvec3(-5.0, 0.0, 5.0), radius: 0.5, height: 8.0 };
        let is_inside = tree.base.xz().cmpge(min).all() && tree.base.xz().cmplt(max).all();
        is_inside.then_some(tree).into_iter().collect()
    });
    let mut nearest = f64::MAX;
    run(&mut world, 4.0, EAST, |world| {
        nearest = nearest.min(eye(world).xz().distance(DVec2::splat(10.0)));
    });
    assert_near(nearest, 1.0 + 0.35, 0.05);
}
