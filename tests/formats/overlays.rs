//! GPX and GeoJSON, as devices and editors save them.

use std::fs;

use escarp::geo::LatLon;
use escarp::overlay::{Line, Mark, Overlay};

const GPX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:x">
  <metadata><name>Not a point</name></metadata>
  <wpt lat="45.5" lon="6.25"><ele>1</ele><name>Goûter &amp; &#x3C;b></name><link><name>Nor this</name></link></wpt>
  <trk>
    <extensions><x:TrackExtension><x:DisplayColor>Blue</x:DisplayColor></x:TrackExtension></extensions>
    <trkseg><trkpt lat="45" lon="6"/><trkpt lon='-6.5' lat=' 46.0 '><time>now</time></trkpt></trkseg>
    <trkseg/>
  </trk>
  <rte><rtept lat="1" lon="2"/><rtept lat="3" lon="4"/></rte>
</gpx>
"#;

const GEOJSON: &str = r##"{"features": [
  {"type": "Feature", "geometry": null, "properties": []},
  {"type": "Feature", "properties": {"NAME": "Goûter & <b>"}, "geometry": {"coordinates": [6.25, 45.5, null], "type": "Point"}},
  {"type": "Feature", "properties": {"stroke": "#00f"}, "geometry": {"type": "MultiLineString", "coordinates": [[[6, 45], [-6.5, 46, 9]], []]}},
  {"type": "Feature", "properties": null, "geometry": {"type": "GeometryCollection", "geometries": [
    {"type": "Polygon", "coordinates": [[[2, 1], [4, 3]]]}]}}
], "type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}}
"##;

fn read(bytes: impl AsRef<[u8]>) -> Result<Overlay, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let overlay = Overlay::open(file.path()).map_err(|error| error.to_string())?;
    Ok(Overlay { name: String::new(), ..overlay })
}

fn place(latitude: f64, longitude: f64) -> LatLon {
    LatLon { latitude, longitude }
}

#[test]
fn both_formats_give_the_same_overlay_however_they_are_saved() {
    let expected = Overlay {
        name: String::new(),
        lines: vec![
            Line {
                places: vec![place(45.0, 6.0), place(46.0, -6.5)],
                colour: Some([0, 0, 255]),
                width: None,
            },
            Line { places: vec![place(1.0, 2.0), place(3.0, 4.0)], ..Line::default() },
        ],
        marks: vec![Mark { place: place(45.5, 6.25), name: "Goûter & <b>".into(), colour: None }],
    };
    let latin = Vec::from_iter(GPX.replace("UTF-8", "ISO-8859-1").chars().map(|it| it as u8));
    let mut files = vec![latin, GPX.replace("&amp;", "&").replace("45.5", "45,5").into_bytes()];
    for text in [GPX, GEOJSON] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        files.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.extend([text.into(), marked, format!("\n {text}\0\0")].map(String::into_bytes));
    }
    for (number, file) in files.iter().enumerate() {
        assert_eq!(read(file), Ok(expected.clone()), "{number}");
    }
}

#[test]
fn geojson_may_be_in_a_system_of_its_own() {
    let text = r#"{"type": "Point", "coordinates": [401000, 5101000], "crs": {"properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}}"#;
    // As `gdaltransform` says.
    assert_eq!(read(text).unwrap().marks[0].place.to_string(), "46.05541,7.72018");
}

#[test]
fn a_broken_file_gets_its_line_and_its_cause() {
    let cases = [
        (GPX.replace("lat=\"3\"", "lat=\"north\""), "line 10: lat=\"north\" is not a number"),
        (GPX.replace("lon=\"6\"", ""), "line 7: a point has no lon"),
        (GPX.replace("</wpt>", "</trk>"), "line 4: "),
        (GPX[..GPX.find("<trkseg/>").unwrap()].into(), "line 8: the file is cut off inside <trk>"),
        ("<kml></kml>".into(), "this is <kml>"),
        ("<gpx/>".into(), "holds no lines and no points"),
        (GEOJSON.replace("[2, 1]", "[2, 100]"), "line 6: latitude 100"),
        (GEOJSON.replace("[6, 45]", "[6, \"45\"]"), "line 4: invalid type"),
        (GEOJSON.replace("\"Point\"", "\"Dot\""), "line 3: \"Dot\" is not a type"),
        (GEOJSON[..120].into(), "cut off"),
        ("lat,lon".into(), "neither GPX nor GeoJSON"),
    ];
    for (text, message) in cases {
        let error = read(&text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    let undeclared = Vec::from_iter(GPX.chars().map(|it| it as u8));
    assert!(read(undeclared).unwrap_err().contains("line 4: this text is not UTF-8"));
}

#[test]
fn a_track_hops_over_the_180th_meridian_and_a_parallel_goes_all_the_way_round() {
    let longitudes = |text: &str| {
        Vec::from_iter(read(text).unwrap().lines[0].places.iter().map(|it| it.longitude))
    };
    let line = |from: i32, to: i32| {
        format!("\x1e{{\"type\": \"LineString\", \"coordinates\": [[{from}, 0], [{to}, 0]]}}\n")
    };
    assert_eq!(longitudes(&line(179, -179)), [179.0, 181.0]);
    assert_eq!(longitudes(&line(-180, 180)), [-180.0, 180.0]);
    assert_eq!(longitudes(&line(-120, 120)), [-120.0, 120.0]);
    let route = "<gpx><rte><rtept lat='0' lon='-120'/><rtept lat='0' lon='120'/></rte></gpx>";
    assert_eq!(longitudes(route), [-120.0, -240.0]);
}
