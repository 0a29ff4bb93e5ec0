//! `escarp soak`: a long flight over the endless world, to show that nothing leaks.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use escarp::gpu::{Canvas, CanvasOptions, Gpu, ResourceUsage};
use escarp::physics::BodyShape;
use escarp::render::Renderer;

use super::memory;
use super::scenes::routes;
use crate::args::draw::DrawArgs;
use crate::args::map::positive;
use crate::flight::Pose;
use crate::note;
use crate::playback::{Playback, TICK};
use crate::settings::{self, MapChoice, Settings};
use crate::stage::Stage;

const READINGS: u32 = 20;
/// Kilometres that always get a reading.
const MILESTONES: [f64; 2] = [100.0, 1000.0];
/// By this reading, a tenth of the way along, caches are taken to be full.
const SETTLED: u32 = READINGS / 10;
const MOST_GROWTH: f64 = 0.1;
const THROW_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct SoakArgs {
    /// How long to fly
    #[arg(long, value_name = "N", default_value_t = 20.0, value_parser = positive)]
    minutes: f64,

    /// How far to fly in that time
    #[arg(long, value_name = "KM", default_value_t = 1000.0, value_parser = positive)]
    distance: f64,

    #[command(flatten)]
    draw: DrawArgs,
}

#[derive(Clone, Copy)]
struct Reading {
    km: f64,
    resident_mb: Option<f64>,
    gpu: ResourceUsage,
}

pub fn run(args: &SoakArgs) -> Result<()> {
    let settings = args.draw.settings(MapChoice::default());
    settings.validated(|gpu| {
        let mut flight = Soak::new(args, &settings, &settings::open_gpu(&gpu)?)?;
        let mut marks: Vec<_> = (1..=READINGS).map(|number| mark(args.distance, number)).collect();
        marks.extend(MILESTONES.iter().filter(|&&km| km < args.distance));
        marks.sort_by(f64::total_cmp);
        marks.dedup();

        note!(
            "Flying {} km in {} minutes, with {} readings",
            args.distance,
            args.minutes,
            marks.len()
        );
        let heading = ["minutes", "km", "resident MB", "objects", "GPU MB", "triangles", "bodies"];
        print_row(heading.map(String::from))?;
        let readings =
            marks.into_iter().map(|km| flight.reading_at(km)).collect::<Result<Vec<_>>>()?;
        judge(&mut io::stdout(), &readings, args.distance)
    })
}

/// The kilometres flown at one of the evenly spaced readings, which count from 1.
fn mark(distance: f64, number: u32) -> f64 {
    distance * f64::from(number) / f64::from(READINGS)
}

struct Soak {
    stage: Stage,
    canvas: Canvas,
    renderer: Renderer,
    playback: Playback,
    from: Pose,
    km_a_second: f64,
    started: Instant,
    thrown: u32,
}

impl Soak {
    fn new(
        SoakArgs { minutes, distance, .. }: &SoakArgs,
        settings: &Settings,
        gpu: &Gpu,
    ) -> Result<Self> {
        let stage = Stage::endless(settings)?;
        let (size, samples) = (settings.size_or_default(), settings.samples(false));
        let canvas = Canvas::new(gpu, CanvasOptions { size, samples, ..Default::default() })?;
        let playback = Playback::new(&stage, settings, None)?;
        Ok(Self {
            renderer: stage.renderer(&canvas, stage.render_options(settings, false)?)?,
            from: Pose::of(&playback.scene.camera, &stage.terrain),
            km_a_second: distance / (minutes * 60.0),
            started: Instant::now(),
            thrown: 0,
            stage,
            canvas,
            playback,
        })
    }

    /// Flies on as the window would. At the mark it waits for terrain, so that readings compare.
    fn reading_at(&mut self, mark: f64) -> Result<Reading> {
        while let km = self.started.elapsed().as_secs_f64() * self.km_a_second
            && km < mark
        {
            let start = Instant::now();
            self.draw(km, false)?;
            std::thread::sleep(Duration::from_secs_f64(TICK).saturating_sub(start.elapsed()));
        }
        self.draw(mark, true)?;
        self.canvas.finish()?;
        let passes = self.canvas.take_timings().pop().unwrap_or_default().passes;
        let (resident_mb, gpu) = (memory::resident_mb(), self.canvas.gpu().usage());
        print_row([
            format!("{:.1}", self.started.elapsed().as_secs_f64() / 60.0),
            format!("{mark:.1}"),
            resident_mb.map_or("unknown".into(), |mb| format!("{mb:.0}")),
            gpu.objects.to_string(),
            (gpu.bytes >> 20).to_string(),
            passes.iter().map(|pass| pass.triangles).sum::<u64>().to_string(),
            self.playback.physics.body_count().to_string(),
        ])?;
        Ok(Reading { km: mark, resident_mb, gpu })
    }

