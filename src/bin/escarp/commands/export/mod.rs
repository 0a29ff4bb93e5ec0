//! `escarp export`: a region of the endless world, as a heightmap for other programs.

mod formats;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, bail, ensure};
use escarp::glam::{DVec2, UVec2};
use escarp::heights::Endless;

use self::formats::Format;
use crate::args::map::positive;
use crate::ending;
use crate::outputs::Overwrite;
use crate::progress::Progress;
use crate::settings::FURTHEST;

/// Samples along a side. One band of rows is in memory at a time.
const LONGEST_SIDE: u32 = 131_073;
const BAND_ROWS: u32 = 192;
/// A side that is this share of a cell short of its last sample still has it.
const ROUNDING: f64 = 1e-6;

static IS_CANCELLED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, clap::Args)]
pub struct ExportArgs {
    /// A float GeoTIFF (.tif) of the ground and the water, or the ground in 16 bits (.png, .r16)
    #[arg(short, long, value_name = "OUT.tif")]
    output: PathBuf,

    /// Its north-west corner and its size, in metres. There are samples on all four edges
    #[arg(long, value_name = "X,Z,WIDTH,DEPTH", value_parser = region, allow_hyphen_values = true)]
    region: [DVec2; 2],

    /// Metres between samples
    #[arg(long, value_name = "M", value_parser = positive, allow_negative_numbers = true)]
    cell_size: f64,

    /// Which endless world
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    overwrite: Overwrite,
}

fn region(text: &str) -> Result<[DVec2; 2], String> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|part| part.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(numbers) if !numbers.iter().all(|number| number.abs() <= FURTHEST) => {
            Err(format!("expected numbers within {FURTHEST:e} of 0"))
        }
        Ok(&[x, z, width, depth]) if width > 0.0 && depth > 0.0 => {
            Ok([DVec2::new(x, z), DVec2::new(width, depth)])
        }
        _ => Err("expected four numbers, of which the last two are positive".into()),
    }
}

/// The samples that are to be written.
struct Grid {
    world: Endless,
    first: DVec2,
    cell_size: f64,
    size: UVec2,
    progress: Progress,
}

impl Grid {
    /// The ground and the water, a band of rows at a time.
    fn bands(&self) -> impl Iterator<Item = io::Result<Vec<[f32; 2]>>> {
        (0..self.size.y).step_by(BAND_ROWS as usize).map(|row| {
            if IS_CANCELLED.load(Relaxed) {
                return Err(io::Error::other("it was stopped"));
            }
            self.progress.set_share(row as f32 / self.size.y as f32);
            let first = self.first + DVec2::Y * f64::from(row) * self.cell_size;
            let size = self.size.with_y(BAND_ROWS.min(self.size.y - row));
            Ok(self.world.resample(first, self.cell_size, size))
        })
    }

    /// The lowest and the highest ground, widened to whole metres so that they are easy to type.
    fn range(&self) -> io::Result<(f32, f32)> {
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for band in self.bands() {
            for [ground, _] in band? {
                (lowest, highest) = (lowest.min(ground), highest.max(ground));
            }
        }
        Ok((lowest.floor(), highest.floor() + 1.0))
    }
}

pub fn run(args: &ExportArgs) -> Result<()> {
    let &ExportArgs { ref output, region: [first, extent], cell_size, seed, overwrite } = args;
    let Some(format) = Format::of(output) else {
        bail!("name the output .tif, .png or .r16, for the format that you want");
    };
    let cells = (extent / cell_size + ROUNDING).floor();
    ensure!(
        cells.min_element() >= 1.0,
        "the region is under one cell wide; give a smaller --cell-size"
    );
    ensure!(
        cells.max_element() < LONGEST_SIDE.into(),
        "a side can have at most {LONGEST_SIDE} samples; give a larger --cell-size, or export it in parts"
    );
    overwrite.check([(output.as_path(), format.kind())], [])?;

    let (size, progress) = (cells.as_uvec2() + 1, Progress::start("Exporting"));
    let grid = Grid { world: Endless::new(seed), first, cell_size, size, progress };
    let range = (format != Format::GeoTiff).then(|| {
        grid.progress.set_activity("Finding the range of heights");
        grid.range().inspect(|_| grid.progress.set_activity("Exporting"))
    });
    let range = range.transpose()?;
    // An early end waits for the writing to give up, which removes its draft.
    ending::set_last_act(|| IS_CANCELLED.store(true, Relaxed));
    let written = ending::uninterrupted(|| {
        escarp::write_whole(output, |out| format.write(out, &grid, range.unwrap_or_default()))
    });
    while IS_CANCELLED.load(Relaxed) {
        std::thread::park();
    }
    drop(grid);
    written.with_context(|| format!("can't write {}", output.display()))?;

    let mut out = io::stdout();
    writeln!(out, "{} x {} samples, {cell_size} m apart", size.x, size.y)?;
    if let Some((lowest, highest)) = range {
        writeln!(out, "0 is {lowest} m and 65535 is {highest} m")?;
        let scale = highest - lowest;
        let shape = if format == Format::R16 {
            format!(" --raw-size {}x{}", size.x, size.y)
        } else {
            String::new()
        };
        writeln!(
            out,
            "escarp opens it with --cell-size {cell_size} --height-scale {scale} --height-offset {lowest}{shape}"
        )?;
    }
    Ok(())
}
