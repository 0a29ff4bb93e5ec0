//! How each sample of a window lies to the rivers and lakes near it.

use glam::{I64Vec2, USizeVec2, Vec2};

use super::drainage::NODE_SPACING;
use super::network::Pool;
use super::reach::{Reach, Station};
use crate::heights::erosion::grid::Window;
use crate::heights::erosion::layer::spacing;

/// In samples: how far beyond its bank a river shapes the ground, and how much of its plain adds to that.
pub const SWAY: f32 = 2.6;
const PLAIN_SWAY: f32 = 2.0;
/// A stream is at least this many samples wide to each side, so that its samples touch.
pub const LEAST_HALF_WIDTH: f32 = 0.72;
/// In metres. A pool has no weight beyond this.
const POOL_RADIUS: f32 = 1.2 * NODE_SPACING;
/// The metres by which a higher stream may lift one that it joins, and the slope at which it spills into it.
const HIGHEST_SWELL: f32 = 0.2;
const STEEPEST_SPILL: f32 = 3.0;
/// In metres a second: a level river's speed, what the root of its slope adds, and the most.
const SPEEDS: (f32, f32, f32) = (0.55, 6.5, 7.0);

/// The rivers and lakes that may bear on a window.
#[derive(Default)]
pub struct Waters<'a> {
    pub reaches: Vec<&'a Reach>,
    pub pools: Vec<Pool>,
}

/// The river near one sample. Where there are several, the nearest and widest counts for nearly all.
#[derive(Clone, Copy)]
pub struct Riverside {
    /// Metres beyond the bank; negative in the water.
    pub away: f32,
    /// The same, once it is widened to [`LEAST_HALF_WIDTH`].
    pub away_from_widened: f32,
    /// From 1 at the bank to 0 where the river has no more say.
    pub sway: f32,
    pub surface: f32,
    /// The highest that its surface may be, or one stream would dam another that it runs close to.
    pub highest: f32,
    pub half_width: f32,
    pub banked: f32,
    /// From -1 outside a bend, where the bank is cut, to 1 inside, where gravel is dropped.
    pub inside: f32,
    pub plain: f32,
    pub flow: Vec2,
    weight: f32,
}

/// The lake near one sample: pools add up as metaballs do (Blinn, 1982).
#[derive(Clone, Copy, Default)]
pub struct Lakeside {
    /// About 1 at a pool's centre.
    pub weight: f32,
    pub surface: f32,
    /// From 1 at the nearest pool's centre to 0, by the square of the distance.
    nearness: f32,
}

impl Lakeside {
    /// Metres from the nearest pool's centre.
    pub fn away(&self) -> f32 {
        POOL_RADIUS * (1.0 - self.nearness).sqrt()
    }
}

/// A window of one level.
#[derive(Clone, Copy)]
pub struct Area {
    pub level: u32,
    pub window: Window,
}

impl Area {
    /// Metres from a place to the window's first sample. They are whole, and so exact.
    fn corner_from(self, place: I64Vec2) -> Vec2 {
        (self.window.origin << self.level).wrapping_sub(place).as_vec2()
    }

    /// Whether a circle, counted from a place, may hold any sample.
    fn touches(self, place: I64Vec2, centre: Vec2, radius: f32) -> bool {
        let corner = self.corner_from(place);
        let size =
            Vec2::new(self.window.width as f32, self.window.height as f32) * spacing(self.level);
        centre.clamp(corner, corner + size).distance_squared(centre) < radius * radius
    }

    /// Visits each sample in a rectangle, with its index. Both are counted from a place.
    #[inline]
    fn visit(self, place: I64Vec2, [low, high]: [Vec2; 2], mut visit: impl FnMut(usize, Vec2)) {
        let (corner, step) = (self.corner_from(place), spacing(self.level));
        let first = ((low - corner) / step).as_usizevec2();
        let size = USizeVec2::new(self.window.width, self.window.height);
        let end = ((high - corner) / step + 1.0).as_usizevec2().min(size);
        for row in first.y..end.y {
            for column in first.x..end.x {
                visit(row * size.x + column, corner + Vec2::new(column as f32, row as f32) * step);
            }
        }
    }

    /// Metres beyond its bank that a reach has any say.
    fn range_of(self, reach: &Reach) -> f32 {
        let step = spacing(self.level);
        SWAY * step
            + reach.plain.min(PLAIN_SWAY * step)
            + 1.2 * gravel_width(reach.ends[1].half_width, 1.0)
    }
}

/// Metres of bare bank. `inside` is a [`Riverside`]'s.
pub fn gravel_width(half_width: f32, inside: f32) -> f32 {
    0.3 + 0.7 * half_width.sqrt() + (0.5 + 0.8 * half_width.min(30.0)) * inside.max(0.0) * inside
}

impl<'a> Waters<'a> {
    /// Those that bear on a part of the window, or on any finer window within it.
    pub fn within(mut self, area: Area) -> Self {
        self.reaches.retain(|reach| {
            let (centre, radius) = reach.bounds(0.0, 1.0);
            area.touches(reach.origin, centre, radius + area.range_of(reach))
        });
        self.pools.retain(|pool| area.touches(pool.centre, Vec2::ZERO, POOL_RADIUS));
        self
    }

