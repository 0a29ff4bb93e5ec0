//! A TIFF's directories: the image, its overviews and their masks, and what its tags say of them.
//!
//! The `tiff` crate reads the tags. The blocks are decoded by [`Layout`], because that crate has no
//! sparse blocks, odd bit depths or LERC, fails on some valid LZW tiles, and uses one thread.

mod keys;

use std::io::BufReader;

use glam::UVec2;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};
use tiff::{Directory, TiffError, TiffResult};

use self::keys::GeoKeys;
use super::MapFault;
use super::codec::Codec;
use super::input::{Bytes, Input};
use super::layout::Layout;
use super::sidecars::{Description, number};
use super::words::{Number, Words};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
const PLANAR: u16 = 2;
const YCBCR: u16 = 6;
const JPEG: u16 = 7;
/// Bits of a directory's subfile type.
const IS_OVERVIEW: u16 = 1;
const IS_MASK: u16 = 4;
/// Each overview is half the last, so only directories that go round in a circle come to more.
const MOST_DIRECTORIES: usize = 64;

pub struct Tiff {
    /// The first is the image itself, and the rest are its overviews.
    pub images: Vec<Layout>,
    /// Each is zero where the image of its size has no data.
    pub masks: Vec<Layout>,
    pub description: Description,
    pub colours: Colours,
    /// Whether the last band is opacity.
    pub has_alpha: bool,
    /// As Exif numbers them.
    pub orientation: u8,
}

/// How a picture viewer shows the samples.
#[derive(PartialEq)]
pub enum Colours {
    BlackIsZero,
    WhiteIsZero,
    Rgb,
    /// All the reds, then the greens, then the blues, in 16 bits.
    Palette(Vec<u16>),
}

impl Tiff {
    pub fn read(file: Bytes) -> Result<Self, MapFault> {
        let mut tags = Tags::open(Input::new(file, &|_| {})?)?;
        let mut tiff = Self {
            images: vec![tags.layout()?],
            masks: Vec::new(),
            description: tags.description()?,
            colours: match tags.first(Tag::PhotometricInterpretation)? {
                Some(0) => Colours::WhiteIsZero,
                Some(2 | YCBCR) => Colours::Rgb,
                Some(3) => Colours::Palette(tags.list(Tag::ColorMap, Value::into_u16_vec)?),
                _ => Colours::BlackIsZero,
            },
            has_alpha: matches!(
                tags.list(Tag::ExtraSamples, Value::into_u16_vec)?.last(),
                Some(1 | 2)
            ),
            orientation: tags.first(Tag::Orientation)?.unwrap_or(1) as u8,
        };
        for _ in 0..MOST_DIRECTORIES {
            let Some(next) = tags.directory.next() else { break };
            tags.directory = tags.decoder.read_directory(next).map_err(fault)?;
            let kind = tags.first(Tag::NewSubfileType)?.unwrap_or(0);
            // Any other is a further page.
            if kind & (IS_OVERVIEW | IS_MASK) == 0 {
                break;
            }
            match tags.layout() {
                Ok(mask) if kind & IS_MASK != 0 => tiff.masks.push(mask),
                Err(MapFault::Unsupported(_)) if kind & IS_OVERVIEW != 0 => {}
                overview => tiff.images.push(overview?),
            }
        }
        Ok(tiff)
    }
}

struct Tags {
    decoder: Decoder<BufReader<Input<'static>>>,
    directory: Directory,
    file_length: u64,
}

impl Tags {
    fn open(input: Input<'static>) -> Result<Self, MapFault> {
        // No tag's value is longer than the file; the decoder counts a few dozen bytes for each number.
        let (file_length, mut limits) = (input.length, Limits::default());
        limits.decoding_buffer_size =
            usize::try_from(file_length).unwrap_or(usize::MAX).saturating_mul(64);
        let mut decoder = Decoder::new(BufReader::new(input)).map_err(fault)?.with_limits(limits);
        let first = decoder.ifd_pointer().ok_or(MapFault::CutOff)?;
        let directory = decoder.read_directory(first).map_err(fault)?;
        Ok(Self { decoder, directory, file_length })
    }

    /// A tag's values, or none if it is absent.
    fn list<T>(
        &mut self,
        tag: Tag,
        convert: fn(Value) -> TiffResult<Vec<T>>,
    ) -> Result<Vec<T>, MapFault> {
        let value = self.decoder.read_directory_tags(&self.directory).find_tag(tag);
        value.and_then(|value| value.map_or(Ok(Vec::new()), convert)).map_err(fault)
    }

    fn first(&mut self, tag: Tag) -> Result<Option<u16>, MapFault> {
        Ok(self.list(tag, Value::into_u32_vec)?.first().map(|&value| value as u16))
    }

    fn pair(&mut self, tags: [Tag; 2], default: u32) -> Result<UVec2, MapFault> {
        let [x, y] = tags.map(|tag| self.list(tag, Value::into_u32_vec));
        Ok([x?, y?].map(|values| values.first().copied().unwrap_or(default)).into())
    }

