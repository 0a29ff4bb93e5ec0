use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::write;

fn info(arguments: &str, stdout: impl Into<Stdio>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let map = write(folder.path(), "map.asc", "ncols 2 nrows 2 cellsize 5 nodata_value 9 1 2 9 6");
    let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
    command.arg("info").arg(map).args(arguments.split(' ')).stdout(stdout).output().unwrap()
}

#[test]
fn json_has_the_statistics_and_the_probes() {
    let output =
        info("--json --probe 1,0 --probe 0,1 --cell-size 2,3 --height-offset -10", Stdio::piped());
    let expected = json!({
        "width": 2, "height": 2, "cell_size": [2.0, 3.0], "min": -9.0, "max": -4.0, "mean": -7.0,
        "voids": 1, "probes": [-8.0, null], "assumed": [], "crs": null, "bounds": null,
    "highest": {"column": 1, "row": 1, "latitude": null, "longitude": null},
    });
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
}

#[test]
fn a_bad_option_exits_with_2_and_a_refusal_with_1() {
    for (arguments, status) in [
        ("--cell-size nan", 2),
        ("--cell-size 0", 2),
        ("--cell-size 1,-1", 2),
        ("--height-scale inf", 2),
        ("--raw-size 5", 2),
        ("--probe 2,0", 1),
    ] {
        let output = info(arguments, Stdio::piped());
        assert_eq!(output.status.code(), Some(status), "{arguments}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(arguments.split(' ').next().unwrap())
        );
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (_, writer) = std::io::pipe().unwrap();
    let output = info("--json", writer);
    assert!(output.status.success() && output.stderr.is_empty());
}
