//! The search for a fine opening view.

use glam::{DVec3, I64Vec2, UVec2, Vec2};

use super::Endless;
use crate::heights::{HeightSource, Landscape, Region, Terrain};

/// Where the highest range is looked for: 200 km by 200 km round the origin.
const COUNTRY: Region = Region { level: 12, origin: I64Vec2::splat(-24), size: UVec2::splat(48) };
/// The survey of that range has samples 512 m apart.
const LEVEL: u32 = 9;
const SPACING: f32 = (1 << LEVEL) as f32;
const SIDE: u32 = 208;
/// How far a view is followed, in samples.
const DEPTH: usize = 30;
/// How much of that is foreground.
const FOREGROUND: usize = 11;
/// Water within this many samples mirrors the mountains, and counts for more.
const MIRROR: usize = 3;
/// Samples between the places that are tried.
const STRIDE: usize = 2;
/// Directions that are tried at each place.
const HEADINGS: usize = 16;
/// Metres from the ground up to the eye.
const EYE_HEIGHT: f32 = 120.0;
/// How many of the best views are checked against the true surface.
const FINALISTS: usize = 120;

/// The eye and the point that it looks at.
pub fn find(world: &Endless) -> (DVec3, DVec3) {
    let summits = COUNTRY.cells().zip(world.heights(COUNTRY));
    let summit = summits.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(I64Vec2::ZERO, |(cell, _)| cell);
    let origin = (summit >> LEVEL) - i64::from(SIDE / 2);
    let survey = Survey(world.heights(Region { level: LEVEL, origin, size: UVec2::splat(SIDE) }));

    let inner = (DEPTH + 1..SIDE as usize - DEPTH - 1).step_by(STRIDE);
    let places =
        inner.clone().flat_map(|z| inner.clone().map(move |x| Vec2::new(x as f32, z as f32)));
    let places = places.filter(|&place| survey.is_dry_and_gentle(place));
    let mut views: Vec<_> = places.map(|place| survey.best_view(place)).collect();
    views.sort_by(|a, b| b.score.total_cmp(&a.score));

    let landscape = Landscape::new(&Terrain::new(world.clone()), Some(Endless::WATER_LEVEL));
    let mut finalists: Vec<_> = (views.iter().take(FINALISTS))
        .map(|view| {
            let cell = (origin + view.place.as_i64vec2()) << LEVEL;
            (view.score * framing_trees(&landscape, cell, view.heading), cell, view.heading)
        })
        .collect();
    finalists.sort_by(|a, b| b.0.total_cmp(&a.0));
    let best = finalists.into_iter().find(|&(_, cell, _)| is_good_footing(world, cell));
    let (_, cell, heading) = best.unwrap_or((0.0, summit, Vec2::X));
    let ground = world.heights(Region { level: 0, origin: cell, size: UVec2::ONE })[0];
    let eye = DVec3::new(cell.x as f64, (ground + EYE_HEIGHT).into(), cell.y as f64);
    (eye, eye + DVec3::new(heading.x.into(), 0.04, heading.y.into()) * 8000.0)
}

/// A factor for a view's score: woods should stand at the foot of the picture, but not underfoot.
fn framing_trees(landscape: &Landscape, cell: I64Vec2, heading: Vec2) -> f32 {
    let woods = |metres: f32| {
        let mut woodland = [0.0];
        landscape.woodland(cell.as_dvec2() + (heading * metres).as_dvec2(), 0.0, &mut woodland);
        (woodland[0] * 5.0).clamp(0.0, 1.0)
    };
    (1.0 + woods(400.0) + 0.5 * woods(600.0)) * (1.0 - 0.2 * woods(0.0))
}

/// Whether a walker or a car could start here. The survey is too coarse to show ponds and knolls.
fn is_good_footing(world: &Endless, cell: I64Vec2) -> bool {
    let heights = world.heights(Region { level: 0, origin: cell - 8, size: UVec2::splat(16) });
    heights
        .iter()
        .all(|height| *height > Endless::WATER_LEVEL + 3.0 && (height - heights[0]).abs() < 2.5)
}

struct View {
    place: Vec2,
    heading: Vec2,
    score: f32,
}

/// What is seen along one line.
struct Sight {
    heading: Vec2,
    /// How high and how imposing the best summit is.
    mountains: f32,
    /// Samples of lake in the foreground.
    water: f32,
    /// The slope by which near ground rises too high into the picture.
    wall: f32,
}

/// A square of heights. Places are counted in samples from its corner.
struct Survey(Vec<f32>);

impl Survey {
    fn height(&self, place: Vec2) -> f32 {
        let nearest = (place + 0.5).as_ivec2();
        self.0[(nearest.y * SIDE as i32 + nearest.x) as usize]
    }

    fn is_dry_and_gentle(&self, place: Vec2) -> bool {
        let here = self.height(place);
        let is_level = |step: &Vec2| (self.height(place + *step) - here).abs() < 0.12 * SPACING;
        (15.0..150.0).contains(&(here - Endless::WATER_LEVEL))
            && [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].iter().all(is_level)
    }

    fn best_view(&self, place: Vec2) -> View {
        // A sixteenth of a turn, written out because sines differ between platforms.
        let turn = Vec2::new(0.923_879_5, 0.382_683_43);
        let mut heading = Vec2::X;
        let sights: [_; HEADINGS] = std::array::from_fn(|_| {
            heading = turn.rotate(heading);
            self.sight(place, heading)
        });
        let mut best = View { place, heading, score: 0.0 };
        for (index, ahead) in sights.iter().enumerate() {
            let [left, right] = [HEADINGS - 1, 1].map(|turn| &sights[(index + turn) % HEADINGS]);
            let mountains =
                ahead.mountains + (0.5 * (left.mountains + right.mountains)).min(ahead.mountains);
            let water = ahead.water + 0.5 * (left.water + right.water);
            let wall = ahead.wall.max(left.wall).max(right.wall);
            let score = mountains * (1.0 + 0.25 * water.min(12.0)) / (1.0 + 10.0 * wall);
            if score > best.score {
                best = View { place, heading: ahead.heading, score };
            }
        }
        best
    }

    fn sight(&self, place: Vec2, heading: Vec2) -> Sight {
        let eye = self.height(place) + EYE_HEIGHT;
        let mut sight = Sight { heading, mountains: 0.0, water: 0.0, wall: 0.0 };
        let mut skyline = f32::MIN;
        for step in 1..=DEPTH {
            let height = self.height(place + heading * step as f32);
            let rise = (height.max(Endless::WATER_LEVEL) - eye) / (step as f32 * SPACING);
            if rise > skyline {
                skyline = rise;
                if step >= FOREGROUND {
                    sight.mountains = sight.mountains.max(height * rise.min(0.24));
                } else if height < Endless::WATER_LEVEL {
                    sight.water += if step <= MIRROR { 2.0 } else { 0.6 };
                } else {
                    sight.wall = sight.wall.max(rise - 0.15);
                }
            }
        }
        sight
    }
}
