//! What every reader returns: samples as they were stored, and what the file says about them.

use glam::{DVec2, UVec2};

use super::georeference::Georeference;
use super::values::Values;
use super::{MapFault, MapOptions};
use crate::heights::grid::{Samples, with_samples};
use crate::heights::voids::{Voids, is_no_height};

/// SRTM's mark for no data, which often outlives the tag that declared it.
pub(super) const SRTM_VOID: f64 = -32768.0;

pub(in crate::heights) struct Raster {
    pub size: UVec2,
    pub samples: Samples,
    pub values: Values,
    /// The file's own value for no data.
    pub(super) no_data: Option<f64>,
    pub(super) georeference: Option<Georeference>,
    /// Whether the heights were decoded from Terrain-RGB or Terrarium colours.
    pub(super) is_from_colours: bool,
    pub assumed: Vec<String>,
}

impl Raster {
    pub(super) fn new(size: UVec2, samples: Samples, values: Values) -> Self {
        Self {
            size,
            samples,
            values,
            no_data: None,
            georeference: None,
            is_from_colours: false,
            assumed: Vec::new(),
        }
    }

    /// The stored samples that mean no data: the declared one and SRTM's. NaN stands for none.
    fn void_marks(&self) -> [f32; 2] {
        [self.no_data.unwrap_or(f64::NAN), SRTM_VOID].map(|mark| (mark + self.values.bias) as f32)
    }

    /// A stored integer that means no data, if the file has one.
    pub(super) fn integer_void(&self) -> Option<u16> {
        self.void_marks()
            .into_iter()
            .find(|&mark| f32::from(mark as u16) == mark)
            .map(|mark| mark as u16)
    }

    /// Tells whether a stored sample means no data.
    pub(super) fn void_test(&self) -> impl Fn(f32) -> bool + Sync + use<> {
        let [declared, srtm] = self.void_marks();
        move |value| is_no_height(value) | (value == declared) | (value == srtm)
    }

    pub fn find_voids(&mut self) -> Voids {
        if matches!(self.samples, Samples::Integers(_)) && self.integer_void().is_none() {
            return Voids::none(self.size);
        }
        let [declared, srtm] = self.void_marks();
        let is_void = self.void_test();
        let voids = with_samples!(&self.samples, |values| Voids::find(self.size, values, is_void));
        if declared != srtm && voids.starts().any(|index| self.samples.get(index) == srtm) {
            self.assumed.push("-32768 means no data, though the file doesn't say so".into());
        }
        voids
    }

    /// Metres between samples.
    pub fn cell_size(&mut self, options: &MapOptions) -> Result<DVec2, MapFault> {
        if let Some(cell_size) = options.cell_size {
            return Ok(cell_size);
        }
        let Some(georeference) = &self.georeference else {
            self.assumed.push("samples are 1 m apart; --cell-size changes that".into());
            return Ok(DVec2::ONE);
        };
        self.assumed.extend(
            georeference.guess.iter().map(|guess| format!("{guess}; --cell-size changes that")),
        );
        let cell_size = georeference.cell_size(self.size);
        match (MapOptions { cell_size: Some(cell_size), ..MapOptions::default() }).check() {
            Ok(()) => Ok(cell_size),
            Err(_) => Err(MapFault::NeedsOption(format!(
                "the file's cell size comes to {} x {} m, which is impossible; give the right one with --cell-size",
                cell_size.x, cell_size.y
            ))),
        }
    }

    /// Puts north at the top and west on the left.
    pub(super) fn turn_north_up(&mut self) {
        let Some(georeference) = &mut self.georeference else { return };
        let (from_east, from_south) = (georeference.step.x < 0.0, georeference.step.y > 0.0);
        with_samples!(&mut self.samples, |values| {
            if from_south {
                values.reverse();
            }
            if from_east != from_south {
                values.chunks_mut(self.size.x as usize).for_each(<[_]>::reverse);
            }
        });
        georeference.turn_north_up(self.size);
    }
}
