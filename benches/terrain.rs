//! How long meshing a view from nothing takes, and choosing chunks once they are meshed.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use escarp::Camera;
use escarp::glam::{DVec2, I64Vec2, UVec2, dvec3};
use escarp::gpu::{Canvas, CanvasOptions, Gpu, GpuOptions};
use escarp::heights::{Endless, HeightSource, Heightmap, Region, Terrain};
use escarp::render::{Look, RenderOptions, Renderer, Scene};

/// A square of the endless world's mountains, and a view across it from near a corner.
fn map(side: u32) -> (Terrain, Camera) {
    let (world, level, size) = (Endless::new(1), 4, UVec2::splat(side));
    let cell = world.cell_size() * f64::from(1 << level);
    let heights = world.heights(Region { level, origin: I64Vec2::ZERO, size });
    let terrain = Terrain::new(Heightmap::from_array(size, cell, heights).unwrap());
    let DVec2 { x, y: z } = cell * f64::from(side) / 8.0;
    let eye = dvec3(x, terrain.height_at(x, z).unwrap() + 300.0, z);
    (terrain, Camera::looking_at(eye, eye + dvec3(1.0, -0.2, 1.0)))
}

fn endless() -> (Terrain, Camera) {
    let world = Endless::new(1);
    let (eye, target) = world.viewpoint();
    (Terrain::new(world), Camera::looking_at(eye, target))
}

fn terrain(criterion: &mut Criterion) {
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let mut canvas = Canvas::new(&gpu, CanvasOptions::default()).unwrap();
    let options = RenderOptions { look: Look::Basic, ..Default::default() };
    let mut group = criterion.benchmark_group("terrain");
    // Each pass also draws a frame, which is not counted and can take far longer than what is.
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));

    for (name, (terrain, camera)) in
        [("257", map(257)), ("4097", map(4097)), ("endless", endless())]
    {
        let scene = Scene::new(camera);
        let mut renderer = Renderer::new(&canvas, &terrain, &options).unwrap();
        renderer.draw(&mut canvas, &scene).unwrap();
        for (work, is_cold) in [("selection", false), ("meshing", true)] {
            let mut pass = || {
                if is_cold {
                    renderer = Renderer::new(&canvas, &terrain, &options).unwrap();
                }
                let cost = renderer.draw(&mut canvas, &scene).unwrap();
                // A software rasteriser would compete with the next pass for the cores.
                canvas.finish().unwrap();
                cost.select
            };
            group.bench_function(format!("{work}/{name}"), |bencher| {
                bencher.iter_custom(|passes| (0..passes).map(|_| pass()).sum());
            });
        }
    }
    group.finish();
}

criterion_group!(benches, terrain);
criterion_main!(benches);
