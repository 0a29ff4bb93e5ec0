//! Headerless files: RAW, R16 and R32.

use std::io::Read;

use bytemuck::{Pod, cast_slice_mut};
use glam::UVec2;

use super::input::Input;
use super::raster::Raster;
use super::values::{Meaning, SIGNED_BIAS, Values};
use super::{MapFault, MapOptions, RawType};
use crate::heights::grid::{MAX_SAMPLES, Samples, sample_count, zeroed};

pub(super) const EXTENSIONS: [&str; 4] = ["raw", "r8", "r16", "r32"];

impl RawType {
    fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub(super) fn read(input: Input, options: &MapOptions) -> Result<Raster, MapFault> {
    let types: &[RawType] = match (&options.raw_type, input.extension().as_str()) {
        (Some(given), _) => std::slice::from_ref(given),
        (None, "r8") => &[RawType::U8],
        (None, "r16") => &[RawType::U16],
        (None, "r32") => &[RawType::F32],
        (None, _) => &[RawType::U16, RawType::U8, RawType::F32],
    };
    let (size, sample_type) = settle(input.length, types, options.raw_size)?;
    let mut raster = read_samples(input, size, sample_type, options.big_endian)?;
    if options.raw_size.is_none() || options.raw_type.is_none() {
        let order = if options.big_endian { "big" } else { "little" };
        raster.assumed.push(format!(
            "the file holds {} x {} {order}-endian {} samples; --raw-size, --raw-type and --big-endian change that",
            size.x,
            size.y,
            sample_type.name()
        ));
    }
    Ok(raster)
}

/// The one size and type that fill `length` bytes.
fn settle(
    length: u64,
    types: &[RawType],
    size: Option<UVec2>,
) -> Result<(UVec2, RawType), MapFault> {
    size.map(sample_count).transpose()?;
    let square = |sample_type: RawType| UVec2::splat((length / sample_type.bytes()).isqrt() as u32);
    let fills = |&(size, sample_type): &(UVec2, RawType)| {
        size.as_u64vec2().element_product() * sample_type.bytes() == length
    };
    let fitting: Vec<_> =
        types.iter().map(|&kind| (size.unwrap_or(square(kind)), kind)).filter(fills).collect();
    let candidates = match fitting[..] {
        [only] => return Ok(only),
        [] => types
            .iter()
            .flat_map(|&kind| rectangles(length, kind).map(move |size| (size, kind)))
            .collect(),
        _ => fitting,
    };
    let problem = match size {
        Some(size) => format!(
            "its {length} bytes aren't {} x {} samples, so it is cut off or has another size",
            size.x, size.y
        ),
        None => format!("its {length} bytes don't settle its size and type, or it is cut off"),
    };
    let choices: Vec<_> = candidates
        .iter()
        .map(|(size, kind)| {
            format!("\n  --raw-size {}x{} --raw-type {}", size.x, size.y, kind.name())
        })
        .collect();
    let hint = if choices.is_empty() { "" } else { ", perhaps:" };
    Err(MapFault::NeedsOption(format!(
        "{problem}; give --raw-size WxH and --raw-type{hint}{}",
        choices.concat()
    )))
}

/// The few sizes nearest to a square that fill `length` bytes, each both ways round.
fn rectangles(length: u64, sample_type: RawType) -> impl Iterator<Item = UVec2> {
    let count = length / sample_type.bytes();
    let is_possible = length.is_multiple_of(sample_type.bytes()) && count <= MAX_SAMPLES;
    let longest = if is_possible { count.isqrt() } else { 0 };
    let sides = (2..=longest).rev().filter(move |&side| count.is_multiple_of(side)).take(2);
    sides.flat_map(move |side| {
        let size = UVec2::new((count / side) as u32, side as u32);
        std::iter::once(size).chain((size.x != size.y).then_some(UVec2::new(size.y, size.x)))
    })
}

/// Reads packed samples straight into the map's own buffer.
pub(super) fn read_samples(
    mut reader: impl Read,
    size: UVec2,
    sample_type: RawType,
    big_endian: bool,
) -> Result<Raster, MapFault> {
    let count = sample_count(size)?;
    let reader = &mut reader;
    let word =
        move |bytes| if big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) };
    let float =
        move |bytes| if big_endian { f32::from_be_bytes(bytes) } else { f32::from_le_bytes(bytes) };
    let (samples, values) = match sample_type {
        RawType::U8 => {
            (Samples::Integers(decode(reader, count, |[byte]| byte.into())?), Values::shades(255))
        }
        RawType::U16 => (Samples::Integers(decode(reader, count, word)?), Values::shades(u16::MAX)),
        RawType::I16 => (
            Samples::Integers(decode(reader, count, |bytes| word(bytes) ^ 0x8000)?),
            Values {
                bias: SIGNED_BIAS,
                ..Values::new(Meaning::Integers { white: i16::MAX.into() })
            },
        ),
        RawType::F32 => {
            (Samples::Floats(decode(reader, count, float)?), Values::new(Meaning::Floats))
        }
    };
    Ok(Raster::new(size, samples, values))
}

fn decode<T: Pod, const BYTES: usize>(
    reader: &mut impl Read,
    count: usize,
    sample: impl Fn([u8; BYTES]) -> T,
) -> Result<Vec<T>, MapFault> {
    const PIECE: usize = 1 << 15;
    let mut values = zeroed(count)?;
    let mut buffer = vec![[0; BYTES]; PIECE];
    for piece in values.chunks_mut(PIECE) {
        reader.read_exact(cast_slice_mut(&mut buffer[..piece.len()]))?;
        piece.iter_mut().zip(&buffer).for_each(|(value, &bytes)| *value = sample(bytes));
    }
    Ok(values)
}
