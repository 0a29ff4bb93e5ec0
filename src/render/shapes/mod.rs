//! Procedural meshes for bodies and scenery.
//!
//! Bodies span -1..1 on each axis. Scenery stands on y = 0, is 1 high and reaches a little below
//! the ground. Its `detail` runs from 0, the finest, to 2, the coarsest. Leaves are cut
//! out of flat cards by [`foliage`]. Only the coarsest conifer and boulder are drawn without it.

mod bodies;
mod boulder;
mod broadleaf;
mod car;
mod conifer;
mod mesh;
mod organic;
#[cfg(test)]
mod tests;

pub(crate) use bodies::{ball, crate_box};
pub(crate) use boulder::boulder;
pub(crate) use broadleaf::broadleaf;
pub(crate) use car::{chassis, wheel};
pub(crate) use conifer::conifer;
pub(crate) use mesh::{ShapeMesh, ShapeVertex};

pub(crate) fn foliage() -> image::RgbaImage {
    picture!("foliage.png")
}
