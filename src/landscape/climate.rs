//! How cold and how dry each place is, and so where its snow and its trees end.

use glam::{DVec2, Vec2};

use super::noise::add_noise;
use crate::geo::LatLon;
use crate::heights::Terrain;

/// The height of lasting snow in summer, in metres, by degrees from the equator. It is highest in the subtropics.
const SNOW_LINES: [(f32, f32); 10] = [
    (0.0, 4900.0),
    (22.0, 5600.0),
    (28.0, 5300.0),
    (37.0, 3900.0),
    (42.0, 3000.0),
    (46.0, 2850.0),
    (60.0, 1500.0),
    (70.0, 800.0),
    (78.0, 150.0),
    (82.0, 0.0),
];
/// The great deserts, as ovals in degrees: the middle's latitude and longitude, and the reach north and east.
const DESERTS: [[f32; 4]; 14] = [
    [23.0, -3.0, 11.0, 20.0],  // The western Sahara
    [23.0, 22.0, 11.5, 24.0],  // The eastern Sahara
    [24.0, 46.0, 14.0, 14.0],  // Arabia
    [9.0, 45.0, 6.0, 7.0],     // The Horn of Africa
    [30.0, 63.0, 7.5, 14.0],   // Iran to the Thar
    [42.0, 61.0, 6.0, 11.0],   // Karakum and Kyzylkum
    [39.5, 85.0, 4.0, 11.0],   // Taklamakan
    [42.5, 103.0, 5.5, 13.0],  // Gobi
    [-25.0, 19.0, 8.0, 8.0],   // Namib and Kalahari
    [-25.0, 130.0, 9.0, 18.0], // Australia
    [34.0, -113.5, 8.5, 6.0],  // Sonora, Mojave and the Great Basin
    [28.5, -104.5, 6.0, 4.0],  // Chihuahua
    [-22.0, -70.0, 9.5, 4.0],  // Atacama
    [-45.0, -68.0, 7.0, 3.5],  // Patagonia
];
/// The dryness in a desert's middle.
const DRIEST: f32 = 2.6;
/// In the endless world: the snow line round the origin, how far it swings, and the metres between climates.
const ENDLESS_SNOW_LINE: (f32, f32) = (1890.0, 1890.0);
const ENDLESS_ZONE: f64 = 260_000.0;
/// A map whose heights are made up has alpine snow above this share of its relief.
const MODEL_SNOW_LINE: f32 = 0.8;

/// What a landscape is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Climate {
    /// Conifers to 2,000 m, meadows, and snow from 2,850 m.
    Alpine,
    /// Broadleaves and then conifers to 3,200 m, and snow from 4,200 m.
    Temperate,
    /// Sand, scrub and red rock.
    Desert,
    /// Tundra with no trees, and snow from 400 m.
    Arctic,
    /// Grey dust and rocks, under a black sky.
    Airless,
}

/// What covers the ground. Whatever is `None` follows the body, the place and the true height; a map
/// that doesn't say where it lies is alpine, and the endless world passes through all but the airless climate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cover {
    /// One climate for all of it.
    pub climate: Option<Climate>,
    /// The height above which snow lies, in the source's own metres. Woods stay where they were.
    pub snow_line: Option<f32>,
    /// The height at which woods end, likewise.
    pub tree_line: Option<f32>,
}

impl Cover {
    /// Whether a terrain has no air under it, and nothing grows.
    pub fn is_airless(&self, terrain: &Terrain) -> bool {
        self.climate.map_or(terrain.is_airless(), |climate| climate == Climate::Airless)
    }
}

/// The climate of one place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Zone {
    /// The true height of lasting snow, from 0 to [`Zone::WARMEST`].
    pub warmth: f32,
    /// From 0 to 1, at sea level. Above 1, mountains don't make it any wetter.
    pub dryness: f32,
}

impl Zone {
    pub const WARMEST: f32 = 6375.0;

    const fn of(climate: Climate) -> Self {
        let (warmth, dryness) = match climate {
            Climate::Alpine => (2850.0, 0.0),
            Climate::Temperate => (4200.0, 0.0),
            Climate::Desert => (Self::WARMEST, 9.0),
            Climate::Arctic => (400.0, 0.0),
            Climate::Airless => (Self::WARMEST, 9.0),
        };
        Self { warmth, dryness }
    }

