//! All that is known of a file's samples without reading them.

use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::values::{Meaning, Values};
use super::{MapFault, MapOptions};
use crate::geo::Georeference;
use crate::geo::units::{FOOT, Units, length_named};
use crate::heights::voids::Marks;
use crate::raster::sidecars::Description;

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::heights) struct Header {
    pub size: UVec2,
    pub values: Values,
    /// The finite values that the file or the user says are no data.
    pub(super) no_data: Vec<f64>,
    pub georeference: Option<Georeference>,
    /// Whether the heights are decoded from Terrain-RGB or Terrarium colours.
    pub(super) is_from_colours: bool,
    /// Whether its samples can be below zero, as heights can and counts can't.
    pub(super) has_sign: bool,
    pub assumed: Vec<String>,
    #[serde(skip)]
    pub credit: Option<String>,
}

/// How stored samples become metres.
#[derive(Clone, Copy)]
pub(in crate::heights) struct Scaling {
    pub cell_size: DVec2,
    /// `metres = sample * scale + offset`.
    pub scale: f32,
    pub offset: f32,
    pub is_to_scale: bool,
    /// Whether the file has only 8 bits a sample.
    pub is_coarse: bool,
    /// The part of the scale that the user added.
    pub exaggeration: f32,
}

impl Header {
    pub(super) fn new(size: UVec2, values: Values) -> Self {
        let (no_data, assumed) = Default::default();
        let has_sign = !matches!(values.meaning, Meaning::Shades { .. });
        Self {
            size,
            values,
            credit: None,
            no_data,
            georeference: None,
            is_from_colours: false,
            has_sign,
            assumed,
        }
    }

    /// Takes in what the file and its sidecars say. In a format that `holds_heights`, a grid with a
    /// place is one of real heights; a picture stays a picture.
    pub(super) fn describe(&mut self, description: &Description, holds_heights: bool) {
        self.georeference = description.georeference(self.size);
        self.no_data.extend(description.no_data.filter(|value| value.is_finite()));
        let Description { scale, offset, .. } = *description;
        let is_placed = self.georeference.is_some();
        self.values.meaning = match self.values.meaning {
            _ if self.is_from_colours => return,
            meaning
                if is_placed && holds_heights
                    || scale.or(offset).is_some()
                    || meaning == Meaning::METRES =>
            {
                let rise = self.rise(description);
                Meaning::Heights {
                    scale: scale.unwrap_or(1.0) * rise,
                    offset: offset.unwrap_or(0.0) * rise,
                }
            }
            Meaning::Shades { white } if is_placed && white == f64::from(u16::MAX) => {
                Meaning::PlacedShades
            }
            // Only mapping tools write a value for no data.
            Meaning::Shades { white } if holds_heights && description.no_data.is_some() => {
                Meaning::Integers { white }
            }
            meaning => meaning,
        };
    }

    /// The metres upward in one unit of height. Where a file names none, its heights most likely share
    /// the unit of its coordinates.
    fn rise(&mut self, Description { unit, projection, is_depth, .. }: &Description) -> f64 {
        let named = unit.as_deref().and_then(length_named);
        let metres = match (named.or(projection.rise), projection.crs.as_ref().map(|crs| crs.units))
        {
            (Some(metres), _) => metres.abs(),
            (None, Some(Units::Length(metres))) if (metres - FOOT).abs() < 1e-4 => {
                self.assume("heights are in feet, like the coordinates; --exaggeration 3.2808 reads them as metres");
                metres
            }
            _ => {
                if let Some(unit) = unit {
                    self.assume(format!(
                        "the heights' unit, {unit:.40?}, is the metre; --exaggeration scales them"
                    ));
                }
                1.0
            }
        };
        if *is_depth || projection.rise.is_some_and(|rise| rise < 0.0) { -metres } else { metres }
    }

    pub(in crate::heights) fn assume(&mut self, assumption: impl Into<String>) {
        let assumption = assumption.into();
        if !self.assumed.contains(&assumption) {
            self.assumed.push(assumption);
        }
    }

    /// How its voids are marked, among samples that are stored with this much added.
    pub(super) fn marks(&self, bias: f64) -> Marks {
        let is_picture =
            matches!(self.values.meaning, Meaning::Shades { .. } | Meaning::PlacedShades);
        let declared = self.no_data.iter().map(|value| (value + bias) as f32).collect();
        Marks { declared, bias: bias as f32, may_be_undeclared: !is_picture }
    }

    /// Settles what the file left open, given the lowest and the highest stored sample.
    pub fn scaling(
        &mut self,
        range: (f32, f32),
        options: &MapOptions,
    ) -> Result<Scaling, MapFault> {
        let cell_size = self.cell_size(options)?;
        let (scale, offset) =
            self.values.to_metres(range, self.size, cell_size, options, &mut self.assumed);
        let (is_to_scale, is_coarse) =
            (!self.values.is_unscaled(range, options), self.values.is_coarse);
        let exaggeration = options.exaggeration.unwrap_or(1.0) as f32;
        let scaling = Scaling { exaggeration, cell_size, scale, offset, is_to_scale, is_coarse };
        let (lowest, highest) = scaling.range(range);
        if (highest - lowest).is_finite() { Ok(scaling) } else { Err(MapFault::HeightsOverflow) }
    }

    /// Metres between samples.
    fn cell_size(&mut self, options: &MapOptions) -> Result<DVec2, MapFault> {
        if let Some(cell_size) = options.cell_size {
            return Ok(cell_size);
        }
        let Some(georeference) = &self.georeference else {
            self.assume("samples are 1 m apart; --cell-size changes that");
            return Ok(DVec2::ONE);
        };
        let cell_size = georeference.cell_size_at(georeference.middle());
        if let Some(guess) = &georeference.guess {
            self.assume(format!("{guess}; --cell-size changes that"));
        }
        match (MapOptions { cell_size: Some(cell_size), ..MapOptions::default() }).check() {
            Ok(()) => Ok(cell_size),
            Err(_) => Err(MapFault::NeedsOption(format!(
                "the file's cell size comes to {} x {} m, which is impossible; give the right one with --cell-size",
                cell_size.x, cell_size.y
            ))),
        }
    }
}

impl Scaling {
    pub fn of_metres(cell_size: DVec2) -> Self {
        Self {
            cell_size,
            scale: 1.0,
            offset: 0.0,
            is_to_scale: true,
            is_coarse: false,
            exaggeration: 1.0,
        }
    }

    pub fn metres(&self, stored: f32) -> f32 {
        stored * self.scale + self.offset
    }

    pub fn range(&self, stored: (f32, f32)) -> (f32, f32) {
        let (first, second) = (self.metres(stored.0), self.metres(stored.1));
        if first <= second { (first, second) } else { (second, first) }
    }

    pub fn terrace_height(&self) -> Option<f32> {
        (self.is_coarse && self.scale != 0.0).then_some(self.scale.abs())
    }
}
