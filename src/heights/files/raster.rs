//! A file's samples in memory, as they were stored.

use glam::UVec2;

use super::header::Header;
use super::values::Values;
use crate::heights::grid::{Samples, with_samples};
use crate::heights::voids::Voids;

pub(in crate::heights) struct Raster {
    pub header: Header,
    pub samples: Samples,
}

impl Raster {
    pub(super) fn new(size: UVec2, samples: Samples, values: Values) -> Self {
        Self { header: Header::new(size, values), samples }
    }

    /// The voids, and the lowest and highest of the other samples.
    pub fn find_voids(&mut self) -> (Voids, (f32, f32)) {
        let (size, marks) = (self.header.size, self.header.marks(self.header.values.bias));
        with_samples!(&mut self.samples, |values| {
            let found = marks.unify(size, values);
            found.assumed.iter().for_each(|assumption| self.header.assume(assumption));
            (found.voids(size, values), found.range)
        })
    }

    /// Makes voids of the samples with these indices.
    pub(super) fn make_void(&mut self, indices: impl Iterator<Item = usize>) {
        let mut indices = indices.peekable();
        if let (Some(_), Samples::Integers(values)) = (indices.peek(), &self.samples) {
            self.samples = Samples::Floats(values.iter().map(|&value| value.into()).collect());
        }
        if let Samples::Floats(values) = &mut self.samples {
            indices.for_each(|index| values[index] = f32::NAN);
        }
    }

    /// Puts north at the top and west on the left.
    pub(super) fn north_up(mut self) -> Self {
        if let Some(georeference) = self.header.georeference.take() {
            self.reverse(georeference.reversals());
            self.header.georeference = Some(georeference.north_up());
            if georeference.is_turned() {
                self.header
                    .assume("the grid is turned from north, and is shown along its own axes");
            }
        }
        self
    }

    /// Turns a picture as a viewer would, for an orientation as Exif numbers them.
    pub(super) fn orient(&mut self, orientation: u8) {
        if (5..=8).contains(&orientation) {
            let (width, height) = self.header.size.as_usizevec2().into();
            with_samples!(&mut self.samples, |values| {
                *values = (0..width * height)
                    .map(|at| values[at % height * width + at / height])
                    .collect();
            });
            self.header.size = UVec2::new(height as u32, width as u32);
        }
        self.reverse([matches!(orientation, 2 | 3 | 6 | 7), matches!(orientation, 3 | 4 | 7 | 8)]);
    }

    fn reverse(&mut self, [columns, rows]: [bool; 2]) {
        with_samples!(&mut self.samples, |values| {
            if rows {
                values.reverse();
            }
            if columns != rows {
                values.chunks_mut(self.header.size.x as usize).for_each(<[_]>::reverse);
            }
        });
    }
}
