//! Heights placed in the world.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::HeightSource;
use super::exaggerated::Exaggerated;
use super::impatient::Impatient;
use crate::geo::Chart;

/// A map whose heights are made up is dressed as a model of mountains this high.
const MODEL_RELIEF: f32 = 1300.0;

/// Where a terrain stands: it is scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Where the first sample's height 0 lies.
    pub position: DVec3,
    /// The turn about that point.
    pub rotation: DQuat,
    /// The stretch along each of the terrain's own axes. A negative one mirrors it.
    pub scale: DVec3,
}

impl Default for Placement {
    fn default() -> Self {
        Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Placement {
    /// From the source's metres to the world's.
    pub fn to_world(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// Whether the scale turns the triangles' winding round.
    pub fn is_mirrored(&self) -> bool {
        self.scale.element_product() < 0.0
    }
}

/// A source of heights and its place in the world. Clones share the heights.
#[derive(Clone)]
pub struct Terrain {
    pub(super) source: Arc<dyn HeightSource>,
    pub(super) placement: Placement,
    /// The source as it is when it waits, if `source` doesn't.
    pub(super) patient: Option<Arc<dyn HeightSource>>,
    /// Likewise without its invented relief, if it has any.
    pub(super) measured: Option<Arc<dyn HeightSource>>,
    pub(super) chart: Option<Arc<Chart>>,
    /// Whether it is curved, unless it is placed elsewhere.
    pub(super) curves: bool,
    /// Its heights over the true ones.
    pub(super) exaggeration: f32,
}

impl Terrain {
    /// The source, with its first sample at the origin.
    pub fn new(source: impl HeightSource + 'static) -> Self {
        Self {
            source: Arc::new(source),
            placement: Placement::default(),
            patient: None,
            measured: None,
            chart: None,
            curves: false,
            exaggeration: 1.0,
        }
    }

    /// The same heights, placed elsewhere.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// The same terrain with its heights multiplied by a positive factor. Unlike a placement's
    /// scale, that leaves trees and rocks their size.
    #[must_use]
    pub fn exaggerated(self, factor: f32) -> Self {
        Self { exaggeration: self.exaggeration * factor, ..self }
            .wrapped(|source| Arc::new(Exaggerated { source, factor }))
    }

    pub(crate) fn exaggeration(&self) -> f32 {
        self.exaggeration
    }

    /// The source's metres to one true-scale metre.
    pub(crate) fn true_scale(&self) -> f32 {
        let (lowest, highest) = self.source.range();
        let is_model = !self.source.is_to_scale() && highest > lowest;
        if is_model { (highest - lowest) / MODEL_RELIEF } else { 1.0 }
    }

    pub(super) fn wrapped(
        self,
        wrap: impl Fn(Arc<dyn HeightSource>) -> Arc<dyn HeightSource>,
    ) -> Self {
        Self {
            source: wrap(self.source),
            patient: self.patient.map(&wrap),
            measured: self.measured.map(&wrap),
            ..self
        }
    }

    /// The same terrain, for a thread that mustn't wait for a disk or a server. Where a streamed map's
    /// samples aren't in memory, queries answer from coarser ones, and bodies stand still until they are.
    #[must_use]
    pub fn without_waiting(self) -> Self {
        if !self.source.is_streamed() || self.patient.is_some() {
            return self;
        }
        Self {
            patient: Some(self.source.clone()),
            source: Arc::new(Impatient(self.source)),
            ..self
        }
    }

    /// Undoes that. A renderer's frames say for themselves whether to wait.
    pub(crate) fn waiting(&self) -> Self {
        let source = self.patient.as_ref().unwrap_or(&self.source).clone();
        Self { source, patient: None, ..self.clone() }
    }

    /// Heights of the source that no ground passes.
    pub(crate) fn limits(&self) -> (f32, f32) {
        /// In metres. A streamed map's range is estimated, and may miss a whole mountain range.
        const LEAST_MARGIN: f32 = 12_000.0;
        let (lowest, highest) = self.source.range();
        let margin =
            if self.source.is_streamed() { (highest - lowest).max(LEAST_MARGIN) } else { 0.0 };
        (lowest - margin, highest + margin)
    }

    /// Where the terrain stands.
    pub fn placement(&self) -> Placement {
        self.placement
    }

    /// The heights, before they are placed.
    pub fn source(&self) -> &dyn HeightSource {
        &*self.source
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Terrain")
            .field("size", &self.source.size())
            .field("cell_size", &self.source.cell_size())
            .field("placement", &self.placement)
            .field("is_curved", &self.is_curved())
            .finish_non_exhaustive()
    }
}
