use std::collections::BTreeMap;
use std::io::Write;

use escarp::heights::{HeightSource, Heightmap, MapOptions};
use proptest::prelude::*;

use crate::{assert_cell_size, assert_refused, open_bytes, samples, seeded};

const TILE: usize = 16;
const NO_DATA: f64 = 99.0;

#[derive(Clone, Debug)]
enum Field {
    Short(Vec<u16>),
    Long(Vec<u32>),
    Double(Vec<f64>),
    Text(String),
}

/// A tiled GeoTIFF, written from the specification: the `tiff` crate writes only strips.
#[derive(Clone, Debug)]
struct Tiled {
    width: usize,
    heights: Vec<f64>,
    /// The sample format and its bytes.
    number: (u16, usize),
    compression: u16,
    predictor: u16,
    is_big_endian: bool,
    tags: Vec<(u16, Field)>,
}

impl Tiled {
    /// 2 x 2 floats of 0, 1, 2 and 100, with cells of `step` units whose middle lies at `y`.
    fn placed(y: f64, step: [f64; 2], keys: &[(u16, u16)]) -> Self {
        let directory = keys.iter().flat_map(|&(key, value)| [key, 0, 1, value]);
        let tags = vec![
            (33550, Field::Double(vec![step[0], step[1], 0.0])),
            (33922, Field::Double(vec![1.0, 1.0, 0.0, 0.0, y, 0.0])),
            (
                34735,
                Field::Short([1, 1, 0, keys.len() as u16].into_iter().chain(directory).collect()),
            ),
        ];
        let heights = vec![0.0, 1.0, 2.0, 100.0];
        Self {
            width: 2,
            heights,
            number: (3, 4),
            compression: 1,
            predictor: 1,
            is_big_endian: false,
            tags,
        }
    }

    fn ordered(&self, bits: u64, bytes: usize) -> Vec<u8> {
        if self.is_big_endian {
            bits.to_be_bytes()[8 - bytes..].into()
        } else {
            bits.to_le_bytes()[..bytes].into()
        }
    }

    fn row(&self, heights: &[f64]) -> Vec<u8> {
        let bytes = self.number.1;
        let bits = |column: usize| match (heights.get(column).copied().unwrap_or(0.0), self.number)
        {
            (height, (3, 4)) => (height as f32).to_bits().into(),
            (height, (3, _)) => height.to_bits(),
            (height, _) => height as i64 as u64,
        };
        if self.predictor == 3 {
            let planes = (0..bytes)
                .rev()
                .flat_map(|plane| (0..TILE).map(move |column| (bits(column) >> (8 * plane)) as u8));
            return planes
                .scan(0, |last, byte| Some(byte.wrapping_sub(std::mem::replace(last, byte))))
                .collect();
        }
        let before =
            |column: usize| if self.predictor == 2 && column > 0 { bits(column - 1) } else { 0 };
        (0..TILE)
            .flat_map(|column| self.ordered(bits(column).wrapping_sub(before(column)), bytes))
            .collect()
    }

