//! One layer of what stands round the eye: made in square plots as it comes near, and thinned with distance.
//! All of it is in the source's own metres.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{KINDS, Landscape, Layer, Specimen};
use crate::heights::Shortfall;
use crate::terrain::{BuildError, Workers};

/// In squares of its layer's lattice.
const PLOT_SIDE: usize = 20;
/// One for each of those.
pub const MOST_PROPS: usize = PLOT_SIDE * PLOT_SIDE;
/// Props are taken or left this many at a time.
const RUN: usize = 32;
/// Plots are first tried for sight this many to a side at once.
const BATCH: i64 = 4;
/// Plots being made at once in a window.
const STREAMING_PLOTS: usize = 32;

/// Where thinning starts and where the last prop is gone. Distances are in heights of the thing
/// seen, so that rocks go sooner than trees.
#[derive(Clone, Copy)]
pub struct Thinning {
    pub from: f32,
    pub until: f32,
}

/// A plot's props, each with the distance at which it is gone, the furthest seen first.
pub type RangedProps = Vec<(f32, Specimen)>;

struct Plot {
    /// `None` if it is bare.
    slot: Option<u32>,
    /// Of the first prop in each run, which is the furthest seen of those.
    ranges: [f32; MOST_PROPS.div_ceil(RUN)],
    counts: [u32; KINDS],
    heights: (f32, f32),
    water_level: f32,
    last_used: u64,
}

/// A plot that has props in range.
pub struct Sighted {
    pub slot: u32,
    /// Its north-west corner's x and z.
    pub corner: DVec2,
    /// Its box relative to the eye, and the least distance to that.
    pub bounds: (Vec3, Vec3),
    pub distance: f32,
    /// How many of its first props may be in range, and how many it has of each kind.
    pub in_range: u32,
    pub counts: [u32; KINDS],
}

pub struct Plots {
    /// By slot, with the plot's corner. The caller takes them.
    pub new_props: FxHashMap<u32, (DVec2, RangedProps)>,
    landscape: Landscape,
    layer: Layer,
    thinning: Thinning,
    made: FxHashMap<I64Vec2, Plot>,
    started: FxHashSet<I64Vec2>,
    free_slots: Vec<u32>,
    /// The most plots that are remembered, bare ones too.
    capacity: usize,
    surveys: u64,
    /// A plot comes back as `None` if its ground had left memory.
    workers: Workers<(I64Vec2, f32, Option<RangedProps>)>,
    /// Whether some plots are waiting for a streamed map.
    is_starved: bool,
}

impl Plots {
    pub fn new(landscape: &Landscape, layer: Layer, thinning: Thinning, slots: u32) -> Self {
        Self {
            new_props: FxHashMap::default(),
            landscape: landscape.clone(),
            layer,
            thinning,
            made: FxHashMap::default(),
            started: FxHashSet::default(),
            free_slots: (0..slots).rev().collect(),
            capacity: 4 * slots as usize,
            surveys: 0,
            workers: Workers::new(),
            is_starved: false,
        }
    }

    /// Takes the same landscape with its water at another level. Each plot stays until it is made again.
    pub fn set_landscape(&mut self, landscape: &Landscape) {
        self.landscape = landscape.clone();
    }

    /// The source's metres to one true-scale metre.
    pub fn scale(&self) -> f32 {
        self.landscape.scale
    }

    pub fn is_streaming(&self) -> bool {
        self.workers.busy() > 0 || self.is_starved
    }

