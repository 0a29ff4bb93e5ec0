//! What grows where: a rule that depends only on the place and the ground there.

use glam::{DVec2, DVec3, I64Vec2, Vec2, Vec2Swizzles, Vec3Swizzles};

use super::climate::{Climates, Cover, Zone};
use super::habitat::{Habitat, Lots};
use super::noise::{add_noise, random};
use super::{Layer, Species, Specimen};
use crate::heights::{Patch, Shortfall, Terrain, Water};

/// In true-scale metres, like the rest: woods thin out over this height below their line.
const THINNING_BELT: f32 = 300.0;
/// About how wide a stand of one kind of tree is, and a clump of undergrowth.
const STAND: f64 = 170.0;
const CLUMP: f64 = 9.0;
const WIDEST_SQUARES: f64 = 100.0;
/// Nothing is taller than this share of a map's shorter side.
const TALLEST_SHARE: f64 = 0.125;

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
    /// Half the width of its solid part.
    pub fn radius(&self) -> f32 {
        self.height * if self.kind == PropKind::Boulder { 0.65 } else { 0.028 }
    }
}

/// The ground at one place.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub height: f32,
    /// Rise over run.
    pub slope: f32,
    /// Its [`Water::nearness`].
    pub waterside: f32,
}

/// The snow, forests and rocks that suit a terrain. The same place always has the same ones.
#[derive(Clone, Debug)]
pub struct Landscape {
    /// Not placed: all of this is in the source's metres.
    terrain: Terrain,
    pub(crate) water_level: f32,
    /// In metres of the map.
    tallest: f32,
    pub(crate) is_airless: bool,
    /// Metres of the map to one true-scale metre.
    pub(crate) scale: f32,
    pub(crate) climates: Climates,
}

impl Landscape {
    /// In its own climate. Nothing grows below `water_level`.
    pub fn new(terrain: &Terrain, water_level: Option<f32>) -> Self {
        Self::with_cover(terrain, water_level, Cover::default())
    }

    /// The same, with a climate or its lines chosen.
    pub fn with_cover(terrain: &Terrain, water_level: Option<f32>, cover: Cover) -> Self {
        let (scale, is_airless) = (terrain.true_scale(), cover.is_airless(terrain));
        let tallest = terrain.source().data_bounds().map_or(f32::INFINITY, |(first, last)| {
            let extent = (last - first).as_dvec2() * terrain.source().cell_size();
            (extent.min_element() * TALLEST_SHARE) as f32
        });
        let terrain = terrain.clone().placed(Default::default());
        let (climates, water_level) = (
            Climates::new(&terrain, cover, water_level.is_some()),
            water_level.unwrap_or(f32::MIN),
        );
        Self { terrain, water_level, tallest, is_airless, scale, climates }
    }

    /// The same, on ground that [doesn't wait](Terrain::without_waiting).
    pub(crate) fn without_waiting(&self) -> Self {
        Self { terrain: self.terrain.clone().without_waiting(), ..self.clone() }
    }

    /// The heights that trees and rocks may span.
    pub(crate) fn heights(&self) -> (f32, f32) {
        let (lowest, highest) = self.terrain.limits();
        (lowest.max(self.water_level), highest + Layer::Trees.tallest() * self.scale)
    }

