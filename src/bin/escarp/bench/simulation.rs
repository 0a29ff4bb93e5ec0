//! Seeded, made-up runs for the tests.

use image::{Rgba, RgbaImage};

use super::report::{Device, Frame, Report};

pub const SKY: Rgba<u8> = Rgba([140, 178, 230, 255]);
const POSES: u32 = 24;
/// Frames' worth of time between two runs.
const PAUSE: u32 = 50;

/// A machine whose speed has white noise and 1/f drift, which goes on between runs.
pub struct Machine {
    random: u64,
    jitter: f64,
    drift: f64,
    /// Autoregressive processes that forget over 4, 16, ... 4096 frames.
    octaves: [f64; 6],
}

impl Machine {
    /// Shared cores: runs have a standard deviation of about 6%.
    pub fn noisy() -> Self {
        Self { random: 1, jitter: 0.06, drift: 0.03, octaves: [0.0; 6] }
    }

    /// Runs have a standard deviation of about 20%.
    pub fn erratic() -> Self {
        Self { drift: 0.1, ..Self::noisy() }
    }

    /// A GPU with steady clocks.
    pub fn quiet() -> Self {
        Self { jitter: 0.005, drift: 0.001, ..Self::noisy() }
    }

    /// Mean 0 and variance 1, from Knuth's linear congruential generator.
    fn noise(&mut self) -> f64 {
        let mut uniform = || {
            self.random = self.random.wrapping_mul(6364136223846793005);
            self.random = self.random.wrapping_add(1442695040888963407);
            self.random as f64 / u64::MAX as f64
        };
        2.0 * (uniform() + uniform() + uniform() - 1.5)
    }

    fn next_slowness(&mut self) -> f64 {
        for octave in 0..self.octaves.len() {
            let kept = 1.0 - 0.25_f64.powi(octave as i32 + 1);
            let fresh = (1.0 - kept * kept).sqrt() * self.noise();
            self.octaves[octave] = kept * self.octaves[octave] + fresh;
        }
        (self.drift * self.octaves.iter().sum::<f64>() + self.jitter * self.noise()).exp()
    }

    /// A flight whose views differ threefold in cost, with the terrain's multiplied by `work`.
    pub fn run(&mut self, rounds: u32, work: f64) -> Report {
        for _ in 0..PAUSE {
            self.next_slowness();
        }
        let mut report = Report::new("flight");
        report.device = Device { name: "Simulated".into(), driver: "1.0".into() };
        report.settings = vec![("size".into(), "1280x720".into()), ("msaa".into(), 1.into())];
        for index in 0..rounds * POSES {
            let slowness = self.next_slowness();
            let terrain = [6.0, 18.0, 11.0][(index % POSES / 8) as usize] * work * slowness;
            let (flare, select) = (0.1 * slowness, 0.05 * slowness);
            let ms = terrain + flare + select;
            report.frames.push(Frame {
                round: index / POSES,
                start_ms: report.run.wall_s * 1000.0,
                ms,
                triangles: 52_000,
                draws: 180,
                cpu_ms: vec![("select".into(), select)],
                gpu_ms: vec![("terrain".into(), terrain), ("flare".into(), flare)],
                ..Frame::default()
            });
            report.run.wall_s += ms / 1000.0;
        }
        report.run.rounds = rounds;
        report
    }
}

/// Speckled hills under a plain sky.
pub fn landscape() -> RgbaImage {
    RgbaImage::from_fn(1280, 720, |x, y| {
        let horizon = 330.0 + 90.0 * (f64::from(x) / 140.0).sin();
        let shade = (y / 12 + (x * 7 + y * 13) % 23) as u8;
        if f64::from(y) < horizon { SKY } else { Rgba([50 + shade, 80 + shade, 40, 255]) }
    })
}
