//! The search for a fine opening view: over a river, toward mountains.

use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec2};

use super::Endless;
use super::reach::Reach;
use crate::heights::{HeightSource, Landscape, Region, Terrain};

/// The continent at the origin is surveyed with samples 1,024 m apart.
const LEVEL: u32 = 10;
const SPACING: f32 = (1 << LEVEL) as f32;
const SIDE: u32 = 176;
/// How far a view is followed, and how much of that is foreground, in samples.
const DEPTH: usize = 15;
const FOREGROUND: usize = 5;
/// In metres: the narrowest river that will do, and one that is as good as any.
const HALF_WIDTHS: (f32, f32) = (4.0, 22.0);
/// Metres from the continent's border. Any nearer, and the first picture would wait for the next one too.
const INLAND: f32 = 42_000.0;
/// Metres from the ground up to the eye, and from the eye to the river.
const EYE_HEIGHT: f32 = 120.0;
const SETBACK: f32 = 480.0;
/// How many of the best views are checked against the true surface.
const FINALISTS: usize = 100;
/// A sixteenth of a turn, written out because sines differ between platforms.
const ASIDE: Vec2 = Vec2::new(0.923_879_5, 0.382_683_43);

struct View {
    /// The river at its foot.
    river: DVec3,
    heading: Vec2,
    score: f32,
}

/// The eye and the point that it looks at.
pub fn find(world: &Endless) -> (DVec3, DVec3) {
    let origin = I64Vec2::splat(-i64::from(SIDE / 2));
    let survey = Survey(world.heights(Region { level: LEVEL, origin, size: UVec2::splat(SIDE) }));
    let continent = world.continents.get(&world.relief, I64Vec2::ZERO);
    let rivers = continent.values().flat_map(|block| &block.reaches);
    let rivers =
        rivers.filter(|reach| reach.ends[0].half_width > HALF_WIDTHS.0 && reach.plain > 0.0);
    let rivers = rivers.filter(|reach| world.relief.coasts.locate(reach.origin).1 > INLAND);
    let mut views =
        Vec::from_iter(rivers.flat_map(|reach| [-1.0, 1.0].map(|way| survey.view(reach, way))));
    // Ties go by place, since a hash map's order is not the same on every platform.
    let by_score =
        |a: &View, b: &View| b.score.total_cmp(&a.score).then(a.river.x.total_cmp(&b.river.x));
    views.sort_unstable_by(by_score);
    views.truncate(FINALISTS);

    let landscape = Landscape::new(&Terrain::new(world.clone()), Some(Endless::WATER_LEVEL));
    views.iter_mut().for_each(|view| view.score *= framing_trees(&landscape, view));
    views.sort_unstable_by(by_score);
    let standpoints =
        views.iter().flat_map(|view| [0.3, -0.3].map(|aside| (view, view.standpoint(aside))));
    let best = standpoints
        .into_iter()
        .find(|&(view, cell)| is_good_footing(world, cell, view.river.y as f32));
    let (heading, cell) =
        best.map_or((Vec2::X, I64Vec2::ZERO), |(view, cell)| (view.heading, cell));
    let ground = world.heights(Region { level: 0, origin: cell, size: UVec2::ONE })[0];
    let eye = DVec3::new(cell.x as f64, (ground + EYE_HEIGHT).into(), cell.y as f64);
    (eye, eye + DVec3::new(heading.x.into(), -0.02, heading.y.into()) * 8000.0)
}

impl View {
    fn place(&self) -> DVec2 {
        DVec2::new(self.river.x, self.river.z)
    }

    fn standpoint(&self, aside: f32) -> I64Vec2 {
        (self.place() + ((self.heading.perp() * aside - self.heading) * SETBACK).as_dvec2())
            .as_i64vec2()
    }
}

/// A factor for a view's score: there should be woods in the picture, but not over the river or underfoot.
fn framing_trees(landscape: &Landscape, view: &View) -> f32 {
    let woods = |metres: f32| {
        let mut woodland = [0.0];
        landscape.woodland(view.place() + (view.heading * metres).as_dvec2(), 0.0, &mut woodland);
        (woodland[0] * 5.0).clamp(0.0, 1.0)
    };
    (1.0 + 0.5 * woods(400.0) + 0.3 * woods(900.0))
        * (1.0 - 0.3 * woods(0.0))
        * (1.0 - 0.3 * woods(-SETBACK))
}

/// Whether a walker or a car could start here, on the river's plain.
fn is_good_footing(world: &Endless, cell: I64Vec2, river: f32) -> bool {
    let reading = world.read(Region { level: 0, origin: cell - 8, size: UVec2::splat(16) }, true);
    let is_level = |height: &f32| (height - reading.heights[0]).abs() < 2.5;
    reading.water.iter().flatten().all(|water| !water.surface.is_finite())
        && reading.heights.iter().all(is_level)
        && (Endless::WATER_LEVEL + 3.0..river + 40.0).contains(&reading.heights[0])
}

/// A square of heights round the origin.
struct Survey(Vec<f32>);

impl Survey {
    /// It is 0 beyond the square.
    fn height(&self, place: Vec2) -> f32 {
        let nearest = (place / SPACING + (SIDE / 2) as f32 + 0.5).as_ivec2();
        let is_within = nearest.min_element() > 0 && nearest.max_element() < SIDE as i32;
        if is_within { self.0[(nearest.y * SIDE as i32 + nearest.x) as usize] } else { 0.0 }
    }

    /// Along a reach: `way` is 1 for downstream and -1 for upstream.
    fn view(&self, reach: &Reach, way: f32) -> View {
        let [from, to] = reach.ends;
        let (place, heading) =
            (reach.origin.as_vec2() + from.place, (to.place - from.place).normalize() * way);
        let [left, ahead, right] = [ASIDE * Vec2::new(1.0, -1.0), Vec2::X, ASIDE]
            .map(|turn| self.sight(place, from.surface + EYE_HEIGHT, turn.rotate(heading)));
        let mountains =
            ahead.mountains + left.mountains.midpoint(right.mountains).min(ahead.mountains);
        let wall = ahead.wall.max(left.wall).max(right.wall);
        let river =
            (from.half_width / HALF_WIDTHS.1).min(1.0) * (reach.plain / from.half_width).min(8.0);
        View {
            river: DVec3::new(place.x.into(), from.surface.into(), place.y.into()),
            heading,
            score: mountains * river / (1.0 + 10.0 * wall),
        }
    }

    fn sight(&self, place: Vec2, eye: f32, heading: Vec2) -> Sight {
        let (mut sight, mut skyline) = (Sight { mountains: 0.0, wall: 0.0 }, f32::MIN);
        for step in 1..=DEPTH {
            let height = self.height(place + heading * step as f32 * SPACING);
            let rise = (height - eye) / (step as f32 * SPACING);
            if rise > skyline && step >= FOREGROUND {
                sight.mountains = sight.mountains.max(height * rise.min(0.24));
            } else if rise > skyline {
                sight.wall = sight.wall.max(rise - 0.12);
            }
            skyline = skyline.max(rise);
        }
        sight
    }
}

/// What is seen along one line.
struct Sight {
    /// How high and how imposing the best summit is.
    mountains: f32,
    /// The slope by which near ground rises too high into the picture.
    wall: f32,
}
