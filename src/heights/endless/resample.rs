//! The endless world on any grid, for other programs to read.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::Endless;
use crate::heights::Patch;

/// Samples are made in squares of this side, which keeps the pyramid in the CPU's cache.
const SIDE: usize = 192;

impl Endless {
    /// The ground and the water's surface at places that are `cell_size` metres apart, row by row from
    /// `first`. The water takes in the sea, and is NaN where it is dry.
    ///
    /// Detail that is too fine for the grid is left out, and streams are widened so that their samples
    /// touch. From 512 m on, only the sea is left.
    ///
    /// # Panics
    ///
    /// Unless `cell_size` is positive, and all of the places are within 10^15 m of the origin.
    pub fn resample(&self, first: DVec2, cell_size: f64, size: UVec2) -> Vec<[f32; 2]> {
        let last = first + size.as_dvec2() * cell_size;
        assert!(cell_size > 0.0 && first.abs().max(last.abs()).max_element() < 1e15);
        let level = (cell_size as u64).max(1).ilog2();
        let step = (1_u64 << level) as f64;
        let (columns, rows, pitch) = (size.x as usize, size.y as usize, cell_size / step);
        let place = |column: usize, row: usize| {
            first / step + DVec2::new(column as f64, row as f64) * pitch
        };

        let mut samples = vec![[0.0; 2]; columns * rows];
        for (top, band) in (0..).step_by(SIDE).zip(samples.chunks_mut(SIDE * columns.max(1))) {
            let bottom = top + band.len() / columns;
            let squares = (0..columns).into_par_iter().step_by(SIDE).map(|left| {
                let right = (left + SIDE).min(columns);
                let region =
                    Patch::region(self, level, place(left, top) - 1.0, place(right, bottom));
                let patch = Patch::of(self, region);
                let row = |row| (left..right).map(move |column| place(column, row));
                let square = (top..bottom).flat_map(row).map(|place| sample(&patch, place, pitch));
                (left..right, Vec::from_iter(square))
            });
            for (part, square) in squares.collect::<Vec<_>>() {
                let lines = band.chunks_mut(columns).zip(square.chunks(part.len()));
                lines.for_each(|(line, own)| line[part.clone()].copy_from_slice(own));
            }
        }
        samples
    }
}

/// One sample of the new grid. Its place and `pitch` are in the patch's steps.
fn sample(patch: &Patch, place: DVec2, pitch: f64) -> [f32; 2] {
    let at = |place: DVec2| {
        let facet = patch.facet(place);
        let (ground, water) = (facet.height as f32, facet.water.surface.max(Endless::WATER_LEVEL));
        [ground, if water > ground { water } else { f32::NAN }]
    };
    let own = at(place);
    if !own[1].is_nan() || pitch < 1.0 {
        return own;
    }
    // A stream may pass between two new samples, and then goes to the nearer.
    let corner = (place - pitch / 2.0).ceil();
    let others = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| corner + step);
    let is_own = |other: &DVec2| *other != place && (*other - place).max_element() < pitch / 2.0;
    others.into_iter().filter(is_own).map(at).find(|other| !other[1].is_nan()).unwrap_or(own)
}