    /// Empty if no sample has one.
    pub fn riversides(&self, area: Area) -> Vec<Riverside> {
        let mut sides = Vec::new();
        for reach in &self.reaches {
            let pieces = reach.pieces(spacing(area.level));
            follow(reach, area, (0, pieces, pieces), &mut sides);
        }
        sides.iter_mut().filter(|side| side.weight > 0.0).for_each(Riverside::average);
        sides
    }

    /// Empty if no sample has one.
    pub fn lakesides(&self, area: Area) -> Vec<Lakeside> {
        let mut sides = vec![Lakeside::default(); area.window.area() * self.pools.len().min(1)];
        for pool in &self.pools {
            let square = [Vec2::splat(-POOL_RADIUS), Vec2::splat(POOL_RADIUS)];
            area.visit(pool.centre, square, |index, place| {
                let nearness =
                    (1.0 - place.length_squared() / (POOL_RADIUS * POOL_RADIUS)).max(0.0);
                sides[index].weight += nearness * nearness;
                if nearness > sides[index].nearness {
                    (sides[index].nearness, sides[index].surface) = (nearness, pool.surface);
                }
            });
        }
        sides
    }
}

/// Adds a run of a reach's pieces. It is halved for as long as that may leave out many.
fn follow(
    reach: &Reach,
    area: Area,
    (first, end, pieces): (u32, u32, u32),
    sides: &mut Vec<Riverside>,
) {
    let (share, range) = (|piece: u32| piece as f32 / pieces as f32, area.range_of(reach));
    let (centre, radius) = reach.bounds(share(first), share(end));
    if !area.touches(reach.origin, centre, radius + range) {
        return;
    }
    if end - first > 8 {
        follow(reach, area, (first, first.midpoint(end), pieces), sides);
        return follow(reach, area, (first.midpoint(end), end, pieces), sides);
    }
    let mut from = reach.station(share(first));
    for piece in first..end {
        let to = reach.station(share(piece + 1));
        add_piece(reach, [from, to], area, sides);
        from = to;
    }
}

fn add_piece(reach: &Reach, [from, to]: [Station; 2], area: Area, sides: &mut Vec<Riverside>) {
    let (way, range, step) = (to.place - from.place, area.range_of(reach), spacing(area.level));
    let length = way.length().max(1e-3);
    let slope = (from.surface - to.surface).max(0.0) / length;
    let speed = SPEEDS.0 + SPEEDS.1 * slope.sqrt();
    let (flow, per_way) = (way / length * speed.min(SPEEDS.2), way / (length * length));
    let margin = range + from.half_width.max(to.half_width) * from.widening.max(to.widening);
    let rectangle = [from.place.min(to.place) - margin, from.place.max(to.place) + margin];
    let (per_range, per_width) = (range.recip(), (from.half_width + 0.5 * step).recip());
    area.visit(reach.origin, rectangle, |index, place| {
        let share = (place - from.place).dot(per_way).clamp(0.0, 1.0);
        let mix = |a: f32, b: f32| a + (b - a) * share;
        let distance = place.distance(from.place + way * share);
        let usual_half_width = mix(from.half_width, to.half_width);
        let half_width = usual_half_width * mix(from.widening, to.widening);
        let sway = (1.0 - (distance - half_width) * per_range).min(1.0);
        if sway <= 0.0 {
            return;
        }
        let widths = distance * per_width;
        let closeness = sway / (widths * widths + 0.3);
        let weight = closeness * closeness * closeness * (half_width + 1.0) * length;
        if sides.is_empty() {
            sides.resize(area.window.area(), Riverside::NONE);
        }
        let side = &mut sides[index];
        (side.away, side.sway) = (side.away.min(distance - half_width), side.sway.max(sway));
        let (surface, beyond) =
            (mix(from.surface, to.surface), distance - half_width.max(LEAST_HALF_WIDTH * step));
        side.away_from_widened = side.away_from_widened.min(beyond);
        side.highest = side.highest.min(
            surface + HIGHEST_SWELL + 1.5 * slope * distance + STEEPEST_SPILL * beyond.max(0.0),
        );
        side.surface += weight * surface;
        side.half_width += weight * usual_half_width;
        side.banked += weight * mix(from.banked, to.banked);
        side.inside += weight
            * mix(from.bend, to.bend)
            * (way.perp_dot(place - from.place) / (length * distance.max(half_width)));
        side.plain += weight * reach.plain;
        side.flow += weight * flow;
        side.weight += weight;
    });
}

impl Riverside {
    const NONE: Self = Self {
        away: f32::INFINITY,
        away_from_widened: f32::INFINITY,
        sway: 0.0,
        surface: 0.0,
        highest: f32::INFINITY,
        half_width: 0.0,
        banked: 0.0,
        inside: 0.0,
        plain: 0.0,
        flow: Vec2::ZERO,
        weight: 0.0,
    };

    pub fn is_some(&self) -> bool {
        self.weight > 1e-20
    }

    fn average(&mut self) {
        let share = self.weight.recip();
        for sum in [
            &mut self.surface,
            &mut self.half_width,
            &mut self.banked,
            &mut self.inside,
            &mut self.plain,
        ] {
            *sum *= share;
        }
        self.flow *= share;
    }
}
