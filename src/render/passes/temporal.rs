//! Temporal anti-aliasing: each frame is shifted by a part of a pixel, and blended with what the last one showed of
//! the same places. Karis, "High Quality Temporal Supersampling" (2014), with ghosts clipped away as in Salvi,
//! "An Excursion in Temporal Supersampling" (2016).

use glam::Mat4;

use super::effect::{EffectDesc, Filtering};
use crate::gpu::{Canvas, Frame, Result, Texture};
use crate::render::caches::history::Take;

crate::block! {
    /// `Take` says what the first two are. The third is 1 if there is nothing to reproject.
    pub struct TemporalPush {
        to_last_clip: Mat4,
        share: f32,
        is_still: u32,
        unused: [f32; 2],
    }
}

pub struct Temporal {
    blend: Filtering,
    /// Copies the result, which the next frame can't read while it draws its own.
    keep: Filtering,
}

impl Temporal {
    pub fn new(canvas: &Canvas, light: &Texture, depth: &Texture) -> Result<Self> {
        let history = Filtering::target(canvas, "history", light.size())?;
        let blend = EffectDesc {
            name: "temporal-aa",
            shader: spirv!("temporal.frag"),
            sources: &[light, history.texture()],
            depth: Some(depth),
            ..Default::default()
        };
        let blend = Filtering::new(canvas, light.size(), blend)?;
        let keep = EffectDesc {
            name: "history",
            shader: spirv!("history.frag"),
            sources: &[blend.texture()],
            ..Default::default()
        };
        Ok(Self { keep: Filtering::drawing_to(canvas, history, keep)?, blend })
    }

    pub fn texture(&self) -> &Texture {
        self.blend.texture()
    }

    pub fn record(&self, frame: &mut Frame, take: &Take) -> Result<()> {
        let Take { to_last_clip, share, is_repeat, .. } = *take;
        self.blend.record_with(
            frame,
            &TemporalPush {
                to_last_clip,
                share,
                is_still: (is_repeat || share == 1.0).into(),
                unused: [0.0; 2],
            },
        )?;
        self.keep.record(frame)
    }
}
