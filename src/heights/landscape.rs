//! What grows where: a rule that depends only on the place and the ground there.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec2Swizzles, Vec3Swizzles};

use super::{Patch, Terrain};

/// A map whose heights are made up is dressed as a model of mountains this high.
const MODEL_RELIEF: f32 = 1300.0;
/// In life-size metres, like the rest.
const LOWEST_SNOW_LINE: f32 = 1750.0;
const BARE_BELT: f32 = 430.0;
/// Each square of this side holds at most one tree or rock.
const SPACING: f64 = 8.0;
const WIDEST_SQUARES: f64 = 100.0;

/// What stands on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropKind {
    /// A fir.
    Conifer,
    /// A tree with a round crown.
    Broadleaf,
    /// A rock.
    Boulder,
}

/// A tree or a rock, in its source's own metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prop {
    /// What it is.
    pub kind: PropKind,
    /// Where it meets the ground.
    pub base: DVec3,
    /// How tall it is.
    pub height: f32,
    /// Random numbers from 0 to 1 that belong to it, to vary its look.
    pub traits: [f32; 4],
}

impl Prop {
    /// In life-size metres.
    pub(crate) const TALLEST: f32 = 23.0;

    /// Half the width of its solid part.
    pub fn radius(&self) -> f32 {
        self.height * if self.kind == PropKind::Boulder { 0.65 } else { 0.028 }
    }
}

/// The snow, forests and rocks that suit a terrain. The same place always has the same ones.
#[derive(Clone, Debug)]
pub struct Landscape {
    /// Not placed: all of this is in the source's metres.
    terrain: Terrain,
    water_level: f32,
    /// Metres of the map to one of life.
    pub(crate) scale: f32,
    pub(crate) snow_line: f32,
}

impl Landscape {
    /// Nothing grows below `water_level`.
    pub fn new(terrain: &Terrain, water_level: Option<f32>) -> Self {
        let (lowest, highest) = terrain.source().range();
        let (scale, snow_line) = if terrain.source().is_to_scale() || highest <= lowest {
            let floor = lowest.max(0.0);
            // Endless ground's range is a bound that few of its peaks come near.
            let share = if terrain.source().size().is_some() { 0.62 } else { 0.45 };
            (1.0, (floor + share * (highest - floor)).max(floor + 900.0).max(LOWEST_SNOW_LINE))
        } else {
            ((highest - lowest) / MODEL_RELIEF, lowest + 0.8 * (highest - lowest))
        };
        let terrain = terrain.clone().placed(Default::default());
        Self { terrain, water_level: water_level.unwrap_or(f32::MIN), scale, snow_line }
    }

    /// The heights that trees and rocks may span.
    pub(crate) fn heights(&self) -> (f32, f32) {
        let (lowest, highest) = self.terrain.source().range();
        (lowest.max(self.water_level), highest.min(self.snow_line) + Prop::TALLEST * self.scale)
    }

    /// How wooded the land would be if it were low and level: below 0 it is open. It is found at
    /// places `spacing` apart, from `first` eastward.
    pub(crate) fn woodland(&self, first: DVec2, spacing: f64, row: &mut [f32]) {
        row.fill(0.13);
        for (size, strength) in [(7000.0, 0.5), (1900.0, 0.9), (430.0, 0.7)] {
            let metres = size * f64::from(self.scale);
            // What is too small for the samples would only speckle them.
            let shown = (metres / spacing - 1.0).min(1.0) as f32;
            if shown > 0.0 {
                let step = DVec2::Y * spacing / metres;
                add_noise(first.yx() / metres + size, step, strength * shown, row);
            }
        }
    }

    /// The share of a place that is forest. `slope` is rise over run.
    #[inline]
    pub(crate) fn forest(&self, woodland: f32, height: f32, slope: f32) -> f32 {
        let below_tree_line = (self.snow_line - height) / self.scale - BARE_BELT;
        let above_water = (height - self.water_level) / self.scale;
        // Gentle slopes are wooded more than plains, which are grazed.
        let cover =
            woodland + slope.min(0.4) * 0.7 - 0.1 + (below_tree_line / 500.0 - 0.6).min(0.0);
        (cover * 4.0).min((0.95 - slope) * 5.0).min((above_water - 2.0) / 4.0).clamp(0.0, 1.0)
    }

