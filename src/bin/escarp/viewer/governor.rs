//! Chooses the quality and the render scale that hold the display's rate, from the GPU's own times.
//! A slow CPU changes neither, since neither would help it.

use escarp::render::Quality;

/// Each verdict is the median of at least this long and this many frames, so a hitch changes nothing.
const SECONDS_JUDGED: f64 = 0.5;
const FRAMES_JUDGED: usize = 5;
/// After a change, these were in flight or had pipelines to compile.
const FRAMES_SKIPPED: usize = 4;
/// Shares of the display's period. A load between the outer two is left alone.
const LIGHT_LOAD: f64 = 0.6;
const AIMED_LOAD: f64 = 0.8;
const HEAVY_LOAD: f64 = 0.95;
const SCALE_STEP: f64 = 1.0 / 16.0;
/// Below the first, fast quality looks better. Below the second, text can't be read.
const LEAST_HIGH_SCALE: f32 = 0.625;
const LEAST_SCALE: f32 = 0.5;
/// High quality is tried if it would fit at this many times the cost of fast.
const HIGH_COST: f64 = 5.0;

pub struct Governor {
    pub quality: Quality,
    pub scale: f32,
    is_quality_fixed: bool,
    is_scale_fixed: bool,
    /// So that the two qualities don't take turns.
    has_high_failed: bool,
    gpu_ms: Vec<f64>,
    seconds: f64,
    frames_to_skip: usize,
}

impl Governor {
    pub fn new(quality: Quality, is_quality_fixed: bool, fixed_scale: Option<f32>) -> Self {
        Self {
            quality,
            scale: fixed_scale.unwrap_or(1.0),
            is_quality_fixed,
            is_scale_fixed: fixed_scale.is_some(),
            has_high_failed: false,
            gpu_ms: Vec::new(),
            seconds: 0.0,
            frames_to_skip: FRAMES_SKIPPED,
        }
    }

    /// Changes to the other quality, which then stays. Returns what to tell the user.
    pub fn next_quality(&mut self) -> &'static str {
        self.forget();
        self.is_quality_fixed = true;
        let (quality, message) = match self.quality {
            Quality::Fast => (Quality::High, "High quality"),
            Quality::High => (Quality::Fast, "Fast quality"),
        };
        self.quality = quality;
        message
    }

    /// Drops what it has learnt, which no longer holds for a window of another size.
    pub fn forget(&mut self) {
        self.gpu_ms.clear();
        (self.seconds, self.frames_to_skip, self.has_high_failed) = (0.0, FRAMES_SKIPPED, false);
    }

    /// Takes the times of the frames that the GPU has finished in the last `seconds`.
    pub fn observe(
        &mut self,
        gpu_ms: impl IntoIterator<Item = f64>,
        seconds: f64,
        hertz: impl FnOnce() -> f64,
    ) {
        for ms in gpu_ms {
            match self.frames_to_skip.checked_sub(1) {
                Some(left) => self.frames_to_skip = left,
                None => self.gpu_ms.push(ms),
            }
        }
        self.seconds += seconds;
        if self.seconds >= SECONDS_JUDGED && self.gpu_ms.len() >= FRAMES_JUDGED {
            self.gpu_ms.sort_by(f64::total_cmp);
            let before = (self.quality, self.scale);
            self.judge(self.gpu_ms[self.gpu_ms.len() / 2] * hertz() / 1000.0);
            self.gpu_ms.clear();
            self.seconds = 0.0;
            self.frames_to_skip =
                if before == (self.quality, self.scale) { 0 } else { FRAMES_SKIPPED };
        }
    }

    fn judge(&mut self, load: f64) {
        if (LIGHT_LOAD..=HEAVY_LOAD).contains(&load) {
            return;
        }
        // Most of the cost goes with the pixels, and so with the square of the scale.
        let fitting = f64::from(self.scale) * (AIMED_LOAD / load).sqrt();
        let fitting = ((fitting / SCALE_STEP).floor() * SCALE_STEP) as f32;
        let is_overloaded =
            load > HEAVY_LOAD && (self.is_scale_fixed || fitting < LEAST_HIGH_SCALE);
        let has_room = load * HIGH_COST < AIMED_LOAD && (self.is_scale_fixed || self.scale == 1.0);
        match (self.is_quality_fixed, self.quality) {
            (false, Quality::High) if is_overloaded => {
                (self.quality, self.has_high_failed) = (Quality::Fast, true);
            }
            (false, Quality::Fast) if has_room && !self.has_high_failed => {
                self.quality = Quality::High
            }
            _ if self.is_scale_fixed => {}
            _ => self.scale = fitting.clamp(LEAST_SCALE, 1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Half a minute at 60 Hz, on a GPU that takes these many ms for a whole picture at fast and at
    /// high quality. Returns the last frame's ms, and the changes in the last twenty seconds.
    fn run(governor: &mut Governor, [fast, high]: [f64; 2]) -> (f64, u32) {
        let (mut ms, mut late_changes) = (0.0, 0);
        for frame in 0..1800 {
            let before = (governor.quality, governor.scale);
            let whole = if governor.quality == Quality::High { high } else { fast };
            ms = whole * (0.1 + 0.9 * f64::from(governor.scale).powi(2));
            let hitch = if frame % 7 == 0 { 100.0 } else { 0.0 };
            governor.observe([ms + hitch], 1.0 / 60.0, || 60.0);
            late_changes += u32::from(frame > 600 && before != (governor.quality, governor.scale));
        }
        (ms, late_changes)
    }

    #[test]
    fn it_settles_on_what_holds_the_rate_whatever_the_gpu() {
        for start in [Quality::Fast, Quality::High] {
            for (fast, ratio) in (1..90)
                .flat_map(|half_ms| [2.0, 5.0, 30.0].map(|by| (f64::from(half_ms) / 2.0, by)))
            {
                let mut governor = Governor::new(start, false, None);
                let (ms, late_changes) = run(&mut governor, [fast, fast * ratio]);
                assert!(ms < 1000.0 / 60.0 && late_changes == 0, "{fast} x {ratio}: {ms} ms");
                if fast * ratio < 5.0 {
                    assert_eq!((governor.quality, governor.scale), (Quality::High, 1.0));
                }
            }
        }
    }

    #[test]
    fn what_the_user_fixed_stays() {
        let mut governor = Governor::new(Quality::High, true, None);
        run(&mut governor, [10.0, 200.0]);
        assert_eq!((governor.quality, governor.scale), (Quality::High, LEAST_SCALE));
        let mut governor = Governor::new(Quality::High, false, Some(0.9));
        run(&mut governor, [40.0, 200.0]);
        assert_eq!((governor.quality, governor.scale), (Quality::Fast, 0.9));
        governor.next_quality();
        run(&mut governor, [40.0, 200.0]);
        assert_eq!(governor.quality, Quality::High);
    }
}
