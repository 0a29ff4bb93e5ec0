//! How each sample of a window lies to the rivers and lakes near it.

use glam::{I64Vec2, USizeVec2, Vec2};
use wide::f32x4;

use super::drainage::NODE_SPACING;
use super::network::Pool;
use super::reach::{Reach, Station};
use crate::heights::erosion::grid::{LANES, Window};
use crate::heights::erosion::layer::spacing;

/// In samples: how far beyond its bank a river shapes the ground, and how much of its plain adds to that.
pub const SWAY: f32 = 2.6;
const PLAIN_SWAY: f32 = 2.0;
/// In samples: a river's surface is known this far beyond its bank, which takes in a cell's diagonal.
pub const SHORE: f32 = 1.5;
/// Less counts as none, so that weights stay clear of rounding.
const LEAST_SWAY: f32 = 0.02;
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

/// The river near one sample, or near each of four. Where there are several, the nearest and widest counts for nearly all.
#[derive(Clone, Copy)]
pub struct Riverside<T> {
    /// Metres beyond the bank; negative in the water.
    pub away: T,
    /// The same, once it is widened to [`LEAST_HALF_WIDTH`].
    pub away_from_widened: T,
    /// From 1 at the bank to 0 where the river has no more say.
    pub sway: T,
    pub surface: T,
    /// The highest that its surface may be, or one stream would dam another that it runs close to.
    pub highest: T,
    pub half_width: T,
    pub banked: T,
    /// From -1 outside a bend, where the bank is cut, to 1 inside, where gravel is dropped.
    pub inside: T,
    pub plain: T,
    pub flow: [T; 2],
    weight: T,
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

