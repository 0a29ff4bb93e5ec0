//! OpenEXR, a block at a time, keeping only the channel that holds the height.

use exr::block::UncompressedBlock;
use exr::block::reader::ChunksReader;
use exr::compression::Compression;
use exr::error::Error;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use glam::UVec2;
use half::f16;

use super::MapFault;
use super::raster::Raster;
use super::values::{Meaning, Values};
use crate::heights::grid::Samples;
use crate::raster::input::{DEFLATE_RATIO, Input, check_claim};
use crate::raster::{sample_count, zeroed};

pub(super) fn read(input: Input) -> Result<Raster, MapFault> {
    let length = input.length;
    let reader = exr::block::read(input.buffered(), false).map_err(fault)?;
    let (layer, channel) = height_channel(reader.headers())?;
    let header = &reader.headers()[layer];
    let size = UVec2::new(header.layer_size.0 as u32, header.layer_size.1 as u32);
    let count = sample_count(size)?;
    let best_ratio = match header.compression {
        Compression::Uncompressed => 1,
        Compression::RLE | Compression::ZIP1 | Compression::ZIP16 => DEFLATE_RATIO,
        // The others pack runs or drop bits before they compress.
        _ => DEFLATE_RATIO * 64,
    };
    check_claim(count as u64 * header.channels.bytes_per_pixel as u64, length, best_ratio)?;

    let sample_type = header.channels.list[channel].sample_type;
    let (mut heights, mut missing) = (zeroed(count)?, count);
    let chunks = reader
        .filter_chunks(false, |_, _, block| block.layer == layer && block.level == (0, 0).into());
    let store = |meta: &exr::meta::MetaData, block: UncompressedBlock| {
        for line in block
            .lines(&meta.headers[layer].channels)
            .filter(|line| line.location.channel == channel)
        {
            let (place, length) = (line.location.position, line.location.sample_count);
            let start = place.1 * size.x as usize + place.0;
            let row = heights
                .get_mut(start..start + length)
                .ok_or(Error::Invalid("block position".into()))?;
            match sample_type {
                SampleType::F16 => {
                    convert(line.value, row, |bytes| f16::from_ne_bytes(bytes).to_f32_const())
                }
                SampleType::F32 => convert(line.value, row, f32::from_ne_bytes),
                SampleType::U32 => {
                    convert(line.value, row, |bytes| u32::from_ne_bytes(bytes) as f32)
                }
            }
            missing = missing.saturating_sub(length);
        }
        Ok(())
    };
    chunks.and_then(|chunks| chunks.decompress_parallel(false, store)).map_err(fault)?;
    if missing > 0 {
        return Err(MapFault::CutOff);
    }
    Ok(Raster::new(size, Samples::Floats(heights), Values::new(Meaning::Floats)))
}

fn convert<const BYTES: usize>(line: &[u8], row: &mut [f32], height: impl Fn([u8; BYTES]) -> f32) {
    row.iter_mut().zip(line.as_chunks().0).for_each(|(sample, &bytes)| *sample = height(bytes));
}

/// The layer and channel that is named as height, or else Y, or else R, or else the only one besides alpha.
fn height_channel(headers: &[Header]) -> Result<(usize, usize), MapFault> {
    let mut channels = Vec::new();
    for (layer, header) in headers.iter().enumerate() {
        let names = header.channels.list.iter().map(|channel| channel.name.to_string());
        channels.extend(names.enumerate().map(|(channel, name)| (name, (layer, channel))));
    }
    // Compositors put a layer's name first, as in `Height.R`.
    let is_named = |name: &str, wanted: &str| {
        name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(wanted))
    };
    if channels.len() > 1 {
        channels.retain(|(name, _)| !is_named(name, "A"));
    }
    // A layer may be named so, as in `Height.R`, and its channels then rank as any others do.
    let is_height = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["height", "elevation", "altitude", "displacement"].iter().any(|word| name.contains(word))
    };
    if channels.iter().any(|(name, _)| is_height(name)) {
        channels.retain(|(name, _)| is_height(name));
    }
    let named = |wanted| {
        channels
            .iter()
            .filter(|(name, _)| is_named(name, wanted))
            .min_by_key(|(name, _)| name.len())
    };
    let lone = channels.first().filter(|_| channels.len() == 1);
    named("Y").or_else(|| named("R")).or(lone).map(|&(_, place)| place).ok_or_else(|| {
        MapFault::NoHeightChannel(
            channels.iter().map(|(name, _)| name.escape_debug().to_string()).collect(),
        )
    })
}

fn fault(error: Error) -> MapFault {
    match error {
        Error::NotSupported(feature) => MapFault::Unsupported(format!("OpenEXR's {feature}")),
        other => MapFault::damaged(other),
    }
}
