//! Bodies, the walker and the car in water.

use escarp::glam::{DVec3, Vec2, dvec3};
use escarp::heights::{Endless, Terrain};
use escarp::physics::{BodyShape, Controls, Mode, World};

use crate::grounds::{endless, watered};
use crate::{assert_near, run, wait};

const SURFACE: f64 = 300.0;

/// A river that runs south along x = 0, 40 m wide, with gentle banks.
fn river(depth: f64, speed: f32) -> World {
    let bed = move |x: f64| SURFACE + depth * ((x.abs() - 20.0) / 12.0).clamp(-1.0, 0.3);
    let mut world = World::new(watered(move |x, _| (bed(x), SURFACE, Vec2::Y * speed)));
    world.set_water_level(Some(0.0));
    world
}

fn eastward() -> Controls {
    Controls { forward: 1.0, heading: DVec3::X, ..Controls::default() }
}

fn first(world: &World) -> DVec3 {
    world.models().next().unwrap().position
}

#[test]
fn a_body_floats_and_drifts_as_fast_as_the_river_runs() {
    for (shape, size) in [(BodyShape::Ball, 1.0), (BodyShape::Box, 0.1), (BodyShape::Box, 3.0)] {
        let mut world = river(4.0, 1.5);
        world.add_body(shape, size, dvec3(0.0, SURFACE + 5.0, 0.0), DVec3::ZERO).unwrap();
        wait(&mut world, 10.0);
        let before = first(&world);
        wait(&mut world, 10.0);
        assert_near(first(&world).distance(before + DVec3::Z * 15.0), 0.0, 0.05);
        assert_near(first(&world).y, SURFACE + 0.15 * size, 0.05 * size);
    }
}

#[test]
fn a_body_rises_with_the_sea_and_sinks_when_that_is_drained() {
    let mut world = World::new(endless(|_, _| 0.0));
    world.add_body(BodyShape::Box, 1.0, DVec3::Y, DVec3::ZERO).unwrap();
    for (level, height) in [(None, 0.5), (Some(6.0), 6.15), (None, 0.5)] {
        world.set_water_level(level);
        wait(&mut world, 12.0);
        assert_near(first(&world).y, height, 0.05);
    }
}

#[test]
fn the_walker_wades_more_slowly_and_swims_across_with_their_head_out() {
    let cross = |depth: f64| {
        let mut world = river(depth, 1.0);
        world.set_mode(Mode::Walk, dvec3(-30.0, SURFACE, 0.0), DVec3::X);
        let (mut seconds, mut end) = (0.0, DVec3::ZERO);
        run(&mut world, 45.0, eastward(), |world| {
            let eye = world.viewpoint().unwrap().eye;
            assert!(eye.y > SURFACE + 0.15, "{eye}");
            if eye.x < 30.0 {
                (seconds, end) = (seconds + crate::STEP, eye);
            }
        });
        assert!(end.x > 29.0, "{end}");
        (seconds, end.z)
    };
    let [(dry, _), (wading, drift_on_foot), (swimming, drift)] = [0.001, 0.7, 4.0].map(cross);
    assert!(wading > 1.1 * dry && swimming > 1.3 * wading, "{dry} {wading} {swimming}");
    assert!(drift_on_foot.abs() < 0.5 && drift > 15.0, "{drift_on_foot} {drift}");
}

#[test]
fn the_car_fords_a_shallow_river_and_floods_in_a_deep_one() {
    for (depth, crosses) in [(0.6, true), (4.0, false)] {
        let (mut world, mut was_flooded) = (river(depth, 1.0), false);
        world.set_mode(Mode::Drive, dvec3(-30.0, SURFACE, 0.0), DVec3::X);
        run(&mut world, 8.0, eastward(), |world| was_flooded |= world.is_flooded());
        assert_eq!((first(&world).x > 30.0, was_flooded), (crosses, !crosses), "{}", first(&world));
    }
}

#[test]
fn a_ball_in_the_endless_world_goes_down_its_river() {
    let endless = Endless::new(0);
    let (eye, target) = endless.viewpoint();
    let terrain = Terrain::new(endless);
    let (ahead, water_at) =
        ((target - eye).with_y(0.0).normalize(), |at: DVec3| terrain.water_at(at.x, at.z, 0.0));
    let line =
        (-100..100).map(|step| eye + ahead * 500.0 + ahead.cross(DVec3::Y) * f64::from(step) * 5.0);
    let depth =
        |at: &DVec3| water_at(*at).map_or(0.0, |top| top - terrain.height_at(at.x, at.z).unwrap());
    let deepest = line.max_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap();
    let start = deepest.with_y(water_at(deepest).unwrap());

    let mut world = World::new(terrain.clone());
    world.set_water_level(Some(Endless::WATER_LEVEL));
    world.add_body(BodyShape::Ball, 0.5, start, DVec3::ZERO).unwrap();
    wait(&mut world, 120.0);
    let end = first(&world);
    assert!(end.distance(start) > 50.0 && water_at(end).unwrap() < start.y, "{start} {end}");
    assert_near(end.y, water_at(end).unwrap(), 0.2);
}
