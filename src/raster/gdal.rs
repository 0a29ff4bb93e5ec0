//! Formats that only GDAL reads. Its command-line tools convert them to GeoTIFF, into the cache.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;

use super::MapFault;
use super::location::{Kind, Location};
use super::store::{Key, Store};

/// A file can name others by URL, and GDAL would fetch those. These keep it off the network.
const OFFLINE: [(&str, &str); 6] = [
    ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none"),
    ("GDAL_SKIP", "HTTP WMS WMTS WCS OGCAPI STACIT STACTA DAAS EEDAI PLMOSAIC NGW PostGISRaster"),
    // No build of curl has this scheme, so any request that is left fails before it connects.
    ("GDAL_HTTP_PROXY", "none://none"),
    ("GDAL_HTTPS_PROXY", "none://none"),
    ("PROJ_NETWORK", "OFF"),
    ("GDAL_VRT_ENABLE_PYTHON", "NO"),
];
const AS_GEOTIFF: &str = "-of GTiff -co TILED=YES -co BIGTIFF=IF_SAFER \
    -co COMPRESS=DEFLATE -co ZLEVEL=1 -co NUM_THREADS=ALL_CPUS";
/// `gdal_translate` prints this many dots as it goes.
const DOTS: f32 = 30.0;
/// What the heights are called, in a file of several grids.
const HEIGHT_NAMES: [&str; 9] =
    ["elevation", "elev", "z", "height", "dem", "topo", "topography", "altitude", "bathymetry"];

pub(super) struct Conversion {
    /// What GDAL is told to open.
    source: OsString,
    /// Any further arguments.
    options: Vec<&'static str>,
    stamp: Key,
}

/// The same raster as a GeoTIFF, and what had to be assumed. `what` says why GDAL is needed.
pub fn convert(
    location: &Location,
    what: &str,
    progress: &(dyn Fn(f32) + Sync),
) -> Result<(Location, Option<String>), MapFault> {
    let path = path_of(location).ok_or_else(|| {
        MapFault::NeedsOption(format!("{what} can only be read from a file; download or unpack it"))
    })?;
    let info = describe(location, &path, what)?;
    let (source, assumed) = match grids_in(&info)[..] {
        [] => (path, None),
        ref grids => {
            let (name, grid) = heights_among(grids)?;
            (grid.into(), Some(format!("of the file's grids, {name:?} holds the heights")))
        }
    };
    // The files that it refers to may have changed too.
    let mut stamps = vec![location.stamp];
    for part in info["files"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        if part.contains("://") || part.starts_with("/vsis3") {
            let remedy =
                "it refers to a URL, which escarp fetches only if it is given; name that URL";
            return Err(MapFault::NeedsOption(remedy.into()));
        }
        stamps.extend(Location::new(Path::new(part), &location.store).map(|part| part.stamp));
    }
    let mut options = Vec::new();
    if info["bands"][0]["mask"].is_object() {
        // A GeoTIFF can hold only one mask, for all of its bands.
        options.extend(["-mask", "mask,1"]);
    }
    // netCDF may say that its axes are in degrees, and name no system.
    let mut attributes = info["metadata"][""].as_object().into_iter().flatten();
    if info["coordinateSystem"].is_null() && attributes.any(|(_, value)| value == "degrees_north") {
        options.extend(["-a_srs", "EPSG:4326"]);
    }
    let conversion = Conversion { stamp: Key::of((&source, &options, stamps)), source, options };
    let length = conversion.file(&location.store, progress)?.metadata()?.len();
    let (stamp, kind) = (conversion.stamp, Kind::Converted(Arc::new(conversion)));
    Ok((Location { length, stamp, kind, ..location.clone() }, assumed))
}

/// It is absolute, so GDAL can't take it for an option or for one of its `DRIVER:` names.
pub(super) fn path_of(location: &Location) -> Option<OsString> {
    match &location.kind {
        Kind::File(_) => std::path::absolute(&location.name).ok().map(OsString::from),
        Kind::Packed(packed) => packed.gdal_path(location).map(OsString::from),
        Kind::Memory(_) | Kind::Remote(_) | Kind::Converted(_) => None,
    }
}

