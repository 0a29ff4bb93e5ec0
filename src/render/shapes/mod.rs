//! Procedural meshes for bodies and scenery.
//!
//! Bodies span -1..1 on each axis. Scenery stands on y = 0, is 1 high and reaches a little below
//! the ground. Leaves are cut out of flat cards by [`foliage`].

mod bodies;
mod boulder;
mod broadleaf;
mod car;
mod conifer;
mod habits;
mod impostors;
mod mesh;
mod organic;
#[cfg(test)]
mod tests;
mod tree;
mod undergrowth;

pub(crate) use bodies::{ball, crate_box};

pub(crate) use car::{chassis, wheel};
pub(crate) use impostors::impostors;
pub(crate) use mesh::{ShapeMesh, ShapeVertex};

use crate::landscape::Species;

/// Fast quality's mesh, whose `detail` runs from 0, the finest, to 2. Only the coarsest conifer and boulder
/// are drawn without [`foliage`].
pub(crate) fn simple(species: Species, detail: usize) -> ShapeMesh {
    match species {
        Species::Spruce | Species::Pine | Species::Sapling => conifer::conifer(detail),
        _ if species.is_lying() => boulder::boulder(detail),
        _ => broadleaf::broadleaf(detail),
    }
}

/// High quality's mesh, of which a tree or a boulder has a fine one at `detail` 0 and a coarser one.
pub(crate) fn lifelike(species: Species, detail: usize) -> ShapeMesh {
    let habit = match species {
        Species::Boulder if detail == 0 => return boulder::rock(18, 36, 3),
        Species::Boulder => return boulder::boulder(0),
        Species::Stones => return undergrowth::stones(),
        Species::Fern => return undergrowth::fern(),
        Species::Log => return undergrowth::log(),
        Species::Spruce => habits::SPRUCE,
        Species::Oak => habits::OAK,
        Species::Pine => habits::PINE,
        Species::Birch => habits::BIRCH,
        Species::Sapling => habits::SAPLING,
        Species::Shrub => habits::SHRUB,
    };
    tree::tree(&habit, detail == 0)
}

pub(crate) fn foliage() -> image::RgbaImage {
    picture!("foliage.png")
}
