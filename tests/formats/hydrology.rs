//! The endless world's exports, judged as a hydrologist would judge a real map. With `--nocapture`, it
//! prints its figures.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use escarp::glam::DVec2;

use crate::export::{bands, export};

/// 60 km at 16 m.
const SIDE: usize = 3751;

/// The lowest level at which water could leave each sample, for the sea or over the edge. NaN can't be crossed.
fn spill_levels(surface: &[f32], is_sea: impl Fn(usize) -> bool) -> Vec<f32> {
    let mut levels = vec![f32::INFINITY; surface.len()];
    let mut front = BinaryHeap::new();
    let key = |level: f32, index: usize| Reverse(((level + 1000.0).to_bits(), index as u32));
    let is_on_edge =
        |index: usize| [index % SIDE, index / SIDE].iter().any(|&it| it == 0 || it == SIDE - 1);
    for index in
        (0..surface.len()).filter(|&it| !surface[it].is_nan() && (is_on_edge(it) || is_sea(it)))
    {
        levels[index] = surface[index];
        front.push(key(surface[index], index));
    }
    while let Some(Reverse((_, index))) = front.pop() {
        let round = |at: usize| at.saturating_sub(1)..(at + 2).min(SIDE);
        let index = index as usize;
        for next in
            round(index / SIDE).flat_map(|row| round(index % SIDE).map(move |it| row * SIDE + it))
        {
            if levels[next].is_infinite() && !surface[next].is_nan() {
                levels[next] = surface[next].max(levels[index]);
                front.push(key(levels[next], next));
            }
        }
    }
    levels
}

/// How much the rivers prefer the grid's axes or its diagonals, from 0 to 1, and their mean distance
/// from a straight line, in metres; a straight stream has 7. Both are judged from the samples in squares of 500 m that one stream crosses.
fn shape(is_river: impl Fn(usize) -> bool) -> (f64, f64) {
    const SQUARE: usize = 31;
    let (mut fourth, mut eighth, mut aside, mut count) = (DVec2::ZERO, DVec2::ZERO, 0.0, 0.0);
    for square in 0..(SIDE / SQUARE).pow(2) {
        let first = (square / (SIDE / SQUARE) * SIDE + square % (SIDE / SQUARE)) * SQUARE;
        let samples = (0..SQUARE * SQUARE).map(|it| (it % SQUARE, it / SQUARE));
        let places = samples.filter(|(x, y)| is_river(first + y * SIDE + x));
        // Within a circle, which has no direction of its own.
        let places = places
            .map(|(x, y)| DVec2::new(x as f64, y as f64) - 15.0)
            .filter(|it| it.length() < 15.5);
        let places = Vec::from_iter(places);
        if (35..70).contains(&places.len()) {
            let mean = places.iter().sum::<DVec2>() / places.len() as f64;
            let twice = places.iter().map(|&it| (it - mean).rotate(it - mean)).sum::<DVec2>();
            let spread = places.iter().map(|it| it.distance_squared(mean)).sum::<f64>();
            let turn = twice.normalize_or_zero().rotate(twice.normalize_or_zero());
            (fourth, eighth, count) = (fourth + turn, eighth + turn.rotate(turn), count + 1.0);
            aside += 16.0 * ((spread - twice.length()) / 2.0 / places.len() as f64).sqrt();
        }
    }
    (fourth.length().max(eighth.length()) / count, aside / count)
}

#[test]
fn the_land_drains_and_its_rivers_reach_the_sea() {
    let folder = tempfile::tempdir().unwrap();
    let corners = ["-30000,-30000", "30000,-30000", "-85000,1000", "9990000,-10000000", "-8,40008"];
    for (seed, corner) in (11..).zip(corners) {
        export(
            folder.path(),
            &format!("--seed {seed} --region {corner},60000,60000 --cell-size 16 -o out.tif"),
        );
        let [ground, water] = bands(folder.path());
        let is_sea = |index: usize| water[index] == 0.0;
        let percent = |of: &dyn Fn(usize) -> bool, that: &dyn Fn(usize) -> bool| {
            let all = (0..SIDE * SIDE).filter(|&index| of(index));
            100.0 * all.clone().filter(|&index| that(index)).count() as f64 / all.count() as f64
        };

        let filled = spill_levels(&ground, is_sea);
        let pits = percent(&|it| water[it].is_nan(), &|it| filled[it] - ground[it] > 2.0);
        // Lakes would flatter the figure, so level water is left out.
        let is_river = |it: usize| {
            water[it] > 0.0
                && water[it.saturating_sub(1)..]
                    .iter()
                    .take(3)
                    .filter(|&&level| level == water[it])
                    .count()
                    < 3
        };
        let spills = spill_levels(&water, is_sea);
        let drained = percent(&is_river, &|it| spills[it] - water[it] <= 0.5);
        let (alignment, aside) = shape(is_river);
        println!(
            "seed {seed}: pits {pits:.2}%, rivers that drain {drained:.2}%, alignment {alignment:.3}, {aside:.0} m aside"
        );
        assert!(pits < 1.0 && drained >= 99.0 && alignment < 0.12 && aside > 14.0);
    }
}
