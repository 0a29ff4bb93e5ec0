//! The part of a square that the sun doesn't change. It is worked out a row at a time, in loops that
//! the compiler can vectorise.

use glam::{DVec2, I64Vec2, USizeVec2, UVec2, Vec2};

use super::{Square, frame_of, step};
use crate::heights::{Reading, Region, Shortfall};
use crate::landscape::{Landscape, Site, Zone};
use crate::raster::squares;
use crate::terrain::Ground;
use crate::terrain::to_level;

/// Woodland changes slowly, so it is worked out about this often and enlarged.
const WOODLAND_METRES: f64 = 100.0;
/// Slopes and hollows are measured to the samples this far to each side.
const MARGIN: usize = 2;
/// The share of the larger square's hollowness that is added.
const INHERITED: f32 = 0.85;
/// Climate changes more slowly still, and is worked out in this many steps a side.
const ZONES: usize = 32;

pub struct Land {
    /// Why it is partly guessed, if it is.
    pub shortfall: Option<Shortfall>,
    pub heights: Vec<f32>,
    /// Above 0 in valleys and below on ridges, summed over this scale and all larger ones.
    pub hollow: Vec<f32>,
    /// In the low byte, from all desert through open ground to all forest. In the high one, the zone's warmth.
    pub forest: Vec<u16>,
}

impl Land {
    /// The samples that a square is made from.
    pub fn source_of(region: Region) -> Region {
        Region {
            origin: region.origin - MARGIN as i64,
            size: region.size + 2 * MARGIN as u32,
            ..region
        }
    }

    pub fn new(ground: &Ground, landscape: &Landscape, region: Region, wait: bool) -> Self {
        let (side, pitch) = (region.size.x as usize, region.size.x as usize + 2 * MARGIN);
        let Reading { heights: mut all, holes, water, shortfall } =
            ground.read(Self::source_of(region), wait);
        // Shadows fall on a lake, and not on its bed.
        all.iter_mut()
            .zip(water.iter().flatten())
            .for_each(|(top, water)| *top = top.max(water.surface));
        let per_bend = (4.0 * MARGIN as f32 * step(ground, region)).recip();
        // The landscape's rules work in the source's own metres.
        let source_step = ground.terrain.source().cell_size() * f64::from(1 << region.level);
        let to_source = ground.height_scale.recip();
        let per_rise = to_source
            / (2.0 * MARGIN as f32 * (source_step * frame_of(ground, region).stretch()).as_vec2());
        let (woodland, every) = woodland(landscape, region, source_step);

        let (mut heights, mut hollow) = (Vec::with_capacity(side * side), vec![0.0; side * side]);
        let (warmth, dryness) = zones(landscape, region, source_step);
        let (mut forest, [mut wooded, mut warm, mut dry]) =
            (vec![0; side * side], [(); 3].map(|()| vec![0.0; side]));
        let rows = hollow.chunks_exact_mut(side).zip(forest.chunks_exact_mut(side));
        for (row, (hollow, forest)) in rows.enumerate() {
            let [here, west, east, north, south] = [(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)]
                .map(|(x, y)| &all[(row + y * MARGIN) * pitch + x * MARGIN..][..side]);
            heights.extend(here);
            enlarge(&woodland, side / every + 1, every, USizeVec2::new(0, row), &mut wooded);
            for (lattice, values) in [(&warmth, &mut warm), (&dryness, &mut dry)] {
                enlarge(lattice, ZONES + 1, side / ZONES, USizeVec2::new(0, row), values);
            }
            for x in 0..side {
                let bend = Vec2::new(west[x] + east[x], north[x] + south[x]) - 2.0 * here[x];
                let slope = (Vec2::new(east[x] - west[x], south[x] - north[x]) * per_rise).length();
                let (zone, height) =
                    (Zone { warmth: warm[x], dryness: dry[x] }, here[x] * to_source);
                let waterside = water
                    .as_ref()
                    .map_or(0.0, |it| it[(row + MARGIN) * pitch + MARGIN + x].nearness);
                let lushness = landscape.forest(zone, wooded[x], Site { height, slope, waterside })
                    - landscape.aridity(zone, height, waterside);
                hollow[x] = bend.dot(per_bend);
                forest[x] = (to_level(0.5 + 0.5 * lushness)
                    | to_level(zone.warmth / Zone::WARMEST) << 8)
                    as u16;
            }
        }
        let rows = holes.iter().flat_map(|holes| holes.chunks(pitch).skip(MARGIN));
        let holes = rows.flat_map(|row| &row[MARGIN..][..side]);
        for (height, _) in heights.iter_mut().zip(holes).filter(|(_, is_hole)| **is_hole) {
            *height = ground.lowest;
        }
        Self { shortfall, heights, hollow, forest }
    }

