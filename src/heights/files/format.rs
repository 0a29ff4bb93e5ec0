//! Tells a file's format by its first bytes, and hands it to the right reader.

use image::ImageFormat;

use super::blocks::{Blocks, cut_out};
use super::header::Header;
use super::raster::Raster;
use super::{Encoding, MapFault, MapOptions, Progress};
use super::{ascii_grid, colour, esri_binary, exr, geotiff, hgt, picture, png, raw, xyz};
use crate::raster::gdal;
use crate::raster::input::Input;
use crate::raster::location::Location;
use crate::raster::planes::mask_beside;
use crate::raster::sidecars::Description;

pub(super) enum Opened {
    Blocks(Blocks),
    /// It can only be read all at once, and has been.
    Whole(Raster),
}

impl Opened {
    pub fn header(&self) -> &Header {
        match self {
            Self::Blocks(Blocks { header, .. }) | Self::Whole(Raster { header, .. }) => header,
        }
    }

    fn header_mut(&mut self) -> &mut Header {
        match self {
            Self::Blocks(Blocks { header, .. }) | Self::Whole(Raster { header, .. }) => header,
        }
    }

    pub fn read(self, progress: Progress) -> Result<Raster, MapFault> {
        match self {
            Self::Blocks(blocks) => blocks.read(progress),
            Self::Whole(raster) => Ok(raster),
        }
    }
}

enum Format {
    AsciiGrid,
    BinaryPgm,
    EsriBinary(Box<Location>),
    Exr,
    GeoTiff,
    Hgt,
    Picture(ImageFormat),
    Raw,
    Xyz,
    /// GDAL may know it.
    Other,
}

fn identify(file: &Location, options: &MapOptions) -> Result<Format, MapFault> {
    let extension = file.extension();
    // A folder of thousands is then laid out without opening any.
    if extension == "hgt" && hgt::size_of(file.length).is_ok() {
        return Ok(Format::Hgt);
    }
    let start = file.start(4096)?;
    let has_raw_options = options.raw_size.is_some() || options.raw_type.is_some();
    // A headerless file can start with a short signature by chance, so only long ones outrank its name.
    Ok(match (start.as_slice(), image::guess_format(&start).ok()) {
        ([], _) => return Err(MapFault::Empty),
        ([b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..], _) => Format::GeoTiff,
        (_, Some(format @ (ImageFormat::Png | ImageFormat::WebP))) => Format::Picture(format),
        (_, Some(ImageFormat::OpenExr)) => Format::Exr,
        _ if extension != "hdr" && ascii_grid::starts_like_one(&start) => Format::AsciiGrid,
        _ if extension == "hgt" => Format::Hgt,
        _ if has_raw_options => Format::Raw,
        _ if let Some(header) = esri_binary::header_beside(file) => {
            Format::EsriBinary(Box::new(header))
        }
        _ if raw::EXTENSIONS.contains(&extension.as_str()) && file.beside("hdr").is_none() => {
            Format::Raw
        }
        ([b'P', b'5', ..], _) => Format::BinaryPgm,
        (_, Some(format @ (ImageFormat::Bmp | ImageFormat::Jpeg | ImageFormat::Pnm))) => {
            Format::Picture(format)
        }
        _ if let Some(kind) = other_kind(&start, &extension) => {
            return Err(MapFault::NotAMap(kind));
        }
        _ if matches!(&*extension, "xyz" | "csv") || xyz::starts_like_one(&start) => Format::Xyz,
        _ if esri_binary::EXTENSIONS.contains(&extension.as_str())
            && file.beside("hdr").is_none() =>
        {
            let remedy = "its .hdr file must be beside it; or give --raw-size and --raw-type";
            return Err(MapFault::NeedsOption(remedy.into()));
        }
        // Text with no number in it is no map, and GDAL takes a while to start and say so.
        _ if start.is_ascii() && !start.iter().any(|byte| byte.is_ascii_digit() || *byte == 0) => {
            return Err(MapFault::UnknownFormat);
        }
        _ => Format::Other,
    })
}