    fn on_earth(place: LatLon) -> Self {
        let (point, degrees) =
            (Vec2::new(place.latitude as f32, place.longitude as f32), place.latitude.abs() as f32);
        let inside = |oval: &[f32; 4]| {
            1.0 - ((point - Vec2::from_slice(oval)) / Vec2::from_slice(&oval[2..])).length_squared()
        };
        let after =
            SNOW_LINES.partition_point(|line| line.0 <= degrees).clamp(1, SNOW_LINES.len() - 1);
        let ((from, lower), (to, higher)) = (SNOW_LINES[after - 1], SNOW_LINES[after]);
        Self {
            warmth: lower + (higher - lower) * ((degrees - from) / (to - from)).min(1.0),
            dryness: DRIEST * DESERTS.iter().map(inside).fold(0.0, f32::max),
        }
    }

    fn of_endless(point: DVec2) -> Self {
        let mut swing = [0.0];
        add_noise(point / ENDLESS_ZONE, DVec2::ZERO, 3.2, &mut swing);
        // Every world starts in the same climate.
        let swing = swing[0].clamp(-1.0, 1.0)
            * (point.length() / ENDLESS_ZONE - 0.7).clamp(0.0, 1.0) as f32;
        Self {
            warmth: ENDLESS_SNOW_LINE.0
                + ENDLESS_SNOW_LINE.1 * swing * if swing > 0.0 { 1.5 } else { 0.9 },
            dryness: (3.5 * (swing - 0.45)).max(0.0),
        }
    }
}

/// A height in the source's metres that is so many times a zone's warmth, and so much more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contour(pub Vec2);

impl Contour {
    pub fn at(self, warmth: f32) -> f32 {
        self.0.x * warmth + self.0.y
    }
}

/// A terrain's climates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Climates {
    /// If it has only one.
    fixed: Option<Zone>,
    /// Where snow would lie of itself, where it does, and where woods end.
    pub frost: Contour,
    pub snow: Contour,
    pub trees: Contour,
    /// From the source's metres to true heights, as a factor and a sum.
    to_true: Vec2,
    /// Whether what lies below sea level is the sea's floor, laid bare.
    has_sea_floor: bool,
}

impl Climates {
    pub fn new(terrain: &Terrain, cover: Cover, has_water: bool) -> Self {
        let (source, (lowest, highest)) = (terrain.source(), terrain.source().range());
        let is_model = !source.is_to_scale() && highest > lowest;
        let is_located =
            !is_model && terrain.chart().is_some_and(|it| it.georeference.bounds().is_some());
        let usual = (!is_located && source.size().is_some()).then_some(Climate::Alpine);
        let climate = cover.climate.or(terrain.is_airless().then_some(Climate::Airless)).or(usual);
        let (scale, sea_level) = match is_model {
            true => {
                (MODEL_SNOW_LINE * (highest - lowest) / Zone::of(Climate::Alpine).warmth, lowest)
            }
            false => (terrain.exaggeration(), 0.0),
        };
        let natural =
            |factor: f32, below: f32| Contour(Vec2::new(factor * scale, sea_level - below * scale));
        let level = |height: f32| Contour(Vec2::new(0.0, height));
        // The endless world's mountains are low for their look, and have less room between woods and snow.
        let trees = if climate.is_none() && !is_located {
            natural(1.0, 430.0)
        } else {
            natural(0.87, 450.0)
        };
        Self {
            fixed: climate.map(Zone::of),
            frost: natural(1.0, 0.0),
            snow: cover.snow_line.map_or(natural(1.0, 0.0), level),
            trees: cover.tree_line.map_or(trees, level),
            to_true: Vec2::new(1.0, -sea_level) / scale,
            has_sea_floor: is_located && !has_water,
        }
    }

    /// At an x and z in the source's metres.
    pub fn zone_at(&self, terrain: &Terrain, point: DVec2) -> Zone {
        self.fixed.unwrap_or_else(|| match terrain.chart() {
            Some(chart) => chart.place_of(point).map_or(Zone::default(), Zone::on_earth),
            None => Zone::of_endless(point),
        })
    }

    /// From 0 to 1: how much of a desert a place is. Mountains catch rain, and nothing grows on the sea's floor.
    #[inline]
    pub fn aridity(&self, zone: Zone, height: f32) -> f32 {
        let height = height * self.to_true.x + self.to_true.y;
        let sunken = if self.has_sea_floor { -(height + 15.0) / 40.0 } else { 0.0 };
        (zone.dryness - (height - 500.0).max(0.0) / 1400.0).max(sunken).clamp(0.0, 1.0)
    }
}
