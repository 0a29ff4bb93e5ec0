//! The GPU's copy of the landscape's plots, and the list of those that are worth culling.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::gpu::{self, Gpu, StorageBuffer};
use crate::landscape::plots::{MOST_PROPS, Plots, Sighted, Thinning};
use crate::landscape::{Landscape, Layer, Specimen};
use crate::render::{Quality, RenderError};
use crate::terrain::Selection;

/// In a window, groves are surveyed only once in so many frames. They are too small for it to show.
const GROVES_LAG: u64 = 4;

crate::block! {
    /// `shaders/trees.comp` says what each member is.
    pub struct PlantedProp {
        place: Vec2,
        base: f32,
        height: f32,
        range_and_slope: u32, traits: u32,
    }
}

/// A plot, and whether it may show in the picture, in the water and on the shadow map.
pub struct Candidate {
    pub plot: Sighted,
    pub views: [bool; 3],
}

pub struct Props {
    pub layer: Layer,
    /// [`MOST_PROPS`] for each slot.
    pub buffer: StorageBuffer<PlantedProp>,
    /// The nearest first, as seen from `eye`, in the source's metres.
    pub candidates: Vec<Candidate>,
    pub eye: DVec3,
    /// Counts the changes to those.
    pub surveys: u64,
    plots: Plots,
    thinning: Thinning,
    quality: Quality,
    /// The selection and the casters' reach that they were found for.
    surveyed_for: Option<(u64, f32)>,
    frames_since_survey: u64,
}

impl Props {
    pub fn new(
        gpu: &Gpu,
        landscape: &Landscape,
        layer: Layer,
        quality: Quality,
    ) -> gpu::Result<Self> {
        // There are slots for every plot in reach, all the way round.
        let (thinning, slots) = match (layer, quality) {
            (_, Quality::Fast) => (Thinning { from: 24.0, until: 64.0 }, 2048),
            (Layer::Trees, _) => (Thinning { from: 90.0, until: 190.0 }, 4096),
            (Layer::Undergrowth, _) => (Thinning { from: 110.0, until: 180.0 }, 1280),
            (Layer::Groves, _) => (Thinning { from: 330.0, until: 560.0 }, 3072),
        };
        Ok(Self {
            layer,
            buffer: StorageBuffer::blank(gpu, "props", slots as usize * MOST_PROPS)?,
            candidates: Vec::new(),
            eye: DVec3::ZERO,
            surveys: 0,
            plots: Plots::new(landscape, layer, thinning, slots),
            thinning,
            quality,
            surveyed_for: None,
            frames_since_survey: GROVES_LAG,
        })
    }

    /// Where the last tall tree is gone, in true-scale metres.
    pub fn reach(&self) -> f32 {
        self.thinning.until * self.layer.tallest()
    }

    pub fn is_streaming(&self) -> bool {
        self.plots.is_streaming()
    }

    pub fn set_landscape(&mut self, landscape: &Landscape) {
        self.plots.set_landscape(landscape);
        self.surveyed_for = None;
    }

    /// `stretch` goes from the source's metres to ground space, in which props that are out of view cast
    /// out to `cast_reach`.
    pub fn update(
        &mut self,
        selection: &Selection,
        stretch: DVec3,
        cast_reach: f32,
        wait: bool,
    ) -> Result<(), RenderError> {
        let wanted = Some((selection.number, cast_reach));
        self.frames_since_survey += 1;
        let can_lag = !wait && self.layer == Layer::Groves && self.frames_since_survey < GROVES_LAG;
        if can_lag || self.surveyed_for == wanted && !self.is_streaming() {
            return Ok(());
        }
        self.frames_since_survey = 0;
        let (sight, slack, scale) = (selection.sight(), selection.slack.metres, stretch.as_vec3());
        let (bend, casts_in_view) = (selection.frame.bend(), self.quality == Quality::High);
        let is_reflected = self.layer == Layer::Trees;
        // From the air, small things are all out of range, and their plots needn't be made to learn that.
        let reach = self.reach() * self.plots.scale() * scale.max_element();
        let is_in_reach = selection.chunks.iter().any(|chunk| chunk.distance < reach);
        let views = |low: Vec3, high: Vec3| {
            let (low, high) = bend.apply_to_box(low * scale, high * scale);
            let casts = Vec3::ZERO.clamp(low, high).length_squared() < (cast_reach + slack).powi(2);
            let is_seen = sight.may_see(low, high);
            [
                is_seen,
                is_reflected && sight.second_may_see(low, high),
                casts || is_seen && casts_in_view,
            ]
        };
        let eye = selection.scope.view.eye / stretch;
        let is_wanted = |low, high| is_in_reach && views(low, high).contains(&true);
        let slack = if is_in_reach { slack / scale.min_element() } else { 0.0 };
        let plots = self.plots.survey(eye, slack, wait, is_wanted)?;

        let planted: Vec<(u32, Vec<_>)> = (self.plots.new_props.iter())
            .map(|(slot, (corner, props))| {
                let planted = props.iter().map(|(range, prop)| plant(prop, *range, *corner));
                (slot * MOST_PROPS as u32, planted.collect())
            })
            .collect();
        self.buffer.write(planted.iter().map(|(first, props)| (*first, &props[..])))?;
        self.plots.new_props.clear();

        let candidate =
            |plot: Sighted| Candidate { views: views(plot.bounds.0, plot.bounds.1), plot };
        self.candidates = plots.into_iter().map(candidate).collect();
        (self.eye, self.surveys, self.surveyed_for) = (eye, self.surveys + 1, wanted);
        Ok(())
    }
}

fn plant(prop: &Specimen, range: f32, corner: DVec2) -> PlantedProp {
    let [_, bearing, shade, girth] = prop.traits.map(|share| (share * 255.0 + 0.5) as u8);
    let [low, high] = ((range / prop.height * 16.0) as u16).to_le_bytes();
    let [along_x, along_z] =
        (prop.slope * 127.0).to_array().map(|rise| (rise as i8).cast_unsigned());
    PlantedProp {
        place: (prop.base.xz() - corner).as_vec2(),
        base: prop.base.y as f32,
        height: prop.height,
        range_and_slope: u32::from_le_bytes([low, high, along_x, along_z]),
        traits: u32::from_le_bytes([bearing, shade, girth, prop.species.kind() as u8]),
    }
}
