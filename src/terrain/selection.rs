//! The chunks that were last chosen. Walking the tree is most of a frame's work for the CPU, so while
//! the camera moves steadily, one walk is made to hold for the next several frames.

use glam::DVec3;

use super::loaded::LoadedPages;
use super::select::Chunk;
use super::view::{Scope, Slack, View, Visibility};
use crate::geo::LocalFrame;

/// The slack is what the camera would cover in this many frames...
const FRAMES_OF_SLACK: f32 = 8.0;
/// ...and there is none unless that can be at least this many.
const FEWEST_FRAMES: f32 = 3.0;
/// More than these would draw many triangles for nothing: a share of the height above the ground,
/// and radians through the usual lens.
const MOST_OF_ALTITUDE: f32 = 0.25;
const MOST_RADIANS: f32 = 0.06;
/// Covers the rounding in a camera that holds its heading.
const LEAST_RADIANS: f32 = 1e-3;
/// The view is put this share of the slack ahead of the camera, which then crosses all of its width.
const LEAD: f64 = 0.95;
/// The eye's frame turns as it goes round a body, so the altitude counts for no more than this share of the radius.
const MOST_OF_RADIUS: f64 = 0.02;

/// Chunks that are fine enough for, and cover, any view within `slack` of `scope`'s.
pub struct Selection {
    /// Front to back.
    pub chunks: Vec<Chunk>,
    pub pages: LoadedPages,
    pub scope: Scope,
    pub slack: Slack,
    /// Round the scope's eye.
    pub frame: LocalFrame,
    /// Each has a higher one than the last.
    pub number: u64,
    /// Whether the caller waited for it, and whether it lacks nothing.
    pub(super) was_awaited: bool,
    pub(super) is_complete: bool,
}

impl Selection {
    pub fn sight(&self) -> Visibility {
        Visibility::new(&self.scope, self.slack.in_frame(&self.frame))
    }

    /// The eye's height over the ground in the map's own metres, as far as slack may go by it.
    pub(super) fn room_under(&self, eye: DVec3) -> Option<f32> {
        let most = self.frame.tangent().map_or(f64::INFINITY, |it| it.radius() * MOST_OF_RADIUS);
        Some(self.pages.altitude(eye)?.min(most as f32) / self.frame.stretch().max_element() as f32)
    }

    /// Whether a camera that goes on as it has since the last frame will soon have left it.
    pub(super) fn is_running_out(&self, view: &View, last: &View) -> bool {
        let (own, frames) = (&self.scope.view, FEWEST_FRAMES - 1.0);
        let turned = view.turn_from(own).zip(view.turn_from(last));
        own.eye.distance(last.eye.lerp(view.eye, (1.0 + frames).into())) > self.slack.metres.into()
            || turned.is_none_or(|(so_far, a_frame)| so_far + frames * a_frame > self.slack.radians)
    }

    /// Whether it serves this frame's scope. `last` is the frame before's.
    pub(super) fn holds_for(&self, scope: &Scope, last: Option<&Scope>) -> bool {
        if last == Some(scope) {
            // A camera at rest gets the same picture however it came there.
            return self.scope == *scope && self.slack == Slack::default();
        }
        let is_near = |own: &View, other: &View| {
            own.eye.distance(other.eye) <= self.slack.metres.into()
                && other.turn_from(own).is_some_and(|turn| turn <= self.slack.radians)
        };
        self.scope.least_top == scope.least_top
            && is_near(&self.scope.view, &scope.view)
            && match (&self.scope.second_view, &scope.second_view) {
                (Some(own), Some(other)) => is_near(own, other),
                (own, other) => own.is_none() && other.is_none(),
            }
    }
}

/// What to choose chunks for, judging by how the camera has moved since the last frame.
pub(super) fn look_ahead(scope: &Scope, last: &Scope, altitude: f32) -> Option<(Scope, Slack)> {
    let (view, turn) = (&scope.view, scope.view.turn_from(&last.view)?);
    let step = view.eye.distance(last.view.eye) as f32;
    let slack = Slack {
        metres: (FRAMES_OF_SLACK * step).min(MOST_OF_ALTITUDE * altitude.max(0.0)),
        // A turn is not led, so it gets twice the frames.
        radians: (2.0 * FRAMES_OF_SLACK * turn + LEAST_RADIANS).min(MOST_RADIANS / view.zoom()),
    };
    let pays = slack.metres >= FEWEST_FRAMES * step && slack.radians >= FEWEST_FRAMES * turn;
    let led = |view: View, last: View| {
        let way = (view.eye - last.eye).normalize_or_zero();
        View { eye: view.eye + way * LEAD * f64::from(slack.metres), ..view }
    };
    let second_view = scope.second_view.map(|view| led(view, last.second_view.unwrap_or(view)));
    let ahead = Scope { view: led(*view, last.view), second_view, ..*scope };
    (pays && scope != last && scope.least_top == last.least_top).then_some((ahead, slack))
}
