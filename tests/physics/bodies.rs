use escarp::glam::{DQuat, DVec3, dvec3};
use escarp::heights::{Placement, Terrain};
use escarp::physics::{BodyError, BodyShape, Controls, World};

use crate::grounds::{endless, hills, map};
use crate::{STEP, assert_near, run, wait};

const SHAPES: [BodyShape; 2] = [BodyShape::Ball, BodyShape::Box];

fn world_with(terrain: &Terrain, shape: BodyShape, size: f64, at: DVec3, velocity: DVec3) -> World {
    let mut world = World::new(terrain.clone());
    world.add_body(shape, size, at, velocity).unwrap();
    world
}

fn first(world: &World) -> DVec3 {
    world.models().next().unwrap().position
}

#[test]
fn a_ball_falls_by_gravity_and_bounces_by_the_product_of_restitutions() {
    let flat = endless(|_, _| 0.0);
    let mut world = world_with(&flat, BodyShape::Ball, 1.0, dvec3(0.3, 10.5, 0.2), DVec3::ZERO);
    wait(&mut world, 1.0 + STEP);
    assert_near(first(&world).y, 10.5 - 9.81 / 2.0, 0.03);
    wait(&mut world, 0.6);
    let mut peak = 0.0_f64;
    run(&mut world, 1.0, Controls::default(), |world| peak = peak.max(first(world).y));
    assert_near(peak - 0.5, 10.0 * (0.7_f64 * 0.6).powi(2), 0.15);
}

#[test]
fn bodies_slide_over_seams_without_a_bump_near_the_origin_and_far_from_it() {
    let flat = endless(|_, _| 0.0);
    for start in [dvec3(0.3, 0.5, 0.1), dvec3(0.0, 0.5, 7.0), dvec3(1e7, 0.5, -1e7)] {
        for velocity in [dvec3(40.0, 0.0, 0.0), dvec3(-28.0, 0.0, 28.0), dvec3(9.0, 0.0, -39.0)] {
            for shape in SHAPES {
                let mut world = world_with(&flat, shape, 1.0, start, velocity);
                run(&mut world, 8.0, Controls::default(), |world| {
                    assert_near(first(world).y, 0.5, 0.01);
                });
                let slid = first(&world) - start;
                assert!(slid.length() > 100.0 && slid.angle_between(velocity) < 0.02, "{slid}");
                if shape == BodyShape::Box {
                    assert_near(slid.length(), velocity.length_squared() / (1.2 * 9.81), 4.0);
                }
            }
        }
    }
}

#[test]
fn colliders_have_the_sources_diagonals_out_to_all_edges_however_placed() {
    // On a checkerboard the wrong diagonal is 2 m out in the middle of a cell.
    let board = map((41, 35), (2.0, 3.0), |x, z| 1.0 - (x / 2.0 + z / 3.0) % 2.0 * 2.0);
    let scales = [DVec3::ONE, dvec3(1.0, 1.0, -1.0), dvec3(-2.0, -1.0, -1.0), DVec3::splat(-20.0)];
    for (scale, tilt) in scales.into_iter().zip([0.0, 0.1, 0.0, 0.0]) {
        let rotation = DQuat::from_rotation_y(0.4) * DQuat::from_rotation_x(tilt);
        let placement = Placement { position: dvec3(500.0, 30.0, -70.0), rotation, scale };
        let terrain = board.clone().placed(placement);
        for (column, row) in [(0, 0), (39, 0), (0, 33), (39, 33), (31, 31), (32, 31), (32, 32)] {
            for within in [0.35, 0.65] {
                let inside = dvec3(f64::from(column) + within, 0.0, f64::from(row) + within);
                let (x, z) = (inside.x * 2.0, inside.z * 3.0);
                let ground = dvec3(x, board.height_at(x, z).unwrap(), z);
                let ground = placement.to_world().transform_point3(ground);
                let normal = terrain.normal_at(ground.x, ground.z).unwrap();
                let at = ground + normal * 0.2;
                let mut world = world_with(&terrain, BodyShape::Ball, 0.1, at, -normal * 2.0);
                let mut nearest = f64::MAX;
                run(&mut world, 0.2, Controls::default(), |world| {
                    nearest = nearest.min((first(world) - ground).dot(normal));
                });
                assert_near(nearest, 0.05, 0.02);
            }
        }
    }
}

