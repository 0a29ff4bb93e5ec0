//! The files that some paths stand for: those in folders and archives that are maps, each once.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MapError, MapFault, numbered};
use crate::raster::location::{Location, extension};
use crate::raster::sidecars::world_file;
use crate::raster::store::Store;
use crate::raster::tiles::is_template;
use crate::raster::{archive, is_url};

/// A folder or an archive stands for its files of the first of these groups that it has. The later
/// ones are as often an index or a preview of the first.
const GROUPS: [&[&str]; 2] = [
    &[
        "tif", "tiff", "hgt", "asc", "xyz", "flt", "bil", "bip", "bsq", "img", "nc", "nc4", "grd",
        "dt0", "dt1", "dt2", "dem", "jp2", "bag", "bt", "ter", "sdat", "cub", "rst", "ers", "pix",
    ],
    &[
        "png", "exr", "r16", "r32", "r8", "raw", "pgm", "bmp", "webp", "jpg", "jpeg", "vrt",
        "gpkg", "txt", "csv", "dat",
    ],
];
/// The first group's first so many are read without GDAL.
const NATIVE: usize = 9;
const ARCHIVES: [&str; 3] = ["zip", "gz", "gzip"];
/// How far folders and archives are followed into each other.
const MOST_DEPTH: usize = 4;

/// macOS leaves a hidden `._NAME` beside each file that it copies, and in a folder of its own in a zip.
fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

fn group_of(path: &Path) -> Option<usize> {
    let extension = extension(path);
    GROUPS.iter().position(|group| group.contains(&extension.as_str()))
}

fn is_archive(path: &Path) -> bool {
    ARCHIVES.contains(&extension(path).as_str())
}

/// The files on disk that may be read, with folders expanded. It opens none.
pub(in crate::heights) fn on_disk(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, MapError> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref).filter(|path| !is_url(path) && !is_template(path)) {
        match path.is_dir() {
            true => files.extend(in_folder(path, MOST_DEPTH).map_err(|fault| fault.in_file(path))?),
            false => files.push(path.to_owned()),
        }
    }
    Ok(files)
}

/// One that has no tiles of its own stands for its subfolders too, as downloads unpack into those.
fn in_folder(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, MapFault> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        match path {
            _ if is_hidden(&path) => {}
            _ if !entry.file_type()?.is_dir()
                && (group_of(&path).is_some() || is_archive(&path)) =>
            {
                files.push(path)
            }
            _ if path.is_dir() => folders.push(path),
            _ => {}
        }
    }
    if depth > 0 && !files.iter().any(|path| group_of(path) == Some(0)) {
        for inner in folders {
            files.extend(in_folder(&inner, depth - 1)?);
        }
    }
    // A screenshot that is saved among the tiles is no part of the map.
    let best = files.iter().filter_map(|path| group_of(path)).min();
    let has_archive = files.iter().any(|path| is_archive(path));
    let may_be_tile =
        |path: &Path| numbered::place_of(path).is_some() || path.with_extension("pgw").exists();
    files.retain(|path| match group_of(path) {
        Some(1) if has_archive => best == Some(1) && may_be_tile(path),
        group => group.is_none() || group == best,
    });
    files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

/// There is at least one.
pub(crate) fn maps_in(paths: &[&Path], store: &Arc<Store>) -> Result<Vec<Location>, MapError> {
    let mut maps = Vec::new();
    for &path in paths.iter().filter(|path| paths.len() == 1 || path.is_dir() || !is_hidden(path)) {
        let blame = |fault: MapFault| fault.in_file(path);
        let open = |path: &Path| Location::new(path, store).map_err(|fault| fault.in_file(path));
        if path.is_dir() {
            let files = in_folder(path, MOST_DEPTH).map_err(blame)?;
            let files = files.iter().map(|path| open(path)).collect::<Result<_, _>>()?;
            let found = best_of(files, MOST_DEPTH)?;
            maps.extend(if found.is_empty() { Err(blame(MapFault::NoTiles)) } else { Ok(found) }?);
        } else {
            maps.extend(unwrapped(open(path)?, MOST_DEPTH)?);
        }
    }
    // A file beside its own archive is one file. The loose one may have been edited, and is quicker.
    let identity = |file: &Location| file.name.file_name().map(|name| name.to_ascii_lowercase());
    let loose: HashSet<_> =
        maps.iter().filter(|file| !file.is_packed()).map(|it| (identity(it), it.length)).collect();
    let mut seen = HashSet::new();
    maps.retain(|it| {
        seen.insert(it.stamp) && !(it.is_packed() && loose.contains(&(identity(it), it.length)))
    });
    if maps.is_empty() { Err(MapFault::NoTiles.into()) } else { Ok(maps) }
}

/// A file that was named outright, or the maps in it.
fn unwrapped(file: Location, depth: usize) -> Result<Vec<Location>, MapError> {
    let blame = |fault: MapFault| fault.in_file(&file.name);
    let Some(mut inside) = archive::contents(&file).map_err(blame)?.filter(|_| depth > 0) else {
        return Ok(vec![file]);
    };
    inside.retain(|inner| !is_hidden(&inner.name) || is_hidden(&file.name));
    if inside.len() == 1 {
        return unwrapped(inside.remove(0), depth - 1);
    }
    let maps = best_of(inside, depth - 1)?;
    if maps.is_empty() { Err(blame(MapFault::NoTiles)) } else { Ok(maps) }
}

/// The maps among some files, and in those that are archives.
fn best_of(files: Vec<Location>, depth: usize) -> Result<Vec<Location>, MapError> {
    let (mut maps, mut waiting) =
        (Vec::new(), Vec::from_iter(files.into_iter().rev().map(|it| (it, depth))));
    while let Some((file, depth)) = waiting.pop() {
        if is_archive(&file.name) && depth > 0 {
            let broken = || MapFault::Damaged("it is no archive".into());
            let inside = archive::contents(&file).and_then(|inside| inside.ok_or_else(broken));
            let inside = inside.map_err(|fault| fault.in_file(&file.name))?;
            waiting.extend(inside.into_iter().rev().map(|inner| (inner, depth - 1)));
        } else if group_of(&file.name).is_some() && !is_hidden(&file.name) {
            maps.push(file);
        }
    }
    let best = maps.iter().filter_map(|file| group_of(&file.name)).min();
    maps.retain(|file| group_of(&file.name) == best);
    // Beside a copy that someone has converted, the original needn't be.
    let is_native = |file: &Location| GROUPS[0][..NATIVE].contains(&file.extension().as_str());
    if !maps.iter().all(is_native) {
        let converted: HashSet<_> =
            maps.iter().filter(|it| is_native(it)).map(|it| it.name.with_extension("")).collect();
        maps.retain(|file| is_native(file) || !converted.contains(&file.name.with_extension("")));
    }
    if best == Some(GROUPS.len() - 1) {
        let is_tile = |file: &Location| {
            numbered::place_of(&file.name).is_some() || world_file(file).is_some()
        };
        let is_grid = |file: &Location| match file.extension().as_str() {
            "dat" if file.beside("hdr").is_some() => true,
            "txt" | "csv" | "dat" => file.start(4096).is_ok_and(|start| {
                super::ascii_grid::starts_like_one(&start) || super::xyz::starts_like_one(&start)
            }),
            _ => true,
        };
        maps.retain(is_grid);
        if maps.iter().any(is_tile) {
            maps.retain(is_tile);
        }
    }
    Ok(maps)
}
