//! What a walk says to draw.

use std::sync::Arc;

use crate::terrain::cache::MeshId;
use crate::terrain::curve::Anchors;
use crate::terrain::node::Node;

/// Where a chunk's lighting is.
#[derive(Clone, Copy, Debug)]
pub struct TileRef {
    pub slot: u32,
    pub node: Node,
}

/// One chunk to draw.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub node: Node,
    pub mesh: MeshId,
    /// Whether that mesh is a few triangles, shown until a real one is ready.
    pub is_placeholder: bool,
    /// Whether the ground is too rough for any mesh that it can afford to be within the tolerance.
    pub is_bounded: bool,
    pub tile: TileRef,
    /// Its place on its body, if the ground is curved.
    pub anchors: Option<Arc<Anchors>>,
    /// From the eye to its nearest point: in the map's own metres, in true ones, and as far as it would
    /// be for the same size in the picture if the map were true to scale. On flat ground they are equal.
    pub distance: f32,
    pub true_distance: f32,
    pub seeming_distance: f32,
    pub lowest: f32,
    pub highest: f32,
    /// Its middle height, if it may have holes.
    pub hole_height: Option<f32>,
    /// The sides that need their skirt, and how far it must hang.
    pub skirts: [bool; 4],
    pub skirt_depth: f32,
    /// The sides that are the map's edge and face the eye.
    pub rims: [bool; 4],
}
