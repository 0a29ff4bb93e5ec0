//! `escarp export`, read back by GDAL and by escarp.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use escarp::glam::{DVec2, UVec2};
use escarp::heights::{Endless, HeightSource, MapOptions, Terrain};

use crate::gdal::gdal;
use crate::{open, whole};

fn command(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
    command.arg("export").args(args.split(' ')).current_dir(folder);
    command
}

#[track_caller]
pub fn export(folder: &Path, args: &str) -> String {
    let Output { status, stdout, stderr } = command(folder, args).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn assert_refused(folder: &Path, args: &str, code: i32, cause: &str) {
    let output = command(folder, args).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(cause), "{args}: {message}");
}

/// The ground and the water of `out.tif`.
pub fn bands(folder: &Path) -> [Vec<f32>; 2] {
    [1, 2].map(|band| {
        gdal(
            folder,
            &format!("gdal_translate -q -of EHdr -a_nodata none -b {band} out.tif band.bil"),
        );
        escarp::bytemuck::pod_collect_to_vec(&std::fs::read(folder.join("band.bil")).unwrap())
    })
}

#[test]
fn a_geotiff_has_the_ground_and_the_water_that_are_walked_on_in_their_true_place() {
    let (folder, terrain) = (tempfile::tempdir().unwrap(), Terrain::new(Endless::new(0)));
    let printed =
        export(folder.path(), "--region -35000.25,64520,300,240 --cell-size 0.75 -o out.tif");
    assert_eq!(printed, "401 x 321 samples, 0.75 m apart\n");
    let ([ground, water], mut wet) = (bands(folder.path()), 0);
    for index in (0..401 * 321).step_by(97) {
        let DVec2 { x, y: z } = DVec2::new(-35_000.25, 64_520.0)
            + UVec2::new(index % 401, index / 401).as_dvec2() * 0.75;
        let (ground, water) = (f64::from(ground[index as usize]), f64::from(water[index as usize]));
        assert!((terrain.height_at(x, z).unwrap() - ground).abs() < 1e-3);
        assert!(terrain.water_at(x, z, 0.0).map_or(water.is_nan(), |it| (it - water).abs() < 1e-3));
        wet += u32::from(!water.is_nan());
    }
    assert!((30..1000).contains(&wet), "{wet}");
    let corner = gdal(folder.path(), "gdallocationinfo -geoloc out.tif -35000.5 -64519.75");
    assert!(corner.contains("(0P,0L)"), "{corner}");
    let map = open(&folder.path().join("out.tif"), &MapOptions::default()).unwrap();
    assert_eq!((map.heights(whole(&map)), map.cell_size()), (ground, DVec2::splat(0.75)));
}

#[test]
fn sixteen_bits_give_the_same_ground_by_the_scale_that_is_printed() {
    let (folder, region) =
        (tempfile::tempdir().unwrap(), "--seed 7 --region -4000,-900,9000,6000 --cell-size 30");
    export(folder.path(), &format!("{region} -o out.tif"));
    let [ground, _] = bands(folder.path());
    for name in ["out.png", "out.r16"] {
        let printed = export(folder.path(), &format!("{region} -o {name}"));
        let numbers =
            printed.lines().nth(1).unwrap().split(' ').filter_map(|word| word.parse::<f32>().ok());
        let [_, lowest, _, highest] = Vec::from_iter(numbers)[..] else { panic!("{printed}") };
        let path = folder.path().join(name);
        let levels: Vec<u16> = match name {
            "out.png" => escarp::image::open(path).unwrap().into_luma16().into_raw(),
            _ => std::fs::read(path)
                .unwrap()
                .as_chunks()
                .0
                .iter()
                .map(|&it| u16::from_le_bytes(it))
                .collect(),
        };
        let step = (highest - lowest) / 65535.0;
        assert_eq!(levels.len(), ground.len());
        assert!(
            levels
                .iter()
                .zip(&ground)
                .all(|(&it, height)| (lowest + f32::from(it) * step - height).abs() < 0.52 * step)
        );

        let options = printed.split_once("opens it with ").unwrap().1.split_whitespace();
        let mut info = Command::new(env!("CARGO_BIN_EXE_escarp"));
        let info =
            info.args(["info", name]).args(options).current_dir(folder.path()).output().unwrap();
        let (info, least) = (
            String::from_utf8(info.stdout).unwrap(),
            ground.iter().copied().fold(f32::MAX, f32::min),
        );
        let found: f32 = info
            .split_once("heights")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(info.contains("301 x 201") && (found - least).abs() < step, "{info}");
    }
}

#[test]
fn it_replaces_only_its_own_files_and_refuses_what_it_cannot_write() {
    let (folder, small) = (tempfile::tempdir().unwrap(), "--region 0,0,64,64 --cell-size 8");
    let folder = folder.path();
    for name in ["out.tif", "out.png", "out.tif", "out.png", "out.r16", "out.r16 --force"] {
        export(folder, &format!("{small} -o {name}"));
    }
    gdal(folder, "gdal_translate out.tif edited.tif");
    gdal(folder, "gdal_translate out.png edited.png");
    for name in ["edited.tif", "edited.png", "out.r16"] {
        assert_refused(folder, &format!("{small} -o {name}"), 1, "--force");
    }
    assert_refused(folder, &format!("{small} -o out.jpg"), 1, ".tif, .png or .r16");
    assert_refused(folder, "--region 0,0,1e7,64 --cell-size 1 -o new.tif", 1, "at most 131073");
    assert_refused(folder, "--region 0,0,5,64 --cell-size 8 -o new.tif", 1, "smaller --cell-size");
    for region in ["0,0,64", "0,0,-64,64", "nan,0,64,64", "1e300,0,64,64"] {
        assert_refused(
            folder,
            &format!("--region {region} --cell-size 8 -o new.tif"),
            2,
            "--region",
        );
    }
}

#[cfg(unix)]
#[test]
fn an_export_that_is_stopped_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path(), "--region 0,0,4000,100000 --cell-size 1 -o out.tif");
    let mut export = command.stderr(Stdio::null()).spawn().unwrap();
    let files = || std::fs::read_dir(folder.path()).unwrap().flatten();
    while !files().any(|file| file.metadata().is_ok_and(|it| it.len() > 0)) {
        assert!(export.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill {}", export.id())]).status().unwrap();
    assert_eq!((export.wait().unwrap().code(), files().count()), (None, 0));
}