#[test]
fn nothing_tunnels_at_200_metres_a_second() {
    let jagged = endless(|x, z| hills(x, z) + (x * 12.9 + z * 7.3).sin());
    let mut world = World::new(jagged.clone());
    for index in 0..60 {
        let turn = f64::from(index);
        let direction = dvec3(turn.sin(), -0.02 - turn * turn / 900.0, turn.cos()).normalize();
        let at = dvec3(turn * 9.0, hills(turn * 9.0, 0.0) + 4.0, 0.0);
        world.add_body(SHAPES[index as usize % 2], 0.3, at, direction * 200.0).unwrap();
    }
    run(&mut world, 4.0, Controls::default(), |world| assert_eq!(world.below_ground(), 0));
    assert_eq!(world.body_count(), 60);
}

#[test]
fn bodies_far_apart_and_on_huge_cells_rest_still() {
    let huge = map((2, 2), (25_000.0, 20_000.0), |x, _| 3000.0 + x / 100.0);
    let plain = endless(|_, _| 100.0);
    for (terrain, far) in [(huge, dvec3(24_990.0, 0.0, 19_990.0)), (plain, DVec3::splat(1e7))] {
        let mut world = World::new(terrain.clone());
        for place in [DVec3::splat(5.0), far] {
            let at = place.with_y(terrain.height_at(place.x, place.z).unwrap() + 2.0);
            world.add_body(BodyShape::Box, 0.5, at, DVec3::ZERO).unwrap();
        }
        wait(&mut world, 4.0);
        let resting: Vec<_> = world.models().collect();
        wait(&mut world, 4.0);
        assert_eq!(resting, world.models().collect::<Vec<_>>());
        for at in resting.iter().map(|model| model.position) {
            assert_near(at.y - terrain.height_at(at.x, at.z).unwrap(), 0.25, 0.005);
        }
    }
}

#[test]
fn bodies_that_start_a_kilometre_apart_collide() {
    let start = dvec3(0.0, 900.0, 0.0);
    let mut world = world_with(&endless(|_, _| 0.0), BodyShape::Ball, 8.0, start, DVec3::ZERO);
    world.add_body(BodyShape::Ball, 8.0, start.with_x(1000.0), DVec3::X * -100.0).unwrap();
    wait(&mut world, 10.5);
    let before = first(&world).x;
    wait(&mut world, 1.0);
    // Of two equal masses, the struck one takes (1 + restitution) / 2 of the speed.
    assert_near(first(&world).x - before, -80.0, 2.0);
}

#[test]
fn a_long_flight_keeps_its_course_and_drops_the_tiles_behind() {
    let start = dvec3(0.0, 3000.0, 0.0);
    let mut world = world_with(&endless(hills), BodyShape::Ball, 1.0, start, DVec3::X * 200.0);
    run(&mut world, 20.0 + STEP, Controls::default(), |world| assert!(world.tile_count() < 40));
    assert!(first(&world).abs_diff_eq(start + dvec3(4000.0, -9.81 * 200.0, 0.0), 1.0));
}

#[test]
fn bodies_that_leave_by_an_edge_or_a_hole_are_removed() {
    let hole = |x: f64, z: f64| if (x - 20.0).hypot(z - 20.0) < 3.0 { f64::NAN } else { 0.0 };
    let mut world = World::new(map((40, 40), (1.0, 1.0), hole));
    for (x, speed) in [(20.0, 0.0), (35.0, 15.0), (38.8, 0.0)] {
        let at = dvec3(x, 1.0, if speed > 0.0 { 5.0 } else { 20.0 });
        world.add_body(BodyShape::Ball, 1.0, at, DVec3::X * speed).unwrap();
    }
    wait(&mut world, 6.0);
    assert_eq!(world.body_count(), 1);
    assert!(first(&world).abs_diff_eq(dvec3(38.8, 0.5, 20.0), 0.01));
}

