//! What temporal anti-aliasing knows of the last frame, and how it has each frame drawn.

use glam::{DMat4, Mat4, UVec2, Vec2};

use crate::gpu::{DeviceKind, Gpu};
use crate::render::eye::Eye;
use crate::render::{Feature, History, RenderOptions};

/// The frames in a converged picture, on a GPU and on a software rasteriser.
const CONVERGED_FRAMES: (u32, u32) = (25, 3);
/// A running picture is about the mean of this many.
const RUNNING_FRAMES: u32 = 10;
/// In pixels: the side of the square that frames are shifted within.
const JITTER: f32 = 0.85;
/// Shifts and noise repeat after this many frames.
const PERIOD: u32 = 64;

/// How one frame is drawn, and blended with those before.
#[derive(Clone, Copy)]
pub struct Take {
    /// Shifts clip space by a part of a pixel.
    pub jitter: Mat4,
    /// Counts frames, for noise that averages away. It is 0 for one that stands alone.
    pub phase: u32,
    /// From this frame's clip space to the last one's.
    pub to_last_clip: Mat4,
    /// This frame's share of the result.
    pub share: f32,
    /// Whether the last frame was of the very same scene.
    pub is_repeat: bool,
}

/// The last frame's eye, and how many frames its picture holds.
#[derive(Default)]
pub struct Past(Option<(Eye, u32)>);

impl Past {
    /// The frames to draw for one picture. The last of a picture that depends only on its scene is
    /// not shifted, so that its depth is true.
    pub fn plan(
        &mut self,
        gpu: &Gpu,
        (eye, size): (&Eye, UVec2),
        history: History,
        options: &RenderOptions,
    ) -> Vec<Take> {
        let history =
            if options.has_at_high(Feature::TemporalAa) { history } else { History::None };
        let frame = |phase: u32, before: u32| Take {
            jitter: Mat4::from_translation((shift(phase) * 2.0 / size.as_vec2()).extend(0.0)),
            phase,
            to_last_clip: Mat4::IDENTITY,
            share: 1.0 / (before + 1) as f32,
            is_repeat: before > 0,
        };
        if let Some((last, held)) = self.0.take().filter(|_| history == History::Running) {
            self.0 = Some((eye.clone(), held.wrapping_add(1)));
            let frame = frame(held % PERIOD, held.min(RUNNING_FRAMES - 1));
            return vec![Take {
                to_last_clip: reprojection(eye, &last),
                is_repeat: false,
                ..frame
            }];
        }
        let count = match (history, gpu.info().kind) {
            (History::Converged, DeviceKind::Software) => CONVERGED_FRAMES.1,
            (History::Converged, _) => CONVERGED_FRAMES.0,
            _ => 1,
        };
        self.0 = Some((eye.clone(), count));
        (0..count).map(|before| frame(count - 1 - before, before)).collect()
    }
}

/// In pixels: 0, and then Roberts' sequence in opposite pairs, so that any odd number of them is centred.
fn shift(phase: u32) -> Vec2 {
    let along =
        (Vec2::new(0.754_877_7, 0.569_840_3) * phase.div_ceil(2) as f32 + 0.5).fract() - 0.5;
    along * if phase.is_multiple_of(2) { JITTER } else { -JITTER }
}

fn reprojection(eye: &Eye, last: &Eye) -> Mat4 {
    let moved = DMat4::from_mat3_translation(
        eye.frame.rotation_to(&last.frame),
        last.frame.offset_of(eye.view.eye),
    );
    (last.view.to_clip.as_dmat4() * moved * eye.view.to_clip.as_dmat4().inverse()).as_mat4()
}
