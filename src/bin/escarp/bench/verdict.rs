//! Whether one timer is faster or slower in B than in A.

use std::fmt;

use serde::Serialize;

use super::statistics::{Noise, Series, mean};

/// Ordered by which speaks for a whole of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Same,
    Faster,
    Inconclusive,
    Slower,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// How much proof a verdict needs.
#[derive(Clone, Copy)]
pub struct Standard {
    /// How often equal times may be called different.
    pub risk: f64,
    /// Times that show no difference are the same if they are sure to lie within this share of
    /// each other. It hides no difference: a smaller one is still reported, once it is proven.
    pub same_within: f64,
}

impl Standard {
    /// For each of `count` verdicts, so that together they run the risk of one.
    pub fn shared_by(self, count: usize) -> Self {
        Self { risk: self.risk / count.max(1) as f64, ..self }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub verdict: Verdict,
    /// B's mean time over A's; absent if either took no time.
    pub ratio: Option<f64>,
    /// Of the ratio; absent if there are too few frames to see the noise.
    pub interval: Option<[f64; 2]>,
    pub a_ms: f64,
    pub b_ms: f64,
}

impl Change {
    /// Each side has one series for each time that the run was repeated.
    pub fn between(a: &[Series], b: &[Series], standard: Standard) -> Self {
        let [a_ms, b_ms] = [a, b].map(|side| mean(&means(side)));
        let ratio = (a_ms > 0.0 && b_ms > 0.0).then(|| b_ms / a_ms);
        let interval = ratio.and_then(|ratio| {
            Some(Noise::sum(&[noise(a, b)?, noise(b, a)?]).interval(ratio, standard.risk))
        });
        let near = 1.0 + standard.same_within;
        let verdict = match interval {
            Some([low, _]) if low > 1.0 => Verdict::Slower,
            Some([_, high]) if high < 1.0 => Verdict::Faster,
            Some([low, high]) if low >= 1.0 / near && high <= near => Verdict::Same,
            None if a_ms == 0.0 && b_ms == 0.0 => Verdict::Same,
            _ => Verdict::Inconclusive,
        };
        Self { verdict, ratio, interval, a_ms, b_ms }
    }
}

fn means(runs: &[Series]) -> Vec<f64> {
    runs.iter().map(Series::mean).collect()
}

/// The drift that the runs foretell, or that seen between them if it is larger.
fn noise(runs: &[Series], other_side: &[Series]) -> Option<Noise> {
    let share = 1.0 / runs.len() as f64;
    let others: Vec<&Series> = other_side.iter().collect();
    let each: Option<Vec<Noise>> = runs.iter().map(|run| run.noise(&others)).collect();
    let foretold = each.map(|each| Noise::sum(&each).scaled(share));
    let seen = Noise::of(&means(runs));
    let larger = foretold.into_iter().chain(seen).max_by(|a, b| a.variance.total_cmp(&b.variance));
    larger.map(|noise| noise.scaled(share))
}

#[cfg(test)]
mod tests {
    use super::super::report::Timer;
    use super::super::simulation::Machine;
    use super::super::statistics::RISK;
    use super::*;

    const STANDARD: Standard = Standard { risk: RISK, same_within: 0.05 };
    const TRIALS: usize = 400;

    /// The share of pairs of runs, B's work being `factor` times A's, that get one of `verdicts`.
    fn share(mut machine: Machine, rounds: [u32; 2], factor: f64, verdicts: &[Verdict]) -> f64 {
        let hits = (0..TRIALS).filter(|_| {
            let a = machine.run(rounds[0], 1.0).series(Timer::Frame);
            let b = machine.run(rounds[1], factor).series(Timer::Frame);
            verdicts.contains(&Change::between(&[a], &[b], STANDARD).verdict)
        });
        let share = hits.count() as f64 / TRIALS as f64;
        println!("rounds {rounds:?}, work x{factor}: {verdicts:?} in {share}");
        share
    }

    const DIFFERENT: [Verdict; 2] = [Verdict::Faster, Verdict::Slower];
    const ROUNDS: [[u32; 2]; 5] = [[1, 1], [2, 2], [5, 5], [20, 20], [1, 20]];

    #[test]
    fn identical_runs_are_rarely_called_different() {
        for machine in [Machine::quiet, Machine::noisy] {
            for rounds in ROUNDS {
                assert!(share(machine(), rounds, 1.0, &DIFFERENT) <= 0.05);
            }
        }
    }

    /// One short round shows too little of such drift, and `compare` warns of that.
    #[test]
    fn so_are_those_of_several_rounds_on_an_erratic_machine() {
        for &rounds in &ROUNDS[1..] {
            assert!(share(Machine::erratic(), rounds, 1.0, &DIFFERENT) <= 0.05);
        }
    }

    #[test]
    fn half_as_slow_again_is_caught_on_a_noisy_machine() {
        for rounds in ROUNDS {
            assert!(share(Machine::noisy(), rounds, 1.5, &[Verdict::Slower]) >= 0.95);
        }
    }

    #[test]
    fn three_percent_is_caught_on_a_quiet_machine() {
        for rounds in ROUNDS {
            assert!(share(Machine::quiet(), rounds, 1.03, &[Verdict::Slower]) >= 0.95);
            assert!(share(Machine::quiet(), rounds, 0.97, &[Verdict::Faster]) >= 0.95);
        }
    }

    #[test]
    fn only_a_quiet_machine_can_show_sameness() {
        assert!(share(Machine::quiet(), [5, 5], 1.0, &[Verdict::Same]) >= 0.95);
        assert!(share(Machine::noisy(), [5, 5], 1.0, &[Verdict::Same]) <= 0.05);
    }

    #[test]
    fn repeats_reveal_drift_that_no_single_run_shows() {
        let verdict = |a: &[f64], b: &[f64]| {
            let [a, b] = [a, b].map(|side| {
                side.iter().map(|&ms| Series::new(vec![ms; 16], 2)).collect::<Vec<_>>()
            });
            Change::between(&a, &b, STANDARD).verdict
        };
        assert_eq!(verdict(&[10.0], &[10.0]), Verdict::Same);
        assert_eq!(verdict(&[10.0], &[11.0]), Verdict::Slower);
        assert_eq!(verdict(&[10.0, 12.0, 9.0], &[11.0, 9.5, 12.5]), Verdict::Inconclusive);
        assert_eq!(verdict(&[10.0, 12.0, 9.0], &[16.0, 17.5, 18.0]), Verdict::Slower);
    }
}
