//! Chooses where a walker or a car comes down: where the camera looks, on dry and gentle ground,
//! in the open and away from the map's edge.

use std::f64::consts::TAU;

use escarp::Camera;
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::heights::{Landscape, PropKind, Terrain};

use crate::framing;

/// Rings are searched from 4 cells out to 25,000, each this much wider than the last.
const FIRST_RING_CELLS: f64 = 4.0;
const GROWTH: f64 = 1.2;
const RINGS: i32 = 49;
const SPOKES: u32 = 16;
/// Metres above the sea at which a shore begins.
const FREEBOARD: f32 = 1.0;
/// Open ground has no tree within this many metres.
const OPEN: f64 = 40.0;
/// The ground is judged this many metres to each side of a site.
const ROOM: f64 = 12.0;
/// Rise over run: what is pleasant to drive, and what the car can still climb.
const GENTLE: f64 = 0.2;
const CLIMBABLE: f64 = 0.45;
/// Ground further off than this many times the camera's height over it is only scenery. So a
/// camera that is nearly down lands nearly where it is.
const FURTHEST_AIM: f64 = 8.0;
/// A better site is sought within this share of the way to where the camera looks.
const SEARCHED_SHARE: f64 = 0.25;

pub struct Landing<'a> {
    pub terrain: &'a Terrain,
    pub water_level: Option<f32>,
    /// Present if there are trees.
    pub landscape: Option<Landscape>,
}

pub struct Site {
    pub ground: DVec3,
    /// The way to face, if water had to be left to get here.
    pub away_from_water: Option<DVec3>,
}

impl Landing<'_> {
    /// The place that a flying camera means, and how far from it a landing may be.
    pub fn aim(&self, camera: &Camera) -> Option<(DVec3, f64)> {
        let eye = camera.position;
        let below = self.ground_at(eye.xz());
        let limit = below.map_or(f64::INFINITY, |ground| FURTHEST_AIM * (eye.y - ground.y));
        let half_height = f64::from(camera.fov / 2.0).to_radians().tan();
        // The middle of the picture, and failing that lower down in it.
        let seen = [0.0, 0.5, 0.9].into_iter().find_map(|down| {
            let way = camera.forward() - camera.up() * down * half_height;
            Some(self.terrain.cast_ray(eye, way, limit)?.position)
        });
        let place = seen.or(below).or_else(|| framing::middle(self.terrain.source()))?;
        Some((place, SEARCHED_SHARE * place.distance(eye)))
    }

    /// The best site within `reach` of a place, or of the dry land that is nearest to it.
    pub fn site(&self, place: DVec3, reach: f64) -> Option<Site> {
        let mut dry = self.around(place, f64::INFINITY).find(|&ground| self.is_dry(ground))?;
        let is_wet = self.ground_at(place.xz()).is_some_and(|ground| !self.is_dry(ground));
        if is_wet {
            dry = self.shore_between(place, dry);
        }
        let away_from_water = is_wet.then(|| (dry - place).with_y(0.0).normalize());

        // Better some way off than on a cliff.
        let near = || self.around(dry, reach.max(2.0 * OPEN)).filter(|&it| self.is_dry(it));
        let slopes: Vec<_> = near().filter_map(|it| Some((it, self.slope(it)?))).collect();
        let within = |most: f64| slopes.iter().filter(move |it| it.1 <= most).map(|it| it.0);
        // A shore is open already.
        let is_open =
            |&ground: &DVec3| !is_wet && ground.distance(dry) <= reach && self.is_open(ground);
        let least_steep = || slopes.iter().min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        let best = (within(GENTLE).find(is_open))
            .or_else(|| within(CLIMBABLE).find(is_open))
            .or_else(|| within(CLIMBABLE).next())
            .or_else(least_steep);
        Some(Site { ground: best.unwrap_or(dry), away_from_water })
    }

    /// The rings lie far apart, so this closes in on the water's edge.
    fn shore_between(&self, mut wet: DVec3, mut dry: DVec3) -> DVec3 {
        for _ in 0..5 {
            let middle = wet.midpoint(dry);
            match self.ground_at(middle.xz()).filter(|&ground| self.is_dry(ground)) {
                Some(ground) => dry = ground,
                None => wet = middle,
            }
        }
        dry
    }

    fn ground_at(&self, DVec2 { x, y: z }: DVec2) -> Option<DVec3> {
        Some(DVec3::new(x, self.terrain.height_at(x, z)?, z))
    }

    fn is_dry(&self, ground: DVec3) -> bool {
        self.water_level
            .is_none_or(|sea| self.terrain.water_at(ground.x, ground.z, sea + FREEBOARD).is_none())
    }

    fn is_open(&self, ground: DVec3) -> bool {
        self.landscape.as_ref().is_none_or(|landscape| {
            let props = landscape.props(ground.xz() - OPEN, ground.xz() + OPEN);
            props.iter().all(|prop| prop.kind == PropKind::Boulder)
        })
    }

    /// The steepest that the ground is round a site; `None` at the map's edge or a hole's.
    fn slope(&self, ground: DVec3) -> Option<f64> {
        let ways = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        ways.into_iter().try_fold(0.0, |steepest: f64, way| {
            let place = ground.xz() + way * ROOM;
            let normal = self.terrain.normal_at(place.x, place.y)?;
            Some(steepest.max(normal.xz().length() / normal.y))
        })
    }

    /// The ground at a place and round it, the nearest first.
    fn around(&self, place: DVec3, reach: f64) -> impl Iterator<Item = DVec3> {
        let first_radius = FIRST_RING_CELLS * self.terrain.source().cell_size().min_element();
        let radii = (0..RINGS).map(move |ring| first_radius * GROWTH.powi(ring));
        let offsets = radii.take_while(move |&radius| radius <= reach).flat_map(|radius| {
            let angle = |spoke: u32| TAU * f64::from(spoke) / f64::from(SPOKES);
            (0..SPOKES).map(move |spoke| DVec2::from_angle(angle(spoke)) * radius)
        });
        let all = std::iter::once(DVec2::ZERO).chain(offsets);
        all.filter_map(move |offset| self.ground_at(place.xz() + offset))
    }
}

