//! Hides ground behind nearer ground. Nodes arrive front to back, and each raises the skyline.
//!
//! The skyline is kept by compass bearing, not by screen column, so it holds however the camera
//! is pitched or rolled.

use glam::{Vec2, Vec4};

use super::outline::{BLOCKS, Outline};

/// Bearings round the circle.
const BINS: usize = 2048;
/// A row of block corners, rounded up to whole SIMD vectors.
const ROW: usize = (BLOCKS + 1).next_multiple_of(4);

pub struct Horizon {
    /// For each bearing, the rise over run below which everything further off is hidden.
    skyline: Vec<f32>,
}

/// A node's block corners as seen from the eye.
pub struct Sighting {
    bins: [[f32; ROW]; BLOCKS + 1],
    inverse_distances: [[f32; ROW]; BLOCKS + 1],
    /// The rise over run of height 0 from the eye's foot, which is below 0 on curved ground.
    dips: [[f32; ROW]; BLOCKS + 1],
    /// Which walls face the eye more squarely.
    facing: usize,
}

/// Like an angle, in that it grows steadily round the circle, but needs no trigonometry. It jumps
/// by a whole turn due west, or due east for a rectangle that is `west` of the eye.
fn bearings(x: Vec4, z: Vec4, west: bool) -> Vec4 {
    let cosine = x / (x.abs() + z.abs());
    let quarters =
        if west { 2.0 - (1.0 + cosine).copysign(z) } else { 4.0 + (1.0 - cosine).copysign(z) };
    quarters * (BINS / 4) as f32
}

impl Horizon {
    pub fn new() -> Self {
        Self { skyline: vec![f32::NEG_INFINITY; BINS] }
    }

    /// Whether a box is hidden. Its corners and top are relative to the eye.
    pub fn hides_box(&self, low: Vec2, high: Vec2, top: f32) -> bool {
        let nearest = Vec2::ZERO.clamp(low, high).length();
        if nearest == 0.0 {
            return false;
        }
        let (x, z) =
            (Vec4::new(low.x, high.x, low.x, high.x), Vec4::new(low.y, low.y, high.y, high.y));
        let farthest = low.abs().max(high.abs()).length();
        self.hides(bearings(x, z, high.x <= 0.0), (top / nearest).max(top / farthest))
    }

    fn hides(&self, corner_bins: Vec4, rise: f32) -> bool {
        // One bin more on each side, since the skyline is known only at whole bins.
        let bins = corner_bins.min_element() as usize..corner_bins.max_element() as usize + 2;
        bins.into_iter().all(|bin| self.skyline[bin % BINS] > rise)
    }

    /// Whether every block of a node is hidden. `tops` are their heights over the eye.
    pub fn hides_blocks(&self, seen: &Sighting, tops: &[[f32; BLOCKS]; BLOCKS]) -> bool {
        (0..BLOCKS).all(|row| {
            (0..BLOCKS).all(|column| {
                let corners = |of: &[[f32; ROW]]| {
                    Vec4::new(
                        of[row][column],
                        of[row][column + 1],
                        of[row + 1][column],
                        of[row + 1][column + 1],
                    )
                };
                let rise =
                    corners(&seen.inverse_distances) * tops[row][column] + corners(&seen.dips);
                self.hides(corners(&seen.bins), rise.max_element())
            })
        })
    }

    /// Adds a node's walls, with their heights raised by `lift`.
    pub fn raise(&mut self, seen: &Sighting, outline: &Outline, lift: f32) {
        let Some(walls) = &outline.walls else { return };
        for (line, wall) in walls[seen.facing].iter().enumerate() {
            let corner = |along: usize| {
                let (row, column) = if seen.facing == 0 { (line, along) } else { (along, line) };
                (
                    seen.bins[row][column] as usize + 1,
                    seen.inverse_distances[row][column],
                    seen.dips[row][column],
                )
            };
            for (block, height) in wall.iter().enumerate() {
                let ((from, near, near_dip), (to, far, far_dip)) =
                    (corner(block), corner(block + 1));
                let rise = ((height + lift) * near + near_dip).min((height + lift) * far + far_dip);
                // A run is cut where it wraps, so that each part vectorises.
                let (first, count) = (from.min(to) % BINS, from.abs_diff(to));
                let (wrapped, straight) = self.skyline.split_at_mut(first);
                let overflow = count.saturating_sub(straight.len()).min(first);
                for run in [&mut straight[..count.min(BINS - first)], &mut wrapped[..overflow]] {
                    run.iter_mut()
                        .for_each(|known| *known = if rise > *known { rise } else { *known });
                }
            }
        }
    }
}

impl Sighting {
    /// `low` and `high` are the corners of the node's box relative to the eye, and `shares` the part of
    /// its sides that a step is. `along` gives four of its points in a row, at height 0.
    /// `None` if it is so near that a block's corners say little about its edges.
    pub fn of(
        outline: &Outline,
        (low, high): (Vec2, Vec2),
        shares: Vec2,
        along: impl Fn(Vec4, f32) -> [Vec4; 3],
    ) -> Option<Self> {
        if Vec2::ZERO.clamp(low, high).length() < (high - low).max_element() / 2.0 {
            return None;
        }
        let lines: [Vec2; ROW] = std::array::from_fn(|line| {
            (outline.lines[line.min(BLOCKS)].as_vec2() * shares).min(Vec2::ONE)
        });
        let [mut bins, mut inverse_distances, mut dips] = [[[0.0; ROW]; BLOCKS + 1]; 3];
        for column in (0..ROW).step_by(4) {
            let across = Vec4::from_array(std::array::from_fn(|lane| lines[column + lane].x));
            for row in 0..=BLOCKS {
                let [x, y, z] = along(across, lines[row].y);
                bearings(x, z, high.x <= 0.0).write_to_slice(&mut bins[row][column..]);
                let inverse = (x * x + z * z).sqrt().recip();
                inverse.write_to_slice(&mut inverse_distances[row][column..]);
                (y * inverse).write_to_slice(&mut dips[row][column..]);
            }
        }
        let centre = (low + high).abs();
        Some(Self { bins, inverse_distances, dips, facing: usize::from(centre.x > centre.y) })
    }
}
