//! Archives, companions and sidecars, and the formats that GDAL writes or must convert.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use escarp::heights::{HeightSource, MapOptions};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use crate::bad_input::damage;
use crate::gdal::{gdal, write_grid};
use crate::tiles::{srtm, zipped};
use crate::{assert_cell_size, assert_refused, fixtures, open, open_bytes, samples, seeded, write};

const SIZE: (u32, u32) = (40, 30);

fn height(column: u32, row: u32) -> f32 {
    (400 + 3 * column + row) as f32
}

fn expected(is_void: impl Fn(f32) -> bool) -> Vec<Option<f32>> {
    let all = (0..SIZE.1).flat_map(|row| (0..SIZE.0).map(move |column| height(column, row)));
    all.map(|height| Some(height).filter(|&height| !is_void(height))).collect()
}

#[track_caller]
fn assert_is_the_grid(path: &Path, is_void: impl Fn(f32) -> bool) {
    let map = open(path, &MapOptions::default()).unwrap();
    assert!(samples(&map) == expected(is_void), "{path:?}: {:?}", map.statistics());
    assert_cell_size(&map, 10.0, 10.0);
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_reads_the_same_from_a_zip_a_gzip_and_a_zip_in_a_zip() {
    let folder = tempfile::tempdir().unwrap();
    for (path, options) in fixtures::every_format(folder.path()) {
        let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        let twin = format!("__MACOSX/map/._{name}");
        let zip = zipped(&[(&format!("map/{name}"), &bytes), (&twin, b"junk")]);
        let nested = zipped(&[("inner.zip", &zip)]);
        let plain = samples(&open(&path, &options).unwrap());
        for (name, bytes) in
            [("a.zip", zip), ("b.zip", nested), (&format!("{name}.gz"), gzipped(&bytes))]
        {
            assert_eq!(
                samples(&open_bytes(name, bytes, &options).unwrap()),
                plain,
                "{path:?} in {name}"
            );
        }
    }
}

#[test]
fn a_download_gives_its_heights_and_not_its_masks_counts_or_previews() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), SIZE, height);
    for (number, [heights, other, options]) in [
        ["N045E007_DSM.tif", "N045E007_MSK.tif", "-ot Byte"],
        ["tile_dem.tif", "tile_dem_count.tif", "-ot Int16"],
        ["tile_dem.tif", "tile_browse.tif", "-ot Byte -outsize 20 15"],
        ["a.tif", "b.tif", "-ot Byte"],
        ["a.tif", "b.tif", "-ot UInt16"],
["a.tif", "photo.tif", "-ot Byte -b 1 -b 1 -b mask -colorinterp red,green,blue -scale_1 0 1 90 90 -scale_2 0 1 9 9 -scale_3 0 255 0 255"],
    ]
    .into_iter()
    .enumerate()
    {
        let inner = folder.path().join(format!("{number}/unpacked"));
        fs::create_dir_all(&inner).unwrap();
let scale = if options.contains("-scale") { "" } else { "-scale 400 600 3 8" };
        fs::copy(folder.path().join("grid.tif"), inner.join(heights)).unwrap();
        gdal(&inner, &format!("gdal_translate {scale} {options} {heights} {other}"));
        let [heights, other] =
            [heights, other].map(|name| (name, fs::read(inner.join(name)).unwrap()));
        let zip = zipped(&[(heights.0, &heights.1), (other.0, &other.1), ("README.txt", b"Hello")]);
        assert_is_the_grid(&write(&inner, "download.zip", zip), |_| false);
        assert_is_the_grid(inner.parent().unwrap(), |_| false);
        let notes = open(&inner, &MapOptions::default()).unwrap().assumed().join("\n");
        assert!(notes.contains(other.0) && !notes.contains("lies over"), "{notes}");
    }
}

#[test]
fn what_gdal_writes_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), SIZE, height);
    for (name, options) in [
        ("lerc.tif", "-co COMPRESS=LERC"),
        ("lerc-deflate.tif", "-co COMPRESS=LERC_DEFLATE -co TILED=YES -ot Int16"),
        ("lerc-zstd.tif", "-co COMPRESS=LERC_ZSTD -ot Float64"),
        ("lzma.tif", "-co COMPRESS=LZMA"),
        ("baseline.tif", "-co PROFILE=BASELINE"),
        ("world.tif", "-co PROFILE=BASELINE -co TFW=YES --config GDAL_PAM_ENABLED NO -ot UInt16"),
        ("placed.png", "-ot UInt16"),
        ("world.png", "-ot UInt16 -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
        ("scaled.png", "-ot UInt16 -scale 0 1000 0 4000 -a_scale 0.25"),
        ("float.flt", "-of EHdr"),
        ("bands.bil", "-of EHdr -ot Int16 -b 1 -b 1"),
        ("envi.dat", "-of ENVI"),
        ("points.xyz", ""),
        ("cube.nc", ""),
        ("-o $(imagine).img", "-of HFA"),
        ("package.gpkg", ""),
        ("virtual.vrt", ""),
        ("planet.cub", "-of ISIS3"),
    ] {
        gdal(
            folder.path(),
            &format!("gdal_translate {options} grid.tif ./{}", name.replace(' ', "~")),
        );
        assert_is_the_grid(&folder.path().join(name), |_| false);
        gdal(
            folder.path(),
            &format!(
                "gdal_translate {options} -a_nodata 403 grid.tif ./void{}",
                name.replace(' ', "~")
            ),
        );
        if !["world.tif", "scaled.png", "points.xyz", "planet.cub"].contains(&name) {
            assert_is_the_grid(&folder.path().join(format!("void{name}")), |height| {
                height == 403.0
            });
        }
    }
    let imagine = fs::read(folder.path().join("-o $(imagine).img")).unwrap();
    assert_is_the_grid(
        &write(folder.path(), "imagine.zip", zipped(&[("a/b.img", &imagine)])),
        |_| false,
    );
}

