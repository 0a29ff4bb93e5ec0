//! Which values mean no data. Files often don't say, and resampling blends the mark into the ground
//! beside it. Both are told from real ground by a step that no slope nearby comes near.

use glam::{IVec2, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Voids, is_no_height};
use crate::heights::grid::{BATCH, Sample, widest};

/// A sample is judged by those up to this far from it.
pub(in crate::heights) const CONTEXT: u32 = 16;
/// SRTM's mark, which often outlives the tag that declared it.
const SRTM: f32 = -32768.0;
/// The one usual mark that real ground passes through, in the deepest trenches.
const NINES: f32 = -9999.0;
/// A blend may reach this many samples from its void. Wide ones are sought first, and then fainter
/// ones, which only the ground close by can tell.
const BLEND_REACHES: [i32; 3] = [10, 4, 2];
/// The sound ground that a blend is judged by is a band this wide, beyond its reach.
const SOUND_BAND: i32 = 3;
/// A mark is judged by the ground this many samples from it.
const BEYOND_BLENDS: i32 = 4;
/// A mark stands off from the ground by this many of the ground's own steps, and by this much.
const STEPS_APART: f64 = 20.0;
const LEAST_APART: f64 = 200.0;

/// How one file marks its voids. Values are as they are stored.
pub(in crate::heights) struct Marks {
    pub declared: Vec<f32>,
    /// What was added to the file's values to store them.
    pub bias: f32,
    /// False for a picture, whose white and black are heights like any other.
    pub may_be_undeclared: bool,
}

pub(in crate::heights) struct Found {
    /// What every void now holds, if there may be any.
    mark: Option<f32>,
    /// The lowest and the highest of the other samples.
    pub range: (f32, f32),
    pub assumed: Vec<String>,
}

impl Found {
    pub fn voids<T: Sample>(&self, size: UVec2, values: &[T]) -> Voids {
        let find = |mark: f32| Voids::find(size, values, |value| value.is_nan() | (value == mark));
        self.mark.map_or(Voids::none(size), find)
    }
}

impl Marks {
    /// Only what is no height at all is a void. With this bias, nothing is taken for SRTM's mark.
    pub const NONE: Self = Self { declared: Vec::new(), bias: f32::NAN, may_be_undeclared: false };

    /// Gives all the voids one mark, which for floats is NaN.
    pub fn unify<T: Sample>(&self, size: UVec2, values: &mut [T]) -> Found {
        let (mut range, has_nan) = range_of(values);
        let is_there =
            |mark: &f32| (range.0..=range.1).contains(mark) && T::nearest(*mark).into() == *mark;
        let mut marks: Vec<f32> = self.declared.iter().copied().filter(is_there).collect();
        let mut assumed = Vec::new();
        let srtm = SRTM + self.bias;
        if is_there(&srtm) && !marks.contains(&srtm) && values.iter().any(|&it| it.into() == srtm) {
            marks.push(srtm);
            assumed.push(undeclared(SRTM));
        }
        // An integer that is signed has its lowest value to spare.
        let mark_for =
            |first: f32| T::VOID.unwrap_or(T::nearest(if self.bias > 0.0 { 0.0 } else { first }));
        let mut grid = Grid { size: size.as_ivec2(), values, mark: None, suspect: f32::NAN };
        if has_nan || !marks.is_empty() || is_no_height(range.0) || is_no_height(range.1) {
            range = grid.mark_all(mark_for(marks.first().copied().unwrap_or(0.0)), &marks);
        }
        if self.may_be_undeclared {
            // Each that is taken out may bare another.
            for _ in 0..3 {
                let is_mark = |&it: &f32| is_like_a_mark(it - self.bias) && grid.stands_apart(it);
                let Some(found) = [range.0, range.1].into_iter().find(is_mark) else { break };
                range = grid.mark_all(grid.mark.unwrap_or(mark_for(found)), &[found]);
                marks.push(found);
                assumed.push(undeclared(found - self.bias));
            }
            let nines = NINES + self.bias;
            if range.0 < nines
                && nines < range.1
                && !marks.contains(&nines)
                && grid.places_of(nines).next().is_some()
            {
                // What lies beyond it is either a real trench or the overshoot of a blend.
                grid.suspect = nines;
                let is_blended = grid.has_blend_of(nines, range);
                grid.suspect = f32::NAN;
                if is_blended {
                    range = grid.mark_all(mark_for(nines), &[nines]);
                    marks.push(nines);
                    assumed.push(undeclared(NINES));
                } else if grid.stands_apart(nines) {
                    grid.mark_runs_apart(mark_for(nines), nines);
                    assumed.push(undeclared(NINES));
                }
            }
            if let Some(&mark) = marks.iter().find(|&&mark| grid.has_blend_of(mark, range)) {
                range = grid.mark_blends(mark);
                assumed.push("samples beside the voids were blended with the value for no data, and are voids too".into());
            }
        }
        Found { mark: grid.mark.map(T::into), range, assumed }
    }
}

