//! Trees and rocks round the eye: made in square plots as it comes near, and thinned with distance.
//! All of it is in the source's own metres.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{WorkerPanic, Workers};
use crate::heights::{Landscape, Prop};

/// In life-size metres.
const PLOT_SIDE: f64 = 160.0;
/// Plots being made at once in a window.
const STREAMING_PLOTS: usize = 16;

/// Where thinning starts and where the last prop is gone. Distances are in heights of the thing
/// seen, so that rocks go sooner than trees.
#[derive(Clone, Copy)]
pub struct Thinning {
    pub from: f32,
    pub until: f32,
}

struct Plot {
    /// Each with the distance at which it is gone, the furthest seen first.
    props: Vec<(f32, Prop)>,
    heights: (f32, f32),
}

pub struct Plots {
    landscape: Landscape,
    thinning: Thinning,
    /// `None` while it is being made.
    made: FxHashMap<I64Vec2, Option<Plot>>,
    workers: Workers<(I64Vec2, Plot)>,
}

impl Plots {
    pub fn new(landscape: &Landscape, thinning: Thinning) -> Self {
        Self {
            landscape: landscape.clone(),
            thinning,
            made: FxHashMap::default(),
            workers: Workers::new(),
        }
    }

    pub fn is_streaming(&self) -> bool {
        self.workers.busy() > 0
    }

    /// Visits the props in range, with their place relative to the eye and the share of their size
    /// that they have grown to. Only plots whose box, relative to the eye, `is_wanted` are made.
    pub fn visit(
        &mut self,
        eye: DVec3,
        wait: bool,
        is_wanted: impl Fn(Vec3, Vec3) -> bool,
        mut visit: impl FnMut(&Prop, Vec3, f32),
    ) -> Result<(), WorkerPanic> {
        let (side, tallest) =
            (PLOT_SIDE * f64::from(self.landscape.scale), Prop::TALLEST * self.landscape.scale);
        let (reach, all_heights) = (self.thinning.until * tallest, self.landscape.heights());
        let bounds = |key: I64Vec2, (lowest, highest): (f32, f32)| {
            let corner = (key.as_dvec2() * side - eye.xz()).as_vec2();
            let at = |place: Vec2, height: f32| place.extend(height - eye.y as f32).xzy();
            (at(corner - tallest, lowest), at(corner + side as f32 + tallest, highest.max(lowest)))
        };
        let distance = |(low, high): (Vec3, Vec3)| Vec3::ZERO.clamp(low, high).length();
        self.made.retain(|&key, _| distance(bounds(key, all_heights)) < reach + 2.0 * side as f32);

        let [first, last] =
            [-reach, reach].map(|way| ((eye.xz() + f64::from(way)) / side).floor().as_i64vec2());
        let keys = (first.y..=last.y)
            .flat_map(|row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)));
        let mut wanted: Vec<_> = keys
            .filter_map(|key| {
                let made = self.made.get(&key).and_then(Option::as_ref);
                let (low, high) = bounds(key, made.map_or(all_heights, |plot| plot.heights));
                let nearest = distance((low, high));
                (nearest < reach && is_wanted(low, high)).then_some((nearest, key))
            })
            .collect();
        wanted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        self.make(wanted.iter().map(|&(_, key)| key), side, wait)?;

        for (nearest, key) in wanted {
            let props = self.made.get(&key).into_iter().flatten().flat_map(|plot| &plot.props);
            for (range, prop) in props.take_while(|(range, _)| *range > nearest) {
                let place = (prop.base - eye).as_vec3();
                // It grows out of the ground while it is a few pixels tall, and so never pops.
                let grown = ((1.0 - place.length() / range) * 5.0).min(1.0);
                if grown > 0.0 {
                    visit(prop, place, grown);
                }
            }
        }
        Ok(())
    }

    fn make(
        &mut self,
        keys: impl Iterator<Item = I64Vec2>,
        side: f64,
        wait: bool,
    ) -> Result<(), WorkerPanic> {
        for key in keys {
            if !self.made.contains_key(&key) && (wait || self.workers.busy() < STREAMING_PLOTS) {
                self.made.insert(key, None);
                let (landscape, thinning) = (self.landscape.clone(), self.thinning);
                self.workers.start(wait, move || {
                    (key, Plot::new(&landscape, thinning, key.as_dvec2() * side, side))
                });
            }
        }
        while let Some((key, plot)) = self.workers.collect(wait)? {
            self.made.insert(key, Some(plot));
        }
        Ok(())
    }
}

impl Plot {
    fn new(
        landscape: &Landscape,
        Thinning { from, until }: Thinning,
        corner: DVec2,
        side: f64,
    ) -> Self {
        let with_range = |prop: Prop| {
            // Their number on the screen then stays level as they thin out.
            let rank = prop.traits[0];
            (prop.height * (from / rank.sqrt()).min(until * (1.0 - rank)).max(from), prop)
        };
        let mut props: Vec<_> =
            landscape.props(corner, corner + side).into_iter().map(with_range).collect();
        props.sort_by(|a, b| b.0.total_cmp(&a.0));
        let spans =
            props.iter().map(|(_, prop)| (prop.base.y as f32, prop.base.y as f32 + prop.height));
        let heights = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Self { props, heights }
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::heights::{Heightmap, Terrain};

    #[test]
    fn near_props_are_all_there_and_none_pops_as_the_eye_moves() {
        let hillside = Heightmap::from_fn(UVec2::splat(300), DVec2::splat(10.0), |column, _| {
            column as f32 * 3.0
        });
        let landscape = Landscape::new(&Terrain::new(hillside.unwrap()), None);
        let mut plots = Plots::new(&landscape, Thinning { from: 20.0, until: 50.0 });
        let mut seen_from = |x: f64| {
            let mut seen = FxHashMap::default();
            let note = |prop: &Prop, _, grown| {
                seen.insert(prop.base.x.to_bits(), grown * prop.height);
            };
            plots.visit(DVec3::new(x, 455.0, 1500.0), true, |_, _| true, note).unwrap();
            seen
        };
        let (before, after) = (seen_from(1500.0), seen_from(1500.5));
        let near = landscape.props(DVec2::splat(1440.0), DVec2::splat(1560.0));
        let trees: Vec<_> = near.iter().filter(|prop| prop.height > 8.0).collect();
        assert!(
            !trees.is_empty()
                && trees.iter().all(|tree| before[&tree.base.x.to_bits()] == tree.height)
        );
        for key in before.keys().chain(after.keys()) {
            assert!(
                (before.get(key).unwrap_or(&0.0) - after.get(key).unwrap_or(&0.0)).abs() < 0.13
            );
        }
    }
}