    /// Visits each group of samples that may be in a rectangle, with its number and its x and z. Those
    /// and the rectangle are counted from a place.
    #[inline]
    fn visit(
        self,
        place: I64Vec2,
        [low, high]: [Vec2; 2],
        mut visit: impl FnMut(usize, [f32x4; 2]),
    ) {
        let (corner, step) = (self.corner_from(place), spacing(self.level));
        let size = USizeVec2::new(self.window.width, self.window.height);
        let first = ((low - corner) / step).as_usizevec2();
        let end = ((high - corner) / step + 1.0).as_usizevec2().min(size);
        let lanes = f32x4::from_array([0.0, 1.0, 2.0, 3.0]) * step;
        for row in first.y..end.y {
            let z = f32x4::splat(corner.y + row as f32 * step);
            for group in first.x / LANES..end.x.div_ceil(LANES) {
                visit(
                    row * size.x / LANES + group,
                    [lanes + (corner.x + (group * LANES) as f32 * step), z],
                );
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

    /// One for each group of samples, or none if no river is near any.
    pub fn riversides(&self, area: Area) -> Vec<Riverside<f32x4>> {
        let mut sides = Vec::new();
        for reach in &self.reaches {
            let pieces = reach.pieces(spacing(area.level));
            follow(reach, area, (0, pieces, pieces), &mut sides);
        }
        sides.iter_mut().filter(|side| side.is_near_any()).for_each(Riverside::average);
        sides
    }

    /// One for each sample, or none if no lake is near any.
    pub fn lakesides(&self, area: Area) -> Vec<Lakeside> {
        let mut sides = vec![Lakeside::default(); area.window.area() * self.pools.len().min(1)];
        for pool in &self.pools {
            let square = [Vec2::splat(-POOL_RADIUS), Vec2::splat(POOL_RADIUS)];
            area.visit(pool.centre, square, |group, [x, z]| {
                let nearness = (1.0 - (x * x + z * z) * (1.0 / (POOL_RADIUS * POOL_RADIUS)))
                    .fast_max(f32x4::ZERO);
                for (side, nearness) in sides[group * LANES..].iter_mut().zip(nearness.to_array()) {
                    side.weight += nearness * nearness;
                    if nearness > side.nearness {
                        (side.nearness, side.surface) = (nearness, pool.surface);
                    }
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
    sides: &mut Vec<Riverside<f32x4>>,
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

fn add_piece(
    reach: &Reach,
    [from, to]: [Station; 2],
    area: Area,
    sides: &mut Vec<Riverside<f32x4>>,
) {
    let (way, range, step) = (to.place - from.place, area.range_of(reach), spacing(area.level));
    let length = way.length().max(1e-3);
    let slope = (from.surface - to.surface).max(0.0) / length;
    let (along, speed) = (way / length, (SPEEDS.0 + SPEEDS.1 * slope.sqrt()).min(SPEEDS.2));
    let widths = [from, to].map(|end| end.half_width * end.widening);
    let margin = range + widths[0].max(widths[1]);
    let rectangle = [from.place.min(to.place) - margin, from.place.max(to.place) + margin];
    let [per_length, per_range, per_width] =
        [length, range, from.half_width + 0.5 * step].map(f32::recip);
    area.visit(reach.origin, rectangle, |group, [x, z]| {
        let (x, z) = (x - from.place.x, z - from.place.y);
        let (ahead, aside) = (x * along.x + z * along.y, z * along.x - x * along.y);
        let share = (ahead * per_length).fast_max(f32x4::ZERO).fast_min(f32x4::ONE);
        let mix = |a: f32, b: f32| share * (b - a) + a;
        let (past, half_width) = (ahead - share * length, mix(widths[0], widths[1]));
        let distance = (past * past + aside * aside).sqrt();
        let sway = (1.0 - (distance - half_width) * per_range).fast_min(f32x4::ONE);
        let is_near = sway.simd_gt(f32x4::splat(LEAST_SWAY));
        if !is_near.any() {
            return;
        }
        let closeness = sway / (distance * distance * (per_width * per_width) + 0.3);
        let weight = (closeness * closeness * closeness * (half_width + 1.0) * length) & is_near;
        let beyond = distance - half_width.fast_max(f32x4::splat(LEAST_HALF_WIDTH * step));
        let surface = mix(from.surface, to.surface);
        let swell = distance * (1.5 * slope)
            + beyond.fast_max(f32x4::ZERO) * STEEPEST_SPILL
            + HIGHEST_SWELL;

        sides.resize(area.window.area() / LANES, Riverside::NONE);
        let side = &mut sides[group];
        let lower =
            |least: &mut f32x4, new: f32x4| *least = is_near.bitselect(least.fast_min(new), *least);
        lower(&mut side.away, distance - half_width);
        lower(&mut side.away_from_widened, beyond);
        lower(&mut side.highest, surface + swell);
        side.sway = side.sway.fast_max(sway & is_near);
        side.surface += weight * surface;
        side.half_width += weight * mix(from.half_width, to.half_width);
        side.banked += weight * mix(from.banked, to.banked);
        side.inside += weight * mix(from.bend, to.bend) * aside / distance.fast_max(half_width);
        side.plain += weight * reach.plain;
        side.flow[0] += weight * (along.x * speed);
        side.flow[1] += weight * (along.y * speed);
        side.weight += weight;
    });
}

impl Riverside<f32x4> {
    const NONE: Self = Self {
        away: f32x4::INFINITY,
        away_from_widened: f32x4::INFINITY,
        highest: f32x4::INFINITY,
        sway: f32x4::ZERO,
        surface: f32x4::ZERO,
        half_width: f32x4::ZERO,
        banked: f32x4::ZERO,
        inside: f32x4::ZERO,
        plain: f32x4::ZERO,
        weight: f32x4::ZERO,
        flow: [f32x4::ZERO; 2],
    };

    pub fn is_near_any(&self) -> bool {
        self.sway != f32x4::ZERO
    }

    /// False if none of the four is in a river or on its bank.
    #[inline]
    pub fn may_have_shore(&self, spacing: f32) -> bool {
        // No `gravel_width` is more.
        let widest_gravel = self.half_width * 1.2 + 1.5;
        self.away_from_widened.simd_le(widest_gravel.fast_max((SHORE * spacing).into())).any()
    }

    /// One of the four samples, if a river is near it.
    #[inline]
    pub fn lane(&self, lane: usize) -> Option<Riverside<f32>> {
        let own = |field: f32x4| field.as_array()[lane];
        (own(self.sway) > 0.0).then(|| Riverside {
            away: own(self.away),
            away_from_widened: own(self.away_from_widened),
            sway: own(self.sway),
            surface: own(self.surface),
            highest: own(self.highest),
            half_width: own(self.half_width),
            banked: own(self.banked),
            inside: own(self.inside),
            plain: own(self.plain),
            flow: self.flow.map(own),
            weight: own(self.weight),
        })
    }

    fn average(&mut self) {
        let (share, [x, z]) = (1.0 / self.weight, &mut self.flow);
        for sum in [
            &mut self.surface,
            &mut self.half_width,
            &mut self.banked,
            &mut self.inside,
            &mut self.plain,
            x,
            z,
        ] {
            *sum *= share;
        }
    }
}
