//! Rectangles of samples, and how one level is interpolated to the next.

use glam::I64Vec2;

use crate::heights::Region;

/// Samples that are worked on together.
pub const LANES: usize = 4;

/// A rectangle of one level's samples. Coordinates wrap round at the ends of `i64`.
#[derive(Clone, Copy)]
pub struct Window {
    pub origin: I64Vec2,
    pub width: usize,
    pub height: usize,
}

impl Window {
    pub fn of(Region { origin, size, .. }: Region) -> Self {
        Self { origin, width: size.x as usize, height: size.y as usize }
    }

    /// Row by row.
    pub fn samples(self) -> impl Iterator<Item = I64Vec2> {
        let row = move |y| {
            (0..self.width as i64).map(move |x| self.origin.wrapping_add(I64Vec2::new(x, y)))
        };
        (0..self.height as i64).flat_map(row)
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// Widened to start and end on a multiple of [`LANES`].
    pub fn aligned(self) -> Self {
        let extra = self.origin.x.rem_euclid(LANES as i64);
        let width = (self.width + extra as usize).next_multiple_of(LANES);
        Self { origin: self.origin - I64Vec2::new(extra, 0), width, ..self }
    }

    /// With one more sample on every side.
    pub fn bordered(self) -> Self {
        let origin = self.origin.wrapping_sub(I64Vec2::ONE);
        Self { origin, width: self.width + 2, height: self.height + 2 }
    }

    /// The samples of the next coarser level that [`upsample`] reads to fill `self.bordered()`.
    pub fn parent(self) -> Self {
        Self {
            origin: (self.origin >> 1u32) - 2,
            width: self.width / 2 + 5,
            height: (self.height + (self.origin.y & 1) as usize).div_ceil(2) + 5,
        }
    }
}

/// Interpolates `coarse`, which covers `fine.parent().aligned()`, over `fine.bordered()`. `fine` is aligned.
///
/// The weights are a pseudo-spline's. It keeps cubics, so ridges lose little height, and unlike
/// Catmull-Rom it has continuous curvature, so the coarse grid leaves no trace in the lighting.
pub fn upsample(coarse: &[f32], fine: Window) -> Vec<f32> {
    let (parent, bordered) = (fine.parent(), fine.bordered());
    let stored = parent.aligned();
    let skipped = (parent.origin.x - stored.origin.x) as usize;
    let starts_odd = (fine.origin.y & 1) as usize;

    let mut samples = vec![0.0; bordered.area()];
    let mut line = vec![0.0; parent.width];
    for (row, out) in samples.chunks_exact_mut(bordered.width).enumerate() {
        let step = row + starts_odd;
        let [a, b, c, d, e] = std::array::from_fn(|tap| {
            &coarse[(step / 2 + tap) * stored.width + skipped..][..line.len()]
        });
        if step.is_multiple_of(2) {
            (0..line.len()).for_each(|x| line[x] = between(a[x], b[x], c[x], d[x]));
        } else {
            (0..line.len()).for_each(|x| line[x] = upon(a[x], b[x], c[x], d[x], e[x]));
        }

        let pairs = out.as_chunks_mut().0;
        let [a, b, c, d, e] = std::array::from_fn(|tap| &line[tap..][..pairs.len()]);
        for x in 0..pairs.len() {
            pairs[x] = [between(a[x], b[x], c[x], d[x]), upon(a[x], b[x], c[x], d[x], e[x])];
        }
    }
    samples
}

/// The value half way from `b` to `c`.
fn between(a: f32, b: f32, c: f32, d: f32) -> f32 {
    (b + c) * 0.5 + ((b - a) + (c - d)) * (1.0 / 16.0)
}

/// The value at `c`.
fn upon(a: f32, b: f32, c: f32, d: f32, e: f32) -> f32 {
    c + ((b - c) + (d - c)) * (12.0 / 128.0) - ((a - c) + (e - c)) * (3.0 / 128.0)
}