    /// A tile with no data is left out, as in a sparse file.
    fn tile(&self, rows: &[f64], left: usize) -> Vec<u8> {
        let rows: Vec<&[f64]> =
            rows.chunks(self.width).map(|row| &row[left..self.width.min(left + TILE)]).collect();
        let plain: Vec<u8> =
            (0..TILE).flat_map(|row| self.row(rows.get(row).unwrap_or(&&[][..]))).collect();
        match self.compression {
            _ if rows.concat().iter().all(|&height| height == NO_DATA) => Vec::new(),
            5 => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&plain)
                .unwrap(),
            8 => {
                let mut encoder =
                    flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(&plain).unwrap();
                encoder.finish().unwrap()
            }
            50000 => zstd::encode_all(&plain[..], 1).unwrap(),
            _ => plain,
        }
    }

    fn field(&self, field: &Field) -> (u64, usize, Vec<u8>) {
        let (kind, bytes, values): (_, _, Vec<u64>) = match field {
            Field::Text(text) => (2, 1, text.bytes().chain([0]).map(u64::from).collect()),
            Field::Short(values) => (3, 2, values.iter().map(|&value| value.into()).collect()),
            Field::Long(values) => (4, 4, values.iter().map(|&value| value.into()).collect()),
            Field::Double(values) => (12, 8, values.iter().map(|value| value.to_bits()).collect()),
        };
        (kind, values.len(), values.iter().flat_map(|&value| self.ordered(value, bytes)).collect())
    }

    fn bytes(&self) -> Vec<u8> {
        let mut file = [
            if self.is_big_endian { b"MM" } else { b"II" }.into(),
            self.ordered(42, 2),
            vec![0; 4],
        ]
        .concat();
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for rows in self.heights.chunks(self.width * TILE) {
            for tile in (0..self.width).step_by(TILE).map(|left| self.tile(rows, left)) {
                offsets.push(if tile.is_empty() { 0 } else { file.len() as u32 });
                lengths.push(tile.len() as u32);
                file.extend(tile);
            }
        }
        let short = |value: usize| Field::Short(vec![value as u16]);
        let mut tags = BTreeMap::from([
            (256, short(self.width)),
            (257, short(self.heights.len() / self.width)),
            (258, short(8 * self.number.1)),
            (259, short(self.compression.into())),
            (262, short(1)),
            (317, short(self.predictor.into())),
            (322, short(TILE)),
            (323, short(TILE)),
            (324, Field::Long(offsets)),
            (325, Field::Long(lengths)),
            (339, short(self.number.0.into())),
            (42113, Field::Text(NO_DATA.to_string())),
        ]);
        tags.extend(self.tags.clone());
        let mut directory = self.ordered(tags.len() as u64, 2);
        for (&tag, field) in &tags {
            let (kind, count, mut value) = self.field(field);
            if value.len() > 4 {
                let offset = self.ordered(file.len() as u64, 4);
                file.extend(std::mem::replace(&mut value, offset));
            }
            value.resize(4, 0);
            directory.extend(
                [
                    self.ordered(tag.into(), 2),
                    self.ordered(kind, 2),
                    self.ordered(count as u64, 4),
                    value,
                ]
                .concat(),
            );
        }
        file.splice(4..8, self.ordered(file.len() as u64, 4));
        [file, directory, vec![0; 4]].concat()
    }

    fn open(&self) -> Result<Heightmap, String> {
        open_bytes("map.tif", self.bytes(), &MapOptions::default())
    }
}

const UTM: [(u16, u16); 2] = [(1024, 1), (3072, 32633)];

