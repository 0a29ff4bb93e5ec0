use escarp::heights::{HeightSource, MapOptions};
use proptest::prelude::*;

use crate::{assert_cell_size, assert_refused, open, open_bytes, samples, seeded, write};

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_grid_reads_the_same_however_it_is_saved(
        // Long enough, at times, to cross from one piece of the file into the next.
        rows in prop_oneof![9 => 2_usize..9, 1 => Just(9000)],
        heights in prop::array::uniform3(-9000_f32..9000.0),
        space in prop::sample::select(vec![" ", "\t", "   "]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r", " \n\n"]),
        (upper_case, decimal_comma, encoding) in (any::<bool>(), any::<bool>(), 0..4),
    ) {
        let [a, b, c] = heights;
        let text = format!(
            "ncols 4\nnrows {rows}\nxllcorner 500000\nyllcorner 0\ncellsize 2.5\nNODATA_value -9999.5\n{}",
            format!("{a} {b:e} -9999.5 {c}\n").repeat(rows)
        );
        let mut text = text.trim_end().replace(' ', space).replace('\n', line_end);
        if upper_case {
            text = text.to_uppercase();
        }
        if decimal_comma {
            text = text.replace('.', ",");
        }
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match encoding {
            0 => text.into(),
            1 => marked.into(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        };
        let map = open_bytes("grid.txt", bytes, &MapOptions::default()).unwrap();
        prop_assert_eq!(samples(&map), [Some(a), Some(b), None, Some(c)].repeat(rows));
        assert_cell_size(&map, 2.5, 2.5);
    }
}

#[test]
fn small_cells_on_the_globe_are_degrees() {
    let text = "ncols 2 nrows 2 xllcenter 10 yllcenter 60 cellsize 0.001 1 2 3 4";
    let map = open_bytes("grid.asc", text, &MapOptions::default()).unwrap();
    // A degree at 60 degrees north measures 55.80 by 111.41 km.
    assert_cell_size(&map, 55.80, 111.41);
    assert!(map.assumed()[0].contains("degrees; --cell-size"));
}

#[test]
fn a_projection_file_gives_the_units() {
    let folder = tempfile::tempdir().unwrap();
    let grid = write(
        folder.path(),
        "grid.asc",
        "ncols 2 nrows 2 xllcorner 9 yllcorner 9 dx 10 dy 20 0 0 0 100",
    );
    let well_known =
        r#"PROJCS["Plane",GEOGCS["NAD83",UNIT["Degree",0.01745]],UNIT["Foot",0.3048]]"#;
    for projection in [well_known, "Projection STATEPLANE\r\nZunits FEET\r\nUnits FEET\r\n"] {
        write(folder.path(), "grid.prj", projection);
        let map = open(&grid, &MapOptions::default()).unwrap();
        assert_cell_size(&map, 3.048, 6.096);
        assert!((map.range().1 - 30.48).abs() < 1e-4);
    }
}

#[test]
fn a_wrong_grid_is_refused_with_its_cause() {
    for (text, cause) in [
        ("ncols 2 nrows 2 cellsize 1 1 2 3", "there are 3"),
        ("ncols 2 nrows 2 cellsize 1 1 2 3 4 5", "there are 5"),
        ("ncols 2 nrows 2 cellsize 1 1 2 x 4", "column 0 of row 1 is \"x\""),
        ("ncols 2 nrows 2 cellsize 0 1 2 3 4", "cellsize"),
        ("ncols 2 nrows 2 cellsize nan 1 2 3 4", "cellsize"),
        ("ncols 2.5 nrows 2 cellsize 1 1 2 3 4", "ncols"),
        ("ncols 1 nrows 1 cellsize 1 7", "too small"),
        ("ncols 2 nrows 2 cellsize 1 nodata_value 7 7 7 7 7", "void"),
        ("ncols 30000 nrows 30000 cellsize 1 1 2 3 4", "cut off"),
        ("ncols 40000 nrows 40000 cellsize 1 1 2 3 4", "too large"),
    ] {
        assert_refused(open_bytes("grid.asc", text, &MapOptions::default()), cause);
    }
}
