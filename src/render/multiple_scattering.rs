//! Light that the air scatters more than once, which brightens the sky and carries twilight into the Earth's
//! shadow: Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique" (2020).

use std::f32::consts::PI;
use std::sync::LazyLock;

use glam::{Vec2, Vec3};

use super::atmosphere::{AIR_DEPTH, Medium, PLANET_RADIUS, transmitted};

const HEIGHTS: usize = 6;
const SUNS: usize = 28;
const DIRECTIONS: usize = 32;
const STEPS: usize = 10;
/// The sine of the sun's elevation below which no air in sight is lit.
const LOWEST_SUN: f32 = -0.32;
const GROUND_ALBEDO: f32 = 0.2;

/// Logarithms, since twilight fades by a factor with each degree. Both axes are square roots.
static TABLE: LazyLock<[[Vec3; SUNS]; HEIGHTS]> = LazyLock::new(|| {
    let squared = |step: usize, steps: usize| (step as f32 / (steps - 1) as f32).powi(2);
    std::array::from_fn(|row| {
        std::array::from_fn(|column| {
            let sine = LOWEST_SUN + (1.0 - LOWEST_SUN) * squared(column, SUNS);
            (all_orders(0.01 + 0.9 * AIR_DEPTH * squared(row, HEIGHTS), sine) + 1e-9).ln()
        })
    })
});

/// The radiance that comes from all round at a height in kilometres, for a sun of this sine.
pub fn scattered_again(height: f32, sun_sine: f32) -> Vec3 {
    let shares =
        Vec2::new((sun_sine - LOWEST_SUN) / (1.0 - LOWEST_SUN), height / (0.9 * AIR_DEPTH));
    let place = shares.clamp(Vec2::ZERO, Vec2::splat(0.999)).sqrt()
        * Vec2::new((SUNS - 1) as f32, (HEIGHTS - 1) as f32);
    let (corner, part) = (place.as_usizevec2(), place.fract());
    let along = |row: usize| TABLE[row][corner.x].lerp(TABLE[row][corner.x + 1], part.x);
    along(corner.y).lerp(along(corner.y + 1), part.y).exp()
}

/// Each order is taken to be the same share of the one before, so their sum is a geometric series.
fn all_orders(height: f32, sun_sine: f32) -> Vec3 {
    let (start, to_sun) = (
        Vec3::Y * (PLANET_RADIUS + height),
        Vec3::new((1.0 - sun_sine * sun_sine).max(0.0).sqrt(), sun_sine, 0.0),
    );
    let (mut second, mut share) = (Vec3::ZERO, Vec3::ZERO);
    for number in 0..DIRECTIONS {
        let up = 1.0 - 2.0 * (number as f32 + 0.5) / DIRECTIONS as f32;
        let level = Vec2::from_angle(2.4 * number as f32) * (1.0 - up * up).sqrt();
        let direction = Vec3::new(level.x, up, level.y);
        let rise = start.dot(direction);
        let chord = |above: f32| {
            (rise * rise + (above - height) * (2.0 * PLANET_RADIUS + above + height)).sqrt()
        };
        let meets_ground = up < 0.0 && chord(0.0).is_finite();
        let length = if meets_ground { -chord(0.0) } else { chord(AIR_DEPTH) } - rise;
        let mut clear = Vec3::ONE;
        for step in 0..STEPS {
            let along = |part: f32| length * ((step as f32 + part) / STEPS as f32).powi(2);
            let point = start + direction * along(0.5);
            let height = (point.length() - PLANET_RADIUS).max(0.0);
            let Medium { air, dust, extinction } = Medium::at(height);
            let through = (-extinction * (along(1.0) - along(0.0))).exp();
            let scattered = clear * (air + dust) * (1.0 - through) / extinction;
            second += scattered * transmitted(height, point.normalize().dot(to_sun)) / (4.0 * PI);
            (share, clear) = (share + scattered, clear * through);
        }
        if meets_ground {
            second += clear * transmitted(0.0, sun_sine) * sun_sine.max(0.0) * GROUND_ALBEDO / PI;
        }
    }
    second / (DIRECTIONS as f32 - share)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twilight_is_blue_and_fades_by_about_a_factor_of_three_for_each_degree() {
        let at = |degrees: f32| scattered_again(1.0, degrees.to_radians().sin());
        let factor = (at(-3.0).z / at(-7.0).z).powf(0.25);
        assert!((2.0..4.5).contains(&factor), "{factor}");
        assert!(at(-3.0).z > at(-3.0).x && at(60.0).z < 0.1);
    }
}
