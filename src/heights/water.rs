//! Rivers and lakes that belong to the ground, as opposed to one level of water that is poured over it.

use glam::Vec2;

/// The river or the lake at one sample, or beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    /// Its height in metres. That goes on under the ground for a sample or more beyond the shore, so
    /// that the shore can be found between samples. Further off it is minus infinity.
    pub surface: f32,
    /// In metres a second, along x and z.
    pub flow: Vec2,
    /// From 0 to 1. A stream that would fall between the samples is widened, and this is the share of
    /// that width which it really has.
    pub share: f32,
    /// 1 at the shore, [`Water::GRAVEL_ENDS`] where plants begin, and 0 where the soil is no longer damp.
    pub nearness: f32,
}

impl Water {
    /// What a sample far from any water has.
    pub const NONE: Self =
        Self { surface: f32::NEG_INFINITY, flow: Vec2::ZERO, share: 0.0, nearness: 0.0 };
    /// The [`nearness`](Self::nearness) above which a bank is bare.
    pub const GRAVEL_ENDS: f32 = 0.6;

    /// Within a triangle. The surface is known only if it is at each corner that has a share.
    pub(super) fn blend(corners: [Self; 3], weights: [f32; 3]) -> Self {
        let mean = |field: fn(&Self) -> f32| -> f32 {
            let parts = corners.iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
            parts.map(|(corner, weight)| field(corner) * weight).sum()
        };
        let surface = mean(|it| it.surface);
        Self {
            surface: if surface.is_finite() { surface } else { Self::NONE.surface },
            flow: Vec2::new(mean(|it| it.flow.x), mean(|it| it.flow.y)),
            share: mean(|it| it.share),
            nearness: mean(|it| it.nearness),
        }
    }
}
