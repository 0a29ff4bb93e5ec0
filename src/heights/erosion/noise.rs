//! Randomness that depends only on a seed and a place.

use glam::{I64Vec2, Vec2, Vec4};

/// 64 random bits for a point of an integer lattice.
pub fn hash(seed: u64, point: I64Vec2) -> u64 {
    let mut bits = seed
        .wrapping_add((point.x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        .wrapping_add((point.y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f));
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Four independent numbers from -1 to 1.
pub fn signed_units(bits: u64) -> [f32; 4] {
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as i16) / 32768.0)
}

/// One octave of gradient noise, on a lattice that is turned and shifted at random.
///
/// Lattice coordinates are wrapping fixed point, so it is equally exact everywhere.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    seed: u64,
    wavelength: f32,
    /// Lattice steps per metre of x.
    step: I64Vec2,
}

impl Noise {
    const FRACTION_BITS: u32 = 36;
    const ONE: i64 = 1 << Self::FRACTION_BITS;

    /// Noise whose crests are about `wavelength` metres apart.
    pub fn new(seed: u64, wavelength: f32) -> Self {
        let seed = hash(seed, I64Vec2::new(wavelength as i64, -1));
        let [x, y, ..] = signed_units(seed);
        let step = Vec2::new(x, y).normalize_or(Vec2::X) * (1.6 * Self::ONE as f32 / wavelength);
        Self { seed, wavelength, step: step.as_i64vec2() }
    }

    /// How much of this octave, from 0 to 1, samples `spacing` metres apart can show.
    pub fn visibility(&self, spacing: f32) -> f32 {
        (self.wavelength / spacing / 2.0 - 1.0).clamp(0.0, 1.0)
    }

    /// The value, within about -1 to 1, at a place given in metres.
    pub fn at(&self, place: I64Vec2) -> f32 {
        let lattice = (self.step.wrapping_mul(I64Vec2::splat(place.x)))
            .wrapping_add(self.step.perp().wrapping_mul(I64Vec2::splat(place.y)))
            .wrapping_add(I64Vec2::new(self.seed as i64, self.seed.swap_bytes() as i64));
        let within = (lattice & (Self::ONE - 1)).as_vec2() / Self::ONE as f32;
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|offset| {
            let point =
                lattice.wrapping_add(I64Vec2::from(offset) * Self::ONE) >> Self::FRACTION_BITS;
            hash(self.seed, point) as i32
        });
        let random = |shift: u32| Vec4::from(corners.map(|bits| (bits << shift) as f32));
        let (x, y) =
            (within.x - Vec4::new(0.0, 1.0, 0.0, 1.0), within.y - Vec4::new(0.0, 0.0, 1.0, 1.0));
        let values = (random(0) * x + random(10) * y) * 1.7 + random(20) * 0.4;
        let fade = |t: Vec4| 1.0 - t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let [a, b, c, d] = (values * fade(x.abs()) * fade(y.abs())).to_array();
        (a + b + c + d) / i32::MAX as f32
    }
}
