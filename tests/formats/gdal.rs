//! GDAL's tools, which write the files that these tests read, and give the right answers.

use std::path::Path;
use std::process::Command;

/// Runs a command in a folder, and gives what it printed. Words are parted by spaces, and `~` in a
/// word stands for one.
#[track_caller]
pub fn gdal(folder: &Path, command: &str) -> String {
    let mut words = command.split_whitespace().map(|word| word.replace('~', " "));
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    let output = output.expect("GDAL's tools are installed");
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Writes `grid.asc`, with cells of 10 m, and `grid.tif`, which is the same in UTM zone 32.
pub fn write_grid(folder: &Path, (width, rows): (u32, u32), height: impl Fn(u32, u32) -> f32) {
    let mut text =
        format!("ncols {width}\nnrows {rows}\nxllcorner 400000\nyllcorner 5100000\ncellsize 10\n");
    for row in 0..rows {
        text.extend((0..width).map(|column| format!("{:?} ", height(column, row))));
        text.push('\n');
    }
    std::fs::write(folder.join("grid.asc"), text).unwrap();
    gdal(folder, "gdal_translate -ot Float32 -a_srs EPSG:32632 grid.asc grid.tif");
}