#[test]
fn dropped_crowds_are_in_view_stay_above_ground_and_repeat_exactly() {
    for (cell, altitude) in [(0.5, 2.0), (1.0, 60.0), (78.0, 3000.0), (25_000.0, 1e6)] {
        let terrain = map((200, 200), (cell, cell), move |x, z| hills(x / cell, z / cell) * cell);
        let ground = terrain.height_at(cell * 100.0, cell * 20.0).unwrap();
        let eye = dvec3(cell * 100.0, ground + altitude, cell * 20.0);
        let forward = dvec3(0.0, -0.4, 1.0);
        let simulate = || {
            let mut world = World::new(terrain.clone());
            world.drop_bodies(100, eye, forward).unwrap();
            for model in world.models() {
                let sight = model.position - eye;
                assert!(sight.angle_between(forward) < 0.8, "{sight} on {cell} m cells");
                assert!(f64::from(model.half_size.x) / sight.length() > 0.003);
            }
            wait(&mut world, 6.0);
            assert_eq!((world.body_count(), world.below_ground()), (100, 0));
            world.models().collect::<Vec<_>>()
        };
        assert_eq!(simulate(), simulate());
    }
}

#[test]
fn time_passes_in_fixed_steps_drawn_smoothly_and_never_piles_up() {
    let flat = endless(|_, _| 0.0);
    let fresh = || world_with(&flat, BodyShape::Ball, 1.0, DVec3::Y * 400.0, DVec3::X * 60.0);
    let mut world = fresh();
    wait(&mut world, STEP);
    for frame in 1..100 {
        world.advance(1.0 / 144.0, &Controls::default());
        assert_near(first(&world).x, f64::from(frame) * 60.0 / 144.0, 1e-3);
    }
    let mut world = fresh();
    for seconds in [1e9, f64::NAN, -1.0, 0.0, STEP] {
        world.advance(seconds, &Controls::default());
    }
    assert_near(first(&world).x, 4.0, 1e-3);
}

#[test]
fn new_ground_lifts_the_bodies_that_it_buries() {
    let flat = endless(|_, _| 0.0);
    let mut world = World::new(flat.clone());
    world.throw(BodyShape::Box, DVec3::Y * 2.0, DVec3::X).unwrap();
    wait(&mut world, 8.0);
    assert!(first(&world).x > 10.0);
    world.set_terrain(flat.placed(Placement { position: DVec3::Y * 9.0, ..Placement::default() }));
    assert_eq!(world.below_ground(), 1);
    wait(&mut world, 3.0);
    assert_near(first(&world).y, 9.25, 0.01);
}

#[test]
fn senseless_bodies_are_refused() {
    let mut world = World::new(endless(hills));
    let mut add = |size, at, velocity| world.add_body(BodyShape::Ball, size, at, velocity);
    for size in [0.0, -1.0, f64::NAN, 1e4] {
        assert!(matches!(add(size, DVec3::Y, DVec3::Y), Err(BodyError::Size { .. })));
    }
    assert!(matches!(add(1.0, DVec3::NAN, DVec3::Y), Err(BodyError::Position(_))));
    assert!(matches!(add(1.0, DVec3::Y, DVec3::INFINITY), Err(BodyError::Velocity(_))));
    assert!(world.drop_bodies(5, DVec3::NAN, DVec3::NAN).is_err());
    assert_eq!(world.body_count(), 0);
}

#[test]
fn bodies_left_far_behind_on_endless_ground_are_forgotten_with_their_ground() {
    let mut world = World::new(escarp::heights::Terrain::new(escarp::heights::Endless::new(0)));
    for x in [0.0, 15_000.0] {
        world.add_body(BodyShape::Ball, 1.0, dvec3(x, 3600.0, 0.0), DVec3::ZERO).unwrap();
    }
    world.forget_far_bodies(dvec3(30_000.0, 3600.0, 0.0));
    wait(&mut world, 0.1);
    assert_eq!((world.body_count(), first(&world).x), (1, 15_000.0));
    world.forget_far_bodies(dvec3(60_000.0, 3600.0, 0.0));
    wait(&mut world, 0.1);
    assert_eq!((world.body_count(), world.tile_count()), (0, 0));
}
