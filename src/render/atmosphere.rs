//! The colours of the sky and of sunlight, from Rayleigh and Mie scattering and ozone's absorption.
//! They are worked out again only when the sun's elevation changes.

use std::f32::consts::PI;

use glam::{UVec2, Vec3};
use half::f16;

use super::multiple_scattering::scattered_again;
use crate::geo::LocalFrame;
use crate::terrain::Ground;

/// Bearings from the sun, by elevations.
pub const TABLE_SIZE: UVec2 = UVec2::new(32, 48);

/// Lengths are kilometres, and coefficients are per kilometre at sea level.
pub const PLANET_RADIUS: f32 = 6360.0;
pub const AIR_DEPTH: f32 = 60.0;
const VIEW_HEIGHT: f32 = 0.8;
const CLOUD_HEIGHT: f32 = 5.0;
pub const RAYLEIGH: Vec3 = Vec3::new(5.8e-3, 13.6e-3, 33.1e-3);
pub const RAYLEIGH_HEIGHT: f32 = 8.0;
pub const MIE: f32 = 7e-3;
pub const MIE_HEIGHT: f32 = 1.2;
const MIE_FORWARDNESS: f32 = 0.76;
/// The share of light that the ozone layer takes from straight above, and the layer's height and half of its depth.
/// A low sun's long way through it is what makes twilight blue.
const OZONE: Vec3 = Vec3::new(0.033, 0.035, 0.002);
const OZONE_LAYER: (f32, f32) = (25.0, 10.0);
/// As on a camera set for daylight, which takes the yellow out of a high sun.
const WHITE_BALANCE: Vec3 = Vec3::new(0.965, 1.0, 1.06);
const STEPS: usize = 14;
/// The sine of the sun's elevation below which a full moon, opposite to it, casts the shadows.
pub const NIGHTFALL: f32 = -0.11;
/// Far brighter and bluer than it is, as an eye that has adapted sees it.
const MOONLIGHT: Vec3 = Vec3::new(4e-4, 6e-4, 1e-3);
/// A map that is this many metres wide is seen whole only from space.
const WIDE_MAP: f64 = 1e6;
/// In metres: the air is seen more and more from outside as the eye rises from the first height to the second.
const LEAVING_AIR: (f64, f64) = (12_000.0, 60_000.0);

/// Whether the air is drawn from outside too. Round a smaller map, the sky is a better backdrop than the void.
pub fn is_seen_from_space(ground: &Ground) -> bool {
    ground
        .terrain
        .curve()
        .is_some_and(|chart| chart.extent().max_element() > WIDE_MAP || chart.turn().is_some())
}

/// From 0 to 1: how far an eye has left the air.
pub fn aloft(ground: &Ground, frame: &LocalFrame) -> f32 {
    let share = (frame.eye().y - LEAVING_AIR.0) / (LEAVING_AIR.1 - LEAVING_AIR.0);
    if is_seen_from_space(ground) { share.clamp(0.0, 1.0) as f32 } else { 0.0 }
}

/// All light here is already multiplied by the exposure.
#[derive(Default)]
pub struct Atmosphere {
    /// Rows from the horizon up. Both axes are square roots, so that texels crowd where the colour
    /// changes fastest.
    pub table: Vec<[f16; 4]>,
    /// What a white surface gives back when it faces the sun, and when it faces the sky in shade.
    pub sun_light: Vec3,
    pub sky_light: Vec3,
    /// The same in shade, facing up and facing down, with the sunlight that the ground throws back.
    pub ambient: (Vec3, Vec3),
    /// What facing the brighter side of the sky adds to that.
    pub side_light: Vec3,
    /// `sun_light` up among the clouds, where the sun sets later.
    pub cloud_light: Vec3,
    /// From 0 to 1: how far the stars have come out.
    pub stars: f32,
}

