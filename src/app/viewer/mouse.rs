//! Holding the mouse, so that it turns the camera and never leaves the window.

use escarp::glam::DVec2;
use winit::event::MouseScrollDelta;
use winit::window::{CursorGrabMode, Window};

/// A touchpad scrolls by pixels; this many count as one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 50.0;

#[derive(Default)]
pub struct Mouse {
    is_held: bool,
    moved: DVec2,
}

impl Mouse {
    /// Returns whether this call took hold of it.
    pub fn take_hold(&mut self, window: &Window) -> bool {
        if self.is_held {
            return false;
        }
        // X11 can't lock a cursor, and macOS can't confine one.
        self.is_held = [CursorGrabMode::Locked, CursorGrabMode::Confined]
            .into_iter()
            .any(|mode| window.set_cursor_grab(mode).is_ok());
        window.set_cursor_visible(!self.is_held);
        self.is_held
    }

    /// Returns whether it was held.
    pub fn let_go(&mut self, window: &Window) -> bool {
        // This fails only where the cursor could never be held.
        let _ = window.set_cursor_grab(CursorGrabMode::None);
        window.set_cursor_visible(true);
        std::mem::take(&mut self.is_held)
    }

    pub fn hear(&mut self, pixels: DVec2) {
        if self.is_held {
            self.moved += pixels;
        }
    }

    /// The pixels moved since the last call.
    pub fn take_movement(&mut self) -> DVec2 {
        std::mem::take(&mut self.moved)
    }
}

pub fn notches(scroll: MouseScrollDelta) -> f64 {
    match scroll {
        MouseScrollDelta::LineDelta(_, lines) => lines.into(),
        MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
    }
}
