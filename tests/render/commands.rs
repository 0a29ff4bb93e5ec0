//! `escarp render`, `devices` and `completions`.

use std::fs::{self, File};
use std::process::{Command, Output};

use escarp::image::{self, GrayImage, Luma};
use tempfile::TempDir;
use tiff::decoder::{Decoder, DecodingResult};

/// Straight down on `map.png`, from 100 m over its top.
const DOWN: &str = "--eye 16,151,16 --target 16,0,16";

/// A folder with a level map, 32 m wide and 51 m high, and a flight of two frames over it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        GrayImage::from_pixel(33, 33, Luma([51])).save(folder.path().join("map.png")).unwrap();
        let frames =
            [61, 71].map(|y| serde_json::json!({"eye": [16, y, 16], "target": [16, 0, 16]}));
        let flight = serde_json::json!({ "frames": frames }).to_string();
        fs::write(folder.path().join("flight.json"), flight).unwrap();
        Self(folder)
    }

    fn render(&self, arguments: &str) -> Output {
        let size = if arguments.contains("--size") { "" } else { "--size 48x32" };
        let all =
            format!("render map.png --height-scale 255 --look basic --validate {size} {arguments}");
        escarp(&all).current_dir(&self.0).output().unwrap()
    }

    fn depths(&self, name: &str) -> Vec<f32> {
        let file = File::open(self.0.path().join(name)).unwrap();
        match Decoder::new(file).unwrap().read_image().unwrap() {
            DecodingResult::F32(depths) => depths,
            _ => panic!("{name} doesn't hold 32-bit floats"),
        }
    }

    /// Each file's name and bytes.
    fn contents(&self) -> Vec<(String, Vec<u8>)> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        let mut files: Vec<_> = entries
            .map(|entry| {
                (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
            })
            .collect();
        files.sort();
        files
    }
}

fn escarp(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
    command.args(arguments.split_whitespace());
    command
}

#[track_caller]
fn assert_ends(output: &Output, status: i32, phrase: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && message.contains(phrase), "{output:?}");
}

#[test]
fn render_writes_the_picture_and_its_depth_in_metres() {
    let folder = Folder::new();
    assert_ends(
        &folder.render(&format!("{DOWN} --texture map.png -o a.png --depth a.tiff")),
        0,
        "",
    );
    let picture = image::open(folder.0.path().join("a.png")).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (48, 32));
    for ((x, y, pixel), depth) in picture.enumerate_pixels().zip(folder.depths("a.tiff")) {
        // The map spans 32 m * 38.6 px / 100 m = 12.4 pixels, and its colour is 51 * (0.3 + 0.577).
        if (18..30).contains(&x) && (10..22).contains(&y) {
            assert!(
                (depth - 100.0).abs() < 1e-3 && pixel[1].abs_diff(45) <= 1,
                "{depth} {pixel:?}"
            );
        } else {
            assert!(depth == f32::INFINITY && pixel[2] > 220, "{depth} {pixel:?}");
        }
    }
}

#[test]
fn a_flight_gives_numbered_frames() {
    let folder = Folder::new();
    assert_ends(&folder.render("--flight flight.json -o a.png --depth a.tiff"), 0, "");
    let names: Vec<_> = folder.contents().into_iter().map(|(name, _)| name).collect();
    assert_eq!(
        names[..5],
        ["a-0000.png", "a-0000.tiff", "a-0001.png", "a-0001.tiff", "flight.json"]
    );
    for (name, expected) in [("a-0000.tiff", 10.0), ("a-0001.tiff", 20.0)] {
        assert!(folder.depths(name).iter().all(|depth| (depth - expected).abs() < 1e-3));
    }
}

#[test]
fn a_refusal_names_its_cause_and_changes_no_file() {
    let folder = Folder::new();
    let before = folder.contents();
    for (arguments, status, phrase) in [
        ("-o map.png", 1, "is an input"),
        ("-o a.png --depth ./map.png", 1, "is an input"),
        ("-o a.png --depth a.png", 1, "two outputs"),
        ("-o absent/a.png", 1, "folder"),
        ("-o a.jpg", 1, "PNG"),
        ("-o a.png --size 1000000x8", 1, "1000000"),
        ("-o a.png --eye 1,2,3 --target 1,2,3", 1, "same point"),
        ("-o a.png --flight map.png", 1, "map.png"),
        ("-o a.png --cell-size 1e30", 1, "--cell-size"),
        ("-o a.png --cell-size 1e-6 --bodies 1", 1, "--cell-size"),
        ("-o a.png --size 0x8", 2, "--size"),
        ("-o a.png --fov 180", 2, "--fov"),
        ("-o a.png --pixel-error -1", 2, "--pixel-error"),
        ("-o a.png --eye 1,nan,3", 2, "--eye"),
        ("-o a.png --without colour", 2, "frustum-culling"),
        ("", 2, "--output"),
    ] {
        assert_ends(&folder.render(arguments), status, phrase);
        assert!(folder.contents() == before, "{arguments}");
    }
}

