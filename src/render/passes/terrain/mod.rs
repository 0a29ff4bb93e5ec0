//! The terrain, in one of three shaders. Each has a pipeline for each band of distance, and each band
//! is one list of indirect draws.

pub mod baked;
pub mod basic;
pub mod live;

use crate::gpu::{Pass, Pipeline, PooledDraw, Result};
use crate::render::Feature;
use crate::render::frame::Shot;

pub enum TerrainPass {
    Basic(basic::Basic),
    Live(live::Live),
    Baked(baked::BakedTerrain),
}

impl TerrainPass {
    pub fn draw(&self, pass: &mut Pass, shot: &Shot) -> Result<()> {
        match self {
            Self::Basic(basic) => basic.draw(pass, shot),
            Self::Live(live) => live.draw(pass, shot, shot.bands.near_end),
            Self::Baked(baked) => baked.draw(pass, shot),
        }
    }
}

/// Draws each band's list with its pipeline, the nearest first. `push` is called after each is set.
fn draw_bands<const N: usize>(
    pass: &mut Pass,
    shot: &Shot,
    pipelines: &[Pipeline; N],
    lists: [Vec<PooledDraw>; N],
    push: impl Fn(&mut Pass) -> Result<()>,
) -> Result<()> {
    let mut bands: Vec<_> =
        pipelines.iter().zip(lists).filter(|(_, list)| !list.is_empty()).collect();
    if !shot.options.has(Feature::FrontToBack) {
        bands.reverse();
        bands.iter_mut().for_each(|(_, list)| list.reverse());
    }
    bands.iter().try_for_each(|(pipeline, list)| {
        pass.pipeline(pipeline)?;
        push(pass)?;
        shot.geometry.chunks.draw(pass, list)
    })
}
