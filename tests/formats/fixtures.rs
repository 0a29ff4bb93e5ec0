//! A 5 x 3 map with `h = 10 * row + column`, in every format.

use std::fs;
use std::path::{Path, PathBuf};

use escarp::glam::UVec2;
use escarp::heights::{Encoding, MapOptions, RawType};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use half::f16;
use image::{GrayAlphaImage, GrayImage, ImageBuffer, Luma, LumaA, Rgb, RgbImage};
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

pub const SIZE: UVec2 = UVec2::new(5, 3);

pub fn height(column: u32, row: u32) -> u8 {
    (10 * row + column) as u8
}

fn heights() -> impl Iterator<Item = u8> {
    (0..SIZE.y).flat_map(|row| (0..SIZE.x).map(move |column| height(column, row)))
}

/// Writes the files into `folder`. Each opens, with its options, as those heights in metres, 1 m apart.
///
/// JPEG is left out because it is lossy, and SRTM because its tiles are square.
pub fn every_format(folder: &Path) -> Vec<(PathBuf, MapOptions)> {
    let mut files = Vec::new();
    let mut add = |name: &str, options: MapOptions, write: &dyn Fn(&Path)| {
        write(&folder.join(name));
        files.push((folder.join(name), options));
    };
    let white = |metres| MapOptions { height_scale: Some(metres), ..MapOptions::default() };
    let bytes = |bytes: Vec<u8>| move |path: &Path| fs::write(path, &bytes).unwrap();

    let grey = GrayImage::from_fn(SIZE.x, SIZE.y, |column, row| Luma([height(column, row)]));
    for name in ["grey.png", "grey.BMP", "grey.webp"] {
        add(name, white(255.0), &|path| grey.save(path).unwrap());
    }
    add("png.jpg", white(255.0), &|path| {
        grey.save_with_format(path, image::ImageFormat::Png).unwrap()
    });
    let deep =
        ImageBuffer::from_fn(SIZE.x, SIZE.y, |column, row| Luma([u16::from(height(column, row))]));
    add("deep.png", white(65535.0), &|path| deep.save(path).unwrap());
    let with_alpha =
        GrayAlphaImage::from_fn(SIZE.x, SIZE.y, |column, row| LumaA([height(column, row), 200]));
    add("alpha.png", white(255.0), &|path| with_alpha.save(path).unwrap());
    add("palette.png", white(255.0), &write_palette_png);
    add("rgb.png", white(255.0), &colours(|height| [height; 3]));
    add("red.png", white(255.0), &colours(|height| [height, 0, 0]));

    let encoded = |encoding| MapOptions { encoding: Some(encoding), ..MapOptions::default() };
    add("terrarium.png", encoded(Encoding::Terrarium), &colours(|height| [128, height, 0]));
    let terrain_rgb = |height| {
        let [_, rgb @ ..] = (100_000 + 10 * u32::from(height)).to_be_bytes();
        rgb
    };
    add("terrain-rgb.webp", encoded(Encoding::TerrainRgb), &colours(terrain_rgb));

    let text: String = heights().map(|height| format!("{height} ")).collect();
    let words = |word: fn(u16) -> [u8; 2]| {
        heights().flat_map(|height| word(height.into())).collect::<Vec<_>>()
    };
    add(
        "binary.pgm",
        white(4500.0),
        &bytes([&b"P5 5 3 4500\n"[..], &words(u16::to_be_bytes)].concat()),
    );
    add("text.pgm", white(100.0), &bytes(format!("P2 5 3 100\n{text}").into()));
    let header = "ncols 5\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    add("grid.asc", MapOptions::default(), &bytes(format!("{header}{text}").into()));

    let raw = |metres| MapOptions { raw_size: Some(SIZE), ..white(metres) };
    add("bytes.raw", raw(255.0), &bytes(heights().collect()));
    add("words.r16", raw(65535.0), &bytes(words(u16::to_le_bytes)));
    let signed = MapOptions { raw_type: Some(RawType::I16), big_endian: true, ..raw(32767.0) };
    add("signed.bin", signed, &bytes(words(u16::to_be_bytes)));
    add(
        "floats.r32",
        raw(1.0),
        &bytes(heights().flat_map(|height| f32::from(height).to_le_bytes()).collect()),
    );

    let floats = || FlatSamples::F32(heights().map(f32::from).collect());
    let halves = || FlatSamples::F16(heights().map(f16::from).collect());
    let ones = || FlatSamples::F32(heights().map(|_| 1.0).collect());
    add("y.exr", MapOptions::default(), &|path| {
        write_exr(path, vec![("A", ones()), ("Y", floats())])
    });
    add("r.exr", MapOptions::default(), &|path| {
        write_exr(path, vec![("B", ones()), ("G", ones()), ("R", halves())])
    });
    add("named.exr", MapOptions::default(), &|path| {
        write_exr(path, vec![("R", ones()), ("height", floats())])
    });
    add("lone.exr", MapOptions::default(), &|path| write_exr(path, vec![("elevation", floats())]));

    for (name, compression) in [
        ("plain.tif", Compression::Uncompressed),
        ("lzw.tif", Compression::Lzw),
        ("deflate.TIFF", Compression::Deflate(Default::default())),
        ("packbits.tif", Compression::Packbits),
    ] {
        add(name, MapOptions::default(), &|path| write_geotiff(path, compression));
    }
    files
}

fn colours(colour: impl Fn(u8) -> [u8; 3]) -> impl Fn(&Path) {
    move |path| {
        RgbImage::from_fn(SIZE.x, SIZE.y, |column, row| Rgb(colour(height(column, row))))
            .save(path)
            .unwrap()
    }
}

fn write_palette_png(path: &Path) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), SIZE.x, SIZE.y);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=255).rev().flat_map(|grey| [grey; 3]).collect::<Vec<u8>>());
    let indices: Vec<u8> = heights().map(|height| 255 - height).collect();
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
}

fn write_exr(path: &Path, channels: Vec<(&str, FlatSamples)>) {
    let channels =
        channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples)).collect();
    Image::from_channels((SIZE.x as usize, SIZE.y as usize), AnyChannels::sort(channels))
        .write()
        .to_file(path)
        .unwrap();
}

fn write_geotiff(path: &Path, compression: Compression) {
    let mut encoder =
        TiffEncoder::new(fs::File::create(path).unwrap()).unwrap().with_compression(compression);
    let mut image = encoder.new_image::<colortype::GrayI16>(SIZE.x, SIZE.y).unwrap();
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[1.0, 1.0, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, 5e5, 5e6, 0.0][..]).unwrap();
    tags.write_tag(
        Tag::GeoKeyDirectoryTag,
        &[1_u16, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633][..],
    )
    .unwrap();
    image.write_data(&heights().map(i16::from).collect::<Vec<_>>()).unwrap();
}