    pub(crate) fn zone_at(&self, point: DVec2) -> Zone {
        self.climates.zone_at(&self.terrain, point)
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

    /// How much of a desert a place is. `waterside` is a [`Water::nearness`].
    #[inline]
    pub(crate) fn aridity(&self, zone: Zone, height: f32, waterside: f32) -> f32 {
        self.climates.aridity(zone, height) * (1.0 - waterside / Water::GRAVEL_ENDS).max(0.0)
    }

    /// The share of a place that is forest.
    #[inline]
    pub(crate) fn forest(&self, zone: Zone, woodland: f32, site: Site) -> f32 {
        let Site { height, slope, waterside } = site;
        let below_tree_line = (self.climates.trees.at(zone.warmth) - height) / self.scale;
        let moisture = 1.0 - 2.5 * self.aridity(zone, height, waterside);
        let above_water = (height - self.water_level) / self.scale;
        // Gentle slopes are wooded more than plains, which are grazed.
        let cover = woodland + slope.min(0.4) * 0.7 + waterside * 0.35 - 0.1
            + ((below_tree_line - THINNING_BELT) / 500.0).min(0.0);
        (cover * 4.0)
            .min((0.95 - slope) * 5.0)
            .min((above_water - 2.0) / 4.0)
            .min(moisture)
            .min((Water::GRAVEL_ENDS + 0.1 - waterside) * 10.0)
            .min(below_tree_line / 60.0)
            .clamp(0.0, 1.0)
    }

    /// The trees and rocks whose bases lie in a rectangle of x and z. A rectangle over about
    /// fifty trees' heights wide gets none: to something that large they are only a texture.
    pub fn props(&self, min: DVec2, max: DVec2) -> Vec<Prop> {
        self.plant(Layer::Trees, min, max).0.into_iter().map(Prop::from).collect()
    }

    /// The level of the samples that a layer stands on, and how far apart those are.
    fn footing(&self, layer: Layer) -> (u32, DVec2) {
        let (source, measured) = (self.terrain.source(), self.terrain.without_relief());
        // The finest samples would have to be fetched as far out as the layer is seen.
        let source_of_cost = match layer {
            Layer::Groves => Some(source),
            _ => Some(measured.source()).filter(|it| it.is_streamed()),
        };
        let widest = layer.spacing() / 2.0 * f64::from(self.scale);
        let level = source_of_cost
            .map_or(0, |it| ((widest / it.cell_size().max_element()) as u32).max(1).ilog2());
        // Invented relief is costly to make, and its last level moves the ground by less than roots reach.
        let level = level.max((layer == Layer::Trees && self.terrain.has_relief()).into());
        (level, source.cell_size() * f64::from(1_u32 << level))
    }

    /// Whether the ground under a rectangle's props is in memory. If not, it is asked for.
    pub(crate) fn request(&self, layer: Layer, min: DVec2, max: DVec2) -> bool {
        let (source, (level, step)) = (self.terrain.source(), self.footing(layer));
        source.request(Patch::region(source, level, min / step, max / step))
    }

    /// What a layer has in a rectangle, and why that stands on guessed ground, if it does.
    pub(crate) fn plant(
        &self,
        layer: Layer,
        min: DVec2,
        max: DVec2,
    ) -> (Vec<Specimen>, Option<Shortfall>) {
        let (source, spacing) = (self.terrain.source(), layer.spacing() * f64::from(self.scale));
        let (level, cell) = self.footing(layer);
        let is_too_wide = (max - min).max_element() > WIDEST_SQUARES * spacing;
        let (min, max) = match source.size() {
            Some(size) => {
                (min.max(DVec2::ZERO), max.min((size - 1).as_dvec2() * source.cell_size()))
            }
            None => (min, max),
        };
        if is_too_wide || min.cmpge(max).any() {
            return (Vec::new(), None);
        }
        // Where samples far outnumber props, it is quicker to read only the cell under each.
        let whole = (spacing < 16.0 * cell.min_element() || source.is_streamed() || level > 0)
            .then(|| Patch::of(source, Patch::region(source, level, min / cell, max / cell)));
        let facet_at = |point: DVec2| match &whole {
            Some(patch) => patch.facet(point),
            None => Patch::read(source, point, point).facet(point),
        };
        let (first, last) =
            ((min / spacing).floor().as_i64vec2(), (max / spacing).floor().as_i64vec2());
        let squares = (first.y..=last.y)
            .flat_map(|row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row)));
        let props = squares
            .filter_map(|square| {
                let [x, z, luck, size] = random(square);
                let place = (square.as_dvec2() + Vec2::new(x, z).as_dvec2()) * spacing;
                let facet = (place.cmpge(min) & place.cmplt(max))
                    .all()
                    .then(|| facet_at(place / cell))
                    .filter(|facet| facet.is_solid)?;
                let (base, slope) =
                    (DVec3::new(place.x, facet.height, place.y), (facet.slope / cell).as_vec2());
                let (habitat, traits) =
                    (self.habitat(base, slope.length(), facet.water), random(!square));
                let (species, metres) =
                    self.choose(layer, &habitat, place, Lots { luck, size, leaning: traits[3] })?;
                let height = metres * self.scale;
                (height <= self.tallest).then_some(Specimen {
                    species,
                    base,
                    height,
                    slope,
                    traits,
                })
            })
            .collect();
        (props, whole.and_then(|patch| patch.shortfall))
    }

    fn choose(
        &self,
        layer: Layer,
        habitat: &Habitat,
        place: DVec2,
        lots: Lots,
    ) -> Option<(Species, f32)> {
        let noise = |size: f64| {
            let mut value = [0.0];
            add_noise(place / (size * f64::from(self.scale)), DVec2::ZERO, 2.0, &mut value);
            value[0]
        };
        match layer {
            Layer::Trees => habitat.tree(lots, || noise(STAND)),
            Layer::Groves => habitat.tree(lots, || noise(STAND)).filter(|it| !it.0.is_lying()),
            Layer::Undergrowth => habitat.undergrowth(lots, noise(CLUMP)),
        }
    }

    fn habitat(&self, base: DVec3, slope: f32, water: Water) -> Habitat {
        let (mut woodland, height, zone) = (0.0, base.y as f32, self.zone_at(base.xz()));
        self.woodland(base.xz(), 0.0, std::slice::from_mut(&mut woodland));
        let site = Site { height, slope, waterside: water.nearness };
        Habitat {
            forest: self.forest(zone, woodland, site),
            fertility: self.forest(zone, 1.0, site),
            aridity: self.aridity(zone, height, water.nearness),
            waterside: water.nearness,
            current: water.flow.length(),
            woodland,
            slope,
            below_tree_line: (self.climates.trees.at(zone.warmth) - height) / self.scale,
            is_under_snow: height >= self.climates.snow.at(zone.warmth)
                && zone.warmth != Zone::WARMEST,
            is_under_water: height <= self.water_level.max(water.surface),
            is_airless: self.is_airless,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::geo::{Crs, Georeference};
    use crate::heights::{Endless, Heightmap};
    use crate::landscape::Climate;

    /// A slope at a latitude, which rises by 3 m in each column of about 10 m.
    fn hillside(latitude: f64, columns: u32) -> Terrain {
        let size = UVec2::new(columns, 40);
        let map =
            Heightmap::from_fn(size, DVec2::splat(10.0), |column, _| 3.0 * column as f32).unwrap();
        let to_coordinates =
            Georeference::upright(DVec2::new(7.0, latitude), DVec2::new(1e-4, -1e-4));
        Terrain::new(map).located(&Georeference::new(size, to_coordinates, Crs::wgs_84()))
    }

    /// The heights of the lowest and the highest tree.
    fn woods(terrain: &Terrain, cover: Cover) -> Option<(f64, f64)> {
        let landscape = Landscape::with_cover(terrain, None, cover);
        let strip = |index: u32| {
            landscape.props(
                DVec2::X * f64::from(index) * 500.0,
                DVec2::new(f64::from(index + 1) * 500.0, 400.0),
            )
        };
        let trees = (0..40).flat_map(strip).filter(|prop| prop.kind != PropKind::Boulder);
        trees.map(|tree| (tree.base.y, tree.base.y)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    #[test]
    fn woods_end_where_they_do_at_that_latitude_however_the_map_is_cropped() {
        let top = |terrain: &Terrain, cover| woods(terrain, cover).unwrap().1;
        // The Andes, the Alps and southern Norway.
        for (latitude, line) in
            [(-1.0, 3500.0..4100.0), (46.0, 1800.0..2300.0), (61.0, 600.0..1100.0)]
        {
            assert!(line.contains(&top(&hillside(latitude, 2000), Cover::default())), "{latitude}");
        }
        let alps = hillside(46.0, 2000);
        assert_eq!(woods(&hillside(46.0, 800), Cover::default()), woods(&alps, Cover::default()));
        assert!(top(&alps.clone().exaggerated(1.5), Cover::default()) > 2700.0);
        assert!(woods(&hillside(24.0, 2000), Cover::default()).unwrap().0 > 2000.0);
        assert_eq!(woods(&hillside(80.0, 2000), Cover::default()), None);

        assert!(
            (900.0..1200.0)
                .contains(&top(&alps, Cover { tree_line: Some(1200.0), ..Cover::default() }))
        );
        assert!(top(&alps, Cover { snow_line: Some(500.0), ..Cover::default() }) > 1800.0);
        for climate in [Climate::Desert, Climate::Arctic, Climate::Airless] {
            assert_eq!(woods(&alps, Cover { climate: Some(climate), ..Cover::default() }), None);
        }
    }

    #[test]
    fn ferns_keep_to_the_woods_and_only_stones_lie_high_up_or_on_the_moon() {
        let found = |cover, x: f64| {
            let landscape = Landscape::with_cover(&hillside(46.0, 2000), None, cover);
            let corners = (0..8).map(|step| DVec2::new(x + 100.0 * f64::from(step), 100.0));
            let all = corners
                .flat_map(|corner| landscape.plant(Layer::Undergrowth, corner, corner + 100.0).0);
            let all = Vec::from_iter(all.map(|it| it.species));
            Vec::from_iter(Layer::Undergrowth.species().into_iter().filter(|it| all.contains(it)))
        };
        assert_eq!(found(Cover::default(), 3000.0), Layer::Undergrowth.species());
        assert_eq!(found(Cover::default(), 8000.0), [Species::Stones]);
        assert_eq!(found(Cover::default(), 12_000.0), []);
        assert_eq!(
            found(Cover { climate: Some(Climate::Airless), ..Cover::default() }, 3000.0),
            [Species::Stones]
        );
    }

    #[test]
    fn the_endless_world_has_deserts_and_tundra() {
        let landscape = Landscape::new(&Terrain::new(Endless::new(0)), None);
        let zones = Vec::from_iter(
            (0..100).map(|step| landscape.zone_at(DVec2::X * f64::from(step) * 5e4)),
        );
        assert!(
            zones.iter().any(|zone| zone.dryness >= 1.0)
                && zones.iter().any(|zone| zone.warmth < 430.0)
        );
    }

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
