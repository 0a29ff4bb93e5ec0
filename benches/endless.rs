//! How fast the endless world's heights are made, on one core.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use escarp::glam::{DVec3, I64Vec2, UVec2, dvec3};
use escarp::heights::{Endless, HeightSource, Region, Terrain};

fn endless(criterion: &mut Criterion) {
    let world = Endless::new(1);
    let mut group = criterion.benchmark_group("endless");
    group.bench_function("viewpoint", |bencher| bencher.iter(|| world.viewpoint()));
    let terrain = Terrain::new(world.clone());
    group.bench_function("height_at", |bencher| {
        bencher.iter(|| terrain.height_at(black_box(100.3), black_box(200.6)));
    });
    group.bench_function("cast_ray over 5,000 cells", |bencher| {
        bencher.iter(|| terrain.cast_ray(black_box(DVec3::Y * 3480.0), dvec3(4.0, 0.0, 3.0), 5e3));
    });
    for (side, level) in [(4, 0), (138, 0), (138, 5), (138, 9), (512, 7)] {
        let region = Region { level, origin: I64Vec2::new(1275, -389), size: UVec2::splat(side) };
        group.throughput(Throughput::Elements((side * side).into()));
        group.bench_function(format!("{side}x{side} at level {level}"), |bencher| {
            bencher.iter(|| world.heights(black_box(region)));
        });
    }
    group.finish();
}

criterion_group!(benches, endless);
criterion_main!(benches);
