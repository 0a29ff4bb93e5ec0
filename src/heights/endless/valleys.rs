//! Makes the ground agree with its water. Each level is fitted for a few samples round each river, so coarse
//! levels make the valley, fine ones make the banks, and the erosion in between follows both.

use glam::Vec2;
use wide::f32x4;

use super::drainage::NODE_SPACING;
use super::survey::{LEAST_HALF_WIDTH, Lakeside, Riverside, SHORE, gravel_width};
use crate::heights::Water;
use crate::heights::erosion::grid::LANES;
use crate::heights::erosion::layer::{Layer, ground, grounds, smoothstep};
use crate::heights::erosion::octave::unit;

/// Metres from a river's surface up to its plain, and what the root of its half width adds.
const BANK_HEIGHTS: (f32, f32) = (0.35, 0.22);
/// With this much sway, a river has its way entirely.
const FULL_SWAY: f32 = 0.7;
/// The slope of a plain toward its river.
const PLAIN_SLOPE: f32 = 0.014;
/// The steepest that a valley's side may be: in soft ground, and what ruggedness adds.
const SIDE_SLOPES: (f32, f32) = (0.25, 1.15);
/// A stream that has less than this share of its widened width is left out.
const LEAST_SHARE: f32 = 0.035;
/// The weight of pools at which a lake ends, if no higher ground has ended it before.
const RIM: f32 = 0.3;
/// Its radius, in metres.
const SMALLEST_POND: f32 = 100.0;
const SHORE_RUGGEDNESS: f32 = 0.45;
/// In metres: the ground is damp this far from a river, plus so many of its half widths.
const DAMP_BELT: (f32, f32) = (22.0, 3.0);

/// One level of the pyramid.
pub struct Land {
    pub layer: Layer,
    /// From 0 to 1. It is empty if all are 0.
    pub dampness: Vec<f32>,
    pub riversides: Vec<Riverside<f32x4>>,
    pub lakesides: Vec<Lakeside>,
}

impl Land {
    pub fn dry(layer: Layer) -> Self {
        Self { layer, dampness: Vec::new(), riversides: Vec::new(), lakesides: Vec::new() }
    }

    pub fn has_water(&self) -> bool {
        !(self.dampness.is_empty() && self.lakesides.is_empty())
    }

    /// Cuts away what stands in the water's way, and builds up what would let it out.
    pub fn fit(&mut self, spacing: f32) {
        let Layer { rock, sediment, ruggedness } = &mut self.layer;
        if !self.riversides.is_empty() {
            self.dampness.resize(rock.len(), 0.0);
        }
        for (group, river) in self.riversides.iter().enumerate().filter(|(_, it)| it.is_near_any())
        {
            let fields = [&mut *rock, sediment, ruggedness, &mut self.dampness]
                .map(|it| &mut it.as_chunks_mut::<LANES>().0[group]);
            let before = fields.each_ref().map(|field| f32x4::from_array(**field));
            let (after, is_near) =
                (fitted(before, river, spacing), river.sway.simd_gt(f32x4::ZERO));
            for (number, field) in fields.into_iter().enumerate() {
                *field = is_near.bitselect(after[number], before[number]).to_array();
            }
        }
        for (index, lake) in self.lakesides.iter().enumerate().filter(|(_, it)| it.weight > 0.0) {
            let before = ground(rock[index], sediment[index]);
            let shift = before.max(rim_height(lake)).min(highest_bed(lake)) - before;
            rock[index] += shift;
            sediment[index] += shift;
            // Swells give it bays and headlands.
            ruggedness[index] =
                ruggedness[index].max(SHORE_RUGGEDNESS * smoothstep(RIM, 2.0 * RIM, lake.weight));
        }
    }

    /// The water at a run of samples. Channels are cut into their `heights` only now, since they are widened
    /// to suit the level.
    pub fn add_water(&self, start: usize, spacing: f32, heights: &mut [f32], all: &mut Vec<Water>) {
        let (first, end) = (all.len(), start + heights.len());
        let dry = |dampness: &f32| Water {
            nearness: Water::GRAVEL_ENDS * dampness.clamp(0.0, 1.0),
            ..Water::NONE
        };
        all.extend(self.dampness.get(start..end).unwrap_or_default().iter().map(dry));
        all.resize(first + heights.len(), Water::NONE);
        let water = &mut all[first..];

        let groups =
            self.riversides.iter().enumerate().take(end.div_ceil(LANES)).skip(start / LANES);
        for (group, rivers) in groups.filter(|(_, it)| it.may_have_shore(spacing)) {
            for index in (group * LANES).max(start)..((group + 1) * LANES).min(end) {
                if let Some(river) = rivers.lane(index % LANES) {
                    cut_channel(
                        &river,
                        spacing,
                        &mut heights[index - start],
                        &mut water[index - start],
                    );
                }
            }
        }
        let lakes =
            self.lakesides.get(start..end).unwrap_or_default().iter().zip(heights).zip(water);
        for ((lake, height), water) in lakes.filter(|((lake, _), _)| lake.weight > 0.0) {
            fill_lake(lake, spacing, height, water);
        }
    }
}

