//! A rectangle of heights, borrowed from a page.

use std::ops::RangeInclusive;

use glam::{IVec2, Vec2, Vec4};

/// Indexed by column and row from its own corner, to `last` inclusive.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    pub heights: &'a [f32],
    pub holes: Option<&'a [bool]>,
    /// Samples from one row to the next.
    pub pitch: usize,
    /// Where sample (0, 0) is in `heights`. Samples just outside the rectangle may be read too.
    pub start: usize,
    pub last: IVec2,
}

impl<'a> Grid<'a> {
    fn index(&self, at: IVec2) -> usize {
        self.start.wrapping_add_signed(at.y as isize * self.pitch as isize + at.x as isize)
    }

    pub fn height(&self, at: IVec2) -> f32 {
        self.heights[self.index(at)]
    }

    /// The height of the surface at a place in the rectangle; `None` over a hole.
    #[inline]
    pub fn height_between(&self, at: Vec2) -> Option<f32> {
        let corner = at.as_ivec2();
        let part = at - corner.as_vec2();
        // The corner with its triangle's right angle, and the way to the other two.
        let (start, way, shares) = if part.element_sum() <= 1.0 {
            (corner, 1, part)
        } else {
            (corner + 1, -1, 1.0 - part)
        };
        let height = self.height(start);
        let rise =
            Vec2::from([IVec2::X, IVec2::Y].map(|axis| self.height(start + axis * way))) - height;
        (!self.is_hole(corner)).then_some(height + rise.dot(shares))
    }

    pub fn is_hole(&self, at: IVec2) -> bool {
        self.holes.is_some_and(|holes| holes[self.index(at)])
    }

    pub fn row(&self, row: i32, columns: RangeInclusive<i32>) -> &'a [f32] {
        let first = self.index(IVec2::new(*columns.start(), row));
        &self.heights[first..first + (columns.end() - columns.start() + 1) as usize]
    }

    /// Four samples of a row, for SIMD.
    pub fn four(&self, at: IVec2) -> Vec4 {
        Vec4::from_slice(&self.heights[self.index(at)..])
    }

    pub fn is_on_border(&self, at: IVec2) -> bool {
        at.min_element() == 0 || at.cmpeq(self.last).any()
    }

    pub fn points(&self) -> impl Iterator<Item = IVec2> + use<> {
        let last = self.last;
        (0..=last.y).flat_map(move |row| (0..=last.x).map(move |column| IVec2::new(column, row)))
    }
}

/// The lowest and the highest of some heights. Written so that it vectorises.
pub fn range_of(heights: &[f32]) -> (f32, f32) {
    let (fours, rest) = heights.as_chunks::<4>();
    let fours =
        fours.iter().map(|&four| Vec4::from(four)).chain(rest.iter().map(|&one| Vec4::splat(one)));
    let (low, high) = fours.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), four| {
        (low.min(four), high.max(four))
    });
    (low.min_element(), high.max_element())
}
