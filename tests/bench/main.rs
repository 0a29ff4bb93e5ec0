//! `escarp bench` and `escarp soak` as a user runs them, on tiny pictures and under validation.

use std::fs;
use std::process::{Command, Output};

use escarp::image::{self, GrayImage, Luma};
use serde_json::{Value, json};
use tempfile::TempDir;

const SMALL: &str = "--size 96x54 --validate";
const SHORT: &str = "bench map.png --flight flight.json --warmup 0 --rounds 1";

/// A folder with a map, and a flight of three frames that look straight down on it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write_map(7);
        let pose = |height: u32| json!({"eye": [16, height, 16], "target": [16, 0, 16]});
        let flight = json!({"frames": [pose(100), pose(200), pose(300)]});
        fs::write(folder.0.path().join("flight.json"), flight.to_string()).unwrap();
        folder
    }

    fn write_map(&self, roughness: u32) {
        let map = GrayImage::from_fn(33, 33, |x, y| Luma([(x * y % roughness * 20) as u8]));
        map.save(self.0.path().join("map.png")).unwrap();
    }

    fn run(&self, words: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
        command.args(words.split(' ')).current_dir(&self.0).output().unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn report(&self, name: &str, words: &str) -> Value {
        let output = self.run(&format!("{words} {SMALL} --json {name}"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&self.read(name)).unwrap()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_report_has_every_timed_frame_and_their_times_add_up() {
    let words = "bench map.png --flight flight.json --warmup 2 --rounds 4 --bodies 5";
    let report = Folder::new().report("a.json", words);
    let frames = report["frames"].as_array().unwrap();
    assert_eq!((frames.len(), &report["format"]), (12, &json!(1)));
    assert_eq!(report["physics"], json!({"bodies": 5, "below_ground": 0}));
    assert!(number(&report["startup_s"]) > 0.0 && report["device"]["driver"].is_string());
    for frame in frames {
        let keys = "/ms /triangles /draws /cpu_ms/select /cpu_ms/record /gpu_ms/terrain";
        keys.split(' ').for_each(|key| assert!(number(frame.pointer(key).unwrap()) > 0.0, "{key}"));
    }
    let report = Folder::new().report("a.json", "bench map.png --rounds 2 --no-timestamps");
    let total: f64 = report["frames"].as_array().unwrap().iter().map(|f| number(&f["ms"])).sum();
    assert!((total / 1e3 - number(&report["run"]["wall_s"])).abs() < 1e-6);
    assert_eq!(report["frames"][0]["gpu_ms"], json!({}));
}

#[test]
fn captures_are_the_frames_that_render_draws() {
    let folder = Folder::new();
    folder.report("a.json", &format!("{SHORT} --look basic --capture c --capture-frames 2,1"));
    let words = "render map.png --flight flight.json --look basic -o r.png --depth r.tiff";
    assert!(folder.run(&format!("{words} {SMALL}")).status.success());
    assert_eq!(fs::read_dir(folder.0.path().join("c")).unwrap().count(), 4);
    let picture = |name| image::load_from_memory(&folder.read(name)).unwrap();
    assert!(picture("c/color-0002.png") == picture("r-0002.png"));
    assert!(picture("c/color-0001.png") != picture("r-0002.png"));
    assert!(folder.read("c/depth-0001.tiff") == folder.read("r-0001.tiff"));
}

#[test]
fn every_scene_draws_and_its_variants_look_alike() {
    let folder = Folder::new();
    let words = "bench map.png --scene all --bodies 3 --warmup 0 --rounds 1";
    let report = folder.report("a.json", words);
    let runs = report["runs"].as_array().unwrap();
    assert!(runs.iter().all(|run| run["unlike_variant"].is_null() && run["picture"].is_string()));
    for line in String::from_utf8(folder.run("bench --list").stdout).unwrap().lines() {
        assert!(runs.iter().any(|run| run["scene"].as_str() == line.split(' ').next()), "{line}");
    }
}

#[test]
fn a_sweep_changes_one_setting() {
    let words = format!("{SHORT} --fov 30 --without digits --sweep without=none,flare");
    let runs = &Folder::new().report("a.json", &words)["runs"];
    assert_eq!(runs[0]["settings"]["without"], "digits");
    assert_eq!(runs[1]["settings"]["without"], "flare,digits");
    assert_eq!(runs[1]["settings"]["fov"], 30.0);
}

#[test]
fn runs_of_one_workload_keep_one_picture_and_another_map_is_named() {
    let folder = Folder::new();
    let [a, b] = ["a.json", "b.json"].map(|name| folder.report(name, SHORT));
    assert!((&a["picture"], &a["settings"]) == (&b["picture"], &b["settings"]));
    folder.write_map(5);
    folder.report("b.json", SHORT);
    let output = folder.run("compare a.json b.json --fail-if-slower 5");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("workload differs in map"));
}

#[test]
fn refusals_name_their_cause_and_spare_the_inputs() {
    let folder = Folder::new();
    let before = ["map.png", "flight.json"].map(|name| folder.read(name));
    for (words, status, cause) in [
        ("--json flight.json", 1, "is an input"),
        ("--scene digits --csv map.png", 1, "is an input"),
        ("--capture c --capture-frames 3", 1, "from 0 to 2"),
        ("--capture c --scene strips", 1, "one run"),
        ("--sweep msaa=1,3", 2, "expected a power of two"),
        ("--sweep colour=red", 2, "pixel-error"),
    ] {
        let output = folder.run(&format!("{SHORT} {words}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(cause), "{message}");
    }
    assert!(before == ["map.png", "flight.json"].map(|name| folder.read(name)));
}

#[test]
fn a_report_replaces_only_one_of_its_own_kind_unless_forced() {
    let folder = Folder::new();
    let before = ["map.png", "flight.json"].map(|name| folder.read(name));
    let is_refused = |output: Output| String::from_utf8_lossy(&output.stderr).contains("--force");
    for option in ["--json", "--csv", "--trace", "--html"] {
        let run =
            |name| folder.run(&format!("bench --scene digits --rounds 1 {SMALL} {option} {name}"));
        assert!(is_refused(run("map.png")) && is_refused(run("flight.json")));
        // After the first, it holds the report of the option before.
        assert_eq!(is_refused(run("result.out")), option != "--json");
        assert!(run("result.out --force").status.success() && run("result.out").status.success());
    }
    folder.report("a.json", SHORT);
    let compare = |page: &str| folder.run(&format!("compare a.json a.json --html {page}"));
    assert!(is_refused(compare("map.png")) && is_refused(compare("result.out")));
    assert!(compare("both.html").status.success() && compare("both.html").status.success());
    assert!(before == ["map.png", "flight.json"].map(|name| folder.read(name)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_ends_the_benchmark_with_a_report_of_the_runs_that_are_complete() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    for (signal, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let folder = Folder::new();
        // The second run takes many seconds, and so is sure to show its progress.
        let words = "bench map.png --scene flight,heavy --look basic --rounds 20 --size 400x300 --json a.json";
        let mut child = (Command::new("env").arg("--default-signal"))
            .arg(env!("CARGO_BIN_EXE_escarp"))
            .args(words.split(' '))
            .current_dir(&folder.0)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(notes.any(|line| line.unwrap().starts_with("heavy")));
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());

        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert!(String::from_utf8_lossy(&output.stdout).contains("gpu terrain"));
        let report: Value = serde_json::from_slice(&folder.read("a.json")).unwrap();
        assert_eq!(report["scene"], "flight");
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
    }
}

#[test]
fn a_misspelt_or_misplaced_command_is_not_taken_for_a_map() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("benches"), "no heights").unwrap();
    for (words, status, advice) in [
        ("benchmark", 2, "did you mean `escarp bench`?"),
        ("rendr -o a.png", 2, "did you mean `escarp render`?"),
        ("map.png bench --rounds 1", 2, "goes first, as in `escarp bench"),
        ("--size 64x64 soak", 2, "goes first, as in `escarp soak"),
        ("bench.tif", 1, "bench.tif"),
        ("benches", 1, "benches"),
        ("info bench", 1, "bench"),
    ] {
        let output = folder.run(words);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(advice), "{message}");
    }
}

#[test]
fn a_map_is_read_once_and_each_note_is_given_once() {
    let folder = Folder::new();
    let fine = image::ImageBuffer::from_fn(33, 33, |x, y| Luma([(x * y * 61) as u16]));
    fine.save(folder.0.path().join("fine.png")).unwrap();
    for (words, note) in [
        ("fine.png --scene looks --sweep seed=1,2", "--cell-size changes that"),
        ("map.png --scene looks", "are smoothed"),
        ("map.png --look basic --eye 16,-9,16", "under the ground"),
        ("map.png --scene digits", "use no MAP"),
        ("--flight flight.json --look basic --exaggeration 2", "ignores the map options"),
    ] {
        let output = folder.run(&format!("bench {words} --warmup 0 --rounds 2 {SMALL}"));
        let notes = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && notes.matches(note).count() == 1, "{words}: {notes}");
    }
}

#[test]
fn a_soak_reads_at_100_and_1000_km() {
    let output = Folder::new().run(&format!("soak --minutes 0.01 --distance 1200 {SMALL}"));
    let [table, notes] = [output.stdout, output.stderr].map(|out| String::from_utf8(out).unwrap());
    assert!(table.contains(" 100.0 ") && table.contains(" 1000.0 "), "{table}{notes}");
    assert!(table.contains("since 120.0 km"), "{table}{notes}");
    assert!(table.contains("Vulkan objects: ") && !notes.contains("validation"), "{table}{notes}");
}