    /// The plots in range of anywhere within `slack` of the eye, the nearest first. Only those whose
    /// box, relative to the eye, `is_wanted` are made.
    pub fn survey(
        &mut self,
        eye: DVec3,
        slack: f32,
        wait: bool,
        is_wanted: impl Fn(Vec3, Vec3) -> bool,
    ) -> Result<Vec<Sighted>, BuildError> {
        let (side, tallest) = (self.side(), self.layer.tallest() * self.landscape.scale);
        let (reach, all_heights) =
            (self.thinning.until * tallest + slack, self.landscape.heights());
        let sight = |key: I64Vec2, plots: i64, (lowest, highest): (f32, f32)| {
            let corner = (key.as_dvec2() * side - eye.xz()).as_vec2();
            let at = |place: Vec2, height: f32| place.extend(height - eye.y as f32).xzy();
            let low = at(corner - tallest, lowest - tallest);
            let high = at(corner + plots as f32 * side as f32 + tallest, highest.max(lowest));
            let distance = Vec3::ZERO.clamp(low, high).length();
            (distance < reach && is_wanted(low, high))
                .then_some(((low, high), (distance - slack).max(0.0)))
        };
        let [first, last] =
            [-reach, reach].map(|way| ((eye.xz() + f64::from(way)) / side).floor().as_i64vec2());
        let square = |first: I64Vec2, last: I64Vec2, step: usize| {
            let row =
                move |row| (first.x..=last.x).step_by(step).map(move |x| I64Vec2::new(x, row));
            (first.y..=last.y).step_by(step).flat_map(row)
        };
        let mut candidates: Vec<_> = square(first, last, BATCH as usize)
            .filter(|&batch| sight(batch, BATCH, all_heights).is_some())
            .flat_map(|batch| square(batch, batch + BATCH - 1, 1))
            .filter_map(|key| Some((sight(key, 1, all_heights)?.1, key)))
            .collect();
        candidates.sort_unstable_by_key(|(distance, _)| distance.to_bits());
        self.make(&candidates, wait)?;

        let sighted = candidates.iter().filter_map(|(_, key)| {
            let plot = self.made.get(key)?;
            let (slot, (bounds, distance)) = (plot.slot?, sight(*key, 1, plot.heights)?);
            let runs = plot.ranges.iter().filter(|&&range| range > distance).count();
            let in_range = ((runs * RUN) as u32).min(plot.counts.iter().sum());
            let (corner, counts) = (key.as_dvec2() * side, plot.counts);
            (in_range > 0).then_some(Sighted { slot, corner, bounds, distance, in_range, counts })
        });
        Ok(sighted.collect())
    }

    fn side(&self) -> f64 {
        PLOT_SIDE as f64 * self.layer.spacing() * f64::from(self.landscape.scale)
    }

    fn make(&mut self, candidates: &[(f32, I64Vec2)], wait: bool) -> Result<(), BuildError> {
        self.surveys += 1;
        let (side, water_level) = (self.side(), self.landscape.water_level);
        let mut missing = Vec::new();
        for &(_, key) in candidates {
            let plot = self.made.get_mut(&key);
            if plot.as_ref().is_none_or(|plot| plot.water_level != water_level) {
                missing.push(key);
            }
            plot.into_iter().for_each(|plot| plot.last_used = self.surveys);
        }
        self.collect(wait)?;
        self.is_starved = false;
        for key in missing {
            let is_made = self.made.get(&key).is_some_and(|plot| plot.water_level == water_level);
            if is_made || !wait && self.workers.busy() >= STREAMING_PLOTS {
                continue;
            }
            let corner = key.as_dvec2() * side;
            if !self.landscape.request(self.layer, corner, corner + side) && !wait {
                self.is_starved = true;
            } else if self.started.insert(key) {
                let landscape =
                    if wait { self.landscape.clone() } else { self.landscape.without_waiting() };
                let (layer, thinning) = (self.layer, self.thinning);
                self.workers.start(wait, move || {
                    let (props, shortfall) = landscape.plant(layer, corner, corner + side);
                    Shortfall::check(&shortfall)?;
                    Ok((
                        key,
                        water_level,
                        shortfall.is_none().then(|| with_ranges(props, thinning)),
                    ))
                });
            }
        }
        if wait { self.collect(true) } else { Ok(()) }
    }

