//! Lifts a dim picture, as an eye adapts to shade. It meters the whole frame, after Reinhard, Stark, Shirley
//! and Ferwerda, "Photographic Tone Reproduction for Digital Images" (2002), and keeps nothing from
//! earlier ones, so a view always gives the same picture.

use glam::UVec2;

use super::effect::{EffectDesc, Filtering};
use crate::gpu::{Canvas, Result, Texture};

/// From a very small copy of the picture to one texel, which is the factor for its light.
pub fn exposure(canvas: &Canvas, smallest: &Texture) -> Result<Filtering> {
    let desc = EffectDesc {
        name: "exposure",
        shader: spirv!("exposure.frag"),
        sources: &[smallest],
        ..Default::default()
    };
    Filtering::new(canvas, UVec2::ONE, desc)
}