fn tool(name: &str) -> Command {
    let mut command = Command::new(name);
    command.envs(OFFLINE).stdin(Stdio::null());
    command
}

/// What `gdalinfo` says. Starting it takes longer than reading a small map, so that is kept.
fn describe(location: &Location, path: &OsString, what: &str) -> Result<Value, MapFault> {
    let sidecars =
        ["aux.xml", "prj", "hdr", "msk", "wld"].map(|it| Some(location.beside(it)?.stamp));
    let key = Key::of((location.stamp, sidecars, "gdalinfo"));
    if let Some(info) = location.store.get(key).and_then(|json| serde_json::from_slice(&json).ok())
    {
        return Ok(info);
    }
    let output = match tool("gdalinfo").args(["-json", "-noct", "-norat"]).arg(path).output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(MapFault::NeedsGdal(what.into()));
        }
        output => output?,
    };
    let complaint = complaint(&output.stderr);
    let info = serde_json::from_str(&String::from_utf8_lossy(&output.stdout));
    match info {
        Ok(info) if output.status.success() => {
            location.store.put(key, &serde_json::to_vec(&info).unwrap_or_default());
            Ok(info)
        }
        _ if complaint.contains("not recognized") => Err(MapFault::UnknownFormat),
        _ => Err(MapFault::Gdal(complaint)),
    }
}

/// The short and the full name of each grid, in a file that is only a container of several.
fn grids_in(info: &Value) -> Vec<(&str, &str)> {
    let has_own = info["bands"].as_array().is_some_and(|bands| !bands.is_empty());
    let listed = info["metadata"]["SUBDATASETS"].as_object().filter(|_| !has_own);
    let names = listed.into_iter().flatten().filter(|(key, _)| key.ends_with("_NAME"));
    let names = names.filter_map(|(_, name)| name.as_str()).filter(|name| !name.starts_with('-'));
    names.filter_map(|name| Some((name.rsplit([':', '/']).next()?, name))).collect()
}

fn heights_among<'a>(grids: &[(&'a str, &'a str)]) -> Result<(&'a str, &'a str), MapFault> {
    let named = |wanted: &&str| grids.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    HEIGHT_NAMES.iter().find_map(named).copied().ok_or_else(|| {
        let names: Vec<_> = grids.iter().map(|(_, full)| *full).collect();
        MapFault::NeedsOption(format!(
            "it holds several grids, and none is named as heights; take one out with \
             `gdal_translate GRID map.tif`, where GRID is one of {names:?}"
        ))
    })
}

fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let line = text.lines().find(|line| line.starts_with("ERROR")).or(text.lines().next());
    line.unwrap_or("it gave no cause").replace(char::is_control, " ")
}

impl Conversion {
    pub fn file(&self, store: &Store, progress: &(dyn Fn(f32) + Sync)) -> Result<File, MapFault> {
        store.file(self.stamp, |draft| {
            // A pipe could fill with warnings while the progress is being read.
            let mut warnings = tempfile::tempfile()?;
            let mut child = tool("gdal_translate")
                .args(AS_GEOTIFF.split(' '))
                .args(&self.options)
                .args(["--config", "GDAL_TIFF_INTERNAL_MASK", "YES"])
                .args([&self.source, std::path::absolute(draft.path())?.as_os_str()])
                .stdout(Stdio::piped())
                .stderr(warnings.try_clone()?)
                .spawn()?;
            let printed =
                child.stdout.take().into_iter().flat_map(|it| io::BufReader::new(it).bytes());
            for (dots, _) in printed.map_while(Result::ok).filter(|&byte| byte == b'.').enumerate()
            {
                progress((dots as f32 / DOTS).min(1.0));
            }
            let has_succeeded = child.wait()?.success();
            drop(std::fs::remove_file(draft.path().with_added_extension("aux.xml")));
            let mut text = Vec::new();
            io::Seek::rewind(&mut warnings).and_then(|()| warnings.read_to_end(&mut text))?;
            // A mosaic with a missing part is written all the same, with zeros there.
            let complaint = complaint(&text);
            let is_whole = has_succeeded && !complaint.starts_with("ERROR");
            if is_whole { Ok(()) } else { Err(MapFault::Gdal(complaint)) }
        })
    }
}
