use glam::Vec3Swizzles;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::heights::Water;

fn square(level: u32, origin: I64Vec2, side: u32) -> Region {
    Region { level, origin, size: UVec2::splat(side) }
}

fn height_at(world: &Endless, level: u32, place: DVec2) -> f32 {
    world.heights(square(level, place.as_i64vec2() >> level, 1))[0]
}

/// Squares of one level, strewn over 400 km from `corner`, which is in metres.
fn patches(level: u32, corner: I64Vec2, side: u32) -> impl Iterator<Item = Region> {
    square(0, I64Vec2::ZERO, 16)
        .cells()
        .map(move |cell| square(level, (corner + cell * 25_013) >> level, side))
}

fn share(values: &[f32], test: impl Fn(f32) -> bool) -> f64 {
    values.iter().filter(|&&value| test(value)).count() as f64 / values.len() as f64
}

/// `measure` of every three samples that lie along `step` in a square of heights.
fn along(heights: &[f32], step: I64Vec2, measure: impl Fn([f32; 3]) -> f32) -> Vec<f32> {
    let side = heights.len().isqrt() as i64;
    let at = |cell: I64Vec2| heights[(cell.y * side + cell.x) as usize];
    let inner = square(0, I64Vec2::ONE, side as u32 - 2).cells();
    inner.map(|cell| measure([cell - step, cell, cell + step].map(at))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

    #[test]
    fn a_sample_is_the_same_in_every_region(
        seed: u64,
        level in 0..16u32,
        origin in prop::array::uniform2(prop_oneof![-40..40i64, -1i64 << 45..1 << 45]),
        offset in prop::array::uniform2(0..20u32),
        size in prop::array::uniform2(1..20u32),
    ) {
        let (world, origin, offset) = (Endless::new(seed), I64Vec2::from(origin), UVec2::from(offset));
        let whole = world.heights(square(level, origin, 40));
        let part = world.heights(Region { level, origin: origin + offset.as_i64vec2(), size: size.into() });
        let cells = Region { level: 0, origin: offset.as_i64vec2(), size: size.into() }.cells();
        let expected: Vec<_> = cells.map(|cell| whole[(cell.y * 40 + cell.x) as usize]).collect();
        prop_assert_eq!(part, expected);
    }
}

/// Each world solves the same continent afresh, or has forgotten it in between.
#[test]
fn water_is_the_same_in_every_region_and_after_any_journey() {
    let (world, traveller) = (Endless::new(5), Endless::new(5));
    let far = coasts::middle(I64Vec2::new(51, -50));
    let mut wet = 0;
    for (number, place) in square(0, I64Vec2::ZERO, 12).cells().enumerate() {
        let level = number as u32 % 9;
        let origin = (far + place * 1777) >> level;
        let whole = world.read(square(level, origin, 96), true);
        if number % 50 == 0 {
            (0..12).for_each(|stop| {
                drop(traveller.heights(square(0, coasts::middle(I64Vec2::X * stop), 1)))
            });
        }
        for offset in [I64Vec2::new(0, 3), I64Vec2::new(41, 50), I64Vec2::new(83, 29)] {
            let part = traveller.read(square(level, origin + offset, 13), true);
            let water = |reading: &Reading, index: usize| {
                reading.water.as_ref().map_or(Water::NONE, |it| it[index])
            };
            for (index, cell) in square(0, offset, 13).cells().enumerate() {
                let other = (cell.y * 96 + cell.x) as usize;
                assert_eq!(part.heights[index], whole.heights[other], "level {level}");
                assert_eq!(water(&part, index), water(&whole, other), "level {level}");
                wet += usize::from(water(&part, index).surface > part.heights[index]);
            }
        }
    }
    assert!(wet > 200, "{wet}");
}

/// No river could cross a border, and no step between two solutions could show.
#[test]
fn only_deep_sea_lies_between_continents() {
    for seed in 0..12 {
        let (world, side) = (Endless::new(seed), 160);
        let blocks = square(BLOCK_LEVEL, I64Vec2::splat(seed as i64 * 999 - 80), side);
        let mut borders = 0;
        for block in blocks.cells().map(|cell| cell >> BLOCK_LEVEL) {
            let owner = |block| continent::owner(&world.relief, block);
            assert!(
                ((block << BLOCK_LEVEL) - coasts::middle(owner(block))).abs().max_element()
                    < coasts::EXTENT - 8192
            );
            if [I64Vec2::X, I64Vec2::Y].iter().any(|&step| owner(block - step) != owner(block)) {
                let heights = world.heights(square(NODE_LEVEL, block * BLOCK_SIDE as i64 - 1, 3));
                assert!(heights.iter().all(|&height| height < -20.0), "{seed} {block} {heights:?}");
                borders += 1;
            }
        }
        assert!(borders > 500);
    }
}

#[test]
fn a_river_lies_in_the_same_place_at_every_level() {
    let world = Endless::new(6);
    let corner = (world.viewpoint().0.xz().as_i64vec2() - 1024) & !1023;
    let wet = |level: u32| {
        let reading = world.read(square(level, corner >> level, (3072 >> level) + 1), true);
        let samples = reading.water.unwrap().into_iter().zip(reading.heights);
        Vec::from_iter(
            samples.map(|(water, ground)| if water.surface > ground { water.share } else { 0.0 }),
        )
    };
    for level in 2..8 {
        let (fine, coarse, side) = (wet(level - 1), wet(level), (3072 >> level) + 1);
        let wide =
            square(0, I64Vec2::ZERO, 2 * side - 1).cells().zip(fine).filter(|it| it.1 > 0.25);
        let (mut count, mut lost) = (0, 0);
        for (cell, _) in wide {
            let corners = [cell / 2, (cell + 1) / 2];
            let is_wet = |x: usize, y: usize| {
                coarse[(corners[y].y * i64::from(side) + corners[x].x) as usize] > 0.0
            };
            lost += u32::from(!(is_wet(0, 0) || is_wet(0, 1) || is_wet(1, 0) || is_wet(1, 1)));
            count += 1;
        }
        assert!(count > 30 && lost * 20 < count, "level {level}: {lost} of {count}");
    }
}

#[test]
fn any_region_gets_heights_within_the_range() {
    let world = Endless::new(u64::MAX);
    let (low, high) = world.range();
    assert!(high < 3500.0);
    for level in [0, 5, 11, 12, 20, 63, 64, u32::MAX] {
        for origin in [I64Vec2::MIN, I64Vec2::MAX, I64Vec2::NEG_ONE] {
            for size in [UVec2::ZERO, UVec2::new(0, 3), UVec2::new(3, 0), UVec2::new(9, 5)] {
                let heights = world.heights(Region { level, origin, size });
                assert_eq!(heights.len(), size.element_product() as usize);
                assert!(heights.iter().all(|height| (low..=high).contains(height)));
            }
        }
    }
}

#[test]
fn seeds_give_different_worlds() {
    let [first, second] =
        [1, 2].map(|seed| Endless::new(seed).heights(square(8, I64Vec2::ZERO, 8)));
    assert!(first.iter().zip(&second).all(|(a, b)| a != b));
}

#[test]
fn interpolation_keeps_a_cubic() {
    let cubic = |at: DVec2| {
        (0.01 * at.x * at.x * at.x - 0.3 * at.x * at.y + 0.02 * at.y * at.y * at.y) as f32
    };
    let sampled = |window: Window, level| {
        let size = UVec2::new(window.width as u32, window.height as u32);
        Region { level, origin: window.origin, size }.cells().map(|cell| cubic(cell.as_dvec2()))
    };
    for origin in [I64Vec2::new(-4, -3), I64Vec2::new(0, 2)] {
        let fine = Window { origin, width: 8, height: 5 };
        let coarse: Vec<_> = sampled(fine.parent().aligned(), 1).collect();
        for (found, expected) in crate::heights::erosion::grid::upsample(&coarse, fine)
            .into_iter()
            .zip(sampled(fine.bordered(), 0))
        {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }
}

#[test]
fn each_level_adds_only_detail_of_its_own_scale() {
    let world = Endless::new(3);
    for level in 1..=14 {
        let mut changes = Vec::new();
        for patch in patches(level, I64Vec2::ZERO, 9) {
            let coarse = world.heights(patch);
            let fine = world.heights(square(level - 1, patch.origin * 2, 17));
            for (cell, height) in square(0, I64Vec2::ZERO, 17).cells().zip(fine) {
                // The ends of the coarse mesh's edge on which the sample lies.
                let ends = [cell.x / 2 + (cell.y + 1) / 2 * 9, (cell.x + 1) / 2 + cell.y / 2 * 9];
                let drawn = (coarse[ends[0] as usize] + coarse[ends[1] as usize]) / 2.0;
                changes.push((height - drawn).abs() / layer::spacing(level));
            }
        }
        assert!(share(&changes, |change| change < 0.25) > 0.96, "level {level}");
        assert!(share(&changes, |change| change < 0.5) > 0.995, "level {level}");
    }
}

#[test]
fn there_are_seas_plains_and_peaks_near_and_far() {
    for (seed, distance) in [(1, 0), (2, 10_000_000), (3, -1 << 60)] {
        let (world, corner) = (Endless::new(seed), I64Vec2::splat(distance));
        let map = world.heights(square(10, corner >> 10u32, 600));
        let sea = share(&map, |height| height < Endless::WATER_LEVEL);
        assert!((0.2..0.4).contains(&sea), "{sea} is sea");
        assert!(share(&map, |height| height > 2000.0) > 0.005);

        let slope = |[before, _, after]: [f32; 3]| (after - before).abs() / 2.0;
        let slopes: Vec<_> = patches(0, corner, 8)
            .flat_map(|patch| along(&world.heights(patch), I64Vec2::X, slope))
            .collect();
        assert!(share(&slopes, |slope| slope < 0.15) > 0.4, "too little can be driven on");
        assert!(share(&slopes, |slope| slope > 0.6) > 0.03, "too little is steep");
        assert!(share(&slopes, |slope| slope == 0.0) < 0.01, "metre detail is lost");
    }
}

/// A crease along the grid would show as more bending in some columns or rows than in others.
#[test]
fn the_grid_leaves_no_creases() {
    const PERIOD: usize = 8;
    let world = Endless::new(4);
    for level in [0, 3, 6, 9] {
        for step in [I64Vec2::X, I64Vec2::Y] {
            let mut bending = [0.0; PERIOD];
            for patch in patches(level, I64Vec2::ZERO, 34) {
                let patch = Region { origin: patch.origin & -(PERIOD as i64), ..patch };
                let bends = along(&world.heights(patch), step, |[a, b, c]| (a - 2.0 * b + c).abs());
                let total: f32 = bends.iter().sum();
                for (cell, bend) in square(0, I64Vec2::ZERO, 32).cells().zip(bends) {
                    bending[cell.dot(step) as usize % PERIOD] += bend / total;
                }
            }
            bending.sort_by(f32::total_cmp);
            assert!(bending[PERIOD - 1] < 1.3 * bending[0], "level {level}: {bending:?}");
        }
    }
}

#[test]
fn the_viewpoint_is_above_dry_ground_and_faces_a_river_and_mountains() {
    for seed in 0..30 {
        let world = Endless::new(seed);
        let (eye, target) = world.viewpoint();
        let ground = height_at(&world, 0, eye.xz());
        assert!(ground > Endless::WATER_LEVEL, "seed {seed}");
        assert!((100.0..300.0).contains(&(eye.y as f32 - ground)), "seed {seed}");
        let heading = (target - eye).xz().normalize();
        let near = world.resample(eye.xz() + heading * 500.0 - 200.0, 16.0, UVec2::splat(25));
        assert!(near.iter().any(|[_, water]| *water > Endless::WATER_LEVEL), "seed {seed}");
        let mut ahead = (20..60).map(|step| eye.xz() + heading * f64::from(step) * 250.0);
        assert!(ahead.any(|place| height_at(&world, 6, place) > 1500.0), "seed {seed}");
    }
}