    /// Adds the larger square's hollows.
    pub fn within(mut self, region: Region, larger: Option<&Square>) -> Self {
        let Some(larger) = larger else { return self };
        let (side, start) = (region.size.x as usize, larger.start_of(region));
        // Past the edge of the largest square there is no map, and nothing to add.
        let ends = (2 * side as i64 - 2 - start).clamp(I64Vec2::ZERO, I64Vec2::splat(side as i64));
        let firsts = (-start).clamp(I64Vec2::ZERO, ends);
        let mut inherited = vec![0.0; (ends.x - firsts.x) as usize];
        for row in (firsts.y..ends.y).filter(|_| ends.x > firsts.x) {
            let from = (start + I64Vec2::new(firsts.x, row)).as_usizevec2();
            enlarge(&larger.land.hollow, side, 2, from, &mut inherited);
            let hollows = &mut self.hollow[row as usize * side + firsts.x as usize..];
            hollows.iter_mut().zip(&inherited).for_each(|(own, more)| *own += INHERITED * more);
        }
        self
    }
}

/// The warmth and the dryness on a lattice that covers the region.
fn zones(landscape: &Landscape, region: Region, step: DVec2) -> (Vec<f32>, Vec<f32>) {
    let knots = squares(UVec2::ZERO, UVec2::splat(ZONES as u32))
        .map(|knot| knot * region.size / ZONES as u32);
    let zones =
        knots.map(|knot| landscape.zone_at((region.origin + knot.as_i64vec2()).as_dvec2() * step));
    zones.map(|zone| (zone.warmth, zone.dryness)).unzip()
}

/// A lattice that covers the region, and the number of samples between its points.
fn woodland(landscape: &Landscape, region: Region, step: DVec2) -> (Vec<f32>, usize) {
    let every = WOODLAND_METRES * f64::from(landscape.scale) / step.max_element();
    let level = (every.clamp(2.0, 16.0) as u32).ilog2();
    let (every, side) = (1 << level, (region.size.x as usize >> level) + 1);
    let mut lattice = vec![0.0; side * side];
    for (row, values) in (0..).step_by(every).zip(lattice.chunks_mut(side)) {
        let first = (region.origin + I64Vec2::Y * row).as_dvec2() * step;
        landscape.woodland(first, step.x * every as f64, values);
    }
    (lattice, every)
}

/// Fills `out` with part of a row of a grid that is `factor` times finer. `from` is in its samples,
/// and starts on one of the coarse grid's columns.
fn enlarge(coarse: &[f32], pitch: usize, factor: usize, from: USizeVec2, out: &mut [f32]) {
    let (first, per_sample) = (from.y / factor * pitch + from.x / factor, (factor as f32).recip());
    let down = (from.y % factor) as f32 * per_sample;
    let rows = coarse[first..].iter().zip(&coarse[first + pitch..]);
    let mut row = rows.map(|(north, south)| north + (south - north) * down);
    let mut west = row.next().unwrap_or_default();
    for (run, east) in out.chunks_mut(factor).zip(row) {
        let (mut value, rise) = (west, (east - west) * per_sample);
        for sample in run {
            (*sample, value) = (value, value + rise);
        }
        west = east;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enlarging_a_plane_gives_the_same_plane() {
        let plane = |x: f32, y: f32| 3.0 * x - 5.0 * y;
        let coarse: Vec<_> = (0..25).map(|at| plane((at % 5) as f32, (at / 5) as f32)).collect();
        let mut row = [0.0; 12];
        enlarge(&coarse, 5, 4, USizeVec2::new(4, 15), &mut row);
        assert_eq!(row, std::array::from_fn(|x| plane(1.0 + x as f32 / 4.0, 3.75)));
    }
}
