//! Units of length and angle, by the names and the EPSG codes that files give them.

use serde::{Deserialize, Serialize};

pub const FOOT: f64 = 0.3048;
pub const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
const BRITISH_FOOT: f64 = 0.304_800_749_1;

/// What a file's coordinates count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Units {
    /// Longitude and latitude, in steps of this many degrees.
    Angle(f64),
    /// A length of this many metres.
    Length(f64),
}

impl Units {
    pub const DEGREES: Self = Self::Angle(1.0);
    pub const METRES: Self = Self::Length(1.0);

    /// Files round the size of a unit differently.
    pub fn matches(self, other: Self) -> bool {
        match (self, other) {
            (Self::Length(first), Self::Length(second))
            | (Self::Angle(first), Self::Angle(second)) => (first / second - 1.0).abs() < 1e-7,
            _ => false,
        }
    }

    /// A whole turn, if these are angles.
    pub fn turn(self) -> Option<f64> {
        match self {
            Self::Angle(degrees) => Some(360.0 / degrees),
            Self::Length(_) => None,
        }
    }
}

/// In metres.
pub fn length_of_code(code: u16) -> Option<f64> {
    Some(match code {
        1025 => 0.001,
        1033 => 0.01,
        9001 => 1.0,
        9002 => FOOT,
        9003 => US_SURVEY_FOOT,
        9005 => 0.304_797_265_4,
        9014 => 6.0 * FOOT,
        9030 => 1852.0,
        9036 => 1000.0,
        9093 => 5280.0 * FOOT,
        9095 => BRITISH_FOOT,
        9096 => 3.0 * FOOT,
        _ => return None,
    })
}

/// In degrees.
pub fn angle_of_code(code: u16) -> Option<f64> {
    Some(match code {
        9101 => 1_f64.to_degrees(),
        9102 | 9122 => 1.0,
        9103 => 1.0 / 60.0,
        9104 => 1.0 / 3600.0,
        9105 | 9106 => 0.9,
        _ => return None,
    })
}

/// In metres. The name may be spelt in any usual way, and have other words round it.
pub fn length_named(name: &str) -> Option<f64> {
    let name = name.to_ascii_lowercase().replace("meter", "metre").replace("feet", "foot");
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    let is_american = words.clone().any(|word| matches!(word, "us" | "survey" | "ussurvey"));
    words.find_map(|word| {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "m" | "metre" | "masl" => 1.0,
            "dm" | "decimetre" => 0.1,
            "cm" | "centimetre" => 0.01,
            "mm" | "millimetre" => 0.001,
            "km" | "kilometre" => 1000.0,
            "ftu" | "usft" | "usfoot" | "ussurveyfoot" => US_SURVEY_FOOT,
            "ft" | "foot" if is_american => US_SURVEY_FOOT,
            "ft" | "foot" | "ift" => FOOT,
            "yd" | "yard" => 3.0 * FOOT,
            "fathom" => 6.0 * FOOT,
            _ => return None,
        })
    })
}

/// The metres upward in one unit of an EPSG vertical system: it is negative for depths.
pub fn rise_of_vertical_system(code: u16) -> f64 {
    match code {
        5702 | 6360 | 8052 => US_SURVEY_FOOT,
        5754 => BRITISH_FOOT,
        6130..=6132 | 8050 | 8228 => FOOT,
        6358 | 6359 | 8053 => -US_SURVEY_FOOT,
        5614 | 8051 | 8897 => -FOOT,
        5336 | 5612 | 5706 | 5715 | 5734 | 5739 | 5789 | 5831 | 5861..=5867 | 5873 => -1.0,
        6357 | 7976 | 8358 | 8378 | 9287 | 9288 | 9672 => -1.0,
        _ => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_known_by_their_usual_spellings() {
        for (name, metres) in [
            ("Meters", Some(1.0)),
            ("m a.s.l.", Some(1.0)),
            ("centimetre", Some(0.01)),
            ("US survey foot", Some(US_SURVEY_FOOT)),
            ("ftUS", Some(US_SURVEY_FOOT)),
            ("Foot_US", Some(US_SURVEY_FOOT)),
            ("international_feet", Some(FOOT)),
            ("fathoms", Some(6.0 * FOOT)),
            ("unknown", None),
        ] {
            assert_eq!(length_named(name), metres, "{name}");
        }
    }
}