/// The rock, sediment, ruggedness and dampness of four samples, once they are fitted to a river.
#[inline]
fn fitted(
    [rock, sediment, ruggedness, dampness]: [f32x4; 4],
    river: &Riverside<f32x4>,
    spacing: f32,
) -> [f32x4; 4] {
    let positive = |value: f32x4| value.fast_max(f32x4::ZERO);
    let eased = |value: f32x4| unit(value) * unit(value) * (3.0 - 2.0 * unit(value));
    let (away, before) = (positive(river.away), grounds(rock, sediment));
    let bank_height = BANK_HEIGHTS.0 + BANK_HEIGHTS.1 * river.half_width.sqrt();
    let floor = river.surface + bank_height + PLAIN_SLOPE * away;
    let highest =
        floor + (SIDE_SLOPES.0 + SIDE_SLOPES.1 * unit(ruggedness)) * positive(away - river.plain);
    let change = positive(floor - before) * river.banked - positive(before - highest);
    let after = before + change * eased(river.sway * (1.0 / FULL_SWAY));

    // What the river has levelled is silt, which the finer octaves leave smooth.
    let is_plain =
        eased((river.plain - away) * spacing.recip() + 0.5) * unit(river.plain * spacing.recip());
    let sediment = sediment + (before - sediment) * is_plain;
    let shift = after - grounds(rock, sediment);

    let belt = DAMP_BELT.0 + DAMP_BELT.1 * river.half_width;
    let own_dampness =
        (1.0 - away / belt).fast_min(2.0 * river.sway) * unit(belt * spacing.recip());
    [
        rock + shift,
        sediment + shift,
        ruggedness * (1.0 - 0.8 * is_plain),
        dampness.fast_max(own_dampness),
    ]
}

/// The least height of the ground: a low moraine where the lake ends, which falls away to both sides.
fn rim_height(lake: &Lakeside) -> f32 {
    let past = lake.weight - RIM;
    let fall = if past < 0.0 { 40.0 / lake.weight } else { 120.0 };
    lake.surface + 1.5 - fall * past * past
}

/// Each pool's centre stays wet, whatever the banks of its streams have built there.
fn highest_bed(lake: &Lakeside) -> f32 {
    let spread = lake.away() * lake.away() / (SMALLEST_POND * SMALLEST_POND);
    lake.surface + 2.0 * (spread * spread + spread - 2.0)
}

#[inline]
fn cut_channel(river: &Riverside<f32>, spacing: f32, height: &mut f32, water: &mut Water) {
    let half_width = river.half_width.max(LEAST_HALF_WIDTH * spacing);
    let (share, away) = (river.half_width / half_width, river.away_from_widened);
    let flow = Vec2::from(river.flow);
    // A torrent drops no gravel.
    let gravel = gravel_width(river.half_width, river.inside / (1.0 + 0.2 * flow.length_squared()));
    if share < LEAST_SHARE || away > gravel.max(SHORE * spacing) {
        return;
    }
    // Depth is measured straight down, so a fall needs more of it.
    let depth = (0.2 + 0.08 * river.half_width + 0.012 * spacing).min(3.5)
        * (1.0 + 0.03 * flow.length_squared());
    let surface = river.surface.min(river.highest);
    if away < 0.0 {
        let across = 1.0 + away / half_width;
        let bed = surface - 0.01 - depth * (1.0 - across * across) * (1.0 - 0.75 * river.inside);
        *height = bed + (height.min(bed) - bed) * (1.0 - river.banked);
    } else {
        let shore = surface + 0.01;
        let bank = shore + (*height - shore).max(0.0) * smoothstep(-0.2, 1.0, away / gravel);
        *height = bank + (height.min(bank) - bank) * (1.0 - river.banked);
    }
    let bareness = (1.0 - away / gravel).clamp(0.0, 1.0) * (2.0 * gravel / spacing).min(1.0);
    *water = Water {
        surface,
        flow: flow * river.banked,
        share,
        nearness: water.nearness + (1.0 - water.nearness) * bareness,
    };
}

fn fill_lake(lake: &Lakeside, spacing: f32, height: &mut f32, water: &mut Water) {
    let is_river = |water: &Water, height: f32| water.surface > height;
    if lake.weight > RIM {
        // The sea is drawn wherever the ground is under 0.
        *height = height.max(0.5);
        if !is_river(water, *height) || water.surface < lake.surface + 0.02 {
            let flow = if is_river(water, *height) { water.flow } else { Vec2::ZERO };
            *water = Water { surface: lake.surface, flow, share: 1.0, ..*water };
        }
    } else if water.share == 0.0 && lake.weight > RIM - 2.0 * spacing / NODE_SPACING {
        *water = Water { surface: lake.surface.min(*height - 0.01), share: 1.0, ..*water };
    }
    // Shingle for the first metre above the shore, and damp ground for a few more.
    let above = (*height - lake.surface).max(0.0);
    let beach = (1.0 - 0.5 * above).max(Water::GRAVEL_ENDS - 0.08 * above);
    water.nearness = water.nearness.max(beach * smoothstep(RIM - 0.1, RIM, lake.weight));
}