    fn collect(&mut self, wait: bool) -> Result<(), BuildError> {
        while let Some((key, water_level, props)) =
            self.workers.collect(wait).inspect_err(|_| self.started.clear())?
        {
            self.started.remove(&key);
            let Some(props) = props else { continue };
            self.forget(key);
            if self.free_slots.is_empty() || self.made.len() >= self.capacity {
                self.forget_oldest();
            }
            let spans =
                props.iter().map(|(_, it)| (it.base.y as f32, it.base.y as f32 + it.height));
            let mut plot = Plot {
                slot: if props.is_empty() { None } else { self.free_slots.pop() },
                ranges: std::array::from_fn(|run| {
                    props.get(run * RUN).map_or(0.0, |(range, _)| *range)
                }),
                counts: [0; KINDS],
                heights: spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default(),
                water_level,
                last_used: self.surveys,
            };
            props.iter().for_each(|(_, prop)| plot.counts[prop.species.kind()] += 1);
            let corner = key.as_dvec2() * self.side();
            self.new_props.extend(plot.slot.map(|slot| (slot, (corner, props))));
            self.made.insert(key, plot);
        }
        Ok(())
    }

    fn forget(&mut self, key: I64Vec2) {
        self.free_slots.extend(self.made.remove(&key).and_then(|plot| plot.slot));
    }

    /// Forgets the older half of the plots that this survey doesn't want.
    fn forget_oldest(&mut self) {
        let idle = self.made.iter().filter(|(_, plot)| plot.last_used < self.surveys);
        let mut idle: Vec<_> = idle.map(|(&key, plot)| (plot.last_used, key)).collect();
        idle.sort_unstable_by_key(|&(last_used, _)| last_used);
        idle.iter().take(idle.len().div_ceil(2)).for_each(|&(_, key)| self.forget(key));
    }
}

fn with_ranges(props: Vec<Specimen>, Thinning { from, until }: Thinning) -> RangedProps {
    let with_range = |prop: Specimen| {
        // Their number on the screen then stays level as they thin out.
        let rank = prop.traits[0];
        (prop.height * (from / rank.sqrt()).min(until * (1.0 - rank)).max(from), prop)
    };
    let mut props: Vec<_> = props.into_iter().map(with_range).collect();
    props.sort_by(|a, b| b.0.total_cmp(&a.0));
    props.truncate(MOST_PROPS);
    props
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::heights::{Heightmap, Terrain};

    #[test]
    fn a_survey_holds_every_prop_that_is_in_range_from_within_its_slack() {
        let hillside = Heightmap::from_fn(UVec2::splat(600), DVec2::splat(10.0), |column, _| {
            column as f32 * 1.5
        });
        let landscape = Landscape::new(&Terrain::new(hillside.unwrap()), None);
        let thinning = Thinning { from: 10.0, until: 20.0 };
        // So few slots that the journey has to reuse them.
        let (mut plots, mut slots) =
            (Plots::new(&landscape, Layer::Trees, thinning, 64), FxHashMap::default());
        for along in [1000.0, 3000.0, 5000.0, 1000.0] {
            let eye = DVec3::new(along, along * 0.15 + 5.0, 1500.0);
            let sighted = plots.survey(eye, 30.0, true, |_, _| true).unwrap();
            slots.extend(plots.new_props.drain());
            let listed: Vec<_> = (sighted.iter())
                .flat_map(|plot| &slots[&plot.slot].1[..plot.in_range as usize])
                .map(|(_, prop)| prop.base.xz())
                .collect();
            let strayed = eye + DVec3::X * 30.0;
            let mut near = landscape.props(eye.xz() - 300.0, eye.xz() + 300.0);
            near.retain(|prop| {
                prop.base.distance(strayed) < f64::from(thinning.from * prop.height)
            });
            assert!(!near.is_empty());
            assert!(near.iter().all(|prop| listed.contains(&prop.base.xz())));
        }
    }
}
