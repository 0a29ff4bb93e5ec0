//! Opening a map, and taking regions from it.

use std::fs::{self, File};
use std::hint::black_box;
use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use escarp::glam::{DVec2, I64Vec2, UVec2};
use escarp::heights::{HeightSource, Heightmap, MapOptions, Region};
use image::{ImageBuffer, Luma};
use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};

const SIDE: u32 = 2049;

/// Hills with some roughness, so that they compress about as well as real ground.
fn height(column: u32, row: u32) -> u16 {
    let hills = (column as f32 / 90.0).sin() * (row as f32 / 70.0).cos();
    let roughness = (column * 7919 + row * 104_729).wrapping_pow(2) >> 28;
    (20_000.0 + 9000.0 * hills) as u16 + roughness as u16
}

fn write_maps(folder: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let image = ImageBuffer::from_fn(SIDE, SIDE, |column, row| Luma([height(column, row)]));
    image.save(folder.join("map.png"))?;
    fs::write(
        folder.join("map.r16"),
        image.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    let heights: Vec<String> = image.iter().map(u16::to_string).collect();
    fs::write(
        folder.join("map.asc"),
        format!("ncols {SIDE} nrows {SIDE} cellsize 1 {}", heights.join(" ")),
    )?;
    for (name, compression) in
        [("lzw.tif", Compression::Lzw), ("deflate.tif", Compression::Deflate(Default::default()))]
    {
        TiffEncoder::new(File::create(folder.join(name))?)?
            .with_compression(compression)
            .with_predictor(Predictor::Horizontal)
            .write_image::<colortype::Gray16>(SIDE, SIDE, &image)?;
    }
    Ok(())
}

fn loading(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    write_maps(folder.path()).unwrap();
    let open = |name| Heightmap::open(&[folder.path().join(name)], &MapOptions::default()).unwrap();

    let mut group = criterion.benchmark_group("open");
    group.sample_size(10).throughput(Throughput::Elements(SIDE.pow(2).into()));
    for name in ["map.png", "map.r16", "map.asc", "lzw.tif", "deflate.tif"] {
        group.bench_function(name, |bencher| bencher.iter(|| open(name)));
    }
    let island = |column: u32, row: u32| {
        let is_land = column.abs_diff(SIDE / 2) + row.abs_diff(SIDE / 2) < SIDE / 2;
        if is_land { (column + row) as f32 } else { f32::NAN }
    };
    group.bench_function("half void", |bencher| {
        bencher.iter(|| Heightmap::from_fn(UVec2::splat(SIDE), DVec2::ONE, island))
    });
    group.finish();

    let map = open("map.r16");
    for level in [0, 3] {
        let region = Region { level, origin: I64Vec2::splat(-4), size: UVec2::splat(137) };
        criterion.bench_function(&format!("region/level {level}"), |bencher| {
            bencher.iter(|| map.heights(black_box(region)))
        });
    }
}

criterion_group!(benches, loading);
criterion_main!(benches);
