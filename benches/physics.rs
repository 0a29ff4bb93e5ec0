//! The world's step beside bare rapier's on the same ground and bodies, and the terrain's queries.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use escarp::Shape;
use escarp::glam::{DVec2, DVec3, I64Vec2, UVec2, Vec3, dvec3};
use escarp::heights::{HeightSource, Region, Terrain};
use escarp::physics::{Controls, Mode, World};
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder};

const SIDE: usize = 513;
/// Long enough for the bodies to fall, collide and roll, and too short for them to sleep.
const STEPS: usize = 240;

/// Hills in memory, with cells of a metre, that repeat without end.
struct Hills(Vec<f32>);

impl Hills {
    fn new() -> Self {
        let wave =
            |at: usize, count: f32| (at as f32 * count * std::f32::consts::TAU / 512.0).sin();
        let height = |x, z| 12.0 * wave(x, 2.0) * wave(z, 3.0) + 0.4 * wave(x + 2 * z, 19.0);
        Self((0..SIDE * SIDE).map(|index| height(index % SIDE, index / SIDE)).collect())
    }
}

impl HeightSource for Hills {
    fn cell_size(&self) -> DVec2 {
        DVec2::ONE
    }

    fn size(&self) -> Option<UVec2> {
        None
    }

    fn range(&self) -> (f32, f32) {
        (-20.0, 20.0)
    }

    fn heights(&self, region: Region) -> Vec<f32> {
        let height = |cell: I64Vec2| self.0[cell.y as usize * SIDE + cell.x as usize];
        region.cells().map(|cell| height(cell & 511)).collect()
    }
}

fn crowd(terrain: &Terrain, count: usize) -> World {
    let mut world = World::new(terrain.clone());
    world.drop_bodies(count, dvec3(256.0, 30.0, 200.0), dvec3(0.0, -0.5, 1.0)).unwrap();
    world
}

/// The same bodies and materials, on one heightfield.
fn bare_rapier(world: &World) -> PhysicsWorld {
    let (mut rapier, hills) = (PhysicsWorld::new(), Hills::new());
    let heights = Array2::from_fn(SIDE, SIDE, |row, column| hills.0[row * SIDE + column]);
    let extent = Vec3::new(512.0, 1.0, 512.0);
    let ground = ColliderBuilder::heightfield_with_flags(
        heights,
        extent,
        HeightFieldFlags::FIX_INTERNAL_EDGES,
    )
    .translation(extent.with_y(0.0) / 2.0)
    .friction(0.6)
    .friction_combine_rule(CoefficientCombineRule::Multiply)
    .restitution(0.7)
    .restitution_combine_rule(CoefficientCombineRule::Multiply);
    rapier.insert_collider(ground, None);
    for model in world.models() {
        let half = model.half_size.x;
        let collider = match model.shape {
            Shape::Ball => ColliderBuilder::ball(half),
            _ => ColliderBuilder::cuboid(half, half, half),
        };
        let body = RigidBodyBuilder::dynamic().translation(model.position.as_vec3());
        rapier.insert(body.angular_damping(0.5), collider.friction(1.0).restitution(0.6));
    }
    rapier
}

fn steps(criterion: &mut Criterion) {
    let terrain = Terrain::new(Hills::new());
    let mut group = criterion.benchmark_group("240 steps");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let advance = |world: &mut World, controls: Controls| {
        (0..STEPS).for_each(|_| world.advance(1.0 / 60.0, &controls));
    };
    for count in [10, 1000] {
        group.bench_function(format!("escarp/{count}"), |bencher| {
            let run = |world: &mut World| advance(world, Controls::default());
            bencher.iter_batched_ref(|| crowd(&terrain, count), run, BatchSize::PerIteration);
        });
        group.bench_function(format!("bare rapier/{count}"), |bencher| {
            let make = || bare_rapier(&crowd(&terrain, count));
            let run = |rapier: &mut PhysicsWorld| (0..STEPS).for_each(|_| rapier.step());
            bencher.iter_batched_ref(make, run, BatchSize::PerIteration);
        });
    }
    for mode in [Mode::Walk, Mode::Drive] {
        let mut world = World::new(terrain.clone());
        world.set_mode(mode, DVec3::ZERO, DVec3::X);
        let controls = Controls { forward: 1.0, heading: DVec3::X, ..Controls::default() };
        group.bench_function(format!("{mode:?}"), |bencher| {
            bencher.iter(|| advance(&mut world, controls));
        });
    }
}

fn queries(criterion: &mut Criterion) {
    let terrain = Terrain::new(Hills::new());
    criterion.bench_function("height_at", |bencher| {
        bencher.iter(|| terrain.height_at(black_box(100.3), black_box(200.6)));
    });
    criterion.bench_function("cast_ray over 50,000 cells", |bencher| {
        bencher.iter(|| terrain.cast_ray(black_box(DVec3::Y * 15.0), dvec3(4.0, 0.0, 3.0), 5e4));
    });
}

criterion_group!(benches, steps, queries);
criterion_main!(benches);
