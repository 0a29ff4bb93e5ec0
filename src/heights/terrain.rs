//! Heights placed in the world.

use std::fmt;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::HeightSource;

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
    source: Arc<dyn HeightSource>,
    placement: Placement,
}

impl Terrain {
    /// The source, with its first sample at the origin.
    pub fn new(source: impl HeightSource + 'static) -> Self {
        Self { source: Arc::new(source), placement: Placement::default() }
    }

    /// The same heights, placed elsewhere.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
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
            .finish_non_exhaustive()
    }
}
