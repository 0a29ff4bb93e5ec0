//! The settings that identify a flight's work. Files count by their content, not their names.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crc32fast::Hasher;
use escarp::glam::{I64Vec2, UVec2};
use escarp::heights::{HeightSource, Region, Shortfall};
use escarp::landscape::Cover;
use escarp::render::{Feature, Look, RenderOptions};
use serde_json::{Value, json};

use super::flying::Trip;
use crate::flight::Pose;
use crate::settings::Settings;
use crate::stage::Stage;

pub fn settings(
    trip: &Trip,
    settings: &Settings,
    options: &RenderOptions,
) -> Result<Vec<(&'static str, Value)>> {
    let word = |value: &dyn std::fmt::Debug| json!(format!("{value:?}").to_lowercase());
    let mut listed = vec![
        ("map", json!(map(&trip.stage, settings.seed)?)),
        ("flight", json!(flight(&trip.poses))),
        ("look", word(&options.look)),
        ("pixel_error", decimal(options.pixel_error)),
        ("fov", decimal(settings.fov)),
        ("bodies", json!(settings.bodies)),
        ("chunk_budget", json!(settings.chunk_budget)),
    ];
    listed.extend((options.look == Look::Full).then(|| ("quality", word(&options.quality))));
    let off = Feature::ALL.iter().filter(|&&feature| !options.has(feature));
    let off: Vec<_> = off.map(|feature| feature.name()).collect();
    listed.extend((!off.is_empty()).then(|| ("without", json!(off.join(",")))));
    listed.extend(
        settings.sun.map(|sun| ("sun", json!(format!("{},{}", sun.azimuth, sun.elevation)))),
    );
    listed.extend(settings.water.map(|level| ("water", json!(level))));
    let Cover { climate, snow_line, tree_line } = settings.cover;
    listed.extend(climate.map(|climate| ("climate", word(&climate))));
    listed.extend(snow_line.map(|height| ("snow_line", decimal(height))));
    listed.extend(tree_line.map(|height| ("tree_line", decimal(height))));
    listed.extend(settings.time.map(|time| ("time", json!(time.to_rfc3339()))));
    let drape = match &settings.drape[..] {
        [path] if path.is_file() => Some(checksum(path)?),
        [] => None,
        _ => Some(in_order(options.imagery.iter().map(|it| Ok(it.fingerprint()?)))?),
    };
    let overlay = (!settings.overlay.is_empty())
        .then(|| in_order(settings.overlay.iter().map(|it| checksum(it))));
    let texture = settings.texture.as_deref().map(checksum);
    listed.extend(trip.stage.terrain.has_relief().then_some(("relief", json!(true))));
    listed.extend(trip.stage.terrain.is_curved().then_some(("curved", json!(true))));
    for (name, sum) in
        [("texture", texture.transpose()?), ("drape", drape), ("overlay", overlay.transpose()?)]
    {
        listed.extend(sum.map(|sum| (name, json!(format!("#{sum:08x}")))));
    }
    Ok(listed)
}

fn in_order(sums: impl Iterator<Item = Result<u32>>) -> Result<u32> {
    Ok(crc32fast::hash(escarp::bytemuck::cast_slice(&sums.collect::<Result<Vec<_>>>()?)))
}

/// 1.2 rather than 1.2000000476837158.
fn decimal(value: f32) -> Value {
    json!(value.to_string().parse::<f64>().ok())
}

fn map(stage: &Stage, seed: u64) -> Result<String> {
    let measured = stage.terrain.without_relief();
    let source = measured.source();
    let Some(size) = source.size() else {
        // A seed's ground is not the same in every release.
        return Ok(format!("endless world {seed} #{:08x}", endless_checksum(source)));
    };
    let (cell, (lowest, highest)) = (source.cell_size().as_vec2(), source.range());
    // A sum, because the order of tiles means nothing.
    let add = |sum: u32, file: &PathBuf| anyhow::Ok(sum.wrapping_add(checksum(file)?));
    let content = match stage.stream {
        Some(_) => coarse_checksum(source, size)?,
        None => stage.files.iter().try_fold(0, add)?,
    };
    Ok(format!(
        "{}x{} at {}x{} m from {lowest} to {highest} m #{content:08x}",
        size.x, size.y, cell.x, cell.y
    ))
}

/// A few heights of every level that is drawn. They are the same on every platform.
fn endless_checksum(source: &dyn HeightSource) -> u32 {
    let square = |level| Region { level, origin: I64Vec2::ZERO, size: UVec2::splat(32) };
    let heights = Vec::from_iter((0..10).flat_map(|level| source.heights(square(level))));
    crc32fast::hash(escarp::bytemuck::cast_slice(&heights))
}

/// A streamed map is too large to read through, so it is known by a coarse level.
fn coarse_checksum(source: &dyn HeightSource, size: UVec2) -> Result<u32> {
    let level = size.max_element().div_ceil(256).next_power_of_two().ilog2();
    let reading =
        source.read(Region { level, origin: I64Vec2::ZERO, size: (size >> level) + 1 }, true);
    match reading.shortfall {
        Some(Shortfall::Failed(cause)) => Err(cause.into()),
        _ => Ok(crc32fast::hash(escarp::bytemuck::cast_slice(&reading.heights))),
    }
}

/// To the millimetre, since a sine's last bit differs between systems.
fn flight(poses: &[Pose]) -> String {
    let mut hasher = Hasher::new();
    for metres in poses.iter().flat_map(|pose| [pose.eye, pose.target]).flat_map(|p| p.to_array()) {
        hasher.update(&((metres * 1000.0).round() as i64).to_le_bytes());
    }
    format!("{} frames #{:08x}", poses.len(), hasher.finalize())
}

fn checksum(path: &Path) -> Result<u32> {
    let read = || -> io::Result<u32> {
        let (mut file, mut hasher) = (BufReader::new(File::open(path)?), Hasher::new());
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let count = bytes.len();
            file.consume(count);
        }
        Ok(hasher.finalize())
    };
    read().with_context(|| format!("can't read {}", path.display()))
}
