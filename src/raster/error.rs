//! Why a map can't be opened.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{U64Vec2, UVec2};

/// Why a map can't be opened. The message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// One file or folder is at fault.
    #[error("{}: {fault}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        fault: MapFault,
    },
    /// Two tiles can't be part of the same map.
    #[error(
        "{} and {} don't fit together: {reason}; open them one at a time, or resample them into one \
         file with `gdalwarp TILES... map.tif`",
        tiles[0].display(),
        tiles[1].display()
    )]
    Misfit {
        /// The two files.
        tiles: [PathBuf; 2],
        /// How they differ.
        reason: String,
    },
    /// The options, or the map as a whole, are at fault.
    #[error(transparent)]
    Map(#[from] MapFault),
    /// Part of a streamed map can't be read. All that were waiting for it share the cause.
    #[error(transparent)]
    Streaming(Arc<MapError>),
}

/// What is wrong with a map or one of its files.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapFault {
    /// The system can't read it.
    #[error("can't be read: {0}")]
    Io(io::Error),
    /// A file has no bytes.
    #[error("the file is empty; save or download it again")]
    Empty,
    /// A file ends before its samples do.
    #[error("the file is cut off: it holds less than its header claims; save or download it again")]
    CutOff,
    /// A file breaks its format's rules.
    #[error("the file is damaged or cut off ({0}); save or download it again")]
    Damaged(String),
    /// A file is in no known format.
    #[error(
        "not a PNG, BMP, JPEG, PGM, WebP, OpenEXR, GeoTIFF, SRTM .hgt, ESRI grid, XYZ grid or PMTiles, \
         nor a raster that GDAL knows; give --raw-size and --raw-type if it has no header"
    )]
    UnknownFormat,
    /// Only GDAL might read a file, and it isn't installed.
    #[error(
        "{0} can only be read through GDAL's command-line tools; install them (gdal-bin on Debian and \
         Ubuntu, gdal in Homebrew and conda-forge, OSGeo4W on Windows) and open it again"
    )]
    NeedsGdal(String),
    /// GDAL failed to convert a file.
    #[error("GDAL can't convert it: {0}")]
    Gdal(String),
    /// A file is of a known kind that holds no heights.
    #[error("this is {0}")]
    NotAMap(&'static str),
    /// A server can't be reached, or doesn't give what was asked for.
    #[error("can't be fetched: {0}")]
    Network(String),
    /// A file isn't what it was when the map was opened.
    #[error("it changed while it was being read; open it again")]
    Changed,
    /// The cache folder can't hold a file that reading needs.
    #[error("can't write to the cache folder {}: {}; name another with --cache", .0.display(), .1)]
    Cache(PathBuf, io::Error),
    /// A file uses a part of its format that isn't read.
    #[error(
        "{0} can't be read; convert the file with `gdal_translate -co COMPRESS=DEFLATE FILE map.tif`"
    )]
    Unsupported(String),
    /// A text file has a wrong word in it.
    #[error("{0}; correct it in a text editor")]
    BadGrid(String),

    /// An OpenEXR file has these channels, and none is clearly the height.
    #[error("the height isn't in Y, in R or in a lone channel (there are {}); export it as Y", .0.join(", "))]
    NoHeightChannel(Vec<String>),
    /// A file can't be read without an option, or with the ones given.
    #[error("{0}")]
    NeedsOption(String),
    /// A picture is in colour, and no option says how that holds heights.
    #[error(
        "the image is in colour, so say how it holds heights: --encoding terrain-rgb (Mapbox), \
         --encoding terrarium (Mapzen) or --encoding red. A photo or a tinted map holds none; \
         lay that over a map with --drape"
    )]
    NeedsEncoding,
    /// An option has an impossible value.
    #[error("{0}")]
    BadOption(&'static str),
    /// No file was named, or a folder has no tile.
    #[error("no map tiles (such as .tif, .hgt, .asc or .xyz files) found; name a heightmap file")]
    NoTiles,
    /// One of several files doesn't say where it lies.
    #[error("doesn't say where it lies, so it can't be one of several tiles; open it alone")]
    NotATile,
    /// The map has more than 2^30 samples to hold in memory, or along one side.
    #[error(
        "{} x {} samples is too large: a map has at most 2^30 along a side, and as many in all unless it \
         is GeoTIFF, RAW or tiles; convert it with `gdal_translate -of COG FILE map.tif`, or open fewer tiles",
        .0.x, .0.y
    )]
    TooLarge(U64Vec2),
    /// The map has no cell.
    #[error("{} x {} samples is too small: a map needs at least 2 x 2", .0.x, .0.y)]
    TooSmall(UVec2),
    /// The number of heights isn't the one that the size implies.
    #[error("{} x {} samples were declared, but there are {found}: some are cut off, or the size is wrong", size.x, size.y)]
    WrongCount {
        /// The declared columns and rows.
        size: UVec2,
        /// The number of heights.
        found: usize,
    },
    /// No sample has data.
    #[error("every sample is a void (no data), so there is no ground to show")]
    AllVoid,
    /// The heights don't fit a 32-bit float.
    #[error("the heights are too large to hold; lower --height-scale or --exaggeration")]
    HeightsOverflow,
    /// The system refused the memory.
    #[error("there is not enough memory for it; crop or shrink the map")]
    OutOfMemory,
}

impl MapFault {
    pub(crate) fn in_file(self, path: &Path) -> MapError {
        MapError::File { path: super::without_secrets(path), fault: self }
    }

    /// A decoder's complaint.
    pub(crate) fn damaged(error: impl Error) -> Self {
        Self::Damaged(error.to_string().trim_end_matches(['.', '\n']).to_owned())
    }
}

impl From<io::Error> for MapFault {
    fn from(error: io::Error) -> Self {
        // A fault of our own may have passed through a decoder.
        let error = match error.downcast() {
            Ok(fault) => return fault,
            Err(error) => error,
        };
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutOff,
            io::ErrorKind::InvalidData => Self::damaged(error),
            _ => Self::Io(error),
        }
    }
}
