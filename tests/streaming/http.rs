//! A GeoTIFF on a server that works, and on one that doesn't.

use std::process::{Command, Stdio};
use std::time::Duration;

use escarp::heights::{HeightSource, Shortfall, StreamedMap};

use crate::gdal::write_grid;
use crate::server::{Mood, Server};
use crate::{Site, hills, region, wait_until};

fn served() -> (Site, Server) {
    let site = Site::new();
    write_grid(site.maps.path(), (1600, 1200), hills);
    site.gdal("gdal_translate -of COG -co BLOCKSIZE=128 -co COMPRESS=DEFLATE grid.tif map.tif");
    let server = Server::start(site.maps.path());
    (site, server)
}

/// Reads a square of the finest samples, and checks them or gives the fault.
fn read(map: &StreamedMap, x: i64, y: i64) -> Result<(), String> {
    let (region, reading) = (region(0, x, y, 100), map.read(region(0, x, y, 100), true));
    if let Some(Shortfall::Failed(cause)) = reading.shortfall {
        return Err(cause.to_string());
    }
    assert!(
        reading.heights == Vec::from_iter(region.cells().map(|it| hills(it.x as u32, it.y as u32)))
    );
    Ok(())
}

#[test]
fn only_what_is_needed_is_fetched_on_few_connections_and_it_opens_again_offline() {
    let (site, server) = served();
    let map = site.open(&server.url("moved/map.tif")).unwrap();
    assert_eq!((read(&map, 700, 500), map.statistics(&|_| {}).unwrap()), (Ok(()), None));
    let length = site.path("map.tif").metadata().unwrap().len() as usize;
    let requests = server.state().requests.len();
    let bytes = server.state().bytes;
    assert!(bytes < length / 4, "{bytes} of {length}");
    assert!(2 * server.state().connections < requests);

    server.state().mood = Mood::HangsUp;
    let map = site.open(&server.url("moved/map.tif")).unwrap();
    assert!(map.assumed()[0].contains("can't be reached") && read(&map, 700, 500).is_ok());
    assert!(read(&map, 1400, 100).unwrap_err().contains("can't be fetched"));
}

#[test]
fn a_server_may_ignore_ranges_or_be_busy_and_any_format_may_be_served() {
    let (site, server) = served();
    for (mood, name) in [
        (Mood::Busy, "map.tif"),
        (Mood::IgnoresRanges, "map.tif?2"),
        (Mood::Well, "grid.tif"),
        (Mood::Well, "grid.asc"),
    ] {
        server.state().mood = mood;
        assert_eq!(read(&site.open(&server.url(name)).unwrap(), 700, 500), Ok(()), "{mood:?}");
    }
    let state = server.state();
    assert!(state.requests[1].0 - state.requests[0].0 >= Duration::from_secs(1));
}

#[test]
fn a_fault_is_named_and_the_block_comes_when_the_server_is_well_again() {
    let (site, server) = served();
    assert!(site.open(&server.url("absent.tif")).unwrap_err().contains("404"));
    let map = site.open(&server.url("map.tif")).unwrap();
    for (x, mood, cause) in [
        (200, Mood::Answers(503), "503"),
        (700, Mood::CutsOff, "cut off"),
        (1200, Mood::Answers(403), "403"),
    ] {
        server.state().mood = mood;
        let message = read(&map, x, 900).unwrap_err();
        assert!(message.contains(cause) && message.contains("map.tif"), "{message}");
        let guess = map.read(region(0, x, 900, 1), false).heights[0];
        assert!((guess - hills(x as u32, 900)).abs() < 30.0);
        server.state().mood = Mood::Well;
        wait_until(|| map.request(region(0, x, 900, 100)));
        assert_eq!(read(&map, x, 900), Ok(()));
    }
}

