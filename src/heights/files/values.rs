//! What a file's numbers mean in metres.

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::MapOptions;

/// A picture of up to `PLAIN_SIDE` samples a side is `PLAIN_RELIEF` cells high; a larger one is
/// higher in proportion.
const PLAIN_RELIEF: f64 = 30.0;
const PLAIN_SIDE: f64 = 256.0;
/// Floats within these bounds are a picture's 0 to 1, with some overshoot from filtering or painting.
const UNIT_FLOATS: (f32, f32) = (-1.05, 2.0);

/// No summit on the Earth is higher, in metres.
const HIGHEST_SUMMIT: f32 = 8900.0;

/// Added to a signed 16-bit value, it gives the unsigned sample that is stored.
pub(super) const SIGNED_BIAS: f64 = 32768.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Meaning {
    /// Shades from black at 0 to `white`.
    Shades { white: f64 },
    /// A 16-bit picture that a GIS has placed: metres if they could be, and else shades.
    PlacedShades,
    /// Signed or wide integers of no stated unit, which are most likely metres.
    Integers { white: f64 },
    /// Floats of no stated unit: shades from 0 to 1, or metres.
    Floats,
    /// Real heights: `metres = value * scale + offset`.
    Heights { scale: f64, offset: f64 },
}

impl Meaning {
    pub const METRES: Self = Self::Heights { scale: 1.0, offset: 0.0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::heights) struct Values {
    pub(super) meaning: Meaning,
    /// What was added to the file's values to store them.
    pub(super) bias: f64,
    /// Whether the file has only 8 bits a sample.
    pub is_coarse: bool,
}

impl Values {
    pub(super) fn new(meaning: Meaning) -> Self {
        Self { meaning, bias: 0.0, is_coarse: false }
    }

    pub(super) fn shades(white: u16) -> Self {
        Self { is_coarse: white <= 255, ..Self::new(Meaning::Shades { white: white.into() }) }
    }

    /// The scale and offset that the file gives its values, to make them metres.
    pub(super) fn stated(self) -> (f64, f64) {
        match self.meaning {
            Meaning::Heights { scale, offset } => (scale, offset),
            _ => (1.0, 0.0),
        }
    }

    fn settled(self, highest: f32) -> Meaning {
        let white = u16::MAX.into();
        match self.meaning {
            Meaning::PlacedShades if highest < HIGHEST_SUMMIT => Meaning::Integers { white },
            Meaning::PlacedShades => Meaning::Shades { white },
            other => other,
        }
    }

    /// Whether nothing says how high the values are, so that a relief is made up for them.
    pub fn is_unscaled(self, stored_range: (f32, f32), options: &MapOptions) -> bool {
        let is_unit_range = stored_range.0 >= UNIT_FLOATS.0 && stored_range.1 <= UNIT_FLOATS.1;
        options.height_scale.is_none()
            && match self.settled(stored_range.1) {
                Meaning::Shades { .. } => true,
                Meaning::Floats => is_unit_range,
                _ => false,
            }
    }

    /// The scale and offset that turn a stored sample into metres.
    pub fn to_metres(
        self,
        stored_range: (f32, f32),
        size: UVec2,
        cell_size: DVec2,
        options: &MapOptions,
        assumed: &mut Vec<String>,
    ) -> (f32, f32) {
        let cells = PLAIN_RELIEF * (f64::from(size.max_element()) / PLAIN_SIDE).max(1.0);
        let relief = cells * cell_size.element_sum() / 2.0;
        let mut assume = |scale: f64, what: String| {
            assumed.push(format!("{what}; --height-scale changes that"));
            (scale, 0.0)
        };
        let (scale, offset) = match (self.settled(stored_range.1), options.height_scale) {
            (Meaning::Heights { scale, offset }, given) => {
                assumed.extend(given.map(|_| {
                    "the file holds real heights, so --height-scale is ignored; --exaggeration stretches them".into()
                }));
                (scale, offset)
            }
            (Meaning::Shades { white } | Meaning::Integers { white }, Some(scale)) => {
                (scale / white, 0.0)
            }
            (Meaning::Floats, Some(scale)) => (scale, 0.0),
            (Meaning::Shades { white }, None) => {
                assume(relief / white, format!("white is {relief:.1} m above black"))
            }
            (Meaning::Floats, None) if self.is_unscaled(stored_range, options) => {
                assume(relief, format!("a value of 1 is {relief:.1} m above 0"))
            }
            _ => assume(1.0, "the values are metres".into()),
        };
        let offset = offset - self.bias * scale + options.height_offset.unwrap_or(0.0);
        let exaggeration = options.exaggeration.unwrap_or(1.0);
        ((scale * exaggeration) as f32, (offset * exaggeration) as f32)
    }
}
