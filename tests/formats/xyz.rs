use escarp::heights::MapOptions;
use proptest::prelude::*;

use crate::{assert_cell_size, assert_refused, open_bytes, samples, seeded};

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_grid_reads_the_same_however_it_is_saved(
        order in Just(Vec::from_iter(1..20_u8)).prop_shuffle(),
        separator in prop::sample::select(vec![" ", "\t", "   ", ",", ", ", ";", "|"]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r", " \n\n"]),
        header in prop::sample::select(vec!["", "X_Y_Z\n", "Survey of 2024\n\n#east_north_height\n", "id_Y_X_Z\n"]),
        (decimal_comma, is_quoted, is_wide) in any::<(bool, bool, bool)>(),
    ) {
        let line = |&index: &u8| {
            let (x, y) = (500_000.25 + 2.5 * f64::from(index % 5), 5e6 - 2.5 * f64::from(index / 5));
            let height = f64::from(index) + 0.5;
            let numbers = if header.starts_with("id") { vec![7.0, y, x, height] } else { vec![x, y, height] };
            let has_comma = decimal_comma && (is_quoted || !separator.contains(','));
            let field = |number: &f64| number.to_string().replace('.', if has_comma { "," } else { "." });
            let quote = if is_quoted { "\"" } else { "" };
            Vec::from_iter(numbers.iter().map(|it| format!("{quote}{}{quote}", field(it)))).join(separator) + "\n"
        };
        let text = header.replace('_', separator) + &String::from_iter(order.iter().map(line));
        let text = text.replace('\n', line_end);
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let map = open_bytes("points.csv", if is_wide { wide } else { text.into_bytes() }, &MapOptions::default()).unwrap();
        let expected: Vec<_> = (0..20_u8).map(|index| (index > 0).then_some(f32::from(index) + 0.5)).collect();
        prop_assert_eq!(samples(&map), expected);
        assert_cell_size(&map, 2.5, 2.5);
    }
}

#[test]
fn rounded_degrees_are_a_grid() {
    let line = |index: u32| {
        format!(
            "{:.5} {:.5} 1\n",
            7.0 + f64::from(index % 400) / 3600.0,
            60.0 + f64::from(index / 400) / 3600.0
        )
    };
    let map =
        open_bytes("a.xyz", String::from_iter((0..400 * 300).map(line)), &MapOptions::default())
            .unwrap();
    assert_eq!(map.statistics().voids, 0);
    assert_cell_size(&map, 15.481, 30.948);
}

#[test]
fn what_is_no_grid_is_refused_with_its_cause() {
    for (text, cause) in [
        ("0 0 1\n1 0 2\n0 1 3\n1 1\n", "line 4"),
        ("0 0 1\n1 0 2\n0 1 high\n", "\"high\""),
        ("0 0 1\n1 0 2\n0 1 3\n0 1 4\n", "two heights at 0 1"),
        ("0.13 7.7 1\n5.92 0.4 2\n3.31 1.9 3\n9.7 4.45 4\n", "gdal_grid"),
        ("0 0 about 1\n1 0 2\n0 1 3\n", "line 1"),
        ("nothing\n", "three numbers"),
    ] {
        assert_refused(open_bytes("a.xyz", text, &MapOptions::default()), cause);
    }
}

#[test]
fn columns_are_found_by_the_names_that_servers_and_tools_give_them() {
    for header in
        ["latitude,longitude,altitude\ndegrees_north,degrees_east,m", "POINT_Y,POINT_X,grid_code"]
    {
        let text =
            format!("{header}\n900,500,1\n900,510,2\n900,520,3\n890,500,4\n890,510,5\n890,520,6");
        let map = open_bytes("a.csv", text, &MapOptions::default()).unwrap();
        assert_eq!(samples(&map), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(Some));
    }
}