#[cfg(test)]
mod tests {
    use escarp::glam::{UVec2, dvec3};
    use escarp::heights::Heightmap;

    use super::*;

    /// 4 km square.
    fn map(height: impl Fn(f32) -> f32) -> Terrain {
        let height = |column, _| height(column as f32 * 10.0);
        Terrain::new(Heightmap::from_fn(UVec2::splat(400), DVec2::splat(10.0), height).unwrap())
    }

    fn land(landing: &Landing, eye: DVec3, target: DVec3) -> Option<DVec3> {
        let (place, reach) = landing.aim(&Camera::looking_at(eye, target))?;
        Some(landing.site(place, reach)?.ground)
    }

    #[test]
    fn a_camera_outside_lands_where_it_looks_but_not_on_a_cliff_or_under_water() {
        let terrain = map(|x| (x - 1900.0).clamp(0.0, 200.0) * 2.0);
        let dry = Landing { terrain: &terrain, water_level: None, landscape: None };
        let eye = dvec3(2000.0, 3000.0, 7000.0);
        let plain = dvec3(1000.0, 0.0, 2500.0);
        assert!(land(&dry, eye, plain).unwrap().distance(plain) < 0.01);

        let cliff = dvec3(2000.0, 200.0, 2000.0);
        let beside = land(&dry, eye, cliff).unwrap();
        assert!((beside.x - 2000.0).abs() > 110.0 && beside.xz().distance(cliff.xz()) < 150.0);

        let skyward = land(&dry, eye, eye + DVec3::Y).unwrap();
        assert!(skyward.xz().distance(DVec2::splat(2000.0)) < 200.0, "{skyward}");
        assert_eq!(land(&Landing { water_level: Some(500.0), ..dry }, eye, plain), None);
    }

    #[test]
    fn a_high_camera_glides_clear_of_trees_and_a_low_one_does_not() {
        let terrain = map(|_| 100.0);
        let landscape = Landscape::new(&terrain, None);
        let mut trees = landscape.props([1600.0; 2].into(), [2390.0; 2].into());
        trees.retain(|prop| prop.kind != PropKind::Boulder);
        let from_centre = |base: DVec3| base.xz().distance(DVec2::splat(2000.0)) as u32;
        let tree =
            trees.iter().map(|tree| tree.base).min_by_key(|&base| from_centre(base)).unwrap();
        let landing = Landing { terrain: &terrain, water_level: None, landscape: Some(landscape) };

        let open = land(&landing, tree + DVec3::Y * 1500.0, tree).unwrap();
        assert!(trees.iter().all(|tree| tree.base.xz().distance(open.xz()) >= OPEN));
        assert!(land(&landing, tree + DVec3::Y * 5.0, tree).unwrap().distance(tree) < 0.01);
    }
}
