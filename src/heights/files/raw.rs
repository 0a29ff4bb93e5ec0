//! Headerless files: RAW, R16 and R32.

use glam::UVec2;

use super::blocks::Blocks;
use super::{MapFault, MapOptions, RawType};
use crate::raster::location::Location;
use crate::raster::words::{Number, Words};

pub(super) const EXTENSIONS: [&str; 4] = ["raw", "r8", "r16", "r32"];

impl RawType {
    fn words(self, is_big_endian: bool) -> Words {
        let (number, bits) = match self {
            Self::U8 => (Number::Unsigned, 8),
            Self::U16 => (Number::Unsigned, 16),
            Self::I16 => (Number::Signed, 16),
            Self::F32 => (Number::Float, 32),
        };
        Words::new(number, bits, is_big_endian)
    }

    fn bytes(self) -> u64 {
        self.words(false).bytes_in(1)
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub(super) fn open(file: &Location, options: &MapOptions) -> Result<Blocks, MapFault> {
    let types: &[RawType] = match (&options.raw_type, file.extension().as_str()) {
        (Some(given), _) => std::slice::from_ref(given),
        (None, "r8") => &[RawType::U8],
        (None, "r16") => &[RawType::U16],
        (None, "r32") => &[RawType::F32],
        (None, _) => &[RawType::U16, RawType::U8, RawType::F32],
    };
    let (size, sample_type) = settle(file.length, types, options.raw_size)?;
    let words = sample_type.words(options.big_endian);
    let mut blocks = Blocks::plain(file, size, words, 0, words.bytes_in(size.x))?;
    if options.raw_size.is_none() || options.raw_type.is_none() {
        let order = if options.big_endian { "big" } else { "little" };
        blocks.header.assume(format!(
            "the file holds {} x {} {order}-endian {} samples; --raw-size, --raw-type and --big-endian change that",
            size.x,
            size.y,
            sample_type.name()
        ));
    }
    Ok(blocks)
}

/// The one size and type that fill `length` bytes.
fn settle(
    length: u64,
    types: &[RawType],
    size: Option<UVec2>,
) -> Result<(UVec2, RawType), MapFault> {
    let square = |sample_type: RawType| UVec2::splat((length / sample_type.bytes()).isqrt() as u32);
    let fills = |&(size, sample_type): &(UVec2, RawType)| {
        size.as_u64vec2().element_product().checked_mul(sample_type.bytes()) == Some(length)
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
    let is_possible = length.is_multiple_of(sample_type.bytes()) && count <= 1 << 40;
    let longest = if is_possible { count.isqrt() } else { 0 };
    let sides = (2..=longest)
        .rev()
        .filter(move |&side| count.is_multiple_of(side) && count / side < 1 << 30)
        .take(2);
    sides.flat_map(move |side| {
        let size = UVec2::new((count / side) as u32, side as u32);
        std::iter::once(size).chain((size.x != size.y).then_some(UVec2::new(size.y, size.x)))
    })
}