impl Atmosphere {
    /// A black sky, a white sun, and only the light that the ground throws back.
    pub fn airless(sun_height: f32) -> Self {
        let sun_light = Vec3::splat(2.4 + 2.0 * (1.0 - sun_height.abs()).powi(4));
        let bounce = sun_light * (0.012 + 0.04 * sun_height.max(0.0));
        Self {
            table: vec![[f16::ZERO; 4]; TABLE_SIZE.element_product() as usize],
            sun_light: sun_light * ((sun_height + 0.08) * 50.0).clamp(0.0, 1.0),
            sky_light: bounce,
            ambient: (bounce, bounce),
            ..Default::default()
        }
    }

    /// `sun_height` is the sine of its elevation. By `moonlight`, the table's bearings and `sun_light` are the moon's.
    pub fn new(sun_height: f32, moonlight: bool) -> Self {
        let level = (1.0 - sun_height * sun_height).max(0.0).sqrt();
        let to_sun = Vec3::new(if moonlight { -level } else { level }, sun_height, 0.0);
        let night = ((NIGHTFALL - sun_height) / 0.1).clamp(0.0, 1.0);
        let (last, mut side_light) = ((TABLE_SIZE - 1).as_vec2(), Vec3::ZERO);
        let (mut radiance, mut sky_light, mut weights) = (Vec::new(), Vec3::ZERO, 0.0);
        for row in 0..TABLE_SIZE.y {
            for column in 0..TABLE_SIZE.x {
                let (u, v) = (column as f32 / last.x, row as f32 / last.y);
                let (up, toward) = (v * v, 1.0 - 2.0 * u * u);
                let level = (1.0 - up * up).sqrt();
                let way = Vec3::new(level * toward, up, level * (1.0 - toward * toward).sqrt());
                // The night sky is dark blue, and a little lighter toward the horizon.
                let light = scattered(way, to_sun)
                    + Vec3::new(1.3e-5, 2.3e-5, 5e-5) * (0.6 + 1.2 * (1.0 - v).powi(2));
                // The texel's solid angle, times a cosine widened for slopes.
                let weight = v * (0.25 + up) / (1.1 - u * u).sqrt();
                (sky_light, weights) = (sky_light + light * weight, weights + weight);
                side_light += light * weight * way.x;
                radiance.push(light);
            }
        }
        let sky_light = sky_light / weights;
        let sun_light = transmitted(VIEW_HEIGHT + 0.7, sun_height) / PI
            * ((sun_height + 0.02) * 50.0).clamp(0.0, 1.0)
            + MOONLIGHT * night * f32::from(moonlight);
        // Like an eye, it adapts to dusk, but not fully.
        let brightness =
            (sun_light * (0.25 + 0.75 * sun_height.max(0.0)) + sky_light).element_sum() / 3.0;
        let exposure = WHITE_BALANCE * 2.45 / (brightness + 0.002).powf(0.72);
        let (sun_light, sky_light) = (sun_light * exposure, sky_light * exposure);
        let bounce = sun_light * Vec3::new(0.075, 0.075, 0.05) * (0.15 + sun_height.max(0.0));
        // An eye sees more in the long shadows of a low sun than a camera does.
        let fill = sky_light * (1.7 + 1.9 * (1.0 - sun_height.abs()).powi(4));
        Self {
            table: radiance
                .into_iter()
                .map(|light| (light * exposure).extend(1.0).to_array().map(f16::from_f32))
                .collect(),
            sun_light,
            sky_light,
            ambient: (fill + bounce * 1.5, fill * 0.35 + bounce * 1.5),
            stars: night,
            side_light: side_light / weights * exposure * 2.5,
            cloud_light: sun_light.max(transmitted(CLOUD_HEIGHT, sun_height) / PI * exposure * 0.9),
        }
    }
}

/// What the air and its dust scatter in each kilometre at a height, and all that is lost there.
pub struct Medium {
    pub air: Vec3,
    pub dust: f32,
    pub extinction: Vec3,
}

impl Medium {
    pub fn at(height: f32) -> Self {
        let (density, dust) =
            ((-height / RAYLEIGH_HEIGHT).exp(), MIE * (-height / MIE_HEIGHT).exp());
        Self { air: RAYLEIGH * density, dust, extinction: RAYLEIGH * density + dust }
    }
}

