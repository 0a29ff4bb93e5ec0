//! Which mesh each layer of plants is drawn with, from each view and at each distance.

use super::cull::CullView::{self, Eye, Sun, Water};
use crate::landscape::Layer;
use crate::render::Quality;

pub const MOST_ROWS: usize = 10;
const FAR: f32 = 1e9;

/// Of meshes, it has a bin for each kind. Of impostors it has one, and comes after those.
#[derive(Clone, Copy)]
pub struct Row {
    pub view: CullView,
    /// `None` for impostors.
    pub detail: Option<usize>,
    /// It holds what is between these distances, in heights of the thing seen.
    pub from: f32,
    pub until: f32,
}

const fn meshes(view: CullView, detail: usize, from: f32, until: f32) -> Row {
    Row { view, detail: Some(detail), from, until }
}

const fn impostors(view: CullView, from: f32) -> Row {
    Row { view, detail: None, from, until: FAR }
}

/// What is in view is drawn in rings, the nearest first, so that the depth test spares most leaves.
const FAST: [Row; 7] = [
    meshes(Eye, 0, 0.0, 1.0),
    meshes(Eye, 1, 1.0, 2.5),
    meshes(Eye, 1, 2.5, 5.0),
    meshes(Eye, 1, 5.0, 10.0),
    meshes(Eye, 2, 10.0, FAR),
    // Soft shadows hide that the sun gets the next coarser mesh.
    meshes(Sun(0), 1, 0.0, 1.0),
    meshes(Sun(0), 2, 1.0, FAR),
];

const TREES: [Row; MOST_ROWS] = [
    meshes(Eye, 0, 0.0, 4.0),
    meshes(Eye, 1, 4.0, 11.0),
    meshes(Sun(0), 0, 0.0, 3.0),
    meshes(Sun(1), 1, 0.0, 11.0),
    impostors(Eye, 11.0),
    impostors(Water, 0.0),
    impostors(Sun(0), 3.0),
    impostors(Sun(1), 11.0),
    impostors(Sun(2), 0.0),
    impostors(Sun(3), 0.0),
];

const UNDERGROWTH: [Row; 3] =
    [meshes(Eye, 0, 0.0, FAR), meshes(Sun(0), 0, 0.0, FAR), meshes(Sun(1), 0, 0.0, FAR)];
const GROVES: [Row; 1] = [impostors(Eye, 0.0)];

pub fn rows(layer: Layer, quality: Quality) -> &'static [Row] {
    match (layer, quality) {
        (_, Quality::Fast) => &FAST,
        (Layer::Trees, _) => &TREES,
        (Layer::Undergrowth, _) => &UNDERGROWTH,
        (Layer::Groves, _) => &GROVES,
    }
}
