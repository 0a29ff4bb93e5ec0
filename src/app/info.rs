//! `escarp info`: what was read from a map.

use std::io::{self, Write};

use anyhow::{Context, ensure};
use escarp::glam::UVec2;
use escarp::heights::HeightSource;
use serde::Serialize;

use super::map_args::{MapArgs, whole_pair};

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
struct Report<'a> {
    width: u32,
    height: u32,
    cell_size: [f64; 2],
    min: f32,
    max: f32,
    mean: f64,
    voids: usize,
    probes: Vec<Option<f32>>,
    assumed: &'a [String],
}

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let map = args.map.open()?;
    let size = map.size().context("the map has no end")?;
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
    let statistics = map.statistics();
    let report = Report {
        width: size.x,
        height: size.y,
        cell_size: map.cell_size().into(),
        min: statistics.min,
        max: statistics.max,
        mean: statistics.mean,
        voids: statistics.voids,
        probes: args.probes.iter().map(|probe| map.sample(probe.x, probe.y)).collect(),
        assumed: map.assumed(),
    };
    let text =
        if args.json { serde_json::to_string(&report)? } else { report.describe(&args.probes) };
    writeln!(io::stdout(), "{text}").context("can't write to standard output")
}

impl Report<'_> {
    fn describe(&self, places: &[UVec2]) -> String {
        let Self { width, height, cell_size: [cell_x, cell_z], min, max, mean, voids, .. } = *self;
        let (extent_x, extent_z) = (f64::from(width - 1) * cell_x, f64::from(height - 1) * cell_z);
        let mut lines = vec![
            format!("samples    {width} x {height}"),
            format!("cell size  {cell_x:.3} x {cell_z:.3} m"),
            format!("extent     {extent_x:.1} x {extent_z:.1} m"),
            format!("heights    {min:.2} to {max:.2} m, mean {mean:.2} m"),
            format!("voids      {voids}"),
        ];
        lines.extend(places.iter().zip(&self.probes).map(|(place, height)| {
            let height = height.map_or("void".into(), |height| format!("{height} m"));
            format!("probe      {},{}: {height}", place.x, place.y)
        }));
        lines.extend(self.assumed.iter().map(|assumption| format!("assumed    {assumption}")));
        lines.join("\n")
    }
}
