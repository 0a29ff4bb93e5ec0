//! Two sets of runs held against each other: their times, workloads and pictures.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::picture::look_alike;
use super::report::{self, Named, Report, Timer};
use super::statistics::mean;
use super::verdict::{Change, Standard, Verdict};

const BRIEF_MS: f64 = 1000.0;

/// Everything in B against everything in A.
pub struct Comparison<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// Runs with no counterpart, described.
    pub unmatched: Vec<String>,
}

/// One scene and variant in B against the same in A.
#[derive(Serialize)]
pub struct Pair<'a> {
    pub title: String,
    #[serde(flatten)]
    pub frame: Change,
    /// The GPU's total, its passes and the CPU's stages.
    #[serde(with = "tuple_vec_map")]
    pub parts: Named<Change>,
    pub workload_differences: Vec<String>,
    pub picture_faults: Vec<String>,
    /// Whether a side was timed too briefly to show the machine's drift.
    pub brief: bool,
    /// The repeats of A, and of B.
    #[serde(skip)]
    pub sides: [Vec<&'a Report>; 2],
}

impl<'a> Comparison<'a> {
    /// Pairs runs by scene and variant. Sides with one kind of run each are paired whatever it is.
    pub fn new(a: &'a [Report], b: &'a [Report], standard: Standard) -> Result<Self> {
        let (a, mut b) = (group_repeats(a), group_repeats(b));
        let one_each = a.len() == 1 && b.len() == 1;
        let (mut matched, mut unmatched) = (Vec::new(), Vec::new());
        for runs in a {
            match b.iter().position(|other| one_each || other[0].title() == runs[0].title()) {
                Some(index) => matched.push([runs, b.remove(index)]),
                None => unmatched.push(format!("only A has {}", runs[0].title())),
            }
        }
        unmatched.extend(b.iter().map(|runs| format!("only B has {}", runs[0].title())));
        ensure!(
            !matched.is_empty(),
            "the reports share no scene ({}); run the same `escarp bench` command for both",
            unmatched.join(", ")
        );
        let standard = standard.shared_by(matched.len());
        let pairs = matched.into_iter().map(|sides| Pair::new(sides, standard)).collect();
        Ok(Self { pairs, unmatched })
    }

    /// Slower if any pair is; else inconclusive if any is; else faster if any is.
    pub fn verdict(&self) -> Verdict {
        self.pairs.iter().map(|pair| pair.frame.verdict).fold(Verdict::Same, Verdict::max)
    }

    /// The geometric mean of the pairs' ratios.
    pub fn ratio(&self) -> f64 {
        let ratios = self.pairs.iter().filter_map(|pair| pair.frame.ratio);
        mean(&ratios.map(f64::ln).collect::<Vec<_>>()).exp()
    }
}

fn group_repeats(runs: &[Report]) -> Vec<Vec<&Report>> {
    let mut groups: Vec<Vec<&Report>> = Vec::new();
    for run in runs {
        match groups.iter_mut().find(|group| group[0].title() == run.title()) {
            Some(group) => group.push(run),
            None => groups.push(vec![run]),
        }
    }
    groups
}

