//! One stretch of a river, from a node to the next: its winding course and its fall.

use glam::{I64Vec2, Vec2};

/// A reach that is steeper than this comes down in steps, which are about so many metres apart.
const STEPPED_SLOPE: f32 = 0.045;
const STEP_LENGTH: f32 = 110.0;
/// A fall is this many metres long, and takes this share of its step's drop.
const FALL_LENGTH: f32 = 7.0;
const FALL_SHARE: f32 = 0.45;
/// The share by which a river widens and narrows between pools and riffles.
const RIFFLES: f32 = 0.22;
/// A straight piece is at least this long.
const SAMPLES_A_PIECE: f32 = 1.5;
/// Straight pieces to a meander, at most.
const PIECES_A_MEANDER: f32 = 28.0;

/// The river at one end of a reach. Lengths are metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct End {
    /// The valley's middle, and its direction times the reach's length.
    pub place: Vec2,
    pub tangent: Vec2,
    pub surface: f32,
    pub half_width: f32,
    /// How far meanders swing to each side, and how far round one this end is, in turns.
    pub swing: f32,
    pub phase: f32,
}

#[derive(Clone, Debug)]
pub struct Reach {
    /// What its places are counted from, in metres.
    pub origin: I64Vec2,
    /// Upstream first.
    pub ends: [End; 2],
    /// Added toward the lower end, so that a tributary meets its river wherever that has swung to.
    pub drift: Vec2,
    /// The shares of the way between which the surface falls. It is level where it meets a lake or the sea.
    pub fall: [f32; 2],
    /// From 0 to 1: how much of its fall comes early, so that it cuts into the side of a larger valley.
    pub sag: f32,
    /// The shares between which it has banks, and is not out in a lake or the sea.
    pub banks: [f32; 2],
    /// Four numbers from -1 to 1, which make its bends unlike any others, and the metres by which it strays.
    pub lots: [f32; 4],
    pub stray: f32,
    /// Metres of level ground to each side.
    pub plain: f32,
}

/// The river at one point of its course.
#[derive(Clone, Copy)]
pub struct Station {
    pub place: Vec2,
    pub surface: f32,
    pub half_width: f32,
    /// What that is multiplied by, here.
    pub widening: f32,
    /// From 0 out in still water to 1 between banks.
    pub banked: f32,
    /// From -1 to 1: how hard it turns, toward the side that `Vec2::perp` gives.
    pub bend: f32,
}

impl End {
    /// From the valley's middle to the river. The part along the valley rounds a wave into loops.
    pub fn meander(&self) -> Vec2 {
        let along = self.tangent.normalize_or_zero();
        (along.perp() * sine(self.phase) + along * 0.24 * sine(2.0 * self.phase)) * self.swing
    }
}

impl Reach {
    fn length(&self) -> f32 {
        self.ends[0].place.distance(self.ends[1].place)
    }

    fn turns(&self) -> f32 {
        self.ends[1].phase - self.ends[0].phase
    }

    fn steps(&self) -> f32 {
        let slope = (self.ends[0].surface - self.ends[1].surface) / self.length();
        if slope > STEPPED_SLOPE { (self.length() / STEP_LENGTH).ceil() } else { 0.0 }
    }

    /// The valley's middle at a share of the way, on a cubic Hermite curve, and its tangent.
    pub fn valley(&self, share: f32) -> (Vec2, Vec2) {
        let [from, to] = self.ends;
        let chord = to.place - from.place;
        let square = 3.0 * chord - 2.0 * from.tangent - to.tangent;
        let cube = from.tangent + to.tangent - 2.0 * chord;
        (
            from.place + (from.tangent + (square + cube * share) * share) * share,
            from.tangent + (2.0 * square + 3.0 * cube * share) * share,
        )
    }

    /// A circle that holds all of the water between two shares of the way.
    pub fn bounds(&self, first: f32, last: f32) -> (Vec2, f32) {
        let [from, to] = self.ends;
        let pace = (1.5 * self.length()).max(from.tangent.length()).max(to.tangent.length());
        let aside = 1.6 * from.swing.max(to.swing)
            + 2.0 * self.stray
            + self.drift.length()
            + (1.0 + RIFFLES) * from.half_width.max(to.half_width);
        (self.valley(first.midpoint(last)).0, 0.6 * (last - first) * pace + aside)
    }

    /// How many straight pieces follow it well enough for samples that are so far apart.
    pub fn pieces(&self, spacing: f32) -> u32 {
        let for_bends = (self.turns().abs() * PIECES_A_MEANDER).max(12.0);
        let for_falls = if self.steps() > 0.0 { 3.0 * self.length() / FALL_LENGTH } else { 0.0 };
        for_bends.max(for_falls).min(self.length() / (SAMPLES_A_PIECE * spacing)).max(1.0) as u32
    }

    pub fn station(&self, share: f32) -> Station {
        let [from, to] = self.ends;
        let mix = |a: f32, b: f32| a + (b - a) * share;
        let (place, tangent) = self.valley(share);
        // All that is uneven dies away toward the ends, where reaches must meet.
        let (middle, [a, b, c, d]) = (0.5 - 0.5 * sine(share + 0.25), self.lots);
        let swing = mix(from.swing, to.swing) * (1.0 + 0.5 * middle * sine(a + 1.3 * share));
        let phase = mix(from.phase, to.phase)
            + 0.1 * self.turns().abs().min(3.0) * middle * sine(b + 1.5 * share);
        let stray = self.stray * middle * (c + sine(d + 1.2 * share));
        let meander = End { tangent, swing, phase, ..from }.meander()
            + tangent.perp().normalize_or_zero() * stray;
        let along =
            self.stepped(((share - self.fall[0]) / (self.fall[1] - self.fall[0])).clamp(0.0, 1.0));
        let fallen = along + self.sag * along * (1.0 - along);
        Station {
            place: place + meander + self.drift * share * share * (3.0 - 2.0 * share),
            surface: from.surface + (to.surface - from.surface) * fallen,
            half_width: mix(from.half_width, to.half_width),
            widening: 1.0 + RIFFLES * middle * sine(c + 1.7 * phase),
            bend: -sine(phase),
            banked: ((share - self.banks[0]).min(self.banks[1] - share) * 8.0).clamp(0.0, 1.0),
        }
    }

    /// The share of the drop that is made by a share of the way.
    fn stepped(&self, share: f32) -> f32 {
        let steps = self.steps();
        if steps == 0.0 {
            return share;
        }
        let step = ((share * steps) as u32) as f32;
        // Each step has its fall at a place of its own, and of a height of its own.
        let lot = |salt: f32| 0.5 + 0.5 * sine(self.ends[0].surface * salt + step * (salt + 0.3));
        let (within, brink) = (share * steps - step, 0.1 + 0.65 * lot(0.381));
        let over = ((within - brink) * (STEP_LENGTH / FALL_LENGTH)).clamp(0.0, 1.0);
        (step + within + (over - within) * FALL_SHARE * 2.0 * lot(0.707) * lot(0.707)) / steps
    }
}

/// Of an angle in turns, within 0.001. Unlike the real one, it is the same on every platform.
fn sine(turns: f32) -> f32 {
    /// Adding this pushes the fraction out of an `f32`.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let angle = turns - ((turns + ROUNDER) - ROUNDER);
    let parabola = 8.0 * angle * (1.0 - 2.0 * angle.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}