fn undeclared(mark: f32) -> String {
    format!("{mark} means no data, though the file doesn't say so")
}

/// Nines, as in -9999 and -999.99; a type's limit, give or take two; or a huge round number.
fn is_like_a_mark(value: f32) -> bool {
    let size = f64::from(value.abs());
    let near_power = |base: f64| base.powf(size.log(base).round()) - size;
    let is_nines =
        (value <= -999.0 || value >= 9999.0) && near_power(10.0) > 0.0 && near_power(10.0) <= 1.0;
    let is_round = (value <= -1e4 || value >= 1e6) && near_power(10.0).abs() <= size * 1e-6;
    let is_limit = size >= 32766.0 && (0.0..=2.0).contains(&near_power(2.0));
    is_nines || is_round || is_limit || value == -8888.0
}

/// The lowest and the highest, and whether any is NaN.
fn range_of<T: Sample>(values: &[T]) -> ((f32, f32), bool) {
    let has_nan = |values: &[T]| values.iter().fold(false, |any, &it| any | it.into().is_nan());
    let summary = |values: &[T]| (T::range(values), T::VOID.is_some() && has_nan(values));
    let nothing = || ((f32::INFINITY, f32::NEG_INFINITY), false);
    values.par_chunks(BATCH / 8).map(summary).reduce(nothing, |a, b| (widest(a.0, b.0), a.1 | b.1))
}

struct Grid<'a, T> {
    size: IVec2,
    values: &'a mut [T],
    mark: Option<T>,
    /// A value that counts as a void while it is being judged.
    suspect: f32,
}