impl<'a> Pair<'a> {
    fn new(sides: [Vec<&'a Report>; 2], standard: Standard) -> Self {
        let change = |timer, standard| {
            let series =
                |runs: &[&Report]| -> Vec<_> { runs.iter().map(|run| run.series(timer)).collect() };
            Change::between(&series(&sides[0]), &series(&sides[1]), standard)
        };
        let (first, all) = (sides[0][0], sides.concat());

        let mut timers = report::merge(all.iter().map(|run| run.timers()));
        timers.retain(|timer| match timer {
            // A device without timestamps did not spend zero time in its passes.
            Timer::Gpu | Timer::Pass(_) => {
                all.iter().all(|run| run.frames.iter().any(|f| !f.gpu_ms.is_empty()))
            }
            Timer::Stage(_) => true,
            Timer::Frame | Timer::Streaming | Timer::Present => false,
        });
        let each = standard.shared_by(timers.len());
        let mut parts: Named<Change> =
            timers.iter().map(|&timer| (timer.to_string(), change(timer, each))).collect();
        let mut frame = change(Timer::Frame, standard);

        let workload_differences =
            report::merge(all[1..].iter().map(|other| workload_differences(first, other)));
        let mut faults = Vec::new();
        for (side, runs) in ["A", "B"].iter().zip(&sides) {
            let found = runs.iter().filter_map(|run| run.picture_fault());
            faults.extend(found.map(|fault| format!("in {side}, {fault}")));
        }
        // Other work is expected to give another picture.
        let pictures: Vec<_> = all.iter().filter_map(|run| run.picture.as_ref()).collect();
        let alike = pictures.iter().skip(1).all(|p| look_alike(pictures[0].image(), p.image()));
        if workload_differences.is_empty() && !alike {
            faults.push("the same workload gave different pictures".into());
        }
        if !faults.is_empty() {
            for change in parts.iter_mut().map(|(_, change)| change).chain([&mut frame]) {
                change.verdict = Verdict::Inconclusive;
            }
        }
        let picture_faults = report::merge([faults]);
        let brief = sides.iter().any(|runs| {
            let ms: f64 = runs.iter().flat_map(|run| &run.frames).map(|frame| frame.ms).sum();
            ms < BRIEF_MS
        });
        let title = first.title();
        Self { title, frame, parts, workload_differences, picture_faults, brief, sides }
    }
}

fn workload_differences(a: &Report, b: &Report) -> Vec<String> {
    let [a, b] = [a, b].map(|run| {
        let poses = run.frames.iter().take_while(|frame| frame.round == run.frames[0].round);
        let mut workload = run.settings.clone();
        workload.insert(0, ("scene".into(), run.title().into()));
        workload.push(("frames a round".into(), poses.count().into()));
        workload
    });
    // Tools that rewrite JSON turn 1.0 into 1.
    let show = |value: &Value| match value.as_f64() {
        Some(number) if value.is_f64() => number.to_string(),
        _ => report::show_setting(value),
    };
    let difference = |name| {
        let [a, b] = [&a, &b].map(|side| report::find(side, name).map_or("unset".into(), show));
        (a != b).then(|| format!("{name}: {a} against {b}"))
    };
    report::names([&a, &b]).into_iter().filter_map(difference).collect()
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::super::picture::Picture;
    use super::super::simulation::{Machine, landscape};
    use super::*;

    const STANDARD: Standard = Standard { risk: 0.05, same_within: 0.05 };

    fn runs(work: f64) -> [Report; 2] {
        let mut machine = Machine::quiet();
        [machine.run(5, 1.0), machine.run(9, work)]
    }

    fn pair(runs: &[Report; 2]) -> Pair<'_> {
        Comparison::new(&runs[..1], &runs[1..], STANDARD).unwrap().pairs.remove(0)
    }

    #[test]
    fn finds_the_pass_that_slowed() {
        let runs = runs(1.1);
        let pair = pair(&runs);
        let verdicts: Vec<_> =
            pair.parts.iter().map(|(name, change)| format!("{name} {}", change.verdict)).collect();
        assert_eq!(
            verdicts,
            ["gpu total slower", "gpu terrain slower", "gpu flare same", "cpu select same"]
        );
        assert!((pair.frame.ratio.unwrap() - 1.1).abs() < 0.01);
    }

    #[test]
    fn names_the_workload_but_not_the_machine() {
        let mut runs = runs(1.0);
        runs[1].device.driver = "2.0".into();
        runs[1].run.cores = 64;
        runs[1].settings = vec![("size".into(), "640x360".into()), ("msaa".into(), 1.0.into())];
        assert_eq!(pair(&runs).workload_differences, ["size: 1280x720 against 640x360"]);
    }

    #[test]
    fn a_wrong_or_blank_picture_cannot_win() {
        let mut runs = runs(0.5);
        runs[0].picture = Some(Picture::of(&landscape()));
        for (picture, verdict) in [
            (landscape(), Verdict::Faster),
            (image::imageops::flip_vertical(&landscape()), Verdict::Inconclusive),
            (RgbaImage::new(1280, 720), Verdict::Inconclusive),
        ] {
            runs[1].picture = Some(Picture::of(&picture));
            assert_eq!(pair(&runs).frame.verdict, verdict);
        }
    }

    #[test]
    fn pairs_several_runs_by_scene() {
        let mut machine = Machine::quiet();
        let mut run = |scene: &str, work| Report { scene: scene.into(), ..machine.run(5, work) };
        let a = [run("flight", 1.0), run("flare", 2.0), run("digits", 1.0)];
        let b = [run("flare", 2.4), run("flight", 0.5)];
        let comparison = Comparison::new(&a, &b, STANDARD).unwrap();
        let verdicts: Vec<_> = comparison.pairs.iter().map(|pair| pair.frame.verdict).collect();
        assert_eq!(verdicts, [Verdict::Faster, Verdict::Slower]);
        assert_eq!(comparison.verdict(), Verdict::Slower);
        assert_eq!(comparison.unmatched, ["only A has digits"]);
        assert!(Comparison::new(&a[2..], &b, STANDARD).is_err());
    }
}
