//! Shadows out to the horizon, and how hollow and how wooded the land is, in nested squares round
//! the eye. Each square is twice as wide and as coarse as the one inside it.
//!
//! A shadow is the height below which the sun is hidden. One sweep away from the sun finds it for
//! a whole square, starting from what the next larger square knows. There is no depth map, so
//! there is no acne, and the samples are fixed to the ground, so nothing swims.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::ground::Ground;
use crate::heights::{Landscape, Region};

/// The soft edge's width, as an angle from what casts the shadow.
const PENUMBRA: f32 = 0.03;
/// The coarse lattice on which the slow-changing woodland is worked out.
const WOODLAND_METRES: f64 = 60.0;

/// What one square is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub region: Region,
    pub to_sun: Vec3,
}

/// The part of a square that the sun doesn't change.
struct Land {
    heights: Vec<f32>,
    /// Above 0 in valleys and below on ridges, summed over this scale and all larger ones.
    hollow: Vec<f32>,
    /// The share that is forest, and the slow noise that decided it.
    forest: Vec<[u8; 2]>,
}

pub struct Square {
    pub plan: Plan,
    land: Arc<Land>,
    /// For each sample: the shadow's height, and how far off what casts it is.
    shadows: Vec<Vec2>,
}

/// Builds squares from the largest down, and keeps those of `old` that still serve.
pub fn build(
    ground: &Ground,
    landscape: &Landscape,
    plans: &[Plan],
    old: &[Arc<Square>],
) -> Vec<Arc<Square>> {
    let with_region = |plan: &Plan| old.iter().find(|square| square.plan.region == plan.region);
    let surveyed: Vec<_> = plans
        .par_iter()
        .map(|plan| with_region(plan).is_none().then(|| Land::new(ground, landscape, plan.region)))
        .collect();
    let mut squares: Vec<Arc<Square>> = Vec::new();
    for (plan, land) in plans.iter().zip(surveyed) {
        let larger = squares.last().map(|square| &**square);
        let land = match (land, with_region(plan)) {
            (Some(land), _) => Arc::new(land.within(plan.region, larger)),
            (None, Some(same)) if same.plan != *plan => same.land.clone(),
            (None, same) => {
                squares.extend(same.cloned());
                continue;
            }
        };
        let shadows = sweep(ground, plan, &land.heights, larger);
        squares.push(Arc::new(Square { plan: *plan, land, shadows }));
    }
    squares
}

fn step(ground: &Ground, region: Region) -> Vec2 {
    (ground.cell * f64::from(1 << region.level)).as_vec2()
}

impl Land {
    fn new(ground: &Ground, landscape: &Landscape, region: Region) -> Self {
        const MARGIN: usize = 2;
        let side = region.size.x as usize;
        let wider = Region {
            origin: region.origin - MARGIN as i64,
            size: region.size + 2 * MARGIN as u32,
            ..region
        };
        let (all, pitch, step) = (ground.heights(wider), side + 2 * MARGIN, step(ground, region));

        // The rule works in the source's own metres.
        let source_step = ground.terrain.source().cell_size() * f64::from(1 << region.level);
        let stretch = (step.as_dvec2() / source_step).as_vec2() / ground.height_scale;
        let every = (WOODLAND_METRES * f64::from(landscape.scale) / source_step.max_element())
            .clamp(1.0, 16.0) as usize;
        let every = 1usize << every.ilog2();
        let lattice = Region {
            level: every.ilog2(),
            origin: I64Vec2::ZERO,
            size: UVec2::splat((side / every + 1) as u32),
        };
        let woodland: Vec<f32> = lattice
            .cells()
            .map(|at| {
                landscape.woodland(
                    (region.origin + at).as_dvec2() * source_step,
                    source_step.max_element(),
                )
            })
            .collect();

        let mut land = Self { heights: Vec::new(), hollow: Vec::new(), forest: Vec::new() };
        for row in 0..side {
            let line = |dx: usize, dy: usize| &all[(row + dy) * pitch + dx..][..side];
            let (here, west, east, north, south) =
                (line(2, 2), line(0, 2), line(4, 2), line(2, 0), line(2, 4));
            land.heights.extend(here);
            land.hollow.extend((0..side).map(|x| {
                (west[x] + east[x] - 2.0 * here[x]) / (8.0 * step.x)
                    + (north[x] + south[x] - 2.0 * here[x]) / (8.0 * step.y)
            }));
            land.forest.extend((0..side).map(|x| {
                let slope = (Vec2::new(east[x] - west[x], south[x] - north[x]) / (4.0 * step)
                    * stretch)
                    .length();
                let woodland = interpolate(
                    &woodland,
                    lattice.size.x as usize,
                    Vec2::new(x as f32, row as f32) / every as f32,
                );
                [landscape.forest(woodland, here[x] / ground.height_scale, slope), 0.5 - woodland]
                    .map(|share| (share * 255.0) as u8)
            }));
        }
        if let Some(holes) = ground.terrain.source().holes(region) {
            land.heights
                .iter_mut()
                .zip(holes)
                .filter(|(_, is_hole)| *is_hole)
                .for_each(|(height, _)| *height = ground.lowest);
        }
        land
    }

