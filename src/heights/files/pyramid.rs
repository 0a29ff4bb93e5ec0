//! A pyramid of tiles, as heights.

use std::path::Path;
use std::sync::Arc;

use super::header::Header;
use super::joined::{Findings, Joined, OFFLINE};
use super::raster::Raster;
use super::tile::Shared;
use super::values::{Meaning, Values};
use super::{Encoding, MapError, MapFault, MapOptions, format};
use crate::heights::grid::{Samples, with_samples};
use crate::raster::arrange::{Placed, arrange};
use crate::raster::location::Location;
use crate::raster::store::{Key, Store};
use crate::raster::tiles::{Pyramid, Tiles};

/// No ground or sea floor on the Earth lies outside these, in metres.
const EARTHLY: (f32, f32) = (-11_500.0, 9_500.0);

pub(super) fn open(
    path: &Path,
    options: &MapOptions,
    store: &Arc<Store>,
) -> Result<Joined, MapError> {
    let blame = |fault: MapFault| fault.in_file(path);
    let pyramid = Pyramid::open(path, options.max_zoom, options.at, store).map_err(blame)?;
    let mut assumed = Vec::from_iter(pyramid.is_offline.then(|| OFFLINE.to_owned()));
    let stated = match pyramid.metadata["encoding"].as_str() {
        Some("terrarium") => Some(Encoding::Terrarium),
        Some("mapbox") => Some(Encoding::TerrainRgb),
        _ => None,
    };
    let mut options = MapOptions { encoding: options.encoding.or(stated), ..options.clone() };
    let mut specimen = read(pyramid.specimen.clone(), &options, store);
    if options.encoding.is_none() && matches!(specimen, Err(MapFault::NeedsEncoding)) {
        // Each decodes the other's colours to heights that are tens of kilometres out.
        for (encoding, name) in
            [(Encoding::Terrarium, "Terrarium"), (Encoding::TerrainRgb, "Terrain-RGB")]
        {
            let tried = MapOptions { encoding: Some(encoding), ..options.clone() };
            let Ok(mut raster) = read(pyramid.specimen.clone(), &tried, store) else { continue };
            let (lowest, highest) = raster.find_voids().1;
            if EARTHLY.0 < lowest && lowest <= highest && highest < EARTHLY.1 {
                assumed.push(format!("the tiles' colours are {name}'s; --encoding changes that"));
                (specimen, options) = (Ok(raster), tried);
                break;
            }
        }
    }
    let Values { meaning, is_coarse, .. } = specimen.map_err(blame)?.header.values;
    let meaning = if matches!(meaning, Meaning::Shades { white: 65535.0 }) {
        Meaning::PlacedShades
    } else {
        meaning
    };

    let (name, is_remote, credit) = (pyramid.name.clone(), pyramid.is_remote, pyramid.credit());
    let (stamp, findings) = (
        Key::of((pyramid.stamp, options.of_reading(), options.max_zoom)),
        Findings(Shared::new(&options)),
    );
    let decode = {
        let store = store.clone();
        move |file| {
            let Raster { header, samples } = read(file, &options, &store)?;
            let bias = header.values.bias as f32;
            let mut values: Vec<f32> = with_samples!(samples, |values| values
                .into_iter()
                .map(|it| Into::<f32>::into(it) - bias)
                .collect());
            header.marks(0.0).unify(header.size, &mut values);
            Ok((header.size, values))
        }
    };
    let tiles = Tiles::new(pyramid, Box::new(decode)).map_err(blame)?;
    let georeference = tiles.georeference.clone();
    let (mosaic, _) = arrange(vec![Placed { name, data: Arc::new(tiles), georeference }])?;
    let values = Values { is_coarse, ..Values::new(meaning) };
    let header = Header {
        georeference: Some(mosaic.grid.clone()),
        assumed,
        credit,
        ..Header::new(mosaic.grid.size, values)
    };
    let store = store.clone();
    Ok(Joined {
        header,
        mosaic,
        stamp,
        store,
        is_remote,
        is_pyramid: true,
        findings,
        is_of_shorts: false,
    })
}

fn read(file: Vec<u8>, options: &MapOptions, store: &Arc<Store>) -> Result<Raster, MapFault> {
    format::open(&Location::in_memory("tile".into(), file, store), options, &|_| {})?.read(&|_| {})
}