/// The share of light that reaches a height from space, at an elevation of this sine.
pub fn transmitted(height: f32, sine: f32) -> Vec3 {
    // An approximation of Chapman's function: the air along a ray that leaves a round planet.
    let column = |scale_height: f32| {
        let (radius, grazing) =
            (PLANET_RADIUS / scale_height, (PLANET_RADIUS / scale_height * PI / 2.0).sqrt());
        let upward =
            |sine: f32| grazing / ((grazing - 1.0) * sine + 1.0) * (-height / scale_height).exp();
        let lowest = (radius + height / scale_height) * (1.0 - sine * sine).sqrt() - radius;
        scale_height
            * if sine >= 0.0 {
                upward(sine)
            } else {
                2.0 * grazing * (-lowest).min(20.0).exp() - upward(-sine)
            }
    };
    (-RAYLEIGH * column(RAYLEIGH_HEIGHT)
        - MIE * column(MIE_HEIGHT)
        - OZONE * ozone_crossed(height, sine))
    .exp()
}

/// How many times the ozone layer's depth a ray goes through.
fn ozone_crossed(height: f32, sine: f32) -> f32 {
    let ((middle, half), radius) = (OZONE_LAYER, PLANET_RADIUS + height);
    let beyond = |from: f32, edge: f32| {
        let lowest = radius * radius * (1.0 - sine * sine);
        ((PLANET_RADIUS + edge.max(from)).powi(2) - lowest).max(0.0).sqrt()
    };
    let upward =
        |from: f32| (beyond(from, middle + half) - beyond(from, middle - half)) / (2.0 * half);
    if sine >= 0.0 { upward(height) } else { 2.0 * upward(-PLANET_RADIUS) - upward(height) }
}

fn scattered(direction: Vec3, to_sun: Vec3) -> Vec3 {
    let start = Vec3::Y * (PLANET_RADIUS + VIEW_HEIGHT);
    let rise = start.dot(direction);
    let length =
        (rise * rise + (PLANET_RADIUS + AIR_DEPTH).powi(2) - start.length_squared()).sqrt() - rise;
    let (cosine, g) = (direction.dot(to_sun), MIE_FORWARDNESS);
    let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));

    let (mut light, mut clear) = (Vec3::ZERO, Vec3::ONE);
    for step in 0..STEPS {
        let along = |share: f32| length * ((step as f32 + share) / STEPS as f32).powi(3);
        let point = start + direction * along(0.5);
        let (height, sun_sine) = (point.length() - PLANET_RADIUS, point.normalize().dot(to_sun));
        let Medium { air, dust, extinction } = Medium::at(height);
        let direct = transmitted(height, sun_sine) * (air * rayleigh_phase + dust * mie_phase);
        let diffuse = scattered_again(height, sun_sine);
        let through = (-extinction * (along(1.0) - along(0.0))).exp();
        light += clear * (direct + diffuse * (air + dust)) * (1.0 - through) / extinction;
        clear *= through;
    }
    light
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_horizon_has_about_35_times_the_zeniths_air() {
        let ratio = (transmitted(0.0, 0.0).z.ln() + MIE * MIE_HEIGHT * 91.2)
            / (transmitted(0.0, 1.0).z.ln() + MIE * MIE_HEIGHT);
        assert!((33.0..38.0).contains(&ratio), "{ratio}");
    }

    #[test]
    fn the_sky_is_blue_and_a_low_sun_is_red_and_all_is_finite() {
        let (noon, dusk) = (Atmosphere::new(0.9, false), Atmosphere::new(0.03, false));
        assert!(noon.sky_light.z > 2.0 * noon.sky_light.x);
        assert!(
            noon.sun_light.x < 1.5 * noon.sun_light.z && dusk.sun_light.x > 5.0 * dusk.sun_light.z
        );
        for sun_height in [-1.0, -0.1, 0.0, 1.0] {
            assert!(
                Atmosphere::new(sun_height, sun_height < NIGHTFALL)
                    .table
                    .as_flattened()
                    .iter()
                    .all(|value| value.is_finite() && value.to_f32() >= 0.0)
            );
        }
    }
}
