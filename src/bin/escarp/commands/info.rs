//! `escarp info`: what was read from a map.

use std::io::{self, Write};

use anyhow::{Context, ensure};
use escarp::geo::Bounds;
use escarp::glam::UVec2;
use escarp::heights::Map;
use serde::Serialize;

use crate::args::map::{MapArgs, whole_pair};

use crate::progress::Progress;

#[derive(Clone, Debug, clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(true)))]
pub struct InfoArgs {
    #[command(flatten)]
    map: MapArgs,

    /// Prints JSON
    #[arg(long)]
    json: bool,

    /// Also prints the height of this sample; 0,0 is the north-west corner. May be repeated
    #[arg(long = "probe", value_name = "COL,ROW", value_parser = place)]
    probes: Vec<UVec2>,
}

fn place(text: &str) -> Result<UVec2, &'static str> {
    whole_pair(text, &[',']).ok_or("expected a column and a row, such as 120,45")
}

#[derive(Serialize)]
struct Report {
    width: u32,
    height: u32,
    cell_size: [f64; 2],
    min: f32,
    max: f32,
    /// These three take every sample to know.
    mean: Option<f64>,
    voids: Option<usize>,
    highest: Option<Summit>,
    crs: Option<String>,
    bounds: Option<Bounds>,
    probes: Vec<Option<f32>>,
    assumed: Vec<String>,
}

#[derive(Serialize)]
struct Summit {
    column: u32,
    row: u32,
    latitude: Option<f64>,
    longitude: Option<f64>,
}

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let map = args.map.map().open()?;
    let size = map.source().size().context("the map has no end")?;
    for probe in &args.probes {
        ensure!(
            probe.cmplt(size).all(),
            "--probe {},{} is outside the map, whose last sample is {},{}",
            probe.x,
            probe.y,
            size.x - 1,
            size.y - 1
        );
    }
    let (statistics, probes) = match &map {
        Map::Held(map) => {
            (Some(map.statistics()), args.probes.iter().map(|it| map.sample(it.x, it.y)).collect())
        }
        Map::Streamed(map) => {
            let progress = Progress::start("Reading every sample");
            let probes =
                args.probes.iter().map(|it| map.sample(it.x, it.y)).collect::<Result<_, _>>()?;
            (map.statistics(&|share| progress.set_share(share))?, probes)
        }
    };
    let (georeference, mut assumed) =
        (map.georeference().filter(|it| it.crs().is_known()), map.assumed());
    if statistics.is_none() {
        assumed.push(
            "the lowest and highest heights are those of a coarse sample; the rest wasn't read"
                .into(),
        );
    }
    let (min, max) = statistics.map_or(map.source().range(), |it| (it.min, it.max));
    let summit = |cell: UVec2| {
        let place = georeference.and_then(|it| it.place_of(cell.as_dvec2()));
        let (latitude, longitude) = place.map(|it| (it.latitude, it.longitude)).unzip();
        Summit { column: cell.x, row: cell.y, latitude, longitude }
    };
    let report = Report {
        width: size.x,
        height: size.y,
        cell_size: map.source().cell_size().into(),
        min,
        max,
        mean: statistics.map(|it| it.mean),
        voids: statistics.map(|it| it.voids),
        highest: statistics.map(|it| summit(it.summit)),
        crs: georeference.map(|it| it.crs().to_string()),
        bounds: georeference.and_then(|it| it.bounds()),
        probes,
        assumed,
    };
    let text =
        if args.json { serde_json::to_string(&report)? } else { report.describe(&args.probes) };
    writeln!(io::stdout(), "{text}").context("can't write to standard output")
}

impl Report {
    fn describe(&self, places: &[UVec2]) -> String {
        let Self { width, height, cell_size: [cell_x, cell_z], min, max, mean, voids, .. } = *self;
        let (extent_x, extent_z) = (f64::from(width - 1) * cell_x, f64::from(height - 1) * cell_z);
        let mut lines = vec![
            format!("samples    {width} x {height}"),
            format!("cell size  {cell_x:.3} x {cell_z:.3} m"),
            format!("extent     {extent_x:.1} x {extent_z:.1} m"),
            format!(
                "heights    {min:.2} to {max:.2} m{}",
                mean.map_or(String::new(), |it| format!(", mean {it:.2} m"))
            ),
        ];
        lines.extend(voids.map(|voids| format!("voids      {voids}")));
        lines.extend(self.highest.as_ref().map(|Summit { column, row, latitude, longitude }| {
            let place =
                latitude.zip(*longitude).map(|(north, east)| format!(", at {north:.5},{east:.5}"));
            format!("highest    sample {column},{row}{}", place.unwrap_or_default())
        }));
        lines.extend(self.crs.as_ref().map(|crs| format!("system     {}", crs.escape_debug())));
        lines.extend(self.bounds.map(|bounds| format!("bounds     {bounds}")));
        lines.extend(places.iter().zip(&self.probes).map(|(place, height)| {
            let height = height.map_or("void".into(), |height| format!("{height} m"));
            format!("probe      {},{}: {height}", place.x, place.y)
        }));
        lines.extend(self.assumed.iter().map(|assumption| format!("assumed    {assumption}")));
        lines.join("\n")
    }
}
