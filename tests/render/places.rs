//! The camera, the sun and imagery, each by latitude and longitude.

use std::fs;
use std::path::Path;
use std::process::Command;

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::image::{self, Rgb, RgbImage};
use serde_json::Value;
use tempfile::TempDir;

use crate::gdal::{gdal, write_grid};

/// UTM zone 32 has this place at 401,000 east and 5,101,000 north, as `gdaltransform` says.
const MIDDLE: &str = "46.0554089,7.7201822";

/// `grid.tif` is 2 km square round that place, level at 100 m.
fn site() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (200, 200), |_, _| 100.0);
    folder
}

fn render(folder: &Path, arguments: &str) -> Result<Value, String> {
    let all = format!(
        "render grid.tif -o out.png --size 200x200 --json --validate --cache cache {arguments}"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
    let output = command.args(all.split_whitespace()).current_dir(folder).output().unwrap();
    let view = serde_json::from_slice(&output.stdout).ok().filter(|_| output.status.success());
    view.ok_or(String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn the_camera_and_the_sun_go_by_true_north() {
    let folder = site();
    let view =
        render(folder.path(), &format!("--at {MIDDLE} --time 2026-06-21T11:30:56Z")).unwrap();
    let [eye, target] =
        ["eye", "target"].map(|key| serde_json::from_value::<DVec3>(view[key].clone()).unwrap());
    assert!(eye.distance(DVec3::new(995.0, 101.7, 995.0)) < 0.05, "{eye}");
    // The meridians lean in by the longitude from the zone's middle, times the sine of the latitude.
    let lean = (9.0 - 7.720) * f64::to_radians(46.055).sin();
    assert!((DVec2::NEG_Y.angle_to((target - eye).xz()).to_degrees() - lean).abs() < 0.01);
    // At the solstice's noon the sun is due south, and the axis's tilt above the equator.
    let sun: [f64; 2] = serde_json::from_value(view["sun"].clone()).unwrap();
    assert!(
        (sun[0] - 180.0 - lean).abs() < 0.1 && (sun[1] - (90.0 - 46.055 + 23.44)).abs() < 0.05,
        "{sun:?}"
    );

    assert!(render(folder.path(), "--at -33,151").unwrap_err().contains("spans latitudes 46.0"));
}

#[test]
fn imagery_of_any_kind_lies_in_its_true_place_with_the_ground_round_it() {
    let folder = site();
    let colours = [[220, 30, 30], [30, 30, 220], [230, 230, 30], [230, 30, 230]];
    let quarters = RgbImage::from_fn(160, 160, |x, y| Rgb(colours[(x / 80 + y / 80 * 2) as usize]));
    quarters.save(folder.path().join("plain.png")).unwrap();
    // 800 m square, with its quarters meeting 200 m east and 100 m north of the map's middle.
    let place = "-a_srs EPSG:32632 -a_ullr 400800 5101500 401600 5100700";
    fs::create_dir(folder.path().join("halves")).unwrap();
    for command in [
        &format!("gdal_translate {place} plain.png utm.tif"),
        "gdalwarp -t_srs EPSG:4326 -dstalpha -co COMPRESS=ZSTD utm.tif degrees.tif",
        "gdalwarp -t_srs EPSG:32633 -dstnodata 0 -ot UInt16 -co PHOTOMETRIC=MINISBLACK utm.tif other-zone.tif",
        "gdal_translate -of COG -co COMPRESS=JPEG -co QUALITY=98 degrees.tif jpeg.tif",
        "gdal_translate -co COMPRESS=JPEG -co JPEG_QUALITY=98 -co PHOTOMETRIC=YCBCR utm.tif strips.tif",
        "gdal_translate -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO utm.tif world.png",
        "gdal_translate -srcwin 0 0 70 160 utm.tif halves/west.tif",
        "gdal_translate -srcwin 70 0 90 160 utm.tif halves/east.tif",
    ] {
        gdal(folder.path(), command);
    }
    // Each pixel is 5 m of ground.
    let down = "--eye 995,100100,995 --target 995,0,994.999 --fov 0.57295 --sun 0,90 --without haze,clouds,flare";
    let sources = [
        "utm.tif",
        "degrees.tif",
        "other-zone.tif",
        "jpeg.tif",
        "strips.tif",
        "world.png",
        "halves",
    ];
    let looks =
        sources.map(|source| (source, "basic")).into_iter().chain([("degrees.tif", "full")]);
    for (source, look) in looks {
        render(folder.path(), &format!("{down} --look {look} --drape {source}")).unwrap();
        let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
        let strong = |[red, green, blue]: [u8; 3]| {
            [red, green, blue].map(|it| it > red.max(green).max(blue) / 4 * 3)
        };
        for ((x, y), colour) in
            [(138, 78), (141, 78), (138, 81), (141, 81)].into_iter().zip(colours)
        {
            assert_eq!(strong(picture.get_pixel(x, y).0), strong(colour), "{source} at {x}, {y}");
        }
        let is_ground = |x, y| matches!(picture.get_pixel(x, y).0, [red, green, blue] if green > red && green > blue);
        assert!(is_ground(57, 80) && is_ground(100, 162) && !is_ground(62, 80), "{source}");
    }
    let points = "-gcp 0 0 7.71 46.06 -gcp 160 0 7.72 46.06 -gcp 0 160 7.71 46.05 -a_srs EPSG:4326";
    for name in ["points.tif", "points.png"] {
        gdal(folder.path(), &format!("gdal_translate {points} plain.png {name}"));
        assert!(
            render(folder.path(), &format!("--drape {name}"))
                .unwrap_err()
                .contains("control points")
        );
    }
    gdal(folder.path(), "gdal_translate -a_srs EPSG:32633 utm.tif elsewhere.tif");
    assert!(
        render(folder.path(), "--drape elsewhere.tif").unwrap_err().contains("nowhere on the map")
    );
}

#[test]
fn a_vast_orthophoto_is_sharp_and_in_place_from_close_up() {
    let folder = site();
    let chequer =
        RgbImage::from_fn(64, 64, |x, y| Rgb([if (x / 2 + y / 2) % 2 == 0 { 200 } else { 20 }; 3]));
    chequer.save(folder.path().join("patch.png")).unwrap();
    // 50,000 pixels of 4 cm a side, which are empty but for a patch that starts at the map's middle.
    for command in [
        "gdal_create -outsize 50000 50000 -bands 3 -a_srs EPSG:32632 -a_ullr 400000 5102000 402000 5100000 \
         -co TILED=YES -co SPARSE_OK=YES -co BIGTIFF=YES vast.tif",
        "gdal_translate -a_srs EPSG:32632 -a_ullr 401000 5101000 401002.56 5100997.44 patch.png patch.tif",
        "gdalwarp patch.tif vast.tif",
    ] {
        gdal(folder.path(), command);
    }
    // Each pixel is 1 cm of ground, and the patch starts at the picture's corner.
    let down = "--eye 996,110,996 --target 996,0,996 --fov 11.421 --sun 0,90 --look basic";
    render(folder.path(), &format!("{down} --drape vast.tif")).unwrap();
    let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
    for (x, y, pixel) in picture.enumerate_pixels() {
        // Half a texel from an edge, the colour is nearly all its own.
        if [x, y].iter().all(|at| (2..6).contains(&(at % 8))) {
            let is_light = (x / 8 + y / 8) % 2 == 0;
            assert!(if is_light { pixel[0] > 210 } else { pixel[0] < 75 }, "{pixel:?} at {x}, {y}");
        }
    }
}

#[test]
fn flat_takes_the_curve_away() {
    let folder = site();
    let sky_rows = |option: &str| {
        render(
            folder.path(),
            &format!("--eye 995,100.01,1990 --target 995,100.01,0 --fov 0.1 --look basic {option}"),
        )
        .unwrap();
        let picture = image::open(folder.path().join("out.png")).unwrap().into_rgb8();
        (0..200).take_while(|&row| picture.get_pixel(100, row) == picture.get_pixel(100, 0)).count()
    };
    // From 1 cm up, a flat map's far edge is 0.6 pixels below the target. On a curved one the horizon is
    // 6 pixels below the level, and the target has sunk by 15.5.
    assert_eq!(sky_rows("--flat"), 101);
    assert!((90..=91).contains(&sky_rows("")));
}

#[test]
fn a_printed_view_gives_the_same_picture_again_anywhere_on_a_globe() {
    let folder = tempfile::tempdir().unwrap();
    write_grid(folder.path(), (90, 45), |column, row| (column * row % 17 * 300) as f32);
    gdal(
        folder.path(),
        "gdal_translate -a_srs EPSG:4326 -a_ullr -180 90 180 -90 grid.asc grid.tif",
    );
    fs::write(folder.path().join("pole.json"), r#"{"type": "Point", "coordinates": [0, -90]}"#)
        .unwrap();
    let draw = |options: &str| {
        let view =
            render(folder.path(), &format!("--look basic --overlay pole.json {options}")).unwrap();
        (view, image::open(folder.path().join("out.png")).unwrap().into_rgb8())
    };
    for place in ["60,-170", "-90,0"] {
        let (view, picture) =
            draw(&format!("--at {place} --above 900000 --heading 40 --pitch -70"));
        let [eye, target] =
            ["eye", "target"].map(|key| view[key].to_string().replace(['[', ']'], ""));
        assert!(draw(&format!("--eye {eye} --target {target}")).1 == picture);
        assert!(
            matches!(picture.get_pixel(100, 150).0, [_, green, blue] if green > blue),
            "{place}"
        );
    }
}