    /// The trees and rocks whose bases lie in a rectangle of x and z. A rectangle over about
    /// fifty trees' heights wide gets none: to something that large they are only a texture.
    pub fn props(&self, min: DVec2, max: DVec2) -> Vec<Prop> {
        let (source, spacing) = (self.terrain.source(), SPACING * f64::from(self.scale));
        let cell = source.cell_size();
        let is_too_wide = (max - min).max_element() > WIDEST_SQUARES * spacing;
        let (min, max) = match source.size() {
            Some(size) => (min.max(DVec2::ZERO), max.min((size - 1).as_dvec2() * cell)),
            None => (min, max),
        };
        if is_too_wide || min.cmpge(max).any() {
            return Vec::new();
        }
        // Where samples far outnumber props, it is quicker to read only the cell under each.
        let whole = (spacing < 16.0 * cell.min_element())
            .then(|| Patch::read(source, min / cell, max / cell));
        let facet_at = |point: DVec2| match &whole {
            Some(patch) => patch.facet(point),
            None => Patch::read(source, point, point).facet(point),
        };
        let (first, last) =
            ((min / spacing).floor().as_i64vec2(), (max / spacing).floor().as_i64vec2());
        let squares = (first.y..=last.y)
            .flat_map(|row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)));
        squares
            .filter_map(|square| {
                let [x, z, luck, size] = random(square);
                let place = (square.as_dvec2() + Vec2::new(x, z).as_dvec2()) * spacing;
                let facet = (place.cmpge(min) & place.cmplt(max))
                    .all()
                    .then(|| facet_at(place / cell))
                    .filter(|facet| facet.is_solid)?;
                let slope = (facet.slope / cell).length() as f32;
                self.prop(
                    DVec3::new(place.x, facet.height, place.y),
                    slope,
                    luck,
                    size,
                    random(!square),
                )
            })
            .collect()
    }

    fn prop(
        &self,
        base: DVec3,
        slope: f32,
        luck: f32,
        size: f32,
        traits: [f32; 4],
    ) -> Option<Prop> {
        let (mut woodland, height) = (0.0, base.y as f32);
        self.woodland(base.xz(), 0.0, std::slice::from_mut(&mut woodland));
        let forest = self.forest(woodland, height, slope);
        // A few trees stray into the open, wherever a forest could grow.
        let strays = 0.012 * self.forest(1.0, height, slope);
        let below_snow = (self.snow_line - height) / self.scale;
        let (kind, metres) = if luck < (forest * forest * 0.9).max(strays) {
            let is_lowland = below_snow - 1350.0 + 900.0 * (traits[3] - 0.5) > woodland * 900.0;
            if is_lowland {
                (PropKind::Broadleaf, 9.0 + 8.0 * size)
            } else {
                (PropKind::Conifer, 11.0 + 12.0 * size)
            }
        } else if 1.0 - luck < 0.006 + 0.06 * slope
            && slope < 0.7
            && below_snow > 0.0
            && height > self.water_level
        {
            (PropKind::Boulder, 0.5 + 2.4 * size.powi(4))
        } else {
            return None;
        };
        Some(Prop { kind, base, height: metres * self.scale, traits })
    }
}

/// Random bits that belong to one square of a lattice.
pub(crate) fn scramble(square: I64Vec2) -> u64 {
    let mut bits = (square.x as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ (square.y as u64).wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
    for _ in 0..2 {
        bits = (bits ^ bits >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    }
    bits ^ bits >> 32
}

/// Four numbers from 0 to 1.
fn random(square: I64Vec2) -> [f32; 4] {
    bytemuck::cast::<_, [u16; 4]>(scramble(square)).map(|part| f32::from(part) / 65536.0)
}

/// Adds smooth noise, of a wavelength of about two, at places along a line. They are under one apart,
/// so most share their corners with the last.
fn add_noise(first: DVec2, step: DVec2, strength: f32, row: &mut [f32]) {
    // Skewed, so that the lattice doesn't line up with the compass.
    let [first, step] = [first, step].map(|place| place + place.perp() * 0.45);
    let corners_of = |square: I64Vec2| {
        [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].map(|way| random(square + way)[0])
    };
    let (mut square, mut within) = (first.floor().as_i64vec2(), first.fract_gl());
    let mut corners = corners_of(square);
    for value in row {
        let crossed =
            I64Vec2::from(within.cmpge(DVec2::ONE)) - I64Vec2::from(within.cmplt(DVec2::ZERO));
        if crossed != I64Vec2::ZERO {
            (square, within) = (square + crossed, within - crossed.as_dvec2());
            corners = corners_of(square);
        }
        let ease = (within * within * (3.0 - 2.0 * within)).as_vec2();
        let [north, south] =
            [0, 2].map(|at| corners[at] + (corners[at + 1] - corners[at]) * ease.x);
        *value += (north + (south - north) * ease.y - 0.5) * strength;
        within += step;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heights::Endless;

    #[test]
    fn props_stand_on_dry_ground_and_do_not_depend_on_the_rectangle_asked_for() {
        let world = Endless::new(3);
        let (corner, terrain) = (world.viewpoint().0.xz(), Terrain::new(world));
        let landscape = Landscape::new(&terrain, Some(0.0));
        let all = landscape.props(corner, corner + 400.0);
        assert!(all.len() > 10);
        for prop in all.iter().step_by(all.len() / 10) {
            assert!(
                (terrain.height_at(prop.base.x, prop.base.z).unwrap() - prop.base.y).abs() < 1e-2
            );
            assert!(prop.base.y > 0.0);
            assert!(landscape.props(prop.base.xz() - 3.0, prop.base.xz() + 5.0).iter().any(
                |again| {
                    again.base.distance(prop.base) < 1e-3
                        && (again.kind, again.traits) == (prop.kind, prop.traits)
                }
            ));
        }
    }
}