    /// Adds the larger square's hollows.
    fn within(mut self, region: Region, larger: Option<&Square>) -> Self {
        if let Some(larger) = larger {
            let (side, corner) = (region.size.x as usize, larger.place_of(region, Vec2::ZERO));
            for (row, line) in self.hollow.chunks_mut(side).enumerate() {
                for (column, hollow) in line.iter_mut().enumerate() {
                    *hollow += 0.85
                        * interpolate(
                            &larger.land.hollow,
                            side,
                            corner + Vec2::new(column as f32, row as f32) / 2.0,
                        );
                }
            }
        }
        self
    }
}

/// Between the four nearest values of a square grid.
fn interpolate<T>(values: &[T], side: usize, at: Vec2) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let at = at.clamp(Vec2::ZERO, Vec2::splat(side as f32 - 1.001));
    let corner = at.as_ivec2();
    let (part, first) = (at - corner.as_vec2(), corner.y as usize * side + corner.x as usize);
    let row = |first: usize| values[first] * (1.0 - part.x) + values[first + 1] * part.x;
    row(first) * (1.0 - part.y) + row(first + side) * part.y
}

fn sweep(ground: &Ground, plan: &Plan, heights: &[f32], larger: Option<&Square>) -> Vec<Vec2> {
    let (region, side) = (plan.region, plan.region.size.x as usize);
    let step = step(ground, region);
    // One sample toward the sun along the axis that it is nearer, and a part of one along the other.
    let toward = plan.to_sun.xz().normalize_or(Vec2::X) / step;
    let toward = toward / toward.abs().max_element();
    let run = (toward * step).length();
    let fall = run * plan.to_sun.y / plan.to_sun.xz().length().max(1e-3);
    let by_rows = toward.y.abs() >= toward.x.abs();
    let (major, minor) = if by_rows { (toward.y, toward.x) } else { (toward.x, toward.y) };
    let place = |line: usize, along: usize| {
        let (line, along) = (
            if major > 0.0 { side - 1 - line } else { line },
            if minor > 0.0 { side - 1 - along } else { along },
        );
        if by_rows { (along, line) } else { (line, along) }
    };
    // The map's edge repeats for ever, and must not shade the map.
    let first_on_map = (-region.origin).max(I64Vec2::ZERO).as_usizevec2();
    let last_on_map =
        ground.last.map_or(I64Vec2::MAX, |last| (last >> region.level) + 1 - region.origin);
    let unshaded = Vec2::new(ground.lowest - fall.abs() * side as f32, 0.0);
    let from_outside = |(x, y): (usize, usize)| {
        larger.map_or(unshaded, |larger| {
            interpolate(
                &larger.shadows,
                side,
                larger.place_of(region, Vec2::new(x as f32, y as f32)),
            )
        })
    };

    let mut shadows = vec![Vec2::ZERO; side * side];
    // What the line before passes on: its shadow, or its ground where that is lit.
    let (mut before, mut passed) = (vec![unshaded; side], vec![unshaded; side]);
    for line in 0..side {
        for along in 0..side {
            let (x, y) = place(line, along);
            let shadow = match line == 0 || along == 0 {
                true => from_outside((x, y)),
                false => before[along].lerp(before[along - 1], minor.abs()) + Vec2::new(-fall, run),
            };
            let is_on_map = x >= first_on_map.x
                && y >= first_on_map.y
                && x as i64 <= last_on_map.x
                && y as i64 <= last_on_map.y;
            let height = heights[y * side + x];
            shadows[y * side + x] = shadow;
            passed[along] =
                if is_on_map && height > shadow.x { Vec2::new(height, 0.0) } else { shadow };
        }
        std::mem::swap(&mut before, &mut passed);
    }
    shadows
}

impl Square {
    /// Where a place in the next smaller square is in this one.
    fn place_of(&self, smaller: Region, at: Vec2) -> Vec2 {
        ((smaller.origin - 2 * self.plan.region.origin).as_vec2() + at) / 2.0
    }

    /// Red is the share of the sun that shows, green the hollowness, blue the forest, and alpha a
    /// slow noise.
    ///
    /// A sample's texel is its column and row modulo the side, so a shader needn't know where the
    /// square is. The first row is repeated at the end, for filtering across the wrap.
    pub fn texels(&self, ground: &Ground) -> Vec<[u8; 4]> {
        let (region, land) = (self.plan.region, &self.land);
        let side = region.size.x as usize;
        let softness = 0.25 * step(ground, region).max_element();
        let mut texels: Vec<_> =
            (self.shadows.iter().zip(&land.heights).zip(land.hollow.iter().zip(&land.forest)))
                .map(|((shadow, height), (hollow, &[forest, variety]))| {
                    let sun = 1.0 - (shadow.x - height) / (PENUMBRA * shadow.y + softness);
                    let [sun, hollow, ..] = super::tile::to_bytes(
                        Vec4::new(2.0 * sun - 1.0, *hollow, 0.0, 0.0)
                            .clamp(Vec4::NEG_ONE, Vec4::ONE),
                    );
                    [sun, hollow, forest, variety]
                })
                .collect();
        let shift = region.origin.rem_euclid(I64Vec2::splat(side as i64)).as_usizevec2();
        texels.chunks_mut(side).for_each(|row| row.rotate_right(shift.x));
        texels.rotate_right(shift.y * side);
        texels.extend_from_within(..side);
        texels
    }
}

/// A square of `side` samples about a place given in cells. It moves in eighths of its side.
pub fn region_about(place: DVec2, level: u32, side: u32) -> Region {
    let stride = f64::from(side / 8);
    let centre = (place / f64::from(1 << level) / stride).round() * stride;
    Region { level, origin: centre.as_i64vec2() - i64::from(side / 2), size: UVec2::splat(side) }
}