    /// Bytes that aren't UTF-8, as old files have in their descriptions, are replaced.
    fn text(&mut self, tag: Tag) -> Result<String, MapFault> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).replace('\0', ""))
    }

    fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>, MapFault> {
        let length = self.directory.get(tag).map_or(0, |entry| entry.count().min(self.file_length));
        let mut bytes = vec![0; length as usize];
        let mut tags = self.decoder.read_directory_tags(&self.directory);
        tags.find_tag_bytes(tag, &mut bytes, 0).map_err(fault)?;
        Ok(bytes)
    }

    fn layout(&mut self) -> Result<Layout, MapFault> {
        let size = self.pair([Tag::ImageWidth, Tag::ImageLength], 0)?;
        let bands = self.first(Tag::SamplesPerPixel)?.unwrap_or(1).into();
        let format = self.first(Tag::SampleFormat)?.unwrap_or(1);
        let words = Words {
            number: match format {
                2 => Number::Signed,
                3 => Number::Float,
                _ => Number::Unsigned,
            },
            bits: self.first(Tag::BitsPerSample)?.unwrap_or(1).into(),
            is_big_endian: self.decoder.byte_order() == ByteOrder::BigEndian,
            interleaved: if self.first(Tag::PlanarConfiguration)? == Some(PLANAR) {
                1
            } else {
                bands
            },
            predictor: self.first(Tag::Predictor)?.unwrap_or(1),
        };
        if !(1..=4).contains(&format) || !words.is_supported() {
            let name = format!("TIFF sample format {format} of {} bits", words.bits);
            return Err(MapFault::Unsupported(name));
        }
        let is_tiled = self.directory.contains(Tag::TileOffsets);
        let (block_size, places) = if is_tiled {
            (
                self.pair([Tag::TileWidth, Tag::TileLength], 0)?,
                [Tag::TileOffsets, Tag::TileByteCounts],
            )
        } else {
            let strip = self.pair([Tag::ImageWidth, Tag::RowsPerStrip], u32::MAX)?;
            (strip.min(size), [Tag::StripOffsets, Tag::StripByteCounts])
        };
        let [offsets, lengths] = places.map(|tag| self.list(tag, Value::into_u64_vec));
        let blocks: Vec<_> = offsets?.into_iter().zip(lengths?).collect();
        let compression = self.first(Tag::Compression)?.unwrap_or(1);
        let (lerc, jpeg) =
            (self.list(LERC_PARAMETERS, Value::into_u32_vec)?, self.bytes(Tag::JPEGTables)?);
        let codec = Codec::from_tag(compression, &lerc, &jpeg, words.interleaved)?;
        let is_ycbcr = self.first(Tag::PhotometricInterpretation)? == Some(YCBCR);
        // The decoder takes three channels of a JPEG for YCbCr, and four for CMYK.
        let is_plain_picture =
            words.bits == 8 && (words.interleaved == 1 || is_ycbcr || compression != JPEG);
        let is_readable =
            if matches!(codec, Codec::Picture { .. }) { is_plain_picture } else { !is_ycbcr };
        if !is_readable {
            return Err(MapFault::Unsupported("this TIFF's kind of colour".into()));
        }
        let row_bytes = words.bytes_in(block_size.x);
        let layout = match (&codec, &blocks[..]) {
            // One strip may be the whole of a huge image.
            (Codec::Stored, &[(offset, length)])
                if !is_tiled && words.interleaved == bands && length > 0 && size.x > 0 =>
            {
                let needed = row_bytes.saturating_mul(size.y.into());
                super::input::check_claim(needed, length.min(self.file_length), 1)?;
                Layout::plain(size, words, offset, row_bytes)
            }
            _ => Layout { size, bands, words, block_size, is_tiled, row_bytes, blocks, codec },
        };
        layout.checked(self.file_length)
    }

    fn description(&mut self) -> Result<Description, MapFault> {
        let (keys, metadata) = (GeoKeys::read(self)?, self.text(GDAL_METADATA)?);
        let item = |attribute| item(&metadata, attribute);
        let of_metadata = Description {
            no_data: number(self.text(Tag::GdalNodata)?.trim().as_bytes()),
            scale: item("role=\"scale\"").and_then(|text| text.parse().ok()),
            offset: item("role=\"offset\"").and_then(|text| text.parse().ok()),
            unit: item("role=\"unittype\"").or(item("name=\"units\"")).map(str::to_owned),
            is_depth: item("name=\"positive\"") == Some("down"),
            ..Description::default()
        };
        Ok(of_metadata.or(keys.description()))
    }
}

/// The text of `<Item sample="0" ATTRIBUTE>text</Item>` in GDAL's metadata, which isn't always XML.
fn item<'a>(metadata: &'a str, attribute: &str) -> Option<&'a str> {
    metadata.split("<Item").find_map(|item| {
        let (attributes, rest) = item.split_once('>')?;
        (attributes.contains(attribute) && attributes.contains("sample=\"0\""))
            .then_some(rest.split_once('<')?.0.trim())
    })
}

fn fault(error: TiffError) -> MapFault {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(feature) => {
            MapFault::Unsupported(format!("this TIFF ({feature})"))
        }
        other => MapFault::damaged(other),
    }
}
