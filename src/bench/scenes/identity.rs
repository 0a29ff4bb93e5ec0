//! The settings that identify a flight's work. Files count by their content, not their names.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crc32fast::Hasher;
use escarp::render::{Feature, Look, RenderOptions};
use serde_json::{Value, json};

use super::flying::Trip;
use crate::app::draw_args::DrawArgs;
use crate::app::flight::Pose;
use crate::app::stage::Stage;

pub fn settings(
    trip: &Trip,
    draw: &DrawArgs,
    options: &RenderOptions,
) -> Result<Vec<(&'static str, Value)>> {
    let word = |value: &dyn std::fmt::Debug| json!(format!("{value:?}").to_lowercase());
    let mut settings = vec![
        ("map", json!(map(&trip.stage, draw.seed)?)),
        ("flight", json!(flight(&trip.poses))),
        ("look", word(&options.look)),
        ("pixel_error", decimal(options.pixel_error)),
        ("fov", decimal(draw.fov)),
        ("bodies", json!(draw.bodies)),
        ("chunk_budget", json!(draw.chunk_budget)),
    ];
    settings.extend((options.look == Look::Full).then(|| ("quality", word(&options.quality))));
    let off = Feature::ALL.iter().filter(|&&feature| !options.has(feature));
    let off: Vec<_> = off.map(|feature| feature.name()).collect();
    settings.extend((!off.is_empty()).then(|| ("without", json!(off.join(",")))));
    settings
        .extend(draw.sun.map(|sun| ("sun", json!(format!("{},{}", sun.azimuth, sun.elevation)))));
    settings.extend(draw.water.map(|level| ("water", json!(level))));
    for (name, path) in [("texture", &draw.texture), ("drape", &draw.drape)] {
        if let Some(path) = path {
            settings.push((name, json!(format!("#{:08x}", checksum(path)?))));
        }
    }
    Ok(settings)
}

/// 1.2 rather than 1.2000000476837158.
fn decimal(value: f32) -> Value {
    json!(value.to_string().parse::<f64>().ok())
}

fn map(stage: &Stage, seed: u64) -> Result<String> {
    let source = stage.terrain.source();
    let Some(size) = source.size() else { return Ok(format!("endless world {seed}")) };
    let (cell, (lowest, highest)) = (source.cell_size().as_vec2(), source.range());
    // A sum, because the order of tiles means nothing.
    let add = |sum: u32, file: &PathBuf| anyhow::Ok(sum.wrapping_add(checksum(file)?));
    let content = stage.files.iter().try_fold(0, add)?;
    Ok(format!(
        "{}x{} at {}x{} m from {lowest} to {highest} m #{content:08x}",
        size.x, size.y, cell.x, cell.y
    ))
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