    fn draw(&mut self, km: f64, wait_for_terrain: bool) -> Result<()> {
        let playback = &mut self.playback;
        playback.advance(Some(routes::cruise(&self.stage.terrain, self.from, km * 1000.0)));
        if self.started.elapsed() >= THROW_EVERY * self.thrown {
            let camera = &playback.scene.camera;
            let shape = [BodyShape::Ball, BodyShape::Box][self.thrown as usize % 2];
            playback.physics.throw(shape, camera.position, camera.forward())?;
            self.thrown += 1;
        }
        playback.scene.wait_for_terrain = wait_for_terrain;
        self.renderer.draw(&mut self.canvas, &playback.scene)?;
        Ok(())
    }
}

fn print_row(cells: [String; 7]) -> io::Result<()> {
    writeln!(io::stdout(), "{}", cells.map(|cell| format!("{cell:>11}")).join(" "))
}

fn peak(readings: &[Reading], amount: fn(ResourceUsage) -> f64) -> f64 {
    readings.iter().map(|reading| amount(reading.gpu)).fold(0.0, f64::max)
}

fn judge(out: &mut dyn Write, readings: &[Reading], distance: f64) -> Result<()> {
    let settled = readings[readings.partition_point(|at| at.km < mark(distance, SETTLED))];
    let resident = settled.resident_mb.zip(readings[readings.len() - 1].resident_mb);
    let since = format!("since {:.1} km", settled.km);

    // What the GPU holds swings with the ground below, so the two halves' peaks are compared.
    let halfway = mark(distance, READINGS / 2);
    let (early, late) = readings.split_at(readings.partition_point(|at| at.km <= halfway));
    let peaks = |amount| Some((peak(early, amount), peak(late, amount)));
    let by_halves = format!("from the peak of the first {halfway:.1} km to that of the rest");

    let mut grown = Vec::new();
    for (name, amounts, span) in [
        ("resident memory", resident, &since),
        ("Vulkan objects", peaks(|gpu| gpu.objects as f64), &by_halves),
        ("GPU memory", peaks(|gpu| gpu.bytes as f64), &by_halves),
    ] {
        let Some(growth) = amounts.map(|(before, after)| after / before - 1.0) else {
            writeln!(out, "{name}: unchecked {span}, because this system does not tell it")?;
            continue;
        };
        writeln!(out, "{name}: {:+.1}% {span}", growth * 100.0)?;
        grown.extend((growth > MOST_GROWTH).then_some(name));
    }
    ensure!(
        grown.is_empty(),
        "{} grew by over {}%: a leak, unless the flight was too short to fill --chunk-budget in \
         its first tenth",
        grown.join(" and "),
        MOST_GROWTH * 100.0
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 3 km, a tenth of which rounds badly. `last` is the memory, objects and bytes at the end.
    fn judged(last: (Option<f64>, usize, u64)) -> (String, Result<()>) {
        let reading = |number| {
            let (resident_mb, objects, bytes) = match number {
                2 => (Some(500.0), 900, 900),
                10 => (Some(700.0), 1000, 1000),
                READINGS => last,
                _ => (Some(300.0), 800, 800),
            };
            Reading { km: mark(3.0, number), resident_mb, gpu: ResourceUsage { objects, bytes } }
        };
        let mut out = Vec::new();
        let outcome = judge(&mut out, &Vec::from_iter((1..=READINGS).map(reading)), 3.0);
        (String::from_utf8(out).unwrap(), outcome)
    }

    #[test]
    fn each_figure_says_what_it_is_measured_from() {
        let (lines, outcome) = judged((Some(549.0), 1099, 10));
        outcome.unwrap();
        assert_eq!(
            Vec::from_iter(lines.lines()),
            [
                "resident memory: +9.8% since 0.3 km",
                "Vulkan objects: +9.9% from the peak of the first 1.5 km to that of the rest",
                "GPU memory: -20.0% from the peak of the first 1.5 km to that of the rest",
            ]
        );
    }

    #[test]
    fn growth_of_over_a_tenth_fails_and_is_named() {
        for (last, cause) in [
            ((Some(551.0), 1000, 1000), "resident memory grew"),
            ((None, 1101, 1101), "Vulkan objects and GPU memory grew"),
        ] {
            assert!(judged(last).1.unwrap_err().to_string().starts_with(cause));
        }
    }
}
