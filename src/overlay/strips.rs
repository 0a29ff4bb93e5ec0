//! Finds the parts of many lines that cross a rectangle, as coarsely as a tolerance allows: Ballard,
//! "Strip Trees: A Hierarchical Representation for Curves" (1981).

use glam::DVec2;

/// A strip of no more segments than this isn't divided.
const LEAF_SEGMENTS: usize = 4;

/// A run of points, the box round them, and how far they stray from the line between the first and the last.
#[derive(Clone, Copy, Default)]
struct Strip {
    low: DVec2,
    high: DVec2,
    error: f64,
}

/// Joined points, and a number that is the caller's. One point alone is a dot.
pub type Run = (Vec<DVec2>, u32);

pub struct StripTree {
    points: Vec<DVec2>,
    /// Each point's run, and each run's number.
    runs: Vec<u32>,
    numbers: Vec<u32>,
    /// The halves of strip n are 2n + 1 and 2n + 2.
    strips: Vec<Strip>,
}

impl StripTree {
    /// `extent` is about the greatest point.
    pub fn new(mut all: Vec<Run>, extent: DVec2) -> Self {
        // Runs that are near each other then share strips.
        all.sort_by_cached_key(|(points, _)| {
            let [x, y] = (points[0] / extent.max_element() * f64::from(u16::MAX))
                .to_array()
                .map(|it| it as u16);
            fast_hilbert::xy2h(x, y, 16)
        });
        let numbers = all.iter().map(|run| run.1).collect();
        let mut runs =
            Vec::from_iter((0..).zip(&all).flat_map(|(run, it)| it.0.iter().map(move |_| run)));
        let mut points = Vec::from_iter(all.into_iter().flat_map(|run| run.0));
        // A strip ends on the next one's first point, so the last needs one more.
        points.push(points.last().copied().unwrap_or_default());
        runs.push(u32::MAX);
        let count = 2 * points.len().div_ceil(LEAF_SEGMENTS).next_power_of_two();
        let mut tree = Self { points, runs, numbers, strips: vec![Strip::default(); count] };
        tree.build(0, 0, tree.points.len() - 1);
        tree
    }

    fn build(&mut self, number: usize, first: usize, last: usize) -> Strip {
        let (from, to) = (self.points[first], self.points[last]);
        let mut strip = if last - first <= LEAF_SEGMENTS {
            self.points[first..=last].iter().fold(
                Strip { low: from, high: from, error: 0.0 },
                |so_far, &it| Strip {
                    low: so_far.low.min(it),
                    high: so_far.high.max(it),
                    error: so_far.error.max(distance_to_segment(it, from, to)),
                },
            )
        } else {
            let middle = first.midpoint(last);
            let (a, b) = (
                self.build(2 * number + 1, first, middle),
                self.build(2 * number + 2, middle, last),
            );
            let error = a.error.max(b.error) + distance_to_segment(self.points[middle], from, to);
            Strip { low: a.low.min(b.low), high: a.high.max(b.high), error }
        };
        // One that holds several runs can only be drawn as a dot.
        let diagonal = strip.low.distance(strip.high);
        strip.error =
            if self.runs[first] == self.runs[last] { strip.error.min(diagonal) } else { diagonal };
        self.strips[number] = strip;
        strip
    }

    /// Visits segments, with their run's number, that are within a tolerance of all that is in a rectangle.
    pub fn visit(
        &self,
        rectangle: [DVec2; 2],
        tolerance: f64,
        visitor: &mut impl FnMut([DVec2; 2], u32),
    ) {
        let mut waiting =
            Vec::from_iter((self.points.len() > 1).then_some((0, 0, self.points.len() - 1)));
        while let Some((number, first, last)) = waiting.pop() {
            let Strip { low, high, error } = self.strips[number];
            let mut segment = |from: usize, to: usize| {
                let to = if self.runs[from] == self.runs[to] { to } else { from };
                visitor(
                    [self.points[from], self.points[to]],
                    self.numbers[self.runs[from] as usize],
                );
            };
            if (low.cmpgt(rectangle[1]) | high.cmplt(rectangle[0])).any() {
                continue;
            } else if error <= tolerance {
                segment(first, last);
            } else if last - first <= LEAF_SEGMENTS {
                (first..last).for_each(|point| segment(point, point + 1));
            } else {
                let middle = first.midpoint(last);
                waiting.extend([(2 * number + 2, middle, last), (2 * number + 1, first, middle)]);
            }
        }
    }
}

fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]
        #[test]
        fn every_point_in_the_rectangle_is_within_the_tolerance_of_a_segment(
            walks in prop::collection::vec(prop::collection::vec((-3.0..3.0, -3.0..3.0), 1..90), 0..9),
            tolerance in 0.0..6.0,
        ) {
            let walk = |steps: &Vec<(f64, f64)>| {
                let mut at = DVec2::splat(50.0);
                Vec::from_iter(steps.iter().map(|&step| { at += DVec2::from(step); at }))
            };
            let runs = Vec::from_iter(walks.iter().map(walk).zip(0..));
            let (rectangle, mut segments) = ([DVec2::splat(45.0), DVec2::splat(58.0)], Vec::new());
            StripTree::new(runs.clone(), DVec2::splat(100.0)).visit(rectangle, tolerance, &mut |ends, _| segments.push(ends));
            for &point in runs.iter().flat_map(|run| &run.0).filter(|it| it.clamp(rectangle[0], rectangle[1]) == **it) {
                prop_assert!(segments.iter().any(|&[from, to]| distance_to_segment(point, from, to) <= tolerance + 1e-9));
            }
        }
    }
}
