use std::io::Cursor;

use escarp::glam::{DVec2, UVec2};
use escarp::heights::{Encoding, HeightSource, MapOptions, RawType};
use image::{DynamicImage, GrayImage, ImageFormat, Luma, Rgb, RgbImage};
use proptest::prelude::*;

use crate::{assert_refused, open_bytes, samples, seeded};

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn ramp(width: u32) -> GrayImage {
    GrayImage::from_fn(width, 16, |column, _| Luma([(column * 255 / (width - 1)) as u8]))
}

#[test]
fn a_picture_is_30_cells_high_up_to_256_samples_and_in_proportion_beyond() {
    for (width, cell, relief) in [(100, 1.0, 30.0), (256, 2.0, 60.0), (1024, 1.0, 120.0)] {
        let options = MapOptions { cell_size: Some(DVec2::splat(cell)), ..MapOptions::default() };
        let map = open_bytes("ramp.png", encode(ramp(width), ImageFormat::Png), &options).unwrap();
        assert!((map.range().1 - relief).abs() < 1e-3);
        assert!((map.terrace_height().unwrap() - relief / 255.0).abs() < 1e-6);
        assert!(map.assumed()[0].contains("--height-scale"));
    }
}

#[test]
fn scale_offset_and_exaggeration_apply_in_that_order() {
    let options = MapOptions {
        height_scale: Some(-510.0),
        height_offset: Some(10.0),
        exaggeration: Some(3.0),
        ..MapOptions::default()
    };
    let map = open_bytes("ramp.png", encode(ramp(16), ImageFormat::Png), &options).unwrap();
    assert_eq!((map.range(), map.sample(0, 0)), ((-1500.0, 30.0), Some(30.0)));
}

#[test]
fn a_jpeg_opens_whole_and_not_otherwise() {
    let options = MapOptions { height_scale: Some(255.0), ..MapOptions::default() };
    let bytes = encode(ramp(256), ImageFormat::Jpeg);
    let map = open_bytes("ramp.jpeg", &bytes, &options).unwrap();
    assert!((0..256).all(|column| (map.sample(column, 9).unwrap() - column as f32).abs() <= 2.0));
    assert_refused(open_bytes("ramp.jpeg", &bytes[..bytes.len() - 40], &options), "cut off");
}

#[test]
fn a_colourful_image_needs_an_encoding_and_a_tinted_one_does_not() {
    let plain = |colour| encode(RgbImage::from_pixel(4, 4, Rgb(colour)), ImageFormat::Png);
    let with =
        |encoding| MapOptions { encoding, height_scale: Some(255.0), ..MapOptions::default() };
    assert_refused(open_bytes("a.png", plain([1, 150, 9]), &with(None)), "--encoding terrarium");
    assert_refused(open_bytes("a.png", plain([128, 5, 0]), &with(None)), "--encoding terrarium");
    assert_eq!(
        open_bytes("a.png", plain([1, 150, 9]), &with(Some(Encoding::Red))).unwrap().range(),
        (1.0, 1.0)
    );
    assert_eq!(
        open_bytes("a.png", plain([90, 93, 88]), &with(None)).unwrap().range(),
        (90.0, 90.0)
    );
    assert_refused(
        open_bytes("a.raw", [0; 8], &with(Some(Encoding::Terrarium))),
        "leave out --encoding",
    );
}

#[test]
fn floats_of_about_0_to_1_get_relief_and_others_are_metres() {
    for (top, expected) in [(1.0_f32, 30.0), (1.5, 45.0), (800.0, 800.0)] {
        let bytes = [0.0, f32::NAN, -32768.0, top].map(f32::to_le_bytes).concat();
        let map = open_bytes("map.r32", bytes, &MapOptions::default()).unwrap();
        assert_eq!(
            (map.range(), map.statistics().voids, map.terrace_height()),
            ((0.0, expected), 2, None)
        );
    }
}

#[test]
fn a_raw_file_is_square_where_its_length_settles_that() {
    let zeros = |name, length| open_bytes(name, vec![0; length], &MapOptions::default());
    assert_eq!(zeros("map.raw", 2 * 33 * 33).unwrap().size(), Some(UVec2::splat(33)));
    assert_eq!(zeros("map.RAW", 33 * 33).unwrap().size(), Some(UVec2::splat(33)));
    assert_refused(zeros("map.raw", 64 * 64), "--raw-size 64x64 --raw-type u8");
    assert_refused(zeros("map.raw", 64 * 64), "--raw-size 32x32 --raw-type f32");
    assert_refused(zeros("map.r16", 2 * 13 * 7), "--raw-size 13x7 --raw-type u16");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn raw_words_lose_no_bit(mut words in any::<[u16; 9]>(), big_endian in any::<bool>(), like_a_bmp in any::<bool>()) {
        if like_a_bmp {
            words[0] = u16::from_le_bytes(*b"BM");
        }
        let options = MapOptions { raw_type: Some(RawType::U16), big_endian, height_scale: Some(65535.0), ..MapOptions::default() };
        let bytes = words.map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).concat();
        prop_assert_eq!(samples(&open_bytes("map.dat", bytes, &options).unwrap()), words.map(|word| Some(word.into())));
    }
}

#[test]
fn what_is_transparent_is_a_void_unless_all_is() {
    let voids = |alpha: fn(u32) -> u8| {
        let image =
            image::GrayAlphaImage::from_fn(4, 4, |column, _| image::LumaA([9, alpha(column)]));
        let map = open_bytes("a.png", encode(image, ImageFormat::Png), &MapOptions::default());
        map.unwrap().statistics().voids
    };
    assert_eq!([voids(|column| column as u8), voids(|_| 0)], [4, 0]);
}

#[test]
fn a_jpeg_is_turned_as_its_exif_says() {
    let exif =
        b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut bytes = encode(ramp(256), ImageFormat::Jpeg);
    bytes.splice(2..2, *exif);
    let options = MapOptions { height_scale: Some(255.0), ..MapOptions::default() };
    let map = open_bytes("ramp.jpg", bytes, &options).unwrap();
    assert_eq!(map.size(), Some(UVec2::new(16, 256)));
    assert!((map.sample(3, 200).unwrap() - 200.0).abs() <= 2.0);
}
