//! Makes the ground agree with its water. Each level is fitted for a few samples round each river, so coarse
//! levels make the valley, fine ones make the banks, and the erosion in between follows both.

use glam::Vec2;

use super::drainage::NODE_SPACING;
use super::survey::{LEAST_HALF_WIDTH, Lakeside, Riverside, gravel_width};
use crate::heights::Water;
use crate::heights::erosion::layer::{Layer, ground, smoothstep};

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
    pub riversides: Vec<Riverside>,
    pub lakesides: Vec<Lakeside>,
}

/// Metres from a river's surface up to its plain.
fn bank_height(half_width: f32) -> f32 {
    0.35 + 0.22 * half_width.sqrt()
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
        for (index, river) in self.riversides.iter().enumerate().filter(|(_, it)| it.is_some()) {
            let (away, before) = (river.away.max(0.0), ground(rock[index], sediment[index]));
            let floor = river.surface + bank_height(river.half_width) + PLAIN_SLOPE * away;
            let side_slope = SIDE_SLOPES.0 + SIDE_SLOPES.1 * ruggedness[index].min(1.0);
            let highest = floor + side_slope * (away - river.plain).max(0.0);
            let wanted = if before < floor {
                before + (floor - before) * river.banked
            } else {
                before.min(highest)
            };
            let after = before + (wanted - before) * smoothstep(0.0, 0.7, river.sway);

            // What the river has levelled is silt, which the finer octaves leave smooth.
            let is_plain = smoothstep(0.5 * spacing, -0.5 * spacing, away - river.plain)
                * (river.plain / spacing).min(1.0);
            sediment[index] += (before - sediment[index]) * is_plain;
            let shift = after - ground(rock[index], sediment[index]);
            rock[index] += shift;
            sediment[index] += shift;
            ruggedness[index] *= 1.0 - 0.8 * is_plain;

            let belt = DAMP_BELT.0 + DAMP_BELT.1 * river.half_width;
            let dampness = (1.0 - away / belt).min(2.0 * river.sway) * (belt / spacing).min(1.0);
            self.dampness[index] = self.dampness[index].max(dampness);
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

    /// The water at a sample. Channels are cut into its `height` only now, since they are widened to suit the level.
    pub fn water(&self, index: usize, spacing: f32, height: &mut f32) -> Water {
        let dampness = self.dampness.get(index).map_or(0.0, |it| it.clamp(0.0, 1.0));
        let mut water = Water { nearness: Water::GRAVEL_ENDS * dampness, ..Water::NONE };
        if let Some(river) = self.riversides.get(index).filter(|it| it.is_some()) {
            cut_channel(river, spacing, height, &mut water);
        }
        if let Some(lake) = self.lakesides.get(index).filter(|it| it.weight > 0.0) {
            fill_lake(lake, spacing, height, &mut water);
        }
        water
    }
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

fn cut_channel(river: &Riverside, spacing: f32, height: &mut f32, water: &mut Water) {
    let half_width = river.half_width.max(LEAST_HALF_WIDTH * spacing);
    let (share, away) = (river.half_width / half_width, river.away_from_widened);
    // A torrent drops no gravel.
    let gravel =
        gravel_width(river.half_width, river.inside / (1.0 + 0.2 * river.flow.length_squared()));
    if share < LEAST_SHARE || away > gravel.max(1.5 * spacing) {
        return;
    }
    // Depth is measured straight down, so a fall needs more of it.
    let depth = (0.2 + 0.08 * river.half_width + 0.012 * spacing).min(3.5)
        * (1.0 + 0.03 * river.flow.length_squared());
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
        flow: river.flow * river.banked,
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
    let beach =
        1.0 - ((*height - lake.surface).max(0.0) * 0.5).min(0.4 + (*height - lake.surface) * 0.08);
    water.nearness = water.nearness.max(beach.min(1.0) * smoothstep(RIM - 0.1, RIM, lake.weight));
}