impl<T: Sample> Grid<'_, T> {
    fn place_of(&self, index: usize) -> IVec2 {
        IVec2::new((index % self.size.x as usize) as i32, (index / self.size.x as usize) as i32)
    }

    /// It is NaN for a void, and `None` outside.
    fn get(&self, at: IVec2) -> Option<f32> {
        let is_inside = at.min_element() >= 0 && at.cmplt(self.size).all();
        let value =
            is_inside.then(|| self.values[at.y as usize * self.size.x as usize + at.x as usize])?;
        Some(if Some(value) == self.mark || value.into() == self.suspect {
            f32::NAN
        } else {
            value.into()
        })
    }

    fn places_of(&self, value: f32) -> impl Iterator<Item = IVec2> {
        let indices =
            (0..self.values.len()).filter(move |&index| self.values[index].into() == value);
        indices.map(|index| self.place_of(index))
    }

    /// Marks these values, and all that are no height. Returns the range of the rest.
    fn mark_all(&mut self, mark: T, marks: &[f32]) -> (f32, f32) {
        self.mark = Some(mark);
        let batch = |values: &mut [T]| {
            for &void in marks.iter().chain(marks.is_empty().then_some(&f32::NAN)) {
                for value in values.iter_mut() {
                    let stored = (*value).into();
                    *value = if is_no_height(stored) | (stored == void) { mark } else { *value };
                }
            }
            let ground = values.iter().find(|&&it| it != mark && !it.into().is_nan()).copied()?;
            if T::VOID.is_some() {
                return Some(T::range(values));
            }
            let filled: Vec<T> =
                values.iter().map(|&it| if it == mark { ground } else { it }).collect();
            Some(T::range(&filled))
        };
        let nothing = || (f32::INFINITY, f32::NEG_INFINITY);
        self.values.par_chunks_mut(BATCH / 32).filter_map(batch).reduce(nothing, widest)
    }

    /// Whether the ground round the samples of this value is nowhere near leading to it.
    fn stands_apart(&self, value: f32) -> bool {
        let ground = |at: IVec2| self.get(at).filter(|it| !it.is_nan() && *it != value);
        let (mut jumps, mut steps, mut count) = (0.0, 0.0, 0.0);
        let edges = self.places_of(value).flat_map(|at| {
            let ways = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter();
            ways.filter(move |&way| ground(at + way).is_some()).map(move |way| (at, way))
        });
        for (at, way) in edges.take(1 << 16) {
            // Beyond any blend, where the grid reaches that far.
            let far = (1..=BEYOND_BLENDS)
                .rev()
                .find_map(|reach| Some((reach, ground(at + way * reach)?)));
            let Some((reach, far)) = far else { continue };
            let step = ground(at + way * (reach + 1)).map_or(0.0, |next| (next - far).abs());
            jumps += f64::from((far - value).abs());
            steps += f64::from(step);
            count += 1.0;
        }
        // With no ground beside it, it is all that there is.
        let is_alone = count == 0.0;
        is_alone && self.places_of(value).next().is_some()
            || jumps > (STEPS_APART * steps).max(LEAST_APART * count)
    }

    /// Marks the runs of a value that the ground at neither end leads to.
    fn mark_runs_apart(&mut self, mark: T, value: f32) {
        self.mark = Some(mark);
        for row in self.values.chunks_mut(self.size.x as usize) {
            let mut start = 0;
            while let Some(skipped) = row[start..].iter().position(|&it| it.into() == value) {
                let first = start + skipped;
                start = first + row[first..].iter().take_while(|&&it| it.into() == value).count();
                let leads_to_it = |[end, next]: [usize; 2]| {
                    let [end, next] =
                        [end, next].map(|at| row.get(at).map(|&it| f64::from(it.into())));
                    let step = end.zip(next).map_or(0.0, |(end, next)| (end - next).abs());
                    end.is_some_and(|end| {
                        (end - f64::from(value)).abs() < LEAST_APART.max(3.0 * step)
                    })
                };
                if !leads_to_it([1, 2].map(|back| first.wrapping_sub(back)))
                    && !leads_to_it([start, start + 1])
                {
                    row[first..start].fill(mark);
                }
            }
        }
    }

    fn round(at: IVec2, reach: i32) -> impl Iterator<Item = IVec2> {
        (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| at + IVec2::new(x, y)))
    }

    /// The share of the way to a mark by which a sample stands off from the sound ground round it. It
    /// is 0 if that ground's own relief could explain it.
    fn pull_toward(
        &self,
        mark: f32,
        at: IVec2,
        reach: i32,
        is_sound: impl Fn(IVec2) -> bool,
    ) -> f32 {
        const FAINT_SHARE: f32 = 0.01;
        let sound = Self::round(at, reach + SOUND_BAND).filter(|&near| is_sound(near));
        let heights = sound.filter_map(|near| self.get(near)).map(|height| (height, height));
        let (Some((low, high)), Some(own)) = (heights.reduce(widest), self.get(at)) else {
            return 0.0;
        };
        let (off, way) = (own - own.clamp(low, high), mark - mark.clamp(low, high));
        let is_far = f64::from(way.abs()) > LEAST_APART;
        // A slope that crosses the band may go on for all of the reach.
        let explained = (high - low) * (reach + 1) as f32 / SOUND_BAND as f32;
        // Curved ground may go further, so a faint pull needs twice that.
        let doubt = if (off / way).abs() < FAINT_SHARE { 2.0 } else { 1.0 };
        if is_far && off.abs() > doubt * explained { off / way } else { 0.0 }
    }

    /// If there are blends, the sample that lies furthest toward the mark is one.
    fn has_blend_of(&self, mark: f32, (lowest, highest): (f32, f32)) -> bool {
        const PLAIN_SHARE: f32 = 0.1;
        let furthest = if mark < lowest.midpoint(highest) { lowest } else { highest };
        let is_void = |at: IVec2| self.get(at).is_some_and(f32::is_nan);
        let is_blend = |at: IVec2, reach: i32| {
            let is_sound = |at| !Self::round(at, reach).any(is_void);
            !is_sound(at) && self.pull_toward(mark, at, reach, is_sound) > PLAIN_SHARE
        };
        // A narrow trench whose floor passes through the mark has it at only a few samples.
        let is_by_a_void = |&at: &IVec2| {
            self.suspect.is_nan()
                || Self::round(at, BLEND_REACHES[0]).any(|near| Self::round(near, 1).all(is_void))
        };
        let place = self.places_of(furthest).next().filter(is_by_a_void);
        place.is_some_and(|at| BLEND_REACHES.into_iter().any(|reach| is_blend(at, reach)))
    }

    /// Cubic resampling overshoots, so they may lie on either side of the ground, and beyond the mark.
    fn mark_blends(&mut self, mark: f32) -> (f32, f32) {
        const LEAST_SHARE: f32 = 1e-4;
        let (void, width) = (self.mark.unwrap_or(T::nearest(mark)), self.size.x as usize);
        // Inside a void, resampling rounds the mark itself.
        let is_rounded = |value: &&mut T| ((**value).into() / mark - 1.0).abs() < 1e-4;
        self.values.iter_mut().filter(is_rounded).for_each(|value| *value = void);
        for reach in BLEND_REACHES {
            let is_void = |at: IVec2| self.get(at).map(f32::is_nan);
            let is_edge = |&at: &IVec2| {
                is_void(at) == Some(true) && Self::round(at, 1).any(|it| is_void(it) == Some(false))
            };
            let edges = (0..self.values.len()).map(|index| self.place_of(index)).filter(is_edge);
            let near: FxHashSet<_> = edges.flat_map(|at| Self::round(at, reach)).collect();
            let is_sound = |at: IVec2| is_void(at) == Some(false) && !near.contains(&at);
            let is_blend = |&at: &IVec2| {
                is_void(at) == Some(false)
                    && self.pull_toward(mark, at, reach, is_sound).abs() > LEAST_SHARE
            };
            let blends: Vec<_> = near.iter().copied().filter(is_blend).collect();
            blends
                .into_iter()
                .for_each(|at| self.values[at.y as usize * width + at.x as usize] = void);
        }
        self.mark_all(void, &[])
    }
}
