//! The glow that a lens gives to what is bright: a small share of all light is spread over ever smaller
//! copies of the picture, as in Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare" (2014).

use super::effect::{EffectDesc, Filtering};
use crate::gpu::{Canvas, Result, Texture};

/// Copies of a picture at a quarter, a sixteenth and a sixty-fourth of its size.
pub fn shrink(canvas: &Canvas, light: &Texture) -> Result<[Filtering; 3]> {
    let quarter = |name, source: &Texture| {
        let desc = EffectDesc {
            name,
            shader: spirv!("shrink.frag"),
            sources: &[source],
            ..Default::default()
        };
        Filtering::new(canvas, (source.size() + 3) / 4, desc)
    };
    let first = quarter("shrink-4", light)?;
    let second = quarter("shrink-16", first.texture())?;
    let third = quarter("shrink-64", second.texture())?;
    Ok([first, second, third])
}

pub fn bloom(canvas: &Canvas, [_, finer, coarser]: &[Filtering; 3]) -> Result<Filtering> {
    let sources = &[finer.texture(), coarser.texture()];
    let desc =
        EffectDesc { name: "bloom", shader: spirv!("bloom.frag"), sources, ..Default::default() };
    Filtering::new(canvas, finer.texture().size(), desc)
}
