//! Any number of datasets on one grid, read a window at a time. The gaps between them cost nothing.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DVec2, UVec2};

use super::resample::{at_crossings, at_places, level_for};
use super::{Dataset, MapError, Pixel, Window, squares};
use crate::geo::Georeference;

/// Opening a file is as much work as decoding this many pixels.
const PIXELS_A_FILE: f64 = 1000.0;
/// One projection is straight in another to about a tenth of a metre over this many metres.
const STRAIGHT_METRES: f64 = 2000.0;
const MOST_STRAIGHT_SAMPLES: f64 = 16.0;

pub struct Mosaic<P> {
    pub grid: Georeference,
    /// Later ones lie on top, but their voids hide nothing.
    pub(super) parts: Vec<Part<P>>,
}

pub(super) struct Part<P> {
    pub data: Arc<dyn Dataset<P>>,
    /// The first and the last of the grid's samples that it covers.
    pub first: UVec2,
    pub last: UVec2,
    /// How many of its own pixels one of those spans. It is negative where they run the other way.
    pub scale: DVec2,
    pub fit: Fit,
}

/// From the grid's columns and rows to a part's own.
pub(super) enum Fit {
    /// They are `cell * scale + offset`.
    Parallel { offset: DVec2 },
    /// It is turned, or in another coordinate system.
    Warped { own: Box<Georeference>, is_same_system: bool },
}

impl<P: Pixel> Mosaic<P> {
    pub fn whole(&self, level: u32) -> Window {
        Window::whole(self.grid.size, level)
    }

    /// The grid's column or row of one sample of a level.
    fn cell(&self, level: u32, axis: usize, sample: u32) -> f64 {
        (u64::from(sample) << level).min(u64::from(self.grid.size[axis]) - 1) as f64
    }

    /// Each part that has samples in a window, and which those are.
    fn parts_in(&self, window: Window) -> impl Iterator<Item = (&Part<P>, Window)> {
        let (level, whole) = (window.level, self.whole(window.level));
        self.parts.iter().filter_map(move |part| {
            let origin = (part.first + ((1 << level) - 1)) >> level;
            let is_at_edge = part.last.cmpeq(self.grid.size - 1);
            let end = UVec2::select(is_at_edge, whole.size, (part.last >> level) + 1);
            let own = Window { level, origin, size: end.saturating_sub(origin) };
            Some((part, own.intersection(window)?))
        })
    }

    pub fn is_empty_in(&self, window: Window) -> bool {
        self.parts_in(window).next().is_none()
    }

    /// The widest that any part's blocks are, in the grid's samples.
    pub fn widest_block(&self) -> u32 {
        let width = |part: &Part<P>| {
            let block = part.data.levels()[0].block;
            if block.x > 8 * block.y && block.y > 0 {
                block.x.min(part.last.x - part.first.x)
            } else {
                0
            }
        };
        self.parts.iter().map(width).max().unwrap_or(0)
    }

    /// About how many pixels must be read and decoded for a window.
    pub fn cost(&self, window: Window) -> f64 {
        let spacing = f64::from(1_u32 << window.level);
        let of_part = |(part, own): (&Part<P>, Window)| {
            let step = part.scale.abs() * spacing;
            let level = part.data.levels()[level_for(part.data.levels(), step)];
            let (samples, size) = (own.size.as_dvec2(), level.size.as_dvec2());
            let (span, block) = (samples * step / level.step, level.block.as_dvec2());
            let blocks = (span / block + 1.0).min(samples);
            let pixels = match level.block {
                // Rows are read singly, from the first column that is wanted to the last.
                UVec2::ZERO => span.with_y(samples.y.min(span.y)),
                _ => blocks * block,
            };
            PIXELS_A_FILE + pixels.min(size).element_product()
        };
        self.parts_in(window).map(of_part).sum()
    }

    /// Windows of the finest level that between them hold all the data, a part at a time.
    pub fn occupied(&self, size: UVec2) -> Vec<Window> {
        let mut seen = HashSet::new();
        let all = self.parts.iter().flat_map(|part| squares(part.first / size, part.last / size));
        let window = |index: UVec2| Window { level: 0, origin: index * size, size };
        all.filter(|&index| seen.insert(index))
            .filter_map(|index| window(index).intersection(self.whole(0)))
            .collect()
    }