/// What a file is, if it is of a kind that people take for a map.
fn other_kind(start: &[u8], extension: &str) -> Option<&'static str> {
    let text = String::from_utf8_lossy(start).to_ascii_lowercase().replace('\0', "");
    let is_json = text.trim_start_matches(['\u{feff}', ' ', '\n', '\r', '\t']).starts_with('{');
    Some(match extension {
        _ if text.contains("<gpx") => "a GPX route, and not a map; lay it on one with --overlay",
        _ if is_json && (text.contains("\"coordinates\"") || text.contains("\"feature")) => {
            "GeoJSON, and not a map; lay it on one with --overlay"
        }
        _ if text.starts_with("gltf") || extension == "gltf" => {
            "a glTF model, and not a map; --model will take it, in a later version"
        }
        _ if is_json && (text.contains("\"frames\"") || text.contains("\"eye\"")) => {
            "a flight, and not a map; give it to `render` or `bench` with --flight"
        }
        _ if is_json && text.contains("\"runs\"") => {
            "a benchmark's report; read it with `escarp compare`"
        }
        _ if text.contains("<html")
            || text.contains("<!doctype html")
            || text.contains("<error>") =>
        {
            "a web page or a server's complaint, and not a map; download the map again"
        }
        _ if text.starts_with("version https://git-lfs") => "a Git LFS pointer; run `git lfs pull`",
        _ if text.starts_with("lasf") => {
            "a lidar point cloud, and not a grid; make one with PDAL or LAStools"
        }
        _ if text.starts_with("pmtiles") => {
            "a PMTiles pyramid; give it a name that ends in .pmtiles"
        }
        "obj" | "stl" | "fbx" | "ply" | "blend" => {
            "a 3D model, and not a map; export its heights as a picture"
        }
        "kml" | "shp" | "dxf" => "a drawing of lines and points, and not a map",
        "tar" | "tgz" | "7z" | "rar" | "bz2" | "xz" => {
            "an archive that isn't a zip or a gzip; unpack it first"
        }
        "hdr" | "prj" | "tfw" | "pgw" | "jgw" | "wld" => "a note on a map; open the map beside it",
        _ => return None,
    })
}

/// Reads no more than the format needs to have read.
pub(super) fn open(
    file: &Location,
    options: &MapOptions,
    progress: Progress,
) -> Result<Opened, MapFault> {
    let input = || Input::new(file.open_whole()?, progress);
    let with_sidecars = |mut blocks: Blocks| {
        blocks.header.describe(&Description::default().with_sidecars(file)?, false);
        Ok::<_, MapFault>(Opened::Blocks(blocks))
    };
    let mut opened = match identify(file, options)? {
        Format::AsciiGrid => Opened::Whole(ascii_grid::read(file, input()?)?),
        Format::BinaryPgm => with_sidecars(picture::open_binary_pgm(file)?)?,
        Format::EsriBinary(header) => Opened::Blocks(esri_binary::open(file, &header)?),
        Format::Exr => as_shown(file, (exr::read(input()?)?, 1))?,
        Format::GeoTiff => match geotiff::open(file, options, progress) {
            Err(MapFault::Unsupported(what)) => convert(file, &what, options, progress)?,
            opened => opened?,
        },
        Format::Hgt => Opened::Blocks(hgt::open(file)?),
        Format::Picture(ImageFormat::Png) => as_shown(file, png::read(input()?, options)?)?,
        Format::Picture(format) => as_shown(file, picture::read(input()?, format, options)?)?,
        Format::Raw => with_sidecars(raw::open(file, options)?)?,
        Format::Xyz => Opened::Whole(xyz::read(file, input()?)?),
        Format::Other => convert(file, "a file of this kind, if it is a map,", options, progress)?,
    };
    with_options(opened.header_mut(), options)?;
    Ok(opened)
}

/// A file's header, if that can be had without its samples though they can't be had in blocks.
pub(super) fn header_alone(
    file: &Location,
    options: &MapOptions,
) -> Result<Option<Header>, MapFault> {
    let Format::AsciiGrid = identify(file, options)? else { return Ok(None) };
    let mut header = ascii_grid::header(file)?;
    with_options(&mut header, options).map(|()| Some(header))
}

fn with_options(header: &mut Header, options: &MapOptions) -> Result<(), MapFault> {
    header.no_data.extend(options.nodata.filter(|value| value.is_finite()));
    match options.encoding {
        Some(Encoding::TerrainRgb | Encoding::Terrarium) if !header.is_from_colours => {
            Err(colour::not_encoded())
        }
        _ => Ok(()),
    }
}

/// A picture, with its orientation, as a viewer or else a GIS shows it.
fn as_shown(file: &Location, (mut raster, orientation): (Raster, u8)) -> Result<Opened, MapFault> {
    raster.header.describe(&Description::default().with_sidecars(file)?, false);
    let masks = mask_beside(file)?;
    if let Some(mask) = masks.iter().find(|mask| mask.layout.size == raster.header.size) {
        cut_out(mask, &mut raster, None)?;
    }
    if raster.header.georeference.is_none() {
        raster.orient(orientation);
    }
    Ok(Opened::Whole(raster))
}

fn convert(
    file: &Location,
    what: &str,
    options: &MapOptions,
    progress: Progress,
) -> Result<Opened, MapFault> {
    let (converted, assumed) = gdal::convert(file, what, progress)?;
    let mut opened = geotiff::open(&converted, options, progress)?;
    opened.header_mut().assumed.extend(assumed);
    Ok(opened)
}
