//! Ambient occlusion, from the depth round each pixel: Loos and Sloan, "Volumetric Obscurance" (2010). It
//! dims only the light from the sky, whose share of each pixel the world's passes leave in its alpha.

use super::effect::{EffectDesc, Filtering};
use crate::gpu::{Canvas, Result, Texture};

pub fn occlusion(canvas: &Canvas, light: &Texture, depth: &Texture) -> Result<Filtering> {
    let desc = EffectDesc {
        name: "ambient-occlusion",
        shader: spirv!("occlusion.frag"),
        sources: &[light],
        depth: Some(depth),
        ..Default::default()
    };
    Filtering::new(canvas, light.size(), desc)
}
