//! Terrain queries and physics, held against geometry and mechanics.

mod bodies;
mod driving;
mod floating;
mod grounds;
mod queries;
mod walking;

use escarp::physics::{Controls, World};

const STEP: f64 = 1.0 / 60.0;

/// Steps the world, and shows it to `watch` after each step.
fn run(world: &mut World, seconds: f64, controls: Controls, mut watch: impl FnMut(&World)) {
    for _ in 0..(seconds / STEP).round() as usize {
        world.advance(STEP, &controls);
        watch(world);
    }
}

fn wait(world: &mut World, seconds: f64) {
    run(world, seconds, Controls::default(), |_| {});
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
