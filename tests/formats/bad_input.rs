use std::fs;
use std::path::PathBuf;

use escarp::heights::{HeightSource, Heightmap, MapOptions};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::{assert_refused, fixtures, open, open_bytes, samples, seeded, whole, write};

/// Bytes to overwrite.
pub fn damage() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0_u8..4, Just(255)]), 1..4)
}

pub fn survives(name: &str, mut bytes: Vec<u8>, options: &MapOptions, damage: &[(Index, u8)]) {
    for (place, byte) in damage {
        *place.get_mut(&mut bytes) = *byte;
    }
    match open_bytes(name, bytes, options) {
        Ok(map) => assert!(map.heights(whole(&map)).iter().all(|height| height.is_finite())),
        Err(message) => assert!(message.contains(name), "{message}"),
    }
}

fn every_file() -> Vec<(String, Vec<u8>, MapOptions)> {
    let folder = tempfile::tempdir().unwrap();
    let load = |(path, options): (PathBuf, _)| {
        (path.file_name().unwrap().to_str().unwrap().to_owned(), fs::read(path).unwrap(), options)
    };
    fixtures::every_format(folder.path()).into_iter().map(load).collect()
}

#[test]
fn a_damaged_file_is_refused_or_gives_finite_heights() {
    let files = every_file();
    let check = |(file, damage): (Index, Vec<_>)| {
        let (name, bytes, options) = file.get(&files);
        survives(name, bytes.clone(), options, &damage);
        Ok(())
    };
    TestRunner::new(seeded(2000)).run(&(any::<Index>(), damage()), check).unwrap();
}

#[test]
fn a_cut_off_file_is_refused_unless_every_height_is_there() {
    for (name, bytes, options) in every_file() {
        let expected = samples(&open_bytes(&name, &bytes, &options).unwrap());
        // Text cut within its last number is still well formed.
        let lengths = if bytes.ends_with(b"24 ") { 0..bytes.len() - 2 } else { 0..bytes.len() };
        for length in lengths {
            if let Ok(map) = open_bytes(&name, &bytes[..length], &options) {
                assert_eq!(samples(&map), expected, "{name} cut to {length} bytes");
            }
        }
    }
}

#[test]
fn a_picture_that_claims_too_much_is_refused() {
    for (side, cause) in [(30_000, "cut off"), (40_000, "too large")] {
        let mut png = Vec::new();
        png::Encoder::new(&mut png, side, side)
            .write_header()
            .unwrap()
            .write_chunk(png::chunk::IDAT, &[0; 9])
            .unwrap();
        assert_refused(open_bytes("map.png", png, &MapOptions::default()), cause);
        assert_refused(
            open_bytes("map.pgm", format!("P5 {side} {side} 255\n123"), &MapOptions::default()),
            "cut off",
        );
    }
}

#[test]
fn what_is_not_a_map_is_refused_with_its_cause() {
    let (folder, options) = (tempfile::tempdir().unwrap(), MapOptions::default());
    assert_refused(open(&write(folder.path(), "empty.png", ""), &options), "is empty");
    assert_refused(
        open(&write(folder.path(), "page.png", "<html>Not found</html>"), &options),
        "a web page",
    );
    assert_refused(open(&write(folder.path(), "dot.pgm", "P5 1 1 255\nx"), &options), "too small");
    assert_refused(open(&folder.path().join("absent.png"), &options), "absent.png: can't be read");
    assert_refused(open(tempfile::tempdir().unwrap().path(), &options), "no map tiles");
    for (name, content, cause) in [
        ("letter.doc", "Dear all,", "not a PNG"),
        ("walk.xml", "<?xml version='1.0'?><gpx>", "--overlay"),
        ("walk.json", r#"{"type": "FeatureCollection"}"#, "--overlay"),
        ("hut.glb", "glTF\x02", "--model"),
        ("trip.json", r#"{"frames": []}"#, "--flight"),
        ("map.flt", "\0\0\0\0", ".hdr"),
    ] {
        assert_refused(open_bytes(name, content, &options), cause);
    }
    assert!(Heightmap::open(&[""; 0], &options).is_err());
}