#[test]
fn only_its_own_output_of_the_same_kind_is_replaced_unless_forced() {
    let folder = Folder::new();
    let render = |outputs: &str| {
        let arguments = format!("render --look basic --size 8x8 {outputs}");
        escarp(&arguments).current_dir(folder.0.path()).output().unwrap()
    };
    (0..2).for_each(|_| assert_ends(&render("-o a.png --depth depth"), 0, ""));
    let retouched = image::open(folder.0.path().join("a.png")).unwrap().brighten(9);
    retouched.save(folder.0.path().join("retouched.png")).unwrap();
    let before = folder.contents();
    for outputs in [
        "-o map.png",
        "-o retouched.png",
        "-o depth",
        "-o b.png --depth a.png",
        "-o b.png --depth map.png",
        "-o b.png --depth flight.json",
    ] {
        assert_ends(&render(outputs), 1, "--force");
        assert!(folder.contents() == before, "{outputs}");
    }
    assert_ends(&render("-o retouched.png --force"), 0, "");
    assert_ends(&folder.render("-o map.png --force"), 1, "is an input");
}

#[test]
fn outputs_are_checked_before_the_map_is_read() {
    let folder = Folder::new();
    let output = escarp("render flight.json -o map.png").current_dir(&folder.0).output().unwrap();
    assert_ends(&output, 1, "--force");
}

#[cfg(unix)]
#[test]
fn links_are_followed_modes_are_kept_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let [link, file] = ["link.png", "file.png"].map(|name| folder.0.path().join(name));
    symlink("file.png", &link).unwrap();
    assert_ends(&folder.render("-o link.png --depth file.png"), 1, "two outputs");
    assert_ends(&folder.render("-o link.png"), 0, "");
    fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
    assert_ends(&folder.render("-o link.png --size 9x9"), 0, "");
    assert!(link.is_symlink() && image::open(&file).unwrap().width() == 9);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&file, PermissionsExt::from_mode(0o440)).unwrap();
    assert_ends(&folder.render("-o link.png --force"), 1, "read-only");
}

#[test]
fn a_scrap_of_data_is_framed_and_a_picture_of_nothing_gets_a_note() {
    let folder = Folder::new();
    let height = |index: u32| match (index % 900, index / 900) {
        (701..709, 301..309) => 5.0,
        _ => f32::NAN,
    };
    let bytes: Vec<_> = (0..900 * 900).flat_map(|index| height(index).to_le_bytes()).collect();
    fs::write(folder.0.path().join("islet.r32"), bytes).unwrap();
    let render = "render islet.r32 --look basic --size 48x32 -o a.png --depth a.tiff";
    let output = escarp(render).current_dir(&folder.0).output().unwrap();
    assert!(!String::from_utf8_lossy(&output.stderr).contains("no ground"), "{output:?}");
    assert!(folder.depths("a.tiff").iter().filter(|depth| depth.is_finite()).count() > 48 * 32 / 4);

    assert_ends(&folder.render("-o a.png --eye 0,99,0 --target 0,200,1"), 0, "no ground");
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_full_disk_refuses_is_saved_elsewhere() {
    for outputs in ["-o /dev/full", "-o a.png --depth /dev/full"] {
        let (folder, spare) = (Folder::new(), tempfile::tempdir().unwrap());
        let mut command = escarp(&format!("render map.png --look basic --size 8x8 {outputs}"));
        let output = command.current_dir(&folder.0).env("TMPDIR", spare.path()).output().unwrap();
        assert_ends(&output, 1, "/dev/full: No space left");
        let copy = fs::read_dir(&spare).unwrap().next().unwrap().unwrap();
        assert_ends(&output, 1, copy.path().to_str().unwrap());
        assert!(copy.metadata().unwrap().len() > 50);
    }
}

#[test]
fn devices_and_completions_print_and_bear_a_closed_pipe() {
    for (arguments, phrase) in [("devices", "(the default)"), ("completions bash", "--pixel-error")]
    {
        let output = escarp(arguments).output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(phrase)
        );

        let (_, writer) = std::io::pipe().unwrap();
        let output = escarp(arguments).stdout(writer).output().unwrap();
        assert_ends(&output, 0, "");
        assert!(!String::from_utf8_lossy(&output.stderr).contains("escarp:"));
    }
}
