use serde_json::Value;

use super::*;
use crate::bench::comparison::Comparison;
use crate::bench::picture::Picture;
use crate::bench::report::{self, PipelineStatistics};
use crate::bench::simulation::{Machine, landscape};
use crate::bench::verdict::Standard;

const ODD_NAME: &str = "=1+1, \"<b>GPU</b>\"";

/// One run with everything, and one from a device without timestamps.
fn runs() -> [Report; 2] {
    let [mut full, mut bare] = [2, 1].map(|rounds| Machine::noisy().run(rounds, 1.0));
    full.device.name = ODD_NAME.into();
    full.picture = Some(Picture::of(&landscape()));
    for frame in &mut full.frames {
        let counts = PipelineStatistics { fragment_invocations: 777, ..Default::default() };
        frame.pipeline = vec![("terrain".into(), counts)];
        frame.present_ms = Some(16.5);
    }
    bare.variant = Some(ODD_NAME.into());
    bare.frames.iter_mut().for_each(|frame| frame.gpu_ms.clear());
    [full, bare]
}

fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn parsed(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Value {
    serde_json::from_str(&text(write)).unwrap()
}

#[test]
fn one_run_has_its_keys_at_the_top() {
    let file = parsed(|out| json::runs(out, &runs()[..1]));
    assert_eq!(file["format"], 1);
    assert_eq!(file["device"]["name"], ODD_NAME);
    assert_eq!(file["frames"][47]["triangles"], 52_000);
    assert_eq!(file["summary"]["present"]["median"], 16.5);
    assert_eq!(file["physics"]["below_ground"], 0);
}

#[test]
fn several_runs_read_back_even_if_another_file_fails() {
    let folder = tempfile::tempdir().unwrap();
    let [json, csv] = ["a.json", "missing/a.csv"].map(|name| Some(folder.path().join(name)));
    let args = ReportArgs { json, csv, ..Default::default() };
    let runs = runs();
    let message = args.write(&runs).unwrap_err().to_string();
    let copy = message.split("saved as ").nth(1).and_then(|rest| rest.strip_suffix(" instead"));
    assert!(message.contains("missing/a.csv") && std::fs::remove_file(copy.unwrap()).is_ok());
    let read = report::read(args.json.as_ref().unwrap()).unwrap();
    assert_eq!(read[0].picture, runs[0].picture);
    assert_eq!(text(|out| table::runs(out, &read)), text(|out| table::runs(out, &runs)));
}

#[test]
fn csv_has_a_row_a_frame_and_no_formula() {
    let file = text(|out| csv::runs(out, &runs()));
    let rows: Vec<std::collections::HashMap<String, String>> =
        ::csv::Reader::from_reader(file.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 48 + 24);
    assert_eq!(rows[0]["device"], format!("'{ODD_NAME}"));
    assert_eq!(rows[0]["fragment_invocations_terrain"], "777");
    assert_eq!(rows[48]["variant"], format!("'{ODD_NAME}"));
    assert_eq!(rows[48]["gpu_terrain_ms"], "");
}

#[test]
fn the_table_says_when_the_gpu_is_not_what_was_timed() {
    let mut runs = [Machine::quiet().run(2, 1.0)];
    assert!(!text(|out| table::runs(out, &runs)).contains("The passes took only"));
    for frame in &mut runs[0].frames {
        frame.ms = 8.0;
        frame.gpu_ms = vec![("terrain".into(), 1.5), ("sky".into(), 0.5)];
        frame.cpu_ms.push(("physics".into(), 0.0));
    }
    let table = text(|out| table::runs(out, &runs));
    assert!(table.contains("The passes took only 25%") && !table.contains("physics"), "{table}");
    assert_eq!(parsed(|out| json::runs(out, &runs))["summary"]["gpu total"]["mean"], 2.0);
}

#[test]
fn a_verdict_lost_in_noise_says_what_to_do() {
    for (mut machine, is_advised) in [(Machine::noisy(), true), (Machine::quiet(), false)] {
        let [a, b] = [(); 2].map(|()| [machine.run(9, 1.0)]);
        let comparison =
            Comparison::new(&a, &b, Standard { risk: 0.05, same_within: 0.05 }).unwrap();
        let table = text(|out| table::comparison(out, &comparison, &Default::default()));
        assert_eq!(table.contains("repeated runs"), is_advised, "{table}");
    }
}

#[test]
fn trace_slices_follow_each_other_in_pass_order() {
    let runs = runs();
    let trace = parsed(|out| trace::runs(out, &runs));
    let events = trace["traceEvents"].as_array().unwrap();
    let gpu = &events.iter().find(|event| event["args"]["name"] == "GPU").unwrap()["tid"];
    let slices: Vec<_> = events.iter().filter(|e| e["ph"] == "X" && e["tid"] == *gpu).collect();
    let number = |index: usize, key: &str| slices[index][key].as_f64().unwrap();
    assert_eq!(slices.len(), 2 * 48);
    assert_eq!([&slices[0]["name"], &slices[1]["name"]], ["terrain", "flare"]);
    assert!((number(0, "dur") - runs[0].frames[0].gpu_ms[0].1 * 1000.0).abs() < 0.01);
    for index in 1..slices.len() {
        assert!(number(index - 1, "ts") + number(index - 1, "dur") < number(index, "ts") + 1e-6);
    }
}

#[test]
fn pages_keep_names_as_text() {
    let mut runs = runs();
    runs[1].frames.truncate(1);
    let standard = Standard { risk: 0.05, same_within: 0.05 };
    let comparison = Comparison::new(&runs[..1], &runs[1..], standard).unwrap();
    let names = [ODD_NAME, ODD_NAME].map(String::from);
    let report = text(|out| html::runs(out, &runs));
    assert!(report.contains("no timestamps"));
    assert!(text(|out| table::comparison(out, &comparison, &names)).contains("Under a second"));
    for page in [report, text(|out| html::comparison(out, &comparison, &names))] {
        assert!(page.contains("&lt;b&gt;GPU") && !page.contains("<b>GPU<"));
        assert!(page.contains("<polyline") && page.contains("data:image/png;base64,iVBOR"));
    }
}