#[test]
fn a_mask_makes_voids_wherever_it_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), SIZE, height);
    gdal(folder.path(), "gdal_translate -a_nodata 403 grid.tif void.tif");
    for (name, is_inside) in [("inside.tif", "YES"), ("beside.tif", "NO")] {
        let options =
            format!("-a_nodata none -mask mask,1 --config GDAL_TIFF_INTERNAL_MASK {is_inside}");
        gdal(folder.path(), &format!("gdal_translate {options} void.tif {name}"));
        assert_is_the_grid(&folder.path().join(name), |height| height == 403.0);
    }
    gdal(folder.path(), "gdalwarp -dstalpha void.tif alpha.tif");
    assert_is_the_grid(&folder.path().join("alpha.tif"), |height| height == 403.0);
}

#[test]
fn without_gdal_its_formats_say_what_to_install_and_a_url_in_one_is_not_fetched() {
    let folder = tempfile::tempdir().unwrap();
    let cube = write(folder.path(), "cube.nc", b"CDF\x01\0\0\0\0");
    let output =
        Command::new(env!("CARGO_BIN_EXE_escarp")).arg("info").arg(cube).env("PATH", "").output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("gdal-bin"));

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    for prefix in ["/vsicurl/", ""] {
        let source = format!("{prefix}http://{}/a.tif", listener.local_addr().unwrap());
        let text = format!(
            "<VRTDataset rasterXSize='4' rasterYSize='4'><VRTRasterBand dataType='Float32' band='1'><SimpleSource>\
             <SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"
        );
        assert!(open_bytes("far.vrt", text, &MapOptions::default()).is_err());
        assert!(listener.accept().is_err());
    }
}

#[test]
fn a_broken_sidecar_or_archive_is_named() {
    let (folder, options) = (tempfile::tempdir().unwrap(), MapOptions::default());
    let picture = write(folder.path(), "map.pgm", "P2 2 2 9 1 2 3 4");
    write(folder.path(), "map.wld", "30\n0\n0\nsouth\n");
    assert_refused(open(&picture, &options), "map.wld beside it, \"south\" is not a number");
    write(folder.path(), "map.wld", "\u{feff}2,5\r\n0\r\n0\r\n-2,5\r\n500000\r\n5000000");
    assert_cell_size(&open(&picture, &options).unwrap(), 2.5, 2.5);
    let packed = gzipped(&srtm(0, 0));
    assert_refused(open_bytes("N00E000.hgt.gz", &packed[..packed.len() - 9], &options), "cut off");
    assert_refused(
        open_bytes("a.zip", zipped(&[("a.pdf", b"1"), ("b.pdf", b"2")]), &options),
        "no map tiles",
    );
}

#[test]
fn damage_to_a_sidecar_an_archive_or_a_lerc_block_is_refused_or_gives_finite_heights() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (9, 7), height);
    gdal(folder.path(), "gdal_translate -of EHdr grid.tif a.bil");
    gdal(folder.path(), "gdal_translate -ot UInt16 -a_scale 2 -a_nodata 403 grid.tif b.png");
    gdal(folder.path(), "gdal_translate -co COMPRESS=LERC grid.tif c.tif");
    gdal(folder.path(), "gdal_translate grid.tif d.xyz");
    write(folder.path(), "e.zip", zipped(&[("N00E000.hgt", &srtm(0, 0))]));
    let pairs = [("a.bil", "a.hdr"), ("a.bil", "a.prj"), ("b.png", "b.png.aux.xml")];
    let pairs = [&pairs[..], &["c.tif", "d.xyz", "e.zip"].map(|name| (name, name))].concat();
    let check = |(pair, damage): (Index, Vec<(Index, u8)>)| {
        let (map, damaged) = *pair.get(&pairs);
        let sound = fs::read(folder.path().join(damaged)).unwrap();
        let mut bytes = sound.clone();
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
        write(folder.path(), damaged, bytes);
        match open(&folder.path().join(map), &MapOptions::default()) {
            Ok(map) => {
                assert!(map.heights(crate::whole(&map)).iter().all(|height| height.is_finite()))
            }
            Err(message) => assert!(message.contains(map), "{message}"),
        }
        write(folder.path(), damaged, sound);
        Ok(())
    };
    TestRunner::new(seeded(1500)).run(&(any::<Index>(), damage()), check).unwrap();
}
