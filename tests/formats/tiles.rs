use std::io::{Cursor, Write};
use std::sync::Mutex;

use escarp::glam::UVec2;
use escarp::heights::{HeightSource, Heightmap, MapOptions};
use zip::write::SimpleFileOptions;

use crate::{assert_cell_size, assert_refused, open, open_bytes, samples, whole, write};

/// An 11 x 11 tile of a surface whose height is 100 m a degree eastward and 1000 m a degree northward.
pub fn srtm(north: i16, east: i16) -> Vec<u8> {
    let height =
        |index: i16| 1000 * (north + 1) - 100 * (index / 11) + 100 * east + 10 * (index % 11);
    (0..121).flat_map(|index| height(index).to_be_bytes()).collect()
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_folder_of_tiles_is_one_map_and_a_missing_tile_is_a_hole() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "N00W001.hgt", srtm(0, -1));
    write(folder.path(), "s01w001.HGT", srtm(-1, -1));
    write(folder.path(), "download.zip", zipped(&[("S01E000.hgt", &srtm(-1, 0))]));
    write(folder.path(), "._N00W001.hgt", "metadata");
    write(folder.path(), "README.txt", "text");

    let shares = Mutex::new(Vec::new());
    let progress = |share| shares.lock().unwrap().push(share);
    let map =
        Heightmap::open_with_progress(&[folder.path()], &MapOptions::default(), &progress).unwrap();
    assert_eq!((map.size(), map.files().len()), (Some(UVec2::splat(21)), 3));
    assert_cell_size(&map, 11131.9, 11057.4);
    let height =
        |column, row| (column <= 10 || row >= 10).then_some((900 - 100 * row + 10 * column) as f32);
    let expected: Vec<_> = whole(&map).cells().map(|cell| height(cell.x, cell.y)).collect();
    assert_eq!(map.holes(whole(&map)), Some(expected.iter().map(Option::is_none).collect()));
    assert_eq!(samples(&map), expected);
    let shares = shares.into_inner().unwrap();
    assert!(shares.is_sorted() && shares[0] < 0.5 && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn tiles_of_different_formats_join_and_data_outranks_voids() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "N00E000.hgt", srtm(0, 0));
    let grid =
        "ncols 2 nrows 2 xllcenter 1 yllcenter 0.9 cellsize 0.1 nodata_value 7 7 0.5 1.5 2.5";
    write(folder.path(), "east.asc", grid);
    write(folder.path(), "east.prj", "GEOGCS[\"WGS 84\"]");
    let map = open(folder.path(), &MapOptions::default()).unwrap();
    let corner = [(10, 0), (11, 0), (11, 1), (11, 2)].map(|(column, row)| map.sample(column, row));
    assert_eq!(corner, [Some(1100.0), Some(0.5), Some(2.5), None]);
}

#[test]
fn tiles_that_do_not_fit_are_named() {
    for (second, cause) in [
        ("xllcorner 7 cellsize 0.001", "don't fit"),
        ("cellsize 10", "b.asc: doesn't say where"),
        ("xllcorner 9e12 cellsize 10", "too large"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        for (name, place) in [("a.asc", "xllcorner 500 cellsize 10"), ("b.asc", second)] {
            write(folder.path(), name, format!("ncols 2 nrows 2 yllcorner 0 {place} 1 2 3 4"));
        }
        let message = open(folder.path(), &MapOptions::default()).unwrap_err();
        assert!(message.contains(cause), "{message}");
        assert!(
            !message.contains("don't fit")
                || message.contains("a.asc") && message.contains("b.asc")
        );
    }
}

#[test]
fn a_renamed_or_broken_srtm_tile_says_so() {
    let options = MapOptions::default();
    assert!(
        open_bytes("hills.hgt", srtm(0, 0), &options).unwrap().assumed()[0].contains("equator")
    );
    assert_refused(open_bytes("N00E000.hgt", &srtm(0, 0)[..210], &options), "cut off");
    assert_refused(open_bytes("N00E000.hgt", vec![0; 2 << 20], &options), "cut off");
}

#[test]
fn tiles_join_across_the_180th_meridian() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "S17E179.hgt", srtm(0, 0));
    write(folder.path(), "s17_w180_1arc.hgt", srtm(0, 1));
    let map = open(folder.path(), &MapOptions::default()).unwrap();
    assert_eq!((map.size(), map.sample(20, 10)), (Some(UVec2::new(21, 11)), Some(200.0)));
    let bounds = map.georeference().unwrap().bounds().unwrap();
    assert_eq!([bounds.west, bounds.east, bounds.south].map(f64::round), [179.0, -179.0, -17.0]);
}

#[test]
fn a_coarser_tile_is_resampled_and_lies_under_a_finer_one() {
    let folder = tempfile::tempdir().unwrap();
    let coarse = "ncols 3 nrows 2 xllcorner 500 yllcorner 0 cellsize 20 10 30 50 10 30 50";
    write(folder.path(), "z.asc", coarse);
    write(folder.path(), "a.asc", "ncols 2 nrows 2 xllcorner 500 yllcorner 0 cellsize 10 7 7 7 7");
    let map = open(folder.path(), &MapOptions::default()).unwrap();
    let (slope, patched) =
        ([10.0, 15.0, 25.0, 35.0, 45.0, 50.0], [7.0, 7.0, 25.0, 35.0, 45.0, 50.0]);
    assert_eq!(samples(&map), [slope, slope, patched, patched].map(|row| row.map(Some)).concat());
    assert!(map.assumed().iter().any(|note| note.contains("resampled to the grid of a.asc")));
}

#[test]
fn numbered_pictures_join_whichever_way_their_rows_count_and_whether_or_not_they_share_edges() {
    for (side, pitch, is_from_bottom) in [(4, 4, false), (4, 4, true), (5, 4, false), (5, 4, true)]
    {
        let folder = tempfile::tempdir().unwrap();
        for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let grey =
                |column, row| image::Luma([(20 * (y * pitch + row) + x * pitch + column) as u8]);
            let name = format!("land_x{x}_y{}.png", if is_from_bottom { 1 - y } else { y });
            image::GrayImage::from_fn(side, side, grey).save(folder.path().join(name)).unwrap();
        }
        image::GrayImage::new(3, 3).save(folder.path().join("preview.png")).unwrap();
        let options = MapOptions { height_scale: Some(255.0), ..MapOptions::default() };
        let map = open(folder.path(), &options).unwrap();
        assert_eq!(map.size(), Some(UVec2::splat(pitch + side)));
        let expected: Vec<_> =
            whole(&map).cells().map(|it| Some((20 * it.y + it.x) as f32)).collect();
        assert_eq!(samples(&map), expected);
    }
}
