//! `escarp soak`: a long flight over the endless world, to show that nothing leaks.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use escarp::gpu::{Canvas, CanvasOptions, Gpu, ResourceUsage};
use escarp::physics::BodyShape;
use escarp::render::Renderer;

use super::memory;
use super::scenes::routes;
use crate::app::draw_args::DrawArgs;
use crate::app::flight::Pose;
use crate::app::map_args::positive;
use crate::app::note;
use crate::app::playback::{Playback, TICK};
use crate::app::stage::Stage;

const READINGS: u32 = 20;
/// Kilometres that always get a reading.
const MILESTONES: [f64; 2] = [100.0, 1000.0];
/// By this share of the way, caches are taken to be full.
const SETTLED: f64 = 0.1;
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
    args.draw.validated(|gpu| {
        let mut flight = Soak::new(args, &Gpu::new(&gpu)?)?;
        let mut marks: Vec<_> =
            (1..=READINGS).map(|n| args.distance * f64::from(n) / f64::from(READINGS)).collect();
        marks.extend(MILESTONES.iter().filter(|&&km| km < args.distance));
        marks.sort_by(f64::total_cmp);
        marks.dedup();

        let heading = ["minutes", "km", "resident MB", "objects", "GPU MB", "triangles", "bodies"];
        print_row(heading.map(String::from))?;
        let readings =
            marks.into_iter().map(|km| flight.reading_at(km)).collect::<Result<Vec<_>>>()?;
        let settled = readings.partition_point(|reading| reading.km < args.distance * SETTLED);
        // What the GPU holds swings with the ground below, so the two halves' peaks are compared.
        let (early, late) = readings.split_at(readings.len() / 2);
        judge(
            Reading { gpu: peak(early), ..readings[settled] },
            Reading { gpu: peak(late), ..readings[readings.len() - 1] },
        )
    })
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
    fn new(SoakArgs { minutes, distance, draw }: &SoakArgs, gpu: &Gpu) -> Result<Self> {
        let stage = Stage::endless(draw);
        let (size, samples) = (draw.size_or_default(), draw.samples(false));
        let canvas = Canvas::new(gpu, CanvasOptions { size, samples, ..Default::default() })?;
        let playback = Playback::new(&stage, draw, None)?;
        Ok(Self {
            renderer: stage.renderer(&canvas, draw.render_options(false)?)?,
            from: Pose::of(&playback.scene.camera),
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

fn peak(readings: &[Reading]) -> ResourceUsage {
    readings.iter().fold(ResourceUsage { objects: 0, bytes: 0 }, |most, Reading { gpu, .. }| {
        ResourceUsage { objects: most.objects.max(gpu.objects), bytes: most.bytes.max(gpu.bytes) }
    })
}

fn judge(settled: Reading, last: Reading) -> Result<()> {
    let amounts = |reading: Reading| {
        [reading.resident_mb, Some(reading.gpu.objects as f64), Some(reading.gpu.bytes as f64)]
    };
    let names = ["resident memory", "Vulkan objects", "GPU memory"];
    let mut grown = Vec::new();
    for (name, (before, after)) in
        names.into_iter().zip(amounts(settled).into_iter().zip(amounts(last)))
    {
        let Some(growth) = before.zip(after).map(|(before, after)| after / before - 1.0) else {
            note!("this system does not tell its {name}, so that is unchecked");
            continue;
        };
        writeln!(io::stdout(), "{name}: {:+.1}%", growth * 100.0)?;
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

    #[test]
    fn growth_of_over_a_tenth_fails_and_is_named() {
        let reading = |mb, objects, bytes| Reading {
            km: 100.0,
            resident_mb: mb,
            gpu: ResourceUsage { objects, bytes },
        };
        let settled = reading(Some(500.0), 1000, 1000);
        assert!(judge(settled, reading(Some(549.0), 1099, 10)).is_ok());
        for (last, cause) in [
            (reading(Some(551.0), 1000, 1000), "resident memory grew"),
            (reading(None, 1101, 1101), "Vulkan objects and GPU memory grew"),
        ] {
            assert!(judge(settled, last).unwrap_err().to_string().starts_with(cause));
        }
    }
}