fn any_tiled() -> impl Strategy<Value = Tiled> {
    let numbers =
        vec![(1, 1), (1, 2), (1, 4), (1, 8), (2, 1), (2, 2), (2, 4), (2, 8), (3, 4), (3, 8)];
    let storage = (
        prop::sample::select(numbers),
        prop::sample::select(vec![1, 5, 8, 50000]),
        1_u16..4,
        any::<bool>(),
    );
    (2_usize..40, 2_usize..40, any::<[i8; 31]>(), storage).prop_map(
        |(width, rows, noise, storage)| {
            let (number, compression, predictor, is_big_endian) = storage;
            let height = |index: usize| match f64::from(noise[index % noise.len()]) {
                _ if index == 0 => 1.0,
                _ if index % width >= 2 * TILE => NO_DATA,
                noise if number.0 == 1 => noise.abs(),
                noise => noise,
            };
            let heights = (0..width * rows).map(height).collect();
            let predictor = if number.0 == 3 { predictor } else { predictor.min(2) };
            Tiled {
                width,
                heights,
                number,
                compression,
                predictor,
                is_big_endian,
                ..Tiled::placed(0.0, [1.0; 2], &UTM)
            }
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_type_and_compression_gives_the_same_heights(tiff in any_tiled()) {
        let expected: Vec<_> = tiff.heights.iter().map(|&height| (height != NO_DATA).then_some(height as f32)).collect();
        prop_assert_eq!(samples(&tiff.open().unwrap()), expected);
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_finite_heights(tiff in any_tiled(), damage in crate::bad_input::damage()) {
        crate::bad_input::survives("map.tif", tiff.bytes(), &MapOptions::default(), &damage);
    }
}

#[test]
fn coordinates_become_metres() {
    let open = |y, step, keys: &[_]| Tiled::placed(y, [step; 2], keys).open().unwrap();
    // At 60 degrees north, a degree measures 55.80 by 111.41 km, and Web Mercator doubles lengths.
    assert_cell_size(&open(60.0, 0.001, &[(1024, 2), (2048, 4326)]), 55.80, 111.41);
    assert_cell_size(&open(8_399_738.0, 111.319, &[(1024, 1), (3072, 3857)]), 55.80, 55.706);
    assert_cell_size(&open(0.0, 10.0, &[(1024, 1), (3072, 2232)]), 3.048, 3.048);
    assert_cell_size(&open(0.0, 10.0, &[(1024, 1), (3076, 9002)]), 3.048, 3.048);
    assert_refused(Tiled::placed(0.0, [0.0; 2], &UTM).open(), "--cell-size");
}

#[test]
fn heights_become_metres() {
    let top = |tiff: Tiled| (tiff.open().unwrap().range().1 * 100.0).round() / 100.0;
    let with_keys = |keys: &[_]| Tiled::placed(0.0, [1.0; 2], keys);
    assert_eq!(top(with_keys(&[UTM[0], UTM[1], (4096, 6360)])), 30.48);
    assert_eq!(top(with_keys(&[(1024, 1), (3072, 2232)])), 30.48);
    assert_eq!(top(with_keys(&[(1024, 1), (3072, 2232), (4099, 9001)])), 100.0);

    let mut scaled = with_keys(&UTM);
    let items =
        r#"<Item sample="0" role="offset">300</Item><Item sample="0" role="scale">0.01</Item>"#;
    scaled.tags.push((42112, Field::Text(items.into())));
    assert_eq!(top(scaled), 301.0);
}

#[test]
fn a_south_up_matrix_is_turned_north_up_and_a_negative_scale_is_read_as_gdal_reads_it() {
    let mut tiff = Tiled::placed(0.0, [1.0, -1.0], &UTM);
    assert_eq!(samples(&tiff.open().unwrap()), [0.0, 1.0, 2.0, 100.0].map(Some));
    let matrix = [[1.0, 0.0, 0.0, 5e5], [0.0, 1.0, 0.0, 5e6], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    tiff.tags.splice(..2, [(34264, Field::Double(matrix.concat()))]);
    assert_eq!(samples(&tiff.open().unwrap()), [2.0, 100.0, 0.0, 1.0].map(Some));
}

#[test]
fn depths_and_the_third_axis_and_spelt_out_units_become_heights() {
    let range = |tiff: Tiled| tiff.open().unwrap().range();
    let with_vertical = |code| Tiled::placed(0.0, [1.0; 2], &[UTM[0], UTM[1], (4096, code)]);
    assert_eq!(range(with_vertical(5715)), (-100.0, 0.0));
    let mut scaled = with_vertical(5773);
    scaled.tags[0].1 = Field::Double(vec![1.0, 1.0, 0.5]);
    scaled.tags[1].1 = Field::Double(vec![0.0, 0.0, 0.0, 5e5, 5e6, 300.0]);
    assert_eq!(range(scaled), (300.0, 350.0));
    let mut named = Tiled::placed(0.0, [1.0; 2], &UTM);
    named.tags.push((
        42112,
        Field::Text(r#"<Item sample="0" role="unittype">Centimeters</Item>"#.into()),
    ));
    assert_eq!(range(named), (0.0, 1.0));
}

#[test]
fn a_plain_tiff_is_read_as_a_viewer_shows_it() {
    let greys = |tags: Vec<(u16, Field)>| {
        let tiff = Tiled { number: (1, 1), tags, ..Tiled::placed(0.0, [1.0; 2], &[]) };
        let options = MapOptions { height_scale: Some(255.0), ..MapOptions::default() };
        Vec::from_iter(
            samples(&open_bytes("a.tif", tiff.bytes(), &options).unwrap()).into_iter().flatten(),
        )
    };
    let short = |value| Field::Short(vec![value]);
    assert_eq!(greys(vec![(262, short(0))]), [255.0, 254.0, 253.0, 155.0]);
    let halves = (0..3 * 256).map(|index| index % 256 / 2 * 257).collect();
    assert_eq!(greys(vec![(262, short(3)), (320, Field::Short(halves))]), [0.0, 0.0, 1.0, 50.0]);
    // With orientation 6, the first row is the right-hand side.
    assert_eq!(greys(vec![(274, short(6))]), [2.0, 0.0, 100.0, 1.0]);
    assert_eq!(greys(vec![(274, short(8))]), [1.0, 100.0, 0.0, 2.0]);
    assert_eq!(greys(vec![(274, short(3))]), [100.0, 2.0, 1.0, 0.0]);
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    for (side, cause) in [(30_000, "cut off"), (40_000, "too large")] {
        let mut tiff = Tiled { compression: 8, ..Tiled::placed(0.0, [1.0; 2], &UTM) };
        tiff.tags.extend([256, 257, 322, 323].map(|tag| (tag, Field::Long(vec![side]))));
        assert_refused(tiff.open(), cause);
    }
}
