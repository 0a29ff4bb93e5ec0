//! How much work it would take to follow some ground, known before any of it is done.

/// Errors are counted from half a cell up to 2^23 cells.
const OCTAVES: usize = 24;

/// The number of samples that stand out from their neighbours, in each octave of how far they do.
/// Each needs a vertex in a mesh of a smaller tolerance. Natural ground has next to none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Roughness([u32; OCTAVES]);

impl Roughness {
    /// Counts samples that stand out by this many cells.
    pub fn count(&mut self, error: f32, samples: u32) {
        let octave = ((2.0 * error) as u32).max(1).ilog2() as usize;
        let count = &mut self.0[octave.min(OCTAVES - 1)];
        *count = count.saturating_add(samples);
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own = own.saturating_add(more));
    }

    /// About how many stand out by more than this many cells.
    pub fn samples_beyond(&self, tolerance: f32) -> f32 {
        let first = (2.0 * tolerance).log2();
        let share = |octave: usize| (octave as f32 + 1.0 - first).clamp(0.0, 1.0);
        self.0.iter().enumerate().map(|(octave, &count)| count as f32 * share(octave)).sum()
    }
}
