//! `escarp render`: finished frames, with no display.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use escarp::gpu::{Canvas, CanvasOptions, Gpu};
use indicatif::ProgressIterator;

use super::draw_args::DrawArgs;
use super::flight::Flight;
use super::map_args::MapArgs;
use super::outputs;
use super::playback::Playback;
use super::stage::Stage;

#[derive(Debug, clap::Args)]
pub struct RenderArgs {
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,

    /// Also writes depth: 32-bit float metres along the camera's axis, infinite for sky
    #[arg(long, value_name = "OUT.tiff")]
    depth: Option<PathBuf>,

    /// Writes every frame of a flight, as OUT-0000.png and so on
    #[arg(long, value_name = "FILE", conflicts_with_all = ["eye", "target"])]
    flight: Option<PathBuf>,

    #[command(flatten)]
    map: MapArgs,

    #[command(flatten)]
    draw: DrawArgs,
}

pub fn run(args: &RenderArgs) -> anyhow::Result<()> {
    let is_other_format =
        args.output.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png"));
    ensure!(
        !is_other_format,
        "the picture is a PNG; name it {}",
        args.output.with_extension("png").display()
    );
    // Taken for a switch, `--depth` would swallow the map's name and write over it.
    if let Some(depth) = args.depth.as_ref().filter(|_| args.map.paths.is_empty()) {
        ensure!(
            !outputs::is_other_than_depth(depth),
            "{} is not a depth picture, and would be lost; name a file for the depth, as in \
             `escarp render MAP -o out.png --depth depth.tiff`",
            depth.display()
        );
    }
    let flight = args.flight.as_deref().map(Flight::read).transpose()?;
    let stage = Stage::open(&args.map, &args.draw)?;
    let poses: Vec<_> = match &flight {
        Some(flight) => flight.frames.iter().copied().map(Some).collect(),
        None => vec![None],
    };
    let mut playback = Playback::new(&stage, &args.draw, poses[0])?;

    let name = |path: &Path, frame: usize| {
        if flight.is_some() { numbered(path, frame) } else { path.into() }
    };
    let files: Vec<_> = (0..poses.len())
        .map(|frame| {
            (name(&args.output, frame), args.depth.as_ref().map(|depth| name(depth, frame)))
        })
        .collect();
    outputs::check(
        files
            .iter()
            .flat_map(|(picture, depth)| std::iter::once(picture).chain(depth))
            .map(PathBuf::as_path),
        stage.files.iter().chain(&args.flight).map(PathBuf::as_path).chain(args.draw.inputs()),
    )?;

    let options = args.draw.render_options(true)?;
    args.draw.validated(|gpu| {
        let canvas_options = CanvasOptions {
            size: args.draw.size_or_default(),
            samples: args.draw.samples(true),
            keep_depth: args.depth.is_some(),
            timestamps: false,
            ..Default::default()
        };
        let mut canvas = Canvas::new(&Gpu::new(&gpu)?, canvas_options)?;
        let mut renderer = stage.renderer(&canvas, options)?;
        let bar = if flight.is_some() {
            indicatif::ProgressBar::new(poses.len() as u64)
        } else {
            indicatif::ProgressBar::hidden()
        };
        for (pose, (picture, depth)) in poses.iter().zip(&files).progress_with(bar) {
            playback.advance(*pose);
            renderer.draw(&mut canvas, &playback.scene)?;
            canvas.save_png(picture)?;
            if let Some(depth) = depth {
                outputs::save_depth(&canvas, &playback.scene.camera, depth)?;
            }
        }
        Ok(())
    })
}

/// `out.png` becomes `out-0007.png`.
fn numbered(path: &Path, frame: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:04}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