#[test]
fn a_stalled_server_holds_up_no_one_who_does_not_wait_and_what_is_left_is_dropped() {
    let (site, server) = served();
    let map = site.open(&server.url("map.tif")).unwrap();
    server.state().mood = Mood::Stalls;
    assert!(!map.request(region(0, 0, 0, 1600)));
    assert!(matches!(map.read(region(0, 0, 0, 1600), false).shortfall, Some(Shortfall::Pending)));
    wait_until(|| map.status().longest_wait.is_none());
    server.state().mood = Mood::Well;
    assert_eq!(read(&map, 700, 500), Ok(()));
    let blocks = (0..12).flat_map(|x| (0..9).map(move |y| region(0, 128 * x, 128 * y, 1)));
    assert!(blocks.filter(|&block| map.read(block, false).shortfall.is_none()).count() < 40);
}

#[test]
fn a_file_that_changes_on_the_server_is_never_mixed_with_the_old_one() {
    let (site, server) = served();
    let old = site.open(&server.url("map.tif")).unwrap();
    assert_eq!(read(&old, 700, 500), Ok(()));
    site.gdal("gdal_translate -of COG -co BLOCKSIZE=128 -scale 0 1 0 2 grid.tif map.tif");
    assert!(read(&old, 1400, 100).unwrap_err().contains("changed"));
    let new = site.open(&server.url("map.tif")).unwrap();
    assert_eq!(new.heights(region(0, 700, 500, 1)), [2.0 * hills(700, 500)]);
}

fn escarp(site: &Site, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_escarp"));
    command
        .args(arguments.split(' '))
        .arg("--cache")
        .arg(site.cache.path())
        .current_dir(&site.maps);
    command
}

#[test]
fn a_password_and_a_query_reach_the_server_and_nothing_else() {
    let (site, server) = served();
    let mut written = Vec::new();
    for (name, succeeds) in [("map.tif", true), ("absent.tif", false), ("{z}/{x}/{y}.png", false)] {
        for command in [
            "info",
            "render -o out.png --size 64x48",
            "bench --json out.json --html out.html --size 64x48 --rounds 1 --look basic",
        ] {
            let url = format!("http://me:SECRET@{}/{name}?key=SECRET", server.address);
            let output = escarp(&site, &format!("{command} {url}")).output().unwrap();
            assert_eq!(
                output.status.success(),
                succeeds,
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            written.extend([output.stdout, output.stderr]);
        }
    }
    let files = ["out.png", "out.json", "out.html"].map(|name| site.path(name));
    written.extend(files.into_iter().chain(site.cached()).map(|path| std::fs::read(path).unwrap()));
    assert!(written.iter().all(|bytes| !String::from_utf8_lossy(bytes).contains("SECRET")));
    let request = server.state().requests[0].1.clone();
    assert!(
        request.contains("?key=secret") && request.contains("authorization: basic"),
        "{request}"
    );
}

#[test]
fn render_fails_with_the_cause_and_leaves_no_picture() {
    let (site, server) = served();
    let url = server.url("map.tif").display().to_string();
    assert!(escarp(&site, &format!("info {url}")).output().unwrap().status.success());
    server.state().mood = Mood::Answers(500);
    let output =
        escarp(&site, &format!("render {url} -o out.png --eye 8000,1500,6000")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("500") && !site.path("out.png").exists()
    );
}

#[cfg(target_os = "linux")]
#[test]
fn tls_is_verified() {
    let site = Site::new();
    write_grid(site.maps.path(), (9, 9), hills);
    site.gdal(
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let arguments = format!("s_server -quiet -WWW -key key.pem -cert cert.pem -accept {address}");
    let mut server = Command::new("openssl")
        .args(arguments.split(' '))
        .current_dir(&site.maps)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| std::net::TcpStream::connect(address).is_ok());
    let mut info = escarp(&site, &format!("info https://{address}/grid.tif"));
    let (untrusted, trusted) =
        (info.output().unwrap(), info.env("SSL_CERT_FILE", "cert.pem").output().unwrap());
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(
        String::from_utf8_lossy(&untrusted.stderr).contains("can't be trusted"),
        "{untrusted:?}"
    );
    assert!(String::from_utf8_lossy(&trusted.stdout).contains("9 x 9"), "{trusted:?}");
}