    /// Windows of the finest level, spread evenly over the parts and within each.
    pub fn specimens(&self, count_a_side: u32, side: u32) -> Vec<Window> {
        let count = count_a_side.pow(2) as usize;
        let specimen = |(number, index): (usize, UVec2)| {
            let part = &self.parts[(2 * number + 1) * self.parts.len() / (2 * count)];
            let share = (index.as_dvec2() + 0.5) / f64::from(count_a_side);
            let middle = part.first + ((part.last - part.first).as_dvec2() * share).as_uvec2();
            let origin = middle.saturating_sub(UVec2::splat(side / 2));
            Window { level: 0, origin, size: UVec2::splat(side) }.intersection(self.whole(0))
        };
        squares(UVec2::ZERO, UVec2::splat(count_a_side - 1))
            .enumerate()
            .filter_map(specimen)
            .collect()
    }

    pub fn read(&self, window: Window) -> Result<Vec<P>, MapError> {
        let mut pixels = Vec::new();
        for (part, own) in self.parts_in(window) {
            let values = self.read_part(part, own)?;
            if pixels.is_empty() && own == window {
                pixels = values;
                continue;
            }
            pixels.resize(window.area(), P::VOID);
            for (row, values) in (own.origin.y..).zip(values.chunks(own.size.x as usize)) {
                let under = &mut pixels[window.index_of(own.origin.with_y(row))..];
                for (pixel, &value) in under.iter_mut().zip(values) {
                    *pixel = if value.is_void() { *pixel } else { value };
                }
            }
        }
        pixels.resize(window.area(), P::VOID);
        Ok(pixels)
    }

    fn read_part(&self, part: &Part<P>, window: Window) -> Result<Vec<P>, MapError> {
        let step = part.scale * f64::from(1_u32 << window.level);
        match &part.fit {
            Fit::Parallel { offset } => {
                let [across, down] = [0, 1].map(|axis| {
                    let samples = window.origin[axis]..window.end()[axis];
                    let cells = samples.map(|sample| self.cell(window.level, axis, sample));
                    cells.map(|cell| cell * part.scale[axis] + offset[axis]).collect::<Vec<_>>()
                });
                at_crossings(&*part.data, [&across, &down], step)
            }
            Fit::Warped { own, is_same_system } => {
                let places = self.warp(window, |cell| match is_same_system {
                    true => Some(own.cell_at(self.grid.coordinates(cell))),
                    false => own.cell_of(self.grid.place_of(cell)?),
                });
                let inside: Vec<_> =
                    places.iter().copied().filter(|&it| own.contains(it)).collect();
                let mut values = at_places(&*part.data, &inside, step)?.into_iter();
                let value = |place| own.contains(place).then(|| values.next()).flatten();
                Ok(places.into_iter().map(value).map(|it| it.unwrap_or(P::VOID)).collect())
            }
        }
    }

    /// Where each of a window's samples goes. Projecting is slow, so it is done on a coarser lattice.
    fn warp(&self, window: Window, to_own: impl Fn(DVec2) -> Option<DVec2>) -> Vec<DVec2> {
        let spacing = f64::from(1_u32 << window.level);
        let metres = self.grid.cell_size_at(self.grid.middle()).max_element() * spacing;
        let every = (STRAIGHT_METRES / metres).clamp(1.0, MOST_STRAIGHT_SAMPLES) as u32;
        let (first, last) = (window.origin / every, (window.end() - 1) / every + 1);
        let exact = |knot: UVec2| to_own((knot * every).as_dvec2() * spacing).unwrap_or(DVec2::NAN);
        let knots: Vec<_> = squares(first, last).map(exact).collect();
        let lattice = Window { level: 0, origin: first, size: last - first + 1 };
        let between = |sample: UVec2| {
            let cell = DVec2::from([0, 1].map(|axis| self.cell(window.level, axis, sample[axis])));
            let knot = (cell / spacing).as_uvec2().max(window.origin) / every;
            let share = cell / (spacing * f64::from(every)) - knot.as_dvec2();
            let at = |way: UVec2| knots[lattice.index_of(knot + way)];
            let north = at(UVec2::ZERO).lerp(at(UVec2::X), share.x);
            north.lerp(at(UVec2::Y).lerp(at(UVec2::ONE), share.x), share.y)
        };
        squares(window.origin, window.end() - 1).map(between).collect()
    }
}
