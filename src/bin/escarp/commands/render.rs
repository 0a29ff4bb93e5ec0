//! `escarp render`: finished frames, with no display.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use escarp::gpu::{Canvas, CanvasOptions};
use escarp::render::History;
use serde_json::json;

use crate::args::draw::DrawArgs;
use crate::args::map::MapArgs;
use crate::flight::Flight;
use crate::outputs::Overwrite;
use crate::playback::Playback;
use crate::progress::Progress;
use crate::settings;
use crate::stage::{self, Stage};
use crate::{note, pictures};

/// How often the share of the terrain that is built is looked at.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
pub struct RenderArgs {
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,

    /// Also writes depth: 32-bit float metres along the camera's axis, infinite for sky
    #[arg(long, value_name = "OUT.tiff")]
    depth: Option<PathBuf>,

    /// Writes every frame of a flight, as OUT-0000.png and so on
    #[arg(long, value_name = "FILE", conflicts_with_all = ["eye", "target", "above", "heading", "pitch", "look_at"])]
    flight: Option<PathBuf>,

    /// Prints the view that was drawn, a line for each picture
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    overwrite: Overwrite,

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
    let flight = args.flight.as_deref().map(Flight::read).transpose()?;
    let poses: Vec<_> = match &flight {
        Some(flight) => flight.frames.iter().copied().map(Some).collect(),
        None => vec![None],
    };
    let name = |path: &Path, frame: usize| {
        if flight.is_some() { numbered(path, frame) } else { path.into() }
    };
    let files: Vec<_> = (0..poses.len())
        .map(|frame| {
            (name(&args.output, frame), args.depth.as_ref().map(|depth| name(depth, frame)))
        })
        .collect();
    let outputs = files.iter().flat_map(|(picture, depth)| {
        let depth = depth.as_deref().map(|depth| (depth, pictures::DEPTH));
        std::iter::once((picture.as_path(), pictures::COLOUR)).chain(depth)
    });
    let settings = args.draw.settings(args.map.map());
    let tiles = settings.map.files()?;
    let inputs = tiles.iter().chain(&args.flight).map(PathBuf::as_path);
    args.overwrite.check(outputs, inputs.chain(settings.inputs()))?;

    let stage = Stage::open(&settings)?;
    let progress = Progress::start("Preparing");
    let mut playback = Playback::new(&stage, &settings, poses[0])?;
    playback.scene.history = History::Converged;
    let options = stage.render_options(&settings, true)?;
    settings.validated(|gpu| {
        let canvas_options = CanvasOptions {
            size: settings.size_or_default(),
            samples: settings.samples(true),
            keep_depth: true,
            timestamps: false,
            ..Default::default()
        };
        let mut canvas = Canvas::new(&settings::open_gpu(&gpu)?, canvas_options)?;
        let mut renderer = stage.renderer(&canvas, options)?;
        let (mut without_ground, mut is_bounded) = (0, false);
        for (number, (pose, (picture, depth))) in poses.iter().zip(&files).enumerate() {
            let report = |activity: &str| match flight {
                Some(_) => {
                    progress.set_activity(format!("{activity}, frame {number} of {}", poses.len()))
                }
                None => progress.set_activity(activity),
            };
            playback.advance(*pose);
            let camera = &playback.scene.camera;
            report("Building the terrain");
            while let share = renderer.build_view(&canvas, camera, PROGRESS_INTERVAL)?
                && share < 1.0
            {
                let overviews = stage.stream.as_ref().and_then(|stream| stream.status().overviews);
                report(if overviews.is_some() {
                    "Building overviews"
                } else {
                    "Building the terrain"
                });
                progress.set_share(overviews.unwrap_or(share));
            }
            report("Drawing");
            renderer.draw(&mut canvas, &playback.scene)?;
            is_bounded |= renderer.is_detail_bounded();
            without_ground += usize::from(canvas.read_depth()?.iter().all(|&depth| depth == 0.0));
            report("Saving");
            pictures::save_colour(&canvas, picture)?;
            if let Some(depth) = depth {
                pictures::save_depth(&canvas, camera, depth)?;
            }
            if args.json {
                let (eye, target) =
                    (camera.position, pose.map_or(stage.view.1, |pose| pose.target));
                let sun = playback.scene.sun_at_camera(&stage.terrain);
                let sun = [sun.azimuth, sun.elevation];
                writeln!(io::stdout(), "{}", json!({ "eye": eye, "target": target, "sun": sun }))?;
            }
        }
        drop(progress);
        let found = stage.stream.iter().flat_map(|stream| stream.assumed());
        found.filter(|it| !stage.assumed.contains(it)).for_each(|it| note!("assumed: {it}"));
        if is_bounded {
            note!("{}", stage::BOUNDED_DETAIL);
        }
        match (without_ground, &flight) {
            (0, _) => {}
            (_, None) => {
                note!("there is no ground in the picture; aim at it with --eye and --target")
            }
            (count, Some(_)) => note!(
                "there is no ground in {count} of the {} pictures; is this the flight's own map?",
                poses.len()
            ),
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
