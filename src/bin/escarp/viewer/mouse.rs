//! Holding the mouse, so that it turns the camera and never leaves the window.

use escarp::glam::DVec2;
use winit::event::MouseScrollDelta;
use winit::window::{CursorGrabMode, Window};

/// A touchpad scrolls by pixels; this many count as one notch of a wheel.
const PIXELS_A_NOTCH: f64 = 50.0;

/// macOS reports a mouse's movement in points. Other systems pass on its sensor's counts, of which
/// this many count as a pixel: a full turn then takes 24 cm at 800 DPI.
const COUNTS_A_PIXEL: f64 = if cfg!(target_os = "macos") { 1.0 } else { 6.0 };

#[derive(Default)]
pub struct Mouse {
    speed: f64,
    hold: Option<CursorGrabMode>,
    moved: DVec2,
    /// The last movement, if it may yet be reported again.
    echo: Option<DVec2>,
}

impl Mouse {
    /// A speed of 1 is the default.
    pub fn new(speed: f64) -> Self {
        Self { speed, ..Self::default() }
    }

    pub fn is_held(&self) -> bool {
        self.hold.is_some()
    }

    /// Returns whether this call took hold of it.
    pub fn take_hold(&mut self, window: &Window) -> bool {
        if self.hold.is_some() {
            return false;
        }
        // X11 can't lock a cursor, and macOS can't confine one.
        self.hold = [CursorGrabMode::Locked, CursorGrabMode::Confined]
            .into_iter()
            .find(|&mode| window.set_cursor_grab(mode).is_ok());
        window.set_cursor_visible(self.hold.is_none());
        self.hold.is_some()
    }

    /// Returns whether it was held.
    pub fn let_go(&mut self, window: &Window) -> bool {
        // This fails only where the cursor could never be held.
        let _ = window.set_cursor_grab(CursorGrabMode::None);
        window.set_cursor_visible(true);
        self.hold.take().is_some()
    }

    pub fn hear(&mut self, counts: DVec2) {
        // X11 reports each movement of a confined cursor twice (winit#2846).
        let is_echo = self.echo.take() == Some(counts);
        if self.hold.is_some() && !is_echo {
            self.moved += counts * self.speed / COUNTS_A_PIXEL;
            self.echo = (self.hold == Some(CursorGrabMode::Confined)).then_some(counts);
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
